package aarch64

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
	"testing"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/encodingtest"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

// inst names registers 1, 2, 3 and so on of one bank: first Dst, and then so many of Src.
func inst(op mir.Op, size uint8, bank mir.Reg, sources int, imm int64) mir.Inst {
	in := mir.Inst{Op: op, Size: size, Dst: bank + 1, Imm: imm, Src: mir.Srcs(mir.Span(bank+2, bank+1+mir.Reg(sources))...)}
	if ops[op].Traits.Has(mir.Tied) {
		in.Src = mir.Srcs(in.Dst, in.Src[0], in.Src[1])
	}
	return in
}

// sized spells assembly in which R stands for w or x, F for a float register, T for lanes and W for lanes twice as wide.
func sized(size uint8, format string, args ...any) string {
	i := log2(size)
	return strings.NewReplacer(
		"R", "wwwxx"[i:i+1], "F", "bhsdq"[i:i+1],
		"T", [...]string{"16b", "8h", "4s", "2d", ""}[i], "W", [...]string{"8h", "4s", "2d", "", ""}[i],
	).Replace(fmt.Sprintf(format, args...))
}

type suite struct{ *encodingtest.Suite }

func (s suite) is(in mir.Inst, format string, args ...any) {
	s.Inst(in, "%s", sized(max(in.Size, 1), format, args...))
}

func TestEncoding(t *testing.T) {
	s := suite{encodingtest.New(t, Target)}
	for _, size := range []uint8{4, 8} {
		s.operands(size)
		s.integers(size)
		s.choices(size)
		s.floats(size)
		s.atomics(size)
	}
	for size := uint8(1); size <= 8; size *= 2 {
		s.vectors(size)
		s.lanes(size)
	}
	s.wholeVectors()
	s.immediates()
	s.accesses()
	s.common()
	s.jumps()
	s.Check("", branch)
}

func TestRefusals(t *testing.T) {
	s := encodingtest.New(t, Target)
	for _, in := range []mir.Inst{
		inst(add, 8, x0, 1, 4097), inst(add, 8, x0, 1, -1), inst(sub, 8, x0, 1, 1<<24),
		inst(add, 4, x0, 2, fields(lsl, 32)), inst(add, 8, x0, 2, fields(ror, 1)), inst(add, 8, x0, 2, fields(sxtw, 5)),
		inst(and, 8, x0, 1, 5), inst(and, 4, x0, 1, -1), inst(bic, 8, x0, 1, 1), inst(orr, 8, x0, 2, fields(uxtb, 0)),
		inst(ubfm, 4, x0, 1, fields(0, 32)), inst(extr, 8, x0, 2, 64), inst(hint, 0, x0, 0, 128), inst(fmovImm, 8, v0, 0, 256),
		inst(shl, 1, v0, 1, 8), inst(ushr, 2, v0, 1, 0), inst(ext, 1, v0, 2, 16), inst(movi, 4, v0, 0, 0x101),
		{Op: dupLane, Size: 4, Cond: 4, Dst: v0, Src: mir.Srcs(v0)},
		{Op: mir.Load, Size: 4, Dst: x0, Addr: mir.Address{Origin: mir.AtBase, Base: x0, Index: x0, Shift: 3}},
	} {
		s.Refuses(in)
	}
}

func (s suite) operands(size uint8) {
	for op := add; op <= eon; op++ {
		name := ops[op].Name
		for kind, shift := range []string{"lsl", "lsr", "asr"} {
			s.is(inst(op, size, x0, 2, fields(kind, 8*int(size)-1)), "%s R1, R2, R3, %s #%d", name, shift, 8*size-1)
		}
		if op >= and {
			s.is(inst(op, size, x0, 2, fields(ror, 3)), "%s R1, R2, R3, ror #3", name)
			if op < bic {
				s.is(inst(op, size, x0, 1, -16), "%s R1, R2, #-16", name)
			}
			continue
		}
		s.is(inst(op, size, x0, 1, 4095), "%s R1, R2, #4095", name)
		s.is(inst(op, size, x0, 1, 4095<<12), "%s R1, R2, #4095, lsl #12", name)
		for kind, extension := range map[int]string{uxtb: "uxtb", uxth: "uxth", uxtw: "uxtw", sxtb: "sxtb", sxth: "sxth", sxtw: "sxtw"} {
			s.is(inst(op, size, x0, 2, fields(kind, 4)), "%s R1, R2, w3, %s #4", name, extension)
		}
	}
}

