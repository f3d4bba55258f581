// Package apfloat lets the optimiser compute on half, bfloat, float and double constants as Go's float64.
// Adding, multiplying, dividing or taking a root there and rounding once more gives the right narrow result,
// because a double has more than twice the digits of the others.
package apfloat

import (
	"math"
	"math/big"

	"misfold/compiler/ir"
)

// Supports reports whether every value of a scalar type is a float64.
func Supports(t *ir.Type) bool { return t.IsFloat() && t.Bits <= 64 }

// format gives the stored fraction bits and the exponent bias.
func format(t *ir.Type) (fraction, bias int) {
	fraction = t.MantissaBits()
	return fraction, 1<<(t.Bits-fraction-2) - 1
}

// Of is the float constant that v is, or has in every lane. A NaN loses its payload.
func Of(v *ir.Value) (float64, bool) {
	if v = v.Uniform(); v == nil || !Supports(v.Type) {
		return 0, false
	}
	fraction, bias := format(v.Type)
	exponent, digits := int(v.Bits>>fraction)&(2*bias+1), v.Bits&(1<<fraction-1)
	var x float64
	switch {
	case exponent == 0:
		x = math.Ldexp(float64(digits), 1-bias-fraction)
	case exponent <= 2*bias:
		x = math.Ldexp(float64(digits|1<<fraction), exponent-bias-fraction)
	case digits == 0:
		x = math.Inf(1)
	default:
		x = math.NaN()
	}
	return math.Copysign(x, 0.5-float64(v.Bits>>(v.Type.Bits-1))), true
}

// Const is x in every lane of t, rounded to nearest even. A NaN is the preferred one: quiet, with no payload.
func Const(t *ir.Type, x float64) *ir.Value {
	fraction, bias := format(t.Scalar())
	infinity := uint64(2*bias+1) << fraction
	var bits uint64
	switch magnitude := math.Abs(x); {
	case math.IsNaN(x):
		return ir.ConstBits(t, infinity|1<<(fraction-1))
	case math.IsInf(x, 0):
		bits = infinity
	case x != 0:
		// The leading digit adds one to the exponent field, and so does a carry out of the rounding.
		exponent := max(math.Ilogb(magnitude), 1-bias)
		digits := uint64(math.RoundToEven(math.Ldexp(magnitude, fraction-exponent)))
		bits = min(uint64(exponent+bias-1)<<fraction+digits, infinity)
	}
	if math.Signbit(x) {
		bits |= 1 << (t.Scalar().Bits - 1)
	}
	return ir.ConstBits(t, bits)
}

// FromBig is Const for a number that may have more digits than a double. It rounds only once.
func FromBig(t *ir.Type, exact *big.Float) *ir.Value {
	x, accuracy := exact.Float64()
	if t.Scalar() != ir.Double && accuracy != big.Exact && math.Float64bits(x)&1 == 0 && !math.IsInf(x, 0) {
		x = math.Nextafter(x, math.Inf(-int(accuracy))) // rounding to odd makes the next rounding right
	}
	return Const(t, x)
}

// Class is the class of a scalar constant that Of accepts.
func Class(v *ir.Value) ir.FPClass {
	x, _ := Of(v)
	fraction, bias := format(v.Type)
	positive, negative := ir.PosNormal, ir.NegNormal
	switch {
	case math.IsNaN(x) && v.Bits>>(fraction-1)&1 == 0:
		return ir.SignalingNaN
	case math.IsNaN(x):
		return ir.QuietNaN
	case math.IsInf(x, 0):
		positive, negative = ir.PosInf, ir.NegInf
	case x == 0:
		positive, negative = ir.PosZero, ir.NegZero
	case math.Ilogb(x) < 1-bias:
		positive, negative = ir.PosSubnormal, ir.NegSubnormal
	}
	if math.Signbit(x) {
		return negative
	}
	return positive
}

// Compare evaluates an fcmp.
func Compare(pred ir.Pred, x, y float64) bool {
	outcome := ir.FUNO
	switch {
	case x == y:
		outcome = ir.FOEQ
	case x > y:
		outcome = ir.FOGT
	case x < y:
		outcome = ir.FOLT
	}
	return pred&outcome != 0
}
