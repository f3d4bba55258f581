package oracle

import (
	"context"
	"errors"

	"misfold/compiler/ir"
	"misfold/interp"
	"misfold/interp/refine"
)

// Repeat looks for failures of one kind in some programs, and gives nil for each that shows none.
// For any kind but a miscompile it only compiles, so a program's module need not be fit to run.
func (o *Oracle) Repeat(ctx context.Context, kind Kind, plan Plan, batch []Program) ([]*Failure, error) {
	failures := make([]*Failure, len(batch))
	if kind == Miscompile {
		results, err := o.Check(ctx, plan, batch)
		for i, result := range results {
			if result.Failure != nil && result.Failure.Kind == kind {
				failures[i] = result.Failure
			}
		}
		return failures, err
	}
	modules := make([]*ir.Module, len(batch))
	for i, program := range batch {
		modules[i] = program.Module
	}
	for i, err := range plan.build(ctx, modules) {
		if fault, ok := errors.AsType[*Fault](err); ok {
			failures[i] = &Failure{Kind: fault.Kind, Plan: plan, Program: batch[i], Fault: fault}
		} else if _, err := undecided(err); err != nil {
			return nil, err
		}
	}
	return failures, nil
}

// Build only compiles a module, which is OK if that goes through.
func (p Plan) Build(ctx context.Context, m *ir.Module) (result Result, err error) {
	err = p.build(ctx, []*ir.Module{m})[0]
	if fault, ok := errors.AsType[*Fault](err); ok {
		result = Result{Verdict: Failed, Failure: &Failure{Kind: fault.Kind, Plan: p, Program: Program{Module: m}, Fault: fault}}
	} else if err != nil {
		return undecided(err)
	}
	result.Verdict, result.Instructions = max(result.Verdict, OK), m.Size()
	return result, nil
}

// build compiles whole modules, for the plan's first target if it has any, and gives the error of each.
func (p Plan) build(ctx context.Context, batch []*ir.Module) []error {
	errs := make([]error, len(batch))
	var modules []*ir.Module
	var places []int
	if p.Optimizer == nil {
		for i, m := range batch {
			modules, places = append(modules, m.Clone()), append(places, i)
		}
	} else {
		for i, optimized := range p.Optimizer.Optimize(ctx, batch, p.Passes, p.optimizerLimit()) {
			if errs[i] = optimized.Err; errs[i] == nil {
				modules, places = append(modules, optimized.Module), append(places, i)
			}
		}
	}
	if len(p.Targets) > 0 {
		for i, compiled := range p.CodeGenerator.Compile(ctx, modules, p.Targets[0], p.Limit) {
			errs[places[i]] = compiled.Err
		}
	}
	return errs
}

// Refutes reports whether the witness of a miscompile, or an input near it, also shows another form of the module to be wrong.
func (f *Failure) Refutes(other *ir.Module) bool {
	const budget = 64 // lets the choices of both sides be enumerated, where they are few
	entry, err := counterpart(f.Program.Entry, other)
	return err == nil && refine.Check(refine.SideOf(f.Program.Entry), refine.SideOf(entry),
		refine.Options{Inputs: f.Program.Inputs, Tapes: f.Program.Tapes, Budget: budget, Fuel: interp.DefaultFuel + f.Program.Fuel}).Verdict == refine.Violated
}

// Explain lays out an optimiser's miscompile, value by value.
func (f *Failure) Explain(formatInstr func(*ir.Value) string) string {
	witness := &refine.Witness{Input: f.Program.Inputs[0], Tape: f.Program.Tapes[0], Mismatch: f.Mismatch, NeedsUndef: f.NeedsUndef}
	return refine.Explain(refine.SideOf(f.Program.Entry), refine.SideOf(f.Optimized), witness, formatInstr)
}
