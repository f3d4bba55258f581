package analysis

import (
	"iter"

	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// Step is one index of a getelementptr. It selects a field, or else counts elements.
type Step struct {
	Index  *ir.Value
	Elem   *ir.Type // nil for a field
	Offset uint64   // of the field
}

// Steps visits the indices of a getelementptr instruction or expression.
func Steps(layout *ir.Layout, gep *ir.Value) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		t := gep.Elem
		for i, index := range gep.Args[1:] {
			step := Step{Index: index}
			switch {
			case i == 0:
				step.Elem = t
			case t.Kind == ir.StructKind:
				field, _ := apint.Of(index)
				step.Offset, t = layout.Offset(t, int(field.Uint64())), t.Fields[field.Uint64()]
			case t.IsVector(): // lanes have no padding between them
				step.Elem, t = ir.Array(int(layout.StoreSize(t.Elem)), ir.I8), t.Elem
			default:
				step.Elem, t = t.Elem, t.Elem
			}
			if !yield(step) {
				return
			}
		}
	}
}

// Bytes is what a step adds to an address, in the given index width, if its index is a constant.
func (s Step) Bytes(layout *ir.Layout, width int) (apint.Int, bool) {
	if s.Elem == nil {
		return apint.New(width, s.Offset), true
	}
	index, ok := apint.Of(s.Index)
	if !ok {
		return index, false
	}
	return index.SExt(width).Mul(apint.New(width, layout.Size(s.Elem))), true
}

// GEPOffset is the bytes that a scalar getelementptr with constant indices adds, in the index width.
func GEPOffset(layout *ir.Layout, gep *ir.Value) (offset apint.Int, ok bool) {
	if gep.ExprOp() != ir.OpGEP || !gep.Type.IsPtr() || !gep.Args[len(gep.Args)-1].IsConst() || gep.Text() != "" || IsScalable(gep.Elem) {
		return offset, false
	}
	offset = apint.Zero(layout.IndexBits(gep.Type.AddrSpace))
	for step := range Steps(layout, gep) {
		bytes, ok := step.Bytes(layout, offset.Width())
		if !ok {
			return offset, false
		}
		offset = offset.Add(bytes)
	}
	return offset, true
}

// SplitAddress strips getelementptrs with constant indices from a scalar pointer, and sums their offsets.
func SplitAddress(layout *ir.Layout, ptr *ir.Value) (base *ir.Value, offset int64) {
	const maxSteps = 8
	sum := apint.Zero(layout.IndexBits(ptr.Type.AddrSpace))
	for range maxSteps {
		step, ok := GEPOffset(layout, ptr)
		if !ok || !sum.Add(step).FitsSigned(64) {
			break
		}
		ptr, sum = ptr.Args[0], sum.Add(step)
	}
	return ptr, sum.Int64()
}

// ObjectSize is the size in bytes of the alloca or the variable that v is, if it is sure.
func ObjectSize(layout *ir.Layout, v *ir.Value) (size uint64, ok bool) {
	if g := v.Global(); g != nil {
		if g.Kind != ir.Variable || g.IsDeclaration() || g.Linkage.IsInterposable() || g.Linkage == ir.Appending {
			return 0, false
		}
		return layout.Size(g.ValueType), !IsScalable(g.ValueType)
	}
	if v.Op != ir.OpAlloca || IsScalable(v.Elem) {
		return 0, false
	}
	count, ok := apint.Of(v.Args[0])
	return layout.Size(v.Elem), ok && count.IsOne()
}
