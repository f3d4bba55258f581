package dice

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/x448/float16"

	"misfold/compiler/ir"
)

// Constant is a constant of type t, drawn mostly from the values at which arithmetic changes its behaviour.
// Pointers are null, and floats wider than double are zero.
func (d Dice) Constant(t *ir.Type) *ir.Value {
	switch {
	case t.IsInt() && t.Bits <= 64:
		return ir.ConstBits(t, d.Word(t.Bits))
	case t.IsInt():
		return d.wideConstant(t)
	case t.IsFloat() && t.Bits <= 64:
		return ir.ConstBits(t, d.FloatBits(t))
	case t.IsVector() && (t.Scalable || d.Percent(55)):
		return ir.Splat(t, d.Constant(t.Elem))
	case t.IsVector() || t.IsAggregate() && t.NumElements() <= 64:
		return Spell(t, func(i int) *ir.Value { return d.Constant(t.Element(i)) })
	}
	return ir.Zero(t)
}

// Spell builds a vector or an aggregate from its elements; a scalar is element 0.
func Spell(t *ir.Type, element func(i int) *ir.Value) *ir.Value {
	if !t.IsVector() && !t.IsAggregate() {
		return element(0)
	}
	elements := make([]*ir.Value, t.NumElements())
	for i := range elements {
		elements[i] = element(i)
	}
	return ir.Aggregate(t, elements)
}

// WithLane is a spelled-out vector constant with one lane, any one, replaced.
func (d Dice) WithLane(c, lane *ir.Value) *ir.Value {
	at := d.Below(c.Type.Len)
	return Spell(c.Type, func(i int) *ir.Value {
		if i == at {
			return lane
		}
		return c.Element(i)
	})
}

// Word is a telling integer of at most 64 bits. The bits above the width are junk.
func (d Dice) Word(width int) uint64 {
	power := uint64(1) << d.Below(width)
	sign := uint64(1) << (width - 1)
	switch d.Weighted(8, 8, 7, 14, 6, 8, 8, 4, 4, 4, 4, 4, 3, 4, 4, 10) {
	case 0:
		return 0
	case 1:
		return 1
	case 2:
		return math.MaxUint64
	case 3:
		return uint64(d.Between(2, 17))
	case 4:
		return -uint64(d.Between(2, 17))
	case 5:
		return power
	case 6:
		return power<<1 - 1
	case 7:
		return -power
	case 8:
		return sign
	case 9:
		return sign - 1
	case 10:
		return Pick(d, sign, -sign>>1|sign, sign>>1, power) + uint64(d.Between(-2, 2))
	case 11: // the ends of narrower types and of immediate fields
		edge := uint64(1) << Pick(d, 7, 8, 11, 12, 15, 16, 31, 32)
		return Pick(d, edge, edge-1, -edge, -edge-1)
	case 12:
		return uint64(width + d.Between(-1, 1))
	case 13:
		return Pick(d, (power-1)<<d.Below(width), ^power, ^((power - 1) << d.Below(width)), 0x0101010101010101*(d.Bits(8)&0xff), 0x00ff00ff00ff00ff, 0x5555555555555555)
	case 14:
		return uint64(int64(d.Bits(64)) >> d.Below(64))
	}
	return d.Bits(width)
}

func (d Dice) wideConstant(t *ir.Type) *ir.Value {
	n := big.NewInt(1)
	switch d.Below(4) {
	case 0:
		return ir.ConstInt(t, int64(d.Word(64)))
	case 1:
		return ir.ConstBits(t, d.Word(64))
	case 2:
		n.Lsh(n, uint(Pick(d, t.Bits-1, 64, d.Below(t.Bits)))).Sub(n, big.NewInt(int64(d.Below(2))))
		if d.Percent(25) {
			n.Neg(n)
		}
	default:
		for range min((t.Bits+63)/64, 8) {
			n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(d.Word(64)))
		}
	}
	return ir.ConstBig(t, n)
}

