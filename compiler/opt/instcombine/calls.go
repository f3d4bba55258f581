package instcombine

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/fold"
)

var (
	assumeTrue     = stage.Rewrite("assume-true")
	overflowUnread = stage.Rewrite("overflow-unread")
	overflowNever  = stage.Rewrite("overflow-never")
	minMaxKnown    = stage.Rewrite("min-max-known")
	transferIdle   = stage.Rewrite("memory-transfer-idle")
	transferStore  = stage.Rewrite("memory-transfer-store")
	relocateAttrs  = stage.Rewrite("relocate-attributes")
)

func (c *combiner) combineCall(v *ir.Value) bool {
	callee := v.Callee()
	if callee == nil || len(v.Bundles()) > 0 || v.Flags.Has(ir.MustTail) {
		return false
	}
	switch callee.Intrinsic {
	case ir.NotIntrinsic:
		return callee.IsDeclaration() && (c.combineLibraryCall(v, callee) || c.combineTargetCall(v, callee))
	case ir.Assume:
		return v.Args[1].Op == ir.OpInt && !v.Args[1].IsZero() && c.Allows(assumeTrue) && c.erase(v)
	case ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow, ir.SMulOverflow, ir.UMulOverflow:
		return c.orderOperands(v) || c.dropOverflowCheck(v)
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		return c.orderOperands(v) || c.decideMinMax(v) || c.intoChoice(v)
	case ir.FShl:
		return c.regroupBytes(v)
	case ir.MemCpy, ir.MemMove, ir.MemSet:
		return v.Args[4].IsZero() && (c.eraseIdleTransfer(v) || c.storeConstantBytes(v)) // unless it is volatile
	case ir.GCRelocate:
		return c.relocateAttributes(v)
	}
	return callee.Intrinsic.IsCommutative() && c.orderOperands(v)
}

// dropOverflowCheck makes plain arithmetic of an intrinsic whose overflow bit is unread, or never set.
func (c *combiner) dropOverflowCheck(v *ir.Value) bool {
	op, signed := apint.Arithmetic(v.Intrinsic())
	x, y := v.Args[1], v.Args[2]
	flag, rewrite := c.q.NoWrap(op, x, y, v)&analysis.NoWrapFlag(signed), overflowNever
	if flag == 0 {
		rewrite = overflowUnread
		if slices.ContainsFunc(v.Users, func(user *ir.Value) bool { return user.Op != ir.OpExtractValue || user.Indices()[0] != 0 }) {
			return false
		}
	}
	b := ir.Before(v)
	return c.Allows(rewrite) && c.replace(v, b.InsertValue(ir.Zero(v.Type), b.Binary(op, x, y).With(flag), 0))
}

func (c *combiner) decideMinMax(v *ir.Value) bool {
	pred := apint.PicksFirst(v.Intrinsic())
	ranges := [2]analysis.Range{c.q.Range(v.Args[1], v), c.q.Range(v.Args[2], v)}
	for i, r := range ranges {
		if wins, known := r.Compare(pred, ranges[1-i]); wins && known {
			return c.Allows(minMaxKnown) && c.replace(v, v.Args[1+i])
		}
	}
	return false
}

// eraseIdleTransfer erases a memcpy, memmove or memset of no bytes, of poison, or from a place to itself.
func (c *combiner) eraseIdleTransfer(v *ir.Value) bool {
	idle := v.Args[3].IsZero() || ir.Same(v.Args[1], v.Args[2]) || v.Args[2].Op == ir.OpPoison
	return idle && c.Allows(transferIdle) && c.erase(v)
}

// storeConstantBytes makes one store of a small transfer of known bytes. Other copies stay:
// through an integer, one poison byte would spoil its neighbours, and a pointer would lose its provenance.
func (c *combiner) storeConstantBytes(v *ir.Value) bool {
	const maxBytes = 8
	size, ok := apint.Of(v.Args[3])
	if !ok || !size.IsPowerOfTwo() || size.Clamp(maxBytes+1) > maxBytes {
		return false
	}
	var value *ir.Value
	switch t, source := ir.Int(8*int(size.Uint64())), v.Args[2]; {
	case source.Type.IsPtr():
		value = fold.Load(c.Layout, source, t)
	case source.Op == ir.OpInt:
		value = ir.ConstBits(t, source.Bits*0x0101010101010101)
	}
	if value == nil || !c.Allows(transferStore) {
		return false
	}
	ir.Before(v).Store(value, v.Args[1], edit.ArgAlign(v, 0, 0))
	return c.erase(v)
}

// relocateAttributes tells of a relocated pointer what was known of the original: the collector moves the whole object.
func (c *combiner) relocateAttributes(v *ir.Value) bool {
	original, attrs := relocated(v), v.Attrs()
	if original == nil || !original.Type.IsPtr() || !v.Type.IsPtr() {
		return false
	}
	if v.RetAttr(ir.NonNull) == nil && c.q.NonZero(original, v) {
		attrs.Ret = attrs.Ret.With(ir.Attr{Name: ir.NonNull})
	}
	if attr := c.q.Attr(original, ir.Dereferenceable); attr != nil && v.RetAttr(ir.Dereferenceable) == nil {
		attrs.Ret = attrs.Ret.With(*attr)
	}
	if len(attrs.Ret) == len(v.Attrs().Ret) || !c.Allows(relocateAttrs) {
		return false
	}
	v.SetAttrs(attrs)
	return c.changed(v)
}

// relocated is the pointer that a gc.relocate gives the new place of, or nil.
func relocated(v *ir.Value) *ir.Value {
	statepoint, index := v.Args[1], v.Args[3]
	if statepoint.Op == ir.OpLandingPad && len(statepoint.Block.Preds) == 1 {
		statepoint = statepoint.Block.Preds[0].Last
	}
	for i, bundle := range statepoint.Bundles() {
		if bundle.Tag == "gc-live" && index.Op == ir.OpInt && index.Bits < uint64(bundle.Count) {
			return statepoint.BundleArgs(i)[index.Bits]
		}
	}
	return nil
}
