package analysis

import (
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// Demanded is the bits of integer operand i that can affect the given bits of the result of v.
// It leaves out v's poison flags, which look at the other bits too: whoever changes those must drop the flags.
func Demanded(v *ir.Value, i int, result apint.Int) apint.Int {
	width := v.Args[i].Type.Scalar().Bits
	switch v.Op {
	case ir.OpAnd, ir.OpOr:
		mask, ok := apint.Of(v.Args[1-i])
		switch {
		case !ok:
			return result
		case v.Op == ir.OpAnd:
			return result.And(mask)
		}
		return result.AndNot(mask)
	case ir.OpXor:
		return result
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		return apint.LowBits(width, result.Len())
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		if i == 0 {
			return demandedByShift(v, result)
		}
	case ir.OpTrunc, ir.OpZExt:
		return result.ZExt(width)
	case ir.OpSExt:
		if result.FitsUnsigned(width) {
			return result.Trunc(width)
		}
		return result.Trunc(width).Or(apint.SignedMin(width))
	case ir.OpSelect:
		if i > 0 {
			return result
		}
	}
	return apint.Ones(width)
}

func demandedByShift(v *ir.Value, result apint.Int) apint.Int {
	width := result.Width()
	count, constant := apint.Of(v.Args[1])
	switch n := count.Clamp(width); {
	case !constant && v.Op == ir.OpShl:
		return apint.LowBits(width, result.Len())
	case !constant:
		return apint.Ones(width).Shl(result.TrailingZeros())
	case v.Op == ir.OpShl:
		return result.LShr(n)
	case v.Op == ir.OpAShr && result.LeadingZeros() < n:
		return result.Shl(n).Or(apint.SignedMin(width))
	default:
		return result.Shl(n)
	}
}
