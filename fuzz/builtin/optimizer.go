package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
	"misfold/compiler/opt"
	"misfold/compiler/opt/pass"
	"misfold/fuzz/claims"
	"misfold/fuzz/oracle"
	"misfold/interp/refine"
)

// Optimizer is the built-in optimiser.
type Optimizer struct{ tool }

// NewOptimizer switches on the named plant, if any.
func NewOptimizer(plant string, timeout time.Duration, isolation Isolation) (Optimizer, error) {
	t, err := newTool(plant, timeout, isolation)
	return Optimizer{t}, err
}

// Pipeline is empty, since there is no command to name one.
func (Optimizer) Pipeline() string { return "" }

// Passes makes sure that a pipeline is one of known passes.
func (Optimizer) Passes(_ context.Context, pipeline string) (oracle.Passes, error) {
	_, err := opt.ParsePipeline(pipeline)
	return oracle.Passes{Pipeline: pipeline}, err
}

// PassesFromFile is Passes for what a finding asks for, unless the user has a pipeline of their own.
func (o Optimizer) PassesFromFile(ctx context.Context, own string, asked oracle.Passes) (oracle.Passes, error) {
	passes, err := o.Passes(ctx, cmp.Or(own, asked.Pipeline))
	if slices.Contains(asked.Flags, CheckAnalyses) {
		passes.Flags = []string{CheckAnalyses}
	}
	return passes, err
}

// Survey is -O2.
func (Optimizer) Survey(context.Context) ([]oracle.Passes, error) {
	return []oracle.Passes{{Pipeline: opt.O2().String()}}, nil
}

// Vary draws one pass, or a short sequence, to meet IR that -O2 would have tidied first.
func (Optimizer) Vary(_ context.Context, rng *rand.Rand) (oracle.Passes, error) {
	urn := urnOf(opt.Passes())
	pipeline := make(opt.Pipeline, []int{1, 1, 1, 2, 3, 5}[rng.IntN(6)])
	for i := range pipeline {
		pipeline[i] = urn[rng.IntN(len(urn))]
	}
	return oracle.Passes{Pipeline: pipeline.String()}, nil
}

// urnOf has each pass by the number of ways in which it can go wrong, but a large one does not crowd out the rest.
func urnOf(passes []*pass.Pass) (urn opt.Pipeline) {
	const heaviest = 60
	for _, p := range passes {
		for range min(len(p.Rewrites)+3, heaviest) {
			urn = append(urn, p)
		}
	}
	return urn
}

// Alone is the pipeline of one pass.
func (Optimizer) Alone(name string) oracle.Passes { return oracle.Passes{Pipeline: name} }

// Toward draws a pipeline that ends in one of some passes: that alone, after a few others, or after what precedes it in -O2.
func (o Optimizer) Toward(ctx context.Context, rng *rand.Rand, names []string) (before oracle.Passes, err error) {
	passes, err := opt.ParsePipeline(strings.Join(names, ","))
	if len(passes) == 0 {
		return before, cmp.Or(err, fmt.Errorf("%q is no pass", names))
	}
	urn := urnOf(passes)
	last := urn[rng.IntN(len(urn))]
	switch rng.IntN(4) {
	case 0:
		before, err = o.Vary(ctx, rng)
	case 1:
		standard := opt.O2()
		from := rng.IntN(len(standard))
		place := slices.Index(slices.Concat(standard[from:], standard), last)
		before.Pipeline = standard[:(from+max(place, 0))%len(standard)].String()
	default:
		return o.Alone(last.Name), nil
	}
	return oracle.Passes{Pipeline: before.Pipeline + "," + last.Name}, err
}

// Command is the words that run the passes on a file. A plant is not among them.
func (Optimizer) Command(passes oracle.Passes, file string) []string {
	return []string{"misfold", "opt", "-S", "-passes=" + passes.Pipeline, file}
}

// Adapt has nothing to do.
func (Optimizer) Adapt(context.Context, *ir.Module, oracle.Passes) error { return nil }

// Optimize runs the passes on a copy of each module, and verifies the result.
func (o Optimizer) Optimize(ctx context.Context, batch []*ir.Module, passes oracle.Passes, limit oracle.Limit) []oracle.Optimized {
	results := make([]oracle.Optimized, len(batch))
	pipeline, badPipeline := opt.ParsePipeline(passes.Pipeline)
	deaths := o.try(ctx, trial{Passes: passes, Limit: limit}, batch)
	for i, m := range batch {
		if results[i].Err = deaths[i]; deaths[i] != nil {
			continue
		}
		result, err := guarded(ctx, o.tool, func() (r oracle.Optimized, _ error) {
			r.Module = m.Clone()
			d := o.door(m, limit, &r.Rewrites)
			if err := errors.Join(badPipeline, pipeline.Run(r.Module, opt.Options{Door: d})); err != nil {
				return r, err
			}
			if r.Unchanged = d.Fired == 0; r.Unchanged && passes.Flags == nil {
				return r, nil
			}
			return r, verified(r.Module, passes)
		})
		results[i], results[i].Err = result, err
	}
	return results
}

// CheckAnalyses is the optimiser's one flag. It tests what the analyses claim of the result against some runs.
const CheckAnalyses = "-check-analyses"

func verified(m *ir.Module, passes oracle.Passes) error {
	if err := verify.Module(m); err != nil {
		return &oracle.Fault{Kind: oracle.InvalidIR, Message: fmt.Sprint("invalid IR: ", err)}
	}
	if !slices.Contains(passes.Flags, CheckAnalyses) {
		return nil
	}
	const runs = 6
	for f := range m.Definitions() {
		if f.Linkage.IsLocal() {
			continue
		}
		if broken := claims.Check(f, refine.Inputs(refine.Choice{Count: runs, Plain: true}, f)); broken != nil {
			return &oracle.Fault{Kind: oracle.Crash, Stage: "analysis", Signature: "a false claim about " + broken.Instr.Op.String(), Message: broken.Error()}
		}
	}
	return nil
}

// Trace keeps a copy of the module after each pass that changes it.
func (o Optimizer) Trace(ctx context.Context, m *ir.Module, passes oracle.Passes, limit oracle.Limit) ([]oracle.Step, error) {
	pipeline, err := opt.ParsePipeline(passes.Pipeline)
	if err != nil {
		return nil, err
	}
	safe := o.survivable(ctx, m, pipeline, passes.Flags, limit)
	after := make(chan *ir.Module, len(pipeline)) // nil for a pass that changed nothing
	_, err = guarded(ctx, o.tool, func() (*ir.Module, error) {
		m := m.Clone()
		return m, safe.Run(m, opt.Options{Door: o.door(m, oracle.Limit{}, nil), AfterPass: func(_ *pass.Pass, changed bool) error {
			if !changed {
				after <- nil
			} else if err := verified(m, passes); err != nil {
				return err
			} else {
				after <- m.Clone()
			}
			return nil
		}})
	})
	var steps []oracle.Step
	finished := len(after)
	for i, p := range pipeline[:min(finished+1, len(pipeline))] {
		step := oracle.Step{Stage: p.Name, UpTo: pipeline[:i+1].String(), Alone: []string{p.Name}}
		if i < finished {
			left := <-after
			if left == nil {
				continue
			}
			step.After = func() (*ir.Module, error) { return left, nil }
		}
		steps = append(steps, step)
	}
	if _, isFault := errors.AsType[*oracle.Fault](err); isFault {
		err = nil
	}
	return steps, err
}
