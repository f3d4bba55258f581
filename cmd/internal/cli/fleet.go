package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"misfold/emu/sidecar"
	"misfold/fuzz"
	"misfold/fuzz/builtin"
	"misfold/fuzz/crew"
	"misfold/fuzz/report"
	"misfold/fuzz/subject"
)

// Fleet is the work that needs NATS. Only misfold-fleet has it; in misfold it is empty.
type Fleet struct {
	Coordinate func(ctx context.Context, m Member, serve string, hunt fuzz.Options) (fuzz.Crew, error)
	Work       func(context.Context, Member) error
}

// Member is this machine in a fleet.
type Member struct {
	Access Access
	Choice subject.Choice
	Cores  int
	Log    func(string)
}

// Access is the flags that say how to reach a fleet. It converts to cluster.Access.
type Access struct {
	NATS       string `name:"nats" placeholder:"URL" help:"Meet the fleet at this NATS server. One on another machine needs TLS and credentials."`
	Fleet      string `default:"default" placeholder:"NAME" help:"Tells the hunts on one server apart."`
	SecretFile string `placeholder:"FILE" help:"Read the server's token, or the password of --user, from this file."`
	User       string `placeholder:"NAME" help:"Log in as this user."`
	Creds      string `placeholder:"FILE" help:"Log in with this NATS credentials file."`
	TLSCert    string `name:"tls-cert" placeholder:"FILE" help:"The certificate of the server that --serve starts, or else of this client."`
	TLSKey     string `name:"tls-key" placeholder:"FILE" help:"Its private key."`
	TLSCA      string `name:"tls-ca" placeholder:"FILE" help:"Trust this certificate, in place of the system's."`
}

// fleetFlags make a hunt the coordinator of a fleet.
type fleetFlags struct {
	Serve      string `placeholder:"ADDR" help:"Start a NATS server for workers to join. A bare port is on loopback; any other address needs TLS and a secret."`
	RemoteOnly bool   `help:"Leave all the work to the workers that join."`
	Access
}

// crew is the hunt's workers: processes on this machine, and those of a fleet if the flags ask for one.
func (f fleetFlags) crew(ctx context.Context, fleet Fleet, choice subject.Choice, hunt fuzz.Options, log func(string)) (fuzz.Crew, error) {
	switch {
	case f.Serve != "" && f.NATS != "":
		return nil, errors.New("--serve starts a server and --nats uses an existing one: give one of them")
	case f == fleetFlags{Access: Access{Fleet: defaultFleet}}:
		return crew.New(choice, hunt.Workers), nil
	case f.Serve == "" && f.NATS == "":
		return nil, errors.New("the flags for a fleet need --serve or --nats")
	case fleet.Coordinate == nil:
		return nil, becomeFleet()
	}
	member := Member{f.Access, choice, hunt.Workers, log}
	if f.RemoteOnly {
		member.Cores = 0
	}
	return fleet.Coordinate(ctx, member, f.Serve, hunt)
}

const defaultFleet = "default"

// logLine prints news of a fleet, which may quote other machines.
func logLine(text string) { fmt.Fprintln(os.Stderr, report.Plain(text)) }

// becomeFleet has misfold-fleet take the place of this process, and returns only if it cannot.
func becomeFleet() error {
	const program = "misfold-fleet"
	path, err := sidecar.Sibling(program)
	if err != nil {
		return fmt.Errorf("a fleet needs %s, which is neither beside misfold nor on PATH; `make build` builds both", program)
	}
	// It has a compiler of its own, which must be the one that the user means to test.
	if version, _ := exec.Command(path, "--version").Output(); !bytes.HasPrefix(version, []byte("misfold "+builtin.Version()+" ")) {
		return fmt.Errorf("%s is from another version of misfold; build both again", path)
	}
	return syscall.Exec(path, append([]string{path}, os.Args[1:]...), os.Environ())
}
