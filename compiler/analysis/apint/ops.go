package apint

import (
	"math/bits"

	"misfold/compiler/ir"
)

// Compare evaluates an icmp.
func Compare(pred ir.Pred, x, y Int) bool {
	switch pred {
	case ir.EQ:
		return x.Eq(y)
	case ir.ULT:
		return x.ULT(y)
	case ir.UGT:
		return y.ULT(x)
	case ir.SLT:
		return x.SLT(y)
	case ir.SGT:
		return y.SLT(x)
	}
	return !Compare(pred.Inverse(), x, y)
}

// Binary evaluates two-operand integer arithmetic. It fails where the result is poison or the operation is UB.
func Binary(op ir.Op, flags ir.Flags, x, y Int) (Int, bool) {
	if op.IsShift() && y.Clamp(x.width) == x.width ||
		op.IsDivision() && y.IsZero() ||
		(op == ir.OpSDiv || op == ir.OpSRem) && x.IsSignedMin() && y.IsOnes() ||
		flags.Has(ir.NUW) && Overflows(op, false, x, y) ||
		flags.Has(ir.NSW) && Overflows(op, true, x, y) ||
		flags.Has(ir.Disjoint) && x.Intersects(y) ||
		flags.Has(ir.Exact) && !isExact(op, x, y) {
		return Int{}, false
	}
	return wrapping(op, x, y), true
}

func wrapping(op ir.Op, x, y Int) Int {
	switch op {
	case ir.OpAdd:
		return x.Add(y)
	case ir.OpSub:
		return x.Sub(y)
	case ir.OpMul:
		return x.Mul(y)
	case ir.OpUDiv:
		return x.UDiv(y)
	case ir.OpSDiv:
		return x.SDiv(y)
	case ir.OpURem:
		return x.URem(y)
	case ir.OpSRem:
		return x.SRem(y)
	case ir.OpShl:
		return x.Shl(y.Clamp(x.width))
	case ir.OpLShr:
		return x.LShr(y.Clamp(x.width))
	case ir.OpAShr:
		return x.AShr(y.Clamp(x.width))
	case ir.OpAnd:
		return x.And(y)
	case ir.OpOr:
		return x.Or(y)
	}
	return x.Xor(y)
}

func isExact(op ir.Op, x, y Int) bool {
	switch op {
	case ir.OpUDiv:
		return x.URem(y).IsZero()
	case ir.OpSDiv:
		return x.SRem(y).IsZero()
	}
	return x.TrailingZeros() >= y.Clamp(x.width)
}

// Overflows reports whether an add, sub, mul or shl wraps.
func Overflows(op ir.Op, signed bool, x, y Int) bool {
	switch {
	case op == ir.OpAdd && signed:
		return x.IsNegative() == y.IsNegative() && x.Add(y).IsNegative() != x.IsNegative()
	case op == ir.OpAdd:
		return x.Add(y).ULT(x)
	case op == ir.OpSub && signed:
		return x.IsNegative() != y.IsNegative() && x.Sub(y).IsNegative() != x.IsNegative()
	case op == ir.OpSub:
		return x.ULT(y)
	case op == ir.OpShl && signed:
		return y.Clamp(x.width) >= x.SignBits()
	case op == ir.OpShl:
		return y.Clamp(x.width) > x.LeadingZeros()
	case signed:
		limit := pick(x.IsNegative() != y.IsNegative(), SignedMin(x.width), SignedMax(x.width))
		return Overflows(op, false, x.Abs(), y.Abs()) || limit.ULT(x.Abs().Mul(y.Abs()))
	case x.narrow():
		high, low := bits.Mul64(x.word, y.word)
		return high != 0 || bits.Len64(low) > x.width
	}
	return !x.ZExt(2 * x.width).Mul(y.ZExt(2 * x.width)).FitsUnsigned(x.width)
}

