package asm

import (
	"cmp"
	"slices"

	"misfold/compiler/ir"
)

// body is the state of the function being read.
type body struct {
	f             *ir.Func
	locals        symbols[local]
	nextLocal     int // the lowest number that an unnamed value or block may take
	blocks        []*ir.Block
	forward       bool           // some value was used before its definition
	forwardLeaves []*ir.Metadata // metadata that holds such a value
	scratch       []*ir.Value    // backs the operands of the instruction at hand
}

// local is a value or a block; they share one namespace.
// A value that is not defined yet is an OpInvalid, whose Next later points at the definition.
type local struct {
	value *ir.Value
	block *ir.Block
}

func (p *parser) funcDefinition() {
	f := p.funcHeader(true)
	f.Attached = p.attachments()
	p.f = f
	p.expect("{")
	var labels []token
	for len(labels) == 0 || !p.accept("}") {
		if len(labels) == 0 || !p.skipUseListOrder() {
			labels = append(labels, p.block())
		}
	}
	p.locals.requireDefined(&p.lexer, "value %")
	p.resolveLocals()
	copy(f.Blocks, p.blocks) // from the order of first mention to that of the text
	f.Renumber()
	p.labels[f.Global] = labels

	p.locals.reset()
	p.f, p.blocks, p.forward, p.forwardLeaves = nil, p.blocks[:0], false, nil
}

func (p *parser) resolveLocals() {
	for _, leaf := range p.forwardLeaves {
		leaf.Value = leaf.Value.Next
	}
	if !p.forward {
		return
	}
	for v := range p.f.All() {
		for i, arg := range v.Args {
			if arg.Op == ir.OpInvalid {
				arg.Users = nil // spares SetArg the search
				v.SetArg(i, arg.Next)
			}
		}
	}
}

func (p *parser) block() (label token) {
	if label.pos = p.tok.pos; p.tok.kind == labelToken {
		label = p.take(labelToken)
	}
	label = p.claimNumber(label, &p.nextLocal)
	entry := p.blockNamed(label)
	entry.define(&p.lexer, "%", label)
	b := entry.value.block
	b.Pos = label.pos
	p.blocks = append(p.blocks, b)
	for b.Terminator() == nil {
		p.statement(b)
	}
	return label
}

// statement reads an instruction, with the debug records before it and the attachments after it.
func (p *parser) statement(b *ir.Block) {
	var records []ir.DebugRecord
	for p.tok.kind == hashToken {
		records = append(records, p.debugRecord())
	}
	name := token{pos: p.tok.pos}
	if p.tok.kind == localToken {
		name = p.take(localToken)
		p.expect("=")
	}
	p.resultNamed = name.kind == localToken
	v := p.instruction()
	v.Pos = name.pos
	var attached []ir.Attachment
	for p.accept(",") {
		a := p.attachment()
		attached = append(slices.DeleteFunc(attached, func(old ir.Attachment) bool { return old.Kind == a.Kind }), a)
		if len(attached) > maxFields {
			p.fail("an instruction has over %d attachments", maxFields)
		}
	}
	v.SetAttached(attached)
	p.someLocation = cmp.Or(p.someLocation, v.Meta("dbg"))
	v.SetRecords(records)
	b.Append(v)
	if !v.Type.IsVoid() {
		p.defineLocal(p.claimNumber(name, &p.nextLocal), v)
	} else if p.resultNamed {
		p.failAt(name.pos, "an instruction with no result cannot have a name")
	}
}

func (p *parser) defineLocal(name token, v *ir.Value) {
	entry, isNew := p.locals.mention(name)
	entry.define(&p.lexer, "%", name)
	if !isNew {
		if t := entry.value.typeOf(); t != v.Type {
			p.failAt(entry.first.pos, "%%%s has the type %s, not %s", name.text, v.Type, t)
		}
		entry.value.value.Next = v
	}
	entry.value.value, v.Name = v, name.givenName()
}

func (l local) typeOf() *ir.Type {
	if l.block != nil {
		return ir.Label
	}
	return l.value.Type
}

func (p *parser) blockNamed(name token) *symbol[local] {
	entry, isNew := p.locals.mention(name)
	if isNew {
		entry.value.block = p.f.NewBlock(name.givenName())
	} else if entry.value.block == nil {
		p.failAt(name.pos, "%%%s is a value, not a block", name.text)
	}
	return entry
}

func (p *parser) blockName() *ir.Block { return p.blockNamed(p.take(localToken)).value.block }

func (p *parser) label() *ir.Block {
	p.expect("label")
	return p.blockName()
}

func (p *parser) typedValue() *ir.Value { return p.value(p.valueType()) }

func (p *parser) value(t *ir.Type) *ir.Value {
	switch {
	case t == ir.Label:
		p.fail("a label cannot be used as a value")
	case p.tok.kind != localToken || p.f == nil:
		return p.constant(t)
	}
	name := p.take(localToken)
	entry, isNew := p.locals.mention(name)
	if isNew {
		entry.value.value, p.forward = &ir.Value{Type: t}, true
	} else if actual := entry.value.typeOf(); actual != t {
		p.failAt(name.pos, "%%%s has the type %s, not %s", name.text, actual, t)
	}
	return entry.value.value
}
