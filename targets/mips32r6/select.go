package mips32r6

import (
	"math/bits"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	scaledSumRewrite  = stage.Rewrite("scaled-sum")
	extractionRewrite = stage.Rewrite("extract-field")
)

type selector struct{ *codegen.Selector }

var binaryOps = [ir.NumOps]mir.Op{
	ir.OpAdd: addu, ir.OpSub: subu, ir.OpMul: mul, ir.OpSDiv: div, ir.OpUDiv: divu, ir.OpSRem: mod, ir.OpURem: modu,
	ir.OpShl: sllv, ir.OpLShr: srlv, ir.OpAShr: srav, ir.OpAnd: and, ir.OpOr: or, ir.OpXor: xor,
	ir.OpFAdd: fadd, ir.OpFSub: fsub, ir.OpFMul: fmul, ir.OpFDiv: fdiv,
}

var withImmediate = [numOps]mir.Op{
	addu: addiu, slt: slti, sltu: sltiu, and: andi, or: ori, xor: xori, sllv: sll, srlv: srl, srav: sra, rotrv: rotr,
}

var intrinsicOps = [ir.NumIntrinsics]mir.Op{
	ir.UMulHigh: muhu, ir.SMulHigh: muh, ir.Ctlz: clz, ir.BSwap: wsbh, ir.BitReverse: bitswap, ir.FShl: rotrv, ir.FShr: rotrv,
	ir.Sqrt: fsqrt, ir.FAbs: fabs, ir.FMA: fmaddf, ir.FMulAdd: fmaddf, ir.MinNum: fmin, ir.MaxNum: fmax, ir.Rint: frint,
}

func selectInstr(shared *codegen.Selector, v *ir.Value) mir.Reg {
	s := selector{shared}
	switch v.Op {
	case ir.OpAdd, ir.OpGEP:
		return s.sum(codegen.Operands(v))
	case ir.OpFNeg:
		return s.Apply(fneg, v.Type, v.Args[0])
	case ir.OpZExt, ir.OpSExt:
		return s.extend(v)
	case ir.OpFPExt, ir.OpFPTrunc, ir.OpSIToFP, ir.OpFPToSI:
		return s.convert(v)
	case ir.OpICmp, ir.OpFCmp:
		return s.materialize(codegen.CompareOf(v))
	case ir.OpSelect:
		return s.choose(v)
	case ir.OpCmpXchg, ir.OpAtomicRMW:
		return s.Update(v, update, s.equal)
	case ir.OpBr:
		if codegen.IsTwoWay(v) {
			s.branch(s.Condition(v.Args[0]))
			return mir.None
		}
	case ir.OpCall:
		if op := intrinsicOps[v.Intrinsic()]; op != 0 {
			return s.intrinsic(op, v)
		}
	default:
		if op := binaryOps[v.Op]; op != 0 {
			return s.arithmetic(op, v)
		}
	}
	return s.Common(v)
}

func (s selector) immediate(op mir.Op, x mir.Reg, n int64) mir.Reg {
	return s.Def(mir.Int, mir.Inst{Op: op, Src: mir.Srcs(x), Imm: n})
}

func (s selector) registers(op mir.Op, x, y mir.Reg) mir.Reg {
	return s.Def(mir.Int, mir.Inst{Op: op, Src: mir.Srcs(x, y)})
}

func (s selector) binary(op mir.Op, x, y *ir.Value) mir.Reg {
	if n, isConstant := codegen.Immediate(y); isConstant {
		switch short := withImmediate[op]; {
		case ops[short].Format == constantShift:
			return s.immediate(short, s.Use(x), n&31)
		case ops[short].Format == signed && codegen.FitsSigned(n, 16), ops[short].Format == unsigned && uint64(n) < 1<<16:
			return s.immediate(short, s.Use(x), n)
		}
	}
	if ops[op].Format == shift {
		return s.registers(op, s.Use(x), s.ShiftAmount(y))
	}
	return s.Apply(op, x.Type, x, y)
}

