package harness

import (
	"misfold/emu"
	"misfold/interp"
)

// attempt is a task on its way through one executor. Its outcomes are there once the runner has finished.
type attempt struct {
	Task
	executors []string // that may run it; the first does
	outcomes  []*interp.Outcome
	err       error
}

// queue is the batches that wait to run in one guest. Waking an emulator costs as much as running a small program.
type queue struct {
	batches []*batch
	bytes   int // of their states
}

// mostQueuedBytes keeps large programs from piling up.
const mostQueuedBytes = 1 << 20

// begin has a task wait for the fastest executor that can be trusted with it.
func (r *Runner) begin(a *attempt, task Task) {
	a.Task = task
	if a.executors, a.err = r.executors(task.Code.target, task.Program); a.err == nil {
		a.err = r.enqueue(a)
	}
}

func (r *Runner) enqueue(a *attempt) error {
	g, err := a.Code.link(a.executors[0])
	if err != nil {
		return err
	}
	process, err := a.Code.find(g, a.Program, a.Prefix)
	if err != nil {
		return err
	}
	g.add(&batch{process: process, attempt: a, trials: process.trialsOf(a)}, true)
	if g.bytes > mostQueuedBytes {
		g.flush()
	}
	return nil
}

// finish runs all that waits.
func (r *Runner) finish() {
	for _, g := range r.guests {
		g.flush()
	}
}

func (q *queue) add(b *batch, foresee bool) {
	if len(b.trials) == 0 {
		return
	}
	if b.attempt.err = b.prepare(foresee); b.attempt.err == nil {
		q.batches, q.bytes = append(q.batches, b), q.bytes+len(b.job.Runs)*len(b.initial)
	}
}

// flush runs the batches, and then once more the trials that a foreseen answer misled.
func (g *guest) flush() {
	for len(g.batches) > 0 {
		batches, jobs := g.batches, make([]*emu.Job, len(g.batches))
		for i, b := range batches {
			jobs[i] = &b.job
		}
		g.queue = queue{}
		err := g.Run(jobs...)
		for _, b := range batches {
			b.restore()
			if b.attempt.err = err; err == nil && b.again != nil {
				g.add(&batch{process: b.process, attempt: b.attempt, trials: b.again}, false)
			}
		}
	}
}
