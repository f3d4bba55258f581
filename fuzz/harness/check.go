package harness

import (
	"cmp"
	"errors"

	"misfold/emu"
	"misfold/interp"
	"misfold/interp/refine"
)

// Report is what came of running a program on some inputs.
type Report struct {
	Decided int      // inputs on which it ran and was judged
	Reason  string   // why the first of the others was not
	Failure *Failure // on the first input that shows one
	Err     error    // why it did not run; see Runner

	died bool // the emulator did
}

// Failure is an input on which compiled code does not do what its source does.
type Failure struct {
	Input     int
	Outcome   *interp.Outcome
	Mismatch  *refine.Mismatch
	Executors []string // that saw it
}

// Task is a program to run on some inputs.
type Task struct {
	Code    *Code
	Program *Program
	Prefix  string // the one given to Import, or empty
	Inputs  []interp.Input
	Sources []*interp.Outcome // of the source, for Inputs

	Precedents *Precedents // may be nil
}

// Check runs programs and compares each outcome with the source's. If Unicorn shows a failure or dies,
// qemu has the last word where it is installed. Many tasks at once cost less than each by itself.
func (r *Runner) Check(tasks ...Task) []Report {
	attempts := make([]attempt, len(tasks))
	for i, task := range tasks {
		r.begin(&attempts[i], task)
	}
	r.finish()
	reports := make([]Report, len(tasks))
	for i := range attempts {
		a := &attempts[i]
		if reports[i] = a.judge(); len(a.executors) > 1 && (reports[i].Failure != nil || reports[i].died) {
			reports[i] = r.confirm(a.Task, a.executors, reports[i])
		}
	}
	return reports
}

// confirm asks the second executor about what the first has shown.
func (r *Runner) confirm(task Task, executors []string, first Report) Report {
	task.Precedents = nil
	if failure := first.Failure; failure != nil {
		// One input is enough, and each crash costs qemu a new process.
		i, one := failure.Input, task
		one.Inputs, one.Sources = task.Inputs[i:i+1], task.Sources[i:i+1]
		if r.checkOn(executors[1], one).Failure != nil {
			failure.Executors = executors
			return first
		}
	}
	second := r.checkOn(executors[1], task)
	var unsupported *emu.UnsupportedError
	switch {
	case errors.As(second.Err, &unsupported):
		return first
	case second.Failure != nil && !first.died:
		return Report{Reason: "the executors disagree"}
	case second.died && first.Failure != nil:
		return Report{Reason: "qemu died on code that fails in Unicorn"}
	}
	return second
}

func (r *Runner) checkOn(executor string, task Task) Report {
	a := attempt{Task: task, executors: []string{executor}}
	a.err = r.enqueue(&a)
	r.finish()
	return a.judge()
}

func (a *attempt) judge() (r Report) {
	if a.err != nil {
		return Report{Err: a.err}
	}
	for i, outcome := range a.outcomes {
		if outcome.Ending >= interp.Inconclusive {
			r.Reason, r.died = cmp.Or(r.Reason, outcome.Reason), r.died || outcome.Reason == emulatorDied
			continue
		}
		if r.Decided++; a.Precedents.vouchFor(i, outcome) {
			continue
		}
		if mismatch := refine.Compare(a.Sources[i], outcome); mismatch != nil && r.Failure == nil {
			r.Failure = &Failure{Input: i, Outcome: outcome, Mismatch: mismatch, Executors: a.executors[:1]}
		}
	}
	return r
}

// Run gives the outcome of a program on each input, from the fastest executor that can be trusted with it.
// Functions without a body behave as they did in the source's outcome for that input. An input that
// is not plain, or on which the source is not defined, gives an inconclusive outcome.
func (t Task) Run() ([]*interp.Outcome, error) {
	var a attempt
	t.Code.runner.begin(&a, t)
	t.Code.runner.finish()
	return a.outcomes, a.err
}
