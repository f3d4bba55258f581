// Package ppc64 is the back end for POWER8, in either order of bytes, with the ELFv2 calling convention.
package ppc64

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

var stage = door.NewStage("ppc64", "selects and encodes PowerPC instructions, for ppc64le and ppc64")

const (
	r0 = mir.FirstInt // the encoder's own, for values; as a base it reads as zero
	f0 = mir.FirstFloat

	sp      = r0 + 1
	toc     = r0 + 2
	scratch = r0 + 11 // the encoder's own, for addresses
	r12     = r0 + 12
	r31     = r0 + 31
)

var (
	intArgs     = mir.Span(r0+3, r0+10)
	intSaved    = mir.Span(r0+14, r31)
	floatArgs   = mir.Span(f0+1, f0+13) // f0 is the encoder's own
	floatsSaved = mir.Span(f0+14, f0+31)
)

const sizes = "-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"

// Little and Big are 64-bit PowerPC Linux. Only with musl does a big-endian triple mean ELFv2.
var (
	Little = newTarget("ppc64le", "powerpc64le-unknown-linux-gnu", ir.MustParseLayout("e"+sizes), elf.ELFDATA2LSB)
	Big    = newTarget("ppc64", "powerpc64-unknown-linux-musl", ir.MustParseLayout("E"+sizes), elf.ELFDATA2MSB)
)

func newTarget(name, triple string, layout *ir.Layout, order elf.Data) *codegen.Target {
	arch := object.Arch{Machine: elf.EM_PPC64, Class: elf.ELFCLASS64, Order: order, Flags: object.FlagsPPC64ELFv2}
	v := variant{layout}
	return &codegen.Target{
		Name: name, Triple: triple, Layout: layout, Stage: stage, Arch: arch,

		Machine: mir.Machine{
			WordSize: 8,
			Allocatable: [mir.NumClasses][]mir.Reg{
				mir.Int:   slices.Concat(intArgs, []mir.Reg{r12}, intSaved),
				mir.Float: slices.Concat(floatArgs, floatsSaved),
			},
			Preserved: mir.SetOf(intSaved...) | mir.SetOf(floatsSaved...),
			Ops:       ops[:],
		},
		Rules:      legalize.Rules{WordBits: 64, Selects: selects, WordParts: true, VectorParts: legalize.Widened, FitsResult: v.fitsResult},
		Convention: v.convention(),
		Stack:      codegen.Stack{Pointer: sp, Base: r31, Align: 16, Enter: v.enter, Leave: v.leave},
		Encoding: codegen.Encoding{
			Inst:          v.encode,
			Jump:          encodeJump,
			Conditional:   []codegen.JumpForm{{Size: 4, Reach: 1 << 15}, {Size: 8, Reach: 1<<25 - 4}},
			Unconditional: []codegen.JumpForm{{Size: 4, Reach: 1 << 25}},
			Disassemble:   disassembler(arch.ByteOrder()),
			FuncAlign:     16,
			Pointer:       uint32(elf.R_PPC64_ADDR64),
			Relative32:    uint32(elf.R_PPC64_REL32),
		},

		Select:      selectInstr,
		Addressable: addressable,
		UsesGOT:     true,
	}
}

// variant is all that the two targets differ in.
type variant struct{ layout *ir.Layout }

func selects(o legalize.Operation) bool {
	switch o.Op {
	case ir.OpUIToFP, ir.OpFPToUI, ir.OpFCmp:
		return true
	case ir.OpCall:
		switch o.Intrinsic {
		case ir.FShl, ir.FShr:
			return o.Rotate
		case ir.FMulAdd: // Unicorn rounds fmadds wrongly
			return o.Type == ir.Double
		}
		return intrinsicOps[o.Intrinsic] != 0
	}
	return codegen.IsPlainUpdate(o)
}

func addressable(a mir.Address, _ uint8) bool {
	switch {
	case a.Index != mir.None:
		return a.Origin == mir.AtBase && a.Shift == 0 && a.Offset == 0
	case a.Origin == mir.AtBase:
		return codegen.FitsSigned(a.Offset, 16)
	}
	return codegen.FitsSigned(a.Offset, 24)
}
