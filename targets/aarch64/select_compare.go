package aarch64

import (
	"math/bits"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	testRewrite       = stage.Rewrite("test")
	zeroBranchRewrite = stage.Rewrite("branch-on-zero")
	bitBranchRewrite  = stage.Rewrite("branch-on-bit")
	armRewrite        = stage.Rewrite("modified-arm")
)

var conditions = [...]uint8{
	ir.EQ: eq, ir.NE: ne, ir.UGT: hi, ir.UGE: hs, ir.ULT: lo, ir.ULE: ls, ir.SGT: gt, ir.SGE: ge, ir.SLT: lt, ir.SLE: le,

	ir.FOEQ: eq, ir.FOGT: gt, ir.FOGE: ge, ir.FOLT: mi, ir.FOLE: ls, ir.FORD: vc,
	ir.FUNE: ne, ir.FUGT: hi, ir.FUGE: pl, ir.FULT: lt, ir.FULE: le, ir.FUNO: vs,
}

// test makes an instruction that tests a condition on its last two operands.
func (s selector) test(op mir.Op, c codegen.Compare) mir.Inst {
	if c.Sole && !c.Pred.IsFloat() && s.foldsBetter(c.X, c.Y, arithmetic) {
		c = c.Swapped()
	}
	size := s.SizeOf(c.X.Type)
	in := mir.Inst{Op: op, Cond: conditions[c.Pred] | size/8*on64Bits}
	switch n, negated, isImmediate := addend(c.Y); {
	case c.Pred.IsFloat():
		if in.Cond |= byFcmp; !c.Y.IsZero() {
			in.Src[3] = s.Use(c.Y)
		}
	case s.IsMaskTest(c) && s.Allows(testRewrite):
		in.Cond |= byAnds
		c.X, c.Y = codegen.Operands(c.X)
		if in.Imm, isImmediate = pattern(c.Y, size); !isImmediate {
			in.Src[3], in.Imm = s.second(c.Y, logical)
		}
	case isImmediate:
		if in.Imm = n; negated {
			in.Cond |= byAdds
		}
	case c.Sole:
		in.Src[3], in.Imm = s.second(c.Y, arithmetic)
	default:
		in.Src[3] = s.Use(c.Y)
	}
	in.Src[2] = s.Use(c.X)
	return in
}

// flag computes a condition as 0 or, with csinc, 1 or, with csinv, -1.
func (s selector) flag(op mir.Op, size uint8, c codegen.Compare) mir.Reg {
	in := s.test(op, c)
	in.Size, in.Cond, in.Src[0], in.Src[1] = size, in.Cond^1, zr, zr
	return s.Def(mir.Int, in)
}

// testedBit sees a condition as a test of one bit of x, with eq or ne. There is none if x is nil.
func (s selector) testedBit(c codegen.Compare) (x *ir.Value, position int, cond uint8) {
	sign := 8*int(s.SizeOf(c.X.Type)) - 1
	switch {
	case c.Pred == ir.SLT && c.Y.IsZero():
		return c.X, sign, ne
	case c.Pred == ir.SGT && isAllOnes(c.Y), c.Pred == ir.SGE && c.Y.IsZero():
		return c.X, sign, eq
	case s.IsMaskTest(c) && c.X.Args[1].Op == ir.OpInt && bits.OnesCount64(c.X.Args[1].Bits) == 1:
		return c.X.Args[0], bits.TrailingZeros64(c.X.Args[1].Bits), conditions[c.Pred]
	}
	return nil, 0, 0
}

func (s selector) branch(c codegen.Compare) {
	in := mir.Inst{Op: branch}
	switch x, position, cond := s.testedBit(c); {
	case x != nil && s.Allows(bitBranchRewrite):
		in.Cond, in.Src[2], in.Imm = byBit|cond, s.Use(x), int64(position)
	case c.Pred.IsEquality() && c.Y.IsZero() && s.Allows(zeroBranchRewrite):
		in.Cond, in.Src[2] = byZero|conditions[c.Pred]|s.SizeOf(c.X.Type)/8*on64Bits, s.Use(c.X)
	default:
		in = s.test(branch, c)
	}
	s.Emit(in)
}

// arm sees an arm of a select as what one of csinc, csinv and csneg does to x, which is nil for zero.
func (s selector) arm(v *ir.Value) (op mir.Op, x *ir.Value) {
	isOne := func(v *ir.Value) bool { return v.Op == ir.OpInt && v.Bits == 1 }
	switch {
	case isOne(v):
		return csinc, nil
	case isAllOnes(v):
		return csinv, nil
	case s.IsPart(v, ir.OpAdd) && isOne(v.Args[1]):
		return csinc, v.Args[0]
	case s.isNot(v):
		return csinv, v.Args[0]
	case s.IsPart(v, ir.OpSub) && v.Args[0].IsZero():
		return csneg, v.Args[1]
	}
	return csel, v
}

func (s selector) choose(v *ir.Value) mir.Reg {
	class, chosen, other := codegen.ClassOf(v.Type), v.Args[1], v.Args[2]
	in := s.test([...]mir.Op{mir.Int: csel, mir.Float: fcsel, mir.Vector: vsel}[class], s.Condition(v.Args[0]))
	if class == mir.Int {
		if op, _ := s.arm(other); op == csel {
			chosen, other, in.Cond = other, chosen, in.Cond^1
		}
		if op, x := s.arm(other); op != csel && s.Allows(armRewrite) {
			in.Op, other = op, x
		}
	}
	if in.Size, in.Src[0], in.Src[1] = s.SizeOf(v.Type), zr, s.orZero(chosen); other != nil {
		in.Src[0] = s.orZero(other)
	}
	return s.Def(class, in)
}
