// Package mir is machine code before it is encoded: one instruction struct for all targets.
//
// Until registers are allocated a function is in SSA form. A virtual register is written
// once, by an instruction or as a parameter of a block, or it is a constant: written
// nowhere, and computed from its recipe wherever the allocator sees fit. A physical register
// holds a value only from one instruction to another close by in the same block.
//
// No condition flag lives from one instruction to the next. A compare and the branch or
// select that it decides are one instruction, which the encoder spells as several.
package mir

// Op is an operation: one of those below, which every target encodes, or one from a target's table.
type Op uint16

// The operations that shared code emits. Size is in bytes. Any Addr.Offset and any Imm must be encodable.
const (
	Copy       Op = iota // Dst = Src[0]; between an integer and a float register, the low Size bytes
	Const                // Dst = Imm, an integer of Size bytes; in a float register only zero
	AddressOf            // Dst = Addr
	Load                 // Dst = the Size bytes at Addr, zero-extended
	LoadSigned           // the same, sign-extended
	Store                // the Size bytes at Addr = Src[0]
	AlignDown            // Dst = Src[0] rounded down to a multiple of Imm, a power of two
	Fence                // orders all memory accesses
	Call                 // calls Src[0], or else the symbol of Addr
	TailCall             // jumps to the same
	Ret                  // returns
	JumpTable            // jumps to Src[1] plus the 32-bit entry Src[0] of the table there; may use Tmp
	Trap                 // stops the program
	Jump                 // goes to the only successor; never reaches an encoder
	FirstTargetOp
)

var commonOps = [FirstTargetOp]OpInfo{
	Copy: {Name: "copy", Traits: Reuses}, Const: {Name: "const"}, AddressOf: {Name: "addressof"},
	Load: {Name: "load"}, LoadSigned: {Name: "loadsigned"}, Store: {Name: "store"},
	AlignDown: {Name: "aligndown"}, Fence: {Name: "fence"}, Call: {Name: "call"},
	TailCall: {Name: "tailcall"}, Ret: {Name: "ret"}, JumpTable: {Name: "jumptable"},
	Trap: {Name: "trap"}, Jump: {Name: "jump"},
}

// OpInfo is a row of a target's table of operations.
type OpInfo struct {
	Name     string
	Format   uint8  // which of the target's encoders applies
	Bits     uint32 // the opcode, as that encoder wants it
	Traits   Traits
	Clobbers RegSet // written after all operands are read
}

// Traits tell the allocator what an operation asks of its operands.
type Traits uint8

// The traits.
const (
	Tied        Traits = 1 << iota // Dst starts as a copy of Src[0], which the encoder then ignores
	Commutative                    // Src[0] and Src[1] may be swapped
	Subtracts                      // Src[1] is taken from Src[0]
	Reuses                         // the encoding is better if Dst is Src[0]
	EarlyDst                       // Dst is written before the last operand is read
	FoldsLoad                      // if there is no Addr, one may stand for Src[1]
)

// Has reports whether any of the given traits is set.
func (t Traits) Has(others Traits) bool { return t&others != 0 }

// Inst is a machine instruction. Its operation says which fields count.
type Inst struct {
	Op    Op
	Size  uint8 // of the operands, in bytes
	Cond  uint8 // a condition, or whatever else the target's encoder needs
	Dst   Reg
	Tmp   Reg // a scratch register, distinct from all other operands
	Src   [4]Reg
	Addr  Address
	Imm   int64
	Reads RegSet // physical registers that it reads besides Src
}

// Uses points at the registers that an instruction reads, Src first. Some are None.
func (in *Inst) Uses() [6]*Reg {
	return [...]*Reg{&in.Src[0], &in.Src[1], &in.Src[2], &in.Src[3], &in.Addr.Base, &in.Addr.Index}
}

// Srcs is short for a value of Inst.Src.
func Srcs(regs ...Reg) (src [4]Reg) {
	copy(src[:], regs)
	return src
}

// Address is an origin, plus Index shifted left by Shift, plus Offset.
type Address struct {
	Origin      Origin
	Shift       uint8
	Extension   Extension
	ID          int32
	Base, Index Reg
	Offset      int64
}

// Extension says how an index of 32 bits is made a word.
type Extension uint8

// The extensions.
const (
	NotExtended Extension = iota
	ZeroExtended
	SignExtended
)

// Origin says what an address starts from. An encoder sees only the first four.
type Origin uint8

// The origins.
const (
	NoAddress Origin = iota
	AtBase           // the register Base
	AtSymbol         // the object's symbol number ID
	AtGOT            // the entry that holds the address of symbol ID
	AtSlot           // Func.Slots[ID]
	Incoming         // the function's own arguments on the stack
	Outgoing         // the arguments of its next call
	StackTop         // the lowest address that is not set aside for calls
	Below            // Base, less what is set aside for calls: the stack pointer that makes Base the StackTop
)

// At is the address base plus offset.
func At(base Reg, offset int64) Address { return Address{Origin: AtBase, Base: base, Offset: offset} }

// Plus is a moved by some bytes.
func (a Address) Plus(bytes int64) Address {
	a.Offset += bytes
	return a
}
