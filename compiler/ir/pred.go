package ir

import (
	"slices"
	"strings"
)

// Pred is the predicate of a compare.
type Pred uint8

// A float predicate is the set of outcomes for which it holds:
// equal (1), greater (2), less (4) and unordered (8).
const (
	FFalse Pred = iota
	FOEQ
	FOGT
	FOGE
	FOLT
	FOLE
	FONE
	FORD
	FUNO
	FUEQ
	FUGT
	FUGE
	FULT
	FULE
	FUNE
	FTrue
	EQ
	NE
	UGT
	UGE
	ULT
	ULE
	SGT
	SGE
	SLT
	SLE
)

var predNames = strings.Fields(`false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true
	eq ne ugt uge ult ule sgt sge slt sle`)

// PredNamed finds a predicate of OpICmp or OpFCmp by its keyword.
func PredNamed(op Op, keyword string) (Pred, bool) {
	first, end := FFalse, EQ
	if op == OpICmp {
		first, end = EQ, SLE+1
	}
	i := slices.Index(predNames[first:end], keyword)
	return first + Pred(i), i >= 0
}

func (p Pred) String() string { return predNames[p] }

// IsFloat reports whether p belongs to fcmp.
func (p Pred) IsFloat() bool { return p <= FTrue }

// IsEquality reports whether p is EQ or NE.
func (p Pred) IsEquality() bool { return p == EQ || p == NE }

// IsSigned reports whether p orders signed integers.
func (p Pred) IsSigned() bool { return p >= SGT }

// IsUnsigned reports whether p orders unsigned integers.
func (p Pred) IsUnsigned() bool { return UGT <= p && p <= ULE }

// Inverse holds exactly where p does not.
func (p Pred) Inverse() Pred {
	if p.IsFloat() {
		return p ^ FTrue
	}
	return [...]Pred{NE, EQ, ULE, ULT, UGE, UGT, SLE, SLT, SGE, SGT}[p-EQ]
}

// Swapped is p for the operands in the other order.
func (p Pred) Swapped() Pred {
	if p.IsFloat() {
		return p&FUEQ | p&FOGT<<1 | p&FOLT>>1
	}
	return [...]Pred{EQ, NE, ULT, ULE, UGT, UGE, SLT, SLE, SGT, SGE}[p-EQ]
}

// Signed is the signed twin of an unsigned order, and any other predicate itself.
func (p Pred) Signed() Pred {
	if p.IsUnsigned() {
		return p + (SGT - UGT)
	}
	return p
}

// Unsigned is the unsigned twin of a signed order, and any other predicate itself.
func (p Pred) Unsigned() Pred {
	if p.IsSigned() {
		return p - (SGT - UGT)
	}
	return p
}
