// Package codegen is the part of the back end that all targets share.
package codegen

import (
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/object"
)

// Options say how to compile.
type Options struct {
	Optimize        bool       // without it, no optional rewrite fires
	Door            *door.Door // nil allows everything
	CheckAllocation bool       // prove each register allocation right
	StarveRegisters bool       // allocate few registers, so that small programs spill
}

// UnsupportedError names a construct that cannot be compiled.
type UnsupportedError = legalize.UnsupportedError

// Stages are the parts of the back end that all targets share.
func Stages() []*door.Stage { return []*door.Stage{legalize.Stage} }

// Compile turns a module into an object, and may destroy the module.
func Compile(m *ir.Module, t *Target, options Options) (*object.File, error) {
	return nil, &UnsupportedError{Construct: "anything yet"}
}

// Listing spells out an object that was compiled for t.
func Listing(file *object.File, t *Target) []byte { return nil }
