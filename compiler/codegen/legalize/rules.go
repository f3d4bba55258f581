package legalize

import "misfold/compiler/ir"

// Rules describe a target. They do not change once in use.
type Rules struct {
	// WordBits is the width of an integer register and of a pointer: 32 or 64.
	// A target that keeps every i32 sign-extended in a 64-bit register, as RISC-V does,
	// pays at trunc and gets sext for nothing.
	WordBits int

	// Half makes half a legal type for moves, and for fpext and fptrunc to and from float and double.
	// Its arithmetic is still done in float.
	Half bool

	// Vectors makes the 128-bit vectors of i8, i16, i32, i64, float and double legal.
	// The target must be little-endian, with 64-bit words.
	Vectors bool

	// Selects reports whether the target takes an optional operation on legal types.
	// What it declines is expanded, done lane by lane or left to the C library. Nil declines all.
	Selects func(Operation) bool

	// SelectsVector, if not nil, answers in place of Selects where the operation's Type is a vector.
	SelectsVector func(Operation) bool

	// Shuffles reports whether the target does a shuffle of the legal vector type t well.
	// The others are done lane by lane. Nil declines all.
	Shuffles func(t *ir.Type, mask []int) bool

	// CostlyShuffle, if not nil, picks out the accepted masks that two shuffles should not be combined into.
	CostlyShuffle func(mask []int) bool

	// MemoryOrder says which atomic accesses need fences.
	MemoryOrder MemoryOrder

	// WordParts makes every integer part a word, which signext and zeroext fill to the top, and on which
	// the receiver relies (RISC-V, PowerPC, MIPS). Otherwise a part of 32 bits or fewer is an i32.
	WordParts bool

	// InRegHigh puts a scalar argument that has inreg, and is narrower than a word, at the top of its word (MIPS).
	InRegHigh bool

	// HalfInFloat passes a 16-bit float that is not legal as the low bits of a float whose
	// high bits are ones (x86-64, AArch64, RISC-V). Otherwise it is passed as an i16 is.
	HalfInFloat bool

	// VectorParts says how vectors are passed.
	VectorParts VectorPassing

	// FitsResult reports whether these result parts all get registers. If not, the function
	// returns nothing, and stores its result through a new first parameter. Nil accepts all.
	FitsResult func([]Part) bool
}

// Operation is a question to Rules.Selects. The optional operations are:
//
//   - on scalars: urem, srem, uitofp, fptoui, fcmp one and ueq;
//   - atomicrmw on i32 and the word (declined, it is a loop around cmpxchg);
//   - on vectors: all arithmetic, compares, the blend (OpSelect), and conversions between lanes of one width;
//   - OpZExt and OpSExt on vectors, which come as a shufflevector that takes the low half of the lanes of
//     From, and then the cast to Type, whose lanes are twice as wide;
//   - intrinsics whose first operand and result are of legal types other than i1. A rotation is asked
//     as FShl or FShr with Rotate set. Ctlz and Cttz must be right for zero.
type Operation struct {
	Op        ir.Op        // OpCall for an intrinsic
	Intrinsic ir.Intrinsic // of a call
	Pred      ir.Pred      // of a compare
	Type      *ir.Type     // of the result; for a compare or an atomic, of the operands
	From      *ir.Type     // of the first operand
	Uniform   bool         // the last operand is a constant, the same in every lane
	Rotate    bool         // the first two operands are one value
	Atomic    string       // the operation of an atomicrmw
}

// MemoryOrder is how far a target keeps accesses in order without fences.
type MemoryOrder uint8

// The memory orders.
const (
	// WeakOrder leaves it all to fences (RISC-V, PowerPC, MIPS).
	WeakOrder MemoryOrder = iota
	// TotalStoreOrder only lets a load pass an earlier plain store (x86-64).
	TotalStoreOrder
	// OrderedAccesses says that the target selects each access by its ordering (AArch64).
	OrderedAccesses
)

// VectorPassing is a way to cut vectors into parts.
type VectorPassing uint8

// The ways in which llc passes vectors.
const (
	// ByLane passes each lane as a scalar (RISC-V).
	ByLane VectorPassing = iota
	// AsWords passes the bits, in memory order, as words (MIPS).
	AsWords
	// Widened fills 128-bit registers, giving a short vector more lanes (x86-64, PowerPC).
	// Without Rules.Vectors each register comes as two words in memory order, whose Leaf is the register's type.
	Widened
	// Promoted fills 64-bit or 128-bit registers, giving a short vector of integers wider lanes (AArch64).
	// A 64-bit register comes as a double.
	Promoted
)

// Signature is a function's or a call's type, cut into parts.
type Signature struct {
	Params   []Part // one for each legal parameter or argument
	Results  []Part // one for each legal result
	Variadic bool
}

// Part is one legal value of a parameter, an argument or a result.
type Part struct {
	Type  *ir.Type // legal, and never i1
	Index int      // which original parameter; 0 for a result; -1 for the added result pointer, which has sret
	Whole *ir.Type // the type of that parameter or result
	Attrs ir.Attrs // its attributes (byval, align, sret, inreg, signext...), from the call and the callee

	// Leaf is the scalar or the vector within Whole that the part belongs to.
	// The part is number Piece of the Pieces that make up the leaf, in memory order:
	// on a big-endian target the high half of an i128 is piece 0.
	Leaf          *ir.Type
	Piece, Pieces int

	First, Last bool // among the parts of Whole
	Variadic    bool // an argument beyond the fixed parameters
}

// Returned lists the parts that a legal ret returns.
func Returned(ret *ir.Value) []*ir.Value {
	if len(ret.Args) == 0 || !ret.Args[0].Type.IsAggregate() {
		return ret.Args
	}
	parts := make([]*ir.Value, len(ret.Args[0].Type.Fields))
	for v := ret.Args[0]; v.Op == ir.OpInsertValue; v = v.Args[0] {
		parts[v.Indices()[0]] = v.Args[1]
	}
	return parts
}
