package flow

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/analysis/lazy"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/fold"
)

// An edge works out the values of a block, which is no loop header, for one way into it.
type edge struct {
	*threader
	from, to *ir.Block
	phi, arm *ir.Value // if not nil, the phi is supposed to take that value
}

const maxEdgeDepth = 4

// destination is where the block's terminator goes, or nil if that is not known.
func (e edge) destination() *ir.Block {
	t, cond := e.to.Last, unfrozen(e.to.Last)
	switch c := e.constant(cond, maxEdgeDepth); {
	case c != nil && c.IsUndefOrPoison():
		return leastEntered(t.Blocks)
	case c != nil:
		return edit.Destination(t, c)
	case t.Op == ir.OpSwitch:
		return destinationOf(t, e.rangeOf(cond, maxEdgeDepth))
	}
	return nil
}

// destinationOf is where a terminator goes for every operand in a range, or nil.
func destinationOf(terminator *ir.Value, r analysis.Range) *ir.Block {
	if c := lazy.Constant(r, terminator.Args[0].Type); c != nil {
		return edit.Destination(terminator, c)
	}
	isPossible := func(label *ir.Value) bool { return r.Contains(apint.Encoding(label)) }
	if terminator.Op == ir.OpSwitch && !slices.ContainsFunc(terminator.Args[1:], isPossible) {
		return terminator.Blocks[0]
	}
	return nil
}

// arriving is the value from above that v stands for, or nil if the block computes v.
func (e edge) arriving(v *ir.Value) *ir.Value {
	switch {
	case v == e.phi:
		return e.arm
	case v.Block == e.to && v.Op != ir.OpPhi:
		return nil
	}
	return edit.OnEdge(v, e.from, e.to)
}

// constant is what v is unless it is poison, or nil.
func (e edge) constant(v *ir.Value, depth int) *ir.Value {
	above := e.arriving(v)
	if above != nil && above.IsConst() {
		return above
	}
	if above == nil {
		if c := e.folded(v, depth); c != nil {
			return c
		}
	}
	if !lazy.Tracks(v) {
		return nil
	}
	return lazy.Constant(e.rangeOf(v, depth), v.Type)
}

// folded is the constant that an instruction of the block gives, by constant operands alone, or nil.
func (e edge) folded(v *ir.Value, depth int) *ir.Value {
	if v.Op == ir.OpFreeze {
		if above := e.arriving(v.Args[0]); above != nil && above.Op == ir.OpInt {
			return above
		}
		return nil
	}
	if depth == 0 || !v.Op.IsPure() && v.Op != ir.OpLoad {
		return nil
	}
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		if args[i] = e.constant(arg, depth-1); args[i] == nil {
			return nil
		}
		if v.Op == ir.OpSelect && args[0].Op == ir.OpInt {
			return e.constant(v.Args[2-args[0].Bits], depth-1)
		}
	}
	return fold.Constant(e.Func, v, args)
}

func (e edge) rangeOf(v *ir.Value, depth int) analysis.Range {
	above := e.arriving(v)
	if above != nil {
		v = above
	}
	if v.Type == ir.I1 && !v.IsConst() {
		if truth, known := impliedOnEdge(v, e.from, e.to); known {
			return analysis.Exactly(apint.FromBool(truth))
		}
	}
	known := e.lazyRanges().Defined(v)
	if above != nil {
		known = e.lazyRanges().OnEdge(v, e.from, e.to)
	}
	if depth == 0 || !v.IsInstr() || v.Op == ir.OpPhi || !v.Type.IsInt() {
		return known
	}
	operand := func(arg *ir.Value) analysis.Range { return e.rangeOf(arg, depth-1) }
	if v.Op == ir.OpICmp {
		if outcome, ok := operand(v.Args[0]).Compare(v.Pred, operand(v.Args[1])); ok {
			return analysis.Exactly(apint.FromBool(outcome))
		}
		return known
	}
	return known.Intersect(analysis.RangeOf(v, operand))
}
