package aarch64

import (
	"misfold/compiler/codegen"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var laneMoveRewrite = stage.Rewrite("lane-to-lane")

// These take all their operands in registers.
var (
	vectorOps = [ir.NumOps]mir.Op{
		ir.OpAdd: vadd, ir.OpSub: vsub, ir.OpMul: vmul, ir.OpAnd: vand, ir.OpOr: vorr, ir.OpXor: veor,
		ir.OpFAdd: vfadd, ir.OpFSub: vfsub, ir.OpFMul: vfmul, ir.OpFDiv: vfdiv, ir.OpFNeg: vfneg,
		ir.OpSIToFP: vscvtf, ir.OpUIToFP: vucvtf, ir.OpFPToSI: vfcvtzs, ir.OpFPToUI: vfcvtzu,
	}
	vectorIntrinsics = [ir.NumIntrinsics]mir.Op{
		ir.SMin: smin, ir.SMax: smax, ir.UMin: umin, ir.UMax: umax, ir.Abs: vabs, ir.Ctlz: vclz,
		ir.SAddSat: sqadd, ir.UAddSat: uqadd, ir.SSubSat: sqsub, ir.USubSat: uqsub,
		ir.FAbs: vfabs, ir.Sqrt: vfsqrt, ir.Minimum: vfmin, ir.Maximum: vfmax, ir.MinNum: vfminnm, ir.MaxNum: vfmaxnm,
		ir.RoundEven: vfrintn, ir.Ceil: vfrintp, ir.Floor: vfrintm, ir.FTrunc: vfrintz,
		ir.Round: vfrinta, ir.Rint: vfrintx, ir.NearbyInt: vfrinti, ir.FPToSISat: vfcvtzs, ir.FPToUISat: vfcvtzu,
	}
	vectorCompares = [ir.SLE + 1]mir.Op{
		ir.EQ: cmeq, ir.SGT: cmgt, ir.SGE: cmge, ir.UGT: cmhi, ir.UGE: cmhs, ir.FOEQ: fcmeq, ir.FOGT: fcmgt, ir.FOGE: fcmge,
	}
)

func selectsVector(o legalize.Operation) bool {
	isNarrow := o.Type.Elem.Bits < 64
	switch o.Op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpSelect, ir.OpZExt, ir.OpSExt:
		return true
	case ir.OpMul:
		return isNarrow
	case ir.OpICmp, ir.OpFCmp:
		return vectorCompares[o.Pred] != 0
	case ir.OpCall:
		switch o.Intrinsic {
		case ir.FMA, ir.FMulAdd, ir.CtPop, ir.BSwap, ir.BitReverse:
			return true
		case ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.Ctlz, ir.Cttz, ir.SMulHigh, ir.UMulHigh:
			return isNarrow
		}
		return vectorIntrinsics[o.Intrinsic] != 0
	}
	return vectorOps[o.Op] != 0
}

func laneSize(t *ir.Type) uint8 { return uint8(t.Elem.Bits / 8) }

// lanewise emits an operation on vectors with lanes of size bytes.
func (s selector) lanewise(op mir.Op, size uint8, src ...mir.Reg) mir.Reg {
	return s.Def(mir.Vector, mir.Inst{Op: op, Size: size, Src: mir.Srcs(src...)})
}

// onVectors selects an operation on the vectors among some operands.
func (s selector) onVectors(op mir.Op, args ...*ir.Value) mir.Reg {
	in := mir.Inst{Op: op, Size: laneSize(args[0].Type)}
	for i, arg := range args {
		if arg.Type.IsVector() {
			in.Src[i] = s.Use(arg)
		}
	}
	return s.Def(mir.Vector, in)
}

func (s selector) vector(v *ir.Value) mir.Reg {
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpAnd, ir.OpXor:
		return s.combinedVector(v)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return s.shiftVector(v)
	case ir.OpZExt, ir.OpSExt:
		return s.extendVector(v)
	case ir.OpSelect:
		if cond := v.Args[0]; cond.Type.IsVector() {
			return s.onVectors(bsl, cond.Args[0], v.Args[1], v.Args[2])
		}
		return s.choose(v)
	case ir.OpInsertElement:
		return s.insert(v)
	case ir.OpShuffleVector:
		return s.shuffle(v)
	case ir.OpCall:
		return s.vectorIntrinsic(v)
	}
	if op := vectorOps[v.Op]; op != 0 {
		return s.onVectors(op, v.Args...)
	}
	return s.Common(v)
}

