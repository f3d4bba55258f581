package riscv64

import (
	"debug/elf"
	"math/bits"

	"golang.org/x/arch/riscv64/riscv64asm"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

type encoder struct{ *codegen.Emitter }

func encode(emitter *codegen.Emitter, in *mir.Inst) {
	e := encoder{emitter}
	if in.Op < mir.FirstTargetOp {
		e.common(in)
		return
	}
	switch info := &ops[in.Op]; info.Format {
	case float:
		e.r(info.Bits|floatFormat(in.Size)|uint32(in.Cond)<<20|in.Src[2].Number()<<27, in.Dst, in.Src[0], in.Src[1])
	case branching:
		e.Branch(codegen.Jump{Cond: in.Cond, X: in.Src[0], Y: in.Src[1]}, codegen.Jump{Cond: in.Cond ^ 1, X: in.Src[0], Y: in.Src[1]})
	case choosing:
		e.b(in.Cond^1, in.Src[2], in.Src[3], 8)
		e.move(in.Dst, in.Src[1], 8)
	case updating:
		e.update(in)
	default:
		e.integer(info, in)
	}
}

func floatFormat(size uint8) uint32 { return uint32(size/8) * funct7 }

func (e encoder) integer(info *mir.OpInfo, in *mir.Inst) {
	opcode := info.Bits
	if in.Size == 4 {
		opcode |= on32Bits
	}
	switch {
	case in.Src[1] != mir.None:
		e.r(opcode, in.Dst, in.Src[0], in.Src[1])
	case info.Format == shift:
		e.r(opcode^opInt^opImm|e.Unsigned(in.Imm, 4+int(in.Size/4))<<20, in.Dst, in.Src[0], mir.None)
	case info.Format == integerOrImm:
		e.i(opcode^opInt^opImm, in.Dst, in.Src[0], in.Imm)
	default:
		e.Fail("an immediate for " + info.Name)
	}
}

// atomicFunctions are the top five bits of the instruction for each kind of update.
var atomicFunctions = [ir.NumOps]uint32{ir.OpAdd: 0, ir.OpSub: 0, ir.OpStore: 1, ir.OpXor: 4, ir.OpOr: 8, ir.OpAnd: 12}

func (e encoder) update(in *mir.Inst) {
	const lr, sc = 2 << 27, 3 << 27
	opcode, address, operand := access(opAtomic, opAtomic, in.Dst, in.Size), in.Src[0], in.Src[1]
	if expected := in.Src[2]; expected != mir.None {
		e.r(opcode|lr, in.Dst, address, mir.None)
		e.b(bne, in.Dst, expected, 12)
		e.r(opcode|sc, scratch, address, operand)
		e.b(bne, scratch, zero, -12)
		return
	}
	if ir.Op(in.Cond) == ir.OpSub {
		e.r(ops[sub].Bits, scratch, zero, operand)
		operand = scratch
	}
	e.r(opcode|atomicFunctions[in.Cond]<<27, in.Dst, address, operand)
}

// The methods r, i, s, u, b and j each emit one instruction of the format that has their name.

func (e encoder) r(opcode uint32, rd, rs1, rs2 mir.Reg) {
	e.Word(opcode | rd.Number()<<7 | rs1.Number()<<15 | rs2.Number()<<20)
}

func (e encoder) i(opcode uint32, rd, rs1 mir.Reg, imm int64) {
	e.r(opcode|e.Signed(imm, 12)<<20, rd, rs1, mir.None)
}

func (e encoder) s(opcode uint32, rs1, rs2 mir.Reg, imm int64) {
	n := e.Signed(imm, 12)
	e.r(opcode|n>>5<<25|n&31<<7, mir.None, rs1, rs2)
}

func (e encoder) u(opcode uint32, rd mir.Reg, imm int64) {
	e.r(opcode|e.Signed(imm, 20)<<12, rd, mir.None, mir.None)
}

func (e encoder) b(cond uint8, rs1, rs2 mir.Reg, distance int64) {
	n := e.Signed(distance, 13)
	e.r(opBranch|uint32(cond)*funct3|n>>12<<31|n>>5&63<<25|n&30<<7|n>>11&1<<7, mir.None, rs1, rs2)
}

func (e encoder) j(distance int64) {
	n := e.Signed(distance, 21)
	e.Word(opJAL | n>>20<<31 | n&0x7fe<<20 | n>>11&1<<20 | n&0xff000)
}

func encodeJump(emitter *codegen.Emitter, j codegen.Jump, form int, distance int64) {
	e := encoder{emitter}
	switch {
	case !j.Always && form == 0:
		e.b(j.Cond, j.X, j.Y, distance)
	case !j.Always:
		e.b(j.Cond^1, j.X, j.Y, 4+4*int64(form))
		encodeJump(emitter, codegen.Jump{Always: true}, form-1, distance-4)
	case form == 0:
		e.j(distance)
	default:
		high, low := codegen.Split(distance, 12)
		e.u(opAUIPC, scratch, high)
		e.i(opJALR, zero, scratch, low)
	}
}

func (e encoder) common(in *mir.Inst) {
	const fence, unimplemented = 0x0330000f, 0xc0001073
	switch in.Op {
	case mir.Copy:
		e.move(in.Dst, in.Src[0], in.Size)
	case mir.Const:
		if in.Dst.IsFloat() {
			e.move(in.Dst, zero, in.Size)
		} else {
			e.constant(in.Dst, in.Imm)
		}
	case mir.AddressOf:
		base, offset := e.reach(in.Addr, elf.R_RISCV_LO12_I)
		e.i(opImm, in.Dst, base, offset)
	case mir.Load, mir.LoadSigned:
		base, offset := e.reach(in.Addr, elf.R_RISCV_LO12_I)
		opcode := access(opLoad, opLoadFP, in.Dst, in.Size)
		if in.Op == mir.Load && in.Size < 8 && !in.Dst.IsFloat() {
			opcode |= 4 * funct3
		}
		e.i(opcode, in.Dst, base, offset)
	case mir.Store:
		base, offset := e.reach(in.Addr, elf.R_RISCV_LO12_S)
		e.s(access(opStore, opStoreFP, in.Src[0], in.Size), base, in.Src[0], offset)
	case mir.AlignDown:
		e.constant(scratch, -in.Imm)
		e.r(ops[and].Bits, in.Dst, in.Src[0], scratch)
	case mir.Fence:
		e.Word(fence)
	case mir.Call:
		e.transfer(in, ra, ra)
	case mir.TailCall:
		e.transfer(in, zero, t1)
	case mir.Ret:
		e.i(opJALR, zero, ra, 0)
	case mir.JumpTable:
		e.Inst(mir.Inst{Op: sll, Size: 8, Dst: scratch, Src: mir.Srcs(in.Src[0]), Imm: 2})
		e.r(opInt, scratch, scratch, in.Src[1])
		e.i(opLoad|2*funct3, scratch, scratch, 0)
		e.r(opInt, scratch, scratch, in.Src[1])
		e.i(opJALR, zero, scratch, 0)
	case mir.Trap:
		e.Word(unimplemented)
	}
}

func access(forInt, forFloat uint32, r mir.Reg, size uint8) uint32 {
	if r.IsFloat() {
		forInt = forFloat
	}
	return forInt | uint32(bits.TrailingZeros8(size))*funct3
}

func (e encoder) transfer(in *mir.Inst, link, through mir.Reg) {
	if in.Src[0] != mir.None {
		through = in.Src[0]
	} else {
		e.Reloc(uint32(elf.R_RISCV_CALL_PLT), in.Addr)
		e.u(opAUIPC, through, 0)
	}
	e.i(opJALR, link, through, 0)
}

// reach brings an address within 12 bits of a register, for the instruction that comes next.
func (e encoder) reach(a mir.Address, lowPart elf.R_RISCV) (base mir.Reg, offset int64) {
	high, low := codegen.Split(a.Offset, 12)
	switch {
	case a.Origin == mir.AtSymbol:
		e.Reloc(uint32(elf.R_RISCV_HI20), a)
		e.u(opLUI, scratch, 0)
		e.Reloc(uint32(lowPart), a)
		return scratch, 0
	case high == 0:
		return a.Base, low
	}
	e.constant(scratch, high<<12)
	e.r(opInt, scratch, scratch, a.Base)
	return scratch, low
}

// move emits exactly one instruction.
func (e encoder) move(to, from mir.Reg, size uint8) {
	switch {
	case to.IsFloat() && from.IsFloat():
		e.r(ops[fsgnj].Bits|floatFormat(8), to, from, from)
	case to.IsFloat():
		e.r(opFP|0x78*funct7|floatFormat(size), to, from, mir.None)
	case from.IsFloat():
		e.r(opFP|0x70*funct7|floatFormat(size), to, from, mir.None)
	default:
		e.i(opImm, to, from, 0)
	}
}

func (e encoder) constant(to mir.Reg, n int64) {
	high, low := codegen.Split(n, 12)
	opcode := uint32(opImm)
	switch {
	case high == 0:
		e.i(opImm, to, zero, low)
		return
	case codegen.FitsSigned(n, 32):
		e.u(opLUI, to, high<<44>>44)
		opcode |= on32Bits
	default:
		zeros := bits.TrailingZeros64(uint64(high))
		e.constant(to, high>>zeros)
		e.Inst(mir.Inst{Op: sll, Size: 8, Dst: to, Src: mir.Srcs(to), Imm: int64(zeros + 12)})
	}
	if low != 0 {
		e.i(opcode, to, to, low)
	}
}

func disassemble(code []byte, _ uint64) (text string, size int) {
	inst, err := riscv64asm.Decode(code)
	if err != nil {
		return "(bad)", min(len(code), 4)
	}
	return riscv64asm.GNUSyntax(inst), inst.Len
}
