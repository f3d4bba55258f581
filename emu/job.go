package emu

import (
	"bytes"
	"debug/elf"
	"fmt"
	"slices"
	"time"
)

// Job is some runs of one function, which takes no arguments and returns nothing.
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

// plan is the part of the script for one run.
type plan struct {
	calls        []plannedCall
	finish, end  int // the step that awaits the return; the next run's first
	saved, state Span
	stop         Stop // Paused while the script has its way
}

type plannedCall struct {
	step  int
	state Span
}

// Run does a job. A guest that faults, hangs or kills the emulator is no error.
func (g *Guest) Run(job *Job) error {
	for _, span := range job.State {
		if _, ok := g.Memory.Accessible(span, elf.PF_W); !ok {
			return Unsupported("%d bytes at %#x are not writable", span.Size, span.Address)
		}
	}
	p := player{Guest: g, job: job, watched: append(slices.Clip(job.State), StackTop())}
	for p.run < len(job.Runs) && !p.givenUp {
		if !p.writeScript() {
			return Unsupported("%d bytes of state are too many", totalSize(job.State))
		}
		if err := p.follow(); err != nil {
			return err
		}
	}
	for ; p.run < len(job.Runs); p.run++ {
		job.Host.Ended(p.run, Stop{Skipped, "an earlier input crashed or hung"}, job.Runs[p.run].State)
	}
	return nil
}

// player does a job, with as many runs in each script as fit.
type player struct {
	*Guest
	job     *Job
	watched []Span // during a call
	run     int    // the first run that the host has not heard the end of
	pending []plan // for that run and the later ones of this script
	givenUp bool
}

func (p *player) savedSpan() Span { return Span{savedAddress, slotSize * uint64(len(p.Machine.saved))} }

func (p *player) writeScript() bool {
	s := newScript(p.Memory)
	// Registers narrower than their slots leave the rest as it is, so the slots start out right.
	control := s.reserve(p.savedSpan().End() - controlBase)
	clear(p.Memory.At(control))
	p.Machine.PutWord(p.Memory.from(control.Address+entryAddress-controlBase), codeAddress(p.Machine, p.Memory, p.job.Entry))
	copy(p.Memory.At(control)[savedAddress-controlBase:], p.Memory.from(junkBase))

	p.plans = p.plans[:0]
	for _, run := range p.job.Runs[p.run:] {
		if !p.hasRoom(&s, 0, 2, 0) {
			break
		}
		s.copy(controlBase, control.Address, control.Size)
		s.copy(stackEnd-stackJunkSize, stackJunk, stackJunkSize)
		p.plans = append(p.plans, p.writeRun(&s, run))
	}
	s.add(step{kind: endScript})
	p.Memory.setCursor(0)
	p.pending = p.plans
	return len(p.pending) > 0
}

// hasRoom reports whether the script takes some more steps, copies of the state and bytes, and then a run's end.
func (p *player) hasRoom(s *script, steps, states int, bytes uint64) bool {
	const stepsOfARun = 5
	return s.hasRoom(steps+stepsOfARun+states*len(p.watched), bytes+p.savedSpan().Size+uint64(states)*totalSize(p.watched))
}

func (p *player) writeRun(s *script, run Run) (planned plan) {
	s.scatter(p.job.State, run.State)
	for _, answer := range run.Answers {
		if !p.hasRoom(s, 2, 2, uint64(len(answer))) {
			break
		}
		kept, await := s.keep(answer), s.steps
		s.add(step{kind: awaitCall, from: uint32(kept.Address)})
		planned.calls = append(planned.calls, plannedCall{await, s.gather(p.watched)})
		s.copy(MailboxAddress, kept.Address, kept.Size)
	}
	planned.finish = s.steps
	s.add(step{kind: awaitReturn})
	planned.saved = s.gather([]Span{p.savedSpan()})
	planned.state = s.gather(p.job.State)
	planned.end = s.steps
	return planned
}

// follow plays the script to its end, and steps in whenever the guest leaves it.
func (p *player) follow() error {
	for {
		stop, err := p.executor.Play(p.Machine, p.job.Limit)
		if err != nil {
			return err
		}
		if p.report(p.Memory.Cursor()); len(p.pending) == 0 {
			return nil
		}
		if stop.End == Paused && p.Memory.inHostCall() {
			if p.job.Host.Serve(p.run) {
				continue
			}
			stop.End = Stopped
		}
		if stop.End != Paused {
			p.endHere(stop)
		} else {
			p.pending[0].calls = nil
			p.Memory.setCursor(p.pending[0].finish + 1)
		}
		if p.givenUp || len(p.pending) == 0 {
			return nil
		}
	}
}

// endHere ends the current run without the executor, which may be gone.
func (p *player) endHere(stop Stop) {
	current := &p.pending[0]
	state := p.Memory.At(current.state)
	for _, span := range p.job.State {
		state = state[copy(state, p.Memory.At(span)):]
	}
	current.calls, current.stop = nil, stop
	p.Memory.setCursor(current.end)
	p.report(current.end)
}

// report tells the host of all that happened before the given step.
func (p *player) report(cursor int) {
	for len(p.pending) > 0 {
		current := &p.pending[0]
		for ; len(current.calls) > 0 && current.calls[0].step < cursor; current.calls = current.calls[1:] {
			p.job.Host.Answered(p.run, p.Memory.At(current.calls[0].state))
		}
		if cursor < current.end {
			return
		}
		if current.stop.End == Paused {
			current.stop = p.checkRegisters(p.Memory.At(current.saved))
		}
		p.givenUp = p.job.Host.Ended(p.run, current.stop, p.Memory.At(current.state))
		p.run, p.pending = p.run+1, p.pending[1:]
	}
}

func (p *player) checkRegisters(saved []byte) Stop {
	junk := p.Memory.from(junkBase)
	for i, name := range p.job.Image.kept {
		if at := i * slotSize; !bytes.Equal(saved[at:at+slotSize], junk[at:at+slotSize]) {
			return Stop{Clobbered, fmt.Sprintf("the callee-saved register %s is not restored", name)}
		}
	}
	return Stop{End: Returned}
}
