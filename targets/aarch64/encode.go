package aarch64

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
)

type encoder struct{ *codegen.Emitter }

// wide is the bit that makes an integer instruction work on 64 bits.
func wide(size uint8) uint32 { return uint32(size/8) << 31 }

// floatType is the field that names half, float or double.
func floatType(size uint8) uint32 { return uint32(size/8 | size&2*3/2) }

// put emits an instruction with its registers in their usual fields.
func (e encoder) put(opcode uint32, rd, rn, rm mir.Reg) {
	e.Word(opcode | rd.Number() | rn.Number()<<5 | rm.Number()<<16)
}

func (e encoder) fits(field uint32, ok bool, op mir.Op, n int64) uint32 {
	if !ok {
		e.Fail(fmt.Sprintf("%#x as an immediate of %s", n, ops[op].Name))
	}
	return field
}

func encode(emitter *codegen.Emitter, in *mir.Inst) {
	e := encoder{emitter}
	if in.Op < mir.FirstTargetOp {
		e.common(in)
		return
	}
	info, src := &ops[in.Op], in.Src[:]
	if info.Traits.Has(mir.Tied) {
		src = src[1:]
	}
	switch info.Format {
	case arithmetic, logical:
		e.operate(in.Op, in.Size, in.Dst, src[0], src[1], in.Imm)
	case choosing:
		e.choose(in)
	case branching:
		e.branch(in)
	case ordered, modifying, exchanging:
		e.atomic(in)
	case inThread:
		e.threadAddress(in.Dst, in.Addr)
	default:
		e.put(info.Bits|e.variant(info.Format, in)|src[2].Number()<<10, in.Dst, src[0], src[1])
	}
}

// variant gives the sizes and immediates of a single instruction.
func (e encoder) variant(format uint8, in *mir.Inst) uint32 {
	size, is64 := in.Size, uint32(in.Size/8)
	position := func(n int64) uint32 { return e.Unsigned(n, 3+int(log2(size))) }
	switch format {
	case integer:
		if in.Op == rev {
			return wide(size) | is64<<10
		}
		return wide(size)
	case bitfield:
		return wide(size) | is64<<22 | position(in.Imm>>8)<<16 | position(in.Imm&0xff)<<10
	case extracting:
		return wide(size) | is64<<22 | position(in.Imm)<<10
	case float, floatLanes:
		return is64 << 22
	case betweenFloats:
		return floatType(in.Cond)<<22 | floatType(size)<<15
	case fromInt:
		return wide(in.Cond) | is64<<22
	case toInt:
		return wide(size) | floatType(in.Cond)<<22
	case floatImmediate:
		return is64<<22 | e.Unsigned(in.Imm, 8)<<13
	case hinting:
		return e.Unsigned(in.Imm, 7) << 5
	case intLanes:
		return log2(size) << 22
	case anyLanes:
		return e.Unsigned(in.Imm, 4) << 11
	case shiftLeft:
		return (8*uint32(size) + position(in.Imm)) << 16
	case shiftRight:
		return (16*uint32(size) - 1 - position(in.Imm-1)) << 16
	case lane:
		return e.lanes(in)
	}
	field, ok := splatField(uint64(in.Imm), size)
	return e.fits(field, ok, in.Op, in.Imm)
}

func (e encoder) lanes(in *mir.Inst) uint32 {
	size := int64(in.Size)
	field := (e.Unsigned(int64(in.Cond)*size, 4)*2+uint32(size))<<16 | e.Unsigned(in.Imm*size, 4)<<11
	if in.Op == umov {
		field |= wide(in.Size) >> 1
	}
	return field
}

// operate emits an operation of the formats arithmetic and logical.
func (e encoder) operate(op mir.Op, size uint8, rd, rn, rm mir.Reg, imm int64) {
	const arithmeticImmediate, logicalImmediate, extended = 0x1a000000, 0x18000000, 1 << 21
	opcode, kind, amount := ops[op].Bits|wide(size), uint32(imm>>8), imm&0xff
	switch isLogical := ops[op].Format == logical; {
	case rm == mir.None && isLogical:
		field, ok := logicalField(imm, size)
		opcode = opcode ^ logicalImmediate | e.fits(field, ok && opcode&inverted == 0, op, imm)<<10
	case rm == mir.None:
		field, ok := arithmeticField(imm)
		opcode = opcode ^ arithmeticImmediate | e.fits(field, ok, op, imm)<<10
	case kind >= uxtb:
		opcode |= extended | (kind-uxtb)<<13 | e.fits(uint32(amount), !isLogical && amount <= 4, op, amount)<<10
	default:
		opcode |= e.fits(kind, isLogical || kind != ror, op, imm)<<22 | e.Unsigned(amount, 3+int(log2(size)))<<10
	}
	e.put(opcode, rd, rn, rm)
}

// test sets the flags, and returns the condition to ask of them.
func (e encoder) test(in *mir.Inst) uint8 {
	const fcmp, withZero = 0x1e202000, 8
	size, x, y := 4+in.Cond/on64Bits*4, in.Src[2], in.Src[3]
	switch how := in.Cond & howMask; {
	case how != byFcmp:
		e.operate([...]mir.Op{subs, adds, ands}[how>>4], size, zr, x, y, in.Imm)
	case y == mir.None:
		e.put(fcmp|withZero|floatType(size)<<22, mir.None, x, y)
	default:
		e.put(fcmp|floatType(size)<<22, mir.None, x, y)
	}
	return in.Cond & conditionMask
}

