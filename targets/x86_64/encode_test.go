package x86_64

import (
	"fmt"
	"strings"
	"testing"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/encodingtest"
	"misfold/compiler/codegen/mir"
)

func TestEncoding(t *testing.T) {
	s := encodingtest.New(t, Target)
	for _, size := range []uint8{4, 8} {
		for _, pair := range [][2]mir.Reg{{rbx, r13}, {r12, rsi}} {
			tableCases(s, size, pair[0], pair[1])
		}
	}
	vectorCases(s)
	addressCases(s)
	commonCases(s)
	specialCases(s)
	jumpCases(s)
	s.Refuses(mir.Inst{Op: add, Size: 8, Dst: rax, Imm: 1 << 31})
	s.Refuses(mir.Inst{Op: shl, Size: 8, Dst: rax, Imm: 64})
	s.Refuses(mir.Inst{Op: storeImm, Size: 1, Addr: mir.At(rax, 0), Imm: 128})
	s.Refuses(mir.Inst{Op: mir.Load, Size: 8, Dst: rax, Addr: mir.At(rax, 1<<31)})
	s.Check("--x86-asm-syntax=intel --output-asm-variant=1", branch)
}

// name spells the low bytes of a register.
func name(r mir.Reg, size uint8) string {
	n := r.Number()
	switch {
	case r.IsFloat():
		return fmt.Sprint("xmm", n)
	case n >= 8:
		return fmt.Sprint("r", n, [...]string{1: "b", 2: "w", 4: "d", 8: ""}[size])
	case size == 1:
		return strings.Fields("al cl dl bl spl bpl sil dil")[n]
	}
	return [...]string{2: "", 4: "e", 8: "r"}[size] + strings.Fields("ax cx dx bx sp bp si di")[n]
}

var widths = [...]string{1: "byte ptr", 2: "word ptr", 4: "dword ptr", 8: "qword ptr", 16: "xmmword ptr"}

func tableCases(s *encodingtest.Suite, size uint8, dst, src mir.Reg) {
	for op := mir.FirstTargetOp; op < numScalarOps; op++ {
		info, dst, src, imm := &ops[op], dst, src, ""
		mnemonic := info.Name
		switch info.Format {
		case scalar, scalarUnary:
			if mnemonic += [...]string{4: "s", 8: "d"}[size]; op == cvts2s {
				mnemonic += [...]string{4: "2sd", 8: "2ss"}[size]
			}
			fallthrough
		case packed:
			dst, src = xmm[dst.Number()], xmm[src.Number()]
			if info.Bits&withImm != 0 {
				imm = ", 0"
			}
		}
		x, y, memory := name(dst, size), name(src, size), widths[size]+" [r9 + 8]"
		onRegister := mir.Inst{Op: op, Size: size, Dst: dst, Src: mir.Srcs(dst, src)}
		onMemory := mir.Inst{Op: op, Size: size, Dst: dst, Addr: mir.At(r9, 8)}
		switch info.Format {
		case arithmetic:
			s.Inst(mir.Inst{Op: op, Size: size, Dst: dst, Imm: -128}, "%s %s, -128", mnemonic, x)
			s.Inst(mir.Inst{Op: op, Size: size, Dst: dst, Imm: 128}, "%s %s, 128", mnemonic, x)
			fallthrough
		case plain, scalar:
			s.Inst(onMemory, "%s %s, %s%s", mnemonic, x, memory, imm)
			fallthrough
		case packed:
			s.Inst(onRegister, "%s %s, %s%s", mnemonic, x, y, imm)
		case toMemory:
			s.Inst(onMemory, "%s %s, 0", mnemonic, memory)
			onMemory.Src[0] = src
			s.Inst(onMemory, "%s %s, %s", mnemonic, memory, y)
		case unary:
			s.Inst(onRegister, "%s %s", mnemonic, x)
		case scalarUnary:
			s.Inst(onRegister, "%s %s, %s", mnemonic, x, x)
		case wide:
			s.Inst(onRegister, "%s %s", mnemonic, y)
			s.Inst(onMemory, "%s %s", mnemonic, memory)
		case shift:
			s.Inst(onRegister, "%s %s, cl", mnemonic, x)
			s.Inst(mir.Inst{Op: op, Size: size, Dst: dst, Imm: 1}, "%s %s", mnemonic, x)
			s.Inst(mir.Inst{Op: op, Size: size, Dst: dst, Imm: 31}, "%s %s, 31", mnemonic, x)
		}
	}
}

func vectorCases(s *encodingtest.Suite) {
	for op := numScalarOps; op < numOps; op++ {
		in := mir.Inst{Op: op, Size: 16, Dst: xmm[3], Src: mir.Srcs(xmm[3], xmm[12]), Imm: 200}
		size := uint8(4)
		if ops[op].Bits&rexW != 0 {
			size = 8
		}
		switch {
		case op >= pextrb:
			in.Dst = r9
		case op >= pinsrb:
			in.Src[1] = r9
		}
		operands := name(in.Dst, size) + ", " + name(in.Src[1], size)
		switch {
		case ops[op].Format == packedShift:
			operands = "xmm3, 200"
		case op == cmpps || op == cmppd:
			in.Imm, operands = 2, operands+", 2"
		case ops[op].Bits&withImm != 0:
			operands += ", 200"
		}
		s.Inst(in, "%s %s", ops[op].Name, operands)
	}
}

func addressCases(s *encodingtest.Suite) {
	for base := rax; base <= r15; base++ {
		for _, offset := range []int64{0, -128, 128} {
			in := mir.Inst{Op: mir.Load, Size: 8, Dst: rdx, Addr: mir.At(base, offset)}
			s.Inst(in, "mov rdx, [%s + %d]", name(base, 8), offset)
			in.Addr.Index, in.Addr.Shift = r12, 3
			s.Inst(in, "mov rdx, [%s + 8*r12 + %d]", name(base, 8), offset)
		}
		for _, size := range []uint8{1, 2, 4, 8} {
			s.Inst(mir.Inst{Op: mir.Store, Size: size, Src: mir.Srcs(base), Addr: mir.At(rsi, 0)}, "mov [rsi], %s", name(base, size))
		}
		s.Inst(mir.Inst{Op: movzx, Size: 4, Cond: 1, Dst: rax, Src: mir.Srcs(base)}, "movzx eax, %s", name(base, 1))
	}
	s.Inst(mir.Inst{Op: mir.AddressOf, Dst: r8, Addr: mir.Address{Origin: mir.AtSymbol}}, "lea r8, [rip]")
	s.Inst(mir.Inst{Op: mir.AddressOf, Dst: r8, Addr: mir.At(r8, 4)}, "add r8, 4")
	s.Inst(mir.Inst{Op: scaled, Size: 4, Cond: 2, Dst: rax, Src: mir.Srcs(mir.None, rbp), Imm: 1}, "lea eax, [4*rbp + 1]")
	s.Inst(mir.Inst{Op: sum, Size: 4, Dst: rax, Src: mir.Srcs(rcx, rdx)}, "lea eax, [rcx + rdx]")
	s.Inst(mir.Inst{Op: sum, Size: 4, Dst: rax, Src: mir.Srcs(rcx, rax)}, "add eax, ecx")
	s.Inst(mir.Inst{Op: sum, Size: 4, Dst: rax, Src: mir.Srcs(rcx), Addr: mir.At(rsp, 0)}, "mov rax, rcx; add eax, [rsp]")
}

