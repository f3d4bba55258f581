package asm

import (
	"slices"

	"misfold/compiler/ir"
)

// isRemoved reports whether LLVM 22 lacks this kind of constant expression.
func isRemoved(c *ir.Value) bool {
	switch c.ExprOp() {
	case ir.OpAdd, ir.OpSub, ir.OpXor, ir.OpTrunc, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpBitCast,
		ir.OpAddrSpaceCast, ir.OpGEP, ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector:
		return false
	}
	return c.Op == ir.OpExpr
}

// upgradeExpression drops the casts that only typed pointers needed, and notes an expression that must be expanded.
func (p *parser) upgradeExpression(c *ir.Value) *ir.Value {
	if c.ExprOp() == ir.OpBitCast && c.Args[0].Type == c.Type {
		return c.Args[0]
	}
	p.removedExpr = p.removedExpr || isRemoved(c)
	return c
}

// firstRemoved finds a removed expression inside a constant, or gives nil.
func firstRemoved(c *ir.Value) *ir.Value {
	if c == nil || !c.IsConst() {
		return nil
	}
	if isRemoved(c) {
		return c
	}
	for _, arg := range c.Args {
		if found := firstRemoved(arg); found != nil {
			return found
		}
	}
	return nil
}

// expandExpressions turns removed expressions into instructions. Outside a function there is no way to do so.
func (p *parser) expandExpressions() {
	for g := range p.m.All() {
		for _, operand := range g.Operands() {
			if c := firstRemoved(*operand); c != nil {
				p.failAt(c.Pos, "%s is no longer a constant expression, and outside a function it cannot be upgraded", c.ExprOp())
			}
		}
	}
	for f := range p.m.Definitions() {
		for _, v := range slices.Collect(f.All()) {
			if v.Op == ir.OpPhi {
				expandIncoming(v)
				continue
			}
			for i, arg := range v.Args {
				if firstRemoved(arg) != nil {
					v.SetArg(i, expand(ir.Before(v), arg))
				}
			}
		}
	}
}

// expandIncoming computes each value on its own edge, since a division must not run on any other path.
func expandIncoming(phi *ir.Value) {
	expanded := map[*ir.Block]*ir.Value{}
	for i, arg := range phi.Args {
		if firstRemoved(arg) == nil {
			continue
		}
		from := phi.Blocks[i]
		if edge := slices.Index(from.Succs(), phi.Block); mayTrap(arg) && edge >= 0 && canSplit(from, phi.Block) {
			from = from.SplitEdge(edge)
		}
		if expanded[from] == nil {
			expanded[from] = expand(ir.Before(from.Last), arg)
		}
		phi.SetArg(i, expanded[from])
	}
}

// canSplit also guards against malformed phis, since the verifier has yet to run.
func canSplit(from, to *ir.Block) bool {
	for phi := range to.Phis() {
		if phi.Incoming(from) == nil {
			return false
		}
	}
	return len(from.Succs()) > 1 && (from.Last.Op == ir.OpBr || from.Last.Op == ir.OpSwitch)
}

func mayTrap(c *ir.Value) bool {
	return c.ExprOp().IsDivision() || slices.ContainsFunc(c.Args, mayTrap)
}

func expand(build ir.Builder, c *ir.Value) *ir.Value {
	if firstRemoved(c) == nil {
		return c
	}
	args := make([]*ir.Value, len(c.Args))
	for i, arg := range c.Args {
		args[i] = expand(build, arg)
	}
	switch c.Op {
	case ir.OpExpr:
		v := build.New(c.ExprOp(), c.Type, args...)
		copyOperation(v, c)
		return v
	case ir.OpSplat:
		first := build.InsertElement(ir.Poison(c.Type), args[0], ir.Zero(ir.I32))
		return build.Shuffle(first, ir.Poison(c.Type), make([]int, c.Type.Len))
	case ir.OpAggregate:
		whole := ir.Poison(c.Type)
		for i, arg := range args {
			if c.Type.IsVector() {
				whole = build.InsertElement(whole, arg, ir.ConstInt(ir.I32, int64(i)))
			} else {
				whole = build.InsertValue(whole, arg, i)
			}
		}
		return whole
	}
	return c
}