// FloatBits is the encoding of a telling float of at most 64 bits.
func (d Dice) FloatBits(t *ir.Type) uint64 {
	fraction := t.MantissaBits()
	sign := uint64(1) << (t.Bits - 1)
	infinity := (sign - 1) >> fraction << fraction
	var magnitude uint64
	switch d.Weighted(16, 24, 10, 7, 5, 6, 8, 12, 12) {
	case 0:
	case 1:
		magnitude = EncodeFloat(t, Pick(d, 1, 1, 2, 0.5, 3, 4, 1.5, 2.5, 10, 0.25, 255))
	case 2:
		magnitude = EncodeFloat(t, float64(d.Below(1000))/Pick(d, 1.0, 4, 10))
	case 3:
		magnitude = infinity
	case 4:
		magnitude = infinity | 1<<(fraction-1)
	case 5:
		magnitude = Pick(d, 1, 1<<fraction-1, 1<<fraction, infinity-1)
	case 6: // the ends of the integer types
		magnitude = EncodeFloat(t, math.Ldexp(1, Pick(d, 7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64))) - uint64(d.Below(2))
	case 7:
		magnitude = d.nearTie(t)
	default:
		magnitude = EncodeFloat(t, math.Ldexp(1, d.Between(-12, 14))) | d.Bits(fraction)&(1<<fraction-1)
	}
	if d.Percent(38) {
		return magnitude | sign
	}
	return magnitude
}

// nearTie is a float at or next to the middle between two values of a narrower format, where rounding is hardest.
func (d Dice) nearTie(t *ir.Type) uint64 {
	kept := Pick(d, 10, 10, 23, 7, 2)
	tie := math.Ldexp(float64(1<<(kept+1)|d.Below(1<<kept)<<1|1), d.Between(-4, 8)-kept-1)
	return EncodeFloat(t, tie) + uint64(d.Between(-1, 1))
}

// EncodeFloat is near x, in a float of at most 64 bits.
func EncodeFloat(t *ir.Type, x float64) uint64 {
	switch t {
	case ir.Half:
		return uint64(float16.Fromfloat32(float32(x)).Bits())
	case ir.BFloat:
		return uint64(math.Float32bits(float32(x)) >> 16)
	case ir.Float:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// ShiftAmount is a constant below the width of t's lanes.
func (d Dice) ShiftAmount(t *ir.Type) *ir.Value {
	width := t.Scalar().Bits
	amount := func(int) *ir.Value {
		n := Pick(d, 1, 2, width-1, width-1, width/2, 8*d.Between(1, 4), d.Below(width), d.Below(width), d.Below(width), d.Below(8))
		return ir.ConstInt(t.Scalar(), int64(n%width))
	}
	if t.IsVector() && !t.Scalable && d.Percent(30) {
		return Spell(t, amount)
	}
	return ir.Splat(t, amount(0))
}

// NearConstant is c changed a little: by one, in sign, by a shift, or in a single lane.
func (d Dice) NearConstant(c *ir.Value) *ir.Value {
	t := c.Type
	switch {
	case t.IsVector() && !t.Scalable && c.Element(0) != nil && (c.Uniform() == nil || d.Percent(30)):
		return d.WithLane(c, d.NearConstant(c.Element(d.Below(t.Len))))
	case c.Uniform() == nil:
		return d.Constant(t)
	}
	c = c.Uniform()
	if c.Op == ir.OpFloat && c.Type.Bits <= 64 {
		flipped := c.Bits ^ 1<<(c.Type.Bits-1)
		return ir.ConstBits(t, Pick(d, flipped, flipped, c.Bits+1, c.Bits+1<<c.Type.MantissaBits()))
	}
	if c.Type.Bits > 64 {
		return ir.ConstBig(t, new(big.Int).Add(c.BigInt(), big.NewInt(Pick[int64](d, -1, 1))))
	}
	n := c.Bits
	return ir.ConstBits(t, Pick(d, n+1, n-1, n+1, n-1, -n, ^n, n<<1, n>>1, n^1<<(c.Type.Bits-1), uint64(bits.Len64(n>>1))))
}
