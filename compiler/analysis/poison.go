package analysis

import (
	"slices"

	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// NotPoison reports whether no part of v is poison. It may be undef.
func (q *Values) NotPoison(v *ir.Value) bool { return q.defined(v, true, false, definedDepth) }

// NotUndef reports whether every use of v sees the same value. That may be poison.
func (q *Values) NotUndef(v *ir.Value) bool { return q.defined(v, false, true, definedDepth) }

// WellDefined reports whether no part of v is undef or poison.
func (q *Values) WellDefined(v *ir.Value) bool { return q.defined(v, true, true, definedDepth) }

const definedDepth = 5

func (q *Values) defined(v *ir.Value, noPoison, noUndef bool, depth int) bool {
	switch v.Op {
	case ir.OpPoison:
		return !noPoison
	case ir.OpUndef:
		return !noUndef
	case ir.OpFreeze, ir.OpAlloca:
		return true
	case ir.OpLoad:
		return v.Meta("noundef") != nil
	case ir.OpPhi:
		const maxEdges = 4
		if depth = min(depth, 2); len(v.Args) > maxEdges {
			return false
		}
	}
	if q.Attr(v, ir.NoUndef) != nil {
		return true
	}
	if v.IsConst() && v.Op != ir.OpExpr {
		depth = definedDepth
	} else if depth == 0 || !isComputed(v) || noPoison && mayCreatePoison(v) {
		return false
	}
	return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !q.defined(arg, noPoison, noUndef, depth-1) })
}

// isComputed reports whether v is a function of its operands, which brings no undef of its own.
func isComputed(v *ir.Value) bool { return v.ExprOp().IsPure() || apint.IsIntrinsic(v.Intrinsic()) }

// mayCreatePoison reports whether an instruction can be poison although no operand is.
func mayCreatePoison(v *ir.Value) bool {
	if v.Flags.Has(ir.PoisonFlags) || !isComputed(v) {
		return true
	}
	switch op := v.ExprOp(); op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return !isBelow(v.Args[1], v.Type.Scalar().Bits)
	case ir.OpFPToSI, ir.OpFPToUI, ir.OpAddrSpaceCast:
		return true
	case ir.OpExtractElement, ir.OpInsertElement:
		return !isBelow(v.Args[len(v.Args)-1], v.Args[0].Type.Len)
	case ir.OpShuffleVector:
		return slices.Contains(v.Indices(), -1)
	case ir.OpGEP:
		return v.Text() != ""
	case ir.OpCall:
		id := v.Intrinsic()
		return v.RetAttr(ir.Range) != nil || v.Meta("range") != nil || len(v.Attrs().Params) > 0 || id == ir.SShlSat || id == ir.UShlSat ||
			(id == ir.Abs || id == ir.Ctlz || id == ir.Cttz) && !v.Args[2].IsZero()
	}
	return false
}

func isBelow(v *ir.Value, limit int) bool {
	n, ok := apint.Of(v)
	return ok && n.Clamp(limit) < limit
}

// PropagatesPoison reports whether each lane of an instruction is poison if that lane of operand i is.
func PropagatesPoison(v *ir.Value, i int) bool {
	switch op := v.Op; op {
	case ir.OpSelect:
		return i == 0
	case ir.OpCall:
		return apint.IsIntrinsic(v.Intrinsic())
	case ir.OpBitCast:
		return v.Type.Lanes() == v.Args[0].Type.Lanes()
	default:
		return op.IsBinary() || op.IsCast() || op == ir.OpFNeg || op == ir.OpICmp || op == ir.OpFCmp || op == ir.OpGEP
	}
}

// ImpliesPoison reports whether other is poison wherever v is.
func (q *Values) ImpliesPoison(v, other *ir.Value) bool {
	const depth = 2
	return q.impliesPoison(v, other, depth)
}

func (q *Values) impliesPoison(v, other *ir.Value, depth int) bool {
	if flowsInto(v, other, 2) || q.NotPoison(v) {
		return true
	}
	if depth == 0 || !v.IsInstr() || mayCreatePoison(v) {
		return false
	}
	for i, arg := range v.Args {
		if !PropagatesPoison(v, i) || !q.impliesPoison(arg, other, depth-1) {
			return false
		}
	}
	return v.Op != ir.OpFreeze
}

func flowsInto(v, other *ir.Value, depth int) bool {
	if v == other || depth == 0 {
		return v == other
	}
	for i, arg := range other.Args {
		if PropagatesPoison(other, i) && flowsInto(v, arg, depth-1) {
			return true
		}
	}
	return false
}
