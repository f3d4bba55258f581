package instcombine

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/opt/fold"
)

var (
	constantRight = stage.Rewrite("constant-right")
	inferredFlags = stage.Rewrite("infer-flags")
	intoSelect    = stage.Rewrite("into-select")
	intoPhi       = stage.Rewrite("into-phi")
	sinkToUser    = stage.Rewrite("sink")
)

// orderOperands puts a constant on the right.
func (c *combiner) orderOperands(v *ir.Value) bool {
	left, compares := 0, v.Op == ir.OpICmp || v.Op == ir.OpFCmp
	if v.Op == ir.OpCall {
		left = 1
	}
	if !v.Args[left].IsConst() || v.Args[left+1].IsConst() || len(v.Attrs().Params) > 0 ||
		!compares && !v.Op.IsCommutative() && !v.Intrinsic().IsCommutative() || !c.Allows(constantRight) {
		return false
	}
	if v.SwapArgs(left, left+1); compares {
		v.Pred = v.Pred.Swapped()
	}
	return c.restated(v)
}

// inferFlags adds the poison flags whose promise is known to hold.
func (c *combiner) inferFlags(v *ir.Value) bool {
	if v.Op.AllowedFlags()&^v.Flags == 0 {
		return false
	}
	flags := c.deservedFlags(v) &^ v.Flags
	return flags != 0 && c.Allows(inferredFlags) && c.restated(v.With(flags))
}

func (c *combiner) deservedFlags(v *ir.Value) ir.Flags {
	x := v.Args[0]
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return c.q.NoWrap(v.Op, x, v.Args[1], v)
	case ir.OpOr:
		return flagIf(ir.Disjoint, c.q.Known(x, v).Zero.Or(c.q.Known(v.Args[1], v).Zero).IsOnes())
	case ir.OpLShr, ir.OpAShr:
		zeros := c.q.Known(x, v).TrailingZeros()
		return flagIf(ir.Exact, c.q.Known(v.Args[1], v).Max().Clamp(zeros+1) <= zeros)
	case ir.OpZExt, ir.OpUIToFP:
		return flagIf(ir.NNeg, c.q.NonNegative(x, v))
	case ir.OpTrunc:
		lost := x.Type.Scalar().Bits - v.Type.Scalar().Bits
		return flagIf(ir.NUW, c.q.Known(x, v).LeadingZeros() >= lost) | flagIf(ir.NSW, c.q.SignBits(x, v) > lost)
	}
	return 0
}

func flagIf(flag ir.Flags, deserved bool) ir.Flags {
	if deserved {
		return flag
	}
	return 0
}

// intoChoice folds a lanewise operation on a select or a phi of constants into each of them.
func (c *combiner) intoChoice(v *ir.Value) bool {
	for i, choice := range v.Args {
		if choice.Op != ir.OpSelect && choice.Op != ir.OpPhi || !choice.HasOneUse() && (v.Op != ir.OpICmp || choice.Op == ir.OpPhi) {
			continue
		}
		if choice.Op == ir.OpSelect {
			arms := c.foldEach(v, i, choice.Args[1:])
			return arms != nil && c.Allows(intoSelect) && c.replace(v, ir.Before(v).Select(choice.Args[0], arms[0], arms[1]))
		}
		incoming := c.foldEach(v, i, choice.Args)
		if incoming == nil || !c.Allows(intoPhi) {
			return false
		}
		phi := choice.Block.NewPhi(v.Type)
		for edge, constant := range incoming {
			phi.AddIncoming(constant, choice.Blocks[edge])
		}
		c.push(phi)
		return c.replace(v, phi)
	}
	return false
}

// foldEach is the constants that v gives with each choice as operand i, or nil unless it gives one for all.
func (c *combiner) foldEach(v *ir.Value, i int, choices []*ir.Value) (results []*ir.Value) {
	for _, choice := range choices {
		if !choice.IsConst() {
			return nil
		}
	}
	args := append([]*ir.Value(nil), v.Args...)
	for _, args[i] = range choices {
		result := fold.Constant(c.Func, v, args)
		if result == nil {
			return nil
		}
		results = append(results, result)
	}
	return results
}

// sink moves each computation into the one successor that needs it, off the other paths.
// It goes backward, so that a user has its last place before its operands follow it.
func (c *combiner) sink() {
	for _, b := range slices.Backward(c.dom.Order) {
		if len(b.Succs()) < 2 {
			continue
		}
		for v := range b.Backward() {
			if to := onlySuccessorInNeed(v); to != nil && c.Allows(sinkToUser) {
				v.MoveBefore(to.InsertionPoint())
			}
		}
	}
}

func onlySuccessorInNeed(v *ir.Value) *ir.Block {
	if !v.HasOneUse() || !v.Op.IsPure() || v.Op == ir.OpPhi || v.Users[0].Op == ir.OpPhi {
		return nil
	}
	to := v.Users[0].Block
	if len(to.Preds) != 1 || to.Preds[0] != v.Block || to.FirstNonPhi().Op.IsPad() {
		return nil
	}
	return to
}
