package abi

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
	"misfold/targets"
)

// unsplittable gives a refusal if two compilers cannot share a module.
func unsplittable(m *ir.Module, target *oracle.Target) error {
	if !oracle.LayoutsAgree(m, target.Layout, targets.Named(target.Name).Layout) {
		return &oracle.Refusal{Reason: "llc lays out the program's types in another way"}
	}
	for g := range m.All() {
		if g.Init != nil && namesForeignBlock(g.Init, nil) {
			return errForeignBlock
		}
	}
	for f := range m.Definitions() {
		for v := range f.All() {
			if slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return namesForeignBlock(arg, f) }) {
				return errForeignBlock
			}
		}
	}
	return nil
}

var errForeignBlock = &oracle.Refusal{Reason: "a blockaddress outside its function, which the other compiler cannot name"}

func namesForeignBlock(c *ir.Value, within *ir.Func) bool {
	if c.Op == ir.OpBlockAddress {
		return c.Blocks[0].Func != within
	}
	return c.IsConst() && slices.ContainsFunc(c.Args, func(part *ir.Value) bool { return namesForeignBlock(part, within) })
}
