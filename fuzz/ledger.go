// Package fuzz runs hunts and checks: it feeds programs to the oracle on all cores,
// and has each failure examined and stored.
//
// A hunt has one coordinator, which holds the campaign's folder and draws jobs, and a crew of workers,
// which turn jobs into outcomes and hold nothing.
package fuzz

import (
	"slices"
	"sync"
	"time"

	"misfold/corpus"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
	"misfold/fuzz/subject"
)

// Options are what hunts and checks have in common.
type Options struct {
	Subject *subject.Subject
	Store   corpus.Store
	Workers int
	// OnFinding hears once of each distinct fault that is not listed as known, with its stored file. Calls do not overlap.
	OnFinding func(notice report.Notice, file string)
}

// ledger is what one hunt or check has seen.
type ledger struct {
	Options
	started time.Time

	mu       sync.Mutex
	counts   corpus.Counts
	findings []corpus.Finding
	replayed []corpus.Finding // as they stood after the replay that began the hunt
}

func newLedger(options Options) *ledger { return &ledger{Options: options, started: time.Now()} }

// record stores a finding, and announces it if its fault is new to this run.
func (l *ledger) record(found Found) error {
	stored, err := found.Store(l.Store)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.has(stored) {
		return nil
	}
	if l.findings = append(l.findings, stored); stored.Known == "" {
		l.OnFinding(found.Notice, stored.File())
	}
	return nil
}

func (l *ledger) has(stored corpus.Finding) bool {
	return slices.ContainsFunc(l.findings, func(f corpus.Finding) bool { return f.Dir == stored.Dir })
}

func (l *ledger) count(counts corpus.Counts) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.counts.Add(counts)
}

func (l *ledger) summary() report.Summary {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := report.Summary{Seconds: time.Since(l.started).Seconds(), Findings: slices.Clone(l.findings)}
	s.Add(l.counts)
	for _, f := range l.replayed {
		switch {
		case l.has(f):
		case f.IsOpen() && f.Status.State() != corpus.NotReplayed:
			s.Findings = append(s.Findings, f)
		default:
			s.Others = append(s.Others, f)
		}
	}
	corpus.Rank(s.Findings)
	return s
}

func countsOf(results []oracle.Result) (c corpus.Counts) {
	for _, r := range results {
		c.Programs++
		*[...]*int{oracle.Unsupported: &c.Unsupported, oracle.Inconclusive: &c.Inconclusive, oracle.OK: &c.OK, oracle.Failed: &c.Failed}[r.Verdict]++
		if r.Verdict >= oracle.OK {
			c.Instructions += r.Instructions
		} else {
			c.Reasons.Add(r.Reason, 1)
		}
		for _, target := range r.Targets {
			c.Targets.Add(target, 1)
		}
	}
	return c
}
