package legalize

import "misfold/compiler/ir"

// integerIntrinsic expands an intrinsic on integers of any width.
func (e *expander) integerIntrinsic(id ir.Intrinsic, t *ir.Type, args []*ir.Value) *ir.Value {
	x := args[0]
	switch id {
	case ir.Abs:
		return e.negateIf(e.signs(x), x)
	case ir.BSwap, ir.BitReverse:
		return e.reverse(id, x)
	case ir.CtPop:
		return e.countOnes(x)
	case ir.Ctlz, ir.Cttz:
		return e.countZeros(id, x)
	case ir.FShl, ir.FShr:
		return e.funnelShift(id, x, args[1], args[2])
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		return e.choose(e.cmp(choosingPred(id), x, args[1]), x, args[1])
	case ir.SCmp:
		return e.sub(e.zext(e.cmp(ir.SGT, x, args[1]), t), e.zext(e.cmp(ir.SLT, x, args[1]), t))
	case ir.UCmp:
		return e.sub(e.zext(e.cmp(ir.UGT, x, args[1]), t), e.zext(e.cmp(ir.ULT, x, args[1]), t))
	case ir.SMulHigh, ir.UMulHigh:
		return e.mulHigh(id == ir.SMulHigh, x, args[1])
	}
	return e.saturate(id, x, args[1])
}

// choosingPred holds where a minimum or a maximum is its first operand.
func choosingPred(id ir.Intrinsic) ir.Pred {
	return [...]ir.Pred{ir.SLT, ir.SGT, ir.ULT, ir.UGT}[id-ir.SMin]
}

func (e *expander) unary(id ir.Intrinsic, x *ir.Value) *ir.Value { return e.intrinsic(id, x.Type, x) }

// clamp brings a signed integer within bounds.
func (e *expander) clamp(x, low, high *ir.Value) *ir.Value {
	return e.intrinsic(ir.SMax, x.Type, e.intrinsic(ir.SMin, x.Type, x, high), low)
}

func repeatedByte(t *ir.Type, b uint64) *ir.Value { return ir.ConstBits(t, b*0x0101010101010101) }

// padded is the legal integer, or the whole number of words, that holds t.
func (b *builder) padded(t *ir.Type) *ir.Type {
	piece := b.container(t.Bits).Bits
	return ir.Int(ceilDiv(t.Bits, piece) * piece)
}

// words cuts an integer of a padded type into legal ones.
func (e *expander) words(x *ir.Value) []*ir.Value {
	piece := e.container(x.Type.Bits)
	return e.cut(x, piece, x.Type.Bits/piece.Bits)
}

// reverse is bswap or bitreverse.
func (e *expander) reverse(id ir.Intrinsic, x *ir.Value) *ir.Value {
	t := x.Type
	if !e.isLegalInt(t) {
		padded := e.padded(t)
		words := e.words(e.zext(x, padded))
		reversed := e.generate(len(words), func(i int) *ir.Value { return e.unary(id, words[len(words)-1-i]) })
		return e.trunc(e.lshr(e.join(reversed, padded), padded.Bits-t.Bits), t)
	}
	first, end := 8, t.Bits
	if id == ir.BitReverse {
		x, first, end = e.unary(ir.BSwap, x), 1, 8
	}
	for n := first; n < end; n *= 2 { // swap neighbouring fields of n bits
		even := ir.ConstBits(t, ^uint64(0)/(1<<n+1))
		x = e.or(e.shl(e.and(x, even), n), e.and(e.lshr(x, n), even))
	}
	return x
}

func (e *expander) countOnes(x *ir.Value) *ir.Value {
	t := x.Type
	if !e.isLegalInt(t) {
		sum := number(e.container(t.Bits), 0)
		for _, word := range e.words(e.zext(x, e.padded(t))) {
			sum = e.add(sum, e.unary(ir.CtPop, word))
		}
		return e.zext(sum, t)
	}
	x = e.sub(x, e.and(e.lshr(x, 1), repeatedByte(t, 0x55)))
	x = e.add(e.and(x, repeatedByte(t, 0x33)), e.and(e.lshr(x, 2), repeatedByte(t, 0x33)))
	x = e.and(e.add(x, e.lshr(x, 4)), repeatedByte(t, 0x0f))
	return e.lshr(e.mul(x, repeatedByte(t, 1)), t.Bits-8)
}

// countZeros is ctlz or cttz, defined for zero.
func (e *expander) countZeros(id ir.Intrinsic, x *ir.Value) *ir.Value {
	t := x.Type
	switch {
	case !e.isLegalInt(t):
		return e.zext(e.countZerosByWord(id, x), t)
	case id == ir.Ctlz:
		for n := 1; n < t.Bits; n *= 2 {
			x = e.or(x, e.lshr(x, n))
		}
		return e.unary(ir.CtPop, e.not(x))
	}
	below := e.and(e.not(x), e.sub(x, number(t, 1)))
	if e.hasIntrinsic(ir.Ctlz, t, below) && !e.hasIntrinsic(ir.CtPop, t, below) {
		return e.sub(number(t, t.Bits), e.unary(ir.Ctlz, below))
	}
	return e.unary(ir.CtPop, below)
}

func (e *expander) countZerosByWord(id ir.Intrinsic, x *ir.Value) *ir.Value {
	width, padded := x.Type.Bits, e.padded(x.Type)
	x, padding := e.zext(x, padded), padded.Bits-width
	if id == ir.Cttz && padding > 0 {
		x, padding = e.or(x, bit(padded, width)), 0
	}
	words := e.words(x)
	var count *ir.Value
	for i, word := range words { // from the word that matters least
		if id == ir.Cttz {
			word = words[len(words)-1-i]
		}
		here := e.add(e.unary(id, word), number(word.Type, (len(words)-1-i)*word.Type.Bits-padding))
		if i > 0 {
			here = e.choose(e.isZero(word), count, here)
		}
		count = here
	}
	return count
}

