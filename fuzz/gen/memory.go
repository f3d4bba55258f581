package gen

import (
	"slices"
	"strconv"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

func (g *generator) objectType() *ir.Type {
	switch g.Weighted(4, 5, 2) {
	case 0:
		if t := g.valueType(); isByteSized(t.Scalar()) && t.Lanes()&(t.Lanes()-1) == 0 {
			return t
		}
		return g.storableType()
	case 1:
		if g.sometimes(LongLoops, 70) {
			return ir.Array(32, g.storableType())
		}
		return ir.Array(dice.Pick(g.Dice, 1, 2, 2, 4, 4, 8, 8, 16), g.storableType())
	}
	return g.aggregateType()
}

// naturalAlign is enough for t under any layout.
func naturalAlign(t *ir.Type) uint64 { return min(layout.Align(t), 16) }

func (g *generator) newObject(ref *ir.Value, t *ir.Type, align uint64) *object {
	o := &object{ref: ref, typ: t, size: layout.Size(t), align: align}
	g.addObject(o)
	return o
}

func (g *generator) objectAlign(t *ir.Type) uint64 {
	return max(naturalAlign(t), dice.Pick[uint64](g.Dice, 1, 1, 4, 8, 16, 16))
}

// newVariable adds a global. Unless it is constant or internal, the compiler cannot rely on its first value.
func (g *generator) newVariable(t *ir.Type, constant bool) *object {
	return g.defineVariable(g.Constant(t), constant)
}

func (g *generator) defineVariable(init *ir.Value, constant bool) *object {
	v := g.module.NewVariable("g"+strconv.Itoa(len(g.module.Globals)), init.Type, init)
	v.Align, v.Constant = g.objectAlign(init.Type), constant
	o := g.newObject(v.Ref, init.Type, v.Align)
	o.readOnly, g.numbers[v] = constant, o.number
	if g.observersWrite && !constant {
		return o // one of them may have changed it already
	}
	for t := range g.alive.all {
		g.put(t, o, 0, g.sample(g.fn, init, t))
	}
	return o
}

// newLocal adds an uninitialised stack slot to the start of the function.
func (g *generator) newLocal(t *ir.Type, align uint64) *object {
	entry := g.fn.Entry()
	alloca := ir.Builder{Block: entry, Next: entry.First}.Alloca(t, align)
	o := g.newObject(alloca, t, align)
	g.fn.fact(alloca).pointee = t
	for thread := range g.alive.all {
		g.fn.set(alloca, thread, g.allocate(alloca, thread))
	}
	g.budget--
	return o
}

// someObject is a variable, or a local of this function. There are few, so that accesses meet.
func (g *generator) someObject(writable bool) *object {
	known := make([]*object, 0, 8)
	for _, o := range g.objects {
		if o.typ != nil && o.ref != nil && !o.private && !(writable && o.readOnly) && (o.ref.IsConst() || o.ref.Block.Func == g.fn.Func) {
			known = append(known, o)
		}
	}
	switch t := g.objectType(); {
	case g.Below(1+3*len(known)*len(known)) > 0:
		return dice.Pick(g.Dice, known...)
	case g.sometimes(LargeFrames, 70):
		return g.largeLocal()
	case g.Percent(45):
		o := g.newLocal(t, g.objectAlign(t))
		if !g.sometimes(Undef, 40) {
			g.initialise(o)
		}
		return o
	case !writable && g.Percent(25):
		o := g.newVariable(t, true)
		o.ref.Global().Linkage = ir.Internal
		return o
	case g.Percent(15):
		o := g.newVariable(t, false)
		o.ref.Global().Linkage = ir.Internal
		return o
	default:
		return g.newVariable(t, false)
	}
}

// largeLocal takes frame offsets to the limits of the displacement fields. Its address is
// shown to an observer, or it would not stay on the stack.
func (g *generator) largeLocal() *object {
	elem := g.storableType()
	bytes := dice.Pick(g.Dice, 2048, 4096, 32768, 32768, 32768, 65536) + 8*g.Between(-24, 24)
	o := g.newLocal(ir.Array(bytes/(elem.Bits/8), elem), 16)
	g.show(o.ref)
	return o
}

// initialise fills a local.
func (g *generator) initialise(o *object) {
	switch {
	case o.typ.IsAggregate() && (o.typ.NumElements() > 4 || g.sometimes(MemoryIntrinsics, 40)):
		g.fill(o.ref, ir.ConstBits(ir.I8, g.Word(8)), ir.ConstBits(ir.I32, o.size))
	case !o.typ.IsAggregate() || g.sometimes(Aggregates, 60):
		g.writeTo(o.ref, g.value(o.typ))
	case g.Flip():
		g.writeTo(o.ref, g.Constant(o.typ))
	default:
		for i := range o.typ.NumElements() {
			g.writeTo(g.elementOf(o, i), g.value(o.typ.Element(i)))
		}
	}
}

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
	return g.firmly(func() *ir.Value {
		if x = g.limit(x, uint64(n)); width(x) < 8 || g.Percent(35) {
			return g.resize(ir.OpZExt, x, g.indexType())
		}
		return x
	})
}

