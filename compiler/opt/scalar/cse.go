package scalar

import (
	"math/bits"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/alias"
	"misfold/compiler/analysis/memssa"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/fold"
	"misfold/compiler/opt/forward"
	"misfold/compiler/opt/pass"
)

// EarlyCSE walks down the dominator tree, and replaces each instruction by something simpler or by an
// earlier twin, and each load by a value that reaches it on every path. The twin has run whenever the
// instruction does, and keeps only the promises that both made.
var EarlyCSE = &pass.Pass{Stage: earlyCSE, OnFunc: runEarlyCSE}

var (
	earlyCSE         = door.NewStage("early-cse", "removes repeated computations and loads")
	earlyCSERewrites = newCSERewrites(earlyCSE)
)

type cseRewrites struct{ dead, simplify, twin, load *door.Rewrite }

func newCSERewrites(s *door.Stage) cseRewrites {
	return cseRewrites{s.Rewrite("dead"), s.Rewrite("simplify"), s.Rewrite("twin"), s.Rewrite("load")}
}

func runEarlyCSE(c *pass.Context) {
	e := newEliminator(c, earlyCSERewrites)
	for _, b := range e.dom.Preorder() {
		for v := range b.All() {
			e.visit(v)
		}
	}
}

// An eliminator is shown the instructions of a function in the preorder of its dominator tree.
type eliminator struct {
	*pass.Context
	rewrites cseRewrites
	dom      *ir.DomTree
	values   *analysis.Values
	loads    forward.Loads
	table    []*ir.Value // open addressing, with the latest instruction of each set of twins
	entries  int
}

func newEliminator(c *pass.Context, rewrites cseRewrites) *eliminator {
	return &eliminator{Context: c, rewrites: rewrites, dom: c.Dom(), values: c.Values(),
		table: c.Table(1 << bits.Len(uint(c.Func.NumValues()*3/2)))}
}

func (e *eliminator) memory() *forward.Loads {
	if e.loads.Form == nil {
		e.loads.Form = memssa.New(e.Func, e.dom)
	}
	return &e.loads
}

func (e *eliminator) visit(v *ir.Value) {
	before := e.Fired
	if v.IsDead() {
		if e.Allows(e.rewrites.dead) {
			v.Erase()
		}
		return
	}
	var simpler *ir.Value
	if len(v.Users) > 0 {
		simpler = fold.Simplify(v, e.values)
	}
	switch {
	case simpler != nil:
		if e.Allows(e.rewrites.simplify) {
			if v.ReplaceUses(simpler); v.IsDead() {
				v.Erase()
			}
		}
	case v.Op == ir.OpLoad && v.IsSimpleAccess():
		if source := e.memory().Find(v); source != nil && e.Allows(e.rewrites.load) {
			e.loads.Replace(source)
		}
	case v.Op.IsPure() || edit.IsFunctionOfMemory(v):
		e.number(v)
	}
	if e.Fired != before {
		e.values.Forget()
	}
}

// number merges v into an earlier twin, or else enters it. In preorder, a twin that does not dominate v
// dominates nothing that is still to come, so v takes its place.
func (e *eliminator) number(v *ir.Value) {
	mask := uint64(len(e.table) - 1)
	i := edit.Hash(v) & mask
	for e.table[i] != nil && !edit.Twins(e.table[i], v) {
		i = (i + 1) & mask
	}
	switch twin := e.table[i]; {
	case twin == nil:
		if e.entries++; e.entries >= len(e.table) {
			return
		}
	case e.stands(twin, v) && e.Allows(e.rewrites.twin):
		edit.Merge(twin, v)
		return
	}
	e.table[i] = v
}

func (e *eliminator) stands(twin, v *ir.Value) bool {
	switch {
	case v.Op == ir.OpPhi:
		return twin.Block == v.Block
	case !e.dom.Dominates(twin.Block, v.Block):
		return false
	}
	return alias.Touches(v) == ir.NoAccess || e.memory().Before(twin) == e.memory().Before(v)
}
