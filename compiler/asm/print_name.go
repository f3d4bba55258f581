package asm

import (
	"slices"
	"strconv"

	"misfold/compiler/ir"
)

// name is a spelling, or if that is empty a number.
type name struct {
	text   string
	number int
}

// namer hands out names that are unique in one namespace.
type namer struct {
	taken  map[string]int // how many suffixes each name has used up
	number int
}

func (n *namer) name(wanted string) name {
	if wanted == "" {
		n.number++
		return name{number: n.number - 1}
	}
	if n.taken == nil {
		n.taken = map[string]int{}
	}
	text := wanted
	for _, clash := n.taken[text]; clash; _, clash = n.taken[text] {
		n.taken[wanted]++
		text = wanted + "." + strconv.Itoa(n.taken[wanted])
	}
	n.taken[text] = 0
	return name{text: identifier(text)}
}

// identifier quotes a name that needs it.
func identifier(text string) string {
	if text != "" && !digitBytes[text[0]] && text[0] != '$' && nameBytes.span(text, 0) == len(text) {
		return text
	}
	return string(appendQuoted(nil, text))
}

type names struct {
	globals        []globalName // by ID
	f              *ir.Func
	values, blocks []name // of f, by ID
	foreignBlocks  map[*ir.Func][]name
	structNames    []name
	structNamer    namer
}

type globalName struct {
	name
	global     *ir.Global
	undeclared bool
}

func (n *names) nameGlobals(m *ir.Module) {
	n.globals = make([]globalName, m.NumGlobals())
	var unnamed namer
	for g := range m.All() {
		if g.Name == "" {
			n.globals[g.ID] = globalName{name: unnamed.name(""), global: g}
		} else {
			n.globals[g.ID] = globalName{name: name{text: identifier(g.Name)}, global: g}
		}
	}
}

func (n *names) nameLocals(f *ir.Func) {
	n.f = f
	n.values = slices.Grow(n.values[:0], f.NumValues())[:f.NumValues()]
	n.blocks = slices.Grow(n.blocks[:0], f.NumBlocks())[:f.NumBlocks()]
	var locals namer
	for _, param := range f.Params {
		n.values[param.ID] = locals.name(param.Name)
	}
	for _, b := range f.Blocks {
		n.blocks[b.ID] = locals.name(b.Name)
		for v := range b.All() {
			if !v.Type.IsVoid() {
				n.values[v.ID] = locals.name(v.Name)
			}
		}
	}
}

// blockName also knows the blocks of other functions, which a blockaddress may name.
func (n *names) blockName(b *ir.Block) name {
	switch {
	case b.Func == nil:
		return name{text: "<erased>"}
	case b.Func == n.f:
		return n.blocks[b.ID]
	case n.foreignBlocks == nil:
		n.foreignBlocks = map[*ir.Func][]name{}
	}
	if n.foreignBlocks[b.Func] == nil {
		var other names
		other.nameLocals(b.Func)
		n.foreignBlocks[b.Func] = other.blocks
	}
	return n.foreignBlocks[b.Func][b.ID]
}

// valueName copes with a value that is in no function, so that broken IR can be shown.
func (n *names) valueName(v *ir.Value) name {
	switch {
	case n.f != nil && n.f.Holds(v):
		return n.values[v.ID]
	case v.Op == ir.OpInvalid:
		return name{text: "<erased>"}
	case v.Name != "":
		return name{text: identifier(v.Name)}
	}
	return name{number: v.ID}
}

func (p *printer) localName(n name) {
	if n.text == "" {
		p.number(n.number)
	} else {
		p.write(n.text)
	}
}

func (p *printer) reference(sigil string, n name) {
	p.write(sigil)
	p.localName(n)
}

func (p *printer) structName(t *ir.Type) {
	i := p.structs.of(t)
	if i == len(p.structNames) {
		p.structNames = append(p.structNames, p.structNamer.name(t.Name))
	}
	p.reference("%", p.structNames[i])
}
