package memory

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/alias"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/forward"
	"misfold/compiler/opt/pass"
)

// SROA cuts an alloca that is used only at constant offsets into cells, and makes SSA values of them.
//
// It cuts at both ends of every access, so each access covers whole cells. A wide load is then poison
// exactly if one of its cells is, and no narrow store is ever blended into a wider value, which would spread
// poison. For the same reason a cell stays in memory if one memcpy may read what another wrote there:
// only memory can carry bytes that are partly poison, or a pointer's provenance under another type.
var SROA = &pass.Pass{Stage: sroa, OnFunc: runSROA}

var (
	sroa        = door.NewStage("sroa", "splits aggregates on the stack into SSA values")
	sroaSplit   = sroa.Rewrite("split")
	sroaWiden   = sroa.Rewrite("widen")
	sroaPromote = sroa.Rewrite("promote")
)

// The bounds on the work.
const (
	maxSROARounds = 6  // promoting one slot can reveal the uses of another
	maxCells      = 64 // under one instruction
)

func runSROA(c *pass.Context) {
	allocas := allocasOf(c.Func)
	for range maxSROARounds {
		before := c.Fired
		for _, slot := range allocas {
			if accessedAs(slot) == nil || slot.Elem.IsAggregate() {
				allocas = append(allocas, split(c, slot)...)
			}
		}
		if allocas = promoteAll(c, allocas, sroaPromote); c.Fired == before {
			return
		}
	}
}

// split rewrites what it can of an alloca, and returns the slots of the new cells.
func split(c *pass.Context, slot *ir.Value) []*ir.Value {
	accesses, ok := accessesOf(c.Layout, slot)
	if !ok {
		return nil
	}
	if keepWhole(c, slot, accesses) {
		eraseUnusedAddresses(slot)
		accesses, _ = accessesOf(c.Layout, slot)
	}
	p := newPlan(c.Layout, accesses, false)
	if p != nil && p.keepsVector() {
		p = newPlan(c.Layout, accesses, true)
	}
	if p == nil || !p.gains() || !c.Allows(sroaSplit) {
		return nil
	}
	return p.apply(slot)
}

// An extent is the bytes from start up to end.
type extent struct{ start, end int64 }

func (e extent) size() int64 { return e.end - e.start }

// An access is a load, a store or a memory intrinsic on an alloca.
type access struct {
	extent
	instr  *ir.Value
	writes bool
}

// accessesOf lists the accesses to an alloca in the order of their IDs, unless it is used in some other way.
func accessesOf(layout *ir.Layout, slot *ir.Value) (accesses []access, ok bool) {
	const maxSize = 1 << 24
	total, ok := analysis.ObjectSize(layout, slot)
	if !ok || total > maxSize {
		return nil, false
	}
	type pointer struct {
		*ir.Value
		offset int64
	}
	for work := []pointer{{slot, 0}}; len(work) > 0; work = work[1:] {
		for _, user := range work[0].Users {
			if step, ok := analysis.GEPOffset(layout, user); ok && step.FitsSigned(32) {
				work = append(work, pointer{user, work[0].offset + step.Int64()})
				continue
			}
			if user.Op == ir.OpCall && alias.IsLifetimeMarker(user) && work[0].Value == slot {
				continue
			}
			size, writes, ok := accessSize(layout, user, work[0].Value)
			if start := work[0].offset; !ok || size > total || start < 0 || uint64(start) > total-size {
				return nil, false
			}
			accesses = append(accesses, access{extent{work[0].offset, work[0].offset + int64(size)}, user, writes})
		}
	}
	slices.SortFunc(accesses, func(a, b access) int { return a.instr.ID - b.instr.ID })
	count := len(accesses) // a copy within the alloca is listed twice
	accesses = slices.CompactFunc(accesses, func(a, b access) bool { return a.instr == b.instr })
	return accesses, len(accesses) == count
}

func accessSize(layout *ir.Layout, user, ptr *ir.Value) (size uint64, writes, ok bool) {
	switch {
	case user.IsSimpleAccess():
		writes = user.Op == ir.OpStore
		return layout.StoreSize(user.AccessType()), writes, !analysis.IsScalable(user.AccessType()) && (!writes || user.Args[0] != ptr)
	case alias.IsPlainMemIntrinsic(user):
		return user.Args[3].Bits, user.Args[1] == ptr, user.Args[3].Op == ir.OpInt && user.Args[3].FitsUint64()
	}
	return 0, false, false
}

// A plan says what becomes of each byte of an alloca.
type plan struct {
	layout   *ir.Layout
	accesses []access
	byLane   bool    // vectors are taken apart, as aggregates always are
	cuts     []int64 // cell i lies between cuts i and i+1
	cells    []cell
}

// A cell is kept in memory, or else becomes a value if it is read, and otherwise is dropped.
type cell struct {
	extent
	t                           *ir.Type
	kept, read                  bool
	copiedIn, copiedOut, filled bool
	copiedOutAsIs               bool // perhaps with no store since it was copied in
	slot                        *ir.Value
}

