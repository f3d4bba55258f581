package ir

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"sync/atomic"
)

func newConst(op Op, t *Type, args ...*Value) *Value { return new(Value).becomeConst(op, t, args) }

func (v *Value) becomeConst(op Op, t *Type, args []*Value) *Value {
	v.Op, v.Type, v.ID, v.Args = op, t, -1, append(v.inline[:0], args...)
	v.symbolic = slices.ContainsFunc(args, func(arg *Value) bool { return arg.symbolic })
	return v
}

// ConstInt is n, sign-extended or truncated to an integer type, in every lane if t is a vector.
func ConstInt(t *Type, n int64) *Value {
	if n < 0 && t.Scalar().Bits > 64 {
		return ConstBig(t, big.NewInt(n))
	}
	return ConstBits(t, uint64(n))
}

// ConstBits is the integer or float with the given encoding, zero-extended or truncated, in every lane.
func ConstBits(t *Type, bits uint64) *Value {
	if t.IsVector() {
		return Splat(t, ConstBits(t.Elem, bits))
	}
	if t.Bits < 64 {
		bits &= 1<<t.Bits - 1
	}
	if t.IsFloat() {
		return &Value{Op: OpFloat, Type: t, ID: -1, Bits: bits}
	}
	shared := sharedPlace(t, bits)
	if shared == nil {
		return &Value{Op: OpInt, Type: t, ID: -1, Bits: bits}
	}
	if shared.Load() == nil {
		shared.CompareAndSwap(nil, &Value{Op: OpInt, Type: t, ID: -1, Bits: bits})
	}
	return shared.Load()
}

// sharedInts holds the commonest constants, each made once: for every width up to 64, those near zero,
// and those that are one run of ones from either end or a single bit.
var sharedInts [65]struct {
	nearZero                 [2 * nearZero]atomic.Pointer[Value]
	lowOnes, highOnes, power [65]atomic.Pointer[Value]
}

const nearZero = 128

func sharedPlace(t *Type, n uint64) *atomic.Pointer[Value] {
	if t.Bits > 64 || !t.IsInt() {
		return nil
	}
	shared, all := &sharedInts[t.Bits], uint64(1)<<t.Bits-1
	switch negated := -n & all; {
	case n < nearZero:
		return &shared.nearZero[n]
	case negated < nearZero:
		return &shared.nearZero[nearZero+negated]
	case n&(n+1) == 0:
		return &shared.lowOnes[bits.Len64(n)]
	case n&(n-1) == 0:
		return &shared.power[bits.Len64(n)]
	case negated&(negated-1) == 0:
		return &shared.highOnes[bits.Len64(negated)]
	}
	return nil
}

// blank is the zeroinitializer, the undef or the poison of a type, each of which is made once.
func blank(op Op, t *Type) *Value {
	shared := &t.blanks[slices.Index([]Op{OpZero, OpUndef, OpPoison}, op)]
	if shared.Load() == nil {
		shared.CompareAndSwap(nil, newConst(op, t))
	}
	return shared.Load()
}

