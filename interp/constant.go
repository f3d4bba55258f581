package interp

import "misfold/compiler/ir"

// constant evaluates a constant into out.
func (a *alu) constant(c *ir.Value, out Value) {
	switch c.Op {
	case ir.OpGlobal:
		a.global(c.Global(), out)
	case ir.OpBlockAddress:
		out.Words[0] = Word{Object: a.label(c).id}
	case ir.OpWrapped:
		if c.Text() == "ptrauth" {
			unsupported("ptrauth")
		}
		a.constant(c.Args[0], out)
	case ir.OpUndef:
		a.anything(out, Undef)
	case ir.OpAggregate, ir.OpSplat:
		for i := 0; len(out.Words) > 0 && i < c.Type.NumElements(); i++ {
			a.constant(c.Element(i), out.Element(i))
		}
	case ir.OpExpr:
		if c.Text() != "" && !a.exact {
			inconclusive("no model of inrange")
		}
		args := make([]Value, 0, 4)
		for _, arg := range c.Args {
			args = append(args, a.evaluate(arg))
		}
		k := a.operationOf(c)
		a.pure(&k, c, out, args)
	default:
		clear(out.Words)
		setLiteral(out, c)
	}
}

func (a *alu) evaluate(c *ir.Value) Value {
	if !Fits(c.Type) {
		unsupported("a value that is too large")
	}
	v := a.zero(c.Type)
	a.constant(c, v)
	return v
}

// Chains of aliases are short, unless they are cycles.
const deepestAlias = 64

func (a *alu) global(g *ir.Global, out Value) {
	switch {
	case a.program == nil:
		inconclusive("a pointer outside any run")
	case g.Kind == ir.IFunc:
		unsupported("ifunc")
	case g.Kind != ir.Alias:
		out.Words[0] = Word{Object: globalID(g)}
	case a.aliasDepth > deepestAlias:
		unsupported("a cycle of aliases")
	default:
		a.aliasDepth++
		a.constant(g.Init, out)
		a.aliasDepth--
	}
}

// label is the object that a block address points at.
func (m *memory) label(c *ir.Value) *Object {
	for _, o := range m.labels {
		if o.origin.Blocks[0] == c.Blocks[0] {
			return o
		}
	}
	o := m.allocate(CodeObject, 0, 1, c)
	m.labels = append(m.labels, o)
	return o
}

// initialise stores an initialiser, of any size, into bytes that are zero.
func (a *alu) initialise(init *ir.Value, c *contents, at uint64) {
	t := init.Type
	switch {
	case init.Op == ir.OpZero:
	case init.Op == ir.OpUndef:
		c.mark(at, a.layout.StoreSize(t), Undef)
	case init.Op == ir.OpPoison:
		c.mark(at, a.layout.StoreSize(t), Poison)
	case init.Op == ir.OpString:
		c.setBytes(at, []byte(init.Text()))
	case init.Op == ir.OpAggregate && t.IsAggregate():
		for i, element := range init.Args {
			start := at + a.layout.Offset(t, i)
			if a.initialise(element, c, start); element.Type.IsVector() && t.Kind == ir.ArrayKind {
				size := a.layout.StoreSize(element.Type) // llc may repeat the lanes' bytes in the padding
				c.mark(start+size, a.layout.Size(element.Type)-size, Undef)
			}
		}
	default:
		a.encode(a.evaluate(init), c, at)
	}
}
