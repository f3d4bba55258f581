package oracle

import (
	"context"
	"slices"

	"misfold/compiler/ir"
	"misfold/interp"
	"misfold/interp/refine"
)

func (p Plan) adapt(ctx context.Context, m *ir.Module) error {
	if p.Optimizer == nil {
		return nil
	}
	return p.Optimizer.Adapt(ctx, m, p.Passes)
}

// optimizeAll checks the optimiser on each variant that cannot borrow from the first of its program.
func optimizeAll(ctx context.Context, plan Plan, variants []*variant) error {
	var first *variant
	var now, later []*variant
	for _, v := range variants {
		if first == nil || first.result != v.result {
			first = v
		} else if plan.OptimizeOnce && isBlindToLayout(v.Module, first.Module.Layout) {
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
		if f := v.lender.optimized; f != nil && isBlindToLayout(f.Module, v.Module.Layout) {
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
