package legalize

import (
	"slices"

	"misfold/compiler/ir"
)

// addLimbs adds or subtracts, finding each carry by a compare.
func (c *cutter) addLimbs(op ir.Op, x, y []*ir.Value) []*ir.Value {
	step := func(left, right *ir.Value, last bool) (result, carry *ir.Value) {
		switch result = c.binary(op, left, right); {
		case last || right.IsZero():
			return result, number(left.Type, 0)
		case op == ir.OpAdd:
			return result, c.zext(c.cmp(ir.ULT, result, right), left.Type)
		}
		return result, c.zext(c.cmp(ir.ULT, left, right), left.Type)
	}
	carry := number(x[0].Type, 0)
	return c.generate(len(x), func(i int) *ir.Value {
		partial, first := step(x[i], y[i], i == len(x)-1)
		result, second := step(partial, carry, i == len(x)-1)
		carry = c.or(first, second)
		return result
	})
}

// mulLimbs is long multiplication, less what falls off the top.
func (c *cutter) mulLimbs(x, y []*ir.Value) []*ir.Value {
	n := len(x)
	if n == 2 && isSignOf(x[1], x[0]) && isSignOf(y[1], y[0]) {
		return c.listOf(c.mul(x[0], y[0]), c.mulHigh(true, x[0], y[0]))
	}
	product := c.generate(n, func(int) *ir.Value { return number(x[0].Type, 0) })
	for i, factor := range y {
		if factor.IsZero() {
			continue
		}
		lows := c.generate(n-i, func(k int) *ir.Value { return c.mul(x[k], factor) })
		copy(product[i:], c.addLimbs(ir.OpAdd, product[i:], lows))
		if i+1 < n {
			highs := c.generate(n-i-1, func(k int) *ir.Value { return c.mulHigh(false, x[k], factor) })
			copy(product[i+1:], c.addLimbs(ir.OpAdd, product[i+1:], highs))
		}
	}
	return product
}

// isSignOf reports whether high is plainly the sign of low in every bit.
func isSignOf(high, low *ir.Value) bool {
	if high.Op == ir.OpInt && low.Op == ir.OpInt {
		return high.Int64() == low.Int64()>>63
	}
	return high.Op == ir.OpAShr && high.Args[0] == low && leastShift(high) == low.Type.Bits-1
}

// shiftLimbs shifts within limbs by the low bits of the amount, and moves whole limbs by the others.
func (c *cutter) shiftLimbs(op ir.Op, x []*ir.Value, amount *ir.Value) []*ir.Value {
	n, t := len(x), amount.Type
	if n == 1 {
		return c.listOf(c.binary(op, x[0], amount))
	}
	// Number the limbs in the direction from which the bits come.
	forward, backward, fill := ir.OpLShr, ir.OpShl, number(t, 0)
	switch x = c.listOf(x...); op {
	case ir.OpShl:
		forward, backward = backward, forward
		slices.Reverse(x)
	case ir.OpAShr:
		fill = c.signs(x[n-1])
	}
	within := c.and(amount, number(t, t.Bits-1))
	rest := c.xor(within, number(t, t.Bits-1))
	for i := 0; i < n-1 && !within.IsZero(); i++ {
		x[i] = c.or(c.binary(forward, x[i], within), c.shiftOneMore(backward, x[i+1], rest))
	}
	x[n-1] = c.binary(op, x[n-1], within)
	for distance := 1; distance < n; distance *= 2 {
		moves := c.isNonZero(c.and(amount, number(t, distance*t.Bits)))
		for i := range x {
			next := fill
			if i+distance < n {
				next = x[i+distance]
			}
			x[i] = c.choose(moves, next, x[i])
		}
	}
	if op == ir.OpShl {
		slices.Reverse(x)
	}
	return x
}

// shiftOneMore shifts by amount+1, which may be the width unless it is a constant.
func (c *cutter) shiftOneMore(op ir.Op, x, amount *ir.Value) *ir.Value {
	if amount.IsConst() {
		return c.shift(op, x, int(amount.Bits)+1)
	}
	return c.binary(op, c.shift(op, x, 1), amount)
}

func (c *cutter) compare(pred ir.Pred, left, right *ir.Value) *ir.Value {
	// Either extension keeps equality and the unsigned order.
	signed := pred.IsSigned() || c.isSignExtended(left) && c.isSignExtended(right)
	x, y := c.extended(left, signed), c.extended(right, signed)
	top := len(x) - 1
	switch {
	case top == 0, (pred == ir.SLT || pred == ir.SGE) && right.IsZero():
		return c.cmp(pred, x[top], y[top])
	case pred.IsEquality():
		differences := number(x[0].Type, 0)
		for i := range x {
			differences = c.or(differences, c.xor(x[i], y[i]))
		}
		return c.cmp(pred, differences, number(differences.Type, 0))
	}
	result := c.cmp(pred.Unsigned(), x[0], y[0])
	for i := 1; i <= top; i++ {
		order := pred
		if i < top {
			order = pred.Unsigned()
		}
		result = c.choose(c.cmp(ir.EQ, x[i], y[i]), result, c.cmp(order, x[i], y[i]))
	}
	return result
}

// isSignExtended reports whether an operand's sign extension costs nothing.
func (c *cutter) isSignExtended(v *ir.Value) bool {
	if v.IsConst() || v.Type == ir.I1 {
		return v.IsConst()
	}
	cut := &c.cuts[v.ID]
	top := cut.limbs[len(cut.limbs)-1]
	return cut.sign != nil || c.isExtended(top, topBits(v.Type, top), true)
}
