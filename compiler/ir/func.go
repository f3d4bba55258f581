package ir

import "iter"

// Func is a function: a declaration while it has no blocks.
// Its signature is ValueType, and its address as an operand is Ref.
type Func struct {
	*Global
	Intrinsic Intrinsic
	CallConv  string // as it is spelled; empty for C's
	CalledAs  string // if the text calls this intrinsic without declaring it, and is printed back so, the name it uses
	Params    []*Value
	Blocks    []*Block // the entry first; the others may be reordered freely

	numValues, numBlocks int
	store                *store
	flowVersion          int
}

// Result is the type that f returns.
func (f *Func) Result() *Type { return f.ValueType.Elem }

// Entry is the first block of a definition.
func (f *Func) Entry() *Block { return f.Blocks[0] }

// NumValues bounds the IDs of instructions and parameters: the length for a side table.
func (f *Func) NumValues() int { return f.numValues }

// NumBlocks bounds the IDs of blocks.
func (f *Func) NumBlocks() int { return f.numBlocks }

// FlowVersion changes whenever a block or an edge does, so that an analysis of the flow graph can tell that it is stale.
func (f *Func) FlowVersion() int { return f.flowVersion }

// NewBlock adds an empty block at the end.
func (f *Func) NewBlock(name string) *Block {
	b := f.store.newBlock()
	b.ID, b.Name, b.Func, b.Preds = f.numBlocks, name, f, b.inline[:0]
	f.numBlocks++
	f.flowVersion++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue makes an instruction that is in no block yet. [Builder] is the usual way.
func (f *Func) NewValue(op Op, t *Type, args ...*Value) *Value {
	v := f.allocate(op, t, len(args))
	for _, arg := range args {
		v.AddArg(arg)
	}
	return v
}

func (f *Func) allocate(op Op, t *Type, numArgs int) *Value {
	v := f.store.newValue()
	v.Op, v.Type, v.ID = op, t, f.numValues
	f.numValues++
	if numArgs <= len(v.inline) {
		v.Args, v.Users = v.inline[:0:numArgs], v.inline[numArgs:numArgs]
	} else {
		v.Args, v.Users = f.store.valueList(numArgs)[:0], v.inline[:0]
	}
	return v
}

// SetParams replaces the parameters, which must be OpParam values of f, and the signature with them.
// Attributes and calls are the caller's to mend.
func (f *Func) SetParams(params []*Value) {
	types := make([]*Type, len(params))
	for i, p := range params {
		p.Bits, types[i] = uint64(i), p.Type
	}
	f.Params = params
	f.ValueType = Signature(f.Result(), types, f.ValueType.Variadic)
}

// All visits every instruction, block by block, under the rules of [Block.All].
func (f *Func) All() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, b := range f.Blocks {
			for v := range b.All() {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// Size counts the instructions.
func (f *Func) Size() (n int) {
	for range f.All() {
		n++
	}
	return n
}

// Renumber makes IDs dense again, in the order of the text. It invalidates every side table,
// and no instruction of f may be waiting outside a block.
func (f *Func) Renumber() {
	for i, p := range f.Params {
		p.ID = i
	}
	f.numValues, f.numBlocks = len(f.Params), len(f.Blocks)
	f.flowVersion++
	for i, b := range f.Blocks {
		b.ID = i
		for v := range b.All() {
			v.ID = f.numValues
			f.numValues++
		}
	}
}

// Holds reports whether v is, at this moment, a parameter of f or an instruction in one of its blocks.
func (f *Func) Holds(v *Value) bool {
	if v.Op == OpParam {
		return v.Bits < uint64(len(f.Params)) && f.Params[v.Bits] == v
	}
	return v.Block != nil && v.Block.Func == f
}
