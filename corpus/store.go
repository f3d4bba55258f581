package corpus

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"
)

// The files of one finding.
const (
	ReducedFile  = "reduced.ll"
	OriginalFile = "original.ll"
	ReportFile   = "report.md"
	StatusFile   = "status.json"
)

// Store is an output folder. It has a folder of its own under findings for each distinct fault,
// which appears whole or not at all, so any number of processes may add to it.
type Store struct {
	Dir   string
	Known *Known // marks the findings that the store gives; may be nil
}

// Finding is a stored fault.
type Finding struct {
	Header
	Dir    string
	Status Status
	Known  string // where the list of known faults has it, as file:line
	Damage error  // why the folder cannot be read; the Header may then be empty
}

// File is the path of the reduced program.
func (f Finding) File() string { return filepath.Join(f.Dir, ReducedFile) }

// Name is that of the finding's folder. It is its ID, unless an earlier release stored it.
func (f Finding) Name() string { return filepath.Base(f.Dir) }

// IsOpen reports whether the fault failed when it was last tried.
func (f Finding) IsOpen() bool { return f.Damage == nil && f.Status.Verdict != Fixed }

// names are all that the fault goes by.
func (f Finding) names() []string {
	if f.Kind == "" { // its header is lost
		return []string{f.Name()}
	}
	return []string{f.Name(), f.ID(), cmp.Or(f.Status.Alias, f.ID())}
}

var unsafeInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^a-z0-9_]+`) })

// ID names the fault: findings with equal IDs have one cause. It is safe as the name of a folder.
func (h Header) ID() string {
	// A fault stays the same fault from one version of a compiler to the next.
	optimizer, _, _ := strings.Cut(h.Optimizer, " ")
	codegen, _, _ := strings.Cut(h.Codegen, " ")
	sum := sha256.Sum256([]byte(strings.Join([]string{h.Kind, h.Stage, h.Cause, optimizer, codegen, h.Plant}, "\x00")))
	name := unsafeInName().ReplaceAllString(strings.ToLower(h.Stage+" "+h.Kind), "-")
	return fmt.Sprintf("%.60s-%x", strings.TrimPrefix(name, "-"), sum[:4])
}

// Compiler is the name and version of the tool that reads the finding.
func (h Header) Compiler() string { return cmp.Or(h.Optimizer, h.Codegen) }

func (s Store) findingsDir() string { return filepath.Join(s.Dir, "findings") }

// Lookup finds the stored finding with the same cause as h, if it is up to date on a fault that has just been seen.
func (s Store) Lookup(h Header) (Finding, bool) {
	found, ok := s.find(h.ID())
	return found, ok && found.IsOpen() && found.Status.Skipped == ""
}

// find gives the finding that goes by an ID, an open one if there are several.
func (s Store) find(id string) (found Finding, ok bool) {
	if found = s.read(id); found.IsOpen() {
		return found, true
	}
	names, _ := s.folders() // where they cannot be listed, storing fails too
	for _, name := range names {
		if f := s.read(name); slices.Contains(f.names(), id) && (!ok || f.IsOpen()) {
			found, ok = f, true
		}
	}
	return found, ok
}

// Add stores the files of a finding, by name. If its fault is there already, that finding stays,
// unless it is damaged or no longer shows the fault.
func (s Store) Add(h Header, files map[string][]byte) (_ Finding, err error) {
	switch old, ok := s.find(h.ID()); {
	case !ok:
		return s.put(h.ID(), files, false)
	case old.Damage != nil:
		return s.put(old.Name(), files, true)
	case !old.IsOpen() || old.Status.Stale:
		files = maps.Clone(files)
		if files[StatusFile], err = old.Status.Failed(h.Compiler()).encode(); err != nil {
			return Finding{}, err
		}
		return s.put(old.Name(), files, true)
	case old.Status.Skipped != "":
		err = old.SetStatus(old.Status.Failed(h.Compiler()))
		return old, err
	default:
		return old, nil
	}
}

// put makes a finding's folder in one step. One that is there already stays, or else is set aside.
func (s Store) put(name string, files map[string][]byte, replace bool) (Finding, error) {
	if err := os.MkdirAll(s.findingsDir(), 0o777); err != nil {
		return Finding{}, err
	}
	scratch, err := os.MkdirTemp(s.findingsDir(), unfinishedPrefix)
	if err != nil {
		return Finding{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	// A folder inside the private one gets the permissions that the user's umask allows.
	unfinished := filepath.Join(scratch, "finding")
	if err := os.Mkdir(unfinished, 0o777); err != nil {
		return Finding{}, err
	}
	for name, data := range files {
		if err := renameio.WriteFile(filepath.Join(unfinished, name), data, 0o666, renameio.WithTempDir(scratch)); err != nil {
			return Finding{}, err
		}
	}
	if _, err := os.Stat(filepath.Join(s.findingsDir(), name)); replace && err == nil {
		if err := s.setAside(name); err != nil {
			return Finding{}, err
		}
	}
	if err := os.Rename(unfinished, filepath.Join(s.findingsDir(), name)); err != nil && !errors.Is(err, fs.ErrExist) {
		return Finding{}, err
	}
	return s.read(name), nil
}

// setAside moves a finding's folder out of the way. It may hold the user's notes, so it is not deleted.
func (s Store) setAside(name string) error {
	aside := filepath.Join(s.Dir, "replaced")
	if err := os.MkdirAll(aside, 0o777); err != nil {
		return err
	}
	for n := 1; ; n++ {
		err := os.Rename(filepath.Join(s.findingsDir(), name), filepath.Join(aside, fmt.Sprintf("%s.%d", name, n)))
		if errors.Is(err, fs.ErrNotExist) { // another process came first
			return nil
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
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

// Findings lists what is stored, ranked, with the damaged folders among it.
func (s Store) Findings() (findings []Finding, _ error) {
	names, err := s.folders()
	for _, name := range names {
		findings = append(findings, s.read(name))
	}
	Rank(findings)
	return findings, err
}

// Contents is the progress and the findings of a folder, which must have one or the other.
func (s Store) Contents() (Progress, []Finding, error) {
	progress, errProgress := s.Progress()
	findings, err := s.Findings()
	if err = cmp.Or(errProgress, err); err == nil && progress.Format == 0 && findings == nil {
		err = fmt.Errorf("%s: no campaign and no findings here", s.Dir)
	}
	return progress, findings, err
}

func (s Store) folders() (names []string, _ error) {
	entries, err := os.ReadDir(s.findingsDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

func (s Store) read(name string) Finding {
	f := Finding{Dir: filepath.Join(s.findingsDir(), name)}
	if f.Header, f.Damage = readHeader(f.File()); f.Damage == nil {
		f.Status, f.Damage = readStatus(f.Dir)
	}
	if f.Damage != nil {
		f.Status = Status{Skipped: f.Damage.Error()}
	}
	f.Known = s.Known.place(f)
	return f
}

func readHeader(path string) (Header, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Header{}, err
	}
	h, err := ParseHeader(path, text)
	if err != nil {
		return Header{}, err
	} else if h == nil || h.Kind == "" {
		return Header{}, fmt.Errorf("%s:1:1: the finding has lost its header", path)
	}
	return *h, nil
}
