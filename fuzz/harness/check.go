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

	died bool // the emulator did
}

// Failure is an input on which compiled code does not do what its source does.
type Failure struct {
	Input     int
	Outcome   *interp.Outcome
	Mismatch  *refine.Mismatch
	Executors []string // that saw it
}

// Check runs a program and compares each outcome with the source's. The prefix is the one given to Import,
// or empty. If Unicorn shows a failure or dies, qemu has the last word where it is installed.
func (c *Code) Check(p *Program, prefix string, inputs []interp.Input, sources []*interp.Outcome) (Report, error) {
	executors, err := c.runner.executors(c.target, p)
	if err != nil {
		return Report{}, err
	}
	first, err := c.checkOn(executors[0], p, prefix, inputs, sources)
	if err != nil || first.Failure == nil && !first.died || len(executors) == 1 {
		return first, err
	}
	if failure := first.Failure; failure != nil {
		// One input is enough, and each crash costs qemu a new process.
		i := failure.Input
		if again, err := c.checkOn(executors[1], p, prefix, inputs[i:i+1], sources[i:i+1]); err == nil && again.Failure != nil {
			failure.Executors = executors
			return first, nil
		}
	}
	second, err := c.checkOn(executors[1], p, prefix, inputs, sources)
	var unsupported *emu.UnsupportedError
	switch {
	case errors.As(err, &unsupported):
		return first, nil
	case err != nil:
		return Report{}, err
	case second.Failure != nil && !first.died:
		second = Report{Reason: "the executors disagree"}
	case second.died && first.Failure != nil:
		second = Report{Reason: "qemu died on code that fails in Unicorn"}
	}
	return second, nil
}

func (c *Code) checkOn(executor string, p *Program, prefix string, inputs []interp.Input, sources []*interp.Outcome) (Report, error) {
	outcomes, err := c.runOn(executor, p, prefix, inputs, sources)
	report := judge(sources, outcomes)
	if report.Failure != nil {
		report.Failure.Executors = []string{executor}
	}
	return report, err
}

func judge(sources, outcomes []*interp.Outcome) (r Report) {
	for i, outcome := range outcomes {
		if outcome.Ending >= interp.Inconclusive {
			r.Reason, r.died = cmp.Or(r.Reason, outcome.Reason), r.died || outcome.Reason == emulatorDied
			continue
		}
		r.Decided++
		if mismatch := refine.Compare(sources[i], outcome); mismatch != nil && r.Failure == nil {
			r.Failure = &Failure{Input: i, Outcome: outcome, Mismatch: mismatch}
		}
	}
	return r
}

// Run gives the outcome of a program on each input, from the fastest executor that can be trusted with it.
// Functions without a body behave as they did in the source's outcome for that input. An input that
// is not plain, or on which the source is not defined, gives an inconclusive outcome.
func (c *Code) Run(p *Program, prefix string, inputs []interp.Input, sources []*interp.Outcome) ([]*interp.Outcome, error) {
	executors, err := c.runner.executors(c.target, p)
	if err != nil {
		return nil, err
	}
	return c.runOn(executors[0], p, prefix, inputs, sources)
}

func (c *Code) runOn(executor string, p *Program, prefix string, inputs []interp.Input, sources []*interp.Outcome) ([]*interp.Outcome, error) {
	g, err := c.link(executor)
	if err != nil {
		return nil, err
	}
	process, err := c.find(g, p, prefix)
	if err != nil {
		return nil, err
	}
	return process.run(inputs, sources)
}
