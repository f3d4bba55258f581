// Package loop holds the passes that work on natural loops.
package loop

import (
	"slices"

	"misfold/compiler/analysis/loops"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/pass"
)

// maxHeight leaves out the outer loops of a very deep nest, each of which would go through all of it again.
const maxHeight = 8

// A simpleLoop has one way in and one way round.
type simpleLoop struct {
	*loops.Loop
	preheader, latch *ir.Block
}

// simpleLoops gives each loop, where it can, a preheader, a single latch, and exit blocks that only it
// leads to. It returns those that then have the first two, each before the loops around it.
func simpleLoops(c *pass.Context, rewrite *door.Rewrite) (simple []simpleLoop) {
	if len(c.Func.Blocks) == 1 {
		return nil
	}
	// Outer loops come first: a new block then never belongs to a loop that is still to come, which would not know it.
	for _, l := range slices.Backward(c.Loops().All) {
		if l.Height > maxHeight {
			continue
		}
		outside := func(b *ir.Block) bool { return !l.Contains(b) }
		if l.Preheader() == nil {
			gather(c, l.Header, outside, rewrite)
		}
		if l.Latch() == nil {
			gather(c, l.Header, l.Contains, rewrite)
		}
		for _, exit := range exitBlocks(l) {
			if slices.ContainsFunc(exit.Preds, outside) {
				gather(c, exit, l.Contains, rewrite)
			}
		}
	}
	for _, l := range c.Loops().All {
		if s := (simpleLoop{l, l.Preheader(), l.Latch()}); s.preheader != nil && s.latch != nil && l.Height <= maxHeight {
			simple = append(simple, s)
		}
	}
	return simple
}

// gather makes the predecessors that picks picks reach b through one new block.
func gather(c *pass.Context, b *ir.Block, picks func(*ir.Block) bool, rewrite *door.Rewrite) {
	preds := edit.Distinct(slices.DeleteFunc(slices.Clone(b.Preds), func(pred *ir.Block) bool { return !picks(pred) }))
	if !slices.ContainsFunc(preds, func(pred *ir.Block) bool { return !edit.CanRedirect(pred) }) && c.Allows(rewrite) {
		edit.SplitPreds(b, preds)
	}
}

func exitBlocks(l *loops.Loop) (exits []*ir.Block) {
	for _, edge := range l.Exits() {
		exits = append(exits, edge.To())
	}
	return edit.Distinct(exits)
}

// ownsExits reports whether only the loop leads to its exit blocks, and never by unwinding.
func (l simpleLoop) ownsExits() bool {
	return !slices.ContainsFunc(exitBlocks(l.Loop), func(exit *ir.Block) bool {
		return edit.IsPad(exit) || slices.ContainsFunc(exit.Preds, func(pred *ir.Block) bool { return !l.Contains(pred) })
	})
}

// copyCost is the cost of some blocks, and false if they cannot be copied or cost more than a limit.
func copyCost(blocks []*ir.Block, limit int) (cost int, ok bool) {
	for _, b := range blocks {
		for v := range b.All() {
			if cost += edit.Cost(v); cost > limit || !edit.Copyable(v) || v.Op == ir.OpIndirectBr {
				return cost, false
			}
		}
	}
	return cost, true
}
