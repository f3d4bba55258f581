package codegen

import (
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

// modifications are the operations of an atomicrmw that one instruction does.
var modifications = map[string]ir.Op{
	"xchg": ir.OpStore, "add": ir.OpAdd, "sub": ir.OpSub, "and": ir.OpAnd, "or": ir.OpOr, "xor": ir.OpXor,
}

// IsPlainUpdate reports whether [Selector.Update] selects an optional operation.
func IsPlainUpdate(o legalize.Operation) bool {
	_, ok := modifications[o.Atomic]
	return o.Op == ir.OpAtomicRMW && ok
}

// Update selects a cmpxchg or an atomicrmw as one operation, which need not order any other access.
//
// It updates the Size bytes at Src[0] with Src[1], by the ir.Op in Cond, and gives their old value.
// An exchange is an OpStore. If there is a Src[2], it stores only where that was the old value.
func (s *Selector) Update(v *ir.Value, op mir.Op, equal func(x, y mir.Reg, size uint8) mir.Reg) mir.Reg {
	operand := v.Args[len(v.Args)-1]
	in := mir.Inst{Op: op, Size: s.SizeOf(operand.Type), Src: mir.Srcs(s.Use(v.Address()), s.Use(operand))}
	if v.Op == ir.OpAtomicRMW {
		in.Cond = uint8(modifications[v.Atomic().Operation])
		return s.Def(mir.Int, in)
	}
	in.Cond, in.Src[2] = uint8(ir.OpStore), s.Use(v.Args[1])
	old := s.Def(mir.Int, in)
	s.SetResult(v, 0, old)
	s.SetResult(v, 1, equal(old, in.Src[2], in.Size))
	return mir.None
}
