package asm

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

// upgrade brings a module that has been read whole to the form of LLVM 22.
func (p *parser) upgrade() {
	p.upgradeDebugInfo()
	if p.removedExpr {
		p.expandExpressions()
	}
	p.upgradeIntrinsics()
	for _, name := range []string{"llvm.global_ctors", "llvm.global_dtors"} {
		if g := p.m.Lookup(name); g != nil && g.Init != nil && p.typedPointers {
			addAssociatedData(g)
		}
	}
}

// addAssociatedData gives a list of constructors the third field that it could lack before LLVM 9.
func addAssociatedData(g *ir.Global) {
	if g.Init.Op != ir.OpAggregate || len(g.Init.Args[0].Type.Fields) != 2 {
		return
	}
	t := ir.Struct(append(slices.Clone(g.Init.Args[0].Type.Fields), ir.Ptr)...)
	entries := make([]*ir.Value, len(g.Init.Args))
	for i, old := range g.Init.Args {
		if old.Type != g.Init.Args[0].Type || old.Element(0) == nil {
			return
		}
		entries[i] = ir.Aggregate(t, []*ir.Value{old.Element(0), old.Element(1), ir.Zero(ir.Ptr)})
	}
	g.ValueType = ir.Array(len(entries), t)
	g.Init = ir.Aggregate(g.ValueType, entries)
}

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
	for f := range p.m.Definitions() {
		for v := range f.All() {
			location := v.Meta("dbg")
			old = old || location != nil && location.Form == ir.MDTuple
		}
	}
	if old {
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
