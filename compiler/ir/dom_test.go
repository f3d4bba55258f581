package ir

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// graph builds a function whose block i branches to the blocks edges[i].
func graph(edges [][]int) *Func {
	f := NewModule().NewFunc("f", Signature(Void, []*Type{Ptr}, false))
	for range edges {
		f.NewBlock("")
	}
	for i, succs := range edges {
		jump := AtEnd(f.Blocks[i]).New(OpIndirectBr, Void, f.Params[0])
		for _, succ := range succs {
			jump.AddBlock(f.Blocks[succ])
		}
	}
	return f
}

func reachedWithout(f *Func, avoided *Block) map[*Block]bool {
	reached := map[*Block]bool{}
	var visit func(*Block)
	visit = func(b *Block) {
		if b != avoided && !reached[b] {
			reached[b] = true
			for _, succ := range b.Succs() {
				visit(succ)
			}
		}
	}
	visit(f.Entry())
	return reached
}

func TestDominatorsMatchTheirDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 20).Draw(t, "blocks")
		f := graph(rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(1, n-1), 1, 3), n, n).Draw(t, "edges"))
		tree, reached := NewDomTree(f), reachedWithout(f, nil)
		for _, a := range f.Blocks {
			around := reachedWithout(f, a)
			for _, b := range f.Blocks {
				if want := reached[a] && reached[b] && !around[b]; tree.Dominates(a, b) != want {
					t.Fatalf("Dominates(%d, %d) should be %v", a.ID, b.ID, want)
				}
			}
		}
		other := DomTree{Order: tree.Order, nodes: slices.Clone(tree.nodes)}
		other.lengauerTarjan()
		for _, b := range f.Blocks {
			if other.Parent(b) != tree.Parent(b) {
				t.Fatalf("the two methods differ on block %d", b.ID)
			}
		}
	})
}

// chainOfExits has blocks that each lead to the next, and to the last.
func chainOfExits(n int) *Func {
	edges := make([][]int, n)
	for i := range n - 1 {
		edges[i] = []int{i + 1, n - 1}
	}
	return graph(edges)
}

func TestChainOfExits(t *testing.T) {
	f := chainOfExits(1000)
	tree := NewDomTree(f)
	if tree.Parent(f.Blocks[999]) != f.Entry() || tree.Depth(f.Blocks[998]) != 998 || tree.Common(f.Blocks[7], f.Blocks[500]) != f.Blocks[7] {
		t.Error("wrong tree")
	}
}

func BenchmarkChainOfExits(b *testing.B) {
	f := chainOfExits(100_000)
	for b.Loop() {
		NewDomTree(f)
	}
}
