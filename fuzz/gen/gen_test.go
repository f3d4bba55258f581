package gen

import (
	"bytes"
	"flag"
	"fmt"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

var programs = flag.Uint64("programs", 1500, "how many programs each test generates")

var layouts = []*ir.Layout{
	ir.DefaultLayout,
	ir.MustParseLayout("e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"),
	ir.MustParseLayout("E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"),
}

// variedConfig goes through sizes, versions, hints and forced features.
func variedConfig(seed uint64) Config {
	d := dice.Dice{Source: Seeded(^seed)}
	if d.Flip() {
		return Config{}
	}
	return Config{
		LLVM: dice.Pick(d, 0, 14, 16, 19, 22),
		Size: dice.Pick(d, 0, 1, 120),
		Hint: dice.Pick(d, "", "gvn", "licm", "slp-vectorizer", HintBackEnd, HintCalls),
		With: Features(d.Bits(64)) & Features(d.Word(64)),
	}
}

func TestProgramsAreValidAndDefinedUnderEveryLayout(t *testing.T) {
	runs, undecided := 0, 0
	for seed := range *programs {
		p := Generate(Seeded(seed), variedConfig(seed))
		if err := verify.Module(p.Module); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, asm.Print(p.Module))
		}
		for _, layout := range layouts {
			p.Module.SetLayout(layout)
			loaded := interp.Load(p.Module)
			for _, input := range p.Inputs {
				out := loaded.Run(p.Entry, input, interp.Options{})
				runs++
				if out.Ending.IsDefined() {
					continue
				}
				what := fmt.Sprintf("seed %d, layout %q: %v: %s", seed, layout.Text, out.Ending, out.Reason)
				if len(out.Stack) > 0 {
					what += " at " + asm.FormatInstr(out.Stack[0])
				}
				if out.Ending == interp.Undefined {
					t.Fatalf("%s\non %s\n%s", what, input, asm.Print(p.Module))
				}
				t.Log(what)
				undecided++
			}
		}
	}
	if undecided*100 > runs {
		t.Errorf("%d of %d runs are undecided", undecided, runs)
	}
}

func TestSeedDecidesAll(t *testing.T) {
	text := func(seed uint64) []byte {
		p := Generate(Seeded(seed), variedConfig(seed))
		return fmt.Append(asm.Print(p.Module), p.Inputs)
	}
	for seed := range uint64(200) {
		if !bytes.Equal(text(seed), text(seed)) {
			t.Fatalf("seed %d gives two programs", seed)
		}
	}
}

func TestEvenDullChoicesMakeAProgram(t *testing.T) {
	for _, b := range []byte{0, 1, 0xff} {
		if err := verify.Module(Generate(FromBytes(bytes.Repeat([]byte{b}, 4096)), Config{}).Module); err != nil {
			t.Errorf("all %d: %v", b, err)
		}
	}
}

func TestOldVersionsCanSayEverything(t *testing.T) {
	for seed := range uint64(600) {
		major := asm.Oldest + int(seed)%(asm.Newest-asm.Oldest)
		m := Generate(Seeded(seed), Config{LLVM: major, Size: DefaultSize}).Module
		if _, err := asm.PrintFor(m, major); err != nil {
			t.Fatalf("seed %d, LLVM %d: %v", seed, major, err)
		}
	}
}

func TestFeaturesCanBeForced(t *testing.T) {
	signs := []struct {
		feature Features
		text    string
	}{
		{Vectors, "shufflevector"}, {Switches, "switch"}, {ByVal, "byval"}, {Varargs, "...) {"}, {Assumes, "llvm.assume"},
		{Atomics, "atomicrmw"}, {Atomics, "cmpxchg"}, {Lifetimes, "llvm.lifetime"}, {Strings, "@memchr"}, {Exceptions, "landingpad"},
		{TargetIntrinsics, "altivec"}, {Conventions, "fastcc"}, {Indirection, "indirectbr"},
		{Conventions, "musttail"}, {MaskedAccesses, "masked.gather"}, {MaskedAccesses, "masked.store"}, {BrainFloats, "bfloat"},
		{MathCalls, "@fmod"}, {AliasTags, "!tbaa"}, {Lifetimes, "stacksave"}, {Varargs, "va_arg"},
	}
	for _, sign := range signs {
		occurs := func(config Config) bool {
			for seed := range uint64(150) {
				if bytes.Contains(asm.Print(Generate(Seeded(seed), config).Module), []byte(sign.text)) {
					return true
				}
			}
			return false
		}
		config := Config{With: Helpers | Memory | Branches | Switches | Floats | Halves | sign.feature}
		if !occurs(config) {
			t.Errorf("no %q with %v", sign.text, sign.feature)
		}
		if config.Without = sign.feature; sign.feature != Vectors && occurs(config) {
			t.Errorf("%q without %v", sign.text, sign.feature)
		}
	}
}

func TestRecursionGoesDeep(t *testing.T) {
	deepest := 0
	for seed := range uint64(30) {
		p := Generate(Seeded(seed), Config{With: Recursion, Without: Helpers})
		for _, input := range p.Inputs {
			interp.Load(p.Module).Run(p.Entry, input, interp.Options{Hook: func(step interp.Step) { deepest = max(deepest, step.Depth) }})
		}
	}
	if deepest < 4 {
		t.Errorf("calls go %d deep", deepest)
	}
}

func TestTuningFindsTheOneValueThatMatters(t *testing.T) {
	const count = 100
	hits := 0
	for seed := range uint64(count) {
		g := newGenerator(dice.Dice{Source: Seeded(seed)}, Config{Without: ^Features(0)})
		g.start()
		sum := g.binary(ir.OpAdd, g.newParam(ir.I64), ir.ConstInt(ir.I64, 987654321))
		equal := g.cmp(ir.EQ, sum, ir.ConstInt(ir.I64, 1234567))
		if g.tune([]*ir.Value{sum, equal}); g.holds(equal) != 0 {
			hits++
		}
	}
	if hits < count/2 {
		t.Errorf("the compare holds in %d of %d programs", hits, count)
	}
}

// A poison bug shows only if poison is computed and then not observed.
func TestSomePoisonIsHidden(t *testing.T) {
	const count = 300
	hiding := 0
	for seed := range uint64(count) {
		p := Generate(Seeded(seed), Config{Size: 60, With: Flags | Lies, Without: Poison | Undef})
		loaded, hides := interp.Load(p.Module), false
		for _, input := range p.Inputs {
			loaded.Run(p.Entry, input, interp.Options{Hook: func(step interp.Step) {
				hides = hides || step.Instr.Op == ir.OpSelect && step.Value.IsConcrete() &&
					(step.Operand(1).MayBePoison() || step.Operand(2).MayBePoison())
			}})
		}
		if hides {
			hiding++
		}
	}
	if hiding < count/3 {
		t.Errorf("%d of %d programs hide poison in a select", hiding, count)
	}
}

func BenchmarkGenerate(b *testing.B) {
	var seed uint64
	instructions, inputs := 0, 0
	for ; b.Loop(); seed++ {
		p := Generate(Seeded(seed), Config{})
		instructions += p.Module.Size()
		inputs += len(p.Inputs)
	}
	b.ReportMetric(float64(instructions)/float64(seed), "instructions/op")
	b.ReportMetric(float64(inputs)/float64(seed), "inputs/op")
}
