package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// pack writes the same scalar computation several times side by side, as an unrolled loop would,
// and stores, gathers or reduces the results.
func (g *generator) pack() {
	t, n := g.storableType(), dice.Pick(g.Dice, 2, 2, 4, 4, 4)
	depth := g.Between(1, 2)
	switch g.Weighted(5, 2, 3, 2) {
	case 0:
		array := g.newVariable(ir.Array(n, t), false)
		for i, lane := range g.packOf(t, n, depth) {
			g.writeTo(g.elementOf(array, i), lane)
		}
	case 1:
		v := ir.Poison(ir.Vector(n, t))
		for i, lane := range g.packOf(t, n, depth) {
			v = g.emit(g.b.InsertElement(v, lane, ir.ConstInt(ir.I32, int64(i))))
		}
	case 2:
		g.reduce(g.packOf(t, n, depth))
	default:
		g.reduce(g.packOf(ir.I1, n, depth))
	}
}

func (g *generator) reduce(lanes []*ir.Value) {
	op := dice.Pick(g.Dice, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpAdd, ir.OpAdd, ir.OpMul)
	total := lanes[0]
	for _, lane := range lanes[1:] {
		if g.Percent(20) {
			lane = dice.Pick(g.Dice, lanes...)
		}
		switch {
		case isFloat(lane):
			total = g.binary(ir.OpFAdd, total, lane)
		case lane.Type == ir.I1:
			total = g.connect(ir.OpAnd+op%2, total, lane)
		default:
			total = g.binary(op, total, lane)
		}
	}
}

// packOf gives n values of a scalar type that are computed alike, or nearly.
func (g *generator) packOf(t *ir.Type, n, depth int) []*ir.Value {
	lanes := make([]*ir.Value, n)
	each := func(lane func(i int) *ir.Value) []*ir.Value {
		for i := range lanes {
			lanes[i] = lane(i)
		}
		return lanes
	}
	if t == ir.I1 {
		x := g.packOf(g.storableType(), n, depth-1)
		y, pred := g.packLeaves(x[0].Type, n), g.Pred(x[0].Type)
		return each(func(i int) *ir.Value { return g.cmp(rarely(g, pred, g.NearPred), x[i], y[i]) })
	}
	if depth <= 0 {
		return g.packLeaves(t, n)
	}
	switch kind := g.Weighted(6, 3, 1, 1); {
	case kind == 1 && t.IsInt():
		x, extend := g.packOf(g.machineInt(), n, depth-g.Below(2)), g.NearOp(ir.OpZExt)
		return each(func(i int) *ir.Value { return g.resize(rarely(g, extend, g.NearOp), x[i], t) })
	case kind == 2:
		cond, x, y := g.packOf(ir.I1, n, 0), g.packOf(t, n, depth-1), g.packLeaves(t, n)
		return each(func(i int) *ir.Value { return g.choose(cond[i], x[i], y[i]) })
	case kind == 3 && t.IsInt():
		x, id := g.packOf(t, n, depth-1), g.NearIntrinsic(dice.Pick(g.Dice, ir.SMin, ir.Abs))
		return each(func(i int) *ir.Value { return g.intrinsic(id, x[i]) })
	}
	op := g.integerOp()
	if t.IsFloat() {
		op = g.floatOp()
	} else if g.sometimes(Division, 15) {
		op = g.NearOp(ir.OpUDiv)
	}
	x := g.packOf(t, n, depth-1)
	if op.IsShift() {
		return each(func(i int) *ir.Value { return g.binary(rarely(g, op, g.NearOp), x[i], g.ShiftAmount(t)) })
	}
	y := g.packLeaves(t, n)
	return each(func(i int) *ir.Value { return g.binary(rarely(g, op, g.NearOp), x[i], y[i]) })
}

func (g *generator) packLeaves(t *ir.Type, n int) []*ir.Value {
	lanes := make([]*ir.Value, n)
	kind := g.Weighted(3, 3, 3, 1)
	var array *object
	var vector *ir.Value
	for i := range lanes {
		switch {
		case kind == 0 || g.Percent(8):
			lanes[i] = g.constant(t)
		case kind == 1:
			lanes[i] = g.value(t)
		case kind == 2:
			if array == nil {
				array = g.newVariable(ir.Array(n, t), false)
			}
			lanes[i] = g.readFrom(g.elementOf(array, rarely(g, i, func(int) int { return g.Below(n) })), t)
		default:
			if vector == nil {
				vector = g.value(ir.Vector(n, t))
			}
			lanes[i] = g.extractLane(vector)
		}
	}
	return lanes
}

// rarely is usual, and now and then something near it.
func rarely[T any](g *generator, usual T, near func(T) T) T {
	if g.Percent(15) {
		return near(usual)
	}
	return usual
}

// resize brings integers to another width, by trunc or by the given extension.
func (g *generator) resize(extend ir.Op, x *ir.Value, to *ir.Type) *ir.Value {
	if x.Type == to {
		return x
	}
	return g.emit(g.b.Resize(extend, x, to))
}
