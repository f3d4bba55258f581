package gen

import (
	"slices"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

// emit takes the pure instruction that was just built: it may give it flags, mends it, executes it,
// and brings it into scope.
func (g *generator) emit(v *ir.Value) *ir.Value {
	if v.Op.IsDivision() {
		g.mendDivision(v)
	}
	intended := v.Flags
	if v.Flags == 0 {
		v.Flags = g.chooseFlags(v)
	}
	g.execute(v)
	if v.Flags != 0 {
		g.judgeClaims(v, intended != 0)
	}
	g.fn.fact(v).dull = isNumber(v) && g.isUniform(v)
	return g.keep(v)
}

// isUniform reports whether enough threads have computed v to tell, and all agree.
func (g *generator) isUniform(v *ir.Value) bool {
	var first interp.Value
	for t := range (g.active &^ g.vague(v)).all {
		if sample := g.sample(g.fn, v, t); first.Type == nil {
			first = sample
		} else if !sample.Equal(first) {
			return false
		}
	}
	return (g.active&^g.vague(v)).count() >= minInputs && g.loop == nil
}

func (g *generator) chooseFlags(v *ir.Value) ir.Flags {
	allowed := dice.AllowedFlags(v) & asm.KnownFlags(v.Op, g.version())
	switch {
	case allowed == 0 || v.Op == ir.OpICmp && (v.Args[0].Type.Scalar().IsPtr() || g.Percent(70)):
		return 0
	case !allowed.Has(ir.FastMath):
		if g.sometimes(Flags, 65) {
			return g.SomeFlags(allowed)
		}
	case g.sometimes(FastMath, 45):
		if g.Percent(92) { // the other flags leave nothing of the result to check
			allowed &= ir.NNaN | ir.NInf | ir.NSZ
		}
		return g.SomeFlags(allowed)
	}
	return 0
}

// judgeClaims keeps the flags and attributes of v if they hold, and sometimes though they do not.
func (g *generator) judgeClaims(v *ir.Value, intended bool) {
	known := g.fn.fact(v)
	inherited := threads(0)
	for _, arg := range v.Args {
		if !arg.IsConst() {
			inherited |= g.fn.fact(arg).poisoned
		}
	}
	broken := known.poisoned & g.active &^ inherited
	odds := 60
	switch {
	case intended:
		odds = 100
	case broken == g.active:
		odds = 10
	}
	switch {
	case broken == 0 && (g.vague(v) == 0 || intended || g.Flip()):
		known.lie = g.repeats() && g.sometimes(Lies, 25) // it may yet turn false, and is then left so
	case g.sometimes(Lies, odds) || intended && broken != g.active:
		known.lie = true
	default:
		withdrawClaims(v)
		known.shaky = false
		g.execute(v)
	}
}

// try runs v on the active threads, and gives those on which it is not surely defined.
func (g *generator) try(v *ir.Value) (failed threads) {
	g.fn.fact(v)
	for t := range g.active.all {
		if !g.step(g.fn, v, t) {
			failed |= 1 << t
		}
	}
	return failed
}

// execute is try, and drops the threads that fail.
func (g *generator) execute(v *ir.Value) {
	for t := range g.try(v).all {
		g.drop(t)
	}
}

// commit is emit for an instruction that has effects, and is taken as it is.
func (g *generator) commit(v *ir.Value) *ir.Value {
	g.execute(v)
	return g.keep(v)
}

func (g *generator) drop(t int) {
	g.alive &^= 1 << t
	g.active &^= 1 << t
}

// keep accounts for an instruction that has been executed.
func (g *generator) keep(v *ir.Value) *ir.Value {
	g.budget--
	known := g.fn.fact(v)
	known.shaky = known.shaky || known.lie || g.restsOnShaky(v)
	if !v.Type.IsVoid() {
		g.scope = append(g.scope, v)
	}
	if v.Op != ir.OpPhi && v.Op != ir.OpAlloca {
		g.fn.history = append(g.fn.history, v)
	}
	return v
}

func (g *generator) restsOnShaky(v *ir.Value) bool {
	return slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !arg.IsConst() && g.fn.fact(arg).shaky })
}

