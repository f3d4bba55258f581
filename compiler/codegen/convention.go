package codegen

import (
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/door"
	"misfold/compiler/ir"
)

// Convention says how functions call each other.
type Convention struct {
	// Arguments and Results add one location for each part. Results are always in registers.
	Arguments, Results func(a *Assignment, parts []legalize.Part)

	// Callee holds the address for an indirect call. Calls destroy it, and it carries no argument.
	Callee mir.Reg

	// ReturnsPointer, if not None, is where a function returns its sret parameter.
	ReturnsPointer mir.Reg

	VarArgs VarArgs

	// Call, if not nil, emits a mir.Call or mir.TailCall, with whatever else the convention asks for.
	// The arguments are in place, so it may write physical registers only.
	Call func(s *Selector, call mir.Inst, site *CallSite)

	// Return, if not nil, does the same for a mir.Ret.
	Return func(s *Selector, ret mir.Inst, site *CallSite)

	// Put and Take move a word to and from a [Location.Outside]. Words are put in their order.
	Put  func(s *Selector, outside uint8, word mir.Reg)
	Take func(s *Selector, outside uint8) mir.Reg

	// TailCalls, if not nil, reports whether a jump can replace a call. An indirect one has no callee.
	TailCalls func(callee *ir.Global) bool
}

// CallSite describes a call to [Convention.Call], or the function itself to [Convention.Return].
type CallSite struct {
	Callee             *ir.Global // nil if the call is indirect, or to a helper
	Signature          *legalize.Signature
	Arguments, Results *Assignment
}

// Assignment is where the parts of a signature go.
type Assignment struct {
	Variadic bool // the signature is
	Callee   bool // these are, or in a tail call replace, the parameters of the function being compiled
	Door     *door.Door

	Locations    []Location
	Ints, Floats int   // how many registers of each kind are used up
	Stack        int64 // how many bytes are, counted from the stack pointer at the call
	StackAlign   int64 // the most that any of them asks for
}

// Location is where one part goes: in Reg, or else at Offset on the stack.
// A part with byval that is passed Directly stands for the bytes that it points at.
type Location struct {
	Reg    mir.Reg
	Offset int64
	How    Passing
	Within int64 // unless Directly: where the part lies in the memory that it shares with its neighbours

	// Outside, if not zero, stands for Reg. It is the target's name for a word of a register that is never allocated.
	Outside uint8

	// Misaligned says that Offset is less aligned than a byval part must be, so that the callee makes a copy.
	Misaligned bool

	// Words are integer registers that carry what lies, or would lie, in the word that holds Offset and those after it.
	// The caller writes that memory too, and a callee that finds no Reg writes the words back there.
	// For the callee alone Offset may be negative, which is then part of its own frame.
	Words []mir.Reg

	// Overlap is how many bytes the last of Words repeats from the word before it.
	Overlap int64
}

// word is the offset that belongs to one of Words.
func (l *Location) word(i int, size uint8) int64 {
	offset := l.Offset&-int64(size) + int64(i)*int64(size)
	if i == len(l.Words)-1 {
		return offset - l.Overlap
	}
	return offset
}

// Passing is a way to pass a part.
type Passing uint8

// The ways. Where parts share memory, the one whose Within is zero comes first, and has the Reg or Offset.
const (
	Directly  Passing = iota
	ByAddress         // in memory that the caller sets aside; the location holds its address
)

// Carriers are the Words for some bytes, where regs stand for the words from offset zero on. They are never nil.
func Carriers(regs []mir.Reg, word, offset, size int64) []mir.Reg {
	all := int64(len(regs))
	return regs[min(offset/word, all):min(alignUp(offset+size, word)/word, all)]
}

// Add appends a location.
func (a *Assignment) Add(l Location) { a.Locations = append(a.Locations, l) }

// NextInt uses up the next of the integer registers, or gives None.
func (a *Assignment) NextInt(regs []mir.Reg) mir.Reg { return next(regs, &a.Ints) }

// NextFloat uses up the next of the float registers, or gives None.
func (a *Assignment) NextFloat(regs []mir.Reg) mir.Reg { return next(regs, &a.Floats) }

func next(regs []mir.Reg, used *int) mir.Reg {
	if *used >= len(regs) {
		return mir.None
	}
	*used++
	return regs[*used-1]
}

// Reserve uses up some of the stack, and returns its offset.
func (a *Assignment) Reserve(size, align int64) int64 {
	offset := alignUp(a.Stack, align)
	a.Stack, a.StackAlign = offset+size, max(a.StackAlign, align)
	return offset
}

// RegisterOrStack is the location r or, if that is None, the next piece of the stack.
func (a *Assignment) RegisterOrStack(r mir.Reg, size, align int64) Location {
	if r != mir.None {
		return Location{Reg: r}
	}
	return Location{Offset: a.Reserve(size, align)}
}

// InStackWords is the location of a byval part that takes whole 8-byte words of the stack, and at least one.
func (a *Assignment) InStackWords(size, align int64) Location {
	return Location{Offset: a.Reserve(max(alignUp(size, 8), 8), max(align, 8))}
}

func alignUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

// ByVal gives the size and alignment of the memory that a byval part points at. For others the alignment is zero.
func ByVal(p *legalize.Part, layout *ir.Layout) (size, align int64) {
	byval := p.Attrs.Get(ir.ByVal)
	if byval == nil {
		return 0, 0
	}
	size, align = int64(min(layout.Size(byval.Type), maxFrame)), int64(layout.Align(byval.Type))
	if stated := p.Attrs.Get(ir.AlignAttr); stated != nil {
		align = int64(stated.Int)
	}
	return size, align
}
