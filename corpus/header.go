// Package corpus stores findings, kept inputs and the progress of campaigns, as plain files.
package corpus

import (
	"slices"
	"strings"
)

// findingFormat is the version of the header that this build writes, and the newest that it reads.
const findingFormat = 1

var findingComments = comments{"finding", findingFormat}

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

func (h *Header) fields() []field {
	return []field{
		{"kind", &h.Kind}, {"stage", &h.Stage}, {"cause", &h.Cause}, {"problem", &h.Problem},
		{"optimizer", &h.Optimizer}, {"passes", &h.Passes}, {"opt-flags", &h.OptFlags},
		{"codegen", &h.Codegen}, {"target", &h.Target}, {"codegen-flags", &h.CodegenFlags}, {"plant", &h.Plant},
		{"function", &h.Function}, {"input", &h.Input}, {"choices", &h.Choices},
		{"expected", &h.Expected}, {"actual", &h.Actual}, {"note", &h.Notes},
	}
}

// Format is the header as comments, ending in an empty line.
func (h Header) Format() []byte { return findingComments.write(h.fields()) }

// ParseHeader reads the header of a finding, and gives nil for any other IR.
func ParseHeader(path string, text []byte) (*Header, error) {
	h := &Header{}
	if found, err := findingComments.read(path, text, h.fields()); !found {
		return nil, err
	}
	return h, nil
}
