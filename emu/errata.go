package emu

import "debug/elf"

// correctErrata replaces, in a section of code that is not yet relocated, the instructions that both
// emulators get wrong in the same way, so that neither would correct the other.
//
// PowerPC's xscvsxdsp and xscvuxdsp are rounded to double first. The older fcfids and fcfidus do
// the same job and are right, but reach only half of the registers.
func (l *linker) correctErrata(u *unit, section int) {
	const (
		opcode, prefixOpcode = 0x3f << 26, 1 << 26
		registers, upperHalf = 0x1f<<21 | 0x1f<<11, 0x3
		xscvsxdsp, fcfids    = 60<<26 | 312<<2, 59<<26 | 846<<1
		xscvuxdsp, fcfidus   = 60<<26 | 296<<2, 59<<26 | 974<<1
	)
	if l.machine.Machine != elf.EM_PPC64 {
		return
	}
	code, order := l.memory.At(Span{u.sections[section], u.Sections[section].Size()}), l.machine.ByteOrder()
	for at := 0; at+4 <= len(code); at += 4 {
		word, right := order.Uint32(code[at:]), uint32(0)
		switch {
		case word&opcode == prefixOpcode:
			at += 4
		case word&^(registers|upperHalf) == xscvsxdsp:
			right = fcfids
		case word&^(registers|upperHalf) == xscvuxdsp:
			right = fcfidus
		}
		if right != 0 && word&upperHalf == 0 {
			order.PutUint32(code[at:], right|word&registers)
		} else if right != 0 {
			l.addGap(u, section, uint64(at), false, Unsupported("the emulators round xscvsxdsp and xscvuxdsp wrongly"))
		}
	}
}
