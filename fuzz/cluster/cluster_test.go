package cluster

import (
	"context"
	"crypto/rand"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"misfold/corpus"
	"misfold/fuzz"
	"misfold/fuzz/report"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func packed[T any](message T) []byte {
	return must(pack(message, largestMessage, func(*T) bool { return false }))
}

// coordinate runs a coordinator with no workers, and gives a shift in which the test can play one.
func coordinate(t *testing.T, jobs <-chan fuzz.Job, deliveries chan<- fuzz.Delivery) (s shift, log <-chan string) {
	lines, over := make(chan string, 100), make(chan error)
	c := Coordinator{Access: Access{Fleet: "test"}, Serve: "0", Dir: t.TempDir(), Log: func(line string) { lines <- line }}
	go func() { over <- c.Work(t.Context(), jobs, deliveries) }()
	t.Cleanup(func() {
		if err := <-over; err != nil {
			t.Error(err)
		}
	})
	_, url, _ := strings.Cut(<-lines, " at ")
	<-lines // the session is open
	s = shift{conn: must(nats.Connect(url, nats.NoReconnect())), log: func(line string) { t.Error(line) }}
	s.session = session{c.Fleet, must(greet(t.Context(), s.conn, c.Fleet, hello{})).Session}
	s.queue = must(must(jetstream.New(s.conn)).Consumer(t.Context(), s.session.stream(), s.session.id))
	return s, lines
}

func TestAJobComesAgainUntilItsOutcomeIsStored(t *testing.T) {
	t.Parallel()
	jobs, deliveries := make(chan fuzz.Job, 1), make(chan fuzz.Delivery, 1)
	jobs <- fuzz.Job{Round: 7, Programs: 12}
	s, log := coordinate(t, jobs, deliveries)
	must(s.queue.Next()) // by a worker that then dies
	if job := must(readJob(must(s.queue.Next()).Data())); job.Round != 7 {
		t.Fatalf("%+v", job)
	}

	outcome := fuzz.Outcome{Round: 7, Finished: true, Counts: corpus.Counts{Programs: 11, OK: 11}}
	must(0, s.conn.Publish(s.session.outcomes(), packed(outcome)))
	if line := <-log; line != "an outcome is refused: it has 11 programs of 12" {
		t.Error(line)
	}

	outcome.Counts = corpus.Counts{Programs: 12, OK: 12}
	impatient, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if s.report(impatient, outcome) == nil {
		t.Error("the coordinator replies before it has stored the outcome")
	}
	if d := <-deliveries; !d.Finished || d.Counts.OK != 12 {
		t.Errorf("%+v", d)
	}
	go func() {
		d := <-deliveries
		if d.Finished {
			t.Error("a round is finished twice")
		}
		d.Stored()
	}()
	if err := s.report(t.Context(), outcome); err != nil {
		t.Error(err)
	}
}

// reducer is in the middle of a reduction until it is interrupted.
type reducer struct{ started func() }

func (reducer) Close() {}
func (r reducer) Run(ctx context.Context, job fuzz.Job) (fuzz.Outcome, error) {
	r.started()
	<-ctx.Done()
	header := corpus.Header{Kind: "crash", Stage: "gvn", Optimizer: "builtin v1"}
	return fuzz.Outcome{Round: job.Round, Found: []fuzz.Found{{Notice: report.Notice{Header: header}, Reduced: header.Format()}}}, nil
}

func TestAnInterruptKeepsWhatLocalWorkersFound(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	jobs, deliveries := make(chan fuzz.Job, 1), make(chan fuzz.Delivery, 1)
	jobs <- fuzz.Job{Programs: 1}
	c := Coordinator{Access: Access{Fleet: "test"}, Serve: "0", Dir: t.TempDir(), Log: func(line string) { t.Log(line) },
		Local: fuzz.Team{Size: 1, Hire: func() fuzz.Runner { return reducer{interrupt} }}}
	if err := c.Work(ctx, jobs, deliveries); err != nil || len(deliveries) != 1 || len((<-deliveries).Found) != 1 {
		t.Errorf("the finding is lost: %v", err)
	}
}

func TestAHuntOutlivesARestartOfItsServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	serve := func(port int) *server.Server {
		s := must(server.NewServer(&server.Options{Host: "127.0.0.1", Port: port, NoSigs: true, JetStream: true, StoreDir: dir}))
		s.Start()
		s.ReadyForConnections(time.Minute)
		return s
	}
	s := serve(server.RANDOM_PORT)
	port, jobs, deliveries, over := s.Addr().(*net.TCPAddr).Port, make(chan fuzz.Job, 1), make(chan fuzz.Delivery, 100), make(chan error, 1)
	c := Coordinator{Access: Access{Fleet: "test", NATS: s.ClientURL()}, Log: func(line string) { t.Log(line) },
		Local: fuzz.Team{Size: 1, Hire: func() fuzz.Runner { return echo{corpus.Counts{Programs: 1, OK: 1}} }}}
	go func() { over <- c.Work(t.Context(), jobs, deliveries) }()
	for round := range 2 {
		jobs <- fuzz.Job{Round: round, Programs: 1}
		for finished := false; !finished; {
			select {
			case d := <-deliveries:
				finished = d.Finished && d.Round == round
			case err := <-over:
				t.Fatal(err)
			}
		}
		s.Shutdown()
		s.WaitForShutdown()
		s = serve(port)
	}
	defer s.WaitForShutdown()
	defer s.Shutdown()
	close(jobs)
	must(0, <-over)
}

