package legalize

import (
	"math"
	"math/big"
	"math/bits"

	"misfold/compiler/ir"
)

// number is the integer n, in every lane.
func number[N int | int64](t *ir.Type, n N) *ir.Value { return ir.ConstInt(t, int64(n)) }

// bit is the integer with only bit n set.
func bit(t *ir.Type, n int) *ir.Value {
	if n < 64 {
		return ir.ConstBits(t, 1<<n)
	}
	return ir.ConstBig(t, new(big.Int).Lsh(big.NewInt(1), uint(n)))
}

// lowBits is the integer with the low n bits set.
func lowBits(t *ir.Type, n int) *ir.Value {
	if n <= 64 {
		return ir.ConstBits(t, 1<<n-1)
	}
	return ir.ConstBig(t, new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), uint(n)), big.NewInt(1)))
}

func signBit(t *ir.Type) *ir.Value   { return bit(t, t.Scalar().Bits-1) }
func maxSigned(t *ir.Type) *ir.Value { return lowBits(t, t.Scalar().Bits-1) }

// float is x rounded to a float or a double.
func float(t *ir.Type, x float64) *ir.Value {
	if t == ir.Float {
		return ir.ConstBits(t, uint64(math.Float32bits(float32(x))))
	}
	return ir.ConstBits(t, math.Float64bits(x))
}

func isSmallInt(v *ir.Value) bool { return v.Op == ir.OpInt && v.Type.Bits <= 64 }
func isAllOnes(v *ir.Value) bool  { return isSmallInt(v) && v.Int64() == -1 }
func isPowerOfTwo(n int) bool     { return bits.OnesCount(uint(n)) == 1 }
func ceilPowerOfTwo(n int) int    { return 1 << bits.Len(uint(n-1)) }
func ceilDiv(n, d int) int        { return (n + d - 1) / d }
