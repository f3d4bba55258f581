package ppc64

import (
	"fmt"
	"testing"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/encodingtest"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

const r3, r20 = r0 + 3, r0 + 20

func TestEncoding(t *testing.T) {
	for _, target := range []*codegen.Target{Little, Big} {
		s := encodingtest.New(t, target)
		tableCases(s)
		memoryCases(s)
		commonCases(s)
		conditionCases(s)
		vectorCases(s, target == Big)
		s.Refuses(mir.Inst{Op: addi, Dst: r3, Src: mir.Srcs(r3), Imm: 32768})
		s.Refuses(mir.Inst{Op: ori, Dst: r3, Src: mir.Srcs(r3), Imm: -1})
		s.Refuses(mir.Inst{Op: srawi, Dst: r3, Src: mir.Srcs(r3), Imm: 32})
		s.Refuses(mir.Inst{Op: rldicl, Dst: r3, Src: mir.Srcs(r3), Cond: 64})
		s.Refuses(mir.Inst{Op: chooseInt, Size: 8, Cond: uint8(ir.ULT), Dst: r3, Src: [4]mir.Reg{2: r3}, Imm: -1})
		s.Check("-mcpu=pwr8", branch)
	}
}

func tableCases(s *encodingtest.Suite) {
	for op := add; op < toVector; op++ {
		in, operands := mir.Inst{Op: op, Dst: r0 + 29, Src: mir.Srcs(r3, r20)}, "29, 3, 20"
		switch format := ops[op].Format; {
		case op == neg, extsb <= op && op <= popcntd, format == floatUnary, format == floatExact, op >= mtvsrwa:
			in.Src[1], operands = mir.None, "29, 3"
		case format == signed:
			in.Imm, operands = -32768, "29, 3, -32768"
		case format == unsigned:
			in.Imm, operands = 65535, "29, 3, 65535"
		case op == srawi, op == sradi:
			in.Imm = 31 + 11*int64(op-srawi)
			operands = fmt.Sprint("29, 3, ", in.Imm)
		case op == rlwinm:
			in.Imm, in.Cond, in.Size, operands = 19, 7, 25, "29, 3, 19, 7, 25"
		case format == rotate64:
			in.Imm, in.Cond, operands = 51, 38, "29, 3, 51, 38"
		case op == fmadd:
			in.Src[2], operands = r12, "29, 3, 20, 12"
		}
		s.Inst(in, "%s %s", ops[op].Name, operands)
		if in.Size = 4; fadd <= op && op <= fcfidu {
			s.Inst(in, "%ss %s", ops[op].Name, operands)
		}
	}
}

func memoryCases(s *encodingtest.Suite) {
	for _, c := range []struct {
		name string
		op   mir.Op
		size uint8
		r    mir.Reg
	}{
		{"lbz", mir.Load, 1, r3}, {"lhz", mir.Load, 2, r3}, {"lwz", mir.Load, 4, r3}, {"ld", mir.Load, 8, r3},
		{"lha", mir.LoadSigned, 2, r3}, {"lwa", mir.LoadSigned, 4, r3}, {"lfs", mir.Load, 4, f0 + 3}, {"lfd", mir.Load, 8, f0 + 3},
		{"stb", mir.Store, 1, r3}, {"sth", mir.Store, 2, r3}, {"stw", mir.Store, 4, r3}, {"std", mir.Store, 8, r3},
		{"stfs", mir.Store, 4, f0 + 3}, {"stfd", mir.Store, 8, f0 + 3},
	} {
		at := func(a mir.Address) mir.Inst {
			return mir.Inst{Op: c.op, Size: c.size, Dst: c.r, Src: mir.Srcs(c.r), Addr: a}
		}
		s.Inst(at(mir.At(r20, -32768)), "%s 3, -32768(20)", c.name)
		s.Inst(at(mir.At(r20, 32768)), "addis 11, 20, 1; %s 3, -32768(11)", c.name)
		s.Inst(at(mir.Address{Origin: mir.AtBase, Base: r20, Index: r12}), "%sx 3, 20, 12", c.name)
	}
	load := func(size uint8, a mir.Address) mir.Inst { return mir.Inst{Op: mir.Load, Size: size, Dst: r3, Addr: a} }
	s.Inst(load(8, mir.At(r20, 6)), "li 11, 6; ldx 3, 20, 11")
	s.Inst(load(1, mir.At(r20, 1<<31-1)), "lis 11, 32767; ori 11, 11, 65535; lbzx 3, 20, 11")
	s.Inst(load(4, mir.Address{Origin: mir.AtSymbol}), "addis 11, 2, 0; lwz 3, 0(11)")
	s.Inst(load(8, mir.Address{Origin: mir.AtSymbol}), "addis 11, 2, 0; addi 11, 11, 0; ld 3, 0(11)")
	s.Inst(load(8, mir.Address{Origin: mir.AtGOT}), "addis 11, 2, 0; ld 3, 0(11)")
	s.Inst(mir.Inst{Op: mir.LoadSigned, Size: 1, Dst: r3, Addr: mir.At(r20, 1)}, "lbz 3, 1(20); extsb 3, 3")
	s.Inst(mir.Inst{Op: mir.AddressOf, Dst: r3, Addr: mir.At(sp, 70000)}, "addis 11, 1, 1; addi 3, 11, 4464")
	s.Inst(mir.Inst{Op: update, Size: 4, Cond: uint8(ir.OpSub), Dst: r3, Src: mir.Srcs(r20, r12)},
		`lwarx 3, 0, 20; subf 0, 12, 3; stwcx. 0, 0, 20; "bf 2, .-12"`)
	s.Inst(mir.Inst{Op: update, Size: 8, Cond: uint8(ir.OpStore), Dst: r3, Src: mir.Srcs(r20, r12, r31)},
		`ldarx 3, 0, 20; cmpd 3, 31; "bf 2, .+12"; stdcx. 12, 0, 20; "bf 2, .-16"`)
}

func commonCases(s *encodingtest.Suite) {
	for _, c := range []struct {
		n    int64
		want string
	}{
		{-5, "li 3, -5"}, {0x8000, "lis 3, 0; ori 3, 3, 0x8000"}, {-1 << 31, "lis 3, -32768"}, {-1 << 63, "li 3, -1; sldi 3, 3, 63"},
		{0xffffffff, "li 3, 0; oris 3, 3, 65535; ori 3, 3, 65535"},
		{0x1_0002_0003_0005, "lis 3, 1; ori 3, 3, 2; sldi 3, 3, 32; oris 3, 3, 3; ori 3, 3, 5"},
	} {
		s.Inst(mir.Inst{Op: mir.Const, Dst: r3, Imm: c.n}, "%s", c.want)
	}
	s.Inst(mir.Inst{Op: mir.Const, Dst: f0 + 3}, "xxlxor 3, 3, 3")
	s.Inst(mir.Inst{Op: mir.Copy, Dst: r3, Src: mir.Srcs(r20)}, "mr 3, 20")
	s.Inst(mir.Inst{Op: mir.Copy, Dst: f0 + 3, Src: mir.Srcs(f0 + 20)}, "fmr 3, 20")
	s.Inst(mir.Inst{Op: mir.Copy, Size: 8, Dst: r3, Src: mir.Srcs(f0 + 20)}, "mfvsrd 3, 20")
	s.Inst(mir.Inst{Op: mir.Copy, Size: 4, Dst: f0 + 3, Src: mir.Srcs(r20)}, "stw 20, -8(1); lfs 3, -8(1)")
	s.Inst(mir.Inst{Op: mir.AlignDown, Dst: r3, Src: mir.Srcs(r20), Imm: 64}, "clrrdi 3, 20, 6")
	s.Inst(mir.Inst{Op: mir.Fence}, "sync")
	s.Inst(mir.Inst{Op: mir.Call}, `"bl .+0"; nop`)
	s.Inst(mir.Inst{Op: mir.Call, Src: mir.Srcs(r12)}, "std 2, 24(1); mtctr 12; bctrl; ld 2, 24(1)")
	s.Inst(mir.Inst{Op: mir.TailCall}, `"b .+0"`)
	s.Inst(mir.Inst{Op: mir.Ret}, "blr")
	s.Inst(mir.Inst{Op: mir.Trap}, "trap")
	s.Inst(mir.Inst{Op: mir.JumpTable, Src: mir.Srcs(r3, r20)}, "sldi 0, 3, 2; lwax 0, 20, 0; add 0, 0, 20; mtctr 0; bctr")
}

func conditionCases(s *encodingtest.Suite) {
	choose := func(pred ir.Pred, size uint8, y mir.Reg, n int64) mir.Inst {
		return mir.Inst{Op: chooseInt, Size: size, Cond: uint8(pred), Dst: r3, Src: mir.Srcs(mir.None, r12, r20, y), Imm: n}
	}
	s.Inst(choose(ir.SLT, 4, r31, 0), "cmpw 20, 31; li 0, 0; isel 3, 12, 0, 0")
	s.Inst(choose(ir.ULE, 8, r31, 0), "cmpld 20, 31; isel 3, 0, 12, 1")
	s.Inst(choose(ir.NE, 8, mir.None, -7), "cmpdi 20, -7; isel 3, 0, 12, 2")
	s.Inst(choose(ir.NE, 4, mir.None, 40000), "cmplwi 20, 40000; isel 3, 0, 12, 2")
	s.Inst(choose(ir.NE, testsMask, mir.None, 5), "andi. 0, 20, 5; isel 3, 0, 12, 2")
	s.Inst(choose(ir.FORD, 8, r31, 0), "fcmpu 0, 20, 31; isel 3, 0, 12, 3")
	in := choose(ir.FOLE, 4, r31, 0)
	in.Op = chooseFloat
	s.Inst(in, `fcmpu 0, 20, 31; cror 2, 2, 0; "bf 2, .+8"; fmr 3, 12`)

	jump := func(j codegen.Jump, form int, distance int64, want string) {
		s.Emit(func(e *codegen.Emitter) { encodeJump(e, j, form, distance) }, "%s", want)
	}
	jump(codegen.Jump{Always: true}, 0, -1<<25, `"b .-33554432"`)
	jump(codegen.Jump{Cond: greater}, 0, 32764, `"bt 1, .+32764"`)
	jump(codegen.Jump{Cond: greater}, 1, 32768, `"bf 1, .+8"; "b .+32764"`)
}

func vectorCases(s *encodingtest.Suite, bigEndian bool) {
	joined, high := "0, 34", uint8(5)
	if bigEndian {
		joined, high = "34, 0", 4
	}
	s.Inst(mir.Inst{Op: toVector, Cond: 4, Src: mir.Srcs(r3)}, "mtvsrd 34, 3")
	s.Inst(mir.Inst{Op: toVector, Cond: 5, Src: mir.Srcs(r3)}, "mtvsrd 0, 3; xxmrghd 34, %s", joined)
	s.Inst(mir.Inst{Op: fromVector, Cond: high, Dst: r3}, "mfvsrd 3, 34")
	s.Inst(mir.Inst{Op: fromVector, Cond: high ^ 1, Dst: r3}, "xxswapd 0, 34; mfvsrd 3, 0")
}
