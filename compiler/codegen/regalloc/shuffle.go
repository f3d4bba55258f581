package regalloc

import (
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir/slab"
)

// shuffler is the memory for turning moves that happen at once into instructions.
type shuffler struct {
	readers []int32 // by place: how many moves have yet to read it
	writer  []int32 // by place: the move that has yet to write it, plus one

	before, after int32   // the positions on either side of the moves
	holding       mir.Reg // the register that breaks the current cycle

	parking, shelter mir.Reg // their homes hold a value in a cycle, and one whose register is borrowed
}

func (s *shuffler) reset(places int) {
	s.readers, s.writer = slab.Zeroed(s.readers, places), slab.Zeroed(s.writer, places)
}

func (a *Allocator) widestClass() mir.Class {
	if len(a.order[mir.Vector]) > 0 {
		return mir.Vector
	}
	return mir.Float
}

// shuffle emits moves that happen at once, between two positions.
func (a *Allocator) shuffle(moves []move, before, after int32) {
	s := &a.shuffler
	s.before, s.after, s.holding = max(before, 0), after, mir.None
	for i, m := range moves {
		s.readers[m.from]++
		s.writer[m.to] = int32(i + 1)
	}
	for i, m := range moves {
		if s.readers[m.to] == 0 && s.writer[m.to] != 0 {
			a.drain(moves, i)
		}
	}
	for i := range moves {
		m := &moves[i]
		if s.writer[m.to] == 0 {
			continue
		}
		s.holding = mir.None
		temporary := a.spareRegister(a.class(m.value))
		if temporary == mir.None {
			temporary = s.parking
		}
		s.holding = temporary
		a.emitMove(move{from: m.from, to: temporary, value: m.value})
		freed := m.from
		s.readers[freed]--
		s.readers[temporary]++
		m.from = temporary
		a.drain(moves, int(s.writer[freed]-1))
	}
}

// drain emits a move whose destination nobody needs, and then each move for which that makes way.
func (a *Allocator) drain(moves []move, i int) {
	for s := &a.shuffler; i >= 0; {
		m := moves[i]
		a.emitMove(m)
		s.writer[m.to] = 0
		if s.readers[m.from]--; s.readers[m.from] > 0 {
			return
		}
		i = int(s.writer[m.from] - 1)
	}
}

// spareRegister is one that holds nothing during the shuffle and costs nothing to use, or None.
func (a *Allocator) spareRegister(class mir.Class) mir.Reg {
	s := &a.shuffler
	for _, r := range a.order[class] {
		if r != s.holding && (a.used | ^a.f.Machine.Preserved).Has(r) &&
			a.occupancy.isFreeAt(r, s.before) && a.occupancy.isFreeAt(r, s.after) {
			return r
		}
	}
	return mir.None
}

func (a *Allocator) emitMove(m move) {
	class := a.class(m.value)
	size := a.f.Machine.SizeOf(class)
	switch {
	case m.from == m.to:
	case m.from.IsVirtual() && m.to.IsVirtual():
		a.emitThroughRegister(m)
	case m.to.IsVirtual():
		a.emit(&mir.Inst{Op: mir.Store, Size: size, Src: mir.Srcs(m.from), Addr: a.home(m.to)}, step{})
	case a.isConstant(m.from):
		in := *a.f.Recipe(m.from)
		in.Dst = m.to
		a.emit(&in, step{constant: m.from})
	case m.from.IsVirtual():
		a.emit(&mir.Inst{Op: mir.Load, Size: size, Dst: m.to, Addr: a.home(m.from)}, step{})
	default:
		a.emit(&mir.Inst{Op: mir.Copy, Size: size, Dst: m.to, Src: mir.Srcs(m.from)}, step{})
	}
}

// emitThroughRegister moves from one home to another. If no register is spare it borrows one.
func (a *Allocator) emitThroughRegister(m move) {
	class := a.class(m.value)
	r, shelter, occupant := a.spareRegister(class), a.shuffler.shelter, m.value
	borrowed := r == mir.None
	if class != mir.Int {
		occupant = shelter // which is of the widest class
	}
	if borrowed {
		r = a.order[class][0]
		a.emitMove(move{from: r, to: shelter, value: occupant})
	}
	a.emitMove(move{from: m.from, to: r, value: m.value})
	a.emitMove(move{from: r, to: m.to, value: m.value})
	if borrowed {
		a.emitMove(move{from: shelter, to: r, value: occupant})
	}
}

// home is the address from which a group can be read.
func (a *Allocator) home(leader mir.Reg) mir.Address {
	if recipe := a.f.Recipe(leader); recipe != nil {
		return recipe.Addr
	}
	v := &a.values[leader]
	if v.slot == 0 {
		size := int64(a.f.Machine.SizeOf(a.class(leader)))
		v.slot = a.f.NewSlot(size, size).ID + 1
	}
	return mir.Address{Origin: mir.AtSlot, ID: v.slot - 1}
}
