package aarch64

import (
	"math/bits"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	modifierRewrite    = stage.Rewrite("modified-operand")
	multiplyAddRewrite = stage.Rewrite("multiply-add")
	longProductRewrite = stage.Rewrite("long-multiply")
	shiftAddRewrite    = stage.Rewrite("multiply-by-shift")
	invertRewrite      = stage.Rewrite("inverted-operand")
	bitfieldRewrite    = stage.Rewrite("bitfield")
	insertRewrite      = stage.Rewrite("bitfield-insert")
	freeZextRewrite    = stage.Rewrite("free-zext")
)

// constantShift is the amount of a scalar shift by a constant.
func constantShift(v *ir.Value) (amount int, ok bool) {
	if !v.Op.IsShift() || v.Args[1].Op != ir.OpInt {
		return 0, false
	}
	return int(v.Args[1].Bits & uint64(v.Type.Bits-1)), true
}

// field is the low bits of a value, extended with zeros or with their sign.
type field struct {
	of     *ir.Value
	width  int
	signed bool
}

// asField sees a value that only the current instruction needs as an extension or a mask. Any other is all of itself.
func (s selector) asField(v *ir.Value) field {
	switch {
	case s.IsPart(v, ir.OpAnd):
		if width := lowMask(v.Args[1]); width > 0 {
			return field{v.Args[0], width, false}
		}
	case s.IsPart(v, ir.OpZExt) || s.IsPart(v, ir.OpSExt):
		if x := v.Args[0]; x.Op != ir.OpLoad && x.Type != ir.I1 {
			return field{x, x.Type.Bits, v.Op == ir.OpSExt}
		}
	}
	return field{v, v.Type.Bits, false}
}

// lowMask counts the bits of a constant that is a run of ones from bit 0, and is zero for any other value.
func lowMask(v *ir.Value) int {
	if v.Op != ir.OpInt || v.Bits&(v.Bits+1) != 0 {
		return 0
	}
	return bits.Len64(v.Bits)
}

// modified sees the second operand of an instruction as a modifier on another value, which is nil if there is none.
func (s selector) modified(v *ir.Value, format uint8) (x *ir.Value, modifier int64) {
	amount, isShift := constantShift(v)
	if isShift = isShift && s.IsPart(v, v.Op); !isShift {
		x, amount = v, 0
	} else if v.Op == ir.OpShl && amount <= 4 {
		x = v.Args[0]
	}
	if x != nil && format == arithmetic {
		if f := s.asField(x); f.of != x && f.width >= 8 && f.width <= 32 && f.width&(f.width-1) == 0 {
			kind := uxtb + int(log2(uint8(f.width/8)))
			if f.signed {
				kind += sxtb - uxtb
			}
			return f.of, fields(kind, amount)
		}
	}
	if !isShift {
		return nil, 0
	}
	return v.Args[0], fields(int(v.Op-ir.OpShl), amount)
}

// foldsBetter reports whether x, of two operands that commute, should be the second.
func (s selector) foldsBetter(x, y *ir.Value, format uint8) bool {
	if x.IsConst() || y.IsConst() {
		return x.Op == ir.OpInt
	}
	inner, _ := s.modified(x, format)
	return inner != nil
}

// second gives the Src and Imm for the second operand of an arithmetic or logical operation, if that is not an immediate.
func (s selector) second(y *ir.Value, format uint8) (mir.Reg, int64) {
	if inner, modifier := s.modified(y, format); inner != nil && s.Allows(modifierRewrite) {
		return s.Use(inner), modifier
	}
	return s.Use(y), 0
}

// addend is a constant that add and sub take, if need be as its negative.
func addend(v *ir.Value) (n int64, negated, ok bool) {
	n, ok = codegen.Immediate(v)
	if negated = n < 0; negated {
		n = -n
	}
	_, fits := arithmeticField(n)
	return n, negated, ok && fits
}

// pattern is a constant that logical operations take.
func pattern(v *ir.Value, size uint8) (n int64, ok bool) {
	if n, ok = codegen.Immediate(v); ok {
		_, ok = logicalField(n, size)
	}
	return n, ok
}

