package riscv64

import (
	"fmt"
	"strings"
	"testing"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/encodingtest"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

func TestEncoding(t *testing.T) {
	s := encodingtest.New(t, Target)
	integerCases(s)
	floatCases(s)
	commonCases(s)
	atomicCases(s)
	jumpCases(s)
	s.Refuses(mir.Inst{Op: add, Size: 8, Dst: t1, Src: mir.Srcs(t1), Imm: 2048})
	s.Refuses(mir.Inst{Op: sll, Size: 4, Dst: t1, Src: mir.Srcs(t1), Imm: 32})
	s.Refuses(mir.Inst{Op: mul, Size: 8, Dst: t1, Src: mir.Srcs(t1), Imm: 3})
	s.Check("-mattr=+m,+a,+d", branch)
}

func integerCases(s *encodingtest.Suite) {
	for op := add; op <= remu; op++ {
		for _, size := range []uint8{8, 4} {
			name, suffix := ops[op].Name, ""
			if size == 4 {
				if suffix = "w"; op >= and && op <= sltu || op == mulh || op == mulhu {
					continue
				}
			}
			in := mir.Inst{Op: op, Size: size, Dst: x0 + 29, Src: mir.Srcs(x0+10, x0+21)}
			s.Inst(in, "%s%s x29, x10, x21", name, suffix)
			if in.Src[1], in.Imm = mir.None, -2048; ops[op].Format == shift {
				in.Imm = 8*int64(size) - 1
			}
			if ops[op].Format != integer {
				s.Inst(in, "%s%s x29, x10, %d", strings.Replace(name+"i", "ui", "iu", 1), suffix, in.Imm)
			}
		}
	}
	s.Inst(mir.Inst{Op: choose, Cond: blt, Dst: t1, Src: mir.Srcs(t1, s0, ra, sp)}, "bge ra, sp, 8; mv t1, s0")
}

func floatCases(s *encodingtest.Suite) {
	for i, format := range []string{"s", "d"} {
		size := uint8(4 << i)
		for op := fadd; op <= fmadd; op++ {
			in, operands := mir.Inst{Op: op, Size: size, Dst: f0 + 3, Src: mir.Srcs(f0+17, f0+31)}, "f3, f17, f31"
			switch op {
			case fsqrt:
				in.Src[1], operands = mir.None, "f3, f17"
			case feq, flt, fle:
				in.Dst, operands = t1, "t1, f17, f31"
			case fmadd:
				in.Src[2], operands = f0+9, operands+", f9"
			}
			s.Inst(in, "%s.%s %s", ops[op].Name, format, operands)
		}
		for cond, integer := range []string{"w", "wu", "l", "lu"} {
			s.Inst(mir.Inst{Op: fcvtToInt, Size: size, Cond: uint8(cond), Dst: t1, Src: mir.Srcs(f0)}, "fcvt.%s.%s t1, f0, rtz", integer, format)
			s.Inst(mir.Inst{Op: fcvtFromInt, Size: size, Cond: uint8(cond), Dst: f0, Src: mir.Srcs(t1)}, "fcvt.%s.%s f0, t1, dyn", format, integer)
		}
	}
	s.Inst(mir.Inst{Op: fcvtFloat, Size: 4, Cond: 1, Dst: f0, Src: mir.Srcs(f0 + 1)}, "fcvt.s.d f0, f1")
	s.Inst(mir.Inst{Op: fcvtFloat, Size: 8, Dst: f0, Src: mir.Srcs(f0 + 1)}, "fcvt.d.s f0, f1, dyn")
}

func commonCases(s *encodingtest.Suite) {
	near := mir.At(sp, -2047)
	for i, width := range []string{"b", "h", "w", "d"} {
		size := uint8(1 << i)
		s.Inst(mir.Inst{Op: mir.LoadSigned, Size: size, Dst: t1, Addr: near}, "l%s t1, -2047(sp)", width)
		s.Inst(mir.Inst{Op: mir.Load, Size: size, Dst: t1, Addr: near}, "l%s t1, -2047(sp)", strings.Replace(width+"u", "du", "d", 1))
		s.Inst(mir.Inst{Op: mir.Store, Size: size, Src: mir.Srcs(t1), Addr: near}, "s%s t1, -2047(sp)", width)
		if size >= 4 {
			s.Inst(mir.Inst{Op: mir.Load, Size: size, Dst: f0, Addr: near}, "fl%s f0, -2047(sp)", width)
			s.Inst(mir.Inst{Op: mir.Store, Size: size, Src: mir.Srcs(f0), Addr: near}, "fs%s f0, -2047(sp)", width)
			s.Inst(mir.Inst{Op: mir.Copy, Size: size, Dst: t1, Src: mir.Srcs(f0)}, "fmv.x.%s t1, f0", width)
			s.Inst(mir.Inst{Op: mir.Const, Size: size, Dst: f0}, "fmv.%s.x f0, zero", width)
		}
	}
	s.Inst(mir.Inst{Op: mir.Copy, Dst: f0, Src: mir.Srcs(f0 + 1)}, "fmv.d f0, f1")
	s.Inst(mir.Inst{Op: mir.Const, Dst: t1, Imm: -5}, "li t1, -5")
	s.Inst(mir.Inst{Op: mir.Const, Dst: t1, Imm: 1<<31 - 1}, "lui t1, 0x80000; addiw t1, t1, -1")
	s.Inst(mir.Inst{Op: mir.Const, Dst: t1, Imm: 1<<63 - 1}, "li t1, -1; slli t1, t1, 63; addi t1, t1, -1")
	s.Inst(mir.Inst{Op: mir.AddressOf, Dst: t1, Addr: mir.At(sp, 2048)}, "lui t6, 1; add t6, t6, sp; addi t1, t6, -2048")
	s.Inst(mir.Inst{Op: mir.AddressOf, Dst: t1, Addr: mir.Address{Origin: mir.AtSymbol}}, "lui t6, 0; mv t1, t6")
	s.Inst(mir.Inst{Op: mir.AlignDown, Dst: t1, Src: mir.Srcs(s0), Imm: 64}, "li t6, -64; and t1, s0, t6")
	s.Inst(mir.Inst{Op: mir.Fence}, "fence rw, rw")
	s.Inst(mir.Inst{Op: mir.Call}, "auipc ra, 0; jalr ra")
	s.Inst(mir.Inst{Op: mir.TailCall, Src: mir.Srcs(t1)}, "jr t1")
	s.Inst(mir.Inst{Op: mir.Ret}, "ret")
	s.Inst(mir.Inst{Op: mir.Trap}, "unimp")
	s.Inst(mir.Inst{Op: mir.JumpTable, Src: mir.Srcs(t1, s0)}, "slli t6, t1, 2; add t6, t6, s0; lw t6, 0(t6); add t6, t6, s0; jr t6")
}

func atomicCases(s *encodingtest.Suite) {
	for i, width := range []string{"w", "d"} {
		by := func(op ir.Op, expected mir.Reg) mir.Inst {
			return mir.Inst{Op: update, Size: 4 << i, Cond: uint8(op), Dst: t1, Src: mir.Srcs(s0, ra, expected)}
		}
		for _, op := range []ir.Op{ir.OpAdd, ir.OpAnd, ir.OpOr, ir.OpXor} {
			s.Inst(by(op, mir.None), "amo%s.%s t1, ra, (s0)", op, width)
		}
		s.Inst(by(ir.OpStore, mir.None), "amoswap.%s t1, ra, (s0)", width)
		s.Inst(by(ir.OpSub, mir.None), "neg t6, ra; amoadd.%s t1, t6, (s0)", width)
		s.Inst(by(ir.OpStore, x0+10), "lr.%s t1, (s0); bne t1, a0, 12; sc.%[1]s t6, ra, (s0); bnez t6, -12", width)
	}
}

func jumpCases(s *encodingtest.Suite) {
	jump := func(j codegen.Jump, form int, distance int64, want string) {
		s.Emit(func(e *codegen.Emitter) { encodeJump(e, j, form, distance) }, "%s", want)
	}
	always, ifBelow := codegen.Jump{Always: true}, codegen.Jump{Cond: bltu, X: t1, Y: s0}
	for distance := int64(4); distance < 1<<20; distance *= 2 {
		jump(always, 0, distance, fmt.Sprint("j ", distance))
		if distance < 1<<12 {
			jump(ifBelow, 0, distance, fmt.Sprint("bltu t1, s0, ", distance))
		}
	}
	jump(ifBelow, 0, -4096, "bltu t1, s0, -4096")
	jump(ifBelow, 1, -8192, "bgeu t1, s0, 8; j -8196")
	jump(ifBelow, 2, 1<<21, "bgeu t1, s0, 12; auipc t6, 512; jr -4(t6)")
}
