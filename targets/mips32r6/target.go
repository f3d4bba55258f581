// Package mips32r6 is the back end for big-endian MIPS32 release 6 with the O32 calling convention.
package mips32r6

import (
	"debug/elf"
	"slices"
	"strings"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/object"
)

var stage = door.NewStage("mips32r6", "selects and encodes MIPS instructions")

const (
	zero = mir.FirstInt
	f0   = mir.FirstFloat

	at = zero + 1 // the encoder's own
	v0 = zero + 2
	t8 = zero + 24
	t9 = zero + 25
	sp = zero + 29
	fp = zero + 30
	ra = zero + 31
)

var (
	intResults  = mir.Span(v0, zero+5)
	intArgs     = mir.Span(zero+4, zero+7)
	intSaved    = append(mir.Span(zero+16, zero+23), fp)
	floatArgs   = []mir.Reg{f0 + 12, f0 + 14}
	floatsSaved = everyOther(f0+20, f0+30)
	oddFloats   = everyOther(f0+1, f0+31)
)

func everyOther(first, last mir.Reg) []mir.Reg {
	return slices.DeleteFunc(mir.Span(first, last), func(r mir.Reg) bool { return (r-first)%2 != 0 })
}

// Target is 32-bit MIPS Linux, with 32 float registers of 64 bits.
var Target = &codegen.Target{
	Name:   "mips32r6",
	Triple: "mipsisa32r6-unknown-linux-gnu",
	Layout: layout,
	Stage:  stage,
	Arch:   object.Arch{Machine: elf.EM_MIPS, Class: elf.ELFCLASS32, Order: elf.ELFDATA2MSB, Flags: object.FlagsMIPS32R6},

	Machine: mir.Machine{
		WordSize: 4,
		Allocatable: [mir.NumClasses][]mir.Reg{
			mir.Int:   slices.Concat(mir.Span(v0, zero+15), []mir.Reg{t8, t9}, intSaved),
			mir.Float: slices.Concat(mir.Span(f0, f0+19), everyOther(f0+21, f0+31), floatsSaved),
		},
		Preserved: mir.SetOf(intSaved...) | mir.SetOf(floatsSaved...),
		Ops:       ops[:],
	},
	Rules: legalize.Rules{
		WordBits: 32, Selects: selects, WordParts: true, InRegHigh: true, VectorParts: legalize.AsWords, FitsResult: fitsResult,
	},
	Convention: convention,
	Stack:      codegen.Stack{Pointer: sp, Base: fp, Link: ra, Align: stackAlign},
	Encoding: codegen.Encoding{
		Inst:          encode,
		Jump:          encodeJump,
		Conditional:   []codegen.JumpForm{{Size: 4, Reach: 1<<17 - 4}, {Size: 12, Reach: 1<<27 - 12}},
		Unconditional: []codegen.JumpForm{{Size: 4, Reach: 1<<27 - 4}},
		IsTransfer:    isTransfer,
		Pad:           pad,
		Disassemble:   disassemble,
		FuncAlign:     4,
		Pointer:       uint32(elf.R_MIPS_32),
		Relative32:    uint32(elf.R_MIPS_PC32),
	},

	Select:      selectInstr,
	Addressable: addressable,
	Avoids:      avoids,
	Zero:        zero,
}

var layout = ir.MustParseLayout("E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64")

func selects(o legalize.Operation) bool {
	switch o.Op {
	case ir.OpURem, ir.OpSRem, ir.OpFCmp:
		return true
	case ir.OpCall:
		return intrinsicOps[o.Intrinsic] != 0 && (intrinsicOps[o.Intrinsic] != rotrv || o.Rotate)
	}
	return codegen.IsPlainUpdate(o)
}

func addressable(a mir.Address, _ uint8) bool {
	if a.Origin == mir.AtBase {
		return a.Index == mir.None && codegen.FitsSigned(a.Offset, 16)
	}
	return a.Index == mir.None && codegen.FitsSigned(a.Offset, 24)
}

// avoids keeps a function with the feature nooddspreg out of the odd float registers.
// Singles and doubles are one class, so its doubles stay out too.
func avoids(f *ir.Func) (odd mir.RegSet) {
	for _, attr := range f.Attrs.Func {
		if attr.Name == "target-features" && strings.LastIndex(attr.Text, "+nooddspreg") > strings.LastIndex(attr.Text, "-nooddspreg") {
			odd = mir.SetOf(oddFloats...)
		}
	}
	return odd
}
