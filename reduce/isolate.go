package reduce

import (
	"fmt"
	"slices"

	"misfold/compiler/ir"
)

// isolateInstructions replaces the module by one tiny function for each kind of instruction in it.
// Many crashes need no more, and the search for the right function then takes a handful of tests.
func isolateInstructions(v *view) []edit {
	if v.Entry != "" {
		return nil
	}
	return []edit{func(d *draft) {
		originals, seen := slices.Collect(d.Module.Definitions()), map[string]bool{}
		for _, f := range originals {
			for instr := range f.All() {
				if kind := kindOf(instr); kind != "" && !seen[kind] {
					seen[kind] = true
					isolate(instr)
				}
			}
		}
		for _, f := range originals {
			d.open(f)
			dropBody(f.Global)
		}
	}}
}

// kindOf is empty for an instruction that cannot stand alone.
func kindOf(v *ir.Value) string {
	isIntrinsicCall := v.Op == ir.OpCall && v.Callee() != nil && isIntrinsic(v.Callee())
	if v.Op == ir.OpPhi || v.Op > ir.OpAtomicRMW && !isIntrinsicCall || v.Op == ir.OpAlloca {
		return ""
	}
	kind := fmt.Sprint(v.Op, v.Type, v.Indices())
	if isIntrinsicCall {
		kind += v.Callee().Name
	}
	for _, arg := range v.Args {
		kind += fmt.Sprint(arg.Type, staysConstant(arg))
	}
	return kind
}

func staysConstant(arg *ir.Value) bool {
	return arg.IsConst() && (!arg.IsSymbolic() || arg.Op == ir.OpGlobal && arg.Global().Func != nil && isIntrinsic(arg.Global().Func))
}

func isolate(v *ir.Value) {
	home := v.Block.Func
	var params []*ir.Type
	for _, arg := range v.Args {
		if !staysConstant(arg) {
			params = append(params, arg.Type)
		}
	}
	f := home.Module.NewFunc("alone", ir.Signature(v.Type, params, false))
	for _, attr := range home.Attrs.Func {
		if attr.Quoted { // these choose the CPU
			f.Attrs.Func = append(f.Attrs.Func, attr)
		}
	}
	twin, unused := f.Copy(v), f.Params
	twin.SetAttached(nil)
	for i, arg := range v.Args {
		if !staysConstant(arg) {
			twin.SetArg(i, unused[0])
			unused = unused[1:]
		}
	}
	b := f.NewBlock("")
	if b.Append(twin); v.Type.IsVoid() {
		twin = nil
	}
	ir.AtEnd(b).Ret(twin)
}
