package cli

import "os"

// collectSeldom trades some memory for time. Every command makes short-lived garbage fast while it keeps
// little, so by default the collector would take a third of the CPU.
func collectSeldom() {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 96<<20)
	}
}

// ballast counts as live heap, and so puts off collections, but it is never touched and takes no memory.
var ballast []byte //nolint:unused // it only has to exist
