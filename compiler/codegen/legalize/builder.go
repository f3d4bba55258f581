package legalize

import (
	"sync"

	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// builder adds instructions before one place, and folds what it can, so that
// an expansion written for the general case costs little in the common one.
type builder struct {
	module     *ir.Module
	layout     *ir.Layout
	rules      *Rules
	door       *door.Door
	word       *ir.Type
	intrinsics map[intrinsicKey]*ir.Func

	f     *Func
	order []*ir.Block // reverse postorder, so that a definition comes before its uses
	at    *ir.Value   // new instructions go before it
	slot  *ir.Value   // see scratch
	*spare
}

// spare is the memory that one module after another is legalised in.
type spare struct {
	doomed    []*ir.Value   // replaced instructions; they mark places until the next sweep
	declared  []declaration // by the ID of a function, as it was before legalisation
	live      []bool
	cutTable  []cutValue
	groupSlab slab.Slab[group]
	parts     []Part // of the signature that is being cut
}

var spares = sync.Pool{New: func() any { return new(spare) }}

type declaration struct {
	signature *ir.Type
	attrs     ir.AttrList
}

type intrinsicKey struct {
	id            ir.Intrinsic
	result, first *ir.Type
}

// list is a new slice of n values.
func (b *builder) list(n int) []*ir.Value { return b.module.List(n) }

func (b *builder) listOf(values ...*ir.Value) []*ir.Value {
	list := b.list(len(values))
	copy(list, values)
	return list
}

// generate is the list of item(0) to item(n-1).
func (b *builder) generate(n int, item func(i int) *ir.Value) []*ir.Value {
	list := b.list(n)
	for i := range list {
		list[i] = item(i)
	}
	return list
}

// each is the list of f of each value.
func (b *builder) each(values []*ir.Value, f func(*ir.Value) *ir.Value) []*ir.Value {
	return b.generate(len(values), func(i int) *ir.Value { return f(values[i]) })
}

// moveTo builds before another instruction, and returns the place to come back to.
func (b *builder) moveTo(at *ir.Value) (was *ir.Value) {
	was, b.at = b.at, at
	return was
}

// emit adds an instruction as it is.
func (b *builder) emit(op ir.Op, t *ir.Type, args ...*ir.Value) *ir.Value {
	v := b.f.NewValue(op, t, args...)
	b.at.Block.Insert(v, b.at)
	return v
}

// isLegalInt reports whether t is i32 or the word.
func (b *builder) isLegalInt(t *ir.Type) bool { return t == ir.I32 || t == b.word }

// container is the legal integer that holds a narrower one, or each piece of a wider one.
func (b *builder) container(width int) *ir.Type {
	if width <= 32 {
		return ir.I32
	}
	return b.word
}

func (b *builder) selects(op Operation) bool {
	if op.Type.IsVector() && b.rules.SelectsVector != nil {
		return b.rules.SelectsVector(op)
	}
	return b.rules.Selects != nil && b.rules.Selects(op)
}

// binary adds integer arithmetic.
func (b *builder) binary(op ir.Op, x, y *ir.Value) *ir.Value {
	if x.IsConst() && op.IsCommutative() {
		x, y = y, x
	}
	switch {
	case op.IsDivision():
	case isSmallInt(x) && isSmallInt(y):
		return number(x.Type, foldBinary(op, x, y))
	case y.IsZero() && (op == ir.OpAnd || op == ir.OpMul), op == ir.OpOr && isAllOnes(y):
		return y
	case y.IsZero(), x.IsZero() && op.IsShift(), op == ir.OpAnd && isAllOnes(y),
		op == ir.OpMul && isSmallInt(y) && y.Bits == 1:
		return x
	}
	return b.emit(op, x.Type, x, y)
}

func foldBinary(op ir.Op, x, y *ir.Value) int64 {
	m, n := x.Int64(), y.Int64()
	switch op {
	case ir.OpAdd:
		return m + n
	case ir.OpSub:
		return m - n
	case ir.OpMul:
		return m * n
	case ir.OpShl:
		return m << y.Bits
	case ir.OpLShr:
		return int64(x.Bits >> y.Bits)
	case ir.OpAShr:
		return m >> y.Bits
	case ir.OpAnd:
		return m & n
	case ir.OpOr:
		return m | n
	}
	return m ^ n
}

func (b *builder) add(x, y *ir.Value) *ir.Value { return b.binary(ir.OpAdd, x, y) }
func (b *builder) sub(x, y *ir.Value) *ir.Value { return b.binary(ir.OpSub, x, y) }
func (b *builder) mul(x, y *ir.Value) *ir.Value { return b.binary(ir.OpMul, x, y) }
func (b *builder) and(x, y *ir.Value) *ir.Value { return b.binary(ir.OpAnd, x, y) }
func (b *builder) or(x, y *ir.Value) *ir.Value  { return b.binary(ir.OpOr, x, y) }
func (b *builder) xor(x, y *ir.Value) *ir.Value { return b.binary(ir.OpXor, x, y) }
func (b *builder) not(x *ir.Value) *ir.Value    { return b.xor(x, number(x.Type, -1)) }
func (b *builder) neg(x *ir.Value) *ir.Value    { return b.sub(number(x.Type, 0), x) }

func (b *builder) shl(x *ir.Value, n int) *ir.Value  { return b.shift(ir.OpShl, x, n) }
func (b *builder) lshr(x *ir.Value, n int) *ir.Value { return b.shift(ir.OpLShr, x, n) }
func (b *builder) ashr(x *ir.Value, n int) *ir.Value { return b.shift(ir.OpAShr, x, n) }

func (b *builder) shift(op ir.Op, x *ir.Value, n int) *ir.Value {
	if n == 0 {
		return x
	}
	return b.binary(op, x, number(x.Type, n))
}

// signs is all ones where x is negative, and otherwise zero.
func (b *builder) signs(x *ir.Value) *ir.Value { return b.ashr(x, x.Type.Scalar().Bits-1) }

// negateIf is -x where signs is all ones, and x where it is zero.
func (b *builder) negateIf(signs, x *ir.Value) *ir.Value { return b.sub(b.xor(x, signs), signs) }

// cmp adds an icmp or an fcmp.
func (b *builder) cmp(pred ir.Pred, x, y *ir.Value) *ir.Value {
	if x.IsConst() && !pred.IsFloat() {
		pred, x, y = pred.Swapped(), y, x
	}
	switch {
	case isSmallInt(x) && isSmallInt(y):
		return ir.Bool(foldCompare(pred, x, y))
	case pred == ir.ULT && y.IsZero(), pred == ir.ULT && x == y:
		return ir.Bool(false)
	case pred == ir.NE && y.IsZero() && x.Op == ir.OpZExt && x.Args[0].Type == ir.I1:
		return x.Args[0]
	}
	return b.emitCompare(pred, x, y)
}

func (b *builder) emitCompare(pred ir.Pred, x, y *ir.Value) *ir.Value {
	v := b.emit(compareOp(pred), x.Type.WithScalar(ir.I1), x, y)
	v.Pred = pred
	return v
}

func compareOp(pred ir.Pred) ir.Op {
	if pred.IsFloat() {
		return ir.OpFCmp
	}
	return ir.OpICmp
}

func foldCompare(pred ir.Pred, x, y *ir.Value) bool {
	less, equal := x.Bits < y.Bits, x.Bits == y.Bits
	if pred.IsSigned() {
		less = x.Int64() < y.Int64()
	}
	switch pred.Unsigned() {
	case ir.EQ:
		return equal
	case ir.ULT:
		return less
	case ir.ULE:
		return less || equal
	}
	return !foldCompare(pred.Inverse(), x, y)
}

func (b *builder) isZero(x *ir.Value) *ir.Value     { return b.cmp(ir.EQ, x, number(x.Type, 0)) }
func (b *builder) isNonZero(x *ir.Value) *ir.Value  { return b.cmp(ir.NE, x, number(x.Type, 0)) }
func (b *builder) isNegative(x *ir.Value) *ir.Value { return b.cmp(ir.SLT, x, number(x.Type, 0)) }

// choose adds a select.
func (b *builder) choose(cond, x, y *ir.Value) *ir.Value {
	switch {
	case cond.IsZero():
		return y
	case cond.Op == ir.OpInt || ir.Same(x, y):
		return x
	}
	return b.emit(ir.OpSelect, x.Type, cond, x, y)
}

func (b *builder) freeze(x *ir.Value) *ir.Value {
	if x.IsConst() {
		return x
	}
	return b.emit(ir.OpFreeze, x.Type, x)
}

// resize brings an integer to another width, by trunc or by extend (OpZExt or OpSExt).
func (b *builder) resize(extend ir.Op, x *ir.Value, to *ir.Type) *ir.Value {
	switch {
	case x.Type == to:
		return x
	case isSmallInt(x) && extend == ir.OpSExt:
		return number(to, x.Int64())
	case isSmallInt(x):
		return ir.ConstBits(to, x.Bits)
	case x.Type.Bits < to.Bits:
		return b.emit(extend, to, x)
	case (x.Op == ir.OpZExt || x.Op == ir.OpSExt) && x.Args[0].Type == to:
		return x.Args[0]
	}
	return b.emit(ir.OpTrunc, to, x)
}

func (b *builder) zext(x *ir.Value, to *ir.Type) *ir.Value  { return b.resize(ir.OpZExt, x, to) }
func (b *builder) sext(x *ir.Value, to *ir.Type) *ir.Value  { return b.resize(ir.OpSExt, x, to) }
func (b *builder) trunc(x *ir.Value, to *ir.Type) *ir.Value { return b.resize(ir.OpZExt, x, to) }

func extension(signed bool) ir.Op {
	if signed {
		return ir.OpSExt
	}
	return ir.OpZExt
}

// reinterpret gives the bits of x another type of the same size.
func (b *builder) reinterpret(x *ir.Value, to *ir.Type) *ir.Value {
	if x.Op == ir.OpBitCast && x.Type != to {
		x = x.Args[0]
	}
	switch {
	case x.Type == to:
		return x
	case x.IsZero():
		return ir.Zero(to)
	case x.Type.IsPtr():
		return b.reinterpret(b.emit(ir.OpPtrToInt, b.word, x), to)
	case to.IsPtr():
		return b.emit(ir.OpIntToPtr, to, b.reinterpret(x, b.word))
	case (x.Op == ir.OpInt || x.Op == ir.OpFloat) && !to.IsVector():
		return ir.ConstBits(to, x.Bits)
	}
	return b.emit(ir.OpBitCast, to, x)
}

// bitsOf is a scalar as an integer.
func (b *builder) bitsOf(x *ir.Value) *ir.Value {
	return b.reinterpret(x, ir.Int(b.layout.BitSize(x.Type)))
}

// cut slices an integer into n pieces of type t, the least significant first.
func (b *builder) cut(x *ir.Value, t *ir.Type, n int) []*ir.Value {
	return b.generate(n, func(i int) *ir.Value { return b.trunc(b.lshr(x, i*t.Bits), t) })
}

// join is the inverse of cut.
func (b *builder) join(pieces []*ir.Value, t *ir.Type) *ir.Value {
	whole := number(t, 0)
	for i, piece := range pieces {
		whole = b.or(whole, b.shl(b.zext(piece, t), i*piece.Type.Bits))
	}
	return whole
}

// native adds a call of an intrinsic that the target selects.
func (b *builder) native(id ir.Intrinsic, t *ir.Type, args ...*ir.Value) *ir.Value {
	key := intrinsicKey{id, t, args[0].Type}
	callee := b.intrinsics[key]
	if callee == nil {
		if b.intrinsics == nil {
			b.intrinsics = map[intrinsicKey]*ir.Func{}
		}
		callee = b.module.Declare(id, signatureOf(t, args))
		b.intrinsics[key] = callee
	}
	return b.emitCall(callee.ValueType, callee.Ref, args)
}

func signatureOf(result *ir.Type, args []*ir.Value) *ir.Type {
	return ir.Signature(result, typesOf(args), false)
}

func typesOf(values []*ir.Value) []*ir.Type {
	types := make([]*ir.Type, len(values))
	for i, v := range values {
		types[i] = v.Type
	}
	return types
}

func (b *builder) emitCall(signature *ir.Type, callee *ir.Value, args []*ir.Value) *ir.Value {
	return ir.Before(b.at).CallIndirect(signature, callee, args...)
}
