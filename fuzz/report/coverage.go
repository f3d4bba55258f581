package report

import (
	"maps"
	"slices"
	"strings"

	"misfold/corpus"
	"misfold/fuzz/builtin"
)

// coverage is what the programs made the compilers do.
type coverage struct {
	Stages       []stageCoverage // of the built-in compiler, if it took part
	Fired, Rules int             // over all those
	Passes       []count         // of LLVM, with the programs that each changed
}

// stageCoverage is the rules of one stage.
type stageCoverage struct {
	Name  string
	Fired []count // with the programs in which they did
	Never []string
}

// Rules is how many the stage has.
func (c stageCoverage) Rules() int { return len(c.Fired) + len(c.Never) }

func coverageOf(counted corpus.Tally) (c coverage) {
	var passes corpus.Tally
	fired, never := map[string]corpus.Tally{}, map[string][]string{}
	for name, n := range counted {
		if stage, rule, isRule := strings.Cut(name, "/"); isRule {
			rules := fired[stage]
			rules.Add(rule, n)
			fired[stage] = rules
		} else {
			passes.Add(name, n)
		}
	}
	if c.Passes = commonest(passes); len(fired) == 0 {
		return c
	}
	stages := slices.Collect(maps.Keys(fired))
	for _, stage := range builtin.Stages() {
		for _, rule := range stage.Rewrites {
			if counted[rule.String()] == 0 {
				stages, never[stage.Name] = append(stages, stage.Name), append(never[stage.Name], rule.Name)
			}
		}
	}
	slices.Sort(stages)
	for _, name := range slices.Compact(stages) {
		stage := stageCoverage{Plain(name), commonest(fired[name]), never[name]}
		c.Stages, c.Fired, c.Rules = append(c.Stages, stage), c.Fired+len(stage.Fired), c.Rules+stage.Rules()
	}
	return c
}
