package legalize

import (
	"math"
	"strings"

	"misfold/compiler/ir"
)

func isShortFloat(t *ir.Type) bool { return t == ir.Half || t == ir.BFloat }

// computable is a float in a type that has arithmetic. For half and bfloat that is float,
// which is so much wider that rounding a sum, product, quotient or root twice does no harm.
func (e *expander) computable(x *ir.Value) *ir.Value {
	if isShortFloat(x.Type) {
		return e.convertFloat(x, ir.Float)
	}
	return x
}

func (e *expander) floatBinary(op ir.Op, x, y *ir.Value) *ir.Value {
	t := x.Type
	x, y = e.computable(x), e.computable(y)
	if op == ir.OpFRem {
		return e.convertFloat(e.libm("fmod", x, y), t)
	}
	return e.convertFloat(e.emit(op, x.Type, x, y), t)
}

func (e *expander) fadd(x, y *ir.Value) *ir.Value { return e.floatBinary(ir.OpFAdd, x, y) }
func (e *expander) fsub(x, y *ir.Value) *ir.Value { return e.floatBinary(ir.OpFSub, x, y) }
func (e *expander) fmul(x, y *ir.Value) *ir.Value { return e.floatBinary(ir.OpFMul, x, y) }
func (e *expander) isNaN(x *ir.Value) *ir.Value   { return e.cmp(ir.FUNO, x, x) }

func (e *expander) floatCompare(pred ir.Pred, x, y *ir.Value) *ir.Value {
	if pred == ir.FFalse || pred == ir.FTrue {
		return ir.Bool(pred == ir.FTrue)
	}
	x, y = e.computable(x), e.computable(y)
	switch {
	case pred != ir.FONE && pred != ir.FUEQ, e.selects(Operation{Op: ir.OpFCmp, Pred: pred, Type: x.Type, From: x.Type}):
		return e.cmp(pred, x, y)
	case pred == ir.FONE:
		return e.or(e.cmp(ir.FOLT, x, y), e.cmp(ir.FOGT, x, y))
	}
	return e.and(e.cmp(ir.FULE, x, y), e.cmp(ir.FUGE, x, y))
}

// libm calls the C library's function for the type of the first argument.
func (e *expander) libm(name string, args ...*ir.Value) *ir.Value {
	if args[0].Type == ir.Float {
		name += "f"
	}
	return e.libcall(name, args[0].Type, args...)
}

// floatIntrinsic expands an intrinsic whose first operand is a float.
func (e *expander) floatIntrinsic(id ir.Intrinsic, t *ir.Type, args []*ir.Value) *ir.Value {
	x := args[0]
	switch id {
	case ir.FAbs, ir.CopySign:
		return e.signByBits(ir.Int(t.Bits), args)
	case ir.IsFPClass:
		return e.isClass(x, ir.FPClass(args[1].Bits))
	case ir.FPToSISat, ir.FPToUISat:
		return e.floatToIntSaturating(x, t, id == ir.FPToSISat)
	case ir.LRound, ir.LLRound:
		return e.floatToInt(e.unary(ir.Round, e.computable(x)), t, true)
	case ir.LRint, ir.LLRint:
		return e.floatToInt(e.unary(ir.Rint, e.computable(x)), t, true)
	case ir.FMulAdd:
		if e.hasIntrinsic(ir.FMA, t, args...) {
			return e.native(ir.FMA, t, args...)
		}
		return e.fadd(e.fmul(x, args[1]), args[2])
	case ir.LdExp:
		if isShortFloat(t) { // exact in double, so that it is rounded once
			x = e.convertFloat(x, ir.Double)
		}
		return e.convertFloat(e.libm("ldexp", x, e.clampToInt(args[1])), t)
	}
	switch {
	case !isShortFloat(t):
		return e.floatFunction(id, args)
	case id == ir.FMA:
		return e.shortFMA(x, args[1], args[2])
	}
	return e.convertFloat(e.intrinsic(id, ir.Float, e.each(args, e.computable)...), t)
}

// floatFunction expands an intrinsic from floats or doubles to their own type.
func (e *expander) floatFunction(id ir.Intrinsic, args []*ir.Value) *ir.Value {
	x := args[0]
	switch id {
	case ir.Canonicalize:
		return e.fmul(x, float(x.Type, 1))
	case ir.Floor, ir.Ceil, ir.FTrunc, ir.Rint, ir.NearbyInt, ir.Round, ir.RoundEven:
		return e.roundToInteger(id, x)
	case ir.MinNum, ir.MaxNum, ir.Minimum, ir.Maximum, ir.MinimumNum, ir.MaximumNum:
		return e.floatExtreme(id, x, args[1])
	case ir.PowI:
		if x.Type == ir.Float {
			return e.libcall("__powisf2", x.Type, x, e.clampToInt(args[1]))
		}
		return e.libcall("__powidf2", x.Type, x, e.clampToInt(args[1]))
	}
	return e.libm(strings.TrimPrefix(id.String(), "llvm."), args...)
}

// clampToInt is the i32 nearest to a signed integer.
func (e *expander) clampToInt(n *ir.Value) *ir.Value {
	if t := n.Type; t.Bits > 32 {
		n = e.clamp(n, number(t, math.MinInt32), number(t, math.MaxInt32))
	}
	return e.sext(n, ir.I32)
}

