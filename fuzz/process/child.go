package process

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"syscall"
)

// Child is a program that stays for many requests. Writes go to its standard input, and reads come from its standard output.
type Child struct {
	io.WriteCloser
	io.Reader
	cmd     *exec.Cmd
	limited context.Context
	stop    context.CancelCauseFunc
	log     head
}

// Start starts a program that dies with this process, or when it takes more than the given resident bytes.
func Start(args []string, memory uint64) (_ *Child, err error) {
	c := &Child{}
	c.limited, c.stop = context.WithCancelCause(context.Background())
	c.cmd = tied(c.limited, args)
	c.cmd.Stderr = &c.log
	if c.WriteCloser, err = c.cmd.StdinPipe(); err == nil {
		c.Reader, err = c.cmd.StdoutPipe()
	}
	if err == nil {
		err = startUnhurried(c.cmd)
	}
	if err != nil {
		c.stop(nil)
		return nil, err
	}
	go Limits{Memory: memory}.watch(c.limited, c.cmd.Process.Pid, c.stop)
	return c, nil
}

// Interrupt asks the program to finish.
func (c *Child) Interrupt() { _ = c.cmd.Process.Signal(syscall.SIGTERM) } // it may be gone already

// Kill ends the program, for a reason that Wait then gives.
func (c *Child) Kill(reason error) { c.stop(reason) }

// Wait closes the program's input and waits for its end. Unless that is a success, the error says in one line what it was.
func (c *Child) Wait() error {
	defer c.stop(nil)
	_ = c.Close() // all that was written has been sent
	switch err := c.cmd.Wait(); {
	case err == nil:
		return nil
	case c.limited.Err() != nil:
		return context.Cause(c.limited)
	case LastWords(c.log) != "":
		return errors.New(LastWords(c.log))
	default:
		return err
	}
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const longest = 4 << 10
	*h = append(*h, p[:min(len(p), longest-len(*h))]...)
	return len(p), nil
}
