package mir

import (
	"iter"
	"math/bits"
)

// Reg is a register: None, one of 32 integer and 32 float registers of the machine, or a virtual one.
type Reg uint32

// The landmarks among registers.
const (
	None         Reg = 0
	FirstInt     Reg = 1
	FirstFloat   Reg = 33
	FirstVirtual Reg = 65
)

// IsVirtual reports whether r still needs a place.
func (r Reg) IsVirtual() bool { return r >= FirstVirtual }

// IsFloat reports whether r is one of the machine's float or vector registers.
func (r Reg) IsFloat() bool { return FirstFloat <= r && r < FirstVirtual }

// Number is how instructions encode a physical register. It is zero for None.
func (r Reg) Number() uint32 { return uint32(max(r, 1)-1) & 31 }

// Span lists the physical registers from first to last, both included.
func Span(first, last Reg) []Reg {
	regs := make([]Reg, last-first+1)
	for i := range regs {
		regs[i] = first + Reg(i)
	}
	return regs
}

// RegSet is a set of physical registers.
type RegSet uint64

// SetOf collects physical registers, and passes over any others.
func SetOf(regs ...Reg) (set RegSet) {
	for _, r := range regs {
		set |= 1 << (r - 1)
	}
	return set
}

// Has reports whether r is in the set.
func (s RegSet) Has(r Reg) bool { return s>>(r-1)&1 != 0 }

// All visits the registers in ascending order.
func (s RegSet) All() iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for rest := uint64(s); rest != 0 && yield(Reg(bits.TrailingZeros64(rest)+1)); {
			rest &= rest - 1
		}
	}
}

// Class says which registers can hold a value.
type Class uint8

// The classes. Float and Vector share the float registers, and differ in how many bytes they keep.
const (
	Int Class = iota
	Float
	Vector
	NumClasses
)

// Machine describes an instruction set to the code that all targets share.
type Machine struct {
	WordSize uint8

	// Allocatable lists the registers of each class, the best first: those that calls destroy, then the others.
	// A register that is in no list, such as the stack pointer or an encoder's scratch register, is never tracked.
	Allocatable [NumClasses][]Reg

	// Preserved are the registers that a call leaves alone.
	Preserved RegSet

	// Ops is indexed by Op, from FirstTargetOp on.
	Ops []OpInfo
}

// SizeOf is the number of bytes that a register of the class holds.
func (m *Machine) SizeOf(c Class) uint8 {
	return [...]uint8{Int: m.WordSize, Float: 8, Vector: 16}[c]
}

// Info describes an operation.
func (m *Machine) Info(op Op) *OpInfo {
	if op < FirstTargetOp {
		return &commonOps[op]
	}
	return &m.Ops[op]
}

// Clobbers are the registers that an operation overwrites without naming them.
func (m *Machine) Clobbers(op Op) RegSet {
	if op == Call {
		return ^m.Preserved
	}
	return m.Info(op).Clobbers
}
