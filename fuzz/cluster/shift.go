package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"misfold/fuzz"
)

// shift is one machine's work in one session.
type shift struct {
	conn    *nats.Conn
	queue   jetstream.Consumer
	session session
	log     func(string)
}

// pullsPerCore is the job that runs and the one that is next, which hides the way to the server and back.
const pullsPerCore = 2

// work runs jobs until ctx ends, or a tool on this machine fails for good.
func (s shift) work(ctx context.Context, team fuzz.Team) error {
	idle := make(chan fuzz.Runner, team.Size)
	for range team.Size {
		runner := team.Hire()
		defer runner.Close()
		idle <- runner
	}
	group, ctx := errgroup.WithContext(ctx)
	for range pullsPerCore * team.Size {
		group.Go(func() error {
			for ctx.Err() == nil {
				if err := s.takeJob(ctx, group, idle); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// takeJob pulls a job and runs it. The group sees to the outcome, so that the next job need not wait for the folder.
func (s shift) takeJob(ctx context.Context, group *errgroup.Group, idle chan fuzz.Runner) error {
	msg := s.pull(ctx)
	if msg == nil {
		return nil
	}
	job, err := readJob(msg.Data())
	if err != nil {
		s.log("a job is refused: " + err.Error())
		_ = msg.Term()
		return nil
	}
	release := hold(msg)
	outcome, runner := fuzz.Outcome{}, <-idle
	if ctx.Err() == nil {
		outcome, err = runner.Run(ctx, job)
	}
	idle <- runner
	group.Go(func() error {
		defer release()
		// If either is lost, JetStream's own patience runs out.
		if s.report(ctx, outcome) == nil && outcome.Finished {
			_ = msg.Ack()
		} else {
			_ = msg.Nak()
		}
		return nil
	})
	return err
}

// pull gives nil if there is no job for now.
func (s shift) pull(ctx context.Context) jetstream.Msg {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	msg, err := s.queue.Next(jetstream.FetchContext(limited))
	if err != nil && !errors.Is(err, nats.ErrTimeout) {
		pause(limited, heartbeat)
	}
	return msg
}

// hold keeps JetStream from giving a job to another worker, however long it takes.
func hold(msg jetstream.Msg) (release func()) {
	ctx, release := context.WithCancel(context.Background())
	go func() {
		for pause(ctx, patience/2) {
			_ = msg.InProgress()
		}
	}()
	return release
}

// report sends an outcome, and succeeds once the coordinator has stored it. If ctx has ended, it only sends.
func (s shift) report(ctx context.Context, outcome fuzz.Outcome) error {
	if !outcome.Finished && len(outcome.Found) == 0 {
		return nil
	}
	packed, err := pack(outcome, s.conn.MaxPayload(), shortenOutcome)
	if err != nil {
		s.log("an outcome does not fit the server's max_payload")
		return err
	} else if ctx.Err() != nil {
		return errors.Join(ctx.Err(), s.conn.Publish(s.session.outcomes(), packed))
	}
	// The coordinator saves every few seconds, and only then replies.
	const slowestDisk = 15 * time.Second
	ctx, cancel := context.WithTimeout(ctx, slowestDisk)
	defer cancel()
	_, err = s.conn.RequestWithContext(ctx, s.session.outcomes(), packed)
	return err
}
