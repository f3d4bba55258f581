package oracle

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"misfold/fuzz/harness"
)

// Oracle owns the emulators of one worker. Its zero value is ready.
type Oracle struct{ runner harness.Runner }

// Close ends the emulators.
func (o *Oracle) Close() { _ = o.runner.Close() }

// CheckUnder gives each program one result for all the plans, and the results of each plan.
// Those that have an optimiser must have the same one.
func (o *Oracle) CheckUnder(ctx context.Context, plans []Plan, batch []Program) (merged []Result, byPlan [][]Result, _ error) {
	merged, byPlan = make([]Result, len(batch)), make([][]Result, len(plans))
	size := max(len(batch), 1)
	if len(plans) > 0 {
		size = cmp.Or(plans[0].AtOnce, size)
	}
	for part := range slices.Chunk(batch, size) {
		known := make([][]*runs, len(part))
		for p, plan := range plans {
			results, err := o.checkSafely(ctx, plan, part, known)
			if err != nil {
				return nil, nil, err
			}
			byPlan[p] = append(slices.Grow(byPlan[p], len(batch)-len(byPlan[p])), results...)
		}
		release(known)
	}
	for _, results := range byPlan {
		for i, result := range results {
			merged[i].Merge(result)
		}
	}
	return merged, byPlan, nil
}

// Check gives the verdict on each program. An error means that nothing can be checked, as when a tool is gone.
func (o *Oracle) Check(ctx context.Context, plan Plan, batch []Program) ([]Result, error) {
	known := make([][]*runs, len(batch))
	defer release(known)
	return o.checkSafely(ctx, plan, batch, known)
}

// checkSafely leaves a program inconclusive after a panic of our own, which is no verdict on the compiler
// and must not end a night's hunt.
func (o *Oracle) checkSafely(ctx context.Context, plan Plan, batch []Program, known [][]*runs) (results []Result, err error) {
	defer func() {
		p := recover()
		if p == nil {
			return
		}
		o.Close()
		clear(known)
		if len(batch) == 1 {
			results = []Result{{Verdict: Inconclusive, Reason: OwnBug + " " + PanicSite("misfold/"), Detail: fmt.Sprint(p)}}
			return
		}
		for i := 0; i < len(batch) && err == nil; i++ {
			var one []Result
			one, err = o.Check(ctx, plan, batch[i:i+1])
			results = append(results, one...)
		}
	}()
	return o.check(ctx, plan, batch, known)
}

func (o *Oracle) check(ctx context.Context, plan Plan, batch []Program, known [][]*runs) ([]Result, error) {
	results := make([]Result, len(batch))
	var variants []*variant
	for i, program := range batch {
		for _, v := range plan.layOut(program) {
			v.result = &results[i]
			v.result.Instructions, v.result.copies = v.Module.Size(), append(v.result.copies, v.Module)
			if err := plan.adapt(ctx, v.Module); err == nil {
				known[i] = v.findRuns(plan, known[i])
				variants = append(variants, v)
			} else if err := v.settle(plan, err); err != nil {
				return nil, err
			}
		}
	}
	if plan.Optimizer != nil {
		if err := optimizeAll(ctx, plan, variants); err != nil {
			return nil, err
		}
	}
	for _, v := range variants {
		if plan.EachPass && v.lender == nil && v.result.Verdict != Failed {
			if err := o.checkEachPass(ctx, plan, v); err != nil {
				return nil, err
			}
		}
	}
	for _, target := range plan.Targets {
		if err := o.checkCodegen(ctx, plan, target, variants); err != nil {
			return nil, err
		}
	}
	return results, ctx.Err()
}