// Saturating evaluates an add, sub or shl that stops at the ends of the type.
func Saturating(op ir.Op, signed bool, x, y Int) Int {
	switch {
	case !Overflows(op, signed, x, y):
		return wrapping(op, x, y)
	case signed:
		return pick(x.IsNegative(), SignedMin(x.width), SignedMax(x.width))
	}
	return pick(op == ir.OpSub, Zero(x.width), Ones(x.width))
}

// Cast evaluates a trunc, zext or sext. It fails where the result is poison.
func Cast(op ir.Op, flags ir.Flags, x Int, width int) (Int, bool) {
	if op == ir.OpSExt {
		return x.SExt(width), true
	}
	broken := flags.Has(ir.NNeg) && x.IsNegative() ||
		flags.Has(ir.NUW) && !x.FitsUnsigned(width) ||
		flags.Has(ir.NSW) && !x.FitsSigned(width)
	return x.ZExt(width), !broken
}

// Arithmetic is the operation inside a saturating or a with.overflow intrinsic, and OpInvalid for any other.
func Arithmetic(id ir.Intrinsic) (op ir.Op, signed bool) {
	switch id {
	case ir.SAddSat, ir.SAddOverflow, ir.UAddSat, ir.UAddOverflow:
		return ir.OpAdd, id == ir.SAddSat || id == ir.SAddOverflow
	case ir.SSubSat, ir.SSubOverflow, ir.USubSat, ir.USubOverflow:
		return ir.OpSub, id == ir.SSubSat || id == ir.SSubOverflow
	case ir.SMulOverflow, ir.UMulOverflow:
		return ir.OpMul, id == ir.SMulOverflow
	case ir.SShlSat, ir.UShlSat:
		return ir.OpShl, id == ir.SShlSat
	}
	return ir.OpInvalid, false
}

// PicksFirst is the compare under which smin, smax, umin or umax gives its first operand.
func PicksFirst(id ir.Intrinsic) ir.Pred {
	return [...]ir.Pred{ir.SLE, ir.SGE, ir.ULE, ir.UGE}[id-ir.SMin]
}

// IsIntrinsic reports whether Intrinsic evaluates id.
func IsIntrinsic(id ir.Intrinsic) bool { return ir.Abs <= id && id <= ir.UCmp }

// Intrinsic evaluates one lane of an intrinsic from integers to an integer of the given width.
// It fails where the result is poison.
func Intrinsic(id ir.Intrinsic, width int, args ...Int) (Int, bool) {
	x, y := args[0], args[min(1, len(args)-1)]
	switch id {
	case ir.Abs:
		return x.Abs(), y.IsZero() || !x.IsSignedMin()
	case ir.BSwap:
		return x.Reverse(8), true
	case ir.BitReverse:
		return x.Reverse(1), true
	case ir.CtPop:
		return New(width, uint64(x.PopCount())), true
	case ir.Ctlz:
		return New(width, uint64(x.LeadingZeros())), y.IsZero() || !x.IsZero()
	case ir.Cttz:
		return New(width, uint64(x.TrailingZeros())), y.IsZero() || !x.IsZero()
	case ir.FShl, ir.FShr:
		n := args[2].URem(New(width, uint64(width))).Clamp(width)
		if id == ir.FShr {
			n = width - n
		}
		return x.Shl(n).Or(y.LShr(width - n)), true
	case ir.SMin:
		return x.SMin(y), true
	case ir.SMax:
		return x.SMax(y), true
	case ir.UMin:
		return x.UMin(y), true
	case ir.UMax:
		return x.UMax(y), true
	case ir.SCmp, ir.UCmp:
		less := id == ir.SCmp && x.SLT(y) || id == ir.UCmp && x.ULT(y)
		return pick(less, Ones(width), FromBool(!x.Eq(y)).ZExt(width)), true
	}
	op, signed := Arithmetic(id)
	return Saturating(op, signed, x, y), op != ir.OpShl || y.Clamp(width) < width
}
