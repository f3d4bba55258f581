package process

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
)

// Role is a job for which this executable starts itself again. It is the child's only argument.
type Role string

// Args is the command that starts a child in the role.
func (r Role) Args() []string { return []string{Self(), string(r)} }

// Play runs serve and exits if this process was started in the role, and else returns at once.
// The child works on one core, so that its CPU time is that of its work and its siblings have the others.
func (r Role) Play(serve func() error) {
	if !slices.Equal(os.Args[1:], []string{string(r)}) {
		return
	}
	runtime.GOMAXPROCS(1)
	takeOwnName()
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// LastWords is the line in which a child in some role says why it died, if there is one.
func LastWords(stderr []byte) string {
	for line := range strings.Lines(string(stderr)) {
		// Go's runtime gives some addresses first.
		if !strings.HasPrefix(line, "runtime: ") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
