package ppc64

import "misfold/compiler/codegen/mir"

const (
	add = mir.FirstTargetOp + iota
	subf
	mullw
	mulld
	mulhd
	mulhdu
	divw
	divwu
	divd
	divdu
	neg

	addi
	addis
	subfic
	mulli

	and
	andc
	or
	orc
	nor
	xor
	slw
	srw
	sraw
	sld
	srd
	srad
	rotlw
	rotld
	extsb
	extsh
	extsw
	cntlzw
	cntlzd
	popcntw
	popcntd

	andi
	andis
	ori
	oris
	xori
	xoris

	srawi
	sradi
	rlwinm
	rldicl
	rldicr

	fadd
	fsub
	fdiv
	fmul
	fmadd
	fsqrt
	fcfid
	fcfidu
	fcpsgn
	fmr
	fneg
	fabs
	frsp
	frim
	frip
	friz
	frin
	fctiwz
	fctiwuz
	fctidz
	fctiduz

	mtvsrwa
	mtvsrwz
	mtvsrd
	mfvsrd

	toVector
	fromVector
	branch
	chooseInt
	chooseFloat
	update

	numOps
)

// The formats, by what lies in the register fields, from the highest down.
const (
	arithmetic   = iota // Dst, Src[0], Src[1]
	signed              // Dst, Src[0], and Imm
	logical             // Src[0], Dst, Src[1]
	unsigned            // Src[0], Dst, and Imm
	rotate32            // Src[0], Dst, Imm bits of rotation; the mask runs from bit Cond to bit Size, counted from the top
	rotate64            // the same, with only Cond for one end of the mask
	float               // Dst, Src[0], Src[1]; Size 4 rounds to single precision
	floatProduct        // Dst, Src[0], Src[2], Src[1]; the same
	floatUnary          // Dst, nothing, Src[0]; the same
	floatExact          // as floatUnary, in one precision

	// Each of the others is several instructions, and has its own encoder.
	// A condition is the ir.Pred in Cond, on Src[2] and on Src[3] or else Imm, of Size bytes.
	compound
)

// testsMask, as the Size of a condition, compares with zero the bits of Src[2] that Imm has.
const testsMask = 0

// The units of the primary and the extended opcode.
const (
	primary  = 1 << 26
	extended = 1 << 1

	opInt    = 31 * primary
	opSingle = 59 * primary
	opDouble = 63 * primary
)

