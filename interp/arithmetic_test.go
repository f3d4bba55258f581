package interp

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/x448/float16"

	"misfold/compiler/ir"
)

// integerOperations lists every integer operation on a width, with each flag and predicate.
func integerOperations(width int) (all []*operation) {
	t := ir.Int(width)
	for op := ir.OpAdd; op <= ir.OpXor; op++ {
		for _, flags := range []ir.Flags{0, ir.NUW, ir.NSW, ir.NUW | ir.NSW, ir.Exact, ir.Disjoint} {
			if flags&^op.AllowedFlags() == 0 {
				all = append(all, uniform(op, 0, flags, t))
			}
		}
	}
	to := func(k *operation, result *ir.Type) {
		k.to = result
		all = append(all, k)
	}
	for pred := ir.EQ; pred <= ir.SLE; pred++ {
		for _, flags := range []ir.Flags{0, ir.SameSign} {
			k := uniform(ir.OpICmp, 0, flags, t)
			k.pred = pred
			to(k, ir.I1)
		}
	}
	for _, flags := range []ir.Flags{0, ir.NUW, ir.NSW} {
		if width > 1 {
			to(uniform(ir.OpTrunc, 0, flags, t), ir.Int(width/2))
		}
	}
	to(uniform(ir.OpZExt, 0, 0, t), ir.Int(width+3))
	to(uniform(ir.OpZExt, 0, ir.NNeg, t), ir.Int(width+3))
	to(uniform(ir.OpSExt, 0, 0, t), ir.Int(width+3))
	for id := ir.Abs; id <= ir.USubOverflow; id++ {
		switch k := uniform(ir.OpCall, id, 0, t); {
		case isOverflow(id):
			to(k, ir.I1)
		case id == ir.SCmp || id == ir.UCmp:
			to(k, ir.I8)
		case id != ir.BSwap || width%16 == 0:
			to(k, t)
		}
	}
	return all
}

func (k *operation) String() string {
	return fmt.Sprintf("%s %s %s %s %s to %s", k.op, k.id, k.flags, k.pred, k.from, k.to)
}

func (k *operation) operandTypes() []*ir.Type {
	switch {
	case k.id == ir.Abs || k.id == ir.Ctlz || k.id == ir.Cttz:
		return []*ir.Type{k.from, ir.I1}
	case k.id == ir.FShl || k.id == ir.FShr || k.id == ir.FMA || k.id == ir.FMulAdd:
		return []*ir.Type{k.from, k.from, k.from}
	case k.op.IsCast() || k.id == ir.BSwap || k.id == ir.BitReverse || k.id == ir.CtPop || k.op == ir.OpFNeg || k.id == ir.FAbs || k.id == ir.Sqrt:
		return []*ir.Type{k.from}
	}
	return []*ir.Type{k.from, k.from}
}

// The two implementations share nothing: one works on machine words, the other on unbounded numbers of math/big.
func TestNarrowAgreesWithBig(t *testing.T) {
	for _, width := range []int{1, 2, 3, 4, 5, 16, 32, 33, 63, 64} {
		var numbers []uint64
		for n := range uint64(1) << min(width, 5) {
			numbers = append(numbers, n)
		}
		if top := uint64(1) << (width - 1); width > 5 {
			numbers = append(numbers[:4], top, top-1, top+1, mask(width), mask(width)-1, uint64(width), uint64(width-1),
				1<<(width/2), 1<<(width/2)-1, 0x9e3779b97f4a7c15&mask(width))
		}
		for _, k := range integerOperations(width) {
			forEachTuple(k.operandTypes(), numbers, nil, func(in []Value) {
				x := [3]uint64{}
				for i, arg := range in {
					x[i] = arg.Uint64()
				}
				want := Zero(k.to)
				new(alu).computeWide(k, want.Words, in)
				got, sound := computeNarrow(k, x[0], x[1], x[2])
				if len(want.Words) == 1 && (sound == want.Has(Poison) || sound && got != want.Uint64()) {
					t.Fatalf("%s of %v: got %d, %v; want %s", k, in, got, sound, want)
				}
			})
		}
	}
}

func forEachTuple(types []*ir.Type, numbers []uint64, chosen []Value, visit func([]Value)) {
	if len(chosen) == len(types) {
		visit(chosen)
		return
	}
	for _, n := range numbers {
		if t := types[len(chosen)]; n <= mask(t.Bits) {
			forEachTuple(types, numbers, append(chosen, Bits(t, n)), visit)
		}
	}
}

