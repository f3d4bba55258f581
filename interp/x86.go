package interp

import (
	"strings"

	"misfold/compiler/ir"
)

// x86 evaluates a vector intrinsic of SSE2 to AVX-512, named as in "sse2.psrl.d".
func (a *alu) x86(name string, t *ir.Type, args []Value) (result Value, known bool) {
	_, name, _ = strings.Cut(name, ".")
	if len(args) < 2 || !args[0].Type.IsVector() || !t.IsVector() || a.layout.BitSize(t)%128 != 0 {
		return Value{}, false
	}
	x, y := a.picked(args[0]), a.picked(args[1])
	if strings.HasPrefix(name, "vperm2") && len(args) == 3 {
		return permuteHalves(x, y, a.number(args[2], "an immediate")), true
	}
	if !t.Elem.IsInt() || len(args) != 2 || a.layout.BigEndian {
		return Value{}, false
	}
	mnemonic, variant, _ := strings.Cut(name, ".")
	if op, isShift := x86Shifts[mnemonic[:min(4, len(mnemonic))]]; isShift && len(variant) == 1 {
		return a.x86Shift(op, mnemonic[4:], x, y), true
	}
	switch mnemonic {
	case "pavg":
		sum := a.apply(ir.OpAdd, a.doubled(x, ir.OpZExt), a.doubled(y, ir.OpZExt))
		return a.bitsFrom(a.apply(ir.OpAdd, sum, Bits(sum.Type, 1)), 1, t), true
	case "pmulh", "pmulhu":
		extend := either(mnemonic == "pmulhu", ir.OpZExt, ir.OpSExt)
		return a.bitsFrom(a.apply(ir.OpMul, a.doubled(x, extend), a.doubled(y, extend)), 16, t), true
	case "pmul":
		product := a.apply(ir.OpMul, a.doubled(x, ir.OpSExt), a.doubled(y, ir.OpSExt))
		return a.bitsFrom(a.apply(ir.OpAdd, product, Bits(product.Type, 1<<14)), 15, t), variant == "hr.sw"
	case "pmadd", "pmaddw", "pmaddubs":
		return a.multiplyAdd(x, y), true
	case "psign":
		zero := Zero(t)
		return a.zeroedIf(a.compare(ir.EQ, y, zero), a.selected(a.compare(ir.SLT, y, zero), a.apply(ir.OpSub, zero, x), x)), true
	case "phadd", "phsub":
		return a.horizontal(mnemonic == "phsub", variant == "sw", x, y), true
	case "packsswb", "packssdw", "packuswb", "packusdw":
		return a.pack(mnemonic[4] == 's', x, y), true
	case "psad":
		return a.sumDifferences(x, y, t), true
	case "pshuf":
		return a.shuffleBytes(x, y), variant == "b"
	}
	return Value{}, false
}

var x86Shifts = map[string]ir.Op{"psll": ir.OpShl, "psrl": ir.OpLShr, "psra": ir.OpAShr}

// x86Shift takes its count from each lane (form "v"), from a scalar ("i") or from the low 64 bits of a vector.
// A count that is too large shifts everything out.
func (a *alu) x86Shift(op ir.Op, form string, x, count Value) Value {
	if form == "" {
		count = a.reinterpreted(count, ir.Vector(2, ir.I64)).lane(0)
	}
	width := x.Type.Elem.Bits
	last := Bits(count.Type, uint64(width-1))
	shifted := a.apply(op, x, a.resized(a.intrinsicOf(ir.UMin, count, last), width, ir.OpZExt))
	if op == ir.OpAShr {
		return shifted
	}
	return a.zeroedIf(a.compare(ir.UGT, count, last), shifted)
}

// zeroedIf clears lanes. Nothing says whether that clears poison too, so the source allows both.
func (a *alu) zeroedIf(condition, x Value) Value {
	result := a.selected(condition, Zero(x.Type), x)
	for i := range x.Type.Len {
		taint(result.lane(i), when(!a.exact && x.lane(i).MayBePoison(), MaybePoison))
	}
	return result
}

