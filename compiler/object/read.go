package object

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// Read reads a relocatable ELF file. It keeps the sections that a running program needs: not debug
// information, notes or unwinding tables. Symbols in the others become absolute. Every index in the
// result is in range, and every relocation starts inside its section.
func Read(data []byte) (*File, error) {
	f, err := read(data)
	if err != nil {
		return nil, fmt.Errorf("bad object file: %w", err)
	}
	return f, nil
}

type reader struct {
	*File
	data []byte
	elf  *elf.File
	kept []int // for each ELF section, its index in Sections, or Absolute
}

func read(data []byte) (f *File, err error) {
	// debug/elf documents that it may panic on malformed files.
	defer func() {
		if problem := recover(); problem != nil {
			f, err = nil, fmt.Errorf("%v", problem)
		}
	}()
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if file.Type != elf.ET_REL {
		return nil, fmt.Errorf("its type is %v, not relocatable", file.Type)
	}
	r := reader{File: &File{Arch: Arch{Machine: file.Machine, Class: file.Class, Order: file.Data}}, data: data, elf: file}
	r.Flags = file.ByteOrder.Uint32(data[24+3*r.PointerSize():])
	for _, step := range []func() error{r.sections, r.symbols, r.relocations} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return r.File, nil
}

func (r *reader) contents(s *elf.Section) ([]byte, error) {
	if size := uint64(len(r.data)); s.Offset > size || s.FileSize > size-s.Offset {
		return nil, fmt.Errorf("section %s lies outside the file", s.Name)
	}
	return r.data[s.Offset : s.Offset+s.FileSize], nil
}

func isNeededToRun(s *elf.Section) bool {
	return s.Flags&elf.SHF_ALLOC != 0 && s.Type != elf.SHT_NOTE && s.Type < elf.SHT_LOOS && s.Name != ".eh_frame" &&
		!strings.HasPrefix(s.Name, ".gcc_except_table")
}

func (r *reader) sections() error {
	r.kept = slices.Repeat([]int{Absolute}, len(r.elf.Sections))
	for i, s := range r.elf.Sections {
		if s.Flags&elf.SHF_COMPRESSED != 0 && s.Type == elf.SHT_SYMTAB {
			return errors.New("its symbol table is compressed")
		}
		if !isNeededToRun(s) {
			continue
		}
		if bits.OnesCount64(s.Addralign) > 1 {
			return fmt.Errorf("section %s has alignment %d", s.Name, s.Addralign)
		}
		section := Section{Name: s.Name, Flags: s.Flags & (Text | Data | elf.SHF_TLS), Align: s.Addralign}
		if s.Type == elf.SHT_NOBITS {
			section.Zeros = s.Size
		} else {
			data, err := r.contents(s)
			if err != nil {
				return err
			}
			section.Data = bytes.Clone(data)
		}
		r.kept[i] = r.AddSection(section)
	}
	return nil
}

// symbols drops ELF's null symbol from the front, and appends it for the relocations that name it.
func (r *reader) symbols() error {
	symbols, err := r.elf.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	r.Symbols = make([]Symbol, 0, len(symbols)+1)
	for _, s := range symbols {
		symbol := Symbol{
			Name: s.Name, Value: s.Value, Size: s.Size,
			Bind: elf.ST_BIND(s.Info), Type: elf.ST_TYPE(s.Info), Other: s.Other,
		}
		switch {
		case s.Section == elf.SHN_UNDEF:
			symbol.Section = Undefined
		case s.Section == elf.SHN_ABS:
			symbol.Section = Absolute
		case s.Section == elf.SHN_COMMON:
			symbol.Section = Common
		case s.Section < elf.SHN_LORESERVE && int(s.Section) < len(r.kept):
			symbol.Section = r.kept[s.Section]
		default:
			return fmt.Errorf("symbol %s is in unknown section %d", s.Name, s.Section)
		}
		r.AddSymbol(symbol)
	}
	r.AddSymbol(Symbol{Section: Absolute})
	return nil
}

func (r *reader) relocations() error {
	for _, s := range r.elf.Sections {
		isRelocs := s.Type == elf.SHT_REL || s.Type == elf.SHT_RELA
		if !isRelocs || int(s.Info) >= len(r.kept) || r.kept[s.Info] == Absolute {
			continue
		}
		target := &r.Sections[r.kept[s.Info]]
		if err := r.relocationTable(s, target); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) relocationTable(s *elf.Section, target *Section) error {
	table, err := r.contents(s)
	if err != nil {
		return err
	}
	size := 3 * r.PointerSize()
	if s.Type == elf.SHT_REL {
		if !r.hasInlineAddends() {
			return fmt.Errorf("relocations without addends on %v", r.Machine)
		}
		size = 2 * r.PointerSize()
	}
	if len(table)%size != 0 || target.Relocs != nil {
		return fmt.Errorf("malformed relocation table %s", s.Name)
	}
	target.Relocs = make([]Reloc, 0, len(table)/size)
	for entry := range slices.Chunk(table, size) {
		reloc := r.relocation(entry)
		if reloc.Symbol < 0 {
			reloc.Symbol = len(r.Symbols) - 1
		}
		if reloc.Symbol >= len(r.Symbols) || reloc.Offset >= uint64(len(target.Data)) {
			return fmt.Errorf("relocation at %#x in %s is out of range", reloc.Offset, target.Name)
		}
		target.Relocs = append(target.Relocs, reloc)
	}
	if s.Type == elf.SHT_REL {
		return r.extractAddends(target)
	}
	return nil
}

func (r *reader) relocation(entry []byte) Reloc {
	order := r.ByteOrder()
	if r.Class == elf.ELFCLASS32 {
		info := order.Uint32(entry[4:])
		reloc := Reloc{Offset: uint64(order.Uint32(entry)), Type: elf.R_TYPE32(info), Symbol: int(elf.R_SYM32(info)) - 1}
		if len(entry) > 8 {
			reloc.Addend = int64(int32(order.Uint32(entry[8:])))
		}
		return reloc
	}
	info := order.Uint64(entry[8:])
	symbol, kind := elf.R_SYM64(info), elf.R_TYPE64(info)
	if r.Machine == elf.EM_MIPS {
		symbol, kind = order.Uint32(entry[8:]), uint32(entry[13])<<16|uint32(entry[14])<<8|uint32(entry[15])
	}
	return Reloc{Offset: order.Uint64(entry), Type: kind, Symbol: int(symbol) - 1, Addend: int64(order.Uint64(entry[16:]))}
}
