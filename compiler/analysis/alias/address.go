package alias

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/ir"
)

// Address is a pointer taken apart: Base plus Offset plus the terms, modulo the width of an index.
type Address struct {
	Base   *ir.Value
	Offset int64
	terms  []term
}

// A term is an integer, brought to the width of an index, times a constant.
type term struct {
	value    *ir.Value
	unsigned bool // a narrow value is zero-extended, not sign-extended
	scale    int64
}

// The bounds on how far an address is taken apart.
const (
	maxGEPs  = 8
	maxSteps = 4
)

// IsFixed reports whether the address is a constant distance from its base.
func (a Address) IsFixed() bool { return len(a.terms) == 0 }

// Distance is how many bytes b lies after a, if that is a constant.
func (a Address) Distance(b Address) (bytes int64, ok bool) {
	ok = len(a.terms) == len(b.terms) && ir.Same(a.Base, b.Base)
	for _, t := range a.terms {
		ok = ok && slices.Contains(b.terms, t)
	}
	return b.Offset - a.Offset, ok
}

// DependsOn reports whether the base or a term is a value that picks picks.
func (a Address) DependsOn(picks func(*ir.Value) bool) bool {
	return picks(a.Base) || slices.ContainsFunc(a.terms, func(t term) bool { return picks(t.value) })
}

// Address takes a scalar pointer apart.
func (q *Analysis) Address(ptr *ir.Value) Address {
	if ptr.ExprOp() != ir.OpGEP {
		return Address{Base: ptr}
	}
	if ptr.IsConst() {
		return q.decompose(ptr)
	}
	known := q.factsOf(ptr)
	if known.address == 0 || q.addresses[known.address-1].DependsOn(isErased) {
		q.addresses = append(q.addresses, q.decompose(ptr))
		known.address = int32(len(q.addresses))
	}
	return q.addresses[known.address-1]
}

func isErased(v *ir.Value) bool { return v.Op == ir.OpInvalid }

// Translate is what a place in b stands for on the edge from pred. It fails if b computes a part of it.
func (q *Analysis) Translate(a Location, pred, b *ir.Block) (Location, bool) {
	if a.DependsOn(func(v *ir.Value) bool { return v.Block == b && v.Op != ir.OpPhi }) {
		return a, false
	}
	if !a.DependsOn(func(v *ir.Value) bool { return v.Block == b }) {
		return a, true
	}
	onEdge := func(v *ir.Value) *ir.Value {
		if v.Block == b {
			return v.Incoming(pred)
		}
		return v
	}
	sum := q.newSum(a.Base.Type)
	sum.Offset = a.Offset
	sum.addPointer(onEdge(a.Base))
	for _, t := range a.terms {
		sum.addIndex(term{onEdge(t.value), t.unsigned, t.scale})
	}
	a.Address = sum.Address
	return a, true
}

func (q *Analysis) decompose(ptr *ir.Value) Address {
	sum := q.newSum(ptr.Type)
	sum.addPointer(ptr)
	return sum.Address
}

// A sum is an Address under construction.
type sum struct {
	Address
	layout *ir.Layout
	width  int
}

func (q *Analysis) newSum(ptr *ir.Type) sum {
	return sum{layout: q.layout, width: q.layout.IndexBits(ptr.AddrSpace)}
}

func (s *sum) wrap(n int64) int64 { return n << (64 - s.width) >> (64 - s.width) }

func (s *sum) addPointer(ptr *ir.Value) {
	for n := 0; n < maxGEPs && ptr.ExprOp() == ir.OpGEP && s.width <= 64 && !analysis.IsScalable(ptr.Elem); n++ {
		for step := range analysis.Steps(s.layout, ptr) {
			if s.Offset = s.wrap(s.Offset + int64(step.Offset)); step.Elem != nil {
				s.addIndex(term{value: step.Index, scale: int64(s.layout.Size(step.Elem))})
			}
		}
		ptr = ptr.Args[0]
	}
	s.Base = ptr
}

func (s *sum) addIndex(t term) {
	for n := 0; n < maxSteps && s.peel(&t); n++ {
	}
	if t.value.Op == ir.OpInt {
		s.Offset = s.wrap(s.Offset + t.extend(t.value)*t.scale)
		return
	}
	s.add(t)
}

func (s *sum) add(t term) {
	if i := slices.IndexFunc(s.terms, func(u term) bool { return u.value == t.value && u.unsigned == t.unsigned }); i >= 0 {
		t.scale += s.terms[i].scale
		s.terms = slices.Delete(s.terms, i, i+1)
	}
	if t.scale = s.wrap(t.scale); t.scale != 0 {
		s.terms = append(s.terms, t)
	}
}

func (t term) extend(constant *ir.Value) int64 {
	if t.unsigned {
		return int64(constant.Bits)
	}
	return constant.Int64()
}

// peel moves the outermost operation of a term into its scale, its extension or the offset.
// Under an extension that is right only for arithmetic that cannot wrap.
func (s *sum) peel(t *term) bool {
	v := t.value
	narrow := v.Type.Bits < s.width
	switch {
	case v.Op == ir.OpSExt && !t.unsigned, v.Op == ir.OpZExt && !t.unsigned && v.Flags.Has(ir.NNeg):
	case v.Op == ir.OpZExt:
		t.unsigned = v.Args[0].Type.Bits < s.width
	case !v.Op.IsIntBinary() || v.Args[1].Op != ir.OpInt || v.Type.Bits > 64:
		return false
	case narrow && !v.Flags.Has(analysis.NoWrapFlag(!t.unsigned)|ir.Disjoint):
		return false
	case v.Op == ir.OpAdd, v.Op == ir.OpOr && v.Flags.Has(ir.Disjoint):
		s.Offset = s.wrap(s.Offset + t.extend(v.Args[1])*t.scale)
	case v.Op == ir.OpMul:
		t.scale *= t.extend(v.Args[1])
	case v.Op == ir.OpShl && v.Args[1].Bits < uint64(v.Type.Bits-1):
		t.scale <<= v.Args[1].Bits
	default:
		return false
	}
	t.value = v.Args[0]
	return true
}
