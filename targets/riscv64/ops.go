package riscv64

import "misfold/compiler/codegen/mir"

const (
	add = mir.FirstTargetOp + iota
	sub
	sll
	srl
	sra
	and
	or
	xor
	slt
	sltu
	mul
	mulh
	mulhu
	div
	divu
	rem
	remu

	fadd
	fsub
	fmul
	fdiv
	fsqrt
	fsgnj
	fsgnjn
	fsgnjx
	feq
	flt
	fle
	fmadd
	fcvtToInt
	fcvtFromInt
	fcvtFloat

	branch
	choose
	update

	numOps
)

// The formats.
const (
	// An integer operation on Src[0] and Src[1]. Size 4 picks the form that works on 32 bits and sign-extends.
	integer = iota
	// The same, or with no Src[1] the form that takes Imm.
	integerOrImm
	shift
	// A float operation of Size bytes on up to three registers. Cond, in a conversion, names the other type.
	float
	// The condition Cond on Src[0] and Src[1] picks a successor.
	branching
	// Src[1] if Cond holds on Src[2] and Src[3], and else Src[0].
	choosing
	// See codegen.Selector.Update.
	updating
)

// The major opcodes.
const (
	opLoad    = 0x03
	opLoadFP  = 0x07
	opImm     = 0x13
	opAUIPC   = 0x17
	opStore   = 0x23
	opStoreFP = 0x27
	opAtomic  = 0x2f
	opInt     = 0x33
	opLUI     = 0x37
	opFMAdd   = 0x43
	opFP      = 0x53
	opBranch  = 0x63
	opJALR    = 0x67
	opJAL     = 0x6f

	on32Bits = 0x08 // added to opImm or opInt
)

// The units of the other fields.
const (
	funct3 = 1 << 12
	funct7 = 1 << 25

	towardZero  = 1 * funct3
	currentMode = 7 * funct3
)

var ops = [numOps]mir.OpInfo{
	add:   {Name: "add", Format: integerOrImm, Bits: opInt},
	slt:   {Name: "slt", Format: integerOrImm, Bits: opInt | 2*funct3},
	sltu:  {Name: "sltu", Format: integerOrImm, Bits: opInt | 3*funct3},
	xor:   {Name: "xor", Format: integerOrImm, Bits: opInt | 4*funct3},
	or:    {Name: "or", Format: integerOrImm, Bits: opInt | 6*funct3},
	and:   {Name: "and", Format: integerOrImm, Bits: opInt | 7*funct3},
	sll:   {Name: "sll", Format: shift, Bits: opInt | 1*funct3},
	srl:   {Name: "srl", Format: shift, Bits: opInt | 5*funct3},
	sra:   {Name: "sra", Format: shift, Bits: opInt | 5*funct3 | 0x20*funct7},
	sub:   {Name: "sub", Format: integer, Bits: opInt | 0x20*funct7},
	mul:   {Name: "mul", Format: integer, Bits: opInt | funct7},
	mulh:  {Name: "mulh", Format: integer, Bits: opInt | 1*funct3 | funct7},
	mulhu: {Name: "mulhu", Format: integer, Bits: opInt | 3*funct3 | funct7},
	div:   {Name: "div", Format: integer, Bits: opInt | 4*funct3 | funct7},
	divu:  {Name: "divu", Format: integer, Bits: opInt | 5*funct3 | funct7},
	rem:   {Name: "rem", Format: integer, Bits: opInt | 6*funct3 | funct7},
	remu:  {Name: "remu", Format: integer, Bits: opInt | 7*funct3 | funct7},

	fadd:   {Name: "fadd", Format: float, Bits: opFP | currentMode},
	fsub:   {Name: "fsub", Format: float, Bits: opFP | currentMode | 0x04*funct7},
	fmul:   {Name: "fmul", Format: float, Bits: opFP | currentMode | 0x08*funct7},
	fdiv:   {Name: "fdiv", Format: float, Bits: opFP | currentMode | 0x0c*funct7},
	fsqrt:  {Name: "fsqrt", Format: float, Bits: opFP | currentMode | 0x2c*funct7},
	fsgnj:  {Name: "fsgnj", Format: float, Bits: opFP | 0x10*funct7},
	fsgnjn: {Name: "fsgnjn", Format: float, Bits: opFP | 1*funct3 | 0x10*funct7},
	fsgnjx: {Name: "fsgnjx", Format: float, Bits: opFP | 2*funct3 | 0x10*funct7},
	fle:    {Name: "fle", Format: float, Bits: opFP | 0x50*funct7},
	flt:    {Name: "flt", Format: float, Bits: opFP | 1*funct3 | 0x50*funct7},
	feq:    {Name: "feq", Format: float, Bits: opFP | 2*funct3 | 0x50*funct7},
	fmadd:  {Name: "fmadd", Format: float, Bits: opFMAdd | currentMode},

	fcvtFloat:   {Name: "fcvt", Format: float, Bits: opFP | currentMode | 0x20*funct7},
	fcvtToInt:   {Name: "fcvt", Format: float, Bits: opFP | towardZero | 0x60*funct7},
	fcvtFromInt: {Name: "fcvt", Format: float, Bits: opFP | currentMode | 0x68*funct7},

	branch: {Name: "branch", Format: branching},
	choose: {Name: "choose", Format: choosing, Traits: mir.Tied},
	update: {Name: "update", Format: updating, Traits: mir.EarlyDst},
}

// The conditions, as the funct3 of a branch. The lowest bit negates.
const (
	beq  = 0
	bne  = 1
	blt  = 4
	bge  = 5
	bltu = 6
	bgeu = 7
)
