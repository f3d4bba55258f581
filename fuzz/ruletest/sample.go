// Package ruletest tests one peephole rule on instances of its left side, exhaustively where they are narrow.
// It needs no hunt, so it can say which mutants a hunt ought to catch.
package ruletest

import (
	"math/rand/v2"
	"slices"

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

// Sample is a function that returns an instance of a rule.
type Sample struct {
	*rand.Rand
	Func   *ir.Func
	params []*ir.Value
	Recipe rules.Recipe
}

// NewSample mostly has narrow scalars; every few rounds bring vectors, near misses, or wide types.
func NewSample(r *rules.Rule, round int) *Sample {
	s := &Sample{Rand: rand.New(rand.NewPCG(uint64(r.Index), uint64(round)))}
	s.Func = ir.NewModule().NewFunc("f", ir.Signature(ir.Void, nil, false))
	s.Func.NewBlock("")
	s.Recipe = rules.Recipe{
		Pick: s.IntN, Operand: s.Param, NearMiss: round%3 == 2,
		Scalars: []*ir.Type{ir.I1, ir.Int(2), ir.Int(3), ir.Int(3), ir.Int(4), ir.Half, ir.Float, ir.Ptr},
	}
	if round%5 == 4 {
		s.Recipe.Scalars = []*ir.Type{ir.I1, ir.I8, ir.I16, ir.Int(33), ir.I64, ir.I128, ir.Half, ir.BFloat, ir.Float, ir.Double, ir.Ptr}
	}
	if round%7 == 6 {
		s.Recipe.Lanes = 2
	}
	return s
}

// Param adds a parameter.
func (s *Sample) Param(t *ir.Type) *ir.Value {
	s.params = append(s.params, s.Func.NewValue(ir.OpParam, t))
	return s.params[len(s.params)-1]
}

// Build adds an instance of a rule, and gives its root or nil.
func (s *Sample) Build(r *rules.Rule) *ir.Value {
	return r.Instance(ir.AtEnd(s.Func.Entry()), s.Recipe)
}

// Finish returns root, and gives a copy of the function to compare with later.
func (s *Sample) Finish(root *ir.Value) *ir.Func {
	ir.AtEnd(s.Func.Entry()).Ret(root)
	s.Func.ValueType = ir.Signature(root.Type, nil, false)
	s.Func.SetParams(s.params)
	return s.Func.Module.Clone().Func("f")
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

// Fault is what is wrong with the sample as a replacement for source, or nothing.
func (s *Sample) Fault(source *ir.Func, inputs []interp.Input) string {
	if err := verify.Func(s.Func); err != nil {
		return err.Error() + "\n" + string(asm.Print(source.Module))
	}
	options := refine.Options{Inputs: inputs}
	if inputs == nil {
		options.Budget = 64
	}
	before, after := refine.SideOf(source), refine.SideOf(s.Func)
	if result := refine.Check(before, after, options); result.Verdict == refine.Violated {
		return refine.Explain(before, after, result.Witness, asm.FormatInstr)
	}
	return ""
}

// Combine runs instcombine, and gives its last rewrite if it does not end.
func (s *Sample) Combine(d *door.Door) (last *door.Rewrite) {
	d.Fuel = d.Fired + 1000
	defer func() {
		if d.Fired > d.Fuel && recover() != nil {
			last = d.Last
		}
	}()
	instcombine.Pass.OnFunc(pass.NewModule(s.Func.Module, d).Context(s.Func))
	return nil
}
