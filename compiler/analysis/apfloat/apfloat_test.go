package apfloat

import (
	"math"
	"math/big"
	"testing"

	"github.com/x448/float16"
	"pgregory.net/rapid"

	"misfold/compiler/ir"
)

func TestEveryNarrowValueSurvivesARoundTrip(t *testing.T) {
	for _, typ := range []*ir.Type{ir.Half, ir.BFloat} {
		for bits := range uint64(1 << 16) {
			if x, _ := Of(ir.ConstBits(typ, bits)); !math.IsNaN(x) && Const(typ, x).Bits != bits {
				t.Fatalf("%v %#x reads as %v and comes back as %#x", typ, bits, x, Const(typ, x).Bits)
			}
		}
	}
}

func TestRoundingAgreesWithOthers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := math.Ldexp(rapid.Float64Range(-2, 2).Draw(t, "fraction"), rapid.IntRange(-160, 140).Draw(t, "exponent"))
		single := float32(x)
		if Const(ir.Double, x).Bits != math.Float64bits(x) || Const(ir.Float, x).Bits != uint64(math.Float32bits(single)) ||
			Const(ir.Half, float64(single)).Bits != uint64(float16.Fromfloat32(single).Bits()) {
			t.Fatalf("%v is rounded wrongly", x)
		}
	})
}

func TestAWideIntegerIsRoundedOnce(t *testing.T) {
	const justOverHalfway = 1<<60 + 1<<36 + 1
	if got := FromBig(ir.Float, new(big.Float).SetInt64(justOverHalfway)); got.Bits != uint64(math.Float32bits(1<<60+1<<37)) {
		t.Errorf("got %#x", got.Bits)
	}
}
