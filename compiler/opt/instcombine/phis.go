package instcombine

import (
	"slices"

	"misfold/compiler/ir"
)

var (
	deadCycle = stage.Rewrite("phi-dead-cycle")
	phiOfGEPs = stage.Rewrite("phi-of-geps")
	phiOfOps  = stage.Rewrite("phi-of-operations")
)

// eraseDeadCycle erases a phi that only feeds itself.
func (c *combiner) eraseDeadCycle(phi *ir.Value) bool {
	var cycle [8]*ir.Value
	for n, v := 0, phi; n < len(cycle) && v.HasOneUse() && v.Op.IsPure(); n++ {
		if cycle[n], v = v, v.Users[0]; v != phi {
			continue
		}
		if !c.Allows(deadCycle) {
			return false
		}
		for _, member := range cycle[:n+1] {
			c.erase(member)
		}
		return true
	}
	return false
}

// mergeIncoming turns a phi of like operations, which differ in one operand, into one operation on a phi.
func (c *combiner) mergeIncoming(phi *ir.Value) bool {
	differing, ok := c.differingOperand(phi)
	at := phi.Block.InsertionPoint() // past any landingpad
	if !ok || at == nil {
		return false
	}
	first, rewrite := phi.Args[0], phiOfOps
	if first.Op == ir.OpGEP {
		rewrite = phiOfGEPs
	}
	if !c.Allows(rewrite) {
		return false
	}
	merged := ir.Before(at).New(first.Op, first.Type, first.Args...).With(first.Flags)
	merged.Pred, merged.Elem = first.Pred, first.Elem
	operand := phi.Block.NewPhi(first.Args[differing].Type)
	for i, incoming := range phi.Args {
		operand.AddIncoming(incoming.Args[differing], phi.Blocks[i])
		merged.Flags &= incoming.Flags
	}
	merged.SetArg(differing, operand)
	c.push(merged)
	c.push(operand)
	return c.replace(phi, merged)
}

// differingOperand is the one place in which the incoming operations may differ, if they can be merged.
func (c *combiner) differingOperand(phi *ir.Value) (differing int, ok bool) {
	if len(phi.Args) < 2 {
		return 0, false
	}
	first := phi.Args[0]
	if op := first.Op; !op.IsBinary() && op != ir.OpGEP && op != ir.OpICmp && op != ir.OpZExt && op != ir.OpSExt {
		return 0, false
	}
	differing = -1
	for edge, v := range phi.Args {
		if v.Op != first.Op || v.Pred != first.Pred || v.Elem != first.Elem || len(v.Args) != len(first.Args) ||
			!v.HasOneUse() || !c.dom.Reachable(phi.Blocks[edge]) {
			return 0, false
		}
		for i, arg := range v.Args {
			if ir.Same(arg, first.Args[i]) {
				continue
			}
			if differing >= 0 && differing != i || arg.Type != first.Args[i].Type {
				return 0, false
			}
			differing = i
		}
	}
	differing = max(differing, 0)
	// A constant on the right is cheaper than a phi, and names a field; and a phi of allocas keeps them in memory.
	return differing, !slices.ContainsFunc(phi.Args, func(v *ir.Value) bool {
		return differing > 0 && v.Args[differing].IsConst() || v.Args[differing].Op == ir.OpAlloca
	})
}
