package gen

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

// pickFrom chooses among the values that suit, or gives nil. It favours recent ones that nothing uses yet,
// which makes deep expressions, and shuns those that are poison, or the same, on every thread.
func (g *generator) pickFrom(scope []*ir.Value, suits func(*ir.Value) bool) *ir.Value {
	passed := make([]*ir.Value, 0, 16)
	for _, v := range slices.Backward(scope) {
		if !suits(v) {
			continue
		}
		odds := 15
		switch {
		case g.active != 0 && g.active&^g.fn.fact(v).poisoned == 0:
			odds = 3
		case g.fn.fact(v).dull:
			odds = 6
		case len(v.Users) == 0:
			odds = 70
		}
		if g.Percent(odds) {
			return v
		}
		passed = append(passed, v)
	}
	if len(passed) == 0 {
		return nil
	}
	return dice.Pick(g.Dice, passed...)
}

func (g *generator) pick(suits func(*ir.Value) bool) *ir.Value { return g.pickFrom(g.scope, suits) }

// pickOr is pick, or failing that a value of the given type.
func (g *generator) pickOr(suits func(*ir.Value) bool, t *ir.Type) *ir.Value {
	if v := g.pick(suits); v != nil {
		return v
	}
	return g.value(t)
}

func (g *generator) integer() *ir.Value { return g.pickOr(isInteger, g.intType()) }
func (g *generator) float() *ir.Value   { return g.pickOr(isFloat, g.floatType()) }
func (g *generator) number() *ir.Value  { return g.pickOr(isNumber, g.intType()) }

// value is a value of a type; not a constant, if it can be helped.
func (g *generator) value(t *ir.Type) *ir.Value { return g.valueBut(t) }

// valueBut is value, and none of those given.
func (g *generator) valueBut(t *ir.Type, others ...*ir.Value) *ir.Value {
	fresh := func(v *ir.Value) bool { return !slices.Contains(others, v) }
	if v := g.pick(func(v *ir.Value) bool { return v.Type == t && fresh(v) }); v != nil && (t.Scalar() != ir.I1 || g.Percent(60)) {
		return v
	}
	switch {
	case t.IsAggregate():
		return g.buildAggregate(t)
	case t.Scalar().IsPtr():
		return ir.Zero(t)
	case t.Scalar() == ir.I1:
		if x := g.pick(func(v *ir.Value) bool { return isNumber(v) && v.Type.WithScalar(ir.I1) == t }); x != nil {
			return g.compare(x)
		}
	}
	if g.Percent(40) {
		if p := g.newParam(t); p != nil {
			return p
		}
	}
	x := g.pick(func(v *ir.Value) bool { return isArithmetic(v) && v.Type != t && v.Type.WithScalar(t.Scalar()) == t })
	if x == nil {
		x = g.pick(func(v *ir.Value) bool { return isArithmetic(v) && v.Type != t })
	}
	if x == nil {
		return g.Constant(t)
	}
	return g.convert(x, t)
}

// leaf is a value for a variable of a pattern. A wrong rewrite often shows only when one variable is poison
// and the others are not.
func (g *generator) leaf(t *ir.Type, others ...*ir.Value) *ir.Value {
	if g.Percent(25) {
		if p := g.newParam(t); p != nil {
			return p
		}
	}
	switch {
	case !t.Scalar().IsInt() || !g.sometimes(Lies, 20):
		return g.valueBut(t, others...)
	case t.Scalar() == ir.I1:
		return g.compare(g.overflowing(g.value(t.WithScalar(g.intType()))))
	}
	return g.overflowing(g.valueBut(t, others...))
}

// overflowing computes something from x that is likely to be poison on some threads.
func (g *generator) overflowing(x *ir.Value) *ir.Value {
	op := dice.Pick(g.Dice, ir.OpAdd, ir.OpSub, ir.OpMul)
	return g.emit(g.b.Binary(op, x, g.seenIn(x)).With(dice.Pick(g.Dice, ir.NSW, ir.NUW)))
}

// operand is a second operand to go with x: another value, a constant, or now and then x itself.
func (g *generator) operand(x *ir.Value) *ir.Value {
	switch g.Weighted(55, 42, 3) {
	case 0:
		if y := g.pick(func(v *ir.Value) bool { return v.Type == x.Type && v != x }); y != nil {
			return y
		}
	case 2:
		return x
	}
	return g.constant(x.Type)
}

// constant is a telling constant that may be, or have a lane that is, undef or poison.
func (g *generator) constant(t *ir.Type) *ir.Value {
	if t.IsPtr() {
		return ir.Zero(t)
	}
	if g.Percent(6) {
		if hole := g.hole(t); hole != nil {
			return hole
		}
	}
	return g.perforate(g.Constant(t))
}

