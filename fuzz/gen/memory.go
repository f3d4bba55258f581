package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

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
	return g.descend(ptr, t, writing)
}

// descend is place, inside the t at ptr.
func (g *generator) descend(ptr *ir.Value, t *ir.Type, writing bool) (*ir.Value, *ir.Type) {
	for t.IsAggregate() && (layout.Size(t) > 32 || !g.sometimes(Aggregates, 30)) {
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
	g.tagAccess(v)
	g.commit(v)
	g.claimLoad(v)
	return v
}

func (g *generator) writeTo(ptr, x *ir.Value) *ir.Value {
	v := g.b.Store(x, ptr, g.accessAlign(ptr, x.Type))
	if g.sometimes(Volatile, 25) && g.vague(x) == 0 && !g.repeats() {
		v.Flags = ir.Volatile
	}
	g.tagAccess(v)
	return g.commit(v)
}

func (g *generator) load() {
	ptr, t := g.place(false)
	if g.isUninitialised(ptr, t) && !g.sometimes(Undef, 50) && g.canAccess(ptr, t, true) {
		g.writeTo(ptr, g.value(t))
		return
	}
	v := g.readFrom(ptr, t)
	switch {
	case isNumber(v) && g.Percent(15) && g.canAccess(ptr, t, true):
		g.writeTo(ptr, g.apply(g.opFor(v), v))
	case t.IsInt() && floatOfWidth(t.Bits) != nil && g.Percent(12):
		g.cast(ir.OpBitCast, v, floatOfWidth(t.Bits))
	}
}

// isUninitialised reports whether a load would give undef on some thread.
func (g *generator) isUninitialised(ptr *ir.Value, t *ir.Type) bool {
	for thread := range g.active.all {
		if p := g.sample(g.fn, ptr, thread); g.latest(thread, g.objectAt(p), p.Uint64(), layout.StoreSize(t)).fresh {
			return true
		}
	}
	return false
}

func (g *generator) store() {
	ptr, t := g.place(true)
	if g.Percent(20) {
		g.writeTo(ptr, g.constant(t))
	} else {
		g.writeTo(ptr, g.value(t))
	}
}

// site is a place in memory, with the type to read and write there.
type site struct {
	ptr *ir.Value
	typ *ir.Type
}

// forkAtFocus picks a site for a region to contend for, and forks. Its alignment may depend on the way taken.
func (g *generator) forkAtFocus() []edge {
	if !g.sometimes(Lies, 35) {
		ptr, t := g.place(true)
		g.focus = &site{ptr, t}
		g.touchFocus(30)
		return g.fork()
	}
	t, cond := g.storableType(), g.condition()
	index := g.firmly(func() *ir.Value { return g.cast(ir.OpZExt, cond, g.indexType()) })
	g.focus = &site{g.gep(t, t, g.newVariable(ir.Array(4, t), false).ref, index), t}
	g.touchFocus(60)
	return g.branchOn(cond)
}

// touchFocus mostly accesses the focus, if there is one: a store with the given odds, and else or then a load.
func (g *generator) touchFocus(stores int) bool {
	if g.focus == nil || g.Percent(15) || !g.canAccess(g.focus.ptr, g.focus.typ, true) {
		return false
	}
	if g.Percent(stores) {
		ptr, t := g.retype(g.focus.ptr, g.focus.typ, true)
		if g.writeTo(ptr, g.value(t)); g.Flip() {
			return true
		}
	}
	g.readFrom(g.focus.ptr, g.focus.typ)
	return true
}

// atomicAccess reads, writes or updates an aligned integer.
func (g *generator) atomicAccess() {
	ptr, t := g.place(true)
	if !t.IsInt() || !isByteSized(t) || t.Bits > 64 || g.heldAlignment(ptr) < layout.Size(t) || g.repeats() {
		t = dice.Pick(g.Dice, ir.I8, ir.I16, ir.I32, ir.I64)
		ptr = g.elementOf(g.newVariable(ir.Array(4, t), false), g.Below(4))
	}
	x := g.Constant(t)
	if sound := g.pick(func(v *ir.Value) bool { return v.Type == t && g.isSound(v) }); sound != nil && g.Percent(60) {
		x = sound
	}
	commit := func(v *ir.Value, atomic ir.Atomic, orderings ...string) *ir.Value {
		atomic.Ordering = dice.Pick(g.Dice, append(orderings, "monotonic", "seq_cst")...)
		v.SetAlign(layout.Size(t))
		v.SetAtomic(&atomic)
		return g.commit(v)
	}
	switch g.Weighted(1, 1, 1, 4) {
	case 0:
		commit(g.b.Load(t, ptr, 0), ir.Atomic{}, "acquire")
	case 1:
		commit(g.b.Store(x, ptr, 0), ir.Atomic{}, "release")
	case 2:
		held := g.Constant(t) // stored first, so that the compare is defined and may well succeed
		commit(g.b.Store(held, ptr, 0), ir.Atomic{})
		swap := g.b.New(ir.OpCmpXchg, ir.Struct(t, ir.I1), ptr, dice.Pick(g.Dice, held, g.Constant(t)), x)
		commit(swap, ir.Atomic{OnFailure: "monotonic"}, "acq_rel")
		g.commit(g.b.ExtractValue(swap, g.Below(2)))
	default:
		commit(g.b.New(ir.OpAtomicRMW, t, ptr, x), ir.Atomic{Operation: g.atomicOperation()}, "acquire", "release")
	}
}

func (g *generator) atomicOperation() string {
	operations := []string{"xchg", "add", "sub", "and", "nand", "or", "xor", "min", "max", "umin", "umax"}
	if g.version() >= 16 {
		operations = append(operations, "uinc_wrap", "udec_wrap")
	}
	if g.version() >= 20 {
		operations = append(operations, "usub_cond", "usub_sat")
	}
	return dice.Pick(g.Dice, operations...)
}
