package reduce

import (
	"slices"

	"misfold/compiler/ir"
)

// step is one kind of edit.
type step struct {
	find          func(*view) []edit
	exclusive     bool // its edits do not combine, so they are tried one by one, in order
	leavesOrphans bool // what the edits leave unused stays, in case that is what matters
}

// spans is a stack, whose top is to be tried first.
func (s step) spans(edits int) (stack []span) {
	switch {
	case edits == 0:
		return nil
	case !s.exclusive:
		return []span{{0, edits}}
	}
	for i := range edits {
		stack = append(stack, span{i, i + 1})
	}
	slices.Reverse(stack)
	return stack
}

// tiers are the steps, from those that remove most for a test to those that only polish.
func tiers(simplifiers []func(*ir.Module) *ir.Module) [][]step {
	simplify := func(*view) (edits []edit) {
		for _, change := range simplifiers {
			edits = append(edits, func(d *draft) { d.Module = change(d.Module) })
		}
		return edits
	}
	// A program that runs has better guides than a simplifier, which is likely to hide its fault.
	simplifyUnlessRun := func(v *view) []edit {
		if v.Entry != "" {
			return nil
		}
		return simplify(v)
	}
	return [][]step{{
		{find: stripDebugInfo},
		{find: simplifyUnlessRun, exclusive: true},
		{find: isolateInstructions},
		{find: skipUnexecuted},
		{find: enterCallee, exclusive: true},
		{find: pinValues},
		{find: dropBodies},
		{find: dropUnusedGlobals},
		{find: dropEffects},
		{find: takeSuccessor(0)},
		{find: takeSuccessor(1)},
		{find: joinBlocks},
	}, {
		{find: returnEarly(coarse), exclusive: true},
		{find: callDirectly, exclusive: true},
		{find: liftValues},
		{find: replaceByConstants},
		{find: dropUnusedParams},
		{find: simplify, exclusive: true},
	}, {
		{find: returnEarly(fine), exclusive: true},
		{find: forwardOperand(0)},
		{find: forwardOperand(1)},
		{find: forwardOperand(2)},
		{find: endBlocks},
		{find: dropCases},
		{find: dropResults},
		{find: dropBodies, leavesOrphans: true},
		{find: dropEffects, leavesOrphans: true},
		{find: replaceByConstants, leavesOrphans: true},
	}, {
		{find: dropDetails},
		{find: fixParams},
		{find: cutOperands},
		{find: simplifyConstants(0)},
		{find: simplifyConstants(1)},
		{find: narrowTypes, exclusive: true},
	}}
}
