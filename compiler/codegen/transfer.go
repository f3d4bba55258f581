package codegen

import (
	"slices"

	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

const (
	vectorSize = 16 // no part is larger

	// inlineCopy is how much of a byval argument is copied word by word. It covers all
	// that a call of memcpy, for the rest, may itself overwrite of the outgoing arguments.
	inlineCopy = 128
)

func (s *Selector) store(r mir.Reg, size uint8, to mir.Address) {
	if to.Origin == mir.Incoming {
		s.frame.borrowed = max(s.frame.borrowed, -to.Offset)
	}
	s.Emit(mir.Inst{Op: mir.Store, Size: size, Src: mir.Srcs(r), Addr: to})
}

func (s *Selector) load(t *ir.Type, from mir.Address) mir.Reg {
	return s.Def(ClassOf(t), mir.Inst{Op: mir.Load, Size: s.SizeOf(t), Addr: from})
}

// copyHead copies the first inlineCopy bytes of some memory, and copyTail the others.
func (s *Selector) copyHead(to, from mir.Address, size int64) {
	size = min(size, inlineCopy)
	for done, step := int64(0), s.target.Machine.WordSize; done < size; done += int64(step) {
		for int64(step) > size-done {
			step /= 2
		}
		s.store(s.Def(mir.Int, mir.Inst{Op: mir.Load, Size: step, Addr: from.Plus(done)}), step, to.Plus(done))
	}
}

func (s *Selector) copyTail(to, from mir.Address, size int64) {
	if size <= inlineCopy {
		return
	}
	var signature legalize.Signature
	for i, t := range []*ir.Type{ir.Ptr, ir.Ptr, s.word} {
		signature.Params = append(signature.Params, legalize.Part{Type: t, Index: i, Whole: t, Leaf: t, Pieces: 1, First: true, Last: true})
	}
	args := []mir.Reg{
		s.addressIn(to.Plus(inlineCopy)), s.addressIn(from.Plus(inlineCopy)), s.Int(size-inlineCopy, s.target.Machine.WordSize),
	}
	s.emitCall(mir.Inst{Op: mir.Call, Addr: mir.Address{Origin: mir.AtSymbol, ID: s.helper("memcpy")}}, nil, &signature, args)
}

func (s *Selector) copyMemory(to, from mir.Address, size int64) {
	s.copyTail(to, from, size)
	s.copyHead(to, from, size)
}

// copyByVal copies what a byval part points at into the frame, and returns the new address.
func (s *Selector) copyByVal(part *legalize.Part, from mir.Reg) mir.Reg {
	size, align := ByVal(part, s.module.Layout)
	copied := s.temporary(max(size, 1), align)
	s.copyMemory(copied, mir.At(from, 0), size)
	return s.addressIn(copied)
}

// sharing counts the parts that share memory with the first.
func sharing(locations []Location) int {
	n := 1
	for n < len(locations) && locations[n].How != Directly && locations[n].Within != 0 {
		n++
	}
	return n
}

// send puts values where their locations say, and returns the registers that it filled.
// Physical registers are written last, so that the allocator has all of them until then.
func (s *Selector) send(parts []legalize.Part, locations []Location, values []mir.Reg, area mir.Address) (filled mir.RegSet) {
	for i := 0; i < len(parts); i += sharing(locations[i:]) {
		values[i] = s.stage(parts[i:], locations[i:], values[i:], area)
	}
	for i, l := range locations {
		switch size, align := ByVal(&parts[i], s.module.Layout); {
		case align != 0 && l.How == Directly:
			s.copyTail(area.Plus(l.Offset), mir.At(values[i], 0), size)
		case l.How != ByAddress || area.Origin != mir.Incoming:
		case align == 0:
			s.refuse("a musttail call with an argument that is passed by address")
		default: // our frame is about to go, so the copy moves to where our own parameter points
			own := s.Use(s.source.Params[i])
			s.copyMemory(mir.At(own, 0), mir.At(values[i], 0), size)
			values[i] = own
		}
	}
	for i := 0; i < len(parts); i += sharing(locations[i:]) {
		switch l, to := &locations[i], area.Plus(locations[i].Offset); {
		case (l.Reg != mir.None || l.Outside != 0) && l.Words == nil:
		case l.How == Directly && parts[i].Attrs.Has(ir.ByVal):
			size, _ := ByVal(&parts[i], s.module.Layout)
			s.copyHead(to, mir.At(values[i], 0), size)
		default:
			s.store(values[i], s.SizeOf(carrier(&parts[i], l)), to)
		}
	}
	word := s.target.Machine.WordSize
	for i := 0; i < len(parts); i += sharing(locations[i:]) {
		l := &locations[i]
		if l.Reg != mir.None {
			filled |= mir.SetOf(s.CopyTo(l.Reg, values[i], s.SizeOf(carrier(&parts[i], l))))
		} else if l.Outside != 0 {
			s.target.Convention.Put(s, l.Outside, values[i])
		}
		for j, r := range l.Words {
			s.Emit(mir.Inst{Op: mir.Load, Size: word, Dst: r, Addr: area.Plus(l.word(j, word))})
			filled |= mir.SetOf(r)
		}
	}
	return filled
}

// carrier is the type of what a location itself holds.
func carrier(part *legalize.Part, l *Location) *ir.Type {
	if l.How == ByAddress {
		return ir.Ptr
	}
	return part.Type
}

// stage turns the first part, and those that share its memory, into the value that its location holds.
func (s *Selector) stage(parts []legalize.Part, locations []Location, values []mir.Reg, area mir.Address) mir.Reg {
	how, overwrites := locations[0].How, area.Origin == mir.Incoming
	if parts[0].Attrs.Has(ir.ByVal) {
		if how == Directly && !overwrites {
			return values[0]
		}
		// A tail call copies twice, since the source may be among the parameters that it overwrites.
		return s.copyByVal(&parts[0], values[0])
	}
	if how == Directly {
		return values[0]
	}
	n := sharing(locations)
	memory := s.NewSlot(alignUp(locations[n-1].Within+vectorSize, vectorSize), min(vectorSize, s.target.Stack.Align))
	for i := range n {
		s.store(values[i], s.SizeOf(parts[i].Type), memory.Plus(locations[i].Within))
	}
	return s.addressIn(memory)
}

// receive takes the wanted values from their locations: from all physical registers first, and then from memory.
func (s *Selector) receive(parts []legalize.Part, locations []Location, wanted func(i int) bool, found func(i int, r mir.Reg)) {
	area, word := mir.Address{Origin: mir.Incoming}, s.target.Machine.WordSize
	carried := make([]mir.Reg, len(parts))
	skips := func(i int) bool { return locations[i].How == Directly && !wanted(i) }
	for i := 0; i < len(parts); i += sharing(locations[i:]) {
		switch l := &locations[i]; {
		case skips(i):
		case l.Reg != mir.None:
			carried[i] = s.CopyOf(l.Reg, carrier(&parts[i], l))
		case l.Outside != 0:
			carried[i] = s.target.Convention.Take(s, l.Outside)
		default:
			for j, r := range slices.Backward(l.Words) { // since bytes that overlap may be junk
				s.store(r, word, area.Plus(l.word(j, word)))
			}
		}
	}
	for i := 0; i < len(parts); i += sharing(locations[i:]) {
		if skips(i) {
			continue
		}
		l, r, isByVal := &locations[i], carried[i], parts[i].Attrs.Has(ir.ByVal)
		if r == mir.None && isByVal && l.How == Directly {
			r = s.addressIn(area.Plus(l.Offset))
		} else if r == mir.None {
			r = s.load(carrier(&parts[i], l), area.Plus(l.Offset))
		}
		if l.Misaligned {
			r = s.copyByVal(&parts[i], r)
		}
		if isByVal || l.How == Directly {
			found(i, r)
			continue
		}
		for j := i; j < i+sharing(locations[i:]); j++ {
			found(j, s.load(parts[j].Type, mir.At(r, locations[j].Within)))
		}
	}
}
