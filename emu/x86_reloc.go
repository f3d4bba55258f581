package emu

import "debug/elf"

func relocateX86(s *site) {
	switch elf.R_X86_64(s.Type) {
	case elf.R_X86_64_NONE:
	case elf.R_X86_64_64:
		s.write(8, s.target)
	case elf.R_X86_64_32, elf.R_X86_64_32S:
		s.write(4, s.signed(s.target, 32))
	case elf.R_X86_64_PC32, elf.R_X86_64_PLT32, elf.R_X86_64_GOTPC32:
		s.write(4, s.signed(s.relative(), 32))
	case elf.R_X86_64_PC64, elf.R_X86_64_GOTPC64:
		s.write(8, s.relative())
	case elf.R_X86_64_GOTPCREL, elf.R_X86_64_GOTPCRELX, elf.R_X86_64_REX_GOTPCRELX:
		s.write(4, s.signed(s.symbolSlot()-s.place, 32))
	case elf.R_X86_64_GOT64:
		s.write(8, s.symbolSlot()-globalPointer)
	case elf.R_X86_64_GOTOFF64, elf.R_X86_64_PLTOFF64:
		s.write(8, s.target-globalPointer)
	default:
		s.unknown()
	}
}
