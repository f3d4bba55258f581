package codegen

import (
	"cmp"
	"debug/elf"
	"slices"
	"strconv"

	"misfold/compiler/ir"
	"misfold/compiler/object"
)

// unit is a module on its way to being an object.
type unit struct {
	module  *ir.Module
	target  *Target
	file    *object.File
	current *ir.Global // what is being compiled
	asked   bool       // for a symbol, since this was last cleared

	symbols      []int32 // by the ID of a global: its symbol, plus one
	helpers      map[string]int32
	poolSymbol   int32 // plus one
	pooled       map[string]int64
	blockNumbers map[*ir.Block]int64
}

func newUnit(m *ir.Module, t *Target) *unit {
	file := &object.File{Arch: t.Arch, Sections: make([]object.Section, 0, 4), Symbols: make([]object.Symbol, 0, m.NumGlobals()+1)}
	return &unit{module: m, target: t, file: file}
}

func (u *unit) refuse(construct string) {
	err := &UnsupportedError{Construct: construct}
	if u.current != nil {
		err.Func, err.Pos = u.current.Name, u.current.Pos
	}
	panic(failure{err})
}

// section finds or adds a section.
func (u *unit) section(name string, flags elf.SectionFlag) int {
	if i := slices.IndexFunc(u.file.Sections, func(s object.Section) bool { return s.Name == name }); i >= 0 {
		u.file.Sections[i].Flags |= flags
		return i
	}
	return u.file.AddSection(object.Section{Name: name, Flags: flags, Align: 1})
}

// extend adds zeros to a section, from the next multiple of align on, and returns where they start.
func (u *unit) extend(section int, size, align uint64) uint64 {
	s := &u.file.Sections[section]
	offset := ir.AlignUp(uint64(len(s.Data)), align)
	s.Data, s.Align = append(s.Data, make([]byte, offset+size-uint64(len(s.Data)))...), max(s.Align, align)
	return offset
}

// symbol finds or adds the symbol of a global.
func (u *unit) symbol(g *ir.Global) int32 {
	if u.asked = true; g.ID >= len(u.symbols) {
		u.symbols = append(u.symbols, make([]int32, u.module.NumGlobals()-len(u.symbols))...)
	}
	if u.symbols[g.ID] == 0 {
		u.symbols[g.ID] = int32(u.file.AddSymbol(u.describe(g))) + 1
	}
	return u.symbols[g.ID] - 1
}

func (u *unit) describe(g *ir.Global) object.Symbol {
	switch {
	case g.ThreadLocal != "" && u.target.ThreadLocal == 0:
		u.refuse("the thread-local variable @" + g.Name)
	case g.Kind == ir.IFunc:
		u.refuse("the ifunc @" + g.Name)
	}
	s := object.Symbol{Name: g.Name, Section: object.Undefined, Bind: elf.STB_WEAK}
	switch {
	case g.Name == "":
		s.Name = "__unnamed_" + strconv.Itoa(g.ID)
	case g.Name[0] == 1: // asks for no mangling
		s.Name = g.Name[1:]
	}
	if g.ThreadLocal != "" {
		s.Type = elf.STT_TLS
	}
	switch g.Linkage {
	case ir.Private, ir.Internal:
		s.Bind = elf.STB_LOCAL
	case ir.External:
		s.Bind = elf.STB_GLOBAL
	}
	switch g.Visibility {
	case "hidden":
		s.Other = uint8(elf.STV_HIDDEN)
	case "protected":
		s.Other = uint8(elf.STV_PROTECTED)
	}
	return s
}

// helper is the symbol of a function of the C library.
func (u *unit) helper(name string) int32 {
	if g := u.module.Lookup(name); g != nil {
		return u.symbol(g)
	}
	return memoized(&u.helpers, name, func() int32 {
		return int32(u.file.AddSymbol(object.Symbol{Name: name, Section: object.Undefined, Bind: elf.STB_GLOBAL}))
	})
}

func memoized[K comparable, V any](known *map[K]V, key K, compute func() V) V {
	v, ok := (*known)[key]
	if !ok {
		if v = compute(); *known == nil {
			*known = map[K]V{}
		}
		(*known)[key] = v
	}
	return v
}

func (u *unit) define(g *ir.Global, kind elf.SymType, section int, offset, size uint64) {
	index := u.symbol(g)
	s := &u.file.Symbols[index]
	s.Type, s.Section, s.Value, s.Size = cmp.Or(s.Type, kind), section, offset, size
}

// IsLocal reports whether the linker is sure to find a global in the same executable or library.
func IsLocal(g *ir.Global) bool {
	return g.Linkage != ir.ExternWeak && (g.DSOLocal || g.Linkage.IsLocal() || g.Visibility != "")
}

// pool is the symbol at the start of the section that holds constants and jump tables, and that section.
func (u *unit) pool() (symbol int32, section int) {
	if u.asked = true; u.poolSymbol == 0 {
		start := object.Symbol{Name: ".Lpool", Section: u.section(".rodata", object.ReadOnly), Bind: elf.STB_LOCAL}
		u.poolSymbol = int32(u.file.AddSymbol(start)) + 1
	}
	return u.poolSymbol - 1, u.file.Symbols[u.poolSymbol-1].Section
}

// blockNumber stands for the address of a block. Only indirectbr may look into one, and that becomes a switch.
func (u *unit) blockNumber(b *ir.Block) int64 {
	return memoized(&u.blockNumbers, b, func() int64 { return int64(len(u.blockNumbers)) + 1 })
}
