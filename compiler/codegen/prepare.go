package codegen

import (
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	logicRewrite       = stage.Rewrite("select-to-logic")
	delayRewrite       = stage.Rewrite("delay-step")
	testAfterRewrite   = stage.Rewrite("test-after-step")
	splitBranchRewrite = stage.Rewrite("split-branch")
)

// prepare rewrites, still in legal IR, what every target would otherwise lower in the same way.
func (s *Selector) prepare() {
	f := s.source
	for i := 0; i < len(f.Blocks); i++ {
		for v := range f.Blocks[i].All() {
			s.prepareInstr(v)
		}
	}
	s.realignStack()
	for _, b := range f.Blocks {
		for phi := range b.Phis() {
			for _, arg := range phi.Args {
				s.delayStep(phi, arg)
			}
		}
	}
}

// delayStep moves the step of a loop's counter or pointer past the last use of the old value,
// so that both can have one register.
func (s *Selector) delayStep(phi, step *ir.Value) {
	const fewUsers = 32
	if step.Op != ir.OpAdd && step.Op != ir.OpGEP || step.Args[0] != phi || len(phi.Users)+len(step.Users) > fewUsers {
		return
	}
	if step.Op == ir.OpAdd && step.Args[1].Op == ir.OpInt {
		s.testAfterStep(phi, step)
	}
	place := step.Block.Last
	for _, user := range step.Users {
		if user.Block == step.Block && user.Op != ir.OpPhi && user.Precedes(place) {
			place = user
		}
	}
	if place != step.Next && len(phi.Users) > 1 && s.Allows(delayRewrite) {
		step.MoveBefore(place)
	}
}

// testAfterStep lets the branch that ends a step's block compare the new value with a constant, in place of the old.
func (s *Selector) testAfterStep(phi, step *ir.Value) {
	br := step.Block.Last
	if !IsTwoWay(br) {
		return
	}
	test := br.Args[0]
	if test.Op == ir.OpICmp && test.Pred.IsEquality() && test.HasOneUse() && test.Args[0] == phi &&
		test.Args[1].Op == ir.OpInt && s.Allows(testAfterRewrite) {
		test.SetArgs(step, ir.ConstBits(phi.Type, test.Args[1].Bits+step.Args[1].Bits))
		test.MoveBefore(br)
	}
}

func (s *Selector) prepareInstr(v *ir.Value) {
	switch v.Op {
	case ir.OpAlloca:
		if v.Block != s.source.Entry() || v.Args[0].Op != ir.OpInt {
			s.dynamicAllocas = append(s.dynamicAllocas, v)
		}
	case ir.OpVAArg:
		b := ir.Before(v)
		v.Replace(b.Load(v.Type, s.target.Convention.VarArgs.Next(b, v), 1))
	case ir.OpSelect:
		s.selectToLogic(v)
	case ir.OpBr:
		for len(v.Args) == 1 && s.splitBranch(v) {
		}
	case ir.OpSwitch, ir.OpIndirectBr:
		if s.tableCases[v] == nil {
			s.lowerSwitch(v)
		}
	case ir.OpCall:
		s.prepareCall(v)
	}
}

func (s *Selector) prepareCall(v *ir.Value) {
	varArgs, b := &s.target.Convention.VarArgs, ir.Before(v)
	switch v.Intrinsic() {
	case ir.NotIntrinsic:
		if signature := s.source.CallSignature(v); signature != nil {
			for i := range signature.Params {
				if _, align := ByVal(&signature.Params[i], s.module.Layout); align > s.frame.callAlign {
					s.frame.callAlign = max(s.frame.callAlign, s.assignCall(signature, mir.Call).StackAlign)
				}
			}
		}
	case ir.VAStart:
		if s.stackArgs == nil {
			entry := ir.Before(s.source.Entry().First)
			s.stackArgs, s.saveArea = entry.Alloca(ir.I8, 1), entry.Alloca(ir.Array(varArgs.SaveArea, ir.I8), 16)
		}
		varArgs.Start(b, v.Args[1], s.saveArea, s.stackArgs, &s.params)
		v.Erase()
	case ir.VACopy:
		word := s.module.Layout.Size(ir.Ptr)
		for i := range varArgs.ListWords {
			offset := int64(i) * int64(word)
			b.Store(b.Load(s.word, b.Offset(v.Args[2], offset), word), b.Offset(v.Args[1], offset), word)
		}
		v.Erase()
	}
}

// realignStack moves the top of the stack for each dynamic alloca, and on entry if some call wants it more aligned.
func (s *Selector) realignStack() {
	layout := s.module.Layout
	grow := func(b ir.Builder, change *ir.Value, align uint64) *ir.Value {
		top := b.GEP(ir.I8, b.Intrinsic(ir.StackSave, ir.Ptr), change)
		top = alignedDown(b, top, max(align, uint64(s.frame.callAlign)))
		b.Intrinsic(ir.StackRestore, ir.Void, top)
		return top
	}
	if s.frame.callAlign > s.target.Stack.Align {
		grow(ir.Before(s.source.Entry().First), ir.Zero(s.word), 0)
	}
	for _, v := range s.dynamicAllocas {
		b, count, size := ir.Before(v), v.Args[0], layout.Size(v.Elem)
		change := ir.ConstInt(s.word, -int64(size))
		if count.Op == ir.OpInt {

			change = ir.ConstInt(s.word, -int64(max(size*count.Bits, 1)))
		} else {
			change = b.Binary(ir.OpMul, count, change)
		}
		v.Replace(grow(b, change, v.Align()))
	}
}

// selectToLogic turns a logical and or or into a plain one. In a register there is no poison to hold back.
func (s *Selector) selectToLogic(v *ir.Value) {
	if v.Type != ir.I1 {
		return
	}
	cond, x, y := v.Args[0], v.Args[1], v.Args[2]
	switch {
	case y.IsZero() && s.Allows(logicRewrite):
		v.Op = ir.OpAnd
		v.SetArgs(cond, x)
	case x.Op == ir.OpInt && x.Bits == 1 && s.Allows(logicRewrite):
		v.Op = ir.OpOr
		v.SetArgs(cond, y)
	}
}

// splitBranch turns a branch on the and or the or of compares into two branches.
func (s *Selector) splitBranch(br *ir.Value) bool {
	cond, from := br.Args[0], br.Block
	isTest := func(v *ir.Value) bool {
		return v.Block == from && v.HasOneUse() && (v.Op == ir.OpICmp || v.Op == ir.OpFCmp || v.Op == ir.OpAnd || v.Op == ir.OpOr)
	}
	if cond.Op != ir.OpAnd && cond.Op != ir.OpOr || !isTest(cond) || !isTest(cond.Args[0]) || !isTest(cond.Args[1]) ||
		br.Blocks[0] == br.Blocks[1] || !s.Allows(splitBranchRewrite) {
		return false
	}
	undecided := 0 // the edge that needs the second test
	if cond.Op == ir.OpOr {
		undecided = 1
	}
	second := from.Func.NewBlock("")
	last := ir.AtEnd(second).CondBr(cond.Args[1], br.Blocks[0], br.Blocks[1])
	br.Blocks[undecided].RenamePhiEdges(from, second)
	for phi := range br.Blocks[1-undecided].Phis() {
		phi.AddIncoming(phi.Incoming(from), second)
	}
	br.SetBlock(undecided, second)
	br.SetArg(0, cond.Args[0])
	cond.Erase()
	last.Args[0].MoveBefore(last)
	return true
}
