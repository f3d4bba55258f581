package gen

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// loop is a loop that is being written.
type loop struct {
	exits   []edge
	carried []carried // the counter first
}

// carried is a variable of a loop.
type carried struct {
	initial *ir.Value
	step    *ir.Value                 // nil unless it is a counter
	next    func(*ir.Value) *ir.Value // if not nil, takes the place of a step
	phi     *ir.Value                 // in the header
	current *ir.Value
}

// count says how a counter runs. It goes on while `counter pred bound`, which soon ends on any input.
type count struct {
	start, step, bound *ir.Value
	pred               ir.Pred
	below              uint64 // if not zero, the counter stays under it in the body
}

func (g *generator) countedLoop() {
	if !g.canNest() {
		g.integerArithmetic()
		return
	}
	c := g.chooseCount()
	g.writeLoop(c, g.chooseCarried(c), func(*ir.Value) { g.statements(g.Between(1, 4)) })
}

func (g *generator) mostTrips() int {
	if g.depth == 0 && g.sometimes(LongLoops, 70) {
		return 32
	}
	return dice.Pick(g.Dice, 4, 4, 8)
}

// writeLoop writes the first iteration, and then has the machine run the others.
func (g *generator) writeLoop(c count, variables []carried, body func(counter *ir.Value)) {
	l := &loop{carried: variables}
	var sideEntry []edge
	var entry edge
	if g.sometimes(Irreducible, 50) {
		edges := g.branchOn(g.condition())
		entry, sideEntry = edges[0], edges[1:]
	} else {
		entry = g.jump()
	}

	outer := g.loop
	g.loop, g.depth = l, g.depth+1
	g.enter(entry)
	header := g.b.Block
	g.carry(l, c, []edge{entry}, func(v *carried, _ int) *ir.Value { return v.initial })
	for i := range l.carried {
		l.carried[i].phi = l.carried[i].current
	}
	testsFirst := sideEntry == nil && g.Percent(35)
	if testsFirst {
		g.enter(g.testCounter(l, c, l.carried[0].current))
	}
	body(l.carried[0].current)
	if sideEntry != nil {
		edges := append(sideEntry, g.jump())
		g.enter(edges...)
		g.carry(l, c, edges, func(v *carried, i int) *ir.Value { return [...]*ir.Value{v.initial, v.current}[i] })
		g.statements(g.Between(1, 2))
	}
	g.closeLoop(l, c, header, testsFirst)
	g.loop, g.depth = outer, g.depth-1
	g.join(l.exits...)
}

func (g *generator) chooseCount() count {
	x := g.soundInteger()
	if width(x) < 8 {
		x = g.firmly(func() *ir.Value { return g.convert(x, g.machineInt()) })
	}
	t, most := x.Type, g.mostTrips()
	number := func(n int) *ir.Value { return ir.ConstInt(t, int64(n)) }
	add := func(x, y *ir.Value) *ir.Value {
		return g.firmly(func() *ir.Value { return g.binary(ir.OpAdd, x, y) })
	}
	trips, step := g.Between(1, most), dice.Pick(g.Dice, 1, 1, 1, -1, -1, 2, 3, -2, 4)
	upwards := dice.Pick(g.Dice, ir.ULT, ir.SLT)
	switch g.Weighted(3, 4, 2, 2, 2, 2) {
	case 0:
		return count{number(0), number(1), number(trips), dice.Pick(g.Dice, upwards, ir.NE), uint64(trips)}
	case 1:
		return count{number(0), number(1), g.limit(x, uint64(most)), upwards, uint64(most)}
	case 2:
		return count{g.limit(x, uint64(most)), number(-g.Between(1, 2)), number(g.Between(-2, 0)), dice.Pick(g.Dice, ir.SGT, ir.SGE), 0}
	case 3: // up to, or through, a place where the type wraps
		end := g.Constant(t)
		return count{ir.ConstInt(t, end.Int64()-int64(trips*step)), number(step), end, ir.NE, 0}
	case 4:
		return count{x, number(step), add(x, number(trips*step)), ir.NE, 0}
	}
	return count{number(g.Between(-3, 2)), number(g.Between(1, 3)), g.limit(x, uint64(most)), dice.Pick(g.Dice, ir.SLT, ir.SLE), 0}
}

func (g *generator) chooseCarried(c count) []carried {
	all := []carried{{initial: c.start, step: c.step}}
	for g.Percent(35) && len(all) < 3 { // more counters, some of them twins of the first
		twin := all[0]
		if g.Flip() {
			twin.initial = g.operand(g.pickOr(isScalarInteger, g.intType()))
			twin.step = ir.ConstInt(twin.initial.Type, c.step.Int64())
			if g.Flip() {
				twin.step = g.operand(twin.initial)
			}
		}
		all = append(all, twin)
	}
	if g.sometimes(Twins|Lies, 25) {
		all = append(all, g.wrappingTwins()...)
	}
	for range g.Weighted(1, 4, 2, 1) {
		initial := g.number()
		if g.Percent(30) {
			initial = g.constant(initial.Type)
		}
		all = append(all, carried{initial: initial})
	}
	return all
}

