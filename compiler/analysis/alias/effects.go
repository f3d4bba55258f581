package alias

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/ir"
)

// IsLifetimeMarker reports whether v starts or ends the life of an alloca, which is its last argument.
func IsLifetimeMarker(v *ir.Value) bool {
	id := v.Intrinsic()
	return id == ir.LifetimeStart || id == ir.LifetimeEnd
}

// Marked is the operand of a lifetime marker.
func Marked(marker *ir.Value) *ir.Value { return marker.CallArgs()[len(marker.CallArgs())-1] }

// IsMemIntrinsic reports whether v is a memcpy, a memmove or a memset.
// Its Args are then the callee, the destination, the source or the byte, the length, and whether it is volatile.
func IsMemIntrinsic(v *ir.Value) bool { return IsCopy(v) || IsFill(v) }

// IsCopy reports whether v is a memcpy or a memmove.
func IsCopy(v *ir.Value) bool {
	id := v.Intrinsic()
	return id == ir.MemCpy || id == ir.MemCpyInline || id == ir.MemMove
}

// IsFill reports whether v is a memset.
func IsFill(v *ir.Value) bool { return v.Intrinsic() == ir.MemSet || v.Intrinsic() == ir.MemSetInline }

// IsPlainMemIntrinsic reports whether v is a call of a memory intrinsic that is not volatile.
func IsPlainMemIntrinsic(v *ir.Value) bool {
	return v.Op == ir.OpCall && IsMemIntrinsic(v) && len(v.Args) == 5 && v.Args[4].IsZero()
}

// Written is the place that a simple store or a plain memory intrinsic overwrites, if v is one.
func (q *Analysis) Written(v *ir.Value) (Location, bool) {
	switch {
	case v.Op == ir.OpStore && v.IsSimpleAccess():
		return q.Of(v), true
	case IsPlainMemIntrinsic(v):
		return q.Span(v.Args[1], v.Args[3]), true
	}
	return Location{}, false
}

// Source is the place that a memcpy or a memmove reads.
func (q *Analysis) Source(copying *ir.Value) Location {
	return q.Span(copying.Args[2], copying.Args[3])
}

// ArgAccess is what a call may do through its argument i.
func ArgAccess(call *ir.Value, i int) ir.Access {
	has := func(name ir.AttrName) bool { return call.ParamAttr(i, name) != nil }
	access := call.CallEffects().At(ir.ArgMem)
	switch {
	case IsPlainMemIntrinsic(call) && i == 0, IsLifetimeMarker(call):
		return ir.Write
	case IsPlainMemIntrinsic(call), has(ir.ByVal):
		return ir.Read
	case has(ir.ReadNone):
		return ir.NoAccess
	case has(ir.ReadOnly):
		return access & ir.Read
	case has(ir.WriteOnly):
		return access & ir.Write
	}
	return access
}

// Touches is what v may do to memory. Ordering other accesses counts as both.
func Touches(v *ir.Value) (access ir.Access) {
	if v.Op.IsPure() {
		return ir.NoAccess
	}
	if !v.Op.IsCall() {
		if v.MayRead() {
			access |= ir.Read
		}
		if v.MayWrite() {
			access |= ir.Write
		}
		return access
	}
	for i, arg := range v.CallArgs() {
		if arg.Type.Scalar().IsPtr() {
			access |= ArgAccess(v, i)
		}
	}
	return access | ambientAccess(v) | v.CallEffects().With(ir.ArgMem, ir.NoAccess).Anywhere()
}

// ambientAccess is what a call may do to the memory that the module can reach, other than through its arguments.
func ambientAccess(call *ir.Value) ir.Access {
	if IsMemIntrinsic(call) && !IsPlainMemIntrinsic(call) || call.Args[0].Op == ir.OpAsm {
		return ir.ReadWrite
	}
	effects := call.CallEffects()
	return effects.At(ir.OtherMem) | effects.At(ir.ErrnoMem)
}

