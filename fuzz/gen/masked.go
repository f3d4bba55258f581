package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

// Masked accesses, and the vectors of pointers that some of them take.

func (g *generator) maskedAccess() {
	lanes := dice.Pick(g.Dice, 2, 4, 4, 8)
	o := g.someObject(true)
	if o.typ.Kind != ir.ArrayKind || o.typ.Len < 2 || o.typ.Len > 64 {
		o = g.newVariable(ir.Array(2*lanes, g.storableType()), false)
	}
	if lane := o.typ.Elem; lane.Bits > 64 || lane.IsVector() || lane.IsAggregate() {
		g.load()
		return
	}
	t := ir.Vector(lanes, o.typ.Elem)
	var address, mask *ir.Value
	reader, writer := ir.MaskedLoad, ir.MaskedStore
	if g.Flip() {
		first := g.Below(o.typ.Len)
		address, mask = g.elementOf(o, first), g.laneMask(lanes, o.typ.Len-first)
		if g.Percent(20) {
			reader, writer = ir.MaskedExpandLoad, ir.MaskedCompressStore
		}
	} else {
		address, mask = g.pointersInto(o, lanes), g.laneMask(lanes, lanes)
		reader, writer = ir.MaskedGather, ir.MaskedScatter
	}
	align := ir.Attrs{{Name: ir.AlignAttr, Int: dice.Pick(g.Dice, 1, naturalAlign(t.Elem))}}
	for range g.Between(1, 2) {
		if x := dice.Pick(g.Dice, g.constant, g.value, g.value)(t); g.Flip() {
			g.commit(g.b.Intrinsic(reader, t, address, mask, x)).SetAttrs(ir.AttrList{}.WithParam(0, align))
		} else {
			g.commit(g.b.Intrinsic(writer, ir.Void, x, address, mask)).SetAttrs(ir.AttrList{}.WithParam(1, align))
		}
	}
}

// laneMask is sound, and is off in the lanes from room on.
func (g *generator) laneMask(lanes, room int) *ir.Value {
	t := ir.Vector(lanes, ir.I1)
	if room >= lanes && g.Percent(60) {
		return g.firmly(func() *ir.Value {
			if x := g.soundInteger(); g.Percent(25) {
				return g.emit(g.b.Intrinsic(ir.ActiveLaneMask, t, ir.Zero(x.Type), x))
			}
			x := g.soundVector(lanes)
			return g.cmp(g.Pred(x.Type), x, g.seenIn(x))
		})
	}
	all := g.Percent(30)
	return dice.Spell(t, func(i int) *ir.Value { return ir.Bool(i < room && (all || g.Flip())) })
}

// soundVector is a vector of machine integers on which an address may depend.
func (g *generator) soundVector(lanes int) *ir.Value {
	if v := g.pick(func(v *ir.Value) bool {
		return isInteger(v) && isVector(v) && v.Type.Len == lanes && width(v) >= 8 && width(v) <= 64 && g.isSound(v)
	}); v != nil {
		return v
	}
	t := ir.Vector(lanes, g.machineInt())
	x := g.convert(g.soundInteger(), t.Elem)
	return g.binary(ir.OpAdd, g.emit(g.b.InsertElement(ir.Zero(t), x, ir.ConstInt(ir.I32, int64(g.Below(lanes))))), g.Constant(t))
}

// pointersInto is a vector of pointers to elements of an array. It may also compare them, or take one out.
func (g *generator) pointersInto(o *object, lanes int) *ir.Value {
	spread := func() *ir.Value {
		indices := dice.Spell(ir.Vector(lanes, ir.I32), func(int) *ir.Value { return ir.ConstInt(ir.I32, int64(g.Below(o.typ.Len))) })
		if g.Percent(60) {
			indices = g.firmly(func() *ir.Value { return g.limit(g.soundVector(lanes), uint64(o.typ.Len)) })
		}
		return g.gep(nil, o.typ.Elem, o.ref, indices)
	}
	pointers := spread()
	switch g.Weighted(5, 2, 2, 1) {
	case 1:
		return g.emit(g.b.Shuffle(pointers, spread(), g.Mask(lanes, lanes)))
	case 2:
		g.fn.fact(g.emit(g.b.ExtractElement(pointers, ir.ConstInt(ir.I32, int64(g.Below(lanes)))))).pointee = o.typ.Elem
	case 3:
		g.cmp(g.Pred(ir.Ptr).Unsigned(), pointers, spread())
	}
	return pointers
}

// offsetPointers evaluates a getelementptr of one pointer and a vector of indices.
func (m *machine) offsetPointers(fn *function, gep *ir.Value, t int) interp.Value {
	base, indices, pointers := m.sample(fn, gep.Args[0], t), m.sample(fn, gep.Args[1], t), m.vagueValue(gep.Type)
	size, room := int64(layout.Size(gep.Elem)), m.room(base)
	for i := range pointers.Words {
		if index := indices.Element(i); index.IsConcrete() && index.Int64() >= 0 && index.Int64() < room/size {
			pointers.Words[i] = base.Words[0]
			pointers.Words[i].Bits += uint64(index.Int64() * size)
		}
	}
	return pointers
}

// executeMasked runs a masked access, lane by lane.
func (m *machine) executeMasked(fn *function, v *ir.Value, t int) (interp.Value, bool) {
	args, writing := v.CallArgs(), v.Type.IsVoid()
	address, mask, data := m.sample(fn, args[0], t), m.sample(fn, args[1], t), m.sample(fn, args[2], t)
	if writing {
		data, address, mask = address, mask, data
	}
	packed := v.Intrinsic() == ir.MaskedExpandLoad || v.Intrinsic() == ir.MaskedCompressStore
	result, size, done := data.Clone(), layout.Size(data.Type.Elem), 0
	for i, on := range mask.Words {
		if on.Bits == 0 {
			continue
		}
		pointer := m.word(ir.Ptr, address.Words[i%len(address.Words)])
		if packed {
			pointer.Words[0].Bits += uint64(done) * size
		} else if !address.Type.IsVector() {
			pointer.Words[0].Bits += uint64(i) * size
		}
		o := m.accessible(pointer, data.Type.Elem, size, writing)
		if done++; o == nil {
			return result, false
		} else if writing {
			m.put(t, o, pointer.Uint64(), data.Element(i))
		} else {
			copy(result.Element(i).Words, m.fetch(t, o, pointer.Uint64(), data.Type.Elem).Words)
		}
	}
	return result, mask.IsConcrete()
}
