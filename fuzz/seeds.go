package fuzz

import (
	"math/rand/v2"
	"slices"
	"strings"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/corpus"
	"misfold/fuzz/gen"
	"misfold/fuzz/mutate"
	"misfold/fuzz/oracle"
	"misfold/interp"
	"misfold/interp/refine"
)

// Seeds are functions to mutate, each in a module of its own.
type Seeds []corpus.Program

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
	dropTarget(m)
	var groups [][]*ir.Global
	for f := range m.Definitions() {
		if !f.Linkage.IsLocal() && reach(f) <= largestSeed {
			groups = append(groups, []*ir.Global{f.Global})
		}
	}
	for _, part := range m.Divide(groups, func(g *ir.Global) string { return g.Name }) {
		f, program := part.Funcs[0], interp.Load(part)
		if slices.ContainsFunc(refine.Inputs(refine.Choice{Count: mutantInputs, Plain: true}, f), func(input interp.Input) bool {
			return program.Run(f, input, interp.Options{Mode: interp.Source}).Ending.IsDefined()
		}) {
			seeds = append(seeds, asSeed(oracle.ProgramOf(f)))
		}
	}
	return seeds
}

func dropTarget(m *ir.Module) {
	m.Triple = ""
	m.SetLayout(ir.DefaultLayout)
	for f := range m.Definitions() {
		f.Attrs.Func = f.Attrs.Func.Without("target-cpu", "target-features", "tune-cpu")
	}
}

// asSeed is a program as text. It takes the target from the module.
func asSeed(p oracle.Program) corpus.Program {
	dropTarget(p.Module)
	inputs := make([]string, len(p.Inputs))
	for i, input := range p.Inputs {
		inputs[i] = input.String()
	}
	return corpus.Program{IR: string(asm.Print(p.Module)), Function: p.Entry.Name, Inputs: strings.Join(inputs, "\n")}
}

// mutants makes the mutants of the parents that can be read, each of which may take pieces from the others.
func mutants(parents []Parent, rng *rand.Rand) (programs []oracle.Program) {
	var funcs []*ir.Func
	var readable []Parent
	for _, parent := range parents {
		if m, err := asm.Parse("", []byte(parent.IR)); err == nil {
			if f := m.Func(parent.Function); f != nil && !f.IsDeclaration() {
				funcs, readable = append(funcs, f), append(readable, parent)
			}
		}
	}
	for i, parent := range readable {
		for range parent.Mutants {
			f := funcs[i].Module.Clone().Func(parent.Function)
			mutate.Function(gen.Seeded(rng.Uint64()), f, funcs)
			programs = append(programs, oracle.ProgramOf(f, inputsFor(f, parent.Inputs, rng.Uint64())...))
		}
	}
	return programs
}

// inputsFor is those of a parent's inputs that still fit its mutant, or else fresh ones.
func inputsFor(f *ir.Func, inherited string, seed uint64) (inputs []interp.Input) {
	for line := range strings.FieldsFuncSeq(inherited, func(r rune) bool { return r == '\n' }) {
		if input, err := interp.ParseInput(line, f); err == nil {
			inputs = append(inputs, input)
		}
	}
	if inputs == nil {
		return refine.Inputs(refine.Choice{Count: mutantInputs, Seed: seed}, f)
	}
	return inputs
}
