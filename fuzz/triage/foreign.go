package triage

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
	"misfold/fuzz/subject"
)

// ForeignType names a type in a program that crashes LLVM, if the machine has no such type. Else it is empty.
// LLVM promises nothing there, and it is mostly misfold that has put the program on that machine.
func ForeignType(f *oracle.Failure) string {
	m := f.Program.Module
	if f.Kind != oracle.Crash || subject.IsAllBuiltin(f.Plan) || m.Triple == "" {
		return ""
	}
	isOneOf := func(archs ...string) bool {
		return slices.ContainsFunc(archs, func(arch string) bool { return strings.HasPrefix(m.Triple, arch) })
	}
	foreign := func(t *ir.Type) string {
		switch {
		case t.Scalar() == ir.X86FP80 && !isOneOf("x86", "i386", "i486", "i586", "i686", "amd64"),
			t.Scalar() == ir.PPCFP128 && !isOneOf("powerpc", "ppc"):
			return t.Scalar().Name
		case t.Scalable && !isOneOf("aarch64", "arm64", "riscv"):
			return "scalable vectors"
		}
		return ""
	}
	for fn := range m.Definitions() {
		for v := range fn.All() {
			for _, used := range slices.Concat(v.Args, []*ir.Value{v}) {
				if name := foreign(used.Type); name != "" {
					return name
				}
			}
		}
	}
	return ""
}
