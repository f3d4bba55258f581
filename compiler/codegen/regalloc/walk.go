package regalloc

import (
	"slices"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir/slab"
)

// blockMark says how far into a block the value reg lives.
type blockMark struct {
	reg mir.Reg
	end int32
}

// markUses marks the blocks that write or read a value, and reports whether that is just one.
func (a *Allocator) markUses(r mir.Reg) bool {
	v := &a.values[r]
	a.touched = a.touched[:0]
	a.reach(r, a.block(v.def), instruction(v.def).end)
	for i := v.lastRead; i != 0; i = a.uses[i-1].prevRead {
		u := &a.uses[i-1]
		a.reach(r, a.block(u.pos), u.end())
	}
	return len(a.touched) == 1
}

// walk marks the blocks from each read back to the write, and reports whether the allowance sufficed.
func (a *Allocator) walk(r mir.Reg) bool {
	a.allowance = max(a.allowance, 0) + stepsPerValue
	for i := 1; i < len(a.touched); i++ {
		preds := a.f.Blocks[a.touched[i]].Preds
		if a.allowance -= len(preds); a.allowance < 0 {
			return false
		}
		for _, p := range preds {
			a.reach(r, p.From, a.starts[p.From.Index+1])
		}
	}
	return true
}

func (a *Allocator) reach(r mir.Reg, b *mir.Block, end int32) {
	mark := &a.marks[b.Index]
	if mark.reg != r {
		*mark = blockMark{reg: r}
		a.touched = append(a.touched, int32(b.Index))
	}
	mark.end = max(mark.end, end)
}

// walkedSegments is the lifetime that has just been marked.
func (a *Allocator) walkedSegments(r mir.Reg) []segment {
	def := a.values[r].def
	home := a.block(def)
	a.sortTouched(r)
	list := a.draft()
	for _, index := range a.touched {
		s := segment{a.starts[index], a.marks[index].end}
		if int(index) == home.Index {
			s.start = def
		}
		list = including(list, s)
	}
	return list
}

// sortTouched sorts the blocks that r has reached; when they lie close together, by picking them out in order.
func (a *Allocator) sortTouched(r mir.Reg) {
	if len(a.touched) == 1 {
		return
	}
	low, high := slices.Min(a.touched), slices.Max(a.touched)
	if int(high-low) > 8*len(a.touched) {
		slices.Sort(a.touched)
		return
	}
	a.touched = a.touched[:0]
	for index := low; index <= high; index++ {
		if a.marks[index].reg == r {
			a.touched = append(a.touched, index)
		}
	}
}

// roughSegments is a lifetime that holds the exact one: all that lies between the write and the reads,
// widened by the backward edges that cross either end.
func (a *Allocator) roughSegments(v *value) []segment {
	if len(a.reaches) == 0 {
		a.findReaches()
	}
	home := a.block(v.def)
	start, end := a.reaches[home.Index].start, a.extent(home).end
	for i := v.lastRead; i != 0; i = a.uses[i-1].prevRead {
		end = max(end, a.reaches[a.block(a.uses[i-1].pos).Index].end)
	}
	list := a.draft()
	if before := (segment{start, a.extent(home).start}); before.start < before.end {
		list = append(list, before)
	}
	return including(list, segment{v.def, end})
}

// findReaches gives each block a segment such that no path from the block leads to before
// its start, and no path to the block comes from beyond its end.
func (a *Allocator) findReaches() {
	blocks := a.f.Blocks
	a.reaches = slab.Zeroed(a.reaches, len(blocks))
	// The blocks fall into stretches that no backward edge leaves.
	for first, last, i := 0, 0, 0; i < len(blocks); i++ {
		for _, p := range blocks[i].Preds {
			last = max(last, p.From.Index)
		}
		if i >= last {
			for stretch := (segment{a.starts[first], a.starts[i+1]}); first <= i; first++ {
				a.reaches[first] = stretch
			}
		}
	}
}
