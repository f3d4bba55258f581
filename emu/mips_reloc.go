package emu

import (
	"debug/elf"

	"misfold/compiler/object"
)

// mipsDisplacement stands for the distance from the start of an O32 function to the global pointer.
const mipsDisplacement = "_gp_disp"

// relocateMIPS applies up to three operations, each to the result of the last.
func relocateMIPS(s *site) {
	t, v := elf.R_MIPS(s.Type&0xff), s.target
	if s.symbol.Name == mipsDisplacement {
		if v -= s.place; t == elf.R_MIPS_LO16 {
			v += 4
		}
	}
	v = s.mipsValue(t, v)
	for rest := s.Type >> 8; rest != 0; rest >>= 8 {
		t = elf.R_MIPS(rest & 0xff)
		v = s.mipsValue(t, v)
	}
	if t == elf.R_MIPS_64 {
		s.write(8, v)
	} else if bits, shift := object.MIPSField(t); bits > 0 {
		if v = s.scaled(v, shift); !isMIPSPart(t) {
			s.signed(v, bits)
		}
		s.patch(4, 0, bits, v)
	}
}

// isMIPSPart reports whether a field is meant to hold only some bits of its value.
func isMIPSPart(t elf.R_MIPS) bool {
	switch t {
	case elf.R_MIPS_26, elf.R_MIPS_HI16, elf.R_MIPS_LO16, elf.R_MIPS_GOT_OFST, elf.R_MIPS_GOT_LO16, elf.R_MIPS_CALL_LO16,
		object.RelocMIPSPCLo16:
		return true
	}
	return false
}

func (s *site) mipsValue(t elf.R_MIPS, v uint64) uint64 {
	switch t {
	case elf.R_MIPS_NONE, elf.R_MIPS_JALR, elf.R_MIPS_32, elf.R_MIPS_64, elf.R_MIPS_26, elf.R_MIPS_LO16, elf.R_MIPS_GOT_OFST:
		return v
	case elf.R_MIPS_HI16:
		return high(v, 16)
	case elf.R_MIPS_HIGHER:
		return high(high(v, 16), 16)
	case elf.R_MIPS_HIGHEST:
		return high(high(high(v, 16), 16), 16)
	case elf.R_MIPS_SUB:
		return -v
	case elf.R_MIPS_GPREL16, elf.R_MIPS_GPREL32:
		return v - globalPointer
	case elf.R_MIPS_PC16, elf.R_MIPS_PC32, object.RelocMIPSPC19S2, object.RelocMIPSPC21S2, object.RelocMIPSPC26S2, object.RelocMIPSPCLo16:
		return v - s.place
	case object.RelocMIPSPC18S3:
		return v - s.place&^7
	case object.RelocMIPSPCHi16:
		return high(v-s.place, 16)
	case elf.R_MIPS_GOT16, elf.R_MIPS_GOT_PAGE:
		if t == elf.R_MIPS_GOT_PAGE || s.symbol.Bind == elf.STB_LOCAL {
			v = high(v, 16) << 16
		}
		return s.slotOf(v) - globalPointer
	case elf.R_MIPS_CALL16, elf.R_MIPS_GOT_DISP, elf.R_MIPS_GOT_LO16, elf.R_MIPS_CALL_LO16:
		return s.slotOf(v) - globalPointer
	case elf.R_MIPS_GOT_HI16, elf.R_MIPS_CALL_HI16:
		return high(s.slotOf(v)-globalPointer, 16)
	}
	s.unknown()
	return 0
}
