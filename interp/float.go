package interp

import (
	"math"
	"math/big"
	"slices"

	"misfold/compiler/ir"
)

// fastMath adds the flags that the attributes of the running function stand for. A target run has no need of them.
func (a *alu) fastMath(flags ir.Flags) ir.Flags {
	if a.fn != nil && !a.exact {
		return flags | a.fn.fastMath
	}
	return flags
}

// forbidden are the classes that fast-math flags turn into poison.
func forbidden(flags ir.Flags) ir.FPClass {
	return when(flags.Has(ir.NNaN), ir.AnyNaN) | when(flags.Has(ir.NInf), ir.AnyInf)
}

// exclude makes a float poison if it is in one of the classes.
func (a *alu) exclude(lane Value, classes ir.FPClass) {
	w := &lane.Words[0]
	if classes == 0 || w.Flags&Poison != 0 {
		return
	}
	f := formatOf(lane.Type)
	possible := f.class(w.Bits)
	if !a.exact && w.Unknown != 0 {
		possible = f.classes(*w)
	}
	if possible&^classes == 0 && (!a.exact || w.Unknown == 0) {
		*w = Word{Flags: Poison}
	} else if possible&classes != 0 && !a.exact {
		w.Flags |= MaybePoison
	}
}

// applyFastMath is what the flags do to a result.
func (a *alu) applyFastMath(flags ir.Flags, v Value) {
	if !a.fastMath(flags).Has(ir.NNaN | ir.NInf | ir.NSZ) {
		return
	}
	for lane := range v.Lanes {
		if !lane.Type.IsFloat() {
			continue
		}
		if a.exclude(lane, forbidden(a.fastMath(flags))); a.fastMath(flags).Has(ir.NSZ) {
			a.eitherZero(lane)
		}
	}
}

// eitherZero frees the sign of a float that is, or may be, zero.
func (a *alu) eitherZero(lane Value) {
	w, sign := &lane.Words[0], formatOf(lane.Type).sign()
	switch {
	case w.Flags&Poison != 0 || w.Bits&^sign != 0:
	case !a.exact:
		w.Bits, w.Unknown = 0, w.Unknown|sign
	case w.Unknown == 0 && a.flip():
		w.Bits ^= sign
	}
}

// leavesChoice reports whether two results of one operation may differ just by the choice of a NaN or a zero.
func (k *operation) leavesChoice(x, y []Word) bool {
	if !k.to.IsFloat() || len(x) > 1 {
		return false
	}
	f := formatOf(k.to)
	return f.isNaN(x[0].Bits) && f.isNaN(y[0].Bits) || (x[0].Bits|y[0].Bits)&^f.sign() == 0
}

// changesSignOnly reports whether an operation leaves all other bits as they are, even those of a NaN.
func (k *operation) changesSignOnly() bool {
	return k.op == ir.OpFNeg || k.id == ir.FAbs || k.id == ir.CopySign
}

func changeSign(k *operation, out []Word, in []Value) {
	if k.to == ir.PPCFP128 {
		unsupported("arithmetic on ppc_fp128")
	}
	copy(out, in[0].Words)
	top, sign := &out[len(out)-1], uint64(1)<<((k.width-1)%64)
	var from Word
	switch {
	case k.op == ir.OpFNeg:
		from = Word{Bits: ^top.Bits, Unknown: top.Unknown}
	case k.id == ir.CopySign:
		from = in[1].Words[len(out)-1]
	}
	top.Bits, top.Unknown = top.Bits&^sign|from.Bits&sign, top.Unknown&^sign|from.Unknown&sign
}

// computeFloat is an operation with a float operand or result. In a source run the result covers every freedom.
func (a *alu) computeFloat(k *operation, out []Word, in []Value) {
	var classes ir.FPClass
	if excluded := forbidden(a.fastMath(k.flags)); excluded != 0 || k.width <= 64 || !k.changesSignOnly() {
		for _, arg := range in {
			if arg.Type.IsFloat() {
				classes |= formatOf(arg.Type).class(arg.Uint64())
			}
		}
		if classes&excluded != 0 {
			fill(out, Word{Flags: Poison})
			return
		}
	}
	switch {
	case k.changesSignOnly():
		changeSign(k, out, in)
		for i := range out {
			out[i] = Word{Bits: out[i].Bits}
		}
	case !k.to.IsFloat():
		a.fromFloat(k, out, in)
	case k.op == ir.OpUIToFP && k.flags.Has(ir.NNeg) && in[0].Words[(k.width-1)/64].Bits>>((k.width-1)%64) != 0:
		fill(out, Word{Flags: Poison})
	default:
		out[0] = a.rounded(k, in, classes)
	}
	if a.fn != nil && a.fn.flushesDenormals && k.id != ir.IsFPClass && !k.changesSignOnly() {
		if k.to.IsFloat() && out[0].Flags&Poison == 0 {
			classes |= formatOf(k.to).classes(out[0])
		}
		if subnormal := classes&(ir.NegSubnormal|ir.PosSubnormal) != 0; subnormal && a.exact {
			inconclusive("no model of denormal-fp-math")
		} else if subnormal {
			setUnknown(out, k.to.Bits, MaybePoison)
		}
	}
	flags := k.flags
	if a.exact && (classes&ir.AnyZero == 0 || k.id == ir.FAbs || k.id == ir.CopySign) {
		flags &^= ir.NSZ // on any reading of nsz, a zero may change sign where an operand's could have done it
	}
	a.applyFastMath(flags, Value{k.to, out})
}