// combinedVector selects the operations that may absorb an operand.
func (s selector) combinedVector(v *ir.Value) mir.Reg {
	x, y := codegen.Operands(v)
	if v.Op == ir.OpAdd && s.IsPart(x, ir.OpMul) || v.Op == ir.OpAnd && s.isNot(x) {
		x, y = y, x
	}
	switch {
	case v.Op == ir.OpSub && x.IsZero():
		return s.onVectors(vneg, y)
	case v.Op == ir.OpXor && isAllOnes(y):
		return s.onVectors(vnot, x)
	case v.Op == ir.OpAnd && s.isNot(y) && s.Allows(invertRewrite):
		return s.onVectors(vbic, x, y.Args[0])
	case v.Op <= ir.OpSub && s.IsPart(y, ir.OpMul) && s.Allows(multiplyAddRewrite):
		return s.onVectors(vmla+mir.Op(v.Op-ir.OpAdd), x, y.Args[0], y.Args[1])
	}
	return s.onVectors(vectorOps[v.Op], x, y)
}

func (s selector) shiftVector(v *ir.Value) mir.Reg {
	x, size, kind := s.Use(v.Args[0]), laneSize(v.Type), v.Op-ir.OpShl
	if each := v.Args[1].Uniform(); each != nil {
		amount := int64(each.Bits & uint64(8*size-1))
		if amount == 0 {
			return x
		}
		return s.Def(mir.Vector, mir.Inst{Op: [...]mir.Op{shl, ushr, sshr}[kind], Size: size, Imm: amount, Src: mir.Srcs(x)})
	}
	amounts := s.Use(v.Args[1])
	if v.Op != ir.OpShl {
		amounts = s.lanewise(vneg, size, amounts)
	}
	return s.lanewise([...]mir.Op{ushl, ushl, sshl}[kind], size, x, amounts)
}

// extendVector selects a compare that makes a mask, or the widening of half of the lanes.
func (s selector) extendVector(v *ir.Value) mir.Reg {
	x := v.Args[0]
	if x.Op != ir.OpShuffleVector {
		return s.onVectors(vectorCompares[x.Pred], x.Args...)
	}
	op, whole := sshll, x.Args[0]
	if v.Op == ir.OpZExt {
		op = ushll
	}
	if whole.Op == ir.OpShuffleVector && movesHighHalf(whole.Indices()) && s.Allows(laneMoveRewrite) {
		op, whole = op+sshll2-sshll, whole.Args[0]
	}
	return s.onVectors(op, whole)
}

func (s selector) vectorIntrinsic(v *ir.Value) mir.Reg {
	id, args, size := v.Intrinsic(), v.Args[1:], laneSize(v.Type)
	switch id {
	case ir.FMA, ir.FMulAdd:
		return s.onVectors(fmla, args[2], args[0], args[1])
	case ir.SMulHigh:
		return s.lanewise(uzp2, size, s.onVectors(smull, args...), s.onVectors(smull2, args...))
	case ir.UMulHigh:
		return s.lanewise(uzp2, size, s.onVectors(umull, args...), s.onVectors(umull2, args...))
	case ir.BSwap:
		return s.reverseBytes(s.Use(args[0]), size)
	case ir.BitReverse:
		return s.reverseBytes(s.onVectors(vrbit, args[0]), size)
	case ir.Cttz:
		return s.lanewise(vclz, size, s.reverseBytes(s.onVectors(vrbit, args[0]), size))
	case ir.CtPop:
		counts := s.onVectors(cnt, args[0])
		for summed := uint8(1); summed < size; summed *= 2 {
			counts = s.lanewise(uaddlp, summed, counts)
		}
		return counts
	}
	if op := vectorIntrinsics[id]; op != 0 {
		return s.onVectors(op, args...)
	}
	return s.Common(v)
}

func (s selector) reverseBytes(r mir.Reg, size uint8) mir.Reg {
	if size == 1 {
		return r
	}
	return s.lanewise(rev16+mir.Op(log2(size)-1), 1, r)
}

func (s selector) extract(v *ir.Value) mir.Reg {
	in := mir.Inst{Op: umov, Size: s.SizeOf(v.Type), Cond: uint8(v.Args[1].Bits), Src: mir.Srcs(s.Use(v.Args[0]))}
	if v.Type.IsFloat() {
		if in.Op = laneOf; in.Cond == 0 {
			in.Op = mir.Copy
		}
	}
	return s.Def(codegen.ClassOf(v.Type), in)
}

func (s selector) insert(v *ir.Value) mir.Reg {
	into, x := v.Args[0], v.Args[1]
	in := mir.Inst{Op: insInt, Size: laneSize(v.Type), Cond: uint8(v.Args[2].Bits)}
	switch {
	case x.Op == ir.OpExtractElement && s.IsNearby(x) && s.Allows(laneMoveRewrite):
		in.Op, in.Imm, x = insLane, x.Args[1].Int64(), x.Args[0]
	case x.Type.IsFloat():
		in.Op = insLane
	}
	in.Src = mir.Srcs(s.Use(into), s.orZero(x))
	return s.Def(mir.Vector, in)
}
