package legalize

import (
	"math/bits"
	"strconv"

	"misfold/compiler/ir"
)

func isSignedDivision(op ir.Op) bool { return op == ir.OpSDiv || op == ir.OpSRem }
func isRemainder(op ir.Op) bool      { return op == ir.OpURem || op == ir.OpSRem }

// divide does a division or a remainder of scalars.
func (e *expander) divide(op ir.Op, x, y *ir.Value) *ir.Value {
	t, signed := x.Type, isSignedDivision(op)
	padded := e.padded(t)
	x, y = e.resize(extension(signed), x, padded), e.resize(extension(signed), y, padded)
	d, constant := newDivisor(y, signed)
	switch {
	case constant && (d.isPowerOfTwo() || e.isLegalInt(padded)) && e.door.Allows(divideByConstant):
		d.roomy = t != padded
		return e.trunc(e.byConstant(op, x, d), t)
	case padded.Bits == 2*e.word.Bits:
		return e.trunc(e.libcall("__"+divisionNames[op]+machineModes[padded.Bits]+"3", padded, x, y), t)
	case !e.isLegalInt(padded):
		return e.trunc(e.divideWide(op, x, y), t)
	case isRemainder(op) && !e.selects(Operation{Op: op, Type: padded, From: padded}):
		return e.trunc(e.sub(x, e.mul(e.binary(op-ir.OpURem+ir.OpUDiv, x, y), y)), t)
	}
	return e.trunc(e.binary(op, x, y), t)
}

// The parts of the names of libgcc's helpers.
var (
	divisionNames = map[ir.Op]string{ir.OpUDiv: "udiv", ir.OpSDiv: "div", ir.OpURem: "umod", ir.OpSRem: "mod"}
	machineModes  = map[int]string{64: "di", 128: "ti"}
)

func (e *expander) divideRegisters(op ir.Op, x, y *group) []*ir.Value {
	lane := uniformConstant(y)
	if lane == nil {
		return nil
	}
	t, signed := registerOf(x.t.Elem), isSignedDivision(op)
	d, ok := newDivisor(lane, signed)
	high := Operation{Op: ir.OpCall, Intrinsic: ir.UMulHigh, Type: t, From: t, Uniform: true}
	if signed {
		high.Intrinsic = ir.SMulHigh
	}
	ok = ok && e.selectsAll(t, ir.OpAdd, ir.OpSub, ir.OpShl, ir.OpLShr) && (!signed || e.selectsAll(t, ir.OpAShr)) &&
		(d.isPowerOfTwo() || e.selects(high) && (!isRemainder(op) || e.selectsAll(t, ir.OpMul)))
	if !ok || !e.door.Allows(divideByConstant) {
		return nil
	}
	return e.each(e.registers(x), func(r *ir.Value) *ir.Value { return e.byConstant(op, r, d) })
}

// divisor is a constant that is not zero.
type divisor struct {
	magnitude uint64
	negative  bool
	roomy     bool // the dividend does not need the top bit of its type
}

func newDivisor(v *ir.Value, signed bool) (d divisor, ok bool) {
	if v.Op != ir.OpInt || !v.FitsUint64() || v.IsZero() {
		return d, false
	}
	if signed && isSmallInt(v) && v.Int64() < 0 {
		return divisor{magnitude: uint64(-v.Int64()), negative: true}, true
	}
	return divisor{magnitude: v.Bits}, true
}

func (d divisor) isPowerOfTwo() bool { return bits.OnesCount64(d.magnitude) == 1 }
func (d divisor) log() int           { return bits.Len64(d.magnitude) - 1 }

// reciprocal is 2^power / d rounded up, modulo 2^64, with what the rounding added, times d.
func (d divisor) reciprocal(power int) (multiplier, excess uint64) {
	var high, low uint64 = 0, 1 << power
	if power >= 64 {
		high = 1 << (power - 64)
	}
	if power == 128 { // 2^64 does not fit, but is the same as this modulo d
		high = -d.magnitude
	}
	quotient, remainder := bits.Div64(high%d.magnitude, low, d.magnitude)
	return quotient + 1, d.magnitude - remainder
}

// byConstant divides by shifting, or by multiplying with a reciprocal as Granlund and Montgomery do.
func (e *expander) byConstant(op ir.Op, x *ir.Value, d divisor) *ir.Value {
	var quotient *ir.Value
	switch {
	case op == ir.OpURem && d.isPowerOfTwo():
		return e.and(x, lowBits(x.Type, d.log()))
	case isSignedDivision(op):
		quotient = e.signedQuotient(x, d)
	default:
		quotient = e.unsignedQuotient(x, d)
	}
	switch {
	case isRemainder(op):
		return e.sub(x, e.scale(quotient, d.magnitude))
	case d.negative:
		return e.neg(quotient)
	}
	return quotient
}

