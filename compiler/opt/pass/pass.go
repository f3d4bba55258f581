// Package pass says what an optimisation pass is, and what it is given to work with.
//
// A pass has changed a function exactly when the door has allowed one of its rewrites. So every change,
// however small, asks the door first, and the code is right whatever the answer.
package pass

import (
	"misfold/compiler/analysis"
	"misfold/compiler/analysis/loops"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// Pass is one step of a pipeline. It has either OnFunc or OnModule.
type Pass struct {
	*door.Stage
	OnFunc   func(*Context) // called for each definition that is not optnone
	OnModule func(*Module)
}

// Context is one function under optimisation, with the analyses that outlive a pass.
//
// Those are the analyses of the flow graph, and they are invalidated in one way: each is rebuilt when
// it is asked for after a block or an edge has changed. A pass that edits the graph step by step keeps
// the old one in a variable. Analyses of values and memory are lazy and last for one pass.
type Context struct {
	*door.Door
	Func   *ir.Func
	Layout *ir.Layout

	flowVersion int
	dom         *ir.DomTree
	loops       *loops.Forest
	*scratch
}

// scratch is memory that the functions of a module use in turn.
type scratch struct {
	values analysis.Values
	table  []*ir.Value
}

// Table is n nils. It ends the one before.
func (c *Context) Table(n int) []*ir.Value {
	if cap(c.table) < n {
		c.table = c.Func.Module.List(n)
	}
	return slab.Zeroed(c.table, n)
}

func (c *Context) dropStale() {
	if version := c.Func.FlowVersion(); version != c.flowVersion {
		c.flowVersion, c.dom, c.loops = version, nil, nil
	}
}

// Dom is the dominator tree of the function as it is now.
func (c *Context) Dom() *ir.DomTree {
	if c.dropStale(); c.dom == nil {
		c.dom = ir.NewDomTree(c.Func)
	}
	return c.dom
}

// Loops are the natural loops of the function as it is now.
func (c *Context) Loops() *loops.Forest {
	if c.dropStale(); c.loops == nil {
		c.loops = loops.Find(c.Func, c.Dom())
	}
	return c.loops
}

// Values starts a fresh analysis of values, which remembers its answers. It ends the one before.
func (c *Context) Values() *analysis.Values {
	c.values.Reuse(c.Func, c.Dom())
	return &c.values
}

// Module is one module under optimisation.
type Module struct {
	*ir.Module
	*door.Door
	contexts []*Context // by the ID of the global
	scratch
}

// NewModule starts the optimisation of m.
func NewModule(m *ir.Module, d *door.Door) *Module { return &Module{Module: m, Door: d} }

// Close ends the optimisation. It is never needed, but lets the next one reuse its memory.
func (m *Module) Close() { m.values.Release() }

// Context is that of one of the module's definitions.
func (m *Module) Context(f *ir.Func) *Context {
	if f.ID >= len(m.contexts) {
		m.contexts = slab.Grown(m.contexts, m.NumGlobals())
	}
	if m.contexts[f.ID] == nil {
		m.contexts[f.ID] = &Context{Door: m.Door, Func: f, Layout: m.Layout, scratch: &m.scratch}
	}
	return m.contexts[f.ID]
}

// MayOptimize reports whether passes may change the body of f.
func MayOptimize(f *ir.Func) bool { return len(f.Blocks) > 0 && !f.Attrs.Func.Has(ir.OptNone) }