// retract takes back the instruction that was emitted last.
func (g *generator) retract(v *ir.Value) {
	g.scope, g.fn.history = g.scope[:len(g.scope)-1], g.fn.history[:len(g.fn.history)-1]
	g.budget++
	v.Erase()
}

// mendDivision changes the divisor, if need be, so that the division is defined.
func (g *generator) mendDivision(v *ir.Value) {
	y := v.Args[1]
	if (y.IsConst() || !g.repeats()) && g.try(v) == 0 && (!g.repeats() || !hasLane(y, -1)) {
		return
	}
	if width(v) <= 2 {
		v.Op, v.Flags = ir.OpXor, 0
		return
	}
	if y.IsConst() || !g.isSound(y) {
		v.SetArg(1, ir.ConstInt(v.Type, dice.Pick[int64](g.Dice, 2, 3, 5, 6, 11, 10, -3, -4)))
		return
	}
	v.Unlink()
	v.SetArg(1, g.firmly(func() *ir.Value {
		if v.Op == ir.OpSDiv || v.Op == ir.OpSRem {
			y = g.binary(ir.OpLShr, y, ir.ConstInt(y.Type, 1))
		}
		return g.binary(ir.OpOr, y, ir.ConstInt(y.Type, 1<<g.Below(2)))
	}))
	g.b.Block.Append(v)
}

func hasLane(c *ir.Value, n int64) bool {
	if !c.Type.IsVector() {
		return c.Int64() == n
	}
	for i := range c.Type.Len {
		if hasLane(c.Element(i), n) {
			return true
		}
	}
	return false
}

func (g *generator) binary(op ir.Op, x, y *ir.Value) *ir.Value { return g.emit(g.b.Binary(op, x, y)) }

func (g *generator) cast(op ir.Op, x *ir.Value, to *ir.Type) *ir.Value {
	return g.emit(g.b.Cast(op, x, to))
}

func (g *generator) cmp(pred ir.Pred, x, y *ir.Value) *ir.Value { return g.emit(g.b.Cmp(pred, x, y)) }

func (g *generator) choose(cond, x, y *ir.Value) *ir.Value { return g.emit(g.b.Select(cond, x, y)) }

func (g *generator) not(x *ir.Value) *ir.Value { return g.emit(g.b.Not(x)) }

// hidePoison puts a value that is poison on some threads where those threads do not look: in the other
// arm of a select, or behind a branch. The condition is about its operands, if one such will do.
func (g *generator) hidePoison() {
	v := g.pick(func(v *ir.Value) bool { return isArithmetic(v) && g.fn.fact(v).poisoned&g.active != 0 })
	if v == nil {
		g.integerArithmetic()
		return
	}
	if v.Type.IsVector() && g.Flip() {
		g.extractLane(v)
		return
	}
	cond, onTrue := g.separator(v, g.fn.fact(v).poisoned&g.active)
	switch {
	case cond == nil:
		g.emit(g.b.Freeze(v))
	case g.sometimes(Branches, 25) || g.loop != nil && g.sometimes(Branches|Attributes, 50):
		g.hideBehindBranch(cond, onTrue, v)
	case onTrue:
		g.choose(cond, g.operand(v), v)
	default:
		g.choose(cond, v, g.operand(v))
	}
}

// separator finds a condition that has one value, which it also gives, on all the bad threads.
func (g *generator) separator(v *ir.Value, bad threads) (cond *ir.Value, onTrue bool) {
	separates := func(c *ir.Value) bool {
		if c.Type != ir.I1 || !g.isSound(c) {
			return false
		}
		holds := g.holds(c) & bad
		onTrue = holds != 0
		return holds == 0 || holds == bad
	}
	if cond = g.pick(separates); cond != nil && g.Flip() {
		return cond, separates(cond) && onTrue
	}
	for range 4 {
		x := v
		for x.IsInstr() && x.Op.IsPure() && x.Op != ir.OpPhi && (x == v || !g.isSound(x)) {
			x = dice.Pick(g.Dice, x.Args...)
		}
		if x.IsConst() || x.Type.IsVector() || !isNumber(x) {
			x = g.soundInteger()
		}
		if cond = g.compare(x); separates(cond) {
			return cond, onTrue
		}
		g.retract(cond)
	}
	return nil, false
}

func (g *generator) freeze() { g.emit(g.b.Freeze(g.pickOr(isArithmetic, g.intType()))) }
