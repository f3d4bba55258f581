package emu

import "debug/elf"

// relocatePPC serves both widths, which number the relocations that they share alike.
func relocatePPC(s *site) {
	switch t := elf.R_PPC64(s.Type); t {
	case elf.R_PPC64_NONE, elf.R_PPC64_PCREL_OPT:
	case elf.R_PPC64_ADDR64:
		s.write(8, s.target)
	case elf.R_PPC64_ADDR32:
		s.write(4, s.signed(s.target, 32))
	case elf.R_PPC64_REL64:
		s.write(8, s.relative())
	case elf.R_PPC64_REL32:
		s.write(4, s.signed(s.relative(), 32))
	case elf.R_PPC64_TOC:
		s.write(8, globalPointer)
	case elf.R_PPC64_REL24, elf.R_PPC64_REL24_NOTOC:
		s.ppcBranch(24, s.ppcCallee(t == elf.R_PPC64_REL24))
	case elf.R_PPC64(elf.R_PPC_PLTREL24): // the addend only tells a PLT stub about r30
		s.ppcBranch(24, s.target-uint64(s.Addend))
	case elf.R_PPC64_REL14:
		s.ppcBranch(14, s.target)
	case elf.R_PPC64_ADDR16, elf.R_PPC64_ADDR16_LO, elf.R_PPC64_ADDR16_HI, elf.R_PPC64_ADDR16_HA:
		s.ppcHalf(t-elf.R_PPC64_ADDR16, s.target)
	case elf.R_PPC64_REL16, elf.R_PPC64_REL16_LO, elf.R_PPC64_REL16_HI, elf.R_PPC64_REL16_HA:
		s.ppcHalf(t-elf.R_PPC64_REL16, s.relative())
	case elf.R_PPC64_TOC16, elf.R_PPC64_TOC16_LO, elf.R_PPC64_TOC16_HI, elf.R_PPC64_TOC16_HA:
		s.ppcHalf(t-elf.R_PPC64_TOC16, s.target-globalPointer)
	case elf.R_PPC64_GOT16, elf.R_PPC64_GOT16_LO, elf.R_PPC64_GOT16_HI, elf.R_PPC64_GOT16_HA:
		s.ppcHalf(t-elf.R_PPC64_GOT16, s.slotOf(s.target)-globalPointer)
	case elf.R_PPC64_ADDR16_DS, elf.R_PPC64_ADDR16_LO_DS:
		s.ppcScaledHalf(t == elf.R_PPC64_ADDR16_DS, s.target)
	case elf.R_PPC64_TOC16_DS, elf.R_PPC64_TOC16_LO_DS:
		s.ppcScaledHalf(t == elf.R_PPC64_TOC16_DS, s.target-globalPointer)
	case elf.R_PPC64_GOT16_DS, elf.R_PPC64_GOT16_LO_DS:
		s.ppcScaledHalf(t == elf.R_PPC64_GOT16_DS, s.slotOf(s.target)-globalPointer)
	case elf.R_PPC64_PCREL34:
		s.ppcPrefixed(s.relative())
	case elf.R_PPC64_GOT_PCREL34:
		s.ppcPrefixed(s.slotOf(s.target) - s.place)
	default:
		s.unknown()
	}
}

// codeAddress follows an ELFv1 function descriptor, and leaves any other address of a function as it is.
func codeAddress(m *Machine, memory Memory, function uint64) uint64 {
	if m.Machine == elf.EM_PPC64 && function >= readOnlyBase && function < controlBase {
		return m.Word(memory.from(function))
	}
	return function
}

// ppcCallee is where a direct call goes. The whole guest shares one TOC, so no call needs a stub,
// unless only one side of it keeps the TOC pointer.
func (s *site) ppcCallee(callerHasTOC bool) uint64 {
	const clobbersTOC = 1
	if callerHasTOC && s.symbol.Other>>5 == clobbersTOC || !callerHasTOC && s.symbol.LocalEntry() > 0 {
		s.fail("joins code with and without a TOC")
	}
	return codeAddress(s.machine, s.memory, s.target) + s.symbol.LocalEntry()
}

func (s *site) ppcBranch(bits uint, to uint64) {
	s.patch(4, 2, bits, s.signed(s.scaled(to-s.place, 2), bits))
}

// ppcHalf stores a 16-bit field. Each family lists its parts in one order: whole, low, high, high adjusted.
func (s *site) ppcHalf(part elf.R_PPC64, v uint64) {
	switch part {
	case 0:
		s.signed(v, 16)
	case 2:
		v = s.signed(v, 32) >> 16
	case 3:
		v = s.signed(high(v, 16), 16)
	}
	s.write(2, v)
}

func (s *site) ppcScaledHalf(whole bool, v uint64) {
	if whole {
		s.signed(v, 16)
	}
	// The low bits of a DQ-form displacement belong to the opcode, and adding zeros leaves them alone.
	s.write(2, s.read(2)|s.scaled(v, 2)<<2)
}

func (s *site) ppcPrefixed(v uint64) {
	s.patch(4, 0, 18, s.signed(v, 34)>>16)
	s.place += 4
	s.patch(4, 0, 16, v)
}
