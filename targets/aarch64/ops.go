package aarch64

import "misfold/compiler/codegen/mir"

const (
	add = mir.FirstTargetOp + iota
	sub
	adds
	subs
	and
	orr
	eor
	ands
	bic
	orn
	eon
	lslv
	lsrv
	asrv
	rorv
	udiv
	sdiv
	smulh
	umulh
	madd
	msub
	smaddl
	umaddl
	clz
	rbit
	rev
	sbfm
	ubfm
	bfm
	extr

	csel
	csinc
	csinv
	csneg
	fcsel
	vsel
	branch

	fadd
	fsub
	fmul
	fdiv
	fmin
	fmax
	fminnm
	fmaxnm
	fmadd
	fabs
	fneg
	fsqrt
	frintn
	frintp
	frintm
	frintz
	frinta
	frintx
	frinti
	fcvt
	scvtf
	ucvtf
	fcvtzs
	fcvtzu
	fcvtas
	fmovImm

	ldar
	stlr
	modify
	exchange
	hint
	threadLocal

	vadd
	vsub
	vmul
	vmla
	vmls
	smin
	smax
	umin
	umax
	sqadd
	uqadd
	sqsub
	uqsub
	sshl
	ushl
	cmeq
	cmgt
	cmge
	cmhi
	cmhs
	zip1
	zip2
	uzp1
	uzp2
	trn1
	trn2
	smull
	umull
	smull2
	umull2
	vabs
	vneg
	vclz
	rev16
	rev32
	rev64
	uaddlp
	addv

	vand
	vorr
	veor
	vbic
	vnot
	vrbit
	cnt
	bsl
	tbl
	tbx
	ext

	vfadd
	vfsub
	vfmul
	vfdiv
	vfmin
	vfmax
	vfminnm
	vfmaxnm
	fmla
	fcmeq
	fcmgt
	fcmge
	vfabs
	vfneg
	vfsqrt
	vfrintn
	vfrintp
	vfrintm
	vfrintz
	vfrinta
	vfrintx
	vfrinti
	vscvtf
	vucvtf
	vfcvtzs
	vfcvtzu

	shl
	sshll
	ushll
	sshll2
	ushll2
	sshr
	ushr

	dupInt
	dupLane
	insInt
	insLane
	umov
	laneOf
	movi

	numOps
)

// The formats. On scalars Size is that of the result, and on vectors that of a lane.
// A Tied operation of these names Src[0] in the instruction only as Dst.
const (
	// Src[0] and Src[1], to which the modifier Imm applies; or with no Src[1], the number Imm.
	arithmetic = iota
	logical
	// Up to three integer registers.
	integer
	// A source and the two fields in Imm.
	bitfield
	// The bits of Src[0]:Src[1] from Imm up.
	extracting
	// Src[1] if the test holds, and else Src[0], which the operation may change. The test is Cond on Src[2] and Src[3] or Imm.
	choosing
	// The same test picks a successor.
	branching

	// Up to three float registers.
	float
	// A conversion to a type of Size bytes, from one of Cond bytes.
	betweenFloats
	fromInt
	toInt
	// The eight bits Imm.
	floatImmediate

	// The address is Src[0]. An atomicrmw is atomicOperations[Cond] with Src[1]; a cmpxchg expects Src[1] and stores Src[2].
	ordered
	modifying
	exchanging
	hinting
	// The initial-exec model, which serves any variable outside a library that is loaded late.
	inThread

	// Up to two vectors, with lanes of integers, of floats, or that do not matter. For ext, Imm is the first byte.
	intLanes
	floatLanes
	anyLanes
	// A shift by Imm.
	shiftLeft
	shiftRight
	// Names lane Cond; an insertion from a vector reads lane Imm.
	lane
	// Imm in each lane.
	splatImmediate
)

// The kinds of a modifier. The first four are shifts, and the others are extensions and then a shift left.
const (
	lsl = iota
	lsr
	asr
	ror
	uxtb = iota + 4
	uxth
	uxtw
	uxtx
	sxtb
	sxth
	sxtw
)

