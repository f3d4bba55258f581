package flow

import (
	"slices"

	"misfold/compiler/analysis/lazy"
	"misfold/compiler/analysis/memssa"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/forward"
	"misfold/compiler/opt/pass"
)

// JumpThreading gives the predecessors on whose edges a block's branch is decided a copy of that block,
// which jumps straight on.
//
// Each round first plans, with the flow graph untouched, and then carries the plans out. A plan is a fact
// about runs, "who comes from here goes there", so the others' changes leave it true. Nothing is threaded
// through or into a loop header, which would peel the loop for ever or give it a second entry.
var JumpThreading = &pass.Pass{Stage: jumpThreading, OnFunc: runJumpThreading}

var (
	jumpThreading    = door.NewStage("jump-threading", "skips branches whose outcome an edge decides")
	threadingTidying = newTidyRewrites(jumpThreading)
	threadEdge       = jumpThreading.Rewrite("thread")
	threadCopy       = jumpThreading.Rewrite("duplicate-branch")
	threadSelect     = jumpThreading.Rewrite("unfold-select")
	threadLoad       = jumpThreading.Rewrite("load-phi")

	threadKeepsRange = jumpThreading.Plant("thread-load-range", "the reused load keeps its !range")
	threadSwapsArms  = jumpThreading.Plant("thread-select-arms", "the arms of an unfolded select are swapped")
)

// The bounds on the work.
const (
	maxThreadingRounds = 8
	maxCopiedCost      = 6
	maxCopiedPhis      = 64
	maxThreadedPreds   = 256
)

type threader struct {
	tidier
	ranges *lazy.Ranges
	cloner edit.Cloner
	plans  []plan
	looks  []uint64 // by block ID: a digest of the block when it was last planned for
}

// A plan changes how some predecessors get through a block.
type plan struct {
	rewrite *door.Rewrite
	block   *ir.Block
	preds   []*ir.Block // nil for all of them
	to      *ir.Block   // where they go, if that is known
	sel     *ir.Value   // the select to unfold
}

func runJumpThreading(c *pass.Context) {
	t := threader{tidier: tidier{Context: c, rewrites: threadingTidying}}
	defer t.dropRanges()
	for round := 0; t.tidyAll() && round < maxThreadingRounds; round++ {
		before := c.Fired
		if round == 0 {
			t.replaceLoads()
		}
		t.dropRanges()
		t.plans = t.plans[:0]
		for _, b := range c.Dom().Order {
			if !t.looksNew(b) {
				continue
			}
			planned := len(t.plans)
			if edit.Condition(b.Last) != nil && len(b.Succs()) > 0 {
				t.planBranch(b)
			}
			if len(t.plans) == planned && t.isJoin(b) {
				t.planSelect(b)
			}
		}
		for _, p := range t.plans {
			t.carryOut(p)
		}
		if c.Fired == before {
			return
		}
	}
}

// tidyAll reports whether it has left the function surveyed, with no unreachable block.
func (t *threader) tidyAll() bool {
	order := t.survey()
	before := t.Fired
	for _, b := range order {
		for b != nil && b.First != nil {
			b = t.tidy(b)
		}
	}
	if t.Fired != before {
		edit.DropEmptyBlocks(t.Func)
		order = t.survey()
	}
	return order != nil
}

// replaceLoads turns partly redundant loads into phis, through which more may then be known.
func (t *threader) replaceLoads() {
	loads := forward.Loads{KeepMeta: t.Planted(threadKeepsRange)}
	for _, b := range t.Dom().Order {
		if len(b.Preds) < 2 || t.header(b) {
			continue
		}
		for v := range b.All() {
			if v.Op != ir.OpLoad || !v.IsSimpleAccess() {
				continue
			}
			if loads.Form == nil {
				loads.Form = memssa.New(t.Func, t.Dom())
			}
			if source := loads.FindJoined(v); source != nil && t.Allows(threadLoad) {
				loads.Replace(source)
			}
		}
	}
}

// looksNew reports whether b has other predecessors, or begins or ends otherwise, than when it was last asked about.
func (t *threader) looksNew(b *ir.Block) bool {
	look := edit.Hash(b.Last) + b.First.Hash() + 1
	for _, pred := range b.Preds {
		look += pred.Last.Hash()
	}
	t.looks = slab.Grown(t.looks, t.Func.NumBlocks())
	isNew := t.looks[b.ID] != look
	t.looks[b.ID] = look
	return isNew
}

func (t *threader) lazyRanges() *lazy.Ranges {
	if t.ranges == nil {
		t.ranges = lazy.New(t.Func, t.Dom())
	}
	return t.ranges
}

