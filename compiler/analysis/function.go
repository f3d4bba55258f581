package analysis

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

// PlainFloats reports whether float arithmetic in f is IEEE's default: no traps, no other rounding, no flushing.
func PlainFloats(f *ir.Func) bool {
	for i := range f.Attrs.Func {
		switch a := &f.Attrs.Func[i]; a.Name {
		case ir.StrictFP, "denormal_fpenv":
			return false
		case "denormal-fp-math", "denormal-fp-math-f32":
			if a.Text != "ieee" && a.Text != "ieee,ieee" {
				return false
			}
		}
	}
	return true
}

// KnowsBuiltin reports whether code in f may take a function of the C library to do what its name says.
func KnowsBuiltin(f *ir.Func, name string) bool {
	return !slices.ContainsFunc(f.Attrs.Func, func(a ir.Attr) bool {
		banned, ok := strings.CutPrefix(string(a.Name), "no-builtin-")
		return ok && banned == name || a.Name == "no-builtins"
	})
}