func (e *expander) unsignedQuotient(x *ir.Value, d divisor) *ir.Value {
	width, log := x.Type.Scalar().Bits, d.log()
	if d.isPowerOfTwo() {
		return e.lshr(x, log)
	}
	if multiplier, excess := d.reciprocal(width + log); excess <= 1<<log || d.roomy {
		return e.lshr(e.mulHigh(false, x, ir.ConstBits(x.Type, multiplier)), log)
	}
	multiplier, _ := d.reciprocal(width + log + 1) // its top bit does not fit: x is added for it
	high := e.mulHigh(false, x, ir.ConstBits(x.Type, multiplier))
	return e.lshr(e.add(e.lshr(e.sub(x, high), 1), high), log)
}

// signedQuotient divides by the magnitude of d.
func (e *expander) signedQuotient(x *ir.Value, d divisor) *ir.Value {
	width, log := x.Type.Scalar().Bits, d.log()
	switch {
	case log == 0:
		return x
	case d.isPowerOfTwo():
		return e.ashr(e.add(x, e.lshr(e.signs(x), width-log)), log)
	}
	var floor *ir.Value
	if multiplier, excess := d.reciprocal(width + log - 1); excess < 1<<log {
		floor = e.ashr(e.mulHigh(true, x, ir.ConstBits(x.Type, multiplier)), log-1)
	} else {
		multiplier, _ = d.reciprocal(width + log) // reads as negative: x is added for it
		floor = e.ashr(e.add(e.mulHigh(true, x, ir.ConstBits(x.Type, multiplier)), x), log)
	}
	return e.add(floor, e.lshr(x, width-1))
}

// divideWide divides integers for which libgcc has no helper.
func (e *expander) divideWide(op ir.Op, x, y *ir.Value) *ir.Value {
	if !isSignedDivision(op) {
		return e.callHelper(op, x, y)
	}
	xSigns, ySigns := e.signs(x), e.signs(y)
	x, y = e.negateIf(xSigns, x), e.negateIf(ySigns, y)
	if op == ir.OpSRem {
		return e.negateIf(xSigns, e.callHelper(ir.OpURem, x, y))
	}
	return e.negateIf(e.xor(xSigns, ySigns), e.callHelper(ir.OpUDiv, x, y))
}

// maxInlineProduct is the most words that are multiplied with no loop, which takes quadratic code.
const maxInlineProduct = 32

// callHelper does mul, udiv or urem in an internal function, which it adds to the module if need be.
func (e *expander) callHelper(op ir.Op, x, y *ir.Value) *ir.Value {
	t := x.Type
	name := "misfold." + op.String() + ".i" + strconv.Itoa(t.Bits)
	if e.module.Lookup(name) == nil {
		helper := e.module.NewFunc(name, ir.Signature(t, []*ir.Type{t, t}, false))
		helper.Linkage = ir.Internal
		defineBitLoop(helper, op)
	}
	return e.libcall(name, t, x, y)
}

// defineBitLoop gives f a body that goes through its first operand from the top bit down.
// A division shifts the quotient in at the bottom as it goes.
func defineBitLoop(f *ir.Func, op ir.Op) {
	t, y := f.Result(), f.Params[1]
	entry, loop, exit := f.NewBlock("entry"), f.NewBlock("loop"), f.NewBlock("exit")
	ir.AtEnd(entry).Br(loop)
	b := ir.AtEnd(loop)
	x, sum, left := loop.NewPhi(t), loop.NewPhi(t), loop.NewPhi(ir.I32)
	top := b.Cmp(ir.SLT, x, number(t, 0))
	nextX, nextSum := b.Binary(ir.OpShl, x, number(t, 1)), b.Binary(ir.OpShl, sum, number(t, 1))
	if op == ir.OpMul {
		nextSum = b.Binary(ir.OpAdd, nextSum, b.Select(top, y, number(t, 0)))
	} else {
		nextSum = b.Binary(ir.OpOr, nextSum, b.Cast(ir.OpZExt, top, t))
		fits := b.Cmp(ir.UGE, nextSum, y)
		nextSum = b.Select(fits, b.Binary(ir.OpSub, nextSum, y), nextSum)
		nextX = b.Binary(ir.OpOr, nextX, b.Cast(ir.OpZExt, fits, t))
	}
	nextLeft := b.Binary(ir.OpSub, left, number(ir.I32, 1))
	b.CondBr(b.Cmp(ir.NE, nextLeft, number(ir.I32, 0)), loop, exit)
	for _, phi := range [...][3]*ir.Value{{x, f.Params[0], nextX}, {sum, number(t, 0), nextSum}, {left, number(ir.I32, t.Bits), nextLeft}} {
		phi[0].AddIncoming(phi[1], entry)
		phi[0].AddIncoming(phi[2], loop)
	}
	if op == ir.OpUDiv {
		ir.AtEnd(exit).Ret(nextX)
	} else {
		ir.AtEnd(exit).Ret(nextSum)
	}
}
