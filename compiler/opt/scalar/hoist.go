package scalar

import (
	"slices"

	"misfold/compiler/analysis/alias"
	"misfold/compiler/analysis/memssa"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/pass"
)

// GVNHoist moves a computation that every path from a branch performs to just before that branch.
//
// No path gains an operation, so it is enough that the twins pass nothing that matters to them: a load no
// write to its place (memory SSA tells), a store no access to its place, and whatever can be UB nothing that
// may fail to return. The survivor promises only what all the twins did.
var GVNHoist = &pass.Pass{Stage: gvnHoist, OnFunc: runGVNHoist}

var (
	gvnHoist    = door.NewStage("gvn-hoist", "hoists what all paths from a branch compute")
	hoistScalar = gvnHoist.Rewrite("scalar")
	hoistLoad   = gvnHoist.Rewrite("load")
	hoistStore  = gvnHoist.Rewrite("store")
	hoistCall   = gvnHoist.Rewrite("call")
	hoistAlloca = gvnHoist.Rewrite("alloca")

	hoistKeepsFlags = gvnHoist.Plant("hoist-flags", "the hoisted instruction keeps flags that its twin lacks")
	hoistKeepsAlign = gvnHoist.Plant("hoist-align", "the hoisted load or store keeps the larger alignment")
	hoistOverStore  = gvnHoist.Plant("hoist-over-store", "a load is hoisted over a store that aliases it")
)

// The bounds on the work.
const (
	maxHoistRounds = 6   // a moved write hides what follows it until memory SSA is rebuilt
	maxHoistReach  = 128 // instructions looked at from one branch for one purpose
	maxGEPDepth    = 4
)

type hoister struct {
	*pass.Context
	dom        *ir.DomTree
	form       *memssa.Form
	movedWrite bool

	// The search for the twins of one instruction.
	branch  *ir.Value
	twins   []*ir.Value
	entered []*ir.Block
	passed  []*ir.Block // entered, and left without meeting a twin
	reach   int
}

func runGVNHoist(c *pass.Context) {
	h := hoister{Context: c, dom: c.Dom(), movedWrite: true}
	for round := 0; round < maxHoistRounds && h.movedWrite; round++ {
		h.form, h.movedWrite = nil, false
		for _, b := range slices.Backward(h.dom.Order) {
			if len(b.Succs()) > 1 && len(b.Succs()) < maxHoistReach {
				h.hoistTo(b)
			}
		}
	}
}

func (h *hoister) memory() *memssa.Form {
	if h.form == nil {
		h.form = memssa.New(h.Func, h.dom)
	}
	return h.form
}

func (h *hoister) isBelow(b, from *ir.Block) bool {
	return h.dom.Rank(b) > h.dom.Rank(from) && h.dom.Dominates(h.branch.Block, b)
}

// hoistTo tries what lies on one path from b, since whatever is on all paths is on that one.
func (h *hoister) hoistTo(b *ir.Block) {
	h.branch = b.Last
	var candidates []*ir.Value
	for len(b.Succs()) > 0 && h.isBelow(b.Succs()[0], b) && len(candidates) < maxHoistReach {
		b = b.Succs()[0]
		for v := b.FirstNonPhi(); v != nil && len(candidates) < maxHoistReach; v = v.Next {
			candidates = append(candidates, v)
		}
	}
	for _, v := range candidates {
		if rewrite := hoistRewrite(v); rewrite != nil && h.canCompute(v, maxGEPDepth) && h.findTwins(v) && h.Allows(rewrite) {
			h.hoist()
		}
	}
}

func hoistRewrite(v *ir.Value) *door.Rewrite {
	switch {
	case v.Op == ir.OpGEP: // it is free where it is used
	case v.Op.IsPure():
		return hoistScalar
	case v.IsSimpleAccess() && v.Op == ir.OpLoad:
		return hoistLoad
	case v.IsSimpleAccess():
		return hoistStore
	case v.Op == ir.OpAlloca && v.Flags == 0:
		return hoistAlloca
	case v.Op == ir.OpCall && edit.Copyable(v) && len(v.Bundles()) == 0 && v.Args[0].Op != ir.OpAsm &&
		v.FuncAttr("nomerge") == nil && v.FuncAttr(ir.ReturnsTwice) == nil:
		return hoistCall
	}
	return nil
}

// canCompute reports whether the operands of v are there at the branch, or are addresses that can be.
func (h *hoister) canCompute(v *ir.Value, depth int) bool {
	return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool {
		return !h.dom.Available(arg, h.branch) && (arg.Op != ir.OpGEP || depth == 0 || !h.canCompute(arg, depth-1))
	})
}

// alike is edit.Twins, and also holds when the operands are twin addresses.
func alike(a, b *ir.Value, depth int) bool {
	if a.Op != b.Op || !slices.ContainsFunc(a.Args, func(arg *ir.Value) bool { return arg.Op == ir.OpGEP }) {
		return edit.Twins(a, b)
	}
	return edit.SameOperation(a, b) && a.Pred == b.Pred && slices.EqualFunc(a.Args, b.Args, func(x, y *ir.Value) bool {
		return ir.Same(x, y) || x.Op == ir.OpGEP && depth > 0 && alike(x, y, depth-1)
	})
}