func (s suite) integers(size uint8) {
	last := 8*int64(size) - 1
	for op := lslv; op <= extr; op++ {
		switch name := ops[op].Name; {
		case size == 4 && ops[op].Bits&wide(8) != 0:
		case op <= umulh:
			s.is(inst(op, size, x0, 2, 0), "%s R1, R2, R3", name)
		case op <= msub:
			s.is(inst(op, size, x0, 3, 0), "%s R1, R2, R3, R4", name)
		case op <= umaddl:
			s.is(inst(op, size, x0, 3, 0), "%s x1, w2, w3, x4", name)
		case op <= rev:
			s.is(inst(op, size, x0, 1, 0), "%s R1, R2", name)
		case op <= bfm:
			s.is(inst(op, size, x0, 1, fields(last, 5)), "%s R1, R2, #%d, #5", name, last)
		default:
			s.is(inst(op, size, x0, 2, last), "extr R1, R2, R3, #%d", last)
		}
	}
}

func (s suite) choices(size uint8) {
	width := size / 8 * on64Bits
	choice := func(op mir.Op, bank mir.Reg, sources int, cond uint8, imm int64) mir.Inst {
		in := inst(op, size, bank, sources, imm)
		in.Cond = cond | width
		return in
	}
	for cond, name := range strings.Fields("eq ne hs lo mi pl vs vc hi ls ge lt gt le") {
		op := csel + mir.Op(cond%4)
		s.is(choice(op, x0, 4, bySubs|uint8(cond), 0), "cmp R4, R5; %s R1, R3, R2, %s", ops[op].Name, name)
	}
	s.is(choice(csel, x0, 3, byAdds|lt, 9), "cmn R4, #9; csel R1, R3, R2, lt")
	s.is(choice(csel, x0, 3, byAnds|ne, 6), "tst R4, #6; csel R1, R3, R2, ne")
	s.is(choice(fcsel, v0, 4, byFcmp|mi, 0), "fcmp F4, F5; fcsel d1, d3, d2, mi")
	s.is(choice(fcsel, v0, 3, byFcmp|mi, 0), "fcmp F4, #0.0; fcsel d1, d3, d2, mi")
	s.is(mir.Inst{Op: vsel, Size: size, Cond: hi | width, Dst: v0, Src: mir.Srcs(v0, v0+1, x0)}, "cmp R0, #0; b.ls #8; mov v0.16b, v1.16b")
}

func (s suite) floats(size uint8) {
	for op := fadd; op <= frinti; op++ {
		sources := 1
		if op <= fmadd {
			sources = 2 + int(op/fmadd)
		}
		s.is(inst(op, size, v0, sources, 0), "%s F1%s", ops[op].Name, ", F2, F3, F4"[:4*sources])
	}
	for op := vfadd; op <= vfcvtzu; op++ {
		if op <= fcmge {
			s.is(inst(op, size, v0, 2, 0), "%s v1.T, v2.T, v3.T", ops[op].Name)
		} else {
			s.is(inst(op, size, v0, 1, 0), "%s v1.T, v2.T", ops[op].Name)
		}
	}
	for _, other := range []uint8{4, 8} {
		for op := scvtf; op <= ucvtf; op++ {
			s.is(mir.Inst{Op: op, Size: size, Cond: other, Dst: v0 + 1, Src: mir.Srcs(x0 + 2)}, "%s F1, %s", ops[op].Name, sized(other, "R2"))
		}
		for op := fcvtzs; op <= fcvtas; op++ {
			s.is(mir.Inst{Op: op, Size: size, Cond: other, Dst: x0 + 1, Src: mir.Srcs(v0 + 2)}, "%s R1, %s", ops[op].Name, sized(other, "F2"))
		}
	}
	s.is(mir.Inst{Op: fcvt, Size: size, Cond: 12 - size, Dst: v0, Src: mir.Srcs(v0 + 1)}, "fcvt F0, %s", sized(12-size, "F1"))
	s.is(mir.Inst{Op: fcvt, Size: size, Cond: 2, Dst: v0, Src: mir.Srcs(v0 + 1)}, "fcvt F0, h1")
	s.is(mir.Inst{Op: fcvt, Size: 2, Cond: size, Dst: v0, Src: mir.Srcs(v0 + 1)}, "fcvt h0, %s", sized(size, "F1"))
}

