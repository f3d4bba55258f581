package gate

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"misfold/compiler/opt/rules"
	"misfold/targets"
)

// The folders of misfold's repository that the gate knows. The rest of the map is read from the source.
const (
	compilerFolder    = "compiler"
	doorFolder        = "compiler/door"
	passesFolder      = "compiler/opt"
	targetsFolder     = "targets"
	regressionsFolder = "corpus/regressions"
)

// ownTree is the source of the built-in compiler.
type ownTree struct {
	change *Change
	stages func() ([]stage, error)
}

// stage is a stage of the door, with the code that runs for it.
type stage struct {
	parts  []Part
	folder string // where it is declared
	uses   map[string]bool
}

func newOwnTree(change *Change) *ownTree {
	return &ownTree{change, sync.OnceValues(func() (stages []stage, _ error) {
		p, err := readProgram(change.Root, compilerFolder, targetsFolder)
		for _, name := range slices.Sorted(maps.Keys(p.stages)) {
			home := p.stages[name]
			stages = append(stages, stage{partsOfStage(name, home), path.Dir(home), p.usedBy(home)})
		}
		return stages, err
	})}
}

// partsOfStage gives a pass, the targets that share a stage, or for a shared part of the back end every target.
func partsOfStage(name, home string) (parts []Part) {
	if within(home, passesFolder) {
		return partsOf(Pass, name)
	}
	for _, t := range targets.All() {
		if t.Stage.Name == name || !within(home, targetsFolder) {
			parts = append(parts, Part{Target, t.Name})
		}
	}
	if parts == nil { // a target that is newer than this program
		return partsOf(Target, name)
	}
	return parts
}

func (t *ownTree) whole() (folder string, parts []Part, err error) {
	stages, err := t.stages()
	for _, s := range stages {
		parts = append(parts, s.parts...)
	}
	return compilerFolder, parts, err
}

func (t *ownTree) impact(ctx context.Context, file string) (i impact, err error) {
	if !within(file, compilerFolder, targetsFolder) || isGoTest(file) || path.Ext(file) == ".md" {
		return i, nil
	} else if slices.Contains(strings.Split(file, "/"), "testdata") {
		return i, nil
	}
	stages, err := t.stages()
	for _, s := range usersOf(file, stages) {
		if s.folder == path.Dir(file) {
			i.owners = append(i.owners, s.parts...)
		} else {
			i.users = append(i.users, s.parts...)
		}
	}
	if path.Ext(file) == ".rules" {
		// Rules are the code of the passes that apply them.
		i.owners, i.users, i.rules = i.users, nil, t.changedRules(ctx, file)
	}
	return i, err
}

// usersOf finds the stages that use a file. For one that no declaration leads to, such as data, a deleted file
// or the code that runs the passes, they are the users of the nearest folder around it that has any.
func usersOf(file string, stages []stage) (users []stage) {
	for place := file; users == nil && place != "."; place = path.Dir(place) {
		for _, s := range stages {
			if slices.ContainsFunc(slices.Collect(maps.Keys(s.uses)), func(used string) bool { return within(used, place) }) {
				users = append(users, s)
			}
		}
	}
	return users
}

func (t *ownTree) changedRules(ctx context.Context, file string) (names []string) {
	now, _ := os.ReadFile(t.change.Path(file)) // a deleted file has no rules
	before := rules.Read(t.change.before(ctx, file))
	for _, r := range rules.Read(string(now)) {
		if r.Plant == "" && !slices.ContainsFunc(before, func(old *rules.Rule) bool { return old.Name == r.Name && old.Text == r.Text }) {
			names = append(names, r.Name)
		}
	}
	return names
}
