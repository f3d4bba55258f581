package gen

import (
	"slices"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// roomAt counts the bytes that can be accessed from ptr onwards on all active threads.
func (g *generator) roomAt(ptr *ir.Value, t *ir.Type) uint64 {
	if g.mayMove(ptr) {
		return layout.StoreSize(t)
	}
	room := int64(96)
	for thread := range g.active.all {
		room = min(room, g.room(g.sample(g.fn, ptr, thread)))
	}
	return uint64(max(room, 0))
}

func (g *generator) memoryIntrinsic() {
	to, t := g.place(true)
	if o := g.someObject(true); g.Flip() {
		to, t = o.ref, o.typ
	}
	room := min(g.roomAt(to, t), 96)
	if g.Percent(40) {
		g.fill(to, dice.Pick(g.Dice, ir.Zero(ir.I8), g.Constant(ir.I8), g.value(ir.I8)), g.length(room, t))
		return
	}
	from, fromType := g.place(false)
	if o := g.someObject(false); g.Flip() {
		from, fromType = o.ref, o.typ
	}
	id, length := ir.MemCpy, g.length(min(room, g.roomAt(from, fromType)), t)
	for thread := range g.active.all {
		a, b := g.sample(g.fn, to, thread), g.sample(g.fn, from, thread)
		if g.objectAt(a) == g.objectAt(b) && (!a.Equal(b) || g.repeats()) {
			id = ir.MemMove
		}
	}
	if g.Percent(20) {
		id = ir.MemMove
	} else if id == ir.MemCpy && length.IsConst() && g.Percent(10) {
		id = ir.MemCpyInline
	}
	g.transfer(g.b.Intrinsic(id, ir.Void, to, from, length, ir.Bool(false)))
}

// length is a number of bytes up to room; in whole units of t, unless the byte order may show.
func (g *generator) length(room uint64, t *ir.Type) *ir.Value {
	size := dice.Pick(g.Dice, room, min(room, layout.StoreSize(t)), room/2)
	if g.sometimes(MixedSizes, 50) {
		if size = uint64(g.Below(int(room) + 1)); g.Percent(30) {
			return g.firmly(func() *ir.Value { return g.resize(ir.OpZExt, g.limit(g.soundInteger(), room+1), g.indexType()) })
		}
	}
	return ir.ConstBits(g.indexType(), size)
}

func (g *generator) fill(to, with, length *ir.Value) {
	id := ir.MemSet
	if length.IsConst() && length.Bits <= 96 && asm.KnowsIntrinsic(ir.MemSetInline, ir.Void, g.version()) && g.Percent(8) {
		id = ir.MemSetInline
	}
	g.transfer(g.b.Intrinsic(id, ir.Void, to, with, length, ir.Bool(false)))
}

func (g *generator) transfer(call *ir.Value) {
	var attrs ir.AttrList
	for i, arg := range call.Args[1:3] {
		if !arg.Type.IsPtr() || g.mayMove(arg) || g.Percent(25) {
			continue
		}
		claims := ir.Attrs{{Name: ir.AlignAttr, Int: g.heldAlignment(arg)}}
		if length := call.Args[3]; length.IsConst() && length.Bits > 0 && g.sometimes(Attributes, 50) {
			claims = slices.Concat(claims, ir.Attrs{{Name: ir.Dereferenceable, Int: length.Bits}})
		}
		attrs = attrs.WithParam(i, claims)
	}
	call.SetAttrs(attrs)
	g.commit(call)
}
