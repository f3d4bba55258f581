// Package x86_64 is the x86-64 back end: System V, position-independent, with instructions up to SSE4.2.
package x86_64

import (
	"debug/elf"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/object"
)

var stage = door.NewStage("x86_64", "selects and encodes x86-64 instructions")

// The integer registers, in the order of their numbers.
const (
	rax = mir.FirstInt + iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15
)

const xmm0 = mir.FirstFloat

var xmm = mir.Span(xmm0, xmm0+15)

// Target is x86-64 Linux.
var Target = &codegen.Target{
	Name:   "x86_64",
	Triple: "x86_64-unknown-linux-gnu",
	Layout: layout,
	Stage:  stage,
	Arch:   object.Arch{Machine: elf.EM_X86_64, Class: elf.ELFCLASS64, Order: elf.ELFDATA2LSB},

	Machine: mir.Machine{
		WordSize: 8,
		Allocatable: [...][]mir.Reg{
			mir.Int:    {rax, rdx, rsi, rdi, rcx, r8, r9, r10, r11, rbx, rbp, r14, r15, r12, r13},
			mir.Float:  xmm,
			mir.Vector: xmm,
		},
		Preserved: mir.SetOf(rbx, rbp, r12, r13, r14, r15),
		Ops:       ops,
	},
	Rules: legalize.Rules{
		WordBits:      64,
		Selects:       selects,
		SelectsVector: selectsVector,
		Vectors:       true,
		Shuffles:      func(*ir.Type, []int) bool { return true },
		CostlyShuffle: func(mask []int) bool { return isCostly(codegen.Mask(mask).Bytes()) },
		MemoryOrder:   legalize.TotalStoreOrder,
		HalfInFloat:   true,
		VectorParts:   legalize.Widened,
		FitsResult:    fitsResult,
	},
	Convention: convention,
	Stack:      codegen.Stack{Pointer: rsp, Base: rbp, Pushed: 8, Align: 16, Enter: enter, Leave: leave},
	Encoding: codegen.Encoding{
		Inst:          encode,
		Jump:          encodeJump,
		Conditional:   []codegen.JumpForm{{Size: 2, Reach: 126}, {Size: 6, Reach: 1<<31 - 6}},
		Unconditional: []codegen.JumpForm{{Size: 2, Reach: 126}, {Size: 5, Reach: 1<<31 - 5}},
		Pad:           pad,
		Disassemble:   disassemble,
		FuncAlign:     16,
		LoopAlign:     16,
		Pointer:       uint32(elf.R_X86_64_64),
		Relative32:    uint32(elf.R_X86_64_PC32),
	},

	Prepare:     prepare,
	Select:      selectInstr,
	Addressable: addressable,
	ThreadLocal: threadLocal,
	UsesGOT:     true,
}

var layout = ir.MustParseLayout("e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128")

func selects(o legalize.Operation) bool {
	switch o.Op {
	case ir.OpURem, ir.OpSRem, ir.OpFCmp:
		return true
	case ir.OpAtomicRMW:
		return o.Atomic == "xchg" || o.Atomic == "add" || o.Atomic == "sub"
	case ir.OpCall:
		switch o.Intrinsic {
		case ir.FShl, ir.FShr:
			return o.Rotate
		case ir.BSwap, ir.Ctlz, ir.Cttz, ir.Sqrt, ir.FAbs, ir.CopySign, ir.Floor, ir.Ceil, ir.FTrunc, ir.Rint, ir.NearbyInt, ir.RoundEven:
			return true
		}
	}
	return false
}

// nearOffset bounds the offset from a symbol or a slot, so that the whole displacement still fits in 32 bits.
const nearOffset = 16

func addressable(a mir.Address, _ uint8) bool {
	switch a.Origin {
	case mir.AtBase:
		return a.Shift <= 3 && codegen.FitsSigned(a.Offset, 32)
	case mir.AtSymbol:
		return a.Index == mir.None && codegen.FitsSigned(a.Offset, nearOffset)
	}
	return a.Shift <= 3 && codegen.FitsSigned(a.Offset, nearOffset)
}
