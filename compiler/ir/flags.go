package ir

import "strings"

// Flags are the keywords that qualify an instruction.
type Flags uint32

// The flags, in the order in which LLVM prints them.
const (
	InBounds Flags = 1 << iota // implies NUSW, whether or not that bit is set
	NUSW
	NUW
	NSW
	Exact
	Disjoint
	NNeg
	SameSign
	Reassoc
	NNaN
	NInf
	NSZ
	ARcp
	Contract
	AFn
	Weak
	Volatile
	InAlloca
	SwiftError
	Tail
	MustTail
	NoTail
	Cleanup
	ToCaller

	FastMath = Reassoc | NNaN | NInf | NSZ | ARcp | Contract | AFn

	// PoisonFlags turn a result into poison when their promise is broken.
	PoisonFlags = InBounds | NUSW | NUW | NSW | Exact | Disjoint | NNeg | SameSign | NNaN | NInf
)

var flagNames = strings.Fields(`inbounds nusw nuw nsw exact disjoint nneg samesign
	reassoc nnan ninf nsz arcp contract afn weak volatile inalloca swifterror tail musttail notail cleanup caller`)

var flagsByName = func() map[string]Flags {
	flags := map[string]Flags{"fast": FastMath}
	for i, name := range flagNames {
		flags[name] = 1 << i
	}
	return flags
}()

// FlagNamed finds a flag by its keyword, or gives zero.
func FlagNamed(keyword string) Flags { return flagsByName[keyword] }

// Has reports whether any of the given flags is set.
func (f Flags) Has(others Flags) bool { return f&others != 0 }

// String is the keywords with spaces between them.
func (f Flags) String() string {
	var names []string
	for i, name := range flagNames {
		if f.Has(1 << i) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}
