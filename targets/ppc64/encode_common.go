package ppc64

import (
	"debug/elf"
	"math/bits"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/object"
)

var (
	shortDisplacementRewrite = stage.Rewrite("short-displacement")

	plantFrameOffset = stage.Plant("frame-offset", "a displacement in a large frame is checked without the offset already in the instruction")
)

const (
	mflr  = opInt | 8<<16 | 339*extended
	mtlr  = opInt | 8<<16 | 467*extended
	mtctr = opInt | 9<<16 | 467*extended
	blr   = 19*primary | 20<<21 | 16*extended
	bctr  = 19*primary | 20<<21 | 528*extended
	link  = 1 // makes a branch a call
	nop   = 24 * primary
)

func (e encoder) common(in *mir.Inst) {
	const sync, trap, xxlxor = opInt | 598*extended, opInt | 31<<21 | 4*extended, 60*primary | 154<<3
	switch in.Op {
	case mir.Copy:
		e.move(in.Dst, in.Src[0], in.Size)
	case mir.Const:
		if in.Dst.IsFloat() {
			e.x(xxlxor, in.Dst, in.Dst, in.Dst)
		} else {
			e.constant(in.Dst, in.Imm)
		}
	case mir.AddressOf:
		e.addressOf(in.Dst, in.Addr)
	case mir.Load:
		e.load(in.Dst, in.Size, in.Addr)
	case mir.LoadSigned:
		if e.access(signedLoads[in.Size], in.Dst, in.Addr); in.Size == 1 {
			e.op(extsb, in.Dst, in.Dst, mir.None, 0)
		}
	case mir.Store:
		e.store(in.Src[0], in.Size, in.Addr)
	case mir.AlignDown:
		e.Inst(mir.Inst{Op: rldicr, Dst: in.Dst, Src: in.Src, Cond: uint8(bits.LeadingZeros64(uint64(in.Imm)))})
	case mir.Fence:
		e.Word(sync)
	case mir.Call:
		e.call(in)
	case mir.TailCall:
		e.Reloc(uint32(elf.R_PPC64_REL24), in.Addr)
		e.Word(opBranch)
	case mir.Ret:
		e.Word(blr)
	case mir.JumpTable:
		e.shiftLeft(r0, in.Src[0], 2)
		e.x(signedLoads[4].indexed, r0, in.Src[1], r0)
		e.op(add, r0, r0, in.Src[1], 0)
		e.x(mtctr, r0, mir.None, mir.None)
		e.Word(bctr)
	case mir.Trap:
		e.Word(trap)
	}
}

func (e encoder) shiftLeft(to, from mir.Reg, n int) {
	e.Inst(mir.Inst{Op: rldicr, Dst: to, Src: mir.Srcs(from), Imm: int64(n), Cond: uint8(63 - n)})
}

// call restores the TOC pointer itself after an indirect call, and else leaves room for the linker to.
func (e encoder) call(in *mir.Inst) {
	if in.Src[0] == mir.None {
		e.Reloc(uint32(elf.R_PPC64_REL24), in.Addr)
		e.Word(opBranch | link)
		e.Word(nop)
		return
	}
	e.store(toc, 8, mir.At(sp, tocSave))
	e.x(mtctr, in.Src[0], mir.None, mir.None)
	e.Word(bctr | link)
	e.load(toc, 8, mir.At(sp, tocSave))
}

func (e encoder) move(to, from mir.Reg, size uint8) {
	switch {
	case !to.IsFloat() && !from.IsFloat():
		e.op(or, to, from, from, 0)
	case to.IsFloat() && from.IsFloat():
		e.op(fmr, to, from, mir.None, 0)
	case size == 4: // through the red zone, since Unicorn's xscvspdpn makes a signalling NaN quiet
		e.store(from, 4, mir.At(sp, -8))
		e.load(to, 4, mir.At(sp, -8))
	case to.IsFloat():
		e.op(mtvsrd, to, from, mir.None, 0)
	default:
		e.op(mfvsrd, to, from, mir.None, 0)
	}
}

func (e encoder) constant(to mir.Reg, n int64) {
	or := func(op mir.Op, half int64) {
		if half &= 0xffff; half != 0 {
			e.op(op, to, to, mir.None, half)
		}
	}
	switch zeros := bits.TrailingZeros64(uint64(n)); {
	case codegen.FitsSigned(n, 16):
		e.d(ops[addi].Bits, to, mir.None, n)
	case codegen.FitsSigned(n, 32):
		e.d(ops[addis].Bits, to, mir.None, n>>16)
		or(ori, n)
	case codegen.FitsSigned(n>>zeros, 32):
		e.constant(to, n>>zeros)
		e.shiftLeft(to, to, zeros)
	default:
		if e.constant(to, n>>32); n>>32 != 0 {
			e.shiftLeft(to, to, 32)
		}
		or(oris, n>>16)
		or(ori, n)
	}
}

// memoryOp is the two encodings of a load or a store.
type memoryOp struct {
	displaced, indexed uint32
	scaled             bool // the displacement must be a multiple of four
}

func classic(opcode uint32) memoryOp {
	return memoryOp{displaced: opcode * primary, indexed: opInt | (32*(opcode-32)+23)*extended}
}

