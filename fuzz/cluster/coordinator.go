package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"misfold/fuzz"
	"misfold/fuzz/subject"
)

// Coordinator is a crew whose workers join over NATS.
type Coordinator struct {
	Access
	Serve string // the address of a server to embed, in place of Access.NATS
	Dir   string // the campaign's, in which such a server keeps a folder while it runs
	Terms subject.Terms
	Local fuzz.Team // pulls from the queue like any worker; may be empty
	Log   func(string)
}

// Validate tells of wrong flags before the hunt has begun.
func (c Coordinator) Validate() (err error) {
	if c.Serve != "" {
		_, err = c.serverOptions(c.Serve)
	} else {
		_, err = c.clientOptions()
	}
	return err
}

// Work opens a session, and feeds it until jobs is closed or ctx ends.
func (c Coordinator) Work(ctx context.Context, jobs <-chan fuzz.Job, deliveries chan<- fuzz.Delivery) error {
	conn, disconnect, err := c.connect()
	if err != nil {
		return err
	}
	defer disconnect()
	// Opening is short, and what it has made must be taken down again.
	d, err := c.open(context.WithoutCancel(ctx), conn)
	if err != nil {
		return err
	}
	defer d.close()
	c.Log(fmt.Sprintf("waiting for workers with the fleet %q", c.Fleet))
	return d.run(ctx, jobs, deliveries)
}

func (c Coordinator) connect() (_ *nats.Conn, disconnect func(), _ error) {
	if c.Serve == "" {
		options, err := c.clientOptions()
		if err != nil {
			return nil, nil, err
		}
		conn, err := connect(c.NATS, options, c.Log)
		return conn, conn.Close, err
	}
	options, err := c.serverOptions(c.Serve)
	if err != nil {
		return nil, nil, err
	}
	server, err := startServer(options, filepath.Join(c.Dir, ".nats"))
	if err != nil {
		return nil, nil, err
	}
	conn, err := connect("in-process", []nats.Option{nats.InProcessServer(server),
		nats.Token(options.Authorization), nats.UserInfo(options.Username, options.Password)}, c.Log)
	if err != nil {
		server.stop()
		return nil, nil, err
	}
	c.Log("serving the fleet at " + server.ClientURL())
	return conn, func() { conn.Close(); server.stop() }, nil
}

// open takes the fleet's name, and puts a fresh queue in the place of any that a killed coordinator has left.
func (c Coordinator) open(ctx context.Context, conn *nats.Conn) (_ *dispatcher, err error) {
	if _, err := greet(ctx, conn, c.Fleet, hello{}); err == nil {
		return nil, fmt.Errorf("another hunt on this server has the fleet %q; give this one its own --fleet", c.Fleet)
	}
	d := newDispatcher(c, conn, session{c.Fleet, rand.Text()})
	if d.offer, err = c.offer(d.session); err != nil {
		return nil, err
	}
	if d.js, err = jetstream.New(conn); err != nil {
		return nil, err
	}
	if d.queue, err = c.makeQueue(ctx, d.js, d.session); err != nil {
		return nil, fmt.Errorf("cannot make a work queue, for which the server needs JetStream: %w", err)
	}
	_, errOutcomes := conn.ChanSubscribe(d.session.outcomes(), d.outcomes)
	_, errHellos := conn.ChanSubscribe(greetings(c.Fleet), d.hellos)
	return d, errors.Join(errOutcomes, errHellos)
}

func (c Coordinator) offer(s session) (_ []byte, err error) {
	o := offer{Session: s.id}
	if o.Build, err = build(); err != nil {
		return nil, err
	}
	if o.Terms, err = json.Marshal(c.Terms); err != nil {
		return nil, err
	}
	return json.Marshal(o)
}

func (c Coordinator) makeQueue(ctx context.Context, js jetstream.JetStream, s session) (jetstream.Consumer, error) {
	if err := js.DeleteStream(ctx, s.stream()); err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, err
	}
	config := jetstream.StreamConfig{Name: s.stream(), Subjects: []string{s.jobs()}, Retention: jetstream.WorkQueuePolicy}
	if c.Serve != "" { // any other server may restart during the hunt
		config.Storage = jetstream.MemoryStorage
	}
	stream, err := js.CreateStream(ctx, config)
	if err != nil {
		return nil, err
	}
	const unlimited = -1
	return stream.CreateConsumer(ctx, jetstream.ConsumerConfig{Durable: s.id, AckPolicy: jetstream.AckExplicitPolicy,
		AckWait: patience, MaxDeliver: unlimited, MaxAckPending: unlimited, MaxWaiting: pullsPerCore * mostCores})
}
