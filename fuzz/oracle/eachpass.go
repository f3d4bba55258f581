package oracle

import (
	"context"

	"misfold/interp/refine"
)

// mostForEachPass bounds the further inputs after one pass of many.
const mostForEachPass = 64

// checkEachPass looks for a mistake that a later pass would hide. If the module is wrong after some pass,
// the program is checked again with the pipeline cut there, so that the failure is one like any other.
func (o *Oracle) checkEachPass(ctx context.Context, plan Plan, v *variant) error {
	steps, err := plan.Optimizer.Trace(ctx, v.Module, plan.Passes, plan.Limit)
	if err != nil {
		return v.settle(plan.OptimizerOnly(), err)
	}
	for _, step := range steps {
		if step.UpTo == "" || step.After != nil && !v.isRefutedBy(step, plan.Budget) {
			continue
		}
		cut := plan.OptimizerOnly()
		cut.Passes.Pipeline, cut.EachPass, cut.Host = step.UpTo, false, nil
		results, err := o.Check(ctx, cut, []Program{v.Program})
		if err == nil {
			v.result.Merge(results[0])
		}
		return err
	}
	return nil
}

func (v *variant) isRefutedBy(step Step, budget int) bool {
	after, err := step.After()
	if err != nil {
		return false
	}
	defer after.Release()
	entry, err := counterpart(v.Entry, after)
	return err == nil && v.refinedBy(entry, refine.Options{Budget: min(budget, mostForEachPass)}).Verdict == refine.Violated
}
