package x86_64

import (
	"debug/elf"
	"encoding/binary"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
)

// An opcode is its last byte, with these above it.
const (
	map0F   = 1 << 8
	map0F38 = 2 << 8
	map0F3A = 3 << 8

	prefix66 = 1 << 10
	prefixF3 = 2 << 10
	prefixF2 = 3 << 10

	digit = 1 << 12 // times the n of "/n", which takes the place of a register

	rexW    = 1 << 15
	withImm = 1 << 16 // one byte of immediate follows
	byteReg = 1 << 17 // the register operand is a byte
	byteRM  = 1 << 18 // the other operand is
)

// sized adapts an integer opcode for 32 bits to operands of another size.
func sized(opcode uint32, size uint8) uint32 {
	switch size {
	case 1:
		return opcode&^1 | byteReg | byteRM
	case 2:
		return opcode | prefix66
	case 8:
		return opcode | rexW
	}
	return opcode
}

// scalarOf adapts an SSE opcode to one float of the given size.
func scalarOf(opcode uint32, size uint8) uint32 {
	if size == 8 {
		return opcode | prefixF2
	}
	return opcode | prefixF3
}

// operand is a register or, if it has an origin, memory. A register is kept in Base.
type operand = mir.Address

func register(r mir.Reg) operand { return operand{Base: r} }

// either is the register r or, if that is None, the instruction's address.
func either(r mir.Reg, in *mir.Inst) operand {
	if r != mir.None {
		return register(r)
	}
	return in.Addr
}

type encoder struct{ *codegen.Emitter }

func (e encoder) bytes(b ...byte) { e.Code = append(e.Code, b...) }

func (e encoder) immediate(n int64, size uint8) {
	field := e.Signed(n, 8*int(size))
	e.Code = binary.LittleEndian.AppendUint32(e.Code, field)[:len(e.Code)+int(size)]
}

// opcode emits the prefixes and the opcode, given the numbers of the registers that follow.
func (e encoder) opcode(opcode, reg, index, base uint32) {
	if prefix := opcode >> 10 & 3; prefix != 0 {
		e.bytes([...]byte{1: 0x66, 0xf3, 0xf2}[prefix])
	}
	rex := opcode&rexW>>12 | reg>>3<<2 | index>>3<<1 | base>>3
	if rex != 0 || opcode&byteReg != 0 && reg >= 4 || opcode&byteRM != 0 && base >= 4 {
		e.bytes(0x40 | byte(rex))
	}
	switch opcode & map0F3A {
	case map0F:
		e.bytes(0x0f)
	case map0F38:
		e.bytes(0x0f, 0x38)
	case map0F3A:
		e.bytes(0x0f, 0x3a)
	}
	e.bytes(byte(opcode))
}

// op emits an instruction with a ModRM byte. With no reg, the opcode's digit takes its place.
func (e encoder) op(opcode uint32, reg mir.Reg, rm operand) { e.opImm(opcode, reg, rm, 0, 0) }

// opImm is op, followed by an immediate of so many bytes.
func (e encoder) opImm(opcode uint32, reg mir.Reg, rm operand, imm int64, immSize uint8) {
	if rm.Origin != mir.NoAddress {
		opcode &^= byteRM
	}
	e.opcode(opcode, reg.Number(), rm.Index.Number(), rm.Base.Number())
	field := byte(reg.Number()|opcode/digit&7) & 7 << 3
	switch rm.Origin {
	case mir.NoAddress:
		e.bytes(0xc0 | field | low(rm.Base))
	case mir.AtBase:
		e.based(field, rm)
	default:
		e.bytes(field | 5)
		kind := elf.R_X86_64_PC32
		if rm.Origin == mir.AtGOT {
			kind = elf.R_X86_64_GOTPCREL
			if opcode == movLoad|rexW {
				kind = elf.R_X86_64_REX_GOTPCRELX // which lets the linker make it a lea
			}
		}
		e.relative(kind, rm.Plus(-int64(immSize)))
	}
	if immSize > 0 {
		e.immediate(imm, immSize)
	}
}

// relative emits the distance from the end of these four bytes to a symbol.
func (e encoder) relative(kind elf.R_X86_64, a mir.Address) {
	e.Reloc(uint32(kind), a.Plus(-4))
	e.Word(0)
}

func low(r mir.Reg) byte { return byte(r.Number() & 7) }

func (e encoder) based(field byte, a mir.Address) {
	const needsSIB, needsOffset = 4, 5 // as the low bits of a base
	if a.Index == rsp || a.Shift > 3 {
		e.Fail("this index")
	}
	base, mode, offsetSize := low(a.Base), byte(0x80), uint8(4)
	switch {
	case a.Base == mir.None:
		base, mode = needsOffset, 0
	case a.Offset == 0 && base != needsOffset:
		mode, offsetSize = 0, 0
	case codegen.FitsSigned(a.Offset, 8):
		mode, offsetSize = 0x40, 1
	}
	switch {
	case a.Index != mir.None:
		e.bytes(mode|field|needsSIB, a.Shift<<6|low(a.Index)<<3|base)
	case base == needsSIB || a.Base == mir.None:
		e.bytes(mode|field|needsSIB, needsSIB<<3|base)
	default:
		e.bytes(mode | field | base)
	}
	if offsetSize > 0 {
		e.immediate(a.Offset, offsetSize)
	}
}

// withRegister emits an opcode whose low bits name a register.
func (e encoder) withRegister(opcode uint32, r mir.Reg) {
	e.opcode(opcode|uint32(low(r)), 0, 0, r.Number())
}
