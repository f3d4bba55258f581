package cli

import (
	"context"
	"errors"
	"time"

	"misfold/fuzz/report"
)

type workerCommand struct {
	Opt  string        `placeholder:"CMD" help:"Run this when the hunt tests an opt; by default the installed one of the hunt's version."`
	LLC  string        `name:"llc" placeholder:"CMD" help:"Likewise for llc."`
	Time time.Duration `placeholder:"8h" help:"Stop after this long."`
	Jobs int           `short:"j" placeholder:"N" help:"Run this many jobs at once; by default one for each core."`
	Access
}

func (*workerCommand) Help() string {
	return `The hunt says what to test. The worker must have the same build of misfold and the same version of LLVM.
It waits while there is no hunt, and stays for the next one until it is interrupted.

Examples:

	misfold worker --nats nats://localhost:4222
	misfold worker --nats tls://hunt.example.org:4222 --secret-file token --tls-ca cert.pem --opt build/bin/opt`
}

func (c *workerCommand) Run(fleet Fleet) (err error) {
	switch {
	case c.NATS == "":
		return errors.New("--nats must name the hunt's server, as in nats://localhost:4222")
	case c.Time < 0:
		return errors.New("--time cannot be negative")
	case fleet.Work == nil:
		return becomeFleet()
	}
	ctx, stop := interruptible()
	defer stop()
	if c.Time > 0 {
		ctx, stop = context.WithTimeout(ctx, c.Time)
		defer stop()
	}
	tools := subjectFlags{Opt: c.Opt, LLC: c.LLC, Jobs: c.Jobs}
	member := Member{Access: c.Access, Choice: tools.choice(), Log: logLine}
	if member.Cores, err = tools.workers(); err != nil {
		return err
	}
	if err := fleet.Work(ctx, member); err != nil {
		return errors.New(report.Plain(err.Error()))
	}
	return nil
}
