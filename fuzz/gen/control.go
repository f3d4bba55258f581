package gen

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// edge is a way out of a finished block that leads nowhere yet. Its threads wait on it.
type edge struct {
	branch  *ir.Value
	index   int
	scope   []*ir.Value
	threads threads
}

func (e edge) connect(to *ir.Block) { e.branch.SetBlock(e.index, to) }

// nowhere stands in for the successor of an edge. It belongs to no function.
func nowhere() *ir.Block { return &ir.Block{} }

// leaveBy accounts for the branch that ends the current block, and parts the threads among its edges.
func (g *generator) leaveBy(branch *ir.Value) []edge {
	g.budget--
	edges := make([]edge, len(branch.Blocks))
	for i := range edges {
		edges[i] = edge{branch: branch, index: i, scope: slices.Clip(g.scope)}
	}
	for t := range g.active.all {
		if i, ok := g.successor(g.fn, branch, t); ok {
			edges[i].threads |= 1 << t
		} else {
			g.drop(t)
		}
	}
	return edges
}

func (g *generator) jump() edge { return g.leaveBy(g.b.Br(nowhere()))[0] }

// branchOn gives the true edge and the false one.
func (g *generator) branchOn(cond *ir.Value) []edge {
	return g.leaveBy(g.b.CondBr(cond, nowhere(), nowhere()))
}

func (g *generator) fork() []edge {
	if g.sometimes(Switches, 35) {
		return g.switchOn(g.soundInteger())
	}
	if g.sometimes(Indirection|Switches, 25) && g.isEntry() {
		return g.branchIndirectly(g.condition())
	}
	return g.branchOn(g.condition())
}

// branchIndirectly is branchOn by way of block addresses.
func (g *generator) branchIndirectly(cond *ir.Value) []edge {
	targets := []*ir.Block{g.fn.NewBlock(""), g.fn.NewBlock("")}
	address := g.b.Select(cond, ir.BlockAddress(g.fn.Ref, targets[0]), ir.BlockAddress(g.fn.Ref, targets[1]))
	g.execute(address)
	branch := g.b.New(ir.OpIndirectBr, ir.Void, address)
	for _, target := range targets {
		branch.AddBlock(target)
	}
	edges := g.leaveBy(branch)
	for i, e := range edges {
		g.b, g.active = ir.AtEnd(targets[i]), e.threads
		edges[i] = g.jump()
	}
	return edges
}

func (g *generator) switchOn(x *ir.Value) []edge {
	dense := g.Percent(40) && width(x) > 3
	if dense && !g.isBelow(x, 32) {
		x = g.limit(x, dice.Pick[uint64](g.Dice, 4, 8))
	}
	branch := g.b.Switch(x, nowhere())
	for i := range g.Between(1, dice.Pick(g.Dice, 3, 6)) {
		c := g.seenIn(x)
		if dense && g.Percent(85) {
			c = ir.ConstInt(x.Type, int64(i))
		}
		if !slices.ContainsFunc(branch.Args[1:], func(other *ir.Value) bool { return ir.Same(other, c) }) {
			branch.AddCase(c, nowhere())
		}
	}
	return g.leaveBy(branch)
}

// enter starts a block at which edges meet. What is in scope on all of them dominates it.
func (g *generator) enter(edges ...edge) {
	block := g.fn.NewBlock("")
	g.b, g.scope, g.active = ir.AtEnd(block), edges[0].scope, 0
	for _, e := range edges {
		e.connect(block)
		g.active |= e.threads & g.alive
		shared := 0
		for shared < min(len(g.scope), len(e.scope)) && g.scope[shared] == e.scope[shared] {
			shared++
		}
		g.scope = slices.Clip(g.scope[:shared])
	}
}

// join is enter, with phis for most of what the edges bring that has no use yet.
func (g *generator) join(edges ...edge) {
	g.enter(edges...)
	if slices.ContainsFunc(edges, func(e edge) bool { return e.branch != edges[0].branch }) {
		g.addPhis(edges, len(g.scope))
	}
}

// addPhis carries over values from beyond the first few in the scope of each edge, which all share.
func (g *generator) addPhis(edges []edge, shared int) {
	phis := 0
	for i, e := range edges {
		for _, v := range slices.Backward(e.scope[shared:]) {
			if len(v.Users) == 0 && phis < 4 && g.Percent(85) {
				g.phi(edges, func(j int) *ir.Value {
					if edges[j].branch == edges[i].branch {
						return v
					}
					return g.incoming(edges[j], v)
				})
				phis++
			}
		}
	}
	if like := g.pick(isArithmetic); like != nil && (phis == 0 || g.Percent(15)) {
		g.phi(edges, func(j int) *ir.Value { return g.incoming(edges[j], like) })
	}
}

