// Package entry holds the entry points through which coverage-guided fuzzers test misfold itself.
//
// Each has the form that go-fuzz asks for, and `go test -fuzz` calls the same functions. It panics on a fault,
// and otherwise gives 1 for an input that got far and 0 for one that was refused.
package entry

import (
	"errors"
	"fmt"
	"sync"

	"misfold/compiler/asm"
	"misfold/compiler/door"
	"misfold/compiler/ir/verify"
	"misfold/compiler/object"
	"misfold/compiler/opt"
	"misfold/emu"
	"misfold/fuzz/gen"
	"misfold/interp/refine"
)

// FuzzParse holds that the reader refuses text without a panic, or else can read what is printed of it.
func FuzzParse(text []byte) int {
	m, err := asm.Parse("fuzz.ll", text)
	if err != nil {
		return 0
	}
	mustParse(asm.Print(m))
	if old, err := asm.PrintFor(m, asm.Oldest); err == nil {
		mustParse(old)
	}
	return 1
}

func mustParse(printed []byte) {
	if _, err := asm.Parse("printed.ll", printed); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, printed))
	}
}

var scratch = sync.OnceValue(func() emu.Memory { return make(emu.Memory, emu.MemorySize) })

// FuzzReadAndLink holds that an ELF object is linked, or refused as unsupported, on every machine.
func FuzzReadAndLink(data []byte) int {
	file, err := object.Read(data)
	if err != nil {
		return 0
	}
	for _, machine := range emu.Machines() {
		var unsupported *emu.UnsupportedError
		if err := emu.TryLink(machine, scratch(), file); err != nil && !errors.As(err, &unsupported) {
			panic(err)
		}
	}
	return 1
}

// FuzzOptimiser takes bytes as the generator's choices, and holds that -O2 ends with a valid refinement of the program.
func FuzzOptimiser(choices []byte) int {
	p := gen.Generate(gen.FromBytes(choices), gen.Config{Size: gen.SmallSize})
	optimised := p.Module.Clone()
	err := opt.O2().Run(optimised, opt.Options{Door: &door.Door{Fuel: 100_000}})
	if err == nil {
		err = verify.Module(optimised)
	}
	if err != nil {
		panic(fmt.Sprintf("%v\n%s", err, asm.Print(p.Module)))
	}
	source, target := refine.SideOf(p.Entry), refine.SideOf(optimised.Func(p.Entry.Name))
	if result := refine.Check(source, target, refine.Options{Inputs: p.Inputs}); result.Verdict == refine.Violated {
		panic(fmt.Sprintf("%s\n%s", refine.Explain(source, target, result.Witness, asm.FormatInstr), asm.Print(p.Module)))
	}
	return 1
}
