package asm

import (
	"math"
	"strconv"

	"misfold/compiler/ir"
)

// namedType is what a %name in a type stands for: a struct, or any type under another name.
type namedType struct {
	t, pointee *ir.Type
	length     int // of the other type, spelled out
}

func simpleType(word string) *ir.Type {
	switch word {
	case "ptr":
		return ir.Ptr
	case "void":
		return ir.Void
	case "half":
		return ir.Half
	case "bfloat":
		return ir.BFloat
	case "float":
		return ir.Float
	case "double":
		return ir.Double
	case "x86_fp80":
		return ir.X86FP80
	case "fp128":
		return ir.FP128
	case "ppc_fp128":
		return ir.PPCFP128
	case "label":
		return ir.Label
	case "metadata":
		return ir.MetadataType
	case "token":
		return ir.Token
	case "x86_amx":
		return ir.X86AMX
	}
	return oldSimpleType(word)
}

func isIntType(word string) bool {
	return len(word) > 1 && word[0] == 'i' && digitBytes.span(word, 1) == len(word)
}

func (p *parser) atType() bool {
	word := p.word()
	return p.tok.kind == localToken || isIntType(word) || simpleType(word) != nil ||
		word == "[" || word == "<" || word == "{" || word == "target"
}

// valueType reads a type that a value can have.
func (p *parser) valueType() *ir.Type {
	pos := p.tok.pos
	t := p.anyType()
	if t.IsVoid() || t.Kind == ir.FuncKind {
		p.failAt(pos, "no value can have the type %s", t)
	}
	return t
}

func (p *parser) anyType() *ir.Type {
	p.enter()
	defer p.leave()
	t := p.baseType()
	for p.tok.kind == wordToken {
		switch p.tok.text {
		case "*", "addrspace":
			t = p.typedPointer(t)
		case "(":
			t = p.signature(t)
			p.pointee = nil
		default:
			return t
		}
	}
	return t
}

func (p *parser) baseType() (t *ir.Type) {
	switch word := p.word(); {
	case isIntType(word):
		bits, err := strconv.Atoi(word[1:])
		if err != nil || bits < 1 || bits > ir.MaxIntBits {
			p.fail("an integer type must have from 1 to %d bits", ir.MaxIntBits)
		}
		p.next()
		t = ir.Int(bits)
	case p.accept("ptr"):
		t = ir.PtrIn(p.addressSpace(0))
		if p.is("*") {
			p.fail("ptr* is no type; write ptr")
		}
	case p.tok.kind == localToken:
		named := p.namedType(p.take(localToken)).value
		p.pointee = named.pointee
		p.expand(named.length)
		return named.t
	case p.atStruct():
		t = p.literalStruct()
	case p.accept("<"):
		return p.vectorType()
	case p.accept("["):
		t = p.arrayType()
	case p.accept("target"):
		t = p.targetType()
	default:
		if t = simpleType(word); t == nil {
			p.expected("a type")
		}
		p.next()
	}
	p.pointee = nil
	return t
}

func (p *parser) addressSpace(otherwise int) (space int) {
	if !p.accept("addrspace") {
		return otherwise
	}
	p.expect("(")
	if p.tok.kind != stringToken {
		space = int(p.unsigned(1<<24 - 1))
	} else {
		switch l := p.m.Layout; p.text() {
		case "A":
			space = l.AllocaSpace
		case "G":
			space = l.GlobalSpace
		case "P":
			space = l.ProgramSpace
		default:
			p.fail(`a symbolic address space is "A", "G" or "P"`)
		}
	}
	p.expect(")")
	return space
}

func (p *parser) namedType(name token) *symbol[*namedType] {
	entry, isNew := p.types.mention(name)
	if isNew {
		entry.value = &namedType{t: ir.NewStruct(name.givenName())}
	}
	return entry
}

func (p *parser) atStruct() bool { return p.is("{") || p.is("<") && p.peek().text == "{" }

func (p *parser) structBody() (fields []*ir.Type, packed bool) {
	packed = p.accept("<")
	p.expect("{")
	p.list("}", func() { fields = append(fields, p.memberType()) })
	if packed {
		p.expect(">")
	}
	return fields, packed
}

func (p *parser) literalStruct() *ir.Type { return structOf(p.structBody()) }

func structOf(fields []*ir.Type, packed bool) *ir.Type {
	if packed {
		return ir.PackedStruct(fields...)
	}
	return ir.Struct(fields...)
}