// Effect is what v may do to a place.
func (q *Analysis) Effect(v *ir.Value, l Location) (access ir.Access) {
	switch {
	case v.IsSimpleAccess():
		if q.MayOverlap(q.Of(v), l) {
			access = Touches(v)
		}
	case IsPlainMemIntrinsic(v):
		if q.MayOverlap(q.Span(v.Args[1], v.Args[3]), l) {
			access = ir.Write
		}
		if IsCopy(v) && q.MayOverlap(q.Source(v), l) {
			access |= ir.Read
		}
	case v.Op.IsCall():
		access = q.callEffect(v, l)
	default:
		access = Touches(v)
	}
	if access&ir.Write != 0 && q.IsConstant(l) {
		return access & ir.Read
	}
	return access
}

func (q *Analysis) callEffect(call *ir.Value, l Location) ir.Access {
	access := ambientAccess(call)
	if access != ir.NoAccess && call.Intrinsic() != ir.StackRestore && q.IsPrivate(l) {
		access = ir.NoAccess
	}
	for i, arg := range call.CallArgs() {
		if !arg.Type.Scalar().IsPtr() {
			continue
		}
		if through := ArgAccess(call, i); through&^access != 0 && (arg.Type.IsVector() || q.MayOverlap(q.Around(arg), l)) {
			access |= through
		}
	}
	return access
}

// IsDereferenceable reports whether a load of type t with some alignment is never UB, anywhere that ptr is defined.
func IsDereferenceable(f *ir.Func, ptr *ir.Value, t *ir.Type, align uint64) bool {
	layout, offset := f.Module.Layout, uint64(0)
	for range maxGEPs {
		step, ok := analysis.GEPOffset(layout, ptr)
		if !ok {
			break
		}
		// Going back, even halfway through a getelementptr, may break its flags.
		if !step.FitsUnsigned(30) || slices.ContainsFunc(ptr.Args[1:], isLargeOrNegative) {
			return false
		}
		ptr, offset = ptr.Args[0], offset+step.Uint64()
	}
	size, aligned := extent(f, ptr)
	return !analysis.IsScalable(t) && offset+layout.StoreSize(t) <= size && align <= max(aligned, 1) && offset%max(align, 1) == 0
}

func isLargeOrNegative(index *ir.Value) bool {
	return index.Op != ir.OpInt || !index.FitsUint64() || uint64(index.Int64()) > maxSize
}

// extent is how many bytes f may read behind a pointer for as long as it runs, and its alignment.
func extent(f *ir.Func, ptr *ir.Value) (size, align uint64) {
	layout := f.Module.Layout
	mayRead := func(l ir.Location) bool { return f.Attrs.Func.MemoryEffects().At(l)&ir.Read != 0 }
	size, ok := analysis.ObjectSize(layout, ptr)
	switch {
	case ok && ptr.Op == ir.OpGlobal && ptr.Global().ThreadLocal == "" && (ptr.Global().Constant || mayRead(ir.OtherMem)):
		if g := ptr.Global(); g.Align == 0 {
			return size, layout.Align(g.ValueType)
		}
		return size, ptr.Global().Align
	case ok && ptr.Op == ir.OpAlloca && ptr.Block == f.Entry():
		return size, ptr.Align()
	case ptr.Op != ir.OpParam:
		return 0, 0
	}
	attrs := f.Attrs.Param(int(ptr.Bits))
	if !mayRead(ir.ArgMem) || attrs.Has(ir.WriteOnly) || attrs.Has(ir.ReadNone) || attrs.Has(ir.NoAlias) {
		return 0, 0
	}
	if a := attrs.Get(ir.AlignAttr); a != nil {
		align = a.Int
	}
	if a := attrs.Get(ir.ByVal); a != nil {
		return layout.StoreSize(a.Type), align
	}
	if a := attrs.Get(ir.Dereferenceable); a != nil && f.Attrs.Func.Has(ir.NoFree) {
		return a.Int, align
	}
	return 0, 0
}
