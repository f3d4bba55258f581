package builtin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"misfold/compiler/door"
	"misfold/fuzz/oracle"
)

// Isolation is how the process is kept from faults of the compiler that Go cannot recover from:
// a stack overflow, runaway memory, or a loop that never asks the door. A panic is always a plain fault.
type Isolation uint8

const (
	// Unprotected reports an endless loop, which spins on, and is Isolated from then on. The other faults end the process.
	Unprotected Isolation = iota
	// Expendable is for a process whose parent takes over when it dies. A slow compilation ends it too.
	Expendable
	// Isolated tries each compilation in a child first, and reports the child's death as a fault. It is many times slower.
	Isolated
)

func (t tool) isIsolated() bool { return t.isolation == Isolated || t.spinning.Load() }

// suspectAfter is hundreds of times what a generated program takes.
const suspectAfter = 2 * time.Second

// guarded turns a panic of the compiler, or a run past the time limit, into a fault.
// A run that is given up cannot be stopped, so work must hand over its result by returning it.
func guarded[T any](ctx context.Context, t tool, work func() (T, error)) (result T, err error) {
	if ctx.Err() != nil {
		return result, ctx.Err()
	} else if t.isolation == Expendable {
		defer time.AfterFunc(min(t.timeout, suspectAfter), func() { panic("the built-in compiler seems to hang") }).Stop()
		return recovered(work)
	}
	type answer struct {
		result T
		err    error
	}
	done := make(chan answer, 1)
	go func() {
		result, err := recovered(work)
		done <- answer{result, err}
	}()
	// In steps, so that a suspended or swamped machine does not pass for a hang.
	const steps = 10
	ticker := time.NewTicker(t.timeout / steps)
	defer ticker.Stop()
	for range steps {
		select {
		case a := <-done:
			return a.result, a.err
		case <-ctx.Done():
			return result, ctx.Err()
		case <-ticker.C:
		}
	}
	t.spinning.Store(true)
	return result, outOfTime(t.timeout)
}

func outOfTime(limit time.Duration) *oracle.Fault {
	return &oracle.Fault{Kind: oracle.Hang, Message: fmt.Sprintf("the compiler does not finish in %v", limit)}
}

func recovered[T any](work func() (T, error)) (_ T, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = panicFault(p)
		}
	}()
	return work()
}

// panicFault must be called from the deferred function, while the stack of the panic still stands.
func panicFault(p any) *oracle.Fault {
	if err, ok := p.(error); ok && errors.Is(err, door.ErrEndless) {
		return &oracle.Fault{Kind: oracle.Hang, Message: err.Error()}
	}
	where := oracle.PanicSite("misfold/compiler/", "misfold/targets/")
	return &oracle.Fault{Kind: oracle.Crash, Signature: where, Message: fmt.Sprintf("panic %s: %v", where, p)}
}
