package object

import (
	"debug/elf"
	"slices"
)

// Bytes returns the file as relocatable ELF.
func (f *File) Bytes() []byte {
	w := newWriter(f.Arch)
	symbolTable := uint32(len(f.Sections) + 1)
	symbols, names, numbers, firstGlobal := f.encodeSymbols()

	relocs := make([][]Reloc, len(f.Sections))
	for i := range f.Sections {
		s := &f.Sections[i]
		header := sectionHeader{kind: elf.SHT_PROGBITS, flags: s.Flags, align: s.Align}
		if s.Zeros > 0 {
			header.kind, header.size = elf.SHT_NOBITS, s.Zeros
		}
		data := s.Data
		relocs[i] = s.Relocs
		if f.hasInlineAddends() {
			data, relocs[i] = f.inlineAddends(s)
		}
		w.section(s.Name, header, data)
	}
	word := uint64(f.PointerSize())
	w.section(".symtab", sectionHeader{
		kind: elf.SHT_SYMTAB, link: symbolTable + 1, info: firstGlobal, align: word, entrySize: uint64(f.symbolSize()),
	}, symbols)
	w.section(".strtab", sectionHeader{kind: elf.SHT_STRTAB}, names)
	for i, list := range relocs {
		if len(list) == 0 {
			continue
		}
		prefix, kind, size := ".rela", elf.SHT_RELA, 3*word
		if f.hasInlineAddends() {
			prefix, kind, size = ".rel", elf.SHT_REL, 2*word
		}
		w.section(prefix+f.Sections[i].Name, sectionHeader{
			kind: kind, flags: elf.SHF_INFO_LINK, link: symbolTable, info: uint32(i + 1), align: word, entrySize: size,
		}, f.encodeRelocs(list, numbers))
	}
	// Without this section, linkers make the stack executable.
	w.section(".note.GNU-stack", sectionHeader{kind: elf.SHT_PROGBITS}, nil)
	return w.finish()
}

// encodeSymbols returns the symbol table with the local symbols first, as ELF demands, its string
// table, each symbol's number there, and the number of the first that is not local.
func (f *File) encodeSymbols() (table, names []byte, numbers []uint32, firstGlobal uint32) {
	e := encoder{Arch: f.Arch, out: make([]byte, f.symbolSize())}
	names = []byte{0}
	numbers = make([]uint32, len(f.Symbols))
	next := uint32(1)
	for _, local := range []bool{true, false} {
		firstGlobal = next
		for i := range f.Symbols {
			if s := &f.Symbols[i]; (s.Bind == elf.STB_LOCAL) == local {
				e.symbol(s, uint32(len(names)))
				names = append(append(names, s.Name...), 0)
				numbers[i] = next
				next++
			}
		}
	}
	return e.out, names, numbers, firstGlobal
}

func (f *File) encodeRelocs(relocs []Reloc, numbers []uint32) []byte {
	e := encoder{Arch: f.Arch}
	for _, r := range relocs {
		e.address(r.Offset)
		switch symbol := numbers[r.Symbol]; {
		case f.Class == elf.ELFCLASS32:
			e.word(elf.R_INFO32(symbol, r.Type))
		case f.Machine == elf.EM_MIPS:
			e.word(symbol)
			e.out = append(e.out, 0, byte(r.Type>>16), byte(r.Type>>8), byte(r.Type))
		default:
			e.address(elf.R_INFO(symbol, r.Type))
		}
		if !f.hasInlineAddends() {
			e.address(uint64(r.Addend))
		}
	}
	return e.out
}

// encoder appends the fields of ELF structures, in either class and byte order.
type encoder struct {
	Arch
	out []byte
}

func (e *encoder) half(v uint16) { e.out = e.ByteOrder().AppendUint16(e.out, v) }
func (e *encoder) word(v uint32) { e.out = e.ByteOrder().AppendUint32(e.out, v) }

func (e *encoder) address(values ...uint64) {
	for _, v := range values {
		if e.Class == elf.ELFCLASS32 {
			e.word(uint32(v))
		} else {
			e.out = e.ByteOrder().AppendUint64(e.out, v)
		}
	}
}

func (e *encoder) align(to uint64) {
	e.out = append(e.out, make([]byte, -uint64(len(e.out))&(max(to, 1)-1))...)
}

