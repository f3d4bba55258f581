package ir

// GlobalKind tells apart the things that have an @name.
type GlobalKind uint8

// The kinds of global.
const (
	Variable GlobalKind = iota
	Function
	Alias
	IFunc
)

// Linkage is a linkage keyword.
type Linkage string

// The linkages.
const (
	External            Linkage = ""
	Private             Linkage = "private"
	Internal            Linkage = "internal"
	AvailableExternally Linkage = "available_externally"
	LinkOnce            Linkage = "linkonce"
	LinkOnceODR         Linkage = "linkonce_odr"
	WeakAny             Linkage = "weak"
	WeakODR             Linkage = "weak_odr"
	Common              Linkage = "common"
	Appending           Linkage = "appending"
	ExternWeak          Linkage = "extern_weak"
)

// IsLocal reports whether other modules cannot name the global.
func (l Linkage) IsLocal() bool { return l == Private || l == Internal }

// IsInterposable reports whether the linker may pick a definition that behaves differently.
func (l Linkage) IsInterposable() bool {
	return l == LinkOnce || l == WeakAny || l == Common || l == ExternWeak
}

// Global is a variable, a function, an alias or an ifunc.
type Global struct {
	ID     int    // below Module.NumGlobals; a clone keeps it
	Name   string // without the @; change it with Module.Rename. An empty one is printed as a number
	Pos    Pos
	Kind   GlobalKind
	Module *Module // nil until it is added, and once it is removed
	Ref    *Value  // its address
	Func   *Func   // if Kind is Function

	ValueType *Type
	Init      *Value // initialiser, aliasee or resolver; nil for a declaration
	Constant  bool
	Align     uint64 // zero if none is stated
	Linkage   Linkage
	Attrs     AttrList
	Attached  []Attachment

	DSOLocal              bool
	ExternallyInitialized bool
	Visibility            string // hidden, protected
	DLLStorage            string // dllimport, dllexport
	ThreadLocal           string // thread_local, with its model if it has one
	UnnamedAddr           string // unnamed_addr, local_unnamed_addr
	Section, Partition    string
	CodeModel, GC         string
	Sanitizers            []string
	Comdat                *Comdat

	Prefix, Prologue, Personality *Value
}

// Comdat is a group of globals that the linker keeps or drops together.
type Comdat struct{ Name, Selection string }

// NewGlobal makes a variable that is in no module yet, so that its address can be used before it is defined.
func NewGlobal(name string, addressType *Type) *Global {
	return (&addressed{global: Global{Name: name}}).link(addressType)
}

// addressed is a global and its Ref, in one allocation.
type addressed struct {
	global Global
	ref    Value
}

func (a *addressed) link(addressType *Type) *Global {
	a.ref.Op, a.ref.Type, a.ref.ID, a.ref.symbolic, a.ref.global = OpGlobal, addressType, -1, true, &a.global
	a.global.Ref = &a.ref
	return &a.global
}

// IsDeclaration reports whether another module has to define g.
func (g *Global) IsDeclaration() bool {
	if g.Kind == Function {
		return len(g.Func.Blocks) == 0
	}
	return g.Init == nil
}

// Operands are the places where g itself, outside any body, holds a constant. Some hold nil.
func (g *Global) Operands() [4]**Value {
	return [...]**Value{&g.Init, &g.Prefix, &g.Prologue, &g.Personality}
}
