package codegen

import (
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	shiftMaskRewrite     = stage.Rewrite("drop-shift-mask")
	extendingLoadRewrite = stage.Rewrite("extending-load")
)

// Common selects what is the same on every target: casts that change no bit, allocas, loads and stores,
// calls, and all terminators but a two-way branch.
func (s *Selector) Common(v *ir.Value) mir.Reg {
	switch v.Op {
	case ir.OpTrunc, ir.OpFreeze, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpBitCast:
		if ClassOf(v.Type) != ClassOf(v.Args[0].Type) {
			return s.CopyOf(s.Use(v.Args[0]), v.Type)
		}
		return s.Use(v.Args[0])
	case ir.OpExtractValue:
		return s.Use(v.Args[0]) + mir.Reg(v.Indices()[0])
	case ir.OpAlloca:
		if a := s.origin(v); a.Origin != mir.AtBase {
			return s.addressIn(a)
		}
		return s.addressIn(s.temporary(s.allocaSize(v), s.allocaAlign(v)))
	case ir.OpLoad:
		return s.Load(v, mir.Load)
	case ir.OpStore:
		size := s.SizeOf(v.Args[0].Type)
		s.Emit(mir.Inst{Op: mir.Store, Size: size, Src: mir.Srcs(s.Use(Untruncated(v.Args[0]))), Addr: s.Address(v.Args[1], size)})
	case ir.OpFence:
		s.Emit(mir.Inst{Op: mir.Fence})
	case ir.OpCall:
		return s.commonCall(v)
	case ir.OpRet:
		s.ret(legalize.Returned(v))
	case ir.OpBr:
		s.Emit(mir.Inst{Op: mir.Jump})
	case ir.OpIndirectBr:
		s.jumpThroughTable(v)
	case ir.OpUnreachable:
		s.Emit(mir.Inst{Op: mir.Trap})
	default:
		s.refuse(v.Op.String() + " of type " + v.Type.String())
	}
	return mir.None
}

func (s *Selector) commonCall(v *ir.Value) mir.Reg {
	switch id := v.Intrinsic(); id {
	case ir.NotIntrinsic:
		s.call(v, mir.Call)
	case ir.StackSave:
		return s.addressIn(mir.Address{Origin: mir.StackTop})
	case ir.StackRestore:
		s.frame.Dynamic = true
		top := mir.Address{Origin: mir.Below, Base: s.Use(v.Args[1])}
		s.Emit(mir.Inst{Op: mir.AddressOf, Size: s.target.Machine.WordSize, Dst: s.target.Stack.Pointer, Addr: top})
	case ir.Trap:
		s.Emit(mir.Inst{Op: mir.Trap})
	default:
		s.refuse(id.String())
	}
	return mir.None
}

// Untruncated is a value whose low bits are v.
func Untruncated(v *ir.Value) *ir.Value {
	if v.Op == ir.OpTrunc {
		return v.Args[0]
	}
	return v
}

// IsZeroExtended reports whether nothing lies above an i32, on a target whose 32-bit instructions clear the upper half.
func IsZeroExtended(v *ir.Value) bool { return isZeroExtended(v, 2) }

func isZeroExtended(v *ir.Value, depth int) bool {
	arms := v.Args
	switch v.Op {
	case ir.OpInt, ir.OpLoad, ir.OpZExt, ir.OpFPToSI:
		return true
	case ir.OpSelect:
		arms = arms[1:]
	case ir.OpPhi:
	default:
		return v.Op.IsIntBinary()
	}
	if depth == 0 || len(arms) > 4 {
		return false
	}
	for _, arm := range arms {
		if arm != v && !isZeroExtended(arm, depth-1) {
			return false
		}
	}
	return true
}

// Load selects a load with op, unless its user has asked it for an extension.
func (s *Selector) Load(v *ir.Value, op mir.Op) mir.Reg {
	switch s.values[v.ID].extends {
	case ir.OpZExt:
		op = mir.Load
	case ir.OpSExt:
		op = mir.LoadSigned
	}
	size := s.SizeOf(v.Type)
	return s.Def(ClassOf(v.Type), mir.Inst{Op: op, Size: size, Addr: s.Address(v.Args[0], size)})
}

// ExtendingLoad selects a zext or sext of a load, by leaving it to the load. It always does for an i8 or an i16.
func (s *Selector) ExtendingLoad(extension *ir.Value) (mir.Reg, bool) {
	load := extension.Args[0]
	if load.Op != ir.OpLoad || !load.Type.IsInt() || !load.HasOneUse() ||
		load.Type.Bits >= 32 && !s.Allows(extendingLoadRewrite) {
		return mir.None, false
	}
	s.values[load.ID].extends = extension.Op
	return s.Use(load), true
}

// IsNot reports whether v flips all the bits of an integer that is wider than an i1.
func IsNot(v *ir.Value) bool {
	return v.Op == ir.OpXor && v.Type != ir.I1 && v.Args[1].Op == ir.OpInt && v.Args[1].Int64() == -1
}

// IsTwoWay reports whether v is a branch with two different successors, which the target selects.
func IsTwoWay(v *ir.Value) bool {
	return v.Op == ir.OpBr && len(v.Blocks) == 2 && v.Blocks[0] != v.Blocks[1]
}

// Operands are the two operands of a binary operation, with a lone constant second if it commutes.
func Operands(v *ir.Value) (x, y *ir.Value) {
	if x, y = v.Args[0], v.Args[1]; x.IsConst() && v.Op.IsCommutative() {
		return y, x
	}
	return x, y
}

// ShiftAmount is the register for the count of a shift, on a target that takes it modulo the width.
func (s *Selector) ShiftAmount(v *ir.Value) mir.Reg {
	mask := uint64(v.Type.Bits - 1)
	if v.Op == ir.OpZExt && v.Args[0].Type == ir.I32 && s.Allows(shiftMaskRewrite) {
		v = v.Args[0]
	}
	if v.Op == ir.OpAnd && v.Args[1].Op == ir.OpInt && v.Args[1].Bits&mask == mask && s.Allows(shiftMaskRewrite) {
		v = v.Args[0]
	}
	return s.Use(v)
}
