package harness

import "misfold/compiler/ir"

// Split makes two modules of a wrapped one, for two code generators whose objects are then loaded together:
// one with the chosen functions, and one with all else, the wrapper included.
// Neither may hold a blockaddress of the other's. Aliases stay with what they name.
func Split(wrapped *ir.Module, chosen func(*ir.Func) bool) (others, picked *ir.Module) {
	var isPicked func(g *ir.Global) bool
	isPicked = func(g *ir.Global) bool {
		if g.Kind == ir.Alias && g.Init.Global() != nil {
			return isPicked(g.Init.Global())
		}
		return g.Func != nil && chosen(g.Func)
	}
	return keepOnly(wrapped, func(g *ir.Global) bool { return !isPicked(g) }), keepOnly(wrapped, isPicked)
}

// keepOnly is a copy of m in which all else is only declared, and nothing is local.
func keepOnly(m *ir.Module, keep func(*ir.Global) bool) *ir.Module {
	kept := make([]bool, m.NumGlobals())
	for g := range m.All() {
		kept[g.ID] = keep(g)
	}
	part := m.Clone()
	for g := range part.All() {
		if g.IsDeclaration() {
			continue
		}
		if g.Linkage, g.DSOLocal = ir.External, true; kept[g.ID] {
			continue
		}
		g.Init, g.Personality, g.Attached = nil, nil, nil
		if g.Func == nil {
			g.Kind = ir.Variable
			if g.ValueType.Kind == ir.FuncKind {
				g.ValueType = ir.I8
			}
			continue
		}
		g.Func.Blocks = nil
		for _, param := range g.Func.Params {
			param.Users = nil
		}
	}
	return part
}
