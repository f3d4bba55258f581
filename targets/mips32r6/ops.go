package mips32r6

import "misfold/compiler/codegen/mir"

// Up to branch, each operation is one instruction.
const (
	addu = mir.FirstTargetOp + iota
	subu
	and
	or
	xor
	nor
	slt
	sltu
	mul
	muh
	muhu
	div
	divu
	mod
	modu
	seleqz
	selnez
	lsa
	sllv
	srlv
	srav
	rotrv
	sll
	srl
	sra
	rotr
	ext
	clz
	seb
	seh
	wsbh
	bitswap

	lui
	aui
	addiu
	slti
	sltiu
	andi
	ori
	xori

	fadd
	fsub
	fmul
	fdiv
	fmin
	fmax
	fmaddf
	fsel
	fsqrt
	fabs
	fneg
	fmov
	frint
	truncToWord
	singleOfDouble
	doubleOfSingle
	singleOfWord
	doubleOfWord
	cmpUN
	cmpEQ
	cmpUEQ
	cmpLT
	cmpULT
	cmpLE
	cmpULE

	mfc1
	mtc1
	mthc1
	lb
	lbu
	lh
	lhu
	lw
	ll
	lwc1
	ldc1
	sb
	sh
	sw
	sc
	swc1
	sdc1
	sync
	trap

	jalr
	bc
	balc
	beqzc
	bnezc
	blezc
	bgtzc
	bgezc
	bltzc
	beqc
	bnec
	bgec
	bltc
	bgeuc
	bltuc

	branch // the integer ir.Pred in Cond, on Src[0] and Src[1], picks a successor
	update // the loop of codegen.Selector.Update

	numOps
)

// The units of the major opcode and of the fields below it.
const (
	major = 1 << 26
	rs    = 1 << 21
	rt    = 1 << 16
	rd    = 1 << 11
	sa    = 1 << 6

	special3 = 31 * major
	cop1     = 17 * major
	onSingle = cop1 | 16*rs
	onWord   = cop1 | 20*rs // in a compare, singles
	onDouble = rs           // added to either, by Size 8, where the name ends in a dot
)

