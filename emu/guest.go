package emu

import (
	"fmt"
	"time"

	"misfold/compiler/object"
)

// Guest is one machine in one executor. It holds any number of libraries, and the programs since the last Unload.
type Guest struct {
	Machine *Machine
	Memory  Memory

	executor Executor
	resident arenas // what the libraries leave free
	free     arenas // what the programs leave of that
	plans    []plan // reused
}

// NewGuest starts a machine and tests it. An executor serves one Guest for each machine.
func NewGuest(executor Executor, m *Machine) (*Guest, error) {
	memory, err := executor.Memory(m)
	if err != nil {
		return nil, err
	}
	installMonitor(memory, m)
	g := &Guest{Machine: m, Memory: memory, executor: executor, resident: emptyArenas(), free: emptyArenas()}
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

// Keep links a library, which stays for good. It unloads the programs.
func (g *Guest) Keep(files ...*object.File) (*Image, error) {
	g.rewind()
	image, err := g.Load(nil, files...)
	if err == nil {
		g.resident = g.free
	}
	return image, err
}

// Load links a program beside the others, taking what it lacks from a library, which may be nil.
func (g *Guest) Load(library *Image, files ...*object.File) (*Image, error) {
	return (&linker{machine: g.Machine, memory: g.Memory, free: &g.free, library: library}).link(files)
}

// codeBeforeRewind is how much code goes to new addresses, where no translation can be stale, before
// the emulator starts afresh. That also keeps its memory flat.
const codeBeforeRewind = 256 << 10

// IsCrowded reports whether the programs take so much room that another might lack it.
func (g *Guest) IsCrowded() bool {
	const mostOffsets, mostData = 4 << 10, megabyte // some code reaches its offsets with 16 bits
	free, resident := &g.free, &g.resident
	return free.code.next-resident.code.next > codeBeforeRewind || free.offsets.next-resident.offsets.next > mostOffsets ||
		free.readOnly.next-resident.readOnly.next > mostData || free.data.next-resident.data.next > mostData
}

// Unload drops the programs.
func (g *Guest) Unload() {
	if g.free.code.next-g.resident.code.next > codeBeforeRewind {
		g.rewind()
	}
	code := g.free.code
	g.free = g.resident
	g.free.code = code
}

func (g *Guest) rewind() {
	if g.free.code != g.resident.code {
		g.executor.Forget(g.Machine)
	}
	g.free = g.resident
}
