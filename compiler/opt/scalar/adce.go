package scalar

import (
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/pass"
)

// ADCE takes every instruction for dead until one with an effect is shown to need it.
// Unlike DCE, it therefore erases cycles of phis that feed only each other.
var ADCE = &pass.Pass{Stage: adce, OnFunc: runADCE}

var (
	adce      = door.NewStage("adce", "erases all that no effect depends on")
	adceErase = adce.Rewrite("erase")
)

func runADCE(c *pass.Context) {
	live := make([]bool, c.Func.NumValues())
	work := make([]*ir.Value, 0, 32)
	for v := range c.Func.All() {
		if live[v.ID] || !v.HasSideEffects() {
			continue
		}
		for live[v.ID], work = true, append(work, v); len(work) > 0; {
			user := work[len(work)-1]
			work = work[:len(work)-1]
			for _, arg := range user.Args {
				if arg.IsInstr() && !live[arg.ID] {
					live[arg.ID], work = true, append(work, arg)
				}
			}
		}
	}
	for v := range c.Func.All() {
		if !live[v.ID] {
			work = append(work, v)
		}
	}
	// They go together: a dead division whose divisor had gone first would be UB.
	if len(work) > 0 && c.Allows(adceErase) {
		for _, v := range work {
			v.SetArgs()
		}
		for _, v := range work {
			v.Erase()
		}
	}
}