func floatOperations(t *ir.Type) (all []*operation) {
	for _, flags := range []ir.Flags{0, ir.NNaN, ir.NInf, ir.NSZ} {
		for op := ir.OpFAdd; op <= ir.OpFNeg; op++ {
			all = append(all, uniform(op, 0, flags, t))
		}
		for _, id := range []ir.Intrinsic{ir.FAbs, ir.CopySign, ir.Sqrt, ir.FMulAdd, ir.MinNum, ir.Maximum} {
			all = append(all, uniform(ir.OpCall, id, flags, t))
		}
		for pred := ir.FFalse; pred <= ir.FTrue; pred++ {
			all = append(all, &operation{op: ir.OpFCmp, pred: pred, flags: flags, width: t.Bits, from: t, to: ir.I1})
		}
	}
	return append(all, &operation{op: ir.OpFPToSI, width: t.Bits, from: t, to: ir.I8})
}

// Whatever unknown bits turn out to be, the source's result must cover the target's.
func TestUnknownBitsCoverEveryChoice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	operations := floatOperations(ir.Half)
	for _, width := range []int{8, 16, 64, 80} {
		operations = append(operations, integerOperations(width)...)
	}
	source := alu{memory: &memory{layout: ir.DefaultLayout}}
	target := alu{memory: &memory{layout: ir.DefaultLayout, exact: true}}
	for _, k := range operations {
		for trial := range uint64(300) {
			var vague, chosen []Value
			for _, operand := range k.operandTypes() {
				v, c := Zero(operand), Zero(operand)
				for i := range v.Words {
					all := mask(operand.Bits - 64*i)
					c.Words[i].Bits = arbitrary(random.Uint64(), operand) & all
					if operand != ir.I1 && random.IntN(3) > 0 {
						v.Words[i].Unknown = arbitrary(random.Uint64(), ir.I64) << random.IntN(4) & random.Uint64() & all
					}
					v.Words[i].Bits = c.Words[i].Bits &^ v.Words[i].Unknown
				}
				vague, chosen = append(vague, v), append(chosen, c)
			}
			var cover, result Value
			if catch(func() { cover = source.formula(k, k.to, vague...) }) != nil {
				continue
			}
			target.tape = Tape{Mixed, trial}
			if catch(func() { result = target.formula(k, k.to, chosen...) }) != nil || !covers(cover, result) {
				t.Fatalf("%s: %v gives %s, which does not cover %s from %v", k, vague, cover, result, chosen)
			}
		}
	}
}

func covers(source, target Value) bool {
	if target.Has(Poison) || source.Has(Poison) {
		return source.MayBePoison() && (target.Has(Poison) || !source.Has(Poison))
	}
	for i, w := range source.Words {
		if (w.Bits^target.Words[i].Bits)&^w.Unknown != 0 {
			return false
		}
	}
	return !source.Has(SomeNaN) || target.IsNaN()
}

func TestHalfAgreesWithFloat16(t *testing.T) {
	f := formatOf(ir.Half)
	for n := range uint64(1 << 16) {
		x, want := f.decode(n), float16.Frombits(uint16(n)).Float32()
		if f.encode(x) != n || !math.IsNaN(x) && math.Float64bits(x) != math.Float64bits(float64(want)) {
			t.Fatalf("%#x decodes to %g, and that encodes to %#x; want %g", n, x, f.encode(x), want)
		}
		// The midpoint to the next number, and its neighbours, are where rounding can go wrong.
		middle := math.Float32bits(float32((x + f.decode(n+1)) / 2))
		for _, near := range []uint32{middle - 1, middle, middle + 1} {
			if y := math.Float32frombits(near); !math.IsNaN(float64(y)) && f.encode(float64(y)) != uint64(float16.Fromfloat32(y).Bits()) {
				t.Fatalf("%g rounds to %#x", y, f.encode(float64(y)))
			}
		}
	}
}

func TestFloatRoundsOnce(t *testing.T) {
	f, random := formatOf(ir.Float), rand.New(rand.NewPCG(3, 4))
	for range 50_000 {
		// Few bits in the factors put many sums near a tie.
		x, y := float64(random.IntN(1<<13)|1), float64(random.IntN(1<<13)|1)
		z := float64(float32(math.Ldexp(random.Float64()-0.5, random.IntN(200)-170)))
		want, _ := new(big.Float).SetPrec(1000).Add(big.NewFloat(x*y), big.NewFloat(z)).Float32()
		if got := f.encode(f.fused(x, y, z)); got != uint64(math.Float32bits(want)) {
			t.Fatalf("fma(%g, %g, %g) is %g, want %g", x, y, z, f.decode(got), want)
		}
		n := new(big.Int).SetUint64(random.Uint64()&^mask(39) | random.Uint64N(2))
		want, _ = new(big.Float).SetInt(n).Float32()
		if got := f.encode(f.fromInteger(FromBig(ir.I64, n), false)); got != uint64(math.Float32bits(want)) {
			t.Fatalf("%s converts to %g, want %g", n, f.decode(got), want)
		}
	}
}
