package ir

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Layout is a parsed data layout. It is immutable. Sizes and alignments are in
// bytes, and those of scalable vectors are for vscale 1.
type Layout struct {
	Text         string // as in `target datalayout`; empty for LLVM's default
	BigEndian    bool
	StackAlign   uint64 // 0 if not stated
	AllocaSpace  int
	ProgramSpace int
	GlobalSpace  int
	NativeWidths []int
	NonIntegral  []int // address spaces
	ints, floats []alignSpec
	vectors      []alignSpec
	aggregate    alignSpec
	pointers     []pointerSpec
}

type alignSpec struct {
	bits           int
	abi, preferred uint64
}

type pointerSpec struct {
	alignSpec
	space, indexBits int
}

// DefaultLayout is what LLVM assumes of a module that states none.
var DefaultLayout = &Layout{
	ints:      []alignSpec{{8, 1, 1}, {16, 2, 2}, {32, 4, 4}, {64, 4, 8}},
	floats:    []alignSpec{{16, 2, 2}, {32, 4, 4}, {64, 8, 8}, {128, 16, 16}},
	vectors:   []alignSpec{{64, 8, 8}, {128, 16, 16}},
	aggregate: alignSpec{0, 1, 8},
	pointers:  []pointerSpec{{alignSpec{64, 8, 8}, 0, 64}},
}

// ParseLayout reads the string of a `target datalayout`.
func ParseLayout(text string) (*Layout, error) {
	if text == "" {
		return DefaultLayout, nil
	}
	l := *DefaultLayout
	l.Text = text
	for spec := range strings.SplitSeq(text, "-") {
		if !l.apply(spec) {
			return nil, fmt.Errorf("malformed data layout component %q", spec)
		}
	}
	return &l, nil
}

// MustParseLayout is ParseLayout for a literal that is known to be right.
func MustParseLayout(text string) *Layout {
	l, err := ParseLayout(text)
	if err != nil {
		panic(err)
	}
	return l
}

func (l *Layout) apply(spec string) bool {
	if before, named, ok := strings.Cut(spec, "("); ok { // the name of an address space
		_, after, _ := strings.Cut(named, ")")
		spec = before + after
	}
	letters := spec[:len(spec)-len(strings.TrimLeftFunc(spec, func(r rune) bool { return r > '9' && r != ':' }))]
	if letters == "m" || strings.HasPrefix(letters, "F") || letters == "s" {
		return true // mangling, function pointers and the like never change what a program computes here
	}
	n, ok := layoutNumbers(spec[len(letters):])
	if !ok {
		return false
	}
	switch letters {
	case "e", "E":
		l.BigEndian = letters == "E"
	case "S":
		l.StackAlign = uint64(n[0] / 8)
	case "A":
		l.AllocaSpace = n[0]
	case "G":
		l.GlobalSpace = n[0]
	case "P":
		l.ProgramSpace = n[0]
	case "n":
		l.NativeWidths = n
	case "ni":
		l.NonIntegral = n[1:]
	case "a":
		l.aggregate, ok = newAlignSpec(n)
	case "i":
		l.ints, ok = withSpec(l.ints, n)
	case "f":
		l.floats, ok = withSpec(l.floats, n)
	case "v":
		l.vectors, ok = withSpec(l.vectors, n)
	case "p", "pu", "pe", "pue", "peu":
		p := pointerSpec{space: n[0]}
		p.alignSpec, ok = newAlignSpec(n[1:])
		if p.indexBits = p.bits; len(n) > 4 {
			p.indexBits = n[4]
		}
		l.pointers = append([]pointerSpec{p}, l.pointers...)
		return ok && 0 < p.indexBits && p.indexBits <= p.bits
	default:
		return false
	}
	return ok
}

// layoutNumbers reads colon-separated numbers, of which an empty one is zero.
func layoutNumbers(text string) (numbers []int, ok bool) {
	for field := range strings.SplitSeq(text, ":") {
		n, err := strconv.ParseUint("0"+field, 10, 24)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, int(n))
	}
	return numbers, true
}

// newAlignSpec takes size, ABI alignment and optionally preferred alignment, in bits.
func newAlignSpec(n []int) (alignSpec, bool) {
	if len(n) < 2 {
		return alignSpec{}, false
	}
	spec := alignSpec{bits: n[0], abi: uint64(max(n[1]/8, 1))}
	if spec.preferred = spec.abi; len(n) > 2 {
		spec.preferred = uint64(max(n[2]/8, 1))
	}
	return spec, n[1]%8 == 0 && bits.OnesCount64(spec.abi) == 1 && bits.OnesCount64(spec.preferred) == 1
}