func (e *expander) funnelShift(id ir.Intrinsic, x, y, amount *ir.Value) *ir.Value {
	t, width := x.Type, x.Type.Bits
	if opposite := ir.FShl + ir.FShr - id; x == y && e.hasIntrinsic(opposite, t, x, y, amount) {
		return e.native(opposite, t, x, y, e.neg(amount))
	}
	switch {
	case amount.Op == ir.OpInt && amount.FitsUint64():
		amount = number(t, int(amount.Bits%uint64(width)))
	case isPowerOfTwo(width):
		amount = e.and(amount, number(t, width-1))
	default:
		amount = e.divide(ir.OpURem, amount, number(t, width))
	}
	rest := e.sub(number(t, width-1), amount) // one short, so that it never is the width
	switch {
	case width == 1 || amount.IsZero():
		return [...]*ir.Value{x, y}[id-ir.FShl]
	case amount.Op == ir.OpInt && id == ir.FShl:
		return e.or(e.shl(x, int(amount.Bits)), e.lshr(y, width-int(amount.Bits)))
	case amount.Op == ir.OpInt:
		return e.or(e.shl(x, width-int(amount.Bits)), e.lshr(y, int(amount.Bits)))
	case id == ir.FShl:
		return e.or(e.binary(ir.OpShl, x, amount), e.binary(ir.OpLShr, e.lshr(y, 1), rest))
	}
	return e.or(e.binary(ir.OpShl, e.shl(x, 1), rest), e.binary(ir.OpLShr, y, amount))
}

// mulHigh is the high half of a product.
func (b *builder) mulHigh(signed bool, x, y *ir.Value) *ir.Value {
	t := x.Type
	switch {
	case x.IsZero() || y.IsZero():
		return ir.Zero(t)
	case t != b.word && !t.IsVector():
		return b.trunc(b.lshr(b.fullProduct(signed, x, y), t.Bits), t)
	case signed:
		return b.native(ir.SMulHigh, t, x, y)
	}
	return b.native(ir.UMulHigh, t, x, y)
}

// fullProduct multiplies in a type so wide that nothing is lost.
func (b *builder) fullProduct(signed bool, x, y *ir.Value) *ir.Value {
	if x.Type.Bits > maxInlineProduct*b.word.Bits {
		b.refuse("the overflow of a product of " + x.Type.String())
	}
	wide := b.padded(ir.Int(2 * x.Type.Bits))
	return b.mul(b.resize(extension(signed), x, wide), b.resize(extension(signed), y, wide))
}

func (e *expander) withOverflow(id ir.Intrinsic, x, y *ir.Value) (result, overflow *ir.Value) {
	switch id {
	case ir.UAddOverflow:
		result = e.add(x, y)
		return result, e.cmp(ir.ULT, result, x)
	case ir.USubOverflow:
		return e.sub(x, y), e.cmp(ir.ULT, x, y)
	case ir.SAddOverflow:
		result = e.add(x, y)
		return result, e.isNegative(e.and(e.xor(x, result), e.xor(y, result)))
	case ir.SSubOverflow:
		result = e.sub(x, y)
		return result, e.isNegative(e.and(e.xor(x, result), e.xor(x, y)))
	}
	signed := id == ir.SMulOverflow
	if x.Type != e.word {
		product := e.fullProduct(signed, x, y)
		result = e.trunc(product, x.Type)
		return result, e.cmp(ir.NE, product, e.resize(extension(signed), result, product.Type))
	}
	result = e.mul(x, y)
	if signed {
		return result, e.cmp(ir.NE, e.mulHigh(true, x, y), e.signs(result))
	}
	return result, e.isNonZero(e.mulHigh(false, x, y))
}

func (e *expander) saturate(id ir.Intrinsic, x, y *ir.Value) *ir.Value {
	if t := x.Type; t.Bits < 32 && (id == ir.SAddSat || id == ir.SSubSat) { // a register holds the true result
		if x, y = e.sext(x, ir.I32), e.sext(y, ir.I32); id == ir.SAddSat {
			x = e.add(x, y)
		} else {
			x = e.sub(x, y)
		}
		return e.trunc(e.clamp(x, e.sext(signBit(t), ir.I32), lowBits(ir.I32, t.Bits-1)), t)
	}
	var result, overflow *ir.Value
	switch id {
	case ir.UAddSat:
		result, overflow = e.withOverflow(ir.UAddOverflow, x, y)
		return e.choose(overflow, number(x.Type, -1), result)
	case ir.USubSat:
		result, overflow = e.withOverflow(ir.USubOverflow, x, y)
		return e.choose(overflow, number(x.Type, 0), result)
	case ir.UShlSat:
		result = e.binary(ir.OpShl, x, y)
		return e.choose(e.cmp(ir.NE, e.binary(ir.OpLShr, result, y), x), number(x.Type, -1), result)
	case ir.SAddSat:
		result, overflow = e.withOverflow(ir.SAddOverflow, x, y)
	case ir.SSubSat:
		result, overflow = e.withOverflow(ir.SSubOverflow, x, y)
	case ir.SShlSat:
		result = e.binary(ir.OpShl, x, y)
		overflow = e.cmp(ir.NE, e.binary(ir.OpAShr, result, y), x)
	default:
		e.refuse("the intrinsic " + id.String() + " on integers")
	}
	return e.choose(overflow, e.xor(e.signs(x), maxSigned(x.Type)), result) // it overflows to the side of x
}
