package triage

import (
	"strings"

	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
	"misfold/interp/refine"
)

// changeCause names an optimiser's miscompile by what it took away and brought in, and what else that needs.
// The symptom is seldom part of it: one wrong flag shows as poison, as a wrong value or as undefined behaviour.
func changeCause(f *oracle.Failure) string {
	source := f.Program.Module
	if m := f.Mismatch; m.Kind == refine.MorePoisonous && strings.HasSuffix(m.Expected, " undef") {
		// Undef has many sources, and few rules are about it.
		if strings.HasPrefix(m.Where, "result") {
			return "undef becomes poison in a value"
		}
		return "undef becomes poison in memory"
	}
	if strings.Contains(f.Plan.Passes.Pipeline, "-vectorize") {
		return "vectorising " + describe(lumped(computing(source)), annotations(source))
	}
	before, after := operations(source), operations(f.Optimized.Module)
	gone, come, needs := set{}, set{}, annotations(source)
	for family, n := range before {
		if n > after[family] {
			gone.add(family)
		}
	}
	for family, n := range after {
		if n > before[family] {
			come.add(family)
		}
	}
	if len(gone)+len(come) == 0 {
		return "a change within " + describe(computing(source), needs)
	}
	// With no flag to blame, a wider read has let poison into other bytes, however it then cuts them to shape.
	for _, read := range []string{memoryCopy, "load"} {
		if gone[read] && len(needs) == 0 && f.Mismatch.Kind == refine.MorePoisonous {
			return "poison spreads where a " + read + " is replaced"
		}
	}
	for v := range instructions(source) {
		if v.Intrinsic() != ir.NotIntrinsic && !gone[familyOf(v)] {
			needs.add(familyOf(v))
		}
	}
	return "[" + list(gone) + "] to [" + list(come) + "]" + given(needs)
}

// codeCause names a back end's miscompile by the program that shows it.
func codeCause(m *ir.Module) string {
	needs := annotations(m)
	needs.add(kindsOfType(m).sorted()...)
	return describe(computing(m), needs)
}

// computing is the families of operations in a module, less those that only carry values.
func computing(m *ir.Module) set {
	families := set{}
	for family := range operations(m) {
		if !onlyCarries(family) {
			families.add(family)
		}
	}
	return families
}

// lumped is coarser, for vectorisers, which treat most integer operations alike, and build vectors of any of them.
func lumped(families set) set {
	delete(families, "lane access")
	for _, name := range []string{"add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr"} {
		if families[name] {
			delete(families, name)
			families.add("integer arithmetic")
		}
	}
	return families
}

func describe(families, needs set) string {
	if len(families) == 0 {
		return "code that only moves values" + given(needs)
	}
	return "code with " + list(families) + given(needs)
}

func list(s set) string { return strings.Join(s.sorted(), ", ") }

func given(needs set) string {
	if len(needs) == 0 {
		return ""
	}
	return ", given " + list(needs)
}