// fields packs two numbers into an Imm: the kind and amount of a modifier, or immr and imms.
func fields[T int | int64](high, low T) int64 { return int64(high)<<8 | int64(low) }

// A test is a condition, and how the flags for it are set. The lowest bit negates.
const (
	eq = iota
	ne
	hs
	lo
	mi
	pl
	vs
	vc
	hi
	ls
	ge
	lt
	gt
	le

	conditionMask = 15

	bySubs   = 0 << 4
	byAdds   = 1 << 4
	byAnds   = 2 << 4
	byFcmp   = 3 << 4 // with no Src[3], against zero
	byZero   = 4 << 4 // eq or ne, of a branch: cbz and cbnz
	byBit    = 5 << 4 // the same for bit Imm: tbz and tbnz
	howMask  = 7 << 4
	on64Bits = 1 << 7
)

// atomicOperations are those of atomicrmw that get an exclusive loop.
var atomicOperations = []string{"add", "sub", "and", "or", "xor", "nand", "xchg", "min", "max", "umin", "umax"}

var ops = [numOps]mir.OpInfo{
	add:  {Name: "add", Format: arithmetic, Bits: 0x0b000000},
	adds: {Name: "adds", Format: arithmetic, Bits: 0x2b000000},
	sub:  {Name: "sub", Format: arithmetic, Bits: 0x4b000000},
	subs: {Name: "subs", Format: arithmetic, Bits: 0x6b000000},
	and:  {Name: "and", Format: logical, Bits: 0x0a000000},
	orr:  {Name: "orr", Format: logical, Bits: 0x2a000000},
	eor:  {Name: "eor", Format: logical, Bits: 0x4a000000},
	ands: {Name: "ands", Format: logical, Bits: 0x6a000000},
	bic:  {Name: "bic", Format: logical, Bits: 0x0a000000 | inverted},
	orn:  {Name: "orn", Format: logical, Bits: 0x2a000000 | inverted},
	eon:  {Name: "eon", Format: logical, Bits: 0x4a000000 | inverted},

	lslv:   {Name: "lslv", Format: integer, Bits: 0x1ac02000},
	lsrv:   {Name: "lsrv", Format: integer, Bits: 0x1ac02400},
	asrv:   {Name: "asrv", Format: integer, Bits: 0x1ac02800},
	rorv:   {Name: "rorv", Format: integer, Bits: 0x1ac02c00},
	udiv:   {Name: "udiv", Format: integer, Bits: 0x1ac00800},
	sdiv:   {Name: "sdiv", Format: integer, Bits: 0x1ac00c00},
	smulh:  {Name: "smulh", Format: integer, Bits: 0x9b407c00},
	umulh:  {Name: "umulh", Format: integer, Bits: 0x9bc07c00},
	madd:   {Name: "madd", Format: integer, Bits: 0x1b000000},
	msub:   {Name: "msub", Format: integer, Bits: 0x1b008000},
	smaddl: {Name: "smaddl", Format: integer, Bits: 0x9b200000},
	umaddl: {Name: "umaddl", Format: integer, Bits: 0x9ba00000},
	clz:    {Name: "clz", Format: integer, Bits: 0x5ac01000},
	rbit:   {Name: "rbit", Format: integer, Bits: 0x5ac00000},
	rev:    {Name: "rev", Format: integer, Bits: 0x5ac00800},
	sbfm:   {Name: "sbfm", Format: bitfield, Bits: 0x13000000},
	bfm:    {Name: "bfm", Format: bitfield, Bits: 0x33000000, Traits: mir.Tied},
	ubfm:   {Name: "ubfm", Format: bitfield, Bits: 0x53000000},
	extr:   {Name: "extr", Format: extracting, Bits: 0x13800000},

	csel:   {Name: "csel", Format: choosing, Bits: 0x1a800000},
	csinc:  {Name: "csinc", Format: choosing, Bits: 0x1a800400},
	csinv:  {Name: "csinv", Format: choosing, Bits: 0x5a800000},
	csneg:  {Name: "csneg", Format: choosing, Bits: 0x5a800400},
	fcsel:  {Name: "fcsel", Format: choosing, Bits: 0x1e600c00},
	vsel:   {Name: "vsel", Format: choosing, Traits: mir.Tied},
	branch: {Name: "branch", Format: branching},

	fadd:   {Name: "fadd", Format: float, Bits: 0x1e202800},
	fsub:   {Name: "fsub", Format: float, Bits: 0x1e203800},
	fmul:   {Name: "fmul", Format: float, Bits: 0x1e200800},
	fdiv:   {Name: "fdiv", Format: float, Bits: 0x1e201800},
	fmax:   {Name: "fmax", Format: float, Bits: 0x1e204800},
	fmin:   {Name: "fmin", Format: float, Bits: 0x1e205800},
	fmaxnm: {Name: "fmaxnm", Format: float, Bits: 0x1e206800},
	fminnm: {Name: "fminnm", Format: float, Bits: 0x1e207800},
	fmadd:  {Name: "fmadd", Format: float, Bits: 0x1f000000},
	fabs:   {Name: "fabs", Format: float, Bits: 0x1e20c000},
	fneg:   {Name: "fneg", Format: float, Bits: 0x1e214000},
	fsqrt:  {Name: "fsqrt", Format: float, Bits: 0x1e21c000},
	frintn: {Name: "frintn", Format: float, Bits: 0x1e244000},
	frintp: {Name: "frintp", Format: float, Bits: 0x1e24c000},
	frintm: {Name: "frintm", Format: float, Bits: 0x1e254000},
	frintz: {Name: "frintz", Format: float, Bits: 0x1e25c000},
	frinta: {Name: "frinta", Format: float, Bits: 0x1e264000},
	frintx: {Name: "frintx", Format: float, Bits: 0x1e274000},
	frinti: {Name: "frinti", Format: float, Bits: 0x1e27c000},

	fcvt:    {Name: "fcvt", Format: betweenFloats, Bits: 0x1e224000},
	scvtf:   {Name: "scvtf", Format: fromInt, Bits: 0x1e220000},
	ucvtf:   {Name: "ucvtf", Format: fromInt, Bits: 0x1e230000},
	fcvtzs:  {Name: "fcvtzs", Format: toInt, Bits: 0x1e380000},
	fcvtzu:  {Name: "fcvtzu", Format: toInt, Bits: 0x1e390000},
	fcvtas:  {Name: "fcvtas", Format: toInt, Bits: 0x1e240000},
	fmovImm: {Name: "fmov", Format: floatImmediate, Bits: 0x1e201000},

	ldar:     {Name: "ldar", Format: ordered, Bits: 0x08dffc00},
	stlr:     {Name: "stlr", Format: ordered, Bits: 0x089ffc00},
	modify:   {Name: "modify", Format: modifying, Traits: mir.EarlyDst},
	exchange: {Name: "exchange", Format: exchanging, Traits: mir.EarlyDst},
	hint:     {Name: "hint", Format: hinting, Bits: 0xd503201f},

	threadLocal: {Name: "threadlocal", Format: inThread},

	vadd:   {Name: "add", Format: intLanes, Bits: 0x4e208400},
	vsub:   {Name: "sub", Format: intLanes, Bits: 0x6e208400},
	vmul:   {Name: "mul", Format: intLanes, Bits: 0x4e209c00},
	vmla:   {Name: "mla", Format: intLanes, Bits: 0x4e209400, Traits: mir.Tied},
	vmls:   {Name: "mls", Format: intLanes, Bits: 0x6e209400, Traits: mir.Tied},
	smax:   {Name: "smax", Format: intLanes, Bits: 0x4e206400},
	smin:   {Name: "smin", Format: intLanes, Bits: 0x4e206c00},
	umax:   {Name: "umax", Format: intLanes, Bits: 0x6e206400},
	umin:   {Name: "umin", Format: intLanes, Bits: 0x6e206c00},
	sqadd:  {Name: "sqadd", Format: intLanes, Bits: 0x4e200c00},
	uqadd:  {Name: "uqadd", Format: intLanes, Bits: 0x6e200c00},
	sqsub:  {Name: "sqsub", Format: intLanes, Bits: 0x4e202c00},
	uqsub:  {Name: "uqsub", Format: intLanes, Bits: 0x6e202c00},
	sshl:   {Name: "sshl", Format: intLanes, Bits: 0x4e204400},
	ushl:   {Name: "ushl", Format: intLanes, Bits: 0x6e204400},
	cmeq:   {Name: "cmeq", Format: intLanes, Bits: 0x6e208c00},
	cmgt:   {Name: "cmgt", Format: intLanes, Bits: 0x4e203400},
	cmge:   {Name: "cmge", Format: intLanes, Bits: 0x4e203c00},
	cmhi:   {Name: "cmhi", Format: intLanes, Bits: 0x6e203400},
	cmhs:   {Name: "cmhs", Format: intLanes, Bits: 0x6e203c00},
	uzp1:   {Name: "uzp1", Format: intLanes, Bits: 0x4e001800},
	trn1:   {Name: "trn1", Format: intLanes, Bits: 0x4e002800},
	zip1:   {Name: "zip1", Format: intLanes, Bits: 0x4e003800},
	uzp2:   {Name: "uzp2", Format: intLanes, Bits: 0x4e005800},
	trn2:   {Name: "trn2", Format: intLanes, Bits: 0x4e006800},
	zip2:   {Name: "zip2", Format: intLanes, Bits: 0x4e007800},
	smull:  {Name: "smull", Format: intLanes, Bits: 0x0e20c000},
	umull:  {Name: "umull", Format: intLanes, Bits: 0x2e20c000},
	smull2: {Name: "smull2", Format: intLanes, Bits: 0x4e20c000},
	umull2: {Name: "umull2", Format: intLanes, Bits: 0x6e20c000},
	vabs:   {Name: "abs", Format: intLanes, Bits: 0x4e20b800},
	vneg:   {Name: "neg", Format: intLanes, Bits: 0x6e20b800},
	vclz:   {Name: "clz", Format: intLanes, Bits: 0x6e204800},
	rev16:  {Name: "rev16", Format: intLanes, Bits: 0x4e201800},
	rev32:  {Name: "rev32", Format: intLanes, Bits: 0x6e200800},
	rev64:  {Name: "rev64", Format: intLanes, Bits: 0x4e200800},
	uaddlp: {Name: "uaddlp", Format: intLanes, Bits: 0x6e202800},
	addv:   {Name: "addv", Format: intLanes, Bits: 0x4e31b800},

	vand:  {Name: "and", Format: anyLanes, Bits: 0x4e201c00},
	vbic:  {Name: "bic", Format: anyLanes, Bits: 0x4e601c00},
	vorr:  {Name: "orr", Format: anyLanes, Bits: 0x4ea01c00},
	veor:  {Name: "eor", Format: anyLanes, Bits: 0x6e201c00},
	bsl:   {Name: "bsl", Format: anyLanes, Bits: 0x6e601c00, Traits: mir.Tied},
	vnot:  {Name: "not", Format: anyLanes, Bits: 0x6e205800},
	vrbit: {Name: "rbit", Format: anyLanes, Bits: 0x6e605800},
	cnt:   {Name: "cnt", Format: anyLanes, Bits: 0x4e205800},
	tbl:   {Name: "tbl", Format: anyLanes, Bits: 0x4e000000},
	tbx:   {Name: "tbx", Format: anyLanes, Bits: 0x4e001000, Traits: mir.Tied},
	ext:   {Name: "ext", Format: anyLanes, Bits: 0x6e000000},

	vfadd:   {Name: "fadd", Format: floatLanes, Bits: 0x4e20d400},
	vfsub:   {Name: "fsub", Format: floatLanes, Bits: 0x4ea0d400},
	vfmul:   {Name: "fmul", Format: floatLanes, Bits: 0x6e20dc00},
	vfdiv:   {Name: "fdiv", Format: floatLanes, Bits: 0x6e20fc00},
	vfmax:   {Name: "fmax", Format: floatLanes, Bits: 0x4e20f400},
	vfmin:   {Name: "fmin", Format: floatLanes, Bits: 0x4ea0f400},
	vfmaxnm: {Name: "fmaxnm", Format: floatLanes, Bits: 0x4e20c400},
	vfminnm: {Name: "fminnm", Format: floatLanes, Bits: 0x4ea0c400},
	fmla:    {Name: "fmla", Format: floatLanes, Bits: 0x4e20cc00, Traits: mir.Tied},
	fcmeq:   {Name: "fcmeq", Format: floatLanes, Bits: 0x4e20e400},
	fcmge:   {Name: "fcmge", Format: floatLanes, Bits: 0x6e20e400},
	fcmgt:   {Name: "fcmgt", Format: floatLanes, Bits: 0x6ea0e400},
	vfabs:   {Name: "fabs", Format: floatLanes, Bits: 0x4ea0f800},
	vfneg:   {Name: "fneg", Format: floatLanes, Bits: 0x6ea0f800},
	vfsqrt:  {Name: "fsqrt", Format: floatLanes, Bits: 0x6ea1f800},
	vfrintn: {Name: "frintn", Format: floatLanes, Bits: 0x4e218800},
	vfrintp: {Name: "frintp", Format: floatLanes, Bits: 0x4ea18800},
	vfrintm: {Name: "frintm", Format: floatLanes, Bits: 0x4e219800},
	vfrintz: {Name: "frintz", Format: floatLanes, Bits: 0x4ea19800},
	vfrinta: {Name: "frinta", Format: floatLanes, Bits: 0x6e218800},
	vfrintx: {Name: "frintx", Format: floatLanes, Bits: 0x6e219800},
	vfrinti: {Name: "frinti", Format: floatLanes, Bits: 0x6ea19800},
	vscvtf:  {Name: "scvtf", Format: floatLanes, Bits: 0x4e21d800},
	vucvtf:  {Name: "ucvtf", Format: floatLanes, Bits: 0x6e21d800},
	vfcvtzs: {Name: "fcvtzs", Format: floatLanes, Bits: 0x4ea1b800},
	vfcvtzu: {Name: "fcvtzu", Format: floatLanes, Bits: 0x6ea1b800},

	shl:    {Name: "shl", Format: shiftLeft, Bits: 0x4f005400},
	sshll:  {Name: "sshll", Format: shiftLeft, Bits: 0x0f00a400},
	ushll:  {Name: "ushll", Format: shiftLeft, Bits: 0x2f00a400},
	sshll2: {Name: "sshll2", Format: shiftLeft, Bits: 0x4f00a400},
	ushll2: {Name: "ushll2", Format: shiftLeft, Bits: 0x6f00a400},
	sshr:   {Name: "sshr", Format: shiftRight, Bits: 0x4f000400},
	ushr:   {Name: "ushr", Format: shiftRight, Bits: 0x6f000400},

	dupInt:  {Name: "dup", Format: lane, Bits: 0x4e000c00},
	dupLane: {Name: "dup", Format: lane, Bits: 0x4e000400},
	insInt:  {Name: "ins", Format: lane, Bits: 0x4e001c00, Traits: mir.Tied},
	insLane: {Name: "ins", Format: lane, Bits: 0x6e000400, Traits: mir.Tied},
	umov:    {Name: "umov", Format: lane, Bits: 0x0e003c00},
	laneOf:  {Name: "dup", Format: lane, Bits: 0x5e000400},
	movi:    {Name: "movi", Format: splatImmediate, Bits: 0x4f000400},
}

// inverted makes a logical operation take the complement of its second operand.
const inverted = 1 << 21
