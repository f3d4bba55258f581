package x86_64

import "misfold/compiler/codegen/mir"

// Unless its format says otherwise, an operation computes Dst from Src[0] and a second operand:
// Src[1], or else Addr, or else Imm.
const (
	add = mir.FirstTargetOp + iota
	sub
	and
	or
	xor
	sum
	imul
	imulImm
	neg
	not
	shl
	shr
	sar
	rol
	ror
	bswap
	scaled
	movzx
	movsx
	bsf
	bsr
	mulWide
	imulWide
	div
	idiv
	spreadSign
	addTo
	subFrom
	andTo
	orTo
	xorTo
	storeImm
	xchg
	xadd
	cmpxchg
	threadLocal
	branch
	set
	cmov
	branchMove

	adds
	subs
	muls
	divs
	mins
	maxs
	cmps
	sqrts
	cvts2s
	rounds
	cvtsi2s
	cvtts2si
	viaInt
	andps
	andnps
	orps
	xorps
	toX87
	fromX87

	numScalarOps
)

// The formats.
const (
	arithmetic  = iota // Bits is the row of the opcode map: 0 for add, 7 for cmp
	toMemory           // the same, on Addr, with Src[0] or else Imm
	plain              // opcode reg, r/m
	unary              // opcode /n on Dst
	wide               // opcode /n on the second operand, with rax and rdx
	shift              // opcode /n on Dst, by cl or else Imm
	scalar             // opcode xmm, r/m, with the prefix for a float of Size bytes; Imm follows if the opcode takes it
	scalarUnary        // the same, on Dst alone
	packed             // opcode xmm, r/m; Imm follows if the opcode takes it
	packedShift        // opcode /n on Dst, by Imm
	extracting         // opcode Src[1], Dst, and Imm
	special            // has code of its own
)

const (
	twoAddress = mir.Tied | mir.FoldsLoad
	commuting  = twoAddress | mir.Commutative
)

var raxAndRDX = mir.SetOf(rax, rdx)

var ops = append(scalarOps[:], vectorOps[numScalarOps:]...)

