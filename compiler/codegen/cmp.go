package codegen

import "misfold/compiler/ir"

var fuseRewrite = stage.Rewrite("fuse-compare")

// Compare is a condition, as a compare of two values.
type Compare struct {
	Pred ir.Pred
	X, Y *ir.Value
	Sole bool // nothing else will compute it, so its operands may be folded
}

// CompareOf describes an icmp or an fcmp.
func CompareOf(v *ir.Value) Compare { return Compare{v.Pred, v.Args[0], v.Args[1], true} }

// isSet is the condition that an i1 is true.
func isSet(cond *ir.Value) Compare { return Compare{Pred: ir.NE, X: cond, Y: falseValue} }

var falseValue = ir.Bool(false)

// Swapped is the same condition with the operands in the other order.
func (c Compare) Swapped() Compare { return Compare{c.Pred.Swapped(), c.Y, c.X, c.Sole} }

// IsMaskTest reports whether a condition asks if an and, which nothing else needs, gives zero.
func (s *Selector) IsMaskTest(c Compare) bool {
	return c.Pred.IsEquality() && c.Y.IsZero() && c.Sole && s.IsPart(c.X, ir.OpAnd)
}

// LessFirst is the same order of integers as "less" or as "not less".
func (c Compare) LessFirst() Compare {
	if p := c.Pred.Unsigned(); p == ir.UGT || p == ir.ULE {
		return c.Swapped()
	}
	return c
}

// Condition is the compare that a branch or a select makes in place of testing an i1.
func (s *Selector) Condition(cond *ir.Value) Compare {
	tested, negated := cond, cond.Op == ir.OpXor && cond.Args[1].Op == ir.OpInt && cond.Args[1].Bits == 1
	if negated {
		tested = cond.Args[0]
	}
	isCompare := tested.Op == ir.OpICmp || tested.Op == ir.OpFCmp && !negated
	if !isCompare && !negated || !s.Allows(fuseRewrite) {
		return isSet(cond)
	}
	c := isSet(tested)
	if isCompare {
		c = CompareOf(tested)
		c.Sole = tested.HasOneUse() && cond.HasOneUse()
	}
	if negated {
		c.Pred = c.Pred.Inverse()
	}
	return c
}
