package emu

import (
	"debug/elf"
	"encoding/binary"
)

// correctErrata deals with the instructions that no executor gets right, in a section of code that is
// not yet relocated. It replaces those that have an equal, and leaves a gap for the others.
func (l *linker) correctErrata(u *unit, section int) {
	code := l.memory.At(Span{u.sections[section], u.Sections[section].Size()})
	refuse := func(at int, why string) { l.addGap(u, section, uint64(at), false, Unsupported("%s", why)) }
	switch l.machine.Machine {
	case elf.EM_PPC64:
		correctPPC(code, l.machine.ByteOrder(), refuse)
	case elf.EM_RISCV:
		screenRISCV(code, refuse)
	}
}

// correctPPC replaces xscvsxdsp and xscvuxdsp, which both emulators round to double first. The older
// fcfids and fcfidus do the same job and are right, but reach only half of the registers.
// It also drops icbt, a mere hint that neither emulator knows, and finds the vector conversions to integers,
// in which qemu 7.2 lets one NaN spoil the later lanes.
func correctPPC(code []byte, order binary.ByteOrder, refuse func(at int, why string)) {
	const (
		opcode, prefixOpcode = 0x3f << 26, 1 << 26
		registers, upperHalf = 0x1f<<21 | 0x1f<<11, 0x3
		xscvsxdsp, fcfids    = 60<<26 | 312<<2, 59<<26 | 846<<1
		xscvuxdsp, fcfidus   = 60<<26 | 296<<2, 59<<26 | 974<<1
		xvcvspuxws, variants = 60<<26 | 136<<2, (16 | 64 | 256) << 2 // signed, from doubles, to 64 bits
		icbt, nop            = 31<<26 | 22<<1, 24 << 26
	)
	for at := 0; at+4 <= len(code); at += 4 {
		word, right := order.Uint32(code[at:]), uint32(0)
		switch {
		case word&opcode == prefixOpcode:
			at += 4
		case word&(opcode|0x7ff) == icbt:
			order.PutUint32(code[at:], nop)
		case word&^(registers|upperHalf|variants) == xvcvspuxws:
			refuse(at, "qemu lets a NaN spoil other lanes of a conversion to integers")
		case word&^(registers|upperHalf) == xscvsxdsp:
			right = fcfids
		case word&^(registers|upperHalf) == xscvuxdsp:
			right = fcfidus
		}
		if right != 0 && word&upperHalf == 0 {
			order.PutUint32(code[at:], right|word&registers)
		} else if right != 0 {
			refuse(at, "the emulators round xscvsxdsp and xscvuxdsp wrongly")
		}
	}
}

// screenRISCV finds the vector conversions that fix their own rounding. Qemu 7.2 crashes
// while it translates them, in a way that looks like a fault of the guest.
// It also finds ctzw, for which that version counts on into the upper half of the register.
func screenRISCV(code []byte, refuse func(at int, why string)) {
	const (
		kind, conversion = 0x3f<<26 | 0x7<<12 | 0x7f, 0x12<<26 | 0x1<<12 | 0x57
		towardZero       = 0x6
		narrowToOdd      = 0x15
		registers, ctzw  = 0x1f<<15 | 0x1f<<7, 0x601<<20 | 0x1<<12 | 0x1b
	)
	for at := 0; at+4 <= len(code); at += 2 {
		word := binary.LittleEndian.Uint32(code[at:])
		if compressed := word&3 != 3; compressed {
			continue
		}
		if which := word >> 15 & 0x1f; word&kind == conversion && (which&towardZero == towardZero || which == narrowToOdd) {
			refuse(at, "qemu crashes on vector conversions with a fixed rounding")
		} else if word&^registers == ctzw {
			refuse(at, "qemu counts beyond 32 bits in ctzw")
		}
		at += 2
	}
}
