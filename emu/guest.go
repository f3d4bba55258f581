package emu

import (
	"fmt"
	"time"

	"misfold/compiler/object"
)

// Guest is one machine in one executor. It holds any number of libraries and one program.
type Guest struct {
	Machine *Machine
	Memory  Memory

	executor Executor
	resident arenas // what the libraries leave free
	nextCode uint64
	plans    []plan // reused
}

// NewGuest starts a machine and tests it. An executor serves one Guest for each machine.
func NewGuest(executor Executor, m *Machine) (*Guest, error) {
	memory, err := executor.Memory(m)
	if err != nil {
		return nil, err
	}
	installMonitor(memory, m)
	g := &Guest{Machine: m, Memory: memory, executor: executor, resident: emptyArenas(), nextCode: codeBase}
	return g, g.selfTest()
}

// selfTest has the monitor compare floats, which some builds of Unicorn get wrong, call the host and return.
func (g *Guest) selfTest() error {
	var verdict selfTestHost
	err := g.Run(&Job{
		Image: &Image{kept: g.Machine.saved}, Entry: selfTestAddress,
		Runs: make([]Run, 1), Limit: 10 * time.Second, Host: &verdict,
	})
	switch {
	case err != nil:
		return err
	case verdict.End != Returned:
		return fmt.Errorf("%s fails its self-test for %s: %s", g.executor.Name(), g.Machine.Name, verdict.Detail)
	case verdict.calls != 1:
		return fmt.Errorf("%s fails its self-test for %s: it compares floats wrongly", g.executor.Name(), g.Machine.Name)
	}
	return nil
}

type selfTestHost struct {
	Stop
	calls int
}

func (h *selfTestHost) Serve(int) bool                     { h.calls++; return h.calls == 1 }
func (h *selfTestHost) Answered(int, []byte)               {}
func (h *selfTestHost) Ended(_ int, s Stop, _ []byte) bool { h.Stop = s; return false }

// Keep links a library, which stays for good. It replaces the program.
func (g *Guest) Keep(files ...*object.File) (*Image, error) {
	g.rewind()
	free := g.resident
	image, err := (&linker{machine: g.Machine, memory: g.Memory, free: &free}).link(files)
	if err == nil {
		g.resident, g.nextCode = free, free.code.next
	}
	return image, err
}

// Load links a program in place of the last one, taking what it lacks from a library, which may be nil.
func (g *Guest) Load(library *Image, files ...*object.File) (*Image, error) {
	// New code goes to new addresses, so that no translation goes stale. Starting afresh
	// now and then also keeps the emulator's memory flat.
	const codeBeforeRewind = 256 << 10
	if g.nextCode-g.resident.code.next > codeBeforeRewind {
		g.rewind()
	}
	free := g.resident
	free.code.next = g.nextCode
	image, err := (&linker{machine: g.Machine, memory: g.Memory, free: &free, library: library}).link(files)
	g.nextCode = free.code.next
	return image, err
}

func (g *Guest) rewind() {
	if g.nextCode != g.resident.code.next {
		g.executor.Forget(g.Machine)
		g.nextCode = g.resident.code.next
	}
}
