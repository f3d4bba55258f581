package rules

import (
	"math"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apfloat"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// site is where a rule is being applied.
type site struct {
	*analysis.Values
	at *ir.Value
}

// operand is what a guard is given: a matched value, the value of a constant term, or a predicate.
type operand struct {
	v    *ir.Value
	n    apint.Int
	pred ir.Pred
	typ  *ir.Type
}

func (o operand) width() int { return o.typ.Scalar().Bits }

type guardFunction struct {
	operands int
	oneType  bool // its operands have one type
	sort     sort // what the first may be; zero for anything
	holds    func(s site, x, y operand) bool

	// establish is set for a guard that asks about the program. It makes, of any value, an operand
	// that tends to satisfy the guard. For a guard on two values it is called for each.
	establish func(b ir.Builder, x *ir.Value, y operand, first bool) *ir.Value
}

func onConstant(holds func(apint.Int) bool) *guardFunction {
	return &guardFunction{operands: 1, sort: ints, holds: func(_ site, x, _ operand) bool { return holds(x.n) }}
}

func onPredicate(holds func(ir.Pred) bool) *guardFunction {
	return &guardFunction{operands: 1, holds: func(_ site, x, _ operand) bool { return holds(x.pred) }}
}

func onPair(holds func(x, y operand) bool) *guardFunction {
	return &guardFunction{operands: 2, holds: func(_ site, x, y operand) bool { return holds(x, y) }}
}

func masked(b ir.Builder, op ir.Op, x *ir.Value, n apint.Int) *ir.Value {
	return b.Binary(op, x, n.Const(x.Type))
}

func asItIs(_ ir.Builder, x *ir.Value, _ operand, _ bool) *ir.Value { return x }

func firstFrozen(b ir.Builder, x *ir.Value, _ operand, first bool) *ir.Value {
	if first {
		return b.Freeze(x)
	}
	return x
}

var guardFunctions = map[string]*guardFunction{
	"powerOfTwo": onConstant(apint.Int.IsPowerOfTwo),
	"lowMask":    onConstant(apint.Int.IsLowMask),

	"equality": onPredicate(ir.Pred.IsEquality),
	"signed":   onPredicate(ir.Pred.IsSigned),
	"unsigned": onPredicate(ir.Pred.IsUnsigned),
	"ordered":  onPredicate(func(p ir.Pred) bool { return p&ir.FUNO == 0 }),
	"reflexive": onPredicate(func(p ir.Pred) bool {
		if p.IsFloat() {
			return p&ir.FOEQ != 0
		}
		return apint.Compare(p, apint.Zero(1), apint.Zero(1))
	}),
	"less": onPredicate(func(p ir.Pred) bool { return p.Unsigned() == ir.ULT || p.Unsigned() == ir.ULE }),

	"fitsUnsigned": onPair(func(x, y operand) bool { return x.n.FitsUnsigned(y.width()) }),
	"fitsSigned":   onPair(func(x, y operand) bool { return x.n.FitsSigned(y.width()) }),
	"sameType":     onPair(func(x, y operand) bool { return x.typ == y.typ }),
	"convertsExactly": onPair(func(x, y operand) bool {
		return apfloat.Supports(y.typ.Scalar()) && x.width() <= y.typ.Scalar().MantissaBits()+1
	}),
	"twiceAsPrecise": onPair(func(x, y operand) bool {
		return x.width() <= 64 && x.typ.Scalar().MantissaBits()+1 >= 2*(y.typ.Scalar().MantissaBits()+1)+2 &&
			y.typ.Scalar() != ir.BFloat // which has the range of a float, and so its subnormal numbers
	}),

	"bool":    {operands: 1, holds: func(_ site, x, _ operand) bool { return x.typ.Scalar() == ir.I1 }},
	"pointer": {operands: 1, holds: func(_ site, x, _ operand) bool { return x.typ.Scalar().IsPtr() }},
	"exactInverse": {operands: 1, sort: floats, holds: func(_ site, x, _ operand) bool {
		divisor, _ := apfloat.Of(x.v)
		fraction, _ := math.Frexp(divisor)
		return math.Abs(fraction) == 0.5 && apfloat.Class(apfloat.Const(x.typ.Scalar(), 1/divisor))&(ir.PosNormal|ir.NegNormal) != 0
	}},

	"oneUse": {
		operands: 1, establish: asItIs,
		holds: func(_ site, x, _ operand) bool { return x.v.HasOneUse() },
	},
	"constant": {
		operands: 1, establish: asItIs,
		holds: func(_ site, x, _ operand) bool { return x.v.IsConst() },
	},
	"poisonImplies": {
		operands: 2, establish: firstFrozen,
		holds: func(s site, x, y operand) bool { return s.ImpliesPoison(x.v, y.v) },
	},
	"nonNegative": {
		operands: 1, sort: ints,
		holds: func(s site, x, _ operand) bool { return s.NonNegative(x.v, s.at) },
		establish: func(b ir.Builder, x *ir.Value, _ operand, _ bool) *ir.Value {
			return masked(b, ir.OpAnd, x, apint.SignedMax(x.Type.Scalar().Bits))
		},
	},
	"nonZero": {
		operands: 1, sort: ints,
		holds: func(s site, x, _ operand) bool { return s.NonZero(x.v, s.at) },
		establish: func(b ir.Builder, x *ir.Value, _ operand, _ bool) *ir.Value {
			return masked(b, ir.OpOr, x, apint.OneBit(x.Type.Scalar().Bits, x.Type.Scalar().Bits/2))
		},
	},
	"zeroBits": {
		operands: 2, oneType: true, sort: ints,
		holds: func(s site, x, y operand) bool { return y.n.SubsetOf(s.Known(x.v, s.at).Zero) },
		establish: func(b ir.Builder, x *ir.Value, y operand, _ bool) *ir.Value {
			return masked(b, ir.OpAnd, x, y.n.Not())
		},
	},
	"spareSignBits": {
		operands: 2, oneType: true, sort: ints,
		holds: func(s site, x, y operand) bool { return s.SignBits(x.v, s.at) > y.n.Clamp(x.width()) },
		establish: func(b ir.Builder, x *ir.Value, y operand, _ bool) *ir.Value {
			return masked(b, ir.OpAShr, x, y.n)
		},
	},
	"disjoint": {
		operands: 2, oneType: true, sort: ints,
		holds: func(s site, x, y operand) bool {
			zero := s.Known(x.v, s.at).Zero
			return !zero.IsZero() && zero.Or(s.Known(y.v, s.at).Zero).IsOnes()
		},
		establish: func(b ir.Builder, x *ir.Value, _ operand, first bool) *ir.Value {
			return masked(b, ir.OpAnd, x, half(x, first))
		},
	},
	"below": {
		operands: 2, oneType: true, sort: ints,
		holds: func(s site, x, y operand) bool {
			return s.Known(x.v, s.at).Max().ULT(s.Known(y.v, s.at).One)
		},
		establish: func(b ir.Builder, x *ir.Value, _ operand, first bool) *ir.Value {
			if first {
				return masked(b, ir.OpAnd, x, half(x, true))
			}
			return masked(b, ir.OpOr, x, half(x, true).Inc())
		},
	},
}

// half is a mask of the low or the high half of x.
func half(x *ir.Value, low bool) apint.Int {
	mask := apint.LowBits(x.Type.Scalar().Bits, x.Type.Scalar().Bits/2)
	if low {
		return mask
	}
	return mask.Not()
}
