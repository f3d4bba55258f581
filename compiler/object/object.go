// Package object holds machine code between a code generator and a linker: sections, symbols and
// relocations, in memory and as relocatable ELF. All numbers are those of debug/elf.
package object

import (
	"debug/elf"
	"encoding/binary"
)

// Arch is what an ELF header says about the code in a file.
type Arch struct {
	Machine elf.Machine
	Class   elf.Class
	Order   elf.Data
	Flags   uint32 // e_flags
}

// Values of Arch.Flags that debug/elf lacks.
const (
	FlagsRISCVDouble = 0x4        // the LP64D calling convention
	FlagsPPC64ELFv2  = 0x2        // the ELFv2 calling convention
	FlagsMIPS32R6    = 0x90001401 // MIPS32r6, O32, IEEE 754-2008 NaNs, no reordering
)

// ByteOrder reads, writes and appends integers.
type ByteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// ByteOrder returns the order of the bytes in the file's data.
func (a Arch) ByteOrder() ByteOrder {
	if a.Order == elf.ELFDATA2MSB {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// PointerSize returns the size of an address in bytes.
func (a Arch) PointerSize() int {
	if a.Class == elf.ELFCLASS32 {
		return 4
	}
	return 8
}

// File is a relocatable object.
type File struct {
	Arch
	Sections []Section
	Symbols  []Symbol // in any order
}

// Section is a piece of code or data that is placed in memory as a whole.
type Section struct {
	Name   string
	Flags  elf.SectionFlag // Text, Data or ReadOnly, perhaps with SHF_TLS
	Align  uint64          // a power of two; 0 means 1
	Data   []byte
	Zeros  uint64 // the size of a section that, like .bss, has no Data
	Relocs []Reloc
}

// The flags of the usual sections.
const (
	Text     = elf.SHF_ALLOC | elf.SHF_EXECINSTR
	Data     = elf.SHF_ALLOC | elf.SHF_WRITE
	ReadOnly = elf.SHF_ALLOC
)

// Size returns the bytes that the section takes in memory.
func (s *Section) Size() uint64 { return uint64(len(s.Data)) + s.Zeros }

// Symbol names a place in a section, or one that another object defines.
type Symbol struct {
	Name    string
	Section int    // an index into File.Sections, or Undefined, Absolute or Common
	Value   uint64 // the offset in the section; for Common, the alignment
	Size    uint64
	Bind    elf.SymBind
	Type    elf.SymType
	Other   uint8 // st_other: the visibility, and on ELFv2 the local entry point
}

// Values of Symbol.Section that are not sections.
const (
	Undefined = -1 - iota
	Absolute
	Common
)

// LocalEntry8 in Symbol.Other says that an ELFv2 function opens with the two instructions that set
// up its TOC pointer, which callers that share the pointer skip.
const LocalEntry8 = 3 << 5

// LocalEntry returns the distance from an ELFv2 function's address to its local entry point.
func (s *Symbol) LocalEntry() uint64 { return 1 << (s.Other >> 5) &^ 3 }

// Reloc asks the linker to fill in a field. The addend is always here and never in the field, even
// on machines whose ELF files keep it there.
type Reloc struct {
	Offset uint64 // of the field, in its section
	Type   uint32 // such as elf.R_X86_64_PC32; on MIPS64 up to three, one in each byte from the lowest
	Symbol int    // an index into File.Symbols
	Addend int64
}

// AddSection appends a section and returns its index.
func (f *File) AddSection(s Section) int {
	f.Sections = append(f.Sections, s)
	return len(f.Sections) - 1
}

// AddSymbol appends a symbol and returns its index.
func (f *File) AddSymbol(s Symbol) int {
	f.Symbols = append(f.Symbols, s)
	return len(f.Symbols) - 1
}
