package regalloc

import (
	"iter"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir/slab"
)

// occupancy says at which positions each physical register is taken, as one bit for each, and by whom.
type occupancy struct {
	stride int
	words  []word
	claims []claim
	unused []int32 // claims that were given up, each plus one
}

// word covers 64 positions of one register.
type word struct {
	taken uint64
	fixed uint64 // those that the instructions themselves take
	last  int32  // the latest claim, plus one
}

// claim records that an interval took some bits of a word.
type claim struct {
	bits        uint64
	owner, prev int32
}

func (o *occupancy) reset(positions int) {
	o.stride = positions/64 + 1
	o.words, o.claims, o.unused = slab.Zeroed(o.words, o.stride*int(mir.FirstVirtual)), o.claims[:0], o.unused[:0]
}

func (o *occupancy) row(r mir.Reg) []word { return o.words[int(r)*o.stride:] }

// cover visits the words of a register that some segments touch, with the bits that they touch.
func (o *occupancy) cover(r mir.Reg, list []segment) iter.Seq2[*word, uint64] {
	return func(yield func(*word, uint64) bool) {
		row := o.row(r)
		for _, s := range list {
			bits := ^uint64(0) << (s.start & 63)
			for i, last := s.start>>6, (s.end-1)>>6; i <= last; i++ {
				if i == last {
					bits &= ^uint64(0) >> (-s.end & 63)
				}
				if !yield(&row[i], bits) {
					return
				}
				bits = ^uint64(0)
			}
		}
	}
}

func (o *occupancy) isFree(r mir.Reg, list []segment) bool {
	for w, bits := range o.cover(r, list) {
		if w.taken&bits != 0 {
			return false
		}
	}
	return true
}

func (o *occupancy) isFreeAt(r mir.Reg, pos int32) bool {
	return o.row(r)[pos>>6].taken>>(pos&63)&1 == 0
}

func (o *occupancy) fix(r mir.Reg, list ...segment) {
	for w, bits := range o.cover(r, list) {
		w.taken |= bits
		w.fixed |= bits
	}
}

func (o *occupancy) take(r mir.Reg, list []segment, owner int32) {
	for w, bits := range o.cover(r, list) {
		c := claim{bits, owner, w.last}
		if n := len(o.unused); n > 0 {
			w.last, o.unused = o.unused[n-1], o.unused[:n-1]
			o.claims[w.last-1] = c
		} else {
			o.claims = append(o.claims, c)
			w.last = int32(len(o.claims))
		}
		w.taken |= bits
	}
}

func (o *occupancy) release(r mir.Reg, list []segment) {
	for w, bits := range o.cover(r, list) {
		w.taken &^= bits
		link := &w.last
		for o.claims[*link-1].bits != bits {
			link = &o.claims[*link-1].prev
		}
		o.unused = append(o.unused, *link)
		*link = o.claims[*link-1].prev
	}
}

// fixedOwner stands for the instructions that name a physical register.
const fixedOwner = -1

// claimants visits, perhaps repeatedly, all that hold a register within the segments.
func (o *occupancy) claimants(r mir.Reg, list []segment) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for w, bits := range o.cover(r, list) {
			if w.fixed&bits != 0 && !yield(fixedOwner) {
				return
			}
			for i := w.last; i != 0 && w.taken&bits != 0; i = o.claims[i-1].prev {
				if c := &o.claims[i-1]; c.bits&bits != 0 && !yield(c.owner) {
					return
				}
			}
		}
	}
}
