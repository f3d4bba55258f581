package asm

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"misfold/compiler/ir"
)

// requiredFields lists those that each special node has needed in every version since LLVM 7.
var requiredFields = map[string][]string{
	"DILocation":                 {"scope"},
	"DICompileUnit":              {"file"},
	"DIFile":                     {"filename", "directory"},
	"DIDerivedType":              {"tag", "baseType"},
	"DICompositeType":            {"tag"},
	"DISubroutineType":           {"types"},
	"DIEnumerator":               {"name", "value"},
	"DILexicalBlock":             {"scope"},
	"DILexicalBlockFile":         {"scope", "discriminator"},
	"DINamespace":                {"scope"},
	"DIModule":                   {"scope", "name"},
	"DITemplateTypeParameter":    {"type"},
	"DITemplateValueParameter":   {"value"},
	"DIGlobalVariableExpression": {"var"},
	"DILocalVariable":            {"scope"},
	"DILabel":                    {"scope", "name"},
	"DIImportedEntity":           {"tag", "scope"},
	"GenericDINode":              {"tag"},
}

// fieldLimits has the greatest number that a field can hold, whichever node it is in.
var fieldLimits = map[string]uint64{
	"line": math.MaxUint32, "tag": math.MaxUint16, "arg": math.MaxUint16, "language": math.MaxUint16,
	"emissionKind": 3, "count": math.MaxInt64, "lowerBound": math.MaxInt64, "upperBound": math.MaxInt64,
}

// specialNode reads any !DIxxx(...) by its form, so the fields of every version are kept.
func (p *parser) specialNode() *ir.Metadata {
	name := p.take(metadataToken)
	node := &ir.Metadata{Form: ir.MDSpecial, Pos: name.pos, Text: upgradeNodeName(name.text)}
	if !strings.Contains(node.Text, "DI") {
		p.failAt(name.pos, "!%s is no kind of metadata node", name.text)
	}
	var fields [24]string
	var ops [24]*ir.Metadata
	names, values := fields[:0], ops[:0]
	p.expect("(")
	p.list(")", func() {
		field := ""
		if !isInlineNode(node) {
			if field = p.tok.text; len(names) > maxFields || slices.Contains(names, field) {
				p.fail("the field %s is given twice, or is one too many", field)
			}
			names = append(names, p.take(labelToken).text)
		}
		p.requireInRange(node.Text, field)
		values = append(values, p.fieldValue())
	})
	node.Fields, node.Ops = append(node.Fields, names...), append(node.Ops, values...)
	for _, field := range requiredFields[node.Text] {
		if !slices.Contains(names, field) {
			p.failAt(name.pos, "!%s needs the field %s", node.Text, field)
		}
	}
	return node
}

const maxFields = 100

func (p *parser) requireInRange(node, field string) {
	if p.tok.kind != intToken || !digitBytes[p.tok.text[0]] {
		return
	}
	limit, limited := fieldLimits[field]
	switch {
	case node == "DIExpression":
		limit = math.MaxUint64
	case node == "DILocation" && field == "column":
		limit = math.MaxUint16
	case !limited:
		return
	}
	if n, err := strconv.ParseUint(p.tok.text, 10, 64); err != nil || n > limit {
		p.fail("this number is over the limit of %d", limit)
	}
}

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
		if p.tok.kind != intToken && p.tok.kind != stringToken && !keywordBytes[p.byteAt(p.tok.start)] {
			p.expected("the value of a field")
		}
		p.next()
	}
	return &ir.Metadata{Form: ir.MDLiteral, Pos: first.pos, Text: p.since(first.start)}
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
