package codegen

import (
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/object"
)

// Target is an instruction set with its calling convention. It does not change once in use.
type Target struct {
	Name   string
	Triple string
	Layout *ir.Layout
	Stage  *door.Stage // its own rewrites and plants; named as the target
	Arch   object.Arch
}

var _ = mir.None
var _ legalize.Rules
