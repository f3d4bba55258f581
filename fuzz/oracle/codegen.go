package oracle

import (
	"context"
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/object"
	"misfold/fuzz/harness"
	"misfold/interp"
)

// wrapping is a variant made ready to run. It serves every target under whose layout it means the same.
type wrapping struct {
	module     *ir.Module // nil once a code generator has it
	program    *harness.Program
	precedents harness.Precedents
}

// fits need only look at what Wrap has added, since the variant's targets agree on the rest.
func (w *wrapping) fits(layout *ir.Layout) bool {
	return !w.program.PassesAggregates() || LayoutsAgree(w.module, w.module.Layout, layout)
}

// wrapFor gives a module for a code generator to destroy, and leaves v.wrapping to run it.
func (v *variant) wrapFor(entry *ir.Func, target *Target) (*ir.Module, error) {
	if w := v.wrapping; w == nil || w.module == nil || !w.fits(target.Layout) {
		m, program, err := harness.Wrap(entry, target.Layout)
		if err != nil {
			return nil, err
		}
		v.wrapping = &wrapping{module: m, program: program}
	}
	m := v.wrapping.module
	if target == v.targets[len(v.targets)-1] {
		v.wrapping.module = nil
	} else {
		m = m.Clone()
	}
	if m.Triple = target.Triple; m.Layout != target.Layout {
		m.SetLayout(target.Layout)
	}
	return m, target.Run.Accepts(v.wrapping.program)
}

func (o *Oracle) checkCodegen(ctx context.Context, plan Plan, target *Target, variants []*variant) error {
	plan.Targets = []*Target{target}
	var ready []*variant
	var modules []*ir.Module
	for _, v := range variants {
		entry := v.toCompile(plan, target)
		if entry == nil {
			continue
		}
		if m, err := v.wrapFor(entry, target); err == nil {
			ready, modules = append(ready, v), append(modules, m)
		} else if err := v.settle(plan, err); err != nil {
			return err
		}
	}
	var compiled []*variant
	tasks := make([]harness.Task, 0, len(ready))
	var loaded *object.File
	var code *harness.Code
	for i, c := range plan.CodeGenerator.Compile(ctx, modules, target, plan.Limit) {
		v := ready[i]
		if c.Err != nil {
			if err := v.settle(plan, c.Err); err != nil {
				return err
			}
			continue
		}
		if c.Object != loaded {
			loaded, code = c.Object, o.runner.Load(target.Run, append([]*object.File{c.Object}, c.Beside...)...)
		}
		v.result.Rewrites = append(v.result.Rewrites, c.Rewrites)
		compiled = append(compiled, v)
		tasks = append(tasks, harness.Task{Code: code, Program: v.wrapping.program, Prefix: c.Prefix,
			Inputs: v.Inputs, Sources: v.outcomes, Precedents: &v.wrapping.precedents})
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
