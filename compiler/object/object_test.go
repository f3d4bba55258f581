package object

import (
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func sample(arch Arch, relocs ...Reloc) *File {
	return &File{
		Arch: arch,
		Sections: []Section{
			{Name: ".text", Flags: Text, Align: 4, Data: make([]byte, 32), Relocs: relocs},
			{Name: ".data", Flags: Data, Align: 8, Data: []byte{1, 2, 3}},
			{Name: ".bss", Flags: Data, Align: 64, Zeros: 1000},
		},
		Symbols: []Symbol{
			{Name: "local", Section: 1, Value: 1, Size: 2, Type: elf.STT_OBJECT},
			{Name: "f", Size: 32, Bind: elf.STB_GLOBAL, Type: elf.STT_FUNC, Other: LocalEntry8},
			{Name: "elsewhere", Section: Undefined, Bind: elf.STB_GLOBAL},
			{Name: "shared", Section: Common, Value: 8, Size: 24, Bind: elf.STB_GLOBAL},
		},
	}
}

var mips32 = Arch{elf.EM_MIPS, elf.ELFCLASS32, elf.ELFDATA2MSB, FlagsMIPS32R6}

func samples() []*File {
	composite := uint32(elf.R_MIPS_GPREL16 | elf.R_MIPS_SUB<<8 | elf.R_MIPS_HI16<<16)
	return []*File{
		sample(Arch{elf.EM_X86_64, elf.ELFCLASS64, elf.ELFDATA2LSB, 0}, Reloc{4, uint32(elf.R_X86_64_PLT32), 2, -4}),
		sample(Arch{elf.EM_PPC64, elf.ELFCLASS64, elf.ELFDATA2MSB, FlagsPPC64ELFv2}, Reloc{8, uint32(elf.R_PPC64_ADDR64), 0, 1 << 40}),
		sample(Arch{elf.EM_PPC, elf.ELFCLASS32, elf.ELFDATA2MSB, 0}, Reloc{2, uint32(elf.R_PPC_ADDR16_HA), 0, -70000}),
		sample(Arch{elf.EM_MIPS, elf.ELFCLASS64, elf.ELFDATA2LSB, 0}, Reloc{0, composite, 1, 0}),
		sample(mips32, Reloc{0, uint32(elf.R_MIPS_HI16), 0, 0x18000}, Reloc{4, uint32(elf.R_MIPS_LO16), 0, -0x8000},
			Reloc{8, uint32(RelocMIPSPC26S2), 2, -4}, Reloc{12, uint32(elf.R_MIPS_32), 3, 12}),
	}
}

func TestReadUndoesBytes(t *testing.T) {
	for _, want := range samples() {
		got, err := Read(want.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		if got.Symbols = got.Symbols[:len(want.Symbols)]; !reflect.DeepEqual(got, want) {
			t.Errorf("%v:\ngot  %+v\nwant %+v", want.Machine, got, want)
		}
	}
}

func TestMIPSHighHalvesFindTheirOwnLowHalves(t *testing.T) {
	hi, lo := uint32(elf.R_MIPS_HI16), uint32(elf.R_MIPS_LO16)
	first, second := Reloc{0, hi, 0, 0x7ff0}, Reloc{4, hi, 0, 0x8010}
	got, err := Read(sample(mips32, first, second, Reloc{8, lo, 0, 0x8010}, Reloc{12, lo, 0, 0x7ff0}).Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if relocs := got.Sections[0].Relocs; !slices.Contains(relocs, first) || !slices.Contains(relocs, second) {
		t.Errorf("got %+v", relocs)
	}
}

func TestReadRefusesEveryTruncation(t *testing.T) {
	whole := samples()[0].Bytes()
	for n := range whole {
		if _, err := Read(whole[:n]); err == nil {
			t.Errorf("%d of %d bytes were read without an error", n, len(whole))
		}
	}
}

func TestSystemLinkerTakesIt(t *testing.T) {
	if target, err := exec.Command("gcc", "-dumpmachine").Output(); err != nil || string(target) != "x86_64-linux-gnu\n" {
		t.Skip("needs gcc for x86-64")
	}
	f := &File{
		Arch: samples()[0].Arch,
		Sections: []Section{
			// mov eax, [rip+status]; ret
			{Name: ".text", Flags: Text, Data: []byte{0x8b, 5, 0, 0, 0, 0, 0xc3}, Relocs: []Reloc{{2, uint32(elf.R_X86_64_PC32), 1, -4}}},
			{Name: ".rodata", Flags: ReadOnly, Align: 4, Data: []byte{42, 0, 0, 0}},
		},
		Symbols: []Symbol{{Name: "main", Bind: elf.STB_GLOBAL, Type: elf.STT_FUNC}, {Name: "status", Section: 1}},
	}
	path := filepath.Join(t.TempDir(), "main")
	if err := os.WriteFile(path+".o", f.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("gcc", path+".o", "-o", path).CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("gcc: %v: %s", err, out)
	}
	var exit *exec.ExitError
	if err := exec.Command(path).Run(); !errors.As(err, &exit) || exit.ExitCode() != 42 {
		t.Errorf("got %v, want status 42", err)
	}
}