// incoming is a value for a phi that has the type of another one.
func (g *generator) incoming(e edge, like *ir.Value) *ir.Value {
	v := g.pickFrom(e.scope, ofType(like.Type))
	switch {
	case like.Type.IsPtr() && v != nil:
		return v
	case g.sometimes(Undef, 25):
		return ir.Undef(like.Type)
	case v == nil || len(v.Users) > 0 && g.Percent(45):
		return g.constant(like.Type)
	}
	return v
}

// phi emits a phi in the block at which the edges have just met.
func (g *generator) phi(edges []edge, incoming func(edge int) *ir.Value) *ir.Value {
	var phi *ir.Value
	for i, e := range edges {
		var arg *ir.Value
		if phi != nil {
			arg = phi.Incoming(e.branch.Block)
		}
		if arg == nil {
			arg = incoming(i)
		}
		if phi == nil {
			phi = g.b.Block.NewPhi(arg.Type)
		}
		phi.AddIncoming(arg, e.branch.Block)
		for t := range (e.threads & g.alive).all {
			g.fn.set(phi, t, g.sample(g.fn, arg, t))
		}
		if !arg.IsConst() && g.fn.fact(arg).pointee != nil {
			g.fn.fact(phi).pointee = g.fn.fact(arg).pointee
		}
	}
	return g.keep(phi)
}

// region writes branches that part and meet again in any acyclic pattern.
func (g *generator) region() {
	if !g.canNest() {
		g.selection()
		return
	}
	g.depth++
	outer := g.focus
	var open []edge
	if g.sometimes(Memory, 45) {
		open = g.forkAtFocus()
	} else {
		open = g.fork()
	}
	var sibling []*ir.Value
	for blocks := dice.Pick(g.Dice, 1, 2, 2, 2, 3, 4); blocks > 0; blocks-- {
		// The oldest edges go first, mostly, which makes diamonds.
		if other := g.Below(len(open)); g.Percent(35) || sibling == nil {
			open[0], open[other] = open[other], open[0]
		}
		n := 1
		if len(open) > 2 && g.Percent(35) {
			n = 2
		}
		g.join(open[:n]...)
		open = open[n:]
		start := len(g.fn.history)
		if len(sibling) > 0 && g.sometimes(Twins, 50) {
			g.echoAll(sibling)
		} else {
			g.arm()
		}
		sibling = g.fn.history[start:]
		open = append(open, g.endArm(open, blocks > 1)...)
	}
	g.depth--
	g.join(open...)
	g.touchFocus(15)
	g.focus = outer
}

func (g *generator) arm() {
	if g.touchFocus(40) && g.Percent(65) {
		return
	}
	if g.active == 0 && !g.repeats() && g.Flip() {
		g.misbehave()
	}
	if g.Percent(88) {
		g.statements(g.Weighted(5, 3, 2) + 1)
	}
}

// misbehave writes undefined behaviour. No thread comes here.
func (g *generator) misbehave() {
	x := g.integer()
	if g.sometimes(Memory, 70) {
		o := g.someObject(true)
		g.writeTo(o.ref, g.readFrom(o.ref, dice.Pick(g.Dice, ir.I64, ir.I128, x.Type)))
		return
	}
	g.keep(g.b.Binary(g.NearOp(ir.OpUDiv), g.operand(x), x))
}

// endArm ends a block of a region, and gives the edges that stay in the region.
func (g *generator) endArm(others []edge, mayFork bool) []edge {
	goesOn := slices.ContainsFunc(others, func(e edge) bool { return e.threads&g.alive != 0 })
	switch {
	case mayFork && g.Percent(30):
		return g.fork()
	case goesOn && g.active == 0 && !g.repeats() && g.Percent(25):
		g.b.Unreachable()
	case goesOn && g.loop != nil && g.Percent(15):
		g.loop.exits = append(g.loop.exits, g.jump())
	case goesOn && g.active.count() <= 2 && g.Percent(12):
		g.ret()
	default:
		return []edge{g.jump()}
	}
	return nil
}

