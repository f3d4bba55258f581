package aarch64

import (
	"slices"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var roundsTwicePlant = stage.Plant("half-rounds-twice", "rounds a double to half by way of float")

// selector leaves junk above an i32, except where codegen.IsZeroExtended says otherwise.
type selector struct{ *codegen.Selector }

// plainOps and intrinsicOps take all their operands in registers.
var (
	plainOps = [ir.NumOps]mir.Op{
		ir.OpUDiv: udiv, ir.OpSDiv: sdiv,
		ir.OpFAdd: fadd, ir.OpFSub: fsub, ir.OpFMul: fmul, ir.OpFDiv: fdiv, ir.OpFNeg: fneg,
		ir.OpFPExt: fcvt, ir.OpSIToFP: scvtf, ir.OpUIToFP: ucvtf, ir.OpFPToSI: fcvtzs, ir.OpFPToUI: fcvtzu,
	}
	intrinsicOps = [ir.NumIntrinsics]mir.Op{
		ir.UMulHigh: umulh, ir.SMulHigh: smulh, ir.BSwap: rev, ir.BitReverse: rbit, ir.Ctlz: clz,
		ir.FAbs: fabs, ir.Sqrt: fsqrt, ir.FMA: fmadd, ir.FMulAdd: fmadd,
		ir.Minimum: fmin, ir.Maximum: fmax, ir.MinNum: fminnm, ir.MaxNum: fmaxnm,
		ir.RoundEven: frintn, ir.Ceil: frintp, ir.Floor: frintm, ir.FTrunc: frintz,
		ir.Round: frinta, ir.Rint: frintx, ir.NearbyInt: frinti,
		ir.FPToSISat: fcvtzs, ir.FPToUISat: fcvtzu, ir.LRound: fcvtas, ir.LLRound: fcvtas,
	}
)

func selectInstr(shared *codegen.Selector, v *ir.Value) mir.Reg {
	s := selector{shared}
	if v.Type.IsVector() {
		return s.vector(v)
	}
	switch v.Op {
	case ir.OpAdd, ir.OpGEP:
		return s.sum(add, v.Args[0], v.Args[1])
	case ir.OpSub:
		return s.sum(sub, v.Args[0], v.Args[1])
	case ir.OpMul:
		return s.multiply(v)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return s.logic(v)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return s.shift(v)
	case ir.OpZExt, ir.OpSExt:
		return s.extend(v)
	case ir.OpFPTrunc:
		return s.narrowFloat(v)
	case ir.OpICmp, ir.OpFCmp:
		return s.flag(csinc, 4, codegen.CompareOf(v))
	case ir.OpSelect:
		return s.choose(v)
	case ir.OpExtractElement:
		return s.extract(v)
	case ir.OpLoad, ir.OpStore, ir.OpCmpXchg, ir.OpAtomicRMW:
		return s.memory(v)
	case ir.OpCall:
		return s.intrinsic(v)
	}
	switch op := plainOps[v.Op]; {
	case op != 0:
		return s.apply(op, v.Type, v.Args...)
	case codegen.IsTwoWay(v):
		s.branch(s.Condition(v.Args[0]))
		return mir.None
	}
	return s.Common(v)
}

// apply selects an operation on scalars in registers.
func (s selector) apply(op mir.Op, result *ir.Type, args ...*ir.Value) mir.Reg {
	return s.Compute(mir.Inst{Op: op, Size: s.SizeOf(result), Cond: s.SizeOf(args[0].Type)}, result, args...)
}

// integer emits an operation whose result is in an integer register.
func (s selector) integer(op mir.Op, size uint8, imm int64, src ...mir.Reg) mir.Reg {
	return s.Def(mir.Int, mir.Inst{Op: op, Size: size, Imm: imm, Src: mir.Srcs(src...)})
}

// orZero is a value's register, for a field in which register 31 is zr.
func (s selector) orZero(v *ir.Value) mir.Reg {
	if v.IsZero() && codegen.ClassOf(v.Type) == mir.Int {
		return zr
	}
	return s.Use(v)
}

func (s selector) narrowFloat(v *ir.Value) mir.Reg {
	x := v.Args[0]
	if v.Type == ir.Half && x.Type == ir.Double && s.Planted(roundsTwicePlant) {
		return s.Def(mir.Float, mir.Inst{Op: fcvt, Size: 2, Cond: 4, Src: mir.Srcs(s.apply(fcvt, ir.Float, x))})
	}
	return s.apply(fcvt, v.Type, x)
}

func (s selector) intrinsic(v *ir.Value) mir.Reg {
	switch id, args := v.Intrinsic(), v.Args[1:]; id {
	case ir.Ctlz:
		return s.apply(clz, v.Type, args[0])
	case ir.Cttz:
		return s.integer(clz, s.SizeOf(v.Type), 0, s.apply(rbit, v.Type, args[0]))
	case ir.CtPop:
		bytes := s.Def(mir.Vector, mir.Inst{Op: mir.Copy, Size: s.SizeOf(v.Type), Src: mir.Srcs(s.Use(args[0]))})
		return s.CopyOf(s.lanewise(addv, 1, s.lanewise(cnt, 1, bytes)), ir.I32)
	case ir.Abs:
		x, size := s.Use(args[0]), s.SizeOf(v.Type)
		return s.Def(mir.Int, mir.Inst{Op: csneg, Size: size, Cond: ge | size/8*on64Bits, Src: mir.Srcs(x, x, x)})
	case ir.FShl, ir.FShr:
		return s.funnel(id, args[0], args[1], args[2])
	case ir.AArch64Hint:
		if args[0].Op != ir.OpInt || args[0].Bits >= 1<<7 {
			s.Refuse("a hint that is not a constant below 128")
		}
		s.Emit(mir.Inst{Op: hint, Imm: args[0].Int64()})
		return mir.None
	default:
		if op := intrinsicOps[id]; op != 0 {
			return s.apply(op, v.Type, args...)
		}
	}
	return s.Common(v)
}

// isOrdered reports whether a load or a store needs more than a plain access.
func isOrdered(v *ir.Value) bool {
	atomic := v.Atomic()
	return atomic != nil && atomic.Ordering != "unordered" && atomic.Ordering != "monotonic"
}

func (s selector) memory(v *ir.Value) mir.Reg {
	t := v.AccessType()
	in := mir.Inst{Op: mir.Store, Size: s.SizeOf(t)}
	switch {
	case v.Op == ir.OpCmpXchg:
		expected := s.Use(v.Args[1])
		old := s.integer(exchange, in.Size, 0, s.Use(v.Args[0]), expected, s.Use(v.Args[2]))
		s.SetResult(v, 0, old)
		s.SetResult(v, 1, s.Def(mir.Int, mir.Inst{Op: csinc, Size: 4, Cond: ne | in.Size/8*on64Bits, Src: mir.Srcs(zr, zr, old, expected)}))
	case v.Op == ir.OpAtomicRMW:
		in.Op, in.Cond = modify, uint8(slices.Index(atomicOperations, v.Atomic().Operation))
		in.Src = mir.Srcs(s.Use(v.Args[0]), s.Use(v.Args[1]))
		return s.Def(mir.Int, in)
	case isOrdered(v) && v.Op == ir.OpLoad:
		return s.CopyOf(s.integer(ldar, in.Size, 0, s.Use(v.Args[0])), t)
	case isOrdered(v):
		bits := s.Def(mir.Int, mir.Inst{Op: mir.Copy, Size: in.Size, Src: mir.Srcs(s.Use(v.Args[0]))})
		s.Emit(mir.Inst{Op: stlr, Size: in.Size, Src: mir.Srcs(s.Use(v.Args[1]), bits)})
	case v.Op == ir.OpStore && in.Size <= 8 && codegen.Untruncated(v.Args[0]).IsZero():
		in.Src[0], in.Addr = zr, s.Address(v.Args[1], in.Size)
		s.Emit(in)
	default:
		return s.Common(v)
	}
	return mir.None
}
