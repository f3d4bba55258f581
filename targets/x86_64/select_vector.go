package x86_64

import (
	"math/bits"
	"slices"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	oneMultiplierRewrite = stage.Rewrite("one-multiplier-for-all-lanes")
	narrowVectorRewrite  = stage.Rewrite("narrow-vector-access")

	divisionLanesPlant = stage.Plant("vector-division-lanes", "a vector division by a constant multiplies the wrong lanes")
)

// family gives an operation for lanes of 1, 2, 4 and 8 bytes, or zero.
type family [4]mir.Op

func (f family) of(t *ir.Type) mir.Op { return f[bits.TrailingZeros(uint(t.Elem.Bits/8))] }

var vectorFamilies = [ir.NumOps]family{
	ir.OpAdd: {paddb, paddw, paddd, paddq}, ir.OpSub: {psubb, psubw, psubd, psubq}, ir.OpMul: {0, pmullw, pmulld},
	ir.OpAnd: {pand, pand, pand, pand}, ir.OpOr: {por, por, por, por}, ir.OpXor: {pxor, pxor, pxor, pxor},
	ir.OpShl: {psllw, psllw, pslld, psllq}, ir.OpLShr: {psrlw, psrlw, psrld, psrlq}, ir.OpAShr: {psrlw, psraw, psrad},
	ir.OpFAdd: {2: addps, addpd}, ir.OpFSub: {2: subps, subpd}, ir.OpFMul: {2: mulps, mulpd}, ir.OpFDiv: {2: divps, divpd},
	ir.OpSExt: {1: pmovsxbw, pmovsxwd, pmovsxdq}, ir.OpZExt: {1: pmovzxbw, pmovzxwd, pmovzxdq},
	ir.OpSIToFP: {2: cvtdq2ps}, ir.OpFPToSI: {2: cvttps2dq},
}

var rounding = family{2: roundps, roundpd}

var intrinsicFamilies = [ir.NumIntrinsics]family{
	ir.SMin: {pminsb, pminsw, pminsd}, ir.SMax: {pmaxsb, pmaxsw, pmaxsd},
	ir.UMin: {pminub, pminuw, pminud}, ir.UMax: {pmaxub, pmaxuw, pmaxud}, ir.Abs: {pabsb, pabsw, pabsd},
	ir.SAddSat: {paddsb, paddsw}, ir.UAddSat: {paddusb, paddusw}, ir.SSubSat: {psubsb, psubsw}, ir.USubSat: {psubusb, psubusw},
	ir.SMulHigh: {pmullw, pmulhw, pmuldq}, ir.UMulHigh: {pmullw, pmulhuw, pmuludq},
	ir.Sqrt:  {2: sqrtps, sqrtpd},
	ir.Floor: rounding, ir.Ceil: rounding, ir.FTrunc: rounding, ir.Rint: rounding, ir.NearbyInt: rounding, ir.RoundEven: rounding,
}

func selectsVector(o legalize.Operation) bool {
	switch {
	case o.Op == ir.OpICmp:
		return o.Pred == ir.EQ || o.Pred == ir.SGT
	case o.Op == ir.OpFCmp:
		return slices.Contains(maskPredicates, o.Pred)
	case o.Op == ir.OpCall:
		return intrinsicFamilies[o.Intrinsic].of(o.Type) != 0
	case o.Op == ir.OpSelect || o.Op == ir.OpMul && o.Type.Elem == ir.I8:
		return true
	}
	return vectorFamilies[o.Op].of(o.Type) != 0 && (o.Uniform || !o.Op.IsShift())
}

