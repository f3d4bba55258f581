package instcombine

import (
	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

var (
	logicImplied    = stage.Rewrite("logic-implied")
	logicRanges     = stage.Rewrite("logic-ranges")
	logicOneBit     = stage.Rewrite("logic-one-bit-apart")
	selectImplied   = stage.Rewrite("select-implied")
	compareOffset   = stage.Rewrite("icmp-offset")
	comparePtrToInt = stage.Rewrite("icmp-ptrtoint")
	compareIndices  = stage.Rewrite("icmp-gep")
)

// combineLogic simplifies an and or an or of two conditions, be it bitwise or a select.
func (c *combiner) combineLogic(v *ir.Value) bool {
	op, x, y := analysis.Logic(v)
	if op == ir.OpInvalid {
		return false
	}
	// Only in the bitwise form may the second operand stand for the whole: a select hides its poison.
	return c.dropImplied(v, op, x, y) || v.Op != ir.OpSelect && c.dropImplied(v, op, y, x) || c.mergeRanges(v, op, x, y)
}

// dropImplied asks what y is when x leaves the outcome open.
func (c *combiner) dropImplied(v *ir.Value, op ir.Op, x, y *ir.Value) bool {
	open := op == ir.OpAnd
	outcome, known := analysis.Implies(x, open, y)
	if !known || !c.Allows(logicImplied) {
		return false
	}
	if outcome == open {
		return c.replace(v, x)
	}
	return c.replace(v, apint.FromBool(outcome).Const(v.Type))
}

// mergeRanges turns two tests of one integer against constants into one.
func (c *combiner) mergeRanges(v *ir.Value, op ir.Op, first, second *ir.Value) bool {
	x, r, ok := analysis.Tested(first)
	if y, s, alsoOK := analysis.Tested(second); ok && alsoOK && x == y && first.HasOneUse() && second.HasOneUse() {
		if op == ir.OpAnd { // De Morgan: find where either fails
			r, s = r.Inverse(), s.Inverse()
		}
		if either, exact := r.UnionExactly(s); exact {
			return c.Allows(logicRanges) && c.replace(v, rangeTest(v, x, either, op == ir.OpAnd))
		}
		if bit := r.Lo.Xor(s.Lo); r.Lo.Eq(r.Hi) && s.Lo.Eq(s.Hi) && bit.IsPowerOfTwo() && c.Allows(logicOneBit) {
			masked := ir.Before(v).Binary(ir.OpAnd, x, bit.Not().Const(x.Type))
			return c.replace(v, rangeTest(v, masked, analysis.Exactly(r.Lo.AndNot(bit)), op == ir.OpAnd))
		}
	}
	return false
}

// rangeTest builds, in place of v, the test that x is in a range or else outside it.
func rangeTest(v, x *ir.Value, r analysis.Range, outside bool) *ir.Value {
	if outside {
		r = r.Inverse()
	}
	if r.IsEmpty() || r.IsFull() {
		return apint.FromBool(r.IsFull()).Const(v.Type)
	}
	b := ir.Before(v)
	pred, bound, offset := r.AsCompare()
	if !offset.IsZero() {
		x = b.Binary(ir.OpAdd, x, offset.Const(x.Type))
	}
	return b.Cmp(pred, x, bound.Const(x.Type))
}

// compareWithoutOffset restates `x + C1 pred C2` as a compare of x, where one says the same.
func (c *combiner) compareWithoutOffset(v *ir.Value) bool {
	if v.Args[0].Op != ir.OpAdd {
		return false
	}
	x, r, ok := analysis.Tested(v)
	if !ok || x == v.Args[0] || r.IsEmpty() || r.IsFull() {
		return false
	}
	_, _, offset := r.AsCompare()
	return offset.IsZero() && c.Allows(compareOffset) && c.replace(v, rangeTest(v, x, r, false))
}

// skipImpliedSelect looks through a select in an arm, if being in that arm decides its condition.
func (c *combiner) skipImpliedSelect(v *ir.Value) bool {
	for arm := 1; arm <= 2; arm++ {
		inner := v.Args[arm]
		if inner.Op != ir.OpSelect {
			continue
		}
		if outcome, known := analysis.Implies(v.Args[0], arm == 1, inner.Args[0]); known && c.Allows(selectImplied) {
			if outcome {
				return c.setArg(v, arm, inner.Args[1])
			}
			return c.setArg(v, arm, inner.Args[2])
		}
	}
	return false
}

// comparePointers compares pointers rather than their integers, and indices rather than pointers.
func (c *combiner) comparePointers(v *ir.Value) bool {
	x, y := v.Args[0], v.Args[1]
	var left, right *ir.Value
	rewrite := compareIndices
	switch {
	case x.Op == ir.OpPtrToInt && c.holdsAddress(x.Type, x.Args[0].Type):
		if rewrite, left = comparePtrToInt, x.Args[0]; y.IsZero() {
			right = ir.Zero(left.Type)
		} else if y.Op == ir.OpPtrToInt {
			right = y.Args[0]
		}
	case v.Pred.IsEquality() && c.isStride(x):
		if left = x.Args[1]; y == x.Args[0] {
			right = ir.Zero(left.Type)
		} else if c.isStride(y) && ir.Same(y.Args[0], x.Args[0]) && y.Elem == x.Elem {
			right = y.Args[1]
		}
	}
	// Pointers of two address spaces have two types, and cannot be compared.
	return right != nil && left.Type == right.Type && c.Allows(rewrite) && c.replace(v, ir.Before(v).Cmp(v.Pred, left, right))
}

// isStride reports whether v is a getelementptr that gives a different address for each value of its one index.
func (c *combiner) isStride(v *ir.Value) bool {
	return v.Op == ir.OpGEP && v.Flags.Has(ir.InBounds) && c.hasPlainIndex(v) && c.Layout.Size(v.Elem) > 0
}
