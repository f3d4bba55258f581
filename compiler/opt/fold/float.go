package fold

import (
	"math"
	"math/big"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apfloat"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// floatLane folds an instruction or an intrinsic that takes or gives a float. It ignores fast-math flags,
// which only add freedom, and it leaves sin, exp and their kin alone, whose last digit depends on the library.
func (c folder) floatLane(t *ir.Type, args []*ir.Value) *ir.Value {
	if result := c.signChange(t, args); result != nil {
		return result
	}
	if !analysis.PlainFloats(c.f) || t.IsFloat() && !apfloat.Supports(t) {
		return nil
	}
	if args[0].Type.IsInt() {
		return c.intToFloat(t, args)
	}
	var x [3]float64
	for i, arg := range args {
		ok := arg.Type.IsInt()
		if arg.Op == ir.OpUndef {
			x[i], ok = math.NaN(), true
		} else if !ok {
			x[i], ok = apfloat.Of(arg)
		}
		if !ok {
			return nil
		}
	}
	switch c.v.Op {
	case ir.OpCall:
		return floatIntrinsic(c.v.Intrinsic(), t, args, x)
	case ir.OpFCmp:
		return ir.Bool(apfloat.Compare(c.v.Pred, x[0], x[1]))
	case ir.OpFPToSI, ir.OpFPToUI:
		n, fits := floatToInt(x[0], t.Bits, c.v.Op == ir.OpFPToSI)
		return orPoison(t, n, fits)
	}
	return apfloat.Const(t, floatArithmetic(c.v.Op, x[0], x[1]))
}

// signChange folds fneg, fabs and copysign, which keep the payload of a NaN.
func (c folder) signChange(t *ir.Type, args []*ir.Value) *ir.Value {
	id, last := c.v.Intrinsic(), args[len(args)-1]
	if c.v.Op != ir.OpFNeg && id != ir.FAbs && id != ir.CopySign || t == ir.PPCFP128 || args[0].Op != ir.OpFloat || last.Op != ir.OpFloat {
		return nil
	}
	x, sign := apint.Encoding(args[0]), apint.SignedMin(t.Bits)
	switch id {
	case ir.FAbs:
		return x.AndNot(sign).Const(t)
	case ir.CopySign:
		return x.AndNot(sign).Or(apint.Encoding(last).And(sign)).Const(t)
	}
	return x.Xor(sign).Const(t)
}

func (c folder) intToFloat(t *ir.Type, args []*ir.Value) *ir.Value {
	var n [1]apint.Int
	switch {
	case !integers(n[:], args):
		return nil
	case c.v.Op == ir.OpSIToFP:
		return apfloat.FromBig(t, new(big.Float).SetInt(n[0].SignedBig()))
	}
	return apfloat.FromBig(t, new(big.Float).SetInt(n[0].Big()))
}

// floatToInt rounds toward zero and saturates, and reports whether x was in range.
func floatToInt(x float64, width int, signed bool) (n apint.Int, fits bool) {
	least, greatest := apint.Zero(width), apint.Ones(width)
	if signed {
		least, greatest = apint.SignedMin(width), apint.SignedMax(width)
	}
	if math.IsNaN(x) {
		return apint.Zero(width), false
	}
	switch whole := big.NewFloat(math.Trunc(x)); {
	case whole.Cmp(new(big.Float).SetInt(least.SignedBig())) < 0:
		return least, false
	case whole.Cmp(new(big.Float).SetInt(greatest.Big())) > 0:
		return greatest, false
	default:
		exact, _ := whole.Int(nil)
		return apint.FromBig(width, exact), true
	}
}

func floatArithmetic(op ir.Op, x, y float64) float64 {
	switch op {
	case ir.OpFAdd:
		return x + y
	case ir.OpFSub:
		return x - y
	case ir.OpFMul:
		return x * y
	case ir.OpFDiv:
		return x / y
	case ir.OpFRem:
		return math.Mod(x, y)
	}
	return x // fpext and fptrunc; and fneg of undef
}

func floatIntrinsic(id ir.Intrinsic, t *ir.Type, args []*ir.Value, x [3]float64) *ir.Value {
	if unary := unaryFunction(id); unary != nil {
		return apfloat.Const(t, unary(x[0]))
	}
	switch id {
	case ir.FMA, ir.FMulAdd:
		return fused(t, x[0], x[1], x[2])
	case ir.MinNum, ir.MaxNum, ir.MinimumNum, ir.MaximumNum, ir.Minimum, ir.Maximum:
		return extreme(id, t, args, x[0], x[1])
	case ir.FPToSISat, ir.FPToUISat:
		n, _ := floatToInt(x[0], t.Bits, id == ir.FPToSISat)
		return n.Const(t)
	case ir.IsFPClass:
		if args[0].Op == ir.OpFloat {
			return ir.Bool(uint64(apfloat.Class(args[0]))&args[1].Bits != 0)
		}
	}
	return nil
}

func unaryFunction(id ir.Intrinsic) func(float64) float64 {
	switch id {
	case ir.Sqrt:
		return math.Sqrt
	case ir.Floor:
		return math.Floor
	case ir.Ceil:
		return math.Ceil
	case ir.FTrunc:
		return math.Trunc
	case ir.Round:
		return math.Round
	case ir.Rint, ir.NearbyInt, ir.RoundEven:
		return math.RoundToEven
	}
	return nil
}

func fused(t *ir.Type, x, y, z float64) *ir.Value {
	rounded := math.FMA(x, y, z)
	if t == ir.Double || rounded == 0 || math.IsNaN(rounded) || math.IsInf(rounded, 0) {
		return apfloat.Const(t, rounded)
	}
	const enough = 1024 // digits, to span the product and the sum of any floats
	exact := new(big.Float).SetPrec(enough).Mul(big.NewFloat(x), big.NewFloat(y))
	return apfloat.FromBig(t, exact.Add(exact, big.NewFloat(z)))
}

func extreme(id ir.Intrinsic, t *ir.Type, args []*ir.Value, x, y float64) *ir.Value {
	for _, arg := range args {
		if arg.Op == ir.OpFloat && apfloat.Class(arg) == ir.SignalingNaN {
			return nil // versions of LLVM disagree
		}
	}
	if id != ir.Minimum && id != ir.Maximum {
		if math.IsNaN(x) {
			x = y
		} else if math.IsNaN(y) {
			y = x
		}
	}
	if id == ir.MinNum || id == ir.MinimumNum || id == ir.Minimum {
		return apfloat.Const(t, min(x, y))
	}
	return apfloat.Const(t, max(x, y))
}
