package fold

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
	"misfold/compiler/opt/rules"
)

// Reason names the way in which a stand-in was found.
type Reason uint8

// The reasons. ByShape looks at operands, and ByFacts asks the analyses.
const (
	ByConstants Reason = iota
	ByPoison
	ByShape
	ByFacts
	NumReasons
)

func (r Reason) String() string {
	return [...]string{"fold-constant", "fold-poison", "fold-shape", "fold-known"}[r]
}

// Simplify is a constant, or a value that is available at v, that can replace all uses of the instruction v; or nil.
// The answer may rest on facts that hold only where v stands. A call may still have to run.
func Simplify(v *ir.Value, q *analysis.Values) *ir.Value {
	var m rules.Match
	if rules.Identities.Find(&m, v, q) {
		if same := m.Build(); same != v {
			return same
		}
	}
	simpler, _ := byOperands(v, q)
	return simpler
}

// WithoutRules is Simplify without [rules.Identities], and with the reason for its answer.
// Unlike Simplify, it asks for known bits and ranges, which costs more than all the rest.
func WithoutRules(v *ir.Value, q *analysis.Values) (*ir.Value, Reason) {
	simpler, reason := byOperands(v, q)
	if reason == ByFacts {
		simpler = byFacts(v, q)
	}
	return simpler, reason
}

// byOperands gives nil and ByFacts if only the analyses can help.
func byOperands(v *ir.Value, q *analysis.Values) (*ir.Value, Reason) {
	if v.Type.IsVoid() || v.Flags.Has(ir.MustTail) || v.Op.IsTerminator() {
		return nil, 0
	}
	if c := Constant(q.Func, v, v.Args); c != nil {
		return c, ByConstants
	}
	for i, arg := range v.Args {
		if arg.Op == ir.OpPoison && analysis.PropagatesPoison(v, i) {
			return ir.Poison(v.Type), ByPoison
		}
	}
	// In unreachable code an instruction can be its own operand.
	if same := byShape(v, q); same != nil && same != v {
		return same, ByShape
	}
	return nil, ByFacts
}

func byShape(v *ir.Value, q *analysis.Values) *ir.Value {
	switch v.Op {
	case ir.OpPhi:
		return commonIncoming(v, q)
	case ir.OpGEP:
		if v.Type == v.Args[0].Type && !slices.ContainsFunc(v.Args[1:], func(index *ir.Value) bool { return !index.IsZero() }) {
			return v.Args[0]
		}
	case ir.OpBitCast:
		if v.Args[0].Type == v.Type {
			return v.Args[0]
		}
	case ir.OpFreeze:
		if q.WellDefined(v.Args[0]) {
			return v.Args[0]
		}
	case ir.OpSelect:
		return chosenArm(v, q)
	case ir.OpICmp:
		return compareAddresses(v, q)
	case ir.OpExtractValue:
		return insertedMember(v)
	case ir.OpInsertValue, ir.OpInsertElement:
		return unchangedByInsert(v)
	case ir.OpExtractElement:
		return extractedLane(v)
	case ir.OpShuffleVector:
		return unshuffled(v)
	case ir.OpCall:
		return callResult(v)
	}
	return nil
}

// commonIncoming is the one value that a phi can have, other than itself, poison and undef.
func commonIncoming(phi *ir.Value, q *analysis.Values) *ir.Value {
	var common, undef *ir.Value
	skipped := false
	for _, arg := range phi.Args {
		switch {
		case arg == phi:
		case arg.IsUndefOrPoison():
			if skipped = true; arg.Op == ir.OpUndef {
				undef = arg
			}
		case common == nil:
			common = arg
		case !ir.Same(common, arg):
			return nil
		}
	}
	switch {
	case common == nil && undef != nil:
		return undef
	case common == nil:
		return ir.Poison(phi.Type)
	case common.Block == phi.Block,
		undef != nil && !q.NotPoison(common),
		skipped && common.IsInstr() && (q.Dom == nil || !q.Dom.Available(common, phi)):
		return nil
	}
	return common
}

func chosenArm(v *ir.Value, q *analysis.Values) *ir.Value {
	truth, known := q.Decided(v.Args[0], v)
	if n, ok := apint.Of(v.Args[0]); ok {
		truth, known = n.IsOne(), true
	}
	switch {
	case !known:
		return nil
	case truth:
		return v.Args[1]
	}
	return v.Args[2]
}

// compareAddresses decides the equality of two places in one object, or inside two that cannot overlap.
func compareAddresses(v *ir.Value, q *analysis.Values) *ir.Value {
	if !v.Args[0].Type.IsPtr() || !v.Pred.IsEquality() {
		return nil
	}
	x, i := analysis.SplitAddress(q.Layout(), v.Args[0])
	y, j := analysis.SplitAddress(q.Layout(), v.Args[1])
	inside := func(base *ir.Value, offset int64) bool {
		size, ok := analysis.ObjectSize(q.Layout(), base)
		return ok && uint64(offset) < size && (base.Global() == nil || base.Global().UnnamedAddr == "")
	}
	switch {
	case ir.Same(x, y):
		return ir.Bool((i == j) == (v.Pred == ir.EQ))
	case inside(x, i) && inside(y, j) && (x.IsConst() || y.IsConst()): // two allocas may share a slot in turn
		return ir.Bool(v.Pred == ir.NE)
	}
	return nil
}

func callResult(call *ir.Value) *ir.Value {
	switch id := call.Intrinsic(); id {
	case ir.Expect, ir.ExpectWithProbability:
		return call.Args[1]
	case ir.IsConstant:
		if arg := call.Args[1]; arg.Op == ir.OpInt || arg.Op == ir.OpFloat {
			return ir.Bool(true)
		}
	case ir.NotIntrinsic:
		for i, arg := range call.CallArgs() {
			if arg.Type == call.Type && call.ParamAttr(i, ir.Returned) != nil && call.ParamAttr(i, ir.ByVal) == nil {
				return arg
			}
		}
	}
	return nil
}

func byFacts(v *ir.Value, q *analysis.Values) *ir.Value {
	if v.Op == ir.OpICmp {
		if outcome, known := q.Compare(v.Pred, v.Args[0], v.Args[1], v); known {
			return apint.FromBool(outcome).Const(v.Type)
		}
	} else if v.Type.Scalar().IsInt() {
		if n, ok := q.Known(v, nil).Constant(); ok {
			return n.Const(v.Type)
		}
	}
	return nil
}
