// Package forward finds what a load will read among the values that the function has already stored or loaded.
//
// A load is redundant when one such value reaches it on every path, and partly redundant when different
// ones do on the edges into some block above it. Then a phi can stand for it, and one edge that has no
// value may get a load of its own, if the original was sure to run after it.
package forward

import (
	"slices"
	"sort"

	"misfold/compiler/analysis/alias"
	"misfold/compiler/analysis/memssa"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/fold"
)

// Loads searches one function.
type Loads struct {
	*memssa.Form
	KeepMeta bool // makes the results wrong, for a planted bug: a reused load keeps all its metadata

	load   *ir.Value // the one in question
	budget memssa.Budget
}

// A Source says how to get the value of a load without it.
type Source struct {
	value  *ir.Value // as it was stored or loaded; for a memset, the byte
	offset int64     // of the load within it
	kind   sourceKind

	join  *ir.Block
	edges []*Source // for each of join.Preds; nil for a second edge from one block
}

type sourceKind uint8

const (
	stored sourceKind = iota
	loaded
	filled
	joined
	missing // on this edge: a new load is needed
)

// The bounds on a search.
const (
	maxLoads = 32 // tried in one state
	maxEdges = 8
	maxJoins = 3 // one above the other
)

// Find gives the source of a simple load if one value reaches it on every path, and otherwise nil.
func (q *Loads) Find(load *ir.Value) *Source {
	source, _ := q.begin(load)
	return source
}

// FindJoined also looks along the edges into a block above the load.
func (q *Loads) FindJoined(load *ir.Value) *Source {
	source, clobber := q.begin(load)
	if source != nil || clobber == nil {
		return source
	}
	if len(load.Block.Preds) > 1 && (clobber.Block != load.Block || clobber.IsMeeting()) {
		if source = q.atJoin(load.Block, q.Of(load), maxJoins, q.mayReload()); source != nil || clobber.Block == load.Block {
			return source
		}
	}
	if clobber.IsMeeting() {
		return q.atJoin(clobber.Block, q.Of(load), maxJoins, false)
	}
	return nil
}

func (q *Loads) begin(load *ir.Value) (*Source, *memssa.State) {
	q.load, q.budget = load, memssa.DefaultBudget
	if place := q.Of(load); q.Before(load) != nil && place.Size > 0 {
		return q.search(q.Before(load), place, load)
	}
	return nil, nil
}

// search goes back from a state, which holds just before an instruction, to a source or else to a clobber.
func (q *Loads) search(s *memssa.State, place alias.Location, at *ir.Value) (*Source, *memssa.State) {
	for ; ; s = s.Prev {
		if source := q.amongLoads(s.Loads, place, at); source != nil {
			return source, nil
		}
		if !q.Preserves(s, place, &q.budget) {
			return q.madeBy(s, place), s
		}
	}
}

func (q *Loads) amongLoads(loads []*ir.Value, place alias.Location, at *ir.Value) *Source {
	if len(loads) > maxLoads {
		end := sort.Search(len(loads), func(i int) bool { return q.isLater(loads[i:], at) })
		loads = loads[max(end-maxLoads, 0):end]
	}
	for _, earlier := range slices.Backward(loads) {
		if earlier.Op != ir.OpLoad || earlier == q.load || !canStandFor(earlier.Type, q.load.Type) {
			continue
		}
		if distance, ok := place.Distance(q.Address(earlier.Address())); ok && distance == 0 && q.Dom.Available(earlier, at) {
			return &Source{value: earlier, kind: loaded}
		}
	}
	return nil
}

// canStandFor reports whether a load of one type serves for a load of another. A wider one would bring in the poison of other bytes.
func canStandFor(a, b *ir.Type) bool { return a == b || a.Bits == b.Bits && IsBits(a) && IsBits(b) }

// isLater reports whether the first of some loads that still exists comes after an instruction.
func (q *Loads) isLater(loads []*ir.Value, at *ir.Value) bool {
	for _, load := range loads[:min(len(loads), maxLoads)] {
		switch {
		case load.Block == at.Block:
			return !load.Precedes(at)
		case load.Block != nil:
			return q.Dom.Rank(load.Block) > q.Dom.Rank(at.Block)
		}
	}
	return false
}

