// Command reduce is `misfold reduce` under a name of its own, to stand in for llvm-reduce.
package main

import (
	"os"

	"misfold/cmd/internal/cli"
)

func main() { os.Exit(cli.Reduce(os.Args[1:])) }
