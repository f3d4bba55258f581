package aarch64

import (
	"debug/elf"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
)

const (
	opB    = 0x14000000
	opBL   = 0x94000000
	opBR   = 0xd61f0000
	opBLR  = 0xd63f0000
	opADRP = 0x90000000
)

// common encodes the operations that shared code emits.
func (e encoder) common(in *mir.Inst) {
	const ret, dmb, brk = 0xd65f03c0, 0xd5033bbf, 0xd4200020
	switch in.Op {
	case mir.Copy:
		e.move(in.Dst, in.Src[0], in.Size)
	case mir.Const:
		if in.Dst.IsFloat() {
			e.Inst(mir.Inst{Op: movi, Size: 8, Dst: in.Dst})
		} else {
			e.constant(in.Dst, in.Imm, in.Size)
		}
	case mir.AddressOf:
		e.addressOf(in.Dst, in.Addr)
	case mir.Load, mir.LoadSigned:
		e.access(in.Op, in.Size, in.Dst, in.Addr)
	case mir.Store:
		e.access(in.Op, in.Size, in.Src[0], in.Addr)
	case mir.AlignDown:
		e.operate(and, 8, in.Dst, in.Src[0], mir.None, -in.Imm)
	case mir.Fence:
		e.Word(dmb)
	case mir.Call:
		e.transfer(in, opBLR, opBL, elf.R_AARCH64_CALL26)
	case mir.TailCall:
		e.transfer(in, opBR, opB, elf.R_AARCH64_JUMP26)
	case mir.Ret:
		e.Word(ret)
	case mir.JumpTable:
		e.access(mir.LoadSigned, 4, scratch, mir.Address{Origin: mir.AtBase, Base: in.Src[1], Index: in.Src[0], Shift: 2})
		e.operate(add, 8, scratch, scratch, in.Src[1], 0)
		e.put(opBR, mir.None, scratch, mir.None)
	case mir.Trap:
		e.Word(brk)
	}
}

func (e encoder) transfer(in *mir.Inst, indirect, direct uint32, kind elf.R_AARCH64) {
	if in.Src[0] != mir.None {
		e.put(indirect, mir.None, in.Src[0], mir.None)
		return
	}
	e.Reloc(uint32(kind), in.Addr)
	e.Word(direct)
}

// move emits at most one instruction.
func (e encoder) move(to, from mir.Reg, size uint8) {
	const fromFloat, toFloat = 0x1e260000, 0x1e270000
	switch width := wide(size) | uint32(size/8)<<22; {
	case to.IsFloat() && from.IsFloat():
		if to != from || size == 16 {
			e.put(ops[vorr].Bits, to, from, from)
		}
	case to.IsFloat():
		e.put(toFloat|width, to, from, mir.None)
	case !from.IsFloat():
		e.operate(orr, 8, to, zr, from, 0)
	case size < 4:
		e.Inst(mir.Inst{Op: umov, Size: size, Dst: to, Src: mir.Srcs(from)})
	default:
		e.put(fromFloat|width, to, from, mir.None)
	}
}

// constant starts from zeros or from ones, whichever leaves fewer pieces of 16 bits to fill in.
func (e encoder) constant(to mir.Reg, n int64, size uint8) {
	const movn, movz, movk = 0x12800000, 0x52800000, 0x72800000
	if uint64(n)>>32 == 0 {
		size = 4
	}
	differing := func(background uint16) (count int) {
		for i := range size / 2 {
			if uint16(n>>(16*i)) != background {
				count++
			}
		}
		return count
	}
	opcode, background := uint32(movz), uint16(0)
	if differing(0xffff) < differing(0) {
		opcode, background = movn, 0xffff
	}
	pieces := differing(background)
	if _, ok := logicalField(n, size); ok && pieces > 1 {
		e.operate(orr, size, to, zr, mir.None, n)
		return
	}
	flip := background
	for i := range uint32(size / 2) {
		if piece := uint16(n >> (16 * i)); piece != background || pieces == 0 && i == 0 {
			e.put(opcode|wide(size)|i<<21|uint32(piece^flip)<<5, to, mir.None, mir.None)
			opcode, flip = movk, 0
		}
	}
}

// page emits the adrp for a symbol, and the relocation of the instruction that comes next.
func (e encoder) page(to mir.Reg, a mir.Address, lowPart elf.R_AARCH64) {
	highPart := elf.R_AARCH64_ADR_PREL_PG_HI21
	if a.Origin == mir.AtGOT {
		highPart, lowPart = elf.R_AARCH64_ADR_GOT_PAGE, elf.R_AARCH64_LD64_GOT_LO12_NC
	}
	e.Reloc(uint32(highPart), a)
	e.put(opADRP, to, mir.None, mir.None)
	e.Reloc(uint32(lowPart), a)
}

func (e encoder) threadAddress(to mir.Reg, a mir.Address) {
	const readThreadPointer = 0xd53bd040
	e.Reloc(uint32(elf.R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21), a)
	e.put(opADRP, scratch, mir.None, mir.None)
	e.Reloc(uint32(elf.R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC), a)
	e.access(mir.Load, 8, scratch, mir.At(scratch, 0))
	e.put(readThreadPointer, to, mir.None, mir.None)
	e.operate(add, 8, to, to, scratch, 0)
}

