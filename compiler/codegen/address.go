package codegen

import (
	"math/bits"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	addressRewrite = stage.Rewrite("fold-address")
	loadRewrite    = stage.Rewrite("fold-load")
)

// pending stands for a register that has not been asked for yet.
const pending = mir.FirstVirtual

// Address is the address that a pointer holds, with as much of its computation as an access of size bytes takes.
func (s *Selector) Address(ptr *ir.Value, size uint8) mir.Address {
	if a, ok := s.foldAddress(ptr, size); ok {
		return a
	}
	return mir.At(s.Use(ptr), 0)
}

func (s *Selector) foldAddress(ptr *ir.Value, size uint8) (mir.Address, bool) {
	base, offset := peelOffset(ptr, 0)
	if base.Op == ir.OpGEP && s.IsNearby(base) {
		root, rootOffset := peelOffset(base.Args[0], offset)
		scaled, shift, scaledOffset := peelIndex(base.Args[1], rootOffset)
		if a, ok := s.tryAddress(root, scaled, shift, scaledOffset, size); ok {
			return a, true
		}
		if a, ok := s.tryAddress(base.Args[0], base.Args[1], 0, offset, size); ok {
			return a, true
		}
	}
	return s.tryAddress(base, nil, 0, offset, size)
}

// IsNearby reports whether v is computed in the current block, so that folding it lengthens no life by much.
func (s *Selector) IsNearby(v *ir.Value) bool { return v.Block == s.current.Block }

// IsPart reports whether v is an operation that only the current instruction needs.
func (s *Selector) IsPart(v *ir.Value, op ir.Op) bool {
	return v.Op == op && v.HasOneUse() && s.IsNearby(v)
}

func peelOffset(ptr *ir.Value, offset int64) (*ir.Value, int64) {
	for range 4 { // a bound keeps long chains linear
		if ptr.Op != ir.OpGEP || ptr.Args[1].Op != ir.OpInt {
			break
		}
		ptr, offset = ptr.Args[0], offset+ptr.Args[1].Int64()
	}
	return ptr, offset
}

func peelIndex(index *ir.Value, offset int64) (*ir.Value, uint8, int64) {
	var shift uint8
	if index.Op == ir.OpShl && index.Args[1].Op == ir.OpInt && index.Args[1].Bits <= 4 {
		index, shift = index.Args[0], uint8(index.Args[1].Bits)
	}
	if index.Op == ir.OpAdd && index.Args[1].Op == ir.OpInt && index.HasOneUse() {
		index, offset = index.Args[0], offset+index.Args[1].Int64()<<shift
	}
	return index, shift, offset
}

// tryAddress uses the parts of an address if the target takes them, with the root in a register if need be.
func (s *Selector) tryAddress(root, index *ir.Value, shift uint8, offset int64, size uint8) (mir.Address, bool) {
	a := s.origin(root)
	a.Shift, a.Offset = shift, offset
	if index != nil {
		a.Index = pending
	}
	if a.Origin != mir.AtBase && !s.target.Addressable(a, size) {
		a.Origin, a.ID, a.Base = mir.AtBase, 0, pending
	}
	if a == mir.At(pending, 0) || !s.target.Addressable(a, size) || !s.Allows(addressRewrite) {
		return a, false
	}
	if a.Base == pending {
		a.Base = s.Use(root)
	}
	if index != nil {
		a.Index, a.Extension = s.index(index)
	}
	return a, true
}

func (s *Selector) index(v *ir.Value) (mir.Reg, mir.Extension) {
	switch {
	case !s.target.ExtendsIndex || !v.Op.IsCast() || v.Args[0].Type != ir.I32 || !s.IsNearby(v):
	case v.Op == ir.OpZExt:
		return s.Use(v.Args[0]), mir.ZeroExtended
	case v.Op == ir.OpSExt:
		return s.Use(v.Args[0]), mir.SignExtended
	}
	return s.Use(v), mir.NotExtended
}

// origin is the address of an alloca or a global where that needs no register, and else a pending base.
func (s *Selector) origin(v *ir.Value) mir.Address {
	switch {
	case v == s.stackArgs:
		return mir.Address{Origin: mir.Incoming}
	case v.Op == ir.OpGlobal && v.Global().ThreadLocal == "" && (!s.target.UsesGOT || IsLocal(v.Global())):
		return mir.Address{Origin: mir.AtSymbol, ID: s.symbol(v.Global())}
	case v.Op != ir.OpAlloca || s.allocaAlign(v) > s.target.Stack.Align:
		return mir.At(pending, 0)
	}
	state := &s.values[v.ID]
	if state.slot == 0 {
		state.slot = s.NewSlot(s.allocaSize(v), s.allocaAlign(v)).ID + 1
	}
	return mir.Address{Origin: mir.AtSlot, ID: state.slot - 1}
}

func (s *Selector) allocaAlign(v *ir.Value) int64 {
	return int64(max(v.Align(), s.module.Layout.Align(v.Elem)))
}

func (s *Selector) allocaSize(v *ir.Value) int64 {
	over, size := bits.Mul64(s.module.Layout.Size(v.Elem), v.Args[0].Bits)
	if over != 0 {
		return maxFrame
	}
	return int64(min(max(size, 1), maxFrame))
}

// temporary sets aside memory in the frame, at any alignment.
func (s *Selector) temporary(size, align int64) mir.Address {
	stackAlign := s.target.Stack.Align
	if align <= stackAlign {
		return s.NewSlot(size, align)
	}
	end := s.addressIn(s.NewSlot(size+align-stackAlign, stackAlign).Plus(align - stackAlign))
	return mir.At(s.Def(mir.Int, mir.Inst{Op: mir.AlignDown, Src: mir.Srcs(end), Imm: align}), 0)
}

// addressIn is a register that holds an address.
func (s *Selector) addressIn(a mir.Address) mir.Reg {
	in := mir.Inst{Op: mir.AddressOf, Size: s.target.Machine.WordSize, Addr: a}
	switch {
	case a == mir.At(a.Base, 0):
		return a.Base
	case a.Base == mir.None && a.Index == mir.None && a.Origin != mir.StackTop && a.Origin != mir.Outgoing:
		return s.Constant(mir.Int, in)
	}
	return s.Def(mir.Int, in)
}

// Sum is a register for a getelementptr, if one address of the target spells it.
func (s *Selector) Sum(gep *ir.Value) (mir.Reg, bool) {
	a, ok := s.foldAddress(gep, 1)
	if !ok {
		return mir.None, false
	}
	return s.addressIn(a), true
}

// FoldsLoad reports whether the current instruction, which is v's only user, may do the load v itself.
// If so it must, at the Address of v's operand.
func (s *Selector) FoldsLoad(v *ir.Value) bool {
	return v.Op == ir.OpLoad && v.HasOneUse() && s.IsNearby(v) && !s.values[v.ID].effects &&
		s.values[v.ID].writes == s.values[s.current.ID].writes && s.Allows(loadRewrite)
}
