package mips32r6

import (
	"debug/elf"
	"encoding/binary"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
	"misfold/compiler/object"
)

var delaySlotRewrite = stage.Rewrite("fill-delay-slot")

const nop = 0

type encoder struct{ *codegen.Emitter }

func encode(emitter *codegen.Emitter, in *mir.Inst) {
	switch e := (encoder{emitter}); {
	case in.Op < mir.FirstTargetOp:
		e.common(in)
	case in.Op == branch:
		x, y := in.Src[0], in.Src[1]
		e.Branch(codegen.Jump{Cond: in.Cond, X: x, Y: y}, codegen.Jump{Cond: uint8(ir.Pred(in.Cond).Inverse()), X: x, Y: y})
	case in.Op == update:
		e.update(in)
	default:
		e.instruction(in)
	}
}

// r emits an instruction on registers, and i one with an immediate.

func (e encoder) r(op mir.Op, to, x, y mir.Reg) {
	e.instruction(&mir.Inst{Op: op, Dst: to, Src: [4]mir.Reg{x, y}})
}

func (e encoder) i(op mir.Op, to, x mir.Reg, n int64) {
	e.instruction(&mir.Inst{Op: op, Dst: to, Src: [4]mir.Reg{x}, Imm: n})
}

// By size.
var (
	loads       = [...]mir.Op{1: lbu, 2: lhu, 4: lw}
	signedLoads = [...]mir.Op{1: lb, 2: lh, 4: lw}
	floatLoads  = [...]mir.Op{4: lwc1, 8: ldc1}
	stores      = [...]mir.Op{1: sb, 2: sh, 4: sw}
	floatStores = [...]mir.Op{4: swc1, 8: sdc1}
)

func (e encoder) common(in *mir.Inst) {
	switch in.Op {
	case mir.Copy:
		e.move(in.Dst, in.Src[0])
	case mir.Const:
		e.constant(in.Dst, in.Imm, in.Size)
	case mir.AddressOf:
		e.access(addiu, in.Dst, in.Addr)
	case mir.Load:
		if in.Dst.IsFloat() {
			e.access(floatLoads[in.Size], in.Dst, in.Addr)
		} else {
			e.access(loads[in.Size], in.Dst, in.Addr)
		}
	case mir.LoadSigned:
		e.access(signedLoads[in.Size], in.Dst, in.Addr)
	case mir.Store:
		if in.Src[0].IsFloat() {
			e.access(floatStores[in.Size], in.Src[0], in.Addr)
		} else {
			e.access(stores[in.Size], in.Src[0], in.Addr)
		}
	case mir.AlignDown:
		e.constant(at, -in.Imm, 4)
		e.r(and, in.Dst, in.Src[0], at)
	case mir.Fence:
		e.i(sync, mir.None, mir.None, 0)
	case mir.Call:
		e.call(in, balc, ra)
	case mir.TailCall:
		e.call(in, bc, zero)
	case mir.Ret:
		e.jumpTo(ra, zero)
	case mir.JumpTable:
		e.instruction(&mir.Inst{Op: lsa, Dst: at, Src: in.Src, Imm: 2})
		e.i(lw, at, at, 0)
		e.r(addu, at, at, in.Src[1])
		e.jumpTo(at, zero)
	case mir.Trap:
		e.i(trap, mir.None, mir.None, 0)
	}
}

func (e encoder) move(to, from mir.Reg) {
	switch {
	case to.IsFloat() && from.IsFloat():
		e.instruction(&mir.Inst{Op: fmov, Size: 8, Dst: to, Src: mir.Srcs(from)})
	case to.IsFloat():
		e.r(mtc1, to, from, mir.None)
	case from.IsFloat():
		e.r(mfc1, to, from, mir.None)
	default:
		e.r(or, to, from, zero)
	}
}

func (e encoder) constant(to mir.Reg, n int64, size uint8) {
	switch high, low := n>>16&0xffff, n&0xffff; {
	case to.IsFloat():
		if e.move(to, zero); size == 8 {
			e.r(mthc1, to, zero, mir.None)
		}
	case codegen.FitsSigned(n, 16):
		e.i(addiu, to, zero, n)
	case high == 0:
		e.i(ori, to, zero, low)
	default:
		if e.i(lui, to, mir.None, high); low != 0 {
			e.i(ori, to, to, low)
		}
	}
}

// access emits an instruction that takes a base and an offset.
func (e encoder) access(op mir.Op, r mir.Reg, a mir.Address) {
	switch high, low := codegen.Split(a.Offset, 16); {
	case a.Origin == mir.AtSymbol:
		e.Reloc(uint32(elf.R_MIPS_HI16), a)
		e.i(lui, at, mir.None, 0)
		e.Reloc(uint32(elf.R_MIPS_LO16), a)
		e.i(op, r, at, 0)
	case high == 0:
		e.i(op, r, a.Base, low)
	default:
		e.i(aui, at, a.Base, high&0xffff)
		e.i(op, r, at, low)
	}
}

