// Package corpus stores findings and the progress of campaigns, as plain files.
package corpus

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// FindingFormat is the version of the header that this build writes, and the newest that it reads.
const FindingFormat = 1

const headerMagic = "; misfold finding, format "

// Header is the comments at the top of a finding. It is data: whoever acts on a field
// must first match it against the options that misfold knows.
type Header struct {
	Kind    string // miscompile, crash, hang or invalid-ir
	Stage   string // the guilty pass or part of a back end
	Cause   string // what tells this fault from others in the same stage
	Problem string

	Optimizer    string // name and version; empty if none took part
	Passes       string
	OptFlags     string
	Codegen      string // name and version; empty if none took part
	Target       string
	CodegenFlags string
	Plant        string

	Function string
	Input    string
	Choices  string
	Expected string
	Actual   string
	Notes    string // one to a line
}

// UndefNote marks a finding that maintainers rarely fix. Such findings are listed last.
const UndefNote = "needs a literal undef"

// NeedsUndef reports whether the finding has that note.
func (h Header) NeedsUndef() bool { return slices.Contains(strings.Split(h.Notes, "\n"), UndefNote) }

type field struct {
	key   string
	value *string
}

func (h *Header) fields() []field {
	return []field{
		{"kind", &h.Kind}, {"stage", &h.Stage}, {"cause", &h.Cause}, {"problem", &h.Problem},
		{"optimizer", &h.Optimizer}, {"passes", &h.Passes}, {"opt-flags", &h.OptFlags},
		{"codegen", &h.Codegen}, {"target", &h.Target}, {"codegen-flags", &h.CodegenFlags}, {"plant", &h.Plant},
		{"function", &h.Function}, {"input", &h.Input}, {"choices", &h.Choices},
		{"expected", &h.Expected}, {"actual", &h.Actual}, {"note", &h.Notes},
	}
}

// Format is the header as comments, ending in an empty line. A value of several lines repeats its key.
func (h Header) Format() []byte {
	out := fmt.Appendf(nil, "%s%d\n", headerMagic, FindingFormat)
	for _, f := range h.fields() {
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
	quoted := strconv.Quote(line)
	if line == "" || line != strings.TrimSpace(line) || line[0] == '"' ||
		line != strings.ToValidUTF8(line, "") || strings.ContainsFunc(line, unicode.IsControl) {
		return quoted
	}
	return line
}

// ParseHeader reads the header of a finding, and gives nil for any other IR.
func ParseHeader(path string, text []byte) (*Header, error) {
	rest, isFinding := bytes.CutPrefix(bytes.TrimPrefix(text, []byte("\ufeff")), []byte(headerMagic))
	if !isFinding {
		return nil, nil
	}
	version, comments, _ := strings.Cut(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(rest)), "\n")
	if n, err := strconv.Atoi(strings.TrimSpace(version)); err != nil || n < 1 {
		return nil, fmt.Errorf("%s:1:%d: expected the number of a format, and nothing after it", path, len(headerMagic)+1)
	} else if n > FindingFormat {
		return nil, fmt.Errorf("%s:1:%d: this misfold reads findings up to format %d; a newer one wrote this file",
			path, len(headerMagic)+1, FindingFormat)
	}
	lines := map[string][]string{}
	for line := range strings.Lines(comments) {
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
	h := &Header{}
	for _, f := range h.fields() {
		*f.value = strings.Join(lines[f.key], "\n")
	}
	return h, nil
}
