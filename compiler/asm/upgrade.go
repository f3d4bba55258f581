package asm

import (
	"slices"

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
