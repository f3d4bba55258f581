package cli

import (
	"bufio"
	"os"
	"sync"
)

// programOutput buffers what a running program writes, except to a terminal. Ctrl-C may flush it at any time.
type programOutput struct {
	mu       sync.Mutex
	buffer   *bufio.Writer
	terminal bool
}

func newProgramOutput(f *os.File) *programOutput {
	return &programOutput{buffer: bufio.NewWriter(f), terminal: isTerminal(f)}
}

func (o *programOutput) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, err := o.buffer.Write(data)
	if o.terminal {
		err = o.buffer.Flush()
	}
	return n, err
}

func (o *programOutput) Flush() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Flush()
}

// promptly passes each write on at once, as C does with standard error.
type promptly struct{ output *programOutput }

func (p promptly) Write(data []byte) (int, error) {
	n, _ := p.output.Write(data)
	return n, p.output.Flush()
}