// vector selects an instruction whose result is a vector, or gives None for one that is selected as any other.
func (s selector) vector(v *ir.Value) mir.Reg {
	switch op := vectorFamilies[v.Op].of(v.Type); {
	case v.Op == ir.OpShuffleVector:
		return s.shuffle(v)
	case v.Op == ir.OpInsertElement:
		return s.insert(v.Args[0], v.Args[1], int64(v.Args[2].Bits))
	case v.Op == ir.OpSelect && v.Args[0].Type.IsVector():
		src := mir.Srcs(s.Use(v.Args[2]), s.Use(v.Args[1]), s.CopyTo(xmm0, s.Use(v.Args[0].Args[0]), 16))
		return s.Def(mir.Vector, mir.Inst{Op: pblendvb, Size: 16, Src: src})
	case v.Op == ir.OpCall && intrinsicFamilies[v.Intrinsic()].of(v.Type) != 0:
		return s.vectorIntrinsic(v.Intrinsic(), v.Args[1:])
	case v.Op == ir.OpSExt && v.Args[0].Type.Elem == ir.I1:
		return s.vectorCompare(v.Args[0])
	case v.Op == ir.OpMul && v.Type.Elem == ir.I8:
		return s.multiplyByteLanes(s.Use(v.Args[0]), s.Use(v.Args[1]))
	case op == 0:
		return mir.None
	case v.Op == ir.OpSExt || v.Op == ir.OpZExt:
		return s.from(op, s.Use(v.Args[0].Args[0]), 0)
	case v.Op.IsCast():
		return s.from(op, s.Use(v.Args[0]), 0)
	case v.Op.IsShift():
		return s.vectorShift(op, v)
	default:
		x, y := codegen.Operands(v)
		return s.binary(op, x, y)
	}
}

// apply emits a two-address operation on vector registers.
func (s selector) apply(op mir.Op, x, y mir.Reg, imm int64) mir.Reg {
	return s.Def(mir.Vector, mir.Inst{Op: op, Size: 16, Src: mir.Srcs(x, y), Imm: imm})
}

// from emits an operation that reads one vector.
func (s selector) from(op mir.Op, x mir.Reg, imm int64) mir.Reg { return s.apply(op, mir.None, x, imm) }

func (s selector) shifted(op mir.Op, x mir.Reg, amount int64) mir.Reg {
	return s.apply(op, x, mir.None, amount)
}

var bytesType, wordsType = ir.Vector(16, ir.I8), ir.Vector(8, ir.I16)

func (s selector) splat(t *ir.Type, lane uint64) mir.Reg { return s.Use(ir.ConstBits(t, lane)) }

func (s selector) vectorIntrinsic(id ir.Intrinsic, args []*ir.Value) mir.Reg {
	op, lane := intrinsicFamilies[id].of(args[0].Type), args[0].Type.Elem
	switch isProduct := id == ir.SMulHigh || id == ir.UMulHigh; {
	case isProduct && lane == ir.I8:
		return s.highBytes(id == ir.SMulHigh, s.Use(args[0]), s.Use(args[1]))
	case isProduct && lane == ir.I32:
		return s.highDwords(op, args[0], args[1])
	case ops[op].Traits.Has(mir.Tied):
		return s.binary(op, args[0], args[1])
	}
	return s.from(op, s.Use(args[0]), int64(roundingModes[id]))
}

func (s selector) vectorCompare(v *ir.Value) mir.Reg {
	ops, imm := family{pcmpeqb, pcmpeqw, pcmpeqd, pcmpeqq}, 0
	if v.Pred == ir.SGT {
		ops = family{pcmpgtb, pcmpgtw, pcmpgtd, pcmpgtq}
	} else if v.Pred.IsFloat() {
		ops, imm = family{2: cmpps, cmppd}, slices.Index(maskPredicates, v.Pred)
	}
	return s.apply(ops.of(v.Args[0].Type), s.Use(v.Args[0]), s.Use(v.Args[1]), int64(imm))
}

// vectorShift shifts bytes as words, and then clears what crossed from a neighbour.
func (s selector) vectorShift(op mir.Op, v *ir.Value) mir.Reg {
	amount := v.Args[1].Element(0).Bits % uint64(v.Type.Elem.Bits)
	result := s.shifted(op, s.Use(v.Args[0]), int64(amount))
	switch {
	case v.Type.Elem != ir.I8:
		return result
	case v.Op == ir.OpShl:
		return s.apply(pand, result, s.splat(bytesType, 0xff<<amount), 0)
	}
	if result = s.apply(pand, result, s.splat(bytesType, 0xff>>amount), 0); v.Op == ir.OpLShr {
		return result
	}
	sign := s.splat(bytesType, 0x80>>amount)
	return s.apply(psubb, s.apply(pxor, result, sign, 0), sign, 0)
}

// multiplyByteLanes multiplies the even bytes and the odd ones as words.
func (s selector) multiplyByteLanes(x, y mir.Reg) mir.Reg {
	even := s.apply(pand, s.apply(pmullw, x, y, 0), s.splat(wordsType, 0x00ff), 0)
	odd := s.apply(pmullw, s.shifted(psrlw, x, 8), s.apply(pand, y, s.splat(wordsType, 0xff00), 0), 0)
	return s.apply(por, even, odd, 0)
}

