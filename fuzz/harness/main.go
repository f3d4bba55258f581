package harness

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"misfold/compiler/ir"
	"misfold/emu"
	"misfold/interp"
	"misfold/interp/libc"
)

// WrapMain is Wrap for a whole program, whose main runs between the module's constructors and destructors.
func WrapMain(main *ir.Func, layout *ir.Layout) (*ir.Module, *Program, error) {
	return wrap(main, layout, interp.Constructors(main.Module), interp.Destructors(main.Module))
}

// FaultError is the end of a whole program that crashed.
type FaultError struct{ Reason string }

func (e *FaultError) Error() string { return "the compiled program crashed: " + e.Reason }

// Main runs a program from WrapMain, with no limit on time, and gives its exit status. Args starts with its name.
func (c *Code) Main(p *Program, args []string, stdout, stderr io.Writer) (status int, err error) {
	executors, err := c.runner.executors(c.target, p)
	if err != nil {
		return 0, err
	}
	g, err := c.link(executors[0])
	if err != nil {
		return 0, err
	}
	g.code = nil // its variables are about to change
	process, err := c.find(g, p, "")
	if err != nil {
		return 0, err
	}
	return process.runWhole(args, stdout, stderr, math.MaxInt64)
}

func (p *process) runWhole(args []string, stdout, stderr io.Writer, limit time.Duration) (status int, err error) {
	host := wholeProgram{process: p, stdout: stdout, stderr: stderr}
	if err := host.passArguments(args); err != nil {
		return 0, err
	}
	if err := p.guest.Run(&emu.Job{Image: p.image, Entry: p.wrapper, Runs: make([]emu.Run, 1), Limit: limit, Host: &host}); err != nil {
		return 0, err
	}
	return host.status, host.err
}

type wholeProgram struct {
	*process
	stdout, stderr io.Writer
	status         int
	err            error
}

// passArguments fills argc, argv and an empty environment, as far as main takes them.
func (w *wholeProgram) passArguments(args []string) error {
	w.heap.next = emu.HeapBase
	host, word := libcHost{memory: w.guest.Memory, heap: &w.heap}, uint64(w.guest.Machine.PointerSize())
	argv, err := host.Alloc(word*uint64(len(args)+1), word, true)
	for i, arg := range args {
		text, allocErr := host.Alloc(uint64(len(arg)+1), 1, true)
		if err = errors.Join(err, allocErr); err != nil {
			return err
		}
		copy(w.guest.Memory.At(emu.Span{Address: text.Bits, Size: uint64(len(arg))}), arg)
		w.guest.Machine.PutWord(w.guest.Memory.At(emu.Span{Address: argv.Bits + word*uint64(i), Size: word}), text.Bits)
	}
	values := []uint64{uint64(len(args)), argv.Bits, argv.Bits + word*uint64(len(args))}
	if len(w.entry.args) > len(values) {
		return emu.Unsupported("@main has more than %d parameters", len(values))
	}
	for i, s := range w.entry.args {
		interp.Bits(s.t, values[i]).Put(s.in(w.mailbox()), w.layout)
	}
	return err
}

func (w *wholeProgram) output(to libc.Stream, data []byte) {
	stream := w.stdout
	if to == libc.Stderr {
		stream = w.stderr
	}
	if _, err := stream.Write(data); err != nil {
		w.err = err
	}
}

func (w *wholeProgram) Serve(int) bool {
	c := w.calleeIn(w.mailbox())
	if c == nil {
		w.err = &FaultError{strayCall}
		return false
	}
	var exit *libc.ExitError
	switch err := w.callLibrary(c, w.output); {
	case err == nil:
		return w.err == nil
	case errors.As(err, &exit):
		w.status = exit.Status
	case errors.Is(err, libc.ErrUndefined):
		w.err = &FaultError{fmt.Sprintf("in %s, %v", c.name, err)}
	default:
		w.err = emu.Unsupported("%v", err)
	}
	return false
}

func (w *wholeProgram) Answered(int, []byte) {}

func (w *wholeProgram) Ended(_ int, stop emu.Stop, _ []byte) (giveUp bool) {
	switch result := w.entry.result; {
	case stop.End == emu.Stopped:
	case stop.End != emu.Returned:
		w.err = &FaultError{stop.Detail}
	case result.t.IsInt():
		w.status = int(uint8(interp.FromBytes(result.t, w.layout, result.in(w.mailbox())).Uint64()))
	}
	return false
}