// signByBits is fabs of one operand or copysign of two, done in the integer type of their size.
func (e *expander) signByBits(integer *ir.Type, args []*ir.Value) *ir.Value {
	result := e.and(e.reinterpret(args[0], integer), maxSigned(integer))
	if len(args) > 1 {
		result = e.or(result, e.and(e.reinterpret(args[1], integer), signBit(integer)))
	}
	return e.reinterpret(result, args[0].Type)
}

// roundToInteger lets an addition push the fraction out, which rounds to even, and then corrects the direction.
func (e *expander) roundToInteger(id ir.Intrinsic, x *ir.Value) *ir.Value {
	t := x.Type
	oneIf := func(pred ir.Pred, a, b *ir.Value) *ir.Value {
		return e.choose(e.cmp(pred, a, b), float(t, 1), float(t, 0))
	}
	withSign := func(magnitude *ir.Value) *ir.Value { return e.intrinsic(ir.CopySign, t, magnitude, x) }
	size, allIntegers := e.unary(ir.FAbs, x), float(t, math.Ldexp(1, t.MantissaBits()))
	rounded := e.fsub(e.fadd(size, allIntegers), allIntegers)
	switch id {
	case ir.Floor:
		rounded = withSign(rounded)
		rounded = e.fsub(rounded, oneIf(ir.FOGT, rounded, x))
	case ir.Ceil:
		rounded = withSign(rounded)
		rounded = e.fadd(rounded, oneIf(ir.FOLT, rounded, x))
	case ir.FTrunc:
		rounded = e.fsub(rounded, oneIf(ir.FOGT, rounded, size))
	case ir.Round:
		rounded = e.fadd(rounded, oneIf(ir.FOEQ, e.fsub(size, rounded), float(t, 0.5)))
	}
	return e.choose(e.cmp(ir.FOGE, size, allIntegers), x, withSign(rounded))
}

// floatExtreme is the three minima and the three maxima.
func (e *expander) floatExtreme(id ir.Intrinsic, x, y *ir.Value) *ir.Value {
	pred, mergeZeros := ir.FOGT, ir.OpAnd
	if id == ir.MinNum || id == ir.Minimum || id == ir.MinimumNum {
		pred, mergeZeros = ir.FOLT, ir.OpOr
	}
	result := e.choose(e.cmp(pred, x, y), x, y)
	if id == ir.MinNum || id == ir.MaxNum {
		return e.choose(e.isNaN(y), x, result)
	}
	result = e.choose(e.cmp(ir.FOEQ, x, y), e.reinterpret(e.binary(mergeZeros, e.bitsOf(x), e.bitsOf(y)), x.Type), result)
	if id == ir.Minimum || id == ir.Maximum {
		return e.choose(e.cmp(ir.FUNO, x, y), e.fadd(x, y), result)
	}
	return e.choose(e.isNaN(y), e.unary(ir.Canonicalize, x), result)
}

// shortFMA works in double, where the product is exact. The sum is rounded to odd, so that it can be rounded again.
func (e *expander) shortFMA(x, y, z *ir.Value) *ir.Value {
	product, addend := e.fmul(e.convertFloat(x, ir.Double), e.convertFloat(y, ir.Double)), e.convertFloat(z, ir.Double)
	sum := e.fadd(product, addend)
	added := e.fsub(sum, product)
	lost := e.fadd(e.fsub(product, e.fsub(sum, added)), e.fsub(addend, added)) // Knuth's two-sum
	truncated := e.add(e.bitsOf(sum), e.signs(e.xor(e.bitsOf(sum), e.bitsOf(lost))))
	odd := e.reinterpret(e.or(truncated, number(ir.I64, 1)), ir.Double)
	return e.convertFloat(e.choose(e.floatCompare(ir.FONE, lost, float(ir.Double, 0)), odd, sum), x.Type)
}

// isClass tests the encoding: each class is a range of magnitudes, with a sign.
func (e *expander) isClass(x *ir.Value, wanted ir.FPClass) *ir.Value {
	f, encoding := formatOf(x.Type), e.bitsOf(x)
	t, size := encoding.Type, e.and(encoding, maxSigned(encoding.Type))
	result := ir.Bool(false)
	for _, class := range [...]struct {
		positive, negative ir.FPClass
		low, end           uint64
	}{
		{ir.PosZero, ir.NegZero, 0, 1},
		{ir.PosSubnormal, ir.NegSubnormal, 1, 1 << f.fraction},
		{ir.PosNormal, ir.NegNormal, 1 << f.fraction, f.infinity()},
		{ir.PosInf, ir.NegInf, f.infinity(), f.infinity() + 1},
		{ir.SignalingNaN, ir.SignalingNaN, f.infinity() + 1, f.quietNaN()},
		{ir.QuietNaN, ir.QuietNaN, f.quietNaN(), 1 << (t.Bits - 1)},
	} {
		tested, low := size, class.low
		switch positive, negative := wanted&class.positive != 0, wanted&class.negative != 0; {
		case !positive && !negative:
			continue
		case !negative:
			tested = encoding
		case !positive:
			tested, low = encoding, low|1<<(t.Bits-1)
		}
		result = e.or(result, e.cmp(ir.ULT, e.sub(tested, ir.ConstBits(t, low)), ir.ConstBits(t, class.end-class.low)))
	}
	return result
}
