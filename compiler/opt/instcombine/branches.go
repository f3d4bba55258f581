package instcombine

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

var (
	sameSuccessors = stage.Rewrite("branch-same-successors")
	branchOnNot    = stage.Rewrite("branch-on-not")
	switchOnSum    = stage.Rewrite("switch-on-sum")
)

// dropCondition lets go of a condition that decides nothing.
func (c *combiner) dropCondition(v *ir.Value) bool {
	if v.Args[0].IsConst() || slices.ContainsFunc(v.Blocks, func(b *ir.Block) bool { return b != v.Blocks[0] }) {
		return false
	}
	return c.Allows(sameSuccessors) && c.setArg(v, 0, ir.Zero(v.Args[0].Type))
}

func (c *combiner) invertBranch(v *ir.Value) bool {
	cond := analysis.Negated(v.Args[0])
	if v.Op != ir.OpBr || cond == nil || !c.Allows(branchOnNot) {
		return false
	}
	then, otherwise := v.Blocks[0], v.Blocks[1]
	v.SetBlock(0, otherwise)
	v.SetBlock(1, then)
	v.SetMeta("prof", nil)
	return c.setArg(v, 0, cond)
}

// shiftCases takes an added constant off the tested value and off each case.
func (c *combiner) shiftCases(v *ir.Value) bool {
	sum := v.Args[0]
	if v.Op != ir.OpSwitch || sum.Op != ir.OpAdd {
		return false
	}
	offset, ok := apint.Of(sum.Args[1])
	if !ok || !c.Allows(switchOnSum) {
		return false
	}
	for i := 1; i < len(v.Args); i++ {
		v.SetArg(i, apint.Encoding(v.Args[i]).Sub(offset).Const(sum.Type))
	}
	return c.setArg(v, 0, sum.Args[0])
}
