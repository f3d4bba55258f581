package asm

import "misfold/compiler/ir"

func (p *printer) metadataName(text string) {
	p.write("!")
	for i, c := range []byte(text) {
		if nameBytes[c] && (i > 0 || !digitBytes[c]) {
			p.out = append(p.out, c)
		} else {
			p.out = appendEscape(p.out, c)
		}
	}
}

func (p *printer) attachments(separator string, attached []ir.Attachment) {
	for _, a := range attached {
		p.write(separator)
		p.metadataName(a.Kind)
		p.write(" ")
		p.metadata(a.Node)
	}
}

func (p *printer) metadata(md *ir.Metadata) {
	switch {
	case md == nil:
		p.write("null")
	case md.Form == ir.MDString:
		p.write("!")
		p.quoted(md.Text)
	case md.Form == ir.MDLiteral:
		p.write(md.Text)
	case md.Form == ir.MDValue:
		p.typed(p.surviving(md.Value))
	case isInlineNode(md) && !md.Distinct:
		p.nodeBody(md)
	default:
		p.write("!")
		p.number(p.nodes.of(md))
	}
}

// surviving is a value that metadata holds, or its stand-in if the module has lost it.
func (p *printer) surviving(v *ir.Value) *ir.Value {
	if !v.IsConst() && (p.f == nil || !p.f.Holds(v)) {
		return ir.Poison(v.Type)
	}
	lost := false
	v.References(func(g *ir.Global) { lost = lost || g.ID >= len(p.globals) || p.globals[g.ID].global == nil })
	if lost {
		return ir.Zero(v.Type)
	}
	return v
}

func (p *printer) metadataList(ops []*ir.Metadata) {
	for i, op := range ops {
		p.comma(i)
		p.metadata(op)
	}
}

func (p *printer) nodeBody(node *ir.Metadata) {
	opener, closer := "!"+node.Text+"(", ")"
	switch {
	case node.Form == ir.MDTuple:
		opener, closer = "!{", "}"
	case node.Text == "":
		opener, closer = "{", "}"
	}
	p.write(opener)
	for i, op := range node.Ops {
		if p.comma(i); node.Fields != nil {
			p.write(node.Fields[i], ": ")
		}
		p.metadata(op)
	}
	p.write(closer)
}

func (p *printer) allMetadata() {
	p.f = nil
	p.paragraph()
	for _, named := range p.m.Metadata {
		p.metadataName(named.Name)
		p.write(" = !{")
		p.metadataList(named.Nodes)
		p.write("}\n")
	}
	p.paragraph()
	for i := 0; i < len(p.nodes.all); i++ { // a node may mention more of them
		node := p.nodes.all[i]
		p.write("!")
		p.number(i)
		if p.write(" = "); node.Distinct {
			p.keyword("distinct")
		}
		p.nodeBody(node)
		p.write("\n")
	}
}