func commonCases(s *encodingtest.Suite) {
	at := mir.At(rdi, 0)
	for i, size := range []uint8{1, 2, 4} {
		s.Inst(mir.Inst{Op: mir.Load, Size: size, Dst: r8, Addr: at}, "%s r8d, %s [rdi]", []string{"movzx", "movzx", "mov"}[i], widths[size])
		s.Inst(mir.Inst{Op: mir.LoadSigned, Size: size, Dst: r8, Addr: at}, "%s r8, %s [rdi]", []string{"movsx", "movsx", "movsxd"}[i], widths[size])
		s.Inst(mir.Inst{Op: storeImm, Size: size, Addr: at, Imm: 100}, "mov %s [rdi], 100", widths[size])
	}
	for i, mnemonic := range []string{"movss", "movsd", "movups"} {
		s.Inst(mir.Inst{Op: mir.Load, Size: 4 << i, Dst: xmm[9], Addr: at}, "%s xmm9, [rdi]", mnemonic)
		s.Inst(mir.Inst{Op: mir.Store, Size: 4 << i, Src: mir.Srcs(xmm[9]), Addr: at}, "%s [rdi], xmm9", mnemonic)
	}
	s.Inst(mir.Inst{Op: mir.Copy, Size: 8, Dst: xmm[9], Src: mir.Srcs(rax)}, "movq xmm9, rax")
	s.Inst(mir.Inst{Op: mir.Copy, Size: 4, Dst: r9, Src: mir.Srcs(xmm0)}, "movd r9d, xmm0")
	s.Inst(mir.Inst{Op: mir.Copy, Size: 4, Dst: xmm[9], Src: mir.Srcs(xmm0)}, "movaps xmm9, xmm0")
	s.Inst(mir.Inst{Op: mir.Const, Size: 8, Dst: r9}, "xor r9d, r9d")
	s.Inst(mir.Inst{Op: mir.Const, Size: 4, Dst: r9, Imm: -1}, "mov r9d, 4294967295")
	s.Inst(mir.Inst{Op: mir.Const, Size: 8, Dst: r9, Imm: -1}, "mov r9, -1")
	s.Inst(mir.Inst{Op: mir.Const, Size: 8, Dst: r9, Imm: 1 << 32}, "movabs r9, 4294967296")
	s.Inst(mir.Inst{Op: mir.AlignDown, Dst: rcx, Src: mir.Srcs(rdx), Imm: 256}, "mov rcx, rdx; and rcx, -256")
	s.Inst(mir.Inst{Op: mir.Fence}, "mfence")
	s.Inst(mir.Inst{Op: mir.Call}, `"call 0"`)
	s.Inst(mir.Inst{Op: mir.Call, Src: mir.Srcs(r11)}, "call r11")
	s.Inst(mir.Inst{Op: mir.TailCall, Src: mir.Srcs(r11)}, "jmp r11")
	s.Inst(mir.Inst{Op: mir.Ret}, "ret")
	s.Inst(mir.Inst{Op: mir.Trap}, "ud2")
	s.Inst(mir.Inst{Op: mir.JumpTable, Tmp: rax, Src: mir.Srcs(rcx, r13)}, "movsxd rax, dword ptr [r13 + 4*rcx]; add rax, r13; jmp rax")
}