// rounded is a float result.
func (a *alu) rounded(k *operation, in []Value, operands ir.FPClass) Word {
	f := formatOf(k.to)
	var x [3]float64
	for i, arg := range in {
		if arg.Type.IsFloat() {
			x[i] = formatOf(arg.Type).decode(arg.Uint64())
		} else {
			x[i] = f.fromInteger(arg, k.op != ir.OpUIToFP)
		}
	}
	result, precise := floatResult(k, f, x[0], x[1], x[2])
	if i := slices.IndexFunc(x[:], math.IsNaN); i >= 0 && a.exact && math.IsNaN(result) {
		// Most processors pass a NaN on, so a witness that does the same can be seen on them too.
		return Word{Bits: f.encode(x[i]) | f.quietBit()}
	}
	w := a.floatWord(f, result)
	cover := func(other float64) {
		lane := []Word{w}
		joinLanes(lane, []Word{a.floatWord(f, other)})
		w = lane[0]
	}
	switch extreme := isExtreme(k.id); {
	case a.exact:
	case !precise || !extreme && k.from.IsFloat() && a.fastMath(k.flags).Has(ir.Reassoc|ir.ARcp|ir.Contract|ir.AFn):
		w = Word{Unknown: mask(f.width)}
	case k.id == ir.FMulAdd:
		cover(f.decode(f.encode(float64(x[0]*x[1]))) + x[2])
	case k.id == ir.MinNum || k.id == ir.MaxNum:
		if operands&ir.SignalingNaN != 0 {
			cover(math.NaN())
		} else if x[0] == x[1] {
			cover(x[0])
			cover(x[1])
		}
	}
	return w
}

func (a *alu) floatWord(f floatFormat, x float64) Word {
	switch {
	case !math.IsNaN(x):
		return Word{Bits: f.encode(x)}
	case a.exact:
		if !a.madeNaN { // one choice serves the whole run, so that NaNs do not multiply the tapes
			a.madeNaN, a.negativeNaN = true, a.flip()
		}
		return Word{Bits: f.quietNaN() | f.sign()*bit(a.negativeNaN)}
	}
	return f.someNaN()
}

func isExtreme(id ir.Intrinsic) bool { return ir.MinNum <= id && id <= ir.MaximumNum }

// floatResult is a result before its rounding to the format. It is not precise where libraries differ.
func floatResult(k *operation, f floatFormat, x, y, z float64) (result float64, precise bool) {
	switch k.op {
	case ir.OpFAdd:
		return x + y, true
	case ir.OpFSub:
		return x - y, true
	case ir.OpFMul:
		return x * y, true
	case ir.OpFDiv:
		return x / y, true
	case ir.OpFRem:
		return math.Mod(x, y), true
	case ir.OpFPTrunc, ir.OpFPExt, ir.OpUIToFP, ir.OpSIToFP:
		return x, true
	}
	switch k.id {
	case ir.Canonicalize:
		return x, true
	case ir.Sqrt:
		return math.Sqrt(x), true
	case ir.FMA, ir.FMulAdd:
		return f.fused(x, y, z), true
	case ir.LdExp:
		return math.Ldexp(x, int(min(max(y, math.MinInt16), math.MaxInt16))), true
	case ir.MinNum, ir.MinimumNum, ir.MaxNum, ir.MaximumNum, ir.Minimum, ir.Maximum:
		return extreme(k.id, x, y), true
	case ir.Floor, ir.Ceil, ir.FTrunc, ir.Round, ir.Rint, ir.NearbyInt, ir.RoundEven:
		return integral(k.id, x), true
	}
	return transcendental(k.id, x, y), false
}

func extreme(id ir.Intrinsic, x, y float64) float64 {
	if id != ir.Minimum && id != ir.Maximum {
		if math.IsNaN(x) {
			x = y
		} else if math.IsNaN(y) {
			y = x
		}
	}
	if id == ir.MinNum || id == ir.MinimumNum || id == ir.Minimum {
		return min(x, y)
	}
	return max(x, y)
}

