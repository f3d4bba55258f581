package analysis

import (
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// Known is the bits of an integer or a pointer that are sure to be zero, and sure to be one.
type Known struct{ Zero, One apint.Int }

// Unknown knows no bit.
func Unknown(width int) Known { return Known{apint.Zero(width), apint.Zero(width)} }

// KnownExactly knows every bit.
func KnownExactly(n apint.Int) Known { return Known{n.Not(), n} }

func knownZeros(zero apint.Int) Known { return Known{zero, apint.Zero(zero.Width())} }

// Width counts the bits, known or not.
func (k Known) Width() int { return k.Zero.Width() }

// Mask has the known bits set.
func (k Known) Mask() apint.Int { return k.Zero.Or(k.One) }

// Max has every bit set that may be.
func (k Known) Max() apint.Int { return k.Zero.Not() }

// IsUnknown reports whether no bit is known.
func (k Known) IsUnknown() bool { return k.Zero.IsZero() && k.One.IsZero() }

// Constant is the value, if every bit is known.
func (k Known) Constant() (apint.Int, bool) { return k.One, !k.IsUnknown() && k.Mask().IsOnes() }

// IsNonNegative reports whether the sign bit is known to be clear.
func (k Known) IsNonNegative() bool { return k.Zero.IsNegative() }

// IsNegative reports whether the sign bit is known to be set.
func (k Known) IsNegative() bool { return k.One.IsNegative() }

// LeadingZeros counts the top bits that are known to be clear.
func (k Known) LeadingZeros() int { return k.Zero.LeadingOnes() }

// TrailingZeros counts the bottom bits that are known to be clear.
func (k Known) TrailingZeros() int { return k.Zero.TrailingOnes() }

func (k Known) signBits() int { return max(k.LeadingZeros(), k.One.LeadingOnes(), 1) }

// Either is what is known of a value that is described by k or by l.
func (k Known) Either(l Known) Known { return Known{k.Zero.And(l.Zero), k.One.And(l.One)} }

// Both is what is known of a value that is described by k and by l.
// If they conflict the value is poison or never computed, and k will do.
func (k Known) Both(l Known) Known {
	if k.Zero.Intersects(l.One) || k.One.Intersects(l.Zero) {
		return k
	}
	return Known{k.Zero.Or(l.Zero), k.One.Or(l.One)}
}

func (k Known) not() Known { return Known{k.One, k.Zero} }

// Range holds every value that k allows.
func (k Known) Range() Range {
	// With the sign unknown, the unsigned and the signed hull are equally large.
	return Between(k.One, k.Max())
}

// Cast is what is known after a trunc, zext or sext to a width.
func (k Known) Cast(op ir.Op, width int) Known {
	if op == ir.OpSExt {
		return Known{k.Zero.SExt(width), k.One.SExt(width)}
	}
	return Known{k.Max().ZExt(width).Not(), k.One.ZExt(width)}
}

// Binary is what is known of two-operand integer arithmetic, unless its result is poison.
func (k Known) Binary(op ir.Op, flags ir.Flags, l Known) Known {
	switch op {
	case ir.OpAnd:
		return Known{k.Zero.Or(l.Zero), k.One.And(l.One)}
	case ir.OpOr:
		return Known{k.Zero.And(l.Zero), k.One.Or(l.One)}
	case ir.OpXor:
		return Known{k.Zero.And(l.Zero).Or(k.One.And(l.One)), k.Zero.And(l.One).Or(k.One.And(l.Zero))}
	case ir.OpAdd:
		return k.add(l, false, flags)
	case ir.OpSub:
		sum := k.add(l.not(), true, flags)
		if flags.Has(ir.NUW) {
			return sum.Both(atMost(k.Max()))
		}
		return sum
	case ir.OpMul:
		return k.mul(l, flags)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return k.shift(op, flags, l)
	}
	return k.divide(op, l)
}

func atMost(n apint.Int) Known { return knownZeros(apint.HighBits(n.Width(), n.LeadingZeros())) }

// add compares the least and the greatest sum: where their carries agree, the carry is known.
func (k Known) add(l Known, carry bool, flags ir.Flags) Known {
	if k.IsUnknown() {
		return k
	}
	least, greatest := k.One.Add(l.One), k.Max().Add(l.Max())
	if carry {
		least, greatest = least.Inc(), greatest.Inc()
	}
	noCarry := greatest.Xor(k.Zero).Xor(l.Zero).Not()
	sureCarry := least.Xor(k.One).Xor(l.One)
	mask := k.Mask().And(l.Mask()).And(noCarry.Or(sureCarry))
	sum := Known{mask.AndNot(least), mask.And(least)}
	if flags.Has(ir.NSW) {
		sum = sum.Both(k.Either(l).sign())
	}
	return sum
}

func (k Known) sign() Known {
	bit := apint.SignedMin(k.Width())
	return Known{k.Zero.And(bit), k.One.And(bit)}
}

func (k Known) mul(l Known, flags ir.Flags) Known {
	width := k.Width()
	low, product := apint.LowBits(width, k.Mask().And(l.Mask()).TrailingOnes()), k.One.Mul(l.One)
	result := Known{low.AndNot(product).Or(apint.LowBits(width, k.TrailingZeros()+l.TrailingZeros())), low.And(product)}
	switch {
	case !apint.Overflows(ir.OpMul, false, k.Max(), l.Max()):
		return result.Both(atMost(k.Max().Mul(l.Max())))
	case flags.Has(ir.NSW) && k.Either(l).sign().Mask().IsNegative():
		return result.Both(knownZeros(apint.SignedMin(width)))
	}
	return result
}

func (k Known) shift(op ir.Op, flags ir.Flags, count Known) Known {
	width := k.Width()
	n := count.One.Clamp(width - 1)
	if _, exact := count.Constant(); !exact {
		// Only the runs at the ends are sure to last; the least count lengthens one of them.
		if op == ir.OpShl {
			return knownZeros(apint.LowBits(width, k.TrailingZeros()+n)).Both(k.signIf(flags.Has(ir.NSW)))
		}
		k = Known{apint.HighBits(width, k.LeadingZeros()), apint.HighBits(width, k.One.LeadingOnes())}
		if op == ir.OpLShr {
			k.One = apint.Zero(width)
		}
	}
	switch op {
	case ir.OpShl:
		return Known{k.Max().Shl(n).Not(), k.One.Shl(n)}.Both(k.signIf(flags.Has(ir.NSW)))
	case ir.OpLShr:
		return Known{k.Max().LShr(n).Not(), k.One.LShr(n)}
	}
	return Known{k.Zero.AShr(n), k.One.AShr(n)}
}

func (k Known) signIf(kept bool) Known {
	if kept {
		return k.sign()
	}
	return Unknown(k.Width())
}

func (k Known) divide(op ir.Op, l Known) Known {
	width := k.Width()
	if op == ir.OpUDiv || op == ir.OpSDiv {
		if op == ir.OpSDiv && !k.Either(l).IsNonNegative() {
			return Unknown(width)
		}
		return atMost(k.Max().UDiv(l.One.UMax(apint.One(width))))
	}
	low := apint.LowBits(width, l.TrailingZeros())
	kept := Known{k.Zero.And(low), k.One.And(low)}
	switch {
	case op == ir.OpURem || k.Either(l).IsNonNegative():
		return kept.Both(atMost(k.Max().UMin(l.Max().Dec())))
	case k.IsNonNegative():
		return kept.Both(atMost(k.Max()))
	}
	return kept
}