func (e *encoder) symbol(s *Symbol, name uint32) {
	section := elf.SectionIndex(s.Section + 1)
	switch s.Section {
	case Absolute:
		section = elf.SHN_ABS
	case Common:
		section = elf.SHN_COMMON
	}
	e.word(name)
	if e.Class == elf.ELFCLASS32 {
		e.address(s.Value, s.Size)
	}
	e.out = append(e.out, elf.ST_INFO(s.Bind, s.Type), s.Other)
	e.half(uint16(section))
	if e.Class == elf.ELFCLASS64 {
		e.address(s.Value, s.Size)
	}
}

// fileHeader says where the tables of an ELF file are.
type fileHeader struct {
	kind          elf.Type
	entry         uint64
	segments      int // their table follows the header
	sectionsStart uint64
	sections      int // the last one holds their names
}

func (a Arch) fileHeaderSize() int    { return 40 + 3*a.PointerSize() }
func (a Arch) segmentHeaderSize() int { return 8 + 6*a.PointerSize() }
func (a Arch) sectionHeaderSize() int { return 16 + 6*a.PointerSize() }
func (a Arch) symbolSize() int        { return 8 + 2*a.PointerSize() }

func (e *encoder) fileHeader(h fileHeader) {
	e.out = append(append(e.out, elf.ELFMAG...), byte(e.Class), byte(e.Order), byte(elf.EV_CURRENT))
	e.align(elf.EI_NIDENT)
	e.half(uint16(h.kind))
	e.half(uint16(e.Machine))
	e.word(uint32(elf.EV_CURRENT))
	e.address(h.entry, uint64(min(h.segments, 1)*e.fileHeaderSize()), h.sectionsStart)
	e.word(e.Flags)
	for _, n := range []int{
		e.fileHeaderSize(), e.segmentHeaderSize(), h.segments, e.sectionHeaderSize(), h.sections, max(h.sections-1, 0),
	} {
		e.half(uint16(n))
	}
}

type sectionHeader struct {
	kind                   elf.SectionType
	flags                  elf.SectionFlag
	link, info             uint32
	size, align, entrySize uint64
}

// writer lays out a relocatable file: the header, each section's bytes, then the table of sections.
type writer struct {
	body, table encoder
	names       []byte
	count       int
}

func newWriter(arch Arch) *writer {
	return &writer{
		body:  encoder{arch, make([]byte, arch.fileHeaderSize())},
		table: encoder{arch, make([]byte, arch.sectionHeaderSize())},
		names: []byte{0},
		count: 1,
	}
}

func (w *writer) section(name string, h sectionHeader, data []byte) {
	w.body.align(min(h.align, 16))
	w.table.word(uint32(len(w.names)))
	w.table.word(uint32(h.kind))
	w.table.address(uint64(h.flags), 0, uint64(len(w.body.out)), h.size+uint64(len(data)))
	w.table.word(h.link)
	w.table.word(h.info)
	w.table.address(max(h.align, 1), h.entrySize)
	w.names = append(append(w.names, name...), 0)
	w.body.out = append(w.body.out, data...)
	w.count++
}

func (w *writer) finish() []byte {
	const name = ".shstrtab"
	w.section(name, sectionHeader{kind: elf.SHT_STRTAB}, slices.Concat(w.names, []byte(name+"\x00")))
	w.body.align(8)
	header := encoder{Arch: w.body.Arch}
	header.fileHeader(fileHeader{kind: elf.ET_REL, sectionsStart: uint64(len(w.body.out)), sections: w.count})
	copy(w.body.out, header.out)
	return append(w.body.out, w.table.out...)
}

// Executable returns a static ELF program whose one segment, read-only code, is loaded at a
// multiple of 64 KiB.
func Executable(arch Arch, address uint64, code []byte, entry uint64) []byte {
	const largestPage = 1 << 16
	e := encoder{Arch: arch}
	e.fileHeader(fileHeader{kind: elf.ET_EXEC, entry: entry, segments: 1})
	e.word(uint32(elf.PT_LOAD))
	if arch.Class == elf.ELFCLASS64 {
		e.word(uint32(elf.PF_R | elf.PF_X))
	}
	e.address(largestPage, address, address, uint64(len(code)), uint64(len(code)))
	if arch.Class == elf.ELFCLASS32 {
		e.word(uint32(elf.PF_R | elf.PF_X))
	}
	e.address(largestPage)
	e.align(largestPage)
	return append(e.out, code...)
}
