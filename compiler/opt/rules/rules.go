// Package rules holds the peepholes that are data: named rewrites in a small language, which docs/rules.md describes.
//
// A rule can be run forwards, to match an instruction and build its replacement, and backwards, to build
// an instance of its left side. Running it backwards gives each rule its test, and the generator its triggers.
package rules

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"
)

//go:embed *.rules
var files embed.FS

// The rules. Only their names are read at start-up; the rest is read on first use.
var (
	// Identities replace an instruction with a constant or with a value that exists.
	Identities = load("identities.rules")
	// Combinations build new instructions.
	Combinations = load("arithmetic.rules", "bitwise.rules", "shifts.rules", "casts.rules",
		"compares.rules", "selects.rules", "intrinsics.rules", "floats.rules")
)

// Rule is one rewrite.
type Rule struct {
	Name  string
	Plant string // if not empty, this is a wrong variant of the rule of that Name, and off unless planted
	Text  string // `left => right if guards`
	Index int    // position in its Set

	once     sync.Once
	parsed   *syntax
	mutating sync.Once
	mutants  []*Rule
}

// Set is rules in the order in which they are tried.
type Set struct {
	Rules []*Rule
	index func() *index
}

// All is every rule that is not a plant.
func All() []*Rule {
	return slices.DeleteFunc(slices.Concat(Identities.Rules, Combinations.Rules), func(r *Rule) bool { return r.Plant != "" })
}

// syntax panics on a malformed rule: they are part of the program, and a test reads them all.
func (r *Rule) syntax() *syntax {
	r.once.Do(func() {
		var err error
		if r.parsed, err = parse(r.Text); err != nil {
			panic(fmt.Errorf("rule %s: %w", r.Name, err))
		}
	})
	return r.parsed
}

func load(names ...string) *Set {
	s := &Set{}
	for _, name := range names {
		text, err := files.ReadFile(name)
		if err != nil {
			panic(err)
		}
		s.read(string(text))
	}
	s.index = sync.OnceValue(func() *index { return newIndex(s.Rules) })
	return s
}

// Read lists the rules in the text of a file. Only their names and texts are to be relied on.
func Read(text string) []*Rule {
	var s Set
	s.read(text)
	return s.Rules
}

// read takes one rule from each line. Under `for a b in x y, z w` an indented line gives one for each tuple.
func (s *Set) read(text string) {
	var variables, tuples []string
	for line := range strings.Lines(text) {
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "" || trimmed[0] == '#':
		case strings.HasPrefix(line, "for "):
			names, values, _ := strings.Cut(trimmed[len("for "):], " in ")
			variables, tuples = strings.Fields(names), strings.Split(values, ",")
		case line[0] == ' ':
			for _, tuple := range tuples {
				s.add(substitute(trimmed, variables, strings.Fields(tuple)))
			}
		default:
			s.add(trimmed)
		}
	}
}

func substitute(line string, variables, values []string) string {
	for i, variable := range variables {
		line = strings.ReplaceAll(line, "$"+variable, values[i])
	}
	return line
}

func (s *Set) add(line string) {
	head, text, _ := strings.Cut(line, ": ")
	name, plant, _ := strings.Cut(head, " plant ")
	s.Rules = append(s.Rules, &Rule{Name: name, Plant: plant, Text: strings.TrimSpace(text), Index: len(s.Rules)})
}