func (e encoder) call(in *mir.Inst, direct mir.Op, link mir.Reg) {
	if in.Src[0] != mir.None {
		e.jumpTo(in.Src[0], link)
		return
	}
	e.Reloc(uint32(object.RelocMIPSPC26S2), in.Addr.Plus(-4))
	e.i(direct, mir.None, mir.None, 4)
}

// jumpTo emits a jalr, which release 6 also has for returns and jumps. The instruction before it may fill its delay slot.
func (e encoder) jumpTo(address, link mir.Reg) {
	slot := uint32(nop)
	if last := len(e.Code) - 4; len(e.Movable()) > 0 && canDelay(e.Code, address) && e.Door.Allows(delaySlotRewrite) {
		slot, e.Code = binary.BigEndian.Uint32(e.Code[last:]), e.Code[:last]
	}
	e.r(jalr, link, address, mir.None)
	e.Word(slot)
}

// canDelay reports whether the last instruction of some code does the same after a jump to a register.
// It must be no jump, lie in no other's slot, and have no field that may name that register or ra.
func canDelay(code []byte, address mir.Reg) bool {
	last := len(code) - 4
	word := binary.BigEndian.Uint32(code[last:])
	for _, unit := range [...]uint32{rs, rt, rd} {
		if n := word / unit & 31; n == address.Number() || n == ra.Number() {
			return false
		}
	}
	return !isTransfer(code[last:]) && !isTransfer(code[max(last-4, 0):])
}

// transfers is the set of the major opcodes of all branches.
var transfers = func() (set uint64) {
	for op := bc; op < branch; op++ {
		set |= 1 << (ops[op].Bits / major)
	}
	return set
}()

func isTransfer(code []byte) bool {
	if len(code) < 4 {
		return false
	}
	word := binary.BigEndian.Uint32(code)
	return transfers>>(word/major)&1 != 0 || word&^(31*rs|31*rd) == ops[jalr].Bits
}

func pad(e *codegen.Emitter, bytes int) {
	for range bytes / 4 {
		e.Word(nop)
	}
}

// encodeJump uses compact branches only. They have no delay slot, but no jump may follow a conditional one.
func encodeJump(emitter *codegen.Emitter, j codegen.Jump, form int, distance int64) {
	switch e, pred := (encoder{emitter}), ir.Pred(j.Cond); {
	case j.Always:
		e.i(bc, mir.None, mir.None, distance)
	case form == 0:
		e.branchIf(pred, j.X, j.Y, distance)
	default:
		e.branchIf(pred.Inverse(), j.X, j.Y, 12)
		e.Word(nop)
		e.i(bc, mir.None, mir.None, distance-8)
	}
}

// The branches by predicate: on two different registers, against zero, and on one register with itself.
// Where there is none, the first needs its operands swapped, and the others never branch.
var (
	onRegisters = [ir.SLE + 1]mir.Op{ir.EQ: beqc, ir.NE: bnec, ir.SLT: bltc, ir.SGE: bgec, ir.ULT: bltuc, ir.UGE: bgeuc}
	againstZero = [ir.SLE + 1]mir.Op{
		ir.EQ: beqzc, ir.NE: bnezc, ir.SLT: bltzc, ir.SGE: bgezc, ir.SGT: bgtzc, ir.SLE: blezc, ir.UGT: bnezc, ir.ULE: beqzc, ir.UGE: bc,
	}
	onItself = [ir.SLE + 1]mir.Op{ir.EQ: bc, ir.SGE: bc, ir.SLE: bc, ir.UGE: bc, ir.ULE: bc}
)

// branchIf emits exactly one instruction. The same opcodes mean other branches where
// a register is zero, where the two are one, and for equality where they come in descending order.
func (e encoder) branchIf(pred ir.Pred, x, y mir.Reg, distance int64) {
	if x == zero || y != zero && (onRegisters[pred] == 0 || pred.IsEquality() && x > y) {
		pred, x, y = pred.Swapped(), y, x
	}
	op := onRegisters[pred]
	if x == y {
		op = onItself[pred]
	} else if y == zero {
		op = againstZero[pred]
	}
	if op == 0 {
		e.Word(nop)
	} else {
		e.instruction(&mir.Inst{Op: op, Src: [4]mir.Reg{x, y}, Imm: distance})
	}
}

func (e encoder) update(in *mir.Inst) {
	start, address := len(e.Code), in.Src[0]
	e.i(ll, in.Dst, address, 0)
	if expected := in.Src[2]; expected != mir.None {
		e.branchIf(ir.NE, in.Dst, expected, 20)
	}
	if op := ir.Op(in.Cond); op == ir.OpStore {
		e.move(at, in.Src[1])
	} else {
		e.r(binaryOps[op], at, in.Dst, in.Src[1])
	}
	e.i(sc, at, address, 0)
	e.branchIf(ir.EQ, at, zero, int64(start-len(e.Code)))
	e.Word(nop)
}
