// Package flow holds the passes that reshape the flow graph.
package flow

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/pass"
)

type tidyRewrites struct{ unreachable, merge, phi, decide, bypass *door.Rewrite }

func newTidyRewrites(s *door.Stage) tidyRewrites {
	return tidyRewrites{s.Rewrite("unreachable-block"), s.Rewrite("merge-blocks"), s.Rewrite("trivial-phi"),
		s.Rewrite("known-branch"), s.Rewrite("empty-block")}
}

// A tidier makes the plain improvements that each pass here needs between its own.
type tidier struct {
	*pass.Context
	rewrites tidyRewrites
	rank     []int  // by block ID, as of the latest survey
	isHeader []bool // whether an edge leads back to it, in a natural loop or not
}

// survey removes the unreachable blocks, and lists the others in reverse postorder; or nothing, if it may not.
func (t *tidier) survey() []*ir.Block {
	order := t.Func.ReversePostorder()
	if len(order) < len(t.Func.Blocks) {
		if !t.Allows(t.rewrites.unreachable) {
			return nil
		}
		t.Func.RemoveUnreachable()
	}
	t.rank, t.isHeader = make([]int, t.Func.NumBlocks()), make([]bool, t.Func.NumBlocks())
	for i, b := range order {
		t.rank[b.ID] = i + 1
		for _, succ := range b.Succs() {
			t.isHeader[succ.ID] = t.isHeader[succ.ID] || t.rank[succ.ID] != 0
		}
	}
	return order
}

// tidy makes one change at b. It returns the block that then holds b's terminator, and nil if it changed nothing.
// It may leave blocks empty, b among them.
func (t *tidier) tidy(b *ir.Block) *ir.Block {
	switch {
	case len(b.Preds) == 0 && b != t.Func.Entry():
		if t.Allows(t.rewrites.unreachable) {
			b.Clear()
			return b
		}
	case edit.CanMergeIntoPred(b):
		if pred := b.Preds[0]; t.Allows(t.rewrites.merge) {
			edit.MergeIntoPred(b)
			return pred
		}
	case t.dropTrivialPhis(b) || t.decide(b) || t.bypass(b):
		return b
	}
	return nil
}

func (t *tidier) dropTrivialPhis(b *ir.Block) (dropped bool) {
	for phi := range b.Phis() {
		if len(phi.Args) == 0 { // in the entry block
			continue
		}
		only := phi.Args[0]
		differs := func(arg *ir.Value) bool { return arg != phi && !ir.Same(arg, only) }
		if only.Block != b && !slices.ContainsFunc(phi.Args, differs) && t.Allows(t.rewrites.phi) {
			phi.Replace(only)
			dropped = true
		}
	}
	return dropped
}

// decide replaces a terminator that can go only one way.
func (t *tidier) decide(b *ir.Block) bool {
	cond, succs := edit.Condition(b.Last), b.Succs()
	if cond == nil {
		return false
	}
	to := edit.Destination(b.Last, cond)
	switch {
	case to != nil || len(succs) == 0:
	case cond.IsUndefOrPoison():
		to = leastEntered(succs)
	case !slices.ContainsFunc(succs, func(succ *ir.Block) bool { return succ != succs[0] }):
		to = succs[0]
	default:
		if to = implied(b); to == nil {
			return false
		}
	}
	if !t.Allows(t.rewrites.decide) {
		return false
	}
	edit.Decide(b, to)
	return true
}

// leastEntered is the way to go on undef: that which is likeliest to leave a block with one predecessor.
func leastEntered(succs []*ir.Block) *ir.Block {
	return slices.MinFunc(succs, func(a, b *ir.Block) int { return len(a.Preds) - len(b.Preds) })
}

// implied is where the branch of b goes, if one of the few branches on the only way to b decides it.
func implied(b *ir.Block) *ir.Block {
	const reach = 4
	for n, below := 0, b; n < reach && edit.IsCondBr(b.Last) && len(below.Preds) == 1; n, below = n+1, below.Preds[0] {
		if truth, known := impliedOnEdge(unfrozen(b.Last), below.Preds[0], below); known {
			return edit.Destination(b.Last, ir.Bool(truth))
		}
	}
	return nil
}

// unfrozen is the condition of a terminator, less a freeze that only it uses: on poison, any way is right.
func unfrozen(t *ir.Value) *ir.Value {
	if cond := t.Args[0]; cond.Op == ir.OpFreeze && cond.HasOneUse() && cond.Block == t.Block {
		return cond.Args[0]
	}
	return t.Args[0]
}

func impliedOnEdge(cond *ir.Value, from, to *ir.Block) (truth, known bool) {
	if branch := from.Last; edit.IsCondBr(branch) && branch.Blocks[0] != branch.Blocks[1] {
		return analysis.Implies(branch.Args[0], branch.Blocks[0] == to, cond)
	}
	return false, false
}

// bypass sends the predecessors of a block that only jumps straight to its successor.
func (t *tidier) bypass(b *ir.Block) bool {
	const maxPreds = 128 // a chain of such blocks would hand them all on, again and again
	if len(b.Preds) > maxPreds || !edit.IsJump(b.FirstNonPhi()) || b == t.Func.Entry() || b.AddressTaken {
		return false
	}
	succ := b.Succs()[0]
	if succ == b || t.shapesLoop(b, succ) || !canBypass(b, succ) || !t.Allows(t.rewrites.bypass) {
		return false
	}
	for phi := range succ.Phis() {
		through := phi.Incoming(b)
		for _, pred := range b.Preds {
			phi.AddIncoming(edit.OnEdge(through, pred, b), pred)
		}
	}
	for len(b.Preds) > 0 {
		edit.Redirect(b.Preds[len(b.Preds)-1], b, succ)
	}
	b.Clear()
	return true
}

// shapesLoop reports whether b is a header, a preheader, or the block that makes several back edges one.
func (t *tidier) shapesLoop(b, succ *ir.Block) bool {
	return t.header(b) || t.header(succ) && (len(b.Preds) > 1 || b.ID < len(t.rank) && t.rank[b.ID] < t.rank[succ.ID])
}

func (t *tidier) header(b *ir.Block) bool { return b.ID < len(t.isHeader) && t.isHeader[b.ID] }

func canBypass(b, succ *ir.Block) bool {
	for phi := range b.Phis() {
		if len(edit.UsesOutside(phi, func(in *ir.Block) bool { return in == b })) > 0 {
			return false
		}
	}
	for _, pred := range b.Preds {
		if !edit.CanRedirect(pred) {
			return false
		}
		for phi := range succ.Phis() {
			if direct := phi.Incoming(pred); direct == nil {
				break
			} else if !ir.Same(direct, edit.OnEdge(phi.Incoming(b), pred, b)) {
				return false
			}
		}
	}
	return true
}
