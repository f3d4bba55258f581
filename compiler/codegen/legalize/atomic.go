package legalize

import (
	"slices"

	"misfold/compiler/ir"
)

var (
	relaxed    = &ir.Atomic{Ordering: "monotonic"}
	sequential = &ir.Atomic{Ordering: "seq_cst"}
)

// lowerAtomics leaves only the atomic accesses that the target does in one piece, with the fences that they need.
// It comes before the walks, since it adds loops, and builds plain IR on any type.
func (b *builder) lowerAtomics() {
	var accesses []*ir.Value
	for v := range b.f.All() {
		if v.Atomic() != nil && v.Op != ir.OpFence {
			accesses = append(accesses, v)
		}
	}
	if accesses == nil {
		return
	}
	b.hoistAllocas()
	for _, v := range slices.Backward(accesses) { // so that no instruction moves to a new block twice
		b.lowerAtomic(v)
	}
	b.order = b.f.ReversePostorder()
}

// hoistAllocas keeps the fixed allocas in the entry block, wherever it is split.
func (b *builder) hoistAllocas() {
	first := b.f.Entry().First
	for v := range b.f.Entry().All() {
		if v != first && v.Op == ir.OpAlloca && v.Args[0].Op == ir.OpInt {
			v.MoveBefore(first)
		}
	}
}

func (b *builder) lowerAtomic(v *ir.Value) {
	b.at = v
	t := v.AccessType()
	b.checkType(t)
	width, moves := b.layout.BitSize(t), v.Op == ir.OpLoad || v.Op == ir.OpStore
	switch {
	case width < 8 || !isPowerOfTwo(width):
		b.refuse("an atomic access to " + t.String())
	case v.Op == ir.OpAtomicRMW && !b.selectsUpdate(v), v.Op == ir.OpCmpXchg && width < 32 && b.isLockFree(v):
		b.updateInLoop(v)
	case !b.isLockFree(v):
		b.callLibatomic(v)
	case moves && !t.IsInt() && !t.IsPtr():
		b.moveAsInteger(v)
	default:
		b.addFences(v)
	}
}

func (b *builder) isLockFree(access *ir.Value) bool {
	width := b.layout.BitSize(access.AccessType())
	return width <= b.word.Bits && access.Align() >= uint64(width/8)
}

func (b *builder) selectsUpdate(v *ir.Value) bool {
	t := v.Type
	if t.IsPtr() {
		t = b.word
	}
	return b.isLegalInt(t) && b.isLockFree(v) && b.selects(Operation{Op: v.Op, Type: t, From: t, Atomic: v.Atomic().Operation})
}

// addFences takes the side of every convention: a sequentially consistent access has a fence before it and after it.
func (b *builder) addFences(v *ir.Value) {
	has := func(orderings ...string) bool {
		return slices.Contains(orderings, v.Atomic().Ordering) || slices.Contains(orderings, v.Atomic().OnFailure)
	}
	var before, after bool
	switch b.rules.MemoryOrder {
	case WeakOrder:
		before, after = has("release", "acq_rel", "seq_cst"), has("acquire", "acq_rel", "seq_cst")
	case TotalStoreOrder:
		after = v.Op == ir.OpStore && has("seq_cst")
	case OrderedAccesses:
	}
	if before {
		ir.Before(v).New(ir.OpFence, ir.Void).SetAtomic(sequential)
	}
	if after {
		ir.Before(v.Next).New(ir.OpFence, ir.Void).SetAtomic(sequential)
	}
}

// moveAsInteger keeps a load or a store of a float or a vector in one piece.
func (b *builder) moveAsInteger(v *ir.Value) {
	at, p := ir.Before(v), placeOf(v, v.Address())
	p.atomic = v.Atomic()
	var access *ir.Value
	if v.Op == ir.OpLoad {
		access = at.New(ir.OpLoad, ir.Int(b.layout.BitSize(v.Type)), p.base)
		v.ReplaceUses(b.fromBits(at, access, v.Type))
	} else {
		access = at.New(ir.OpStore, ir.Void, b.toBits(at, v.Args[0]), p.base)
	}
	v.Erase()
	b.addFences(p.describe(access))
}

