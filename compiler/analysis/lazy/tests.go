package lazy

import (
	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// taken is what a terminator's going to one of its successors says of v.
func (r *Ranges) taken(v, t *ir.Value, to *ir.Block) analysis.Range {
	switch {
	case t.Op == ir.OpBr && len(t.Args) == 1 && t.Blocks[0] != t.Blocks[1]:
		return r.given(v, t.Args[0], t.Blocks[0] == to, maxCondDepth)
	case t.Op == ir.OpSwitch:
		if offset, ok := distance(v, t.Args[0]); ok {
			return casesFor(t, to).Offset(offset.Neg())
		}
	}
	return r.full(v)
}

// distance is tested minus v, if tested is v or v plus a constant.
func distance(v, tested *ir.Value) (apint.Int, bool) {
	if tested == v {
		return apint.Zero(max(v.Type.Bits, 1)), true
	}
	if offset := offsetOf(tested); offset != nil && tested.Args[0] == v {
		return apint.Encoding(offset), true
	}
	return apint.Int{}, false
}

// casesFor holds every value for which a switch goes to a block.
func casesFor(t *ir.Value, to *ir.Block) analysis.Range {
	const maxCases = 256
	width, byDefault := t.Args[0].Type.Bits, t.Blocks[0] == to
	result := analysis.EmptyRange(width)
	if byDefault || len(t.Args) > maxCases {
		result = analysis.FullRange(width)
	}
	for i := 1; i < min(len(t.Args), maxCases); i++ {
		switch label := analysis.Exactly(apint.Encoding(t.Args[i])); {
		case t.Blocks[i] == to:
			result = result.Union(label)
		case byDefault:
			result = result.Intersect(label.Inverse())
		}
	}
	return result
}

// given is what a condition's having some truth says of v.
func (r *Ranges) given(v, cond *ir.Value, truth bool, depth int) analysis.Range {
	if cond == v {
		return analysis.Exactly(apint.FromBool(truth))
	}
	if cond.Op == ir.OpICmp {
		pred := cond.Pred
		if !truth {
			pred = pred.Inverse()
		}
		return r.compared(v, pred, cond.Args[0], cond.Args[1]).Intersect(r.compared(v, pred.Swapped(), cond.Args[1], cond.Args[0]))
	}
	if depth == 0 {
		return r.full(v)
	}
	if x := analysis.Negated(cond); x != nil {
		return r.given(v, x, !truth, depth-1)
	}
	op, x, y := analysis.Logic(cond)
	if op == ir.OpInvalid {
		return r.full(v)
	}
	first, second := r.given(v, x, truth, depth-1), r.given(v, y, truth, depth-1)
	if analysis.BothFollow(op, truth) {
		return first.Intersect(second)
	}
	return first.Union(second)
}

// compared is what `x pred y` says of v, by way of x.
func (r *Ranges) compared(v *ir.Value, pred ir.Pred, x, y *ir.Value) analysis.Range {
	offset, ok := distance(v, x)
	switch {
	case !ok || v.Type.IsPtr() && !y.IsZero():
		return r.full(v)
	case v == x:
		return analysis.Allowed(pred, r.Defined(y))
	}
	return analysis.Allowed(pred, r.Defined(y)).Offset(offset.Neg())
}

// Constant is the one value of type t that a range allows, or nil. Of pointers it knows only null.
func Constant(r analysis.Range, t *ir.Type) *ir.Value {
	switch n, ok := r.Single(); {
	case ok && t.IsInt():
		return n.Const(t)
	case ok && n.IsZero():
		return ir.Zero(t)
	}
	return nil
}
