package harness

import (
	"bytes"
	"slices"
	"time"

	"misfold/compiler/ir"
	"misfold/emu"
	"misfold/interp"
)

// Reasons for an ending.
const (
	emulatorDied = "the emulator died"
	strayCall    = "it jumps into the harness"
)

// trial is one input on its way through a job.
type trial struct {
	number   int // of the input
	source   *interp.Outcome
	view     view
	recorder *interp.Recorder // nil until it is needed
	answers  [][]byte         // those that the emulator has yet to give
	output   []byte
	calls    int64
	stop     *interp.Outcome // why the host ended the run: its Ending, Status, Reason and Detail
}

// batch is the host's side of one job.
type batch struct {
	*process
	attempt    *attempt
	job        emu.Job
	state      []emu.Span  // the mailbox, the buffers, then the variables
	initial    []byte      // what they hold before an input is put in
	places     []uint64    // of the variables in that
	precedents []precedent // by the number of the input; may be nil
	trials     []trial
	again      []trial // those that a foreseen answer misled
}

// trialsOf settles the outcomes of the inputs that cannot run, and lists the others.
func (p *process) trialsOf(a *attempt) []trial {
	a.outcomes = make([]*interp.Outcome, len(a.Inputs))
	trials := make([]trial, 0, len(a.Inputs))
	for i, input := range a.Inputs {
		if why := p.obstacle(input, a.Sources[i]); why != "" {
			a.outcomes[i] = &interp.Outcome{Ending: interp.Inconclusive, Reason: why}
		} else {
			trials = append(trials, trial{number: i, source: a.Sources[i]})
		}
	}
	return trials
}

func (p *process) obstacle(input interp.Input, source *interp.Outcome) string {
	switch {
	case source.Ending == interp.Unwound:
		return "compiled code cannot unwind"
	case source.Ending == interp.Undefined || source.Ending == interp.OutOfFuel:
		return "the source ends in: " + source.Ending.String()
	case !source.Ending.IsDefined():
		return source.Reason
	case !input.IsPlain() || len(input.Args) != len(p.entry.args):
		return "compiled code cannot be given the input"
	case slices.ContainsFunc(source.Calls, func(c interp.Call) bool { return c.Unseen }):
		return "compiled code cannot call through a pointer from outside"
	case slices.ContainsFunc(source.Memory, func(r interp.Region) bool { return r.Freed && r.Object.Buffer > 0 }):
		return "compiled code cannot free a buffer of the input"
	case source.DynamicStack > largestFrame:
		return "the allocas are too large"
	case source.ShowsVAList():
		return "a va_list, or where it points, can be seen"
	case source.Ending == interp.Returned && isPacked(p.entry.result.t) && source.Result.MayBePoison():
		return "poison in a vector whose lanes share bytes" // the wrapper's own store may spread it
	case buffersEnd(input) > emu.HeapBase+largestData:
		return "the input's buffers are too large"
	}
	return ""
}

func isPacked(t *ir.Type) bool { return t.IsVector() && t.Elem.Bits%8 != 0 }

// cpuLimit is some hundred times what a run should take, translation included.
func (b *batch) cpuLimit() time.Duration {
	var steps int64
	for i := range b.trials {
		steps = max(steps, b.trials[i].source.Steps)
	}
	return 500*time.Millisecond + time.Duration(steps)*20*time.Microsecond + time.Duration(b.needs.size)*500*time.Microsecond
}

// prepare makes the job.
func (b *batch) prepare(foresee bool) error {
	b.state = append(make([]emu.Span, 0, firstVariableSpan+2),
		emu.Span{Address: emu.MailboxAddress, Size: b.mailboxSize}, emu.Span{Address: emu.HeapBase})
	for i := range b.trials {
		b.state[bufferSpan].Size = max(b.state[bufferSpan].Size, buffersEnd(b.attempt.Inputs[b.trials[i].number])-emu.HeapBase)
	}
	size, err := b.addVariables()
	if err != nil {
		return err
	}
	b.initial = make([]byte, b.variablesStart(), size)
	fillWithJunk(b.initial)
	for _, span := range b.state[firstVariableSpan:] {
		b.initial = append(b.initial, b.guest.Memory.At(span)...)
	}
	b.precedents = b.attempt.Precedents.forBatch(b)
	b.job = emu.Job{Image: b.image, Entry: b.wrapper, State: b.state, Runs: make([]emu.Run, len(b.trials)), Limit: b.cpuLimit(), Host: b}
	for i := range b.trials {
		b.job.Runs[i] = b.prepareRun(&b.trials[i], foresee)
	}
	b.resetHeap()
	return nil
}

