package abi

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/harness"
)

// ownConventions are each compiler's own affair: no platform defines them, and they change no meaning.
var ownConventions = []string{"fastcc", "coldcc"}

// Expose binds every function of a module to the platform's convention. None is left local, since
// llc may call such a one as it likes.
func Expose(m *ir.Module) {
	for _, f := range m.Funcs {
		if f.Linkage.IsLocal() {
			f.Linkage, f.DSOLocal = ir.External, true
		}
		if slices.Contains(ownConventions, f.CallConv) {
			f.CallConv = ""
		}
		for v := range f.All() {
			if v.Op.IsCall() && slices.Contains(ownConventions, v.CallConv()) {
				v.SetCallConv("")
			}
		}
	}
}

// split deals the functions out by their distance from those that nothing calls, such as the harness's wrapper.
// The outer half has those, and the variables; the inner one has what they call, and so on in turn.
func split(m *ir.Module) (outer, inner *ir.Module) {
	mentions, mentioned := make([][]*ir.Func, m.NumGlobals()), make([]bool, m.NumGlobals())
	for f := range m.Definitions() {
		mentions[f.ID] = functionsIn(f)
		for _, callee := range mentions[f.ID] {
			mentioned[callee.ID] = true
		}
	}
	isInner, dealt := make([]bool, m.NumGlobals()), make([]bool, m.NumGlobals())
	queue := slices.DeleteFunc(slices.Collect(m.Definitions()), func(f *ir.Func) bool { return mentioned[f.ID] })
	for ; len(queue) > 0; queue = queue[1:] {
		for _, callee := range mentions[queue[0].ID] {
			if !dealt[callee.ID] {
				dealt[callee.ID], isInner[callee.ID], queue = true, !isInner[queue[0].ID], append(queue, callee)
			}
		}
	}
	return harness.Split(m, func(f *ir.Func) bool { return isInner[f.ID] })
}

// functionsIn lists the others that a function names, directly or through variables and aliases.
func functionsIn(f *ir.Func) (named []*ir.Func) {
	seen := map[*ir.Global]bool{f.Global: true}
	var visit func(*ir.Global)
	visit = func(g *ir.Global) {
		if seen[g] {
			return
		}
		if seen[g] = true; g.Func != nil {
			named = append(named, g.Func)
		} else {
			g.References(visit)
		}
	}
	f.References(visit)
	return named
}
