package legalize

import (
	"math/big"
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// cutter makes the second walk, which puts every integer into legal ones, its limbs:
// one i32 or word if that holds it, and otherwise words, the least significant first.
// The bits of the top limb beyond the integer's width are junk until a user needs them extended.
// A 16-bit float that is not legal counts as an i16.
type cutter struct {
	*builder
	cuts []cutValue // by ID
	phis []splitPhi
}

type cutValue struct {
	limbs      []*ir.Value // for a legal type, the one value that replaces it; nil if it stays
	zero, sign *ir.Value   // the top limb extended, once something has needed it
	at         *ir.Value   // where those are built: at the definition, so that they serve every user
}

// cutIntegers reports whether it changed anything.
func cutIntegers(b *builder) bool {
	c := &cutter{builder: b}
	needed := false
	for _, block := range b.order {
		for v := block.First; v != nil && !needed; v = v.Next {
			needed = c.needsCutting(v)
		}
	}
	if !needed {
		return false
	}
	b.cutTable = slab.Zeroed(b.cutTable, b.f.NumValues())
	c.cuts = b.cutTable
	for _, block := range b.order {
		start := block.FirstNonPhi()
		for v := range block.All() {
			if v.ID < len(c.cuts) {
				c.visit(v, start)
			}
		}
	}
	c.fillPhis(c.phis, c.phiParts)
	return true
}

func (c *cutter) isIllegal(t *ir.Type) bool {
	if t.IsInt() {
		return t != ir.I1 && !c.isLegalInt(t)
	}
	return t.IsFloat() && !c.isLegalFloat(t)
}

func (c *cutter) needsCutting(v *ir.Value) bool {
	switch v.Op {
	case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSelect, ir.OpFreeze, ir.OpPhi:
		return c.isIllegal(v.Type)
	case ir.OpZExt, ir.OpSExt:
		return c.isIllegal(v.Type) || c.isIllegal(v.Args[0].Type)
	case ir.OpBr, ir.OpCall, ir.OpExtractValue:
		return false
	case ir.OpInsertElement:
		return c.isIllegal(v.Args[1].Type)
	case ir.OpICmp, ir.OpFCmp:
		return v.Args[0].Type == ir.I1 || c.isIllegal(v.Args[0].Type)
	}
	return v.Type == ir.I1 || c.isIllegal(v.Type) || len(v.Args) > 0 && (v.Args[0].Type == ir.I1 || c.isIllegal(v.Args[0].Type))
}

func (c *cutter) visit(v, start *ir.Value) {
	c.at = v
	switch needed := c.needsCutting(v); {
	case v.Op == ir.OpPhi && needed:
		c.cutPhi(v, start)
	case v.Op == ir.OpPhi:
		c.phis = append(c.phis, splitPhi{old: v})
	case !needed:
		for i, arg := range v.Args {
			v.Args[i] = c.legal(arg)
		}
		if v.Op == ir.OpICmp && v.Args[0].IsConst() && !v.Type.IsVector() {
			v.SwapArgs(0, 1)
			v.Pred = v.Pred.Swapped()
		}
	case v.Op == ir.OpSwitch:
		for i, arg := range v.Args {
			v.Args[i] = c.extended(arg, false)[0]
		}
	default:
		limbs := c.cutOperation(v)
		if v.Type == ir.I1 && limbs[0].Type != ir.I1 {
			limbs = c.listOf(c.isNonZero(c.zeroExtend(limbs[0], 1)))
		}
		c.cuts[v.ID] = cutValue{limbs: limbs, at: v}
		c.doom(v)
	}
}

// cutPhi keeps a phi of loads and constants extended, since that costs nothing on any edge.
func (c *cutter) cutPhi(v, start *ir.Value) {
	t, n := c.shape(v.Type)
	phi := c.newPhis(v, slices.Repeat([]*ir.Type{t}, n)...)
	cut := cutValue{limbs: phi.parts, at: start}
	switch {
	case slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Op != ir.OpLoad && !arg.IsConst() }):
	case slices.ContainsFunc(v.Users, wantsSign):
		cut.sign = phi.parts[n-1]
	default:
		cut.zero = phi.parts[n-1]
	}
	c.cuts[v.ID], c.phis = cut, append(c.phis, phi)
	c.doom(v)
}

