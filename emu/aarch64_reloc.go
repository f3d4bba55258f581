package emu

import (
	"debug/elf"
	"encoding/binary"
)

func relocateAArch64(s *site) {
	switch t := elf.R_AARCH64(s.Type); t {
	case elf.R_AARCH64_NONE:
	case elf.R_AARCH64_ABS64:
		s.write(8, s.target)
	case elf.R_AARCH64_ABS32:
		s.write(4, s.signed(s.target, 32))
	case elf.R_AARCH64_PREL64:
		s.write(8, s.relative())
	case elf.R_AARCH64_PREL32:
		s.write(4, s.signed(s.relative(), 32))
	case elf.R_AARCH64_CALL26, elf.R_AARCH64_JUMP26:
		s.a64Branch(0, 26)
	case elf.R_AARCH64_CONDBR19, elf.R_AARCH64_LD_PREL_LO19:
		s.a64Branch(5, 19)
	case elf.R_AARCH64_TSTBR14:
		s.a64Branch(5, 14)
	case elf.R_AARCH64_ADR_PREL_LO21:
		s.a64Address(s.relative())
	case elf.R_AARCH64_ADR_PREL_PG_HI21, elf.R_AARCH64_ADR_PREL_PG_HI21_NC:
		s.a64Address(s.target>>12 - s.place>>12)
	case elf.R_AARCH64_ADR_GOT_PAGE:
		s.a64Address(s.slotOf(s.target)>>12 - s.place>>12)
	case elf.R_AARCH64_LD64_GOT_LO12_NC:
		s.a64PageOffset(s.slotOf(s.target), 3)
	case elf.R_AARCH64_ADD_ABS_LO12_NC, elf.R_AARCH64_LDST8_ABS_LO12_NC:
		s.a64PageOffset(s.target, 0)
	case elf.R_AARCH64_LDST16_ABS_LO12_NC:
		s.a64PageOffset(s.target, 1)
	case elf.R_AARCH64_LDST32_ABS_LO12_NC:
		s.a64PageOffset(s.target, 2)
	case elf.R_AARCH64_LDST64_ABS_LO12_NC:
		s.a64PageOffset(s.target, 3)
	case elf.R_AARCH64_LDST128_ABS_LO12_NC:
		s.a64PageOffset(s.target, 4)
	case elf.R_AARCH64_MOVW_UABS_G0_NC, elf.R_AARCH64_MOVW_UABS_G1_NC, elf.R_AARCH64_MOVW_UABS_G2_NC, elf.R_AARCH64_MOVW_UABS_G3:
		group := uint(t-elf.R_AARCH64_MOVW_UABS_G0) / 2
		s.a64Field(5, 16, s.target>>(16*group))
	default:
		s.unknown()
	}
}

// a64Field patches an instruction, which is little-endian whatever the data is.
func (s *site) a64Field(low, bits uint, v uint64) {
	code := s.memory.from(s.place)
	binary.LittleEndian.PutUint32(code, uint32(withBits(uint64(binary.LittleEndian.Uint32(code)), low, bits, v)))
}

func (s *site) a64Branch(low, bits uint) {
	s.a64Field(low, bits, s.signed(s.scaled(s.relative(), 2), bits))
}

func (s *site) a64Address(v uint64) {
	s.a64Field(29, 2, s.signed(v, 21))
	s.a64Field(5, 19, v>>2)
}

func (s *site) a64PageOffset(address uint64, shift uint) {
	s.a64Field(10, 12, s.scaled(address&0xfff, shift))
}
