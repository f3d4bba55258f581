// Command misfold hunts miscompiles, in its own compiler or in any opt and llc.
package main

import (
	"os"

	"misfold/cmd/internal/cli"
)

func main() { os.Exit(cli.Misfold(os.Args[1:])) }
