package qemu

import (
	"debug/elf"
	"strings"

	"misfold/compiler/object"
	"misfold/emu"
	"misfold/emu/internal/child"
)

// system is how qemu and Linux know a machine.
type system struct {
	program, cpu      string
	read, write, mmap uint64
}

func systemOf(m *emu.Machine) system {
	switch m.Machine {
	case elf.EM_X86_64:
		return system{m.Name, "max", 0, 1, 9}
	case elf.EM_AARCH64:
		return system{m.Name, "max,sve-default-vector-length=16,pauth-impdef=on", 63, 64, 222}
	case elf.EM_RISCV:
		base := "rv" + strings.TrimPrefix(m.Name, "riscv")
		return system{m.Name, base + riscvExtensions, 63, 64, 222}
	case elf.EM_PPC64:
		return system{m.Name, "power10", 3, 4, 90}
	case elf.EM_PPC:
		return system{"ppc", "7457", 3, 4, 192}
	case elf.EM_MIPS:
		return mipsSystem(m)
	}
	return system{m.Name, "max", 3, 4, 90}
}

const riscvExtensions = ",v=true,vlen=128,elen=64,vext_spec=v1.0,zba=true,zbb=true,zbc=true,zbs=true," +
	"zbkb=true,zbkc=true,zbkx=true,Zfh=true"

func mipsSystem(m *emu.Machine) system {
	release, isLittle := strings.CutSuffix(m.Name, "el")
	s := system{"mips", "", 4003, 4004, 4210}
	if m.Class == elf.ELFCLASS64 {
		s = system{"mips64", "", 5000, 5001, 5009}
	}
	if isLittle {
		s.program += "el"
	}
	s.cpu = map[string]string{
		"mips32r2": "74Kf", "mips32r6": "mips32r6-generic", "mips64r2": "MIPS64R2-generic", "mips64r6": "I6400",
	}[release]
	return s
}

// driver is the program that qemu runs.
func driver(m *emu.Machine) []byte {
	const (
		sharedAndFixed = 0x11
		pageSize       = 4096
	)
	s := systemOf(m)
	image := make([]byte, emu.TableEnd-emu.MonitorBase)
	copy(image, m.Monitor())
	table := image[emu.SetupAddress-emu.MonitorBase:]
	call := func(number uint64, args ...uint64) {
		for i, arg := range args {
			m.PutWord(table[i*m.PointerSize():], arg)
		}
		m.PutWord(table[6*m.PointerSize():], number)
		table = table[emu.TableEntrySize:]
	}
	regions := emu.Regions()
	for _, r := range regions[1:] {
		offset := uint64(child.Offset(m)) + r.Address - emu.MonitorBase
		if m.Class == elf.ELFCLASS32 { // these have mmap2
			offset /= pageSize
		}
		call(s.mmap, r.Address, r.Size, r.Protection(), sharedAndFixed, child.MemoryFD, offset)
	}
	if strings.HasPrefix(m.Name, "mips32r2") {
		// Qemu starts with wide float registers, but this ABI keeps a double in a pair.
		const prctl, setFloatMode, paired = 4192, 45, 0
		call(prctl, setFloatMode, paired)
	} else {
		call(s.write, child.ReplyFD, emu.SpareAddress, 0) // fills the place
	}
	call(s.write, child.ReplyFD, emu.SpareAddress, 1)
	call(s.read, child.RequestFD, emu.SpareAddress, 1)
	return object.Executable(m.Arch, emu.MonitorBase, image, emu.StartAddress)
}
