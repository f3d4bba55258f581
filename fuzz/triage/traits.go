package triage

import (
	"iter"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"misfold/compiler/ir"
)

// A reduced program has little but what its fault needs, so its traits tell one fault from another.
// They leave out what a fault seldom depends on: constants, exact widths, and which one of a family of operations it is.

// set is of traits.
type set map[string]bool

func (s set) add(names ...string) {
	for _, name := range names {
		s[name] = true
	}
}

func (s set) sorted() []string { return slices.Sorted(maps.Keys(s)) }

// Traits lists the operations, annotations and kinds of type in a module.
func Traits(m *ir.Module) []string {
	all := annotations(m)
	all.add(kindsOfType(m).sorted()...)
	for name := range operations(m) {
		all.add(name)
	}
	return all.sorted()
}

// operations counts a module's instructions by family.
func operations(m *ir.Module) map[string]int {
	counts := map[string]int{}
	for v := range instructions(m) {
		if v.Op != ir.OpRet && v.Op != ir.OpBr {
			counts[familyOf(v)]++
		}
	}
	return counts
}

const memoryCopy = "memory copy"

func familyOf(v *ir.Value) string {
	name := v.Op.String()
	if id := v.Intrinsic(); id != ir.NotIntrinsic {
		name = strings.TrimPrefix(id.String(), "llvm.")
	}
	switch name {
	case "fadd", "fsub", "fmul", "fdiv":
		return "float arithmetic"
	case "zext", "sext":
		return "extension"
	case "ctlz", "cttz":
		return "zero count"
	case "smin", "smax", "umin", "umax":
		return "min or max"
	case "minnum", "maxnum", "minimum", "maximum":
		return "float min or max"
	case "memcpy", "memmove":
		return memoryCopy
	case "fshl", "fshr":
		return "funnel shift"
	case "insertelement", "extractelement":
		return "lane access"
	}
	return name
}

// onlyCarries reports whether a family of operations just brings values to where they are used or observed.
func onlyCarries(family string) bool {
	return slices.Contains([]string{"alloca", "load", "store", "getelementptr", "call", "phi", "switch"}, family)
}

// annotations are the flags, metadata, attributes and calling conventions in a module.
func annotations(m *ir.Module) set {
	found := set{}
	addAttrs := func(list ir.AttrList) {
		for _, attr := range slices.Concat(list.Ret, slices.Concat(list.Params...)) {
			found.add(string(attr.Name))
		}
	}
	for f := range m.Definitions() {
		addAttrs(f.Attrs)
		found.add(f.CallConv)
	}
	for v := range instructions(m) {
		found.add(strings.Fields(v.Flags.String())...)
		for _, attached := range v.Attached() {
			found.add("!" + attached.Kind)
		}
		if v.Op.IsCall() {
			addAttrs(v.Attrs())
			found.add(v.CallConv())
		}
	}
	delete(found, "")
	return found
}

// kindsOfType are those in a module that a back end has code of its own for.
func kindsOfType(m *ir.Module) set {
	found := set{}
	for v := range instructions(m) {
		found.add(kindsIn(v.Type)...)
		for _, arg := range v.Args {
			found.add(kindsIn(arg.Type)...)
		}
	}
	return found
}

func kindsIn(t *ir.Type) (kinds []string) {
	switch {
	case t.IsVector() && t.Len == 1:
		return append(kindsIn(t.Elem), "one-lane vectors")
	case t.IsVector():
		return append(kindsIn(t.Elem), "vectors")
	case t.Kind == ir.ArrayKind:
		return kindsIn(t.Elem)
	case t.Kind == ir.StructKind:
		for _, field := range t.Fields {
			kinds = append(kinds, kindsIn(field)...)
		}
	case t.IsFloat() && t.Bits != 32 && t.Bits != 64:
		return []string{t.String()}
	case t.IsInt() && t.Bits > 64:
		return []string{"wide integers"}
	case t.IsInt() && t.Bits > 1 && (t.Bits < 8 || bits.OnesCount(uint(t.Bits)) > 1):
		return []string{"odd integers"}
	}
	return kinds
}

func instructions(m *ir.Module) iter.Seq[*ir.Value] {
	return func(yield func(*ir.Value) bool) {
		for f := range m.Definitions() {
			for v := range f.All() {
				if !yield(v) {
					return
				}
			}
		}
	}
}
