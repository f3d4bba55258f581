package gate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"
)

// Kind tells passes from targets.
type Kind string

// The kinds.
const (
	Pass   Kind = "pass"
	Target Kind = "target"
)

// Part is a pass or a target of a compiler.
type Part struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

func (p Part) String() string { return string(p.Kind) + " " + p.Name }

func partsOf(kind Kind, names ...string) (parts []Part) {
	for _, name := range names {
		parts = append(parts, Part{kind, name})
	}
	return parts
}

// Selected is a part that a change bears on.
type Selected struct {
	Part
	Changed bool     `json:"changed"` // its own code changed, and not only code that it shares; so it must fire
	Files   []string `json:"files"`   // the changed files that select it, its own first
	Fired   int      `json:"fired"`   // programs that the pass changed, or that ran on the target
	Hidden  bool     `json:"-"`       // in a pipeline of the user's, where it need not fire or cannot be seen to
}

// neverFired reports whether the part must fire, and has not.
func (p *Selected) neverFired() bool { return p.Changed && !p.Hidden && p.Fired == 0 }

// Gap is something that changed and is not tested. It does not fail the gate.
type Gap struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

func (g Gap) String() string { return strings.TrimPrefix(g.File+": "+g.Reason, ": ") }

// Selection is what there is to test of a change.
type Selection struct {
	*Change
	IsLLVM bool
	Parts  []*Selected // the changed ones first
	Rules  []string    // built-in peepholes that are new or different
	Tests  []string    // changed .ll files
	Corpus []string    // folders of regression files
	Gaps   []Gap
}

// impact is what one changed file bears on.
type impact struct {
	owners, users []Part
	rules         []string
	isTest        bool
	untested      string // why something that the file bears on cannot be tested
}

// tree knows the layout of one compiler's source.
type tree interface {
	impact(ctx context.Context, file string) (impact, error)
	// whole is the folder of the compiler, and all its parts.
	whole() (string, []Part, error)
}

// Select maps a change, in misfold's repository or in one of LLVM, to what it bears on.
// One with no base bears on the whole compiler.
func Select(ctx context.Context, change *Change, config Config) (*Selection, error) {
	s := &Selection{Change: change, Corpus: config.Corpus}
	var source tree = newOwnTree(change)
	if exists(change.Path(doorFolder)) {
		s.Corpus = append([]string{regressionsFolder}, s.Corpus...)
	} else if root, found := findLLVM(ctx, change); found || len(config.Map) > 0 {
		source, s.IsLLVM = &llvmTree{change: change, root: root}, true
	} else {
		return nil, errors.New(change.Root + " holds neither misfold nor LLVM, and no " + ConfigFile + " maps its files")
	}
	if change.Base == "" {
		folder, parts, err := source.whole()
		if err != nil {
			return nil, err
		}
		s.add(folder, impact{users: parts})
	}
	for _, file := range change.Files {
		if matches(config.Ignore, file) {
			continue
		}
		i, err := source.impact(ctx, file)
		if err != nil {
			return nil, err
		}
		config.extend(file, &i)
		i.isTest = i.isTest || path.Ext(file) == ".ll" && slices.ContainsFunc(s.Corpus, func(dir string) bool { return within(file, path.Clean(dir)) })
		s.add(file, i)
	}
	slices.SortFunc(s.Parts, func(a, b *Selected) int {
		rank := map[bool]int{false: 1}
		return cmp.Or(rank[a.Changed]-rank[b.Changed], strings.Compare(a.String(), b.String()))
	})
	return s, nil
}

func (s *Selection) add(file string, i impact) {
	for _, part := range slices.Concat(i.owners, i.users) {
		at := slices.IndexFunc(s.Parts, func(p *Selected) bool { return p.Part == part })
		if at < 0 {
			at, s.Parts = len(s.Parts), append(s.Parts, &Selected{Part: part})
		}
		switch p := s.Parts[at]; {
		case slices.Contains(p.Files, file):
		case !p.Changed && slices.Contains(i.owners, part):
			p.Changed, p.Files = true, slices.Insert(p.Files, 0, file)
		default:
			p.Files = append(p.Files, file)
		}
	}
	s.Rules = append(s.Rules, i.rules...)
	if i.isTest && exists(s.Path(file)) {
		s.Tests = append(s.Tests, file)
	}
	if i.untested != "" {
		s.addGap(Gap{file, i.untested})
	}
}

func (s *Selection) addGap(gap Gap) {
	if !slices.Contains(s.Gaps, gap) {
		s.Gaps = append(s.Gaps, gap)
	}
}

// IsEmpty reports whether there is nothing to run.
func (s *Selection) IsEmpty() bool { return len(s.Parts)+len(s.Tests) == 0 }

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// within reports whether a path is one of the folders, or lies under one.
func within(file string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return file == folder || strings.HasPrefix(file, folder+"/") })
}
