package asm

import (
	"math"
	"math/big"
	"testing"

	"github.com/x448/float16"
	"pgregory.net/rapid"

	"misfold/compiler/ir"
)

func TestEveryHalfWidensAndNarrowsExactly(t *testing.T) {
	for bits := range uint64(1 << 16) {
		double, half := toDouble(bits, ir.Half), float16.Frombits(uint16(bits))
		if fromDouble(double, ir.Half) != bits || !half.IsNaN() && double != math.Float64bits(float64(half.Float32())) {
			t.Fatalf("%#x widens to %#x", bits, double)
		}
	}
}

func TestFloatsSurvivePrinting(t *testing.T) {
	types := []*ir.Type{ir.Half, ir.BFloat, ir.Float, ir.Double, ir.X86FP80, ir.FP128, ir.PPCFP128}
	rapid.Check(t, func(t *rapid.T) {
		bits := new(big.Int).SetBytes(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0, 1, 0x3f, 0x7f, 0x80, 0xf0, 0xff}), 16, 16).Draw(t, "bits"))
		for _, typ := range types {
			c := ir.ConstBig(typ, bits)
			if back, err := ParseConstant(FormatValue(c), nil); err != nil || !ir.Same(c, back) {
				t.Fatalf("%s: %v", FormatValue(c), err)
			}
		}
	})
}

func TestOverlongHexFloatsMeanWhatTheyDoToLLVM(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"double 0x1397723CCABD0000401C666660000000", "double 0.000000e+00"},
		{"float 0x13FF0000000000000", "float 1.000000e+00"},
		{"fp128 0xL00000000000000013fff000000000002abc", "fp128 0xL00000000000000013FFF000000000002"},
		{"x86_fp80 0xK3FFF8000000000000001ab", "x86_fp80 0xK3FFF8000000000000001"},
	} {
		if got, err := ParseConstant(c.text, nil); err != nil || FormatValue(got) != c.want {
			t.Errorf("%s is not read as %s: %v", c.text, c.want, err)
		}
	}
}
