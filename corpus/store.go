package corpus

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

// The files of one finding.
const (
	ReducedFile  = "reduced.ll"
	OriginalFile = "original.ll"
	ReportFile   = "report.md"
)

// Store is an output folder. It has a folder of its own under findings for each distinct fault,
// which appears whole or not at all, so any number of processes may add to it.
type Store struct{ Dir string }

// Finding is a stored fault.
type Finding struct {
	Header
	Dir string
}

// File is the path of the reduced program.
func (f Finding) File() string { return filepath.Join(f.Dir, ReducedFile) }

var unsafeInName = regexp.MustCompile(`[^a-z0-9_]+`)

// ID names the fault: findings with equal IDs have one cause. It is safe as the name of a folder.
func (h Header) ID() string {
	// A fault stays the same fault from one build of a compiler to the next.
	optimizer, _, _ := strings.Cut(h.Optimizer, ".")
	codegen, _, _ := strings.Cut(h.Codegen, ".")
	sum := sha256.Sum256([]byte(strings.Join([]string{h.Kind, h.Stage, h.Cause, optimizer, codegen, h.Plant}, "\x00")))
	name := unsafeInName.ReplaceAllString(strings.ToLower(h.Stage+" "+h.Kind), "-")
	return fmt.Sprintf("%.60s-%x", strings.TrimPrefix(name, "-"), sum[:4])
}

func (s Store) findingsDir() string { return filepath.Join(s.Dir, "findings") }

// Lookup finds the stored finding with the same cause as h.
func (s Store) Lookup(h Header) (Finding, bool) {
	found, err := readFinding(filepath.Join(s.findingsDir(), h.ID()))
	return found, err == nil
}

// Add stores the files of a finding, by name. If its fault is there already, that finding stays.
func (s Store) Add(h Header, files map[string][]byte) (Finding, error) {
	if err := os.MkdirAll(s.findingsDir(), 0o777); err != nil {
		return Finding{}, err
	}
	scratch, err := os.MkdirTemp(s.findingsDir(), ".unfinished-")
	if err != nil {
		return Finding{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	// A folder inside the private one gets the permissions that the user's umask allows.
	unfinished, dir := filepath.Join(scratch, "finding"), filepath.Join(s.findingsDir(), h.ID())
	if err := os.Mkdir(unfinished, 0o777); err != nil {
		return Finding{}, err
	}
	for name, data := range files {
		if err := renameio.WriteFile(filepath.Join(unfinished, name), data, 0o666, renameio.WithTempDir(scratch)); err != nil {
			return Finding{}, err
		}
	}
	if err := os.Rename(unfinished, dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return Finding{}, err
	}
	return readFinding(dir)
}

// Rank sorts findings by name, with those that need undef last.
func Rank(findings []Finding) {
	slices.SortFunc(findings, func(a, b Finding) int {
		switch {
		case a.NeedsUndef() == b.NeedsUndef():
			return strings.Compare(a.Dir, b.Dir)
		case a.NeedsUndef():
			return 1
		}
		return -1
	})
}

// Findings lists what is stored, ranked.
func (s Store) Findings() (findings []Finding, err error) {
	entries, err := os.ReadDir(s.findingsDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			finding, err := readFinding(filepath.Join(s.findingsDir(), entry.Name()))
			if err != nil {
				return nil, err
			}
			findings = append(findings, finding)
		}
	}
	Rank(findings)
	return findings, nil
}

func readFinding(dir string) (Finding, error) {
	finding := Finding{Dir: dir}
	text, err := os.ReadFile(finding.File())
	if err != nil {
		return finding, err
	}
	h, err := ParseHeader(finding.File(), text)
	if err != nil {
		return finding, err
	}
	if h == nil {
		return finding, fmt.Errorf("%s:1:1: the finding has lost its header", finding.File())
	}
	finding.Header = *h
	return finding, nil
}
