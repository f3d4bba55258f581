package rules

import (
	"math"
	"slices"

	"misfold/compiler/analysis/apfloat"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// Recipe says how to build an instance of a rule's left side.
type Recipe struct {
	Pick     func(n int) int          // makes every choice: a number below n
	Operand  func(*ir.Type) *ir.Value // gives a value for a variable; it may build before it returns
	Scalars  []*ir.Type               // the integer, float and pointer types to choose from
	Lanes    int                      // zero for scalars
	NearMiss bool                     // make no effort to satisfy one guard, or else leave out one flag
}

// Instance builds an instance of the rule's left side, on which the rule is likely to fire, and gives its root.
// It may be UB or poison, as any instruction may. If no types or constants suit, it builds nothing and gives nil.
func (r *Rule) Instance(b ir.Builder, recipe Recipe) *ir.Value {
	const tries = 200
	in := instance{Match: Match{syntax: r.syntax()}, Recipe: recipe, b: b, neglected: -1}
	if recipe.NearMiss {
		in.neglected = recipe.Pick(len(in.syntax.guards) + 1)
	}
	for range tries {
		if in.chooseTypes() && in.chooseConstants() {
			return in.emit(in.syntax.left[0])
		}
	}
	return nil
}

type instance struct {
	Match
	Recipe
	b         ir.Builder
	neglected int // a guard; one past the last stands for the flags
}

func (in *instance) chooseTypes() bool {
	in.types = types{}
	for _, t := range in.syntax.left {
		if in.types[t.class] == nil {
			in.types[t.class] = in.chooseType(in.syntax.classes[t.class])
		}
	}
	for _, t := range in.syntax.left {
		if t.isInstruction() && in.changesNothing(t) {
			return false
		}
	}
	return in.types.complete(in.syntax)
}

func (in *instance) chooseType(c class) *ir.Type {
	t, start := ir.I1, in.Pick(len(in.Scalars))
	for i := 0; i < len(in.Scalars) && c.sort != bools; i++ {
		if t = in.Scalars[(start+i)%len(in.Scalars)]; sortOf(t)&c.sort != 0 {
			break
		}
	}
	if in.Lanes == 0 || c.scalar {
		return t
	}
	return ir.Vector(in.Lanes, t)
}

func (in *instance) chooseConstants() bool {
	for node, t := range in.syntax.left {
		switch typ := in.types[t.class]; {
		case t.kind == integer:
			in.values[node] = in.chooseInteger(typ.Scalar().Bits).Const(typ)
		case t.kind == float && apfloat.Supports(typ.Scalar()):
			samples := [...]float64{0, math.Copysign(0, -1), 1, -1, 2, 0.25, -8, 3, 0.1, 32768, math.Inf(1), math.NaN()}
			in.values[node] = apfloat.Const(typ, samples[in.Pick(len(samples))])
		case t.kind == float:
			return false
		case t.pred.binds && t.op == ir.OpICmp:
			in.preds[t.pred.variable] = ir.EQ + ir.Pred(in.Pick(int(ir.SLE-ir.EQ)+1))
		case t.pred.binds:
			in.preds[t.pred.variable] = ir.Pred(in.Pick(int(ir.FTrue) + 1))
		}
	}
	for i := range in.syntax.guards {
		g := &in.syntax.guards[i]
		if slices.ContainsFunc(g.args, func(t *term) bool { return !in.canBuild(t) }) && i != in.neglected ||
			(g.function == nil || g.function.establish == nil) && i != in.neglected && !in.holds(g) {
			return false
		}
	}
	return in.canBuild(in.syntax.left[0]) && in.canBuild(in.syntax.right)
}

// chooseInteger favours what guards ask for: shift counts, single bits, masks and their neighbours.
func (in *instance) chooseInteger(width int) apint.Int {
	position := in.Pick(width + 1)
	n := apint.New(width, uint64(position))
	switch in.Pick(8) {
	case 0, 1:
		n = apint.OneBit(width, position%width)
	case 2:
		n = apint.LowBits(width, position)
	case 3:
		n = apint.HighBits(width, position)
	case 4, 5:
		n = apint.Signed(width, int64(in.Pick(512)-256))
	}
	return n
}

func (in *instance) emit(t *term) *ir.Value {
	switch {
	case t.kind == reference:
		return in.values[t.to]
	case t.kind == variable:
		in.values[t.node] = in.establish(t, in.Operand(in.types[t.class]))
	case t.isInstruction():
		var args [3]*ir.Value
		for i, arg := range t.args {
			args[i] = in.emit(arg)
		}
		in.values[t.node] = in.instruction(in.b, t, args[:len(t.args)]).With(in.chooseFlags(t))
	case t.kind != integer && t.kind != float:
		in.values[t.node] = in.literal(t)
	}
	return in.values[t.node]
}

// chooseFlags gives the required flags, most of those that the rule carries over, and now and then others.
func (in *instance) chooseFlags(t *term) ir.Flags {
	flags := t.flags
	if in.neglected == len(in.syntax.guards) && in.Pick(2) == 0 {
		flags &= flags - 1
	}
	optional := t.op.AllowedFlags() & (ir.PoisonFlags | ir.NSZ)
	if (t.op == ir.OpCall || t.op == ir.OpSelect) && !in.types[t.class].Scalar().IsFloat() {
		optional = 0
	}
	for ; optional != 0; optional &= optional - 1 {
		flag, odds := optional&-optional, 6
		if t.carried.Has(flag) {
			odds = 2
		}
		if in.Pick(odds) == odds-1 {
			flags |= flag
		}
	}
	return flags
}

// establish dresses the value of a variable so that the guards on it tend to hold.
func (in *instance) establish(t *term, v *ir.Value) *ir.Value {
	for i, g := range in.syntax.guards {
		if g.function == nil || g.function.establish == nil || g.negated || i == in.neglected {
			continue
		}
		var last operand
		if arg := g.args[len(g.args)-1]; arg.constant {
			last.n, _ = in.evaluate(arg)
		}
		for j, arg := range g.args {
			if arg.kind == reference && arg.to == t.node {
				v = g.function.establish(in.b, v, last, j == 0)
			}
		}
	}
	return v
}
