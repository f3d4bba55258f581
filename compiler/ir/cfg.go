package ir

import "slices"

// RemovePhiEdge drops from each phi of b one entry for pred. Call it for each edge that goes away.
func (b *Block) RemovePhiEdge(pred *Block) {
	for phi := range b.Phis() {
		if i := slices.Index(phi.Blocks, pred); i >= 0 {
			phi.RemoveEntry(i)
		}
	}
}

// RenamePhiEdges makes the phis of b say that what came from old comes from replacement.
func (b *Block) RenamePhiEdges(old, replacement *Block) {
	for phi := range b.Phis() {
		for i, from := range phi.Blocks {
			if from == old {
				phi.Blocks[i] = replacement
			}
		}
	}
}

// KeepOnlyEdge ends b with a jump to one of its successors, or with nil with unreachable,
// and updates the phis of all the others.
func (b *Block) KeepOnlyEdge(to *Block) {
	kept := slices.Index(b.Succs(), to)
	for i, succ := range b.Succs() {
		if i != kept {
			succ.RemovePhiEdge(b)
		}
	}
	old := b.Last
	if build := Before(old); to == nil {
		build.Unreachable()
	} else {
		build.Br(to)
	}
	old.Erase()
}

// SplitBefore moves an instruction and all after it into a new block, to which b then jumps.
func (b *Block) SplitBefore(first *Value) *Block {
	tail := b.Func.NewBlock("")
	for _, succ := range b.Succs() {
		succ.RenamePhiEdges(b, tail)
	}
	for v := range b.Backward() { // backward, so that debug records travel with their instructions
		tail.Insert(v, tail.First)
		if v == first {
			break
		}
	}
	AtEnd(b).Br(tail)
	return tail
}

// SplitEdge puts a new block on the edge to successor i, which must not start with a pad.
func (b *Block) SplitEdge(i int) *Block {
	succ, middle := b.Succs()[i], b.Func.NewBlock("")
	AtEnd(middle).Br(succ)
	b.Last.SetBlock(i, middle)
	for phi := range succ.Phis() {
		phi.Blocks[slices.Index(phi.Blocks, b)] = middle
	}
	return middle
}

// ReversePostorder lists the reachable blocks so that, back edges aside, each follows its predecessors.
func (f *Func) ReversePostorder() []*Block {
	type visit struct {
		block *Block
		left  int // successors not yet tried
	}
	order := make([]*Block, 0, len(f.Blocks))
	seen := make([]bool, f.NumBlocks())
	seen[f.Entry().ID] = true
	stack := append(make([]visit, 0, 16), visit{f.Entry(), len(f.Entry().Succs())})
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			order, stack = append(order, top.block), stack[:len(stack)-1]
			continue
		}
		top.left--
		if succ := top.block.Succs()[top.left]; !seen[succ.ID] {
			seen[succ.ID] = true
			stack = append(stack, visit{succ, len(succ.Succs())})
		}
	}
	slices.Reverse(order)
	return order
}

// Clear erases the code of b, and its entries in other blocks' phis.
func (b *Block) Clear() {
	for _, succ := range b.Succs() {
		succ.RemovePhiEdge(b)
	}
	for v := range b.Backward() {
		v.Erase()
	}
}

// RemoveBlocks erases the blocks that doomed picks, and their entries in other blocks' phis.
// No other block may still branch to them.
func (f *Func) RemoveBlocks(doomed func(*Block) bool) {
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *Block) bool {
		if !doomed(b) {
			return false
		}
		b.Clear()
		b.Func = nil
		return true
	})
}

// RemoveUnreachable erases the blocks that the entry cannot reach, and reports whether there were any.
// A blockaddress of such a block then has a Blocks[0] whose Func is nil.
func (f *Func) RemoveUnreachable() bool {
	order := f.ReversePostorder()
	if len(order) == len(f.Blocks) {
		return false
	}
	reached := make([]bool, f.NumBlocks())
	for _, b := range order {
		reached[b.ID] = true
	}
	f.RemoveBlocks(func(b *Block) bool { return !reached[b.ID] })
	return true
}
