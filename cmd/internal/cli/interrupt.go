package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// Of the calls to these two functions, the latest decides what Ctrl-C does.

// endOnInterrupt makes Ctrl-C call finish, say one line, and end the process. A second one kills.
func endOnInterrupt(finish func()) {
	signal.Reset(os.Interrupt)
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		<-interrupts
		signal.Stop(interrupts)
		finish()
		fmt.Fprintln(os.Stderr, "interrupted")
		os.Exit(int(interrupted))
	}()
}

// interruptible ends at the first Ctrl-C, so that the command can store what it has. A second one kills.
func interruptible() (context.Context, context.CancelFunc) {
	signal.Reset(os.Interrupt)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
