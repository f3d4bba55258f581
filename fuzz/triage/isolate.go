// Package triage turns a failure into a finding: it sees the failure again, isolates the guilty stage,
// reduces the program, and says what tells this fault from others.
package triage

import (
	"cmp"
	"context"
	"sort"
	"time"

	"misfold/compiler/ir"
	"misfold/fuzz/abi"
	"misfold/fuzz/harness"
	"misfold/fuzz/oracle"
	"misfold/fuzz/subject"
)

// Triage works on the failures of one worker.
type Triage struct {
	Oracle  *oracle.Oracle
	Subject *subject.Subject
}

// quickHang is how long a tool gets, once a hang has been seen with the whole timeout, to show it again.
const quickHang = 400 * time.Millisecond

// retryBudget is how many other inputs a failure may try when the program around it has changed.
const retryBudget = 64

// repeat gives nil if the program does not fail in that way.
func (t Triage) repeat(ctx context.Context, kind oracle.Kind, plan oracle.Plan, program oracle.Program) (*oracle.Failure, error) {
	failures, err := t.Oracle.Repeat(ctx, kind, plan, []oracle.Program{program})
	if err != nil {
		return nil, err
	}
	return failures[0], nil
}

// confirm sees a failure again with the program by itself and the whole timeout, or gives nil.
func (t Triage) confirm(ctx context.Context, f *oracle.Failure) (*oracle.Failure, error) {
	plan := f.Plan
	plan.Limit, plan.Budget = oracle.Limit{}, retryBudget
	again, err := t.repeat(ctx, f.Kind, plan, f.Program)
	if again != nil || err != nil || f.Kind == oracle.Miscompile || plan.CodeGenerator == nil || f.Program.Entry == nil {
		return again, err
	}
	// The code generator may have failed on the call from the harness, which then belongs in the finding.
	wrapped := asCompiled(f)
	if wrapped == nil {
		return nil, nil
	}
	return t.repeat(ctx, f.Kind, plan.CodegenOnly(), oracle.Program{Module: wrapped})
}

// asCompiled is the module that a failure's code generator was given, or nil if the harness refuses the program.
func asCompiled(f *oracle.Failure) *ir.Module {
	target := f.Plan.Targets[0]
	wrapped, _, err := harness.Wrap(cmp.Or(f.Optimized, f.Program.Entry), target.Layout)
	if err != nil {
		return nil
	}
	wrapped.Triple = target.Triple
	return wrapped
}

// Isolate narrows a failure to one tool and, in an optimiser, to one pass, whose input becomes the program.
// Where that hides the failure it stays as it is. The stage is the guilty pass, if there is one.
func (t Triage) Isolate(ctx context.Context, f *oracle.Failure) (isolated *oracle.Failure, stage string, err error) {
	plan := f.Plan
	if plan.Budget = retryBudget; f.Kind == oracle.Hang {
		plan.Limit.Time = quickHang
	}
	if abi.Mixes(plan) {
		isolated, err = t.alone(ctx, f, plan)
		return isolated, "", err
	}
	if plan.Optimizer == nil {
		return f, "", nil
	}
	if plan.CodeGenerator != nil {
		optimized := plan.Optimizer.Optimize(ctx, []*ir.Module{f.Program.Module}, plan.Passes, plan.Limit)[0]
		if optimized.Err == nil {
			alone, err := t.repeat(ctx, f.Kind, plan.CodegenOnly(), moved(f.Program, optimized.Module))
			return cmp.Or(alone, f), "", err
		}
		plan = plan.OptimizerOnly()
	}
	steps, err := plan.Optimizer.Trace(ctx, f.Program.Module, plan.Passes, plan.Limit)
	guilty := firstWrong(f, steps)
	if err != nil || guilty < 0 {
		return f, "", err
	}
	before := f.Program.Module
	if guilty > 0 {
		if before, err = steps[guilty-1].After(); err != nil {
			return f, steps[guilty].Stage, nil
		}
	}
	for _, plan.Passes.Pipeline = range steps[guilty].Alone {
		if plan.Passes.Pipeline == f.Plan.Passes.Pipeline {
			break
		}
		if alone, err := t.repeat(ctx, f.Kind, plan, moved(f.Program, before)); alone != nil || err != nil {
			return alone, steps[guilty].Stage, err
		}
	}
	return f, steps[guilty].Stage, nil
}

// moved is the same function, with the same inputs, in a later form of its module.
func moved(p oracle.Program, m *ir.Module) oracle.Program {
	if p.Module = m; p.Entry != nil {
		p.Entry = m.Func(p.Entry.Name)
	}
	return p
}

// firstWrong finds a step before which the program is right and after which it is not, or gives -1.
func firstWrong(f *oracle.Failure, steps []oracle.Step) int {
	if f.Kind != oracle.Miscompile {
		if last := len(steps) - 1; last >= 0 && steps[last].After == nil {
			return last
		}
		return -1
	}
	isWrong := func(i int) bool {
		if steps[i].After == nil {
			return false
		}
		after, err := steps[i].After()
		return err == nil && f.Refutes(after)
	}
	if first := sort.Search(len(steps), isWrong); first < len(steps) {
		return first
	}
	return -1
}
