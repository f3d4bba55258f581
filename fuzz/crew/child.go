package crew

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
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
		if err := serve(ctx, json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)); !errors.Is(err, io.EOF) {
			return err
		}
		return nil
	})
}

func serve(ctx context.Context, requests *json.Decoder, replies *json.Encoder) error {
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
	}
}
