package x86_64

import (
	"math"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	testRewrite          = stage.Rewrite("test")
	narrowCompareRewrite = stage.Rewrite("compare-in-memory")
)

// conditions has no entry for the float predicates that are tested with their operands swapped.
var conditions = [...]uint8{
	ir.EQ: equal, ir.NE: notEqual,
	ir.UGT: above, ir.UGE: aboveEqual, ir.ULT: below, ir.ULE: belowEqual,
	ir.SGT: greater, ir.SGE: greaterEq, ir.SLT: less, ir.SLE: lessEqual,

	ir.FOGT: byUcomis | above, ir.FOGE: byUcomis | aboveEqual, ir.FULT: byUcomis | below, ir.FULE: byUcomis | belowEqual,
	ir.FONE: byUcomis | notEqual, ir.FUEQ: byUcomis | equal, ir.FORD: byUcomis | noParity, ir.FUNO: byUcomis | parity,
	ir.FOEQ: byUcomis | ordered | equal, ir.FUNE: byUcomis | ordered | notEqual,
}

// compare makes an instruction that tests a condition on its first two operands.
func (s selector) compare(op mir.Op, c codegen.Compare) mir.Inst {
	if conditions[c.Pred] == 0 {
		c = c.Swapped()
	}
	in := mir.Inst{Op: op, Size: s.SizeOf(c.X.Type), Cond: conditions[c.Pred]}
	if s.IsMaskTest(c) && s.Allows(testRewrite) {
		in.Cond |= byTest
		c.X, c.Y = codegen.Operands(c.X)
	}
	n, isImmediate := immediate32(c.Y)
	switch {
	case c.Sole && isImmediate && s.foldsNarrowLoad(c, n):
		load := c.X.Args[0]
		in.Size, in.Imm = 1, int64(int8(n))
		in.Addr = s.Address(load.Args[0], 1)
		return in
	case c.Sole && !c.Pred.IsFloat() && s.FoldsLoad(c.X):
		in.Addr = s.Address(c.X.Args[0], in.Size)
	default:
		in.Src[0] = s.Use(c.X)
	}
	switch {
	case isImmediate:
		in.Imm = n
	case c.Sole && in.Src[0] != mir.None:
		s.second(&in, c.Y)
	default:
		in.Src[1] = s.Use(c.Y)
	}
	return in
}

// foldsNarrowLoad reports whether a compare of a zero-extended byte with n may look at the byte in memory.
func (s selector) foldsNarrowLoad(c codegen.Compare, n int64) bool {
	return !c.Pred.IsSigned() && uint64(n) <= math.MaxUint8 && s.IsPart(c.X, ir.OpZExt) && c.X.Args[0].Type == ir.I8 &&
		s.FoldsLoad(c.X.Args[0]) && s.Allows(narrowCompareRewrite)
}

// materialize computes a condition as 0 or 1.
func (s selector) materialize(c codegen.Compare) mir.Reg {
	if conditions[c.Pred]&ordered == 0 {
		return s.Def(mir.Int, s.compare(set, c))
	}
	mask := s.CopyOf(s.floatMask(c), ir.I32)
	return s.Def(mir.Int, mir.Inst{Op: and, Size: 4, Src: mir.Srcs(mask), Imm: 1})
}

func (s selector) choose(v *ir.Value) mir.Reg {
	class, c := codegen.ClassOf(v.Type), s.Condition(v.Args[0])
	if c.X.Type == v.Type && v.Type.IsFloat() {
		if r, ok := s.chooseFloat(c, v.Args[1], v.Args[2]); ok {
			return r
		}
	}
	op := cmov
	if class != mir.Int {
		op = branchMove
	}
	in := mir.Inst{Op: op, Size: 4, Cond: notEqual}
	if conditions[c.Pred]&ordered != 0 {
		in.Src[0] = s.materialize(c)
	} else {
		in = s.compare(op, c)
	}
	in.Src = mir.Srcs(s.Use(v.Args[2]), s.Use(v.Args[1]), in.Src[0], in.Src[1])
	return s.Def(class, in)
}