func newPlan(layout *ir.Layout, accesses []access, byLane bool) *plan {
	p := &plan{layout: layout, accesses: accesses, byLane: byLane}
	for _, a := range accesses {
		p.cuts = append(p.cuts, a.start, a.end)
		if a.instr.Op == ir.OpCall {
			continue
		}
		if p.countLeaves(a.instr.AccessType()) > maxCells {
			return nil
		}
		p.eachLeaf(a.instr.AccessType(), a.start, func(e extent, _ *ir.Type) { p.cuts = append(p.cuts, e.start, e.end) })
	}
	slices.Sort(p.cuts)
	p.cuts = slices.Compact(p.cuts)
	for i := 1; i < len(p.cuts); i++ {
		p.cells = append(p.cells, cell{extent: extent{p.cuts[i-1], p.cuts[i]}})
	}
	for _, a := range accesses {
		if len(p.cellsIn(a.extent)) > maxCells {
			return nil
		}
		p.note(a)
	}
	for i := range p.cells {
		p.settle(&p.cells[i])
	}
	for p.spreadKept() {
	}
	return p
}

func (p *plan) cellsIn(e extent) []cell {
	first, _ := slices.BinarySearch(p.cuts, e.start)
	last, _ := slices.BinarySearch(p.cuts, e.end)
	return p.cells[first:last]
}

// isComposite reports whether a value of type t is loaded and stored one element at a time.
func (p *plan) isComposite(t *ir.Type) bool {
	return t.IsAggregate() || p.byLane && t.IsVector() && uint64(p.layout.BitSize(t.Elem)) == 8*p.layout.Size(t.Elem)
}

// countLeaves is exact up to maxCells. An empty aggregate counts as one.
func (p *plan) countLeaves(t *ir.Type) (n int) {
	for i := 0; p.isComposite(t) && i < t.NumElements() && n <= maxCells; i++ {
		n += p.countLeaves(t.Element(i))
	}
	return max(n, 1)
}

func (p *plan) eachLeaf(t *ir.Type, start int64, visit func(extent, *ir.Type)) {
	if !p.isComposite(t) {
		visit(p.extentOf(t, start), t)
		return
	}
	for i := range t.NumElements() {
		p.eachLeaf(t.Element(i), start+int64(p.layout.Offset(t, i)), visit)
	}
}

func (p *plan) extentOf(t *ir.Type, start int64) extent {
	return extent{start, start + int64(p.layout.StoreSize(t))}
}

func (p *plan) note(a access) {
	if a.instr.Op != ir.OpCall {
		p.eachLeaf(a.instr.AccessType(), a.start, func(e extent, t *ir.Type) { p.noteLeaf(e, t, !a.writes) })
		return
	}
	cells := p.cellsIn(a.extent)
	for i := range cells {
		switch c := &cells[i]; {
		case !a.writes:
			c.read, c.copiedOut, c.copiedOutAsIs = true, true, c.copiedOutAsIs || !p.isFreshlyStored(c.extent, a.instr)
		case alias.IsCopy(a.instr):
			c.copiedIn = true
		default:
			c.filled = c.filled || !a.instr.Args[2].IsZero()
		}
	}
}

// isFreshlyStored reports whether the last write to a cell, shortly before an instruction, is a store.
func (p *plan) isFreshlyStored(e extent, at *ir.Value) bool {
	for n, v := 0, at.Prev; n < 2*maxCells && v != nil; n, v = n+1, v.Prev {
		i, found := slices.BinarySearchFunc(p.accesses, v.ID, func(a access, id int) int { return a.instr.ID - id })
		if found && p.accesses[i].writes && p.accesses[i].start <= e.start && e.end <= p.accesses[i].end {
			return v.Op == ir.OpStore
		}
	}
	return false
}

func (p *plan) noteLeaf(e extent, t *ir.Type, reads bool) {
	cells := p.cellsIn(e)
	for i := range cells {
		c := &cells[i]
		switch c.read = c.read || reads; {
		case len(cells) == 1 && (c.t == nil || c.t == t):
			c.t = t
		case forward.IsBits(t) && (c.t == nil || forward.IsBits(c.t)):
			c.t = ir.Int(8 * int(c.size()))
		default:
			c.kept = true
		}
	}
}

// settle decides whether one type can carry all that passes through a cell.
func (p *plan) settle(c *cell) {
	if c.t == nil && c.size() <= 8 {
		c.t = ir.Int(8 * int(c.size()))
	}
	switch {
	case c.kept || !c.read:
	case c.t == nil, c.copiedIn && c.copiedOutAsIs, c.filled && !forward.IsBits(c.t):
		c.kept = true
	case c.copiedIn || c.copiedOut:
		c.kept = int64(p.layout.BitSize(c.t)) != 8*c.size() || c.t.IsVector() && c.t.Elem.Bits%8 != 0
	}
}

func isKept(c cell) bool { return c.kept }

// spreadKept keeps every cell of a load or a store that has a kept one, and reports whether that was news.
func (p *plan) spreadKept() (spread bool) {
	for _, a := range p.accesses {
		if cells := p.cellsIn(a.extent); a.instr.Op != ir.OpCall && slices.ContainsFunc(cells, isKept) {
			for i := range cells {
				spread, cells[i].kept = spread || !cells[i].kept, true
			}
		}
	}
	return spread
}

func (p *plan) keepsVector() bool {
	return slices.ContainsFunc(p.accesses, func(a access) bool {
		return a.instr.Op != ir.OpCall && a.instr.AccessType().IsVector() && slices.ContainsFunc(p.cellsIn(a.extent), isKept)
	})
}

func (p *plan) changes(a access) bool {
	cells := p.cellsIn(a.extent)
	return len(cells) == 0 || slices.ContainsFunc(cells, func(c cell) bool { return !c.kept })
}

func (p *plan) gains() bool { return slices.ContainsFunc(p.accesses, p.changes) }
