package codegen

import (
	"cmp"
	"debug/elf"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/compiler/object"
)

const maxData = 1 << 30

// defineData lays out the variables, and then the aliases, which may stand for them.
func (u *unit) defineData() {
	for _, g := range u.module.Globals {
		u.current = g
		switch {
		case g.Kind == ir.Alias || g.IsDeclaration():
		case g.Name == "llvm.global_ctors":
			u.listFuncs(".init_array", g.Init)
		case g.Name == "llvm.global_dtors":
			u.listFuncs(".fini_array", g.Init)
		case !strings.HasPrefix(g.Name, "llvm."):
			u.defineVariable(g)
		}
	}
	for _, g := range u.module.Globals {
		if u.current = g; g.Kind == ir.Alias {
			u.defineAlias(g)
		}
	}
}

func (u *unit) defineVariable(g *ir.Global) {
	layout := u.module.Layout
	size, align := layout.Size(g.ValueType), g.Align
	if align == 0 {
		align = layout.PreferredAlign(g.ValueType)
	}
	if size > maxData || align > maxData {
		u.refuse("a variable of more than 1 GiB")
	}
	room := max(size, 1) // so that no two variables have one address
	if g.Section == "" && g.ThreadLocal == "" && !g.Constant && (g.Init.IsZero() || g.Init.IsUndefOrPoison()) {
		section := u.section(".bss", object.Data)
		s := &u.file.Sections[section]
		offset := ir.AlignUp(s.Zeros, align)
		s.Zeros, s.Align = offset+room, max(s.Align, align)
		u.define(g, elf.STT_OBJECT, section, offset, size)
		return
	}
	section := u.section(sectionFor(g))
	offset := u.extend(section, room, align)
	u.define(g, elf.STT_OBJECT, section, offset, size)
	u.write(section, offset, g.Init)
}

func sectionFor(g *ir.Global) (string, elf.SectionFlag) {
	name, flags := ".data", object.Data
	switch {
	case g.ThreadLocal != "":
		return ".tdata", object.Data | elf.SHF_TLS
	case g.Constant && g.Init.IsSymbolic():
		name = ".data.rel.ro"
	case g.Constant:
		name, flags = ".rodata", object.ReadOnly
	}
	return sectionName(g, name), flags
}

// sectionName is the section that g asks for, or else the usual one. It is never .bss, which holds no bytes.
func sectionName(g *ir.Global, usual string) string {
	if g.Section == "" || g.Section == ".bss" {
		return usual
	}
	return g.Section
}

func (u *unit) defineAlias(g *ir.Global) {
	place := u.evaluate(g.Init)
	for place.plus != nil && place.plus.Kind == ir.Alias {
		place = u.evaluate(place.plus.Init).moved(place.offset)
	}
	if place.plus == nil || place.minus != nil || place.plus.IsDeclaration() {
		u.refuse("an alias of what is not defined here")
	}
	index := u.symbol(place.plus)
	aliasee := u.file.Symbols[index]
	u.define(g, aliasee.Type, aliasee.Section, aliasee.Value+uint64(place.offset), aliasee.Size)
	u.file.Symbols[u.symbol(g)].Other |= aliasee.Other &^ uint8(elf.STV_PROTECTED)
}

// listFuncs turns a list of constructors or destructors into the sections that the C library runs.
func (u *unit) listFuncs(prefix string, list *ir.Value) {
	const defaultPriority = 65535
	word := u.module.Layout.Size(ir.Ptr)
	for i := range list.Type.Len {
		name, entry := prefix, list.Element(i)
		if priority := entry.Element(0).Bits; priority != defaultPriority {
			name = fmt.Sprintf("%s.%05d", prefix, priority)
		}
		if f := entry.Element(1); f.IsSymbolic() {
			section := u.section(name, object.Data)
			u.write(section, u.extend(section, word, word), f)
		}
	}
}

// write puts a constant over zeros in a section.
func (u *unit) write(section int, offset uint64, c *ir.Value) {
	layout, t := u.module.Layout, c.Type
	bytes := u.file.Sections[section].Data[offset:][:layout.StoreSize(t)]
	switch {
	case c.IsZero() || c.IsUndefOrPoison():
	case c.Op == ir.OpString:
		copy(bytes, c.Text())
	case c.Op == ir.OpInt || c.Op == ir.OpFloat:
		u.putNumber(bytes, c)
	case c.Op != ir.OpAggregate && c.Op != ir.OpSplat:
		u.writeAddress(section, offset, c)
	case !t.IsVector():
		for i, element := range c.Args {
			u.write(section, offset+layout.Offset(t, i), element)
		}
	case layout.BitSize(t.Elem)%8 == 0:
		for i := range t.Len {
			u.write(section, offset+uint64(i)*layout.StoreSize(t.Elem), c.Element(i))
		}
	default:
		u.putNumber(bytes, u.packedLanes(c))
	}
}

