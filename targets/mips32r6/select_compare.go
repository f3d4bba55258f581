package mips32r6

import (
	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

// An integer compare gives 0 or 1, but a float compare gives a mask, which is 0 or -1.
var (
	maskRewrite      = stage.Rewrite("extend-float-compare")
	maskCountRewrite = stage.Rewrite("add-float-compare")

	plantMaskIsOne = stage.Plant("float-compare-one", "a float compare is added as if it gave 1, and not -1")
)

var floatCompares = [ir.FTrue]mir.Op{
	ir.FUNO: cmpUN, ir.FOEQ: cmpEQ, ir.FUEQ: cmpUEQ, ir.FOLT: cmpLT, ir.FULT: cmpULT, ir.FOLE: cmpLE, ir.FULE: cmpULE,
}

// mask compares floats, into a float register.
func (s selector) mask(c codegen.Compare) (mask mir.Reg, negated bool) {
	if floatCompares[c.Pred] == 0 {
		c = c.Swapped()
	}
	if negated = floatCompares[c.Pred] == 0; negated {
		c.Pred = c.Pred.Inverse()
	}
	return s.Apply(floatCompares[c.Pred], ir.Float, c.X, c.Y), negated
}

// signsOf is an fcmp as 0 or -1.
func (s selector) signsOf(fcmp *ir.Value) mir.Reg {
	signs, negated := s.nonZero(codegen.CompareOf(fcmp))
	if negated {
		return s.registers(nor, signs, zero)
	}
	return signs
}

func (s selector) countsWithMask(cond *ir.Value) bool {
	return cond.Op == ir.OpFCmp && s.IsNearby(cond) && s.Allows(maskCountRewrite)
}

// addIf adds one to x if an fcmp holds.
func (s selector) addIf(fcmp *ir.Value, x mir.Reg) mir.Reg {
	if s.Planted(plantMaskIsOne) {
		return s.registers(addu, x, s.signsOf(fcmp))
	}
	return s.registers(subu, x, s.signsOf(fcmp))
}

// nonZero gives a register that is not zero if a condition holds, or if negated, if it does not.
// For floats that is a mask, and for an order of integers 0 or 1.
func (s selector) nonZero(c codegen.Compare) (r mir.Reg, negated bool) {
	switch {
	case c.Pred.IsFloat():
		mask, negated := s.mask(c)
		return s.CopyOf(mask, ir.I32), negated
	case c.Pred.IsEquality() && c.Y.IsZero():
		return s.Use(c.X), c.Pred == ir.EQ
	case c.Pred.IsEquality():
		return s.binary(xor, c.X, c.Y), c.Pred == ir.EQ
	}
	op := sltu
	if c.Pred.IsSigned() {
		op = slt
	}
	n, isConstant := codegen.Immediate(c.Y)
	if p := c.Pred.Unsigned(); isConstant && (p == ir.UGT || p == ir.ULE) && 0 <= n && codegen.FitsSigned(n+1, 16) {
		return s.immediate(withImmediate[op], s.Use(c.X), n+1), p == ir.UGT
	}
	c = c.LessFirst()
	return s.binary(op, c.X, c.Y), c.Pred.Unsigned() == ir.UGE
}

// bit is like nonZero, but all that counts is the lowest bit.
func (s selector) bit(c codegen.Compare) (r mir.Reg, negated bool) {
	if r, negated = s.nonZero(c); c.Pred.IsEquality() && c.X.Type != ir.I1 {
		r = s.registers(sltu, zero, r)
	}
	return r, negated
}

// materialize computes a condition as 0 or 1.
func (s selector) materialize(c codegen.Compare) mir.Reg {
	switch r, negated := s.nonZero(c); {
	case negated:
		return s.immediate(sltiu, r, 1)
	case c.Pred.IsFloat() || c.Pred.IsEquality():
		return s.registers(sltu, zero, r)
	default:
		return r
	}
}

func (s selector) equal(x, y mir.Reg, _ uint8) mir.Reg {
	return s.immediate(sltiu, s.registers(xor, x, y), 1)
}

func (s selector) branch(c codegen.Compare) {
	in := mir.Inst{Op: branch, Cond: uint8(c.Pred)}
	if !c.Pred.IsFloat() {
		in.Src = mir.Srcs(s.Use(c.X), s.Use(c.Y))
	} else if mask, negated := s.nonZero(c); negated {
		in.Cond, in.Src = uint8(ir.EQ), mir.Srcs(mask, zero)
	} else {
		in.Cond, in.Src = uint8(ir.NE), mir.Srcs(mask, zero)
	}
	s.Emit(in)
}

func (s selector) choose(v *ir.Value) mir.Reg {
	cond, x, y := v.Args[0], v.Args[1], v.Args[2]
	if v.Type.IsFloat() {
		return s.chooseFloat(s.Condition(cond), x, y)
	}
	if x.Op == ir.OpInt && y.Op == ir.OpInt && x.Bits == y.Bits+1 && s.countsWithMask(cond) {
		return s.addIf(cond, s.Use(y))
	}
	test, negated := s.nonZero(s.Condition(cond))
	if negated {
		x, y = y, x
	}
	switch {
	case y.IsZero():
		return s.registers(selnez, s.Use(x), test)
	case x.IsZero():
		return s.registers(seleqz, s.Use(y), test)
	}
	return s.registers(or, s.registers(selnez, s.Use(x), test), s.registers(seleqz, s.Use(y), test))
}

func (s selector) chooseFloat(c codegen.Compare, x, y *ir.Value) mir.Reg {
	var test mir.Reg
	var negated bool
	if c.Pred.IsFloat() {
		test, negated = s.mask(c)
	} else {
		test, negated = s.bit(c)
		test = s.CopyOf(test, ir.Float)
	}
	if negated {
		x, y = y, x
	}
	return s.Def(mir.Float, mir.Inst{Op: fsel, Size: s.SizeOf(x.Type), Src: mir.Srcs(test, s.Use(y), s.Use(x))})
}
