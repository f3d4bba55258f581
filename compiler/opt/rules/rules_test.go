package rules_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"misfold/compiler/analysis"
	"misfold/compiler/asm"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
	"misfold/compiler/opt/instcombine"
	"misfold/compiler/opt/pass"
	"misfold/compiler/opt/rules"
	"misfold/interp"
	"misfold/interp/refine"
)

var instances = flag.Int("instances", 30, "how many instances of each rule to check")

// sample is a function that returns an instance of a rule.
type sample struct {
	*rand.Rand
	f      *ir.Func
	params []*ir.Value
	recipe rules.Recipe
}

// newSample mostly has narrow scalars; every few rounds bring vectors, near misses, or wide types.
func newSample(r *rules.Rule, round int) *sample {
	s := &sample{Rand: rand.New(rand.NewPCG(uint64(r.Index), uint64(round)))}
	s.f = ir.NewModule().NewFunc("f", ir.Signature(ir.Void, nil, false))
	s.f.NewBlock("")
	s.recipe = rules.Recipe{
		Pick: s.IntN, Operand: s.param, NearMiss: round%3 == 2,
		Scalars: []*ir.Type{ir.I1, ir.Int(2), ir.Int(3), ir.Int(3), ir.Int(4), ir.Half, ir.Float, ir.Ptr},
	}
	if round%5 == 4 {
		s.recipe.Scalars = []*ir.Type{ir.I1, ir.I8, ir.I16, ir.Int(33), ir.I64, ir.I128, ir.Half, ir.BFloat, ir.Float, ir.Double, ir.Ptr}
	}
	if round%7 == 6 {
		s.recipe.Lanes = 2
	}
	return s
}

func (s *sample) param(t *ir.Type) *ir.Value {
	s.params = append(s.params, s.f.NewValue(ir.OpParam, t))
	return s.params[len(s.params)-1]
}

func (s *sample) build(r *rules.Rule) *ir.Value { return r.Instance(ir.AtEnd(s.f.Entry()), s.recipe) }

// finish returns root, and gives a copy of the function to compare with later.
func (s *sample) finish(root *ir.Value) *ir.Func {
	ir.AtEnd(s.f.Entry()).Ret(root)
	s.f.ValueType = ir.Signature(root.Type, nil, false)
	s.f.SetParams(s.params)
	return s.f.Module.Clone().Func("f")
}

// everyInput gives each parameter every value, poison and undef; or nil if that would be too many.
func everyInput(params []*ir.Value) []interp.Input {
	const limit = 2000
	inputs := []interp.Input{{}}
	for _, p := range params {
		if !p.Type.IsInt() || p.Type.Bits > 8 || len(inputs)<<p.Type.Bits > limit {
			return nil
		}
		values := []interp.Value{interp.PoisonOf(p.Type), interp.UndefOf(p.Type)}
		for n := range uint64(1) << p.Type.Bits {
			values = append(values, interp.Bits(p.Type, n))
		}
		var longer []interp.Input
		for _, in := range inputs {
			for _, v := range values {
				longer = append(longer, interp.Input{Args: append(slices.Clip(in.Args), v)})
			}
		}
		inputs = longer
	}
	return inputs
}

// fault is what is wrong with the sample as a replacement for source, or nothing.
func (s *sample) fault(source *ir.Func, inputs []interp.Input) string {
	if err := verify.Func(s.f); err != nil {
		return err.Error() + "\n" + string(asm.Print(source.Module))
	}
	options := refine.Options{Inputs: inputs}
	if inputs == nil {
		options.Budget = 64
	}
	before, after := refine.SideOf(source), refine.SideOf(s.f)
	if result := refine.Check(before, after, options); result.Verdict == refine.Violated {
		return refine.Explain(before, after, result.Witness, asm.FormatInstr)
	}
	return ""
}

// try applies a rule to its instances, with a mutant or a plant switched on, until one goes wrong.
func try(r *rules.Rule, switchedOn string, rounds int) (fired int, fault string) {
	seen := map[string]bool{}
	for round := 0; round < rounds && fault == ""; round++ {
		s := newSample(r, round)
		root := s.build(r)
		if root == nil {
			continue
		}
		source, m := s.finish(root), rules.Match{Fault: switchedOn}
		if text := string(asm.Print(source.Module)); !seen[text] && m.Try(r, root, &analysis.Values{Func: s.f}) {
			seen[text] = true
			root.Replace(m.Build())
			fired, fault = fired+1, s.fault(source, everyInput(s.params))
		}
	}
	return fired, fault
}

func TestEachRuleFiresAndRefines(t *testing.T) {
	names := map[string]bool{}
	for _, r := range rules.All() {
		fired, fault := try(r, "", *instances)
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

func TestWrongRulesAreCaught(t *testing.T) {
	const rounds = 200
	for _, r := range slices.Concat(rules.Identities.Rules, rules.Combinations.Rules) {
		switchedOn := r.Plant
		if r.Name == "mul-power-of-two" || r.Name == "select-and" || r.Name == "icmp-zext-constant" {
			switchedOn = r.Mutants()[0]
		}
		if switchedOn == "" {
			continue
		}
		if _, fault := try(r, switchedOn, rounds); fault == "" {
			t.Errorf("%s passes with %s switched on", r.Name, switchedOn)
		}
	}
}

func TestIdentitiesBuildNothing(t *testing.T) {
	for _, r := range rules.Identities.Rules {
		s, m := newSample(r, 4), rules.Match{}
		if root := s.build(r); root != nil && m.Try(r, root, &analysis.Values{Func: s.f}) {
			before := s.f.NumValues()
			if m.Build(); s.f.NumValues() != before {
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
			s := newSample(r, round)
			if root := s.build(r); root != nil {
				s.finish(root)
				combine(s.f, d)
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
		s := newSample(all[i%len(all)], i/len(all))
		var built []*ir.Value
		for range 4 {
			built = append(built, s.build(all[s.IntN(len(all))]))
		}
		s.recipe.Operand = func(typ *ir.Type) *ir.Value {
			if v := built[s.IntN(len(built))]; v != nil && v.Type == typ {
				return v
			}
			return s.param(typ)
		}
		root := s.build(all[i%len(all)])
		if root == nil {
			continue
		}
		source := s.finish(root)
		if last := combine(s.f, &door.Door{}); last != nil {
			t.Fatalf("no end, with %v last:\n%s", last, asm.Print(source.Module))
		}
		if fault := s.fault(source, nil); fault != "" {
			t.Fatal(fault)
		}
	}
}

// combine runs instcombine, and gives its last rewrite if it does not end.
func combine(f *ir.Func, d *door.Door) (last *door.Rewrite) {
	d.Fuel = d.Fired + 1000
	defer func() {
		if d.Fired > d.Fuel && recover() != nil {
			last = d.Last
		}
	}()
	instcombine.Pass.OnFunc(pass.NewModule(f.Module, d).Context(f))
	return nil
}
