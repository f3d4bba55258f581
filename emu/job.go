package emu

import (
	"debug/elf"
	"time"
)

// Job is some runs of one function, which takes MailboxAddress and returns nothing.
type Job struct {
	Image *Image
	Entry uint64
	State []Span // the memory that is set before each run, and read back after it
	Runs  []Run
	Limit time.Duration // CPU time, from one stop of the guest to the next
	Host  Host
}

// Run is one call of a job's entry.
type Run struct {
	State []byte // the job's spans, end to end

	// Answers are what the mailbox should hold after each of the calls that the host foresees, in order.
	// A call that has the next one's tag gets it, and the host is not woken.
	Answers [][]byte
}

// Host hears of all that happens in a job, in order. A state is the job's spans, end to end, valid during the call.
type Host interface {
	// Serve handles a call of the host, in the guest's memory, and reports whether the run goes on.
	Serve(run int) bool
	// Answered tells of a call that got the next of the run's Answers, with the state and then StackTop before that.
	Answered(run int, state []byte)
	// Ended tells how a run ended. After a fault, a hang or the emulator's death, each of which is slow
	// to recover from, it may give up: the later runs are then Skipped.
	Ended(run int, stop Stop, state []byte) (giveUp bool)
}

// StackTop is where the frames of a small program lie.
func StackTop() Span {
	const size = 2 << 10
	return Span{stackEnd - size, size}
}

// Run does some jobs in order, in as few round trips as their hosts allow, and under the longest of their limits.
// A guest that faults, hangs or kills the emulator is no error.
func (g *Guest) Run(jobs ...*Job) error {
	p := player{Guest: g, pending: g.plans[:0]}
	for _, job := range jobs {
		for _, span := range job.State {
			if _, ok := g.Memory.Accessible(span, elf.PF_W); !ok {
				return Unsupported("%d bytes at %#x are not writable", span.Size, span.Address)
			}
		}
		for run := range job.Runs {
			p.pending = append(p.pending, plan{job: job, run: run})
		}
		p.limit = max(p.limit, job.Limit)
	}
	g.plans = p.pending
	defer clear(g.plans)
	for len(p.pending) > 0 {
		if p.writeScript(); p.scripted == 0 {
			return Unsupported("%d bytes of state are too many", totalSize(p.pending[0].job.State))
		}
		if err := p.follow(); err != nil {
			return err
		}
	}
	return nil
}
