package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// callObserver calls a function without a body, whose arguments are compared and whose answer is made up.
func (g *generator) callObserver() {
	switch {
	case g.sometimes(Varargs, 60):
		observer := g.declare("observe.many", ir.Signature(ir.Void, []*ir.Type{ir.I32}, true))
		g.commit(g.b.Call(observer, append([]*ir.Value{g.value(ir.I32)}, g.unnamedArguments(g.unnamedTypes())...)...))
	case g.sometimes(Memory, 40):
		ptr, _ := g.place(true)
		g.show(ptr)
	case g.Percent(30):
		x := g.firmly(func() *ir.Value { return g.convert(g.soundInteger(), ir.I32) })
		name, access := "compute", ir.NoAccess
		if g.sometimes(Memory, 50) {
			name, access = "peek", ir.Read
		}
		observer := g.declare(name, ir.Signature(ir.I32, []*ir.Type{ir.I32}, false))
		observer.Attrs.Func = ir.Attrs{{Name: ir.NoUnwind}, {Name: ir.WillReturn}, {Name: ir.Memory, Int: uint64(ir.Everywhere(access))}}
		g.commit(g.b.Call(observer, x))
	case g.Percent(35):
		t := g.machineInt()
		g.commit(g.b.Call(g.declare("answer."+t.String(), ir.Signature(t, nil, false))))
	default:
		g.show(g.value(g.storableType()))
	}
}

// invokeObserver calls an observer that might throw, though on these inputs it does not.
func (g *generator) invokeObserver() {
	if g.repeats() || g.observersWrite {
		return
	}
	x := g.value(ir.I32)
	observer := g.declare(dice.Pick(g.Dice, "risk", "norisk"), ir.Signature(ir.Void, []*ir.Type{ir.I32}, false))
	if observer.Name == "norisk" {
		observer.Attrs.Func = ir.Attrs{{Name: ir.NoUnwind}}
	}
	g.fn.Personality = g.declare("personality", ir.Signature(ir.I32, nil, true)).Ref
	invoke := g.b.New(ir.OpInvoke, ir.Void, observer.Ref, x)
	invoke.Elem = observer.ValueType
	invoke.AddBlock(nowhere())
	invoke.AddBlock(nowhere())
	edges := g.leaveBy(invoke)
	g.enter(edges[1])
	g.b.New(ir.OpLandingPad, ir.Struct(ir.Ptr, ir.I32)).With(ir.Cleanup)
	g.statement()
	g.join(edges[0], g.jump())
}

// show hands a scalar to an observer.
func (g *generator) show(v *ir.Value) {
	g.fn.escaped = g.fn.escaped || v.Type.IsPtr()
	g.commit(g.b.Call(g.declare("observe."+v.Type.String(), ir.Signature(ir.Void, []*ir.Type{v.Type}, false)), v))
}

func (g *generator) declare(name string, signature *ir.Type) *ir.Func {
	if f := g.module.Func(name); f != nil {
		return f
	}
	return g.module.NewFunc(name, signature)
}
