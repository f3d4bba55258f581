package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// unnamedTypes are what C would pass to a variadic function.
func (g *generator) unnamedTypes() (types []*ir.Type) {
	for range g.Between(1, dice.Pick(g.Dice, 3, 10, 20)) {
		types = append(types, dice.Pick(g.Dice, ir.I32, ir.I64, ir.Double))
	}
	return types
}

func (g *generator) unnamedArguments(types []*ir.Type) (args []*ir.Value) {
	for _, t := range types {
		if v := g.pick(ofType(t)); v != nil && g.Percent(70) {
			args = append(args, v)
		} else {
			args = append(args, g.Constant(t))
		}
	}
	return args
}

// observeUnnamed has a variadic helper begin by reading its list.
func (g *generator) observeUnnamed(fn *function) {
	const listSize, listAlign = 32, 8 // enough for any target
	b := ir.Before(fn.Entry().First)
	list := b.Alloca(ir.Array(listSize, ir.I8), listAlign)
	b.Intrinsic(ir.VAStart, ir.Void, list)
	for _, t := range fn.unnamed {
		g.observe(b, b.New(ir.OpVAArg, t, list))
	}
	b.Intrinsic(ir.VAEnd, ir.Void, list)
}
