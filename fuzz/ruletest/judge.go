package ruletest

import (
	"misfold/compiler/analysis"
	"misfold/compiler/asm"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/rules"
)

// Try applies a rule, a plant or a mutant to its instances, until one goes wrong.
func Try(r *rules.Rule, rounds int) (fired int, fault string) {
	return try(r, rounds, func(s *Sample, root *ir.Value) bool {
		m := rules.Match{Fault: r.Plant}
		applies := m.Try(r, root, &analysis.Values{Func: s.Func})
		if applies {
			root.Replace(m.Build())
		}
		return applies
	})
}

func try(r *rules.Rule, rounds int, rewrite func(s *Sample, root *ir.Value) bool) (fired int, fault string) {
	seen := map[string]bool{}
	for round := 0; round < rounds && fault == ""; round++ {
		s := NewSample(r, round)
		root := s.Build(r)
		if root == nil {
			continue
		}
		source := s.Finish(root)
		if text := string(asm.Print(source.Module)); !seen[text] && rewrite(s, root) {
			seen[text] = true
			fired, fault = fired+1, s.Fault(source, everyInput(s.params))
		}
	}
	return fired, fault
}

// Harm is what a mutant does to its instances.
type Harm uint8

// The degrees of harm.
const (
	Harmless Harm = iota // it gets them right
	Hidden               // it gets some wrong, but in instcombine other rewrites take those first
	Wrong                // instcombine miscompiles some
)

func (h Harm) String() string { return [...]string{"harmless", "hidden", "wrong"}[h] }

// Judge tries a mutant alone, and then as part of instcombine.
func Judge(mutant *rules.Rule) Harm {
	const rounds, roundsInPass = 300, 1500
	if _, fault := Try(mutant, rounds); fault == "" {
		return Harmless
	}
	_, fault := try(mutant, roundsInPass, func(s *Sample, _ *ir.Value) (fired bool) {
		d := &door.Door{Plant: mutant.Plant, OnFire: func(rewrite *door.Rewrite) { fired = fired || rewrite.Name == mutant.Name }}
		return s.Combine(d) == nil && fired
	})
	if fault == "" {
		return Hidden
	}
	return Wrong
}
