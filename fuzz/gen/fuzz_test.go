package gen

import (
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/door"
	"misfold/compiler/ir/verify"
	"misfold/compiler/opt"
	"misfold/interp/refine"
)

// FuzzOptimiser takes the fuzzer's bytes as the generator's choices, and checks what -O2 makes of the program.
func FuzzOptimiser(f *testing.F) {
	for seed := range uint64(8) {
		source, data := Seeded(seed), make([]byte, 512)
		for i := range data {
			data[i] = byte(source.Bits(8))
		}
		f.Add(data)
	}
	f.Add(make([]byte, 4096))
	f.Fuzz(func(t *testing.T, data []byte) {
		p := Generate(FromBytes(data), Config{Size: SmallSize})
		optimised := p.Module.Clone()
		err := opt.O2().Run(optimised, opt.Options{Door: &door.Door{Fuel: 100_000}})
		if err == nil {
			err = verify.Module(optimised)
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, asm.Print(p.Module))
		}
		source, target := refine.SideOf(p.Entry), refine.SideOf(optimised.Func(p.Entry.Name))
		if result := refine.Check(source, target, refine.Options{Inputs: p.Inputs}); result.Verdict == refine.Violated {
			t.Fatalf("%s\n%s", refine.Explain(source, target, result.Witness, asm.FormatInstr), asm.Print(p.Module))
		}
	})
}
