package analysis

import (
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// Range is the integers from Lo up to Hi, both included, wrapping round past the largest if need be.
type Range struct {
	Lo, Hi apint.Int
	empty  bool
}

// FullRange holds every integer of a width.
func FullRange(width int) Range { return Range{Lo: apint.Zero(width), Hi: apint.Ones(width)} }

// EmptyRange holds nothing.
func EmptyRange(width int) Range { return Range{apint.Zero(width), apint.Zero(width), true} }

// Exactly holds one integer.
func Exactly(n apint.Int) Range { return Range{Lo: n, Hi: n} }

// Between holds lo, hi and what lies on the way up from one to the other.
func Between(lo, hi apint.Int) Range {
	if hi.Inc().Eq(lo) {
		return FullRange(lo.Width())
	}
	return Range{Lo: lo, Hi: hi}
}

// HalfOpen is Between without end, as LLVM writes ranges. It is empty if the bounds are equal.
func HalfOpen(lo, end apint.Int) Range {
	if lo.Eq(end) {
		return EmptyRange(lo.Width())
	}
	return Range{Lo: lo, Hi: end.Dec()}
}

func (r Range) String() string {
	if r.empty {
		return "empty"
	}
	return "[" + r.Lo.String() + ", " + r.Hi.String() + "]"
}

// Width is that of the integers.
func (r Range) Width() int { return r.Lo.Width() }

// span is one less than the number of integers in a range that is not empty.
func (r Range) span() apint.Int { return r.Hi.Sub(r.Lo) }

// IsEmpty reports whether r holds nothing.
func (r Range) IsEmpty() bool { return r.empty }

// IsFull reports whether r holds everything.
func (r Range) IsFull() bool { return !r.empty && r.span().IsOnes() }

// Single is the only integer of r, if there is just one.
func (r Range) Single() (apint.Int, bool) { return r.Lo, !r.empty && r.Lo.Eq(r.Hi) }

// Eq reports whether two ranges hold the same integers.
func (r Range) Eq(s Range) bool { return r.Covers(s) && s.Covers(r) }

// Contains reports whether n is in r.
func (r Range) Contains(n apint.Int) bool { return !r.empty && n.Sub(r.Lo).ULE(r.span()) }

// Covers reports whether all of s is in r.
func (r Range) Covers(s Range) bool {
	return s.empty || r.IsFull() || r.Contains(s.Hi) && s.Lo.Sub(r.Lo).ULE(s.Hi.Sub(r.Lo))
}

// Inverse holds what r does not.
func (r Range) Inverse() Range {
	if r.empty {
		return FullRange(r.Width())
	}
	return HalfOpen(r.Hi.Inc(), r.Lo)
}

// Offset is r with n added to each integer.
func (r Range) Offset(n apint.Int) Range { return Range{r.Lo.Add(n), r.Hi.Add(n), r.empty} }

// Unsigned is the least and the greatest unsigned value of a range that is not empty.
func (r Range) Unsigned() (least, greatest apint.Int) {
	if r.Hi.ULT(r.Lo) {
		return apint.Zero(r.Width()), apint.Ones(r.Width())
	}
	return r.Lo, r.Hi
}

// Signed is the least and the greatest signed value of a range that is not empty.
func (r Range) Signed() (least, greatest apint.Int) {
	if r.Hi.SLT(r.Lo) {
		return apint.SignedMin(r.Width()), apint.SignedMax(r.Width())
	}
	return r.Lo, r.Hi
}

func (r Range) bounds(signed bool) (least, greatest apint.Int) {
	if signed {
		return r.Signed()
	}
	return r.Unsigned()
}

// IsNonNegative reports whether no integer of r has the sign bit.
func (r Range) IsNonNegative() bool {
	least, _ := r.Signed()
	return !least.IsNegative()
}

func smaller(r, s Range) Range {
	if s.span().ULT(r.span()) {
		return s
	}
	return r
}

// Intersect is the smallest range that holds what is in both.
func (r Range) Intersect(s Range) Range {
	both, _ := r.IntersectExactly(s)
	return both
}

// IntersectExactly is Intersect, and reports whether the result holds nothing else.
func (r Range) IntersectExactly(s Range) (Range, bool) {
	switch {
	case r.Covers(s):
		return s, true
	case s.Covers(r):
		return r, true
	}
	switch startsInR, startsInS := r.Contains(s.Lo), s.Contains(r.Lo); {
	case startsInR && startsInS:
		return smaller(r, s), false
	case startsInR:
		return Between(s.Lo, r.Hi), true
	case startsInS:
		return Between(r.Lo, s.Hi), true
	}
	return EmptyRange(r.Width()), true
}

// Union is the smallest range that holds what is in either.
func (r Range) Union(s Range) Range {
	either, _ := r.UnionExactly(s)
	return either
}

// UnionExactly is Union, and reports whether the result holds nothing else.
func (r Range) UnionExactly(s Range) (Range, bool) {
	if neither, exact := r.Inverse().IntersectExactly(s.Inverse()); exact {
		return neither.Inverse(), true
	}
	return smaller(Between(r.Lo, s.Hi), Between(s.Lo, r.Hi)), false
}

// Allowed holds each x for which `x pred y` is true of some y in r.
func Allowed(pred ir.Pred, r Range) Range {
	if _, single := r.Single(); pred == ir.NE && single {
		return r.Inverse()
	}
	if r.empty || pred == ir.EQ {
		return r
	}
	least, greatest := r.bounds(pred.IsSigned())
	first, last := FullRange(r.Width()).bounds(pred.IsSigned())
	switch pred.Unsigned() {
	case ir.ULT:
		return HalfOpen(first, greatest)
	case ir.ULE:
		return Between(first, greatest)
	case ir.UGT:
		return HalfOpen(least.Inc(), first)
	case ir.UGE:
		return Between(least, last)
	}
	return FullRange(r.Width())
}

// Compare gives the outcome of `x pred y`, if it is the same for all x in r and y in s.
func (r Range) Compare(pred ir.Pred, s Range) (outcome, known bool) {
	if r.Intersect(Allowed(pred, s)).empty {
		return false, true
	}
	always := r.Intersect(Allowed(pred.Inverse(), s)).empty
	return always, always
}

// AsCompare says how to test that x is in a range that is neither empty nor full: `x + offset pred bound`.
func (r Range) AsCompare() (pred ir.Pred, bound, offset apint.Int) {
	end, none := r.Hi.Inc(), apint.Zero(r.Width())
	switch {
	case r.Lo.Eq(r.Hi):
		return ir.EQ, r.Lo, none
	case end.Inc().Eq(r.Lo):
		return ir.NE, end, none
	case r.Lo.IsSignedMin():
		return ir.SLT, end, none
	case end.IsSignedMin():
		return ir.SGT, r.Lo.Dec(), none
	case end.IsZero():
		return ir.UGT, r.Lo.Dec(), none
	}
	return ir.ULT, end.Sub(r.Lo), r.Lo.Neg()
}

// Known is the bits that all integers of r share.
func (r Range) Known() Known {
	if r.empty {
		return Unknown(r.Width())
	}
	least, greatest := r.Unsigned()
	shared := apint.HighBits(r.Width(), least.Xor(greatest).LeadingZeros())
	return Known{Zero: shared.AndNot(least), One: shared.And(least)}
}
