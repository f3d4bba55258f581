package ir

import (
	"iter"
	"slices"
	"strconv"
)

// Module is one file of IR.
type Module struct {
	SourceName string
	Triple     string
	Layout     *Layout // never nil
	Asm        []string
	Globals    []*Global // variables, aliases and ifuncs
	Funcs      []*Func
	Metadata   []NamedMetadata

	byName     map[string]*Global // nil while they are few
	numGlobals int
	store      store
}

// NewModule makes an empty module with LLVM's default layout.
func NewModule() *Module { return &Module{Layout: DefaultLayout} }

// SetLayout changes the layout, and with it the alignments that the old one implied.
func (m *Module) SetLayout(l *Layout) {
	m.Layout = l
	for _, f := range m.Funcs {
		for v := range f.All() {
			if v.AlignIsImplied() {
				v.ImplyAlign(l)
			}
		}
	}
}

// NumGlobals bounds the IDs of globals, functions included.
func (m *Module) NumGlobals() int { return m.numGlobals }

// Lookup finds a global of any kind by name, or gives nil.
func (m *Module) Lookup(name string) *Global {
	if m.byName != nil || name == "" {
		return m.byName[name]
	}
	for g := range m.All() {
		if g.Name == name {
			return g
		}
	}
	return nil
}

// Func finds a function by name, or gives nil.
func (m *Module) Func(name string) *Func {
	if g := m.Lookup(name); g != nil {
		return g.Func
	}
	return nil
}

// All visits the variables, aliases and ifuncs, and then the functions.
func (m *Module) All() iter.Seq[*Global] {
	return func(yield func(*Global) bool) {
		for _, g := range m.Globals {
			if !yield(g) {
				return
			}
		}
		for _, f := range m.Funcs {
			if !yield(f.Global) {
				return
			}
		}
	}
}

// Definitions visits the functions that have a body.
func (m *Module) Definitions() iter.Seq[*Func] {
	return func(yield func(*Func) bool) {
		for _, f := range m.Funcs {
			if len(f.Blocks) > 0 && !yield(f) {
				return
			}
		}
	}
}

// Size counts the instructions.
func (m *Module) Size() (n int) {
	for _, f := range m.Funcs {
		n += f.Size()
	}
	return n
}

// Add adopts a variable, an alias or an ifunc. A name that is taken gets a numeric suffix.
func (m *Module) Add(g *Global) {
	m.adopt(g)
	m.Globals = append(m.Globals, g)
}

// AddFunc adopts g as a function with no body yet.
func (m *Module) AddFunc(g *Global, signature *Type) *Func {
	f := &Func{Global: g, store: &m.store, Params: m.List(len(signature.Fields))}
	g.Kind, g.Func, g.ValueType = Function, f, signature
	for i, t := range signature.Fields {
		f.Params[i] = f.NewValue(OpParam, t)
		f.Params[i].Bits = uint64(i)
	}
	m.adopt(g)
	m.Funcs = append(m.Funcs, f)
	return f
}

// NewFunc declares a function; NewBlock turns it into a definition.
func (m *Module) NewFunc(name string, signature *Type) *Func {
	return m.AddFunc(m.newGlobal(name, PtrIn(m.Layout.ProgramSpace)), signature)
}

// NewVariable defines a variable, or with a nil init declares one.
func (m *Module) NewVariable(name string, t *Type, init *Value) *Global {
	g := m.newGlobal(name, Ptr)
	g.ValueType, g.Init = t, init
	m.Add(g)
	return g
}

func (m *Module) newGlobal(name string, addressType *Type) *Global {
	g := m.store.newGlobal().link(addressType)
	g.Name = name
	return g
}

func (m *Module) adopt(g *Global) {
	g.Module, g.ID = m, m.numGlobals
	m.numGlobals++
	// A map would take most of the time of cloning a small module.
	const few = 24
	if m.byName == nil && len(m.Globals)+len(m.Funcs) >= few {
		m.byName = make(map[string]*Global, cap(m.Globals)+cap(m.Funcs))
		for earlier := range m.All() {
			m.index(earlier)
		}
	}
	m.bind(g, g.Name)
}

