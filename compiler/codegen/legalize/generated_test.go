package legalize_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"misfold/compiler/codegen/legalize"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/fuzz/gen"
	"misfold/interp"
)

var numPrograms = flag.Int("programs", 200, "how many generated programs are judged")

func generate(seed int, m *machine) *gen.Program {
	// A narrow atomic update touches its whole word, which hardware allows but the interpreter may not.
	p := gen.Generate(gen.Seeded(uint64(seed)), gen.Config{Compilable: true, Without: gen.Atomics})
	p.Module.SetLayout(m.layout)
	return p
}

// TestGeneratedPrograms judges each program on one machine, with all, some or none of the optional rewrites.
func TestGeneratedPrograms(t *testing.T) {
	decided := 0
	for seed := range *numPrograms {
		m := machines[seed%len(machines)]
		p, d := generate(seed, m), new(door.Door)
		if seed%3 == 0 {
			d.StopAfter(seed % 4)
		}
		defineObservers(p.Module)
		defined, err := m.judge(p.Entry, p.Inputs, d)
		if err != nil {
			t.Errorf("seed %d on %s: %v", seed, m.name, err)
		}
		decided += min(defined, 1)
	}
	if decided < *numPrograms*3/4 {
		t.Errorf("only %d of %d programs were decided", decided, *numPrograms)
	}
}

// defineObservers makes each opaque function keep its arguments in variables, where cutting them into parts does not show.
func defineObservers(m *ir.Module) {
	for _, f := range slices.Clone(m.Funcs) {
		if !f.IsDeclaration() || f.Intrinsic != ir.NotIntrinsic || !interp.IsObserver(f) {
			continue
		}
		f.Attrs.Func = nil
		b := ir.AtEnd(f.NewBlock(""))
		for _, p := range f.Params {
			b.Store(p, m.NewVariable("seen", p.Type, ir.Zero(p.Type)).Ref, 1)
		}
		if f.Result().IsVoid() {
			b.Ret(nil)
		} else {
			b.Ret(ir.Zero(f.Result()))
		}
	}
}

// benchmark reports the time for each original instruction.
func benchmark(b *testing.B, m *machine, modules []*ir.Module) {
	instructions, copies := 0, make([]*ir.Module, len(modules))
	for b.Loop() {
		b.StopTimer()
		for i, module := range modules {
			copies[i], instructions = module.Clone(), instructions+module.Size()
		}
		b.StartTimer()
		for _, module := range copies {
			if _, err := legalize.Module(module, &m.rules, new(door.Door)); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(instructions), "ns/instr")
}

func BenchmarkGenerated(b *testing.B) {
	for _, m := range machines {
		modules := make([]*ir.Module, 200)
		for seed := range modules {
			modules[seed] = generate(seed, m).Module
		}
		b.Run(m.name, func(b *testing.B) { benchmark(b, m, modules) })
	}
}

// BenchmarkHuge shows that time is linear, even when every instruction uses one value.
func BenchmarkHuge(b *testing.B) {
	for _, t := range []*ir.Type{ir.I32, ir.I8, ir.I128} {
		for _, size := range []int{1000, 100000} {
			module := ir.NewModule()
			f := module.NewFunc("f", ir.Signature(t, []*ir.Type{t}, false))
			build, sum := ir.AtEnd(f.NewBlock("")), f.Params[0]
			for i := range size {
				sum = build.Binary([]ir.Op{ir.OpAdd, ir.OpXor}[i%2], sum, f.Params[0])
			}
			build.Ret(sum)
			b.Run(fmt.Sprint(t, "/", size), func(b *testing.B) { benchmark(b, machines[0], []*ir.Module{module}) })
		}
	}
}
