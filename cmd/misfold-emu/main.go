//go:build cgo

// Misfold-emu runs machine code for misfold in Unicorn. It is a process of its own because
// Unicorn aborts on some code, needs cgo, and is under the GPL.
package main

import (
	"fmt"
	"os"

	"misfold/emu/sidecar"
	"misfold/emu/unicorn"
)

func main() {
	if len(os.Args) == 2 && os.Args[1] == sidecar.VersionFlag {
		fmt.Println(unicorn.Version())
	} else if err := sidecar.Serve(os.Args[1:], unicorn.Open); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", sidecar.Program, err)
		os.Exit(2)
	}
}
