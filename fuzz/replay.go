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
	"misfold/fuzz/triage"
	"misfold/interp/refine"
)

// The replay gets one part in so many of a hunt's time, or a fixed time if the hunt has no such limit.
const (
	replayShare   = 5
	untimedReplay = time.Minute
)

// trial is a stored finding in the replay.
type trial struct {
	*corpus.Finding
	failure *oracle.Failure // if it still fails
}

// replay tries stored findings on the tools under test, and stores how each stands.
func (h Hunt) replay(ctx context.Context, findings []corpus.Finding) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(h.Time/replayShare, untimedReplay))
	defer cancel()
	trials := inOrderOfTrial(findings)
	if len(trials) > 0 && h.OnReplay != nil {
		h.OnReplay(len(trials))
	}
	for _, step := range []trialStep{judge, recognise} {
		if err := h.forEach(ctx, trials, step); err != nil {
			return err
		}
	}
	return nil
}

// inOrderOfTrial has hangs last, since each may take a whole timeout, and otherwise first what has waited longest.
func inOrderOfTrial(findings []corpus.Finding) []*trial {
	var quick, hangs []*trial
	for i, f := range findings {
		if f.Damage == nil && f.Kind == string(oracle.Hang) {
			hangs = append(hangs, &trial{Finding: &findings[i]})
		} else if f.Damage == nil {
			quick = append(quick, &trial{Finding: &findings[i]})
		}
	}
	byAge := func(a, b *trial) int { return a.Status.Time.Compare(b.Status.Time) }
	slices.SortStableFunc(quick, byAge)
	slices.SortStableFunc(hangs, byAge)
	return append(quick, hangs...)
}

// trialStep gives the new status of a finding.
type trialStep func(context.Context, triage.Triage, *trial) corpus.Status

func (h Hunt) forEach(ctx context.Context, trials []*trial, step trialStep) error {
	queue := make(chan *trial, len(trials))
	for _, f := range trials {
		queue <- f
	}
	close(queue)
	var group errgroup.Group
	for range min(h.Workers, len(trials)) {
		group.Go(func() error {
			var o oracle.Oracle
			defer o.Close()
			for f := range queue {
				if status := step(ctx, triage.Triage{Oracle: &o, Subject: h.Subject}, f); status != f.Status {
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

// judge says whether a finding still fails.
func judge(ctx context.Context, t triage.Triage, f *trial) corpus.Status {
	var result oracle.Result
	plan, err := t.Subject.Retest(ctx, f.Header)
	if err == nil && ctx.Err() == nil {
		result, err = retest(ctx, t.Oracle, plan, *f.Finding)
	}
	switch {
	case ctx.Err() != nil:
		return f.Status.Unreplayed("the time for replays ran out", false)
	case err != nil:
		return f.Status.Unreplayed(err.Error(), false)
	case result.Verdict == oracle.OK:
		return f.Status.Passed(plan.FirstTool().Name())
	case result.Verdict == oracle.Failed:
		f.failure = result.Failure
		return f.Status.Failed(plan.FirstTool().Name())
	}
	return f.Status.Unreplayed((&oracle.Refusal{Reason: result.Reason, Detail: result.Detail}).Error(), true)
}

// recognise notes the ID that a failing finding would get today, so that the hunt does not take its fault for a new one.
func recognise(ctx context.Context, t triage.Triage, f *trial) corpus.Status {
	status := f.Status
	if f.failure == nil || string(f.failure.Kind) != f.Kind || ctx.Err() != nil {
		return status
	}
	if today, err := t.Recognise(ctx, f.failure); err == nil && ctx.Err() == nil {
		if status.Alias = today.Header(today.Reduced).ID(); status.Alias == f.ID() {
			status.Alias = ""
		}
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
