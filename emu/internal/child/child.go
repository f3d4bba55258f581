// Package child runs an emulator's process: it shares memory with it, exchanges short messages,
// and watches its CPU time.
package child

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"misfold/emu"
)

// The descriptors that the child inherits. Emulators write to the standard ones themselves.
const (
	MemoryFD = 3 + iota
	RequestFD
	ReplyFD
	FirstFreeFD // where the command's own ExtraFiles start
)

// Process is a running emulator.
type Process struct {
	command           *exec.Cmd
	requests, replies Pipe
	complaint         firstLine
}

// Start starts a command that dies with this process.
func Start(command *exec.Cmd, memory *Memories) (*Process, error) {
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, theirRequests.Close(), requests.Close())
	}
	p := &Process{command: command, requests: PipeOf(requests), replies: PipeOf(replies)}
	command.ExtraFiles = append([]*os.File{memory.file, theirRequests, theirReplies}, command.ExtraFiles...)
	command.Stderr = &p.complaint
	err = errors.Join(startTied(command), theirRequests.Close(), theirReplies.Close())
	if err != nil {
		return nil, errors.Join(err, requests.Close(), replies.Close())
	}
	return p, nil
}

var errHung = errors.New("the code does not finish within its CPU time")

// StopFor is the end of the run during which an exchange failed.
func StopFor(err error) emu.Stop {
	if errors.Is(err, errHung) {
		return emu.Stop{End: emu.Hung, Detail: err.Error()}
	}
	return emu.Stop{End: emu.Killed, Detail: err.Error()}
}

// Exchange sends a request, if it is not empty, and reads the reply into a buffer. Both are short enough
// to pass through a pipe in one piece. The limit on CPU time starts anew whenever the script's cursor moves.
// After an error the process is dead.
func (p *Process) Exchange(request, buffer []byte, limit time.Duration, memory emu.Memory) ([]byte, error) {
	if len(request) > 0 {
		// If this fails the child is dead, which reading finds out.
		_ = p.requests.Send(request)
	}
	if err := p.await(limit, memory); err != nil {
		p.Kill()
		return nil, err
	}
	n, err := p.replies.take(buffer)
	if err != nil || n == 0 {
		p.reap()
		return nil, fmt.Errorf("the emulator died (%v)%s", p.command.ProcessState, p.complaint.quoted())
	}
	return buffer[:n], nil
}

// await looks at the clock only once the child is slow, so that the usual exchange pays nothing for it.
func (p *Process) await(limit time.Duration, memory emu.Memory) error {
	const (
		patience = 10 * time.Millisecond
		// Wild code can block qemu in a system call. That is never taken for a hang, as it could be the machine's load.
		longestSleep = time.Minute
	)
	cursor := -1
	var since, used, asleep time.Duration
	for !readable(p.replies.fd, patience) {
		if now := cpuTime(p.command.Process.Pid); now != used {
			used, asleep = now, 0
		} else if asleep += patience; asleep > longestSleep {
			return errors.New("the emulator stopped running")
		}
		if now := memory.Cursor(); now != cursor {
			cursor, since = now, used
		} else if used-since > limit {
			return errHung
		}
	}
	return nil
}

// Signal is what ended a dead process, or zero.
func (p *Process) Signal() syscall.Signal {
	if status, ok := p.command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return status.Signal()
	}
	return 0
}

// Kill ends a live process.
func (p *Process) Kill() {
	_ = p.command.Process.Kill() // it may have died by itself just now
	p.reap()
}

func (p *Process) reap() {
	// The status is in ProcessState, and closing a pipe loses nothing.
	_ = errors.Join(p.requests.file.Close(), p.command.Wait(), p.replies.file.Close())
}

// firstLine keeps the start of what is written to it.
type firstLine struct{ text []byte }

func (f *firstLine) Write(data []byte) (int, error) {
	const longest = 200
	f.text = append(f.text, data[:min(len(data), longest-len(f.text))]...)
	return len(data), nil
}

func (f *firstLine) quoted() string {
	if line, _, _ := strings.Cut(strings.TrimSpace(string(f.text)), "\n"); line != "" {
		return ": " + line
	}
	return ""
}