// Rename gives g another name. One that is taken gets a numeric suffix.
func (m *Module) Rename(g *Global, name string) {
	delete(m.byName, g.Name)
	m.bind(g, name)
}

func (m *Module) bind(g *Global, name string) {
	free := name
	g.Name = ""
	for n := g.ID; m.Lookup(free) != nil; n++ {
		free = name + "." + strconv.Itoa(n)
	}
	g.Name = free
	if m.index(g); g.Func != nil {
		g.Func.Intrinsic = IntrinsicNamed(name)
	}
}

func (m *Module) index(g *Global) {
	if m.byName != nil && g.Name != "" {
		m.byName[g.Name] = g
	}
}

// Remove drops the globals and functions that doomed picks. What stays must not mention them.
func (m *Module) Remove(doomed func(*Global) bool) {
	drop := func(g *Global) bool {
		if !doomed(g) {
			return false
		}
		delete(m.byName, g.Name)
		g.Module = nil
		return true
	}
	m.Globals = slices.DeleteFunc(m.Globals, drop)
	m.Funcs = slices.DeleteFunc(m.Funcs, func(f *Func) bool { return drop(f.Global) })
}

// References calls visit for each mention of a global in the initialiser or the body of g.
func (g *Global) References(visit func(*Global)) {
	for _, operand := range g.Operands() {
		if *operand != nil {
			(*operand).References(visit)
		}
	}
	if g.Func != nil {
		for v := range g.Func.All() {
			for _, arg := range v.Args {
				arg.References(visit)
			}
		}
	}
}

// References calls visit for each mention of a global in a constant.
func (v *Value) References(visit func(*Global)) {
	switch {
	case v.Op == OpGlobal:
		visit(v.Global())
	case v.symbolic:
		for _, arg := range v.Args {
			arg.References(visit)
		}
	}
}

// Reachable marks, by ID, the given globals and all that they mention, directly or not.
func (m *Module) Reachable(roots ...*Global) []bool {
	reached := make([]bool, m.numGlobals)
	work := make([]*Global, 0, 32)
	reach := func(g *Global) {
		if !reached[g.ID] {
			reached[g.ID] = true
			work = append(work, g)
		}
	}
	for _, g := range roots {
		reach(g)
	}
	for i := 0; i < len(work); i++ {
		work[i].References(reach)
	}
	return reached
}

// ReplaceGlobals rewrites every mention of a global for which replacement gives a constant, not nil.
func (m *Module) ReplaceGlobals(replacement func(*Global) *Value) {
	leaf := func(c *Value) *Value {
		if c.Op == OpGlobal {
			return replacement(c.Global())
		}
		return nil
	}
	for g := range m.All() {
		for _, operand := range g.Operands() {
			*operand = m.mapSymbols(*operand, leaf)
		}
	}
	for _, f := range m.Funcs {
		for v := range f.All() {
			for i, arg := range v.Args {
				v.Args[i] = m.mapSymbols(arg, leaf)
			}
		}
	}
}

// mapSymbols rebuilds a constant, for use in m, around the parts for which leaf gives a replacement.
func (m *Module) mapSymbols(c *Value, leaf func(*Value) *Value) *Value {
	if c == nil || !c.symbolic {
		return c
	}
	if mapped := leaf(c); mapped != nil {
		return mapped
	}
	args := make([]*Value, 0, len(c.inline))
	for _, arg := range c.Args {
		args = append(args, m.mapSymbols(arg, leaf))
	}
	if slices.Equal(args, c.Args) {
		return c
	}
	rebuilt := m.store.newValue().becomeConst(c.Op, c.Type, args)
	rebuilt.exprOp, rebuilt.Flags, rebuilt.Elem, rebuilt.Blocks, rebuilt.rare = c.exprOp, c.Flags, c.Elem, c.Blocks, c.rare
	return rebuilt
}