func (s selector) highBytes(signed bool, x, y mir.Reg) mir.Reg {
	down := psrlw
	if signed {
		down = psraw
	}
	product := func(x, y mir.Reg) mir.Reg { return s.apply(pmullw, s.shifted(down, x, 8), s.shifted(down, y, 8), 0) }
	even := s.shifted(psrlw, product(s.shifted(psllw, x, 8), s.shifted(psllw, y, 8)), 8)
	return s.apply(por, even, s.apply(pand, product(x, y), s.splat(wordsType, 0xff00), 0), 0)
}

// highDwords multiplies the even lanes into 64 bits, then the odd ones, and gathers the upper halves.
func (s selector) highDwords(op mir.Op, x, y *ir.Value) mir.Reg {
	const oddWords = 0b11001100
	odd := selectors(1, 1, 3, 3)
	xLanes, yOdd := odd, s.Use(y)
	if y.Uniform() == nil || !s.Allows(oneMultiplierRewrite) {
		yOdd = s.from(pshufd, yOdd, odd)
	} else if s.Planted(divisionLanesPlant) {
		xLanes = selectors(0, 1, 2, 3)
	}
	evenProducts := s.apply(op, s.Use(x), s.Use(y), 0)
	oddProducts := s.apply(op, s.from(pshufd, s.Use(x), xLanes), yOdd, 0)
	return s.apply(pblendw, s.from(pshufd, evenProducts, odd), oddProducts, oddWords)
}

// seed is a vector with a scalar in its first lane. The others are zero if the scalar is an integer or is loaded.
func (s selector) seed(x *ir.Value) mir.Reg {
	size := max(s.SizeOf(x.Type), 4)
	if x.Type.Bits >= 32 && s.FoldsLoad(x) {
		return s.Def(mir.Vector, mir.Inst{Op: mir.Load, Size: size, Addr: s.Address(x.Args[0], size)})
	}
	return s.Def(mir.Vector, mir.Inst{Op: mir.Copy, Size: size, Src: mir.Srcs(s.Use(x))})
}

func (s selector) insert(into, x *ir.Value, lane int64) mir.Reg {
	switch {
	case into.IsZero() && lane == 0 && (x.Type == ir.I32 || x.Type == ir.I64):
		return s.seed(x)
	case x.Type == ir.Float:
		return s.apply(insertps, s.Use(into), s.Use(x), lane<<4)
	case x.Type == ir.Double && lane == 0:
		return s.apply(pblendw, s.Use(into), s.seed(x), 0x0f)
	case x.Type == ir.Double:
		return s.apply(punpcklqdq, s.Use(into), s.seed(x), 0)
	}
	return s.apply(family{pinsrb, pinsrw, pinsrd, pinsrq}.of(into.Type), s.Use(into), s.Use(x), lane)
}

// extract leaves an integer zero-extended.
func (s selector) extract(v *ir.Value) mir.Reg {
	x, lane := s.Use(v.Args[0]), int(v.Args[1].Bits)
	switch {
	case lane == 0 && v.Type.Bits >= 32:
		return s.CopyOf(x, v.Type)
	case v.Type.IsFloat():
		first := lane * v.Type.Bits / 32
		return s.CopyOf(s.from(pshufd, x, selectors(first, first|1, 2, 3)), v.Type)
	}
	op := family{pextrb, pextrw, pextrd, pextrq}.of(v.Args[0].Type)
	return s.Def(mir.Int, mir.Inst{Op: op, Size: 16, Src: mir.Srcs(mir.None, x), Imm: int64(lane)})
}

// storeFirstLane selects a store straight from an xmm register, and reports whether v is one.
func (s selector) storeFirstLane(v *ir.Value) bool {
	lane := v.Args[0]
	if lane.Op != ir.OpExtractElement || !lane.Args[1].IsZero() || lane.Type.Bits < 32 || !s.Allows(narrowVectorRewrite) {
		return false
	}
	size := s.SizeOf(lane.Type)
	s.Emit(mir.Inst{Op: mir.Store, Size: size, Src: mir.Srcs(s.Use(lane.Args[0])), Addr: s.Address(v.Args[1], size)})
	return true
}
