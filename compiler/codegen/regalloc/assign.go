package regalloc

import (
	"math"
	"slices"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir/slab"
)

// interval is a part of a group's life that is to be spent in one register.
type interval struct {
	segments []segment
	uses     []use
	group    mir.Reg
	reg      mir.Reg
	weight   float32 // what it costs, for each position, to leave it in memory
}

// indivisible is the weight of an interval that lies within one instruction.
const indivisible = math.MaxFloat32

// lengthBias keeps the weight of a short interval from depending much on its exact length.
const lengthBias = 24

// assignAll gives registers to intervals that span blocks, longest first, and then to the others in order.
func (a *Allocator) assignAll() {
	a.groupUses()
	a.renewAllowance()
	a.queue = a.queue[:0]
	var first int32
	for r := mir.FirstVirtual; int(r) < len(a.values); r++ {
		if v := &a.values[r]; v.leader == mir.None {
			v.scattered = a.isConstant(r)
			if !a.enqueue(r, v.groupSegments(), a.grouped[first:v.numUses]) {
				v.scattered = true
			}
			first = v.numUses
		}
	}
	a.keys = slab.Zeroed(a.keys, len(a.intervals))
	for i := range a.intervals {
		span := hull(a.intervals[i].segments)
		rank := math.MaxInt32 - uint64(span.start)
		if a.block(span.start) != a.block(span.end-1) {
			rank = math.MaxInt32 + uint64(length(a.intervals[i].segments))
		}
		a.keys[i] = ^rank<<32 | uint64(i)
	}
	slices.Sort(a.keys)
	for _, key := range a.keys {
		for a.queue = append(a.queue[:0], int32(key)); len(a.queue) > 0; {
			last := len(a.queue) - 1
			next := a.queue[last]
			a.queue = a.queue[:last]
			a.assign(next)
		}
	}
}

// groupUses sorts the uses by group, without the copies that coalescing removed.
// It leaves in each leader's numUses the index at which its uses end.
func (a *Allocator) groupUses() {
	kept := a.uses[:0]
	for _, u := range a.uses {
		u.reg, u.hint = a.leader(u.reg), a.leader(u.hint)
		if u.kind != moved || u.reg != u.hint {
			kept = append(kept, u)
			a.values[u.reg].numUses++
		}
	}
	var total int32
	for r := range a.values {
		v := &a.values[r]
		v.numUses, total = total, total+v.numUses
	}
	a.grouped = slab.Zeroed(a.grouped, len(kept))
	for _, u := range kept {
		v := &a.values[u.reg]
		a.grouped[v.numUses] = u
		v.numUses++
	}
}

// enqueue makes an interval, unless it is as well off at home.
func (a *Allocator) enqueue(group mir.Reg, segments []segment, uses []use) bool {
	if len(uses) == 0 {
		return false
	}
	var weight float32
	needed := false
	for i := range uses {
		weight += uses[i].freq
		needed = needed || uses[i].kind == needsRegister
	}
	if span := hull(segments); span.end <= instruction(span.start).end {
		if !needed && (a.values[group].scattered || uses[0].kind == moved) && a.mayStayHome(uses) {
			return false
		}
		weight = indivisible
	} else if weight /= float32(length(segments) + lengthBias); a.isConstant(group) {
		weight /= 2
	}
	a.queue = append(a.queue, int32(len(a.intervals)))
	a.intervals = append(a.intervals, interval{segments: segments, uses: uses, group: group, weight: weight})
	return true
}

func (a *Allocator) mayStayHome(uses []use) bool {
	return !slices.ContainsFunc(uses, func(u use) bool { return u.kind == foldable }) || a.Door.Allows(foldRewrite)
}

func (a *Allocator) assign(index int32) {
	it := &a.intervals[index]
	const positionsPerStep = 16
	steps := int(length(it.segments) / positionsPerStep)
	if a.allowance -= steps; a.allowance < 0 && steps > stepsPerValue {
		a.split(*it)
		return
	}
	r := a.freeRegister(it)
	if r == mir.None {
		r = a.evict(it)
	}
	if r == mir.None {
		a.split(*it)
		return
	}
	it.reg, a.values[it.group].reg = r, r
	a.occupancy.take(r, it.segments, index)
}

// freeRegister prefers the register that saves most copies, then that of another piece of the group.
func (a *Allocator) freeRegister(it *interval) mir.Reg {
	order := a.order[a.class(it.group)]
	var refused mir.RegSet
	fits := func(r mir.Reg) bool {
		if r == mir.None || refused.Has(r) {
			return false
		}
		refused |= mir.SetOf(r)
		return a.occupancy.isFree(r, it.segments) && slices.Contains(order, r)
	}
	best, saved := mir.None, float32(-1)
	for i := range it.uses {
		u := &it.uses[i]
		hint := u.hint
		if hint.IsVirtual() {
			hint = a.values[hint].reg
		}
		if u.freq >= saved && fits(hint) {
			best, saved = hint, u.freq
		}
	}
	if best != mir.None {
		return best
	}
	if sibling := a.values[it.group].reg; fits(sibling) {
		return sibling
	}
	for _, r := range order {
		if a.occupancy.isFree(r, it.segments) {
			return r
		}
	}
	return mir.None
}

// evict frees the register whose heaviest occupant is lightest, if that is lighter than the interval.
func (a *Allocator) evict(it *interval) mir.Reg {
	best, limit := mir.None, it.weight
	for _, r := range a.order[a.class(it.group)] {
		if weight := a.heaviest(r, it.segments, limit); weight < limit {
			best, limit = r, weight
		}
	}
	if best == mir.None {
		return mir.None
	}
	for owner := range a.occupancy.claimants(best, it.segments) {
		if victim := &a.intervals[owner]; victim.reg == best {
			victim.reg = mir.None
			a.occupancy.release(best, victim.segments)
			a.queue = append(a.queue, owner)
		}
	}
	return best
}

// heaviest is the greatest weight among the occupants of a register. It stops looking at the limit.
func (a *Allocator) heaviest(r mir.Reg, segments []segment, limit float32) (weight float32) {
	for owner := range a.occupancy.claimants(r, segments) {
		if owner == fixedOwner {
			return indivisible
		}
		if weight = max(weight, a.intervals[owner].weight); weight >= limit {
			break
		}
	}
	return weight
}