// findTwins finds the first twin of v on each path from the branch, and reports whether they can all move there.
func (h *hoister) findTwins(v *ir.Value) bool {
	h.twins, h.entered, h.passed, h.reach = h.twins[:0], h.entered[:0], append(h.passed[:0], h.branch.Block), maxHoistReach
	if h.stops(h.branch, v) {
		return false
	}
	for i := 0; i < len(h.passed); i++ {
		for _, succ := range h.passed[i].Succs() {
			if !h.isBelow(succ, h.passed[i]) || !slices.Contains(h.entered, succ) && !h.enter(succ, v) {
				return false
			}
		}
	}
	switch {
	case len(h.twins) < 2:
		return false
	case hasIdentity(v):
		return !slices.ContainsFunc(h.entered, h.hasOtherWayIn)
	}
	return alias.Touches(v) == ir.NoAccess || !slices.ContainsFunc(h.twins, h.readsLaterWrite)
}

// hasIdentity reports whether it matters how often v runs.
func hasIdentity(v *ir.Value) bool {
	return v.Op == ir.OpStore || v.Op == ir.OpAlloca || v.Op == ir.OpCall && (v.HasSideEffects() || !edit.IsFunctionOfMemory(v))
}

func (h *hoister) hasOtherWayIn(b *ir.Block) bool {
	return slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return !slices.Contains(h.passed, pred) })
}

func (h *hoister) enter(b *ir.Block, v *ir.Value) bool {
	h.entered = append(h.entered, b)
	for other := b.FirstNonPhi(); other != nil; other = other.Next {
		if alike(v, other, maxGEPDepth) {
			h.twins = append(h.twins, other)
			return true
		}
		if h.reach--; h.reach < 0 || !other.Op.IsPure() && h.stops(other, v) {
			return false
		}
	}
	h.passed = append(h.passed, b)
	return len(b.Succs()) > 0
}

// stops reports whether v must stay after another instruction, for any reason but what v reads.
func (h *hoister) stops(other, v *ir.Value) bool {
	switch {
	case other.Op.IsPad() || !other.AlwaysContinues() && (v.Op == ir.OpCall || !edit.CanSpeculate(v) || v.Op == ir.OpLoad):
		return true
	case v.Op == ir.OpStore:
		return h.memory().Effect(other, h.memory().Of(v)) != ir.NoAccess
	}
	return hasIdentity(v) && (other.Op == ir.OpAlloca || alias.Touches(other) != ir.NoAccess)
}

func (h *hoister) readsLaterWrite(reader *ir.Value) bool {
	m := h.memory()
	state := m.Before(reader)
	if reader.Op == ir.OpLoad {
		state = m.Clobber(state, m.Of(reader))
		for h.Planted(hoistOverStore) && state.Write != nil && state.Write.Op == ir.OpStore {
			state = m.Clobber(state.Prev, m.Of(reader))
		}
	}
	return !m.Precedes(state, h.branch)
}

func (h *hoister) hoist() {
	survivor := h.twins[0]
	h.movedWrite = h.movedWrite || survivor.MayWrite()
	addresses := h.shareAddresses(survivor, h.twins)
	edit.Hoist(survivor, h.branch)
	for _, twin := range h.twins[1:] {
		if survivor.Op == ir.OpAlloca || h.Planted(hoistKeepsAlign) {
			survivor.SetAlign(max(survivor.Align(), twin.Align()))
		} else {
			survivor.SetAlign(min(survivor.Align(), twin.Align()))
		}
		if !h.Planted(hoistKeepsFlags) {
			edit.MergeFlags(survivor, twin)
		}
		edit.MergeMeta(survivor, twin)
		twin.Replace(survivor)
	}
	for _, gep := range addresses {
		if gep.IsDead() {
			gep.Erase()
		}
	}
}

// shareAddresses gives v, for each address that its twins compute for themselves, a copy before the branch
// that serves them all. It returns the addresses that were copied, each before those that it uses.
func (h *hoister) shareAddresses(v *ir.Value, twins []*ir.Value) (copied []*ir.Value) {
	for i, arg := range v.Args {
		differs := func(twin *ir.Value) bool { return twin.Args[i] != arg }
		if arg.Op != ir.OpGEP || h.dom.Available(arg, h.branch) && !slices.ContainsFunc(twins, differs) {
			continue
		}
		shared := h.Func.Copy(arg)
		var originals []*ir.Value
		for _, twin := range twins {
			originals = append(originals, twin.Args[i])
			edit.MergeFlags(shared, twin.Args[i])
		}
		copied = slices.Concat(copied, originals, h.shareAddresses(shared, originals))
		edit.Hoist(shared, h.branch)
		v.SetArg(i, shared)
	}
	return copied
}
