package abi

import (
	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
	"misfold/targets"
	"misfold/targets/aarch64"
)

// vaArgsToExpand lists the va_arg instructions that llc leaves to a front end: on AArch64 it knows only Darwin's list.
func vaArgsToExpand(m *ir.Module, target *oracle.Target) (reads []*ir.Value) {
	if target.Name != aarch64.Target.Name {
		return nil
	}
	for f := range m.Definitions() {
		for v := range f.All() {
			if v.Op == ir.OpVAArg {
				reads = append(reads, v)
			}
		}
	}
	return reads
}

// expandVAArgs does the front end's part. The list is still llc's, from its va_start.
func expandVAArgs(m *ir.Module, target *oracle.Target) {
	for _, v := range vaArgsToExpand(m, target) {
		b := ir.Before(v)
		v.Replace(b.Load(v.Type, targets.Named(target.Name).Convention.VarArgs.Next(b, v), 1))
	}
}
