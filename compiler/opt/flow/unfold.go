package flow

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
)

// planUnfolding looks for a select that reaches b by a phi, and of which an arm decides the branch.
func (t *threader) planUnfolding(b *ir.Block, preds []*ir.Block) (planned bool) {
	for _, pred := range preds {
		for phi := range b.Phis() {
			sel := phi.Incoming(pred)
			if sel.Op != ir.OpSelect || sel.Block != pred || sel.Args[0].Type != ir.I1 || !feedsPhiBelow(sel) {
				continue
			}
			decides := func(arm *ir.Value) bool {
				to := edge{t, pred, b, phi, arm}.destination()
				return to != nil && !t.header(to)
			}
			if slices.ContainsFunc(sel.Args[1:], decides) {
				t.plans, planned = append(t.plans, plan{rewrite: threadSelect, block: b, sel: sel}), true
				break
			}
		}
	}
	return planned
}

// planSelect looks for a select early in b whose condition some edge decides, by a constant in a phi.
func (t *threader) planSelect(b *ir.Block) {
	const reach = 2 * maxCopiedCost
	for n, v := 0, b.FirstNonPhi(); n < reach && v != nil; n, v = n+1, v.Next {
		if op, _, _ := analysis.Logic(v); v.Op != ir.OpSelect || op != ir.OpInvalid || v.Args[0].Type != ir.I1 {
			continue
		}
		phi := v.Args[0]
		if phi.Op == ir.OpICmp && phi.Block == b && phi.Args[1].Op == ir.OpInt {
			phi = phi.Args[0]
		}
		decides := func(pred *ir.Block) bool { return phi.Incoming(pred).Op == ir.OpInt && edit.CanRedirect(pred) }
		if phi.Op == ir.OpPhi && phi.Block == b && slices.ContainsFunc(b.Preds, decides) && isCheapToCopy(v) {
			t.plans = append(t.plans, plan{rewrite: threadSelect, block: b, sel: v})
			return
		}
	}
}

// unfold makes a branch and a phi of a select. A select on undef or poison is no UB, so the branch freezes.
func (t *threader) unfold(sel *ir.Value) {
	if sel.Op != ir.OpSelect || !t.Allows(threadSelect) {
		return
	}
	head, cond, then, otherwise := sel.Block, sel.Args[0], sel.Args[1], sel.Args[2]
	if t.Planted(threadSwapsArms) {
		then, otherwise = otherwise, then
	}
	if values := (analysis.Values{Func: t.Func}); !values.WellDefined(cond) {
		cond = ir.Before(sel).Freeze(cond)
	}
	if !feedsPhiBelow(sel) {
		phi := head.SplitBefore(sel.Next).NewPhi(sel.Type)
		phi.Name = sel.Name
		sel.ReplaceUses(phi)
		phi.AddIncoming(sel, head)
	}
	jump, join, arm := head.Last, head.Succs()[0], t.Func.NewBlock("")
	ir.AtEnd(arm).Br(join)
	ir.Before(jump).CondBr(cond, arm, join)
	jump.Erase()
	for phi := range join.Phis() {
		if value := phi.Incoming(head); value == sel {
			phi.AddIncoming(then, arm)
		} else {
			phi.AddIncoming(value, arm)
		}
	}
	sel.Replace(otherwise)
}

// feedsPhiBelow reports whether the only user of v is a phi of the block to which its own jumps.
func feedsPhiBelow(v *ir.Value) bool {
	b := v.Block
	return v.HasOneUse() && v.Users[0].Op == ir.OpPhi && edit.IsJump(b.Last) && v.Users[0].Block == b.Succs()[0] && v.Users[0].Incoming(b) == v
}
