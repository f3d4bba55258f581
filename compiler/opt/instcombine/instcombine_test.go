package instcombine_test

import (
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
	"misfold/compiler/opt/instcombine"
	"misfold/compiler/opt/pass"
	"misfold/interp/refine"
)

func combine(f *ir.Func, d *door.Door) {
	instcombine.Pass.OnFunc(pass.NewModule(f.Module, d).Context(f))
}

// fault runs instcombine on a copy of a function, and says what goes wrong.
func fault(source *ir.Func, plant string) (text string) {
	f, d := source.Module.Clone().Func(source.Name), &door.Door{Plant: plant, Fuel: 1000}
	defer func() {
		if d.Fired > d.Fuel && recover() != nil {
			text = "it does not end"
		}
	}()
	combine(f, d)
	if err := verify.Func(f); err != nil {
		return err.Error()
	}
	before, after := refine.SideOf(source), refine.SideOf(f)
	if result := refine.Check(before, after, refine.Options{Budget: refine.Thorough}); result.Verdict == refine.Violated {
		return refine.Explain(before, after, result.Witness, asm.FormatInstr)
	}
	return ""
}

func TestEachPlantIsABug(t *testing.T) {
	m, err := asm.ReadFile("testdata/plants/plants.ll")
	if err != nil {
		t.Fatal(err)
	}
	for _, plant := range instcombine.Pass.Plants {
		f := m.Func(plant.Name)
		if f == nil {
			t.Fatalf("%s has no function", plant.Name)
		}
		if m.Layout = ir.DefaultLayout; plant.Name == "shuffle-endianness" {
			m.Layout = ir.MustParseLayout("E")
		}
		if text := fault(f, ""); text != "" {
			t.Errorf("without %s: %s", plant.Name, text)
		}
		if fault(f, plant.Name) == "" {
			t.Errorf("%s does no harm", plant.Name)
		}
	}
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
