package legalize

import (
	"misfold/compiler/door"
	"misfold/compiler/ir"
)

// Stage is what a fault in legalisation is blamed on.
var Stage = door.NewStage("legalize", "rewrites types and operations into those that a target has")

// UnsupportedError names a construct that cannot be compiled.
type UnsupportedError struct {
	Func      string
	Pos       ir.Pos
	Construct string
}

func (e *UnsupportedError) Error() string { return "@" + e.Func + ": cannot compile " + e.Construct }

// Func is a definition in legal IR.
type Func struct {
	*ir.Func
	Signature *Signature
	calls     map[*ir.Value]*Signature
}

// CallSignature describes a call in f that is not an intrinsic.
func (f *Func) CallSignature(call *ir.Value) *Signature { return f.calls[call] }

// Module rewrites every definition of m in place, and returns them in order. It may add declarations
// of runtime helpers, and internal functions. An error is an *UnsupportedError, and leaves m unusable.
func Module(m *ir.Module, rules *Rules, d *door.Door) ([]*Func, error) {
	return nil, &UnsupportedError{Construct: "anything yet"}
}
