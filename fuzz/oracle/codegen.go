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
	var compiled []*variant
	var tasks []harness.Task
	var loaded *object.File
	var code *harness.Code
	for i, c := range plan.CodeGenerator.Compile(ctx, modules, target, plan.Limit) {
		w := ready[i]
		if c.Err != nil {
			if err := w.settle(plan, c.Err); err != nil {
				return err
			}
			continue
		}
		if c.Object != loaded {
			loaded, code = c.Object, o.runner.Load(target.Run, append([]*object.File{c.Object}, c.Beside...)...)
		}
		w.result.Rewrites = append(w.result.Rewrites, c.Rewrites)
		compiled = append(compiled, w.variant)
		tasks = append(tasks, harness.Task{Code: code, Program: w.program, Prefix: c.Prefix, Inputs: w.Inputs, Sources: w.outcomes})
	}
	for i, report := range o.runner.Check(tasks...) {
		if err := compiled[i].note(plan, report); err != nil {
			return err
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

// note records what came of running the compiled code, and gives back an error that ends the run.
func (v *variant) note(plan Plan, report harness.Report) error {
	ran := []string{plan.Targets[0].Name}
	switch failure := report.Failure; {
	case report.Err != nil:
		return v.settle(plan, report.Err)
	case failure != nil:
		v.result.Merge(Result{Targets: ran})
		v.fail(&Failure{Kind: Miscompile, Plan: plan, Mismatch: failure.Mismatch, Executors: failure.Executors,
			Program: v.witnessed(v.Inputs[failure.Input])})
	case report.Decided > 0:
		v.result.Merge(Result{Verdict: OK, Targets: ran})
	default:
		v.result.Merge(Result{Verdict: Inconclusive, Reason: report.Reason})
	}
	return nil
}
