// Package frontier finds where definitions meet: the blocks at which SSA form needs a phi.
package frontier

import "misfold/compiler/ir"

// Frontiers holds, for each block, the first blocks on its paths that it does not strictly dominate.
type Frontiers struct {
	of    [][]*ir.Block // by ID
	marks []int         // the latest query that reported a block
	query int
}

// New computes the dominance frontiers of f.
func New(f *ir.Func, dom *ir.DomTree) *Frontiers {
	fr := &Frontiers{of: make([][]*ir.Block, f.NumBlocks()), marks: make([]int, f.NumBlocks())}
	for _, b := range dom.Order {
		for _, pred := range b.Preds {
			for above := pred; dom.Reachable(above) && above != dom.Parent(b); above = dom.Parent(above) {
				list := fr.of[above.ID]
				if len(list) > 0 && list[len(list)-1] == b {
					break
				}
				fr.of[above.ID] = append(list, b)
			}
		}
	}
	return fr
}

// Joins is the iterated frontier of the blocks that define a variable.
func (fr *Frontiers) Joins(defining []*ir.Block) (joins []*ir.Block) {
	fr.query++
	extend := func(from *ir.Block) {
		for _, b := range fr.of[from.ID] {
			if fr.marks[b.ID] != fr.query {
				fr.marks[b.ID], joins = fr.query, append(joins, b)
			}
		}
	}
	for _, b := range defining {
		extend(b)
	}
	for i := 0; i < len(joins); i++ {
		extend(joins[i])
	}
	return joins
}
