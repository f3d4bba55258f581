package flow

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/pass"
)

// SimplifyCFG removes blocks and edges that do nothing or lead only to UB, and turns short branches into
// selects. Each rewrite looks at a few neighbouring blocks, and leaves the function smaller.
var SimplifyCFG = &pass.Pass{Stage: simplifyCFG, OnFunc: runSimplifyCFG}

var (
	simplifyCFG        = door.NewStage("simplifycfg", "removes needless blocks and branches")
	simplifyCFGTidying = newTidyRewrites(simplifyCFG)
	cutAtUB            = simplifyCFG.Rewrite("cut-at-ub")
	avoidUB            = simplifyCFG.Rewrite("edge-to-unreachable")
	invokeToCall       = simplifyCFG.Rewrite("invoke-to-call")
	defaultCase        = simplifyCFG.Rewrite("default-case")
	switchToBranch     = simplifyCFG.Rewrite("switch-to-branch")
	branchToSelect     = simplifyCFG.Rewrite("branch-to-select")
	commonDestination  = simplifyCFG.Rewrite("common-destination")
)

const maxSimplifyRounds = 16

type simplifier struct{ tidier }

func runSimplifyCFG(c *pass.Context) {
	s := simplifier{tidier{Context: c, rewrites: simplifyCFGTidying}}
	for round := range maxSimplifyRounds {
		order := s.survey()
		before := c.Fired
		for _, b := range order {
			if round == 0 {
				s.cutAtUB(b)
			}
			for b != nil && b.First != nil {
				b = s.step(b)
			}
		}
		if c.Fired == before {
			return
		}
		edit.DropEmptyBlocks(c.Func)
	}
}

// step makes one change at or just above b, and returns the block to look at next, or nil.
func (s *simplifier) step(b *ir.Block) *ir.Block {
	if next := s.tidy(b); next != nil {
		return next
	}
	if s.shortenDeadEnd(b) || s.avoidDeadEnds(b) || s.simplifyInvoke(b.Last) || s.simplifySwitch(b.Last) || s.makeSelects(b) {
		return b
	}
	if len(b.Preds) == 1 {
		if pred := b.Preds[0]; s.joinConditions(pred, b) || edit.IsJump(b.Last) && s.makeSelects(pred) {
			return pred
		}
	}
	return nil
}

// cutAtUB ends a block at the first point that no defined run gets past.
func (s *simplifier) cutAtUB(b *ir.Block) {
	values := analysis.Values{Func: s.Func}
	isInvalid := func(ptr *ir.Value) bool {
		return ptr.IsUndefOrPoison() || ptr.IsZero() && !values.NullIsValid(ptr.Type)
	}
	for v := range b.All() {
		var cut *ir.Value
		switch {
		case v.Op == ir.OpStore && !v.Flags.Has(ir.Volatile) && isInvalid(v.Address()):
			cut = v
		case v.Op != ir.OpCall || v.Flags.Has(ir.MustTail):
		case isInvalid(v.Args[0]) || v.Intrinsic() == ir.Assume && v.Args[1].IsZero():
			cut = v
		case v.FuncAttr(ir.NoReturn) != nil && v.Next.Op != ir.OpUnreachable:
			cut = v.Next
		}
		if cut != nil && s.Allows(cutAtUB) {
			edit.CutAt(cut)
			return
		}
	}
}

// shortenDeadEnd erases an instruction that is sure to go on to unreachable.
func (s *simplifier) shortenDeadEnd(b *ir.Block) bool {
	v := b.Last.Prev
	if b.Last.Op != ir.OpUnreachable || v == nil || v.Op.IsPad() || !v.AlwaysContinues() || v.Flags.Has(ir.Volatile) || !s.Allows(cutAtUB) {
		return false
	}
	v.Erase()
	return true
}

func isDeadEnd(b *ir.Block) bool { return b.First.Op == ir.OpUnreachable }

// avoidDeadEnds drops the edges from b to unreachable. A switch keeps such a default, which spares it a range check.
func (s *simplifier) avoidDeadEnds(b *ir.Block) bool {
	t := b.Last
	switch {
	case t.Op == ir.OpSwitch:
		return s.dropCases(t, isDeadEnd, avoidUB)
	case t.Op != ir.OpBr || !slices.ContainsFunc(t.Blocks, isDeadEnd) || !s.Allows(avoidUB):
		return false
	case edit.IsJump(t):
		edit.Decide(b, nil)
	case isDeadEnd(t.Blocks[0]):
		edit.Decide(b, t.Blocks[1])
	default:
		edit.Decide(b, t.Blocks[0])
	}
	return true
}

func (s *simplifier) dropCases(t *ir.Value, needless func(*ir.Block) bool, rewrite *door.Rewrite) bool {
	if !slices.ContainsFunc(t.Blocks[1:], needless) || !s.Allows(rewrite) {
		return false
	}
	for i := len(t.Blocks) - 1; i > 0; i-- {
		if needless(t.Blocks[i]) {
			edit.RemoveCase(t, i)
		}
	}
	return true
}

func (s *simplifier) simplifyInvoke(t *ir.Value) bool {
	if t.Op != ir.OpInvoke || t.FuncAttr(ir.NoUnwind) == nil || t.Blocks[1].FirstNonPhi().Op != ir.OpLandingPad || !s.Allows(invokeToCall) {
		return false
	}
	call := s.Func.Copy(t)
	call.Op, call.Blocks = ir.OpCall, nil
	edit.DropMeta(call, "prof")
	call.MoveBefore(t)
	t.ReplaceUses(call)
	t.Block.KeepOnlyEdge(t.Blocks[0])
	return true
}

// simplifySwitch drops the cases that go to the default, and makes a branch of a switch that tests one range.
func (s *simplifier) simplifySwitch(t *ir.Value) bool {
	if t.Op != ir.OpSwitch || len(t.Args) < 2 {
		return false
	}
	b, otherwise, then := t.Block, t.Blocks[0], t.Blocks[1]
	if s.dropCases(t, func(to *ir.Block) bool { return to == otherwise }, defaultCase) {
		return true
	}
	if then == otherwise || slices.ContainsFunc(t.Blocks[1:], func(to *ir.Block) bool { return to != then }) {
		return false
	}
	low, high := apint.Encoding(t.Args[1]), apint.Encoding(t.Args[1])
	for _, label := range t.Args[2:] {
		low, high = low.SMin(apint.Encoding(label)), high.SMax(apint.Encoding(label))
	}
	if high.Sub(low).Clamp(len(t.Args)) != len(t.Args)-2 || !s.Allows(switchToBranch) {
		return false
	}
	for range t.Args[2:] {
		then.RemovePhiEdge(b)
	}
	build, x := ir.Before(t), t.Args[0]
	if low.Eq(high) {
		build.CondBr(build.Cmp(ir.EQ, x, t.Args[1]), then, otherwise)
	} else {
		offset := build.Binary(ir.OpSub, x, low.Const(x.Type))
		build.CondBr(build.Cmp(ir.ULE, offset, high.Sub(low).Const(x.Type)), then, otherwise)
	}
	t.Erase()
	return true
}
