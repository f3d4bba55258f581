package apint

import "math/big"

// wide is the slow path of a two-operand operation.
func (x Int) wide(op func(z, x, y *big.Int) *big.Int, y Int) Int {
	return FromBig(x.width, op(new(big.Int), x.Big(), y.Big()))
}

// Add wraps.
func (x Int) Add(y Int) Int {
	if x.narrow() {
		return New(x.width, x.word+y.word)
	}
	return x.wide((*big.Int).Add, y)
}

// Sub wraps.
func (x Int) Sub(y Int) Int {
	if x.narrow() {
		return New(x.width, x.word-y.word)
	} else if y.IsZero() {
		return x
	}
	return x.wide((*big.Int).Sub, y)
}

// Mul wraps.
func (x Int) Mul(y Int) Int {
	if x.narrow() {
		return New(x.width, x.word*y.word)
	}
	return x.wide((*big.Int).Mul, y)
}

// Inc is x + 1.
func (x Int) Inc() Int { return x.Add(One(x.width)) }

// Dec is x - 1.
func (x Int) Dec() Int { return x.Sub(One(x.width)) }

// Neg is 0 - x.
func (x Int) Neg() Int { return Zero(x.width).Sub(x) }

// Abs is the magnitude of the signed value, to be read as unsigned.
func (x Int) Abs() Int { return x.negIf(x.IsNegative()) }

func (x Int) negIf(negate bool) Int {
	if negate {
		return x.Neg()
	}
	return x
}

// UDiv needs a divisor that is not zero, as do the other divisions.
func (x Int) UDiv(y Int) Int {
	if x.narrow() {
		return New(x.width, x.word/y.word)
	}
	return x.wide((*big.Int).Quo, y)
}

// URem is the unsigned remainder.
func (x Int) URem(y Int) Int { return x.Sub(x.UDiv(y).Mul(y)) }

// SDiv rounds toward zero, and wraps.
func (x Int) SDiv(y Int) Int { return x.Abs().UDiv(y.Abs()).negIf(x.IsNegative() != y.IsNegative()) }

// SRem has the sign of x.
func (x Int) SRem(y Int) Int { return x.Abs().URem(y.Abs()).negIf(x.IsNegative()) }

// And is bitwise.
func (x Int) And(y Int) Int {
	if x.large == nil || y.large == nil {
		return Int{width: x.width, word: x.word & y.word}
	}
	return x.wide((*big.Int).And, y)
}

// AndNot clears the bits of y.
func (x Int) AndNot(y Int) Int {
	if x.large == nil {
		return Int{width: x.width, word: x.word &^ y.word}
	}
	return x.wide((*big.Int).AndNot, y)
}

// Or is bitwise.
func (x Int) Or(y Int) Int {
	if x.large == nil && y.large == nil {
		return Int{width: x.width, word: x.word | y.word}
	}
	return x.wide((*big.Int).Or, y)
}

// Xor is bitwise.
func (x Int) Xor(y Int) Int {
	if x.large == nil && y.large == nil {
		return Int{width: x.width, word: x.word ^ y.word}
	}
	return x.wide((*big.Int).Xor, y)
}

// Not flips every bit.
func (x Int) Not() Int {
	if x.narrow() {
		return New(x.width, ^x.word)
	}
	return FromBig(x.width, new(big.Int).Not(x.Big()))
}

// Shl shifts left. Like the other shifts it takes any count that is not negative.
func (x Int) Shl(n int) Int {
	if x.narrow() {
		return New(x.width, x.word<<uint(n))
	}
	return FromBig(x.width, new(big.Int).Lsh(x.Big(), uint(min(n, x.width))))
}

// LShr shifts zeros in from the top.
func (x Int) LShr(n int) Int {
	if x.large == nil {
		return Int{width: x.width, word: x.word >> uint(n)}
	}
	return FromBig(x.width, new(big.Int).Rsh(x.large, uint(n)))
}

// AShr shifts the sign in from the top.
func (x Int) AShr(n int) Int {
	if x.IsNegative() {
		return x.Not().LShr(n).Not()
	}
	return x.LShr(n)
}

// ZExt brings x to any width, adding zeros or truncating.
func (x Int) ZExt(width int) Int {
	if x.large == nil || width <= wordBits {
		return New(width, x.word)
	}
	return FromBig(width, x.large)
}

// SExt brings x to any width, adding copies of the sign or truncating.
func (x Int) SExt(width int) Int {
	if x.IsNegative() {
		return x.Not().ZExt(width).Not()
	}
	return x.ZExt(width)
}

// Trunc keeps the low bits.
func (x Int) Trunc(width int) Int { return x.ZExt(width) }

// FitsUnsigned reports whether truncation to a width keeps the unsigned value.
func (x Int) FitsUnsigned(width int) bool { return x.Len() <= width }

// FitsSigned reports whether truncation to a width keeps the signed value.
func (x Int) FitsSigned(width int) bool { return x.width-x.SignBits() < width }

// Reverse reverses the order of groups of bits: of 1 for bitreverse, and of 8 for bswap.
func (x Int) Reverse(group int) Int {
	if x.width <= group {
		return x
	}
	low := x.width / group / 2 * group
	high := x.width - low
	return x.Trunc(low).Reverse(group).ZExt(x.width).Shl(high).Or(x.LShr(low).Trunc(high).Reverse(group).ZExt(x.width))
}

// UMin is the smaller unsigned value.
func (x Int) UMin(y Int) Int { return pick(x.ULT(y), x, y) }

// UMax is the larger unsigned value.
func (x Int) UMax(y Int) Int { return pick(x.ULT(y), y, x) }

// SMin is the smaller signed value.
func (x Int) SMin(y Int) Int { return pick(x.SLT(y), x, y) }

// SMax is the larger signed value.
func (x Int) SMax(y Int) Int { return pick(x.SLT(y), y, x) }

func pick(first bool, x, y Int) Int {
	if first {
		return x
	}
	return y
}
