package regalloc

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/door"
)

const (
	plain = mir.FirstTargetOp + iota
	twoAddress
	early
	clobbering
	fork
)

const r0, f0 = mir.FirstInt, mir.FirstFloat

var toy = &mir.Machine{
	WordSize:    8,
	Allocatable: [mir.NumClasses][]mir.Reg{mir.Span(r0, r0+7), mir.Span(f0, f0+6), mir.Span(f0, f0+6)},
	Preserved:   mir.SetOf(r0+6, r0+7),
	Ops: []mir.OpInfo{
		plain:      {Name: "plain", Traits: mir.Reuses},
		twoAddress: {Name: "twoaddress", Traits: mir.Tied | mir.Commutative | mir.FoldsLoad},
		early:      {Name: "early", Traits: mir.EarlyDst},
		clobbering: {Name: "clobbering", Clobbers: mir.SetOf(r0, r0+1)},
		fork:       {Name: "fork", Traits: mir.FoldsLoad},
	},
}

// randomFunc makes any graph of blocks. Each may use its own values, the entry's, and those of a sole predecessor.
func randomFunc(t *rapid.T) *mir.Func {
	f := new(mir.Func)
	f.Reset(toy)
	below := func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "") }
	for range 2 + below(12) {
		f.NewBlock()
	}
	for i, b := range f.Blocks[:len(f.Blocks)-1] {
		b.AddSucc(f.Blocks[i+1], 1)
		if to := 1 + below(len(f.Blocks)-1); to != i+1 && below(2) == 0 {
			b.AddSucc(f.Blocks[to], 1)
		}
	}
	var everywhere, available [mir.NumClasses][]mir.Reg
	for class := range mir.NumClasses {
		available[class] = []mir.Reg{f.NewConstant(class, mir.Inst{Op: mir.Const}), f.NewConstant(class, mir.Inst{Op: mir.Load})}
	}
	pick := func(class mir.Class) mir.Reg { return available[class][below(len(available[class]))] }
	define := func(class mir.Class) mir.Reg {
		available[class] = append(available[class], f.NewReg(class))
		return available[class][len(available[class])-1]
	}
	for _, b := range f.Blocks[1:] {
		for range below(12) {
			b.Params = append(b.Params, f.NewReg(mir.Class(below(3))))
		}
	}
	for _, b := range f.Blocks {
		if len(b.Preds) > 1 {
			available = everywhere
		}
		for _, param := range b.Params {
			class := f.Regs[param].Class
			available[class] = append(slices.Clip(available[class]), param)
		}
		for range below(30) {
			class := mir.Class(below(3))
			in := mir.Inst{Op: plain + mir.Op(below(5)), Src: mir.Srcs(pick(class), pick(class))}
			switch in.Op {
			case plain:
				in.Tmp, in.Addr = f.NewReg(mir.Int), mir.At(pick(mir.Int), 0)
			case fork:
				b.Insts = append(b.Insts, mir.Inst{Op: mir.Copy, Dst: r0 + 1, Src: mir.Srcs(pick(mir.Int))},
					mir.Inst{Op: mir.Call, Reads: mir.SetOf(r0 + 1)})
				in = mir.Inst{Op: mir.Copy, Src: mir.Srcs(toy.Allocatable[class][0])}
			}
			in.Dst = define(class)
			b.Insts = append(b.Insts, in)
		}
		b.Insts = append(b.Insts, []mir.Inst{{Op: mir.Ret}, {Op: mir.Jump}, {Op: fork, Src: mir.Srcs(pick(mir.Int), pick(mir.Int))}}[len(b.Succs)])
		for i, e := range b.Succs {
			for _, param := range e.To.Params {
				b.Succs[i].Args = append(b.Succs[i].Args, pick(f.Regs[param].Class))
			}
		}
		if b.Index == 0 {
			for class := range available {
				everywhere[class] = slices.Clip(available[class])
			}
		}
	}
	f.Arrange()
	return f
}

func TestEveryOperandFindsItsValue(t *testing.T) {
	var a Allocator
	rapid.Check(t, func(t *rapid.T) {
		f, d := randomFunc(t), new(door.Door)
		if rapid.Bool().Draw(t, "limited") {
			d.StopAfter(rapid.IntRange(0, 20).Draw(t, "rewrites"))
		}
		if _, err := a.Run(f, Options{Door: d, Check: true, Starve: rapid.Bool().Draw(t, "starve")}); err != nil {
			t.Fatal(err)
		}
		for _, b := range f.Blocks {
			for _, in := range b.Insts {
				if slices.ContainsFunc(append(in.Src[:], in.Dst, in.Tmp, in.Addr.Base), mir.Reg.IsVirtual) {
					t.Fatalf("%+v has a virtual register", in)
				}
			}
		}
	})
}

// accumulator is a loop that adds a new value to a sum, which is the second operand.
func accumulator() (f *mir.Func, loop *mir.Block) {
	f = new(mir.Func)
	f.Reset(toy)
	entry, loop, exit := f.NewBlock(), f.NewBlock(), f.NewBlock()
	sum, term, next := f.NewReg(mir.Float), f.NewReg(mir.Float), f.NewReg(mir.Float)
	entry.AddSucc(loop, 1)
	loop.AddSucc(loop, 1)
	loop.AddSucc(exit, 1)
	entry.Succs[0].Args = []mir.Reg{f.NewConstant(mir.Float, mir.Inst{Op: mir.Const})}
	loop.Params, loop.Succs[0].Args = []mir.Reg{sum}, []mir.Reg{next}
	entry.Insts = []mir.Inst{{Op: mir.Jump}}
	loop.Insts = []mir.Inst{{Op: mir.Load, Dst: term}, {Op: twoAddress, Dst: next, Src: mir.Srcs(term, sum)}, {Op: fork}}
	exit.Insts = []mir.Inst{{Op: mir.Call}, {Op: mir.Store, Src: mir.Srcs(next)}, {Op: mir.Ret}}
	f.Arrange()
	return f, loop
}

func TestLoopHasNoCopyAndNoSpill(t *testing.T) {
	f, loop := accumulator()
	if _, err := new(Allocator).Run(f, Options{Door: new(door.Door), Check: true}); err != nil {
		t.Fatal(err)
	}
	if len(loop.Insts) != 3 || loop.Succs[0].To != loop {
		t.Errorf("the loop is %+v", loop.Insts)
	}
}

func TestCheckerMissesNoLostMove(t *testing.T) {
	f, _ := accumulator()
	var a Allocator
	if _, err := a.Run(f, Options{Door: new(door.Door), Check: true}); err != nil {
		t.Fatal(err)
	}
	moves := 0
	for i, s := range a.checker.steps {
		if s.original != nil {
			continue
		}
		moves++
		a.checker.steps[i] = step{inst: &mir.Inst{Op: mir.Copy, Dst: r0, Src: mir.Srcs(r0)}}
		if _, ok := errors.AsType[*CheckError](a.checker.check(f, a.tracked)); !ok {
			t.Errorf("the checker does not miss %+v", s.inst)
		}
		a.checker.steps[i] = s
	}
	if moves != 3 {
		t.Errorf("%d moves, want the zero, a store and a load", moves)
	}
}
