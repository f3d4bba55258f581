package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// elementOf is the address of element or field i of an object.
func (g *generator) elementOf(o *object, i int) *ir.Value {
	return g.offset(o.ref, layout.Offset(o.typ, i), o.typ.Element(i))
}

// offset is a pointer that lies some bytes after another, in the same object.
func (g *generator) offset(base *ir.Value, bytes uint64, pointee *ir.Type) *ir.Value {
	switch {
	case bytes == 0:
		return base
	case base.IsConst() && g.Percent(70):
		gep := ir.Expr(ir.OpGEP, ir.Ptr, base, ir.ConstBits(ir.I64, bytes))
		gep.Elem, gep.Flags = ir.I8, g.SomeFlags(ir.InBounds)
		return gep
	}
	return g.gep(pointee, ir.I8, base, ir.ConstBits(g.indexType(), bytes))
}

// mayMove reports whether a pointer may point elsewhere when the code at the cursor runs again.
func (g *generator) mayMove(ptr *ir.Value) bool {
	return g.repeats() && !ptr.IsConst() && ptr.Op != ir.OpAlloca
}

func (g *generator) indexType() *ir.Type { return dice.Pick(g.Dice, ir.I64, ir.I64, ir.I32) }

func (g *generator) gep(pointee, elem *ir.Type, base *ir.Value, indices ...*ir.Value) *ir.Value {
	v := g.b.GEP(elem, base, indices...)
	if g.Percent(65) {
		v.Flags = ir.InBounds
	}
	g.fn.fact(v).pointee = pointee
	return g.emit(v)
}

// index is a number below n, of a type in which that is not negative.
func (g *generator) index(n int) *ir.Value {
	if n > 64 { // a few places at the ends, so that accesses meet
		return ir.ConstInt(g.indexType(), int64(dice.Pick(g.Dice, g.Below(3), n-1-g.Below(3), n-1-g.Below(24))))
	}
	x := g.pick(func(v *ir.Value) bool {
		return isScalarInteger(v) && width(v) >= 8 && g.fn.fact(v).below != 0 && g.isSound(v) && g.isBelow(v, uint64(n))
	})
	if x == nil || g.Percent(25) {
		if g.Percent(60) {
			return ir.ConstInt(g.indexType(), int64(g.Below(n)))
		}
		x = g.soundInteger()
	}
	return g.firmly(func() *ir.Value { return g.indexFrom(x, n) })
}

// indexFrom is x masked, perhaps plus a constant, and perhaps extended.
func (g *generator) indexFrom(x *ir.Value, n int) *ir.Value {
	if width(x) < 8 {
		return g.resize(ir.OpZExt, g.limit(x, uint64(n)), g.indexType())
	}
	if shift := g.Below(n); shift > 0 && shift <= n/2 && g.Percent(70) {
		x = g.binary(ir.OpAdd, g.limit(x, uint64(n-shift)), ir.ConstInt(x.Type, int64(shift)))
	} else {
		x = g.limit(x, uint64(n))
	}
	if g.Percent(40) {
		return g.resize(g.NearOp(ir.OpZExt), x, g.indexType())
	}
	return x
}

// addressArithmetic computes with a pointer that is made from a number, and never followed.
func (g *generator) addressArithmetic() {
	scalar := func() *ir.Value { return g.pickOr(isScalarInteger, g.intType()) }
	base := g.cast(ir.OpIntToPtr, g.convert(scalar(), g.indexType()), ir.Ptr)
	p := base
	for range g.Below(3) {
		p = g.commit(g.b.GEP(g.machineInt(), p, g.operand(scalar())))
	}
	if p != base && g.Flip() {
		g.cmp(g.Pred(ir.Ptr), p, base)
	} else {
		g.cast(ir.OpPtrToInt, p, g.indexType())
	}
}

func (g *generator) pointerOperation() {
	p, t := g.place(false)
	switch g.Weighted(4, 3, 2, 2, 1) {
	case 0:
		q, _ := g.place(false)
		g.fn.fact(g.choose(g.condition(), p, q)).pointee = t
	case 1:
		g.stepPointer(p, t)
	case 2:
		g.relatePointers(p, g.stepPointer(p, t))
	case 3:
		g.throughMemory(p, t)
	default:
		g.cmp(dice.Pick(g.Dice, ir.EQ, ir.NE), g.choose(g.value(ir.I1), p, ir.Zero(ir.Ptr)), ir.Zero(ir.Ptr))
	}
}

// relatePointers compares or subtracts two pointers into one object.
func (g *generator) relatePointers(p, q *ir.Value) {
	if g.Percent(40) {
		t := g.indexType()
		if p, q = g.cast(ir.OpPtrToInt, p, t), g.cast(ir.OpPtrToInt, q, t); g.Flip() {
			g.commit(g.b.Binary(ir.OpSub, q, p))
			return
		}
	}
	g.cmp(dice.Pick(g.Dice, ir.EQ, ir.NE, g.Pred(ir.Ptr).Unsigned()), p, q)
}

// stepPointer moves a pointer by a few elements either way, perhaps out of its object.
func (g *generator) stepPointer(p *ir.Value, t *ir.Type) *ir.Value {
	if !isByteSized(t) {
		t = ir.I8
	}
	var steps *ir.Value
	switch g.Weighted(3, 1, 1) {
	case 0:
		steps = ir.ConstInt(dice.Pick(g.Dice, ir.I64, ir.I32, ir.I8), dice.Pick[int64](g.Dice, 1, 1, 2, 3, -1, -2))
	case 1:
		steps = g.index(2)
	default:
		steps = g.firmly(func() *ir.Value { return g.cast(ir.OpSExt, g.condition(), g.machineInt()) })
	}
	q := g.gep(t, t, p, steps)
	g.fn.fact(q).shaky = g.fn.fact(q).shaky || g.repeats()
	return q
}

// throughMemory stores a pointer, or null, and loads it back.
func (g *generator) throughMemory(p *ir.Value, pointee *ir.Type) {
	slot := g.newLocal(ir.Ptr, 8)
	slot.private = true
	if g.sometimes(Lies, 30) {
		p = g.choose(g.condition(), p, ir.Zero(ir.Ptr))
	}
	g.writeTo(slot.ref, p)
	if g.Flip() {
		g.statement()
	}
	g.fn.fact(g.readFrom(slot.ref, ir.Ptr)).pointee = pointee
}

// mergePointers computes an address, or makes a local, on each way out of a branch, and uses their phi.
func (g *generator) mergePointers() {
	t := g.storableType()
	array := g.newVariable(ir.Array(4, t), false)
	locals := !g.repeats() && g.Percent(20)
	edges := g.branchOn(g.condition())
	pointers := make([]*ir.Value, len(edges))
	for i, e := range edges {
		g.enter(e)
		if locals {
			pointers[i] = g.b.Alloca(t, g.objectAlign(t))
			g.newObject(pointers[i], t, pointers[i].Align()).private = true
			g.fn.fact(pointers[i]).pointee = t
			g.writeTo(g.commit(pointers[i]), g.value(t))
		} else {
			pointers[i] = g.gep(t, t, array.ref, g.index(array.typ.Len))
		}
		edges[i] = g.jump()
	}
	g.enter(edges...)
	g.readFrom(g.phi(edges, func(i int) *ir.Value { return pointers[i] }), t)
}
