package asm

import (
	"slices"
	"strconv"
	"strings"

	"misfold/compiler/ir"
)

// Print gives a module as the text of LLVM 22.
func Print(m *ir.Module) []byte {
	p := newPrinter(m, Newest)
	// LLVM gives such a module its triple's layout, so the alignments that ours implied could be wrong.
	p.omitImplied = m.Triple != "" && m.Layout.Text == ""
	for _, f := range m.Funcs {
		if f.CalledAs != "" && !isDeclared(m, f.CalledAs) {
			p.globals[f.ID].text, p.globals[f.ID].undeclared = identifier(f.CalledAs), true
		}
	}
	return p.module()
}

func isDeclared(m *ir.Module, name string) bool {
	g := m.Lookup(name)
	return g != nil && (g.Func == nil || g.Func.CalledAs == "")
}

// FormatValue spells a value with its type, such as `i32 %x`, under the name that Print gives it.
func FormatValue(v *ir.Value) string { return format(v, (*printer).typed) }

// FormatOperand is FormatValue without the type.
func FormatOperand(v *ir.Value) string { return format(v, (*printer).operand) }

// FormatInstr spells an instruction as Print does, without indentation or attached metadata.
func FormatInstr(v *ir.Value) string { return format(v, (*printer).instruction) }

// format takes time in proportion to the size of the value's function.
func format(v *ir.Value, print func(*printer, *ir.Value)) string {
	p := newPrinter(nil, Newest)
	if f := owner(v); f != nil {
		p = newPrinter(f.Module, Newest)
		p.nameLocals(f)
	}
	print(p, v)
	return string(p.out)
}

func owner(v *ir.Value) *ir.Func {
	if v.Op == ir.OpParam && len(v.Users) > 0 {
		v = v.Users[0]
	}
	if v.Block == nil {
		return nil
	}
	return v.Block.Func
}

// printer writes the globals first, and so learns which structs, comdats, groups and nodes the module needs.
type printer struct {
	out         []byte
	m           *ir.Module // nil while a lone value is printed
	major       int
	omitImplied bool

	names
	structs numbering[*ir.Type]
	comdats numbering[*ir.Comdat]
	groups  numbering[string]
	nodes   numbering[*ir.Metadata]
}

func newPrinter(m *ir.Module, major int) *printer {
	p := &printer{m: m, major: major}
	if m != nil {
		p.nameGlobals(m)
	}
	return p
}

// numbering counts things in the order of their first mention.
type numbering[T comparable] struct {
	all   []T
	index map[T]int
}

func (n *numbering[T]) of(item T) int {
	i, known := n.index[item]
	if !known {
		if n.index == nil {
			n.index = map[T]int{}
		}
		i = len(n.all)
		n.index[item], n.all = i, append(n.all, item)
	}
	return i
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out = append(p.out, text...)
	}
}

func (p *printer) number(n int) { p.out = strconv.AppendInt(p.out, int64(n), 10) }

func (p *printer) unsigned(n uint64) { p.out = strconv.AppendUint(p.out, n, 10) }

func (p *printer) quoted(text string) { p.out = appendQuoted(p.out, text) }

// keyword writes a word and a space, unless the word is empty.
func (p *printer) keyword(word string) {
	if word != "" {
		p.write(word, " ")
	}
}

// comma stands before every item of a list but the first.
func (p *printer) comma(i int) {
	if i > 0 {
		p.write(", ")
	}
}

// paragraph leaves an empty line, unless there is one already or nothing came before.
func (p *printer) paragraph() {
	if n := len(p.out); n > 1 && p.out[n-2] != '\n' {
		p.write("\n")
	}
}

// capture gives what print writes, and takes it back.
func (p *printer) capture(print func()) string {
	start := len(p.out)
	print()
	text := string(p.out[start:])
	p.out = p.out[:start]
	return text
}

func (p *printer) module() []byte {
	p.out = make([]byte, 0, 1024+48*p.m.Size())
	for _, g := range p.m.Globals {
		p.global(g)
	}
	for _, f := range p.m.Funcs {
		if !p.globals[f.ID].undeclared {
			p.paragraph()
			p.function(f)
		}
	}
	p.paragraph()
	for i, group := range p.groups.all {
		p.write("attributes #", strconv.Itoa(i), " = {", group, " }\n")
	}
	p.allMetadata()
	if n := len(p.out); n > 1 && p.out[n-2] == '\n' {
		p.out = p.out[:n-1]
	}
	rest := p.out
	p.out = nil
	p.preamble()
	return slices.Insert(rest, 0, p.out...)
}

func (p *printer) preamble() {
	line := func(start, text string) {
		p.write(start)
		p.quoted(text)
		p.write("\n")
	}
	if p.m.SourceName != "" {
		line("source_filename = ", p.m.SourceName)
	}
	if p.m.Layout.Text != "" {
		line("target datalayout = ", p.m.Layout.Text)
	}
	if p.m.Triple != "" {
		line("target triple = ", p.m.Triple)
	}
	p.paragraph()
	for _, text := range p.m.Asm {
		line("module asm ", text)
	}
	p.paragraph()
	for i := 0; i < len(p.structs.all); i++ { // a body may mention more of them
		p.structDefinition(p.structs.all[i])
	}
	p.paragraph()
	written := map[string]bool{}
	for _, c := range p.comdats.all {
		if !written[c.Name] {
			written[c.Name] = true
			p.write("$", identifier(c.Name), " = comdat ", c.Selection, "\n")
		}
	}
	p.paragraph()
}

