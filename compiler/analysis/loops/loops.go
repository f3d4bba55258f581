// Package loops finds natural loops: a header, and the blocks under it from which control can come back to it.
// A cycle with two entries is no natural loop, so it may lie inside a loop, or outside any, unreported.
package loops

import (
	"cmp"
	"slices"

	"misfold/compiler/ir"
)

// Loop is one natural loop.
type Loop struct {
	Header *ir.Block
	Blocks []*ir.Block // each after its predecessors, back edges aside; those of an inner loop stay together
	Parent *Loop
	Height int // 1 for an innermost loop

	forest      *Forest
	first, size int // the positions of its blocks
}

// Forest is all the loops of a function.
type Forest struct {
	All       []*Loop // each before its Parent
	innermost []*Loop // by block ID
	position  []int   // by block ID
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
	if forest.All != nil {
		forest.layOut(dom.Order)
	}
	return forest
}

// layOut orders the blocks so that those of each loop are one run, which the loops around it share.
func (f *Forest) layOut(reversePostorder []*ir.Block) {
	outside := &Loop{Blocks: make([]*ir.Block, 0, len(reversePostorder))}
	for _, b := range reversePostorder {
		cmp.Or(f.Of(b), outside).size++
	}
	for _, l := range f.All {
		parent := cmp.Or(l.Parent, outside)
		l.Height++
		parent.size, parent.Height = parent.size+l.size, max(parent.Height, l.Height)
	}
	f.position = make([]int, len(f.innermost))
	for _, b := range reversePostorder {
		l := cmp.Or(f.Of(b), outside)
		if l.Header == b {
			parent := cmp.Or(l.Parent, outside)
			used := len(parent.Blocks)
			parent.Blocks = parent.Blocks[:used+l.size]
			l.first, l.Blocks = parent.first+used, parent.Blocks[used:used:used+l.size]
		}
		f.position[b.ID], l.Blocks = l.first+len(l.Blocks), append(l.Blocks, b)
	}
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

// Contains reports whether b is in l or in a loop inside it.
func (l *Loop) Contains(b *ir.Block) bool {
	return l.forest.Of(b) != nil && 0 <= l.Index(b) && l.Index(b) < l.size
}

// Index is where in Blocks one of them stands.
func (l *Loop) Index(b *ir.Block) int { return l.forest.position[b.ID] - l.first }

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
