package analysis

import (
	"iter"

	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// Negated is x if v is `xor x, -1`, and nil otherwise.
func Negated(v *ir.Value) *ir.Value {
	if v.Op == ir.OpXor {
		if n, ok := apint.Of(v.Args[1]); ok && n.IsOnes() {
			return v.Args[0]
		}
	}
	return nil
}

// Logic takes apart an and or an or of conditions, be it bitwise or a select. Otherwise op is OpInvalid.
func Logic(v *ir.Value) (op ir.Op, x, y *ir.Value) {
	switch {
	case v.Type.Scalar() != ir.I1:
	case v.Op == ir.OpAnd || v.Op == ir.OpOr:
		return v.Op, v.Args[0], v.Args[1]
	case v.Op != ir.OpSelect || v.Args[0].Type != v.Type:
	case v.Args[2].IsZero():
		return ir.OpAnd, v.Args[0], v.Args[1]
	default:
		if n, ok := apint.Of(v.Args[1]); ok && n.IsOne() {
			return ir.OpOr, v.Args[0], v.Args[2]
		}
	}
	return ir.OpInvalid, nil, nil
}

// BothFollow reports whether both operands of a Logic have the truth of the whole.
func BothFollow(op ir.Op, truth bool) bool { return op == ir.OpAnd && truth || op == ir.OpOr && !truth }

// Comparison restates "cond has the given truth" as `v pred other`, if cond is an icmp of v.
func Comparison(cond *ir.Value, truth bool, v *ir.Value) (pred ir.Pred, other *ir.Value, ok bool) {
	if cond.Op != ir.OpICmp {
		return 0, nil, false
	}
	if pred = cond.Pred; !truth {
		pred = pred.Inverse()
	}
	if cond.Args[0] == v {
		return pred, cond.Args[1], true
	}
	return pred.Swapped(), cond.Args[0], cond.Args[1] == v
}

// Tested reads `icmp pred (x + offset), constant`, with or without the offset, as "x is in the range".
func Tested(cond *ir.Value) (x *ir.Value, r Range, ok bool) {
	if cond.Op != ir.OpICmp {
		return nil, r, false
	}
	return tested(cond.Pred, cond.Args[0], cond.Args[1])
}

func tested(pred ir.Pred, x, y *ir.Value) (_ *ir.Value, r Range, ok bool) {
	bound, ok := apint.Of(y)
	if !ok {
		return nil, r, false
	}
	r = Allowed(pred, Exactly(bound))
	if x.Op == ir.OpAdd {
		if offset, ok := apint.Of(x.Args[1]); ok {
			return x.Args[0], r.Offset(offset.Neg()), true
		}
	}
	return x, r, true
}

// rangeIf holds every value of an integer for which one icmp, or v itself, has the given truth.
func rangeIf(v, cond *ir.Value, truth bool) Range {
	if cond == v {
		return Exactly(apint.FromBool(truth))
	}
	if pred, other, ok := Comparison(cond, truth, v); ok {
		if bound, ok := apint.Of(other); ok {
			return Allowed(pred, Exactly(bound))
		}
		return Allowed(pred, FullRange(v.Type.Scalar().Bits))
	}
	if x, r, ok := Tested(cond); ok && x == v {
		if truth {
			return r
		}
		return r.Inverse()
	}
	return FullRange(v.Type.Scalar().Bits)
}

// Implies gives the value of the condition other in the lanes where cond has the given truth, if that decides it.
func Implies(cond *ir.Value, truth bool, other *ir.Value) (outcome, known bool) {
	const depth = 3
	if cond.Type != other.Type {
		return false, false
	}
	return implies(cond, truth, other, depth)
}

func implies(cond *ir.Value, truth bool, other *ir.Value, depth int) (outcome, known bool) {
	switch {
	case cond.IsConst():
		return false, false
	case cond == other:
		return truth, true
	case cond.Op == ir.OpICmp && other.Op == ir.OpICmp:
		return impliesCompare(cond, truth, other.Pred, other.Args[0], other.Args[1])
	case depth == 0:
		return false, false
	}
	if x := Negated(cond); x != nil {
		return implies(x, !truth, other, depth-1)
	}
	if x := Negated(other); x != nil {
		outcome, known = implies(cond, truth, x, depth-1)
		return !outcome, known
	}
	if op, x, y := Logic(cond); BothFollow(op, truth) {
		if outcome, known = implies(x, truth, other, depth-1); !known {
			outcome, known = implies(y, truth, other, depth-1)
		}
	}
	if op, x, y := Logic(other); !known && op != ir.OpInvalid {
		first, firstKnown := implies(cond, truth, x, depth-1)
		second, secondKnown := implies(cond, truth, y, depth-1)
		if decisive := op == ir.OpOr; firstKnown && first == decisive || secondKnown && second == decisive {
			return decisive, true
		}
		return first, firstKnown && secondKnown
	}
	return outcome, known
}

func impliesCompare(cond *ir.Value, truth bool, pred ir.Pred, x, y *ir.Value) (outcome, known bool) {
	if given, other, ok := Comparison(cond, truth, x); ok && ir.Same(other, y) {
		if has, wants := orderings(given), orderings(pred); has&^wants == 0 || has&wants == 0 {
			return has&wants != 0, true
		}
	}
	if v, r, ok := tested(pred, x, y); ok && !v.IsConst() {
		given := rangeIf(v, cond, truth)
		return r.Covers(given), r.Covers(given) || r.Inverse().Covers(given)
	}
	return false, false
}

// orderings is the set of ways in which two integers can lie for pred to hold.
func orderings(pred ir.Pred) uint8 {
	const equal, bothLess, onlyUnsignedLess, onlySignedLess, bothGreater = 1, 2, 4, 8, 16
	switch pred {
	case ir.EQ:
		return equal
	case ir.ULT:
		return bothLess | onlyUnsignedLess
	case ir.UGT:
		return bothGreater | onlySignedLess
	case ir.SLT:
		return bothLess | onlySignedLess
	case ir.SGT:
		return bothGreater | onlyUnsignedLess
	}
	return (2*bothGreater - 1) &^ orderings(pred.Inverse())
}

// fact is a condition whose value is known at some point.
type fact struct {
	cond  *ir.Value
	truth bool
}

func (f fact) known(v *ir.Value, width int) Known {
	if !v.Type.IsInt() {
		return Unknown(width)
	}
	if f.cond.Op == ir.OpICmp && f.cond.Args[0].Op == ir.OpAnd && f.cond.Args[0].Args[0] == v {
		pred, other, _ := Comparison(f.cond, f.truth, f.cond.Args[0])
		mask, masked := apint.Of(f.cond.Args[0].Args[1])
		switch n, ok := apint.Of(other); {
		case !masked || !ok:
		case pred == ir.EQ:
			return Known{mask.AndNot(n), mask.And(n)}
		case pred == ir.NE && n.IsZero() && mask.IsPowerOfTwo():
			return Known{n, mask}
		}
	}
	return rangeIf(v, f.cond, f.truth).Known()
}

// maxUsers keeps the search for facts short: a value with more users is not searched at all.
const maxUsers = 24

// facts visits the conditions on v, v + constant and v & constant whose value is known at a point.
func (q *Values) facts(v, at *ir.Value) iter.Seq[fact] {
	return func(yield func(fact) bool) {
		// With one user, that is the one asking, or else v is only tested.
		if at != nil && len(v.Users) > 1 && at.Block != nil {
			q.findFacts(v, at, true, yield)
		}
	}
}

func (q *Values) findFacts(v, at *ir.Value, descend bool, yield func(fact) bool) bool {
	if len(v.Users) > maxUsers || v.Type.IsVector() {
		return true
	}
	if v.Type == ir.I1 {
		truth, known := q.Decided(v, at)
		return !known || yield(fact{v, truth})
	}
	for _, user := range v.Users {
		switch {
		case user == at:
		case user.Op == ir.OpICmp:
			if truth, known := q.Decided(user, at); known && !yield(fact{user, truth}) {
				return false
			}
		case descend && (user.Op == ir.OpAnd || user.Op == ir.OpAdd) && user.Args[1].Op == ir.OpInt:
			if !q.findFacts(user, at, false, yield) {
				return false
			}
		}
	}
	return true
}

// Decided gives the value of a condition at a point, if a dominating branch or an assume tests that very condition.
func (q *Values) Decided(cond, at *ir.Value) (truth, known bool) {
	const depth = 3
	return q.decided(cond, at, depth)
}

func (q *Values) decided(cond, at *ir.Value, depth int) (truth, known bool) {
	if len(cond.Users) > maxUsers {
		return false, false
	}
	for _, user := range cond.Users {
		switch {
		case user.Block == nil || user == at:
		case user.Op == ir.OpBr:
			for i, succ := range user.Blocks {
				if q.Dom != nil && len(succ.Preds) <= maxUsers && q.Dom.EdgeDominates(user.Block, succ, at.Block) {
					return i == 0, true
				}
			}
		case user.Op == ir.OpCall:
			if user.Intrinsic() == ir.Assume && user.Args[1] == cond && q.assumeHolds(user, at) {
				return true, true
			}
		case depth > 0 && user.Type == ir.I1:
			op, x, y := Logic(user)
			if negated := Negated(user) == cond; negated || x == cond || y == cond {
				if truth, known = q.decided(user, at, depth-1); known && (negated || BothFollow(op, truth)) {
					return truth != negated, true
				}
			}
		}
	}
	return false, false
}

// assumeHolds reports whether an assume has run when control is at an instruction, or is then sure to run.
func (q *Values) assumeHolds(assume, at *ir.Value) bool {
	const reach, depth = 16, 4
	switch {
	case assume.Block == at.Block && assume.Precedes(at):
		return true
	case feeds(at, assume, depth): // an assume must not prove its own condition
		return false
	case q.TrustEveryAssume:
		return true
	case assume.Block != at.Block:
		return q.Dom != nil && q.Dom.Dominates(assume.Block, at.Block)
	}
	for n, v := 0, at; n < reach && v.AlwaysContinues() && !v.Flags.Has(ir.Volatile); n, v = n+1, v.Next {
		if v == assume {
			return true
		}
	}
	return false
}

func feeds(v, user *ir.Value, depth int) bool {
	if v == user || depth == 0 || user.Op == ir.OpPhi {
		return v == user
	}
	for _, arg := range user.Args {
		if feeds(v, arg, depth-1) {
			return true
		}
	}
	return false
}
