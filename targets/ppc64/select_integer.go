package ppc64

import (
	"math/bits"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	rotateMaskRewrite = stage.Rewrite("rotate-and-mask")
	complementRewrite = stage.Rewrite("fold-complement")
)

func (s selector) immediate(op mir.Op, x mir.Reg, n int64) mir.Reg {
	return s.Def(mir.Int, mir.Inst{Op: op, Src: mir.Srcs(x), Imm: n})
}

// halves applies an operation with a high and a low immediate, leaving out one that is zero.
func (s selector) halves(onHigh, onLow mir.Op, x mir.Reg, high, low int64) mir.Reg {
	if high != 0 {
		x = s.immediate(onHigh, x, high)
	}
	if low != 0 {
		x = s.immediate(onLow, x, low)
	}
	return x
}

func (s selector) sum(x, y *ir.Value) mir.Reg {
	if n, ok := codegen.Immediate(y); ok {
		if high, low := codegen.Split(n, 16); codegen.FitsSigned(high, 16) {
			return s.halves(addis, addi, s.Use(x), high, low)
		}
	}
	return s.apply(add, x.Type, x, y)
}

func (s selector) difference(x, y *ir.Value) mir.Reg {
	switch n, ok := codegen.Immediate(x); {
	case ok && n == 0:
		return s.apply(neg, x.Type, y)
	case ok && codegen.FitsSigned(n, 16):
		return s.immediate(subfic, s.Use(y), n)
	}
	return s.apply(subf, x.Type, y, x)
}

func (s selector) binary(v *ir.Value) mir.Reg {
	x, y := codegen.Operands(v)
	switch n, ok := codegen.Immediate(y); {
	case ok && v.Op == ir.OpMul && codegen.FitsSigned(n, 16):
		return s.immediate(mulli, s.Use(x), n)
	case ok && v.Op == ir.OpAShr:
		return s.immediate(s.pick(sized{srawi, sradi}, v.Type), s.Use(x), n&int64(v.Type.Bits-1))
	case ok && v.Op.IsShift():
		in, _ := shiftOf(v).inst()
		return s.field(in, x)
	}
	return s.apply(s.pick(binaryOps[v.Op], v.Type), v.Type, x, y)
}

func (s selector) bitwise(v *ir.Value) mir.Reg {
	x, y := codegen.Operands(v)
	if y.Op == ir.OpInt {
		if r, ok := s.bitwiseConstant(v, x, y); ok {
			return r
		}
	}
	if s.isComplement(x) {
		x, y = y, x
	}
	if v.Op != ir.OpXor && s.isComplement(y) && s.Allows(complementRewrite) {
		if v.Op == ir.OpAnd {
			return s.apply(andc, v.Type, x, y.Args[0])
		}
		return s.apply(orc, v.Type, x, y.Args[0])
	}
	return s.apply(binaryOps[v.Op][0], v.Type, x, y)
}

func (s selector) isComplement(v *ir.Value) bool { return s.IsPart(v, ir.OpXor) && codegen.IsNot(v) }

func (s selector) bitwiseConstant(v, x, y *ir.Value) (mir.Reg, bool) {
	high, low := int64(y.Bits>>16), int64(y.Bits&0xffff)
	switch {
	case v.Op == ir.OpAnd:
		return s.mask(x, y.Bits)
	case codegen.IsNot(v):
		return s.apply(nor, v.Type, v.Args[0], v.Args[0]), true
	case high>>16 != 0:
		return mir.None, false
	case v.Op == ir.OpOr:
		return s.halves(oris, ori, s.Use(x), high, low), true
	}
	return s.halves(xoris, xori, s.Use(x), high, low), true
}

func (s selector) mask(x *ir.Value, mask uint64) (mir.Reg, bool) {
	if (s.IsPart(x, ir.OpShl) || s.IsPart(x, ir.OpLShr)) && x.Args[1].Op == ir.OpInt {
		r := shiftOf(x)
		r.mask &= mask
		if in, ok := r.inst(); ok && s.Allows(rotateMaskRewrite) {
			return s.field(in, x.Args[0]), true
		}
	}
	switch in, ok := (rotation{8 * int(s.SizeOf(x.Type)), 0, mask}).inst(); {
	case ok:
		return s.field(in, x), true
	case mask>>16 == 0:
		return s.immediate(andi, s.Use(x), int64(mask)), true
	case mask&^0xffff0000 == 0:
		return s.immediate(andis, s.Use(x), int64(mask>>16)), true
	}
	return mir.None, false
}

// rotation turns a value of some width to the left, and keeps the bits of a mask.
type rotation struct {
	width, left int
	mask        uint64
}

func ones(width int) uint64 { return ^uint64(0) >> (64 - width) }

// shiftOf describes a shl or an lshr by a constant.
func shiftOf(v *ir.Value) rotation {
	width := v.Type.Bits
	n := int(v.Args[1].Bits) & (width - 1)
	if v.Op == ir.OpShl {
		return rotation{width, n, ones(width) << n & ones(width)}
	}
	return rotation{width, -n & (width - 1), ones(width) >> n}
}

// inst is the one instruction that does a rotation, if there is one.
func (r rotation) inst() (in mir.Inst, ok bool) {
	above, below := bits.LeadingZeros64(r.mask), bits.TrailingZeros64(r.mask)
	in.Imm = int64(r.left)
	switch {
	case above+bits.OnesCount64(r.mask)+below != 64:
		return in, false
	case r.width == 64 && below == 0:
		in.Op, in.Cond = rldicl, uint8(above)
	case r.width == 64 && above == 0:
		in.Op, in.Cond = rldicr, uint8(63-below)
	case r.width == 32 || r.left == 0 && above >= 32:
		in.Op, in.Cond, in.Size = rlwinm, uint8(above-32), uint8(31-below)
	default:
		return in, false
	}
	return in, true
}

func (s selector) field(in mir.Inst, x *ir.Value) mir.Reg {
	in.Src[0] = s.Use(x)
	return s.Def(mir.Int, in)
}

func (s selector) rotate(x, amount *ir.Value, right bool) mir.Reg {
	width := x.Type.Bits
	if amount.Op == ir.OpInt {
		left := int(amount.Bits)
		if right {
			left = -left
		}
		in, _ := rotation{width, left & (width - 1), ones(width)}.inst()
		return s.field(in, x)
	}
	left := s.Use(amount)
	if right {
		left = s.immediate(neg, left, 0)
	}
	return s.Def(mir.Int, mir.Inst{Op: s.pick(sized{rotlw, rotld}, x.Type), Src: mir.Srcs(s.Use(x), left)})
}

func (s selector) extend(v *ir.Value) mir.Reg {
	if r, ok := s.ExtendingLoad(v); ok {
		return r
	}
	switch x := v.Args[0]; {
	case x.Type == ir.I1 && v.Op == ir.OpZExt:
		return s.Use(x)
	case x.Type == ir.I1:
		return s.apply(neg, v.Type, x)
	case v.Op == ir.OpZExt:
		return s.field(mir.Inst{Op: rldicl, Cond: 32}, x)
	default:
		return s.apply([...]mir.Op{1: extsb, 2: extsh, 4: extsw}[x.Type.Bits/8], v.Type, codegen.Untruncated(x))
	}
}
