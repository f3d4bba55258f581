package regalloc

import (
	"cmp"
	"slices"

	"misfold/compiler/codegen/mir"
)

// group is what is known of values that were coalesced. Their leader holds it.
type group struct {
	merged     []segment // of all members; nil while there is one
	numUses    int32
	reg        mir.Reg // the register most recently given to a piece
	scattered  bool    // it is not in reg for all its life
	slot       int32   // its home, plus one
	placements []placement
}

// commute swaps the operands of two-address instructions where that saves a copy: the operand that is
// overwritten should die there, and if both do, it should be the one that the result replaces in a loop.
func (a *Allocator) commute() {
	if !a.mayCommute {
		return
	}
	a.noteLifetimes()
	for _, b := range a.f.Blocks {
		for i := range b.Insts {
			in := &b.Insts[i]
			traits := a.f.Machine.Info(in.Op).Traits
			if !traits.Has(mir.Tied | mir.Reuses) {
				continue
			}
			pos := a.starts[b.Index] + 2*int32(i)
			commutes := traits.Has(mir.Commutative) || traits.Has(mir.Subtracts) && a.Door.Planted(commuteSubPlant)
			if commutes && a.merit(in.Src[1], pos) > a.merit(in.Src[0], pos) && a.Door.Allows(commuteRewrite) {
				in.Src[0], in.Src[1] = in.Src[1], in.Src[0]
			}
			a.values[in.Dst].carried = a.merit(in.Src[0], pos) == diesAndIsCarried
		}
	}
}

// noteLifetimes finds where each value is written and last read.
func (a *Allocator) noteLifetimes() {
	for _, b := range a.f.Blocks {
		pos := a.starts[b.Index]
		for _, param := range b.Params {
			a.values[param].def, a.values[param].carried = pos, b.Loop != nil && b.Loop.Header == b
		}
		for i := range b.Insts {
			in := &b.Insts[i]
			for _, r := range in.Uses() {
				a.values[*r].lastUse = pos
			}
			a.values[in.Dst].def = pos + 1
			pos += 2
		}
		for _, e := range b.Succs {
			for _, arg := range e.Args {
				a.values[arg].lastUse = pos - 1
			}
		}
	}
}

// How good an operand is to overwrite.
const (
	livesOn = iota
	dies
	diesAndIsCarried
)

func (a *Allocator) merit(r mir.Reg, pos int32) int {
	v := &a.values[r]
	switch {
	case !r.IsVirtual() || a.isConstant(r) || v.lastUse != pos || !a.block(pos).Loop.Contains(a.block(v.def)):
		return livesOn
	case v.carried:
		return diesAndIsCarried
	}
	return dies
}

// coalesce merges the two ends of each copy where it can, the most frequent first.
func (a *Allocator) coalesce() {
	a.queue = a.queue[:0]
	for i := range a.uses {
		if u := &a.uses[i]; u.kind == moved && u.hint.IsVirtual() && !u.writes {
			a.queue = append(a.queue, int32(i))
		}
	}
	// A copy on an edge counts double, since it may need a jump as well.
	worth := func(i int32) float32 { return a.uses[i].freq * float32(1+a.uses[i].pos&1) }
	if len(a.f.Blocks) > 1 {
		slices.SortFunc(a.queue, func(i, j int32) int {
			if order := cmp.Compare(worth(j), worth(i)); order != 0 {
				return order
			}
			return int(i - j)
		})
	}
	for _, i := range a.queue {
		a.merge(a.leader(a.uses[i].reg), a.leader(a.uses[i].hint))
	}
}

func (a *Allocator) leader(r mir.Reg) mir.Reg {
	top := r
	for a.values[top].leader != mir.None {
		top = a.values[top].leader
	}
	for r != top {
		r, a.values[r].leader = a.values[r].leader, top
	}
	return top
}

func (v *value) groupSegments() []segment {
	if v.merged != nil {
		return v.merged
	}
	return v.segments
}

func (a *Allocator) merge(x, y mir.Reg) {
	if len(a.values[x].groupSegments()) < len(a.values[y].groupSegments()) {
		x, y = y, x
	}
	large, small := &a.values[x], &a.values[y]
	if x == y || a.class(x) != a.class(y) || overlap(large.groupSegments(), small.groupSegments()) ||
		!a.Door.Allows(coalesceRewrite) {
		return
	}
	if large.merged == nil {
		large.merged = a.keep(append(a.draft(), large.segments...))
	}
	for _, s := range small.groupSegments() {
		large.merged = including(large.merged, s)
	}
	small.leader = x
}
