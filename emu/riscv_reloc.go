package emu

import (
	"debug/elf"

	"misfold/compiler/object"
)

func relocateRISCV(s *site) {
	switch t := elf.R_RISCV(s.Type); t {
	case elf.R_RISCV_NONE, elf.R_RISCV_RELAX, elf.R_RISCV_ALIGN: // nothing is relaxed, so the padding stays
	case elf.R_RISCV_64:
		s.write(8, s.target)
	case elf.R_RISCV_32:
		s.write(4, s.signed(s.target, 32))
	case elf.R_RISCV_32_PCREL:
		s.write(4, s.signed(s.relative(), 32))
	case elf.R_RISCV_ADD8, elf.R_RISCV_ADD16, elf.R_RISCV_ADD32, elf.R_RISCV_ADD64:
		size := 1 << (t - elf.R_RISCV_ADD8)
		s.write(size, s.read(size)+s.target)
	case elf.R_RISCV_SUB8, elf.R_RISCV_SUB16, elf.R_RISCV_SUB32, elf.R_RISCV_SUB64:
		size := 1 << (t - elf.R_RISCV_SUB8)
		s.write(size, s.read(size)-s.target)
	case elf.R_RISCV_BRANCH:
		s.riscvJump(4, 13, []bitRun{{12, 1, 31}, {5, 6, 25}, {1, 4, 8}, {11, 1, 7}})
	case elf.R_RISCV_JAL:
		s.riscvJump(4, 21, []bitRun{{20, 1, 31}, {1, 10, 21}, {11, 1, 20}, {12, 8, 12}})
	case elf.R_RISCV_RVC_BRANCH:
		s.riscvJump(2, 9, []bitRun{{8, 1, 12}, {3, 2, 10}, {6, 2, 5}, {1, 2, 3}, {5, 1, 2}})
	case elf.R_RISCV_RVC_JUMP:
		s.riscvJump(2, 12, []bitRun{{11, 1, 12}, {4, 1, 11}, {8, 2, 9}, {10, 1, 8}, {6, 1, 7}, {7, 1, 6}, {1, 3, 3}, {5, 1, 2}})
	case elf.R_RISCV_CALL, elf.R_RISCV_CALL_PLT:
		s.riscvUpper(s.relative())
		s.patch(8, 32+20, 12, s.relative())
	case elf.R_RISCV_HI20:
		s.riscvUpper(s.target)
	case elf.R_RISCV_PCREL_HI20, elf.R_RISCV_GOT_HI20:
		s.riscvUpper(s.riscvDistance(s.Reloc, s.place))
	case elf.R_RISCV_LO12_I:
		s.patch(4, 20, 12, s.target)
	case elf.R_RISCV_LO12_S:
		s.riscvStore(s.target)
	case elf.R_RISCV_PCREL_LO12_I:
		s.patch(4, 20, 12, s.riscvPairedDistance())
	case elf.R_RISCV_PCREL_LO12_S:
		s.riscvStore(s.riscvPairedDistance())
	default:
		s.unknown()
	}
}

// bitRun is some bits of a value, and where they go in an instruction.
type bitRun struct{ from, bits, to uint }

func (s *site) riscvJump(size int, reach uint, runs []bitRun) {
	distance := s.signed(s.relative(), reach)
	for _, run := range runs {
		s.patch(size, run.to, run.bits, distance>>run.from)
	}
}

func (s *site) riscvUpper(v uint64) { s.patch(4, 12, 20, s.signed(high(v, 12), 20)) }

func (s *site) riscvStore(v uint64) {
	s.patch(4, 7, 5, v)
	s.patch(4, 25, 7, v>>5)
}

// riscvDistance is what the auipc at a place, with the low part that follows, has to add.
func (s *site) riscvDistance(auipc object.Reloc, place uint64) uint64 {
	address := s.unit.symbols[auipc.Symbol].address
	if elf.R_RISCV(auipc.Type) == elf.R_RISCV_GOT_HI20 {
		address = s.slotOf(address)
	}
	return address + uint64(auipc.Addend) - place
}

// riscvPairedDistance follows a low part's symbol to its auipc.
func (s *site) riscvPairedDistance() uint64 {
	if s.highParts == nil {
		s.highParts = map[uint64]object.Reloc{}
		for _, r := range s.unit.Sections[s.section].Relocs {
			if t := elf.R_RISCV(r.Type); t == elf.R_RISCV_PCREL_HI20 || t == elf.R_RISCV_GOT_HI20 {
				s.highParts[s.unit.sections[s.section]+r.Offset] = r
			}
		}
	}
	auipc, ok := s.highParts[s.target]
	if !ok {
		s.fail("has no known high part")
		return 0
	}
	return s.riscvDistance(auipc, s.target)
}
