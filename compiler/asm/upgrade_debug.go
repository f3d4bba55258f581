package asm

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

// oldDebugFields are fields that LLVM 7 and later no longer read.
var oldDebugFields = map[string][]string{
	"DICompileUnit":    {"subprograms"},
	"DISubprogram":     {"variables", "function"},
	"DIGlobalVariable": {"variable", "expr"},
	"DILocalVariable":  {"tag"},
}

// isOldDebugInfo reports whether a node belongs to debug information in a form from before LLVM 7.
func isOldDebugInfo(node *ir.Metadata) bool {
	return node.Form == ir.MDSpecial && slices.ContainsFunc(oldDebugFields[node.Text], func(field string) bool {
		return slices.Contains(node.Fields, field)
	})
}

// upgradeDebugInfo drops debug information of a form that LLVM 22 cannot read. LLVM upgrades none either.
func (p *parser) upgradeDebugInfo() {
	old := slices.ContainsFunc(p.nodes.entries, func(entry symbol[*ir.Metadata]) bool { return isOldDebugInfo(entry.value) })
	for _, named := range p.m.Metadata {
		old = old || named.Name == "llvm.dbg.cu" && len(named.Nodes) > 0 && named.Nodes[0].Form == ir.MDTuple
	}
	if old || p.someLocation != nil && p.someLocation.Form == ir.MDTuple {
		stripDebugInfo(p.m)
	}
}

func isDebugIntrinsic(g *ir.Global) bool {
	if g == nil || g.Func == nil {
		return false
	}
	kind, ok := strings.CutPrefix(g.Name, "llvm.dbg.")
	return ok && slices.Contains([]string{"value", "declare", "assign", "label", "addr"}, kind)
}

// stripDebugInfo removes all that leads to a special node.
func stripDebugInfo(m *ir.Module) {
	var reach specialReach
	plain := func(attached []ir.Attachment) []ir.Attachment {
		return slices.DeleteFunc(slices.Clone(attached), func(a ir.Attachment) bool { return a.Kind == "dbg" || reach.from(a.Node) })
	}
	for g := range m.All() {
		g.Attached = plain(g.Attached)
	}
	for f := range m.Definitions() {
		for v := range f.All() {
			v.SetRecords(nil)
			if v.SetAttached(plain(v.Attached())); v.Op == ir.OpCall && isDebugIntrinsic(v.Args[0].Global()) {
				v.Erase()
			}
		}
	}
	m.Metadata = slices.DeleteFunc(m.Metadata, func(named ir.NamedMetadata) bool {
		return strings.HasPrefix(named.Name, "llvm.dbg.") || slices.ContainsFunc(named.Nodes, reach.from)
	})
}

// specialReach remembers which tuples lead to a special node. In a cycle it may miss one, which is then kept.
type specialReach map[*ir.Metadata]bool

func (r *specialReach) from(md *ir.Metadata) bool { return r.within(md, MaxNesting) }

func (r *specialReach) within(md *ir.Metadata, depth int) bool {
	if md == nil || md.Form != ir.MDTuple || depth == 0 {
		return md != nil && md.Form == ir.MDSpecial
	}
	if *r == nil {
		*r = specialReach{}
	}
	if _, seen := (*r)[md]; !seen {
		(*r)[md] = false
		(*r)[md] = slices.ContainsFunc(md.Ops, func(op *ir.Metadata) bool { return r.within(op, depth-1) })
	}
	return (*r)[md]
}

// makeRecords turns each call of llvm.dbg.value and its kin into a debug record on the next instruction.
func (p *parser) makeRecords() {
	for f := range p.m.Definitions() {
		var records []ir.DebugRecord
		for v := range f.All() {
			records = append(records, v.Records()...)
			if v.Op != ir.OpCall || !isDebugIntrinsic(v.Args[0].Global()) {
				v.SetRecords(slices.Clip(records))
				records = nil
				continue
			}
			if record, ok := p.recordOf(v); ok {
				records = append(records, record)
			}
			v.SetRecords(nil)
			v.Erase()
		}
	}
}

func (p *parser) recordOf(call *ir.Value) (record ir.DebugRecord, ok bool) {
	record = ir.DebugRecord{Kind: strings.TrimPrefix(call.Args[0].Global().Name, "llvm.dbg."), Pos: call.Pos}
	args := call.CallArgs()
	if record.Kind == "value" && len(args) == 4 { // it had an offset before LLVM 6
		if !args[1].IsZero() {
			return record, false
		}
		args = slices.Concat(args[:1], args[2:])
	}
	for _, arg := range args {
		if arg.Op != ir.OpMetadata {
			p.failAt(call.Pos, "the operands of a debug intrinsic must be metadata")
		}
		record.Ops = append(record.Ops, arg.Metadata())
	}
	if len(record.Ops) > 1 && record.Ops[0].Form == ir.MDTuple && len(record.Ops[0].Ops) == 1 {
		record.Ops[0] = record.Ops[0].Ops[0] // before LLVM 3.6, a tuple wrapped the value
	}
	if record.Kind == "addr" && len(args) == 3 {
		expression := *record.Ops[2]
		expression.Ops = append(slices.Clone(expression.Ops), &ir.Metadata{Form: ir.MDLiteral, Text: "DW_OP_deref"})
		record.Kind, record.Ops[2] = "value", &expression
	}
	location := call.Meta("dbg")
	record.Ops = append(record.Ops, location)
	return record, location != nil // a record cannot be written without one
}
