package interp

import (
	"math/big"
	"math/bits"
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// Word is a lane of up to 64 bits, or 64 bits of a wider one. The words of one lane, lowest first,
// have the same Flags.
type Word struct {
	Bits    uint64 // zero-extended; with an Object, the offset from its start
	Unknown uint64 // the bits that may be either; a source run leaves them zero in Bits
	Object  uint32 // provenance. In an Input it is a buffer's number, from 1
	Flags   Flags
}

// Flags say what bits cannot.
type Flags uint32

// The flags of a word.
const (
	Poison      Flags = 1 << iota // the other fields are then zero
	MaybePoison                   // source only: poison, or what the other fields say
	Undef                         // each use may see other Unknown bits
	twoValued                     // target only, with Undef: Bits and Bits^Unknown are all that is known to be possible
	SomeNaN                       // source only: the unknown fraction is not zero
	NonZero                       // source only: the unknown bits of an integer are not all zero

	anyPoison = Poison | MaybePoison
)

// IsConcrete reports whether w is one value for certain. It may be an offset from an object.
func (w Word) IsConcrete() bool { return w.Unknown == 0 && w.Flags == 0 }

// isPlain reports whether Bits is all that there is to know.
func (w *Word) isPlain() bool { return w.Unknown|uint64(w.Object)|uint64(w.Flags) == 0 }

// Value is a value of any first-class type: the words of its lanes, elements or fields, in order.
// Void has no words. Scalable vectors have vscale 1.
type Value struct {
	Type  *ir.Type
	Words []Word
}

// maxWords bounds the size of a value in a register.
const maxWords = 1 << 16

// wordCount is the length of Value.Words for a type, and over maxWords for any type that is too large.
func wordCount(t *ir.Type) int {
	if t.Bits == 0 {
		return wordCountOfOther(t)
	}
	return (t.Bits + 63) >> 6
}

// wordCountOfOther is for what is neither an integer nor a float. It stands apart so that wordCount is inlined.
func wordCountOfOther(t *ir.Type) int {
	switch t.Kind {
	case ir.PtrKind, ir.TokenKind, ir.TargetKind:
		return 1
	case ir.VectorKind, ir.ArrayKind:
		return min(min(t.Len, maxWords+1)*wordCount(t.Elem), maxWords+1)
	case ir.StructKind:
		return min(wordOffset(t, len(t.Fields)), maxWords+1)
	}
	return 0
}

// wordOffset counts the words before element i.
func wordOffset(t *ir.Type, i int) (n int) {
	if t.Kind != ir.StructKind {
		return i * wordCount(t.Elem)
	}
	for _, field := range t.Fields[:i] {
		n += wordCount(field)
	}
	return n
}

// Fits reports whether values of a type are small enough for the interpreter to hold.
func Fits(t *ir.Type) bool { return wordCount(t) <= maxWords }

// mask has the low n bits set.
func mask(n int) uint64 {
	if n >= 64 {
		return ^uint64(0)
	}
	return 1<<uint(n) - 1
}

func signExtend(x uint64, width int) int64 {
	spare := uint(64-width) & 63
	return int64(x<<spare) >> spare
}

// Zero is the value of a type whose bits are all zero.
func Zero(t *ir.Type) Value { return Value{t, make([]Word, wordCount(t))} }

// Bits is the value with the given encoding, zero-extended or truncated, in every lane.
func Bits(t *ir.Type, encoding uint64) Value {
	v := Zero(t)
	for lane := range v.Lanes {
		lane.Words[0].Bits = encoding & mask(nominalWidth(lane.Type))
	}
	return v
}

// FromBig is the value whose encoding is n, modulo the width, in every lane.
func FromBig(t *ir.Type, n *big.Int) Value {
	v := Zero(t)
	for lane := range v.Lanes {
		setBig(lane.Words, n, nominalWidth(lane.Type))
	}
	return v
}

// Pointer points into a buffer of an Input. Buffers are numbered from 1.
func Pointer(t *ir.Type, buffer int, offset uint64) Value {
	v := Zero(t)
	fill(v.Words, Word{Bits: offset, Object: uint32(buffer)})
	return v
}

// PoisonOf is the poison of a type.
func PoisonOf(t *ir.Type) Value {
	v := Zero(t)
	fill(v.Words, Word{Flags: Poison})
	return v
}

// UndefOf is the undef of a type.
func UndefOf(t *ir.Type) Value {
	v := Zero(t)
	for lane := range v.Lanes {
		setUnknown(lane.Words, nominalWidth(lane.Type), Undef)
	}
	return v
}

// Compose is the vector, array or struct with the given elements.
func Compose(t *ir.Type, elements []Value) Value {
	words := make([]Word, 0, wordCount(t))
	for _, e := range elements {
		words = append(words, e.Words...)
	}
	return Value{t, words}
}

// nominalWidth is the width of a scalar where no layout is at hand. A run cuts pointers down to size.
func nominalWidth(t *ir.Type) int {
	if t.Bits == 0 {
		return 64
	}
	return t.Bits
}

func fill(words []Word, w Word) {
	for i := range words {
		words[i] = w
	}
}

// setUnknown makes every bit of a lane unknown.
func setUnknown(lane []Word, width int, flags Flags) {
	for i := range lane {
		lane[i] = Word{Unknown: mask(width - 64*i), Flags: flags}
	}
}

func setBig(lane []Word, n *big.Int, width int) {
	clear(lane)
	for i, limb := range n.Bits() {
		if at := i * bits.UintSize; at/64 < len(lane) {
			lane[at/64].Bits |= uint64(limb) << (at % 64)
		}
	}
	if n.Sign() < 0 {
		borrow := uint64(0)
		for i := range lane {
			lane[i].Bits, borrow = bits.Sub64(0, lane[i].Bits, borrow)
		}
	}
	lane[len(lane)-1].Bits &= mask(width - 64*(len(lane)-1))
}

func setToLane(n *big.Int, lane []Word) *big.Int {
	limbs := slab.WithRoom(n.Bits(), len(lane)*64/bits.UintSize)
	for _, w := range lane {
		for shift := 0; shift < 64; shift += bits.UintSize {
			limbs = append(limbs, big.Word(w.Bits>>shift))
		}
	}
	return n.SetBits(limbs)
}

// Element is lane, element or field i. It shares v's words.
func (v Value) Element(i int) Value {
	t := v.Type.Element(i)
	start := wordOffset(v.Type, i)
	return Value{t, v.Words[start : start+wordCount(t)]}
}

// Lanes visits the scalars that v is made of, at any depth. They share v's words.
func (v Value) Lanes(yield func(Value) bool) { v.eachLane(yield) }

func (v Value) eachLane(yield func(Value) bool) bool {
	if len(v.Words) == 0 {
		return true
	}
	if !v.Type.IsVector() && !v.Type.IsAggregate() {
		return yield(v)
	}
	for i, rest := 0, v.Words; len(rest) > 0; i++ {
		t := v.Type.Element(i)
		n := wordCount(t)
		if !(Value{t, rest[:n]}).eachLane(yield) {
			return false
		}
		rest = rest[n:]
	}
	return true
}

// Width is the size in bits of a scalar, and 64 for any pointer.
func (v Value) Width() int { return nominalWidth(v.Type) }

// IsNaN reports whether a float of up to 64 bits is a NaN.
func (v Value) IsNaN() bool { return formatOf(v.Type).isNaN(v.Uint64()) }

// Float is the value of a float of up to 64 bits.
func (v Value) Float() float64 { return formatOf(v.Type).decode(v.Uint64()) }

// FromFloat rounds a number to a float type, in every lane.
func FromFloat(t *ir.Type, x float64) Value {
	if t.Scalar().Bits > 64 {
		return FromBig(t, widen(t.Scalar(), x))
	}
	return Bits(t, formatOf(t.Scalar()).encode(x))
}

// Uint64 is the low 64 bits of the first lane.
func (v Value) Uint64() uint64 { return v.Words[0].Bits }

// Int64 is the signed value of the first lane; of a wider one, the low 64 bits.
func (v Value) Int64() int64 {
	return signExtend(v.Uint64(), min(nominalWidth(v.Type.Scalar()), 64))
}

// Big is the unsigned encoding of a scalar.
func (v Value) Big() *big.Int { return setToLane(new(big.Int), v.Words) }

// IsConcrete reports whether v is one value for certain: no lane is poison, undef or unknown.
func (v Value) IsConcrete() bool { return isConcrete(v.Words) }

func isConcrete(words []Word) bool {
	return !slices.ContainsFunc(words, func(w Word) bool { return !w.IsConcrete() })
}

// Has reports whether some lane has one of the flags.
func (v Value) Has(flags Flags) bool { return flagsOf(v.Words)&flags != 0 }

func flagsOf(words []Word) (flags Flags) {
	for i := range words {
		flags |= words[i].Flags
	}
	return flags
}

// MayBePoison reports whether some lane is, or may be, poison.
func (v Value) MayBePoison() bool { return v.Has(anyPoison) }

// Equal reports whether two values have the same words.
func (v Value) Equal(other Value) bool { return slices.Equal(v.Words, other.Words) }

// Clone copies the words.
func (v Value) Clone() Value { return Value{v.Type, slices.Clone(v.Words)} }

// FromConstant converts a constant. It fails on one that mentions a global or holds an expression.
func FromConstant(c *ir.Value) (Value, bool) {
	if !Fits(c.Type) {
		return Value{}, false
	}
	v := Zero(c.Type)
	return v, setLiteral(v, c)
}

// setLiteral is FromConstant into words that are zero.
func setLiteral(v Value, c *ir.Value) bool {
	switch c.Op {
	case ir.OpInt, ir.OpFloat:
		if v.Words[0].Bits = c.Bits; !c.FitsUint64() {
			setBig(v.Words, c.BigInt(), c.Type.Bits)
		}
	case ir.OpZero, ir.OpMetadata, ir.OpAsm:
	case ir.OpPoison:
		fill(v.Words, Word{Flags: Poison})
	case ir.OpUndef:
		copy(v.Words, UndefOf(c.Type).Words)
	case ir.OpAggregate, ir.OpSplat, ir.OpString:
		for i := 0; len(v.Words) > 0 && i < c.Type.NumElements(); i++ {
			if !setLiteral(v.Element(i), c.Element(i)) {
				return false
			}
		}
	default:
		return false
	}
	return true
}

// Constant is v as a constant, and nil if a lane is partly unknown or a pointer other than null.
func (v Value) Constant() *ir.Value {
	if v.Type.IsVector() || v.Type.IsAggregate() {
		if len(v.Words) == 0 {
			return ir.Zero(v.Type)
		}
		elements := make([]*ir.Value, v.Type.NumElements())
		for i := range elements {
			if elements[i] = v.Element(i).Constant(); elements[i] == nil {
				return nil
			}
		}
		return ir.Aggregate(v.Type, elements)
	}
	switch {
	case len(v.Words) == 0:
	case v.Has(Poison):
		return ir.Poison(v.Type)
	case v.isUndef():
		return ir.Undef(v.Type)
	case !v.IsConcrete() || v.Words[0].Object != 0:
	case v.Type.IsInt() || v.Type.IsFloat():
		return ir.ConstBig(v.Type, v.Big())
	case v.Uint64() == 0:
		return ir.Zero(v.Type)
	}
	return nil
}

// isUndef reports whether a scalar is undef in all its bits.
func (v Value) isUndef() bool {
	for i, w := range v.Words {
		whole := w.Unknown == mask(nominalWidth(v.Type)-64*i) || v.Type.IsPtr() && w.Unknown == mask(32)
		if w.Flags != Undef || !whole {
			return false
		}
	}
	return true
}

// FromBytes reads a value as a load would. Pointers come back as bare addresses.
func FromBytes(t *ir.Type, layout *ir.Layout, data []byte) Value {
	c := newContents(uint64(len(data)))
	copy(c.data, data)
	v := Zero(t)
	(&memory{layout: layout, exact: true}).decode(v, &c, 0)
	return v
}

// Bytes is v as a store would write it, with zeros for padding and for what is not concrete.
// A pointer into an object gives its offset; see [Value.Relocate].
func (v Value) Bytes(layout *ir.Layout) []byte {
	data := make([]byte, layout.StoreSize(v.Type))
	v.Put(data, layout)
	return data
}

// Put is Bytes into a place of that size.
func (v Value) Put(into []byte, layout *ir.Layout) {
	var state [smallObject]byte
	c := contents{data: into, state: slab.Zeroed(state[:], len(into))}
	(&memory{layout: layout, exact: true}).encode(v.Relocate(func(int) uint64 { return 0 }), &c, 0)
}

// Relocate is a value of an Input with each pointer into a buffer turned into a bare address.
func (v Value) Relocate(addressOf func(buffer int) uint64) Value {
	if !slices.ContainsFunc(v.Words, func(w Word) bool { return w.Object != 0 }) {
		return v
	}
	v = v.Clone()
	for i, w := range v.Words {
		if w.Object != 0 {
			v.Words[i] = Word{Bits: w.Bits + addressOf(int(w.Object))}
		}
	}
	return v
}