func (c *cutter) phiParts(phi, incoming *ir.Value) []*ir.Value {
	if !c.isIllegal(phi.Type) {
		return c.listOf(c.legal(incoming))
	}
	cut := &c.cuts[phi.ID]
	if top := cut.limbs[len(cut.limbs)-1]; top == cut.zero || top == cut.sign {
		return c.extended(incoming, top == cut.sign)
	}
	return c.limbs(incoming)
}

func (c *cutter) cutOperation(v *ir.Value) []*ir.Value {
	x := v.Args[0]
	switch v.Op {
	case ir.OpAdd, ir.OpSub:
		return c.addLimbs(v.Op, c.limbs(x), c.limbs(v.Args[1]))
	case ir.OpMul:
		return c.mulLimbs(c.limbs(x), c.limbs(v.Args[1]))
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		left, right := c.limbs(x), c.limbs(v.Args[1])
		return c.generate(len(left), func(i int) *ir.Value { return c.binary(v.Op, left[i], right[i]) })
	case ir.OpShl:
		return c.shiftLimbs(v.Op, c.limbs(x), c.extended(v.Args[1], false)[0])
	case ir.OpLShr, ir.OpAShr:
		return c.shiftLimbs(v.Op, c.extended(x, v.Op == ir.OpAShr), c.extended(v.Args[1], false)[0])
	case ir.OpICmp:
		return c.listOf(c.compare(v.Pred, x, v.Args[1]))
	case ir.OpSelect:
		chosen, other := c.limbs(v.Args[1]), c.limbs(v.Args[2])
		return c.generate(len(chosen), func(i int) *ir.Value { return c.choose(c.legal(x), chosen[i], other[i]) })
	case ir.OpFreeze:
		return c.each(c.limbs(x), c.freeze)
	case ir.OpTrunc:
		t, n := c.shape(v.Type)
		return c.each(c.limbs(x)[:n], func(limb *ir.Value) *ir.Value { return c.trunc(limb, t) })
	case ir.OpZExt, ir.OpSExt:
		return c.widen(v.Op, x, v.Type)
	case ir.OpBitCast:
		return c.bitCast(x, v.Type)
	case ir.OpLoad:
		return c.loadLimbs(v)
	case ir.OpStore:
		c.storeLimbs(v)
		return nil
	case ir.OpExtractElement:
		return c.listOf(c.emit(ir.OpZExt, ir.I32, c.emit(v.Op, v.Type, c.legal(x), v.Args[1])))
	case ir.OpInsertElement:
		return c.listOf(c.emit(v.Op, v.Type, c.legal(x), c.narrow(c.limbs(v.Args[1])[0], v.Type.Elem), v.Args[2]))
	}
	c.refuse(v.Op.String() + " on " + x.Type.String())
	return nil
}

// shape is the type and the number of the limbs of t.
func (c *cutter) shape(t *ir.Type) (limb *ir.Type, n int) {
	limb = c.container(t.Bits)
	return limb, ceilDiv(t.Bits, limb.Bits)
}

// legal is what stands for an operand of legal type.
func (c *cutter) legal(v *ir.Value) *ir.Value {
	if v.IsInstr() && v.ID < len(c.cuts) && c.cuts[v.ID].limbs != nil {
		return c.cuts[v.ID].limbs[0]
	}
	return v
}

// limbs are those of any integer operand. The caller must not change the list.
func (c *cutter) limbs(v *ir.Value) []*ir.Value {
	switch {
	case v.IsConst():
		return c.constantLimbs(v, true) // a small negative number fits an immediate field
	case v.Type == ir.I1:
		return c.extended(v, false)
	case c.isIllegal(v.Type):
		return c.cuts[v.ID].limbs
	}
	return c.listOf(c.legal(v))
}

func (c *cutter) constantLimbs(v *ir.Value, signed bool) []*ir.Value {
	t, n := c.shape(v.Type)
	if v.Type.Bits <= 64 || v.FitsUint64() {
		signed = signed && v.Type.Bits <= 64
		return c.generate(n, func(i int) *ir.Value {
			if signed {
				return number(t, v.Int64()>>(i*t.Bits))
			}
			return number(t, int64(v.Bits>>(i*t.Bits)))
		})
	}
	value := v.BigInt()
	if signed {
		value = v.SignedBig()
	}
	return c.generate(n, func(i int) *ir.Value { return ir.ConstBig(t, new(big.Int).Rsh(value, uint(i*t.Bits))) })
}

