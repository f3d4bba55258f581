package ir

import (
	"strconv"
	"strings"
)

type intrinsicInfo struct {
	name      string // without "llvm."
	overloads string // the types that the full name spells: r for the result, a digit for a parameter
	traits    traits
}

type traits uint16

const (
	readsArgs traits = 1 << iota
	writesArgs
	readsAll
	writesAll
	hiddenState // touches only memory that the module cannot reach
	stops       // may not return
	neverUB
	eachLane
	commutative

	noMemory     traits = 0
	argRead             = readsArgs
	argReadWrite        = readsArgs | writesArgs
	anyRead             = readsAll
	anyMemory           = readsAll | writesAll
	speculatable        = neverUB
	lanewise            = neverUB | eachLane
)

var intrinsicsByName = func() map[string]Intrinsic {
	byName := map[string]Intrinsic{}
	for id := NotIntrinsic + 1; id < NumIntrinsics; id++ {
		byName[id.String()] = id
	}
	return byName
}()

// IntrinsicNamed finds the intrinsic that a function's name stands for, with or without its type suffixes.
func IntrinsicNamed(name string) Intrinsic {
	for strings.HasPrefix(name, "llvm.") {
		if id, ok := intrinsicsByName[name]; ok {
			return id
		}
		dot := strings.LastIndexByte(name, '.')
		if suffix := name[dot+1:]; !strings.ContainsAny(suffix, "0123456789") {
			break // a word, not a type: llvm.memcpy.element.unordered.atomic is no memcpy
		}
		name = name[:dot]
	}
	return NotIntrinsic
}

// String is the name without type suffixes, such as llvm.smax.
func (id Intrinsic) String() string { return "llvm." + intrinsicTable[id].name }

func (id Intrinsic) has(t traits) bool { return intrinsicTable[id].traits&t != 0 }

// IsSpeculatable reports whether a call, its attributes aside, has no effect and is never UB.
func (id Intrinsic) IsSpeculatable() bool { return id.has(neverUB) }

// IsLanewise reports whether each lane of the result depends on that lane of the vector operands alone.
func (id Intrinsic) IsLanewise() bool { return id.has(eachLane) }

// IsCommutative reports whether the first two arguments may be swapped.
func (id Intrinsic) IsCommutative() bool { return id.has(commutative) }

// Returns reports whether a call always comes back, without unwinding.
func (id Intrinsic) Returns() bool { return !id.has(stops) }

// Effects is what a call may do to memory, whatever its declaration says.
func (id Intrinsic) Effects() (e MemoryEffects) {
	switch {
	case id.has(writesAll):
		return AnyEffects
	case id.has(readsAll):
		return Everywhere(Read)
	case id.has(writesArgs):
		return e.With(ArgMem, ReadWrite)
	case id.has(readsArgs):
		return e.With(ArgMem, Read)
	case id.has(hiddenState):
		return e.With(InaccessibleMem, ReadWrite)
	}
	return e
}

// FullName is the name of the intrinsic's declaration with the given signature.
func (id Intrinsic) FullName(signature *Type) string {
	name := id.String()
	for _, place := range intrinsicTable[id].overloads {
		t := signature.Elem
		if place != 'r' {
			t = signature.Fields[place-'0']
		}
		name += "." + mangled(t)
	}
	return name
}

func mangled(t *Type) string {
	switch {
	case t == BFloat:
		return "bf16"
	case t == PPCFP128:
		return "ppcf128"
	case t.IsFloat():
		return "f" + strconv.Itoa(t.Bits)
	case t.IsPtr():
		return "p" + strconv.Itoa(t.AddrSpace)
	case t.IsVector() && t.Scalable:
		return "nxv" + strconv.Itoa(t.Len) + mangled(t.Elem)
	case t.IsVector():
		return "v" + strconv.Itoa(t.Len) + mangled(t.Elem)
	case t.Kind == ArrayKind:
		return "a" + strconv.Itoa(t.Len) + mangled(t.Elem)
	case t.Named:
		return "s_" + t.Name + "s"
	case t.Kind == StructKind:
		name := "sl_"
		for _, field := range t.Fields {
			name += mangled(field)
		}
		return name + "s"
	}
	return t.String()
}

// Declare finds or adds the declaration of an intrinsic with the given signature.
func (m *Module) Declare(id Intrinsic, signature *Type) *Func {
	name := id.FullName(signature)
	if f := m.Func(name); f != nil {
		return f
	}
	return m.NewFunc(name, signature)
}
