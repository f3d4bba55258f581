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
func Module(m *ir.Module) (err error) {
	c := checker{m: m}
	defer catch(&err)
	for g := range m.All() {
		c.global(g)
	}
	c.namedMetadata()
	return nil
}

// Func checks one function. The error, if any, is an *Error.
func Func(f *ir.Func) (err error) {
	c := checker{m: f.Module}
	defer catch(&err)
	c.global(f.Global)
	return nil
}

// checker stops at the first fault by a panic with an *Error, so each check may rely on those before it.
type checker struct {
	m  *ir.Module
	at Error // where the check has got to

	f           *ir.Func
	dom         *ir.DomTree // nil while f has one block
	links       []link      // by value ID
	edges       []edge      // by block ID
	landingType *ir.Type
	shapes      map[*ir.Type]shape
}

func catch(err *error) {
	switch fault := recover().(type) {
	case nil:
	case *Error:
		*err = fault
	default:
		panic(fault)
	}
}

func (c *checker) fail(format string, args ...any) {
	fault := c.at
	fault.Cause = fmt.Sprintf(format, args...)
	panic(&fault)
}

func (c *checker) require(holds bool, format string, args ...any) {
	if !holds {
		c.fail(format, args...)
	}
}
