package ppc64

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"golang.org/x/arch/ppc64/ppc64asm"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

type encoder struct {
	*codegen.Emitter
	variant
}

func (v variant) encode(emitter *codegen.Emitter, in *mir.Inst) {
	e := encoder{emitter, v}
	if in.Op < mir.FirstTargetOp {
		e.common(in)
		return
	}
	info := &ops[in.Op]
	opcode, x, y := info.Bits, in.Src[0], in.Src[1]
	if in.Size == 4 && float <= info.Format && info.Format <= floatUnary {
		opcode ^= opDouble ^ opSingle
	}
	switch info.Format {
	case arithmetic, float:
		e.x(opcode, in.Dst, x, y)
	case signed:
		e.d(opcode, in.Dst, x, in.Imm)
	case logical:
		if in.Op == or && in.Dst == x && x == y { // that would be a hint to change the thread's priority, and stops Unicorn
			return
		}
		e.x(opcode, x, in.Dst, y)
	case unsigned:
		e.x(opcode|e.Unsigned(in.Imm, 16), x, in.Dst, mir.None)
	case rotate32:
		e.x(opcode|e.Unsigned(in.Imm, 5)<<11|e.Unsigned(int64(in.Cond), 5)<<6|e.Unsigned(int64(in.Size), 5)<<1, x, in.Dst, mir.None)
	case rotate64:
		n, edge := e.Unsigned(in.Imm, 6), e.Unsigned(int64(in.Cond), 6)
		e.x(opcode|n&31<<11|n>>5<<1|edge&31<<6|edge&32, x, in.Dst, mir.None)
	case floatProduct:
		e.x(opcode|y.Number()<<6, in.Dst, x, in.Src[2])
	case floatUnary, floatExact:
		e.x(opcode, in.Dst, mir.None, x)
	default:
		e.compound(in)
	}
}

// x emits an instruction with three registers, and d one with two and a signed immediate.

func (e encoder) x(opcode uint32, t, a, b mir.Reg) {
	e.Word(opcode | t.Number()<<21 | a.Number()<<16 | b.Number()<<11)
}

func (e encoder) d(opcode uint32, t, a mir.Reg, n int64) { e.x(opcode|e.Signed(n, 16), t, a, mir.None) }

// op emits an operation of the table, with up to two registers and an immediate.
func (e encoder) op(op mir.Op, dst, x, y mir.Reg, n int64) {
	e.Inst(mir.Inst{Op: op, Dst: dst, Src: [4]mir.Reg{x, y}, Imm: n})
}

func (e encoder) compound(in *mir.Inst) {
	const isel = opInt | 15*extended
	switch in.Op {
	case toVector:
		e.toVector(in.Cond, in.Src[0])
	case fromVector:
		e.fromVector(in.Dst, in.Cond)
	case update:
		e.update(in)
	case branch:
		cond := e.compare(in)
		e.Branch(codegen.Jump{Cond: cond}, codegen.Jump{Cond: cond ^ isClear})
	case chooseFloat:
		e.bc(e.compare(in)^isClear, 8)
		e.op(fmr, in.Dst, in.Src[1], mir.None, 0)
	case chooseInt:
		cond, ifSet, ifClear := e.compare(in), in.Src[1], in.Src[0]
		if cond&isClear != 0 {
			ifSet, ifClear = ifClear, ifSet
		}
		if ifClear == mir.None { // only the other operand reads r0 as zero
			e.constant(r0, 0)
		}
		e.x(isel|uint32(cond&^isClear)<<6, in.Dst, ifSet, ifClear)
	}
}

// A condition is a bit of CR0, which must be set, or with isClear must not.
const (
	less = iota
	greater
	equal
	unordered
	isClear
)

var intConditions = [...]uint8{
	ir.EQ: equal, ir.NE: equal | isClear, ir.ULT: less, ir.UGE: less | isClear, ir.UGT: greater, ir.ULE: greater | isClear,
}

// compare sets CR0 from an instruction's operands, and gives its condition.
func (e encoder) compare(in *mir.Inst) (cond uint8) {
	const cmp, cmpl, cmpi, cmpli = opInt, opInt | 32*extended, 11 * primary, 10 * primary
	pred, x, y, wide := ir.Pred(in.Cond), in.Src[2], in.Src[3], uint32(in.Size/8)<<21
	switch {
	case pred.IsFloat():
		return e.compareFloats(pred, x, y)
	case in.Size == testsMask:
		e.op(andi, r0, x, mir.None, in.Imm)
	case y != mir.None && pred.IsUnsigned():
		e.x(cmpl|wide, mir.None, x, y)
	case y != mir.None:
		e.x(cmp|wide, mir.None, x, y)
	case isLogical(pred, in.Imm):
		e.x(cmpli|wide|e.Unsigned(in.Imm, 16), mir.None, x, mir.None)
	default:
		e.d(cmpi|wide, mir.None, x, in.Imm)
	}
	return intConditions[pred.Unsigned()]
}

