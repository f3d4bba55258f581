// Package sidecar is both ends of the line to misfold-emu, the process in which Unicorn lives.
package sidecar

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"misfold/emu"
	"misfold/emu/internal/child"
)

// Program is the name of the sidecar's executable.
const Program = "misfold-emu"

// VersionFlag makes the sidecar print the name and version of its engine.
const VersionFlag = "--version"

// ErrMissing says that the sidecar is not installed.
var ErrMissing = errors.New(Program + " is neither beside misfold nor on PATH; " +
	"`make build` in misfold's source tree makes it (with libunicorn-dev), and --targets none does without it")

// Find looks for the sidecar.
func Find() (string, error) {
	path, err := Sibling(Program)
	if err != nil {
		return "", ErrMissing
	}
	return path, nil
}

// Sibling looks for a program beside this executable, and then on PATH.
func Sibling(program string) (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), program)); err == nil {
			return path, nil
		}
	}
	return exec.LookPath(program)
}

// Describe names the sidecar that Find gives, and the version of Unicorn in it.
func Describe() string {
	path, err := Find()
	if err != nil {
		return "none found: " + err.Error()
	}
	version, err := exec.Command(path, VersionFlag).Output()
	if err != nil {
		return fmt.Sprintf("%s does not work: %v", path, err)
	}
	return fmt.Sprintf("%s (%s)", bytes.TrimSpace(version), path)
}

// Executor runs every machine in one process, which it starts when needed. Its zero value is ready.
type Executor struct {
	memories child.Memories
	process  *child.Process
	stale    map[*emu.Machine]bool
	reply    [longestReply]byte
}

// Name is emu.Unicorn.
func (*Executor) Name() string { return emu.Unicorn }

// Memory is the machine's address space.
func (e *Executor) Memory(m *emu.Machine) (emu.Memory, error) { return e.memories.Memory(m) }

// Forget drops the machine's engine.
func (e *Executor) Forget(m *emu.Machine) {
	if e.process != nil {
		e.stale[m] = true
	}
}

// Play follows the machine's script in one round trip.
func (e *Executor) Play(m *emu.Machine, limit time.Duration) (emu.Stop, error) {
	memory, err := e.Memory(m)
	if err == nil && e.process == nil {
		err = e.start(memory)
	}
	if err != nil {
		return emu.Stop{}, err
	}
	request := [requestSize]byte{byte(m.Index()), keepEngine}
	if e.stale[m] {
		request[1], e.stale[m] = freshEngine, false
	}
	reply, err := e.process.Exchange(request[:], e.reply[:], limit, memory)
	switch {
	case err != nil:
		e.process = nil
		return child.StopFor(err), nil
	case reply[0] == failure:
		return emu.Stop{}, fmt.Errorf("%s: %s", Program, reply[1:])
	}
	return emu.Stop{End: emu.End(reply[0]), Detail: string(reply[1:])}, nil
}

func (e *Executor) start(memory emu.Memory) error {
	path, err := Find()
	if err != nil {
		return err
	}
	command := exec.Command(path, serveFlag)
	// With a processor to spare and no signals to preempt it, Go's scheduler leaves the one in Unicorn alone.
	command.Env = append(os.Environ(), "GOMAXPROCS=2", "GODEBUG=asyncpreemptoff=1", "GOTRACEBACK=none")
	process, err := child.Start(command, &e.memories)
	if err != nil {
		return fmt.Errorf("starting %s: %w", path, err)
	}
	hello, err := process.Exchange(nil, e.reply[:], 10*time.Second, memory)
	if err != nil {
		return fmt.Errorf("starting %s: %w", path, err)
	}
	if string(hello) != greeting() {
		process.Kill()
		return fmt.Errorf("%s is from another version of misfold; build both again", path)
	}
	e.process, e.stale = process, map[*emu.Machine]bool{}
	return nil
}

// Close ends the process.
func (e *Executor) Close() error {
	if e.process != nil {
		e.process.Kill()
		e.process = nil
	}
	return e.memories.Close()
}