var ops = [numOps]mir.OpInfo{
	addu:    {Name: "addu", Bits: 0x21},
	subu:    {Name: "subu", Bits: 0x23},
	and:     {Name: "and", Bits: 0x24},
	or:      {Name: "or", Bits: 0x25},
	xor:     {Name: "xor", Bits: 0x26},
	nor:     {Name: "nor", Bits: 0x27},
	slt:     {Name: "slt", Bits: 0x2a},
	sltu:    {Name: "sltu", Bits: 0x2b},
	mul:     {Name: "mul", Bits: 2*sa | 0x18},
	muh:     {Name: "muh", Bits: 3*sa | 0x18},
	muhu:    {Name: "muhu", Bits: 3*sa | 0x19},
	div:     {Name: "div", Bits: 2*sa | 0x1a},
	divu:    {Name: "divu", Bits: 2*sa | 0x1b},
	mod:     {Name: "mod", Bits: 3*sa | 0x1a},
	modu:    {Name: "modu", Bits: 3*sa | 0x1b},
	seleqz:  {Name: "seleqz", Bits: 0x35},
	selnez:  {Name: "selnez", Bits: 0x37},
	lsa:     {Name: "lsa", Format: scaledSum, Bits: 0x05},
	sllv:    {Name: "sllv", Format: shift, Bits: 0x04},
	srlv:    {Name: "srlv", Format: shift, Bits: 0x06},
	srav:    {Name: "srav", Format: shift, Bits: 0x07},
	rotrv:   {Name: "rotrv", Format: shift, Bits: sa | 0x06},
	sll:     {Name: "sll", Format: constantShift, Bits: 0x00},
	srl:     {Name: "srl", Format: constantShift, Bits: 0x02},
	sra:     {Name: "sra", Format: constantShift, Bits: 0x03},
	rotr:    {Name: "rotr", Format: constantShift, Bits: rs | 0x02},
	ext:     {Name: "ext", Format: extraction, Bits: special3},
	clz:     {Name: "clz", Format: count, Bits: sa | 0x10},
	seb:     {Name: "seb", Format: unary, Bits: special3 | 0x10*sa | 0x20},
	seh:     {Name: "seh", Format: unary, Bits: special3 | 0x18*sa | 0x20},
	wsbh:    {Name: "wsbh", Format: unary, Bits: special3 | 0x02*sa | 0x20},
	bitswap: {Name: "bitswap", Format: unary, Bits: special3 | 0x20},

	lui:   {Name: "lui", Format: upper, Bits: 15 * major},
	aui:   {Name: "aui", Format: unsigned, Bits: 15 * major},
	addiu: {Name: "addiu", Format: signed, Bits: 9 * major},
	slti:  {Name: "slti", Format: signed, Bits: 10 * major},
	sltiu: {Name: "sltiu", Format: signed, Bits: 11 * major},
	andi:  {Name: "andi", Format: unsigned, Bits: 12 * major},
	ori:   {Name: "ori", Format: unsigned, Bits: 13 * major},
	xori:  {Name: "xori", Format: unsigned, Bits: 14 * major},

	fadd:           {Name: "add.", Format: float, Bits: onSingle},
	fsub:           {Name: "sub.", Format: float, Bits: onSingle | 0x01},
	fmul:           {Name: "mul.", Format: float, Bits: onSingle | 0x02},
	fdiv:           {Name: "div.", Format: float, Bits: onSingle | 0x03},
	fmin:           {Name: "min.", Format: float, Bits: onSingle | 0x1c},
	fmax:           {Name: "max.", Format: float, Bits: onSingle | 0x1e},
	fmaddf:         {Name: "maddf.", Format: floatInPlace, Bits: onSingle | 0x18, Traits: mir.Tied},
	fsel:           {Name: "sel.", Format: floatInPlace, Bits: onSingle | 0x10, Traits: mir.Tied},
	fsqrt:          {Name: "sqrt.", Format: floatUnary, Bits: onSingle | 0x04},
	fabs:           {Name: "abs.", Format: floatUnary, Bits: onSingle | 0x05},
	fmov:           {Name: "mov.", Format: floatUnary, Bits: onSingle | 0x06},
	fneg:           {Name: "neg.", Format: floatUnary, Bits: onSingle | 0x07},
	frint:          {Name: "rint.", Format: floatUnary, Bits: onSingle | 0x1a},
	truncToWord:    {Name: "trunc.w.", Format: floatUnary, Bits: onSingle | 0x0d},
	singleOfDouble: {Name: "cvt.s.d", Format: floatUnary, Bits: onSingle | onDouble | 0x20},
	doubleOfSingle: {Name: "cvt.d.s", Format: floatUnary, Bits: onSingle | 0x21},
	singleOfWord:   {Name: "cvt.s.w", Format: floatUnary, Bits: onWord | 0x20},
	doubleOfWord:   {Name: "cvt.d.w", Format: floatUnary, Bits: onWord | 0x21},
	cmpUN:          {Name: "cmp.un.", Format: float, Bits: onWord | 1},
	cmpEQ:          {Name: "cmp.eq.", Format: float, Bits: onWord | 2},
	cmpUEQ:         {Name: "cmp.ueq.", Format: float, Bits: onWord | 3},
	cmpLT:          {Name: "cmp.lt.", Format: float, Bits: onWord | 4},
	cmpULT:         {Name: "cmp.ult.", Format: float, Bits: onWord | 5},
	cmpLE:          {Name: "cmp.le.", Format: float, Bits: onWord | 6},
	cmpULE:         {Name: "cmp.ule.", Format: float, Bits: onWord | 7},

	mfc1:  {Name: "mfc1", Format: fromFloat, Bits: cop1},
	mtc1:  {Name: "mtc1", Format: toFloat, Bits: cop1 | 4*rs},
	mthc1: {Name: "mthc1", Format: toFloat, Bits: cop1 | 7*rs},
	lb:    {Name: "lb", Format: memory, Bits: 32 * major},
	lbu:   {Name: "lbu", Format: memory, Bits: 36 * major},
	lh:    {Name: "lh", Format: memory, Bits: 33 * major},
	lhu:   {Name: "lhu", Format: memory, Bits: 37 * major},
	lw:    {Name: "lw", Format: memory, Bits: 35 * major},
	ll:    {Name: "ll", Format: linked, Bits: special3 | 0x36},
	lwc1:  {Name: "lwc1", Format: floatMemory, Bits: 49 * major},
	ldc1:  {Name: "ldc1", Format: floatMemory, Bits: 53 * major},
	sb:    {Name: "sb", Format: memory, Bits: 40 * major},
	sh:    {Name: "sh", Format: memory, Bits: 41 * major},
	sw:    {Name: "sw", Format: memory, Bits: 43 * major},
	sc:    {Name: "sc", Format: linked, Bits: special3 | 0x26},
	swc1:  {Name: "swc1", Format: floatMemory, Bits: 57 * major},
	sdc1:  {Name: "sdc1", Format: floatMemory, Bits: 61 * major},
	sync:  {Name: "sync", Format: bare, Bits: 0x0f},
	trap:  {Name: "break", Format: bare, Bits: 0x0d},

	// Branches that share an opcode differ in their registers, so the more particular come first.
	jalr:  {Name: "jalr", Format: count, Bits: 0x09},
	bc:    {Name: "bc", Format: always, Bits: 50 * major},
	balc:  {Name: "balc", Format: always, Bits: 58 * major},
	beqzc: {Name: "beqzc", Format: ifZero, Bits: 54 * major},
	bnezc: {Name: "bnezc", Format: ifZero, Bits: 62 * major},
	blezc: {Name: "blezc", Format: ifSecond, Bits: 22 * major},
	bgtzc: {Name: "bgtzc", Format: ifSecond, Bits: 23 * major},
	bgezc: {Name: "bgezc", Format: ifTwice, Bits: 22 * major},
	bltzc: {Name: "bltzc", Format: ifTwice, Bits: 23 * major},
	beqc:  {Name: "beqc", Format: ifBoth, Bits: 8 * major},
	bnec:  {Name: "bnec", Format: ifBoth, Bits: 24 * major},
	bgec:  {Name: "bgec", Format: ifBoth, Bits: 22 * major},
	bltc:  {Name: "bltc", Format: ifBoth, Bits: 23 * major},
	bgeuc: {Name: "bgeuc", Format: ifBoth, Bits: 6 * major},
	bltuc: {Name: "bltuc", Format: ifBoth, Bits: 7 * major},

	branch: {Name: "branch"},
	update: {Name: "update", Traits: mir.EarlyDst},
}
