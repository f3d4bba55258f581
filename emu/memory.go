package emu

import "debug/elf"

// The address space, which is the same on every machine. It lies low enough for 32-bit absolute
// addresses, and the code is small enough for every direct call.
const (
	megabyte = 1 << 20

	MonitorBase  = 0x2000_0000
	codeBase     = MonitorBase + 1*megabyte
	junkBase     = MonitorBase + 30*megabyte
	offsetsBase  = MonitorBase + 31*megabyte // GOT and TOC
	readOnlyBase = MonitorBase + 32*megabyte
	controlBase  = MonitorBase + 97*megabyte
	dataBase     = MonitorBase + 99*megabyte
	HeapBase     = MonitorBase + 228*megabyte // never touched by this package
	HeapEnd      = MonitorBase + 484*megabyte
	stackBase    = HeapEnd + 1*megabyte
	stackEnd     = stackBase + 64*megabyte
	scriptBase   = stackEnd + 1*megabyte // from here on, out of the guest's sight
	transferBase = scriptBase + 16*megabyte
	memoryEnd    = transferBase + 74*megabyte

	// MemorySize is the length of a Memory. Little of it is ever touched.
	MemorySize = memoryEnd - MonitorBase

	globalPointer = offsetsBase + 0x8000
)

// Span is a range of addresses.
type Span struct{ Address, Size uint64 }

// End is the first address after the span.
func (s Span) End() uint64 { return s.Address + s.Size }

// Holds reports whether all of another span lies within s.
func (s Span) Holds(inner Span) bool {
	return inner.Address >= s.Address && inner.Size <= s.Size && inner.Address-s.Address <= s.Size-inner.Size
}

// Region is a part of the address space that the guest can use.
type Region struct {
	Span
	Access elf.ProgFlag
}

// Protection is the access as mmap and Unicorn spell it, with the bits in the other order.
func (r Region) Protection() uint64 {
	return uint64(r.Access&elf.PF_R>>2 | r.Access&elf.PF_W | r.Access&elf.PF_X<<2)
}

// Regions lists what an executor maps, the monitor first. Nothing else may be accessible.
func Regions() [6]Region { return regions }

var regions = [...]Region{
	region(MonitorBase, codeBase, elf.PF_X),
	region(codeBase, junkBase-megabyte, elf.PF_X),
	region(junkBase, controlBase-megabyte, 0),
	region(controlBase, dataBase-megabyte, elf.PF_W),
	region(dataBase, HeapEnd, elf.PF_W),
	region(stackBase, stackEnd, elf.PF_W),
}

func region(start, end uint64, access elf.ProgFlag) Region {
	return Region{Span{start, end - start}, elf.PF_R | access}
}

// Memory is a guest's whole address space, from MonitorBase on.
type Memory []byte

// At is the bytes of a span that is known to be in range.
func (m Memory) At(s Span) []byte { return m[s.Address-MonitorBase : s.End()-MonitorBase] }

func (m Memory) from(address uint64) []byte { return m[address-MonitorBase:] }

// Accessible is the bytes of a span, if the guest has the given access to all of them.
func (m Memory) Accessible(s Span, access elf.ProgFlag) ([]byte, bool) {
	for _, region := range &regions {
		if region.Holds(s) && region.Access&access == access {
			return m.At(s), true
		}
	}
	return nil, false
}
