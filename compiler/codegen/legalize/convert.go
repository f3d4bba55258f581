package legalize

import (
	"math"

	"misfold/compiler/ir"
)

// format is the layout of an IEEE float.
type format struct{ fraction, bias int }

func formatOf(t *ir.Type) format {
	fraction := t.MantissaBits()
	return format{fraction, 1<<(t.Bits-fraction-2) - 1}
}

func (f format) infinity() uint64 { return uint64(2*f.bias+1) << f.fraction }
func (f format) quietNaN() uint64 { return f.infinity() | 1<<(f.fraction-1) }

func (b *builder) isLegalFloat(t *ir.Type) bool {
	return t == ir.Float || t == ir.Double || t == ir.Half && b.rules.Half
}

// convertFloat is fpext or fptrunc.
func (e *expander) convertFloat(x *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case x.Type == t:
		return x
	case !e.isLegalFloat(x.Type):
		return e.convertFloat(e.widenShort(x), t)
	case !e.isLegalFloat(t):
		return e.narrowToShort(x, t)
	case x.Type.Bits < t.Bits:
		return e.emit(ir.OpFPExt, t, x)
	}
	return e.emit(ir.OpFPTrunc, t, x)
}

// widenShort turns a half or a bfloat into a float.
func (e *expander) widenShort(x *ir.Value) *ir.Value {
	encoding := e.zext(e.bitsOf(x), ir.I32)
	if x.Type == ir.BFloat {
		return e.reinterpret(e.shl(encoding, 16), ir.Float)
	}
	from, to := formatOf(ir.Half), formatOf(ir.Float)
	size := e.and(encoding, lowBits(ir.I32, 15))
	moved := e.shl(size, to.fraction-from.fraction)
	// One multiplication both changes the bias and normalises a subnormal.
	finite := e.bitsOf(e.fmul(e.reinterpret(moved, ir.Float), float(ir.Float, math.Ldexp(1, to.bias-from.bias))))
	special := e.or(moved, ir.ConstBits(ir.I32, to.infinity()))
	result := e.choose(e.cmp(ir.ULT, size, ir.ConstBits(ir.I32, from.infinity())), finite, special)
	return e.reinterpret(e.or(result, e.shl(e.xor(encoding, size), 16)), ir.Float)
}

// narrowToShort rounds a float or a double to a half or a bfloat, in one step.
func (e *expander) narrowToShort(x *ir.Value, t *ir.Type) *ir.Value {
	from, to, encoding := formatOf(x.Type), formatOf(t), e.bitsOf(x)
	constant := func(n uint64) *ir.Value { return ir.ConstBits(encoding.Type, n) }
	power := func(exponent int) *ir.Value { return constant(uint64(from.bias+exponent) << from.fraction) }
	size := e.and(encoding, maxSigned(encoding.Type))
	result := e.trunc(e.roundToEven(e.sub(size, power(-to.bias)), from.fraction-to.fraction), ir.I32)
	if from.bias != to.bias {
		// Adding a number whose last place is the least subnormal leaves the rounded subnormal in the low bits.
		pusher := e.reinterpret(power(1-to.bias-to.fraction+from.fraction), x.Type)
		subnormal := e.trunc(e.bitsOf(e.fadd(e.reinterpret(size, x.Type), pusher)), ir.I32)
		result = e.choose(e.cmp(ir.ULT, size, power(1-to.bias)), subnormal, result)
		result = e.choose(e.cmp(ir.ULT, size, power(to.bias+1)), result, ir.ConstBits(ir.I32, to.infinity()))
	}
	result = e.choose(e.isNaN(x), ir.ConstBits(ir.I32, to.quietNaN()), result)
	sign := e.and(e.trunc(e.lshr(encoding, x.Type.Bits-16), ir.I32), bit(ir.I32, 15))
	return e.reinterpret(e.trunc(e.or(result, sign), ir.I16), t)
}

// roundToEven shifts right by n, to the nearest and ties to even. The top bit of x must be clear.
func (e *expander) roundToEven(x *ir.Value, n int) *ir.Value {
	odd := e.and(e.lshr(x, n), number(x.Type, 1))
	return e.lshr(e.add(e.add(x, lowBits(x.Type, n-1)), odd), n)
}

// floatToInt is fptosi or fptoui.
func (e *expander) floatToInt(x *ir.Value, t *ir.Type, signed bool) *ir.Value {
	x = e.computable(x)
	container := e.container(t.Bits)
	switch {
	case t.Bits > container.Bits:
		return e.decode(x, t, signed)
	case signed || t != container:
		return e.trunc(e.emit(ir.OpFPToSI, container, x), t)
	case e.selects(Operation{Op: ir.OpFPToUI, Type: t, From: x.Type}):
		return e.emit(ir.OpFPToUI, t, x)
	case t != e.word:
		return e.trunc(e.emit(ir.OpFPToSI, e.word, x), t)
	}
	half := float(x.Type, math.Ldexp(1, t.Bits-1))
	large := e.cmp(ir.FOGE, x, half)
	return e.xor(e.emit(ir.OpFPToSI, t, e.choose(large, e.fsub(x, half), x)), e.shl(e.zext(large, t), t.Bits-1))
}

