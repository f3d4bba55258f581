package emu

import (
	"debug/elf"
	"encoding/binary"
	"fmt"

	"misfold/compiler/object"
)

// site is the relocation at hand. Its methods note the first thing that goes wrong and carry on.
type site struct {
	*linker
	unit      *unit
	section   int
	highParts map[uint64]object.Reloc // RISC-V: the section's relocations of auipc, by address

	object.Reloc
	symbol *object.Symbol // as its object defines it
	place  uint64         // P in the ABI documents
	target uint64         // S + A
	err    error
}

func (s *site) apply(r object.Reloc) {
	d := s.unit.symbols[r.Symbol]
	s.Reloc, s.symbol, s.err = r, d.symbol, nil
	s.place, s.target = s.unit.sections[s.section]+r.Offset, d.address+uint64(r.Addend)
	switch {
	case d.symbol == nil:
		s.err = Unsupported("missing symbol %s", s.unit.Symbols[r.Symbol].Name)
	case d.symbol.Type == elf.STT_TLS || d.symbol.Type == elf.STT_GNU_IFUNC:
		s.err = Unsupported("symbol of type %v", d.symbol.Type)
	default:
		s.machine.relocate(s)
	}
}

func (s *site) fail(why string) {
	if s.err == nil {
		s.err = Unsupported("relocation %v %s", relocName(s.machine.Machine, s.Type), why)
	}
}

func (s *site) unknown() { s.fail("is not known") }

func relocName(machine elf.Machine, t uint32) fmt.Stringer {
	switch machine {
	case elf.EM_X86_64:
		return elf.R_X86_64(t)
	case elf.EM_AARCH64:
		return elf.R_AARCH64(t)
	case elf.EM_RISCV:
		return elf.R_RISCV(t)
	case elf.EM_PPC64:
		return elf.R_PPC64(t)
	case elf.EM_PPC:
		return elf.R_PPC(t)
	case elf.EM_MIPS:
		return elf.R_MIPS(t & 0xff)
	}
	return elf.R_390(t)
}

func (s *site) relative() uint64 { return s.target - s.place }

// slotOf is the address of a GOT entry that holds the value.
func (s *site) slotOf(value uint64) uint64 {
	if slot, ok := s.got[value]; ok {
		return slot
	}
	offsets := &s.free.offsets
	slot := (offsets.next + 7) &^ 7
	if slot >= offsets.end {
		s.fail("overflows the GOT")
		return 0
	}
	offsets.next = slot + 8
	s.machine.PutWord(s.memory.from(slot), value)
	if s.got == nil {
		s.got = map[uint64]uint64{}
	}
	s.got[value] = slot
	return slot
}

// symbolSlot is the symbol's GOT entry, plus the addend.
func (s *site) symbolSlot() uint64 { return s.slotOf(s.target-uint64(s.Addend)) + uint64(s.Addend) }

// signed is v, which must fit in a signed field.
func (s *site) signed(v uint64, bits uint) uint64 {
	if top := int64(v) >> (bits - 1); top != 0 && top != -1 {
		s.fail("is out of range")
	}
	return v
}

// scaled is v shifted right, which must lose nothing.
func (s *site) scaled(v uint64, shift uint) uint64 {
	if v&(1<<shift-1) != 0 {
		s.fail("is misaligned")
	}
	return uint64(int64(v) >> shift)
}

// read gives the integer of the given size at the place.
func (s *site) read(size int) uint64 {
	var word [8]byte
	if s.machine.Order == big {
		copy(word[8-size:], s.memory.from(s.place))
		return binary.BigEndian.Uint64(word[:])
	}
	copy(word[:size], s.memory.from(s.place))
	return binary.LittleEndian.Uint64(word[:])
}

// write stores an integer of the given size at the place.
func (s *site) write(size int, v uint64) {
	var word [8]byte
	if s.machine.Order == big {
		binary.BigEndian.PutUint64(word[:], v)
		copy(s.memory.from(s.place), word[8-size:])
		return
	}
	binary.LittleEndian.PutUint64(word[:], v)
	copy(s.memory.from(s.place), word[:size])
}

// patch replaces some bits of the integer at the place, from bit low upwards.
func (s *site) patch(size int, low, bits uint, v uint64) {
	s.write(size, withBits(s.read(size), low, bits, v))
}

func withBits(word uint64, low, bits uint, v uint64) uint64 {
	mask := uint64(1<<bits-1) << low
	return word&^mask | v<<low&mask
}

// high is the upper part of v, given that its low bits will be added as a signed number.
func high(v uint64, lowBits uint) uint64 { return uint64(int64(v+1<<(lowBits-1)) >> lowBits) }
