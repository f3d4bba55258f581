package triage

import (
	"context"
	"slices"

	"misfold/fuzz/oracle"
	"misfold/fuzz/shrink"
)

// Faithfully is a Shrinker that also makes sure that one miscompile has not turned into another: the guilty
// stage of a back end stays the same, and the newest LLVM that gets the original right gets the result right.
// That is dear, and a reduction seldom slips, so it is asked of every step only after one has.
func (t Triage) Faithfully(options shrink.Options) Shrinker {
	return func(ctx context.Context, f *oracle.Failure) (*oracle.Failure, error) {
		reduced, err := shrink.Failure(ctx, f, options)
		if err != nil || f.Kind != oracle.Miscompile || ctx.Err() != nil {
			return reduced, err
		}
		strict := options
		if strict.Same = t.sameFault(ctx, f); strict.Same(reduced) {
			return reduced, nil
		}
		return shrink.Failure(ctx, f, strict)
	}
}

func (t Triage) sameFault(ctx context.Context, original *oracle.Failure) func(*oracle.Failure) bool {
	failsUnder := func(plan oracle.Plan, f *oracle.Failure) bool {
		plan.Passes, plan.Budget = f.Plan.Passes, retryBudget
		again, _ := t.repeat(ctx, f.Kind, plan, f.Program)
		return again != nil
	}
	stageOf := func(f *oracle.Failure) string {
		if f.Plan.CodeGenerator == nil {
			return "" // it is the one pass that runs
		}
		stage, _, _ := t.guiltyRewrite(ctx, f)
		return stage
	}
	var fixed *oracle.Plan
	for _, version := range slices.Backward(t.Subject.Versions(ctx, original.Plan)) {
		if version.Plan.FirstTool().Name() == original.Plan.FirstTool().Name() {
			break
		} else if !failsUnder(version.Plan, original) {
			fixed = &version.Plan
			break
		}
	}
	stage := stageOf(original)
	return func(f *oracle.Failure) bool {
		if fixed != nil && failsUnder(*fixed, f) {
			return false
		}
		// With no stage, the fault lies in what must always run, and the original only needed help to reach it.
		now := stageOf(f)
		return now == stage || now == ""
	}
}
