package ir

// DomTree says which blocks lie on every path from the entry to which others.
// It describes the control flow graph as it was when the tree was built.
type DomTree struct {
	Order []*Block // the reachable blocks in reverse postorder
	nodes []domNode
}

type domNode struct {
	parent      *Block
	children    []*Block
	rank        int // position in Order, plus one; zero if unreachable
	depth       int
	numChildren int
	enter, size int // position in a preorder walk of the tree, and the size of the subtree
}

// NewDomTree computes dominators, in nearly linear time whatever the shape of the graph.
func NewDomTree(f *Func) *DomTree {
	t := &DomTree{Order: f.ReversePostorder(), nodes: make([]domNode, f.NumBlocks())}
	for i, b := range t.Order {
		t.nodes[b.ID].rank = i + 1
	}
	if !t.iterate(32 * len(t.Order)) {
		t.lengauerTarjan()
	}
	t.number()
	return t
}

// iterate is the method of Cooper, Harvey and Kennedy: the fastest on ordinary graphs, but quadratic
// on some, such as a long chain of exits to one block. It gives up once it has used up its steps.
func (t *DomTree) iterate(steps int) (finished bool) {
	entry, rest := t.Order[0], t.Order[1:]
	for changed := true; changed; {
		changed = false
		for _, b := range rest {
			var parent *Block
			for _, pred := range b.Preds {
				if steps--; pred != entry && t.Parent(pred) == nil {
					continue
				}
				if parent == nil {
					parent = pred
				}
				for ; parent != pred && steps > 0; steps-- {
					parent, pred = t.climb(parent, pred)
				}
			}
			if steps <= 0 {
				return false
			}
			if node := &t.nodes[b.ID]; node.parent != parent {
				node.parent, changed = parent, true
			}
		}
	}
	return true
}

// climb takes the later of two different blocks one step towards the entry.
func (t *DomTree) climb(a, b *Block) (*Block, *Block) {
	if t.Rank(a) > t.Rank(b) {
		return t.Parent(a), b
	}
	return a, t.Parent(b)
}

func (t *DomTree) number() {
	for i := len(t.Order) - 1; i >= 0; i-- {
		node := &t.nodes[t.Order[i].ID]
		if node.size++; node.parent != nil {
			t.nodes[node.parent.ID].size += node.size
			t.nodes[node.parent.ID].numChildren++
		}
	}
	room := make([]*Block, len(t.Order)-1)
	for _, b := range t.Order[1:] {
		node := &t.nodes[b.ID]
		parent := &t.nodes[node.parent.ID]
		node.depth, node.enter = parent.depth+1, parent.enter+1
		if n := len(parent.children); n > 0 {
			elder := &t.nodes[parent.children[n-1].ID]
			node.enter = elder.enter + elder.size
		}
		if parent.children == nil {
			parent.children, room = room[:0:parent.numChildren], room[parent.numChildren:]
		}
		parent.children = append(parent.children, b)
	}
}

// Reachable reports whether a path leads from the entry to b. A block newer than the tree is not reachable.
func (t *DomTree) Reachable(b *Block) bool { return b.ID < len(t.nodes) && t.nodes[b.ID].rank != 0 }

// Parent is the immediate dominator; the entry and unreachable blocks have none.
func (t *DomTree) Parent(b *Block) *Block { return t.nodes[b.ID].parent }

// Children are the blocks whose Parent is b, in reverse postorder.
func (t *DomTree) Children(b *Block) []*Block { return t.nodes[b.ID].children }

// Depth counts the blocks that strictly dominate b.
func (t *DomTree) Depth(b *Block) int { return t.nodes[b.ID].depth }

// Rank is the position of a reachable block in Order.
func (t *DomTree) Rank(b *Block) int { return t.nodes[b.ID].rank - 1 }

// Preorder lists the reachable blocks so that each is followed by all that it dominates.
// As in Order, a block follows its predecessors, back edges aside.
func (t *DomTree) Preorder() []*Block {
	order := make([]*Block, len(t.Order))
	for _, b := range t.Order {
		order[t.nodes[b.ID].enter] = b
	}
	return order
}

// Common is the nearest block that dominates two reachable ones.
func (t *DomTree) Common(a, b *Block) *Block {
	for a != b {
		a, b = t.climb(a, b)
	}
	return a
}

// Dominates reports whether both blocks are reachable and every path to b goes through a.
func (t *DomTree) Dominates(a, b *Block) bool {
	if !t.Reachable(a) || !t.Reachable(b) {
		return false
	}
	above, below := &t.nodes[a.ID], &t.nodes[b.ID]
	return above.enter <= below.enter && below.enter < above.enter+above.size
}

// EdgeDominates reports whether every path to b takes the one edge between from and to.
func (t *DomTree) EdgeDominates(from, to, b *Block) bool {
	if !t.Dominates(to, b) {
		return false
	}
	edges := 0
	for _, pred := range to.Preds {
		if pred == from {
			edges++
		} else if t.Reachable(pred) && !t.Dominates(to, pred) {
			return false
		}
	}
	return edges == 1
}

// Available reports whether def has been computed whenever control is just before the instruction at.
func (t *DomTree) Available(def, at *Value) bool {
	switch {
	case !def.IsInstr():
		return true
	case def.Op == OpInvoke:
		return t.EdgeDominates(def.Block, def.Blocks[0], at.Block)
	case def.Block == at.Block:
		return def.Precedes(at)
	}
	return t.Dominates(def.Block, at.Block)
}