// extended is limbs with no junk.
func (c *cutter) extended(v *ir.Value, signed bool) []*ir.Value {
	switch {
	case v.IsConst():
		return c.constantLimbs(v, signed)
	case v.Type == ir.I1:
		return c.listOf(c.resize(extension(signed), c.legal(v), ir.I32))
	case !c.isIllegal(v.Type):
		return c.limbs(v)
	}
	cut := &c.cuts[v.ID]
	limbs, cached, extend := c.listOf(cut.limbs...), &cut.zero, c.zeroExtend
	if signed {
		cached, extend = &cut.sign, c.signExtend
	}
	top := &limbs[len(limbs)-1]
	if *cached == nil {
		defer c.moveTo(c.moveTo(cut.at))
		*cached = extend(*top, topBits(v.Type, *top))
	}
	*top = *cached
	return limbs
}

// topBits counts the bits of t that lie in its top limb.
func topBits(t *ir.Type, limb *ir.Value) int { return (t.Bits-1)%limb.Type.Bits + 1 }

// zeroExtend clears all but the low bits of a limb.
func (c *cutter) zeroExtend(limb *ir.Value, width int) *ir.Value {
	if c.isExtended(limb, width, false) {
		return limb
	}
	return c.and(limb, lowBits(limb.Type, width))
}

// signExtend fills a limb with the sign of its low bits.
func (c *cutter) signExtend(limb *ir.Value, width int) *ir.Value {
	switch spare := limb.Type.Bits - width; {
	case c.isExtended(limb, width, true):
		return limb
	case !limb.IsConst() && (width == 8 || width == 16 || width == 32):
		return c.emit(ir.OpSExt, limb.Type, c.narrow(limb, ir.Int(width)))
	default:
		return c.ashr(c.shl(limb, spare), spare)
	}
}

// narrow is the low bits of a limb, for the very next instruction alone.
func (c *cutter) narrow(limb *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case limb.Type == t:
		return limb
	case limb.Op == ir.OpTrunc:
		limb = limb.Args[0]
	}
	return c.emit(ir.OpTrunc, t, limb)
}

// widen is zext or sext.
func (c *cutter) widen(op ir.Op, x *ir.Value, to *ir.Type) []*ir.Value {
	t, n := c.shape(to)
	var low []*ir.Value
	switch {
	case x.Type == ir.I1:
		low = c.listOf(c.resize(op, c.legal(x), t))
	case x.Type.Bits <= 32 && t != ir.I32:
		low = c.listOf(c.widenToWord(op, x))
	default:
		low = c.extended(x, op == ir.OpSExt)
	}
	fill := number(t, 0)
	if op == ir.OpSExt && len(low) < n {
		fill = c.signs(low[len(low)-1])
	}
	return c.generate(n, func(i int) *ir.Value {
		if i < len(low) {
			return low[i]
		}
		return fill
	})
}

// widenToWord extends from an i32 limb to 64 bits, in one step if it can.
func (c *cutter) widenToWord(op ir.Op, x *ir.Value) *ir.Value {
	limb, width, signed := c.limbs(x)[0], x.Type.Bits, op == ir.OpSExt
	switch {
	case x.Op == ir.OpLoad && x.HasOneUse() && limb.Op == op && limb.Args[0].Op == ir.OpLoad && limb.Args[0].Type == x.Type:
		limb.Type = c.word
		return limb
	case limb.Op == ir.OpTrunc && signed:
		return c.signExtend(limb.Args[0], width)
	case limb.Op == ir.OpTrunc && width < 32:
		return c.zeroExtend(limb.Args[0], width)
	}
	return c.resize(op, c.extended(x, signed)[0], c.word)
}

// bitCast moves a 16-bit float, or a double that is wider than a word, to or from integers.
func (c *cutter) bitCast(x *ir.Value, to *ir.Type) []*ir.Value {
	switch {
	case c.isIllegal(x.Type) && c.isIllegal(to):
		return c.limbs(x)
	case x.Type == ir.Half:
		return c.listOf(c.emit(ir.OpZExt, ir.I32, c.emit(ir.OpBitCast, ir.I16, c.legal(x))))
	case to == ir.Half:
		return c.listOf(c.emit(ir.OpBitCast, to, c.narrow(c.limbs(x)[0], ir.I16)))
	case to == ir.Double:
		c.storeBytes(c.limbs(x), 8, c.scratch())
		return c.listOf(c.load(to, c.scratch()))
	}
	c.store(c.legal(x), c.scratch())
	return c.loadBytes(to, ir.OpZExt, c.scratch())
}
