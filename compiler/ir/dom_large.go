package ir

// vertex is a block in a depth-first search. Its links are positions in that search, and -1 for none.
type vertex struct {
	block              *Block
	parent, semi, idom int
	ancestor, least    int // in the forest of finished vertices; least has the lowest semi on the way to ancestor
	bucket, next       int // lists the vertices whose semi is this one
}

// lengauerTarjan finds each block's parent by the simple form of that algorithm, with path compression.
func (t *DomTree) lengauerTarjan() {
	vertices, position := t.depthFirst()
	var path []int
	least := func(v int) int {
		path = path[:0]
		for u := v; vertices[u].ancestor >= 0 && vertices[vertices[u].ancestor].ancestor >= 0; u = vertices[u].ancestor {
			path = append(path, u)
		}
		for i := len(path) - 1; i >= 0; i-- {
			u := &vertices[path[i]]
			above := &vertices[u.ancestor]
			if vertices[above.least].semi < vertices[u.least].semi {
				u.least = above.least
			}
			u.ancestor = above.ancestor
		}
		return vertices[v].least
	}
	for i := len(vertices) - 1; i > 0; i-- {
		w := &vertices[i]
		for _, pred := range w.block.Preds {
			if t.Reachable(pred) {
				w.semi = min(w.semi, vertices[least(position[pred.ID])].semi)
			}
		}
		w.next, vertices[w.semi].bucket, w.ancestor = vertices[w.semi].bucket, i, w.parent
		for v := vertices[w.parent].bucket; v >= 0; v = vertices[v].next {
			if vertices[v].idom = least(v); vertices[vertices[v].idom].semi >= vertices[v].semi {
				vertices[v].idom = w.parent
			}
		}
		vertices[w.parent].bucket = -1
	}
	for i := 1; i < len(vertices); i++ {
		w := &vertices[i]
		if w.idom != w.semi {
			w.idom = vertices[w.idom].idom
		}
		t.nodes[w.block.ID].parent = vertices[w.idom].block
	}
}

// depthFirst lists the reachable blocks in preorder, and gives their positions by ID.
func (t *DomTree) depthFirst() (vertices []vertex, position []int) {
	type edge struct {
		from int
		to   *Block
	}
	vertices, position = make([]vertex, 0, len(t.Order)), make([]int, len(t.nodes))
	seen := make([]bool, len(t.nodes))
	for work := []edge{{-1, t.Order[0]}}; len(work) > 0; {
		e := work[len(work)-1]
		if work = work[:len(work)-1]; seen[e.to.ID] {
			continue
		}
		i := len(vertices)
		seen[e.to.ID], position[e.to.ID] = true, i
		vertices = append(vertices, vertex{block: e.to, parent: e.from, semi: i, ancestor: -1, least: i, bucket: -1})
		for _, succ := range e.to.Succs() {
			work = append(work, edge{i, succ})
		}
	}
	return vertices, position
}
