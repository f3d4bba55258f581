// Package alias says whether two accesses can touch the same bytes, and what an instruction can do to a place.
//
// It has three arguments. Pointers with one base are compared by arithmetic on their offsets; pointers
// based on different objects never reach the same bytes; and neither do accesses whose !tbaa tags differ.
package alias

import (
	"math/bits"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// Analysis answers for one function and remembers what it has worked out. It stays right while instructions
// are replaced by their equals or erased, but not once an object escapes in a new way.
type Analysis struct {
	f         *ir.Func
	layout    *ir.Layout
	facts     []facts // by value ID
	addresses []Address
	objects   [][]*ir.Value
	scratch   []term
}

type facts struct {
	address, objects int32 // positions in the lists of those names, plus one
	escape           escape
}

// New starts the analysis of f. It does no work until it is asked.
func New(f *ir.Func) *Analysis { return &Analysis{f: f, layout: f.Module.Layout} }

func (q *Analysis) factsOf(v *ir.Value) *facts {
	if v.ID >= len(q.facts) {
		q.facts = slab.Grown(q.facts, q.f.NumValues())
	}
	return &q.facts[v.ID]
}

// Unbounded is the Size of a location that may be any part of the objects that its address is based on.
const Unbounded = -1

// maxSize keeps sums of sizes and offsets from overflowing.
const maxSize = 1 << 30

// Location is a run of bytes.
type Location struct {
	Address
	Size int64
	tag  *ir.Metadata // the !tbaa of the access
}

// At is the place that an access of type t through ptr touches.
func (q *Analysis) At(ptr *ir.Value, t *ir.Type) Location {
	size := q.layout.StoreSize(t)
	if size > maxSize || analysis.IsScalable(t) {
		return q.Around(ptr)
	}
	return Location{Address: q.Address(ptr), Size: int64(size)}
}

// Span is the bytes from ptr on, of which an integer gives the number.
func (q *Analysis) Span(ptr, length *ir.Value) Location {
	if length.Op != ir.OpInt || !length.FitsUint64() || length.Bits > maxSize {
		return q.Around(ptr)
	}
	return Location{Address: q.Address(ptr), Size: int64(length.Bits)}
}

// Around is all that can be reached from ptr by arithmetic.
func (q *Analysis) Around(ptr *ir.Value) Location {
	return Location{Address: q.Address(ptr), Size: Unbounded}
}

// Of is the place that a load, store, cmpxchg or atomicrmw touches.
func (q *Analysis) Of(access *ir.Value) Location {
	l := q.At(access.Address(), access.AccessType())
	l.tag = access.Meta("tbaa")
	return l
}

// Whole is all of the objects that l lies in. It holds l whatever values its base and terms take on other iterations.
func (l Location) Whole() Location { return Location{Address{Base: l.Base}, Unbounded, l.tag} }

// Within gives the offset of l in outer, if outer is sure to hold all of it.
func (l Location) Within(outer Location) (offset int64, ok bool) {
	offset, ok = outer.Distance(l.Address)
	return offset, ok && l.Size != Unbounded && 0 <= offset && offset <= outer.Size-l.Size
}

// MayOverlap reports whether two places can share a byte, if one of them is written. A value that both
// addresses mention is taken to be equal in both, so across the iterations of a loop ask about Whole.
func (q *Analysis) MayOverlap(a, b Location) bool {
	if !q.addressesMayOverlap(a, b) {
		return false
	}
	_, plainly := a.Distance(b.Address) // then the tags are a pun that is better honoured
	return plainly && a.Size != Unbounded || !typesDiffer(a.tag, b.tag)
}

func (q *Analysis) addressesMayOverlap(a, b Location) bool {
	switch {
	case a.Size == 0 || b.Size == 0:
		return false
	case !ir.Same(a.Base, b.Base):
		return q.mayShareObject(a.Base, b.Base)
	case a.Size == Unbounded || b.Size == Unbounded:
		return true
	}
	gap := q.newSum(a.Base.Type)
	if gap.width > 64 || gap.width < 32 {
		return true
	}
	gap.Offset = gap.wrap(b.Offset - a.Offset)
	if _, fixed := a.Distance(b.Address); fixed {
		return -b.Size < gap.Offset && gap.Offset < a.Size
	}
	gap.terms = append(q.scratch[:0], b.terms...)
	for _, t := range a.terms {
		gap.add(term{t.value, t.unsigned, -t.scale})
	}
	q.scratch = gap.terms
	return !gap.stridesOver(a.Size, b.Size) && !q.staysOutside(&gap, a.Size, b.Size)
}

// stridesOver reports whether the gap, modulo a power of two that divides every scale, keeps two sizes apart.
func (s *sum) stridesOver(first, second int64) bool {
	var scales int64 = maxSize
	for _, t := range s.terms {
		scales |= t.scale
	}
	stride := int64(1) << bits.TrailingZeros64(uint64(scales))
	phase := s.Offset & (stride - 1)
	return first <= phase && second <= stride-phase
}

// staysOutside reports whether the ranges of the terms keep the gap from wrapping, and two sizes apart.
func (q *Analysis) staysOutside(gap *sum, first, second int64) bool {
	limit := int64(1) << (min(gap.width, 60) - 2)
	small := func(n int64) bool { return -limit < n && n < limit }
	low, high := gap.Offset, gap.Offset
	for _, t := range gap.terms {
		least, greatest, ok := t.bounds()
		if !ok || !small(low) || !small(high) || t.scale > 1<<24 || t.scale < -1<<24 {
			return false
		}
		low += min(least*t.scale, greatest*t.scale)
		high += max(least*t.scale, greatest*t.scale)
	}
	return small(low) && small(high) && (low >= first || high <= -second)
}

// bounds are the extremes of the extended value, by its own operation alone, if they are near zero.
func (t term) bounds() (least, greatest int64, ok bool) {
	const width = 34
	r := analysis.RangeOf(t.value, func(arg *ir.Value) analysis.Range {
		if n, ok := apint.Of(arg); ok {
			return analysis.Exactly(n)
		}
		return analysis.FullRange(arg.Type.Scalar().Bits)
	})
	if r.IsEmpty() {
		return 0, 0, false
	}
	if t.unsigned {
		low, high := r.Unsigned()
		return int64(low.Uint64()), int64(high.Uint64()), high.FitsUnsigned(width)
	}
	low, high := r.Signed()
	return low.Int64(), high.Int64(), low.FitsSigned(width) && high.FitsSigned(width)
}
