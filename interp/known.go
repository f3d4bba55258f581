package interp

import (
	"math/bits"

	"misfold/compiler/ir"
)

// known is an operation on operands with too many unknown bits to try them all.
// Where there is no rule, the whole result is unknown.
func (a *alu) known(k *operation, out []Word, in []Value) {
	switch {
	case k.from.IsFloat():
		a.knownFloat(k, out, in)
	case k.op == ir.OpAnd || k.op == ir.OpOr || k.op == ir.OpXor:
		knownBitwise(k, out, in[0].Words, in[1].Words)
	case k.movesBits(in):
		a.moveBits(k, out, in)
	case k.width > 64 || len(out) > 1 || k.to.IsFloat():
		setUnknown(out, k.to.Bits, k.possiblePoison(in))
	default:
		y := in[len(in)-1].Words[0]
		out[0] = knownNarrow(k, in[0].Words[0], y)
		out[0].Flags = k.possiblePoison(in)
	}
}

// possiblePoison is MaybePoison if some operands make an integer operation poison.
func (k *operation) possiblePoison(in []Value) Flags {
	y := in[len(in)-1].Words
	switch {
	case k.op.IsShift() || k.id == ir.SShlSat || k.id == ir.UShlSat:
		if len(y) > 1 || y[0].Bits|y[0].Unknown >= uint64(k.width) {
			return MaybePoison
		}
	case k.id == ir.Abs || k.id == ir.Ctlz || k.id == ir.Cttz:
		return when(y[0].Bits != 0, MaybePoison)
	}
	return when(k.flags.Has(ir.PoisonFlags), MaybePoison)
}

func knownBitwise(k *operation, out, xs, ys []Word) {
	var flags Flags
	for i, x := range xs {
		y := ys[i]
		both := (x.Bits | x.Unknown) & (y.Bits | y.Unknown)
		switch k.op {
		case ir.OpAnd:
			out[i] = Word{Bits: x.Bits & y.Bits, Unknown: both &^ (x.Bits & y.Bits)}
		case ir.OpOr:
			out[i] = Word{Bits: x.Bits | y.Bits, Unknown: (x.Unknown | y.Unknown) &^ (x.Bits | y.Bits)}
		default:
			out[i] = Word{Bits: (x.Bits ^ y.Bits) &^ (x.Unknown | y.Unknown), Unknown: x.Unknown | y.Unknown}
		}
		if both != 0 && k.flags.Has(ir.Disjoint) {
			flags = MaybePoison
		}
	}
	setFlags(out, flags)
}

// movesBits reports whether each bit of the result is a fixed bit of an operand, or zero.
func (k *operation) movesBits(in []Value) bool {
	if k.op.IsShift() || k.id == ir.FShl || k.id == ir.FShr {
		return !in[len(in)-1].hasUnknownBits()
	}
	return k.op == ir.OpTrunc || k.op == ir.OpZExt || k.op == ir.OpSExt || k.id == ir.BSwap || k.id == ir.BitReverse
}

// moveBits sends the mask of unknown bits the same way as the bits.
func (a *alu) moveBits(k *operation, out []Word, in []Value) {
	if a.compute(k, out, in); out[0].Flags&Poison != 0 && !k.flags.Has(ir.NSW) {
		return
	}
	bare, moved := *k, a.temporary(Value{Words: out}).Words
	bare.flags = 0
	if a.compute(&bare, out, in); out[0].Flags&Poison != 0 {
		return
	}
	for _, arg := range in[:max(len(in)-1, 1)] {
		for i := range arg.Words {
			arg.Words[i].Bits = arg.Words[i].Unknown
		}
	}
	a.compute(k, moved, in)
	doubt := k.flags.Has(ir.NSW) || moved[0].Flags&Poison != 0
	a.compute(&bare, moved, in)
	for i := range out {
		out[i].Unknown = moved[i].Bits
	}
	setFlags(out, when(doubt, MaybePoison))
}

// addKnown is x + y + carry.
func addKnown(x, y Word, carry uint64, width int) Word {
	low := x.Bits + y.Bits + carry
	unknown := (low ^ (low + x.Unknown + y.Unknown) | x.Unknown | y.Unknown) & mask(width)
	return Word{Bits: low &^ unknown & mask(width), Unknown: unknown}
}

// atMost covers the numbers up to a limit.
func atMost(limit uint64) Word { return Word{Unknown: mask(bits.Len64(limit))} }

func knownNarrow(k *operation, x, y Word) Word {
	all := mask(k.width)
	xMax, yMax := x.Bits|x.Unknown, y.Bits|y.Unknown
	switch {
	case k.op == ir.OpAdd:
		return addKnown(x, y, 0, k.width)
	case k.op == ir.OpSub:
		return addKnown(x, Word{Bits: ^yMax & all, Unknown: y.Unknown}, 1, k.width)
	case k.op == ir.OpMul:
		low := min(bits.TrailingZeros64(x.Unknown)+bits.TrailingZeros64(yMax), bits.TrailingZeros64(y.Unknown)+bits.TrailingZeros64(xMax))
		return Word{Bits: x.Bits * y.Bits & mask(low) & all, Unknown: all &^ mask(low)}
	case k.op == ir.OpURem && y.Unknown == 0 && bits.OnesCount64(y.Bits) == 1:
		return Word{Bits: x.Bits & (y.Bits - 1), Unknown: x.Unknown & (y.Bits - 1)}
	case k.op == ir.OpURem:
		return atMost(min(xMax, yMax-1))
	case k.op == ir.OpUDiv:
		return atMost(xMax / max(y.Bits, 1))
	case k.op == ir.OpLShr:
		return atMost(xMax)
	case k.op == ir.OpICmp:
		return knownCompare(k.pred, x, y, k.width)
	case k.id == ir.UMin:
		return atMost(min(xMax, yMax))
	case k.id == ir.CtPop || k.id == ir.Ctlz || k.id == ir.Cttz:
		return atMost(uint64(k.width))
	}
	return Word{Unknown: mask(k.to.Bits)}
}

// span is the lowest and highest value of a word. Signed ones are biased, so that they order as unsigned.
func span(w Word, width int, signed bool) (low, high uint64) {
	sign := bit(signed) << (width - 1)
	low = (w.Bits ^ sign) &^ w.Unknown
	high = low | w.Unknown
	if w.Flags&NonZero != 0 && w.Unknown&sign == 0 {
		low |= w.Unknown & -w.Unknown
	}
	return low, high
}

func knownCompare(p ir.Pred, x, y Word, width int) Word {
	xLow, xHigh := span(x, width, p.IsSigned())
	yLow, yHigh := span(y, width, p.IsSigned())
	mayEqual := (x.Bits^y.Bits)&^(x.Unknown|y.Unknown) == 0 && xLow <= yHigh && yLow <= xHigh
	var possible [2]bool
	if xLow < yHigh {
		possible[bit(holds(p, true, false))] = true
	}
	if xHigh > yLow {
		possible[bit(holds(p, false, false))] = true
	}
	if mayEqual {
		possible[bit(holds(p, false, true))] = true
	}
	return Word{Bits: bit(!possible[0]), Unknown: bit(possible[0] && possible[1])}
}
