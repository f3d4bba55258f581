package emu

import "debug/elf"

func relocateS390(s *site) {
	switch elf.R_390(s.Type) {
	case elf.R_390_NONE:
	case elf.R_390_64:
		s.write(8, s.target)
	case elf.R_390_32:
		s.write(4, s.signed(s.target, 32))
	case elf.R_390_PC64:
		s.write(8, s.relative())
	case elf.R_390_PC32, elf.R_390_PLT32:
		s.write(4, s.signed(s.relative(), 32))
	case elf.R_390_PC16DBL, elf.R_390_PLT16DBL:
		s.write(2, s.signed(s.scaled(s.relative(), 1), 16))
	case elf.R_390_PC32DBL, elf.R_390_PLT32DBL, elf.R_390_GOTPCDBL:
		s.write(4, s.signed(s.scaled(s.relative(), 1), 32))
	case elf.R_390_GOTENT:
		s.write(4, s.scaled(s.symbolSlot()-s.place, 1))
	default:
		s.unknown()
	}
}
