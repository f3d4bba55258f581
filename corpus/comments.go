package corpus

import (
	"bytes"
	"errors"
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
	rest, found := bytes.CutPrefix(bytes.TrimPrefix(text, []byte(byteOrderMark)), []byte(c.magic()))
	if !found {
		return false, nil
	}
	version, body, _ := strings.Cut(withUnixLines(string(rest)), "\n")
	if err := checkFormat(version, c.name, c.version); err != nil {
		return false, fmt.Errorf("%s:1:%d: %w", path, len(c.magic())+1, err)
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

const byteOrderMark = "\ufeff"

// withUnixLines undoes what editors on other systems do to a text.
func withUnixLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, byteOrderMark))
}

// checkFormat reads the version at the end of the line that names a text file's format.
func checkFormat(version, name string, newest int) error {
	if n, err := strconv.Atoi(strings.TrimSpace(version)); err != nil || n < 1 {
		return errors.New("expected the number of a format, and nothing after it")
	} else if n > newest {
		return fmt.Errorf("this misfold reads %ss up to format %d; a newer one wrote this file", name, newest)
	}
	return nil
}
