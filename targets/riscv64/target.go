// Package riscv64 is the back end for RV64G with the LP64D calling convention.
package riscv64

import (
	"debug/elf"
	"slices"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/object"
)

var stage = door.NewStage("riscv64", "selects and encodes RISC-V instructions")

const (
	x0 = mir.FirstInt
	f0 = mir.FirstFloat

	zero    = x0
	ra      = x0 + 1
	sp      = x0 + 2
	t1      = x0 + 6
	s0      = x0 + 8
	scratch = x0 + 31 // the encoder's own, for long offsets and far jumps
)

var (
	intArgs     = mir.Span(x0+10, x0+17)
	intTemps    = slices.Concat(mir.Span(x0+5, x0+7), mir.Span(x0+28, x0+30))
	intSaved    = slices.Concat(mir.Span(x0+8, x0+9), mir.Span(x0+18, x0+27))
	floatArgs   = mir.Span(f0+10, f0+17)
	floatTemps  = slices.Concat(mir.Span(f0, f0+7), mir.Span(f0+28, f0+31))
	floatsSaved = slices.Concat(mir.Span(f0+8, f0+9), mir.Span(f0+18, f0+27))
)

// Target is 64-bit RISC-V Linux.
var Target = &codegen.Target{
	Name:   "riscv64",
	Triple: "riscv64-unknown-linux-gnu",
	Layout: layout,
	Stage:  stage,
	Arch:   object.Arch{Machine: elf.EM_RISCV, Class: elf.ELFCLASS64, Order: elf.ELFDATA2LSB, Flags: object.FlagsRISCVDouble},

	Machine: mir.Machine{
		WordSize: 8,
		Allocatable: [mir.NumClasses][]mir.Reg{
			mir.Int:   slices.Concat(intTemps, intArgs, intSaved),
			mir.Float: slices.Concat(floatTemps, floatArgs, floatsSaved),
		},
		Preserved: mir.SetOf(intSaved...) | mir.SetOf(floatsSaved...),
		Ops:       ops[:],
	},
	Rules: legalize.Rules{
		WordBits:    64,
		Selects:     selects,
		WordParts:   true,
		HalfInFloat: true,
		VectorParts: legalize.ByLane,
		FitsResult:  func(parts []legalize.Part) bool { return len(parts) <= 2 },
	},
	Convention: convention,
	Stack:      codegen.Stack{Pointer: sp, Base: s0, Link: ra, Align: 16},
	Encoding: codegen.Encoding{
		Inst:          encode,
		Jump:          encodeJump,
		Conditional:   []codegen.JumpForm{{Size: 4, Reach: 1 << 12}, {Size: 8, Reach: 1<<20 - 4}, {Size: 12, Reach: 1 << 30}},
		Unconditional: []codegen.JumpForm{{Size: 4, Reach: 1 << 20}, {Size: 8, Reach: 1 << 30}},
		Disassemble:   disassemble,
		FuncAlign:     4,
		Pointer:       uint32(elf.R_RISCV_64),
		Relative32:    uint32(elf.R_RISCV_32_PCREL),
	},

	Select:      selectInstr,
	Addressable: addressable,
	Zero:        zero,
}

var layout = ir.MustParseLayout("e-m:e-p:64:64-i64:64-i128:128-n32:64-S128")

func selects(o legalize.Operation) bool {
	switch o.Op {
	case ir.OpURem, ir.OpSRem, ir.OpUIToFP, ir.OpFPToUI:
		return true
	case ir.OpCall:
		return intrinsicOps[o.Intrinsic] != 0
	}
	return codegen.IsPlainUpdate(o)
}

func addressable(a mir.Address, _ uint8) bool {
	if a.Origin == mir.AtBase {
		return a.Index == mir.None && codegen.FitsSigned(a.Offset, 12)
	}
	return a.Index == mir.None && codegen.FitsSigned(a.Offset, 20)
}
