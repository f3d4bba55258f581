package oracle

import (
	"cmp"
	"slices"

	"misfold/compiler/ir"
)

// LayoutsAgree reports whether m means the same under two layouts.
func LayoutsAgree(m *ir.Module, a, b *ir.Layout) bool {
	if a == b || a.Text == b.Text {
		return true
	}
	// An optimiser may bring in memory or pointers where the source has none, so these must always agree.
	c := layoutPair{a, b, map[*ir.Type]bool{}}
	if a.BigEndian != b.BigEndian || a.AllocaSpace != b.AllocaSpace || a.ProgramSpace != b.ProgramSpace || !c.agreeOn(ir.Ptr) {
		return false
	}
	for _, g := range m.Globals {
		if !c.agreeOnObject(g.ValueType, g.Align == 0) || g.Init != nil && g.Init.IsSymbolic() && !c.agreeOnValue(g.Init) {
			return false
		}
	}
	for _, f := range m.Funcs {
		if !c.agreeOnAttrs(f.Attrs) {
			return false
		}
		for v := range f.All() {
			if !c.agreeOnValue(v) {
				return false
			}
		}
	}
	return true
}

type layoutPair struct {
	a, b   *ir.Layout
	agreed map[*ir.Type]bool // structs, which may nest so that a plain walk takes for ever
}

func (c layoutPair) agreeOnValue(v *ir.Value) bool {
	switch v.ExprOp() {
	case ir.OpAlloca:
		if !c.agreeOnObject(v.Elem, v.AlignIsImplied()) {
			return false
		}
	case ir.OpGEP, ir.OpCall, ir.OpInvoke:
		if !c.agreeOn(v.Elem) || !c.agreeOnAttrs(v.Attrs()) {
			return false
		}
	case ir.OpLoad, ir.OpStore:
		if t := v.AccessType(); (t.IsAggregate() || v.AlignIsImplied()) && !c.agreeOn(t) {
			return false
		}
	}
	for _, arg := range v.Args {
		if arg.IsConst() && len(arg.Args) > 0 && !c.agreeOnValue(arg) {
			return false
		}
	}
	return v.Type.Scalar().AddrSpace == 0 || c.agreeOn(v.Type.Scalar())
}

func (c layoutPair) agreeOnAttrs(attrs ir.AttrList) bool {
	for _, param := range attrs.Params {
		for _, attr := range param {
			if attr.Type != nil && !c.agreeOn(attr.Type) {
				return false
			}
		}
	}
	return true
}

func (c layoutPair) agreeOnObject(t *ir.Type, alignIsImplied bool) bool {
	return c.agreeOn(t) && (!alignIsImplied || c.a.PreferredAlign(t) == c.b.PreferredAlign(t))
}

func (c layoutPair) agreeOn(t *ir.Type) bool {
	switch t.Kind {
	case ir.PtrKind:
		if c.a.IndexBits(t.AddrSpace) != c.b.IndexBits(t.AddrSpace) {
			return false
		}
	case ir.ArrayKind:
		return c.agreeOn(t.Elem)
	case ir.StructKind:
		if c.agreed[t] {
			return true
		}
		for _, field := range t.Fields {
			if !c.agreeOn(field) {
				return false
			}
		}
		c.agreed[t] = true // if its own size differs after all, the whole walk ends
	}
	return c.a.Size(t) == c.b.Size(t) && c.a.Align(t) == c.b.Align(t)
}

// isBlindToLayout reports whether m computes the same values under its own layout and another, whatever their byte order
// and pointers. It has no pointers but the addresses of its accesses, takes what it loads only as a whole,
// overwrites the same bytes under both, and never regroups the bits of lanes.
func isBlindToLayout(m *ir.Module, other *ir.Layout) bool {
	uses := make([]ir.Access, m.NumGlobals()) // a Read of the whole, or a Write of a part
	if slices.ContainsFunc(m.Globals, func(g *ir.Global) bool {
		return g.Kind != ir.Variable || holdsPointer(g.ValueType) || g.Init != nil && g.Init.IsSymbolic()
	}) {
		return false
	}
	for _, f := range m.Funcs {
		if holdsPointer(f.ValueType) {
			return false
		}
		for v := range f.All() {
			if !instrIsBlind(v, uses, m.Layout, other) {
				return false
			}
		}
	}
	return !slices.Contains(uses, ir.ReadWrite)
}

func instrIsBlind(v *ir.Value, uses []ir.Access, a, b *ir.Layout) bool {
	values := v.Args
	switch v.Op {
	case ir.OpAlloca:
		return !holdsPointer(v.Elem)
	case ir.OpLoad, ir.OpStore:
		p, t := v.Address(), v.AccessType()
		base, _ := p.ConstOffsetFrom()
		switch g := p.Global(); {
		case p.Op == ir.OpAlloca && p.Elem == t:
		case g != nil && g.ValueType == t:
			if v.Op == ir.OpLoad {
				uses[g.ID] |= ir.Read
			}
		case v.Op == ir.OpStore && (g != nil || base != nil) && (!t.IsAggregate() || a.StoreSize(t) == b.StoreSize(t)):
			uses[cmp.Or(g, base).ID] |= ir.Write
		default:
			return false
		}
		values = values[:len(values)-1]
	case ir.OpCall:
		if v.Callee() == nil {
			return false
		}
		values = values[1:]
	case ir.OpBitCast:
		if v.Type.Lanes() != v.Args[0].Type.Lanes() {
			return false
		}
	}
	return !holdsPointer(v.Type) && !slices.ContainsFunc(values, func(arg *ir.Value) bool { return arg.IsSymbolic() || arg.Op == ir.OpExpr || holdsPointer(arg.Type) })
}

func holdsPointer(t *ir.Type) bool {
	return t.IsPtr() || t.Elem != nil && holdsPointer(t.Elem) || slices.ContainsFunc(t.Fields, holdsPointer)
}
