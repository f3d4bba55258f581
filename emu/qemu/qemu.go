// Package qemu runs guests in qemu-user, one process for each machine. The program that qemu starts is
// just the monitor with a table of system calls, which map the shared memory and then wait on a pipe.
package qemu

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"misfold/emu"
	"misfold/emu/internal/child"
)

// Find gives the path of the qemu-user program for a machine, or an emu.UnsupportedError.
func Find(m *emu.Machine) (string, error) {
	name := "qemu-" + systemOf(m).program
	for _, candidate := range []string{name, name + "-static"} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", emu.Unsupported("%s is not installed (apt install qemu-user)", name)
}

// Executor starts its processes when they are needed. Its zero value is ready.
type Executor struct {
	memories  child.Memories
	processes map[*emu.Machine]*child.Process
}

// Name is emu.Qemu.
func (*Executor) Name() string { return emu.Qemu }

// Memory is the machine's address space.
func (e *Executor) Memory(m *emu.Machine) (emu.Memory, error) { return e.memories.Memory(m) }

// Forget ends the machine's process.
func (e *Executor) Forget(m *emu.Machine) {
	if process := e.processes[m]; process != nil {
		process.Kill()
		delete(e.processes, m)
	}
}

// Play follows the machine's script here, with a round trip for each stop of the guest.
func (e *Executor) Play(m *emu.Machine, limit time.Duration) (emu.Stop, error) {
	memory, err := e.Memory(m)
	if err == nil && e.processes[m] == nil {
		err = e.start(m, memory)
	}
	if err != nil {
		return emu.Stop{}, err
	}
	process := e.processes[m]
	var token [1]byte
	return memory.Play(func() emu.Stop {
		_, err := process.Exchange(token[:], token[:], limit, memory)
		if err == nil {
			return emu.Stop{}
		}
		delete(e.processes, m)
		if isFault(process.Signal()) {
			return emu.Stop{End: emu.Faulted, Detail: "the code raises " + unix.SignalName(process.Signal())}
		}
		return child.StopFor(err)
	}), nil
}

func isFault(signal syscall.Signal) bool {
	switch signal {
	case syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGILL, syscall.SIGFPE, syscall.SIGTRAP:
		return true
	}
	return false
}

func (e *Executor) start(m *emu.Machine, memory emu.Memory) (err error) {
	path, err := Find(m)
	if err != nil {
		return err
	}
	program, err := child.AnonymousFile()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, program.Close()) }()
	if _, err := program.Write(driver(m)); err != nil {
		return err
	}
	command := exec.Command(path, "-cpu", systemOf(m).cpu, fmt.Sprintf("/proc/self/fd/%d", child.FirstFreeFD))
	command.ExtraFiles = []*os.File{program}
	command.Env = []string{} // qemu takes options from its environment
	process, err := child.Start(command, &e.memories)
	if err == nil {
		_, err = process.Exchange(nil, make([]byte, 1), 10*time.Second, memory)
	}
	if err != nil {
		return emu.Unsupported("starting %s: %v", path, err)
	}
	if e.processes == nil {
		e.processes = map[*emu.Machine]*child.Process{}
	}
	e.processes[m] = process
	return nil
}

// Close ends all the processes.
func (e *Executor) Close() error {
	for m := range e.processes {
		e.Forget(m)
	}
	return e.memories.Close()
}