// sum selects add or sub.
func (s selector) sum(op mir.Op, x, y *ir.Value) mir.Reg {
	if op == add && (s.foldsBetter(x, y, arithmetic) || s.IsPart(x, ir.OpMul) && !y.IsConst()) {
		x, y = y, x
	}
	size := s.SizeOf(x.Type)
	switch n, negated, ok := addend(y); {
	case ok && negated:
		return s.integer(add+sub-op, size, n, s.Use(x))
	case ok:
		return s.integer(op, size, n, s.Use(x))
	case s.IsPart(y, ir.OpMul) && s.Allows(multiplyAddRewrite):
		return s.product(madd+op-add, y, s.orZero(x))
	case x.IsZero(): // beside an extended operand, register 31 would be sp
		r, modifier := s.second(y, logical)
		return s.integer(op, size, modifier, zr, r)
	}
	r, modifier := s.second(y, arithmetic)
	return s.integer(op, size, modifier, s.Use(x), r)
}

func (s selector) multiply(v *ir.Value) mir.Reg {
	x, y := codegen.Operands(v)
	if n, _ := codegen.Immediate(y); n > 2 && (n-1)&(n-2) == 0 && s.Allows(shiftAddRewrite) {
		return s.integer(add, s.SizeOf(v.Type), fields(lsl, bits.TrailingZeros64(uint64(n-1))), s.Use(x), s.Use(x))
	}
	return s.product(madd, v, zr)
}

// product selects a multiplication as madd or msub.
func (s selector) product(op mir.Op, v *ir.Value, base mir.Reg) mir.Reg {
	x, y := v.Args[0], v.Args[1]
	if op == madd && x.Op == y.Op && (x.Op == ir.OpSExt || x.Op == ir.OpZExt) &&
		x.Args[0].Type == ir.I32 && y.Args[0].Type == ir.I32 && s.Allows(longProductRewrite) {
		if op = umaddl; x.Op == ir.OpSExt {
			op = smaddl
		}
		x, y = x.Args[0], y.Args[0]
	}
	return s.integer(op, s.SizeOf(v.Type), 0, s.Use(x), s.Use(y), base)
}

func isAllOnes(v *ir.Value) bool {
	each := v.Uniform()
	return each != nil && each.Op == ir.OpInt && each.Int64() == -1
}

// isNot reports whether v is a complement that only the current instruction needs.
func (s selector) isNot(v *ir.Value) bool {
	return s.IsPart(v, ir.OpXor) && v.Type != ir.I1 && isAllOnes(v.Args[1])
}

func (s selector) logic(v *ir.Value) mir.Reg {
	x, y := codegen.Operands(v)
	op, size := and+mir.Op(v.Op-ir.OpAnd), s.SizeOf(v.Type)
	if r, ok := s.bitfieldLogic(v, x, y); ok {
		return r
	}
	if n, ok := pattern(y, size); ok {
		return s.integer(op, size, n, s.Use(x))
	}
	if op == eor && isAllOnes(y) {
		r, modifier := s.second(x, logical)
		return s.integer(orn, size, modifier, zr, r)
	}
	if s.isNot(x) || s.foldsBetter(x, y, logical) {
		x, y = y, x
	}
	if s.isNot(y) && s.Allows(invertRewrite) {
		op, y = op+bic-and, y.Args[0]
	}
	r, modifier := s.second(y, logical)
	return s.integer(op, size, modifier, s.Use(x), r)
}

// bitfieldLogic selects an and that extracts a field, or an or that inserts one.
func (s selector) bitfieldLogic(v, x, y *ir.Value) (mir.Reg, bool) {
	size, all := s.SizeOf(v.Type), v.Type.Bits
	switch v.Op {
	case ir.OpAnd:
		from, ok := constantShift(x)
		if width := lowMask(y); ok && x.Op != ir.OpShl && width > 0 && from+width <= all && s.IsNearby(x) && s.Allows(bitfieldRewrite) {
			return s.integer(ubfm, size, fields(from, from+width-1), s.Use(x.Args[0])), true
		}
	case ir.OpOr:
		for range 2 {
			if f, at, ok := s.inserted(x, y); ok && s.Allows(insertRewrite) {
				return s.integer(bfm, size, fields(-at&(all-1), f.width-1), s.Use(x.Args[0]), s.Use(f.of)), true
			}
			x, y = y, x
		}
	}
	return mir.None, false
}

