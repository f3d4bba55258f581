package abi

import (
	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
	"misfold/targets"
)

// refusal is an error if the two compilers need not agree on a module.
func refusal(m *ir.Module, target *oracle.Target) error {
	if !oracle.LayoutsAgree(m, target.Layout, targets.Named(target.Name).Layout) {
		return &oracle.Refusal{Reason: "llc lays out the program's types in another way"}
	}
	for f := range m.Definitions() {
		for _, b := range f.Blocks {
			if b.AddressTaken {
				return &oracle.Refusal{Reason: "a blockaddress, which means nothing to the other compiler"}
			}
		}
	}
	return nil
}
