package analysis

import (
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// GEPOffset is the bytes that a scalar getelementptr with constant indices adds, in the index width.
// It also reports whether that sum is exact: it wrapped nowhere, as a signed number.
func GEPOffset(layout *ir.Layout, gep *ir.Value) (offset apint.Int, exact, ok bool) {
	if gep.ExprOp() != ir.OpGEP || !gep.Type.IsPtr() || gep.Text() != "" || IsScalable(gep.Elem) {
		return offset, false, false
	}
	width, t := layout.IndexBits(gep.Type.AddrSpace), gep.Elem
	offset, exact = apint.Zero(width), true
	for i, arg := range gep.Args[1:] {
		if arg.Op != ir.OpInt {
			return offset, false, false
		}
		index, size := apint.Encoding(arg), uint64(0)
		if i > 0 && t.Kind == ir.StructKind {
			index, size, t = apint.One(width), layout.Offset(t, int(arg.Bits)), t.Fields[arg.Bits]
		} else {
			if i > 0 {
				t = t.Elem
			}
			size = layout.Size(t)
		}
		step, scale := index.SExt(width), apint.New(width, size)
		exact = exact && index.FitsSigned(width) && apint.New(64, size).FitsSigned(width) &&
			!apint.Overflows(ir.OpMul, true, step, scale) && !apint.Overflows(ir.OpAdd, true, offset, step.Mul(scale))
		offset = offset.Add(step.Mul(scale))
	}
	return offset, exact, true
}

// SplitAddress strips getelementptrs with constant indices from a scalar pointer, and sums their offsets.
func SplitAddress(layout *ir.Layout, ptr *ir.Value) (base *ir.Value, offset int64) {
	const maxSteps = 8
	sum := apint.Zero(layout.IndexBits(ptr.Type.AddrSpace))
	for range maxSteps {
		step, _, ok := GEPOffset(layout, ptr)
		if !ok || !sum.Add(step).FitsSigned(64) {
			break
		}
		ptr, sum = ptr.Args[0], sum.Add(step)
	}
	return ptr, sum.Int64()
}

// IsScalable reports whether the size of t is known only when the program runs.
func IsScalable(t *ir.Type) bool {
	for t.Kind == ir.ArrayKind {
		t = t.Elem
	}
	return t.Scalable || t.Kind == ir.TargetKind || t.Kind == ir.StructKind && len(t.Fields) > 0 && IsScalable(t.Fields[0])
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

// PlainFloats reports whether float arithmetic in f is IEEE's default: no traps, no other rounding, no flushing.
func PlainFloats(f *ir.Func) bool {
	for i := range f.Attrs.Func {
		switch a := &f.Attrs.Func[i]; a.Name {
		case ir.StrictFP, "denormal_fpenv":
			return false
		case "denormal-fp-math", "denormal-fp-math-f32":
			if a.Text != "ieee" && a.Text != "ieee,ieee" {
				return false
			}
		}
	}
	return true
}
