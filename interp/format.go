package interp

import (
	"math"
	"math/big"

	"misfold/compiler/ir"
)

// floatFormat is an IEEE format of up to 64 bits. A float64 holds each of its numbers, and has enough bits
// to spare that +, -, *, / and sqrt may round twice.
type floatFormat struct{ width, fractionBits int }

func formatOf(t *ir.Type) floatFormat {
	if t.Bits > 64 {
		unsupported("arithmetic on " + t.String())
	}
	return floatFormat{t.Bits, t.MantissaBits()}
}

func (f floatFormat) sign() uint64     { return 1 << (f.width - 1) }
func (f floatFormat) fraction() uint64 { return mask(f.fractionBits) }
func (f floatFormat) infinity() uint64 { return (f.sign() - 1) &^ f.fraction() }
func (f floatFormat) quietBit() uint64 { return 1 << (f.fractionBits - 1) }
func (f floatFormat) quietNaN() uint64 { return f.infinity() | f.quietBit() }
func (f floatFormat) bias() int        { return 1<<(f.width-f.fractionBits-2) - 1 }

func (f floatFormat) isNaN(x uint64) bool { return x&^f.sign() > f.infinity() }

func (f floatFormat) class(x uint64) ir.FPClass {
	var negative, positive ir.FPClass
	switch magnitude := x &^ f.sign(); {
	case magnitude >= f.quietNaN():
		return ir.QuietNaN
	case magnitude > f.infinity():
		return ir.SignalingNaN
	case magnitude == f.infinity():
		negative, positive = ir.NegInf, ir.PosInf
	case magnitude > f.fraction():
		negative, positive = ir.NegNormal, ir.PosNormal
	case magnitude > 0:
		negative, positive = ir.NegSubnormal, ir.PosSubnormal
	default:
		negative, positive = ir.NegZero, ir.PosZero
	}
	if x&f.sign() != 0 {
		return negative
	}
	return positive
}

// classes covers the classes that a word may be in.
func (f floatFormat) classes(w Word) (set ir.FPClass) {
	if w.Flags&SomeNaN != 0 {
		return ir.AnyNaN
	}
	low, high := w.Bits&^w.Unknown, w.Bits|w.Unknown
	exponents := []uint64{low & f.infinity(), high & f.infinity()}
	if free := w.Unknown & f.infinity(); free != 0 {
		exponents = append(exponents, exponents[0]|free&-free)
	}
	for _, sign := range []uint64{low, high} {
		for _, exponent := range exponents {
			for _, fraction := range []uint64{low, high, high &^ (w.Unknown & f.quietBit())} {
				set |= f.class(sign&f.sign() | exponent | fraction&f.fraction())
			}
		}
	}
	return set
}

// asNaN marks a word, whose exponent is known to be all ones, as not infinite.
func (f floatFormat) asNaN(w Word) Word {
	if w.Bits&f.infinity() == f.infinity() && w.Unknown&f.fraction() == f.fraction() {
		w.Flags |= SomeNaN
	}
	return w
}

func (f floatFormat) someNaN() Word {
	return Word{Bits: f.infinity(), Unknown: f.sign() | f.fraction(), Flags: SomeNaN}
}

// decode is exact, and keeps the payload of a NaN.
func (f floatFormat) decode(x uint64) float64 {
	sign, exponent, fraction := x>>(f.width-1)<<63, int(x&f.infinity()>>f.fractionBits), x&f.fraction()
	switch {
	case f.width == 64:
		return math.Float64frombits(x)
	case x&f.infinity() == f.infinity():
		exponent = 0x7ff
	case exponent == 0:
		return math.Float64frombits(sign | math.Float64bits(math.Ldexp(float64(fraction), 1-f.bias()-f.fractionBits)))
	default:
		exponent += 1023 - f.bias()
	}
	return math.Float64frombits(sign | uint64(exponent)<<52 | fraction<<(52-f.fractionBits))
}

// encode rounds to nearest, ties to even. A NaN keeps the top of its payload.
func (f floatFormat) encode(x float64) uint64 {
	raw := math.Float64bits(x)
	if f.width == 64 {
		return raw
	}
	sign, exponent := raw>>63<<(f.width-1), int(raw>>52&0x7ff)-1023
	if math.IsNaN(x) {
		return sign | f.infinity() | max(raw>>(52-f.fractionBits)&f.fraction(), 1)
	}
	if exponent > f.bias() {
		return sign | f.infinity()
	}
	if f.width == 32 && exponent < f.bias() {
		return uint64(math.Float32bits(float32(x)))
	}
	// Rounding up may carry into the exponent, and from there to infinity, which is as it should be.
	exponent = max(exponent, 1-f.bias())
	units := uint64(math.RoundToEven(math.Ldexp(math.Abs(x), f.fractionBits-exponent)))
	return sign | (uint64(exponent+f.bias()-1)<<f.fractionBits + units)
}

// fromInteger is an integer rounded to the format's precision.
func (f floatFormat) fromInteger(v Value, signed bool) float64 {
	const exactly = 1 << 53
	if n := v.Int64(); len(v.Words) == 1 && signed && -exactly <= n && n <= exactly {
		return float64(n)
	} else if len(v.Words) == 1 && !signed && v.Uint64() <= exactly {
		return float64(v.Uint64())
	}
	n := v.Big()
	if signed {
		n = toSigned(n, v.Type.Bits)
	}
	x, _ := new(big.Float).SetPrec(uint(f.fractionBits + 1)).SetInt(n).Float64()
	return x
}

// fused is x*y + z, ready to be rounded just once.
func (f floatFormat) fused(x, y, z float64) float64 {
	sum := math.FMA(x, y, z)
	if f.width == 64 || math.IsInf(sum, 0) || math.IsNaN(sum) {
		return sum
	}
	// The product is exact. Rounding the sum to odd makes a second rounding harmless.
	product := float64(x * y)
	zPart := sum - product
	lost := (product - (sum - zPart)) + (z - zPart)
	if lost != 0 && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Inf(int(math.Copysign(1, lost))))
	}
	return sum
}

// widen is the encoding of a double in one of the wider types.
func widen(t *ir.Type, x float64) *big.Int {
	raw := math.Float64bits(x)
	if t == ir.PPCFP128 {
		return new(big.Int).SetUint64(raw)
	}
	const bias, allOnes = 16383, 0x7fff
	var exponent, significand uint64 // the latter with its leading one on top
	if math.IsInf(x, 0) || math.IsNaN(x) {
		exponent, significand = allOnes, 1<<63|raw<<11
	} else if x != 0 {
		fraction, power := math.Frexp(math.Abs(x))
		exponent, significand = uint64(power-1+bias), uint64(math.Ldexp(fraction, 64))
	}
	n := new(big.Int).SetUint64(raw>>63<<15 | exponent)
	if t == ir.X86FP80 {
		return n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(significand))
	}
	return n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(significand<<1)).Lsh(n, 48)
}
