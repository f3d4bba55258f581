// Package edit holds the changes to IR that several passes make: to the flow graph, to SSA form,
// by cloning, and by merging or moving instructions. None of them asks the door; their callers do.
package edit

import (
	"slices"

	"misfold/compiler/ir"
)

// IsJump reports whether a terminator is an unconditional branch.
func IsJump(t *ir.Value) bool { return t.Op == ir.OpBr && len(t.Args) == 0 }

// IsCondBr reports whether a terminator is a two-way branch.
func IsCondBr(t *ir.Value) bool { return t.Op == ir.OpBr && len(t.Args) == 1 }

// CanRedirect reports whether the edges out of b may be pointed at other blocks.
func CanRedirect(b *ir.Block) bool { return b.Last.Op == ir.OpBr || b.Last.Op == ir.OpSwitch }

// IsPad reports whether exceptions arrive at b.
func IsPad(b *ir.Block) bool { return b.FirstNonPhi().Op.IsPad() }

// DistinctPreds lists each predecessor of b once.
func DistinctPreds(b *ir.Block) []*ir.Block { return Distinct(b.Preds) }

// Distinct lists each of the blocks once, by ID.
func Distinct(blocks []*ir.Block) []*ir.Block {
	blocks = slices.Clone(blocks)
	slices.SortFunc(blocks, func(a, b *ir.Block) int { return a.ID - b.ID })
	return slices.Compact(blocks)
}

// OnEdge is what v stands for when control enters b from pred: v itself, unless it is a phi of b.
func OnEdge(v *ir.Value, pred, b *ir.Block) *ir.Value {
	if v.Op == ir.OpPhi && v.Block == b {
		return v.Incoming(pred)
	}
	return v
}

// Redirect points every edge between from and old at another block, and counts them. It leaves all phis alone.
func Redirect(from, old, to *ir.Block) (edges int) {
	for i, succ := range from.Succs() {
		if succ == old {
			from.Last.SetBlock(i, to)
			edges++
		}
	}
	return edges
}

// SplitPreds makes some distinct predecessors of b reach it through one new block, which it returns.
// They must end in a terminator that can be redirected, or in an invoke that returns to b.
func SplitPreds(b *ir.Block, preds []*ir.Block) *ir.Block {
	middle := b.Func.NewBlock("")
	for _, pred := range preds {
		Redirect(pred, b, middle)
	}
	for phi := range b.Phis() {
		values := make([]*ir.Value, len(middle.Preds))
		for i, pred := range middle.Preds {
			entry := slices.Index(phi.Blocks, pred)
			values[i] = phi.Args[entry]
			phi.RemoveEntry(entry)
		}
		phi.AddIncoming(Join(middle, values), middle)
	}
	ir.AtEnd(middle).Br(b)
	return middle
}

// Join is a value that equals values[i] when b is entered from b.Preds[i]: a new phi, unless all are the same.
func Join(b *ir.Block, values []*ir.Value) *ir.Value {
	if !slices.ContainsFunc(values, func(v *ir.Value) bool { return !ir.Same(v, values[0]) }) {
		return values[0]
	}
	phi := b.NewPhi(values[0].Type)
	for i, pred := range b.Preds {
		phi.AddIncoming(values[i], pred)
	}
	return phi
}

// CanMergeIntoPred reports whether b is the only successor of its only predecessor, and nothing else names it.
func CanMergeIntoPred(b *ir.Block) bool {
	return len(b.Preds) == 1 && b.Preds[0] != b && IsJump(b.Preds[0].Last) && !b.AddressTaken
}

// MergeIntoPred moves the code of b to the end of its predecessor. It leaves b empty, for DropEmptyBlocks.
func MergeIntoPred(b *ir.Block) {
	pred := b.Preds[0]
	for phi := range b.Phis() {
		phi.Replace(phi.Args[0])
	}
	for _, succ := range b.Succs() {
		succ.RenamePhiEdges(b, pred)
	}
	jump := pred.Last
	next := (*ir.Value)(nil)
	for v := range b.Backward() { // backward, so that debug records travel with their instructions
		pred.Insert(v, next)
		next = v
	}
	jump.Erase()
}

// DropEmptyBlocks removes the blocks that merging or [ir.Block.Clear] has left with no instructions.
func DropEmptyBlocks(f *ir.Func) { f.RemoveBlocks(func(b *ir.Block) bool { return b.First == nil }) }

// CutAt replaces v, and all that follows it in its block, by unreachable.
func CutAt(v *ir.Value) {
	b := v.Block
	for _, succ := range b.Succs() {
		succ.RemovePhiEdge(b)
	}
	for b.Last != v {
		b.Last.Erase()
	}
	ir.Before(v).Unreachable()
	v.Erase()
}

// Destination is where a terminator goes when its operand is the given constant, or nil if that is not known.
func Destination(t, c *ir.Value) *ir.Block {
	switch {
	case t.Op == ir.OpBr && c.Op == ir.OpInt:
		return t.Blocks[1-c.Bits]
	case t.Op == ir.OpSwitch && c.Op == ir.OpInt:
		return t.Blocks[slices.IndexFunc(t.Args[1:], func(label *ir.Value) bool { return ir.Same(label, c) })+1]
	case t.Op == ir.OpIndirectBr && c.Op == ir.OpBlockAddress && slices.Contains(t.Blocks, c.Blocks[0]):
		return c.Blocks[0]
	}
	return nil
}

// Condition is the operand by which a br, switch or indirectbr chooses, and nil for any other terminator.
func Condition(t *ir.Value) *ir.Value {
	if IsCondBr(t) || t.Op == ir.OpSwitch || t.Op == ir.OpIndirectBr {
		return t.Args[0]
	}
	return nil
}

// Decide ends b with a jump to one successor, and erases what only its old terminator used.
func Decide(b, to *ir.Block) {
	cond := Condition(b.Last)
	b.KeepOnlyEdge(to)
	if cond != nil {
		EraseIfDead(cond)
	}
}

// EraseIfDead erases v if nothing needs it, and then what only v needed.
func EraseIfDead(v *ir.Value) {
	work := append(make([]*ir.Value, 0, 8), v)
	for len(work) > 0 {
		v, work = work[len(work)-1], work[:len(work)-1]
		if v.IsDead() {
			work = append(work, v.Args...)
			v.Erase()
		}
	}
}

// RemoveCase drops case i of a switch, and its entry in the phis of the block that it led to.
func RemoveCase(t *ir.Value, i int) {
	t.Blocks[i].RemovePhiEdge(t.Block)
	t.RemoveEntry(i)
	DropMeta(t, "prof")
}