// place is a pointer, and a type that can be read or written there on all threads.
func (g *generator) place(writing bool) (*ir.Value, *ir.Type) {
	ptr := g.pick(func(v *ir.Value) bool {
		pointee := g.fn.fact(v).pointee
		return pointee != nil && g.canAccess(v, pointee, writing)
	})
	var t *ir.Type
	if ptr != nil && g.Percent(60) {
		t = g.fn.fact(ptr).pointee
	} else {
		o := g.someObject(writing)
		ptr, t = o.ref, o.typ
	}
	for t.IsAggregate() && !(layout.Size(t) <= 32 && g.sometimes(Aggregates, 30)) {
		member, memberType := g.member(ptr, t)
		if !g.canAccess(member, memberType, writing) {
			o := g.newVariable(g.storableType(), false)
			return o.ref, o.typ
		}
		ptr, t = member, memberType
	}
	return g.retype(ptr, t, writing)
}

func (g *generator) member(ptr *ir.Value, t *ir.Type) (*ir.Value, *ir.Type) {
	var index *ir.Value
	if t.Kind == ir.StructKind {
		index = ir.ConstInt(ir.I32, int64(g.Below(len(t.Fields))))
	} else {
		index = g.index(t.Len)
	}
	member := t.Element(int(index.Bits) % t.NumElements())
	switch {
	case index.IsConst() && g.Percent(65):
		return g.offset(ptr, layout.Offset(t, int(index.Bits)), member), member
	case t.Kind == ir.ArrayKind && g.Flip():
		return g.gep(member, member, ptr, index), member
	}
	return g.gep(member, t, ptr, ir.Zero(g.indexType()), index), member
}

// retype sometimes reads or writes a place as a vector, as another type of its size, or as anything that fits.
func (g *generator) retype(ptr *ir.Value, t *ir.Type, writing bool) (*ir.Value, *ir.Type) {
	other := t
	switch {
	case t.IsAggregate():
	case g.sometimes(MixedSizes, 50):
		if other = dice.Pick(g.Dice, g.valueType(), g.machineInt(), g.anyInt()); g.Percent(40) && layout.Size(t) > layout.StoreSize(other) {
			ptr = g.offset(ptr, uint64(g.Between(1, int(layout.Size(t)-layout.StoreSize(other)))), other)
		}
		if g.canAccess(ptr, other, writing) {
			return ptr, other
		}
	case t.IsVector():
		if g.Percent(35) {
			return g.offset(ptr, layout.Offset(t, g.Below(t.Len)), t.Elem), t.Elem
		}
	case g.sometimes(Vectors, 45):
		other = ir.Vector(dice.Pick(g.Dice, 2, dice.Pick(g.Dice, g.vectors...).Len), t)
	case t.IsFloat() && g.Percent(15):
		other = ir.Int(t.Bits)
	}
	if other != t && g.canAccess(ptr, other, writing) {
		t = other
	}
	if !g.canAccess(ptr, t, writing) {
		t = ir.I8
	}
	return ptr, t
}

