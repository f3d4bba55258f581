package opt_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/door"
	"misfold/compiler/ir/verify"
	"misfold/compiler/opt"
	"misfold/fuzz/gen"
	"misfold/interp/refine"
)

func TestPipelinesReadBack(t *testing.T) {
	for _, pipeline := range []opt.Pipeline{{}, opt.O2(), opt.O2()[:7], opt.Passes()} {
		if again, err := opt.ParsePipeline(pipeline.String()); err != nil || !slices.Equal(again, pipeline) {
			t.Errorf("%s reads back as %s, %v", pipeline, again, err)
		}
	}
}

// Blame shuts the door at any rewrite of any pipeline, and runs it many times over.
func TestAnyPrefixIsRightAndRepeatable(t *testing.T) {
	for seed := range uint64(400) {
		program, random := gen.Generate(gen.Seeded(seed), gen.Config{}), rand.New(rand.NewPCG(seed, 0))
		pipeline := opt.Pipeline(opt.Passes())
		random.Shuffle(len(pipeline), func(i, j int) { pipeline[i], pipeline[j] = pipeline[j], pipeline[i] })
		var whole, part door.Door
		first, second, partial := program.Module.Clone(), program.Module.Clone(), program.Module.Clone()
		_ = pipeline.Run(first, opt.Options{Door: &whole})
		_ = pipeline.Run(second, opt.Options{})
		if !bytes.Equal(asm.Print(first), asm.Print(second)) {
			t.Fatalf("seed %d: two runs of %s differ", seed, pipeline)
		}
		part.StopAfter(random.IntN(whole.Fired + 1))
		_ = pipeline.Run(partial, opt.Options{Door: &part})
		if err := verify.Module(partial); err != nil {
			t.Fatalf("seed %d, after %s: %v", seed, part.Last, err)
		}
		source, target := refine.SideOf(program.Entry), refine.SideOf(partial.Func(program.Entry.Name))
		if result := refine.Check(source, target, refine.Options{Inputs: program.Inputs}); result.Verdict == refine.Violated {
			t.Fatalf("seed %d, after %s: %s", seed, part.Last, refine.Explain(source, target, result.Witness, asm.FormatInstr))
		}
	}
}
