package x86_64

import (
	"math"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	leaRewrite          = stage.Rewrite("lea")
	inMemoryRewrite     = stage.Rewrite("operate-in-memory")
	freeZextRewrite     = stage.Rewrite("free-zext")
	subtractFlagRewrite = stage.Rewrite("subtract-flag")
)

// selector leaves junk above an i32, except where codegen.IsZeroExtended says otherwise.
type selector struct{ *codegen.Selector }

var binaryOps = [ir.NumOps]mir.Op{
	ir.OpAdd: add, ir.OpSub: sub, ir.OpAnd: and, ir.OpOr: or, ir.OpXor: xor, ir.OpMul: imul,
	ir.OpShl: shl, ir.OpLShr: shr, ir.OpAShr: sar,
	ir.OpFAdd: adds, ir.OpFSub: subs, ir.OpFMul: muls, ir.OpFDiv: divs,
}

func selectInstr(shared *codegen.Selector, v *ir.Value) mir.Reg {
	s := selector{shared}
	if v.Type.IsVector() {
		if r := s.vector(v); r != mir.None {
			return r
		}
	}
	switch v.Op {
	case ir.OpExtractElement:
		return s.extract(v)
	case ir.OpAdd:
		return s.add(codegen.Operands(v))
	case ir.OpGEP:
		if r, ok := s.Sum(v); ok {
			return r
		}
		return s.add(v.Args[0], v.Args[1])
	case ir.OpSub, ir.OpAnd, ir.OpOr, ir.OpXor:
		return s.logic(v)
	case ir.OpMul:
		return s.multiply(codegen.Operands(v))
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		return s.divide(v)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return s.shift(binaryOps[v.Op], v.Args[0], v.Args[1])
	case ir.OpZExt, ir.OpSExt:
		return s.extend(v)
	case ir.OpICmp, ir.OpFCmp:
		return s.materialize(codegen.CompareOf(v))
	case ir.OpSelect:
		return s.choose(v)
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv:
		x, y := codegen.Operands(v)
		return s.binary(binaryOps[v.Op], x, y)
	case ir.OpFNeg, ir.OpFPExt, ir.OpFPTrunc, ir.OpSIToFP, ir.OpFPToSI:
		return s.unaryFloat(v)
	case ir.OpStore:
		if s.storeFirstLane(v) || s.store(v) {
			return mir.None
		}
	case ir.OpCmpXchg:
		s.compareExchange(v)
		return mir.None
	case ir.OpAtomicRMW:
		return s.readModifyWrite(v)
	case ir.OpBr:
		if codegen.IsTwoWay(v) {
			s.Emit(s.compare(branch, s.Condition(v.Args[0])))
			return mir.None
		}
	case ir.OpCall:
		return s.intrinsic(v)
	}
	return s.Common(v)
}

func (s selector) intrinsic(v *ir.Value) mir.Reg {
	switch id := v.Intrinsic(); id {
	case ir.UMulHigh:
		return s.multiplyHigh(mulWide, v)
	case ir.SMulHigh:
		return s.multiplyHigh(imulWide, v)
	case ir.FShl:
		return s.shift(rol, v.Args[1], v.Args[3])
	case ir.FShr:
		return s.shift(ror, v.Args[1], v.Args[3])
	case ir.BSwap:
		return s.unary(bswap, v.Args[1])
	case ir.Cttz:
		return s.scan(bsf, v.Args[1], v.Type.Bits)
	case ir.Ctlz:
		position := s.scan(bsr, v.Args[1], 2*v.Type.Bits-1)
		return s.Def(mir.Int, mir.Inst{Op: xor, Size: 4, Src: mir.Srcs(position), Imm: int64(v.Type.Bits - 1)})
	case ir.Sqrt, ir.FAbs, ir.CopySign, ir.Floor, ir.Ceil, ir.FTrunc, ir.Rint, ir.NearbyInt, ir.RoundEven:
		return s.floatIntrinsic(id, v.Args[1:])
	}
	return s.Common(v)
}

func immediate32(v *ir.Value) (int64, bool) {
	n, ok := codegen.Immediate(v)
	return n, ok && codegen.FitsSigned(n, 32)
}

func (s selector) unary(op mir.Op, x *ir.Value) mir.Reg { return s.Apply(op, x.Type, x) }

// second makes v the second operand of an instruction: a load that it does itself, or a register.
func (s selector) second(in *mir.Inst, v *ir.Value) {
	if s.FoldsLoad(v) {
		in.Addr = s.Address(v.Args[0], in.Size)
	} else {
		in.Src[1] = s.Use(v)
	}
}

// foldsOperand is FoldsLoad for an operation, which faults on a vector that is not aligned.
func (s selector) foldsOperand(v *ir.Value) bool {
	return (!v.Type.IsVector() || v.Align() >= 16) && s.FoldsLoad(v)
}