// compareFloats takes a predicate as the set of its outcomes, each of which has a bit.
func (e encoder) compareFloats(pred ir.Pred, x, y mir.Reg) (cond uint8) {
	const fcmpu, cror = opDouble, 19*primary | 449*extended
	bitOf := [...]uint8{equal, greater, less, unordered}
	e.x(fcmpu, mir.None, x, y)
	if bits.OnesCount8(uint8(pred)) == 3 {
		pred, cond = pred.Inverse(), isClear
	}
	first, last := bitOf[bits.TrailingZeros8(uint8(pred))], bitOf[bits.Len8(uint8(pred))-1]
	if first != last {
		e.Word(cror | uint32(first)<<21 | uint32(first)<<16 | uint32(last)<<11)
	}
	return cond | first
}

const opBranch = 18 * primary

func (e encoder) bc(cond uint8, distance int64) {
	const ifSet, ifClear = 12 << 21, 4 << 21
	opcode := uint32(16*primary | ifSet)
	if cond&isClear != 0 {
		opcode ^= ifSet ^ ifClear
	}
	e.Word(opcode | uint32(cond&^isClear)<<16 | e.Signed(distance, 16))
}

func encodeJump(emitter *codegen.Emitter, j codegen.Jump, form int, distance int64) {
	e := encoder{Emitter: emitter}
	switch {
	case j.Always:
		e.Word(opBranch | e.Signed(distance, 26))
	case form == 0:
		e.bc(j.Cond, distance)
	default:
		e.bc(j.Cond^isClear, 8)
		e.Word(opBranch | e.Signed(distance-4, 26))
	}
}

func (e encoder) update(in *mir.Inst) {
	load, store := uint32(opInt|20*extended), uint32(opInt|150*extended|1)
	if in.Size == 8 {
		load, store = opInt|84*extended, opInt|214*extended|1
	}
	start, address, stored := len(e.Code), in.Src[0], r0
	e.x(load, in.Dst, mir.None, address)
	if expected := in.Src[2]; expected != mir.None {
		e.bc(e.compare(&mir.Inst{Size: in.Size, Cond: uint8(ir.NE), Src: [4]mir.Reg{2: in.Dst, 3: expected}}), 12)
	}
	switch op := ir.Op(in.Cond); op {
	case ir.OpStore:
		stored = in.Src[1]
	case ir.OpSub:
		e.op(subf, stored, in.Src[1], in.Dst, 0)
	default:
		e.op(binaryOps[op][0], stored, in.Dst, in.Src[1], 0)
	}
	e.x(store, stored, mir.None, address)
	e.bc(equal|isClear, int64(start-len(e.Code)))
}

// In these instructions, the bits that make a register field name a vector register and not a float one.
const (
	xxpermdi = 60*primary | 10<<3

	vectorT, vectorB, vectorA = 1, 2, 4
)

// toVector moves the first word into a vector register's high half, and then joins the second with it.
func (e encoder) toVector(word uint8, from mir.Reg) {
	vector := f0 + mir.Reg(word/2)
	if word%2 == 0 {
		e.x(ops[mtvsrd].Bits|vectorT, vector, from, mir.None)
		return
	}
	e.op(mtvsrd, f0, from, mir.None, 0)
	if e.layout.BigEndian {
		e.x(xxpermdi|vectorT|vectorA, vector, vector, f0)
	} else {
		e.x(xxpermdi|vectorT|vectorB, vector, f0, vector)
	}
}

func (e encoder) fromVector(to mir.Reg, word uint8) {
	const swapHalves = 2 << 8
	if vector := f0 + mir.Reg(word/2); word%2 == 0 == e.layout.BigEndian {
		e.x(ops[mfvsrd].Bits|vectorT, vector, to, mir.None)
	} else {
		e.x(xxpermdi|swapHalves|vectorA|vectorB, f0, vector, vector)
		e.op(mfvsrd, to, f0, mir.None, 0)
	}
}

func disassembler(order binary.ByteOrder) func([]byte, uint64) (string, int) {
	return func(code []byte, pc uint64) (text string, size int) {
		inst, err := ppc64asm.Decode(code, order)
		if err != nil {
			return "(bad)", min(len(code), 4)
		}
		if inst.Op == ppc64asm.OR && inst.Args[1] == inst.Args[2] {
			return fmt.Sprintf("mr %s,%s", inst.Args[0], inst.Args[1]), inst.Len
		}
		return ppc64asm.GNUSyntax(inst, pc), inst.Len
	}
}
