// Package loops finds natural loops: a header, and the blocks under it from which control can come back to it.
// A cycle with two entries is no natural loop, so it may lie inside a loop, or outside any, unreported.
package loops

import (
	"slices"

	"misfold/compiler/ir"
)

// Loop is one natural loop.
type Loop struct {
	Header   *ir.Block
	Blocks   []*ir.Block // in reverse postorder, with those of inner loops
	Parent   *Loop
	Children []*Loop
	Depth    int // 1 for an outermost loop

	forest *Forest
}

// Forest is all the loops of a function.
type Forest struct {
	All       []*Loop // each before its Parent
	innermost []*Loop // by block ID
}

// Find finds the loops of f.
func Find(f *ir.Func, dom *ir.DomTree) *Forest {
	forest := &Forest{}
	for _, header := range slices.Backward(dom.Order) {
		var latches []*ir.Block
		for _, pred := range header.Preds {
			if dom.Dominates(header, pred) {
				latches = append(latches, pred)
			}
		}
		if latches != nil {
			if forest.innermost == nil {
				forest.innermost = make([]*Loop, f.NumBlocks())
			}
			forest.grow(header, latches, dom)
		}
	}
	for _, l := range slices.Backward(forest.All) {
		if l.Depth = 1; l.Parent != nil {
			l.Depth += l.Parent.Depth
			l.Parent.Children = append(l.Parent.Children, l)
		}
	}
	for _, b := range dom.Order {
		for l := forest.Of(b); l != nil; l = l.Parent {
			l.Blocks = append(l.Blocks, b)
		}
	}
	return forest
}

// grow walks back from the latches to the header, and steps over the loops that are already known.
func (f *Forest) grow(header *ir.Block, work []*ir.Block, dom *ir.DomTree) {
	l := &Loop{Header: header, forest: f}
	f.All, f.innermost[header.ID] = append(f.All, l), l
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		inner := f.Of(b)
		for inner != nil && inner.Parent != nil {
			inner = inner.Parent
		}
		switch {
		case inner == l || !dom.Reachable(b):
		case inner == nil:
			f.innermost[b.ID] = l
			work = append(work, b.Preds...)
		default:
			inner.Parent = l
			work = append(work, inner.Header.Preds...)
		}
	}
}

// Of is the innermost loop that holds b, or nil.
func (f *Forest) Of(b *ir.Block) *Loop {
	if b.ID < len(f.innermost) {
		return f.innermost[b.ID]
	}
	return nil
}

// Depth counts the loops that hold b.
func (f *Forest) Depth(b *ir.Block) int {
	if l := f.Of(b); l != nil {
		return l.Depth
	}
	return 0
}

// Contains reports whether b is in l or in a loop inside it.
func (l *Loop) Contains(b *ir.Block) bool {
	inner := l.forest.Of(b)
	for inner != nil && inner.Depth > l.Depth {
		inner = inner.Parent
	}
	return inner == l
}

// IsInvariant reports whether v is computed outside the loop.
func (l *Loop) IsInvariant(v *ir.Value) bool { return v.Block == nil || !l.Contains(v.Block) }

// Latch is the source of the only edge back to the header, or nil if there are several.
func (l *Loop) Latch() *ir.Block { return l.onlyPred(true) }

// Preheader is the only block that enters the loop, if it leads nowhere else; otherwise nil.
func (l *Loop) Preheader() *ir.Block {
	if b := l.onlyPred(false); b != nil && b.Last.Op == ir.OpBr && len(b.Succs()) == 1 {
		return b
	}
	return nil
}

func (l *Loop) onlyPred(inside bool) (only *ir.Block) {
	for _, pred := range l.Header.Preds {
		if l.Contains(pred) == inside {
			if only != nil {
				return nil
			}
			only = pred
		}
	}
	return only
}

// Edge is successor Index of the block From.
type Edge struct {
	From  *ir.Block
	Index int
}

// To is the block that the edge leads to.
func (e Edge) To() *ir.Block { return e.From.Succs()[e.Index] }

// Exits are the edges that leave the loop.
func (l *Loop) Exits() (exits []Edge) {
	for _, b := range l.Blocks {
		for i, succ := range b.Succs() {
			if !l.Contains(succ) {
				exits = append(exits, Edge{b, i})
			}
		}
	}
	return exits
}

// Size counts the instructions.
func (l *Loop) Size() (n int) {
	for _, b := range l.Blocks {
		for range b.All() {
			n++
		}
	}
	return n
}