func (p *parser) memberType() *ir.Type {
	pos := p.tok.pos
	t := p.valueType()
	if t == ir.Label || t == ir.MetadataType || t == ir.Token {
		p.failAt(pos, "an aggregate cannot hold %s", t)
	}
	return t
}

func (p *parser) arrayType() *ir.Type {
	n := p.unsigned(math.MaxInt64)
	p.expect("x")
	elem := p.memberType()
	if elem == ir.X86AMX {
		p.fail("an array cannot hold %s", elem)
	}
	p.expect("]")
	return ir.Array(int(n), elem)
}

func (p *parser) vectorType() *ir.Type {
	pos, build := p.tok.pos, ir.Vector
	if p.accept("vscale") {
		p.expect("x")
		build = ir.ScalableVector
	}
	lanes := p.unsigned(MaxLanes)
	p.expect("x")
	elem := p.anyType()
	switch {
	case lanes == 0:
		p.failAt(pos, "a vector needs at least one lane")
	case !elem.IsInt() && !elem.IsFloat() && !elem.IsPtr() && (elem.Kind != ir.TargetKind || elem == ir.X86AMX):
		p.failAt(pos, "a vector cannot hold %s", elem)
	}
	p.expect(">")
	return build(int(lanes), elem)
}

func (p *parser) targetType() *ir.Type {
	p.expect("(")
	name := p.text()
	var params []*ir.Type
	var numbers []int
	for p.accept(",") {
		if p.tok.kind == intToken || numbers != nil {
			numbers = append(numbers, p.index())
		} else {
			params = append(params, p.anyType())
		}
	}
	p.expect(")")
	return ir.TargetType(name, params, numbers)
}

func (p *parser) signature(result *ir.Type) *ir.Type {
	p.requireResultType(result)
	var params []*ir.Type
	variadic := p.parameterList(func() { params = append(params, p.valueType()) })
	return ir.Signature(result, params, variadic)
}

func (p *parser) requireResultType(t *ir.Type) {
	if t.Kind == ir.FuncKind || t == ir.Label || t == ir.MetadataType {
		p.fail("a function cannot return %s", t)
	}
}

// parameterList reads (item, item, ...) and reports whether it ends in the dots.
func (p *parser) parameterList(item func()) (variadic bool) {
	p.expect("(")
	p.list(")", func() {
		if variadic {
			p.fail("nothing can follow '...'")
		}
		if variadic = p.accept("..."); !variadic {
			item()
		}
	})
	return variadic
}

func (p *parser) typeDefinition() {
	name := p.take(localToken)
	p.expect("=")
	p.expect("type")
	start := p.tok.start + p.expanded
	switch {
	case p.accept("opaque"):
		p.namedType(name).define(&p.lexer, "type %", name)
	case p.atStruct():
		fields, packed := p.structBody()
		if p.is("*") {
			p.defineTypeAlias(name, p.typedPointer(structOf(fields, packed)), start)
			return
		}
		entry := p.namedType(name)
		entry.define(&p.lexer, "type %", name)
		entry.value.t.SetBody(fields, packed)
	default:
		p.defineTypeAlias(name, p.anyType(), start)
	}
}

func (p *parser) defineTypeAlias(name token, t *ir.Type, start int) {
	entry, isNew := p.types.mention(name)
	entry.define(&p.lexer, "type %", name)
	if !isNew {
		p.failAt(name.pos, "only a struct type can be used before its definition")
	}
	entry.value = &namedType{t, p.pointee, p.lastEnd + p.expanded - start}
}

// requireFiniteTypes rejects a struct that contains itself, or that nests too deeply by way of names.
func (p *parser) requireFiniteTypes() {
	heights := map[*ir.Type]int{}
	var height func(t *ir.Type, depth int, name token) int
	height = func(t *ir.Type, depth int, name token) int {
		if t.Elem == nil && len(t.Fields) == 0 {
			return 0
		}
		h := heights[t]
		if depth+h > MaxNesting {
			p.failAt(name.pos, "type %%%s contains itself, or nests over the limit of %d levels", name.text, MaxNesting)
		}
		if h == 0 {
			if t.Elem != nil {
				h = height(t.Elem, depth+1, name)
			}
			for _, field := range t.Fields {
				h = max(h, height(field, depth+1, name))
			}
			h++
			heights[t] = h
		}
		return h
	}
	for _, entry := range p.types.entries {
		height(entry.value.t, 0, entry.first)
	}
}
