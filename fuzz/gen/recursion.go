package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// callRecursive calls a new helper that calls itself a few levels deep. It takes no pointers,
// so no activation can reach the locals of another.
func (g *generator) callRecursive() {
	if !g.canNest() || g.repeats() {
		g.integerArithmetic()
		return
	}
	params := []*ir.Type{g.machineInt()}
	for range g.Weighted(1, 4, 3, 1) {
		params = append(params, g.valueType())
	}
	fn := g.declareHelper(ir.Signature(dice.Pick(g.Dice, params...), params, false), ir.AttrList{})
	fn.reentered, fn.recursive = true, true
	g.complete(g.b.Call(fn.Func, g.arguments(fn)...), []*function{fn})
}

// recurse ends a function with a base case and a call of itself, whose result it may fold into a value of its own.
// The call can be executed only when the function is whole, so nothing after it may be undefined.
func (g *generator) recurse() {
	depth := g.limit(steering(g.fn), 4)
	edges := g.branchOn(g.firmly(func() *ir.Value { return g.cmp(ir.EQ, depth, ir.Zero(depth.Type)) }))
	g.enter(edges[0])
	g.ret()
	g.enter(edges[1])
	g.statements(g.Below(3))
	args := []*ir.Value{g.firmly(func() *ir.Value { return g.binary(ir.OpAdd, depth, ir.ConstInt(depth.Type, -1)) })}
	for _, p := range g.fn.Params[1:] {
		if g.Percent(70) {
			p = g.value(p.Type)
		}
		args = append(args, p)
	}
	own := g.value(g.fn.Result())
	call := g.b.Call(g.fn.Func, args...)
	if !g.fn.escaped && g.Flip() {
		call.Flags = ir.Tail
	}
	result := call
	if op := g.opFor(own); !op.IsShift() && g.Percent(65) {
		result = g.b.Binary(op, call, own)
		result.Flags = g.chooseFlags(result)
	}
	ret := g.b.Ret(result)
	for v := call; v != ret; v = v.Next {
		g.commit(v)
	}
	g.leaveAll(ret)
}

// suspend sets a function's values aside while it runs again, and gives what brings them back.
func (f *function) suspend() (resume func()) {
	saved := make([]fact, len(f.facts))
	for i, known := range f.facts {
		saved[i] = *known
	}
	return func() {
		for i, known := range saved {
			*f.facts[i] = known
		}
	}
}
