package ir

import "slices"

// Copy makes, in f but in no block, a twin of an instruction with the same operands and blocks,
// and no debug records.
func (f *Func) Copy(v *Value) *Value {
	twin := f.shell(v)
	for _, arg := range v.Args {
		twin.AddArg(arg)
	}
	twin.Blocks = slices.Clone(v.Blocks)
	twin.SetRecords(nil)
	return twin
}

func (f *Func) shell(v *Value) *Value {
	twin := f.allocate(v.Op, v.Type, len(v.Args))
	twin.Pred, twin.alignLog, twin.Flags, twin.Elem = v.Pred, v.alignLog, v.Flags, v.Elem
	twin.Bits, twin.Name, twin.Pos, twin.rare = v.Bits, v.Name, v.Pos, v.rare
	return twin
}

// Clone makes an independent copy. It only reads m, so many goroutines may clone one module.
// Globals keep their IDs. Values and blocks are numbered as Renumber would.
func (m *Module) Clone() *Module { return m.cloneOnly(func(*Global) bool { return true }) }

// Extract is Clone of the given globals and all that they mention.
func (m *Module) Extract(roots ...*Global) *Module {
	reached := m.Reachable(roots...)
	return m.cloneOnly(func(g *Global) bool { return reached[g.ID] })
}

func (m *Module) cloneOnly(keep func(*Global) bool) *Module {
	kept := 0
	for g := range m.All() {
		if keep(g) {
			kept++
		}
	}
	to := &Module{}
	to.SourceName, to.Triple, to.Layout = m.SourceName, m.Triple, m.Layout
	to.Asm, to.Metadata = slices.Clone(m.Asm), slices.Clone(m.Metadata)
	to.Globals, to.Funcs = make([]*Global, 0, min(len(m.Globals), kept)), make([]*Func, 0, min(len(m.Funcs), kept))
	c := cloner{globals: make([]*Global, m.numGlobals), fresh: make([]*Global, 0, kept)}
	for g := range m.All() {
		if keep(g) {
			to.numGlobals = g.ID
			c.declare(to, g, g.Name)
		}
	}
	to.numGlobals = m.numGlobals
	c.defineAll(m)
	return to
}

// Import copies into m the globals of another module, under the names that rename gives, and returns
// the copies by their old IDs. A declaration whose name and type m already has is not added again.
// Named metadata is left behind, and so is !callees, which holds globals by their old IDs.
func (m *Module) Import(from *Module, rename func(*Global) string) []*Global {
	c := cloner{globals: make([]*Global, from.numGlobals), renumbers: true}
	for g := range from.All() {
		name := rename(g)
		if own := m.Lookup(name); own != nil && g.IsDeclaration() && own.ValueType == g.ValueType {
			c.globals[g.ID] = own
		} else {
			c.declare(m, g, name)
		}
	}
	c.defineAll(from)
	return c.globals
}

// Divide gives a module of its own to each group of globals, with all that the group mentions, as Import would.
// Unlike Extract, its cost for a group does not grow with the size of m.
func (m *Module) Divide(groups [][]*Global, rename func(*Global) string) []*Module {
	parts := make([]*Module, len(groups))
	c := cloner{globals: make([]*Global, m.numGlobals), renumbers: true}
	for i, group := range groups {
		part := NewModule()
		part.Triple, part.Layout = m.Triple, m.Layout
		reach := func(g *Global) {
			if twin := c.globals[g.ID]; twin == nil || twin.Module != part {
				c.declare(part, g, rename(g))
			}
		}
		c.fresh = c.fresh[:0]
		for _, g := range group {
			reach(g)
		}
		for next := 0; next < len(c.fresh); next++ {
			c.fresh[next].References(reach)
		}
		c.defineAll(m)
		parts[i] = part
	}
	return parts
}

type cloner struct {
	renumbers bool // the copies of globals get other IDs

	globals []*Global  // by old ID
	fresh   []*Global  // the old globals that were declared anew
	blocks  [][]*Block // by the old IDs of function and block
	values  []*Value   // by old ID, in the function at hand
}

