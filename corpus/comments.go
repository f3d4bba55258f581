package corpus

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// comments is a format for the top of an IR file: a line that names it, and then "; key: value" lines.
type comments struct {
	name    string
	version int // that this build writes, and the newest that it reads
}

type field struct {
	key   string
	value *string
}

func (c comments) magic() string { return "; misfold " + c.name + ", format " }

// write ends in an empty line. A value of several lines repeats its key.
func (c comments) write(fields []field) []byte {
	out := fmt.Appendf(nil, "%s%d\n", c.magic(), c.version)
	for _, f := range fields {
		if *f.value == "" {
			continue
		}
		for line := range strings.SplitSeq(*f.value, "\n") {
			out = fmt.Appendf(out, "; %s: %s\n", f.key, escape(line))
		}
	}
	return append(out, '\n')
}

// escape quotes a line that would not survive as it is: a carriage return, for one, would end the comment.
func escape(line string) string {
	if line == "" || line != strings.TrimSpace(line) || line[0] == '"' ||
		line != strings.ToValidUTF8(line, "") || strings.ContainsFunc(line, unicode.IsControl) {
		return strconv.Quote(line)
	}
	return line
}

// read fills in the fields, if the text is of this format.
func (c comments) read(path string, text []byte, fields []field) (found bool, _ error) {
	rest, found := bytes.CutPrefix(bytes.TrimPrefix(text, []byte("\ufeff")), []byte(c.magic()))
	if !found {
		return false, nil
	}
	version, body, _ := strings.Cut(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(rest)), "\n")
	if n, err := strconv.Atoi(strings.TrimSpace(version)); err != nil || n < 1 {
		return false, fmt.Errorf("%s:1:%d: expected the number of a format, and nothing after it", path, len(c.magic())+1)
	} else if n > c.version {
		return false, fmt.Errorf("%s:1:%d: this misfold reads %ss up to format %d; a newer one wrote this file",
			path, len(c.magic())+1, c.name, c.version)
	}
	lines := map[string][]string{}
	for line := range strings.Lines(body) {
		comment, isComment := strings.CutPrefix(line, ";")
		if !isComment {
			break
		}
		key, value, _ := strings.Cut(comment, ":")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if plain, err := strconv.Unquote(value); err == nil && value[0] == '"' {
			value = plain
		}
		lines[key] = append(lines[key], value)
	}
	for _, f := range fields {
		*f.value = strings.Join(lines[f.key], "\n")
	}
	return true, nil
}
