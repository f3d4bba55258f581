package rules_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"misfold/compiler/analysis"
	"misfold/compiler/asm"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/rules"
	"misfold/fuzz/ruletest"
)

var instances = flag.Int("instances", 30, "how many instances of each rule to check")

func TestEachRuleFiresAndRefines(t *testing.T) {
	names := map[string]bool{}
	for _, r := range rules.All() {
		fired, fault := ruletest.Try(r, *instances)
		switch {
		case names[r.Name]:
			t.Errorf("two rules are named %s", r.Name)
		case fault != "":
			t.Errorf("%s: %s\n%s", r.Name, r.Text, fault)
		case fired == 0:
			t.Errorf("%s never fires", r.Name)
		}
		names[r.Name] = true
	}
}

func TestPlantsAreCaught(t *testing.T) {
	const rounds = 200
	for _, r := range slices.Concat(rules.Identities.Rules, rules.Combinations.Rules) {
		if r.Plant == "" {
			continue
		}
		if _, fault := ruletest.Try(r, rounds); fault == "" {
			t.Errorf("%s passes with %s switched on", r.Name, r.Plant)
		}
	}
}

func TestMutantsAreJudged(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       ruletest.Harm
	}{
		{"mul-power-of-two/1", "if C != MIN", ruletest.Wrong},
		{"mul-power-of-two/2", "if powerOfTwo(C)", ruletest.Hidden}, // by mul-sign-bit
		{"add-one-more/1", "=> x * (C + 1)", ruletest.Harmless},
		{"icmp-xor-constant/2", "if !signed(p)", ruletest.Wrong},
		{"negate-difference/2", "sub.nsw?(0, sub(x, y)) => sub.nsw?(y, x)", ruletest.Wrong},
	} {
		mutant := rules.MutantNamed(c.name)
		if got := ruletest.Judge(mutant); !strings.HasSuffix(mutant.Text, c.text) || got != c.want {
			t.Errorf("%s is %q, and %v; want ...%q, and %v", c.name, mutant.Text, got, c.text, c.want)
		}
	}
}

func TestEveryMutantCanBeRead(t *testing.T) {
	for _, r := range rules.All() {
		for _, mutant := range r.Mutants() {
			if ruletest.NewSample(mutant, 0).Build(mutant); mutant.Text == r.Text {
				t.Errorf("%s changes nothing", mutant.Plant)
			}
		}
	}
}

func TestIdentitiesBuildNothing(t *testing.T) {
	for _, r := range rules.Identities.Rules {
		s, m := ruletest.NewSample(r, 4), rules.Match{}
		if root := s.Build(r); root != nil && m.Try(r, root, &analysis.Values{Func: s.Func}) {
			before := s.Func.NumValues()
			if m.Build(); s.Func.NumValues() != before {
				t.Errorf("%s builds an instruction", r.Name)
			}
		}
	}
}

func TestNoRuleIsHiddenByOthers(t *testing.T) {
	const rounds = 400
	for _, r := range rules.All() {
		fired := false
		d := &door.Door{OnFire: func(rewrite *door.Rewrite) { fired = fired || rewrite.Name == r.Name }}
		for round := 0; round < rounds && !fired; round++ {
			s := ruletest.NewSample(r, round)
			if root := s.Build(r); root != nil {
				s.Finish(root)
				s.Combine(d)
			}
		}
		if !fired {
			t.Errorf("%s never fires in instcombine", r.Name)
		}
	}
}

// The operands of each instance are, at times, instances of other rules.
func TestRulesTogetherEndAndRefine(t *testing.T) {
	all := rules.All()
	for i := range len(all) * *instances / 8 {
		s := ruletest.NewSample(all[i%len(all)], i/len(all))
		var built []*ir.Value
		for range 4 {
			built = append(built, s.Build(all[s.IntN(len(all))]))
		}
		s.Recipe.Operand = func(typ *ir.Type) *ir.Value {
			if v := built[s.IntN(len(built))]; v != nil && v.Type == typ {
				return v
			}
			return s.Param(typ)
		}
		root := s.Build(all[i%len(all)])
		if root == nil {
			continue
		}
		source := s.Finish(root)
		if last := s.Combine(&door.Door{}); last != nil {
			t.Fatalf("no end, with %v last:\n%s", last, asm.Print(source.Module))
		}
		if fault := s.Fault(source, nil); fault != "" {
			t.Fatal(fault)
		}
	}
}
