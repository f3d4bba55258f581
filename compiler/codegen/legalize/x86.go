package legalize

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

var x86Shifts = map[string]ir.Op{"psll": ir.OpShl, "psrl": ir.OpLShr, "psra": ir.OpAShr}

// x86Intrinsic does, on any target, a vector intrinsic named as in "sse2.psrl.d". It gives nil for one that it does not know.
func (e *expander) x86Intrinsic(name string, t *ir.Type, args []*ir.Value) *group {
	words := strings.Split(name, ".")
	if len(words) < 2 || len(args) < 2 || !args[0].Type.IsVector() || !t.IsVector() || e.layout.BitSize(t)%registerBits != 0 {
		return nil
	}
	mnemonic, variant := words[1], strings.Join(words[2:min(len(words), 3)], "")
	alike := args[0].Type == args[1].Type && e.layout.BitSize(args[0].Type) == e.layout.BitSize(t)
	switch op, isShift := x86Shifts[mnemonic[:min(len(mnemonic), 4)]]; {
	case strings.HasPrefix(mnemonic, "vperm2") && len(args) == 3 && alike && args[0].Type == t && t.Len > 1 && args[2].Type.IsInt():
		return e.permuteHalves(t, e.scalarsOf(args[0]), e.scalarsOf(args[1]), e.scalar(args[2]))
	case len(args) != 2 || !t.Elem.IsInt() || !args[0].Type.Elem.IsInt() || !args[1].Type.Scalar().IsInt():
		return nil
	case isShift && len(variant) == 1 && args[0].Type == t:
		return e.saturatingShift(op, e.group(args[0]), e.shiftCounts(mnemonic[4:], args[1]))
	case !alike:
		return nil
	}
	x, y := e.scalarsOf(args[0]), e.scalarsOf(args[1])
	lane := e.x86Lanewise(mnemonic, variant, t.Elem, x, y)
	if lane == nil {
		lane = e.x86Across(mnemonic, variant, t, x, y)
	}
	if lane == nil {
		return nil
	}
	return e.ofScalars(t, e.generate(t.Len, lane)...)
}

// x86Lanewise gives the way to compute each lane of the result from the same lane of x and y, or nil.
func (e *expander) x86Lanewise(mnemonic, variant string, t *ir.Type, x, y []*ir.Value) func(int) *ir.Value {
	switch {
	case x[0].Type != t:
	case mnemonic == "pavg":
		return func(i int) *ir.Value { return e.sub(e.or(x[i], y[i]), e.lshr(e.xor(x[i], y[i]), 1)) }
	case mnemonic == "pmulh" || mnemonic == "pmulhu":
		return func(i int) *ir.Value { return e.mulHigh(mnemonic == "pmulh", x[i], y[i]) }
	case mnemonic == "pmul" && variant == "hr":
		return func(i int) *ir.Value {
			product := e.fullProduct(true, x[i], y[i])
			return e.trunc(e.lshr(e.add(product, bit(product.Type, 14)), 15), t)
		}
	case mnemonic == "psign":
		return func(i int) *ir.Value { return e.choose(e.isZero(y[i]), y[i], e.negateIf(e.signs(y[i]), x[i])) }
	}
	return nil
}