func (g *generator) canAccess(ptr *ir.Value, t *ir.Type, writing bool) bool {
	size := layout.StoreSize(t)
	return g.isSound(ptr) && g.always(ptr, func(p interp.Value) bool { return g.accessible(p, t, size, writing) != nil })
}

// heldAlignment is the greatest that a pointer has on all active threads. Where there are none, anything holds.
func (g *generator) heldAlignment(ptr *ir.Value) uint64 {
	align := uint64(16)
	for t := range g.active.all {
		align = min(align, g.alignment(g.sample(g.fn, ptr, t)))
	}
	return align
}

func (g *generator) accessAlign(ptr *ir.Value, t *ir.Type) uint64 {
	if t.IsPtr() {
		return 8
	}
	return min(g.heldAlignment(ptr), dice.Pick(g.Dice, naturalAlign(t), naturalAlign(t), 16, 1))
}

func (g *generator) readFrom(ptr *ir.Value, t *ir.Type) *ir.Value {
	v := g.b.Load(t, ptr, g.accessAlign(ptr, t))
	if g.sometimes(Volatile, 25) {
		v.Flags = ir.Volatile
	}
	g.commit(v)
	g.claimLoad(v)
	return v
}

func (g *generator) writeTo(ptr, x *ir.Value) *ir.Value {
	v := g.b.Store(x, ptr, g.accessAlign(ptr, x.Type))
	if g.sometimes(Volatile, 25) && g.vague(x) == 0 && !g.repeats() {
		v.Flags = ir.Volatile
	}
	return g.commit(v)
}

func (g *generator) load() {
	ptr, t := g.place(false)
	fresh := g.where(ptr, func(interp.Value) bool { return true })
	for thread := range fresh.all {
		if p := g.sample(g.fn, ptr, thread); !g.latest(thread, g.objectAt(p), p.Uint64(), layout.StoreSize(t)).fresh {
			fresh &^= 1 << thread
		}
	}
	if fresh != 0 && !g.sometimes(Undef, 50) && g.canAccess(ptr, t, true) {
		g.writeTo(ptr, g.value(t))
		return
	}
	v := g.readFrom(ptr, t)
	switch {
	case isNumber(v) && g.Percent(15) && g.canAccess(ptr, t, true):
		op := g.integerOp()
		if isFloat(v) {
			op = g.floatOp()
		}
		g.writeTo(ptr, g.apply(op, v))
	case t.IsInt() && (t.Bits == 32 || t.Bits == 64) && g.sometimes(Floats, 25):
		g.cast(ir.OpBitCast, v, map[int]*ir.Type{32: ir.Float, 64: ir.Double}[t.Bits])
	}
}

func (g *generator) store() {
	ptr, t := g.place(true)
	if g.Percent(20) {
		g.writeTo(ptr, g.constant(t))
	} else {
		g.writeTo(ptr, g.value(t))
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
		q := g.stepPointer(p, t)
		if g.Percent(25) {
			p, q = g.cast(ir.OpPtrToInt, p, ir.I64), g.cast(ir.OpPtrToInt, q, ir.I64)
		}
		g.cmp(dice.Pick(g.Dice, ir.EQ, ir.NE, g.Pred(ir.Ptr).Unsigned()), p, q)
	case 3:
		g.throughMemory(p, t)
	default:
		g.cmp(dice.Pick(g.Dice, ir.EQ, ir.NE), g.choose(g.value(ir.I1), p, ir.Zero(ir.Ptr)), ir.Zero(ir.Ptr))
	}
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

// roomAt counts the bytes that can be accessed from ptr onwards on all active threads.
func (g *generator) roomAt(ptr *ir.Value, t *ir.Type) uint64 {
	if g.repeats() && !ptr.IsConst() && ptr.Op != ir.OpAlloca {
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
	g.transfer(g.b.Intrinsic(ir.MemSet, ir.Void, to, with, length, ir.Bool(false)))
}

func (g *generator) transfer(call *ir.Value) {
	var attrs ir.AttrList
	for i, arg := range call.Args[1:3] {
		if !arg.Type.IsPtr() || g.repeats() && !arg.IsConst() && arg.Op != ir.OpAlloca || g.Percent(25) {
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
