package asm

// The files named upgrade hold all that the reader knows of older versions of LLVM.
// This one has the spellings that must be dealt with as they are read.

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

// legacy is what the parser tracks for the sake of older files.
type legacy struct {
	pointee       *ir.Type // what the last type read points at, if it was a typed pointer or a vector of them
	typedPointers bool
	someLocation  *ir.Metadata        // the !dbg of some instruction
	retired       map[*ir.Global]bool // declarations that an upgrade has replaced
	lifetimes     []oldLifetime
	statesTypes   bool // a load or getelementptr has stated its type, so the file is from LLVM 3.7 or later
	resultNamed   bool // the instruction at hand has a name
	removedExpr   bool // the file has a constant expression that LLVM 22 lacks
}

func oldSimpleType(word string) *ir.Type {
	if word == "x86_mmx" {
		return ir.Vector(1, ir.I64)
	}
	return nil
}

// typedPointer reads the `*` or `addrspace(N)*` after a type.
func (p *parser) typedPointer(pointee *ir.Type) *ir.Type {
	if pointee.IsVoid() || pointee == ir.Label || pointee == ir.MetadataType {
		p.fail("nothing can point at %s", pointee)
	}
	space := p.addressSpace(0)
	p.expect("*")
	p.pointee, p.typedPointers = pointee, true
	return ir.PtrIn(space)
}

// omittedType is the type that a load, getelementptr or alias left to its pointer before LLVM 3.7.
func (p *parser) omittedType() *ir.Type {
	if p.pointee == nil {
		p.expected("',' after the type")
	}
	return p.pointee
}

// statesCalleeType decides what a pointer to a function means as the type in a call.
// Before LLVM 3.7 it was the type of the callee; since then it is the type of the result.
func (p *parser) statesCalleeType(pointee *ir.Type, callee *ir.Value, params []*ir.Type) bool {
	if pointee == nil || pointee.Kind != ir.FuncKind || p.statesTypes || p.resultNamed && pointee.Elem.IsVoid() {
		return false
	}
	if g := callee.Global(); g != nil && g.Func != nil {
		return g.ValueType == pointee
	}
	if pointee.Variadic {
		params = params[:min(len(params), len(pointee.Fields))]
	}
	return slices.Equal(params, pointee.Fields)
}

// argumentAttrs is valueAttrs for a call. Since LLVM 14, an indirect operand of inline assembly states its type.
func (p *parser) argumentAttrs(callee *ir.Value, i int) ir.Attrs {
	pointee, attrs := p.pointee, p.valueAttrs()
	if callee.Op == ir.OpAsm && pointee != nil && !attrs.Has(ir.ElementType) {
		if indirect, _ := ir.AsmOperands(callee); i < len(indirect) && indirect[i] {
			attrs = append(attrs, ir.Attr{Name: ir.ElementType, Type: pointee})
		}
	}
	return attrs
}

// oldPersonality moves the personality from a landingpad, where it stood before LLVM 3.7, to the function.
func (p *parser) oldPersonality() {
	if p.accept("personality") {
		p.f.Personality = p.typedConstant()
	}
}

func (p *parser) oldScope() string { return p.acceptAny("singlethread") }

func (p *parser) skipOldEntity() bool {
	if !p.accept("deplibs") {
		return false
	}
	p.expect("=")
	p.expect("[")
	p.list("]", func() { p.text() })
	return true
}

func upgradeLinkage(word string) string {
	if word == "linker_private" || word == "linker_private_weak" {
		return string(ir.Private)
	}
	return word
}

func upgradeSelection(word string) string {
	return strings.Replace(word, "noduplicates", "nodeduplicate", 1)
}

func upgradeNodeName(name string) string {
	if name == "MDLocation" {
		return "DILocation"
	}
	return name
}

// oldMemoryAttrs are the function attributes that memory(...) replaced in LLVM 16.
var oldMemoryAttrs = []struct {
	name    ir.AttrName
	effects ir.MemoryEffects
}{
	{ir.ReadNone, 0},
	{ir.ReadOnly, ir.Everywhere(ir.Read)},
	{ir.WriteOnly, ir.Everywhere(ir.Write)},
	{"argmemonly", only(ir.ArgMem)},
	{"inaccessiblememonly", only(ir.InaccessibleMem)},
	{"inaccessiblemem_or_argmemonly", only(ir.ArgMem) | only(ir.InaccessibleMem)},
}

func only(l ir.Location) ir.MemoryEffects { return ir.MemoryEffects(0).With(l, ir.ReadWrite) }

// oldAttr reads an attribute that LLVM 22 no longer has, if there is one.
func (p *parser) oldAttr() (a ir.Attr, ok bool) {
	if p.accept("nocapture") {
		return ir.Attr{Name: ir.CapturesAttr}, true
	}
	for _, old := range oldMemoryAttrs {
		if p.accept(string(old.name)) {
			return ir.Attr{Name: old.name}, true
		}
	}
	return a, false
}

func upgradeFuncAttrs(attrs ir.Attrs) ir.Attrs {
	for _, old := range oldMemoryAttrs {
		if attrs.Has(old.name) {
			attrs = attrs.Without(old.name).With(ir.Attr{Name: ir.Memory, Int: uint64(attrs.MemoryEffects() & old.effects)})
		}
	}
	return attrs
}