// x86Across is x86Lanewise for operations that read several lanes, all within one block of 128 bits.
func (e *expander) x86Across(mnemonic, variant string, t *ir.Type, x, y []*ir.Value) func(int) *ir.Value {
	elem, block := t.Elem, max(registerBits/x[0].Type.Bits, 1)
	both := func(i int) *ir.Value { return [...][]*ir.Value{x, y}[i/block%2][i/(2*block)*block+i%block] }
	switch {
	case strings.HasPrefix(mnemonic, "pmadd") && len(x) == 2*t.Len:
		bytes := elem == ir.I16 // unsigned times signed, and the sum saturates
		product := func(i int) *ir.Value { return e.mul(e.resize(extension(!bytes), x[i], elem), e.sext(y[i], elem)) }
		return func(i int) *ir.Value { return e.combine(x86Sum(false, bytes), product(2*i), product(2*i+1)) }
	case (mnemonic == "phadd" || mnemonic == "phsub") && len(x) == t.Len:
		how := x86Sum(mnemonic == "phsub", variant == "sw")
		return func(i int) *ir.Value { return e.combine(how, both(2*i), both(2*i+1)) }
	case slices.Contains([]string{"packsswb", "packssdw", "packuswb", "packusdw"}, mnemonic) && 2*len(x) == t.Len:
		wide := x[0].Type
		low, high := number(wide, 0), lowBits(wide, elem.Bits)
		if strings.HasPrefix(mnemonic, "packs") {
			low, high = e.sext(signBit(elem), wide), lowBits(wide, elem.Bits-1)
		}
		return func(i int) *ir.Value { return e.trunc(e.clamp(both(i), low, high), elem) }
	case mnemonic == "psad" && len(x) == 8*t.Len:
		return func(i int) *ir.Value {
			sum := number(ir.I32, 0)
			for k := 8 * i; k < 8*i+8; k++ {
				sum = e.add(sum, e.unary(ir.Abs, e.sub(e.zext(x[k], ir.I32), e.zext(y[k], ir.I32))))
			}
			return e.zext(sum, elem)
		}
	case mnemonic == "pshuf" && variant == "b" && len(x) == t.Len:
		return func(i int) *ir.Value {
			picked := e.pick(x[i/block*block:][:block], e.and(y[i], number(elem, block-1)))
			return e.choose(e.isNegative(y[i]), number(elem, 0), picked)
		}
	}
	return nil
}

func x86Sum(subtracts, saturates bool) combiner {
	switch {
	case subtracts && saturates:
		return combiner{id: ir.SSubSat}
	case saturates:
		return combiner{id: ir.SAddSat}
	case subtracts:
		return combiner{op: ir.OpSub}
	}
	return combiner{op: ir.OpAdd}
}

// shiftCounts is the count for each lane, or one for them all.
func (e *expander) shiftCounts(form string, operand *ir.Value) []*ir.Value {
	lanes := e.scalarsOf(operand)
	if form != "" {
		return lanes
	}
	return e.listOf(e.join(lanes[:min(len(lanes), ceilDiv(64, lanes[0].Type.Bits))], ir.I64))
}

// saturatingShift shifts as x86 does: a count past the width shifts everything out.
func (e *expander) saturatingShift(op ir.Op, g *group, counts []*ir.Value) *group {
	width := g.t.Elem.Bits
	if count := counts[0]; len(counts) == 1 && count.Op == ir.OpInt && count.Bits < uint64(width) &&
		e.isPackable(g.t) && e.selectsAll(registerOf(g.t.Elem), op) {
		return e.ofRegisters(g.t, e.each(e.registers(g), func(r *ir.Value) *ir.Value { return e.shift(op, r, int(count.Bits)) }))
	}
	return e.ofScalars(g.t, e.generate(g.t.Len, func(i int) *ir.Value {
		x, count := e.lanes(g)[i], counts[i%len(counts)]
		beyond := number(x.Type, 0)
		if op == ir.OpAShr {
			beyond = e.signs(x)
		}
		return e.choose(e.cmp(ir.ULT, count, number(count.Type, width)), e.binary(op, x, e.zext(count, x.Type)), beyond)
	})...)
}

// permuteHalves is vperm2f128: each half of the control picks a half of x or y, or zero.
func (e *expander) permuteHalves(t *ir.Type, x, y []*ir.Value, control *ir.Value) *group {
	half := t.Len / 2
	return e.ofScalars(t, e.generate(t.Len, func(i int) *ir.Value {
		isSet := func(n int) *ir.Value { return e.isNonZero(e.and(control, bit(control.Type, i/half*4+n))) }
		low, high := i%half, i%half+half
		picked := e.choose(isSet(1), e.choose(isSet(0), y[high], y[low]), e.choose(isSet(0), x[high], x[low]))
		return e.choose(isSet(3), ir.Zero(t.Elem), picked)
	})...)
}
