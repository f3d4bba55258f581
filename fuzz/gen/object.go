package gen

import (
	"slices"
	"strconv"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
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

// addVariable makes most variables dso_local, as those of an executable are. Code reaches the others through a table.
func (g *generator) addVariable(stem string, init *ir.Value) *ir.Global {
	v := g.module.NewVariable(stem+strconv.Itoa(len(g.module.Globals)), init.Type, init)
	v.DSOLocal = g.Percent(75)
	return v
}

func (g *generator) defineVariable(init *ir.Value, constant bool) *object {
	v := g.addVariable("g", init)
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
	if t.Kind == ir.ArrayKind && g.Percent(15) {
		alloca.Elem = t.Elem
		alloca.SetArg(0, ir.ConstInt(g.indexType(), int64(t.Len)))
	} else if g.Percent(5) {
		alloca.SetArg(0, ir.ConstInt(ir.I64, 1))
	}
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
		named := o.ref != nil && (o.ref.IsConst() || o.ref.Block.Func == g.fn.Func)
		if named && !o.private && (!writable || !o.readOnly) {
			known = append(known, o)
		}
	}
	switch t := g.objectType(); {
	case g.Below(1+3*len(known)*len(known)) > 0:
		return dice.Pick(g.Dice, known...)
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

// largeFrame takes frame offsets to the limits of the displacement fields. It writes two neighbours at constant
// offsets and reads one at a variable index, because a wrong offset that both share would cancel out.
func (g *generator) largeFrame() {
	t := g.storableType()
	bytes := dice.Pick(g.Dice, 2048, 4096, 32768, 32768, 65536) + 8*g.Between(-24, 24)
	o := g.newLocal(ir.Array(bytes/(t.Bits/8), t), 16)
	first := min(int(g.index(o.typ.Len).Bits), o.typ.Len-2)
	for i := range 2 {
		g.writeTo(g.elementOf(o, first+i), g.value(t))
	}
	which := g.firmly(func() *ir.Value { return g.cast(ir.OpZExt, g.condition(), g.indexType()) })
	g.readFrom(g.gep(t, t, g.elementOf(o, first), which), t)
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

// shortLivedLocal writes a few statements between the start and the end of a local's lifetime.
func (g *generator) shortLivedLocal() {
	if !g.canNest() {
		g.store()
		return
	}
	t := g.objectType()
	o, before := g.newLocal(t, g.objectAlign(t)), len(g.scope)
	g.commit(g.b.Intrinsic(ir.LifetimeStart, ir.Void, o.ref))
	g.initialise(o)
	g.depth++
	g.statements(g.Between(1, 3))
	g.depth--
	if ptr, t := g.descend(o.ref, t, false); g.Percent(80) {
		g.readFrom(ptr, t)
	}
	g.commit(g.b.Intrinsic(ir.LifetimeEnd, ir.Void, o.ref))
	o.private = true
	g.forgetPointers(before)
}

// dynamicLocal uses an array whose length is not known before the run, and gives its room back.
func (g *generator) dynamicLocal() {
	const least = 2
	t := g.storableType()
	length := g.firmly(func() *ir.Value {
		return g.binary(ir.OpAdd, g.limit(g.convert(g.soundInteger(), ir.I32), 8), ir.ConstInt(ir.I32, least))
	})
	saved := g.b.Intrinsic(ir.StackSave, ir.Ptr)
	alloca := g.b.Alloca(t, dice.Pick(g.Dice, g.objectAlign(t), 64))
	alloca.SetArg(0, length)
	o, before := g.newObject(alloca, ir.Array(least, t), alloca.Align()), len(g.scope)
	o.private = true
	g.commit(alloca)
	for i := range least {
		g.writeTo(g.elementOf(o, i), g.value(t))
	}
	g.readFrom(g.gep(t, t, alloca, g.index(least)), t)
	g.commit(g.b.Intrinsic(ir.StackRestore, ir.Void, saved))
	g.forgetPointers(before)
}

// forgetPointers takes those that came after the first few values out of scope.
func (g *generator) forgetPointers(kept int) {
	g.scope = slices.Concat(g.scope[:kept], slices.DeleteFunc(slices.Clone(g.scope[kept:]), func(v *ir.Value) bool { return v.Type.Scalar().IsPtr() }))
}