// wrappingTwins are two counters that soon wrap. One says that it does not, and the other is observed.
func (g *generator) wrappingTwins() []carried {
	t, flag := g.machineInt(), dice.Pick(g.Dice, ir.NSW, ir.NUW)
	last := lowBits(t.Bits)
	if flag == ir.NSW {
		last >>= 1
	}
	initial, step := ir.ConstBits(t, last-uint64(g.Below(3))), ir.ConstInt(t, int64(g.Between(1, 3)))
	lying := carried{initial: initial, next: func(x *ir.Value) *ir.Value {
		next := g.b.Binary(ir.OpAdd, x, step).With(flag)
		if g.fn.fact(next).lie = true; g.Flip() {
			g.observe(g.b, g.b.Freeze(x))
		}
		return g.commit(next)
	}}
	honest := carried{initial: initial, next: func(x *ir.Value) *ir.Value {
		next := g.commit(g.b.Binary(ir.OpAdd, x, step))
		g.observe(g.b, next)
		return next
	}}
	return dice.Pick(g.Dice, []carried{lying, honest}, []carried{honest, lying})
}

// carry gives each variable of a loop a phi where edges have just met.
func (g *generator) carry(l *loop, c count, edges []edge, incoming func(v *carried, edge int) *ir.Value) {
	for i := range l.carried {
		v := &l.carried[i]
		v.current = g.phi(edges, func(edge int) *ir.Value { return incoming(v, edge) })
		if i > 0 && g.features&(Lies|Undef|Poison|Floats) != 0 {
			g.fn.fact(v.current).shaky = true // what comes round the loop is not known yet
		}
	}
	g.fn.fact(l.carried[0].current).below = c.below
}

// testCounter adds an exit, and gives the edge that stays in the loop.
func (g *generator) testCounter(l *loop, c count, counter *ir.Value) edge {
	pred, stay := c.pred, 0
	if g.Percent(35) {
		pred, stay = pred.Inverse(), 1
	}
	edges := g.branchOn(g.firmly(func() *ir.Value { return g.cmp(pred, counter, c.bound) }))
	l.exits = append(l.exits, edges[1-stay])
	return edges[stay]
}

func (g *generator) closeLoop(l *loop, c count, header *ir.Block, tested bool) {
	next := make([]*ir.Value, len(l.carried))
	for i, v := range slices.Backward(l.carried) {
		if i == 0 {
			next[i] = g.firmly(func() *ir.Value { return g.advance(v) })
		} else {
			next[i] = g.advance(v)
		}
	}
	var back edge
	switch {
	case tested:
		back = g.jump()
	case c.below == 0 && g.Percent(30):
		back = g.testCounter(l, c, l.carried[0].current)
	default:
		back = g.testCounter(l, c, next[0])
	}
	back.connect(header)
	for i, v := range l.carried {
		v.phi.AddIncoming(next[i], back.branch.Block)
	}
	for t := range (back.threads & g.alive).all {
		stop, index := g.replay(g.fn, t, back.branch.Block, header)
		if stop == nil {
			g.drop(t)
		} else if i := slices.IndexFunc(l.exits, func(e edge) bool { return e.branch == stop && e.index == index }); i >= 0 {
			l.exits[i].threads |= 1 << t
		}
	}
}

// advance is the value of a variable for the next iteration.
func (g *generator) advance(v carried) *ir.Value {
	x := v.current
	switch {
	case v.next != nil:
		return v.next(x)
	case v.step != nil:
		return g.binary(ir.OpAdd, x, v.step)
	case isScalarInteger(x) && g.Percent(8): // the last place at which something held
		return g.choose(g.value(ir.I1), g.convert(g.loop.carried[0].current, x.Type), x)
	case isInteger(x) && g.sometimes(Idioms, 6):
		return g.checksumStep(x)
	case len(x.Users) > 0 && g.Percent(60):
		return g.valueBut(x.Type, x)
	case g.Percent(15):
		return g.choose(g.value(ir.I1), g.operand(x), x)
	case isFloat(x):
		return g.binary(g.floatOp(), x, g.valueBut(x.Type, x))
	case g.sometimes(Intrinsics, 15):
		return g.intrinsic(g.NearIntrinsic(ir.SMin), x, g.valueBut(x.Type, x))
	case g.Percent(20):
		return g.apply(g.integerOp(), x)
	}
	return g.binary(dice.Pick(g.Dice, ir.OpAdd, ir.OpAdd, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpXor, ir.OpOr, ir.OpAnd), x, g.valueBut(x.Type, x))
}
