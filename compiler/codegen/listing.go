package codegen

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"slices"

	"misfold/compiler/object"
)

const bytesPerLine = 16

// Listing spells out an object that was compiled for t: code as instructions, data as bytes,
// and the symbols that relocations refer to.
func Listing(file *object.File, t *Target) []byte {
	var out bytes.Buffer
	for index := range file.Sections {
		section := &file.Sections[index]
		fmt.Fprintf(&out, "section %s, %d bytes, aligned to %d\n", section.Name, section.Size(), section.Align)
		l := lister{&out, file, t, section, slices.Clone(section.Relocs)}
		slices.SortStableFunc(l.relocs, func(x, y object.Reloc) int { return cmp.Compare(x.Offset, y.Offset) })
		symbols := slices.DeleteFunc(slices.Clone(file.Symbols), func(s object.Symbol) bool { return s.Section != index })
		slices.SortStableFunc(symbols, func(x, y object.Symbol) int { return cmp.Compare(x.Value, y.Value) })
		var done uint64
		for _, symbol := range symbols {
			if symbol.Type == elf.STT_NOTYPE {
				continue
			}
			if section.Flags&elf.SHF_EXECINSTR == 0 {
				l.list(done, symbol.Value, false)
			}
			fmt.Fprintf(&out, "\n%s:\n", symbol.Name)
			l.list(max(done, symbol.Value), symbol.Value+symbol.Size, symbol.Type == elf.STT_FUNC)
			done = max(done, symbol.Value+symbol.Size)
		}
		l.list(done, section.Size(), false)
		out.WriteByte('\n')
	}
	return out.Bytes()
}

type lister struct {
	out     *bytes.Buffer
	file    *object.File
	target  *Target
	section *object.Section
	relocs  []object.Reloc // those yet to be listed
}

func (l *lister) list(from, to uint64, isCode bool) {
	if l.section.Zeros > 0 && from < to {
		fmt.Fprintf(l.out, "%8x:  %d zeros\n", from, to-from)
		return
	}
	for to = min(to, uint64(len(l.section.Data))); from < to; {
		rest := l.section.Data[from:to]
		size := min(len(rest), bytesPerLine)
		text := fmt.Sprintf("% x", rest[:size])
		if isCode {
			text, size = l.target.Encoding.Disassemble(rest, from)
		}
		fmt.Fprintf(l.out, "%8x:  %s", from, text)
		for from += uint64(size); len(l.relocs) > 0 && l.relocs[0].Offset < from; l.relocs = l.relocs[1:] {
			fmt.Fprintf(l.out, "  ; %s%+d", l.file.Symbols[l.relocs[0].Symbol].Name, l.relocs[0].Addend)
		}
		l.out.WriteByte('\n')
	}
}
