package child

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Pipe is one end of a pipe that never holds more than one short message.
//
// It is used without telling Go's scheduler. The other process works in this goroutine's stead, so there is
// no core to give away; and once the scheduler has handed one over, it watches closely for a millisecond.
// Together that costs more than most exchanges.
type Pipe struct {
	file *os.File
	fd   int
}

// PipeOf takes over a file.
func PipeOf(file *os.File) Pipe { return Pipe{file, int(file.Fd())} }

// Send writes a message.
func (p Pipe) Send(message []byte) error {
	_, err := rawWrite(p.fd, message)
	return err
}

// Receive waits for a message, and gives its length, which is zero once the other end is closed.
func (p Pipe) Receive(buffer []byte) (int, error) {
	const idleAfter = 100 * time.Millisecond // then the scheduler is told, so that the whole process sleeps
	if readable(p.fd, idleAfter) {
		return p.take(buffer)
	}
	return unix.Read(p.fd, buffer)
}

// take reads a message that is already there.
func (p Pipe) take(buffer []byte) (int, error) { return rawRead(p.fd, buffer) }
