package oracle

import (
	"context"
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/object"
	"misfold/fuzz/harness"
	"misfold/interp"
)

// wrapped is a variant that is ready to run on one target.
type wrapped struct {
	*variant
	program *harness.Program
}

func (o *Oracle) checkCodegen(ctx context.Context, plan Plan, target *Target, variants []*variant) error {
	plan.Targets = []*Target{target}
	var ready []wrapped
	var modules []*ir.Module
	for _, v := range variants {
		entry := v.toCompile(plan, target)
		if entry == nil {
			continue
		}
		m, program, err := harness.Wrap(entry, target.Layout)
		if err == nil {
			err = target.Run.Accepts(program)
		}
		if err == nil {
			m.Triple = target.Triple
			ready, modules = append(ready, wrapped{v, program}), append(modules, m)
		} else if err := v.settle(plan, err); err != nil {
			return err
		}
	}
	var loaded *object.File
	var code *harness.Code
	for i, compiled := range plan.CodeGenerator.Compile(ctx, modules, target, plan.Limit) {
		err := compiled.Err
		if err == nil {
			if compiled.Object != loaded {
				loaded, code = compiled.Object, o.runner.Load(target.Run, append([]*object.File{compiled.Object}, compiled.Beside...)...)
			}
			ready[i].result.Rewrites = append(ready[i].result.Rewrites, compiled.Rewrites)
			err = ready[i].run(plan, code, compiled.Prefix)
		}
		if err != nil {
			if err := ready[i].settle(plan, err); err != nil {
				return err
			}
		}
	}
	return nil
}

// toCompile is the function to compile for a target, or nil if there is nothing to learn from that.
func (v *variant) toCompile(plan Plan, target *Target) *ir.Func {
	switch {
	case !slices.Contains(v.targets, target) || v.result.Verdict == Failed:
		return nil
	case target.Run == nil:
		v.result.Merge(Result{Verdict: Unsupported, Reason: target.CannotRun.Error()})
		return nil
	case !slices.ContainsFunc(v.outcomes, isDefined):
		v.result.Merge(v.whyUndefined())
		return nil
	case plan.Optimizer != nil:
		return v.optimized
	}
	return v.Entry
}

func (v *variant) whyUndefined() Result {
	for _, outcome := range v.outcomes {
		switch outcome.Ending {
		case interp.Unsupported:
			return Result{Verdict: Unsupported, Reason: outcome.Reason}
		case interp.Inconclusive:
			return Result{Verdict: Inconclusive, Reason: outcome.Reason}
		}
	}
	if len(v.outcomes) == 0 {
		return Result{Verdict: Unsupported, Reason: "no input can be made for the signature"}
	}
	return Result{Verdict: Inconclusive, Reason: "the source always ends in: " + v.outcomes[0].Ending.String()}
}

func (w wrapped) run(plan Plan, code *harness.Code, prefix string) error {
	report, err := code.Check(w.program, prefix, w.Inputs, w.outcomes)
	ran := []string{plan.Targets[0].Name}
	switch failure := report.Failure; {
	case err != nil:
		return err
	case failure != nil:
		w.result.Merge(Result{Targets: ran})
		w.fail(&Failure{Kind: Miscompile, Plan: plan, Mismatch: failure.Mismatch, Executors: failure.Executors,
			Program: w.witnessed(w.Inputs[failure.Input])})
	case report.Decided > 0:
		w.result.Merge(Result{Verdict: OK, Targets: ran})
	default:
		w.result.Merge(Result{Verdict: Inconclusive, Reason: report.Reason})
	}
	return nil
}
