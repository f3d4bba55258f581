// Package riscv64 is the RISC-V back end.
package riscv64

import (
	"debug/elf"

	"misfold/compiler/codegen"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/object"
)

var stage = door.NewStage("riscv64", "selects and encodes RISC-V instructions")

// Target is RISC-V Linux.
var Target = &codegen.Target{
	Name:   "riscv64",
	Triple: "riscv64-unknown-linux-gnu",
	Layout: ir.MustParseLayout("e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"),
	Stage:  stage,
	Arch:   object.Arch{Machine: elf.EM_RISCV, Class: elf.ELFCLASS64, Order: elf.ELFDATA2LSB},
}
