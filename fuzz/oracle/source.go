package oracle

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/interp"
	"misfold/interp/refine"
)

// runs are what the source of a program does. They serve every plan under which it means the same.
type runs struct {
	purpose  purpose
	source   refine.Side
	inputs   []interp.Input
	outcomes []*interp.Outcome
}

// purpose is all that a plan adds to a program and its layout to decide the runs.
type purpose struct {
	adapted bool // to the optimiser
	further int  // inputs beyond the program's own
}

// findRuns runs the inputs that the optimiser's check and the emulators share, unless that is among the known runs.
// It gives the runs that are known afterwards.
func (v *variant) findRuns(plan Plan, known []*runs) []*runs {
	wanted := purpose{adapted: plan.Optimizer != nil, further: v.furtherInputs(plan)}
	i := slices.IndexFunc(known, func(r *runs) bool {
		other := r.source.Func.Module
		return r.purpose == wanted && (v.Module.Triple == other.Triple || !interp.DependsOnTriple(other)) &&
			LayoutsAgree(v.Module, v.Module.Layout, other.Layout)
	})
	if i < 0 {
		i, known = len(known), append(known, runSource(v.Program, wanted))
	}
	v.runs, v.Inputs = known[i], known[i].inputs
	return known
}

func (v *variant) furtherInputs(plan Plan) int {
	// Emulation is dearer than interpretation, and cannot steer its inputs.
	const mostToEmulate = 96
	switch {
	case len(v.Inputs) > 0 && plan.Optimizer != nil:
		return 0
	case len(v.targets) == 0 && !plan.EachPass:
		return min(plan.Budget, 1) // to spend Fuel on; the comparison chooses the rest
	}
	return min(plan.Budget, mostToEmulate)
}

func runSource(p Program, wanted purpose) *runs {
	r := &runs{purpose: wanted, source: refine.SideOf(p.Entry), inputs: p.Inputs}
	if wanted.further > 0 {
		r.inputs = slices.Concat(r.inputs, refine.Inputs(refine.Choice{Count: wanted.further, Plain: true}, p.Entry))
	}
	r.outcomes = make([]*interp.Outcome, len(r.inputs))
	for i, input := range r.inputs {
		r.outcomes[i] = r.source.Program.Run(p.Entry, input, interp.Options{Mode: interp.Source, Fuel: interp.DefaultFuel + p.Fuel})
		p.Fuel = max(p.Fuel-r.outcomes[i].Steps, 0)
	}
	return r
}

// refinedBy compares a function with the source.
func (r *runs) refinedBy(f *ir.Func, options refine.Options) refine.Result {
	target := refine.SideOf(f)
	options.Inputs, options.Outcomes = r.inputs, r.outcomes
	result := refine.Check(r.source, target, options)
	target.Program.Release()
	return result
}

// release ends the runs of a batch.
func release(known [][]*runs) {
	for _, r := range slices.Concat(known...) {
		for _, outcome := range r.outcomes {
			outcome.Release()
		}
		r.source.Program.Release()
	}
}
