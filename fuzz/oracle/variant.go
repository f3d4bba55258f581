package oracle

import (
	"errors"
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
	"misfold/interp"
)

// variant is a program under one layout, on its way through a plan.
type variant struct {
	Program
	targets []*Target // that share the layout
	result  *Result   // shared with the program's other variants

	*runs
	optimized *ir.Func
	wrapping  *wrapping
	lender    *variant // if not nil, that one's optimised function serves this one too
}

// layOut copies a program once for each group of targets under whose layouts it means the same.
func (p Plan) layOut(program Program) (variants []*variant) {
	add := func() *variant {
		v := &variant{Program: program}
		v.Entry = extract(program.Entry)
		v.Module = v.Entry.Module
		variants = append(variants, v)
		return v
	}
	if len(p.Targets) == 0 {
		if v := add(); p.Host != nil {
			dress(v.Module, p.Host)
		}
	}
	for _, target := range p.Targets {
		i := slices.IndexFunc(variants, func(v *variant) bool {
			return LayoutsAgree(v.Module, v.Module.Layout, target.Layout)
		})
		if i < 0 {
			i = len(variants)
			dress(add().Module, target)
		}
		variants[i].targets = append(variants[i].targets, target)
	}
	return variants
}

// dress gives a module a target's triple and layout. A stated layout that means the same stays,
// since it may steer the optimiser.
func dress(m *ir.Module, target *Target) {
	if m.Layout.Text == "" || !LayoutsAgree(m, m.Layout, target.Layout) {
		m.SetLayout(target.Layout)
		m.Triple = target.Triple
	} else if m.Triple == "" {
		m.Triple = target.Triple
	}
}

// extract copies a function into a module of its own, in which no optimiser may drop it or change its signature.
func extract(f *ir.Func) *ir.Func {
	m := f.Module.Extract(f.Global)
	entry := m.Funcs[slices.IndexFunc(m.Funcs, func(twin *ir.Func) bool { return twin.ID == f.ID })]
	if entry.Linkage != ir.External {
		entry.Linkage, entry.Comdat = ir.External, nil
	}
	if entry.Name == "" {
		m.Rename(entry.Global, "entry")
	}
	return entry
}

// AmpleFuel is for an input on which the source is known to end.
const AmpleFuel = 200_000_000

// witnessed is the program with one input that shows a failure, and the fuel to show it again.
func (v *variant) witnessed(input interp.Input, tapes ...interp.Tape) Program {
	steps := v.source.Program.Run(v.source.Func, input, interp.Options{Mode: interp.Source, Fuel: AmpleFuel}).Steps
	return Program{v.Module, v.Entry, []interp.Input{input}, tapes, 2 * steps}
}

// settle records what a compiler's error means for the program, and gives back one that ends the run.
func (v *variant) settle(plan Plan, err error) error {
	if fault, ok := errors.AsType[*Fault](err); ok {
		v.fail(&Failure{Kind: fault.Kind, Plan: plan, Program: v.Program, Fault: fault})
		return nil
	}
	result, err := undecided(err)
	v.result.Merge(result)
	return err
}

func (v *variant) fail(failure *Failure) {
	if err := verify.Module(v.Module); err != nil {
		v.result.Merge(Result{Verdict: Unsupported, Reason: "not valid under the target's layout", Detail: err.Error()})
		return
	}
	failure.Optimized, failure.Plan.Aimed = v.optimized, 0 // its witness is at hand
	if v.lender != nil {
		// Under its own layout the optimiser might give other code, on which the back end does not fail.
		entry := extract(v.optimized)
		entry.Module.Triple = v.Module.Triple
		entry.Module.SetLayout(v.Module.Layout)
		failure.Plan, failure.Optimized, failure.Program.Entry, failure.Program.Module = failure.Plan.CodegenOnly(), nil, entry, entry.Module
	}
	v.result.Merge(Result{Verdict: Failed, Failure: failure})
}
