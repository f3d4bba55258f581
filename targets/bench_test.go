package targets_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"misfold/compiler/codegen"
	"misfold/compiler/ir"
	"misfold/targets"
)

// longFunc is one function of about size instructions: arithmetic on earlier values, stores and calls,
// with a loop or a diamond after every so many of them.
func longFunc(size, blockSize int) *ir.Module {
	m, random := ir.NewModule(), rand.New(rand.NewPCG(1, 2))
	f := m.NewFunc("f", ir.Signature(ir.I64, []*ir.Type{ir.Ptr, ir.I64}, false))
	callee := m.NewFunc("g", ir.Signature(ir.I64, []*ir.Type{ir.I64}, false))
	b, values := ir.AtEnd(f.NewBlock("")), []*ir.Value{f.Params[1]}
	last := func() *ir.Value { return values[len(values)-1] }
	earlier := func() *ir.Value { return values[len(values)-1-random.IntN(min(len(values), 40))] }
	for step := 1; f.NumValues() < size; step++ {
		switch op := []ir.Op{ir.OpAdd, ir.OpXor, ir.OpMul, ir.OpSub}[step%4]; {
		case step%blockSize == 0:
			from, side, join := b.Block, f.NewBlock(""), f.NewBlock("")
			b.CondBr(b.Cmp(ir.ULT, last(), earlier()), side, join)
			b = ir.AtEnd(side)
			loaded := b.Load(ir.I64, b.Offset(f.Params[0], int64(step)), 1).With(ir.Volatile)
			if step/blockSize%2 == 0 {
				b.CondBr(b.Cmp(ir.EQ, loaded, earlier()), side, join)
			} else {
				b.Br(join)
			}
			b = ir.AtEnd(join)
			phi := join.NewPhi(ir.I64)
			phi.AddIncoming(last(), from)
			phi.AddIncoming(loaded, side)
			values = append(values, phi)
		case step%29 == 0:
			values = append(values, b.Call(callee, last()))
		case step%7 == 0:
			b.Store(earlier(), b.Offset(f.Params[0], int64(step)), 1)
		default:
			values = append(values, b.Binary(op, last(), earlier()))
		}
	}
	b.Ret(last())
	return m
}

func BenchmarkCompile(b *testing.B) {
	for _, target := range targets.Default() {
		for _, shape := range [][2]int{{60, 10}, {1000, 10}, {100_000, 10}, {100_000, 100_000}} {
			b.Run(fmt.Sprintf("%s/size=%d/block=%d", target.Name, shape[0], shape[1]), func(b *testing.B) {
				m := longFunc(shape[0], shape[1])
				m.SetLayout(target.Layout)
				b.ReportAllocs()
				for b.Loop() {
					if _, err := codegen.Compile(m.Clone(), target, codegen.Options{Optimize: true}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*m.Size()), "ns/instr")
			})
		}
	}
}
