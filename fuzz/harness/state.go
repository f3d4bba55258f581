package harness

import (
	"bytes"
	"debug/elf"

	"misfold/compiler/ir"
	"misfold/emu"
	"misfold/interp"
)

const (
	mailboxSpan = iota
	bufferSpan
	firstVariableSpan
)

// bufferAddress leaves a gap on either side of each buffer, by its number from 1, that no store may touch.
func bufferAddress(input interp.Input, number int) uint64 {
	address := uint64(emu.HeapBase + interp.BufferAlign)
	for _, b := range input.Buffers[:number-1] {
		address = ir.AlignUp(address+min(b.Size, largestData), interp.BufferAlign) + interp.BufferAlign
	}
	return address
}

func buffersEnd(input interp.Input) uint64 {
	if len(input.Buffers) == 0 {
		return emu.HeapBase
	}
	return bufferAddress(input, len(input.Buffers)+1)
}

// addVariables gives neighbours one span, which is quicker to copy. It returns the size of the whole state.
func (b *batch) addVariables() (size uint64, _ error) {
	const widestGap = 64
	size, b.places = b.variablesStart(), make([]uint64, 0, len(b.globals))
	for i, g := range b.globals {
		if !g.writable {
			continue
		}
		span, last := emu.Span{Address: b.addresses[i], Size: g.size}, &b.state[len(b.state)-1]
		if _, ok := b.guest.Memory.Accessible(span, elf.PF_W); !ok {
			return 0, emu.Unsupported("variable %s is not where it should be", g.name)
		}
		if gap := span.Address - last.End(); len(b.state) > firstVariableSpan && gap <= widestGap {
			last.Size, size = last.Size+gap+g.size, size+gap
		} else {
			b.state = append(b.state, span)
		}
		b.places, size = append(b.places, size), size+g.size
	}
	return size, nil
}

// variablesStart is where the variables lie in a copy of the state.
func (b *batch) variablesStart() uint64 { return b.state[mailboxSpan].Size + b.state[bufferSpan].Size }

// restore puts the variables back, for the next job on the same linked code.
func (b *batch) restore() {
	initial := b.initial[b.variablesStart():]
	for _, span := range b.state[firstVariableSpan:] {
		initial = initial[copy(b.guest.Memory.At(span), initial):]
	}
}

func (b *batch) resetHeap() { b.heap = heap{next: b.state[bufferSpan].End()} }

// stateFor is what a run on an input starts from.
func (b *batch) stateFor(input interp.Input) []byte {
	state, addressOf := bytes.Clone(b.initial), func(buffer int) uint64 { return bufferAddress(input, buffer) }
	for i, s := range b.entry.args {
		input.Args[i].Relocate(addressOf).Put(s.in(state), b.layout)
	}
	for i, buffer := range input.Buffers {
		copy(state[b.mailboxSize+addressOf(i+1)-emu.HeapBase:], buffer.Bytes(b.layout, addressOf))
	}
	return state
}

func (b *batch) storesBesideBuffers(input interp.Input, state []byte) bool {
	area := state[b.mailboxSize:][:b.state[bufferSpan].Size]
	touched := func(gap []byte) bool { return bytes.Count(gap, []byte{junkByte}) != len(gap) }
	var gapStart uint64
	for i, buffer := range input.Buffers {
		start := bufferAddress(input, i+1) - emu.HeapBase
		if touched(area[gapStart:start]) {
			return true
		}
		gapStart = start + buffer.Size
	}
	return touched(area[gapStart:])
}
