package ir

import (
	"math/bits"
	"slices"
)

// Pos is a place in the source text, counted from 1. It is zero for what was never read from text.
type Pos struct{ Line, Column int32 }

// Value is an instruction, a parameter or a constant. [Op] documents the fields of each.
type Value struct {
	Op       Op
	Pred     Pred
	alignLog uint8 // log2 of the alignment, plus one; zero if none is stated. See also impliedAlign
	symbolic bool  // a constant that mentions a global, so that cloning a module must rebuild it
	exprOp   Op    // of an OpExpr
	Flags    Flags
	ID       int // below Func.NumValues, for instructions and parameters; -1 for constants
	Type     *Type
	Elem     *Type
	Bits     uint64
	Name     string // without the %; may be empty, and need not be unique
	Pos      Pos

	Args   []*Value
	Users  []*Value // one entry for each use, in no particular order
	Blocks []*Block // successors of a terminator, incoming blocks of a phi

	Block      *Block // nil while the value is in no block
	Prev, Next *Value
	order      uint64

	inline [4]*Value // backs Args, then Users, while they are short
	global *Global
	rare   *rare
}

// IsConst reports whether v is a constant; the address of a global is one.
func (v *Value) IsConst() bool { return OpInt <= v.Op && v.Op < OpParam }

// IsInstr reports whether v is an instruction that has not been erased.
func (v *Value) IsInstr() bool { return v.Op > OpParam }

// HasOneUse reports whether exactly one operand refers to v.
func (v *Value) HasOneUse() bool { return len(v.Users) == 1 }

// Align is the stated alignment in bytes, or zero.
func (v *Value) Align() uint64 { return 1 << (v.alignLog &^ impliedAlign) >> 1 }

// SetAlign states an alignment: a power of two, or zero for none.
func (v *Value) SetAlign(bytes uint64) { v.alignLog = uint8(bits.Len64(bytes)) }

// impliedAlign, in alignLog, marks an alignment that the layout supplied.
const impliedAlign = 0x80

// AlignIsImplied reports whether the source text gave no alignment, so that Align comes from the layout.
func (v *Value) AlignIsImplied() bool { return v.alignLog&impliedAlign != 0 }

// ImplyAlign gives an alloca or a memory access the alignment that LLVM assumes when none is stated.
func (v *Value) ImplyAlign(l *Layout) {
	switch v.Op {
	case OpAlloca:
		v.SetAlign(l.PreferredAlign(v.Elem))
	case OpLoad, OpStore:
		v.SetAlign(l.Align(v.AccessType()))
	default:
		v.SetAlign(l.StoreSize(v.AccessType()))
	}
	v.alignLog |= impliedAlign
}

func (v *Value) addUser(user *Value) {
	if !v.IsConst() {
		v.Users = append(v.Users, user)
	}
}

func (v *Value) dropUser(user *Value) {
	// Look from both ends: code is usually rewritten front to back, or back to front.
	const many = 16
	last := len(v.Users) - 1
	for i, j := 0, last; i <= j; i, j = i+1, j-1 {
		switch {
		case user == v.Users[i] && last >= many: // the last one must not come to the front, where each search would pass it
			v.Users[i], v.Users = v.Users[0], v.Users[1:]
		case user == v.Users[i]:
			v.Users[i], v.Users = v.Users[last], v.Users[:last]
		case user == v.Users[j]:
			v.Users[j], v.Users = v.Users[last], v.Users[:last]
		default:
			continue
		}
		return
	}
}

// SetArg changes operand i. The caller answers for flags that no longer hold.
func (v *Value) SetArg(i int, arg *Value) {
	v.Args[i].dropUser(v)
	v.Args[i] = arg
	arg.addUser(v)
}

// AddArg appends an operand.
func (v *Value) AddArg(arg *Value) {
	v.Args = append(v.Args, arg)
	arg.addUser(v)
}

// SetArgs replaces all operands.
func (v *Value) SetArgs(args ...*Value) {
	for _, old := range v.Args {
		old.dropUser(v)
	}
	v.Args = append(v.Args[:0], args...)
	for _, arg := range v.Args {
		arg.addUser(v)
	}
}

// SwapArgs exchanges two operands.
func (v *Value) SwapArgs(i, j int) { v.Args[i], v.Args[j] = v.Args[j], v.Args[i] }

// ReplaceUses makes every user of v use other instead.
func (v *Value) ReplaceUses(other *Value) {
	if v == other {
		return
	}
	for _, user := range v.Users {
		user.Args[slices.Index(user.Args, v)] = other
		other.addUser(user)
	}
	v.Users = v.Users[:0]
}

// Replace makes every user of v use other, and erases v.
func (v *Value) Replace(other *Value) {
	v.ReplaceUses(other)
	v.Erase()
}

// Erase destroys an instruction. Whatever still uses it gets poison.
// Erasing a terminator leaves the phis of its successors as they are.
func (v *Value) Erase() {
	if len(v.Users) > 0 {
		v.ReplaceUses(Poison(v.Type))
	}
	if v.Block != nil {
		v.Unlink()
	}
	v.SetArgs()
	v.Op = OpInvalid
}

// AddBlock appends a successor to a terminator. For a phi, see AddIncoming.
func (v *Value) AddBlock(b *Block) {
	v.Blocks = append(v.Blocks, b)
	if v.isEdgeSource() {
		b.addPred(v.Block)
	}
}

// SetBlock changes successor i of a terminator, or incoming block i of a phi. No other phi changes.
func (v *Value) SetBlock(i int, b *Block) {
	if v.isEdgeSource() {
		v.Blocks[i].dropPred(v.Block)
		b.addPred(v.Block)
	}
	v.Blocks[i] = b
}

func (v *Value) isEdgeSource() bool { return v.Block != nil && v.Op.IsTerminator() }

// AddIncoming gives a phi its value for one more edge.
func (v *Value) AddIncoming(arg *Value, from *Block) {
	v.AddArg(arg)
	v.AddBlock(from)
}

// AddCase gives a switch one more case.
func (v *Value) AddCase(constant *Value, to *Block) { v.AddIncoming(constant, to) }

// RemoveEntry drops operand i and block i together: an edge of a phi, or a case of a switch.
func (v *Value) RemoveEntry(i int) {
	if v.isEdgeSource() {
		v.Blocks[i].dropPred(v.Block)
	}
	v.Args[i].dropUser(v)
	v.Args = slices.Delete(v.Args, i, i+1)
	v.Blocks = slices.Delete(v.Blocks, i, i+1)
}

// Incoming is the value that a phi takes when control comes from the given block, or nil.
func (v *Value) Incoming(from *Block) *Value {
	if i := slices.Index(v.Blocks, from); i >= 0 {
		return v.Args[i]
	}
	return nil
}

// Address is the pointer that a load, store, cmpxchg or atomicrmw goes through.
func (v *Value) Address() *Value {
	if v.Op == OpStore {
		return v.Args[1]
	}
	return v.Args[0]
}

// AccessType is the type that a load, store, cmpxchg or atomicrmw reads or writes.
func (v *Value) AccessType() *Type {
	switch v.Op {
	case OpStore:
		return v.Args[0].Type
	case OpCmpXchg:
		return v.Args[1].Type
	}
	return v.Type
}
