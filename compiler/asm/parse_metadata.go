package asm

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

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
	p.expect("{")
	p.list("}", func() { node.Ops = append(node.Ops, p.metadataOrNull()) })
	return node
}

// specialNode reads any !DIxxx(...) by its form alone, so the fields of every version are kept.
func (p *parser) specialNode() *ir.Metadata {
	name := p.take(metadataToken)
	node := &ir.Metadata{Form: ir.MDSpecial, Pos: name.pos, Text: upgradeNodeName(name.text)}
	if !strings.Contains(node.Text, "DI") {
		p.failAt(name.pos, "!%s is no kind of metadata node", name.text)
	}
	p.expect("(")
	p.list(")", func() {
		if !isInlineNode(node) {
			field := p.take(labelToken)
			if len(node.Fields) > maxFields || slices.Contains(node.Fields, field.text) {
				p.failAt(field.pos, "the field %s is given twice, or is one too many", field.text)
			}
			node.Fields = append(node.Fields, field.text)
		}
		node.Ops = append(node.Ops, p.fieldValue())
	})
	return node
}

const maxFields = 100

// isInlineNode reports whether a node has operands without names, and is spelled out wherever it is used.
func isInlineNode(node *ir.Metadata) bool {
	return node.Form == ir.MDSpecial && (node.Text == "DIExpression" || node.Text == "DIArgList" || node.Text == "")
}

func (p *parser) fieldValue() *ir.Metadata {
	if p.is("{") && p.f == nil {
		list := p.tuple()
		list.Form = ir.MDSpecial
		return list
	}
	if p.is("null") || p.is("!") || p.tok.kind == metadataToken || p.atType() {
		return p.metadataOrNull()
	}
	first := p.tok
	for more := true; more; more = p.accept("|") {
		if p.tok.kind != intToken && p.tok.kind != stringToken && len(p.word()) < 2 {
			p.expected("the value of a field")
		}
		p.next()
	}
	return &ir.Metadata{Form: ir.MDLiteral, Pos: first.pos, Text: p.since(first.start)}
}

func (p *parser) attachment() ir.Attachment {
	return ir.Attachment{Kind: p.take(metadataToken).text, Node: p.node()}
}

// attachments reads those of a function, which have no commas between them.
func (p *parser) attachments() (attached []ir.Attachment) {
	for p.tok.kind == metadataToken {
		attached = append(attached, p.attachment())
	}
	return attached
}

func (p *parser) debugRecord() ir.DebugRecord {
	name := p.take(hashToken)
	kind, ok := strings.CutPrefix(name.text, "dbg_")
	if !ok {
		p.failAt(name.pos, "#%s is no debug record", name.text)
	}
	record := ir.DebugRecord{Kind: kind, Pos: name.pos}
	p.expect("(")
	p.list(")", func() { record.Ops = append(record.Ops, p.metadata()) })
	return record
}
