package ir

// Builder adds instructions at one place. It folds nothing and checks nothing.
type Builder struct {
	Block *Block
	Next  *Value // new instructions go before it; nil for the end of Block
}

// AtEnd builds at the end of a block.
func AtEnd(b *Block) Builder { return Builder{Block: b} }

// Before builds just before an instruction, and gives what it builds that one's debug location.
func Before(v *Value) Builder { return Builder{v.Block, v} }

// Layout is that of the module being built.
func (b Builder) Layout() *Layout { return b.Block.Func.Module.Layout }

// New adds any instruction.
func (b Builder) New(op Op, t *Type, args ...*Value) *Value {
	v := b.Block.Func.NewValue(op, t, args...)
	if b.Next != nil && b.Next.rare != nil {
		if location := b.Next.Meta("dbg"); location != nil {
			v.SetMeta("dbg", location)
		}
	}
	b.Block.Insert(v, b.Next)
	return v
}

// With adds flags to a new instruction and returns it.
func (v *Value) With(flags Flags) *Value {
	v.Flags |= flags
	return v
}

// Binary adds two-operand arithmetic.
func (b Builder) Binary(op Op, x, y *Value) *Value { return b.New(op, x.Type, x, y) }

// Not adds an xor with all ones.
func (b Builder) Not(x *Value) *Value { return b.Binary(OpXor, x, ConstInt(x.Type, -1)) }

// Cast adds a conversion.
func (b Builder) Cast(op Op, x *Value, to *Type) *Value { return b.New(op, to, x) }

// Resize brings integers to another width by trunc or by extend (OpZExt or OpSExt); at that width they stay.
func (b Builder) Resize(extend Op, x *Value, to *Type) *Value {
	switch {
	case x.Type == to:
		return x
	case x.Type.Scalar().Bits > to.Scalar().Bits:
		return b.Cast(OpTrunc, x, to)
	}
	return b.Cast(extend, x, to)
}

// Cmp adds an icmp or an fcmp.
func (b Builder) Cmp(pred Pred, x, y *Value) *Value {
	op := OpICmp
	if pred.IsFloat() {
		op = OpFCmp
	}
	v := b.New(op, x.Type.WithScalar(I1), x, y)
	v.Pred = pred
	return v
}

// Select adds a select.
func (b Builder) Select(cond, x, y *Value) *Value { return b.New(OpSelect, x.Type, cond, x, y) }

// Freeze adds a freeze.
func (b Builder) Freeze(x *Value) *Value { return b.New(OpFreeze, x.Type, x) }

// NewPhi adds a phi with no entries, after the block's other phis.
func (b *Block) NewPhi(t *Type) *Value {
	phi := b.Func.allocate(OpPhi, t, 2)
	b.Insert(phi, b.FirstNonPhi())
	return phi
}

// ExtractElement adds a read of one lane.
func (b Builder) ExtractElement(vector, index *Value) *Value {
	return b.New(OpExtractElement, vector.Type.Elem, vector, index)
}

// InsertElement adds a change of one lane.
func (b Builder) InsertElement(vector, lane, index *Value) *Value {
	return b.New(OpInsertElement, vector.Type, vector, lane, index)
}

// Shuffle adds a shufflevector, which keeps the mask.
func (b Builder) Shuffle(x, y *Value, mask []int) *Value {
	v := b.New(OpShuffleVector, vector(len(mask), x.Type.Elem, x.Type.Scalable), x, y)
	v.SetIndices(mask)
	return v
}

// ExtractValue adds a read of one member of an aggregate.
func (b Builder) ExtractValue(aggregate *Value, path ...int) *Value {
	t := aggregate.Type
	for _, i := range path {
		t = t.Element(i)
	}
	v := b.New(OpExtractValue, t, aggregate)
	v.SetIndices(path)
	return v
}

// InsertValue adds a change of one member of an aggregate.
func (b Builder) InsertValue(aggregate, member *Value, path ...int) *Value {
	v := b.New(OpInsertValue, aggregate.Type, aggregate, member)
	v.SetIndices(path)
	return v
}

// GEP adds a getelementptr.
func (b Builder) GEP(elem *Type, base *Value, indices ...*Value) *Value {
	args := append(append(make([]*Value, 0, 4), base), indices...)
	v := b.New(OpGEP, GEPType(args), args...)
	v.Elem = elem
	return v
}

// GEPType is the type of a getelementptr with these operands: a vector of pointers if any is a vector.
func GEPType(args []*Value) *Type {
	for _, arg := range args {
		if arg.Type.IsVector() {
			return arg.Type.WithScalar(args[0].Type.Scalar())
		}
	}
	return args[0].Type
}

// Offset is base plus a constant number of bytes; for zero it is base.
func (b Builder) Offset(base *Value, bytes int64) *Value {
	if bytes == 0 {
		return base
	}
	return b.GEP(I8, base, ConstInt(b.Layout().IndexType(base.Type.Scalar()), bytes))
}

// Alloca adds a stack slot for one t.
func (b Builder) Alloca(t *Type, align uint64) *Value {
	v := b.New(OpAlloca, PtrIn(b.Layout().AllocaSpace), ConstInt(I32, 1))
	v.Elem = t
	v.SetAlign(align)
	return v
}

// Load adds a load.
func (b Builder) Load(t *Type, ptr *Value, align uint64) *Value {
	v := b.New(OpLoad, t, ptr)
	v.SetAlign(align)
	return v
}

// Store adds a store.
func (b Builder) Store(x, ptr *Value, align uint64) *Value {
	v := b.New(OpStore, Void, x, ptr)
	v.SetAlign(align)
	return v
}

// Call adds a direct call, in the callee's calling convention and with no attributes.
func (b Builder) Call(callee *Func, args ...*Value) *Value {
	v := b.CallIndirect(callee.ValueType, callee.Ref, args...)
	v.SetCallConv(callee.CallConv)
	return v
}

// CallIndirect adds a call through a pointer.
func (b Builder) CallIndirect(signature *Type, callee *Value, args ...*Value) *Value {
	v := b.New(OpCall, signature.Elem, append(append(make([]*Value, 0, 8), callee), args...)...)
	v.Elem = signature
	return v
}

// Intrinsic adds a call of an intrinsic, and declares it if need be.
func (b Builder) Intrinsic(id Intrinsic, result *Type, args ...*Value) *Value {
	params := make([]*Type, len(args))
	for i, arg := range args {
		params[i] = arg.Type
	}
	return b.Call(b.Block.Func.Module.Declare(id, Signature(result, params, false)), args...)
}

// Ret adds a return of x, or with nil of nothing.
func (b Builder) Ret(x *Value) *Value {
	if x == nil {
		return b.New(OpRet, Void)
	}
	return b.New(OpRet, Void, x)
}

// Br adds a jump. Like the other branches, it leaves the phis of its successors to the caller.
func (b Builder) Br(to *Block) *Value {
	v := b.New(OpBr, Void)
	v.AddBlock(to)
	return v
}

// CondBr adds a two-way branch.
func (b Builder) CondBr(cond *Value, then, otherwise *Block) *Value {
	v := b.New(OpBr, Void, cond)
	v.Blocks = make([]*Block, 0, 2)
	v.AddBlock(then)
	v.AddBlock(otherwise)
	return v
}

// Switch adds a switch with no cases yet.
func (b Builder) Switch(x *Value, otherwise *Block) *Value {
	v := b.New(OpSwitch, Void, x)
	v.AddBlock(otherwise)
	return v
}

// Unreachable adds an unreachable.
func (b Builder) Unreachable() *Value { return b.New(OpUnreachable, Void) }
