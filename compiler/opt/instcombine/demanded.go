package instcombine

import (
	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

var (
	demandedKnown    = stage.Rewrite("demanded-known")
	demandedBypass   = stage.Rewrite("demanded-bypass")
	demandedMask     = stage.Rewrite("demanded-mask")
	demandedUnsigned = stage.Rewrite("demanded-unsigned")
)

// dropUndemanded simplifies what feeds v, given that v ignores some of its bits.
func (c *combiner) dropUndemanded(v *ir.Value) bool {
	const depth = 5
	all := apint.Ones(v.Type.Scalar().Bits)
	if v.Op == ir.OpAnd || v.Op == ir.OpOr {
		if x := c.bypass(v, all); x != nil {
			return c.Allows(demandedBypass) && c.replace(v, x)
		}
	}
	demanded := analysis.Demanded(v, 0, all)
	return !demanded.IsOnes() && c.demand(v, 0, demanded, depth)
}

// demand makes one change to operand i of user, or below it, that keeps the demanded bits.
// The other bits may change, so every instruction on the way down loses its poison flags.
func (c *combiner) demand(user *ir.Value, i int, demanded apint.Int, depth int) bool {
	v := user.Args[i]
	if v.IsConst() {
		return c.shrinkMask(user, i, demanded)
	}
	if known := c.q.Known(v, user); demanded.SubsetOf(known.Mask()) {
		return c.Allows(demandedKnown) && c.setArg(user, i, known.One.Const(v.Type))
	}
	if x := c.bypass(v, demanded); x != nil {
		return c.Allows(demandedBypass) && c.setArg(user, i, x)
	}
	if !v.HasOneUse() || depth == 0 || !v.Op.IsPure() || v.Op == ir.OpPhi {
		return false
	}
	if c.dropSign(v, demanded) || c.demandOperands(v, demanded, depth-1) {
		user.Flags &^= ir.PoisonFlags
		return c.changed(user)
	}
	return false
}

func (c *combiner) demandOperands(v *ir.Value, demanded apint.Int, depth int) bool {
	for i, arg := range v.Args {
		if !arg.Type.Scalar().IsInt() {
			continue
		}
		needed := demanded
		if !arg.IsConst() || v.Op != ir.OpAnd && v.Op != ir.OpOr {
			needed = analysis.Demanded(v, i, demanded)
		}
		if !needed.IsOnes() && c.demand(v, i, needed, depth) {
			return true
		}
	}
	return false
}

// bypass is an operand of v that has the demanded bits of v, or nil.
func (c *combiner) bypass(v *ir.Value, demanded apint.Int) *ir.Value {
	if v.Op != ir.OpAnd && v.Op != ir.OpOr && v.Op != ir.OpXor && v.Op != ir.OpAdd && v.Op != ir.OpSub {
		return nil
	}
	known := [2]analysis.Known{c.q.Known(v.Args[0], v), c.q.Known(v.Args[1], v)}
	for i, own := range known {
		other := known[1-i]
		same := other.Zero
		switch v.Op {
		case ir.OpAnd:
			same = other.One.Or(own.Zero)
		case ir.OpOr:
			same = other.Zero.Or(own.One)
		case ir.OpAdd, ir.OpSub:
			same = apint.LowBits(own.Width(), other.TrailingZeros())
		}
		if demanded.SubsetOf(same) && (i == 0 || v.Op != ir.OpSub) {
			return v.Args[i]
		}
	}
	return nil
}

// shrinkMask clears the bits of a constant that do not matter. It leaves a complement as it is.
func (c *combiner) shrinkMask(user *ir.Value, i int, demanded apint.Int) bool {
	mask, ok := apint.Of(user.Args[i])
	if !ok || mask.SubsetOf(demanded) || user.Op != ir.OpAnd && user.Op != ir.OpOr && (user.Op != ir.OpXor || demanded.SubsetOf(mask)) {
		return false
	}
	return c.Allows(demandedMask) && c.setArg(user, i, mask.And(demanded).Const(user.Type))
}

// dropSign makes a sext or an ashr unsigned if no copy of the sign is demanded.
func (c *combiner) dropSign(v *ir.Value, demanded apint.Int) bool {
	var op ir.Op
	var copies int
	switch v.Op {
	case ir.OpSExt:
		op, copies = ir.OpZExt, demanded.Width()-v.Args[0].Type.Scalar().Bits
	case ir.OpAShr:
		op, copies = ir.OpLShr, c.q.Known(v.Args[1], v).Max().Clamp(demanded.Width())
	default:
		return false
	}
	if demanded.LeadingZeros() < copies || !c.Allows(demandedUnsigned) {
		return false
	}
	v.Op = op
	return c.changed(v)
}