func (b *batch) prepareRun(t *trial, foresee bool) emu.Run {
	input := &b.attempt.Inputs[t.number]
	t.view = view{batch: b, input: input}
	if foresee && input.Conduct == 0 {
		t.answers = b.foresee(t.source.Calls)
	}
	if b.precedents == nil {
		return emu.Run{State: b.stateFor(*input), Answers: t.answers}
	}
	earlier := &b.precedents[t.number]
	if earlier.start == nil {
		earlier.start = b.stateFor(*input)
	}
	return emu.Run{State: earlier.start, Answers: t.answers}
}

func (t *trial) record() *interp.Recorder {
	if t.recorder == nil {
		t.recorder = interp.NewRecorder(t.source, &t.view)
	}
	return t.recorder
}

// Ended builds the outcome of a run.
func (b *batch) Ended(run int, stop emu.Stop, state []byte) (giveUp bool) {
	t := &b.trials[run]
	defer b.resetHeap()
	if t.view.misled {
		b.again = append(b.again, trial{number: t.number, source: t.source})
		return false
	}
	var earlier *precedent
	if b.precedents != nil && stop.End == emu.Returned && t.calls == 0 && t.recorder == nil {
		if earlier = &b.precedents[t.number]; earlier.outcome != nil && bytes.Equal(earlier.end, state) {
			b.attempt.outcomes[t.number] = earlier.outcome
			return false
		}
	}
	end := b.ending(t, stop, state)
	var result interp.Value
	if end.Ending == interp.Returned && !b.entry.result.t.IsVoid() {
		result = interp.FromBytes(b.entry.result.t, b.layout, b.entry.result.in(state))
	}
	t.view.copied, t.view.moment = state, afterRun
	outcome := t.record().Finish(end.Ending, result, t.output)
	if end.Reason != "" {
		outcome.Reason, outcome.Detail = end.Reason, end.Detail
	}
	outcome.Status = end.Status
	if b.attempt.outcomes[t.number] = outcome; earlier != nil {
		earlier.set(t.source, outcome, state)
	}
	return stop.End == emu.Hung || stop.End == emu.Faulted && outcome.Ending == interp.Undefined
}

func (b *batch) ending(t *trial, stop emu.Stop, state []byte) interp.Outcome {
	switch stop.End {
	case emu.Returned:
		if b.storesBesideBuffers(*t.view.input, state) {
			return interp.Outcome{Ending: interp.Undefined, Reason: "it stores outside the buffers that it is given"}
		}
		return interp.Outcome{Ending: interp.Returned}
	case emu.Stopped:
		if t.stop == nil { // by the recorder
			return interp.Outcome{Ending: interp.Exited}
		}
		return *t.stop
	case emu.Clobbered:
		return interp.Outcome{Ending: interp.Undefined, Reason: "it breaks the calling convention", Detail: stop.Detail}
	case emu.Faulted:
		if t.source.Ending == interp.Aborted { // that is how most machines trap
			return interp.Outcome{Ending: interp.Aborted, Status: t.source.Status}
		}
		return interp.Outcome{Ending: interp.Undefined, Reason: "it crashes", Detail: stop.Detail}
	case emu.Hung:
		return interp.Outcome{Ending: interp.OutOfFuel, Reason: stop.Detail}
	case emu.Killed:
		return interp.Outcome{Ending: interp.Inconclusive, Reason: emulatorDied, Detail: stop.Detail}
	}
	return interp.Outcome{Ending: interp.Inconclusive, Reason: stop.Detail}
}
