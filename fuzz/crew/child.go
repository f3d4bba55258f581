package crew

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"

	"misfold/fuzz"
	"misfold/fuzz/builtin"
	"misfold/fuzz/process"
	"misfold/fuzz/subject"
)

// A child reads a subject.Choice and then jobs from its standard input, and answers each job on its standard output.
const workerRole process.Role = "--misfold-worker"

type reply struct {
	fuzz.Outcome
	Error string
}

// ServeIfChild does not return if this process was started as a worker, or by one.
// A program that may use a crew calls it first of all.
func ServeIfChild() {
	builtin.ServeIfChild()
	workerRole.Play(func() error {
		debug.SetMemoryLimit(mostMemory * 2 / 3) // garbage alone must never reach the bound
		debug.SetMaxStack(mostMemory / 4)
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		defer stop()
		if err := serve(ctx, gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)); !errors.Is(err, io.EOF) {
			return err
		}
		return nil
	})
}

func serve(ctx context.Context, requests *gob.Decoder, replies *gob.Encoder) error {
	var choice subject.Choice
	if err := requests.Decode(&choice); err != nil {
		return err
	}
	s, cannotOpen := subject.Open(ctx, choice)
	worker := fuzz.NewWorker(s)
	defer worker.Close()
	for {
		var job fuzz.Job
		if err := requests.Decode(&job); err != nil {
			return err
		}
		outcome, err := fuzz.Outcome{Round: job.Round}, cannotOpen
		if err == nil {
			outcome, err = worker.Run(ctx, job)
		}
		answer := reply{Outcome: outcome}
		if err != nil {
			answer.Error = err.Error()
		}
		if err := replies.Encode(answer); err != nil {
			return err
		}
		collectIfDue()
	}
}

// collectIfDue runs the collector before it would start by itself. Between jobs little is alive,
// and no job is slowed by write barriers.
func collectIfDue() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"}}
	metrics.Read(heap)
	if now, live, goal := heap[0].Value.Uint64(), heap[1].Value.Uint64(), heap[2].Value.Uint64(); now > (live+goal)/2 {
		runtime.GC()
	}
}
