package gen

import (
	"math"
	"slices"
	"strconv"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

// Ranges, noundef and assumptions: what a program says of its values other than by flags.

// rangeOf is a range that holds the values of v on the given threads. It is nil if there is none to be had.
func (g *generator) rangeOf(v *ir.Value, on threads) []*ir.Value {
	if !isScalarInteger(v) || width(v) > 64 || on == 0 || g.vague(v) != 0 {
		return nil
	}
	signed := g.Flip()
	var values []uint64
	bias := uint64(0)
	if signed {
		bias = 1 << (width(v) - 1)
	}
	for t := range on.all {
		values = append(values, g.sample(g.fn, v, t).Uint64()^bias)
	}
	low, high := slices.Min(values), slices.Max(values)
	if g.Percent(30) {
		low = 0
	}
	if high-low == lowBits(width(v)) {
		return nil
	}
	return []*ir.Value{ir.ConstBits(v.Type, low^bias), ir.ConstBits(v.Type, high^bias+1)}
}

// claimedRange is rangeOf for all active threads or, as a lie, for some.
func (g *generator) claimedRange(v *ir.Value) []*ir.Value {
	on := g.active
	if g.sometimes(Lies, 50) {
		if on &= threads(g.Bits(8)); g.Percent(30) && isScalarInteger(v) && width(v) <= 64 {
			g.fn.fact(v).lie, g.fn.fact(v).shaky = true, true
			return []*ir.Value{ir.ConstInt(v.Type, int64(g.Below(2))), ir.ConstInt(v.Type, 2+int64(g.Below(2)))}
		}
	}
	bounds := g.rangeOf(v, on)
	if bounds != nil && on != g.active {
		g.fn.fact(v).lie, g.fn.fact(v).shaky = true, true
	}
	return bounds
}

// trueAttributes hold for v on all active threads.
func (g *generator) trueAttributes(v *ir.Value) (attrs ir.Attrs) {
	if g.vague(v) == 0 && !g.repeats() && g.Percent(40) {
		attrs = append(attrs, ir.Attr{Name: ir.NoUndef})
	}
	switch {
	case v.Type.IsPtr() && !g.repeats() && g.vague(v) == 0 && g.Flip():
		if room := g.roomAt(v, ir.I8); room > 0 {
			attrs = append(attrs, dice.Pick(g.Dice, ir.Attr{Name: ir.NonNull}, ir.Attr{Name: ir.Dereferenceable, Int: room},
				ir.Attr{Name: ir.AlignAttr, Int: g.heldAlignment(v)}))
		}
	case v.Type.IsFloat() && asm.KnowsAttr(ir.NoFPClass, g.version()) && !g.repeats() && g.vague(v) == 0:
		if absent := g.absentClasses(v) & ir.FPClass(g.Bits(16)); absent != 0 {
			attrs = append(attrs, ir.Attr{Name: ir.NoFPClass, Int: uint64(absent)})
		}
	case asm.KnowsAttr(ir.Range, g.version()) && g.Percent(25):
		if bounds := g.rangeOf(v, g.active); bounds != nil {
			attrs = append(attrs, ir.Attr{Name: ir.Range, Bounds: bounds})
		}
	}
	return attrs
}

// absentClasses are float classes in which v is on no active thread.
func (g *generator) absentClasses(v *ir.Value) ir.FPClass {
	absent := ir.AnyFPClass
	for t := range g.active.all {
		switch x := g.sample(g.fn, v, t).Float(); {
		case math.IsNaN(x):
			absent &^= ir.AnyNaN
		case math.IsInf(x, 0):
			absent &^= ir.AnyInf
		case x == 0:
			absent &^= ir.AnyZero
		case x < 0:
			absent &^= ir.NegNormal | ir.NegSubnormal
		default:
			absent &^= ir.PosNormal | ir.PosSubnormal
		}
	}
	return absent
}

// claimResult may give a call of a pure intrinsic a range, or noundef.
func (g *generator) claimResult(call *ir.Value) {
	if g.sometimes(Attributes, 25) && asm.KnowsAttr(ir.Range, g.version()) {
		if bounds := g.claimedRange(call); bounds != nil {
			call.SetAttrs(ir.AttrList{Ret: ir.Attrs{{Name: ir.Range, Bounds: bounds}}})
			g.execute(call)
		}
	}
	if g.sometimes(Attributes, 15) {
		g.claimDefined(call)
	}
}

// claimDefined marks a call of a pure intrinsic noundef, if it is so on the threads that come here.
func (g *generator) claimDefined(call *ir.Value) *ir.Value {
	if g.vague(call) == 0 && isNumber(call) {
		call.SetAttrs(ir.AttrList{Ret: call.Attrs().Ret.With(ir.Attr{Name: ir.NoUndef})})
	}
	return call
}

// tagAccess says which of a few types the object at an address has. All tagged accesses to one object agree.
// Buffers and byval copies get none, since they may turn out to be some other object.
func (g *generator) tagAccess(access *ir.Value) {
	ptr := access.Address()
	if !g.sometimes(AliasTags, 80) || g.active == 0 || g.mayMove(ptr) {
		return
	}
	kind := func(p interp.Value) int { return int(p.Words[0].Object) % len(g.aliasTags) }
	own := kind(g.sample(g.fn, ptr, g.oneOf(g.active)))
	if !g.always(ptr, func(p interp.Value) bool { return kind(p) == own && g.objectAt(p) != nil && g.objectAt(p).ref != nil }) {
		return
	}
	if g.aliasTags[own] == nil {
		g.aliasTags = newAliasTags()
	}
	access.SetMeta("tbaa", g.aliasTags[own])
}

func newAliasTags() (tags [3]*ir.Metadata) {
	name := func(text string) *ir.Metadata { return &ir.Metadata{Form: ir.MDString, Text: text} }
	root, zero := &ir.Metadata{Ops: []*ir.Metadata{name("types")}}, &ir.Metadata{Form: ir.MDValue, Value: ir.Zero(ir.I64)}
	for i := range tags {
		t := &ir.Metadata{Ops: []*ir.Metadata{name("type" + strconv.Itoa(i)), root, zero}}
		tags[i] = &ir.Metadata{Ops: []*ir.Metadata{t, t, zero}}
	}
	return tags
}

// claimLoad may attach metadata to a load that has been executed.
func (g *generator) claimLoad(load *ir.Value) {
	if !g.sometimes(Attributes, 55) || g.has(Lies) && g.version() < 16 { // a false one was UB then
		return
	}
	if load.Type.IsPtr() {
		load.SetMeta("nonnull", ir.TupleOf())
	} else if bounds := g.claimedRange(load); bounds != nil {
		load.SetMeta("range", ir.TupleOf(bounds...))
	}
	g.execute(load)
	if g.vague(load) == 0 && g.Percent(25) {
		load.SetMeta("noundef", ir.TupleOf())
	}
}

// assume states something that is true on all threads that come here, and may ask about it before or after.
func (g *generator) assume() {
	x := g.soundInteger()
	if x.IsConst() || g.active == 0 {
		return
	}
	if g.Percent(30) {
		g.askAbout(x)
		if g.sometimes(Observers, 70) {
			g.show(g.scope[len(g.scope)-1])
		}
	}
	cond := g.firmly(func() *ir.Value { return g.truthAbout(x) })
	g.commit(g.b.Intrinsic(ir.Assume, ir.Void, cond))
	if g.Percent(60) {
		g.askAbout(x)
	}
}

func (g *generator) askAbout(x *ir.Value) {
	if g.Flip() {
		g.compare(x)
	} else {
		g.apply(dice.Pick(g.Dice, ir.OpAnd, ir.OpOr, ir.OpLShr, ir.OpAShr), x)
	}
}

func (g *generator) truthAbout(x *ir.Value) *ir.Value {
	ones, zeros := lowBits(width(x)), lowBits(width(x))
	for t := range g.active.all {
		bits := g.sample(g.fn, x, t).Uint64()
		ones, zeros = ones&bits, zeros&^bits
	}
	if mask := (ones | zeros) & dice.Pick(g.Dice, g.Word(width(x)), lowBits(64)); mask != 0 && g.Flip() {
		return g.cmp(ir.EQ, g.binary(ir.OpAnd, x, ir.ConstBits(x.Type, mask)), ir.ConstBits(x.Type, ones&mask))
	}
	for range 6 {
		cond := g.compare(x)
		if g.holds(cond) == 0 {
			cond.Pred = cond.Pred.Inverse()
			g.execute(cond)
		}
		if g.always(cond, func(v interp.Value) bool { return v.IsConcrete() && v.Uint64() == 1 }) {
			return cond
		}
		g.retract(cond)
	}
	return ir.Bool(true)
}
