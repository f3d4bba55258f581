// Package lazy finds the range of an integer or a pointer in a given block or on a given edge, on demand.
//
// A value's range is what its definition allows, narrowed by the branches, switches and assumes that
// control must have passed. An answer holds unless the value is poison; undef has the full range.
// A pointer counts as an integer of which only one thing is tracked: whether it is null.
package lazy

import (
	"sort"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// Ranges answers for one function, as long as its flow graph stays as it is.
type Ranges struct {
	dom    *ir.DomTree
	values analysis.Values
	slots  []slot // by value ID
	depth  int
	room   slab.Slab[slot]
}

var slotPool = slab.Pool[slot]{Chunk: 256}

type slot struct {
	tests   []*ir.Value    // the branches, switches and assumes that say something of it, in reverse postorder
	defined analysis.Range // if isKnown
	isKnown bool
}

// The bounds that keep a question cheap.
const (
	maxDepth     = 24 // of definitions
	maxCondDepth = 4  // of and, or and not
	maxTests     = 16 // tried for one value in one block
	maxEdges     = 32 // merged at one block
)

// New prepares for questions about f.
func New(f *ir.Func, dom *ir.DomTree) *Ranges {
	r := &Ranges{dom: dom, values: analysis.Values{Func: f}}
	r.slots = r.room.Take(&slotPool, f.NumValues())
	for _, b := range dom.Order {
		for v := range b.All() {
			switch {
			case v.Op == ir.OpCall && v.Intrinsic() == ir.Assume:
				r.index(v.Args[1], v, maxCondDepth)
			case v.Op == ir.OpSwitch || v.Op == ir.OpBr && len(v.Args) == 1:
				r.index(v.Args[0], v, maxCondDepth)
			}
		}
	}
	return r
}

// Release lets other analyses have the storage of r, which ends here.
func (r *Ranges) Release() { r.room.Release() }

// index notes that a test says something of v, and of what v is made of.
func (r *Ranges) index(v, test *ir.Value, depth int) {
	if v.IsConst() {
		return
	}
	if s := &r.slots[v.ID]; len(s.tests) == 0 || s.tests[len(s.tests)-1] != test {
		s.tests = append(s.tests, test)
	}
	op, _, _ := analysis.Logic(v)
	if depth > 0 && (op != ir.OpInvalid || v.Op == ir.OpICmp || analysis.Negated(v) != nil || offsetOf(v) != nil) {
		for _, arg := range v.Args {
			r.index(arg, test, depth-1)
		}
	}
}

// offsetOf is the constant that v adds to its first operand, or nil.
func offsetOf(v *ir.Value) *ir.Value {
	if v.Op == ir.OpAdd && v.Args[1].Op == ir.OpInt {
		return v.Args[1]
	}
	return nil
}

// Tracks reports whether v is of a type that has a range.
func Tracks(v *ir.Value) bool { return v.Type.IsInt() || v.Type.IsPtr() }

func (r *Ranges) width(v *ir.Value) int { return r.values.Layout().BitSize(v.Type.Scalar()) }

func (r *Ranges) full(v *ir.Value) analysis.Range { return analysis.FullRange(r.width(v)) }

// At is the range of v just before an instruction.
func (r *Ranges) At(v, at *ir.Value) analysis.Range {
	result := r.Defined(v)
	if v.IsConst() || v.ID >= len(r.slots) {
		return result
	}
	tests, rank := r.slots[v.ID].tests, r.dom.Rank(at.Block)
	if len(tests) > maxTests {
		end := sort.Search(len(tests), func(i int) bool { return tests[i].Block == nil || r.dom.Rank(tests[i].Block) > rank })
		tests = tests[max(end-maxTests, 0):end]
	}
	for _, test := range tests {
		switch {
		case test.Block == nil || !r.dom.Dominates(test.Block, at.Block):
		case test.Op == ir.OpCall:
			if r.dom.Available(test, at) {
				result = result.Intersect(r.given(v, test.Args[1], true, maxCondDepth))
			}
		case test.Block != at.Block:
			result = result.Intersect(r.after(v, test, at.Block))
		}
	}
	return result
}

// after is what a branch or a switch says of v in a block that it strictly dominates.
func (r *Ranges) after(v, test *ir.Value, b *ir.Block) analysis.Range {
	for _, succ := range test.Blocks[:min(len(test.Blocks), maxEdges)] {
		if r.dom.Dominates(succ, b) && r.isOnlyWayIn(test.Block, succ) {
			return r.taken(v, test, succ)
		}
	}
	return r.full(v)
}

func (r *Ranges) isOnlyWayIn(from, to *ir.Block) bool {
	if len(to.Preds) > maxEdges || r.dom.Parent(to) != from {
		return false
	}
	for _, pred := range to.Preds {
		if pred != from && !r.dom.Dominates(to, pred) {
			return false
		}
	}
	return true
}

// OnEdge is the range of v when control goes from one block to another.
func (r *Ranges) OnEdge(v *ir.Value, from, to *ir.Block) analysis.Range {
	if !r.dom.Reachable(from) {
		return analysis.EmptyRange(r.width(v))
	}
	result := r.At(v, from.Last)
	if v.IsConst() {
		return result
	}
	return result.Intersect(r.taken(v, from.Last, to))
}

// Closely is At with more effort. It also uses what has been learnt of the operands of v since it was
// computed, and what arrives on the edges into the nearest block above where paths join.
func (r *Ranges) Closely(v, at *ir.Value) analysis.Range {
	result, b := r.At(v, at), at.Block
	if v.IsInstr() && v.Block != b && v.Op != ir.OpPhi && v.Type.IsInt() {
		result = result.Intersect(analysis.RangeOf(v, func(arg *ir.Value) analysis.Range { return r.At(arg, at) }))
	}
	if v.IsConst() || v.ID >= len(r.slots) || len(r.slots[v.ID].tests) == 0 {
		return result
	}
	for n := 0; n < maxCondDepth && len(b.Preds) == 1 && v.Block != b; n++ {
		b = b.Preds[0]
	}
	if v.Block == b || len(b.Preds) < 2 || len(b.Preds) > maxCondDepth {
		return result
	}
	arriving := analysis.EmptyRange(result.Width())
	for _, pred := range b.Preds {
		arriving = arriving.Union(r.OnEdge(v, pred, b))
	}
	return result.Intersect(arriving)
}

// Defined is the range that v has wherever it is used.
func (r *Ranges) Defined(v *ir.Value) analysis.Range {
	switch {
	case v.Op == ir.OpInt:
		return analysis.Exactly(apint.Encoding(v))
	case v.Op == ir.OpPoison:
		return analysis.EmptyRange(r.width(v))
	case v.IsConst():
		return r.ofLeaf(v)
	case v.ID >= len(r.slots) || !Tracks(v) || !r.slots[v.ID].isKnown && r.depth == maxDepth:
		return r.full(v)
	}
	s := &r.slots[v.ID]
	if !s.isKnown {
		s.defined, s.isKnown = r.full(v), true // the answer for a cycle through v
		r.depth++
		s.defined = r.compute(v)
		r.depth--
	}
	return s.defined
}

func (r *Ranges) compute(v *ir.Value) analysis.Range {
	switch {
	case v.Op == ir.OpPhi:
		return r.ofPhi(v)
	case v.Op == ir.OpSelect:
		return r.ofArm(v, true).Union(r.ofArm(v, false))
	case v.Op == ir.OpParam || v.Type.IsPtr() || v.Op == ir.OpFreeze:
		return r.ofLeaf(v)
	}
	return analysis.RangeOf(v, func(arg *ir.Value) analysis.Range { return r.At(arg, v) })
}

func (r *Ranges) ofLeaf(v *ir.Value) analysis.Range {
	switch null := analysis.Exactly(apint.Zero(r.width(v))); {
	case v.IsZero():
		return null
	case v.Type.IsPtr() && r.values.NonZero(v, nil):
		return null.Inverse()
	case v.Op == ir.OpParam && v.Type.IsInt():
		return r.values.Range(v, nil)
	}
	return r.full(v)
}

func (r *Ranges) ofArm(sel *ir.Value, truth bool) analysis.Range {
	arm := sel.Args[2]
	if truth {
		arm = sel.Args[1]
	}
	result := r.At(arm, sel)
	if !arm.IsConst() && r.values.NotUndef(arm) { // else the arm need not be what the condition saw
		return result.Intersect(r.given(arm, sel.Args[0], truth, maxCondDepth))
	}
	return result
}

func (r *Ranges) ofPhi(phi *ir.Value) analysis.Range {
	if len(phi.Args) > maxEdges {
		return r.full(phi)
	}
	s := &r.slots[phi.ID]
	s.defined = r.ofCounter(phi)
	result := analysis.EmptyRange(r.width(phi))
	for i, arg := range phi.Args {
		if result = result.Union(r.OnEdge(arg, phi.Blocks[i], phi.Block)); result.IsFull() {
			break
		}
	}
	return result.Intersect(s.defined)
}

// ofCounter bounds a phi that moves one way from its start and never wraps.
func (r *Ranges) ofCounter(phi *ir.Value) analysis.Range {
	for i, next := range phi.Args {
		if len(phi.Args) != 2 || offsetOf(next) == nil || next.Args[0] != phi {
			continue
		}
		start := r.OnEdge(phi.Args[1-i], phi.Blocks[1-i], phi.Block)
		switch falls := apint.Encoding(next.Args[1]).IsNegative(); {
		case next.Flags.Has(ir.NSW) && falls:
			return analysis.Allowed(ir.SLE, start)
		case next.Flags.Has(ir.NSW):
			return analysis.Allowed(ir.SGE, start)
		case next.Flags.Has(ir.NUW):
			return analysis.Allowed(ir.UGE, start)
		}
	}
	return r.full(phi)
}
