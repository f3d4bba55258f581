package ipo

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/fold"
)

// What a copy may cost, in the units of edit.Cost.
const (
	plainLimit    = 60
	hintedLimit   = 100
	lastCallLimit = 3000  // the callee then goes away
	maxCallerSize = 20000 // in instructions; beyond it, only what shrinks the caller is inlined
	maxForcedSize = 10 * maxCallerSize
)

func (in *inliner) isWorthwhile(call *ir.Value, callerSize int) bool {
	target, limit := call.Callee(), edit.Cost(call)
	switch {
	case callerSize > maxForcedSize:
		return false
	case call.FuncAttr(ir.AlwaysInline) != nil:
		return true
	case callerSize > maxCallerSize:
	case in.isLastCall(target):
		limit += lastCallLimit
	case call.FuncAttr("cold") != nil:
	case call.FuncAttr(ir.InlineHint) != nil:
		limit += hintedLimit
	default:
		limit += plainLimit
	}
	return in.fits(call, in.callees[target.ID], limit)
}

// An estimator runs through a callee with the arguments of one call.
type estimator struct {
	known []*ir.Value // by ID: a constant, or the caller's alloca that the value points into
	live  []bool      // by block ID
	args  []*ir.Value
}

// fits reports whether what would be left of a callee, once constants are folded and the caller's
// allocas split, costs no more than a limit.
func (e *estimator) fits(call *ir.Value, body callee, limit int) bool {
	const mostThatFolds = 20 // times what may be left
	if body.size > mostThatFolds*limit {
		return false
	}
	target := call.Callee()
	e.known = slab.Zeroed(e.known, target.NumValues())
	e.live = slab.Zeroed(e.live, target.NumBlocks())
	for i, param := range target.Params {
		if arg := call.CallArgs()[i]; arg.IsConst() || arg.Op == ir.OpAlloca {
			e.known[param.ID] = arg
		}
	}
	e.live[body.blocks[0].ID] = true
	for _, b := range body.blocks {
		for v := b.First; v != nil && e.live[b.ID]; v = v.Next {
			if limit -= e.cost(v); limit < 0 {
				return false
			}
		}
	}
	return true
}

func (e *estimator) cost(v *ir.Value) int {
	e.args = append(e.args[:0], v.Args...)
	for i, arg := range e.args {
		if !arg.IsConst() && e.known[arg.ID] != nil {
			e.args[i] = e.known[arg.ID]
		}
	}
	isVariable := func(arg *ir.Value) bool { return !arg.IsConst() }
	inAlloca := func(i int) bool { return e.args[i].Op == ir.OpAlloca && e.args[i] != v.Args[i] }
	switch {
	case v.Op.IsTerminator():
		return e.leave(v)
	case v.Op == ir.OpGEP && inAlloca(0) && !slices.ContainsFunc(e.args[1:], isVariable):
		e.known[v.ID] = e.args[0]
	case v.IsSimpleAccess() && inAlloca(len(v.Args)-1):
	default:
		if e.known[v.ID] = fold.Constant(v.Block.Func, v, e.args); e.known[v.ID] == nil {
			return edit.Cost(v)
		}
	}
	return 0
}

func (e *estimator) leave(t *ir.Value) int {
	if edit.Condition(t) != nil {
		if to := edit.Destination(t, e.args[0]); to != nil {
			e.live[to.ID] = true
			return 0
		}
	}
	for _, succ := range t.Blocks {
		e.live[succ.ID] = true
	}
	return edit.Cost(t)
}
