package emu

import (
	"strconv"
	"time"
)

// Executor is an emulator in another process. Like a Guest, it serves one goroutine at a time.
// Its errors are failures of the emulator itself, such as not being installed.
type Executor interface {
	// Name is Unicorn or Qemu.
	Name() string
	// Memory is the machine's address space, valid until Close. It outlives the emulator's process.
	Memory(*Machine) (Memory, error)
	// Play does what Memory.Play does, with this emulator's CPU. A run of the guest that takes
	// more CPU time than the limit is a hang. After any end but Paused, the CPU is a fresh one.
	Play(m *Machine, limit time.Duration) (Stop, error)
	// Forget drops the machine's CPU and translations, since code that has run is about to be overwritten.
	Forget(*Machine)
	// Close ends the process.
	Close() error
}

// The names of the executors.
const (
	Unicorn = "unicorn"
	Qemu    = "qemu"
)

// End is the way in which a guest stopped.
type End uint8

// The ends.
const (
	Paused    End = iota // from Play alone: the script is over, or the guest left it
	Returned             // with the callee-saved registers intact
	Clobbered            // returned with one of those changed
	Stopped              // by the host, in a call
	Faulted              // an exception of the CPU
	Hung
	Killed  // the emulator died
	Skipped // not run, since the host gave up
)

func (e End) String() string {
	names := [...]string{"paused", "returned", "clobbered", "stopped", "faulted", "hung", "killed", "skipped"}
	if int(e) < len(names) {
		return names[e]
	}
	return "End(" + strconv.Itoa(int(e)) + ")"
}

// Stop is an end, with a sentence on any that is not normal.
type Stop struct {
	End    End
	Detail string
}
