// Package process runs programs within limits, and leaves none of them behind.
package process

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"syscall"
	"time"
)

// Limits bound one run. A zero field is no limit.
type Limits struct {
	// Time is CPU time, so that a busy machine does not pass for a hang.
	// A process that sleeps, or leaves the work to its children, gets idleFactor times as much on the clock.
	Time   time.Duration
	Memory uint64 // resident bytes
}

const (
	idleFactor   = 5
	maxOutput    = 512 << 20
	watchEvery   = 50 * time.Millisecond
	pipePatience = time.Second // for children that outlive the process and hold its pipes
)

// End is the way in which a run ended.
type End uint8

// The ways.
const (
	Exited End = iota
	Signalled
	OutOfTime
	OutOfMemory // or printed more than any sane run does
)

// Result is what a run did.
type Result struct {
	End            End
	Status         int            // if Exited
	Signal         syscall.Signal // if Signalled
	Stdout, Stderr []byte
	CPU            time.Duration
}

// Succeeded reports whether the process exited with status 0.
func (r *Result) Succeeded() bool { return r.End == Exited && r.Status == 0 }

// Command is a program to run, with no shell.
type Command struct {
	Args  []string
	Env   []string // added to ours
	Stdin []byte
	Limits
}

var (
	errOutOfTime   = errors.New("out of time")
	errOutOfMemory = errors.New("out of memory")
)

// tied is a command that is killed when ctx or this process ends. A Ctrl-C at the terminal does not reach it.
func tied(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.SysProcAttr, cmd.WaitDelay = ownGroup(), pipePatience
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// Run gives an error only if the program could not start or ctx ended.
func (c Command) Run(ctx context.Context) (*Result, error) {
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &boundedBuffer{stop: stop}, &boundedBuffer{stop: stop}
	cmd := tied(limited, c.Args)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(cmd.Environ(), c.Env...), bytes.NewReader(c.Stdin), stdout, stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go c.watch(limited, cmd.Process.Pid, stop)
	err := cmd.Wait()
	_ = cmd.Cancel() // for what it left running; usually there is nothing
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if cmd.ProcessState == nil {
		return nil, err
	}
	result := &Result{Stdout: stdout.data, Stderr: stderr.data, CPU: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	switch status := cmd.ProcessState.Sys().(syscall.WaitStatus); {
	case errors.Is(context.Cause(limited), errOutOfMemory):
		result.End = OutOfMemory
	case !status.Signaled():
		result.Status = status.ExitStatus()
	case errors.Is(context.Cause(limited), errOutOfTime):
		result.End = OutOfTime
	default:
		result.End, result.Signal = Signalled, status.Signal()
	}
	return result, nil
}

// watch polls, since a limit on address space would break tools that are built with sanitizers.
func (l Limits) watch(ctx context.Context, pid int, stop func(error)) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	// Ticks are counted, not the clock, so that a suspended machine uses up nothing.
	for elapsed := watchEvery; ; elapsed += watchEvery {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		switch cpu, memory := usage(pid); {
		case l.Memory != 0 && memory > l.Memory:
			stop(errOutOfMemory)
		case l.Time != 0 && (cpu >= l.Time || elapsed >= idleFactor*l.Time):
			stop(errOutOfTime)
		}
	}
}

type boundedBuffer struct {
	data []byte
	stop func(error)
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data) > maxOutput {
		b.stop(errOutOfMemory)
		return 0, errOutOfMemory
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

// StopSignals are those that come from a user or the kernel, and say nothing about the program.
var StopSignals = []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGXCPU}
