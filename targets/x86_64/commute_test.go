package x86_64

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"testing"
	"time"

	"misfold/compiler/asm"
	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
	"misfold/compiler/object"
)

var kernels = []string{"dot", "moments", "filter"}

// compileKernel makes a program that runs one float loop many times, and counts its copies of float registers.
func compileKernel(t testing.TB, kernel string, commute bool) (file *object.File, copies int) {
	t.Helper()
	m, err := asm.ReadFile("testdata/float_loops.ll")
	if err != nil {
		t.Fatal(err)
	}
	m.Remove(func(g *ir.Global) bool { return g.Name != kernel && slices.Contains(kernels, g.Name) })
	b := ir.AtEnd(m.NewFunc("main", ir.Signature(ir.I32, nil, false)).NewBlock(""))
	b.Ret(b.Call(m.Func("repeat"), m.Func(kernel).Ref))
	target := *Target
	if !commute {
		target.Machine.Ops = slices.Clone(ops)
		for i := range target.Machine.Ops {
			target.Machine.Ops[i].Traits &^= mir.Commutative
		}
	}
	if file, err = codegen.Compile(m, &target, codegen.Options{Optimize: true, CheckAllocation: true}); err != nil {
		t.Fatal(err)
	}
	return file, bytes.Count(codegen.Listing(file, Target), []byte("movaps"))
}

func TestCommutingRemovesCopies(t *testing.T) {
	for _, kernel := range kernels {
		_, with := compileKernel(t, kernel, true)
		if _, without := compileKernel(t, kernel, false); with >= without {
			t.Errorf("%s has %d copies, and %d without commuting", kernel, with, without)
		}
	}
}

func BenchmarkCommuting(b *testing.B) {
	for _, kernel := range kernels {
		for _, commute := range []bool{true, false} {
			b.Run(fmt.Sprintf("%s/commute=%t", kernel, commute), func(b *testing.B) {
				file, copies := compileKernel(b, kernel, commute)
				program := link(b, file)
				var spent time.Duration
				for b.Loop() {
					run := exec.CommandContext(b.Context(), program)
					if err := run.Run(); err != nil {
						b.Fatal(err)
					}
					spent += run.ProcessState.UserTime()
				}
				b.ReportMetric(float64(spent.Milliseconds())/float64(b.N), "cpu-ms/op")
				b.ReportMetric(float64(copies), "copies")
			})
		}
	}
}