func (p *printer) linkage(g *ir.Global) {
	p.keyword(string(g.Linkage))
	if g.DSOLocal {
		p.keyword("dso_local")
	}
	p.keyword(g.Visibility)
	p.keyword(g.DLLStorage)
}

func (p *printer) global(g *ir.Global) {
	p.operand(g.Ref)
	p.write(" = ")
	if g.Init == nil && g.Linkage == ir.External {
		p.keyword("external")
	}
	p.linkage(g)
	p.keyword(g.ThreadLocal)
	p.keyword(g.UnnamedAddr)
	if g.Kind == ir.Variable {
		p.variable(g)
	} else {
		p.aliasee(g)
	}
	p.placement(g, ", ")
	p.property(", ", "code_model", g.CodeModel)
	for _, word := range g.Sanitizers {
		p.write(", ", word)
	}
	p.attachments(", ", g.Attached)
	p.funcAttrs(g.Attrs.Func)
	p.write("\n")
}

func (p *printer) variable(g *ir.Global) {
	if space := g.Ref.Type.AddrSpace; space != 0 {
		p.keyword(addressSpace(space))
	}
	if g.ExternallyInitialized {
		p.keyword("externally_initialized")
	}
	if g.Constant {
		p.keyword("constant")
	} else {
		p.keyword("global")
	}
	if p.typeName(g.ValueType); g.Init != nil {
		p.write(" ")
		p.operand(g.Init)
	}
}

func (p *printer) aliasee(g *ir.Global) {
	if g.Kind == ir.Alias {
		p.keyword("alias")
	} else {
		p.keyword("ifunc")
	}
	p.typeName(g.ValueType)
	p.write(", ")
	switch g.Init.ExprOp() {
	case ir.OpBitCast, ir.OpGEP, ir.OpAddrSpaceCast, ir.OpIntToPtr:
		p.operand(g.Init)
	default:
		p.typed(g.Init)
	}
}

func addressSpace(n int) string { return "addrspace(" + strconv.Itoa(n) + ")" }

func (p *printer) property(separator, word, text string) {
	if text != "" {
		p.write(separator, word, " ")
		p.quoted(text)
	}
}

func (p *printer) placement(g *ir.Global, separator string) {
	p.property(separator, "section", g.Section)
	p.property(separator, "partition", g.Partition)
	if c := g.Comdat; c != nil {
		p.comdats.of(c)
		if p.write(separator, "comdat"); c.Name != g.Name {
			p.write("($", identifier(c.Name), ")")
		}
	}
	if g.Align != 0 {
		p.write(separator, "align ")
		p.unsigned(g.Align)
	}
}

func (p *printer) function(f *ir.Func) {
	if f.IsDeclaration() {
		p.write("declare")
		p.attachments(" ", f.Attached)
		p.header(f)
		p.write("\n")
		return
	}
	p.nameLocals(f)
	p.write("define")
	p.header(f)
	p.attachments(" ", f.Attached)
	p.write(" {\n")
	for i, b := range f.Blocks {
		if i > 0 {
			p.write("\n")
		}
		if i > 0 || b.Name != "" {
			p.localName(p.blocks[b.ID])
			p.write(":\n")
		}
		for v := range b.All() {
			p.statement(v)
		}
	}
	p.write("}\n")
}

func (p *printer) header(f *ir.Func) {
	p.write(" ")
	p.linkage(f.Global)
	p.keyword(f.CallConv)
	p.resultAttrs(f.Attrs.Ret)
	p.typeName(f.Result())
	p.write(" ")
	p.operand(f.Ref)
	p.write("(")
	for i, param := range f.Params {
		p.comma(i)
		p.typeName(param.Type)
		p.attrs(f.Attrs.Param(i))
		if !f.IsDeclaration() {
			p.write(" ")
			p.operand(param)
		}
	}
	p.closeParameters(len(f.Params), f.ValueType.Variadic)
	if f.UnnamedAddr != "" {
		p.write(" ", f.UnnamedAddr)
	}
	p.codeSpace(f.Ref.Type, " ", "")
	p.funcAttrs(f.Attrs.Func)
	p.placement(f.Global, " ")
	p.property(" ", "gc", f.GC)
	for i, c := range []*ir.Value{f.Prefix, f.Prologue, f.Personality} {
		if c != nil {
			p.write([]string{" prefix ", " prologue ", " personality "}[i])
			p.typed(c)
		}
	}
}

// codeSpace writes the address space of a function or a callee, unless it goes without saying.
func (p *printer) codeSpace(t *ir.Type, before, after string) {
	if t.AddrSpace != 0 || p.m != nil && p.m.Layout.ProgramSpace != 0 {
		p.write(before, addressSpace(t.AddrSpace), after)
	}
}

func (p *printer) closeParameters(count int, variadic bool) {
	if variadic {
		p.comma(count)
		p.write("...")
	}
	p.write(")")
}

const upperHex = "0123456789ABCDEF"

func appendEscape(out []byte, c byte) []byte {
	return append(out, '\\', upperHex[c>>4], upperHex[c&15])
}

func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || strings.IndexByte(`"\`, c) >= 0 {
			out = appendEscape(out, c)
		} else {
			out = append(out, c)
		}
	}
	return append(out, '"')
}
