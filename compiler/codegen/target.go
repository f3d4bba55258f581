package codegen

import (
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/object"
)

// Target is an instruction set with its calling convention. It does not change once in use.
type Target struct {
	Name   string
	Triple string
	Layout *ir.Layout
	Stage  *door.Stage // its own rewrites and plants; named as the target, or as the family that shares it
	Arch   object.Arch

	Machine    mir.Machine
	Rules      legalize.Rules
	Convention Convention
	Stack      Stack
	Encoding   Encoding

	// Prepare, if not nil, rewrites a function before it is legalised.
	Prepare func(*ir.Func, *door.Door)

	// Select emits the code for one instruction of legal IR, and returns the register of its result.
	// It hands all that is not particular to the target to [Selector.Common].
	Select func(*Selector, *ir.Value) mir.Reg

	// Addressable reports whether a load or store of size bytes takes an address at no extra cost.
	// Only whether its registers are None counts. A base register alone is always addressable.
	Addressable func(a mir.Address, size uint8) bool

	// ExtendsIndex says that an address which takes an index also takes one with an Extension.
	ExtendsIndex bool

	// Recipe, if not nil, may give an instruction that computes a float or vector constant, in place of a load.
	Recipe func(c *ir.Value) (mir.Inst, bool)

	// Avoids, if not nil, gives the registers that a function must not be allocated.
	Avoids func(*ir.Func) mir.RegSet

	// Zero is a register that always reads as zero, or None.
	Zero mir.Reg

	// ThreadLocal, if not zero, is the operation that puts in Dst this thread's address of the symbol of Addr.
	ThreadLocal mir.Op

	// UsesGOT says that the address of a symbol that another object may define is loaded from the GOT.
	UsesGOT bool
}

// Encoding turns allocated instructions into bytes.
type Encoding struct {
	// Inst encodes any operation but mir.Jump. A branch ends by calling [Emitter.Branch].
	Inst func(*Emitter, *mir.Inst)

	// Jump encodes a jump in one of its forms. The distance is from the first byte of the form.
	Jump func(e *Emitter, j Jump, form int, distance int64)

	// Conditional and Unconditional list the forms of a jump, shortest first.
	Conditional, Unconditional []JumpForm

	// IsTransfer, if not nil, reports whether code starts with a jump or a call, which
	// must not come just after a conditional jump. Padding of four bytes then parts the two.
	IsTransfer func(code []byte) bool

	// Pad emits so many bytes of instructions that do nothing.
	Pad func(e *Emitter, bytes int)

	// Disassemble spells the first instruction of code, and gives its length.
	Disassemble func(code []byte, pc uint64) (text string, size int)

	FuncAlign, LoopAlign int

	// The relocations for data: an address as wide as a pointer, and one in 32 bits, less the place.
	Pointer, Relative32 uint32
}

// JumpForm is one way to encode a jump. It covers distances from -Reach up to, but not including, Reach.
type JumpForm struct {
	Size  int
	Reach int64
}