// ConstBig is the integer or float whose encoding is n modulo the width, in every lane.
func ConstBig(t *Type, n *big.Int) *Value {
	if t.IsVector() {
		return Splat(t, ConstBig(t.Elem, n))
	}
	if n.IsUint64() {
		return ConstBits(t, n.Uint64())
	}
	wrapped := new(big.Int).Lsh(big.NewInt(1), uint(t.Bits))
	wrapped.Sub(wrapped, big.NewInt(1)).And(wrapped, n)
	v := ConstBits(t, new(big.Int).And(wrapped, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
	if !wrapped.IsUint64() {
		v.edit().big = wrapped
	}
	return v
}

// Bool is an i1 constant.
func Bool(b bool) *Value {
	if b {
		return ConstBits(I1, 1)
	}
	return ConstBits(I1, 0)
}

// Zero is the value of any type whose bits are all zero.
func Zero(t *Type) *Value {
	if t.IsInt() || t.IsFloat() {
		return ConstBits(t, 0)
	}
	return blank(OpZero, t)
}

// Undef is the undef of a type.
func Undef(t *Type) *Value { return blank(OpUndef, t) }

// Poison is the poison of a type.
func Poison(t *Type) *Value { return blank(OpPoison, t) }

// Splat is the vector t with a constant in every lane; for a scalar t it is that constant.
func Splat(t *Type, lane *Value) *Value {
	switch {
	case !t.IsVector():
		return lane
	case lane.Op == OpUndef || lane.Op == OpPoison:
		return blank(lane.Op, t)
	case lane.IsZero():
		return Zero(t)
	}
	return newConst(OpSplat, t, lane)
}

// Aggregate is a vector, array or struct of constants. Uniform ones come back in their short form.
func Aggregate(t *Type, elements []*Value) *Value {
	all := func(holds func(*Value) bool) bool {
		return !slices.ContainsFunc(elements, func(e *Value) bool { return !holds(e) })
	}
	switch {
	case all((*Value).IsZero):
		return Zero(t)
	case all(func(e *Value) bool { return e.Op == OpPoison }):
		return Poison(t)
	case all(func(e *Value) bool { return e.Op == OpUndef }):
		return Undef(t)
	case t.IsVector() && all(func(e *Value) bool { return Same(e, elements[0]) }):
		return Splat(t, elements[0])
	}
	return newConst(OpAggregate, t, elements...)
}

// ConstString is an array of i8 with exactly the given bytes.
func ConstString(bytes string) *Value {
	return withText(newConst(OpString, Array(len(bytes), I8)), bytes)
}

// Expr is a constant expression. The caller may set its Flags, Elem and Indices before sharing it.
func Expr(op Op, t *Type, args ...*Value) *Value {
	v := newConst(OpExpr, t, args...)
	v.exprOp = op
	return v
}

// SetInRange gives a new getelementptr expression its inrange clause, which Text returns.
func (v *Value) SetInRange(clause string) { withText(v, clause) }

// BlockAddress is the address of a block of the function that fn points at.
func BlockAddress(fn *Value, b *Block) *Value {
	v := newConst(OpBlockAddress, fn.Type, fn)
	v.Blocks, b.AddressTaken = []*Block{b}, true
	return v
}

// Wrapped is dso_local_equivalent, no_cfi or ptrauth of the given constants.
func Wrapped(keyword string, args ...*Value) *Value {
	return withText(newConst(OpWrapped, args[0].Type, args...), keyword)
}

// InlineAsm is a callee, given as all the source text that follows the keyword asm.
func InlineAsm(text string) *Value { return withText(newConst(OpAsm, Ptr), text) }

// MetadataArg wraps metadata as the argument of a call.
func MetadataArg(node *Metadata) *Value {
	v := newConst(OpMetadata, MetadataType)
	v.edit().metadata = node
	return v
}

func withText(v *Value, text string) *Value {
	v.edit().text = text
	return v
}

// FitsUint64 reports whether Bits holds all of an OpInt or OpFloat.
func (v *Value) FitsUint64() bool { return v.get().big == nil }

// BigInt is the encoding of an OpInt or OpFloat, unsigned. It must not be changed.
func (v *Value) BigInt() *big.Int {
	if v.FitsUint64() {
		return new(big.Int).SetUint64(v.Bits)
	}
	return v.rare.big
}

// SignedBig is the signed value of an OpInt. It must not be changed.
func (v *Value) SignedBig() *big.Int {
	n := v.BigInt()
	if n.Bit(v.Type.Bits-1) == 0 {
		return n
	}
	return new(big.Int).Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(v.Type.Bits)))
}