func permuteHalves(x, y Value, control uint64) Value {
	half := x.Type.Len / 2
	result := gathered(x.Type.Len, x, y, func(i int) int { return int(control>>(4*(i/half))&3)*half + i%half })
	for i := range 2 {
		if control>>(4*i)&8 != 0 {
			clear(result.Words[i*half:][:half])
		}
	}
	return result
}

func (a *alu) doubled(x Value, extend ir.Op) Value { return a.resized(x, 2*x.Type.Elem.Bits, extend) }

// bitsFrom shifts each lane right and truncates it.
func (a *alu) bitsFrom(x Value, low uint64, t *ir.Type) Value {
	return a.resized(a.apply(ir.OpLShr, x, Bits(x.Type, low)), t.Elem.Bits, ir.OpZExt)
}

// multiplyAdd adds neighbouring products: of signed words, or with saturation of unsigned and signed bytes.
func (a *alu) multiplyAdd(x, y Value) Value {
	bytes := x.Type.Elem == ir.I8
	products := a.apply(ir.OpMul, a.doubled(x, either(bytes, ir.OpZExt, ir.OpSExt)), a.doubled(y, ir.OpSExt))
	even := gathered(x.Type.Len/2, products, products, func(i int) int { return 2 * i })
	odd := gathered(x.Type.Len/2, products, products, func(i int) int { return 2*i + 1 })
	if bytes {
		return a.intrinsicOf(ir.SAddSat, even, odd)
	}
	return a.apply(ir.OpAdd, even, odd)
}

// interleaved lays the 128-bit blocks of x and y out in turn, and takes every step-th lane from first on.
func interleaved(x, y Value, first, step int) Value {
	block := 128 / x.Type.Elem.Bits
	return gathered(2*x.Type.Len/step, x, y, func(i int) int {
		at := first + i*step
		return at/block%2*x.Type.Len + at/block/2*block + at%block
	})
}

func (a *alu) horizontal(subtract, saturating bool, x, y Value) Value {
	even, odd := interleaved(x, y, 0, 2), interleaved(x, y, 1, 2)
	if saturating {
		return a.intrinsicOf(either(subtract, ir.SSubSat, ir.SAddSat), even, odd)
	}
	return a.apply(either(subtract, ir.OpSub, ir.OpAdd), even, odd)
}

func (a *alu) pack(signed bool, x, y Value) Value {
	all, width := interleaved(x, y, 0, 1), x.Type.Elem.Bits/2
	low, high := int64(0), int64(1)<<width-1
	if signed {
		low, high = -1<<(width-1), high>>1
	}
	clamped := a.intrinsicOf(ir.SMin, a.intrinsicOf(ir.SMax, all, signedBits(all.Type, low)), signedBits(all.Type, high))
	return a.resized(clamped, width, ir.OpZExt)
}

func (a *alu) sumDifferences(x, y Value, t *ir.Type) Value {
	distance := a.resized(a.apply(ir.OpSub, a.intrinsicOf(ir.UMax, x, y), a.intrinsicOf(ir.UMin, x, y)), 64, ir.OpZExt)
	sum := Zero(t)
	for j := range 8 {
		sum = a.apply(ir.OpAdd, sum, gathered(t.Len, distance, distance, func(i int) int { return 8*i + j }))
	}
	return sum
}

func (a *alu) shuffleBytes(x, control Value) Value {
	result, indices := Zero(x.Type), a.apply(ir.OpAnd, control, Bits(control.Type, 15))
	for i := range x.Type.Len {
		block := Value{ir.Vector(16, x.Type.Elem), x.Words[i/16*16:][:16]}
		a.moveElement(result.lane(i), []Value{block, indices.lane(i)})
	}
	return a.zeroedIf(a.compare(ir.SLT, control, Zero(control.Type)), result)
}