func (e encoder) choose(in *mir.Inst) {
	cond, opcode := e.test(in), ops[in.Op].Bits
	if in.Op == vsel {
		e.jumpIf(codegen.Jump{Cond: cond ^ 1}, 8)
		e.move(in.Dst, in.Src[1], 16)
		return
	}
	if in.Op != fcsel {
		opcode |= wide(in.Size)
	}
	e.put(opcode|uint32(cond)<<12, in.Dst, in.Src[1], in.Src[0])
}

// branch makes jumps whose Cond is a test. For tbz and tbnz, the number of Y is that of the bit, modulo 32.
func (e encoder) branch(in *mir.Inst) {
	j := codegen.Jump{Cond: in.Cond, X: in.Src[2]}
	switch in.Cond & howMask {
	case byZero:
	case byBit:
		position := e.Unsigned(in.Imm, 6)
		j.Cond, j.Y = j.Cond&^on64Bits|uint8(position/32)*on64Bits, x0+mir.Reg(position%32)
	default:
		j.Cond = e.test(in)
	}
	opposite := j
	opposite.Cond ^= 1
	e.Branch(j, opposite)
}

func (e encoder) words(distance int64, bits int) uint32 { return e.Signed(distance, bits+2) >> 2 }

func (e encoder) jumpIf(j codegen.Jump, distance int64) {
	const bcond, cbz, tbz = 0x54000000, 0x34000000, 0x36000000
	onRegister := uint32(j.Cond/on64Bits)<<31 | uint32(j.Cond&1)<<24 | j.X.Number()
	switch j.Cond & howMask {
	case byZero:
		e.Word(cbz | onRegister | e.words(distance, 19)<<5)
	case byBit:
		e.Word(tbz | onRegister | j.Y.Number()<<19 | e.words(distance, 14)<<5)
	default:
		e.Word(bcond | uint32(j.Cond) | e.words(distance, 19)<<5)
	}
}

func encodeJump(emitter *codegen.Emitter, j codegen.Jump, form int, distance int64) {
	switch e := (encoder{emitter}); {
	case j.Always:
		e.Word(opB | e.words(distance, 26))
	case form == 0:
		e.jumpIf(j, distance)
	default:
		j.Cond ^= 1
		e.jumpIf(j, 8)
		e.Word(opB | e.words(distance-4, 26))
	}
}

// atomic gives every access acquire and release semantics, which are enough for any ordering.
func (e encoder) atomic(in *mir.Inst) {
	const ldaxr, stlxr = 0x085ffc00, 0x0800fc00
	size, address, start := log2(in.Size)<<30, in.Src[0], len(e.Code)
	if ops[in.Op].Format == ordered {
		e.put(ops[in.Op].Bits|size, max(in.Dst, in.Src[1]), address, mir.None)
		return
	}
	e.put(ldaxr|size, in.Dst, address, mir.None)
	stored := in.Src[2]
	if in.Op == modify {
		stored = e.modified(in)
	} else {
		e.operate(subs, in.Size, zr, in.Dst, in.Src[1], 0)
		e.jumpIf(codegen.Jump{Cond: ne}, 12)
	}
	e.put(stlxr|size, stored, address, status)
	e.jumpIf(codegen.Jump{Cond: byZero | ne, X: status}, int64(start-len(e.Code)))
}

// modified computes what an atomicrmw stores.
func (e encoder) modified(in *mir.Inst) mir.Reg {
	const firstExtreme = 7
	old, operand := in.Dst, in.Src[1]
	switch name := atomicOperations[in.Cond]; {
	case name == "xchg":
		return operand
	case name == "nand":
		e.operate(and, in.Size, scratch, old, operand, 0)
		e.operate(orn, in.Size, scratch, zr, scratch, 0)
	case in.Cond >= firstExtreme:
		keepsOld := [...]uint8{lt, gt, lo, hi}[in.Cond-firstExtreme] | in.Size/8*on64Bits
		e.Inst(mir.Inst{Op: csel, Size: in.Size, Cond: keepsOld, Dst: scratch, Src: mir.Srcs(operand, old, old, operand)})
	default:
		e.operate([...]mir.Op{add, sub, and, orr, eor}[in.Cond], in.Size, scratch, old, operand, 0)
	}
	return scratch
}

func disassemble(code []byte, pc uint64) (text string, size int) {
	if len(code) < 4 {
		return "(bad)", len(code)
	}
	inst, err := arm64asm.Decode(code)
	if err != nil {
		return fmt.Sprintf(".inst %#08x", binary.LittleEndian.Uint32(code)), 4
	}
	text = strings.TrimSpace(arm64asm.GNUSyntax(inst))
	for _, arg := range inst.Args {
		if distance, ok := arg.(arm64asm.PCRel); ok {
			text = strings.Replace(text, distance.String(), fmt.Sprintf("%#x", pc+uint64(distance)), 1)
		}
	}
	return text, 4
}
