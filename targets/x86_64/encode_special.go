package x86_64

import (
	"debug/elf"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
)

// redZone is scratch memory below the stack pointer, which System V leaves to a function.
var redZone = mir.At(rsp, -8)

func (e encoder) special(in *mir.Inst) {
	switch in.Op {
	case sum:
		e.sum(in)
	case scaled:
		a := mir.Address{Origin: mir.AtBase, Base: in.Src[0], Index: in.Src[1], Shift: in.Cond, Offset: in.Imm}
		e.addressOf(in.Dst, a, in.Size)
	case imulImm:
		if codegen.FitsSigned(in.Imm, 8) {
			e.opImm(sized(0x6b, in.Size), in.Dst, either(in.Src[1], in), in.Imm, 1)
		} else {
			e.opImm(sized(0x69, in.Size), in.Dst, either(in.Src[1], in), in.Imm, 4)
		}
	case movzx:
		e.zeroExtend(in.Dst, register(in.Src[0]), in.Cond)
	case movsx:
		e.signExtend(in.Dst, register(in.Src[0]), in.Cond, in.Size)
	case bsf, bsr:
		e.op(sized(ops[in.Op].Bits, in.Size), in.Dst, register(in.Src[0]))
		e.op(sized(cmovcc|equal, in.Size), in.Dst, register(in.Src[1]))
	case bswap:
		e.withRegister(sized(map0F|0xc8, in.Size), in.Dst)
	case spreadSign:
		e.opcode(sized(0x99, in.Size), 0, 0, 0)
	case storeImm:
		e.opImm(sized(0xc7, in.Size), mir.None, in.Addr, in.Imm, min(in.Size, 4))
	case xchg, xadd, cmpxchg:
		const lock = 0xf0
		if in.Op != xchg { // which locks anyway
			e.bytes(lock)
		}
		e.op(sized(ops[in.Op].Bits, in.Size), max(in.Dst, in.Src[1]), in.Addr)
	case threadLocal:
		const fs = 0x64
		e.bytes(fs)
		e.op(movLoad|rexW, in.Dst, mir.At(mir.None, 0))
		e.arithmetic(ops[add].Bits, in, in.Dst, mir.None)
		e.Relocs[len(e.Relocs)-1].Type = uint32(elf.R_X86_64_GOTTPOFF)
	case branch:
		e.branch(in)
	case set:
		e.constant(in.Dst, 0, 4)
		e.op(map0F|0x90|byteRM|uint32(e.compare(in, in.Src[0], in.Src[1])), mir.None, register(in.Dst))
	case cmov, branchMove:
		e.choose(in)
	default:
		e.specialFloat(in)
	}
}

func (e encoder) specialFloat(in *mir.Inst) {
	x87 := [...]uint32{4: 0xd9, 8: 0xdd}[in.Size]
	switch in.Op {
	case rounds:
		e.sse(prefix66|map0F3A|withImm|0x0a|uint32(in.Size/8), in, register(in.Dst))
	case cvtsi2s:
		e.constant(in.Dst, 0, in.Size) // or it would wait for the lanes that it keeps
		e.op(sized(scalarOf(map0F|0x2a, in.Size), in.Cond), in.Dst, register(in.Src[0]))
	case cvtts2si:
		e.op(sized(scalarOf(map0F|0x2c, in.Size), in.Cond), in.Dst, register(in.Src[0]))
	case viaInt:
		e.op([...]uint32{4: prefixF3 | map0F | 0x5b, 8: prefix66 | map0F | 0xe6}[in.Size], in.Dst, register(in.Src[0]))
		e.op([...]uint32{4: map0F | 0x5b, 8: prefixF3 | map0F | 0xe6}[in.Size], in.Dst, register(in.Dst))
	case toX87:
		e.op(floatMove(in.Size)+1, in.Src[0], redZone)
		e.op(x87, mir.None, redZone)
	case fromX87:
		e.op(x87|3*digit, mir.None, redZone)
		if in.Dst != mir.None {
			e.op(floatMove(in.Size), in.Dst, redZone)
		}
	}
}

func (e encoder) sum(in *mir.Inst) {
	if in.Addr.Origin != mir.NoAddress {
		e.move(in.Dst, in.Src[0], 8)
		e.arithmetic(ops[add].Bits, in, in.Dst, mir.None)
		return
	}
	e.addressOf(in.Dst, mir.Address{Origin: mir.AtBase, Base: in.Src[0], Index: in.Src[1], Offset: in.Imm}, in.Size)
}

// compare sets the flags from x and y, and returns the code of the condition.
// A missing register is the address, or else the immediate.
func (e encoder) compare(in *mir.Inst, x, y mir.Reg) uint8 {
	const test = 0x85
	isImmediate := y == mir.None && (x == mir.None || in.Addr.Origin == mir.NoAddress)
	switch {
	case in.Cond&byUcomis != 0:
		e.op(map0F|0x2e|uint32(in.Size/8)*prefix66, x, either(y, in))
	case in.Cond&byTest != 0 && isImmediate:
		e.opImm(sized(0xf7, in.Size), mir.None, either(x, in), in.Imm, min(in.Size, 4))
	case in.Cond&byTest != 0:
		e.op(sized(test, in.Size), max(x, y), either(min(x, y), in))
	case isImmediate && x != mir.None && in.Imm == 0:
		e.op(sized(test, in.Size), x, register(x))
	default:
		e.arithmetic(cmpRow, in, x, y)
	}
	return in.Cond & codeMask
}

func (e encoder) branch(in *mir.Inst) {
	code := e.compare(in, in.Src[0], in.Src[1])
	if in.Cond&ordered != 0 {
		e.JumpTo(int(notEqual-code), codegen.Jump{Cond: parity})
	}
	e.Branch(codegen.Jump{Cond: code}, codegen.Jump{Cond: code ^ 1})
}

// choose overwrites one arm with the other, whichever of them Dst may be.
func (e encoder) choose(in *mir.Inst) {
	code, kept, chosen := e.compare(in, in.Src[2], in.Src[3]), in.Src[0], in.Src[1]
	if in.Dst == chosen {
		code, kept, chosen = code^1, chosen, kept
	}
	e.move(in.Dst, kept, 8)
	if in.Op == cmov {
		e.op(cmovcc|rexW|uint32(code), in.Dst, register(chosen))
		return
	}
	e.bytes(0x70|code^1, 0)
	skipped := len(e.Code)
	e.move(in.Dst, chosen, 8)
	e.Code[skipped-1] = byte(len(e.Code) - skipped)
}
