package loop

import (
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/fold"
	"misfold/compiler/opt/pass"
)

// Unroll replaces a small loop that goes round a few times by that many copies of its body.
// It only peels iterations off the front, which is right for any loop; the count just predicts
// that the last copy's branch folds, and leaves the loop itself unreachable.
var Unroll = &pass.Pass{Stage: unroll, OnFunc: runUnroll}

var (
	unroll          = door.NewStage("loop-unroll", "unrolls short loops completely")
	unrollCanonical = unroll.Rewrite("canonical-form")
	unrollFully     = unroll.Rewrite("unroll")
)

// The bounds on growth.
const (
	maxTrips        = 32
	maxUnrolledCost = 300
	maxUnrollRounds = 3 // each unrolls one level of a nest
)

func runUnroll(c *pass.Context) {
	var cloner edit.Cloner
	for range maxUnrollRounds {
		nested, changed := false, false
		for _, l := range simpleLoops(c, unrollCanonical) {
			cost, ok := copyCost(l.Blocks, maxUnrolledCost)
			if !ok || l.Height > 1 || cloner.SSA.IsSpent() {
				continue
			}
			if trips := l.trips(c, min(maxTrips, maxUnrolledCost/max(cost, 1))); trips > 0 && c.Allows(unrollFully) {
				l.peel(&cloner, trips)
				nested, changed = nested || l.Parent != nil, true
			}
		}
		if changed {
			foldBranches(c.Func)
		}
		if !nested {
			return
		}
	}
}

func foldBranches(f *ir.Func) {
	for _, b := range f.Blocks {
		if cond := edit.Condition(b.Last); cond != nil {
			if to := edit.Destination(b.Last, cond); to != nil {
				edit.Decide(b, to)
			}
		}
	}
	f.RemoveUnreachable()
}

// An iteration holds the header's phis that are constant in it.
type iteration struct {
	simpleLoop
	phis map[*ir.Value]*ir.Value
}

// trips is how often at most the header runs, if that is within a limit; and otherwise zero.
func (l simpleLoop) trips(c *pass.Context, limit int) int {
	var tests []*ir.Value
	for _, exit := range l.Exits() {
		if edit.IsCondBr(exit.From.Last) && (exit.From == l.latch || exit.From == l.Header) {
			tests = append(tests, exit.From.Last)
		}
	}
	now, from := iteration{simpleLoop: l}, l.preheader
	for trips := 1; trips <= limit; trips++ {
		now, from = now.next(c.Func, from), l.latch
		decided := false
		for _, test := range tests {
			if cond := now.constant(c.Func, test.Args[0], maxFoldDepth); cond != nil && cond.Op == ir.OpInt {
				if decided = true; !l.Contains(edit.Destination(test, cond)) {
					return trips
				}
			}
		}
		if !decided {
			break
		}
	}
	return 0
}

const maxFoldDepth = 5

func (it iteration) next(f *ir.Func, from *ir.Block) iteration {
	next := iteration{it.simpleLoop, map[*ir.Value]*ir.Value{}}
	for phi := range it.Header.Phis() {
		if c := it.constant(f, phi.Incoming(from), maxFoldDepth); c != nil {
			next.phis[phi] = c
		}
	}
	return next
}

func (it iteration) constant(f *ir.Func, v *ir.Value, depth int) *ir.Value {
	switch {
	case v.IsConst():
		return v
	case v.Op == ir.OpPhi || depth == 0 || it.IsInvariant(v):
		return it.phis[v]
	}
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		if args[i] = it.constant(f, arg, depth-1); args[i] == nil {
			return nil
		}
	}
	return fold.Constant(f, v, args)
}

// A result is a value of the loop that is used after it, with its copies and their blocks.
type result struct {
	uses   []edit.Use
	values []*ir.Value
	blocks []*ir.Block
}

func (l simpleLoop) results() (results []result) {
	for _, b := range l.Blocks {
		for v := range b.All() {
			if uses := edit.UsesOutside(v, l.Contains); uses != nil {
				results = append(results, result{uses, []*ir.Value{v}, []*ir.Block{b}})
			}
		}
	}
	return results
}

// peel puts copies of the first n iterations before the loop.
func (l simpleLoop) peel(cloner *edit.Cloner, n int) {
	results, entering := l.results(), l.preheader
	for range n {
		entering = l.peelOne(cloner, entering)
		for i := range results {
			r := &results[i]
			r.values, r.blocks = append(r.values, cloner.Value(r.values[0])), append(r.blocks, cloner.Block(r.blocks[0]))
		}
	}
	for _, r := range results {
		cloner.SSA.Start(l.Header.Func, r.values[0].Type)
		for i, b := range r.blocks {
			cloner.SSA.Define(b, r.values[i])
		}
		cloner.SSA.Rewrite(r.uses)
	}
}

// peelOne copies the loop onto the edge by which it is entered, and returns the block that then enters it.
func (l simpleLoop) peelOne(cloner *edit.Cloner, entering *ir.Block) *ir.Block {
	f := l.Header.Func
	cloner.Start(f)
	for phi := range l.Header.Phis() {
		cloner.Bind(phi, phi.Incoming(entering))
	}
	cloner.Region(f, l.Blocks)
	for _, exit := range l.Exits() {
		cloner.ExtendPhis(exit.To(), exit.From)
	}
	header, latch := cloner.Block(l.Header), cloner.Block(l.latch)
	edit.DropMeta(latch.Last, "llvm.loop")
	edit.Redirect(entering, l.Header, header)
	edit.Redirect(latch, header, l.Header)
	cloner.ExtendPhis(l.Header, l.latch)
	l.Header.RemovePhiEdge(entering)
	return latch
}
