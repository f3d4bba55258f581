// Package aarch64 is the back end for little-endian Armv8.0-A with NEON: AAPCS64, position-independent.
package aarch64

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

var stage = door.NewStage("aarch64", "selects and encodes AArch64 instructions")

const (
	x0 = mir.FirstInt
	v0 = mir.FirstFloat

	x8      = x0 + 8
	x9      = x0 + 9
	scratch = x0 + 16 // the encoder's own, for long offsets and atomics
	status  = x0 + 17 // the encoder's own, for the outcome of an exclusive store
	fp      = x0 + 29
	lr      = x0 + 30

	// Register 31 is one or the other, as the instruction has it. So shared code is not told of zr.
	sp = x0 + 31
	zr = x0 + 31
)

var (
	intArgs   = mir.Span(x0, x0+7)
	intSaved  = mir.Span(x0+19, fp)
	floatArgs = mir.Span(v0, v0+7)

	// A call preserves only the low halves of floatsSaved, so they hold no vectors.
	floatsSaved = mir.Span(v0+8, v0+15)
	vectors     = slices.Concat(floatArgs, mir.Span(v0+16, v0+31))
)

// Target is AArch64 Linux.
var Target = &codegen.Target{
	Name:   "aarch64",
	Triple: "aarch64-unknown-linux-gnu",
	Layout: layout,
	Stage:  stage,
	Arch:   object.Arch{Machine: elf.EM_AARCH64, Class: elf.ELFCLASS64, Order: elf.ELFDATA2LSB},

	Machine: mir.Machine{
		WordSize: 8,
		Allocatable: [...][]mir.Reg{
			mir.Int:    slices.Concat(mir.Span(x8, x0+15), intArgs, intSaved),
			mir.Float:  slices.Concat(vectors, floatsSaved),
			mir.Vector: vectors,
		},
		Preserved: mir.SetOf(intSaved...) | mir.SetOf(floatsSaved...),
		Ops:       ops[:],
	},
	Rules: legalize.Rules{
		WordBits:      64,
		Half:          true,
		Vectors:       true,
		Selects:       selects,
		SelectsVector: selectsVector,
		Shuffles:      func(*ir.Type, []int) bool { return true },
		CostlyShuffle: needsTable,
		MemoryOrder:   legalize.OrderedAccesses,
		HalfInFloat:   true,
		VectorParts:   legalize.Promoted,
		FitsResult:    fitsResult,
	},
	Convention: convention,
	Stack:      codegen.Stack{Pointer: sp, Base: fp, Link: lr, Align: 16, Enter: enter, Leave: leave},
	Encoding: codegen.Encoding{
		Inst:          encode,
		Jump:          encodeJump,
		Conditional:   []codegen.JumpForm{{Size: 4, Reach: 1 << 15}, {Size: 8, Reach: 1<<27 - 4}},
		Unconditional: []codegen.JumpForm{{Size: 4, Reach: 1 << 27}},
		Disassemble:   disassemble,
		FuncAlign:     4,
		Pointer:       uint32(elf.R_AARCH64_ABS64),
		Relative32:    uint32(elf.R_AARCH64_PREL32),
	},

	Select:       selectInstr,
	Addressable:  addressable,
	ExtendsIndex: true,
	Recipe:       recipe,
	ThreadLocal:  threadLocal,
	UsesGOT:      true,
}

var layout = ir.MustParseLayout("e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32")

func selects(o legalize.Operation) bool {
	switch o.Op {
	case ir.OpUIToFP, ir.OpFPToUI:
		return true
	case ir.OpAtomicRMW:
		return slices.Contains(atomicOperations, o.Atomic)
	case ir.OpCall:
		return selectsIntrinsic(o)
	}
	return false
}

func selectsIntrinsic(o legalize.Operation) bool {
	switch o.Intrinsic {
	case ir.AArch64Hint, ir.Abs, ir.Cttz, ir.CtPop:
		return true
	case ir.FShl, ir.FShr:
		return o.Rotate || o.Uniform
	}
	return intrinsicOps[o.Intrinsic] != 0
}

// addressable takes a symbol for bytes only: a wider access would need to know that the symbol is aligned.
func addressable(a mir.Address, size uint8) bool {
	switch {
	case a.Origin == mir.AtSymbol:
		return size == 1 && a.Index == mir.None && codegen.FitsSigned(a.Offset, 20)
	case a.Index != mir.None:
		return a.Origin == mir.AtBase && a.Offset == 0 && (a.Shift == 0 || 1<<a.Shift == size)
	}
	return fitsScaled(a.Offset, size) || codegen.FitsSigned(a.Offset, 9)
}
