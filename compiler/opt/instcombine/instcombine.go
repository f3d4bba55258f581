// Package instcombine is the peephole pass, and instsimplify, the part of it that builds no instruction.
//
// Each instruction is tried against the identities, the folds, the combining rules, and last the rewrites
// in this package, which are those that involve memory, control flow, lanes or a walk of any depth.
// The flow graph keeps its edges. Every rewrite refines its instruction alone, so any order is right.
package instcombine

import (
	"misfold/compiler/analysis"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/fold"
	"misfold/compiler/opt/pass"
	"misfold/compiler/opt/rules"
)

var stage = door.NewStage("instcombine", "Rewrites instructions into fewer, cheaper or canonical ones")

// Pass is instcombine.
var Pass = newPass(stage, true)

// Simplify is instsimplify.
var Simplify = newPass(door.NewStage("instsimplify", "Replaces instructions with constants or existing values"), false)

// The plants of the rule files, which name them.
var (
	_ = stage.Plant("fcmp-undef", "fcmp with undef folds to undef")
	_ = stage.Plant("select-merge", "nested selects merge on a bitwise operation, which lets poison through")
	_ = stage.Plant("min-max-sign", "~max(~a, ~b) becomes the min of the other signedness")
	_ = stage.Plant("count-zero-poison", "a guarded cttz or ctlz loses its guard, and zero stays poison")
	_ = stage.Plant("sext-wrong-bit", "sext becomes zext when the bit below the sign is clear")
)

var (
	lateAssume = stage.Plant("assume-too-late", "facts are taken from an assume that may never be reached")
	unusedFold = stage.Plant("unused-fold-loops", "folding an instruction with no users counts as a change, for ever")
)

// plan is what a pass may do, with the names by which it asks the door.
type plan struct {
	combines     bool
	dead         *door.Rewrite
	folds        [fold.NumReasons]*door.Rewrite
	identities   []*door.Rewrite // by the index of the rule
	combinations []*door.Rewrite
}

func newPass(s *door.Stage, combines bool) *pass.Pass {
	p := &plan{combines: combines, dead: s.Rewrite("dead"), identities: declare(s, rules.Identities)}
	for reason := range fold.NumReasons {
		p.folds[reason] = s.Rewrite(reason.String())
	}
	if combines {
		p.combinations = declare(s, rules.Combinations)
	}
	return &pass.Pass{Stage: s, OnFunc: p.run}
}

// declare names a rewrite for each rule. A plant goes by the name of the rule that follows it.
func declare(s *door.Stage, set *rules.Set) []*door.Rewrite {
	byName, rewrites := make(map[string]*door.Rewrite, len(set.Rules)), make([]*door.Rewrite, len(set.Rules))
	for i, r := range set.Rules {
		if byName[r.Name] == nil {
			byName[r.Name] = s.Rewrite(r.Name)
		}
		rewrites[i] = byName[r.Name]
	}
	return rewrites
}

type combiner struct {
	*pass.Context
	*plan
	worklist
	q     *analysis.Values
	match rules.Match
}

// run sweeps the reachable code once. The work list follows each change, so a second sweep would find little.
func (p *plan) run(context *pass.Context) {
	c := &combiner{Context: context, plan: p, q: context.Values()}
	c.dom = c.q.Dom
	if p.combines { // the plants and the mutants are instcombine's
		c.match.Fault, c.match.OnMutant, c.q.TrustEveryAssume = c.Plant, c.OnMutant, c.Planted(lateAssume)
	}
	// No two rewrites undo each other. Should some pair do so all the same, the pass still ends,
	// though only after so many rewrites that a door with fuel has reported the hang.
	limit := c.Fired + 1<<18 + 64*c.Func.NumValues()
	c.stack = c.Table(c.Func.NumValues())[:0]
	c.pushAll()
	for v := c.pop(); v != nil && c.Fired <= limit; v = c.pop() {
		c.visit(v)
	}
	if p.combines {
		c.sink()
	}
}

func (c *combiner) visit(v *ir.Value) {
	c.firstNew = c.Func.NumValues()
	if len(v.Users) == 0 && c.combines && c.Planted(unusedFold) && fold.Simplify(v, c.q) != nil && c.Allows(c.dead) {
		c.push(v)
		return
	}
	switch {
	case v.IsDead():
		_ = c.Allows(c.dead) && c.erase(v)
	case len(v.Users) > 0 && c.simplify(v): // with no users there is nothing to replace, and so no change
	case c.combines:
		_ = c.apply(rules.Combinations, c.combinations, v) || c.combine(v)
	}
}

func (c *combiner) simplify(v *ir.Value) bool {
	if c.apply(rules.Identities, c.identities, v) {
		return true
	}
	simpler, reason := fold.WithoutRules(v, c.q)
	return simpler != nil && c.Allows(c.folds[reason]) && c.refine(v, simpler)
}

func (c *combiner) apply(set *rules.Set, names []*door.Rewrite, v *ir.Value) bool {
	return set.Find(&c.match, v, c.q) && c.Allows(names[c.match.Rule.Index]) && c.refine(v, c.match.Build())
}

// combine tries the rewrites that are written in Go. Each reports whether it fired.
func (c *combiner) combine(v *ir.Value) bool {
	if v.Op.IsIntBinary() {
		return c.orderOperands(v) || c.combineLogic(v) || c.intoChoice(v) || c.dropUndemanded(v) ||
			c.regroupBytes(v) || c.subtractPointers(v) || c.inferFlags(v)
	}
	switch v.Op {
	case ir.OpFAdd, ir.OpFMul, ir.OpFCmp:
		return c.orderOperands(v) || c.intoChoice(v)
	case ir.OpTrunc:
		return c.intoChoice(v) || c.narrow(v) || c.dropUndemanded(v) || c.inferFlags(v)
	case ir.OpZExt, ir.OpSExt, ir.OpSIToFP, ir.OpUIToFP:
		return c.intoChoice(v) || c.inferFlags(v)
	case ir.OpBitCast:
		return c.mergeBitCasts(v) || c.extractSlice(v)
	case ir.OpPtrToInt:
		return c.cancelPointerCasts(v)
	case ir.OpICmp:
		return c.orderOperands(v) || c.intoChoice(v) || c.compareWithoutOffset(v) || c.comparePointers(v)
	case ir.OpSelect:
		return c.combineLogic(v) || c.skipImpliedSelect(v)
	case ir.OpPhi:
		return c.eraseDeadCycle(v) || c.mergeIncoming(v)
	case ir.OpExtractElement:
		return c.extractFromSource(v) || c.scalarize(v)
	case ir.OpInsertElement:
		return c.skipOverwritten(v) || c.gatherLanes(v)
	case ir.OpShuffleVector:
		return c.gatherLanes(v) || c.dropUnreadOperand(v)
	case ir.OpGEP:
		return c.mergeOffsets(v) || c.splitIndices(v) || c.resizeIndex(v) || c.peelConstantIndex(v)
	case ir.OpAlloca:
		return c.normalizeCount(v)
	case ir.OpLoad:
		return v.IsSimpleAccess() && (c.forward(v) || c.zeroIndex(v) || c.retypeLoad(v) || c.unpackLoad(v))
	case ir.OpStore:
		return v.IsSimpleAccess() && (c.eraseIdleStore(v) || c.zeroIndex(v) || c.retypeStore(v) || c.unpackStore(v))
	case ir.OpCall:
		return c.combineCall(v)
	case ir.OpBr, ir.OpSwitch:
		return len(v.Args) > 0 && (c.dropCondition(v) || c.invertBranch(v) || c.shiftCases(v))
	}
	return false
}
