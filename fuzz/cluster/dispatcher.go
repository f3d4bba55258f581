package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"misfold/fuzz"
)

// dispatcher is the coordinator's side of a session. Its state belongs to the goroutine in dispatch.
type dispatcher struct {
	Coordinator
	conn    *nats.Conn
	js      jetstream.JetStream
	queue   jetstream.Consumer
	session session
	offer   []byte

	hellos, outcomes chan *nats.Msg
	roster           roster
	out              map[int]int // the number of programs in each round that has no outcome yet
}

// jobsPerCore are out at a time: those that workers hold, and enough in the queue that none waits.
// Any more would only grow stale, since a job carries what the hunt knew when it was drawn.
const jobsPerCore = 2 * pullsPerCore

func newDispatcher(c Coordinator, conn *nats.Conn, s session) *dispatcher {
	return &dispatcher{Coordinator: c, conn: conn, session: s, out: map[int]int{}, roster: roster{log: c.Log, members: map[string]member{}},
		hellos: make(chan *nats.Msg, mostCores), outcomes: make(chan *nats.Msg, jobsPerCore*mostCores)}
}

func (d *dispatcher) run(ctx context.Context, jobs <-chan fuzz.Job, deliveries chan<- fuzz.Delivery) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return d.guardQueue(ctx) })
	group.Go(func() error { return shift{d.conn, d.queue, d.session, d.Log}.work(ctx, d.Local) })
	group.Go(func() error {
		defer stop()
		d.dispatch(ctx, group, jobs, deliveries)
		return nil
	})
	err := group.Wait()
	// The workers on this machine have sent what they found in the jobs that were cut short.
	_ = d.conn.FlushTimeout(heartbeat)
	for range len(d.outcomes) {
		d.deliver(<-d.outcomes, deliveries)
	}
	return err
}

func (d *dispatcher) dispatch(ctx context.Context, group *errgroup.Group, jobs <-chan fuzz.Job, deliveries chan<- fuzz.Delivery) {
	rollCall := time.NewTicker(heartbeat)
	defer rollCall.Stop()
	for {
		wanted := jobs
		if len(d.out) >= max(jobsPerCore*(d.Local.Size+d.roster.cores), 1) {
			wanted = nil
		}
		select {
		case job, more := <-wanted:
			if !more {
				return
			}
			d.out[job.Round] = job.Programs
			group.Go(func() error { return d.enqueue(ctx, job) })
		case msg := <-d.outcomes:
			d.deliver(msg, deliveries)
		case msg := <-d.hellos:
			d.welcome(msg)
		case <-rollCall.C:
			d.roster.dropSilent()
		case <-ctx.Done():
			return
		}
	}
}

// enqueue tries until the server has the job. It may then have it twice, which does no harm.
func (d *dispatcher) enqueue(ctx context.Context, job fuzz.Job) error {
	packed, err := pack(job, d.conn.MaxPayload(), shortenJob)
	if err != nil {
		return fmt.Errorf("a job does not fit the server's max_payload: %w", err)
	}
	for ctx.Err() == nil {
		_, err := d.js.Publish(ctx, d.session.jobs(), packed)
		if _, refused := errors.AsType[*jetstream.APIError](err); refused {
			d.Log("the server does not take a job: " + err.Error())
			pause(ctx, patience)
		} else if err != nil {
			pause(ctx, heartbeat)
		} else {
			break
		}
	}
	return nil
}

// deliver passes an outcome on. One that is refused gets no reply, and so its job is done again.
func (d *dispatcher) deliver(msg *nats.Msg, deliveries chan<- fuzz.Delivery) {
	outcome, err := readOutcome(msg.Data)
	programs, isOut := d.out[outcome.Round]
	if outcome.Finished = outcome.Finished && isOut; err == nil && outcome.Finished && outcome.Counts.Programs != programs {
		err = fmt.Errorf("it has %d programs of %d", outcome.Counts.Programs, programs)
	}
	if err != nil {
		d.Log("an outcome is refused: " + err.Error())
		return
	}
	if outcome.Finished {
		delete(d.out, outcome.Round)
	}
	sender := msg.Reply
	deliveries <- fuzz.Delivery{Outcome: outcome, Stored: func() { _ = d.conn.Publish(sender, nil) }}
}

func (d *dispatcher) welcome(msg *nats.Msg) {
	var h hello
	if json.Unmarshal(msg.Data, &h) == nil && h.Session == d.session.id {
		d.roster.hear(h)
	}
	_ = msg.Respond(d.offer) // the worker calls again
}

// guardQueue ends the hunt if its jobs can no longer reach anyone.
func (d *dispatcher) guardQueue(ctx context.Context) error {
	for pause(ctx, patience) {
		_, err := d.js.Consumer(ctx, d.session.stream(), d.session.id)
		if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrConsumerNotFound) {
			return errors.New("the server has lost the work queue; the same command goes on from here")
		} else if d.conn.IsClosed() {
			return errClosed(d.conn)
		}
	}
	return nil
}

// close removes the queue from the server, unless another session has taken its place.
func (d *dispatcher) close() {
	ctx, cancel := context.WithTimeout(context.Background(), heartbeat)
	defer cancel()
	if d.js.DeleteConsumer(ctx, d.session.stream(), d.session.id) == nil {
		_ = d.js.DeleteStream(ctx, d.session.stream()) // or else the next session does
	}
}

func errClosed(conn *nats.Conn) error {
	return fmt.Errorf("the server has closed the connection: %w", conn.LastError())
}

// pause reports whether ctx lasted through it.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
