package claims

import (
	"strings"
	"testing"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/opt"
	"misfold/fuzz/gen"
	"misfold/interp"
)

func TestClaimsHoldOnGeneratedPrograms(t *testing.T) {
	for seed := range uint64(300) {
		program := gen.Generate(gen.Seeded(seed), gen.Config{})
		for _, pipeline := range []opt.Pipeline{{}, opt.O2()} {
			if err := pipeline.Run(program.Module, opt.Options{}); err != nil {
				t.Fatal(err)
			}
			if broken := Check(program.Entry, program.Inputs); broken != nil {
				t.Fatalf("seed %d, after %s: %v\n%s", seed, pipeline, broken, asm.Print(program.Module))
			}
		}
	}
}

func TestFalseClaimsAreCaught(t *testing.T) {
	m, err := asm.Parse("f.ll", []byte(`define i8 @f() {
  %slot = alloca i32
  store i32 0, ptr %slot
  %inside = getelementptr i8, ptr %slot, i64 3
  %byte = load i8, ptr %inside
  ret i8 %byte
}`))
	if err != nil {
		t.Fatal(err)
	}
	f, one := m.Func("f"), apint.One(8)
	load, store := f.Entry().Last.Prev, f.Entry().First.Next
	for want, falsify := range map[string]func(*Claim){
		"known bits":        func(c *Claim) { c.Known = analysis.KnownExactly(one) },
		"outside its range": func(c *Claim) { c.Ranges[1] = analysis.Exactly(one) },
		"overlaps":          func(c *Claim) { c.Apart = []*ir.Value{store} },
	} {
		c := checker{layout: m.Layout, claims: [][]Claim{Of(f)}}
		falsify(&c.claims[f.ID][load.ID])
		interp.Load(m).Run(f, interp.Input{}, interp.Options{Hook: c.see})
		if c.broken == nil || !strings.Contains(c.broken.Error(), want) {
			t.Errorf("want %q, got %v", want, c.broken)
		}
	}
}
