package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

const maxLanes = 16

func (g *generator) vector() *ir.Value { return g.pickOr(isVector, dice.Pick(g.Dice, g.vectors...)) }

func (g *generator) shuffle() {
	x := g.vector()
	lanes := x.Type.Len
	if lanes%2 == 0 && g.Percent(12) {
		g.slice(x)
		return
	}
	if g.Percent(20) {
		lanes = dice.Pick(g.Dice, max(lanes/2, 1), min(lanes*2, maxLanes), dice.Pick(g.Dice, g.vectors...).Len)
	}
	v := g.shuffleTo(x, lanes)
	switch {
	case g.Percent(35):
		g.shuffleTo(v, lanes)
	case g.sometimes(MixedSizes, 30):
		g.regroup(v)
	}
}

// slice takes an aligned run of lanes.
func (g *generator) slice(x *ir.Value) {
	mask := make([]int, max(x.Type.Len/dice.Pick(g.Dice, 2, 2, 4), 1))
	start := g.Below(x.Type.Len/len(mask)) * len(mask)
	for i := range mask {
		mask[i] = start + i
	}
	if v := g.emit(g.b.Shuffle(x, ir.Poison(x.Type), mask)); g.sometimes(MixedSizes, 80) {
		g.regroup(v)
	}
}

// shuffleTo emits a shuffle of x that has the given length.
func (g *generator) shuffleTo(x *ir.Value, lanes int) *ir.Value {
	n := x.Type.Len
	mask := g.Mask(lanes, n)
	y := ir.Poison(x.Type)
	switch g.Weighted(5, 4, 1) {
	case 0:
		for i := range mask {
			mask[i] %= n
		}
	case 1:
		y = g.operand(x)
	default:
		y = ir.Zero(x.Type)
	}
	if g.features&(Undef|Poison) != 0 && g.Percent(45) {
		for range g.Between(1, max(lanes/2, 1)) {
			mask[g.Below(lanes)] = -1
		}
	}
	return g.emit(g.b.Shuffle(x, y, mask))
}

func (g *generator) laneOperation() {
	x := g.vector()
	switch g.Weighted(6, 4, 3, 3, 3) {
	case 0:
		g.extractLane(x)
	case 1:
		g.emit(g.b.InsertElement(x, g.value(x.Type.Elem), g.laneIndex(x.Type)))
	case 2:
		g.gather(g.value(x.Type.Elem), x.Type)
	case 3:
		if g.has(Intrinsics) {
			g.vectorIntrinsic(x)
		} else {
			g.combineLanes(x)
		}
	default:
		if g.has(MixedSizes) {
			g.regroup(x)
		} else {
			g.combineLanes(x)
		}
	}
}

// vectorIntrinsic reduces a vector, or moves its lanes.
func (g *generator) vectorIntrinsic(x *ir.Value) {
	half := x.Type.Len / 2
	switch {
	case x.Type.Len%2 == 0 && g.Percent(12):
		at := func() *ir.Value { return ir.ConstInt(ir.I64, int64(half*g.Below(2))) }
		if part := g.emit(g.b.Intrinsic(ir.VectorExtract, ir.Vector(half, x.Type.Elem), x, at())); g.Flip() {
			g.emit(g.b.Intrinsic(ir.VectorInsert, x.Type, g.operand(x), part, at()))
		}
	case g.Percent(10):
		g.emit(g.b.Intrinsic(ir.VectorReverse, x.Type, x))
	case isFloat(x):
		g.intrinsic(g.NearIntrinsic(dice.Pick(g.Dice, ir.ReduceFAdd, ir.ReduceFMin, ir.ReduceFMinimum, ir.ReduceFMaximum)), x)
	default:
		g.intrinsic(g.NearIntrinsic(ir.ReduceAdd), x)
	}
}

// everyOther takes the even or the odd lanes of x, if it has pairs of them.
func (g *generator) everyOther(x *ir.Value, first int) *ir.Value {
	if x.Type.Lanes()%2 != 0 {
		return x
	}
	mask := make([]int, x.Type.Len/2)
	for i := range mask {
		mask[i] = 2*i + first
	}
	return g.emit(g.b.Shuffle(x, ir.Poison(x.Type), mask))
}

// blend takes each lane from x or from y. Of two scalars it takes the first.
func (g *generator) blend(x, y *ir.Value) *ir.Value {
	if !isVector(x) {
		return x
	}
	mask := make([]int, x.Type.Len)
	for i := range mask {
		mask[i] = i + len(mask)*g.Below(2)
	}
	return g.emit(g.b.Shuffle(x, y, mask))
}

func (g *generator) laneIndex(t *ir.Type) *ir.Value {
	if g.Percent(12) {
		return g.limit(g.soundInteger(), uint64(t.Len))
	}
	return ir.ConstInt(dice.Pick(g.Dice, ir.I32, ir.I64), int64(g.Below(t.Len)))
}

func (g *generator) extractLane(x *ir.Value) *ir.Value {
	return g.emit(g.b.ExtractElement(x, g.laneIndex(x.Type)))
}

// combineLanes does scalar work on two lanes.
func (g *generator) combineLanes(x *ir.Value) {
	a, b := g.extractLane(x), g.extractLane(g.value(x.Type))
	if g.Percent(35) {
		pred := g.Pred(a.Type)
		a, b = g.cmp(pred, a, g.seenIn(a)), g.cmp(pred, b, g.seenIn(b))
	}
	g.binary(g.opFor(a), a, b)
}

// regroup bitcasts a vector to a scalar or to other lanes.
func (g *generator) regroup(x *ir.Value) {
	bits := layout.BitSize(x.Type)
	lane := g.storableType()
	switch {
	case bits%lane.Bits == 0 && bits/lane.Bits <= maxLanes && lane != x.Type.Elem && g.Flip():
		g.cast(ir.OpBitCast, x, ir.Vector(bits/lane.Bits, lane))
	case bits <= 128:
		g.cast(ir.OpBitCast, x, ir.Int(bits))
	}
}

// gather makes a vector that has x in it: a splat, or lane by lane.
func (g *generator) gather(x *ir.Value, t *ir.Type) *ir.Value {
	first := ir.ConstInt(ir.I32, 0)
	if g.Flip() {
		return g.emit(g.b.Shuffle(g.emit(g.b.InsertElement(ir.Poison(t), x, first)), ir.Poison(t), make([]int, t.Len)))
	}
	v := g.emit(g.b.InsertElement(g.Constant(t), x, first))
	for i := 1; i < min(t.Len, 4); i++ {
		v = g.emit(g.b.InsertElement(v, g.operand(x), ir.ConstInt(ir.I32, int64(i))))
	}
	return v
}

// reshape is convert for another number of lanes.
func (g *generator) reshape(x *ir.Value, to *ir.Type) *ir.Value {
	switch {
	case layout.BitSize(x.Type) == layout.BitSize(to) && g.sometimes(MixedSizes, 60):
		return g.cast(ir.OpBitCast, x, to)
	case !to.IsVector():
		return g.convert(g.extractLane(x), to)
	case !x.Type.IsVector():
		return g.gather(g.convert(x, to.Elem), to)
	}
	return g.convert(g.shuffleTo(x, to.Len), to)
}
