package legalize

import (
	"regexp"

	"misfold/compiler/ir"
)

var (
	x86Shift      = regexp.MustCompile(`^x86\.(?:sse2|avx2|avx512)\.ps(ll|rl|ra)([iv]?)\.[wdq](?:\.\d+)?$`)
	x86Permute    = regexp.MustCompile(`^x86\.(?:avx\.vperm2f128\.(?:pd|ps|si)\.256|avx2\.vperm2i128)$`)
	altivecAccess = regexp.MustCompile(`^ppc\.altivec\.(lvx|stvx)l?$`)

	x86ShiftOps = map[string]ir.Op{"ll": ir.OpShl, "rl": ir.OpLShr, "ra": ir.OpAShr}
)

// machineIntrinsic does, on any target, those intrinsics of one instruction set that the interpreter models.
func (e *expander) machineIntrinsic(name string, t *ir.Type, args []*ir.Value) (g *group, known bool) {
	if match := x86Shift.FindStringSubmatch(name); match != nil && len(args) == 2 && t.IsVector() && args[0].Type == t {
		return e.saturatingShift(x86ShiftOps[match[1]], e.group(args[0]), e.shiftCounts(match[2], args[1])), true
	}
	if x86Permute.MatchString(name) && len(args) == 3 && t.IsVector() && args[0].Type == t && args[1].Type == t {
		return e.permuteHalves(t, e.scalarsOf(args[0]), e.scalarsOf(args[1]), e.scalar(args[2])), true
	}
	if altivecAccess.MatchString(name) && len(args) > 0 && args[len(args)-1].Type.IsPtr() {
		address := e.scalar(args[len(args)-1])
		p := place{base: e.intrinsic(ir.PtrMask, address.Type, address, number(e.word, -registerBytes)), align: registerBytes}
		if !t.IsVoid() {
			return e.loadGroup(t, p), true
		}
		e.storeGroup(e.group(args[0]), p)
		return nil, true
	}
	return nil, false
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
