package flow

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
)

// How much may run on a path that did not need it.
const (
	maxSpeculatedCost = 4
	maxSelects        = 3
	maxConditionCost  = 2
	prohibitive       = 100
)

// speculationCost is what it costs to run the body of a block on every path.
func speculationCost(b *ir.Block) (cost int) {
	const maxInstructions = 8
	for n, v := 0, b.First; v != b.Last; n, v = n+1, v.Next {
		if n == maxInstructions || !edit.CanSpeculate(v) || isSlow(v) {
			return prohibitive
		}
		cost += edit.Cost(v)
	}
	return cost
}

func isSlow(v *ir.Value) bool {
	return v.Op.IsDivision() || v.Op == ir.OpFDiv || v.Op == ir.OpFRem ||
		v.Op == ir.OpCall && v.Type.Scalar().IsFloat() && v.Intrinsic() != ir.FAbs
}

// speculateInto moves the body of a block to the end of its only predecessor.
func speculateInto(head, b *ir.Block) {
	for b.First != b.Last {
		edit.Speculate(b.First, head.Last)
	}
}

// armOf is the block that control passes on its way from head, by one successor, to the join that it returns.
// That is head itself if the successor is not a block of its own.
func armOf(head, succ *ir.Block) (arm, join *ir.Block) {
	if len(succ.Preds) == 1 && edit.IsJump(succ.Last) && !succ.AddressTaken {
		return succ, succ.Succs()[0]
	}
	return head, succ
}

// makeSelects runs both cheap arms of a branch, and chooses between their results. A select stops the poison
// of the arm that it does not choose, and its condition was defined, or else the branch was UB.
func (s *simplifier) makeSelects(head *ir.Block) bool {
	if !edit.IsCondBr(head.Last) {
		return false
	}
	then, join := armOf(head, head.Succs()[0])
	otherwise, otherJoin := armOf(head, head.Succs()[1])
	if join != otherJoin || then == otherwise || join == head {
		return false
	}
	arms := slices.DeleteFunc([]*ir.Block{then, otherwise}, func(arm *ir.Block) bool { return arm == head })
	cost := 0
	for _, arm := range arms {
		cost += speculationCost(arm)
	}
	if cost > maxSpeculatedCost || countSelects(join, then, otherwise) > maxSelects || !s.Allows(branchToSelect) {
		return false
	}
	for _, arm := range arms {
		speculateInto(head, arm)
	}
	for phi := range join.Phis() {
		i := slices.Index(phi.Blocks, then)
		if x, y := phi.Args[i], phi.Incoming(otherwise); !ir.Same(x, y) {
			phi.SetArg(i, ir.Before(head.Last).Select(head.Last.Args[0], x, y))
		}
	}
	edit.Decide(head, head.Succs()[0])
	if otherwise != head {
		otherwise.Clear()
	}
	if then != head {
		edit.MergeIntoPred(then)
	}
	return true
}

func countSelects(join, then, otherwise *ir.Block) (n int) {
	for phi := range join.Phis() {
		switch {
		case ir.Same(phi.Incoming(then), phi.Incoming(otherwise)):
		case phi.Type.IsAggregate():
			return prohibitive
		default:
			n++
		}
	}
	return n
}

// joinConditions makes one branch of two in a row that share a destination.
// The second condition may be poison when the first decides, so the two are joined by a select.
func (s *simplifier) joinConditions(head, b *ir.Block) bool {
	first, second := head.Last, b.Last
	if !edit.IsCondBr(first) || !edit.IsCondBr(second) || head == b || b.AddressTaken {
		return false
	}
	direct := 1 - slices.Index(first.Blocks, b)
	common := first.Blocks[direct]
	side := slices.Index(second.Blocks, common)
	if side < 0 || second.Blocks[1-side] == common || speculationCost(b) > maxConditionCost ||
		countSelects(common, head, b) > 0 || !s.Allows(commonDestination) {
		return false
	}
	speculateInto(head, b)
	build, cond := ir.Before(first), first.Args[0]
	if direct != side {
		cond = build.Not(cond)
	}
	if side == 0 {
		second.SetArg(0, build.Select(cond, ir.Bool(true), second.Args[0]))
	} else {
		second.SetArg(0, build.Select(cond, second.Args[0], ir.Bool(false)))
	}
	edit.DropMeta(second, "prof")
	head.KeepOnlyEdge(b)
	edit.MergeIntoPred(b)
	return true
}
