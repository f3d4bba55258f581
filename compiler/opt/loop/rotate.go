package loop

import (
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/pass"
)

// Rotate turns a loop that tests at the top into a guard and a loop that tests at the bottom. The guard is
// the preheader's own copy of the header, so every run does what it did. An iteration then takes one branch
// less, and the body is sure to run once the loop is entered, which lets licm hoist its loads.
var Rotate = &pass.Pass{Stage: rotate, OnFunc: runRotate}

var (
	rotate          = door.NewStage("loop-rotate", "moves a loop's test to its end")
	rotateCanonical = rotate.Rewrite("canonical-form")
	rotateHeader    = rotate.Rewrite("rotate")
)

const maxHeaderCost = 16

func runRotate(c *pass.Context) {
	var cloner edit.Cloner
	var rotated []*ir.Block
	for _, l := range simpleLoops(c, rotateCanonical) {
		if l.testsAtTop() && !cloner.SSA.IsSpent() && c.Allows(rotateHeader) {
			cloner.Duplicate(l.Header, l.preheader, nil)
			rotated = append(rotated, l.Header)
		}
	}
	for _, header := range rotated {
		if edit.CanMergeIntoPred(header) {
			edit.MergeIntoPred(header)
		}
	}
	edit.DropEmptyBlocks(c.Func)
}

func (l simpleLoop) testsAtTop() bool {
	test := l.Header.Last
	if !edit.IsCondBr(test) || !edit.IsJump(l.latch.Last) || l.Contains(test.Blocks[0]) == l.Contains(test.Blocks[1]) {
		return false
	}
	_, ok := copyCost(l.Blocks[:1], maxHeaderCost)
	return ok
}
