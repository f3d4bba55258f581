package corpus

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// knownFormat is the version of a list of known faults that this build writes, and the newest that it reads.
const knownFormat = 1

const knownMagic = "# misfold known faults, format "

// Known is a list of faults that do not fail a run: one ID to a line, and comments from # on.
type Known struct {
	Path  string
	text  string
	lines map[string]int // by ID
}

var validID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9_-]+-[0-9a-f]{8}$`) })

// ReadKnown reads a list.
func ReadKnown(path string) (*Known, error) {
	const mostBytes = 16 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, mostBytes+1))
	if err != nil {
		return nil, err
	} else if len(text) > mostBytes {
		return nil, fmt.Errorf("%s: a list of known faults may have at most %d MB", path, mostBytes>>20)
	}
	k := &Known{Path: path, text: string(text), lines: map[string]int{}}
	for i, line := range strings.Split(withUnixLines(k.text), "\n") {
		if column, err := k.parseLine(i+1, line); err != nil {
			return nil, fmt.Errorf("%s:%d:%d: %w", path, i+1, column, err)
		}
	}
	return k, nil
}

func (k *Known) parseLine(number int, line string) (column int, _ error) {
	if version, ok := strings.CutPrefix(line, knownMagic); ok {
		return len(knownMagic) + 1, checkFormat(version, "list", knownFormat)
	}
	entry, _, _ := strings.Cut(line, "#")
	id := strings.TrimSpace(entry)
	if id != "" && !validID().MatchString(id) {
		return strings.Index(line, id) + 1, fmt.Errorf("expected the name of one fault, as in gvn-crash-0123abcd, or # and a comment; not %.80q", id)
	} else if id != "" {
		k.lines[id] = number
	}
	return 0, nil
}

// place is the file and line that list a finding, if any do.
func (k *Known) place(f Finding) string {
	for _, name := range f.names() {
		if k != nil && k.lines[name] != 0 {
			return k.Path + ":" + strconv.Itoa(k.lines[name])
		}
	}
	return ""
}

// With is the text of the list, as it was, and then a line for each finding that it lacks.
func (k *Known) With(findings []Finding) (text []byte, added int) {
	var lines, ids []string
	if k.text == "" {
		lines = append(lines, knownMagic+strconv.Itoa(knownFormat))
	} else if !strings.HasSuffix(k.text, "\n") {
		lines = append(lines, "")
	}
	for _, f := range findings {
		if k.place(f) != "" {
			continue
		}
		added++
		for _, id := range []string{f.ID(), f.Status.Alias} {
			if id != "" && !slices.Contains(ids, id) {
				ids = append(ids, id)
				lines = append(lines, id+"  # "+escape(fmt.Sprintf("%.200s", cmp.Or(f.Cause, f.Problem))))
			}
		}
	}
	newline := "\n"
	if strings.Contains(k.text, "\r\n") {
		newline = "\r\n"
	}
	return []byte(k.text + strings.Join(append(lines, ""), newline)), added
}