// hole is undef or poison if the program may have those, and else nil.
func (g *generator) hole(t *ir.Type) *ir.Value {
	switch {
	case g.sometimes(Undef, 70):
		return ir.Undef(t)
	case g.sometimes(Poison, 40):
		return ir.Poison(t)
	}
	return nil
}

// perforate sometimes puts a hole in one lane of a vector constant.
func (g *generator) perforate(c *ir.Value) *ir.Value {
	if c.Type.Lanes() > 1 && g.Percent(35) {
		if hole := g.hole(c.Type.Elem); hole != nil {
			return g.WithLane(c, hole)
		}
	}
	return c
}

// seenIn is a constant that x equals, or nearly, on one of the threads.
func (g *generator) seenIn(x *ir.Value) *ir.Value {
	sound := g.active &^ g.vague(x)
	if sound == 0 {
		return g.Constant(x.Type)
	}
	sample := g.sample(g.fn, x, g.oneOf(sound))
	if x.Type.IsVector() && g.Percent(70) {
		sample = sample.Element(g.Below(x.Type.Len))
	}
	c := sample.Constant()
	if c.Type != x.Type {
		c = ir.Splat(x.Type, c)
	}
	if g.Percent(25) {
		return g.NearConstant(c)
	}
	return c
}

func (g *generator) oneOf(set threads) (thread int) {
	n := g.Below(set.count())
	for thread = range set.all {
		if n--; n < 0 {
			break
		}
	}
	return thread
}

// where is the active threads on which the value of v passes a test.
func (g *generator) where(v *ir.Value, test func(interp.Value) bool) (set threads) {
	for t := range g.active.all {
		if test(g.sample(g.fn, v, t)) {
			set |= 1 << t
		}
	}
	return set
}

func (g *generator) always(v *ir.Value, test func(interp.Value) bool) bool {
	return g.where(v, test) == g.active
}

// vague is the active threads on which v is not one value for certain.
func (g *generator) vague(v *ir.Value) threads {
	if v.IsConst() {
		return g.active &^ g.where(v, interp.Value.IsConcrete)
	}
	return g.active & g.fn.fact(v).vague
}

// isSound reports whether control or definedness may depend on v.
func (g *generator) isSound(v *ir.Value) bool {
	return g.vague(v) == 0 && (v.IsConst() || !g.repeats() || !g.fn.fact(v).shaky)
}

// soundInteger is a scalar integer of at most 64 bits on which control may depend.
func (g *generator) soundInteger() *ir.Value {
	if v := g.pick(func(v *ir.Value) bool { return isScalarInteger(v) && width(v) <= 64 && g.isSound(v) }); v != nil {
		return v
	}
	if v := g.pick(func(v *ir.Value) bool { return v.Type.Scalar().IsInt() && g.isSound(v) }); v != nil {
		return g.firmly(func() *ir.Value { return g.convert(v, ir.I32) })
	}
	return g.Constant(ir.I32)
}

// firmly writes code with no lies and no holes in it.
func (g *generator) firmly(write func() *ir.Value) *ir.Value {
	saved := g.features
	g.features &^= Lies | Undef | Poison | FastMath | MixedSizes
	v := write()
	g.features = saved
	return v
}

// isBelow reports whether every lane of v is less than n, now and each time that the code runs again.
func (g *generator) isBelow(v *ir.Value, n uint64) bool {
	if !v.IsConst() && g.repeats() {
		below := g.fn.fact(v).below
		return below != 0 && below <= n
	}
	return width(v) <= 64 && g.always(v, func(sample interp.Value) bool {
		return !slices.ContainsFunc(sample.Words, func(w interp.Word) bool { return !w.IsConcrete() || w.Bits >= n })
	})
}

// limit is x, masked if need be so that it is less than n.
func (g *generator) limit(x *ir.Value, n uint64) *ir.Value {
	if g.isBelow(x, n) {
		return x
	}
	mask := uint64(0)
	for mask<<1|1 < n {
		mask = mask<<1 | 1
	}
	masked := g.binary(ir.OpAnd, x, ir.ConstBits(x.Type, mask))
	g.fn.fact(masked).below = mask + 1
	return masked
}

// shiftAmount is a value of a type that is less than its width.
func (g *generator) shiftAmount(t *ir.Type, others ...*ir.Value) *ir.Value {
	n := uint64(t.Scalar().Bits)
	if v := g.pick(func(v *ir.Value) bool { return v.Type == t && !slices.Contains(others, v) && g.isBelow(v, n) }); v != nil {
		return v
	}
	return g.limit(g.valueBut(t, others...), n)
}
