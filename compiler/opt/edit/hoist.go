package edit

import (
	"slices"

	"misfold/compiler/analysis/alias"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// Hoist moves v up before another instruction. It loses its debug location, which would mislead there;
// a call must have one, and gets line 0.
func Hoist(v, before *ir.Value) {
	v.MoveBefore(before)
	location := v.Meta("dbg")
	if location == nil || !v.Op.IsCall() {
		DropMeta(v, "dbg")
		return
	}
	nowhere := *location
	nowhere.Ops = slices.Clone(location.Ops)
	for i, field := range location.Fields {
		if field == "line" || field == "column" {
			nowhere.Ops[i] = &ir.Metadata{Form: ir.MDLiteral, Text: "0"}
		}
	}
	v.SetMeta("dbg", &nowhere)
}

// Speculate is Hoist to a place from which v was not sure to run. It drops the promises whose breach is UB.
func Speculate(v, before *ir.Value) {
	Hoist(v, before)
	filterMeta(v, func(a ir.Attachment) bool { return a.Kind == "dbg" })
	if v.Op == ir.OpCall {
		v.SetAttrs(ir.AttrList{})
	}
}

// CanSpeculate reports whether v, after Speculate, has no effect and no UB wherever its operands are defined.
// What a load then reads is the caller's to judge.
func CanSpeculate(v *ir.Value) bool {
	switch {
	case v.Op.IsDivision():
		divisor, ok := apint.Of(v.Args[1])
		return ok && !divisor.IsZero() && (!divisor.IsOnes() || v.Op == ir.OpUDiv || v.Op == ir.OpURem)
	case v.Op == ir.OpLoad:
		return v.IsSimpleAccess() && alias.IsDereferenceable(v.Block.Func, v.Address(), v.Type, v.Align())
	case v.Op == ir.OpCall:
		return v.Intrinsic().IsSpeculatable() && v.Intrinsic() != ir.ThreadLocalAddress && len(v.Bundles()) == 0 &&
			!v.Flags.Has(ir.MustTail) && !promisesDefined(v.Callee().Attrs)
	}
	return v.Op.IsPure() && v.Op != ir.OpPhi
}

func promisesDefined(attrs ir.AttrList) bool {
	return attrs.Ret.Has(ir.NoUndef) || slices.ContainsFunc(attrs.Params, func(as ir.Attrs) bool { return as.Has(ir.NoUndef) })
}