func (u *unit) putNumber(bytes []byte, c *ir.Value) {
	if c.FitsUint64() {
		for i := range min(len(bytes), 8) {
			bytes[i] = byte(c.Bits >> (8 * i))
		}
	} else {
		slices.Reverse(c.BigInt().FillBytes(bytes))
	}
	switch {
	case !u.module.Layout.BigEndian:
	case c.Type == ir.PPCFP128: // two doubles, the larger first in either order of bytes
		slices.Reverse(bytes[:8])
		slices.Reverse(bytes[8:])
	default:
		slices.Reverse(bytes)
	}
}

// packedLanes is the integer that a vector is stored as when its lanes are not whole bytes.
func (u *unit) packedLanes(c *ir.Value) *ir.Value {
	packed, t := new(big.Int), c.Type
	for i := range t.Len {
		lane := c.Element(t.Len - 1 - i)
		if u.module.Layout.BigEndian {
			lane = c.Element(i)
		}
		if lane.Op != ir.OpInt && !lane.IsUndefOrPoison() {
			u.refuse("a constant expression in a packed vector")
		}
		packed.Lsh(packed, uint(t.Elem.Bits)).Or(packed, lane.BigInt())
	}
	return ir.ConstBig(ir.Int(t.Len*t.Elem.Bits), packed)
}

func (u *unit) writeAddress(section int, offset uint64, c *ir.Value) {
	layout, value := u.module.Layout, u.evaluate(c)
	s := &u.file.Sections[section]
	reloc := object.Reloc{Offset: offset, Type: u.target.Encoding.Pointer, Addend: value.offset}
	switch bits := layout.BitSize(c.Type); {
	case value.plus == value.minus:
		u.putNumber(s.Data[offset:][:layout.StoreSize(c.Type)], ir.ConstInt(ir.Int(bits), value.offset))
		return
	case value.plus != nil && value.plus.ThreadLocal != "":
		u.refuse("an initialiser with the address of a thread-local variable")
	case value.plus != nil && value.minus == u.current && bits == 32:
		reloc.Type = u.target.Encoding.Relative32
		reloc.Addend += int64(offset - u.file.Symbols[u.symbol(u.current)].Value)
	case value.minus != nil || bits != layout.PointerBits(0):
		u.refuse("an initialiser that no relocation expresses")
	}
	reloc.Symbol = int(u.symbol(value.plus))
	s.Relocs = append(s.Relocs, reloc)
}

// linkValue is a constant that the linker can compute: plus - minus + offset.
type linkValue struct {
	plus, minus *ir.Global
	offset      int64
}

func (v linkValue) moved(bytes int64) linkValue {
	v.offset += bytes
	return v
}

func (u *unit) evaluate(c *ir.Value) linkValue {
	layout := u.module.Layout
	if c.Type.IsVector() || c.Type.IsAggregate() || layout.BitSize(c.Type) > 64 {
		u.refuse("a constant expression of type " + c.Type.String())
	}
	switch c.ExprOp() {
	case ir.OpInt, ir.OpFloat:
		return linkValue{offset: c.Int64()}
	case ir.OpZero, ir.OpUndef, ir.OpPoison:
		return linkValue{}
	case ir.OpGlobal:
		return linkValue{plus: c.Global()}
	case ir.OpBlockAddress:
		return linkValue{offset: u.blockNumber(c.Blocks[0])}
	case ir.OpWrapped:
		if c.Text() != "ptrauth" {
			return u.evaluate(c.Args[0])
		}
	case ir.OpTrunc, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpBitCast:
		x, from := u.evaluate(c.Args[0]), layout.BitSize(c.Args[0].Type)
		if from >= layout.BitSize(c.Type) {
			return x
		} else if x.plus == x.minus {
			return linkValue{offset: x.offset & (1<<from - 1)}
		}
	case ir.OpGEP:
		return u.evaluate(c.Args[0]).moved(u.constantOffset(c))
	case ir.OpAdd, ir.OpSub:
		x, y := u.evaluate(c.Args[0]), u.evaluate(c.Args[1])
		if c.ExprOp() == ir.OpSub {
			y = linkValue{y.minus, y.plus, -y.offset}
		}
		if (x.plus == nil || y.plus == nil) && (x.minus == nil || y.minus == nil) {
			return linkValue{cmp.Or(x.plus, y.plus), cmp.Or(x.minus, y.minus), x.offset + y.offset}
		}
	}
	u.refuse("the constant expression " + c.ExprOp().String() + " in an initialiser")
	return linkValue{}
}

func (u *unit) constantOffset(gep *ir.Value) (offset int64) {
	layout, t := u.module.Layout, ir.Array(0, gep.Elem)
	for _, arg := range gep.Args[1:] {
		if arg.Op != ir.OpInt {
			u.refuse("a symbolic index in an initialiser")
		}
		index := int(arg.Int64())
		offset, t = offset+int64(layout.Offset(t, index)), t.Element(index)
	}
	return offset
}
