package interp

import (
	"math/big"
	"math/bits"

	"misfold/compiler/ir"
)

// computeWide is computeNarrow for any width.
func (a *alu) computeWide(k *operation, out []Word, in []Value) {
	if a.wide == nil {
		a.wide = new([3]big.Int)
	}
	var operands [3]*big.Int
	for i, arg := range in {
		operands[i] = setToLane(&a.wide[i], arg.Words)
	}
	if result, sound := wideResult(k, operands[0], operands[1], operands[2]); sound {
		setBig(out, result, k.to.Bits)
	} else {
		fill(out, Word{Flags: Poison})
	}
}

func fitsUnsigned(n *big.Int, width int) bool { return n.Sign() >= 0 && n.BitLen() <= width }

func fitsSigned(n *big.Int, width int) bool {
	if n.Sign() < 0 {
		n = new(big.Int).Not(n)
	}
	return n.BitLen() < width
}

func fitsIn(n *big.Int, width int, signed bool) bool {
	return signed && fitsSigned(n, width) || !signed && fitsUnsigned(n, width)
}

// saturate clamps a number to the range of an integer type.
func saturate(n *big.Int, width int, signed bool) *big.Int {
	switch {
	case fitsIn(n, width, signed):
		return n
	case n.Sign() > 0:
		limit := powerOfTwo(width - int(bit(signed)))
		return limit.Sub(limit, big.NewInt(1))
	case signed:
		return new(big.Int).Neg(powerOfTwo(width - 1))
	}
	return new(big.Int)
}

// unbounded is the mathematical result of add, sub, mul or shl.
func unbounded(op ir.Op, x, y *big.Int, width int, signed bool) *big.Int {
	if signed {
		x = toSigned(x, width)
	}
	if op == ir.OpShl {
		return new(big.Int).Lsh(x, uint(y.Uint64()))
	}
	if signed {
		y = toSigned(y, width)
	}
	switch op {
	case ir.OpAdd:
		return new(big.Int).Add(x, y)
	case ir.OpSub:
		return new(big.Int).Sub(x, y)
	}
	return new(big.Int).Mul(x, y)
}

func isShiftAmount(y *big.Int, width int) bool { return y.Cmp(big.NewInt(int64(width))) < 0 }

// wideResult is right modulo the width of the result.
func wideResult(k *operation, x, y, z *big.Int) (result *big.Int, sound bool) {
	width, result := k.width, new(big.Int)
	if k.op.IsShift() && !isShiftAmount(y, width) {
		return nil, false
	}
	switch k.op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		result = unbounded(k.op, x, y, width, false)
		return result, (!k.flags.Has(ir.NUW) || fitsUnsigned(result, width)) &&
			(!k.flags.Has(ir.NSW) || fitsSigned(unbounded(k.op, x, y, width, true), width))
	case ir.OpUDiv, ir.OpURem, ir.OpSDiv, ir.OpSRem:
		return wideDivision(k, x, y)
	case ir.OpLShr, ir.OpAShr:
		sound = !k.flags.Has(ir.Exact) || x.Sign() == 0 || uint64(x.TrailingZeroBits()) >= y.Uint64()
		if k.op == ir.OpAShr {
			x = toSigned(x, width)
		}
		return result.Rsh(x, uint(y.Uint64())), sound
	case ir.OpAnd:
		return result.And(x, y), true
	case ir.OpOr:
		return result.Or(x, y), !k.flags.Has(ir.Disjoint) || new(big.Int).And(x, y).Sign() == 0
	case ir.OpXor:
		return result.Xor(x, y), true
	case ir.OpTrunc:
		return x, (!k.flags.Has(ir.NUW) || fitsUnsigned(x, k.to.Bits)) && (!k.flags.Has(ir.NSW) || fitsSigned(toSigned(x, width), k.to.Bits))
	case ir.OpZExt:
		return x, !k.flags.Has(ir.NNeg) || x.Bit(width-1) == 0
	case ir.OpSExt:
		return toSigned(x, width), true
	case ir.OpICmp:
		order := wideOrder(x, y, width, k.pred.IsSigned())
		return result.SetUint64(bit(holds(k.pred, order < 0, order == 0))), !k.flags.Has(ir.SameSign) || x.Bit(width-1) == y.Bit(width-1)
	}
	return wideIntrinsic(k, x, y, z)
}

func wideOrder(x, y *big.Int, width int, signed bool) int {
	if signed {
		return toSigned(x, width).Cmp(toSigned(y, width))
	}
	return x.Cmp(y)
}

func wideDivision(k *operation, x, y *big.Int) (result *big.Int, sound bool) {
	if y.Sign() == 0 {
		return nil, false
	}
	signed := k.op == ir.OpSDiv || k.op == ir.OpSRem
	if signed {
		x, y = toSigned(x, k.width), toSigned(y, k.width)
	}
	quotient, remainder := new(big.Int).QuoRem(x, y, new(big.Int))
	if sound = fitsIn(quotient, k.width, signed); k.op == ir.OpURem || k.op == ir.OpSRem {
		return remainder, sound
	}
	return quotient, sound && (!k.flags.Has(ir.Exact) || remainder.Sign() == 0)
}

func wideIntrinsic(k *operation, x, y, z *big.Int) (result *big.Int, sound bool) {
	width, result := k.width, new(big.Int)
	switch k.id {
	case ir.Abs:
		result.Abs(toSigned(x, width))
		return result, y.Sign() == 0 || fitsSigned(result, width)
	case ir.BSwap, ir.BitReverse:
		group := 1 + 7*int(bit(k.id == ir.BSwap))
		for i := range width {
			result.SetBit(result, width-group-i/group*group+i%group, x.Bit(i))
		}
		return result, true
	case ir.CtPop:
		ones := 0
		for _, limb := range x.Bits() {
			ones += bits.OnesCount(uint(limb))
		}
		return result.SetInt64(int64(ones)), true
	case ir.Ctlz, ir.Cttz:
		if k.id == ir.Cttz && x.Sign() != 0 {
			return result.SetUint64(uint64(x.TrailingZeroBits())), true
		}
		return result.SetInt64(int64(width - x.BitLen())), y.Sign() == 0 || x.Sign() != 0
	case ir.FShl, ir.FShr:
		amount := uint(result.Mod(z, big.NewInt(int64(width))).Uint64())
		if k.id == ir.FShl {
			amount = uint(width) - amount
		}
		return result.Lsh(x, uint(width)).Or(result, y).Rsh(result, amount), true
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		if less := wideOrder(x, y, width, k.id == ir.SMin || k.id == ir.SMax) < 0; less == (k.id == ir.SMin || k.id == ir.UMin) {
			return x, true
		}
		return y, true
	case ir.SCmp, ir.UCmp:
		return result.SetInt64(int64(wideOrder(x, y, width, k.id == ir.SCmp))), true
	}
	op, signed := underlying(k.id)
	if op == ir.OpShl && !isShiftAmount(y, width) {
		return nil, false
	}
	if result = unbounded(op, x, y, width, signed); isOverflow(k.id) {
		return new(big.Int).SetUint64(bit(!fitsIn(result, width, signed))), true
	}
	return saturate(result, width, signed), true
}