// updateInLoop repeats a cmpxchg until nothing has come between it and the value that it started from.
// It serves a narrow cmpxchg too, which on failure stores what was there.
func (b *builder) updateInLoop(v *ir.Value) {
	head := v.Block
	exit, loop := head.SplitBefore(v), b.f.NewBlock("")
	head.Last.SetBlock(0, loop)
	c := b.cellOf(ir.Before(head.Last), v)
	c.atomic = relaxed
	first := c.describe(ir.Before(head.Last).New(ir.OpLoad, c.whole, c.base))

	at, seen := ir.AtEnd(loop), loop.NewPhi(c.whole)
	result := b.fromBits(at, c.extract(at, seen), v.AccessType())
	var stored *ir.Value
	if v.Op == ir.OpAtomicRMW {
		c.atomic = &ir.Atomic{Ordering: v.Atomic().Ordering, OnFailure: relaxed.Ordering}
		stored = b.modified(at, v.Atomic().Operation, result, v.Args[1])
	} else {
		c.atomic = &ir.Atomic{Ordering: sequential.Ordering, OnFailure: relaxed.Ordering}
		equal := at.Cmp(ir.EQ, result, v.Args[1])
		stored, result = at.Select(equal, v.Args[2], result), pairOf(at, result, equal)
	}
	swap := c.describe(at.New(ir.OpCmpXchg, ir.Struct(c.whole, ir.I1), c.base, seen, c.insert(at, seen, b.toBits(at, stored))))
	seen.AddIncoming(first, head)
	seen.AddIncoming(at.ExtractValue(swap, 0), loop)
	at.CondBr(at.ExtractValue(swap, 1), exit, loop)

	v.ReplaceUses(result)
	v.Erase()
	b.lowerAtomic(first)
	b.lowerAtomic(swap)
}

func pairOf(at ir.Builder, x, y *ir.Value) *ir.Value {
	return at.InsertValue(at.InsertValue(ir.Poison(ir.Struct(x.Type, y.Type)), x, 0), y, 1)
}

// cell is the integer in memory that a loop swaps: the bits of the value, or the aligned i32 around narrower ones.
type cell struct {
	place
	whole, field *ir.Type
	shift        *ir.Value // of the field, if it is not the whole
}

func (b *builder) cellOf(at ir.Builder, v *ir.Value) cell {
	t := ir.Int(b.layout.BitSize(v.AccessType()))
	c := cell{place: placeOf(v, v.Address()), whole: t, field: t}
	if t.Bits >= 32 || !b.isLockFree(v) {
		return c
	}
	offset := at.Binary(ir.OpAnd, at.Cast(ir.OpPtrToInt, c.base, ir.I32), number(ir.I32, 3))
	c.base, c.align, c.whole = at.GEP(ir.I8, c.base, at.Binary(ir.OpSub, number(ir.I32, 0), offset)), 4, ir.I32
	if b.layout.BigEndian {
		offset = at.Binary(ir.OpXor, offset, number(ir.I32, 4-t.Bits/8))
	}
	c.shift = at.Binary(ir.OpShl, offset, number(ir.I32, 3))
	return c
}

func (c cell) extract(at ir.Builder, whole *ir.Value) *ir.Value {
	if c.shift == nil {
		return whole
	}
	return at.Cast(ir.OpTrunc, at.Binary(ir.OpLShr, whole, c.shift), c.field)
}

func (c cell) insert(at ir.Builder, whole, field *ir.Value) *ir.Value {
	if c.shift == nil {
		return field
	}
	mask := at.Binary(ir.OpShl, number(c.whole, 1<<c.field.Bits-1), c.shift)
	placed := at.Binary(ir.OpShl, at.Cast(ir.OpZExt, field, c.whole), c.shift)
	return at.Binary(ir.OpOr, at.Binary(ir.OpAnd, whole, at.Not(mask)), placed)
}

// toBits is a scalar or a vector as one integer.
func (b *builder) toBits(at ir.Builder, x *ir.Value) *ir.Value {
	if x.Type.Scalar().IsPtr() {
		x = at.Cast(ir.OpPtrToInt, x, x.Type.WithScalar(b.word))
	}
	if x.Type.IsInt() {
		return x
	}
	return at.Cast(ir.OpBitCast, x, ir.Int(b.layout.BitSize(x.Type)))
}