// binary selects a two-address operation, with an immediate or a load for its second operand if it can.
func (s selector) binary(op mir.Op, x, y *ir.Value) mir.Reg {
	in, commutes := mir.Inst{Op: op, Size: s.SizeOf(x.Type)}, ops[op].Traits.Has(mir.Commutative)
	// An operand that lives on would have to be copied, so it is better to overwrite the loaded one.
	if n, ok := immediate32(y); ok {
		in.Imm = n
	} else if (!commutes || x.HasOneUse()) && s.foldsOperand(y) {
		in.Addr = s.Address(y.Args[0], in.Size)
	} else if commutes && y.HasOneUse() && s.foldsOperand(x) {
		in.Addr, x = s.Address(x.Args[0], in.Size), y
	} else {
		in.Src[1] = s.Use(y)
	}
	if in.Src[0] = s.Use(x); op == add && in.Addr.Origin == mir.NoAddress {
		in.Op = sum
	}
	return s.Def(codegen.ClassOf(x.Type), in)
}

func (s selector) isScaling(v *ir.Value) bool {
	return s.IsPart(v, ir.OpShl) && v.Args[1].Op == ir.OpInt && v.Args[1].Bits <= 3
}

func (s selector) add(x, y *ir.Value) mir.Reg {
	in := mir.Inst{Op: scaled, Size: s.SizeOf(x.Type)}
	if y.Op == ir.OpSExt && !x.IsConst() {
		x, y = y, x
	}
	if x.Op == ir.OpSExt && x.Args[0].Type == ir.I1 && s.Allows(subtractFlagRewrite) {
		return s.Def(mir.Int, mir.Inst{Op: sub, Size: in.Size, Src: mir.Srcs(s.Use(y), s.Use(x.Args[0]))})
	}
	base, index := x, y
	offset, isOffset := immediate32(y)
	switch {
	case isOffset && s.IsPart(x, ir.OpAdd) && !x.Args[0].IsConst() && !x.Args[1].IsConst():
		base, index, in.Imm = x.Args[0], x.Args[1], offset
	case isOffset && s.isScaling(x):
		base, index, in.Imm = nil, x, offset
	case isOffset || !s.isScaling(x) && !s.isScaling(y):
		return s.binary(add, x, y)
	}
	if !s.Allows(leaRewrite) {
		return s.binary(add, x, y)
	}
	if !s.isScaling(index) {
		base, index = index, base
	}
	if s.isScaling(index) {
		index, in.Cond = index.Args[0], uint8(index.Args[1].Bits)
	}
	if in.Src[1] = s.Use(index); base != nil {
		in.Src[0] = s.Use(base)
	}
	return s.Def(mir.Int, in)
}

func (s selector) logic(v *ir.Value) mir.Reg {
	x, y := codegen.Operands(v)
	n, _ := codegen.Immediate(y)
	switch {
	case v.Op == ir.OpSub && x.IsZero():
		return s.unary(neg, y)
	case v.Op == ir.OpXor && n == -1:
		return s.unary(not, x)
	case v.Op != ir.OpAnd:
	case n == math.MaxUint8:
		return s.widen(movzx, x, 1, 4)
	case n == math.MaxUint16:
		return s.widen(movzx, x, 2, 4)
	case n == math.MaxUint32:
		return s.widen(movzx, x, 4, 4)
	case n > math.MaxInt32 && n < math.MaxUint32:
		return s.Def(mir.Int, mir.Inst{Op: and, Size: 4, Src: mir.Srcs(s.Use(x)), Imm: int64(int32(n))})
	}
	return s.binary(binaryOps[v.Op], x, y)
}

func (s selector) multiply(x, y *ir.Value) mir.Reg {
	in := mir.Inst{Op: imulImm, Size: s.SizeOf(x.Type)}
	n, ok := immediate32(y)
	switch {
	case !ok:
		return s.binary(imul, x, y)
	case (n == 3 || n == 5 || n == 9) && s.Allows(leaRewrite):
		in.Op, in.Cond, in.Src = scaled, uint8(min(n/2, 3)), mir.Srcs(s.Use(x), s.Use(x))
	default:
		in.Imm = n
		s.second(&in, x)
	}
	return s.Def(mir.Int, in)
}

func (s selector) multiplyHigh(op mir.Op, v *ir.Value) mir.Reg {
	x, y := v.Args[1], v.Args[2]
	if y.IsConst() {
		x, y = y, x
	}
	in := mir.Inst{Op: op, Size: 8, Reads: mir.SetOf(rax)}
	s.second(&in, y)
	s.CopyTo(rax, s.Use(x), 8)
	s.Emit(in)
	return s.CopyOf(rdx, v.Type)
}

