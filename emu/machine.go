package emu

import (
	"debug/elf"
	"slices"
	"strconv"
	"strings"

	"misfold/compiler/object"
)

// Machine is an instruction set with a byte order and a C calling convention.
type Machine struct {
	Name string
	object.Arch

	saved    []string // the registers that a callee keeps, in the monitor's order
	relocate func(*site)
}

var (
	savedX86     = registers("rsp rbx rbp r12-15")
	savedAArch64 = registers("sp x19-29 d8-15")
	savedRISCV   = registers("sp gp tp s0-11 fs0-11")
	savedPPC32   = registers("r1 cr r13-31 f14-31")
	savedPPC64   = registers("r1 cr r13-31 f14-31 v20-31")
	savedMIPS32  = registers("sp fp s0-7 f20 f22 f24 f26 f28 f30")
	savedMIPS64  = registers("sp fp s0-7 f24-31")
	savedS390X   = registers("r15 r6-13 f8-15")
)

const (
	little, big = elf.ELFDATA2LSB, elf.ELFDATA2MSB

	flagsMIPS32R2 = 0x70001000
	flagsMIPS64R2 = 0x80000000
	flagsMIPS64R6 = 0xa0000400
)

func arch64(machine elf.Machine, order elf.Data, flags uint32) object.Arch {
	return object.Arch{Machine: machine, Class: elf.ELFCLASS64, Order: order, Flags: flags}
}

func arch32(machine elf.Machine, order elf.Data, flags uint32) object.Arch {
	return object.Arch{Machine: machine, Class: elf.ELFCLASS32, Order: order, Flags: flags}
}

// The 32-bit machines come first, since qemu lets them map only the first 4 GiB of the file of all memories.
var machines = []*Machine{
	{"riscv32", arch32(elf.EM_RISCV, little, object.FlagsRISCVDouble), savedRISCV, relocateRISCV},
	{"ppc32", arch32(elf.EM_PPC, big, 0), savedPPC32, relocatePPC},
	{"mips32r6", arch32(elf.EM_MIPS, big, object.FlagsMIPS32R6), savedMIPS32, relocateMIPS},
	{"mips32r6el", arch32(elf.EM_MIPS, little, object.FlagsMIPS32R6), savedMIPS32, relocateMIPS},
	{"mips32r2", arch32(elf.EM_MIPS, big, flagsMIPS32R2), savedMIPS32, relocateMIPS},
	{"mips32r2el", arch32(elf.EM_MIPS, little, flagsMIPS32R2), savedMIPS32, relocateMIPS},
	{"x86_64", arch64(elf.EM_X86_64, little, 0), savedX86, relocateX86},
	{"aarch64", arch64(elf.EM_AARCH64, little, 0), savedAArch64, relocateAArch64},
	{"aarch64_be", arch64(elf.EM_AARCH64, big, 0), savedAArch64, relocateAArch64},
	{"riscv64", arch64(elf.EM_RISCV, little, object.FlagsRISCVDouble), savedRISCV, relocateRISCV},
	{"ppc64le", arch64(elf.EM_PPC64, little, object.FlagsPPC64ELFv2), savedPPC64, relocatePPC},
	{"ppc64", arch64(elf.EM_PPC64, big, object.FlagsPPC64ELFv2), savedPPC64, relocatePPC},
	{"mips64r6", arch64(elf.EM_MIPS, big, flagsMIPS64R6), savedMIPS64, relocateMIPS},
	{"mips64r6el", arch64(elf.EM_MIPS, little, flagsMIPS64R6), savedMIPS64, relocateMIPS},
	{"mips64r2", arch64(elf.EM_MIPS, big, flagsMIPS64R2), savedMIPS64, relocateMIPS},
	{"mips64r2el", arch64(elf.EM_MIPS, little, flagsMIPS64R2), savedMIPS64, relocateMIPS},
	{"s390x", arch64(elf.EM_S390, big, 0), savedS390X, relocateS390},
}

// Machines lists all that some executor runs.
func Machines() []*Machine { return slices.Clone(machines) }

// MachineNamed finds a machine, or gives nil.
func MachineNamed(name string) *Machine {
	if i := slices.IndexFunc(machines, func(m *Machine) bool { return m.Name == name }); i >= 0 {
		return machines[i]
	}
	return nil
}

// Index is the machine's place in Machines.
func (m *Machine) Index() int { return slices.Index(machines, m) }

// Word reads a pointer-sized integer.
func (m *Machine) Word(b []byte) uint64 {
	if m.Class == elf.ELFCLASS32 {
		return uint64(m.ByteOrder().Uint32(b))
	}
	return m.ByteOrder().Uint64(b)
}

// PutWord writes a pointer-sized integer.
func (m *Machine) PutWord(b []byte, v uint64) {
	if m.Class == elf.ELFCLASS32 {
		m.ByteOrder().PutUint32(b, uint32(v))
	} else {
		m.ByteOrder().PutUint64(b, v)
	}
}

// keptBy lists the registers that the code of an object keeps for its caller.
func (m *Machine) keptBy(f *object.File) []string {
	const floatConvention = 0x6
	if m.Machine == elf.EM_RISCV && f.Flags&floatConvention != object.FlagsRISCVDouble {
		return m.saved[:slices.Index(m.saved, "fs0")]
	}
	return m.saved
}

// registers spells out the ranges in a list of names, such as r12-15.
func registers(list string) (names []string) {
	for item := range strings.FieldsSeq(list) {
		name, last, isRange := strings.Cut(item, "-")
		if !isRange {
			names = append(names, name)
			continue
		}
		bank := strings.TrimRight(name, "0123456789")
		from, _ := strconv.Atoi(name[len(bank):])
		to, _ := strconv.Atoi(last)
		for n := from; n <= to; n++ {
			names = append(names, bank+strconv.Itoa(n))
		}
	}
	return names
}