// fromBits is the inverse of toBits.
func (b *builder) fromBits(at ir.Builder, x *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case t.IsInt():
		return x
	case t.Scalar().IsPtr():
		return at.Cast(ir.OpIntToPtr, b.fromBits(at, x, t.WithScalar(b.word)), t)
	}
	return at.Cast(ir.OpBitCast, x, t)
}

var modifications = map[string]combiner{
	"add": {op: ir.OpAdd}, "sub": {op: ir.OpSub}, "and": {op: ir.OpAnd}, "or": {op: ir.OpOr}, "xor": {op: ir.OpXor},
	"min": {id: ir.SMin}, "max": {id: ir.SMax}, "umin": {id: ir.UMin}, "umax": {id: ir.UMax}, "usub_sat": {id: ir.USubSat},
	"fadd": {op: ir.OpFAdd}, "fsub": {op: ir.OpFSub}, "fmin": {id: ir.MinNum}, "fmax": {id: ir.MaxNum},
	"fminimum": {id: ir.Minimum}, "fmaximum": {id: ir.Maximum},
}

// modified is what an atomicrmw stores.
func (b *builder) modified(at ir.Builder, operation string, old, x *ir.Value) *ir.Value {
	switch operation {
	case "xchg":
		return x
	case "nand":
		return at.Not(at.Binary(ir.OpAnd, old, x))
	case "uinc_wrap":
		return at.Select(at.Cmp(ir.UGE, old, x), number(x.Type, 0), at.Binary(ir.OpAdd, old, number(x.Type, 1)))
	case "udec_wrap":
		return at.Intrinsic(ir.UMin, x.Type, at.Binary(ir.OpSub, old, number(x.Type, 1)), x)
	case "usub_cond":
		return at.Select(at.Cmp(ir.UGE, old, x), at.Binary(ir.OpSub, old, x), old)
	}
	how, known := modifications[operation]
	if !known {
		b.refuse("atomicrmw " + operation)
	}
	if how.id != ir.NotIntrinsic {
		return at.Intrinsic(how.id, x.Type, old, x)
	}
	return at.Binary(how.op, old, x)
}

// callLibatomic does a load, a store or a cmpxchg with the functions that take any size and alignment.
func (b *builder) callLibatomic(v *ir.Value) {
	const seqCst = 5 // C's memory_order_seq_cst, which is enough for any ordering
	at, t := ir.Before(v), v.AccessType()
	call := func(name string, result *ir.Type, rest ...*ir.Value) *ir.Value {
		args := append([]*ir.Value{number(b.word, b.layout.BitSize(t)/8), v.Address()}, rest...)
		signature := signatureOf(result, args)
		return at.CallIndirect(signature, b.libraryFunc(name, signature), args...)
	}
	slot, order := b.stackSlot(t), number(b.word, seqCst) // as a word it is extended as any convention wants
	switch v.Op {
	case ir.OpLoad:
		call("__atomic_load", ir.Void, slot.base, order)
		v.ReplaceUses(at.Load(t, slot.base, slot.align))
	case ir.OpStore:
		at.Store(v.Args[0], slot.base, slot.align)
		call("__atomic_store", ir.Void, slot.base, order)
	default:
		wanted := b.stackSlot(t)
		at.Store(v.Args[1], slot.base, slot.align)
		at.Store(v.Args[2], wanted.base, wanted.align)
		swapped := call("__atomic_compare_exchange", ir.I1, slot.base, wanted.base, order, order)
		v.ReplaceUses(pairOf(at, at.Load(t, slot.base, slot.align), swapped))
	}
	v.Erase()
}

// compareExchange repeats a cmpxchg on legal operands, and takes its result apart.
func (e *expander) compareExchange(v *ir.Value) *group {
	p := placeOf(v, nil)
	p.atomic = v.Atomic()
	return e.ofScalars(v.Type, e.members(p.describe(e.emit(v.Op, v.Type, e.each(v.Args, e.scalar)...)))...)
}

// members reads each field of a struct.
func (e *expander) members(v *ir.Value) []*ir.Value {
	return e.generate(len(v.Type.Fields), func(i int) *ir.Value { return ir.Before(e.at).ExtractValue(v, i) })
}