var scalarOps = [numScalarOps]mir.OpInfo{
	add: {Name: "add", Format: arithmetic, Bits: 0, Traits: commuting},
	or:  {Name: "or", Format: arithmetic, Bits: 1, Traits: commuting},
	and: {Name: "and", Format: arithmetic, Bits: 4, Traits: commuting},
	sub: {Name: "sub", Format: arithmetic, Bits: 5, Traits: twoAddress | mir.Subtracts},
	xor: {Name: "xor", Format: arithmetic, Bits: 6, Traits: commuting},

	addTo:   {Name: "add", Format: toMemory, Bits: 0},
	orTo:    {Name: "or", Format: toMemory, Bits: 1},
	andTo:   {Name: "and", Format: toMemory, Bits: 4},
	subFrom: {Name: "sub", Format: toMemory, Bits: 5},
	xorTo:   {Name: "xor", Format: toMemory, Bits: 6},

	imul: {Name: "imul", Format: plain, Bits: map0F | 0xaf, Traits: commuting},
	neg:  {Name: "neg", Format: unary, Bits: 0xf7 | 3*digit, Traits: mir.Tied},
	not:  {Name: "not", Format: unary, Bits: 0xf7 | 2*digit, Traits: mir.Tied},

	rol: {Name: "rol", Format: shift, Bits: 0 * digit, Traits: mir.Tied},
	ror: {Name: "ror", Format: shift, Bits: 1 * digit, Traits: mir.Tied},
	shl: {Name: "shl", Format: shift, Bits: 4 * digit, Traits: mir.Tied},
	shr: {Name: "shr", Format: shift, Bits: 5 * digit, Traits: mir.Tied},
	sar: {Name: "sar", Format: shift, Bits: 7 * digit, Traits: mir.Tied},

	mulWide:  {Name: "mul", Format: wide, Bits: 0xf7 | 4*digit, Traits: mir.FoldsLoad, Clobbers: raxAndRDX},
	imulWide: {Name: "imul", Format: wide, Bits: 0xf7 | 5*digit, Traits: mir.FoldsLoad, Clobbers: raxAndRDX},
	div:      {Name: "div", Format: wide, Bits: 0xf7 | 6*digit, Traits: mir.FoldsLoad, Clobbers: raxAndRDX},
	idiv:     {Name: "idiv", Format: wide, Bits: 0xf7 | 7*digit, Traits: mir.FoldsLoad, Clobbers: raxAndRDX},

	// An add or a lea, as the registers fall out. Its Addr is only ever a reload.
	sum: {Name: "sum", Format: special, Traits: mir.Reuses | mir.Commutative | mir.FoldsLoad},
	// Src[0] if there is one, plus Src[1] shifted left by Cond, plus Imm.
	scaled: {Name: "lea", Format: special},
	// Imm times Src[1] or Addr.
	imulImm: {Name: "imul", Format: special, Traits: mir.FoldsLoad},
	// The low Cond bytes of Src[0].
	movzx: {Name: "movzx", Format: special},
	movsx: {Name: "movsx", Format: special},
	// The position of a set bit of Src[0]; Src[1] if it has none.
	bsf:        {Name: "bsf", Format: special, Bits: map0F | 0xbc, Traits: mir.EarlyDst},
	bsr:        {Name: "bsr", Format: special, Bits: map0F | 0xbd, Traits: mir.EarlyDst},
	bswap:      {Name: "bswap", Format: special, Traits: mir.Tied},
	spreadSign: {Name: "cqo", Format: special},
	storeImm:   {Name: "mov", Format: special},
	// Atomic updates of Addr. The first two leave its old value in Dst; cmpxchg stores Src[1] if it was rax, and leaves it there.
	xchg:    {Name: "xchg", Format: special, Bits: 0x87, Traits: mir.Tied},
	xadd:    {Name: "xadd", Format: special, Bits: map0F | 0xc1, Traits: mir.Tied},
	cmpxchg: {Name: "cmpxchg", Format: special, Bits: map0F | 0xb1, Clobbers: mir.SetOf(rax)},
	// The initial-exec model, which serves any variable outside a library that is loaded late.
	threadLocal: {Name: "threadlocal", Format: special},

	// Cond is a condition. The first two compare Src[0] and Src[1], and the others, which
	// give Src[1] if it holds and else Src[0], compare Src[2] and Src[3]. See encoder.compare.
	branch:     {Name: "branch", Format: special, Traits: mir.FoldsLoad},
	set:        {Name: "set", Format: special, Traits: mir.EarlyDst | mir.FoldsLoad},
	cmov:       {Name: "cmov", Format: special, Traits: mir.Reuses},
	branchMove: {Name: "branchmove", Format: special, Traits: mir.Reuses},

	adds:   {Name: "adds", Format: scalar, Bits: map0F | 0x58, Traits: commuting},
	muls:   {Name: "muls", Format: scalar, Bits: map0F | 0x59, Traits: commuting},
	subs:   {Name: "subs", Format: scalar, Bits: map0F | 0x5c, Traits: twoAddress | mir.Subtracts},
	mins:   {Name: "mins", Format: scalar, Bits: map0F | 0x5d, Traits: twoAddress},
	divs:   {Name: "divs", Format: scalar, Bits: map0F | 0x5e, Traits: twoAddress},
	maxs:   {Name: "maxs", Format: scalar, Bits: map0F | 0x5f, Traits: twoAddress},
	cmps:   {Name: "cmps", Format: scalar, Bits: map0F | 0xc2 | withImm, Traits: twoAddress},
	sqrts:  {Name: "sqrts", Format: scalarUnary, Bits: map0F | 0x51, Traits: mir.Tied},
	cvts2s: {Name: "cvts", Format: scalarUnary, Bits: map0F | 0x5a, Traits: mir.Tied},

	andps:  {Name: "andps", Format: packed, Bits: map0F | 0x54, Traits: mir.Tied | mir.Commutative},
	andnps: {Name: "andnps", Format: packed, Bits: map0F | 0x55, Traits: mir.Tied},
	orps:   {Name: "orps", Format: packed, Bits: map0F | 0x56, Traits: mir.Tied | mir.Commutative},
	xorps:  {Name: "xorps", Format: packed, Bits: map0F | 0x57, Traits: mir.Tied | mir.Commutative},

	rounds: {Name: "rounds", Format: special, Traits: mir.Tied},
	// Size is that of the float, and Cond that of the integer.
	cvtsi2s:  {Name: "cvtsi2s", Format: special},
	cvtts2si: {Name: "cvtts2si", Format: special},
	// To an i32 and back, without leaving the xmm registers.
	viaInt: {Name: "viaint", Format: special},
	// Pushes Src[0] on the x87 stack; pops that into Dst, if there is one.
	toX87:   {Name: "fld", Format: special},
	fromX87: {Name: "fstp", Format: special},
}

// A condition is the processor's code for it, with the instruction that sets the flags.
const (
	below      = 0x2
	aboveEqual = 0x3
	equal      = 0x4
	notEqual   = 0x5
	belowEqual = 0x6
	above      = 0x7
	parity     = 0xa
	noParity   = 0xb
	less       = 0xc
	greaterEq  = 0xd
	lessEqual  = 0xe
	greater    = 0xf

	codeMask = 0xf
	byTest   = 0x10 // and not by cmp
	byUcomis = 0x20
	ordered  = 0x40 // for a branch: equal only if ordered, not equal also if unordered
)
