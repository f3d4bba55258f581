package builtin

import (
	"testing"

	"misfold/compiler/codegen"
	"misfold/compiler/ir"
	"misfold/fuzz/gen"
	"misfold/fuzz/harness"
	"misfold/targets"
)

// BenchmarkWrapAndCompile is what a hunt pays to make the objects of one generated program, for every target.
func BenchmarkWrapAndCompile(b *testing.B) {
	entries := make([]*ir.Func, 400)
	for i := range entries {
		entries[i] = gen.Generate(gen.Seeded(uint64(i)), gen.Config{Compilable: true}).Entry
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		for _, target := range targets.Default() {
			m, _, err := harness.Wrap(entries[i%len(entries)], target.Layout)
			if err == nil {
				_, err = codegen.Compile(m, target, codegen.Options{Optimize: true, CheckAllocation: true})
			}
			if err != nil {
				b.Fatal(err)
			}
			m.Release()
		}
	}
}
