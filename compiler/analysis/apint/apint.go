// Package apint is the optimiser's arithmetic on integers of a fixed width.
// Up to 64 bits it allocates nothing. It shares no code with the interpreter,
// because a shared mistake would cancel out.
package apint

import (
	"math/big"
	"math/bits"

	"misfold/compiler/ir"
)

// Int is an immutable integer with a width and no sign. The operands of an operation have one width.
type Int struct {
	width int
	word  uint64   // the value, if it is below 2^64
	large *big.Int // otherwise the value, with word its low 64 bits
}

const wordBits = 64

func (x Int) narrow() bool { return x.width <= wordBits }

// New is n, zero-extended or truncated.
func New(width int, n uint64) Int {
	return Int{width: width, word: n & (1<<uint(width) - 1)}
}

// Signed is n, sign-extended or truncated.
func Signed(width int, n int64) Int {
	if n < 0 && width > wordBits {
		return FromBig(width, big.NewInt(n))
	}
	return New(width, uint64(n))
}

// FromBig is n modulo 2^width.
func FromBig(width int, n *big.Int) Int {
	if n.Sign() < 0 || n.BitLen() > width {
		n = wrapped(width, n)
	}
	if n.IsUint64() {
		return Int{width: width, word: n.Uint64()}
	}
	var low uint64
	for i, limb := range n.Bits()[:wordBits/bits.UintSize] {
		low |= uint64(limb) << (i * bits.UintSize)
	}
	return Int{width, low, n}
}

// wrapped is the lowest bits of n in two's complement.
func wrapped(width int, n *big.Int) *big.Int {
	limbs := make([]big.Word, (width+bits.UintSize-1)/bits.UintSize)
	copy(limbs, n.Bits())
	for i, borrow := 0, uint(0); n.Sign() < 0 && i < len(limbs); i++ {
		var limb uint
		limb, borrow = bits.Sub(0, uint(limbs[i]), borrow)
		limbs[i] = big.Word(limb)
	}
	limbs[len(limbs)-1] &= ^big.Word(0) >> (len(limbs)*bits.UintSize - width)
	return new(big.Int).SetBits(limbs)
}

// FromBool is an integer of one bit.
func FromBool(b bool) Int {
	if b {
		return New(1, 1)
	}
	return Zero(1)
}

// Of is the integer constant that v is, or has in every lane.
func Of(v *ir.Value) (Int, bool) {
	switch {
	case v.Op == ir.OpInt:
		return Encoding(v), true
	case v.Op == ir.OpSplat:
		return Of(v.Args[0])
	case v.Op == ir.OpZero && v.Type.Scalar().IsInt():
		return Zero(v.Type.Scalar().Bits), true
	}
	return Int{}, false
}

// Encoding is the bits of an OpInt or an OpFloat.
func Encoding(v *ir.Value) Int {
	if v.FitsUint64() {
		return Int{width: v.Type.Bits, word: v.Bits}
	}
	return Int{v.Type.Bits, v.Bits, v.BigInt()}
}

// Zero has no bit set.
func Zero(width int) Int { return Int{width: width} }

// One is 1.
func One(width int) Int { return Int{width: width, word: 1} }

// Ones has every bit set.
func Ones(width int) Int { return Signed(width, -1) }

// OneBit has only bit i set.
func OneBit(width, i int) Int { return One(width).Shl(i) }

// LowBits has the lowest n bits set.
func LowBits(width, n int) Int { return Ones(width).Shl(n).Not() }

// HighBits has the highest n bits set.
func HighBits(width, n int) Int { return Ones(width).LShr(n).Not() }

// SignedMin has only the sign bit set.
func SignedMin(width int) Int { return OneBit(width, width-1) }

// SignedMax has all but the sign bit set.
func SignedMax(width int) Int { return Ones(width).LShr(1) }

// Const is the constant of type t that has x in every lane. For a float type x is the encoding.
func (x Int) Const(t *ir.Type) *ir.Value {
	if x.large != nil {
		return ir.ConstBig(t, x.large)
	}
	return ir.ConstBits(t, x.word)
}

// Width counts the bits.
func (x Int) Width() int { return x.width }

// Uint64 is the low 64 bits.
func (x Int) Uint64() uint64 { return x.word }

// Int64 is the signed value; of a wider integer, the low 64 bits.
func (x Int) Int64() int64 {
	spare := uint(max(wordBits-x.width, 0))
	return int64(x.word) << spare >> spare
}

