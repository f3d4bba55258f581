package oracle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
	"misfold/fuzz/harness"
	"misfold/interp"
	"misfold/interp/refine"
)

// Oracle owns the emulators of one worker. Its zero value is ready.
type Oracle struct{ runner harness.Runner }

// Close ends the emulators.
func (o *Oracle) Close() { _ = o.runner.Close() }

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

func (p Plan) adapt(ctx context.Context, m *ir.Module) error {
	if p.Optimizer == nil {
		return nil
	}
	return p.Optimizer.Adapt(ctx, m, p.Passes)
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

// optimizeAll checks the optimiser on each variant that cannot borrow from the first of its program.
func optimizeAll(ctx context.Context, plan Plan, variants []*variant) error {
	var first *variant
	var now, later []*variant
	for _, v := range variants {
		if first == nil || first.result != v.result {
			first = v
		} else if plan.OptimizeOnce && isBlindToLayout(v.Module) {
			v.lender, later = first, append(later, v)
			continue
		}
		now = append(now, v)
	}
	if err := checkOptimizer(ctx, plan, now); err != nil {
		return err
	}
	now = now[:0]
	for _, v := range later {
		if f := v.lender.optimized; f != nil && isBlindToLayout(f.Module) {
			v.optimized = f
		} else {
			v.lender, now = nil, append(now, v)
		}
	}
	return checkOptimizer(ctx, plan, now)
}

func checkOptimizer(ctx context.Context, plan Plan, variants []*variant) error {
	if len(variants) == 0 {
		return nil
	}
	modules := make([]*ir.Module, len(variants))
	for i, v := range variants {
		modules[i] = v.Module
	}
	for i, optimized := range plan.Optimizer.Optimize(ctx, modules, plan.Passes, plan.optimizerLimit()) {
		v := variants[i]
		if optimized.Err == nil {
			v.result.copies = append(v.result.copies, optimized.Module)
			v.optimized, optimized.Err = counterpart(v.Entry, optimized.Module)
		}
		if optimized.Err != nil {
			if err := v.settle(plan.OptimizerOnly(), optimized.Err); err != nil {
				return err
			}
		} else if v.result.Verdict != Failed {
			if !optimized.Unchanged {
				v.result.Optimized, v.result.Rewrites = v.optimized, append(v.result.Rewrites, optimized.Rewrites)
			}
			v.compare(plan, optimized.Unchanged)
		}
	}
	return nil
}

func (p Plan) optimizerLimit() Limit {
	if p.CodeGenerator != nil {
		return Limit{Time: p.Limit.Time}
	}
	return p.Limit
}

func counterpart(entry *ir.Func, optimized *ir.Module) (*ir.Func, error) {
	f := optimized.Func(entry.Name)
	if f == nil || f.IsDeclaration() || len(f.Params) != len(entry.Params) {
		return nil, &Refusal{Reason: "the passes remove the function or change its signature"}
	}
	return f, nil
}

func (v *variant) compare(plan Plan, unchanged bool) {
	if unchanged && slices.ContainsFunc(v.outcomes, isDefined) {
		v.result.Merge(Result{Verdict: OK})
		return
	} else if unchanged {
		const enoughToDecide = 32
		plan.Budget = min(plan.Budget, enoughToDecide)
	}
	verdict := v.refinedBy(v.optimized, refine.Options{Tapes: v.Tapes, Budget: plan.Budget, Aimed: plan.Aimed})
	switch {
	case verdict.Verdict == refine.Holds:
		v.result.Merge(Result{Verdict: OK})
	case verdict.Verdict == refine.Violated:
		w := verdict.Witness
		v.fail(&Failure{Kind: Miscompile, Plan: plan.OptimizerOnly(), Mismatch: w.Mismatch, NeedsUndef: w.NeedsUndef,
			Program: v.witnessed(w.Input, w.Tape)})
	case verdict.Unsupported:
		v.result.Merge(Result{Verdict: Unsupported, Reason: verdict.Reason})
	default:
		v.result.Merge(Result{Verdict: Inconclusive, Reason: verdict.Reason})
	}
}

func isDefined(o *interp.Outcome) bool { return o.Ending.IsDefined() }
