package asm

import "misfold/compiler/ir"

func (p *parser) numberedNode() *symbol[*ir.Metadata] {
	name := p.take(intToken)
	name.numbered = true
	p.numberOf(name)
	entry, isNew := p.nodes.mention(name)
	if isNew {
		entry.value = new(ir.Metadata)
	}
	return entry
}

func (p *parser) nodeDefinition() {
	name := p.tok
	entry := p.numberedNode()
	entry.define(&p.lexer, "!", name)
	node := entry.value
	p.expect("=")
	p.accept("metadata") // before LLVM 3.6, metadata was a value with a type
	distinct := p.accept("distinct")
	if p.tok.kind == metadataToken {
		*node = *p.specialNode()
	} else {
		p.expect("!")
		*node = *p.tuple()
	}
	if node.Distinct = distinct; node.Text == "DIArgList" {
		p.failAt(name.pos, "a DIArgList cannot stand outside a function")
	}
}

func (p *parser) namedMetadata() {
	name := p.take(metadataToken).text
	p.expect("=")
	p.expect("!")
	p.expect("{")
	var nodes []*ir.Metadata
	p.list("}", func() { nodes = append(nodes, p.node()) })
	p.m.Metadata = append(p.m.Metadata, ir.NamedMetadata{Name: name, Nodes: nodes})
}

// node reads a tuple, a special node, or the number of either.
func (p *parser) node() *ir.Metadata {
	if p.tok.kind == metadataToken {
		return p.specialNode()
	}
	if p.expect("!"); p.is("{") {
		return p.tuple()
	}
	return p.numberedNode().value
}

// metadata reads a node or a leaf.
func (p *parser) metadata() *ir.Metadata {
	p.enter()
	defer p.leave()
	pos := p.tok.pos
	p.accept("metadata")
	switch {
	case p.is("!") && p.byteAt(p.at) == '"':
		p.next()
		return &ir.Metadata{Form: ir.MDString, Pos: pos, Text: p.text()}
	case p.is("!") || p.tok.kind == metadataToken:
		return p.node()
	}
	leaf := &ir.Metadata{Form: ir.MDValue, Pos: pos, Value: p.typedValue()}
	if leaf.Value.Op == ir.OpInvalid {
		p.forwardLeaves = append(p.forwardLeaves, leaf)
	}
	return leaf
}

func (p *parser) metadataOrNull() *ir.Metadata {
	if p.accept("null") {
		return nil
	}
	return p.metadata()
}

func (p *parser) tuple() *ir.Metadata {
	node := &ir.Metadata{Pos: p.tok.pos}
	defer p.allowLocals(p.typedPointers)() // before LLVM 3.6, a tuple wrapped a local
	p.expect("{")
	p.list("}", func() { node.Ops = append(node.Ops, p.metadataOrNull()) })
	return node
}

// allowLocals hides the function's locals, if need be, until restore is called.
func (p *parser) allowLocals(allowed bool) (restore func()) {
	f := p.f
	if !allowed {
		p.f = nil
	}
	return func() { p.f = f }
}

func (p *parser) attachment() ir.Attachment {
	defer p.allowLocals(false)()
	return ir.Attachment{Kind: p.take(metadataToken).text, Node: p.node()}
}

// attachments reads those of a function, which have no commas between them.
func (p *parser) attachments() (attached []ir.Attachment) {
	for p.tok.kind == metadataToken {
		attached = append(attached, p.attachment())
	}
	return attached
}
