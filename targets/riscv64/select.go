package riscv64

import (
	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

// selector keeps every i32 sign-extended to 64 bits.
type selector struct{ *codegen.Selector }

var binaryOps = [ir.NumOps]mir.Op{
	ir.OpAdd: add, ir.OpSub: sub, ir.OpMul: mul, ir.OpSDiv: div, ir.OpUDiv: divu, ir.OpSRem: rem, ir.OpURem: remu,
	ir.OpShl: sll, ir.OpLShr: srl, ir.OpAShr: sra, ir.OpAnd: and, ir.OpOr: or, ir.OpXor: xor,
	ir.OpFAdd: fadd, ir.OpFSub: fsub, ir.OpFMul: fmul, ir.OpFDiv: fdiv,
}

var intrinsicOps = [ir.NumIntrinsics]mir.Op{
	ir.UMulHigh: mulhu, ir.SMulHigh: mulh,
	ir.Sqrt: fsqrt, ir.FAbs: fsgnjx, ir.CopySign: fsgnj, ir.FMA: fmadd, ir.FMulAdd: fmadd,
}

func selectInstr(shared *codegen.Selector, v *ir.Value) mir.Reg {
	s := selector{shared}
	switch v.Op {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		x, y := codegen.Operands(v)
		return s.binary(binaryOps[v.Op], 8, x, y)
	case ir.OpGEP:
		return s.binary(add, 8, v.Args[0], v.Args[1])
	case ir.OpFNeg:
		return s.Apply(fsgnjn, v.Type, v.Args[0], v.Args[0])
	case ir.OpZExt, ir.OpSExt:
		return s.extend(v)
	case ir.OpTrunc:
		if v.Type == ir.I32 {
			return s.immediate(add, 4, s.Use(v.Args[0]), 0)
		}
	case ir.OpFPExt, ir.OpFPTrunc, ir.OpSIToFP, ir.OpUIToFP, ir.OpFPToSI, ir.OpFPToUI:
		return s.convert(v)
	case ir.OpICmp, ir.OpFCmp:
		return s.materialize(codegen.CompareOf(v))
	case ir.OpSelect:
		cond, x, y := s.test(s.Condition(v.Args[0]))
		return s.Def(codegen.ClassOf(v.Type), mir.Inst{Op: choose, Cond: cond, Src: mir.Srcs(s.Use(v.Args[2]), s.Use(v.Args[1]), x, y)})
	case ir.OpLoad:
		if v.Type == ir.I32 {
			return s.Load(v, mir.LoadSigned)
		}
	case ir.OpCmpXchg, ir.OpAtomicRMW:
		return s.Update(v, update, s.equal)
	case ir.OpBr:
		if codegen.IsTwoWay(v) {
			cond, x, y := s.test(s.Condition(v.Args[0]))
			s.Emit(mir.Inst{Op: branch, Cond: cond, Src: mir.Srcs(x, y)})
			return mir.None
		}
	case ir.OpCall:
		if op := intrinsicOps[v.Intrinsic()]; op == fsgnjx {
			return s.Apply(op, v.Type, v.Args[1], v.Args[1])
		} else if op != 0 {
			return s.Apply(op, v.Type, v.Args[1:]...)
		}
	default:
		if op := binaryOps[v.Op]; op != 0 {
			x, y := codegen.Operands(v)
			return s.binary(op, s.SizeOf(v.Type), x, y)
		}
	}
	return s.Common(v)
}

func (s selector) immediate(op mir.Op, size uint8, x mir.Reg, n int64) mir.Reg {
	return s.Def(mir.Int, mir.Inst{Op: op, Size: size, Src: mir.Srcs(x), Imm: n})
}

func (s selector) registers(op mir.Op, size uint8, x, y mir.Reg) mir.Reg {
	return s.Def(mir.Int, mir.Inst{Op: op, Size: size, Src: mir.Srcs(x, y)})
}

func (s selector) binary(op mir.Op, size uint8, x, y *ir.Value) mir.Reg {
	switch n, isConstant := codegen.Immediate(y); {
	case isConstant && ops[op].Format == shift:
		return s.immediate(op, size, s.Use(x), n&int64(8*size-1))
	case isConstant && ops[op].Format == integerOrImm && codegen.FitsSigned(n, 12):
		return s.immediate(op, size, s.Use(x), n)
	}
	return s.Compute(mir.Inst{Op: op, Size: size}, x.Type, x, y)
}

func (s selector) extend(v *ir.Value) mir.Reg {
	if r, ok := s.ExtendingLoad(v); ok {
		return r
	}
	x, back := v.Args[0], srl
	switch {
	case v.Op == ir.OpSExt && x.Type == ir.I1:
		return s.registers(sub, 8, zero, s.Use(x))
	case x.Type == ir.I1 || v.Op == ir.OpSExt && x.Type == ir.I32:
		return s.Use(x)
	case v.Op == ir.OpSExt:
		back = sra
	}
	spare := int64(64 - x.Type.Bits)
	return s.immediate(back, 8, s.immediate(sll, 8, s.Use(codegen.Untruncated(x)), spare), spare)
}

func (s selector) convert(v *ir.Value) mir.Reg {
	in := mir.Inst{Op: fcvtFromInt, Src: mir.Srcs(s.Use(v.Args[0]))}
	float, other := v.Type, v.Args[0].Type
	if !float.IsFloat() {
		in.Op, float, other = fcvtToInt, other, float
	}
	if in.Size, in.Cond = s.SizeOf(float), uint8(other.Bits/64); other.IsFloat() {
		in.Op = fcvtFloat
	} else if in.Cond *= 2; v.Op == ir.OpUIToFP || v.Op == ir.OpFPToUI {
		in.Cond++
	}
	return s.Def(codegen.ClassOf(v.Type), in)
}

var conditions = [...]uint8{ir.EQ: beq, ir.NE: bne, ir.SLT: blt, ir.SGE: bge, ir.ULT: bltu, ir.UGE: bgeu}

// test gives the operands of a branch that is taken if a condition holds.
func (s selector) test(c codegen.Compare) (cond uint8, x, y mir.Reg) {
	if !c.Pred.IsFloat() {
		c = c.LessFirst()
		return conditions[c.Pred], s.Use(c.X), s.Use(c.Y)
	}
	result, negated := s.compareFloats(c)
	if negated {
		return beq, result, zero
	}
	return bne, result, zero
}

// materialize computes a condition as 0 or 1.
func (s selector) materialize(c codegen.Compare) mir.Reg {
	compare := s.compareInts
	if c.Pred.IsFloat() {
		compare = s.compareFloats
	}
	result, negated := compare(c)
	if negated {
		return s.immediate(xor, 8, result, 1)
	}
	return result
}

func (s selector) equal(x, y mir.Reg, _ uint8) mir.Reg {
	return s.immediate(sltu, 8, s.registers(xor, 8, x, y), 1)
}

func (s selector) compareInts(c codegen.Compare) (result mir.Reg, negated bool) {
	if c.Pred.IsEquality() {
		difference := s.Use(c.X)
		if !c.Y.IsZero() {
			difference = s.binary(xor, 8, c.X, c.Y)
		}
		if c.Pred == ir.EQ {
			return s.immediate(sltu, 8, difference, 1), false
		}
		return s.registers(sltu, 8, zero, difference), false
	}
	c, op := c.LessFirst(), sltu
	if c.Pred.IsSigned() {
		op = slt
	}
	return s.binary(op, 8, c.X, c.Y), c.Pred.Unsigned() == ir.UGE
}

func (s selector) compareFloats(c codegen.Compare) (result mir.Reg, negated bool) {
	if negated = c.Pred >= ir.FUNO; negated {
		c.Pred = c.Pred.Inverse()
	}
	if c.Pred == ir.FOGT || c.Pred == ir.FOGE {
		c = c.Swapped()
	}
	if c.Pred == ir.FORD {
		return s.registers(and, 8, s.Apply(feq, ir.I1, c.X, c.X), s.Apply(feq, ir.I1, c.Y, c.Y)), negated
	}
	return s.Apply([...]mir.Op{ir.FOEQ: feq, ir.FOLT: flt, ir.FOLE: fle}[c.Pred], ir.I1, c.X, c.Y), negated
}
