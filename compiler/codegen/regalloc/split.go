package regalloc

import (
	"slices"
	"sort"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir/slab"
)

// split replaces an interval that found no register by smaller ones.
func (a *Allocator) split(it interval) {
	if it.weight == indivisible {
		panic("regalloc: an instruction needs more registers than there are")
	}
	a.values[it.group].scattered = true
	if a.allowance < 0 {
		a.splitBetweenUses(it)
	} else if loops := a.innerLoops(it); len(loops) > 0 {
		a.allowance -= len(loops)
		a.enqueueOutside(it, loops)
		for _, loop := range loops {
			a.enqueueWithin(it, loop)
		}
	} else if holes := a.holesForCalls(it); len(holes) > 0 {
		a.enqueueOutside(it, holes)
	} else {
		a.splitBetweenUses(it)
	}
}

func usesWithin(uses []use, window segment) []use {
	from := sort.Search(len(uses), func(i int) bool { return uses[i].pos >= window.start })
	to := sort.Search(len(uses), func(i int) bool { return uses[i].pos >= window.end })
	return uses[from:to]
}

func (a *Allocator) enqueueWithin(it interval, window segment) {
	if uses := usesWithin(it.uses, window); len(uses) > 0 {
		a.enqueue(it.group, a.keep(appendWithin(a.draft(), it.segments, window)), uses)
	}
}

func (a *Allocator) enqueueOutside(it interval, holes []segment) {
	var uses []use
	segments := a.draft()
	var from int32
	for _, hole := range append(holes, instruction(2*int32(len(a.blockAt)))) {
		between := segment{from, hole.start}
		segments, uses = appendWithin(segments, it.segments, between), append(uses, usesWithin(it.uses, between)...)
		from = hole.end
	}
	a.enqueue(it.group, a.keep(segments), uses)
}

// innerLoops are the outermost loops that an interval reaches into, but does not lie in.
func (a *Allocator) innerLoops(it interval) (loops []segment) {
	span := hull(it.segments)
	around := a.block(span.start).Loop
	for !around.Contains(a.block(span.end - 1)) {
		around = around.Parent
	}
	var pos int32
	for _, s := range it.segments {
		for pos = max(pos, s.start); pos < s.end; {
			b := a.block(pos)
			pos = a.sameLoopUntil[b.Index]
			if loop := b.Loop; loop != around {
				for loop.Parent != around {
					loop = loop.Parent
				}
				loops = append(loops, a.loopExtent(loop))
				pos = a.loopExtent(loop).end
			}
		}
	}
	return loops
}

// holesForCalls are where an interval would step aside for the calls that it spans:
// from each call to the next use or the end of the block. There are none if that costs more than it saves.
func (a *Allocator) holesForCalls(it interval) (holes []segment) {
	var cost, gain float32
	for _, u := range it.uses {
		gain += u.freq
	}
	for _, s := range it.segments {
		for _, call := range a.callsWithin(s) {
			if len(holes) > 0 && call < holes[len(holes)-1].end {
				continue
			}
			a.allowance--
			b := a.block(call)
			hole := segment{call, a.extent(b).end - 2}
			if next := usesWithin(it.uses, hole); len(next) > 0 {
				hole.end = instruction(next[0].pos).start
			}
			if cost += 2 * b.Freq; cost >= gain || hole.end == call {
				return nil
			}
			holes = append(holes, hole)
		}
	}
	return holes
}

// splitBetweenUses keeps only runs of uses. A run ends at a call or where paths join; if that leaves
// the interval whole, it ends at each distance between uses that is not below the mean.
func (a *Allocator) splitBetweenUses(it interval) {
	instructions := a.touched[:0]
	for _, u := range it.uses {
		instructions = append(instructions, instruction(u.pos).start)
	}
	a.touched, instructions = instructions, slices.Compact(instructions)
	runs := a.runsOf(instructions, a.isObstructed)
	if span := hull(it.segments); len(runs) == 1 && runs[0].start <= span.start && span.end <= runs[0].end {
		mean := (runs[0].end - 2 - runs[0].start) / int32(len(instructions)-1)
		runs = a.runsOf(instructions, func(between segment) bool { return between.end-between.start >= mean })
	}
	for _, run := range slices.Backward(runs) {
		a.enqueueWithin(it, run)
	}
}

func (a *Allocator) runsOf(instructions []int32, ends func(between segment) bool) []segment {
	runs := a.runs[:0]
	for i, pos := range instructions {
		if i == 0 || ends(segment{instructions[i-1], pos}) {
			runs = append(runs, segment{start: pos})
		}
		runs[len(runs)-1].end = pos + 2
	}
	a.runs = runs
	return runs
}

func (a *Allocator) isObstructed(between segment) bool {
	for i := a.block(between.start).Index; i < a.block(between.end).Index; i++ {
		if preds := a.f.Blocks[i+1].Preds; len(preds) > 1 || preds[0].From.Index != i {
			return true
		}
	}
	return len(a.callsWithin(between)) > 0
}

// placement says that a scattered group is in a register during a segment.
type placement struct {
	segment
	reg mir.Reg
}

var placementPool = slab.Pool[placement]{Chunk: 512}

// settle records where each scattered group ended up, and which registers are in use.
func (a *Allocator) settle() {
	for i := range a.intervals {
		it := &a.intervals[i]
		a.used |= mir.SetOf(it.reg)
		if v := &a.values[it.group]; v.scattered && it.reg != mir.None {
			if v.placements == nil {
				v.placements = a.placementSlab.Take(&placementPool, 4)[:0]
			}
			for _, s := range it.segments {
				v.placements = append(v.placements, placement{s, it.reg})
			}
		}
	}
	for r := range a.values {
		if v := &a.values[r]; len(v.placements) > 1 {
			a.bridgeGaps(v)
		}
	}
}

// bridgeGaps keeps a group in a register between two pieces, if the register of either turned out to be free.
func (a *Allocator) bridgeGaps(v *value) {
	byStart := func(x, y placement) int { return int(x.start - y.start) }
	slices.SortFunc(v.placements, byStart)
	for i := range len(v.placements) - 1 {
		before, after := v.placements[i], v.placements[i+1]
		gap := appendWithin(a.draft(), v.groupSegments(), segment{before.end, after.start})
		for _, r := range [...]mir.Reg{before.reg, after.reg} {
			if a.occupancy.isFree(r, gap) {
				a.occupancy.fix(r, gap...)
				for _, s := range gap {
					v.placements = append(v.placements, placement{s, r})
				}
				break
			}
		}
	}
	slices.SortFunc(v.placements, byStart)
}

func placementsFrom(all []placement, pos int32) []placement {
	return all[sort.Search(len(all), func(i int) bool { return all[i].end > pos }):]
}

// locate finds a value at a position: in a physical register, or at home, for which its leader stands.
func (a *Allocator) locate(r mir.Reg, pos int32) mir.Reg {
	if !r.IsVirtual() {
		return r
	}
	r = a.leader(r)
	v := &a.values[r]
	if !v.scattered {
		return v.reg
	}
	if rest := placementsFrom(v.placements, pos); len(rest) > 0 && rest[0].start <= pos {
		return rest[0].reg
	}
	return r
}
