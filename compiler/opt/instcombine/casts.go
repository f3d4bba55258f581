package instcombine

import (
	"slices"

	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

var (
	narrowed       = stage.Rewrite("trunc-narrow")
	bitCastTwice   = stage.Rewrite("bitcast-twice")
	ptrToIntCancel = stage.Rewrite("ptrtoint-inttoptr")
)

// narrow computes a whole expression in the type that it is truncated to.
func (c *combiner) narrow(trunc *ir.Value) bool {
	const depth = 6
	wide := trunc.Args[0]
	if !wide.IsInstr() || wide.Op.IsCast() || !trunc.Type.IsVector() && c.isCheap(wide.Type) && !c.isCheap(trunc.Type) {
		return false
	}
	return c.canNarrow(wide, trunc.Type, depth) && c.Allows(narrowed) && c.replace(trunc, narrowCopy(ir.Before(trunc), wide, trunc.Type))
}

func (c *combiner) isCheap(t *ir.Type) bool {
	return t == ir.I1 || t == ir.I8 || t == ir.I16 || t == ir.I32 || slices.Contains(c.Layout.NativeWidths, t.Bits)
}

func (c *combiner) canNarrow(v *ir.Value, to *ir.Type, depth int) bool {
	if _, constant := apint.Of(v); constant {
		return true
	}
	if v.Op == ir.OpZExt || v.Op == ir.OpSExt || v.Op == ir.OpTrunc {
		return v.Args[0].Type == to || v.HasOneUse()
	}
	if !v.HasOneUse() || depth == 0 || !v.Op.IsIntBinary() && v.Op != ir.OpSelect {
		return false
	}
	x, y, width := v.Args[len(v.Args)-2], v.Args[len(v.Args)-1], to.Scalar().Bits
	if !c.canNarrow(x, to, depth-1) || !c.canNarrow(y, to, depth-1) ||
		v.Op.IsShift() && c.q.Known(y, v).Max().Clamp(width) == width {
		return false
	}
	switch lost := v.Type.Scalar().Bits - width; v.Op {
	case ir.OpLShr:
		return c.q.Known(x, v).LeadingZeros() >= lost
	case ir.OpAShr:
		return c.q.SignBits(x, v) > lost
	}
	return !v.Op.IsDivision()
}

func narrowCopy(b ir.Builder, v *ir.Value, to *ir.Type) *ir.Value {
	if n, ok := apint.Of(v); ok {
		return n.Trunc(to.Scalar().Bits).Const(to)
	}
	switch {
	case v.Op.IsCast():
		return b.Resize(v.Op, v.Args[0], to)
	case v.Op == ir.OpSelect:
		return b.Select(v.Args[0], narrowCopy(b, v.Args[1], to), narrowCopy(b, v.Args[2], to))
	}
	return b.Binary(v.Op, narrowCopy(b, v.Args[0], to), narrowCopy(b, v.Args[1], to))
}

func (c *combiner) mergeBitCasts(v *ir.Value) bool {
	inner := v.Args[0]
	if inner.Op != ir.OpBitCast || !isPlain(v.Type) || !isPlain(inner.Type) || !isPlain(inner.Args[0].Type) {
		return false
	}
	return c.Allows(bitCastTwice) && c.setArg(v, 0, inner.Args[0])
}

// isPlain reports whether t is a number or a fixed vector of numbers.
func isPlain(t *ir.Type) bool { return !t.Scalable && (t.Scalar().IsInt() || t.Scalar().IsFloat()) }

// holdsAddress reports whether a pointer is nothing but an address, as wide as the integer type.
func (c *combiner) holdsAddress(integer, ptr *ir.Type) bool {
	space, width := ptr.Scalar().AddrSpace, integer.Scalar().Bits
	return c.Layout.PointerBits(space) == width && c.Layout.IndexBits(space) == width && !slices.Contains(c.Layout.NonIntegral, space)
}

// cancelPointerCasts removes a round trip from an integer. The one from a pointer stays: it changes provenance.
func (c *combiner) cancelPointerCasts(v *ir.Value) bool {
	ptr := v.Args[0]
	return ptr.Op == ir.OpIntToPtr && c.holdsAddress(ptr.Args[0].Type, ptr.Type) && c.Allows(ptrToIntCancel) &&
		c.replace(v, ir.Before(v).Resize(ir.OpZExt, ptr.Args[0], v.Type))
}
