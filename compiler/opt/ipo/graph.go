// Package ipo holds the passes that look across functions.
package ipo

import "misfold/compiler/ir"

// bottomUp lists the definitions so that, recursion aside, each follows those that it calls.
func bottomUp(m *ir.Module) (order []*ir.Func) {
	type visit struct {
		f       *ir.Func
		callees []*ir.Func
	}
	seen := make([]bool, m.NumGlobals())
	for stack := []visit{{callees: m.Funcs}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if len(top.callees) == 0 {
			if top.f != nil {
				order = append(order, top.f)
			}
			stack = stack[:len(stack)-1]
			continue
		}
		f := top.callees[0]
		if top.callees = top.callees[1:]; !seen[f.ID] && !f.IsDeclaration() {
			seen[f.ID], stack = true, append(stack, visit{f, calleesOf(f)})
		}
	}
	return order
}

func calleesOf(f *ir.Func) (callees []*ir.Func) {
	for v := range f.All() {
		if callee := v.Callee(); callee != nil && !callee.IsDeclaration() {
			callees = append(callees, callee)
		}
	}
	return callees
}

// countMentions counts, by ID, how often each global is mentioned.
func countMentions(m *ir.Module) []int {
	mentions := make([]int, m.NumGlobals())
	for g := range m.All() {
		g.References(func(mentioned *ir.Global) { mentions[mentioned.ID]++ })
	}
	return mentions
}