// decode converts a float to an integer wider than a word, in integer operations.
func (e *expander) decode(x *ir.Value, t *ir.Type, signed bool) *ir.Value {
	f, encoding := formatOf(x.Type), e.bitsOf(x)
	own := encoding.Type
	significand := e.or(e.and(encoding, lowBits(own, f.fraction)), bit(own, f.fraction))
	exponent := e.and(e.trunc(e.lshr(encoding, f.fraction), ir.I32), number(ir.I32, 2*f.bias+1))
	up := e.sub(exponent, number(ir.I32, f.bias+f.fraction))
	down := e.intrinsic(ir.UMin, ir.I32, e.neg(up), number(ir.I32, own.Bits-1))
	size := e.choose(e.isNegative(up),
		e.zext(e.binary(ir.OpLShr, significand, e.zext(down, own)), t),
		e.binary(ir.OpShl, e.zext(significand, t), e.zext(up, t)))
	if signed {
		return e.negateIf(e.sext(e.signs(encoding), t), size)
	}
	return size
}

func (e *expander) floatToIntSaturating(x *ir.Value, t *ir.Type, signed bool) *ir.Value {
	x = e.computable(x)
	least, most, low, high := number(t, 0), number(t, -1), 0.0, math.Ldexp(1, t.Bits)
	if signed {
		least, most, high = signBit(t), maxSigned(t), math.Ldexp(1, t.Bits-1)
		low = -high
	}
	result := e.choose(e.cmp(ir.FOGE, x, float(x.Type, high)), most, e.floatToInt(x, t, signed))
	result = e.choose(e.cmp(ir.FOLE, x, float(x.Type, low)), least, result)
	return e.choose(e.isNaN(x), number(t, 0), result)
}

// intToFloat is sitofp or uitofp.
func (e *expander) intToFloat(x *ir.Value, t *ir.Type, signed bool) *ir.Value {
	from, container := x.Type, e.container(x.Type.Bits)
	switch {
	case from.Bits > container.Bits, t == ir.BFloat && from.Bits > 32:
		return e.encode(x, t, signed)
	case t == ir.BFloat:
		return e.convertFloat(e.intToFloat(x, ir.Double, signed), t)
	case t == ir.Half: // what float has to round is too large for half anyway
		return e.convertFloat(e.intToFloat(x, ir.Float, signed), t)
	case signed || from != container:
		return e.emit(ir.OpSIToFP, t, e.resize(extension(signed), x, container))
	case e.selects(Operation{Op: ir.OpUIToFP, Type: t, From: from}):
		return e.emit(ir.OpUIToFP, t, x)
	case from != e.word:
		return e.emit(ir.OpSIToFP, t, e.zext(x, e.word))
	}
	large := e.isNegative(x)
	if t.MantissaBits() > from.Bits {
		return e.fadd(e.emit(ir.OpSIToFP, t, x), e.choose(large, float(t, math.Ldexp(1, from.Bits)), float(t, 0)))
	}
	halved := e.or(e.lshr(x, 1), e.and(x, number(from, 1))) // the lost bit still counts in the rounding
	converted := e.emit(ir.OpSIToFP, t, e.choose(large, halved, x))
	return e.choose(large, e.fadd(converted, converted), converted)
}

// encode converts an integer to a float in integer operations.
func (e *expander) encode(x *ir.Value, t *ir.Type, signed bool) *ir.Value {
	f, own := formatOf(t), ir.Int(max(t.Bits, 32))
	wide := e.padded(ir.Int(max(x.Type.Bits, own.Bits)))
	x = e.resize(extension(signed), x, wide)
	size, signs := x, number(wide, 0)
	if signed {
		signs = e.signs(x)
		size = e.negateIf(signs, x)
	}
	zeros := e.unary(ir.Ctlz, size)
	normal := e.binary(ir.OpShl, size, zeros)
	dropped := wide.Bits - own.Bits + 1
	sticky := e.zext(e.isNonZero(e.and(normal, lowBits(wide, dropped))), own)
	significand := e.roundToEven(e.or(e.trunc(e.lshr(normal, dropped), own), sticky), own.Bits-2-f.fraction)
	exponent := e.sub(number(ir.I32, wide.Bits-1), e.trunc(zeros, ir.I32))
	// The leading one of the significand, and any carry of its rounding, add to the exponent.
	result := e.add(e.shl(e.zext(e.add(exponent, number(ir.I32, f.bias-1)), own), f.fraction), significand)
	if wide.Bits-1 > f.bias {
		result = e.choose(e.cmp(ir.SGT, exponent, number(ir.I32, f.bias)), ir.ConstBits(own, f.infinity()), result)
	}
	result = e.or(result, e.and(e.trunc(signs, own), bit(own, t.Bits-1)))
	return e.reinterpret(e.trunc(e.choose(e.isZero(x), number(own, 0), result), ir.Int(t.Bits)), t)
}