// madeBy is what a state that does not preserve a place puts there, or nil.
func (q *Loads) madeBy(s *memssa.State, place alias.Location) *Source {
	t, write := q.load.Type, s.Write
	if place.Base.Op == ir.OpAlloca &&
		(s.Prev == nil || write != nil && write.Intrinsic() == ir.LifetimeStart && alias.Marked(write) == place.Base) {
		return &Source{value: ir.Undef(t)}
	}
	if write == nil {
		return nil
	}
	written, ok := q.Written(write)
	if !ok {
		return nil
	}
	offset, ok := place.Within(written)
	var constant *ir.Value
	switch layout := s.Block.Func.Module.Layout; {
	case !ok:
	case write.Op == ir.OpStore && canExtract(write.Args[0].Type, offset, t):
		return &Source{value: write.Args[0], offset: offset}
	case alias.IsFill(write) && (IsBits(t) || write.Args[2].IsZero()):
		return &Source{value: write.Args[2], kind: filled}
	case write.Op == ir.OpStore && write.Args[0].IsConst():
		constant = fold.Read(layout, write.Args[0], uint64(offset), t)
	case alias.IsCopy(write):
		if from := q.Source(write); from.IsFixed() && from.Offset >= 0 && fold.Contents(from.Base) != nil {
			constant = fold.Read(layout, fold.Contents(from.Base), uint64(from.Offset+offset), t)
		}
	}
	if constant == nil {
		return nil
	}
	return &Source{value: constant}
}

// atJoin looks for a source on each edge into b, at whose start the place holds what the load reads.
func (q *Loads) atJoin(b *ir.Block, place alias.Location, depth int, mayReload bool) *Source {
	below := func(v *ir.Value) bool { return v.Block != nil && v.Block != b && q.Dom.Dominates(b, v.Block) }
	if len(b.Preds) > maxEdges || edit.IsPad(b) || place.DependsOn(below) {
		return nil
	}
	join := &Source{kind: joined, join: b}
	for i, pred := range b.Preds {
		there, ok := q.Translate(place, pred, b)
		if !ok || q.AtEnd(pred) == nil || !edit.CanRedirect(pred) {
			return nil
		}
		if slices.Contains(b.Preds[:i], pred) {
			join.edges = append(join.edges, nil)
			continue
		}
		source := q.onEdge(pred, there, depth)
		if source == nil {
			// A load on a back edge would only move the work, and one on a critical edge would add to it.
			if !mayReload || !edit.IsJump(pred.Last) || q.Dom.Dominates(b, pred) {
				return nil
			}
			source, mayReload = &Source{kind: missing}, false
		}
		join.edges = append(join.edges, source)
	}
	return join
}

func (q *Loads) onEdge(pred *ir.Block, place alias.Location, depth int) *Source {
	source, clobber := q.search(q.AtEnd(pred), place, pred.Last)
	if source == nil && depth > 1 && q.budget > 0 && clobber.IsMeeting() && !q.Dom.Dominates(clobber.Block, q.load.Block) {
		return q.atJoin(clobber.Block, place, depth-1, false)
	}
	return source
}

// mayReload reports whether the load is sure to run once its block is entered, at an address that a predecessor can compute.
func (q *Loads) mayReload() bool {
	const reach = 32
	b, n := q.load.Block, 0
	for v := b.FirstNonPhi(); v != q.load; v, n = v.Next, n+1 {
		if n == reach || !v.AlwaysContinues() {
			return false
		}
	}
	above := func(v *ir.Value) bool { return v.Block != b || v.Op == ir.OpPhi }
	ptr := q.load.Address()
	for ; !above(ptr); ptr = ptr.Args[0] {
		if ptr.Op != ir.OpGEP || slices.ContainsFunc(ptr.Args[1:], func(index *ir.Value) bool { return !above(index) }) {
			return false
		}
	}
	return true
}

// Replace erases the load that was last asked about, and puts the source that was found in its place.
func (q *Loads) Replace(s *Source) { q.load.Replace(q.build(s, q.load)) }

func (q *Loads) build(s *Source, before *ir.Value) *ir.Value {
	build := ir.Before(before)
	switch s.kind {
	case filled:
		return Repeat(build, s.value, q.load.Type)
	case missing:
		return q.onto(before, q.load)
	case joined:
		phi := s.join.NewPhi(q.load.Type)
		phi.Name = q.load.Name
		phi.SetMeta("dbg", q.load.Meta("dbg"))
		for i, pred := range s.join.Preds {
			value := phi.Incoming(pred)
			if value == nil {
				value = q.build(s.edges[i], pred.Last)
			}
			phi.AddIncoming(value, pred)
		}
		return phi
	case loaded:
		if !q.KeepMeta {
			edit.MergeMeta(s.value, q.load)
		}
	}
	return Extract(build, s.value, s.offset, q.load.Type)
}

// onto computes at the end of a predecessor what v would be in the load's block.
func (q *Loads) onto(jump, v *ir.Value) *ir.Value {
	if b := q.load.Block; v.Block != b || v.Op == ir.OpPhi {
		return edit.OnEdge(v, jump.Block, b)
	}
	twin := jump.Block.Func.Copy(v)
	for i, arg := range v.Args {
		twin.SetArg(i, q.onto(jump, arg))
	}
	twin.MoveBefore(jump)
	return twin
}
