package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"misfold/compiler/asm"
	"misfold/corpus"
	"misfold/fuzz/oracle"
	"misfold/interp/refine"
)

// The replay gets one part in so many of a hunt's time, or a fixed time if the hunt has no such limit.
const (
	replayShare   = 5
	untimedReplay = time.Minute
)

// replay tries stored findings on the tools under test, and stores how each stands.
func (h Hunt) replay(ctx context.Context, findings []corpus.Finding) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(h.Time/replayShare, untimedReplay))
	defer cancel()
	queue := replayQueue(findings)
	var group errgroup.Group
	for range min(h.Workers, len(queue)) {
		group.Go(func() error {
			var o oracle.Oracle
			defer o.Close()
			for f := range queue {
				if status := h.statusNow(ctx, &o, *f); status != f.Status {
					if err := f.SetStatus(status); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// replayQueue has hangs last, since each may take a whole timeout, and otherwise first what has waited longest.
func replayQueue(findings []corpus.Finding) <-chan *corpus.Finding {
	var quick, hangs []*corpus.Finding
	for i, f := range findings {
		if f.Damage == nil && f.Kind == string(oracle.Hang) {
			hangs = append(hangs, &findings[i])
		} else if f.Damage == nil {
			quick = append(quick, &findings[i])
		}
	}
	queue := make(chan *corpus.Finding, len(findings))
	for _, group := range [][]*corpus.Finding{quick, hangs} {
		slices.SortStableFunc(group, func(a, b *corpus.Finding) int { return a.Status.Time.Compare(b.Status.Time) })
		for _, f := range group {
			queue <- f
		}
	}
	close(queue)
	return queue
}

func (h Hunt) statusNow(ctx context.Context, o *oracle.Oracle, f corpus.Finding) corpus.Status {
	var result oracle.Result
	plan, err := h.Subject.Retest(ctx, f.Header)
	if err == nil && ctx.Err() == nil {
		result, err = retest(ctx, o, plan, f)
	}
	switch {
	case ctx.Err() != nil:
		return f.Status.Unreplayed("the time for replays ran out", false)
	case err != nil:
		return f.Status.Unreplayed(err.Error(), false)
	case result.Verdict == oracle.OK:
		return f.Status.Passed(plan.FirstTool().Name())
	case result.Verdict != oracle.Failed:
		return f.Status.Unreplayed((&oracle.Refusal{Reason: result.Reason, Detail: result.Detail}).Error(), true)
	}
	status := f.Status.Failed(plan.FirstTool().Name())
	if fault := result.Failure.Fault; fault != nil && string(fault.Kind) == f.Kind && fault.Signature != f.Cause {
		f.Cause = fault.Signature
		status.Alias = f.ID()
	}
	return status
}

// retest gives OK only if the very case that failed has run to its end.
func retest(ctx context.Context, o *oracle.Oracle, plan oracle.Plan, f corpus.Finding) (oracle.Result, error) {
	program, err := readWitness(f)
	if err != nil {
		return oracle.Result{Verdict: oracle.Unsupported, Reason: err.Error()}, nil
	} else if program.Entry == nil {
		return plan.Build(ctx, program.Module)
	}
	// Other inputs come second: they could decide a program whose witness is undecided.
	var result oracle.Result
	for _, plan.Budget = range []int{0, refine.Thorough} {
		results, err := o.Check(ctx, plan, []oracle.Program{program})
		if err != nil {
			return result, err
		}
		if result = results[0]; result.Verdict != oracle.OK {
			break
		} else if len(result.Targets) < len(plan.Targets) {
			return oracle.Result{Verdict: oracle.Inconclusive, Reason: "it did not run on " + f.Target}, nil
		}
	}
	return result, nil
}

// readWitness is the program of a finding. Unless that is of a miscompile, it has no entry.
func readWitness(f corpus.Finding) (oracle.Program, error) {
	text, err := asm.ReadSource(f.File())
	if err != nil {
		return oracle.Program{}, err
	}
	m, err := asm.Parse(f.File(), text)
	switch {
	case err != nil:
		return oracle.Program{}, err
	case len(m.Funcs) == 0 && len(m.Globals) == 0:
		return oracle.Program{}, errors.New(f.File() + ": the finding has lost its IR")
	case f.Kind != string(oracle.Miscompile):
		return oracle.Program{Module: m}, nil
	}
	program, found := witnessIn(m, &f.Header)
	if !found || program.Inputs == nil {
		return program, fmt.Errorf("%s: no function @%s takes the recorded input", f.File(), f.Function)
	}
	return program, nil
}
