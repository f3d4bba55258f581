package apint

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"misfold/compiler/ir"
)

func drawInt(t *rapid.T, width int) Int {
	n := new(big.Int).SetBytes(rapid.SliceOfN(rapid.Byte(), 0, width/8+1).Draw(t, "bytes"))
	if rapid.Bool().Draw(t, "complement") {
		n.Not(n)
	}
	return FromBig(width, n.Lsh(n, uint(rapid.IntRange(0, width).Draw(t, "shift"))))
}

func drawPair(t *rapid.T) (x, y Int) {
	width := rapid.SampledFrom([]int{1, 2, 7, 32, 63, 64, 65, 128, 200}).Draw(t, "width")
	return drawInt(t, width), drawInt(t, width)
}

func TestArithmeticAgreesWithBigIntegers(t *testing.T) {
	exact := []struct {
		op     ir.Op
		signed bool
		big    func(z, x, y *big.Int) *big.Int
	}{
		{ir.OpAdd, false, (*big.Int).Add}, {ir.OpSub, false, (*big.Int).Sub}, {ir.OpMul, false, (*big.Int).Mul},
		{ir.OpAdd, true, (*big.Int).Add}, {ir.OpSub, true, (*big.Int).Sub}, {ir.OpMul, true, (*big.Int).Mul},
		{ir.OpUDiv, false, (*big.Int).Quo}, {ir.OpURem, false, (*big.Int).Rem},
		{ir.OpSDiv, true, (*big.Int).Quo}, {ir.OpSRem, true, (*big.Int).Rem},
		{ir.OpAnd, false, (*big.Int).And}, {ir.OpOr, false, (*big.Int).Or}, {ir.OpXor, false, (*big.Int).Xor},
	}
	rapid.Check(t, func(t *rapid.T) {
		x, y := drawPair(t)
		for _, c := range exact {
			value := Int.Big
			if c.signed {
				value = Int.SignedBig
			}
			got, ok := Binary(c.op, 0, x, y)
			if !ok {
				if !y.IsZero() && !y.IsOnes() {
					t.Fatalf("%v %v, %v has no value", c.op, x, y)
				}
				continue
			}
			want := c.big(new(big.Int), value(x), value(y))
			if !got.Eq(FromBig(x.width, want)) {
				t.Fatalf("%v %v, %v is %v, want %v", c.op, x, y, got, want)
			}
			if c.op <= ir.OpMul && Overflows(c.op, c.signed, x, y) != (value(got).Cmp(want) != 0) {
				t.Fatalf("%v %v, %v (signed: %v) misjudges overflow", c.op, x, y, c.signed)
			}
		}
		if x.ULT(y) != (x.Big().Cmp(y.Big()) < 0) || x.SLT(y) != (x.SignedBig().Cmp(y.SignedBig()) < 0) {
			t.Fatalf("%v and %v are misordered", x, y)
		}
	})
}

func TestEachBitMovesAsItShould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, _ := drawPair(t)
		width, n := x.width, rapid.IntRange(0, x.width).Draw(t, "count")
		for i := range width {
			if x.Shl(n).Bit(i) != (i >= n && x.Bit(i-n)) || x.LShr(n).Bit(i) != x.Bit(i+n) ||
				x.AShr(n).Bit(i) != x.Bit(min(i+n, width-1)) || x.SExt(width+n).Bit(i+n) != x.Bit(min(i+n, width-1)) ||
				x.Reverse(1).Bit(i) != x.Bit(width-1-i) || x.Not().Bit(i) == x.Bit(i) {
				t.Fatalf("bit %d of %v moved by %d is wrong", i, x, n)
			}
		}
		if x.TrailingZeros() != x.Reverse(1).LeadingZeros() || x.PopCount()+x.Not().PopCount() != width {
			t.Fatalf("the bits of %v are miscounted", x)
		}
	})
}
