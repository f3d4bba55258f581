package emu

import (
	"debug/elf"
	"errors"
	"testing"

	"misfold/compiler/object"
)

// FuzzReadAndLink holds that no bytes make the reader or the linker panic.
func FuzzReadAndLink(f *testing.F) {
	for _, m := range machines {
		text := object.Section{Name: ".text", Flags: object.Text, Align: 4, Data: make([]byte, 16)}
		for kind := range 256 {
			if m.Machine == elf.EM_AARCH64 {
				kind += 256
			}
			text.Relocs = append(text.Relocs, object.Reloc{Offset: 12, Type: uint32(kind), Symbol: kind % 3})
		}
		file := object.File{
			Arch:     m.Arch,
			Sections: []object.Section{text, {Name: ".bss", Flags: object.Data, Zeros: 8}},
			Symbols: []object.Symbol{
				{Name: "f", Bind: elf.STB_GLOBAL}, {Name: "v", Section: 1}, {Name: "c", Section: object.Common, Size: 4, Bind: elf.STB_GLOBAL},
			},
		}
		f.Add(uint8(m.Index()), file.Bytes())
	}
	memory := make(Memory, MemorySize)
	f.Fuzz(func(t *testing.T, index uint8, data []byte) {
		file, err := object.Read(data)
		if err != nil {
			return
		}
		free := emptyArenas()
		free.data.end = dataBase + megabyte // so that clearing stays quick
		l := linker{machine: machines[int(index)%len(machines)], memory: memory, free: &free}
		var unsupported *UnsupportedError
		if _, err := l.link([]*object.File{file}); err != nil && !errors.As(err, &unsupported) {
			t.Errorf("got %v, want an UnsupportedError", err)
		}
	})
}
