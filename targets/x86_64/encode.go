package x86_64

import (
	"debug/elf"
	"encoding/binary"
	"math"
	"slices"

	"golang.org/x/arch/x86/x86asm"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
)

// Opcodes that no row of the table has to itself.
const (
	movStore = 0x89
	movLoad  = 0x8b
	lea      = 0x8d
	movaps   = map0F | 0x28
	movups   = map0F | 0x10 // with a prefix, movss or movsd; plus one, it stores
	cmovcc   = map0F | 0x40
	cmpRow   = 7
)

func encode(emitter *codegen.Emitter, in *mir.Inst) {
	e := encoder{emitter}
	if in.Op < mir.FirstTargetOp {
		e.common(in)
		return
	}
	switch info := &ops[in.Op]; info.Format {
	case arithmetic:
		e.arithmetic(info.Bits, in, in.Dst, in.Src[1])
	case toMemory:
		e.arithmetic(info.Bits, in, mir.None, in.Src[0])
	case plain:
		e.op(sized(info.Bits, in.Size), in.Dst, either(in.Src[1], in))
	case unary:
		e.op(sized(info.Bits, in.Size), mir.None, register(in.Dst))
	case wide:
		e.op(sized(info.Bits, in.Size), mir.None, either(in.Src[1], in))
	case shift:
		e.shift(info.Bits, in)
	case scalar:
		e.sse(scalarOf(info.Bits, in.Size), in, either(in.Src[1], in))
	case scalarUnary:
		e.sse(scalarOf(info.Bits, in.Size), in, register(in.Dst))
	case packed:
		e.sse(info.Bits, in, either(in.Src[1], in))
	case packedShift:
		e.sse(info.Bits|withImm, &mir.Inst{Imm: in.Imm}, register(in.Dst))
	case extracting:
		e.sse(info.Bits, &mir.Inst{Dst: in.Src[1], Imm: in.Imm}, register(in.Dst))
	default:
		e.special(in)
	}
}

func (e encoder) sse(opcode uint32, in *mir.Inst, rm operand) {
	if opcode&withImm == 0 {
		e.op(opcode, in.Dst, rm)
	} else {
		e.opImm(opcode, in.Dst, rm, int64(int8(e.Unsigned(in.Imm, 8))), 1)
	}
}

// arithmetic emits an operation of the first eight rows on x and y. A missing register is the address, or else the immediate.
func (e encoder) arithmetic(row uint32, in *mir.Inst, x, y mir.Reg) {
	switch {
	case y != mir.None:
		e.op(sized(row<<3|1, in.Size), y, either(x, in))
	case x != mir.None && in.Addr.Origin != mir.NoAddress:
		e.op(sized(row<<3|3, in.Size), x, in.Addr)
	case in.Size > 1 && codegen.FitsSigned(in.Imm, 8):
		e.opImm(sized(0x83|row*digit, in.Size), mir.None, either(x, in), in.Imm, 1)
	default:
		e.opImm(sized(0x81|row*digit, in.Size), mir.None, either(x, in), in.Imm, min(in.Size, 4))
	}
}

func (e encoder) shift(which uint32, in *mir.Inst) {
	switch {
	case in.Src[1] != mir.None:
		e.op(sized(0xd3|which, in.Size), mir.None, register(in.Dst))
	case in.Imm == 1:
		e.op(sized(0xd1|which, in.Size), mir.None, register(in.Dst))
	default:
		e.opImm(sized(0xc1|which, in.Size), mir.None, register(in.Dst), int64(e.Unsigned(in.Imm, 6)), 1)
	}
}

func (e encoder) common(in *mir.Inst) {
	switch in.Op {
	case mir.Copy:
		e.move(in.Dst, in.Src[0], in.Size)
	case mir.Const:
		e.constant(in.Dst, in.Imm, in.Size)
	case mir.AddressOf:
		e.addressOf(in.Dst, in.Addr, 8)
	case mir.Load:
		if in.Dst.IsFloat() {
			e.op(floatMove(in.Size), in.Dst, in.Addr)
		} else {
			e.zeroExtend(in.Dst, in.Addr, in.Size)
		}
	case mir.LoadSigned:
		e.signExtend(in.Dst, in.Addr, in.Size, 8)
	case mir.Store:
		if in.Src[0].IsFloat() {
			e.op(floatMove(in.Size)+1, in.Src[0], in.Addr)
		} else {
			e.op(sized(movStore, in.Size), in.Src[0], in.Addr)
		}
	case mir.AlignDown:
		e.move(in.Dst, in.Src[0], 8)
		e.arithmetic(ops[and].Bits, &mir.Inst{Size: 8, Imm: -in.Imm}, in.Dst, mir.None)
	case mir.Fence:
		e.bytes(0x0f, 0xae, 0xf0)
	case mir.Call:
		e.transfer(in, 0xe8, 2*digit)
	case mir.TailCall:
		e.transfer(in, 0xe9, 4*digit)
	case mir.Ret:
		e.bytes(0xc3)
	case mir.JumpTable:
		e.signExtend(in.Tmp, mir.Address{Origin: mir.AtBase, Base: in.Src[1], Index: in.Src[0], Shift: 2}, 4, 8)
		e.arithmetic(ops[add].Bits, &mir.Inst{Size: 8}, in.Tmp, in.Src[1])
		e.op(0xff|4*digit, mir.None, register(in.Tmp))
	case mir.Trap:
		e.bytes(0x0f, 0x0b)
	}
}

