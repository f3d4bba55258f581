package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// Loops of the shapes that loop passes and vectorisers look for.

// arrayLoop fills, copies, maps, searches or reduces arrays, element by element.
func (g *generator) arrayLoop() {
	if !g.canNest() {
		g.store()
		return
	}
	t, c := g.storableType(), g.countUpTo(g.mostTrips(), g.indexType())
	variables := []carried{{initial: c.start, step: c.step}}
	if g.Percent(45) {
		variables = g.chooseCarried(c)
	}
	from := g.newVariable(ir.Array(int(c.below)+2, t), false)
	to := from
	if g.Percent(70) {
		to = g.newVariable(from.typ, false)
	}
	g.writeLoop(c, variables, func(i *ir.Value) {
		element := func(o *object) *ir.Value {
			return g.gep(t, t, g.elementOf(o, g.Weighted(6, 1, 1)), i)
		}
		x := dice.Pick(g.Dice, ir.Zero(t), g.Constant(t))
		if g.Percent(80) {
			if x = g.readFrom(element(from), t); g.isSound(x) && g.Percent(25) {
				g.exitIf(g.firmly(func() *ir.Value { return g.compare(x) }))
			}
			if g.Percent(60) {
				g.statements(g.Between(1, 2))
				x = g.value(t)
			}
		}
		if len(variables) == 1 || g.Percent(40) {
			g.writeTo(element(to), x)
		}
	})
}

// countUpTo counts from zero to n, or to some value below it.
func (g *generator) countUpTo(n int, t *ir.Type) count {
	c := count{ir.Zero(t), ir.ConstInt(t, 1), ir.ConstInt(t, int64(n)), dice.Pick(g.Dice, ir.ULT, ir.SLT), uint64(n)}
	if g.Percent(60) {
		c.bound = g.firmly(func() *ir.Value { return g.limit(g.convert(g.soundInteger(), t), c.below) })
	}
	return c
}

// exitIf leaves the loop early, if a branch on cond is defined.
func (g *generator) exitIf(cond *ir.Value) {
	if g.isSound(cond) {
		edges := g.branchOn(cond)
		g.loop.exits = append(g.loop.exits, edges[0])
		g.enter(edges[1])
	}
}

// gridLoop is two nested loops over square arrays, along the rows or across them.
func (g *generator) gridLoop() {
	if g.depth > 0 {
		g.store()
		return
	}
	const side = 4
	t, index := g.storableType(), g.indexType()
	grid := ir.Array(side+1, ir.Array(side+1, t))
	grids := []*object{g.newVariable(grid, false), g.newVariable(grid, false)}
	outer, inner := g.countUpTo(side, index), g.countUpTo(side, index)
	g.writeLoop(outer, []carried{{initial: outer.start, step: outer.step}}, func(i *ir.Value) {
		g.writeLoop(inner, []carried{{initial: inner.start, step: inner.step}}, func(j *ir.Value) {
			cell := func() *ir.Value {
				at := dice.Pick(g.Dice, []*ir.Value{i, j}, []*ir.Value{j, i})
				if k := g.Below(4); k < len(at) {
					at[k] = g.firmly(func() *ir.Value { return g.binary(ir.OpAdd, at[k], outer.step) })
				}
				return g.gep(t, grid, dice.Pick(g.Dice, grids...).ref, outer.start, at[0], at[1])
			}
			x := g.readFrom(cell(), t)
			x = g.apply(g.opFor(x), x)
			g.writeTo(cell(), x)
		})
	})
}

// bitLoop counts the steps that shift or clear a number down to zero.
func (g *generator) bitLoop() {
	x := g.soundInteger()
	if !g.canNest() || width(x) < 8 {
		g.integerArithmetic()
		return
	}
	t, kind := x.Type, g.Below(4)
	if g.repeats() || width(x) > 16 && g.Percent(80) {
		x, kind = g.limit(x, 128), g.Below(3)
	}
	one := ir.ConstInt(t, 1)
	shrink := func(x *ir.Value) *ir.Value {
		switch kind {
		case 0:
			return g.binary(ir.OpAnd, x, g.binary(ir.OpAdd, x, ir.ConstInt(t, -1)))
		case 3:
			return g.binary(ir.OpShl, x, one)
		}
		return g.binary(ir.OpLShr, x, one)
	}
	steps := dice.Pick(g.Dice, t, g.machineInt())
	variables := []carried{{initial: x, next: shrink}, {initial: dice.Pick(g.Dice, ir.Zero, g.Constant)(steps), step: ir.ConstInt(steps, 1)}}
	g.writeLoop(count{bound: ir.Zero(t), pred: ir.NE}, variables, func(*ir.Value) { g.statements(g.Weighted(4, 1)) })
}

// checksumStep takes one bit of x through a cyclic redundancy check.
func (g *generator) checksumStep(x *ir.Value) *ir.Value {
	zero, one := ir.Zero(x.Type), ir.ConstInt(x.Type, 1)
	var carry, shifted *ir.Value
	if g.Flip() {
		carry, shifted = g.cmp(ir.NE, g.binary(ir.OpAnd, x, one), zero), g.binary(ir.OpLShr, x, one)
	} else {
		carry, shifted = g.cmp(ir.SLT, x, zero), g.binary(ir.OpShl, x, one)
	}
	return g.choose(carry, g.binary(ir.OpXor, shifted, g.Constant(x.Type)), shifted)
}