func withSpec(specs []alignSpec, n []int) ([]alignSpec, bool) {
	spec, ok := newAlignSpec(n)
	specs = slices.DeleteFunc(slices.Clone(specs), func(s alignSpec) bool { return s.bits == spec.bits })
	specs = append(specs, spec)
	slices.SortFunc(specs, func(a, b alignSpec) int { return a.bits - b.bits })
	return specs, ok
}

func (l *Layout) pointer(space int) pointerSpec {
	for _, p := range l.pointers {
		if p.space == space {
			return p
		}
	}
	return l.pointer(0)
}

// PointerBits is the width of a pointer in an address space.
func (l *Layout) PointerBits(space int) int { return l.pointer(space).bits }

// IndexBits is the width in which getelementptr computes in an address space.
func (l *Layout) IndexBits(space int) int { return l.pointer(space).indexBits }

// IndexType is the integer, or vector of them, that indexes a pointer or a vector of pointers.
func (l *Layout) IndexType(ptr *Type) *Type {
	return ptr.WithScalar(Int(l.IndexBits(ptr.Scalar().AddrSpace)))
}

// BitSize is the width of a scalar or a vector.
func (l *Layout) BitSize(t *Type) int {
	switch t.Kind {
	case PtrKind:
		return l.PointerBits(t.AddrSpace)
	case VectorKind:
		return t.Len * l.BitSize(t.Elem)
	}
	return t.Bits
}

// maxSize caps the sizes of absurd types, so that sums of them never wrap round to small ones.
const maxSize = math.MaxInt64 >> 1

// StoreSize counts the bytes that a load or store of t touches.
func (l *Layout) StoreSize(t *Type) uint64 {
	switch t.Kind {
	case ArrayKind:
		over, size := bits.Mul64(uint64(t.Len), l.Size(t.Elem))
		if over != 0 {
			return maxSize
		}
		return min(size, maxSize)
	case StructKind:
		return l.structLayout(t).size
	}
	return uint64(l.BitSize(t)+7) / 8
}

// Size is the distance between two neighbours in an array of t.
func (l *Layout) Size(t *Type) uint64 {
	if t.Kind == ArrayKind {
		return l.StoreSize(t)
	}
	return AlignUp(l.StoreSize(t), l.Align(t))
}

// Align is the ABI alignment of t.
func (l *Layout) Align(t *Type) uint64 { return l.alignment(t).abi }

// PreferredAlign is the alignment of an alloca or a global of type t that states none.
func (l *Layout) PreferredAlign(t *Type) uint64 { return l.alignment(t).preferred }

func (l *Layout) alignment(t *Type) alignSpec {
	switch t.Kind {
	case IntKind:
		for _, spec := range l.ints {
			if spec.bits >= t.Bits {
				return spec
			}
		}
		return l.ints[len(l.ints)-1]
	case FloatKind:
		return exactOrNatural(l.floats, t.Bits)
	case VectorKind:
		return exactOrNatural(l.vectors, l.BitSize(t))
	case PtrKind:
		return l.pointer(t.AddrSpace).alignSpec
	case ArrayKind:
		return l.alignment(t.Elem)
	case StructKind:
		if t.Packed {
			return alignSpec{abi: 1, preferred: l.aggregate.preferred}
		}
		own := l.structLayout(t).align
		return alignSpec{abi: max(own, l.aggregate.abi), preferred: max(own, l.aggregate.preferred)}
	}
	return alignSpec{abi: 1, preferred: 1}
}

func exactOrNatural(specs []alignSpec, width int) alignSpec {
	for _, spec := range specs {
		if spec.bits == width {
			return spec
		}
	}
	natural := uint64(1) << bits.Len(uint(max(width-1, 0)/8))
	return alignSpec{abi: natural, preferred: natural}
}

// Offset is the distance of element or field i from the start of an array or struct.
func (l *Layout) Offset(t *Type, i int) uint64 {
	if t.Kind == StructKind {
		return l.structLayout(t).offsets[i]
	}
	return uint64(i) * l.Size(t.Elem)
}

type structLayout struct {
	under       *Layout
	size, align uint64
	offsets     []uint64
}

func (l *Layout) structLayout(t *Type) *structLayout {
	if s := t.layout.Load(); s != nil && s.under == l {
		return s
	}
	s := &structLayout{under: l, align: 1, offsets: make([]uint64, len(t.Fields))}
	for i, field := range t.Fields {
		if !t.Packed {
			align := l.Align(field)
			s.size, s.align = AlignUp(s.size, align), max(s.align, align)
		}
		s.offsets[i] = s.size
		s.size = min(s.size+l.Size(field), maxSize)
	}
	s.size = AlignUp(s.size, s.align)
	t.layout.Store(s)
	return s
}

// AlignUp rounds n up to a multiple of a power of two.
func AlignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }
