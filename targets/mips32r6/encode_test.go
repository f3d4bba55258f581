package mips32r6

import (
	"strings"
	"testing"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/encodingtest"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

const a0 = zero + 4

func TestEncoding(t *testing.T) {
	s := encodingtest.New(t, Target)
	s.Emit(func(*codegen.Emitter) {}, ".set noreorder; .set noat")
	tableCases(t, s)
	commonCases(s)
	slotCases(s)
	jumpCases(s)
	s.Refuses(mir.Inst{Op: addiu, Dst: v0, Src: mir.Srcs(v0), Imm: 32768})
	s.Refuses(mir.Inst{Op: ori, Dst: v0, Src: mir.Srcs(v0), Imm: -1})
	s.Refuses(mir.Inst{Op: sll, Dst: v0, Src: mir.Srcs(v0), Imm: 32})
	s.Refuses(mir.Inst{Op: lsa, Dst: v0, Src: mir.Srcs(v0, v0), Imm: 5})
	s.Refuses(mir.Inst{Op: beqc, Src: mir.Srcs(v0, a0), Imm: 1<<17 + 4})
	s.Check("-mcpu=mips32r6", branch)
}

// tableCases has LLVM assemble what our own disassembler says, which tests the two at once.
func tableCases(t *testing.T, s *encodingtest.Suite) {
	for op := addu; op < branch; op++ {
		for _, size := range []uint8{4, 8} {
			in := mir.Inst{Op: op, Size: size, Cond: 9, Dst: t8, Src: mir.Srcs(zero+5, zero+19, zero+14), Imm: 4}
			if format := ops[op].Format; format == signed || format >= memory && format <= linked {
				in.Imm = -252
			}
			e := codegen.NewEmitter(Target)
			e.Inst(in)
			text, _ := disassemble(e.Code, 0)
			if !strings.HasPrefix(text, ops[op].Name) {
				t.Errorf("%s is listed as %s", ops[op].Name, text)
			}
			if op == lui {
				text = "aui $24, $zero, 4" // as LLVM disassembles it
			}
			s.Inst(in, "%s", text)
		}
	}
	s.Inst(mir.Inst{Op: subu, Dst: v0, Src: mir.Srcs(a0, t9)}, "subu $2, $4, $25")
	s.Inst(mir.Inst{Op: srav, Dst: v0, Src: mir.Srcs(a0, t9)}, "srav $2, $4, $25")
	s.Inst(mir.Inst{Op: ext, Dst: v0, Src: mir.Srcs(a0), Imm: 3, Cond: 29}, "ext $2, $4, 3, 29")
	s.Inst(mir.Inst{Op: fsel, Size: 8, Dst: f0, Src: mir.Srcs(f0, f0+3, f0+6)}, "sel.d $f0, $f3, $f6")
}

func commonCases(s *encodingtest.Suite) {
	s.Inst(mir.Inst{Op: mir.Copy, Dst: v0, Src: mir.Srcs(a0)}, "move $2, $4")
	s.Inst(mir.Inst{Op: mir.Copy, Dst: f0, Src: mir.Srcs(f0 + 1)}, "mov.d $f0, $f1")
	s.Inst(mir.Inst{Op: mir.Copy, Dst: v0, Src: mir.Srcs(f0 + 1)}, "mfc1 $2, $f1")
	s.Inst(mir.Inst{Op: mir.Const, Size: 8, Dst: f0 + 1}, "mtc1 $0, $f1; mthc1 $0, $f1")
	s.Inst(mir.Inst{Op: mir.Const, Dst: v0, Imm: 65535}, "ori $2, $0, 65535")
	s.Inst(mir.Inst{Op: mir.Const, Dst: v0, Imm: -65537}, "aui $2, $0, 65534; ori $2, $2, 65535")
	s.Inst(mir.Inst{Op: mir.AddressOf, Dst: v0, Addr: mir.At(sp, 32768)}, "aui $1, $sp, 1; addiu $2, $1, -32768")
	s.Inst(mir.Inst{Op: mir.Load, Size: 2, Dst: v0, Addr: mir.Address{Origin: mir.AtSymbol}}, "aui $1, $0, 0; lhu $2, 0($1)")
	s.Inst(mir.Inst{Op: mir.LoadSigned, Size: 1, Dst: v0, Addr: mir.At(a0, -1)}, "lb $2, -1($4)")
	s.Inst(mir.Inst{Op: mir.Store, Size: 8, Src: mir.Srcs(f0), Addr: mir.At(a0, 8)}, "sdc1 $f0, 8($4)")
	s.Inst(mir.Inst{Op: mir.AlignDown, Dst: v0, Src: mir.Srcs(a0), Imm: 64}, "addiu $1, $0, -64; and $2, $4, $1")
	s.Inst(mir.Inst{Op: mir.Fence}, "sync")
	s.Inst(mir.Inst{Op: mir.Trap}, "break")
	s.Inst(mir.Inst{Op: mir.Call}, `"balc 4"`)
	s.Inst(mir.Inst{Op: mir.TailCall, Src: mir.Srcs(t9)}, `"jr $25"; nop`)
	s.Inst(mir.Inst{Op: mir.Ret}, `"jr $ra"; nop`)
	s.Inst(mir.Inst{Op: mir.JumpTable, Src: mir.Srcs(v0, a0)}, `lsa $1, $2, $4, 2; lw $1, 0($1); addu $1, $1, $4; "jr $1"; nop`)
	s.Inst(mir.Inst{Op: update, Cond: uint8(ir.OpStore), Dst: v0, Src: mir.Srcs(a0, t8, t9)},
		`ll $2, 0($4); "bnec $2, $25, 20"; move $1, $24; sc $1, 0($4); "beqzc $1, -16"; nop`)
}

func slotCases(s *encodingtest.Suite) {
	both := func(first, second mir.Inst, want string) {
		s.Emit(func(e *codegen.Emitter) { e.Inst(first); e.Inst(second) }, "%s", want)
	}
	ret, call := mir.Inst{Op: mir.Ret}, mir.Inst{Op: mir.Call, Src: mir.Srcs(t9)}
	both(mir.Inst{Op: mir.Const, Dst: v0, Imm: 1}, ret, `"jr $ra"; addiu $2, $0, 1`)
	both(mir.Inst{Op: mir.Load, Size: 4, Dst: ra, Addr: mir.At(sp, 0)}, ret, `lw $ra, 0($sp); "jr $ra"; nop`)
	both(mir.Inst{Op: mir.Copy, Dst: t9, Src: mir.Srcs(v0)}, call, `move $25, $2; "jalr $25"; nop`)
	both(mir.Inst{Op: mir.AddressOf, Dst: v0, Addr: mir.Address{Origin: mir.AtSymbol}}, ret, `aui $1, $0, 0; addiu $2, $1, 0; "jr $ra"; nop`)
	both(call, ret, `"jalr $25"; nop; "jr $ra"; nop`)
}

func jumpCases(s *encodingtest.Suite) {
	for _, c := range []struct {
		pred ir.Pred
		x, y mir.Reg
		want string
	}{
		{ir.EQ, a0, v0, `"beqc $2, $4, 64"`}, {ir.NE, v0, a0, `"bnec $2, $4, 64"`}, {ir.NE, zero, a0, `"bnezc $4, 64"`},
		{ir.SGT, v0, a0, `"bltc $4, $2, 64"`}, {ir.ULE, v0, a0, `"bgeuc $4, $2, 64"`}, {ir.SLT, zero, v0, `"bgtzc $2, 64"`},
		{ir.SGE, v0, zero, `"bgezc $2, 64"`}, {ir.ULT, zero, v0, `"bnezc $2, 64"`}, {ir.ULT, v0, zero, "nop"},
		{ir.UGE, v0, zero, `"bc 64"`}, {ir.SLT, v0, v0, "nop"}, {ir.SLE, zero, zero, `"bc 64"`},
	} {
		s.Emit(func(e *codegen.Emitter) { encodeJump(e, codegen.Jump{Cond: uint8(c.pred), X: c.x, Y: c.y}, 0, 64) }, "%s", c.want)
	}
	s.Emit(func(e *codegen.Emitter) { encodeJump(e, codegen.Jump{Cond: uint8(ir.SLT), X: v0, Y: a0}, 1, -1<<20) },
		`"bgec $2, $4, 12"; nop; "bc -1048584"`)
}
