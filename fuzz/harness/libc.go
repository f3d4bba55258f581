package harness

import (
	"debug/elf"
	"fmt"

	"misfold/compiler/ir"
	"misfold/emu"
	"misfold/interp/libc"
)

// heap serves malloc. A freed block waits for a request of its own size.
type heap struct {
	next  uint64
	sizes map[uint64]uint64   // of the live blocks
	freed map[uint64][]uint64 // by size
}

// libcHost is a guest's memory and output, as the model of the C library uses them.
type libcHost struct {
	memory emu.Memory
	heap   *heap
	output func(libc.Stream, []byte)
}

func accessible(memory emu.Memory, address, size uint64, access elf.ProgFlag) ([]byte, error) {
	data, ok := memory.Accessible(emu.Span{Address: address, Size: size}, access)
	if !ok && size > 0 {
		return nil, fmt.Errorf("%w: an access to %#x faults", libc.ErrUndefined, address)
	}
	return data, nil
}

func (h libcHost) Read(from libc.Word, n uint64) ([]byte, error) {
	return accessible(h.memory, from.Bits, n, elf.PF_R)
}

func (h libcHost) Write(to libc.Word, data []byte) error {
	place, err := accessible(h.memory, to.Bits, uint64(len(data)), elf.PF_W)
	copy(place, data)
	return err
}

func (h libcHost) Copy(to, from libc.Word, n uint64) error {
	data, err := h.Read(from, n)
	if err != nil {
		return err
	}
	return h.Write(to, data)
}

func (h libcHost) Alloc(size, align uint64, zeroed bool) (libc.Word, error) {
	const gap = 16 // so that no block starts where another ends
	var block uint64
	if waiting := h.heap.freed[size]; len(waiting) > 0 && waiting[len(waiting)-1]%align == 0 {
		block, h.heap.freed[size] = waiting[len(waiting)-1], waiting[:len(waiting)-1]
	} else {
		block = ir.AlignUp(h.heap.next+gap, align)
		if block > emu.HeapEnd || block < h.heap.next || size > emu.HeapEnd-block {
			return libc.Word{}, fmt.Errorf("a heap this large is %w", libc.ErrUnmodelled)
		}
		h.heap.next = block + size
	}
	if h.heap.sizes == nil {
		h.heap.sizes, h.heap.freed = map[uint64]uint64{}, map[uint64][]uint64{}
	}
	h.heap.sizes[block] = size
	if contents := h.memory.At(emu.Span{Address: block, Size: size}); zeroed {
		clear(contents)
	} else {
		fillWithJunk(contents)
	}
	return libc.Word{Bits: block}, nil
}

func (h libcHost) AllocSize(block libc.Word) (uint64, error) {
	size, live := h.heap.sizes[block.Bits]
	if !live {
		return 0, fmt.Errorf("%w: %#x is no live block of the heap", libc.ErrUndefined, block.Bits)
	}
	return size, nil
}

func (h libcHost) Free(block libc.Word) error {
	size, err := h.AllocSize(block)
	if err == nil {
		delete(h.heap.sizes, block.Bits)
		h.heap.freed[size] = append(h.heap.freed[size], block.Bits)
	}
	return err
}

func (h libcHost) Output(to libc.Stream, data []byte) { h.output(to, data) }

const junkByte = 0xa5

func fillWithJunk(memory []byte) {
	for i := range memory {
		memory[i] = junkByte
	}
}
