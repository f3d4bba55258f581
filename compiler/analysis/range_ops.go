package analysis

import (
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// Binary holds every result, poison aside, of two-operand integer arithmetic on r and s.
func (r Range) Binary(op ir.Op, flags ir.Flags, s Range) Range {
	if r.empty || s.empty {
		return EmptyRange(r.Width())
	}
	if r.IsFull() && s.IsFull() {
		return r
	}
	switch op {
	case ir.OpAdd, ir.OpSub:
		return r.sum(op, flags, s)
	case ir.OpMul, ir.OpShl:
		return r.corners(op, false, s).Intersect(r.corners(op, true, s))
	case ir.OpUDiv, ir.OpURem:
		return r.divide(op, s)
	case ir.OpSDiv:
		if least, _ := s.Signed(); !least.IsNegative() && !least.IsZero() {
			return r.corners(op, true, s)
		}
		return FullRange(r.Width())
	case ir.OpSRem:
		return r.signedRemainder(s)
	case ir.OpLShr, ir.OpAShr:
		if s = s.Intersect(Between(apint.Zero(r.Width()), apint.New(r.Width(), uint64(r.Width()-1)))); s.empty {
			return s
		}
		return r.corners(op, op == ir.OpAShr, s)
	}
	return r.bitwise(op, s)
}

func (r Range) sum(op ir.Op, flags ir.Flags, s Range) Range {
	result := FullRange(r.Width())
	if !apint.Overflows(ir.OpAdd, false, r.span(), s.span()) {
		if result = Between(r.Lo.Add(s.Lo), r.Hi.Add(s.Hi)); op == ir.OpSub {
			result = Between(r.Lo.Sub(s.Hi), r.Hi.Sub(s.Lo))
		}
	}
	if flags.Has(ir.NUW) {
		result = result.Intersect(r.saturating(op, false, s))
	}
	if flags.Has(ir.NSW) {
		result = result.Intersect(r.saturating(op, true, s))
	}
	return result
}

func (r Range) saturating(op ir.Op, signed bool, s Range) Range {
	a, b := r.bounds(signed)
	c, d := s.bounds(signed)
	if op == ir.OpSub {
		c, d = d, c
	}
	return Between(apint.Saturating(op, signed, a, c), apint.Saturating(op, signed, b, d))
}

// corners bounds an operation that is monotonic in each operand for as long as it does not wrap.
func (r Range) corners(op ir.Op, signed bool, s Range) Range {
	var flags ir.Flags
	if op == ir.OpMul || op == ir.OpShl {
		flags = NoWrapFlag(signed)
	}
	a, b := r.bounds(signed)
	c, d := s.bounds(signed && !op.IsShift())
	greatest, least := FullRange(r.Width()).bounds(signed)
	for _, pair := range [...][2]apint.Int{{a, c}, {a, d}, {b, c}, {b, d}} {
		n, ok := apint.Binary(op, flags, pair[0], pair[1])
		switch {
		case !ok:
			return FullRange(r.Width())
		case signed:
			least, greatest = least.SMin(n), greatest.SMax(n)
		default:
			least, greatest = least.UMin(n), greatest.UMax(n)
		}
	}
	return Between(least, greatest)
}

// NoWrapFlag is nsw or nuw.
func NoWrapFlag(signed bool) ir.Flags {
	if signed {
		return ir.NSW
	}
	return ir.NUW
}

func (r Range) divide(op ir.Op, s Range) Range {
	a, b := r.Unsigned()
	c, d := s.Unsigned()
	switch {
	case d.IsZero():
		return EmptyRange(r.Width())
	case op == ir.OpUDiv:
		return Between(a.UDiv(d), b.UDiv(c.UMax(apint.One(r.Width()))))
	case b.ULT(c):
		return r
	}
	return Between(apint.Zero(r.Width()), b.UMin(d.Dec()))
}

func (r Range) signedRemainder(s Range) Range {
	_, divisor := s.abs().Unsigned()
	if divisor.IsZero() {
		return EmptyRange(r.Width())
	}
	a, b := r.Signed()
	zero, limit := apint.Zero(r.Width()), divisor.Dec()
	return Between(a.SMin(zero).SMax(limit.Neg()), b.SMax(zero).SMin(limit))
}

func (r Range) abs() Range {
	a, b := r.Signed()
	least := apint.Zero(r.Width())
	if a.IsNegative() == b.IsNegative() {
		least = a.Abs().UMin(b.Abs())
	}
	return Between(least, a.Abs().UMax(b.Abs()))
}

func (r Range) bitwise(op ir.Op, s Range) Range {
	result := r.Known().Binary(op, 0, s.Known()).Range()
	a, b := r.Unsigned()
	c, d := s.Unsigned()
	switch op {
	case ir.OpAnd:
		return result.Intersect(Between(apint.Zero(r.Width()), b.UMin(d)))
	case ir.OpOr:
		return result.Intersect(Between(a.UMax(c), apint.Ones(r.Width())))
	}
	if c.IsOnes() {
		return Between(r.Hi.Not(), r.Lo.Not())
	}
	return result
}

// NoWrap is the flags, of nuw and nsw, that an add, sub, mul or shl of r and s always deserves.
func (r Range) NoWrap(op ir.Op, s Range) (flags ir.Flags) {
	for _, signed := range [...]bool{false, true} {
		a, b := r.bounds(signed)
		c, d := s.bounds(signed && op != ir.OpShl)
		if !apint.Overflows(op, signed, b, d) && !apint.Overflows(op, signed, a, d) &&
			!apint.Overflows(op, signed, a, c) && !apint.Overflows(op, signed, b, c) {
			flags |= NoWrapFlag(signed)
		}
	}
	return flags
}

// Cast holds every result of a trunc, zext or sext to a width.
func (r Range) Cast(op ir.Op, width int) Range {
	switch {
	case r.empty:
		return EmptyRange(width)
	case op == ir.OpZExt:
		a, b := r.Unsigned()
		return Between(a.ZExt(width), b.ZExt(width))
	case op == ir.OpSExt:
		a, b := r.Signed()
		return Between(a.SExt(width), b.SExt(width))
	case r.span().FitsUnsigned(width):
		return Between(r.Lo.Trunc(width), r.Hi.Trunc(width))
	}
	return FullRange(width)
}

// RangeOf holds every value, poison aside, that an integer instruction can have in any lane, given the
// ranges of its integer operands. A phi is the caller's to merge.
func RangeOf(v *ir.Value, operand func(*ir.Value) Range) Range {
	width := v.Type.Scalar().Bits
	switch {
	case v.Op.IsIntBinary():
		return operand(v.Args[0]).Binary(v.Op, v.Flags, operand(v.Args[1]))
	case v.Op == ir.OpZExt && v.Flags.Has(ir.NNeg):
		r := operand(v.Args[0])
		return r.Intersect(Between(apint.Zero(r.Width()), apint.SignedMax(r.Width()))).Cast(v.Op, width)
	case v.Op == ir.OpTrunc || v.Op == ir.OpZExt || v.Op == ir.OpSExt:
		return operand(v.Args[0]).Cast(v.Op, width)
	case v.Op == ir.OpSelect:
		return operand(v.Args[1]).Union(operand(v.Args[2]))
	case v.Op == ir.OpICmp && v.Args[0].Type.Scalar().IsInt():
		if outcome, known := operand(v.Args[0]).Compare(v.Pred, operand(v.Args[1])); known {
			return Exactly(apint.FromBool(outcome))
		}
	case apint.IsIntrinsic(v.Intrinsic()):
		return intrinsicRange(v, width, operand).Intersect(DeclaredRange(v))
	}
	return DeclaredRange(v)
}

func intrinsicRange(v *ir.Value, width int, operand func(*ir.Value) Range) Range {
	id := v.Intrinsic()
	switch id {
	case ir.CtPop, ir.Ctlz, ir.Cttz:
		if id != ir.CtPop && !v.Args[2].IsZero() {
			return HalfOpen(apint.Zero(width), apint.New(width, uint64(width)))
		}
		return Between(apint.Zero(width), apint.New(width, uint64(width)))
	case ir.SCmp, ir.UCmp:
		return Between(apint.Ones(width), apint.One(width))
	case ir.Abs:
		r := operand(v.Args[1]).abs()
		if v.Args[2].IsZero() {
			return r
		}
		return r.Intersect(Between(apint.Zero(width), apint.SignedMax(width)))
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat:
		r, s := operand(v.Args[1]), operand(v.Args[2])
		if op, signed := apint.Arithmetic(id); op != ir.OpInvalid {
			return r.saturating(op, signed, s)
		}
		a, b := r.bounds(id == ir.SMin || id == ir.SMax)
		c, d := s.bounds(id == ir.SMin || id == ir.SMax)
		least, _ := apint.Intrinsic(id, width, a, c)
		greatest, _ := apint.Intrinsic(id, width, b, d)
		return Between(least, greatest)
	}
	return FullRange(width)
}

// DeclaredRange is what !range or a call's range attribute promises of an integer instruction.
func DeclaredRange(v *ir.Value) Range {
	r := FullRange(v.Type.Scalar().Bits)
	if md := v.Meta("range"); md != nil {
		r = EmptyRange(r.Width())
		for i := 0; i+1 < len(md.Ops); i += 2 {
			r = r.Union(rangeOfBounds(r.Width(), md.Ops[i].Value, md.Ops[i+1].Value))
		}
	}
	if v.Op.IsCall() {
		r = r.Intersect(attrRange(v.RetAttr(ir.Range), r.Width()))
	}
	return r
}

// attrRange is what a range attribute promises, and the full range for nil.
func attrRange(attr *ir.Attr, width int) Range {
	if attr == nil {
		return FullRange(width)
	}
	return rangeOfBounds(width, attr.Bounds[0], attr.Bounds[1])
}

func rangeOfBounds(width int, lo, end *ir.Value) Range {
	if lo == nil || end == nil || lo.Op != ir.OpInt || lo.Type.Bits != width || end.Type != lo.Type || ir.Same(lo, end) {
		return FullRange(width)
	}
	return HalfOpen(apint.Encoding(lo), apint.Encoding(end))
}