func (t *threader) dropRanges() {
	if t.ranges != nil {
		t.ranges.Release()
		t.ranges = nil
	}
}

func (t *threader) planBranch(b *ir.Block) {
	if to := t.onlyDestination(b.Last); to != nil {
		t.plans = append(t.plans, plan{rewrite: t.rewrites.decide, block: b, to: to})
		return
	}
	if !t.isJoin(b) {
		return
	}
	threads, preds := t.planThreads(b), edit.DistinctPreds(b)
	switch {
	case len(threads) == 1 && len(threads[0].preds) == len(preds):
		t.plans = append(t.plans, plan{rewrite: t.rewrites.decide, block: b, to: threads[0].to})
	case !isCheapToCopy(b.Last):
	case len(threads) > 0:
		t.plans = append(t.plans, slices.DeleteFunc(threads, func(p plan) bool { return t.header(p.to) })...)
	case !t.planUnfolding(b, preds):
		t.planCopy(b, preds)
	}
}

// onlyDestination is where a terminator goes whichever way control came, or nil.
func (t *threader) onlyDestination(terminator *ir.Value) *ir.Block {
	cond := unfrozen(terminator)
	if cond.Op == ir.OpSelect && cond.Args[0].Type == ir.I1 {
		if truth, known := t.lazyRanges().At(cond.Args[0], terminator).Single(); known {
			cond = cond.Args[2-truth.Uint64()]
		}
	}
	if cond.IsConst() {
		return edit.Destination(terminator, cond)
	}
	return destinationOf(terminator, t.lazyRanges().Closely(cond, terminator))
}

func (t *threader) isJoin(b *ir.Block) bool {
	return len(b.Preds) > 1 && len(b.Preds) <= maxThreadedPreds && !t.header(b)
}

// planThreads groups the predecessors of b by where they are sure to go.
func (t *threader) planThreads(b *ir.Block) (threads []plan) {
	for _, pred := range edit.DistinctPreds(b) {
		to := edge{threader: t, from: pred, to: b}.destination()
		if to == nil {
			continue
		}
		i := slices.IndexFunc(threads, func(p plan) bool { return p.to == to })
		if i < 0 {
			i, threads = len(threads), append(threads, plan{rewrite: threadEdge, block: b, to: to})
		}
		threads[i].preds = append(threads[i].preds, pred)
	}
	return threads
}

// isCheapToCopy reports whether all that precedes an instruction in its block is worth a copy, to decide that one.
func isCheapToCopy(end *ir.Value) bool {
	budget, count := maxCopiedCost, 0
	if end.Op == ir.OpSwitch || end.Op == ir.OpIndirectBr {
		budget *= 2 // more is saved
	}
	for v := end.Block.First; v != end; v = v.Next {
		budget, count = budget-edit.Cost(v), count+1
		if budget < 0 || count > maxCopiedPhis || !edit.Copyable(v) {
			return false
		}
	}
	return true
}

// planCopy copies a branch into the predecessors where it gets simpler: those that know one side of
// its xor, or that compute the very condition for which it has a phi.
func (t *threader) planCopy(b *ir.Block, preds []*ir.Block) {
	cond := b.Last.Args[0]
	if b.Last.Op != ir.OpBr || cond.Block != b || slices.ContainsFunc(b.Succs(), t.header) {
		return
	}
	for _, pred := range preds {
		isKnown := func(side *ir.Value) bool {
			return !side.IsConst() && edge{threader: t, from: pred, to: b}.constant(side, maxEdgeDepth) != nil
		}
		if cond.Op == ir.OpPhi && edit.IsJump(pred.Last) || cond.Op == ir.OpXor && slices.ContainsFunc(cond.Args, isKnown) {
			t.plans = append(t.plans, plan{rewrite: threadCopy, block: b, preds: []*ir.Block{pred}})
		}
	}
}

func (t *threader) carryOut(p plan) {
	b := p.block
	if p.sel != nil {
		t.unfold(p.sel)
		return
	}
	preds := slices.DeleteFunc(p.preds, func(pred *ir.Block) bool { return !slices.Contains(b.Preds, pred) || !edit.CanRedirect(pred) })
	switch {
	case p.preds != nil && len(preds) == 0:
	case p.preds == nil || len(preds) == len(edit.DistinctPreds(b)):
		if p.to != nil && t.Allows(p.rewrite) {
			edit.Decide(b, p.to)
		}
	case t.cloner.SSA.IsSpent() || !t.Allows(p.rewrite):
	case len(preds) == 1:
		t.cloner.Duplicate(b, preds[0], p.to)
	default:
		t.cloner.Duplicate(b, edit.SplitPreds(b, preds), p.to)
	}
}
