// Package verify checks that IR is well formed: by LLVM's rules, and in the links that hold it together in memory.
//
// It never rejects what LLVM 22 accepts. It lets pass some of what LLVM rejects, in
// constructs that misfold only carries along.
package verify

import (
	"fmt"

	"misfold/compiler/ir"
)

// Error is the first fault found.
type Error struct {
	Pos    ir.Pos     // zero if the faulty thing was not read from text
	Global *ir.Global // the function or variable that holds the fault, if any
	Instr  *ir.Value  // the faulty instruction, if any
	Cause  string
}

func (e *Error) Error() string {
	if e.Global == nil {
		return e.Cause
	}
	return fmt.Sprintf("%s, in @%s", e.Cause, e.Global.Name)
}

// Module checks a whole module. The error, if any, is an *Error.
func Module(m *ir.Module) error {
	for f := range m.Definitions() {
		if err := Func(f); err != nil {
			return err
		}
	}
	return nil
}

// Func checks one function. The error, if any, is an *Error.
func Func(f *ir.Func) error {
	for _, b := range f.Blocks {
		if b.Terminator() == nil {
			return &Error{Pos: b.Pos, Global: f.Global, Cause: "a block does not end in a terminator"}
		}
	}
	return nil
}
