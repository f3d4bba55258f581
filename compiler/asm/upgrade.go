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

// ParseFrom is Parse for text that a known version of LLVM wrote. It also keeps the meaning of what
// that version spells as LLVM 22 does, but means differently.
func ParseFrom(name string, src []byte, major int) (*ir.Module, error) {
	m, err := Parse(name, src)
	if err != nil || major >= poisonMaskSince {
		return m, err
	}
	for f := range m.Definitions() {
		for v := range f.All() {
			if v.Op == ir.OpShuffleVector && !v.Type.Scalable && slices.Contains(v.Indices(), -1) {
				drawUndefLanes(v)
			}
		}
	}
	return m, nil
}

// drawUndefLanes makes a shuffle give undef, not poison, in the lanes that its mask leaves open.
func drawUndefLanes(shuffle *ir.Value) {
	build, mask := ir.Before(shuffle), make([]int, shuffle.Type.Len)
	for i, lane := range shuffle.Indices() {
		if mask[i] = i; lane < 0 {
			mask[i] += len(mask)
		}
	}
	chosen := build.Shuffle(shuffle.Args[0], shuffle.Args[1], shuffle.Indices())
	shuffle.SetArgs(chosen, ir.Undef(shuffle.Type))
	shuffle.SetIndices(mask)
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