func (s selector) divide(v *ir.Value) mir.Reg {
	in := mir.Inst{Op: div, Size: s.SizeOf(v.Type), Reads: raxAndRDX}
	s.second(&in, v.Args[1])
	s.CopyTo(rax, s.Use(v.Args[0]), in.Size)
	if v.Op == ir.OpSDiv || v.Op == ir.OpSRem {
		in.Op = idiv
		s.Emit(mir.Inst{Op: spreadSign, Size: in.Size, Dst: rdx, Src: mir.Srcs(rax)})
	} else {
		s.CopyTo(rdx, s.Int(0, in.Size), in.Size)
	}
	if s.Emit(in); v.Op == ir.OpURem || v.Op == ir.OpSRem {
		return s.CopyOf(rdx, v.Type)
	}
	return s.CopyOf(rax, v.Type)
}

func (s selector) shift(op mir.Op, x, amount *ir.Value) mir.Reg {
	in := mir.Inst{Op: op, Size: s.SizeOf(x.Type), Src: mir.Srcs(s.Use(x))}
	mask := uint64(x.Type.Bits - 1)
	if amount.Op != ir.OpInt {
		in.Src[1] = s.CopyTo(rcx, s.ShiftAmount(amount), 4)
	} else if in.Imm = int64(amount.Bits & mask); op == shl && in.Imm == 1 {
		in.Op, in.Src[1], in.Imm = sum, in.Src[0], 0
	} else if op == shl && in.Imm <= 3 && !x.HasOneUse() && s.Allows(leaRewrite) {
		in = mir.Inst{Op: scaled, Size: in.Size, Cond: uint8(in.Imm), Src: mir.Srcs(mir.None, in.Src[0])}
	}
	return s.Def(mir.Int, in)
}

func (s selector) scan(op mir.Op, x *ir.Value, ifZero int) mir.Reg {
	return s.Def(mir.Int, mir.Inst{Op: op, Size: s.SizeOf(x.Type), Src: mir.Srcs(s.Use(x), s.Int(int64(ifZero), 4))})
}

func (s selector) widen(op mir.Op, x *ir.Value, from, to uint8) mir.Reg {
	return s.Def(mir.Int, mir.Inst{Op: op, Size: to, Cond: from, Src: mir.Srcs(s.Use(x))})
}

func (s selector) extend(v *ir.Value) mir.Reg {
	if r, ok := s.ExtendingLoad(v); ok {
		return r
	}
	x, size := v.Args[0], s.SizeOf(v.Type)
	switch {
	case v.Op == ir.OpSExt && x.Type == ir.I1:
		return s.Def(mir.Int, mir.Inst{Op: neg, Size: size, Src: mir.Srcs(s.Use(x))})
	case v.Op == ir.OpSExt:
		return s.widen(movsx, x, s.SizeOf(x.Type), size)
	case x.Type == ir.I1 || x.Op == ir.OpExtractElement || x.Type == ir.I32 && codegen.IsZeroExtended(x) && s.Allows(freeZextRewrite):
		return s.Use(x)
	}
	return s.widen(movzx, x, s.SizeOf(x.Type), 4)
}

var memoryOps = [ir.NumOps]mir.Op{ir.OpAdd: addTo, ir.OpSub: subFrom, ir.OpAnd: andTo, ir.OpOr: orTo, ir.OpXor: xorTo}

// store selects the stores that need no register for their value, and reports whether v is one.
func (s selector) store(v *ir.Value) bool {
	value, ptr := v.Args[0], v.Args[1]
	in := mir.Inst{Op: storeImm, Size: s.SizeOf(value.Type)}
	if value.Op == ir.OpFloat {
		value = ir.ConstBits(ir.Int(value.Type.Bits), value.Bits)
	} else if op := memoryOps[value.Op]; op != 0 && value.Type.IsInt() && value.HasOneUse() && v.IsSimpleAccess() {
		old, operand := value.Args[0], value.Args[1]
		if operand.Op == ir.OpLoad && ir.Same(operand.Args[0], ptr) && value.Op.IsCommutative() {
			old, operand = operand, old
		}
		if old.Op != ir.OpLoad || !ir.Same(old.Args[0], ptr) || !s.FoldsLoad(old) || !s.Allows(inMemoryRewrite) {
			return false
		}
		in.Op, value = op, operand
	}
	n, ok := immediate32(codegen.Untruncated(value))
	switch spare := 64 - 8*in.Size; {
	case ok:
		in.Imm = n << spare >> spare
	case in.Op == storeImm:
		return false
	default:
		in.Src[0] = s.Use(value)
	}
	in.Addr = s.Address(ptr, in.Size)
	s.Emit(in)
	return true
}