var indexExtensions = [...]int{mir.NotExtended: uxtx, mir.ZeroExtended: uxtw, mir.SignExtended: sxtw}

func (e encoder) addressOf(to mir.Reg, a mir.Address) {
	op, n := add, a.Offset
	if n < 0 {
		op, n = sub, -n
	}
	switch {
	case a.Origin == mir.AtSymbol:
		e.page(to, a, elf.R_AARCH64_ADD_ABS_LO12_NC)
		e.operate(add, 8, to, to, mir.None, 0)
	case a.Index != mir.None:
		e.fits(0, n == 0, add, n)
		e.operate(add, 8, to, a.Base, a.Index, fields(indexExtensions[a.Extension], int(a.Shift)))
	case uint64(n) >= 1<<24:
		e.constant(scratch, n, 8)
		e.operate(op, 8, to, a.Base, scratch, fields(uxtx, 0))
	case n >= 1<<12 && n&0xfff != 0:
		e.operate(op, 8, to, a.Base, mir.None, n&^0xfff)
		e.operate(op, 8, to, to, mir.None, n&0xfff)
	default:
		e.operate(op, 8, to, a.Base, mir.None, n)
	}
}

// pageOffsets are the relocations of a load or a store, by the logarithm of its size.
var pageOffsets = [...]elf.R_AARCH64{
	elf.R_AARCH64_LDST8_ABS_LO12_NC, elf.R_AARCH64_LDST16_ABS_LO12_NC, elf.R_AARCH64_LDST32_ABS_LO12_NC,
	elf.R_AARCH64_LDST64_ABS_LO12_NC, elf.R_AARCH64_LDST128_ABS_LO12_NC,
}

// accessOpcode is that of ldur or stur, from which the other forms are made.
func accessOpcode(op mir.Op, size uint8, r mir.Reg) uint32 {
	opcode := 0x38000000 | log2(size)&3<<30 | uint32(size/16)<<23
	if r.IsFloat() {
		opcode |= 1 << 26
	}
	switch {
	case op == mir.Store:
		return opcode
	case op == mir.LoadSigned && size < 8:
		return opcode | 2<<22
	}
	return opcode | 1<<22
}

// access emits a load or a store. An address at a symbol must be aligned to the size.
func (e encoder) access(op mir.Op, size uint8, r mir.Reg, a mir.Address) {
	const scaled, indexed, shifted = 1 << 24, 0x00200800, 1 << 12
	switch opcode := accessOpcode(op, size, r); {
	case a.Origin != mir.AtBase:
		e.page(scratch, a, pageOffsets[log2(size)])
		e.put(opcode|scaled, r, scratch, mir.None)
	case a.Index != mir.None:
		e.fits(0, addressable(a, size), add, a.Offset)
		e.put(opcode|indexed|uint32(indexExtensions[a.Extension]-uxtb)<<13|uint32(min(a.Shift, 1))*shifted, r, a.Base, a.Index)
	case fitsScaled(a.Offset, size):
		e.put(opcode|scaled|uint32(a.Offset)>>log2(size)<<10, r, a.Base, mir.None)
	case codegen.FitsSigned(a.Offset, 9):
		e.put(opcode|e.Signed(a.Offset, 9)<<12, r, a.Base, mir.None)
	default:
		e.constant(scratch, a.Offset, 8)
		e.access(op, size, r, mir.Address{Origin: mir.AtBase, Base: a.Base, Index: scratch})
	}
}

// nearPart is how much of a frame is made before registers are saved, so that stp reaches them.
func nearPart(f *codegen.Frame) int64 {
	if len(f.Saved) == 0 || f.Size <= 512 {
		return f.Size
	}
	return int64(len(f.Saved)+1) / 2 * 16
}

func enter(f *codegen.Frame, e *codegen.Emitter) {
	near := nearPart(f)
	f.Move(e, -near)
	encoder{e}.transferSaved(mir.Store, f.Saved, near)
	f.Move(e, near-f.Size)
}

func leave(f *codegen.Frame, e *codegen.Emitter) {
	near := nearPart(f)
	f.Move(e, f.Size-near)
	encoder{e}.transferSaved(mir.Load, f.Saved, near)
	f.Move(e, near)
}

// transferSaved stores or loads registers from an offset downwards, in pairs where it can.
func (e encoder) transferSaved(op mir.Op, regs []mir.Reg, offset int64) {
	const intPair, floatPair, loads = 0xa9000000, 0x6d000000, 1 << 22
	for len(regs) > 0 {
		if len(regs) == 1 || regs[0].IsFloat() != regs[1].IsFloat() {
			e.access(op, 8, regs[0], mir.At(sp, offset-8))
			regs, offset = regs[1:], offset-8
			continue
		}
		opcode := uint32(intPair)
		if regs[0].IsFloat() {
			opcode = floatPair
		}
		if op == mir.Load {
			opcode |= loads
		}
		e.put(opcode|e.Signed(offset/8-2, 7)<<15|regs[0].Number()<<10, regs[1], sp, mir.None)
		regs, offset = regs[2:], offset-16
	}
}