func (s selector) arithmetic(op mir.Op, v *ir.Value) mir.Reg {
	x, y := codegen.Operands(v)
	switch {
	case codegen.IsNot(v):
		return s.registers(nor, s.Use(v.Args[0]), zero)
	case op == and && y.Op == ir.OpInt && y.Bits != 0 && y.Bits&(y.Bits+1) == 0:
		width := bits.Len64(y.Bits)
		in := mir.Inst{Op: ext, Cond: uint8(width)}
		if s.IsPart(x, ir.OpLShr) && x.Args[1].Op == ir.OpInt && x.Args[1].Bits <= uint64(32-width) && s.Allows(extractionRewrite) {
			x, in.Imm = x.Args[0], int64(x.Args[1].Bits)
		}
		in.Src[0] = s.Use(x)
		return s.Def(mir.Int, in)
	}
	return s.binary(op, x, y)
}

func (s selector) sum(x, y *ir.Value) mir.Reg {
	for range 2 {
		if y.Op == ir.OpZExt && s.countsWithMask(y.Args[0]) {
			return s.addIf(y.Args[0], s.Use(x))
		}
		if s.IsPart(y, ir.OpShl) && y.Args[1].Op == ir.OpInt && y.Args[1].Bits-1 < 4 && s.Allows(scaledSumRewrite) {
			return s.Def(mir.Int, mir.Inst{Op: lsa, Src: mir.Srcs(s.Use(y.Args[0]), s.Use(x)), Imm: y.Args[1].Int64()})
		}
		x, y = y, x
	}
	return s.binary(addu, x, y)
}

func (s selector) intrinsic(op mir.Op, v *ir.Value) mir.Reg {
	args := v.CallArgs()
	switch op {
	case clz:
		args = args[:1]
	case fmaddf:
		return s.Apply(op, v.Type, args[2], args[0], args[1])
	case wsbh:
		return s.swapBytes(s.Use(args[0]))
	case bitswap:
		return s.swapBytes(s.Apply(op, v.Type, args[0]))
	case rotrv:
		switch x, amount := args[0], args[2]; {
		case v.Intrinsic() == ir.FShr:
			return s.binary(op, x, amount)
		case amount.Op == ir.OpInt:
			return s.immediate(rotr, s.Use(x), -amount.Int64()&31)
		default:
			return s.registers(op, s.Use(x), s.registers(subu, zero, s.Use(amount)))
		}
	}
	return s.Apply(op, v.Type, args...)
}

func (s selector) swapBytes(x mir.Reg) mir.Reg {
	return s.immediate(rotr, s.registers(wsbh, x, mir.None), 16)
}

func (s selector) extend(v *ir.Value) mir.Reg {
	if r, ok := s.ExtendingLoad(v); ok {
		return r
	}
	switch x := v.Args[0]; {
	case v.Op == ir.OpZExt:
		return s.Use(x)
	case x.Op == ir.OpFCmp && s.IsNearby(x) && s.Allows(maskRewrite):
		return s.signsOf(x)
	case x.Type == ir.I1:
		return s.registers(subu, zero, s.Use(x))
	case x.Type == ir.I8:
		return s.Apply(seb, v.Type, codegen.Untruncated(x))
	default:
		return s.Apply(seh, v.Type, codegen.Untruncated(x))
	}
}

func (s selector) convert(v *ir.Value) mir.Reg {
	x := v.Args[0]
	switch v.Op {
	case ir.OpFPExt:
		return s.Apply(doubleOfSingle, v.Type, x)
	case ir.OpFPTrunc:
		return s.Apply(singleOfDouble, v.Type, x)
	case ir.OpFPToSI:
		return s.CopyOf(s.Apply(truncToWord, ir.Float, x), v.Type)
	}
	in := mir.Inst{Op: singleOfWord, Src: mir.Srcs(s.CopyOf(s.Use(x), ir.Float))}
	if v.Type == ir.Double {
		in.Op = doubleOfWord
	}
	return s.Def(mir.Float, in)
}
