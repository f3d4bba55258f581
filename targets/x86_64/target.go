// Package x86_64 is the x86-64 back end.
package x86_64

import (
	"debug/elf"

	"misfold/compiler/codegen"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/object"
)

var stage = door.NewStage("x86_64", "selects and encodes x86-64 instructions")

// Target is x86-64 Linux.
var Target = &codegen.Target{
	Name:   "x86_64",
	Triple: "x86_64-unknown-linux-gnu",
	Layout: ir.MustParseLayout("e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"),
	Stage:  stage,
	Arch:   object.Arch{Machine: elf.EM_X86_64, Class: elf.ELFCLASS64, Order: elf.ELFDATA2LSB},
}