func TestUnsoundOutcomesAreRefused(t *testing.T) {
	header := corpus.Header{Kind: "crash", Stage: "gvn", Optimizer: "builtin v1"}
	for name, message := range map[string][]byte{
		"not packed":        []byte("{}"),
		"too large":         s2.Encode(nil, append([]byte("{}"), strings.Repeat(" ", largestMessage)...)),
		"a wrong sum":       packed(fuzz.Outcome{Counts: corpus.Counts{Programs: 2, OK: 1}}),
		"a negative count":  packed(fuzz.Outcome{Counts: corpus.Counts{OK: 1, Failed: -1}}),
		"a negative tally":  packed(fuzz.Outcome{Counts: corpus.Counts{Coverage: corpus.Tally{"gvn": -1}}}),
		"no header":         packed(fuzz.Outcome{Found: []fuzz.Found{{Notice: report.Notice{Header: header}}}}),
		"a different fault": packed(fuzz.Outcome{Found: []fuzz.Found{{Reduced: header.Format()}}}),
	} {
		if _, err := readOutcome(message); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
	if o := must(readOutcome(packed(fuzz.Outcome{Kept: []corpus.Input{{Program: corpus.Program{IR: "no IR"}}}}))); len(o.Kept) > 0 {
		t.Errorf("kept: %+v", o.Kept)
	}
}

func TestJobsAreVetted(t *testing.T) {
	parents := []fuzz.Parent{{Program: corpus.Program{IR: `module asm ".incbin \22file\22"`}}, {Mutants: 3}}
	if job := must(readJob(packed(fuzz.Job{Programs: 12, Parents: parents}))); len(job.Parents) != 1 || job.Parents[0].Mutants != 3 {
		t.Errorf("%+v", job.Parents)
	}
	for _, job := range []fuzz.Job{{Programs: -1}, {Programs: 1 << 40}, {Programs: 1, Parents: []fuzz.Parent{{Mutants: 1 << 40}}}} {
		if _, err := readJob(packed(job)); err == nil {
			t.Errorf("%+v is accepted", job)
		}
	}
}

func TestALargeOutcomeKeepsItsReducedFinding(t *testing.T) {
	const room = 10_000
	found := fuzz.Found{Reduced: []byte("small"), Original: make([]byte, 2*room)}
	_, _ = rand.Read(found.Original)
	message := must(pack(fuzz.Outcome{Found: []fuzz.Found{found}}, room, shortenOutcome))
	if o := must(unpack[fuzz.Outcome](message)); len(message) > room || len(o.Found) != 1 || string(o.Found[0].Reduced) != "small" {
		t.Errorf("%d bytes: %+v", len(message), o)
	}
}

// No socket is opened here: the options are only worked out.
func TestOtherMachinesNeedCredentialsAndTLS(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret")
	must(0, os.WriteFile(secret, []byte(rand.Text()), 0o600))
	open, withSecret := Access{Fleet: "test"}, Access{Fleet: "test", SecretFile: secret}
	for _, address := range []string{"4222", ":4222"} {
		if host := must(open.serverOptions(address)).Host; host != "127.0.0.1" {
			t.Errorf("%s is served on %s", address, host)
		}
	}
	for _, access := range []Access{open, withSecret, {Fleet: "test", TLSCert: "cert", TLSKey: "key"}} {
		for _, address := range []string{"0.0.0.0:4222", "[::]:4222", "localhost.invalid:4222"} {
			if _, err := access.serverOptions(address); err == nil || !strings.Contains(err.Error(), "other than loopback") {
				t.Errorf("%s with %+v: %v", address, access, err)
			}
		}
	}
	for _, url := range []string{"nats://hunt.invalid", "hunt.invalid:4222", "localhost,tls://hunt.invalid"} {
		open.NATS, withSecret.NATS = url, url
		if _, err := open.clientOptions(); err == nil {
			t.Errorf("%s needs no credentials", url)
		}
		var options nats.Options
		for _, option := range must(withSecret.clientOptions()) {
			must(0, option(&options))
		}
		if !options.Secure {
			t.Errorf("%s needs no TLS", url)
		}
	}
}
