package dice

import (
	"slices"

	"misfold/compiler/ir"
)

// Families of operations that can stand in for one another: same operands, same result type.
var (
	opFamilies = [][]ir.Op{
		{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpOr, ir.OpXor},
		{ir.OpAnd, ir.OpOr, ir.OpXor},
		{ir.OpShl, ir.OpLShr, ir.OpAShr},
		{ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem},
		{ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv},
		{ir.OpZExt, ir.OpSExt},
		{ir.OpFPToUI, ir.OpFPToSI},
		{ir.OpUIToFP, ir.OpSIToFP},
	}
	intrinsicFamilies = [][]ir.Intrinsic{
		{ir.SMin, ir.SMax, ir.UMin, ir.UMax},
		{ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat},
		{ir.SShlSat, ir.UShlSat},
		{ir.Ctlz, ir.Cttz, ir.Abs},
		{ir.CtPop, ir.BitReverse},
		{ir.FShl, ir.FShr},
		{ir.SCmp, ir.UCmp},
		{ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow, ir.SMulOverflow, ir.UMulOverflow},
		{ir.MinNum, ir.MaxNum, ir.Minimum, ir.Maximum, ir.CopySign},
		{ir.FAbs, ir.Sqrt, ir.Floor, ir.Ceil, ir.FTrunc, ir.Rint, ir.NearbyInt, ir.Round, ir.RoundEven},
		{ir.FPToSISat, ir.FPToUISat},
		{ir.ReduceAdd, ir.ReduceMul, ir.ReduceAnd, ir.ReduceOr, ir.ReduceXor, ir.ReduceSMin, ir.ReduceSMax, ir.ReduceUMin, ir.ReduceUMax},
		{ir.ReduceFMin, ir.ReduceFMax},
		{ir.ReduceFAdd, ir.ReduceFMul},
	}
)

// NearOp is an operation of op's family; it may be op itself.
func (d Dice) NearOp(op ir.Op) ir.Op { return relative(d, opFamilies, op) }

// NearIntrinsic is an intrinsic with id's signature; it may be id itself.
func (d Dice) NearIntrinsic(id ir.Intrinsic) ir.Intrinsic { return relative(d, intrinsicFamilies, id) }

func relative[T comparable](d Dice, families [][]T, member T) T {
	kin := member
	for _, family := range families {
		if slices.Contains(family, member) && (kin == member || d.Flip()) {
			kin = Pick(d, family...)
		}
	}
	return kin
}

// Pred is a predicate for comparing values of type t.
func (d Dice) Pred(t *ir.Type) ir.Pred {
	switch {
	case t.Scalar().IsFloat() && d.Percent(2):
		return Pick(d, ir.FFalse, ir.FTrue)
	case t.Scalar().IsFloat():
		return ir.Pred(d.Between(int(ir.FOEQ), int(ir.FUNE)))
	case d.Flip():
		return Pick(d, ir.EQ, ir.EQ, ir.NE, ir.ULT, ir.UGT, ir.SLT, ir.SGT) // the canonical forms, which most rules expect
	}
	return ir.Pred(d.Between(int(ir.EQ), int(ir.SLE)))
}

// NearPred is p inverted, swapped, or changed in strictness, signedness or ordering.
func (d Dice) NearPred(p ir.Pred) ir.Pred {
	if p.IsFloat() {
		return Pick(d, p.Inverse(), p.Swapped(), p^ir.FOEQ, p^ir.FUNO)
	}
	if p.IsEquality() {
		return Pick(d, p.Inverse(), p.Inverse(), d.Pred(ir.I8))
	}
	otherSign := p.Signed()
	if p.IsSigned() {
		otherSign = p.Unsigned()
	}
	return Pick(d, p.Inverse(), p.Swapped(), p.Inverse().Swapped(), otherSign)
}

// AllowedFlags are the flags about values that v may carry.
func AllowedFlags(v *ir.Value) ir.Flags {
	allowed := v.Op.AllowedFlags() & (ir.PoisonFlags | ir.FastMath)
	if v.Op != ir.OpFCmp && !v.Type.Scalar().IsFloat() {
		allowed &^= ir.FastMath
	}
	return allowed
}

// SomeFlags is a subset of the given flags, each kept half of the time.
func (d Dice) SomeFlags(among ir.Flags) ir.Flags { return among & ir.Flags(d.Bits(16)) }

// Mask is a shuffle mask of the given length over two vectors of n lanes each. Most have one of the shapes
// that instruction sets offer, some with a lane out of line.
func (d Dice) Mask(length, n int) []int {
	k, group := d.Below(n), Pick(d, 2, 2, 4)
	shape, order := d.Below(12), d.Bits(8)
	mask := make([]int, length)
	for i := range mask {
		switch shape {
		case 0: // splat
			mask[i] = k
		case 1: // blend
			mask[i] = i%n + n*d.Below(2)
		case 2: // slide, or take a part
			mask[i] = i + k
		case 3: // reverse
			mask[i] = n - 1 - i%n
		case 4: // interleave
			mask[i] = i/2 + i%2*n + k%2*(n/2)
		case 5: // take the even or the odd lanes
			mask[i] = 2*i + k%2
		case 6: // concatenate, or take a half
			mask[i] = i + k%2*(n/2)
		case 7: // spread out, as an extension does
			if mask[i] = n + i%n; i%group == 0 {
				mask[i] = i / group
			}
		case 8: // move whole groups
			mask[i] = int(order>>(i/group%4*2)&3)*group%n + i%group
		case 9: // permute within each group
			mask[i] = (i/group*group + int(order>>(i%group*2)&3)%group) % n
		case 10:
			mask[i] = d.Below(n)
		default:
			mask[i] = d.Below(2 * n)
		}
		mask[i] %= 2 * n
	}
	if d.Percent(15) {
		mask[d.Below(length)] = d.Below(2 * n)
	}
	return mask
}
