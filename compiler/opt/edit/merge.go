package edit

import (
	"slices"

	"misfold/compiler/ir"
)

// SameOperation reports whether a and b would do the same given the same operands,
// apart from the flags, metadata and alignment that Merge reconciles.
func SameOperation(a, b *ir.Value) bool {
	const binding = ir.Volatile | ir.Weak | ir.MustTail | ir.NoTail | ir.InAlloca | ir.SwiftError
	if a.Op != b.Op || a.Type != b.Type || a.Elem != b.Elem || len(a.Args) != len(b.Args) ||
		(a.Flags ^ b.Flags).Has(binding) || !slices.Equal(a.Indices(), b.Indices()) {
		return false
	}
	if x, y := a.Atomic(), b.Atomic(); x != y && (x == nil || y == nil || *x != *y) {
		return false
	}
	return !a.Op.IsCall() ||
		a.CallConv() == b.CallConv() && slices.Equal(a.Bundles(), b.Bundles()) && sameAttrLists(a.Attrs(), b.Attrs())
}

func sameAttrLists(a, b ir.AttrList) bool {
	for i := range max(len(a.Params), len(b.Params)) {
		if !sameAttrs(a.Param(i), b.Param(i)) {
			return false
		}
	}
	return sameAttrs(a.Func, b.Func) && sameAttrs(a.Ret, b.Ret)
}

func sameAttrs(a, b ir.Attrs) bool {
	return slices.EqualFunc(a, b, func(x, y ir.Attr) bool {
		return x.Name == y.Name && x.Int == y.Int && x.Type == y.Type && x.Text == y.Text &&
			slices.EqualFunc(x.Bounds, y.Bounds, ir.Same)
	})
}

// Twins reports whether a and b are the SameOperation on the same operands, in either order if that is allowed.
func Twins(a, b *ir.Value) bool {
	if !SameOperation(a, b) {
		return false
	}
	if a.Pred == b.Pred && slices.EqualFunc(a.Args, b.Args, ir.Same) && slices.Equal(a.Blocks, b.Blocks) {
		return true
	}
	i := swappable(a)
	return i >= 0 && (a.Op != ir.OpICmp && a.Op != ir.OpFCmp || a.Pred == b.Pred.Swapped()) &&
		ir.Same(a.Args[i], b.Args[i+1]) && ir.Same(a.Args[i+1], b.Args[i]) &&
		slices.EqualFunc(a.Args[:i], b.Args[:i], ir.Same) && slices.EqualFunc(a.Args[i+2:], b.Args[i+2:], ir.Same)
}

// swappable is the first of two neighbouring operands that may change places, or -1.
func swappable(v *ir.Value) int {
	switch {
	case v.Op.IsCommutative() || v.Op == ir.OpICmp || v.Op == ir.OpFCmp:
		return 0
	case v.Op == ir.OpCall && v.Intrinsic().IsCommutative() && len(v.Attrs().Params) == 0:
		return 1
	}
	return -1
}

// Hash is equal for Twins.
func Hash(v *ir.Value) uint64 {
	h := uint64(v.Op)<<8 + uint64(v.Type.Bits)<<16
	for _, arg := range v.Args {
		h += arg.Hash()
	}
	for _, index := range v.Indices() {
		h = h*31 + uint64(index)
	}
	if v.Op == ir.OpPhi {
		h += uint64(v.Block.ID) << 24
	}
	h *= 0x9e3779b97f4a7c15
	return h ^ h>>29
}

// MergeFlags leaves the survivor only the flags that its twin has too.
func MergeFlags(survivor, twin *ir.Value) {
	survivor.Flags = spelledOut(survivor.Flags) & spelledOut(twin.Flags)
	if survivor.Flags.Has(ir.InBounds) {
		survivor.Flags &^= ir.NUSW
	}
}

func spelledOut(flags ir.Flags) ir.Flags {
	if flags.Has(ir.InBounds) {
		return flags | ir.NUSW
	}
	return flags
}

// MergeMeta leaves the survivor its debug location, and only the other metadata that its twin has too.
func MergeMeta(survivor, twin *ir.Value) {
	filterMeta(survivor, func(a ir.Attachment) bool {
		return a.Kind == "dbg" || survivor.Type == twin.Type && twin.Meta(a.Kind) == a.Node
	})
}

// Merge replaces an instruction by one that computes the same, and that then promises no more than either did.
func Merge(survivor, twin *ir.Value) {
	MergeFlags(survivor, twin)
	MergeMeta(survivor, twin)
	twin.Replace(survivor)
}

// DropMeta removes some kinds of metadata.
func DropMeta(v *ir.Value, kinds ...string) {
	filterMeta(v, func(a ir.Attachment) bool { return !slices.Contains(kinds, a.Kind) })
}

func filterMeta(v *ir.Value, keep func(ir.Attachment) bool) {
	drop := func(a ir.Attachment) bool { return !keep(a) }
	if slices.ContainsFunc(v.Attached(), drop) {
		v.SetAttached(slices.DeleteFunc(slices.Clone(v.Attached()), drop))
	}
}

// ArgAlign is the alignment that a call promises of the address some bytes after its argument i.
func ArgAlign(call *ir.Value, i int, offset int64) uint64 {
	align := uint64(1)
	if a := call.ParamAttr(i, ir.AlignAttr); a != nil {
		align = a.Int
	}
	align |= uint64(offset)
	return align & -align
}

// IsFunctionOfMemory reports whether a call's result depends on nothing but its operands and memory,
// and whether it does nothing else, except perhaps not return.
func IsFunctionOfMemory(v *ir.Value) bool {
	return v.Op == ir.OpCall && !v.Type.IsVoid() && !v.MayWrite() && v.Args[0].Op != ir.OpAsm &&
		len(v.Bundles()) == 0 && v.RetAttr(ir.NoAlias) == nil && Copyable(v)
}
