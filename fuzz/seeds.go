package fuzz

import (
	"math/rand/v2"
	"slices"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/fuzz/gen"
	"misfold/fuzz/mutate"
	"misfold/fuzz/oracle"
	"misfold/interp"
	"misfold/interp/refine"
)

// Seeds are functions to mutate, each in a module of its own that names no target. They are only read.
type Seeds []*ir.Func

const (
	largestSeed  = 300 // instructions
	mutantInputs = 12
)

// ReadSeeds takes the functions that can be run from some files, and counts the files that have none.
func ReadSeeds(paths []string) (seeds Seeds, skipped int) {
	for _, path := range paths {
		before := len(seeds)
		// Debug information would lose the named metadata that it needs.
		if m, err := asm.ReadFile(path); err == nil && !slices.ContainsFunc(m.Funcs, hasDebugInfo) {
			seeds = append(seeds, seedsIn(m)...)
		}
		if len(seeds) == before {
			skipped++
		}
	}
	return seeds, skipped
}

func hasDebugInfo(f *ir.Func) bool {
	return slices.ContainsFunc(f.Attached, func(a ir.Attachment) bool { return a.Kind == "dbg" })
}

func seedsIn(m *ir.Module) (seeds Seeds) {
	m.Triple = ""
	m.SetLayout(ir.DefaultLayout)
	var groups [][]*ir.Global
	for f := range m.Definitions() {
		f.Attrs.Func = f.Attrs.Func.Without("target-cpu", "target-features", "tune-cpu")
		if !f.Linkage.IsLocal() && reach(f) <= largestSeed {
			groups = append(groups, []*ir.Global{f.Global})
		}
	}
	for _, part := range m.Divide(groups, func(g *ir.Global) string { return g.Name }) {
		f, program := part.Funcs[0], interp.Load(part)
		if slices.ContainsFunc(refine.Inputs(refine.Choice{Count: mutantInputs, Plain: true}, f), func(input interp.Input) bool {
			return program.Run(f, input, interp.Options{Mode: interp.Source}).Ending.IsDefined()
		}) {
			seeds = append(seeds, f)
		}
	}
	return seeds
}

func (s Seeds) mutant(rng *rand.Rand) oracle.Program {
	f := s[rng.IntN(len(s))].Module.Clone().Funcs[0]
	mutate.Function(gen.Seeded(rng.Uint64()), f, s)
	return oracle.ProgramOf(f, refine.Inputs(refine.Choice{Count: mutantInputs, Seed: rng.Uint64()}, f)...)
}
