package process

import (
	"context"
	"syscall"
	"time"
)

// WithPatience gives a context that ends after some time, both on the clock and in CPU time of this process
// and the tools that it has run. So a busy machine gets the same work done, though it waits at most mostDelay times as long.
func WithPatience(ctx context.Context, patience time.Duration) (context.Context, context.CancelFunc) {
	const mostDelay = 12
	ctx, cancel := context.WithTimeout(ctx, mostDelay*patience)
	enough := spent() + patience
	go func() {
		for wait := patience; wait > 0; wait = enough - spent() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(max(wait, watchEvery)):
			}
		}
		cancel()
	}()
	return ctx, cancel
}

func spent() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // fails only for an unknown who
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}