func specialCases(s *encodingtest.Suite) {
	at := mir.At(rdi, 0)
	s.Inst(mir.Inst{Op: imulImm, Size: 8, Dst: rax, Src: mir.Srcs(mir.None, r8), Imm: 7}, "imul rax, r8, 7")
	s.Inst(mir.Inst{Op: imulImm, Size: 4, Dst: rax, Addr: at, Imm: 700}, "imul eax, [rdi], 700")
	s.Inst(mir.Inst{Op: movsx, Size: 4, Cond: 1, Dst: rax, Src: mir.Srcs(rsi)}, "movsx eax, sil")
	s.Inst(mir.Inst{Op: bsf, Size: 8, Dst: rax, Src: mir.Srcs(rsi, r8)}, "bsf rax, rsi; cmove rax, r8")
	s.Inst(mir.Inst{Op: bsr, Size: 4, Dst: rax, Src: mir.Srcs(rsi, r8)}, "bsr eax, esi; cmove eax, r8d")
	s.Inst(mir.Inst{Op: threadLocal, Size: 8, Dst: r9, Addr: mir.Address{Origin: mir.AtGOT}}, "mov r9, fs:[0]; add r9, [rip]")
	for _, size := range []uint8{4, 8} {
		s.Inst(mir.Inst{Op: xchg, Size: size, Dst: r9, Addr: at}, "xchg [rdi], %s", name(r9, size))
		s.Inst(mir.Inst{Op: xadd, Size: size, Dst: rax, Addr: at}, "lock; xadd [rdi], %s", name(rax, size))
		s.Inst(mir.Inst{Op: cmpxchg, Size: size, Src: mir.Srcs(mir.None, r9), Addr: at}, "lock; cmpxchg [rdi], %s", name(r9, size))
	}
	s.Inst(mir.Inst{Op: bswap, Size: 8, Dst: r10}, "bswap r10")
	s.Inst(mir.Inst{Op: spreadSign, Size: 8}, "cqo")
	s.Inst(mir.Inst{Op: set, Size: 4, Cond: less, Dst: rsi, Src: mir.Srcs(rax)}, "xor esi, esi; test eax, eax; setl sil")
	s.Inst(mir.Inst{Op: set, Size: 1, Cond: byTest | equal, Dst: rax, Addr: at, Imm: 4}, "xor eax, eax; test byte ptr [rdi], 4; sete al")
	s.Inst(mir.Inst{Op: set, Size: 8, Cond: byUcomis | above, Dst: rax, Src: mir.Srcs(xmm0), Addr: at}, "xor eax, eax; ucomisd xmm0, [rdi]; seta al")
	s.Inst(mir.Inst{Op: cmov, Size: 8, Cond: below, Dst: rax, Src: mir.Srcs(rcx, rdx, rsi, rax)}, "cmp rsi, rax; mov rax, rcx; cmovb rax, rdx")
	s.Inst(mir.Inst{Op: cmov, Size: 8, Cond: below, Dst: rax, Src: mir.Srcs(rcx, rax, mir.None, rsi), Addr: at}, "cmp [rdi], rsi; cmovae rax, rcx")
	s.Inst(mir.Inst{Op: branchMove, Size: 4, Cond: greater, Dst: xmm0, Src: mir.Srcs(xmm0, xmm[1], rcx), Imm: 5}, `cmp ecx, 5; "jle 3"; movaps xmm0, xmm1`)
	s.Inst(mir.Inst{Op: rounds, Size: 8, Dst: xmm[8], Imm: 9}, "roundsd xmm8, xmm8, 9")
	s.Inst(mir.Inst{Op: cvtsi2s, Size: 4, Cond: 8, Dst: xmm[8], Src: mir.Srcs(rax)}, "xorps xmm8, xmm8; cvtsi2ss xmm8, rax")
	s.Inst(mir.Inst{Op: cvtts2si, Size: 8, Cond: 4, Dst: rax, Src: mir.Srcs(xmm[8])}, "cvttsd2si eax, xmm8")
	s.Inst(mir.Inst{Op: viaInt, Size: 4, Dst: xmm0, Src: mir.Srcs(xmm[8])}, "cvttps2dq xmm0, xmm8; cvtdq2ps xmm0, xmm0")
	s.Inst(mir.Inst{Op: viaInt, Size: 8, Dst: xmm0, Src: mir.Srcs(xmm[8])}, "cvttpd2dq xmm0, xmm8; cvtdq2pd xmm0, xmm0")
	s.Inst(mir.Inst{Op: toX87, Size: 4, Src: mir.Srcs(xmm[2])}, "movss [rsp - 8], xmm2; fld dword ptr [rsp - 8]")
	s.Inst(mir.Inst{Op: fromX87, Size: 8, Dst: xmm[2]}, "fstp qword ptr [rsp - 8]; movsd xmm2, [rsp - 8]")
}

func jumpCases(s *encodingtest.Suite) {
	jump := func(j codegen.Jump, form int, distance int64, want string) {
		s.Emit(func(e *codegen.Emitter) { encodeJump(e, j, form, distance) }, "%q", want)
	}
	jump(codegen.Jump{Always: true}, 0, -126, "jmp -128")
	jump(codegen.Jump{Always: true}, 1, 1005, "jmp 1000")
	jump(codegen.Jump{Cond: parity}, 0, 102, "jp 100")
	jump(codegen.Jump{Cond: lessEqual}, 1, -994, "jle -1000")
	s.Emit(func(e *codegen.Emitter) { pad(e, 12) }, "nop word ptr [rax + rax]; nop dword ptr [rax]")
}
