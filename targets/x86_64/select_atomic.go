package x86_64

import (
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

func (s selector) compareExchange(v *ir.Value) {
	expected, size := s.Use(v.Args[1]), s.SizeOf(v.AccessType())
	in := mir.Inst{Op: cmpxchg, Size: size, Src: mir.Srcs(mir.None, s.Use(v.Args[2])), Reads: mir.SetOf(rax)}
	in.Addr = s.Address(v.Address(), size)
	s.CopyTo(rax, expected, size)
	s.Emit(in)
	old := s.CopyOf(rax, v.AccessType())
	s.SetResult(v, 0, old)
	s.SetResult(v, 1, s.Def(mir.Int, mir.Inst{Op: set, Size: size, Cond: equal, Src: mir.Srcs(old, expected)}))
}

func (s selector) readModifyWrite(v *ir.Value) mir.Reg {
	in := mir.Inst{Op: xadd, Size: s.SizeOf(v.Type), Src: mir.Srcs(s.Use(v.Args[1]))}
	switch v.Atomic().Operation {
	case "xchg":
		in.Op = xchg
	case "sub":
		in.Src[0] = s.unary(neg, v.Args[1])
	}
	in.Addr = s.Address(v.Address(), in.Size)
	return s.Def(mir.Int, in)
}
