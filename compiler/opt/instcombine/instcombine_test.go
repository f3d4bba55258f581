package instcombine_test

import (
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/instcombine"
	"misfold/compiler/opt/pass"
)

func combine(f *ir.Func, d *door.Door) {
	instcombine.Pass.OnFunc(pass.NewModule(f.Module, d).Context(f))
}

// The other plants give wrong results, and are in the file tests.
func TestCountingAnUnusedFoldNeverEnds(t *testing.T) {
	m, err := asm.ReadFile("testdata/facts.ll")
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if reason := recover(); reason != any(door.ErrEndless) {
			t.Errorf("got %v, want a hang", reason)
		}
	}()
	combine(m.Func("fold_with_no_users"), &door.Door{Plant: "unused-fold-loops", Fuel: 1000})
}

// BenchmarkUnchanged measures a pass over code that it has already combined.
func BenchmarkUnchanged(b *testing.B) {
	var funcs []*ir.Func
	size := 0
	for name := range strings.FieldsSeq("facts flow memory selects vectors") {
		m, err := asm.ReadFile("testdata/" + name + ".ll")
		if err != nil {
			b.Fatal(err)
		}
		for f := range m.Definitions() {
			combine(f, &door.Door{})
			funcs, size = append(funcs, f), size+f.Size()
		}
	}
	for b.Loop() {
		for _, f := range funcs {
			combine(f, &door.Door{})
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/instruction")
}
