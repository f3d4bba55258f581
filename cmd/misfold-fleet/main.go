// Command misfold-fleet is misfold with NATS linked in, which would slow the start of every other command.
// misfold hands a command over to it when that needs a fleet.
package main

import (
	"cmp"
	"context"
	"os"

	"misfold/cmd/internal/cli"
	"misfold/fuzz"
	"misfold/fuzz/cluster"
	"misfold/fuzz/crew"
)

func main() { os.Exit(cli.MisfoldWith(cli.Fleet{Coordinate: coordinate, Work: work}, os.Args[1:])) }

func coordinate(ctx context.Context, m cli.Member, serve string, hunt fuzz.Options) (fuzz.Crew, error) {
	terms, err := hunt.Subject.Terms(ctx)
	c := cluster.Coordinator{Access: cluster.Access(m.Access), Serve: serve, Dir: hunt.Store.Dir,
		Terms: terms, Local: crew.New(m.Choice, m.Cores), Log: m.Log}
	return c, cmp.Or(err, c.Validate())
}

func work(ctx context.Context, m cli.Member) error {
	return cluster.Worker{Access: cluster.Access(m.Access), Opt: m.Choice.Opt, LLC: m.Choice.LLC, Cores: m.Cores, Log: m.Log}.Run(ctx)
}
