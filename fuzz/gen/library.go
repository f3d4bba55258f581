package gen

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// Calls that compilers know by name: the C library, and the intrinsics of single instruction sets.

const (
	altivecLoad  = "llvm.ppc.altivec.lvx"
	altivecStore = "llvm.ppc.altivec.stvx"
)

// stringSearch looks for a character in, or for the end of, a constant string.
func (g *generator) stringSearch() {
	text := make([]byte, g.Between(1, 6))
	span := dice.Pick(g.Dice, 7, 15, 31, 63, 63, 255)
	for i := range text {
		text[i] = byte(g.Between(1, span))
	}
	o := g.defineVariable(ir.ConstString(string(text)+"\x00"), true)
	o.ref.Global().Linkage = ir.Private
	if g.Percent(15) {
		strlen := g.declare("strlen", ir.Signature(ir.I64, []*ir.Type{ir.Ptr}, false))
		g.commit(g.b.Call(strlen, g.elementOf(o, g.Below(len(text)))))
		return
	}
	sought := g.firmly(func() *ir.Value { return g.convert(g.soundInteger(), ir.I32) })
	var call *ir.Value
	if g.Flip() {
		call = g.b.Call(g.declare("strchr", ir.Signature(ir.Ptr, []*ir.Type{ir.Ptr, ir.I32}, false)), o.ref, sought)
	} else {
		memchr := g.declare("memchr", ir.Signature(ir.Ptr, []*ir.Type{ir.Ptr, ir.I32, ir.I64}, false))
		call = g.b.Call(memchr, o.ref, sought, ir.ConstInt(ir.I64, int64(g.Between(1, len(text)+1))))
	}
	g.cmp(dice.Pick(g.Dice, ir.EQ, ir.NE), g.commit(call), ir.Zero(ir.Ptr))
}

// mathCall calls a function of the C library whose result is exact.
func (g *generator) mathCall() {
	t := dice.Pick(g.Dice, ir.Float, ir.Double)
	name, args := dice.Pick(g.Dice, "sqrt", "floor", "ceil", "trunc", "round", "rint", "fabs", "logb"), []*ir.Value{g.value(t)}
	if g.Percent(60) {
		name, args = dice.Pick(g.Dice, "fmod", "fmod", "remainder", "fdim", "fmin", "fmax", "copysign"), append(args, g.operand(args[0]))
	}
	if t == ir.Float {
		name += "f"
	}
	if !slices.ContainsFunc(args, func(arg *ir.Value) bool { return !g.isSound(arg) }) {
		g.commit(g.b.Call(g.declare(name, ir.Signature(t, slices.Repeat([]*ir.Type{t}, len(args)), false)), args...))
	}
}

func (g *generator) targetIntrinsic() {
	switch g.Weighted(5, 5, 1, 1) {
	case 0:
		g.permuteHalves()
	case 1:
		g.altivecAccess()
	case 2:
		g.commit(g.b.Intrinsic(ir.AArch64Hint, ir.Void, ir.Zero(ir.I32)))
	default:
		if !g.repeats() {
			g.unreached(g.safepoint) // nothing can run one
		}
	}
}

// safepoint lets a garbage collector move an object, and asks whether its new address is null.
func (g *generator) safepoint() {
	g.fn.GC = "statepoint-example"
	pause := g.declare("pause.here", ir.Signature(ir.Void, nil, false))
	statepoint := g.declare("llvm.experimental.gc.statepoint.p0", ir.Signature(ir.Token, []*ir.Type{ir.I64, ir.I32, ir.Ptr, ir.I32, ir.I32}, true))
	zero, managed := ir.Zero(ir.I32), ir.PtrIn(1)
	live := g.b.Call(g.declare("allocate", ir.Signature(managed, nil, false)))
	live.SetAttrs(ir.AttrList{Ret: ir.Attrs{dice.Pick(g.Dice, ir.Attr{Name: ir.NonNull}, ir.Attr{Name: ir.Dereferenceable, Int: 8})}})
	token := g.b.Call(statepoint, ir.Zero(ir.I64), zero, pause.Ref, zero, zero, zero, zero, live)
	token.SetAttrs(ir.AttrList{}.WithParam(2, ir.Attrs{{Name: "elementtype", Type: pause.ValueType}}))
	token.SetBundles([]ir.Bundle{{Tag: "gc-live", Count: 1}})
	g.keep(g.b.Cmp(ir.EQ, g.b.Intrinsic(ir.GCRelocate, managed, token, zero, zero), ir.Zero(managed)))
}

func (g *generator) permuteHalves() {
	name, t := "llvm.x86.avx2.vperm2i128", ir.Vector(4, ir.I64)
	switch g.Below(4) {
	case 0:
		name, t = "llvm.x86.avx.vperm2f128.pd.256", ir.Vector(4, ir.Double)
	case 1:
		name, t = "llvm.x86.avx.vperm2f128.ps.256", ir.Vector(8, ir.Float)
	case 2:
		name, t = "llvm.x86.avx.vperm2f128.si.256", ir.Vector(8, ir.I32)
	}
	x := g.value(t)
	g.commit(g.b.Call(g.declare(name, ir.Signature(t, []*ir.Type{t, t, ir.I8}, false)), x, g.operand(x), ir.ConstBits(ir.I8, g.Bits(8))))
}

// altivecAccess reads or writes the aligned sixteen bytes round a pointer.
func (g *generator) altivecAccess() {
	o := g.newVariable(ir.Array(12, ir.I32), false)
	o.align, o.ref.Global().Align = 16, 16
	ptr, t := g.elementOf(o, dice.Pick(g.Dice, 0, 4, g.Below(8))), ir.Vector(4, ir.I32)
	if g.Flip() {
		g.commit(g.b.Call(g.declare(altivecLoad, ir.Signature(t, []*ir.Type{ir.Ptr}, false)), ptr))
	} else {
		g.commit(g.b.Call(g.declare(altivecStore, ir.Signature(ir.Void, []*ir.Type{t, ir.Ptr}, false)), g.value(t), ptr))
	}
}