func (e encoder) transfer(in *mir.Inst, direct byte, indirect uint32) {
	if in.Src[0] != mir.None {
		e.op(0xff|indirect, mir.None, register(in.Src[0]))
		return
	}
	e.bytes(direct)
	e.relative(elf.R_X86_64_PLT32, in.Addr)
}

func floatMove(size uint8) uint32 {
	if size == 16 {
		return movups
	}
	return scalarOf(movups, size)
}

// move copies a register, and leaves the flags alone.
func (e encoder) move(to, from mir.Reg, size uint8) {
	switch {
	case to == from:
	case to.IsFloat() && from.IsFloat():
		e.op(movaps, to, register(from))
	case to.IsFloat():
		e.op(sized(prefix66|map0F|0x6e, size), to, register(from))
	case from.IsFloat():
		e.op(sized(prefix66|map0F|0x7e, size), from, register(to))
	default:
		e.op(movStore|rexW, from, register(to))
	}
}

// constant leaves the upper half of the register zero if size is 4.
func (e encoder) constant(to mir.Reg, n int64, size uint8) {
	switch {
	case to.IsFloat():
		e.op(ops[xorps].Bits, to, register(to))
	case n == 0:
		e.op(ops[xor].Bits<<3|1, to, register(to))
	case size == 4 || uint64(n) <= math.MaxUint32:
		e.withRegister(0xb8, to)
		e.Word(uint32(n))
	case codegen.FitsSigned(n, 32):
		e.opImm(0xc7|rexW, mir.None, register(to), n, 4)
	default:
		e.withRegister(0xb8|rexW, to)
		e.Code = binary.LittleEndian.AppendUint64(e.Code, uint64(n))
	}
}

func (e encoder) addressOf(to mir.Reg, a mir.Address, size uint8) {
	switch {
	case a == mir.At(a.Base, 0) && size == 8:
		e.move(to, a.Base, size)
	case a == mir.At(to, a.Offset):
		e.arithmetic(ops[add].Bits, &mir.Inst{Size: size, Imm: a.Offset}, to, mir.None)
	case a.Origin == mir.AtBase && a.Base != mir.None && a.Shift == 0 && a.Offset == 0 && (a.Base == to || a.Index == to):
		e.arithmetic(ops[add].Bits, &mir.Inst{Size: size}, to, a.Base^a.Index^to)
	default:
		e.op(sized(lea, size), to, a)
	}
}

func (e encoder) zeroExtend(to mir.Reg, from operand, size uint8) {
	e.op([...]uint32{1: map0F | 0xb6 | byteRM, 2: map0F | 0xb7, 4: movLoad, 8: movLoad | rexW}[size], to, from)
}

func (e encoder) signExtend(to mir.Reg, from operand, fromSize, toSize uint8) {
	e.op(sized([...]uint32{1: map0F | 0xbe | byteRM, 2: map0F | 0xbf, 4: 0x63, 8: movLoad}[fromSize], toSize), to, from)
}

func encodeJump(emitter *codegen.Emitter, j codegen.Jump, form int, distance int64) {
	e, start := encoder{emitter}, len(emitter.Code)
	switch {
	case j.Always:
		e.bytes([...]byte{0xeb, 0xe9}[form])
	case form == 0:
		e.bytes(0x70 | j.Cond)
	default:
		e.bytes(0x0f, 0x80|j.Cond)
	}
	size := [...]uint8{1, 4}[form]
	e.immediate(distance-int64(len(e.Code)-start)-int64(size), size)
}

var nops = [...]string{
	1: "\x90",
	2: "\x66\x90",
	3: "\x0f\x1f\x00",
	4: "\x0f\x1f\x40\x00",
	5: "\x0f\x1f\x44\x00\x00",
	6: "\x66\x0f\x1f\x44\x00\x00",
	7: "\x0f\x1f\x80\x00\x00\x00\x00",
	8: "\x0f\x1f\x84\x00\x00\x00\x00\x00",
	9: "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

func pad(e *codegen.Emitter, bytes int) {
	for ; bytes > 0; bytes -= len(nops) - 1 {
		e.Code = append(e.Code, nops[min(bytes, len(nops)-1)]...)
	}
}

func enter(f *codegen.Frame, e *codegen.Emitter) {
	for _, r := range f.Saved {
		encoder{e}.withRegister(0x50, r)
	}
	f.Move(e, 8*int64(len(f.Saved))-f.Size)
}

func leave(f *codegen.Frame, e *codegen.Emitter) {
	f.Move(e, f.Size-8*int64(len(f.Saved)))
	for _, r := range slices.Backward(f.Saved) {
		encoder{e}.withRegister(0x58, r)
	}
}

func disassemble(code []byte, pc uint64) (text string, size int) {
	inst, err := x86asm.Decode(code, 64)
	if err != nil {
		return "(bad)", 1
	}
	return x86asm.IntelSyntax(inst, pc, nil), inst.Len
}
