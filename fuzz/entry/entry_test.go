package entry_test

import (
	"debug/elf"
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"misfold/compiler/codegen"
	"misfold/compiler/object"
	"misfold/emu"
	"misfold/fuzz/entry"
	"misfold/fuzz/gen"
	"misfold/targets"
)

var workdir = flag.String("workdir", "", "also write each target's seeds to NAME/corpus in this folder, for go-fuzz")

func must(f *testing.F, err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// fuzz starts from seeds, each of which must get far.
func fuzz(f *testing.F, entryPoint func([]byte) int, seeds [][]byte) {
	for i, seed := range seeds {
		if entryPoint(seed) != 1 {
			f.Errorf("seed %d is refused", i)
		}
		f.Add(seed)
		if *workdir != "" {
			folder := filepath.Join(*workdir, f.Name(), "corpus")
			must(f, os.MkdirAll(folder, 0o755))
			must(f, os.WriteFile(filepath.Join(folder, "seed"+strconv.Itoa(i)), seed, 0o644))
		}
	}
	f.Fuzz(func(_ *testing.T, data []byte) { entryPoint(data) })
}

func FuzzParse(f *testing.F) {
	var seeds [][]byte
	for _, pattern := range []string{"../../compiler/asm/testdata/*.ll", "testdata/*.ll"} {
		paths, err := filepath.Glob(pattern)
		must(f, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			must(f, err)
			seeds = append(seeds, text)
		}
	}
	fuzz(f, entry.FuzzParse, seeds)
}

func FuzzReadAndLink(f *testing.F) {
	var seeds [][]byte
	for _, m := range emu.Machines() {
		seeds = append(seeds, everyRelocation(m).Bytes())
	}
	for _, target := range targets.All() {
		p := gen.Generate(gen.Seeded(1), gen.Config{Compilable: true, With: gen.Memory | gen.Helpers})
		file, err := codegen.Compile(p.Module, target, codegen.Options{})
		must(f, err)
		seeds = append(seeds, file.Bytes())
	}
	fuzz(f, entry.FuzzReadAndLink, seeds)
}

func everyRelocation(m *emu.Machine) *object.File {
	text := object.Section{Name: ".text", Flags: object.Text, Align: 4, Data: make([]byte, 16)}
	for kind := range 256 {
		if m.Machine == elf.EM_AARCH64 {
			kind += 256
		}
		text.Relocs = append(text.Relocs, object.Reloc{Offset: 12, Type: uint32(kind), Symbol: kind % 3})
	}
	return &object.File{
		Arch:     m.Arch,
		Sections: []object.Section{text, {Name: ".bss", Flags: object.Data, Zeros: 8}},
		Symbols: []object.Symbol{
			{Name: "f", Bind: elf.STB_GLOBAL}, {Name: "v", Section: 1}, {Name: "c", Section: object.Common, Size: 4, Bind: elf.STB_GLOBAL},
		},
	}
}

func FuzzOptimiser(f *testing.F) {
	seeds := [][]byte{nil}
	for seed := range uint64(8) {
		source, choices := gen.Seeded(seed), make([]byte, 32) // short, because go-fuzz first tries many changes to each byte
		for i := range choices {
			choices[i] = byte(source.Bits(8))
		}
		seeds = append(seeds, choices)
	}
	fuzz(f, entry.FuzzOptimiser, seeds)
}
