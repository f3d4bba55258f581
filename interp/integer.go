package interp

import (
	"math/bits"

	"misfold/compiler/ir"
)

// computeNarrow is an integer operation of up to 64 bits. It is not sound if the result is poison,
// or if a division is undefined. An overflow intrinsic gives just its flag.
func computeNarrow(k *operation, x, y, z uint64) (result uint64, sound bool) {
	spare := uint(64-k.width) & 63
	all := ^uint64(0) >> spare
	sx, sy := int64(x<<spare)>>spare, int64(y<<spare)>>spare
	switch k.op {
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		result, unsignedWrap, signedWrap := arithmetic(k.op, x, y, spare)
		return result, (!unsignedWrap || !k.flags.Has(ir.NUW)) && (!signedWrap || !k.flags.Has(ir.NSW))
	case ir.OpUDiv, ir.OpURem:
		if y == 0 {
			return 0, false
		} else if k.op == ir.OpURem {
			return x % y, true
		}
		return x / y, !k.flags.Has(ir.Exact) || x%y == 0
	case ir.OpSDiv, ir.OpSRem:
		if y == 0 || sy == -1 && x == all^all>>1 {
			return 0, false
		} else if k.op == ir.OpSRem {
			return uint64(sx%sy) & all, true
		}
		return uint64(sx/sy) & all, !k.flags.Has(ir.Exact) || sx%sy == 0
	case ir.OpShl:
		result = x << y & all
		return result, y < uint64(k.width) && (!k.flags.Has(ir.NUW) || result>>y == x) &&
			(!k.flags.Has(ir.NSW) || int64(result<<spare)>>spare>>y == sx)
	case ir.OpLShr:
		return x >> y, y < uint64(k.width) && (!k.flags.Has(ir.Exact) || x>>y<<y == x)
	case ir.OpAShr:
		return uint64(sx>>y) & all, y < uint64(k.width) && (!k.flags.Has(ir.Exact) || x>>y<<y == x)
	case ir.OpAnd:
		return x & y, true
	case ir.OpOr:
		return x | y, !k.flags.Has(ir.Disjoint) || x&y == 0
	case ir.OpXor:
		return x ^ y, true
	case ir.OpTrunc:
		result = x & mask(k.to.Bits)
		return result, (!k.flags.Has(ir.NUW) || result == x) && (!k.flags.Has(ir.NSW) || signExtend(result, k.to.Bits) == sx)
	case ir.OpZExt:
		return x, !k.flags.Has(ir.NNeg) || sx >= 0
	case ir.OpSExt:
		return uint64(sx) & mask(k.to.Bits), true
	case ir.OpICmp:
		less := x < y
		if k.pred.IsSigned() {
			less = sx < sy
		}
		return bit(holds(k.pred, less, x == y)), !k.flags.Has(ir.SameSign) || sx^sy >= 0
	}
	return narrowIntrinsic(k, x, y, z)
}

// arithmetic adds, subtracts or multiplies in 64-spare bits.
func arithmetic(op ir.Op, x, y uint64, spare uint) (result uint64, unsignedWrap, signedWrap bool) {
	high := x << spare // with the sign on top, overflow is the machine's
	switch op {
	case ir.OpAdd:
		sum, carry := bits.Add64(high, y<<spare, 0)
		return sum >> spare, carry != 0, int64((sum^high)&(sum^y<<spare)) < 0
	case ir.OpSub:
		diff, borrow := bits.Sub64(high, y<<spare, 0)
		return diff >> spare, borrow != 0, int64((high^y<<spare)&(diff^high)) < 0
	}
	over, product := bits.Mul64(high, y)
	sy := uint64(int64(y<<spare) >> spare)
	signedOver, _ := bits.Mul64(high, sy)
	signedOver -= uint64(int64(high)>>63)&sy + uint64(int64(sy)>>63)&high
	return product >> spare, over != 0, signedOver != uint64(int64(product)>>63)
}

// holds decides an integer predicate from the order of the operands.
func holds(p ir.Pred, less, equal bool) bool {
	switch p {
	case ir.EQ:
		return equal
	case ir.NE:
		return !equal
	case ir.ULT, ir.SLT:
		return less
	case ir.ULE, ir.SLE:
		return less || equal
	case ir.UGT, ir.SGT:
		return !less && !equal
	}
	return !less
}

// underlying gives the operation and the signedness of an overflow or saturating intrinsic.
func underlying(id ir.Intrinsic) (op ir.Op, signed bool) {
	switch id {
	case ir.SAddOverflow, ir.UAddOverflow, ir.SAddSat, ir.UAddSat:
		return ir.OpAdd, id == ir.SAddOverflow || id == ir.SAddSat
	case ir.SSubOverflow, ir.USubOverflow, ir.SSubSat, ir.USubSat:
		return ir.OpSub, id == ir.SSubOverflow || id == ir.SSubSat
	case ir.SShlSat, ir.UShlSat:
		return ir.OpShl, id == ir.SShlSat
	}
	return ir.OpMul, id == ir.SMulOverflow
}

func noWrap(signed bool) ir.Flags {
	if signed {
		return ir.NSW
	}
	return ir.NUW
}

func narrowIntrinsic(k *operation, x, y, z uint64) (result uint64, sound bool) {
	width := uint64(k.width)
	all, sign := mask(k.width), uint64(1)<<(width-1)
	sx, sy := signExtend(x, k.width), signExtend(y, k.width)
	switch k.id {
	case ir.Abs:
		return uint64(max(sx, -sx)) & all, y == 0 || x != sign
	case ir.BSwap:
		return bits.ReverseBytes64(x) >> (64 - width), true
	case ir.BitReverse:
		return bits.Reverse64(x) >> (64 - width), true
	case ir.CtPop:
		return uint64(bits.OnesCount64(x)), true
	case ir.Ctlz:
		return width - uint64(bits.Len64(x)), y == 0 || x != 0
	case ir.Cttz:
		return min(uint64(bits.TrailingZeros64(x)), width), y == 0 || x != 0
	case ir.FShl:
		return (x<<(z%width) | y>>(width-z%width)) & all, true
	case ir.FShr:
		return (x<<(width-z%width) | y>>(z%width)) & all, true
	case ir.SMin:
		return uint64(min(sx, sy)) & all, true
	case ir.SMax:
		return uint64(max(sx, sy)) & all, true
	case ir.UMin:
		return min(x, y), true
	case ir.UMax:
		return max(x, y), true
	case ir.SCmp:
		return (bit(sx > sy) - bit(sx < sy)) & mask(k.to.Bits), true
	case ir.UCmp:
		return (bit(x > y) - bit(x < y)) & mask(k.to.Bits), true
	}
	op, signed := underlying(k.id)
	result, fits := computeNarrow(&operation{op: op, flags: noWrap(signed), width: k.width}, x, y, 0)
	switch {
	case isOverflow(k.id):
		return bit(!fits), true
	case fits:
	case signed: // the first operand's sign says which way it went
		result = sign - bit(sx >= 0)
	case op == ir.OpSub:
		result = 0
	default:
		result = all
	}
	return result, op != ir.OpShl || y < width
}

func isOverflow(id ir.Intrinsic) bool {
	switch id {
	case ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow, ir.SMulOverflow, ir.UMulOverflow:
		return true
	}
	return false
}
