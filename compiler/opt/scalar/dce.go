// Package scalar holds the passes that find redundant, constant and dead computations.
package scalar

import (
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/pass"
)

// DCE erases instructions that have no users and no effect, and then those that only they used.
var DCE = &pass.Pass{Stage: dce, OnFunc: runDCE}

var (
	dce      = door.NewStage("dce", "erases unused instructions")
	dceErase = dce.Rewrite("erase")
)

func runDCE(c *pass.Context) {
	var work []*ir.Value
	for v := range c.Func.All() {
		if v.IsDead() {
			work = append(work, v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; v.IsDead() && c.Allows(dceErase) {
			work = append(work, v.Args...)
			v.Erase()
		}
	}
}