func (s suite) atomics(size uint8) {
	s.is(inst(ldar, size, x0, 1, 0), "ldar R1, [x2]")
	s.is(inst(ldar, size/4, x0, 1, 0), "ldarF w1, [x2]")
	s.is(mir.Inst{Op: stlr, Size: size, Src: mir.Srcs(x0+2, x0+3)}, "stlr R3, [x2]")
	s.is(inst(exchange, size, x0, 3, 0), "ldaxr R1, [x2]; cmp R1, R3; b.ne #12; stlxr w17, R4, [x2]; cbnz w17, #-16")
	for i, operation := range atomicOperations {
		in := inst(modify, size, x0, 2, 0)
		in.Cond = uint8(i)
		step := map[string]string{
			"add": "add R16, R1, R3", "sub": "sub R16, R1, R3", "and": "and R16, R1, R3", "or": "orr R16, R1, R3",
			"xor": "eor R16, R1, R3", "nand": "and R16, R1, R3; mvn R16, R16",
			"min": "cmp R1, R3; csel R16, R1, R3, lt", "max": "cmp R1, R3; csel R16, R1, R3, gt",
			"umin": "cmp R1, R3; csel R16, R1, R3, lo", "umax": "cmp R1, R3; csel R16, R1, R3, hi",
		}[operation]
		if operation == "xchg" {
			s.is(in, "ldaxr R1, [x2]; stlxr w17, R3, [x2]; cbnz w17, #-8")
		} else {
			s.is(in, "ldaxr R1, [x2]; %s; stlxr w17, R16, [x2]; cbnz w17, #-%d", step, 12+4*strings.Count(step, ";"))
		}
	}
}

func (s suite) vectors(size uint8) {
	narrow := sized(size, "%dF", 8/size)
	for _, group := range []struct {
		first, last mir.Op
		widest      uint8
		operands    string
	}{
		{vadd, vsub, 8, "v1.T, v2.T, v3.T"}, {vmul, umax, 4, "v1.T, v2.T, v3.T"}, {sqadd, trn2, 8, "v1.T, v2.T, v3.T"},
		{smull, umull, 4, "v1.W, v2." + narrow + ", v3." + narrow}, {smull2, umull2, 4, "v1.W, v2.T, v3.T"},
		{vabs, vneg, 8, "v1.T, v2.T"}, {vclz, vclz, 4, "v1.T, v2.T"},
		{rev16, rev16, 1, "v1.T, v2.T"}, {rev32, rev32, 2, "v1.T, v2.T"}, {rev64, rev64, 4, "v1.T, v2.T"},
		{uaddlp, uaddlp, 4, "v1.W, v2.T"}, {addv, addv, 4, "F1, v2.T"},
		{shl, shl, 8, "v1.T, v2.T, #7"}, {sshr, ushr, 8, "v1.T, v2.T, #7"},
		{sshll, ushll, 4, "v1.W, v2." + narrow + ", #7"}, {sshll2, ushll2, 4, "v1.W, v2.T, #7"},
	} {
		sources, imm := 1+strings.Count(group.operands, "v3"), 7*int64(strings.Count(group.operands, "#"))
		for op := group.first; op <= group.last && size <= group.widest; op++ {
			s.is(inst(op, size, v0, sources, imm), "%s %s", ops[op].Name, group.operands)
		}
	}
}

func (s suite) lanes(size uint8) {
	last := 16/size - 1
	s.is(mir.Inst{Op: dupInt, Size: size, Dst: v0, Src: mir.Srcs(x8)}, "dup v0.T, R8")
	s.is(mir.Inst{Op: dupLane, Size: size, Cond: last, Dst: v0, Src: mir.Srcs(v0 + 1)}, "dup v0.T, v1.F[%d]", last)
	s.is(mir.Inst{Op: laneOf, Size: size, Cond: last, Dst: v0, Src: mir.Srcs(v0 + 1)}, "dup F0, v1.F[%d]", last)
	s.is(mir.Inst{Op: umov, Size: size, Cond: last, Dst: x8, Src: mir.Srcs(v0 + 1)}, "umov R8, v1.F[%d]", last)
	s.is(mir.Inst{Op: insInt, Size: size, Cond: last, Dst: v0, Src: mir.Srcs(v0, zr)}, "ins v0.F[%d], Rzr", last)
	s.is(mir.Inst{Op: insLane, Size: size, Imm: int64(last), Dst: v0, Src: mir.Srcs(v0, v0+1)}, "ins v0.F[0], v1.F[%d]", last)
}

func (s suite) wholeVectors() {
	for op := vand; op <= ext; op++ {
		switch name := ops[op].Name; op {
		case vnot, vrbit, cnt:
			s.is(inst(op, 1, v0, 1, 0), "%s v1.T, v2.T", name)
		case tbl, tbx:
			s.is(inst(op, 1, v0, 2, 0), "%s v1.T, {v2.T}, v3.T", name)
		case ext:
			s.is(inst(op, 1, v0, 2, 15), "ext v1.T, v2.T, v3.T, #15")
		default:
			s.is(inst(op, 1, v0, 2, 0), "%s v1.T, v2.T, v3.T", name)
		}
	}
}