func integral(id ir.Intrinsic, x float64) float64 {
	switch id {
	case ir.Floor:
		return math.Floor(x)
	case ir.Ceil:
		return math.Ceil(x)
	case ir.Round, ir.LRound, ir.LLRound:
		return math.Round(x)
	case ir.Rint, ir.NearbyInt, ir.RoundEven, ir.LRint, ir.LLRint:
		return math.RoundToEven(x)
	}
	return math.Trunc(x)
}

func transcendental(id ir.Intrinsic, x, y float64) float64 {
	switch id {
	case ir.Sin:
		return math.Sin(x)
	case ir.Cos:
		return math.Cos(x)
	case ir.Tan:
		return math.Tan(x)
	case ir.Exp:
		return math.Exp(x)
	case ir.Exp2:
		return math.Exp2(x)
	case ir.Exp10:
		return math.Pow(10, x)
	case ir.Log:
		return math.Log(x)
	case ir.Log2:
		return math.Log2(x)
	case ir.Log10:
		return math.Log10(x)
	case ir.Pow, ir.PowI:
		return math.Pow(x, y)
	}
	inconclusive("no model of " + id.String())
	return 0
}

// floatOrder is the bit of a float predicate that describes two operands.
func floatOrder(x, y float64) ir.Pred {
	switch {
	case x == y:
		return ir.FOEQ
	case x > y:
		return ir.FOGT
	case x < y:
		return ir.FOLT
	}
	return ir.FUNO
}

// fromFloat is a compare, a test or a conversion to an integer.
func (a *alu) fromFloat(k *operation, out []Word, in []Value) {
	f := formatOf(k.from)
	x := f.decode(in[0].Uint64())
	if k.op == ir.OpFCmp {
		out[0] = Word{Bits: bit(k.pred&floatOrder(x, f.decode(in[1].Uint64())) != 0)}
		return
	}
	if k.id == ir.IsFPClass {
		out[0] = Word{Bits: bit(f.class(in[0].Uint64())&ir.FPClass(in[1].Uint64()) != 0)}
		return
	}
	n, width, signed := new(big.Int), k.to.Bits, k.op != ir.OpFPToUI && k.id != ir.FPToUISat
	if math.IsInf(x, 0) {
		n.Lsh(big.NewInt(int64(math.Copysign(1, x))), uint(width))
	} else if !math.IsNaN(x) {
		big.NewFloat(integral(k.id, x)).Int(n)
	}
	switch {
	case k.id == ir.FPToSISat || k.id == ir.FPToUISat:
		setBig(out, saturate(n, width, signed), width)
	case fitsIn(n, width, signed) && !math.IsNaN(x):
		setBig(out, n, width)
	case k.op != ir.OpCall:
		fill(out, Word{Flags: Poison})
	case a.exact: // the result of lround and its kin is unspecified
		clear(out)
	default:
		setUnknown(out, width, Undef)
	}
}

// widenFloats prepares unknown operands: nsz frees the signs of zeros, and where only its class
// matters some NaN becomes one of two.
func (a *alu) widenFloats(k *operation, in []Value) {
	for _, arg := range in {
		if !arg.Type.IsFloat() {
			continue
		}
		if a.fastMath(k.flags).Has(ir.NSZ) {
			a.eitherZero(arg)
		}
		if w := &arg.Words[0]; w.Flags&SomeNaN != 0 && !k.changesSignOnly() {
			f := formatOf(arg.Type)
			w.Bits, w.Unknown = f.infinity()|1, f.quietBit()
		}
	}
}

// knownFloat is known for an operation whose first operand is a float.
func (a *alu) knownFloat(k *operation, out []Word, in []Value) {
	var flags Flags
	var possible ir.FPClass
	someIsNaN := false
	for _, arg := range in {
		if arg.Type.IsFloat() && (arg.Type.Bits <= 64 || k.flags != 0 || !k.changesSignOnly()) {
			classes := formatOf(arg.Type).classes(arg.Words[0])
			possible, someIsNaN = possible|classes, someIsNaN || classes&^ir.AnyNaN == 0
		}
	}
	if possible&forbidden(a.fastMath(k.flags)) != 0 || k.op == ir.OpFPToSI || k.op == ir.OpFPToUI {
		flags = MaybePoison
	}
	switch {
	case k.changesSignOnly():
		changeSign(k, out, in)
		out[len(out)-1].Bits &^= out[len(out)-1].Unknown
		flags |= out[0].Flags & SomeNaN
	case k.op == ir.OpFCmp && (someIsNaN || k.pred == ir.FFalse || k.pred == ir.FTrue):
		out[0] = Word{Bits: bit(k.pred&ir.FUNO != 0)}
	case k.op == ir.OpFCmp && possible&ir.AnyNaN == 0 && (k.pred == ir.FORD || k.pred == ir.FUNO):
		out[0] = Word{Bits: bit(k.pred == ir.FORD)}
	default:
		setUnknown(out, k.to.Bits, 0)
	}
	setFlags(out, flags)
	a.applyFastMath(k.flags, Value{k.to, out})
}
