package verify

import (
	"strings"

	"misfold/compiler/ir"
)

// recordOperands says what follows the kind of each debug record: a value, written "", or a special node.
var recordOperands = map[string][]string{
	"value":         {"", "DILocalVariable", "DIExpression", "DILocation"},
	"declare":       {"", "DILocalVariable", "DIExpression", "DILocation"},
	"declare_value": {"", "DILocalVariable", "DIExpression", "DILocation"},
	"assign":        {"", "DILocalVariable", "DIExpression", "DIAssignID", "", "DIExpression", "DILocation"},
	"label":         {"DILabel", "DILocation"},
}

func (c *checker) debugRecord(at *ir.Value, record ir.DebugRecord) {
	c.at.Pos = record.Pos
	wanted := recordOperands[record.Kind]
	if wanted == nil || len(record.Ops) != len(wanted) {
		c.fail("there is no #dbg_%s with %d operands", record.Kind, len(record.Ops))
	}
	for i, op := range record.Ops {
		switch {
		case wanted[i] != "" && !isSpecial(op, wanted[i]):
			c.fail("operand %d of #dbg_%s must be a !%s", i, record.Kind, wanted[i])
		case wanted[i] == "" && !isLocation(op):
			c.fail("operand %d of #dbg_%s must be a value, a !DIArgList or !{}", i, record.Kind)
		}
	}
	c.visit(at)
}

func isLocation(md *ir.Metadata) bool {
	return md != nil && (md.Form == ir.MDValue || md.Form == ir.MDTuple && len(md.Ops) == 0) || isSpecial(md, "DIArgList")
}

// debugNode checks how the fields of a special node go together. LLVM drops faulty debug information
// with a warning, so this is only for nodes that outlive that: those which other named metadata lists.
func (c *checker) debugNode(node *ir.Metadata) {
	for i, field := range node.Fields {
		switch op := node.Ops[i]; {
		case op == nil:
		case field == "dwarfAddressSpace":
			c.requireTag(node, field, "pointer_type", "reference_type", "rvalue_reference_type")
		case isAny(field, "allocated", "associated", "dataLocation", "rank"):
			c.requireTag(node, field, "array_type")
		case field == "discriminator" && node.Text == "DICompositeType":
			c.requireTag(node, field, "variant_part")
		case field == "templateParams":
			c.require(op.Form == ir.MDTuple, "templateParams must be a tuple")
		case isAny(field, "count", "lowerBound", "upperBound", "stride") && strings.HasSuffix(node.Text, "Subrange"):
			c.require(op.Form == ir.MDLiteral || op.Int() != nil || isSpecial(op, "DIExpression") ||
				op.Form == ir.MDSpecial && strings.HasSuffix(op.Text, "Variable"),
				"the %s of a subrange must be a number, a variable or an expression", field)
			c.require(node.Field("count") == nil || node.Field("upperBound") == nil, "a subrange has a count or an upperBound")
		}
	}
	c.require(node.Text != "DIGenericSubrange" || node.Field("lowerBound") != nil && node.Field("stride") != nil,
		"a generic subrange needs a lowerBound and a stride")
}

func (c *checker) requireTag(node *ir.Metadata, field string, tags ...string) {
	if tag := node.Field("tag"); tag != nil {
		name, spelled := strings.CutPrefix(tag.Text, "DW_TAG_")
		c.require(!spelled || isAny(name, tags...), "%s does not apply to %s", field, tag.Text)
	}
}