// Clamp is the unsigned value, or limit if that is less.
func (x Int) Clamp(limit int) int {
	if x.large != nil || x.word > uint64(limit) {
		return limit
	}
	return int(x.word)
}

// Big is the unsigned value. It must not be changed.
func (x Int) Big() *big.Int {
	if x.large != nil {
		return x.large
	}
	return new(big.Int).SetUint64(x.word)
}

// SignedBig is the signed value. It must not be changed.
func (x Int) SignedBig() *big.Int {
	if x.IsNegative() {
		return new(big.Int).Neg(x.Neg().Big())
	}
	return x.Big()
}

// String is the signed value in decimal.
func (x Int) String() string { return x.SignedBig().String() }

// Bit reports whether bit i is set.
func (x Int) Bit(i int) bool {
	if x.large != nil {
		return x.large.Bit(i) != 0
	}
	return x.word>>uint(i)&1 != 0
}

// IsZero reports whether no bit is set.
func (x Int) IsZero() bool { return x.word == 0 && x.large == nil }

// IsOne reports whether x is 1.
func (x Int) IsOne() bool { return x.word == 1 && x.large == nil }

// IsOnes reports whether every bit is set.
func (x Int) IsOnes() bool {
	return x.word == 1<<uint(x.width)-1 && (x.narrow() || x.PopCount() == x.width)
}

// IsNegative reports whether the sign bit is set.
func (x Int) IsNegative() bool { return x.Bit(x.width - 1) }

// IsSignedMin reports whether only the sign bit is set.
func (x Int) IsSignedMin() bool { return x.TrailingZeros() == x.width-1 }

// IsPowerOfTwo reports whether exactly one bit is set.
func (x Int) IsPowerOfTwo() bool { return x.PopCount() == 1 }

// IsLowMask reports whether some bits are set, and they are the lowest.
func (x Int) IsLowMask() bool { return !x.IsZero() && x.PopCount() == x.Len() }

// SubsetOf reports whether y has every bit of x.
func (x Int) SubsetOf(y Int) bool { return x.AndNot(y).IsZero() }

// Intersects reports whether x and y have a bit in common.
func (x Int) Intersects(y Int) bool { return !x.And(y).IsZero() }

// Len counts the bits that the unsigned value needs.
func (x Int) Len() int {
	if x.large != nil {
		return x.large.BitLen()
	}
	return bits.Len64(x.word)
}

// LeadingZeros counts the clear bits at the top.
func (x Int) LeadingZeros() int { return x.width - x.Len() }

// LeadingOnes counts the set bits at the top.
func (x Int) LeadingOnes() int {
	if x.narrow() {
		return bits.LeadingZeros64(^(x.word << uint(wordBits-x.width)))
	}
	if !x.IsNegative() {
		return 0
	}
	return x.Not().LeadingZeros()
}

// TrailingZeros counts the clear bits at the bottom.
func (x Int) TrailingZeros() int {
	switch {
	case x.large != nil:
		return int(x.large.TrailingZeroBits())
	case x.word == 0:
		return x.width
	}
	return bits.TrailingZeros64(x.word)
}

// TrailingOnes counts the set bits at the bottom.
func (x Int) TrailingOnes() int { return x.Not().TrailingZeros() }

// SignBits counts the bits at the top that equal the sign bit, itself included.
func (x Int) SignBits() int { return max(x.LeadingZeros(), x.LeadingOnes()) }

// PopCount counts the set bits.
func (x Int) PopCount() (n int) {
	if x.large == nil {
		return bits.OnesCount64(x.word)
	}
	for _, word := range x.large.Bits() {
		n += bits.OnesCount(uint(word))
	}
	return n
}

// Eq reports whether x equals y.
func (x Int) Eq(y Int) bool {
	return x.word == y.word && (x.large == y.large || x.large != nil && y.large != nil && x.large.Cmp(y.large) == 0)
}

// ULT is unsigned less than.
func (x Int) ULT(y Int) bool {
	if x.large == nil {
		return x.word < y.word || y.large != nil
	}
	return y.large != nil && x.large.Cmp(y.large) < 0
}

// ULE is unsigned less than or equal.
func (x Int) ULE(y Int) bool { return !y.ULT(x) }

// SLT is signed less than.
func (x Int) SLT(y Int) bool {
	if negative := x.IsNegative(); negative != y.IsNegative() {
		return negative
	}
	return x.ULT(y)
}

// SLE is signed less than or equal.
func (x Int) SLE(y Int) bool { return !y.SLT(x) }
