package harness

import (
	"debug/elf"
	"errors"

	"misfold/emu"
	"misfold/interp"
)

// view is the guest's memory as one trial's recorder sees it. The emulator runs ahead of the host,
// so mostly that is a copy from an earlier moment.
type view struct {
	*batch
	input  *interp.Input
	moment moment
	copied []byte // the job's state, and after a call the top of the stack
	misled bool   // the copy would not do, so the run has to be repeated without foresight

	lastAsked int // among the globals
}

type moment uint8

const (
	duringCall moment = iota // the guest is waiting, and there is no copy
	afterCall
	afterRun // memory outside the copy is constant
)

var errNotCopied = errors.New("the memory is not in the copy")

func (v *view) inCopy(wanted emu.Span) ([]byte, bool) {
	rest := v.copied
	for _, span := range v.state {
		if span.Holds(wanted) {
			return rest[wanted.Address-span.Address:][:wanted.Size], true
		}
		rest = rest[span.Size:]
	}
	if top := emu.StackTop(); v.moment == afterCall && top.Holds(wanted) {
		return rest[wanted.Address-top.Address:][:wanted.Size], true
	}
	return nil, false
}

func (v *view) bytes(address uint64, size int, access elf.ProgFlag) ([]byte, error) {
	span := emu.Span{Address: address, Size: uint64(size)}
	if v.moment == afterCall && access == elf.PF_W {
		v.misled = true
		return nil, errNotCopied
	}
	if v.moment != duringCall {
		if data, ok := v.inCopy(span); ok {
			return data, nil
		}
	}
	if _, mayChange := v.guest.Memory.Accessible(span, elf.PF_W); mayChange && v.moment == afterCall {
		v.misled = true
		return nil, errNotCopied
	}
	return accessible(v.guest.Memory, address, span.Size, access)
}

func (v *view) Read(address, size uint64) ([]byte, error) {
	return v.bytes(address, int(size), elf.PF_R)
}

func (v *view) Write(address uint64, data []byte) error {
	place, err := v.bytes(address, len(data), elf.PF_W)
	copy(place, data)
	return err
}

func (v *view) Address(o *interp.Object) (uint64, bool) {
	if o.Buffer > 0 {
		return bufferAddress(*v.input, o.Buffer), true
	}
	// The recorder mostly asks for one global after the other.
	for range v.globals {
		if v.lastAsked++; v.lastAsked >= len(v.globals) {
			v.lastAsked = 0
		}
		if v.globals[v.lastAsked].name == o.Global && o.Global != "" {
			return v.addresses[v.lastAsked], true
		}
	}
	return 0, false
}
