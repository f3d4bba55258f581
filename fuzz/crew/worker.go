// Package crew runs a hunt's jobs in child processes of this executable, so that nothing a job does can end the hunt.
//
// A worker is fast and unguarded. When it dies, its job goes to a fresh one that isolates the built-in compiler,
// where a fault of that compiler becomes an ordinary finding. A job that kills this one too is counted inconclusive.
package crew

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"time"

	"misfold/corpus"
	"misfold/fuzz"
	"misfold/fuzz/builtin"
	"misfold/fuzz/oracle"
	"misfold/fuzz/process"
	"misfold/fuzz/subject"
)

// New is a crew of some processes, each of which starts with its first job.
func New(choice subject.Choice, size int) fuzz.Team {
	return fuzz.Team{Size: size, Hire: func() fuzz.Runner { return &worker{choice: choice} }}
}

const (
	mostMemory = 300_000_000 // resident bytes of one worker
	// calmJobs is how many jobs in a row must go by with no failure before a worker drops its guard.
	calmJobs = 20
)

// worker is one place in the crew, and the process that fills it for now.
type worker struct {
	choice   subject.Choice
	child    *process.Child // nil between processes
	requests *gob.Encoder
	replies  *gob.Decoder
	wary     int // jobs that are still to be run in isolation
}

// death is the error of a process that gave no reply.
type death struct{ error }

// Run does a job, twice if need be. Its errors are those that a fresh process had too, such as a missing tool.
func (w *worker) Run(ctx context.Context, job fuzz.Job) (fuzz.Outcome, error) {
	first, _ := w.attempt(ctx, job)
	if first.Finished || ctx.Err() != nil {
		w.calmDown(first)
		return first, nil
	}
	w.Close()
	w.wary = calmJobs
	outcome, err := w.attempt(ctx, job)
	outcome.Found = append(first.Found, outcome.Found...)
	if outcome.Finished || ctx.Err() != nil {
		return outcome, nil
	}
	w.Close()
	if death, died := errors.AsType[death](err); died {
		reason := fmt.Sprintf("%s: a round kills its worker: %v", oracle.OwnBug, death)
		outcome.Counts = corpus.Counts{Programs: job.Programs, Inconclusive: job.Programs, Reasons: corpus.Tally{reason: job.Programs}}
		outcome.Finished, err = true, nil
	}
	return outcome, err
}

func (w *worker) calmDown(outcome fuzz.Outcome) {
	switch {
	case w.wary == 0:
	case outcome.Counts.Failed > 0:
		w.wary = calmJobs
	default:
		if w.wary--; w.wary == 0 {
			w.Close()
		}
	}
}

// attempt gives an error unless the outcome is finished.
func (w *worker) attempt(ctx context.Context, job fuzz.Job) (fuzz.Outcome, error) {
	answer := reply{Outcome: fuzz.Outcome{Round: job.Round}}
	if w.child == nil {
		if err := w.start(); err != nil {
			return answer.Outcome, fmt.Errorf("cannot start a worker: %w", err)
		}
	}
	defer w.watch(ctx)()
	_ = w.requests.Encode(job) // if this fails the child is dead, which reading finds out
	switch err := w.replies.Decode(&answer); {
	case err != nil:
		return fuzz.Outcome{Round: job.Round}, death{cmp.Or(w.dismiss(), errCutShort)}
	case answer.Error != "":
		return answer.Outcome, errors.New(answer.Error)
	case !answer.Finished:
		return answer.Outcome, death{errCutShort}
	}
	return answer.Outcome, nil
}

var errCutShort = errors.New("it does not finish")

// watch has the child wind up its job when ctx ends or the job has taken far too long, and kills it if it does not.
func (w *worker) watch(ctx context.Context) (stop func()) {
	// A job may have to see a few hangs through to the timeout. Even one that is winding up confirms its finding.
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute+30*w.choice.Timeout)
	child, grace, over := w.child, 5*time.Second+3*w.choice.Timeout, make(chan struct{})
	disarm := context.AfterFunc(ctx, func() {
		child.Interrupt()
		select {
		case <-over:
		case <-time.After(grace):
			child.Kill(errCutShort)
		}
	})
	return func() {
		disarm()
		close(over)
		cancel()
	}
}

func (w *worker) start() (err error) {
	if w.child, err = process.Start(workerRole.Args(), mostMemory); err != nil {
		return err
	}
	choice := w.choice
	if w.wary > 0 {
		choice.Isolation = builtin.Isolated
	} else if choice.Isolation == builtin.Unprotected {
		choice.Isolation = builtin.Expendable
	}
	w.requests, w.replies = gob.NewEncoder(w.child), gob.NewDecoder(w.child)
	_ = w.requests.Encode(choice) // as for a job
	return nil
}

// dismiss waits for the process, so that its CPU time counts as ours, and says how it ended.
func (w *worker) dismiss() error {
	child := w.child
	w.child = nil
	return child.Wait()
}

// Close ends the process, which is between jobs.
func (w *worker) Close() {
	if w.child != nil {
		_ = w.dismiss()
	}
}