// patterns are all the immediates of logical operations on 64 bits.
func patterns() map[uint64]bool {
	all := map[uint64]bool{}
	for period := 2; period <= 64; period *= 2 {
		for run := 1; run < period; run++ {
			for rotation := range period {
				all[bits.RotateLeft64(math.MaxUint64/ones(period)*ones(run), rotation)] = true
			}
		}
	}
	return all
}

func TestNearPatternsAreDeclined(t *testing.T) {
	all := patterns()
	for n := range all {
		for i := range 64 {
			if _, ok := logicalField(int64(n^1<<i), 8); ok != all[n^1<<i] {
				t.Fatalf("%#x is a pattern: %t", n^1<<i, ok)
			}
		}
	}
}

func (s suite) immediates() {
	for n := range patterns() {
		s.is(inst(eor, 8, x0, 1, int64(n)), "eor x1, x2, #%#x", n)
	}
	computes := func(c *ir.Value, format string, args ...any) {
		in, _ := recipe(c)
		in.Dst = v0
		s.is(in, format, args...)
	}
	for exponent := -7; exponent <= 0; exponent++ {
		for _, significand := range []float64{16, -17, 31} {
			x := math.Ldexp(significand, exponent)
			computes(ir.ConstBits(ir.Double, math.Float64bits(x)), "fmov d0, #%.8f", x)
			computes(ir.ConstBits(ir.Float, uint64(math.Float32bits(float32(x)))), "fmov s0, #%.8f", x)
		}
	}
	computes(ir.ConstBits(ir.Float, uint64(math.Float32bits(32))), "movi v0.4s, #0x42, lsl #24")
	computes(ir.ConstBits(ir.Vector(4, ir.I32), 0xa5a5a5a5), "movi v0.16b, #0xa5")
	computes(ir.ConstBits(ir.Vector(4, ir.I32), 0xff5affff), "mvni v0.4s, #0xa5, lsl #16")
	computes(ir.ConstBits(ir.Vector(8, ir.I16), 0xa500), "movi v0.8h, #0xa5, lsl #8")
	computes(ir.ConstBits(ir.Vector(8, ir.I16), 0xfffe), "mvni v0.8h, #1")
	computes(ir.ConstBits(ir.Vector(2, ir.I64), 0xff00ffff000000ff), "movi v0.2d, #0xff00ffff000000ff")
	for n, want := range map[int64]string{
		0: "movz w1, #0", -1: "movn x1, #0", 0xffff_fffe: "movn w1, #1", 5 << 48: "movz x1, #5, lsl #48",
		0xffff0: "orr w1, wzr, #0xffff0", 0x7_0000_0005: "movz x1, #5; movk x1, #7, lsl #32",
		^0x7_0005_0000: "movn x1, #5, lsl #16; movk x1, #0xfff8, lsl #32",
	} {
		s.is(inst(mir.Const, 8, x0, 0, n), "%s", want)
	}
	s.is(inst(mir.Const, 4, x0, 0, -2), "movn w1, #1")
}

func (s suite) accesses() {
	for size := uint8(1); size <= 16; size *= 2 {
		shift := log2(size)
		indexed := mir.Address{Origin: mir.AtBase, Base: sp, Index: x8, Shift: uint8(shift), Extension: mir.SignExtended}
		for a, want := range map[mir.Address]string{
			mir.At(sp, 4095<<shift): fmt.Sprintf("%%s, [sp, #%d]", 4095<<shift),
			mir.At(sp, -256):        "%s, [sp, #-256]",
			mir.At(sp, -257):        "mov x16, #-257; %s, [sp, x16]",
			{Origin: mir.AtSymbol}:  "adrp x16, #0; %s, [x16]",
			indexed:                 strings.Replace(fmt.Sprintf("%%s, [sp, w8, sxtw #%d]", shift), " #0", "", 1),
		} {
			both := func(r mir.Reg, operand string) {
				s.is(mir.Inst{Op: mir.Load, Size: size, Dst: r, Addr: a}, want, "ldr"+operand)
				s.is(mir.Inst{Op: mir.Store, Size: size, Src: mir.Srcs(r), Addr: a}, want, "str"+operand)
			}
			if both(v0+1, " F1"); size < 16 {
				both(x0+1, [...]string{"b w1", "h w1", " w1", " x1"}[shift])
				s.is(mir.Inst{Op: mir.LoadSigned, Size: size, Dst: x0 + 1, Addr: a}, want, [...]string{"ldrsb", "ldrsh", "ldrsw", "ldr"}[shift]+" x1")
			}
		}
	}
	for offset, want := range map[int64]string{
		0: "mov sp, x29", -16: "sub sp, x29, #16", 1 << 12: "add sp, x29, #4096",
		-4112: "sub sp, x29, #4096; sub sp, sp, #16", 1 << 24: "mov w16, #0x1000000; add sp, x29, x16",
	} {
		s.is(mir.Inst{Op: mir.AddressOf, Dst: sp, Addr: mir.At(fp, offset)}, "%s", want)
	}
	s.is(mir.Inst{Op: mir.AddressOf, Dst: x8, Addr: mir.Address{Origin: mir.AtSymbol}}, "adrp x8, #0; add x8, x8, #0")
}

