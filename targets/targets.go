// Package targets lists the instruction sets that misfold compiles for.
package targets

import (
	"slices"
	"strings"

	"misfold/compiler/codegen"
	"misfold/targets/aarch64"
	"misfold/targets/mips32r6"
	"misfold/targets/ppc64"
	"misfold/targets/riscv64"
	"misfold/targets/x86_64"
)

type entry struct {
	target    *codegen.Target
	spellings []string // of the architecture, in a triple
	onRequest bool     // left out of Default
}

var entries = []entry{
	{target: x86_64.Target, spellings: []string{"x86_64", "amd64"}},
	{target: aarch64.Target, spellings: []string{"aarch64", "arm64"}},
	{target: riscv64.Target, spellings: []string{"riscv64"}},
	{target: ppc64.Little, spellings: []string{"powerpc64le", "ppc64le"}},
	{target: ppc64.Big, spellings: []string{"powerpc64", "ppc64"}, onRequest: true},
	{target: mips32r6.Target, spellings: []string{"mipsisa32r6"}},
}

// foreignSystems are the parts of a triple that bring another calling convention or object format.
var foreignSystems = []string{
	"aix", "apple", "cygwin", "darwin", "gnu_ilp32", "gnux32", "ios", "macos", "mingw", "muslx32", "uefi", "win",
}

func matching(keep func(entry) bool) (targets []*codegen.Target) {
	for _, e := range entries {
		if keep(e) {
			targets = append(targets, e.target)
		}
	}
	return targets
}

func first(keep func(entry) bool) *codegen.Target {
	if i := slices.IndexFunc(entries, keep); i >= 0 {
		return entries[i].target
	}
	return nil
}

// All lists every target.
func All() []*codegen.Target { return matching(func(entry) bool { return true }) }

// Default lists the targets that are tested when none is named.
func Default() []*codegen.Target { return matching(func(e entry) bool { return !e.onRequest }) }

// Named finds a target by its name, or gives nil.
func Named(name string) *codegen.Target {
	return first(func(e entry) bool { return e.target.Name == name })
}

// ForTriple finds the target that a triple stands for, or gives nil.
func ForTriple(triple string) *codegen.Target {
	parts := strings.Split(triple, "-")
	for _, part := range parts[1:] {
		if slices.ContainsFunc(foreignSystems, func(system string) bool { return strings.HasPrefix(part, system) }) {
			return nil
		}
	}
	return first(func(e entry) bool { return slices.Contains(e.spellings, parts[0]) })
}
