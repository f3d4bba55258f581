package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"misfold/fuzz/crew"
	"misfold/fuzz/subject"
)

// Worker is a machine that works for whichever hunt has its fleet's name, and waits while none has.
type Worker struct {
	Access
	Opt, LLC string // the only commands that it runs, but for the installed LLVM of a hunt's version
	Cores    int
	Log      func(string)
}

// Run ends with ctx, or with an error if a hunt refuses the worker.
func (w Worker) Run(ctx context.Context) error {
	own, err := build()
	if err != nil {
		return err
	}
	conn, err := w.connect(ctx)
	if conn == nil {
		return err
	}
	defer conn.Close()
	for {
		o, err := w.awaitHunt(ctx, conn)
		if err == nil {
			err = w.join(ctx, conn, o, own)
		}
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// connect waits for a server that is not there yet, but not for one that turns the worker away. It gives nil if ctx ends.
func (w Worker) connect(ctx context.Context) (*nats.Conn, error) {
	options, err := w.clientOptions()
	if err != nil {
		return nil, err
	}
	for first := true; ; first = false {
		conn, err := connect(w.NATS, options, w.Log)
		if op, ok := errors.AsType[*net.OpError](err); !errors.Is(err, nats.ErrNoServers) && (!ok || op.Op != "dial") {
			return conn, err
		} else if first {
			w.Log("waiting for a server at " + w.NATS)
		}
		if !pause(ctx, heartbeat) {
			return nil, nil
		}
	}
}

func (w Worker) awaitHunt(ctx context.Context, conn *nats.Conn) (offer, error) {
	for first := true; ; first = false {
		o, err := greet(ctx, conn, w.Fleet, hello{})
		switch {
		case err == nil || ctx.Err() != nil:
			return o, err
		case conn.IsClosed():
			return o, errClosed(conn)
		case first:
			w.Log(fmt.Sprintf("waiting for a hunt with the fleet %q", w.Fleet))
		}
		pause(ctx, heartbeat)
	}
}

func greet(ctx context.Context, conn *nats.Conn, fleet string, h hello) (o offer, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	text, err := json.Marshal(h)
	if err != nil {
		return o, err
	}
	reply, err := conn.RequestWithContext(ctx, greetings(fleet), text)
	if err != nil {
		return o, err
	}
	if json.Unmarshal(reply.Data, &o) != nil || !isName(o.Session) {
		return o, errors.New("the answer is not from a hunt")
	}
	return o, nil
}

// join works until the session is over.
func (w Worker) join(ctx context.Context, conn *nats.Conn, o offer, ownBuild string) error {
	host, _ := os.Hostname()
	// In containers, neither the host nor the process's number tells workers apart.
	h := hello{Worker: fmt.Sprintf("%s-%.6s", host, rand.Text()), Session: o.Session, Cores: w.Cores}
	choice, err := w.meet(ctx, o, ownBuild)
	if err != nil {
		h.Refusal = err.Error()
		_, _ = greet(ctx, conn, w.Fleet, h) // for the hunt's log
		return fmt.Errorf("refused: %w", err)
	}
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	s := shift{conn: conn, session: session{w.Fleet, o.Session}, log: w.Log}
	if s.queue, err = js.Consumer(ctx, s.session.stream(), s.session.id); err != nil {
		w.Log("cannot reach the work queue: " + err.Error())
		pause(ctx, heartbeat)
		return nil
	}
	w.Log("joined the hunt as " + h.Worker)
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	go func() {
		defer leave()
		for w.isOn(ctx, conn, h) && pause(ctx, heartbeat) {
		}
	}()
	return s.work(ctx, crew.New(choice, w.Cores))
}

func (w Worker) meet(ctx context.Context, o offer, ownBuild string) (subject.Choice, error) {
	var terms subject.Terms
	if o.Build != ownBuild {
		return subject.Choice{}, fmt.Errorf("the hunt's build of misfold is %q, and this worker's is %q", o.Build, ownBuild)
	} else if err := json.Unmarshal(o.Terms, &terms); err != nil {
		return subject.Choice{}, err
	}
	return terms.Meet(ctx, w.Opt, w.LLC)
}

// isOn calls on the coordinator, and reports whether the session may still be on. A slow answer is no reason to drop jobs.
func (w Worker) isOn(ctx context.Context, conn *nats.Conn, h hello) bool {
	o, err := greet(ctx, conn, w.Fleet, h)
	return o.Session == h.Session || errors.Is(err, context.DeadlineExceeded) && conn.IsConnected()
}