var (
	ld  = memoryOp{58 * primary, opInt | 21*extended, true}
	lwa = memoryOp{58*primary | 2, opInt | 341*extended, true}
	std = memoryOp{62 * primary, opInt | 149*extended, true}

	stdu    = memoryOp{62*primary | 1, opInt | 181*extended, true}
	address = memoryOp{displaced: ops[addi].Bits, indexed: ops[add].Bits}

	// By size.
	loads       = [...]memoryOp{1: classic(34), 2: classic(40), 4: classic(32), 8: ld}
	signedLoads = [...]memoryOp{1: classic(34), 2: classic(42), 4: lwa, 8: ld}
	floatLoads  = [...]memoryOp{4: classic(48), 8: classic(50)}
	stores      = [...]memoryOp{1: classic(38), 2: classic(44), 4: classic(36), 8: std}
	floatStores = [...]memoryOp{4: classic(52), 8: classic(54)}
)

func (e encoder) load(to mir.Reg, size uint8, a mir.Address) {
	if to.IsFloat() {
		e.access(floatLoads[size], to, a)
	} else {
		e.access(loads[size], to, a)
	}
}

func (e encoder) store(from mir.Reg, size uint8, a mir.Address) {
	if from.IsFloat() {
		e.access(floatStores[size], from, a)
	} else {
		e.access(stores[size], from, a)
	}
}

// addressOf keeps the back chain at the stack pointer of a function that calls.
func (e encoder) addressOf(to mir.Reg, a mir.Address) {
	if to != sp || !e.Frame.Calls {
		e.access(address, to, a)
		return
	}
	e.load(r0, 8, mir.At(sp, 0))
	e.access(address, sp, a)
	e.store(r0, 8, mir.At(sp, 0))
}

func (e encoder) access(op memoryOp, r mir.Reg, a mir.Address) {
	high, low := codegen.Split(a.Offset, 16)
	switch {
	case a.Origin == mir.AtGOT:
		e.fromTOC(op, r, a, elf.R_PPC64_GOT16_HA, elf.R_PPC64_GOT16_LO_DS)
	case a.Origin == mir.AtSymbol && op.scaled: // nothing says that the symbol is aligned
		e.access(address, scratch, a)
		e.d(op.displaced, r, scratch, 0)
	case a.Origin == mir.AtSymbol:
		e.fromTOC(op, r, a, elf.R_PPC64_TOC16_HA, elf.R_PPC64_TOC16_LO)
	case a.Index != mir.None:
		e.x(op.indexed, r, a.Base, a.Index)
	case op.scaled && low%4 != 0 || !codegen.FitsSigned(high, 16):
		e.constant(scratch, a.Offset)
		e.x(op.indexed, r, a.Base, scratch)
	case e.isShort(a.Offset):
		e.d(op.displaced, r, a.Base, low)
	default:
		e.d(ops[addis].Bits, scratch, a.Base, high)
		e.d(op.displaced, r, scratch, low)
	}
}

// isShort reports whether a displacement fits its instruction. That of a slot has
// two parts, which only a large frame keeps from fitting: the place of the slot, and the offset within it.
func (e encoder) isShort(displacement int64) bool {
	if e.InSlot == 0 || codegen.FitsSigned(e.Frame.Size, 16) {
		return codegen.FitsSigned(displacement, 16)
	}
	if e.Door.Planted(plantFrameOffset) {
		displacement -= e.InSlot
	}
	return codegen.FitsSigned(displacement, 16) && e.Door.Allows(shortDisplacementRewrite)
}

func (e encoder) fromTOC(op memoryOp, r mir.Reg, a mir.Address, high, low elf.R_PPC64) {
	e.relocated(ops[addis].Bits, scratch, toc, high, a)
	e.relocated(op.displaced, r, scratch, low, a)
}

// relocated emits an instruction whose 16-bit field the linker fills in.
func (e encoder) relocated(opcode uint32, t, base mir.Reg, kind elf.R_PPC64, a mir.Address) {
	e.Reloc(uint32(kind), a)
	e.Relocs[len(e.Relocs)-1].Offset += uint64(e.field())
	e.d(opcode, t, base, 0)
}

// field is where the low half of an instruction lies.
func (e encoder) field() int64 {
	if e.layout.BigEndian {
		return 2
	}
	return 0
}

// enter opens with the global entry point, where r12 holds the function's address.
func (v variant) enter(f *codegen.Frame, emitter *codegen.Emitter) {
	e := encoder{emitter, v}
	if f.Calls || f.UsesSymbols {
		base := e.External(".TOC.").Plus(e.field())
		e.relocated(ops[addis].Bits, toc, r12, elf.R_PPC64_REL16_HA, base)
		e.relocated(ops[addi].Bits, toc, toc, elf.R_PPC64_REL16_LO, base.Plus(4))
		e.Other = object.LocalEntry8
	}
	if !f.Calls {
		f.Enter(emitter)
		return
	}
	e.x(mflr, r0, mir.None, mir.None)
	e.store(r0, 8, mir.At(sp, linkSave))
	if codegen.FitsSigned(-f.Size, 16) {
		e.d(stdu.displaced, sp, sp, -f.Size)
	} else {
		e.constant(r0, -f.Size)
		e.x(stdu.indexed, sp, sp, r0)
	}
	f.Transfer(emitter, mir.Store)
}

func (v variant) leave(f *codegen.Frame, emitter *codegen.Emitter) {
	e := encoder{emitter, v}
	if !f.Calls {
		f.Leave(emitter)
		return
	}
	f.Transfer(emitter, mir.Load)
	e.access(address, sp, mir.At(sp, f.Size))
	e.load(r0, 8, mir.At(sp, linkSave))
	e.x(mtlr, r0, mir.None, mir.None)
}
