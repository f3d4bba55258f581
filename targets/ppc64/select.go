package ppc64

import (
	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var maskTestRewrite = stage.Rewrite("test-mask")

// selector leaves any bits above an i32. A float is in its register as a double.
type selector struct{ *codegen.Selector }

// sized is an operation on four bytes, and on eight.
type sized [2]mir.Op

var binaryOps = [ir.NumOps]sized{
	ir.OpAdd: {add, add}, ir.OpMul: {mullw, mulld}, ir.OpSDiv: {divw, divd}, ir.OpUDiv: {divwu, divdu},
	ir.OpShl: {slw, sld}, ir.OpLShr: {srw, srd}, ir.OpAShr: {sraw, srad},
	ir.OpAnd: {and, and}, ir.OpOr: {or, or}, ir.OpXor: {xor, xor},
	ir.OpFAdd: {fadd, fadd}, ir.OpFSub: {fsub, fsub}, ir.OpFMul: {fmul, fmul}, ir.OpFDiv: {fdiv, fdiv},
}

var intrinsicOps = [ir.NumIntrinsics]mir.Op{
	ir.UMulHigh: mulhdu, ir.SMulHigh: mulhd, ir.Ctlz: cntlzd, ir.CtPop: popcntd, ir.FShl: rotld, ir.FShr: rotld,
	ir.Sqrt: fsqrt, ir.FAbs: fabs, ir.CopySign: fcpsgn, ir.FMA: fmadd, ir.FMulAdd: fmadd,
	ir.Floor: frim, ir.Ceil: frip, ir.FTrunc: friz, ir.Round: frin,
}

func selectInstr(shared *codegen.Selector, v *ir.Value) mir.Reg {
	s := selector{shared}
	switch v.Op {
	case ir.OpAdd, ir.OpGEP:
		return s.sum(codegen.Operands(v))
	case ir.OpSub:
		return s.difference(v.Args[0], v.Args[1])
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return s.bitwise(v)
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpMul, ir.OpSDiv, ir.OpUDiv, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv:
		return s.binary(v)
	case ir.OpFNeg:
		return s.apply(fneg, v.Type, v.Args[0])
	case ir.OpZExt, ir.OpSExt:
		return s.extend(v)
	case ir.OpFPExt:
		return s.Use(v.Args[0])
	case ir.OpFPTrunc:
		return s.apply(frsp, v.Type, v.Args[0])
	case ir.OpSIToFP, ir.OpUIToFP:
		return s.toFloat(v)
	case ir.OpFPToSI, ir.OpFPToUI:
		return s.toInt(v)
	case ir.OpICmp, ir.OpFCmp:
		return s.materialize(s.testing(codegen.CompareOf(v)))
	case ir.OpSelect:
		return s.choose(v)
	case ir.OpCmpXchg, ir.OpAtomicRMW:
		return s.Update(v, update, s.equal)
	case ir.OpBr:
		if codegen.IsTwoWay(v) {
			in := s.testing(s.Condition(v.Args[0]))
			in.Op = branch
			s.Emit(in)
			return mir.None
		}
	case ir.OpCall:
		if op := intrinsicOps[v.Intrinsic()]; op != 0 {
			return s.intrinsic(op, v)
		}
	}
	return s.Common(v)
}

func (s selector) pick(ops sized, t *ir.Type) mir.Op { return ops[s.SizeOf(t)/8] }

// apply selects an operation on registers.
func (s selector) apply(op mir.Op, result *ir.Type, args ...*ir.Value) mir.Reg {
	return s.Compute(mir.Inst{Op: op, Size: s.SizeOf(result)}, result, args...)
}

func (s selector) intrinsic(op mir.Op, v *ir.Value) mir.Reg {
	args := v.CallArgs()
	switch op {
	case cntlzd:
		return s.apply(s.pick(sized{cntlzw, cntlzd}, v.Type), v.Type, args[0])
	case popcntd:
		op = s.pick(sized{popcntw, popcntd}, v.Type)
	case rotld:
		return s.rotate(args[0], args[2], v.Intrinsic() == ir.FShr)
	case fcpsgn:
		return s.apply(op, v.Type, args[1], args[0])
	}
	return s.apply(op, v.Type, args...)
}

func (s selector) toFloat(v *ir.Value) mir.Reg {
	x, move, convert := v.Args[0], sized{mtvsrwa, mtvsrd}, fcfid
	if v.Op == ir.OpUIToFP {
		move, convert = sized{mtvsrwz, mtvsrd}, fcfidu
	}
	moved := s.apply(s.pick(move, x.Type), ir.Double, x)
	return s.Def(mir.Float, mir.Inst{Op: convert, Size: s.SizeOf(v.Type), Src: mir.Srcs(moved)})
}

func (s selector) toInt(v *ir.Value) mir.Reg {
	convert := sized{fctiwz, fctidz}
	if v.Op == ir.OpFPToUI {
		convert = sized{fctiwuz, fctiduz}
	}
	return s.immediate(mfvsrd, s.apply(s.pick(convert, v.Type), ir.Double, v.Args[0]), 0)
}

// testing is an instruction with a condition, and as yet no operation.
func (s selector) testing(c codegen.Compare) mir.Inst {
	in := mir.Inst{Size: s.SizeOf(c.X.Type), Cond: uint8(c.Pred)}
	if s.IsMaskTest(c) && c.X.Args[1].Op == ir.OpInt && c.X.Args[1].Bits>>16 == 0 && s.Allows(maskTestRewrite) {
		in.Size, in.Src[2], in.Imm = testsMask, s.Use(c.X.Args[0]), int64(c.X.Args[1].Bits)
		return in
	}
	in.Src[2] = s.Use(c.X)
	if n, ok := codegen.Immediate(c.Y); ok && fitsCompare(c.Pred, n) {
		in.Imm = n
	} else {
		in.Src[3] = s.Use(c.Y)
	}
	return in
}

// isLogical reports whether integers are compared with cmpl, whose immediate is unsigned.
func isLogical(p ir.Pred, n int64) bool { return p.IsUnsigned() || p.IsEquality() && n >= 1<<15 }

func fitsCompare(p ir.Pred, n int64) bool {
	if isLogical(p, n) {
		return uint64(n) < 1<<16
	}
	return codegen.FitsSigned(n, 16)
}

// materialize computes the condition of an instruction as 0 or 1.
func (s selector) materialize(in mir.Inst) mir.Reg {
	in.Op, in.Src[1] = chooseInt, s.Int(1, 8)
	return s.Def(mir.Int, in)
}

func (s selector) equal(x, y mir.Reg, size uint8) mir.Reg {
	return s.materialize(mir.Inst{Size: size, Cond: uint8(ir.EQ), Src: mir.Srcs(mir.None, mir.None, x, y)})
}

func (s selector) choose(v *ir.Value) mir.Reg {
	in := s.testing(s.Condition(v.Args[0]))
	if in.Op = chooseInt; v.Type.IsFloat() {
		in.Op = chooseFloat
	}
	for i, arm := range [...]*ir.Value{v.Args[2], v.Args[1]} {
		if in.Op == chooseFloat || !arm.IsZero() {
			in.Src[i] = s.Use(arm)
		}
	}
	return s.Def(codegen.ClassOf(v.Type), in)
}
