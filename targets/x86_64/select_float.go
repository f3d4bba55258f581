package x86_64

import (
	"slices"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	minMaxRewrite    = stage.Rewrite("float-min-max")
	roundTripRewrite = stage.Rewrite("float-via-int")
	blendRewrite     = stage.Rewrite("float-select-by-mask")
)

func (s selector) unaryFloat(v *ir.Value) mir.Reg {
	x := v.Args[0]
	if v.Op == ir.OpSIToFP && x.Op == ir.OpFPToSI && x.Type == ir.I32 && x.Args[0].Type == v.Type && s.Allows(roundTripRewrite) {
		return s.unary(viaInt, x.Args[0])
	}
	from, to, src := s.SizeOf(x.Type), s.SizeOf(v.Type), mir.Srcs(s.Use(x))
	switch v.Op {
	case ir.OpFNeg:
		return s.bitwise(xorps, s.Use(x), s.signBit(v.Type))
	case ir.OpSIToFP:
		return s.Def(mir.Float, mir.Inst{Op: cvtsi2s, Size: to, Cond: from, Src: src})
	case ir.OpFPToSI:
		return s.Def(mir.Int, mir.Inst{Op: cvtts2si, Size: from, Cond: to, Src: src})
	}
	return s.unary(cvts2s, x)
}

func (s selector) bitwise(op mir.Op, x, y mir.Reg) mir.Reg {
	return s.Def(mir.Float, mir.Inst{Op: op, Size: 16, Src: mir.Srcs(x, y)})
}

func (s selector) signBit(t *ir.Type) mir.Reg { return s.Use(ir.ConstBits(t, 1<<(t.Bits-1))) }

func (s selector) magnitude(x *ir.Value) mir.Reg {
	return s.bitwise(andps, s.Use(x), s.Use(ir.ConstBits(x.Type, 1<<(x.Type.Bits-1)-1)))
}

// roundingModes are immediates of roundss. Bit 2 takes the current mode, and bit 3 hides inexactness.
var roundingModes = [ir.NumIntrinsics]uint8{ir.RoundEven: 8, ir.Floor: 9, ir.Ceil: 10, ir.FTrunc: 11, ir.Rint: 4, ir.NearbyInt: 12}

func (s selector) floatIntrinsic(id ir.Intrinsic, args []*ir.Value) mir.Reg {
	x := args[0]
	switch id {
	case ir.Sqrt:
		return s.unary(sqrts, x)
	case ir.FAbs:
		return s.magnitude(x)
	case ir.CopySign:
		return s.bitwise(orps, s.magnitude(x), s.bitwise(andps, s.Use(args[1]), s.signBit(x.Type)))
	}
	return s.Def(mir.Float, mir.Inst{Op: rounds, Size: s.SizeOf(x.Type), Src: mir.Srcs(s.Use(x)), Imm: int64(roundingModes[id])})
}

// maskPredicates are those of cmpss, by its immediate.
var maskPredicates = []ir.Pred{ir.FOEQ, ir.FOLT, ir.FOLE, ir.FUNO, ir.FUNE, ir.FUGE, ir.FUGT, ir.FORD}

// floatMask computes a float condition, other than one and ueq, as all ones or all zeros.
func (s selector) floatMask(c codegen.Compare) mir.Reg {
	if !slices.Contains(maskPredicates, c.Pred) {
		c = c.Swapped()
	}
	imm := int64(slices.Index(maskPredicates, c.Pred))
	return s.Compute(mir.Inst{Op: cmps, Size: s.SizeOf(c.X.Type), Imm: imm}, c.X.Type, c.X, c.Y)
}

// chooseFloat selects between floats without a branch, on a compare of floats of their type.
func (s selector) chooseFloat(c codegen.Compare, x, y *ir.Value) (mir.Reg, bool) {
	if c.Pred == ir.FUGE || c.Pred == ir.FULE {
		c.Pred, x, y = c.Pred.Inverse(), y, x
	}
	if ir.Same(c.X, y) {
		c = c.Swapped()
	}
	if (c.Pred == ir.FOLT || c.Pred == ir.FOGT) && ir.Same(c.X, x) && ir.Same(c.Y, y) && s.Allows(minMaxRewrite) {
		if c.Pred == ir.FOLT {
			return s.binary(mins, x, y), true
		}
		return s.binary(maxs, x, y), true
	}
	if c.Pred == ir.FONE || c.Pred == ir.FUEQ || !s.Allows(blendRewrite) {
		return mir.None, false
	}
	switch mask := s.floatMask(c); {
	case y.IsZero():
		return s.bitwise(andps, mask, s.Use(x)), true
	case x.IsZero():
		return s.bitwise(andnps, mask, s.Use(y)), true
	default:
		return s.bitwise(orps, s.bitwise(andps, s.Use(x), mask), s.bitwise(andnps, mask, s.Use(y))), true
	}
}
