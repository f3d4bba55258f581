package ipo

import (
	"slices"

	"misfold/compiler/analysis/alias"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/pass"
)

// GlobalDCE removes the functions and variables that nothing leads to, and that no other module needs
// from this one. The members of a comdat stay or go together.
var GlobalDCE = &pass.Pass{Stage: globalDCE, OnModule: runGlobalDCE}

// GlobalOpt makes a constant of a local variable that is never written and whose address goes nowhere.
var GlobalOpt = &pass.Pass{Stage: globalOpt, OnModule: runGlobalOpt}

// IPSCCP gives a local function, all of whose calls are known, the constants that they all pass.
// Addresses of data are left alone, since the function's attributes may speak of its arguments' memory.
var IPSCCP = &pass.Pass{Stage: ipsccp, OnModule: runIPSCCP}

var (
	globalDCE       = door.NewStage("globaldce", "removes unused functions and variables")
	globalDCERemove = globalDCE.Rewrite("remove")
	globalOpt       = door.NewStage("globalopt", "makes constants of variables that are never written")
	globalOptMark   = globalOpt.Rewrite("constant")
	ipsccp          = door.NewStage("ipsccp", "propagates constant arguments into local functions")
	ipsccpArgument  = ipsccp.Rewrite("argument")
)

func runGlobalDCE(m *pass.Module) {
	all := slices.Collect(m.All())
	roots := slices.DeleteFunc(slices.Clone(all), isDiscardable)
	if len(roots) == len(all) {
		return
	}
	reached := m.Reachable(roots...)
	for more := comdatMates(all, reached); more != nil; more = comdatMates(all, reached) {
		roots = append(roots, more...)
		reached = m.Reachable(roots...)
	}
	isDead := func(g *ir.Global) bool { return !reached[g.ID] }
	if slices.ContainsFunc(all, isDead) && m.Allows(globalDCERemove) {
		m.Remove(isDead)
	}
}

func isDiscardable(g *ir.Global) bool {
	return g.Linkage.IsLocal() || g.Linkage == ir.LinkOnce || g.Linkage == ir.LinkOnceODR || g.Linkage == ir.AvailableExternally ||
		g.Func != nil && g.IsDeclaration()
}

// comdatMates lists the globals that are not reached, but share a comdat with one that is.
func comdatMates(all []*ir.Global, reached []bool) (mates []*ir.Global) {
	kept := map[string]bool{}
	for _, g := range all {
		if g.Comdat != nil && reached[g.ID] {
			kept[g.Comdat.Name] = true
		}
	}
	for _, g := range all {
		if g.Comdat != nil && !reached[g.ID] && kept[g.Comdat.Name] {
			mates = append(mates, g)
		}
	}
	return mates
}

func runGlobalOpt(m *pass.Module) {
	isCandidate := func(g *ir.Global) bool {
		return g.Kind == ir.Variable && g.Linkage.IsLocal() && !g.Constant && !g.ExternallyInitialized && g.Section == ""
	}
	if len(m.Asm) > 0 || !slices.ContainsFunc(m.Globals, isCandidate) {
		return
	}
	readings, mentions := make([]int, m.NumGlobals()), countMentions(m.Module)
	for f := range m.Definitions() {
		for v := range f.All() {
			for _, arg := range v.Args {
				if g := variableUnder(arg); g != nil && isCandidate(g) && onlyReads(v, arg) {
					readings[g.ID]++
				}
			}
		}
	}
	for _, g := range m.Globals {
		if isCandidate(g) && readings[g.ID] == mentions[g.ID] && m.Allows(globalOptMark) {
			g.Constant = true
		}
	}
}

func variableUnder(ptr *ir.Value) *ir.Global {
	for ptr.Op == ir.OpExpr && ptr.ExprOp() == ir.OpGEP && ptr.Type.IsPtr() {
		ptr = ptr.Args[0]
	}
	return ptr.Global()
}

func onlyReads(user, ptr *ir.Value) bool {
	var usage alias.Usage
	if user.Type.IsPtr() && (user.Op == ir.OpGEP || user.Op == ir.OpPhi || user.Op == ir.OpSelect) {
		usage = alias.UsageOf(user)
	} else {
		usage.Add(ptr, user)
	}
	return !usage.Escapes && !usage.Compared && usage.Access&ir.Write == 0
}

func runIPSCCP(m *pass.Module) {
	isCandidate := func(f *ir.Func) bool { return f.Linkage.IsLocal() && pass.MayOptimize(f) && len(f.Params) > 0 }
	if len(m.Asm) > 0 || !slices.ContainsFunc(m.Funcs, isCandidate) {
		return
	}
	calls, mentions := make([][]*ir.Value, m.NumGlobals()), countMentions(m.Module)
	for f := range m.Definitions() {
		for v := range f.All() {
			if callee := v.Callee(); callee != nil {
				calls[callee.ID] = append(calls[callee.ID], v)
			}
		}
	}
	for _, f := range slices.Backward(bottomUp(m.Module)) {
		if !isCandidate(f) || mentions[f.ID] == 0 || mentions[f.ID] != len(calls[f.ID]) {
			continue
		}
		for i, param := range f.Params {
			if c := commonArgument(calls[f.ID], i); c != nil && len(param.Users) > 0 && m.Allows(ipsccpArgument) {
				param.ReplaceUses(c)
			}
		}
	}
}

func commonArgument(calls []*ir.Value, i int) *ir.Value {
	c := calls[0].CallArgs()[i]
	isCode := c.Op == ir.OpGlobal && c.Global().Func != nil
	if c.Uniform() == nil && !isCode || slices.ContainsFunc(calls, func(call *ir.Value) bool { return !ir.Same(call.CallArgs()[i], c) }) {
		return nil
	}
	return c
}
