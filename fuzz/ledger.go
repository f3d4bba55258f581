// Package fuzz runs hunts and checks: it feeds programs to the oracle on all cores,
// and has each failure examined and stored.
package fuzz

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"misfold/corpus"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
	"misfold/fuzz/shrink"
	"misfold/fuzz/subject"
	"misfold/fuzz/triage"
)

// Options are what hunts and checks have in common.
type Options struct {
	Subject *subject.Subject
	Store   corpus.Store
	Workers int
	// OnFinding hears of each distinct fault once, with its stored file. Calls do not overlap.
	OnFinding func(finding *triage.Finding, file string)
}

// reduceFor bounds the reduction of one finding. `misfold reduce` goes on from there.
const reduceFor = 10 * time.Second

// ledger is what the workers of one hunt or check have seen.
type ledger struct {
	Options
	started time.Time

	mu       sync.Mutex
	counts   corpus.Counts
	findings []corpus.Finding
}

func newLedger(options Options) *ledger { return &ledger{Options: options, started: time.Now()} }

// work runs the workers, each with emulators of its own, until all have returned or one has failed.
func (l *ledger) work(ctx context.Context, worker func(context.Context, triage.Triage) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for range l.Workers {
		group.Go(func() error {
			var o oracle.Oracle
			defer o.Close()
			if err := worker(ctx, triage.Triage{Oracle: &o, Subject: l.Subject}); ctx.Err() == nil {
				return err
			}
			return nil
		})
	}
	return group.Wait()
}

// examine stores the finding behind a failed result, and reports whether its fault is new to this run.
// A failure that does not happen again gives no finding, and leaves the result inconclusive.
func (l *ledger) examine(ctx context.Context, t triage.Triage, result *oracle.Result) (_ *triage.Finding, isNew bool, _ error) {
	finding, err := t.Examine(ctx, result.Failure, func(ctx context.Context, f *oracle.Failure) (*oracle.Failure, error) {
		ctx, cancel := context.WithTimeout(ctx, reduceFor)
		defer cancel()
		return shrink.Failure(ctx, f, shrink.Options{Oracles: []*oracle.Oracle{t.Oracle}})
	})
	if err != nil {
		return nil, false, err
	} else if finding == nil {
		result.Verdict, result.Reason, result.Failure = oracle.Inconclusive, "a "+string(result.Failure.Kind)+" did not happen again", nil
		return nil, false, nil
	}
	stored, known := l.Store.Lookup(finding.Header(finding.Reduced))
	if !known {
		t.TryVersions(ctx, finding)
		if stored, err = StoreFinding(l.Store, finding); err != nil {
			return nil, false, err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if isNew = !slices.ContainsFunc(l.findings, func(f corpus.Finding) bool { return f.Dir == stored.Dir }); isNew {
		l.findings = append(l.findings, stored)
		l.OnFinding(finding, stored.File())
	}
	return finding, isNew, nil
}

// StoreFinding adds a finding, with its original and its report, unless its fault is there already.
func StoreFinding(s corpus.Store, finding *triage.Finding) (corpus.Finding, error) {
	reduced, err := finding.File(finding.Reduced)
	if err != nil {
		return corpus.Finding{}, err
	}
	original, err := finding.File(finding.Original)
	if err != nil {
		return corpus.Finding{}, err
	}
	markdown, err := report.Markdown(finding)
	if err != nil {
		return corpus.Finding{}, err
	}
	return s.Add(finding.Header(finding.Reduced), map[string][]byte{
		corpus.ReducedFile: reduced, corpus.OriginalFile: original, corpus.ReportFile: []byte(markdown),
	})
}

func (l *ledger) count(results []oracle.Result) {
	// Reasons can hold names from the IR, and the table must not grow all night.
	const mostReasons = 500
	l.mu.Lock()
	defer l.mu.Unlock()
	c := &l.counts
	for _, r := range results {
		c.Programs++
		*[...]*int{oracle.Unsupported: &c.Unsupported, oracle.Inconclusive: &c.Inconclusive, oracle.OK: &c.OK, oracle.Failed: &c.Failed}[r.Verdict]++
		switch {
		case r.Verdict >= oracle.OK:
			c.Instructions += r.Instructions
		case len(c.Reasons) < mostReasons || c.Reasons[r.Reason] > 0:
			c.Reasons.Add(r.Reason, 1)
		default:
			c.Reasons.Add("other", 1)
		}
		for _, target := range r.Targets {
			c.Targets.Add(target, 1)
		}
	}
}

func (l *ledger) summary() report.Summary {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := report.Summary{Seconds: time.Since(l.started).Seconds(), Findings: slices.Clone(l.findings)}
	s.Add(l.counts)
	corpus.Rank(s.Findings)
	return s
}