// inserted reports whether one value clears just the bits where another has a field.
func (s selector) inserted(cleared, placed *ir.Value) (f field, at int, ok bool) {
	all := placed.Type.Bits
	if all == 1 || !s.IsPart(cleared, ir.OpAnd) || cleared.Args[1].Op != ir.OpInt {
		return f, 0, false
	}
	if amount, isConstant := constantShift(placed); isConstant && s.IsPart(placed, ir.OpShl) {
		placed, at = placed.Args[0], amount
	}
	f = s.asField(placed)
	f.width = min(f.width, all-at)
	return f, at, !f.signed && cleared.Args[1].Bits^ones(all) == ones(f.width)<<at
}

func extractor(signed bool) mir.Op {
	if signed {
		return sbfm
	}
	return ubfm
}

func (s selector) shift(v *ir.Value) mir.Reg {
	x, size, all := v.Args[0], s.SizeOf(v.Type), v.Type.Bits
	amount, ok := constantShift(v)
	if !ok {
		return s.integer(lslv+mir.Op(v.Op-ir.OpShl), size, 0, s.Use(x), s.ShiftAmount(v.Args[1]))
	}
	if v.Op == ir.OpShl {
		f := s.asField(x)
		if f.of != x && !s.Allows(bitfieldRewrite) {
			f = field{x, all, false}
		}
		return s.integer(extractor(f.signed), size, fields(-amount&(all-1), min(f.width, all-amount)-1), s.Use(f.of))
	}
	up, ok := constantShift(x)
	if ok && s.IsPart(x, ir.OpShl) && s.Allows(bitfieldRewrite) {
		x = x.Args[0]
	} else {
		up = 0
	}
	return s.integer(extractor(v.Op == ir.OpAShr), size, fields((amount-up)&(all-1), all-1-up), s.Use(x))
}

// funnel selects fshl or fshr: a rotation, or by a constant.
func (s selector) funnel(id ir.Intrinsic, high, low, count *ir.Value) mir.Reg {
	size, mask := s.SizeOf(high.Type), int64(high.Type.Bits-1)
	n, isConstant := codegen.Immediate(count)
	switch {
	case !isConstant && id == ir.FShl:
		return s.integer(rorv, size, 0, s.Use(high), s.integer(sub, size, 0, zr, s.ShiftAmount(count)))
	case !isConstant:
		return s.integer(rorv, size, 0, s.Use(high), s.ShiftAmount(count))
	case id == ir.FShr:
		return s.integer(extr, size, n&mask, s.Use(high), s.Use(low))
	case n&mask == 0:
		return s.Use(high)
	}
	return s.integer(extr, size, -n&mask, s.Use(high), s.Use(low))
}

func (s selector) extend(v *ir.Value) mir.Reg {
	x, size, signed := v.Args[0], s.SizeOf(v.Type), v.Op == ir.OpSExt
	if x.Op == ir.OpLoad && !isOrdered(x) {
		if r, ok := s.ExtendingLoad(v); ok {
			return r
		}
	}
	switch width := x.Type.Bits; {
	case signed && width == 1 && x.HasOneUse() && s.IsNearby(x):
		return s.flag(csinv, size, s.Condition(x))
	case signed:
		return s.integer(sbfm, size, fields(0, width-1), s.Use(x))
	case width == 1, width < 32 && x.Op != ir.OpTrunc: // umov and ldar extend
		return s.Use(x)
	case width == 32 && codegen.IsZeroExtended(x) && s.Allows(freeZextRewrite):
		return s.Use(x)
	default:
		return s.integer(ubfm, 4, fields(0, width-1), s.Use(x))
	}
}
