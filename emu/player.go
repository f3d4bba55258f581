package emu

import (
	"bytes"
	"fmt"
	"slices"
	"time"
)

// player does the runs of some jobs, with as many in each script as fit.
type player struct {
	*Guest
	limit    time.Duration
	pending  []plan // the runs that their hosts have not heard the end of
	scripted int    // how many of those are in the script
}

// plan is one run, and its part of the script.
type plan struct {
	job          *Job
	run          int
	calls        []plannedCall
	finish, end  int // the step that awaits the return; the next run's first
	saved, state Span
}

type plannedCall struct {
	step  int
	state Span
}

func (p *player) savedSpan() Span { return Span{savedAddress, slotSize * uint64(len(p.Machine.saved))} }

func (p *player) writeScript() {
	s := newScript(p.Memory)
	var control Span
	for p.scripted = 0; p.scripted < len(p.pending); p.scripted++ {
		next := &p.pending[p.scripted]
		if !p.hasRoom(&s, next.job, p.savedSpan().End()-controlBase) {
			break
		}
		if p.scripted == 0 || next.run == 0 {
			control = p.writeControl(&s, next.job)
		}
		s.copy(controlBase, control.Address, control.Size)
		s.copy(stackEnd-stackJunkSize, stackJunk, stackJunkSize)
		p.writeRun(&s, next)
	}
	s.add(step{kind: endScript})
	p.Memory.setCursor(0)
}

// writeControl keeps a copy of the words with which the monitor starts each run of a job.
func (p *player) writeControl(s *script, job *Job) Span {
	control := s.reserve(p.savedSpan().End() - controlBase)
	words := p.Memory.At(control)
	clear(words[:savedAddress-controlBase])
	p.Machine.PutWord(words[entryAddress-controlBase:], codeAddress(p.Machine, p.Memory, job.Entry))
	// Registers narrower than their slots leave the rest as it is, so the slots start out right.
	copy(words[savedAddress-controlBase:], p.Memory.from(junkBase))
	return control
}

// hasRoom reports whether the script takes some more bytes, a run's start or one of its calls, and then its end.
func (p *player) hasRoom(s *script, job *Job, bytes uint64) bool {
	const otherSteps, states = 7, 2
	return s.hasRoom(otherSteps+states*len(job.State), bytes+p.savedSpan().Size+StackTop().Size+states*totalSize(job.State))
}

func (p *player) writeRun(s *script, planned *plan) {
	job := planned.job
	run := job.Runs[planned.run]
	s.scatter(job.State, run.State)
	for _, answer := range run.Answers {
		if !p.hasRoom(s, job, uint64(len(answer))) {
			break
		}
		kept, await := s.keep(answer), s.steps
		s.add(step{kind: awaitCall, from: uint32(kept.Address)})
		planned.calls = append(planned.calls, plannedCall{await, s.gather(slices.Concat(job.State, []Span{StackTop()})...)})
		s.copy(MailboxAddress, kept.Address, kept.Size)
	}
	planned.finish = s.steps
	s.add(step{kind: awaitReturn})
	planned.saved = s.gather(p.savedSpan())
	planned.state = s.gather(job.State...)
	planned.end = s.steps
}

// follow plays the script to its end, and steps in whenever the guest leaves it.
func (p *player) follow() error {
	for p.scripted > 0 {
		stop, err := p.executor.Play(p.Machine, p.limit)
		if err != nil {
			return err
		}
		if p.report(p.Memory.Cursor()); p.scripted == 0 {
			break
		}
		switch current := &p.pending[0]; {
		case stop.End != Paused:
			p.endHere(stop)
		case !p.Memory.inHostCall(): // it has returned before a call that was foreseen
			current.calls = nil
			p.Memory.setCursor(current.finish + 1)
		case !current.job.Host.Serve(current.run):
			p.endHere(Stop{End: Stopped})
		}
	}
	return nil
}

// report tells the hosts of all that happened before the given step.
func (p *player) report(cursor int) {
	for p.scripted > 0 {
		current := &p.pending[0]
		for ; len(current.calls) > 0 && current.calls[0].step < cursor; current.calls = current.calls[1:] {
			current.job.Host.Answered(current.run, p.Memory.At(current.calls[0].state))
		}
		if cursor < current.end {
			return
		}
		p.end(p.checkRegisters(current), p.Memory.At(current.state))
	}
}

// end tells of the end of the first pending run, and reports whether its host gives up.
func (p *player) end(stop Stop, state []byte) (giveUp bool) {
	current := &p.pending[0]
	if p.pending = p.pending[1:]; p.scripted > 0 {
		p.scripted--
	}
	return current.job.Host.Ended(current.run, stop, state)
}

// endHere ends the current run without the executor, which may be gone.
func (p *player) endHere(stop Stop) {
	current := &p.pending[0]
	state := p.Memory.At(current.state)
	for _, span := range current.job.State {
		state = state[copy(state, p.Memory.At(span)):]
	}
	p.Memory.setCursor(current.end)
	if !p.end(stop, p.Memory.At(current.state)) {
		return
	}
	for _, skipped := range current.job.Runs[current.run+1:] {
		p.Memory.setCursor(p.pending[0].end)
		p.end(Stop{Skipped, "an earlier input crashed or hung"}, skipped.State)
	}
}

func (p *player) checkRegisters(finished *plan) Stop {
	saved, junk := p.Memory.At(finished.saved), p.Memory.from(junkBase)
	kept := finished.job.Image.kept
	if size := len(kept) * slotSize; bytes.Equal(saved[:size], junk[:size]) {
		return Stop{End: Returned}
	}
	at := 0
	for saved[at] == junk[at] {
		at++
	}
	return Stop{Clobbered, fmt.Sprintf("the callee-saved register %s is not restored", kept[at/slotSize])}
}
