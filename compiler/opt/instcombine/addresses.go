package instcombine

import (
	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// The canonical getelementptr has one index, of the index type, and counts in bytes if that is a constant.
// Other passes can then share and hoist each step alone, and a back end finds the constant last.

var (
	gepBytes          = stage.Rewrite("gep-bytes")
	gepMerge          = stage.Rewrite("gep-merge")
	gepSplit          = stage.Rewrite("gep-split")
	gepIndexType      = stage.Rewrite("gep-index-type")
	gepPeel           = stage.Rewrite("gep-peel-constant")
	gepOneElement     = stage.Rewrite("gep-one-element")
	pointerDifference = stage.Rewrite("pointer-difference")

	twoElements = stage.Plant("gep-two-elements", "an index into an object of two elements is taken to be zero")
)

// offsetBy is base plus a constant; for zero it is base.
func offsetBy(b ir.Builder, base *ir.Value, bytes apint.Int, flags ir.Flags) *ir.Value {
	if bytes.IsZero() {
		return base
	}
	return b.GEP(ir.I8, base, bytes.Const(ir.Int(bytes.Width()))).With(flags)
}

// lasting is the flags that survive a regrouping of offsets. Without inbounds, a new sum may wrap where no old one did.
func lasting(flags ir.Flags) ir.Flags {
	if !flags.Has(ir.InBounds) {
		return flags &^ ir.NUSW
	}
	return flags
}

func isRewritable(gep *ir.Value) bool { return gep.Type.IsPtr() && !analysis.IsScalable(gep.Elem) }

// hasPlainIndex reports whether a getelementptr is scalar, with one index of the index type.
func (c *combiner) hasPlainIndex(gep *ir.Value) bool {
	return len(gep.Args) == 2 && isRewritable(gep) && gep.Args[1].Type.Bits == c.Layout.IndexBits(gep.Type.AddrSpace)
}

func (c *combiner) mergeOffsets(v *ir.Value) bool {
	offset, ok := analysis.GEPOffset(c.Layout, v)
	if !ok {
		return false
	}
	base := v.Args[0]
	if inner, ok := analysis.GEPOffset(c.Layout, base); ok {
		return c.Allows(gepMerge) && c.replace(v, offsetBy(ir.Before(v), base.Args[0], inner.Add(offset), lasting(v.Flags&base.Flags)))
	}
	return (v.Elem != ir.I8 || !c.hasPlainIndex(v)) && c.Allows(gepBytes) && c.replace(v, offsetBy(ir.Before(v), base, offset, v.Flags))
}

func (c *combiner) splitIndices(v *ir.Value) bool {
	if len(v.Args) <= 2 || !isRewritable(v) || !c.Allows(gepSplit) {
		return false
	}
	b, address, flags := ir.Before(v), v.Args[0], lasting(v.Flags)
	none := apint.Zero(c.Layout.IndexBits(v.Type.AddrSpace))
	pending := none
	for step := range analysis.Steps(c.Layout, v) {
		if bytes, constant := step.Bytes(c.Layout, none.Width()); constant {
			pending = pending.Add(bytes)
		} else {
			address, pending = b.GEP(step.Elem, offsetBy(b, address, pending, flags), step.Index).With(flags), none
		}
	}
	return c.replace(v, offsetBy(b, address, pending, flags))
}

func (c *combiner) resizeIndex(v *ir.Value) bool {
	if len(v.Args) != 2 || !isRewritable(v) || c.hasPlainIndex(v) || !c.Allows(gepIndexType) {
		return false
	}
	b := ir.Before(v)
	return c.replace(v, b.GEP(v.Elem, v.Args[0], b.Resize(ir.OpSExt, v.Args[1], c.Layout.IndexType(v.Type))).With(v.Flags))
}

// peelConstantIndex turns &p[i + C] into &p[i] + C, so that neighbouring elements share their address.
func (c *combiner) peelConstantIndex(v *ir.Value) bool {
	if !c.hasPlainIndex(v) || !v.Args[1].HasOneUse() {
		return false
	}
	index, sum, extend := v.Args[1], v.Args[1], ir.OpSExt
	var needed ir.Flags // for the extension to distribute over the sum
	if index.Op == ir.OpSExt || index.Op == ir.OpZExt {
		if sum, needed = index.Args[0], ir.NSW; index.Op == ir.OpZExt && (!index.Flags.Has(ir.NNeg) || sum.Flags.Has(ir.NUW)) {
			extend, needed = ir.OpZExt, ir.NUW
		}
	}
	if !sum.HasOneUse() || (sum.Op != ir.OpAdd || sum.Flags&needed != needed) && !sum.Flags.Has(ir.Disjoint) {
		return false
	}
	n, ok := apint.Of(sum.Args[1])
	if !ok {
		return false
	}
	n, _ = apint.Cast(extend, 0, n, index.Type.Bits)
	// If both parts go forward, the address between them is in bounds too.
	flags := flagIf(v.Flags&ir.InBounds, !n.IsNegative() && sum.Flags.Has(ir.NSW|ir.Disjoint) && c.q.NonNegative(sum.Args[0], v))
	if !c.Allows(gepPeel) {
		return false
	}
	b := ir.Before(v)
	element := b.GEP(v.Elem, v.Args[0], b.Resize(extend, sum.Args[0], index.Type)).With(flags)
	return c.replace(v, offsetBy(b, element, n.Mul(apint.New(n.Width(), c.Layout.Size(v.Elem))), flags))
}

// zeroIndex drops the variable index of an access to an object of one element. The getelementptr keeps it
// for its other users: one past the end is a valid pointer, though nothing can be read there.
func (c *combiner) zeroIndex(access *ir.Value) bool {
	gep, offset := analysis.SplitAddress(c.Layout, access.Address())
	if gep.Op != ir.OpGEP || len(gep.Args) != 2 || !gep.Flags.Has(ir.InBounds) || offset < 0 || !isRewritable(gep) {
		return false
	}
	size, known := analysis.ObjectSize(c.Layout, gep.Args[0])
	if c.Planted(twoElements) {
		size /= 2
	}
	if !known || size > c.Layout.Size(gep.Elem) || c.Layout.StoreSize(access.AccessType()) == 0 || !c.Allows(gepOneElement) {
		return false
	}
	return c.setArg(access, len(access.Args)-1, ir.Before(access).Offset(gep.Args[0], offset))
}

// subtractPointers finds the distance of an element from its base.
func (c *combiner) subtractPointers(v *ir.Value) bool {
	x, y := v.Args[0], v.Args[1]
	if v.Op != ir.OpSub || x.Op != ir.OpPtrToInt || y.Op != ir.OpPtrToInt {
		return false
	}
	gep := x.Args[0]
	if gep.Op != ir.OpGEP || gep.Args[0] != y.Args[0] || !c.hasPlainIndex(gep) || !c.holdsAddress(v.Type, gep.Type) || !c.Allows(pointerDifference) {
		return false
	}
	size := ir.ConstBits(v.Type, c.Layout.Size(gep.Elem))
	return c.replace(v, ir.Before(v).Binary(ir.OpMul, gep.Args[1], size))
}