func (s suite) common() {
	for _, size := range []uint8{4, 8} {
		s.is(mir.Inst{Op: mir.Copy, Size: size, Dst: v0, Src: mir.Srcs(x8)}, "fmov F0, R8")
		s.is(mir.Inst{Op: mir.Copy, Size: size, Dst: x8, Src: mir.Srcs(v0)}, "fmov R8, F0")
	}
	s.is(mir.Inst{Op: mir.Copy, Size: 2, Dst: x8, Src: mir.Srcs(v0)}, "umov w8, v0.h[0]")
	s.is(inst(mir.Copy, 8, x0, 1, 0), "mov x1, x2")
	s.is(inst(mir.Copy, 8, v0, 1, 0), "mov v1.16b, v2.16b")
	s.is(inst(mir.Const, 8, v0, 0, 0), "movi v1.2d, #0")
	s.is(inst(mir.AlignDown, 8, x0, 1, 64), "and x1, x2, #-64")
	s.is(mir.Inst{Op: hint, Imm: 127}, "hint #127")
	s.is(mir.Inst{Op: threadLocal, Dst: x8}, "adrp x16, #0; ldr x16, [x16]; mrs x8, tpidr_el0; add x8, x8, x16")
	s.is(mir.Inst{Op: mir.Fence}, "dmb ish")
	s.is(mir.Inst{Op: mir.Call}, "bl #0")
	s.is(mir.Inst{Op: mir.Call, Src: mir.Srcs(x9)}, "blr x9")
	s.is(mir.Inst{Op: mir.TailCall}, "b #0")
	s.is(mir.Inst{Op: mir.TailCall, Src: mir.Srcs(x9)}, "br x9")
	s.is(mir.Inst{Op: mir.Ret}, "ret")
	s.is(mir.Inst{Op: mir.Trap}, "brk #1")
	s.is(mir.Inst{Op: mir.JumpTable, Src: mir.Srcs(x8, x9)}, "ldrsw x16, [x9, x8, lsl #2]; add x16, x16, x9; br x16")
	saved := []mir.Reg{lr, x0 + 19, x0 + 20, v0 + 8, v0 + 9}
	s.Emit(func(e *codegen.Emitter) { encoder{e}.transferSaved(mir.Store, saved, 512) },
		"stp x19, x30, [sp, #496]; str x20, [sp, #488]; stp d9, d8, [sp, #472]")
	s.Emit(func(e *codegen.Emitter) { encoder{e}.transferSaved(mir.Load, saved, 48) },
		"ldp x19, x30, [sp, #32]; ldr x20, [sp, #24]; ldp d9, d8, [sp, #8]")
}

func (s suite) jumps() {
	jump := func(j codegen.Jump, form int, distance int64, format string, args ...any) {
		s.Emit(func(e *codegen.Emitter) { encodeJump(e, j, form, distance) }, format, args...)
	}
	jump(codegen.Jump{Always: true}, 0, -1<<27, "b #%d", -1<<27)
	for _, distance := range []int64{-1 << 15, 4, 1<<15 - 4} {
		jump(codegen.Jump{Cond: ls}, 0, distance, "b.ls #%d", distance)
		jump(codegen.Jump{Cond: byZero, X: x8}, 0, distance, "cbz w8, #%d", distance)
		jump(codegen.Jump{Cond: byZero | ne | on64Bits, X: x8}, 0, distance, "cbnz x8, #%d", distance)
		jump(codegen.Jump{Cond: byBit | ne | on64Bits, X: x8, Y: x0 + 31}, 0, distance, "tbnz x8, #63, #%d", distance)
	}
	jump(codegen.Jump{Cond: byBit | ne, X: x8, Y: x0 + 3}, 1, 1<<20, "tbz w8, #3, #8; b #%d", 1<<20-4)
}