// Int64 is the signed value of an OpInt; of a wider one, the low 64 bits.
func (v *Value) Int64() int64 {
	spare := max(64-v.Type.Bits, 0)
	return int64(v.Bits) << spare >> spare
}

// IsZero reports whether v is a constant whose bits are all zero.
func (v *Value) IsZero() bool {
	return v.Op == OpZero || (v.Op == OpInt || v.Op == OpFloat) && v.Bits == 0 && v.FitsUint64()
}

// IsUndefOrPoison reports whether v is, as a whole, one of those two constants.
func (v *Value) IsUndefOrPoison() bool { return v.Op == OpUndef || v.Op == OpPoison }

// IsSymbolic reports whether v is a constant that mentions a global.
func (v *Value) IsSymbolic() bool { return v.symbolic }

// Element is lane, element or field i of a constant, and nil if v is not spelled out.
func (v *Value) Element(i int) *Value {
	switch v.Op {
	case OpAggregate:
		return v.Args[i]
	case OpSplat:
		return v.Args[0]
	case OpString:
		return ConstBits(I8, uint64(v.Text()[i]))
	case OpZero:
		return Zero(v.Type.Element(i))
	case OpUndef, OpPoison:
		return blank(v.Op, v.Type.Element(i))
	}
	return nil
}

// Uniform is the OpInt or OpFloat that v is, or has in every lane; and nil if there is none.
func (v *Value) Uniform() *Value {
	if v.Op == OpSplat || v.Op == OpZero && v.Type.IsVector() {
		v = v.Element(0)
	}
	if v.Op == OpInt || v.Op == OpFloat {
		return v
	}
	return nil
}

// Same reports whether a and b are one value, or equal constants.
func Same(a, b *Value) bool {
	if a == b {
		return true
	}
	if !a.IsConst() || a.Op != b.Op || a.Type != b.Type || a.Bits != b.Bits || a.Flags != b.Flags || a.Elem != b.Elem || a.global != b.global || a.exprOp != b.exprOp {
		return false
	}
	x, y := a.get(), b.get()
	if x != y && (x.text != y.text || x.metadata != y.metadata ||
		!slices.Equal(x.indices, y.indices) || x.big != y.big && a.BigInt().Cmp(b.BigInt()) != 0) {
		return false
	}
	return slices.Equal(a.Blocks, b.Blocks) && slices.EqualFunc(a.Args, b.Args, Same)
}

// Hash is equal for values of one function that are the Same.
func (v *Value) Hash() uint64 {
	const mix = 0x9e3779b97f4a7c15
	h := (v.Bits*mix + uint64(v.ID)) * mix
	if v.IsConst() {
		h += uint64(v.Op)
		for _, arg := range v.Args {
			h = (h + arg.Hash()) * mix
		}
		if g := v.Global(); g != nil {
			h += uint64(g.ID) * mix
		}
	}
	return h ^ h>>32
}

// ConstOffset is the address some bytes past that of a variable, with no flags.
func ConstOffset(g *Global, bytes uint64) *Value {
	if bytes == 0 {
		return g.Ref
	}
	address := Expr(OpGEP, g.Ref.Type, g.Ref, ConstBits(g.Module.Layout.IndexType(g.Ref.Type), bytes))
	address.Elem = I8
	return address
}

// ConstOffsetFrom takes apart what ConstOffset makes of a variable in the usual address space and some bytes,
// which are not negative. Of anything else it gives nil.
func (v *Value) ConstOffsetFrom() (g *Global, bytes uint64) {
	if v.Op != OpExpr || v.exprOp != OpGEP || v.Elem != I8 || v.Flags != 0 || v.Type != Ptr || v.rare != nil || len(v.Args) != 2 {
		return nil, 0
	}
	g, index := v.Args[0].Global(), v.Args[1]
	if g == nil || g.Kind != Variable || index.Op != OpInt || index.Type.Bits > 64 || index.Int64() < 0 {
		return nil, 0
	}
	return g, index.Bits
}