func (g *generator) ret() {
	var result *ir.Value
	switch t := g.fn.Result(); {
	case t.IsPtr():
		result = g.fn.Params[slices.IndexFunc(g.fn.Params, ofType(t))]
	case !t.IsVoid():
		result = g.value(t)
	}
	g.retValue(result)
}

func (g *generator) retValue(result *ir.Value) { g.leaveAll(g.b.Ret(result)) }

func (g *generator) leaveAll(ret *ir.Value) {
	g.budget--
	for t := range g.active.all {
		g.leave(g.fn, ret, t)
	}
}

// threadableBranch writes a branch whose outcome is plain on some of the edges that lead to it.
func (g *generator) threadableBranch() {
	if !g.canNest() {
		g.logic()
		return
	}
	t := dice.Pick(g.Dice, g.soundInteger().Type, g.soundInteger().Type, ir.I1)
	edges := g.fork()
	arriving := make([]*ir.Value, len(edges))
	g.depth++
	for i := range edges {
		if i > 2 || g.Percent(30) {
			arriving[i] = g.Constant(t)
			continue
		}
		g.enter(edges[i])
		if g.Percent(35) {
			g.statement()
		}
		arriving[i] = g.firmly(func() *ir.Value { return g.partlyKnown(t) })
		edges[i] = g.jump()
	}
	g.enter(edges...)
	shared := len(g.scope)
	phi := g.phi(edges, func(i int) *ir.Value { return arriving[i] })
	if g.Flip() {
		g.addPhis(edges, shared)
	}
	edges = g.decideBy(phi)
	for i := range edges[:min(len(edges), g.Between(1, 2))] {
		g.enter(edges[i])
		g.statement()
		edges[i] = g.jump()
	}
	g.depth--
	g.join(edges...)
}

// partlyKnown is a sound value that is a constant, may be one, or is none.
func (g *generator) partlyKnown(t *ir.Type) *ir.Value {
	x := g.pick(func(v *ir.Value) bool { return v.Type == t && g.isSound(v) })
	switch {
	case x == nil || g.Percent(25):
		return g.Constant(t)
	case g.Percent(35):
		return x
	case g.Flip():
		return g.choose(g.condition(), x, g.Constant(t))
	}
	return g.choose(g.condition(), g.Constant(t), x)
}

func (g *generator) decideBy(x *ir.Value) []edge {
	switch {
	case x.Type != ir.I1 && g.sometimes(Switches, 35):
		return g.switchOn(x)
	case x.Type != ir.I1:
		x = g.firmly(func() *ir.Value { return g.cmp(g.Pred(x.Type), x, g.seenIn(x)) })
	}
	if g.Percent(25) {
		x = g.firmly(func() *ir.Value { return g.binary(g.NearOp(ir.OpAnd), x, g.condition()) })
	}
	return g.branchOn(x)
}

// lookUp is a switch that only chooses among constants. They often lie on a line, or nearly.
func (g *generator) lookUp() {
	t := g.scalarType()
	edges := g.switchOn(g.soundInteger())
	for i := range edges[1:] {
		g.enter(edges[i])
		edges[i] = g.jump()
	}
	g.enter(edges...)
	linear, first, step := t.IsInt() && g.Flip(), g.Word(8), g.Word(8)
	g.phi(edges, func(i int) *ir.Value {
		if linear && g.Percent(90) {
			return ir.ConstBits(t, first+uint64(i)*step)
		}
		return g.constant(t)
	})
}

// unreached writes code behind a branch that no thread takes.
func (g *generator) unreached(write func()) {
	edges := g.branchOn(g.firmly(func() *ir.Value { return g.truthAbout(g.soundInteger()) }))
	g.enter(edges[1])
	write()
	g.join(edges[0], g.jump())
}

// hideBehindBranch uses v only where cond differs from bad.
func (g *generator) hideBehindBranch(cond *ir.Value, bad bool, v *ir.Value) {
	edges := g.branchOn(cond)
	if bad {
		slices.Reverse(edges)
	}
	g.enter(edges[0])
	if isInteger(v) && g.sometimes(Attributes, 60) { // a promise that only the branch keeps
		v = g.claimDefined(g.intrinsic(dice.Pick(g.Dice, ir.CtPop, ir.Abs, ir.BitReverse, ir.Cttz), v))
	}
	edges[0] = g.jump()
	g.enter(edges...)
	g.phi(edges, func(i int) *ir.Value {
		if i == 0 {
			return v
		}
		return g.incoming(edges[i], v)
	})
}