var ops = [numOps]mir.OpInfo{
	add:    {Name: "add", Bits: opInt | 266*extended},
	subf:   {Name: "subf", Bits: opInt | 40*extended},
	mullw:  {Name: "mullw", Bits: opInt | 235*extended},
	mulld:  {Name: "mulld", Bits: opInt | 233*extended},
	mulhd:  {Name: "mulhd", Bits: opInt | 73*extended},
	mulhdu: {Name: "mulhdu", Bits: opInt | 9*extended},
	divw:   {Name: "divw", Bits: opInt | 491*extended},
	divwu:  {Name: "divwu", Bits: opInt | 459*extended},
	divd:   {Name: "divd", Bits: opInt | 489*extended},
	divdu:  {Name: "divdu", Bits: opInt | 457*extended},
	neg:    {Name: "neg", Bits: opInt | 104*extended},

	addi:   {Name: "addi", Format: signed, Bits: 14 * primary},
	addis:  {Name: "addis", Format: signed, Bits: 15 * primary},
	subfic: {Name: "subfic", Format: signed, Bits: 8 * primary},
	mulli:  {Name: "mulli", Format: signed, Bits: 7 * primary},

	and:     {Name: "and", Format: logical, Bits: opInt | 28*extended},
	andc:    {Name: "andc", Format: logical, Bits: opInt | 60*extended},
	or:      {Name: "or", Format: logical, Bits: opInt | 444*extended},
	orc:     {Name: "orc", Format: logical, Bits: opInt | 412*extended},
	nor:     {Name: "nor", Format: logical, Bits: opInt | 124*extended},
	xor:     {Name: "xor", Format: logical, Bits: opInt | 316*extended},
	slw:     {Name: "slw", Format: logical, Bits: opInt | 24*extended},
	srw:     {Name: "srw", Format: logical, Bits: opInt | 536*extended},
	sraw:    {Name: "sraw", Format: logical, Bits: opInt | 792*extended},
	sld:     {Name: "sld", Format: logical, Bits: opInt | 27*extended},
	srd:     {Name: "srd", Format: logical, Bits: opInt | 539*extended},
	srad:    {Name: "srad", Format: logical, Bits: opInt | 794*extended},
	rotlw:   {Name: "rotlw", Format: logical, Bits: 23*primary | 31*extended},
	rotld:   {Name: "rotld", Format: logical, Bits: 30*primary | 8*extended},
	extsb:   {Name: "extsb", Format: logical, Bits: opInt | 954*extended},
	extsh:   {Name: "extsh", Format: logical, Bits: opInt | 922*extended},
	extsw:   {Name: "extsw", Format: logical, Bits: opInt | 986*extended},
	cntlzw:  {Name: "cntlzw", Format: logical, Bits: opInt | 26*extended},
	cntlzd:  {Name: "cntlzd", Format: logical, Bits: opInt | 58*extended},
	popcntw: {Name: "popcntw", Format: logical, Bits: opInt | 378*extended},
	popcntd: {Name: "popcntd", Format: logical, Bits: opInt | 506*extended},

	andi:  {Name: "andi.", Format: unsigned, Bits: 28 * primary},
	andis: {Name: "andis.", Format: unsigned, Bits: 29 * primary},
	ori:   {Name: "ori", Format: unsigned, Bits: 24 * primary},
	oris:  {Name: "oris", Format: unsigned, Bits: 25 * primary},
	xori:  {Name: "xori", Format: unsigned, Bits: 26 * primary},
	xoris: {Name: "xoris", Format: unsigned, Bits: 27 * primary},

	srawi:  {Name: "srawi", Format: rotate32, Bits: opInt | 824*extended},
	rlwinm: {Name: "rlwinm", Format: rotate32, Bits: 21 * primary},
	sradi:  {Name: "sradi", Format: rotate64, Bits: opInt | 826*extended},
	rldicl: {Name: "rldicl", Format: rotate64, Bits: 30 * primary},
	rldicr: {Name: "rldicr", Format: rotate64, Bits: 30*primary | 2*extended},

	fadd:    {Name: "fadd", Format: float, Bits: opDouble | 21*extended},
	fsub:    {Name: "fsub", Format: float, Bits: opDouble | 20*extended},
	fdiv:    {Name: "fdiv", Format: float, Bits: opDouble | 18*extended},
	fmul:    {Name: "fmul", Format: floatProduct, Bits: opDouble | 25*extended},
	fmadd:   {Name: "fmadd", Format: floatProduct, Bits: opDouble | 29*extended},
	fsqrt:   {Name: "fsqrt", Format: floatUnary, Bits: opDouble | 22*extended},
	fcfid:   {Name: "fcfid", Format: floatUnary, Bits: opDouble | 846*extended},
	fcfidu:  {Name: "fcfidu", Format: floatUnary, Bits: opDouble | 974*extended},
	fcpsgn:  {Name: "fcpsgn", Bits: opDouble | 8*extended},
	fmr:     {Name: "fmr", Format: floatExact, Bits: opDouble | 72*extended},
	fneg:    {Name: "fneg", Format: floatExact, Bits: opDouble | 40*extended},
	fabs:    {Name: "fabs", Format: floatExact, Bits: opDouble | 264*extended},
	frsp:    {Name: "frsp", Format: floatExact, Bits: opDouble | 12*extended},
	frim:    {Name: "frim", Format: floatExact, Bits: opDouble | 488*extended},
	frip:    {Name: "frip", Format: floatExact, Bits: opDouble | 456*extended},
	friz:    {Name: "friz", Format: floatExact, Bits: opDouble | 424*extended},
	frin:    {Name: "frin", Format: floatExact, Bits: opDouble | 392*extended},
	fctiwz:  {Name: "fctiwz", Format: floatExact, Bits: opDouble | 15*extended},
	fctiwuz: {Name: "fctiwuz", Format: floatExact, Bits: opDouble | 143*extended},
	fctidz:  {Name: "fctidz", Format: floatExact, Bits: opDouble | 815*extended},
	fctiduz: {Name: "fctiduz", Format: floatExact, Bits: opDouble | 943*extended},

	mtvsrwa: {Name: "mtvsrwa", Bits: opInt | 211*extended},
	mtvsrwz: {Name: "mtvsrwz", Bits: opInt | 243*extended},
	mtvsrd:  {Name: "mtvsrd", Bits: opInt | 179*extended},
	mfvsrd:  {Name: "mfvsrd", Format: logical, Bits: opInt | 51*extended},

	// Src[0] to, and Dst from, the word of a vector register that Cond names.
	toVector:   {Name: "tovector", Format: compound},
	fromVector: {Name: "fromvector", Format: compound},
	// The condition picks a successor.
	branch: {Name: "branch", Format: compound},
	// Src[1] if the condition holds, and else Src[0]. For an integer, None is zero.
	chooseInt:   {Name: "choose", Format: compound},
	chooseFloat: {Name: "choose", Format: compound, Traits: mir.Tied},
	// The loop of codegen.Selector.Update.
	update: {Name: "update", Format: compound, Traits: mir.EarlyDst},
}