func (c *cloner) declare(to *Module, old *Global, name string) {
	place := to.store.newGlobal()
	place.global = *old
	g := place.link(old.Ref.Type)
	g.Name = name
	c.globals[old.ID], c.fresh = g, append(c.fresh, old)
	if old.Func == nil {
		to.Add(g)
		return
	}
	f := to.AddFunc(g, old.ValueType)
	f.CallConv, f.CalledAs = old.Func.CallConv, old.Func.CalledAs
	for i, p := range old.Func.Params {
		f.Params[i].Name, f.Params[i].Pos = p.Name, p.Pos
	}
}

func (c *cloner) defineAll(from *Module) {
	// Blocks come first, since a blockaddress can name one of any function.
	if c.blocks == nil {
		c.blocks = make([][]*Block, from.numGlobals)
	}
	for _, old := range c.fresh {
		if old.Func != nil {
			c.blocks[old.ID] = cloneBlocks(c.globals[old.ID].Func, old.Func)
		}
	}
	for _, old := range c.fresh {
		g := c.globals[old.ID]
		for _, operand := range g.Operands() {
			*operand = g.Module.mapSymbols(*operand, c.symbol)
		}
		if old.Func != nil && len(old.Func.Blocks) > 0 {
			c.body(g.Func, old.Func)
		}
	}
}

func cloneBlocks(f, old *Func) []*Block {
	byID := f.store.blockList(old.numBlocks)
	f.Blocks = f.store.blockList(len(old.Blocks))[:0]
	for _, b := range old.Blocks {
		twin := f.NewBlock(b.Name)
		twin.Pos, twin.AddressTaken, byID[b.ID] = b.Pos, b.AddressTaken, twin
	}
	return byID
}

func (c *cloner) symbol(v *Value) *Value {
	switch v.Op {
	case OpGlobal:
		return c.globals[v.Global().ID].Ref
	case OpBlockAddress:
		if b := v.Blocks[0]; b.Func != nil {
			return BlockAddress(c.symbol(v.Args[0]), c.blocks[b.Func.ID][b.ID])
		}
	}
	return nil
}

func (c *cloner) body(f, old *Func) {
	blocks := c.blocks[old.ID]
	c.values = f.store.valueList(old.numValues)
	for i, p := range old.Params {
		c.values[p.ID] = f.Params[i]
		f.expectUsers(f.Params[i], len(p.Users))
	}
	for v := range old.All() {
		twin := f.shell(v)
		if len(v.Blocks) > 0 {
			twin.Blocks = f.store.blockList(len(v.Blocks))
			for i, b := range v.Blocks {
				twin.Blocks[i] = blocks[b.ID]
			}
		}
		c.values[v.ID] = twin
		f.expectUsers(twin, len(v.Users))
		blocks[v.Block.ID].Append(twin)
	}
	for v := range old.All() {
		twin := c.values[v.ID]
		for _, arg := range v.Args {
			twin.AddArg(c.operand(f, old, arg))
		}
		if c.renumbers && v.Meta("callees") != nil {
			twin.SetMeta("callees", nil)
		}
		if len(v.Records()) > 0 {
			twin.SetRecords(mapRecords(v.Records(), func(local *Value) *Value { return c.weakOperand(old, local) }))
		}
	}
}

func (f *Func) expectUsers(v *Value, n int) {
	if n > cap(v.Users) {
		v.Users = f.store.valueList(n)[:0]
	}
}

func (c *cloner) operand(f, old *Func, v *Value) *Value {
	switch {
	case !v.IsConst():
		return c.values[v.ID]
	case v.Op == OpMetadata:
		return MetadataArg(v.Metadata().mapLocals(func(local *Value) *Value { return c.weakOperand(old, local) }))
	}
	return f.Module.mapSymbols(v, c.symbol)
}

func (c *cloner) weakOperand(old *Func, v *Value) *Value {
	if !old.Holds(v) {
		return Poison(v.Type)
	}
	return c.values[v.ID]
}
