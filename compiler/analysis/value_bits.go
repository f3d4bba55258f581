package analysis

import (
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

func noBits(width int) bits { return bits{Unknown(width), 1} }

func aligned(width int, align uint64) bits {
	return bitsOf(knownZeros(apint.New(width, max(align, 1)-1)))
}

func (q *Values) constantBits(v *ir.Value) bits {
	if n, ok := apint.Of(v); ok {
		return bits{KnownExactly(n), n.SignBits()}
	}
	switch v.Op {
	case ir.OpZero:
		return bitsOf(KnownExactly(apint.Zero(q.width(v))))
	case ir.OpGlobal:
		if g := v.Global(); g.Kind == ir.Variable {
			return aligned(q.width(v), g.Align)
		}
	case ir.OpAggregate:
		b := q.constantBits(v.Args[0])
		for _, lane := range v.Args[1:] {
			b = b.either(q.constantBits(lane))
		}
		return b
	}
	return noBits(q.width(v))
}

// computeBits uses what holds of the operands where v is computed, so its answer holds wherever v is used.
func (q *Values) computeBits(v *ir.Value, depth int) bits {
	width := q.width(v)
	if !v.Op.IsPure() {
		return q.opaqueBits(v, width, depth)
	}
	if depth == 0 {
		return noBits(width)
	}
	operand := func(i int) bits { return q.bitsAt(v.Args[i], v, depth-1) }
	if v.Op.IsIntBinary() {
		return binaryBits(v, operand(0), operand(1))
	}
	switch v.Op {
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpPtrToInt, ir.OpIntToPtr:
		return castBits(v, operand(0), width)
	case ir.OpSelect:
		return operand(1).either(operand(2))
	case ir.OpInsertElement, ir.OpShuffleVector:
		return operand(0).either(operand(1))
	case ir.OpExtractElement:
		return operand(0)
	case ir.OpFreeze:
		if q.NotPoison(v.Args[0]) {
			return operand(0)
		}
	case ir.OpPhi:
		return q.phiBits(v, width, depth)
	case ir.OpGEP:
		return q.addressBits(v, operand(0), depth)
	}
	return noBits(width)
}

func binaryBits(v *ir.Value, x, y bits) bits {
	if x.isBlank() && y.isBlank() {
		return x
	}
	b, width := bitsOf(x.Binary(v.Op, v.Flags, y.Known)), x.Width()
	signs := 1
	switch v.Op {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		signs = min(x.signs, y.signs)
	case ir.OpAdd, ir.OpSub:
		signs = min(x.signs, y.signs) - 1
	case ir.OpMul:
		signs = x.signs + y.signs - width - 1
	case ir.OpAShr:
		signs = min(x.signs+y.One.Clamp(width), width)
	case ir.OpShl:
		signs = x.signs - y.Max().Clamp(width)
	case ir.OpSRem:
		signs = max(x.signs, y.signs)
	}
	b.signs = max(b.signs, signs)
	return b
}

func castBits(v *ir.Value, x bits, width int) bits {
	if v.Op == ir.OpZExt && v.Flags.Has(ir.NNeg) {
		x.Known = x.Both(knownZeros(apint.SignedMin(x.Width())))
	}
	b := bitsOf(x.Cast(v.Op, width))
	if v.Op == ir.OpSExt || v.Op == ir.OpTrunc {
		b.signs = max(b.signs, x.signs+width-x.Width())
	}
	return b
}

// opaqueBits is for parameters, loads, calls and allocas.
func (q *Values) opaqueBits(v *ir.Value, width, depth int) bits {
	if v.Type.Scalar().IsPtr() {
		if attr := q.Attr(v, ir.AlignAttr); attr != nil {
			return aligned(width, attr.Int)
		}
		if v.Op == ir.OpAlloca {
			return aligned(width, v.Align())
		}
		return noBits(width)
	}
	switch {
	case v.Op == ir.OpParam:
		return rangeBits(attrRange(q.paramAttrs(v).Get(ir.Range), width))
	case depth > 0 && apint.IsIntrinsic(v.Intrinsic()):
		return q.intrinsicBits(v, depth)
	case v.Op == ir.OpLoad && len(v.Attached()) == 0:
		return noBits(width)
	}
	return rangeBits(DeclaredRange(v))
}

func rangeBits(r Range) bits {
	if r.IsFull() || r.IsEmpty() {
		return noBits(r.Width())
	}
	least, greatest := r.Signed()
	return bits{r.Known(), min(least.SignBits(), greatest.SignBits())}
}

func (q *Values) intrinsicBits(v *ir.Value, depth int) bits {
	operand := func(arg *ir.Value) bits { return q.bitsAt(arg, v, depth-1) }
	switch v.Intrinsic() {
	case ir.BSwap:
		x := operand(v.Args[1])
		return bitsOf(Known{x.Zero.Reverse(8), x.One.Reverse(8)})
	case ir.FShl, ir.FShr:
		if n, ok := apint.Of(v.Args[3]); ok {
			x, y := operand(v.Args[1]), operand(v.Args[2])
			zero, _ := apint.Intrinsic(v.Intrinsic(), n.Width(), x.Zero, y.Zero, n)
			one, _ := apint.Intrinsic(v.Intrinsic(), n.Width(), x.One, y.One, n)
			return bitsOf(Known{zero, one})
		}
	}
	return rangeBits(RangeOf(v, func(arg *ir.Value) Range { return operand(arg).hull() }))
}

// phiBits looks only a little way behind a phi, since loops lead back to it.
func (q *Values) phiBits(phi *ir.Value, width, depth int) bits {
	const maxEdges, maxPhiDepth = 8, 2
	if len(phi.Args) == 0 || len(phi.Args) > maxEdges {
		return noBits(width)
	}
	depth = min(depth-1, maxPhiDepth)
	incoming := func(i int) bits { return q.bitsAt(phi.Args[i], phi.Blocks[i].Last, depth) }
	for i, next := range phi.Args {
		if len(phi.Args) == 2 && next.Op.IsIntBinary() && next.Args[0] == phi {
			return bitsOf(recurrenceBits(next, incoming(1-i).Known, q.bitsAt(next.Args[1], next, depth).Known))
		}
	}
	b := incoming(0)
	for i := 1; i < len(phi.Args) && !b.isBlank(); i++ {
		b = b.either(incoming(i))
	}
	return b
}

// recurrenceBits is what holds of start and survives any number of steps.
func recurrenceBits(next *ir.Value, start, step Known) Known {
	k := start
	for range 3 {
		after := k.Either(k.Binary(next.Op, next.Flags, step))
		if after.Mask().Eq(k.Mask()) {
			return k
		}
		// Keep only what arithmetic tends to keep: the low zeros, with the high zeros or else the sign.
		high := after.Zero.And(apint.SignedMin(k.Width()))
		if next.Op == ir.OpLShr || next.Op == ir.OpAShr || next.Op == ir.OpUDiv {
			high = apint.HighBits(k.Width(), after.LeadingZeros())
		}
		k = knownZeros(high.Or(apint.LowBits(k.Width(), after.TrailingZeros())))
	}
	return Unknown(k.Width())
}

// addressBits finds the alignment of a getelementptr.
func (q *Values) addressBits(gep *ir.Value, base bits, depth int) bits {
	zeros, width := base.TrailingZeros(), base.Width()
	if zeros == 0 {
		return noBits(width)
	}
	for step := range Steps(q.Layout(), gep) {
		if step.Elem == nil {
			zeros = min(zeros, apint.New(width, step.Offset).TrailingZeros())
		} else if !step.Index.IsZero() {
			scale := apint.New(width, q.Layout().Size(step.Elem))
			zeros = min(zeros, scale.TrailingZeros()+q.bitsAt(step.Index, gep, depth-1).TrailingZeros())
		}
	}
	return bitsOf(knownZeros(apint.LowBits(width, zeros)))
}
