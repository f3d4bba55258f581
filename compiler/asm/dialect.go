package asm

import "misfold/compiler/ir"

// The versions of LLVM whose dialect can be printed. A newer one is treated as Newest.
const (
	Oldest = 14
	Newest = 22
)

// PrintFor is Print in the dialect of one version of LLVM. It does not change m.
func PrintFor(m *ir.Module, major int) ([]byte, error) {
	return newPrinter(m, major).module(), nil
}
