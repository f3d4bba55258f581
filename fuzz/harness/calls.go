package harness

import (
	"bytes"
	"errors"
	"slices"

	"misfold/interp"
	"misfold/interp/libc"
)

// foresee gives the mailbox after each of the source's calls, for as long as that is plain to see.
func (b *batch) foresee(calls []interp.Call) (answers [][]byte) {
	for _, call := range calls {
		tag := slices.IndexFunc(b.callees, func(c callee) bool { return c.name == call.Callee && c.takes(call.Args) })
		if tag < 0 || call.Ends || slices.ContainsFunc(call.Answer.Words, func(w interp.Word) bool { return w.Object != 0 }) {
			break
		}
		result := b.callees[tag].result
		answer := make([]byte, result.offset+result.size)
		b.guest.Machine.ByteOrder().PutUint32(answer, uint32(tag))
		b.putAnswer(answer, result, call.Answer)
		answers = append(answers, answer)
	}
	return answers
}

func (c *callee) takes(args []interp.Value) bool {
	return slices.EqualFunc(c.args, args, func(s slot, arg interp.Value) bool { return s.t == arg.Type })
}

func (b *batch) putAnswer(mailbox []byte, result slot, answer interp.Value) {
	if result.size > 0 && answer.Type == result.t {
		answer.Put(result.in(mailbox), b.layout)
	}
}

// Answered lets the recorder see a call after the fact, and checks that it answers as foreseen.
func (b *batch) Answered(run int, state []byte) {
	t := &b.trials[run]
	given := t.answers[0]
	if t.answers = t.answers[1:]; t.view.misled {
		return
	}
	t.view.copied, t.view.moment = state, afterCall
	c := b.calleeIn(state)
	answer, goOn := t.record().Call(c.name, b.arguments(c, state))
	wanted := bytes.Clone(given)
	b.putAnswer(wanted, c.result, answer)
	t.view.misled = t.view.misled || !goOn || !bytes.Equal(wanted, given)
}

// Serve answers a call that was not foreseen.
func (b *batch) Serve(run int) bool {
	// Each intrinsic on a vector may become many calls.
	const callsPerStep = 256
	t, mailbox := &b.trials[run], b.mailbox()
	c := b.calleeIn(mailbox)
	switch t.calls++; {
	case t.view.misled:
	case c == nil:
		t.stop = &interp.Outcome{Ending: interp.Undefined, Reason: strayCall}
	case t.calls > callsPerStep*(t.source.Steps+int64(b.needs.size)):
		t.stop = &interp.Outcome{Ending: interp.OutOfFuel, Reason: "it makes calls without end"}
	case c.observer && !c.partial:
		t.view.moment = duringCall
		answer, goOn := t.record().Call(c.name, b.arguments(c, mailbox))
		b.putAnswer(mailbox, c.result, answer)
		return goOn
	default:
		t.stop = endingOf(b.callLibrary(c, t.collectOutput))
		return t.stop == nil
	}
	return false
}

func (t *trial) collectOutput(to libc.Stream, data []byte) {
	if to == libc.Stdout {
		t.output = append(t.output, data...)
	}
}

func endingOf(err error) *interp.Outcome {
	var exit *libc.ExitError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &exit) && exit.Aborted:
		return &interp.Outcome{Ending: interp.Aborted, Status: exit.Status}
	case exit != nil:
		return &interp.Outcome{Ending: interp.Exited, Status: exit.Status}
	case errors.Is(err, libc.ErrUndefined):
		return &interp.Outcome{Ending: interp.Undefined, Reason: "it misuses the C library", Detail: err.Error()}
	}
	return &interp.Outcome{Ending: interp.Inconclusive, Reason: err.Error()}
}
