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
	NearMiss bool                     // fail one guard, lack one flag, or have constants from which the right side cannot be computed
}

// Instance builds an instance of the rule's left side, on which the rule is likely to fire, and gives its root.
// It may be UB or poison, as any instruction may. If no types or constants suit, it builds nothing and gives nil.
func (r *Rule) Instance(b ir.Builder, recipe Recipe) *ir.Value {
	const tries = 200
	in := instance{Match: Match{syntax: r.syntax()}, Recipe: recipe, b: b}
	if all := in.syntax.conditions; recipe.NearMiss && len(all) > 0 {
		in.missed = all[recipe.Pick(len(all))]
	}
	byAHair := recipe.NearMiss && recipe.Pick(2) == 0
	for try := range tries {
		if !in.chooseTypes() || !in.chooseConstants() {
			continue
		}
		if byAHair && try < tries/2 && in.missed.isStatic() && (!in.failsOnly(condition{}) || !in.nudgeConstant()) {
			continue
		}
		if in.failsOnly(in.missed) {
			return in.emit(in.syntax.left[0])
		}
	}
	return nil
}

// Conditions counts the things that a near miss may lack.
func (r *Rule) Conditions() int { return len(r.syntax().conditions) }

// condition is a guard, a flag on the left side, or that the constants of the right side have values.
type condition struct {
	guard     *guard
	flagged   *term
	flag      ir.Flags
	constants bool
}

// isStatic reports whether types, constants and predicates decide the condition.
func (c condition) isStatic() bool { return c.constants || c.guard != nil && !c.guard.isAboutProgram() }

func (g *guard) isAboutProgram() bool { return g.function != nil && g.function.establish != nil }

func (s *syntax) listConditions() {
	for i := range s.guards {
		s.conditions = append(s.conditions, condition{guard: &s.guards[i]})
	}
	for _, t := range s.left {
		for flags := (t.flags | t.carried) & (ir.PoisonFlags | ir.NSZ); flags != 0 && t.isInstruction(); flags &= flags - 1 {
			s.conditions = append(s.conditions, condition{flagged: t, flag: flags & -flags})
		}
	}
	s.right.walk(func(t *term) {
		if t.constant && t.flags != 0 {
			s.conditions = append(s.conditions, condition{constants: true})
		}
	})
}

type instance struct {
	Match
	Recipe
	b      ir.Builder
	missed condition // the zero value for none
}

// failsOnly reports whether, of the static conditions, just the given one fails.
func (in *instance) failsOnly(missed condition) bool {
	for i := range in.syntax.guards {
		g := &in.syntax.guards[i]
		if g.isAboutProgram() && slices.ContainsFunc(g.args, func(t *term) bool { return !in.canBuild(t) }) ||
			!g.isAboutProgram() && in.holds(g) == (g == missed.guard) {
			return false
		}
	}
	return in.canBuild(in.syntax.left[0]) && (in.canBuild(in.syntax.right) != missed.constants || missed.guard != nil)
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
	return true
}

// chooseInteger favours what guards ask for: shift counts, single bits, masks and their neighbours.
func (in *instance) chooseInteger(width int) apint.Int {
	position := [...]int{in.Pick(width + 1), in.Pick(width + 1), min(in.Pick(3), width), width - 1, width / 2}[in.Pick(5)]
	n := apint.New(width, uint64(position))
	switch in.Pick(8) {
	case 0, 1:
		n = apint.OneBit(width, position%width)
	case 2:
		n = apint.LowBits(width, position)
	case 3:
		n = apint.HighBits(width, position)
	case 4:
		n = apint.Signed(width, int64(in.Pick(512)-256))
	case 5, 6:
		if other := in.someConstant(); other >= 0 && in.values[other].Type.Scalar().Bits == width {
			n, _ = apint.Of(in.values[other])
			n = [...]apint.Int{n, n.Neg(), n.Add(n), n.AShr(n.TrailingZeros() % width), in.nudged(n)}[in.Pick(5)]
		}
	}
	return n
}

// someConstant is the node of an integer constant that has been chosen, or -1.
func (in *instance) someConstant() int {
	chosen, count := -1, 0
	for node, t := range in.syntax.left {
		if t.kind == integer && in.values[node] != nil {
			if count++; in.Pick(count) == 0 {
				chosen = node
			}
		}
	}
	return chosen
}

// nudgeConstant changes one constant a little, so that the condition to be missed fails.
func (in *instance) nudgeConstant() bool {
	const tries = 8
	for range tries {
		node := in.someConstant()
		if node < 0 {
			break
		}
		old := in.values[node]
		n, _ := apint.Of(old)
		if in.values[node] = in.nudged(n).Const(old.Type); in.failsOnly(in.missed) {
			return true
		}
		in.values[node] = old
	}
	return false
}

func (in *instance) nudged(n apint.Int) apint.Int {
	return [...]apint.Int{n.Inc(), n.Dec(), n.Shl(1).Inc(), n.LShr(1), n.Xor(apint.OneBit(n.Width(), in.Pick(n.Width())))}[in.Pick(5)]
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
	optional := t.op.AllowedFlags() & (ir.PoisonFlags | ir.NSZ)
	if (t.op == ir.OpCall || t.op == ir.OpSelect) && !in.types[t.class].Scalar().IsFloat() {
		optional = 0
	}
	for ; optional != 0; optional &= optional - 1 {
		flag, odds := optional&-optional, 6
		if t.carried.Has(flag) {
			odds = 2
		}
		if in.Pick(odds) == odds-1 || t.carried.Has(flag) && flag == in.missed.flag {
			flags |= flag
		}
	}
	if t == in.missed.flagged {
		flags &^= in.missed.flag
	}
	return flags
}

// establish dresses the value of a variable so that the guards on it tend to hold.
func (in *instance) establish(t *term, v *ir.Value) *ir.Value {
	for i := range in.syntax.guards {
		g := &in.syntax.guards[i]
		bound := g.args[len(g.args)-1]
		if !g.isAboutProgram() || g.negated || g == in.missed.guard && (!bound.constant || in.Pick(3) == 0) {
			continue
		}
		var last operand
		if bound.constant {
			if last.n, _ = in.evaluate(bound); g == in.missed.guard {
				last.n = in.nudged(last.n)
			}
		}
		for j, arg := range g.args {
			if arg.kind == reference && arg.to == t.node {
				v = g.function.establish(in.b, v, last, j == 0)
			}
		}
	}
	return v
}
