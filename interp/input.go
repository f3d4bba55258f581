package interp

import (
	"slices"

	"misfold/compiler/ir"
)

// Input is all that a run takes from outside. It points into no module, so the same Input serves
// a function, its optimised form and its compiled form. [Input.String] and [ParseInput] give it a text form.
type Input struct {
	Args    []Value  // a variadic function may get more than it names
	Buffers []Buffer // at most MaxBuffers; see [Pointer]
	Seed    uint64   // decides what functions without a body answer and write
	Conduct Conduct
}

// Conduct is what functions without a body do besides answering, as far as their attributes allow.
type Conduct uint8

// The kinds of conduct.
const (
	Writes  Conduct = 1 << iota // write through their arguments and to visible variables
	Poisons                     // answer poison at times
	Exits                       // one of the first calls never returns
	Unwinds                     // one of the first calls throws
)

const (
	// MaxBuffers bounds len(Input.Buffers).
	MaxBuffers = 32
	// BufferAlign is the alignment of a buffer that has no Address.
	BufferAlign = 64
)

// Buffer is memory that exists before the run.
type Buffer struct {
	Size uint64
	Data []byte // repeated to fill the buffer; none means zeros

	// Each of these masks is repeated too. Slots has a bit for each pointer-sized slot,
	// and those that are set hold a pointer to the start of buffer Link. The others have a bit for each byte.
	Slots         uint64
	Link          int
	Poison, Undef uint64

	Address  uint64 // zero leaves it open, and a source run then knows only its alignment
	ReadOnly bool

	// Global, if set, makes this the variable of that name, which keeps its own size and address.
	// It keeps its initialiser too unless Overrides is set.
	Global    string
	Overrides bool
}

// IsPlain reports whether compiled code can be given the input: it has no poison or undef, fixes
// no address, leaves the globals alone, and its callees only answer and write.
func (in Input) IsPlain() bool {
	special := func(b Buffer) bool { return b.Poison|b.Undef|b.Address != 0 || b.Global != "" || b.ReadOnly }
	return in.Conduct&^Writes == 0 && !slices.ContainsFunc(in.Buffers, special) &&
		!slices.ContainsFunc(in.Args, func(v Value) bool { return !v.IsConcrete() })
}

// HasUndef reports whether an argument or a buffer holds undef.
func (in Input) HasUndef() bool {
	return slices.ContainsFunc(in.Args, func(v Value) bool { return v.Has(Undef) }) ||
		slices.ContainsFunc(in.Buffers, func(b Buffer) bool { return b.Undef != 0 })
}

// Clone copies the input deeply.
func (in Input) Clone() Input {
	in.Args, in.Buffers = slices.Clone(in.Args), slices.Clone(in.Buffers)
	n := 0
	for _, arg := range in.Args {
		n += len(arg.Words)
	}
	words := make([]Word, 0, n)
	for i, arg := range in.Args {
		words = append(words, arg.Words...)
		in.Args[i].Words = slices.Clip(words[len(words)-len(arg.Words):])
	}
	for i, b := range in.Buffers {
		in.Buffers[i].Data = slices.Clone(b.Data)
	}
	return in
}

// Bytes is the content of a plain buffer, given the addresses of the input's buffers.
func (b Buffer) Bytes(layout *ir.Layout, addressOf func(buffer int) uint64) []byte {
	var link Word
	if b.Slots != 0 {
		link.Bits = addressOf(b.Link)
	}
	return b.contents(&memory{layout: layout, exact: true}, b.Size, link).data
}

func (b Buffer) contents(m *memory, size uint64, link Word) contents {
	c := newContents(size)
	if len(b.Data) > 0 {
		repeat(c.data, b.Data...)
	}
	width := m.width(ir.Ptr)
	for i, step := uint64(0), uint64(width+7)/8; b.Slots != 0 && (i+1)*step <= size; i++ {
		if b.Slots>>(i%64)&1 != 0 {
			m.encodeLane([]Word{link}, width, &c, i*step)
		}
	}
	for i := uint64(0); b.Poison|b.Undef != 0 && i < size; i++ {
		if b.Poison>>(i%64)&1 != 0 {
			c.mark(i, 1, Poison)
		} else if b.Undef>>(i%64)&1 != 0 {
			c.mark(i, 1, Undef)
		}
	}
	return c
}
