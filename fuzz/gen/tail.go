package gen

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// tailCall ends a function by returning what a new one does.
func (g *generator) tailCall() {
	params := []*ir.Type{g.intType()}
	for range dice.Pick(g.Dice, 1, 2, len(g.fn.Params), len(g.fn.Params)+1, g.Below(10)) {
		params = append(params, g.valueType())
	}
	callee := g.declareHelper(ir.Signature(g.fn.Result(), params, false),
		ir.AttrList{Func: ir.Attrs{{Name: ir.NoInline}}, Ret: g.fn.Attrs.Ret})
	marker := ir.Tail
	if g.fn.CallConv == "tailcc" && !slices.ContainsFunc(g.fn.Params, ofType(ir.Ptr)) && g.Flip() {
		marker = ir.MustTail // this convention lets the signatures differ
	}
	g.jumpTo(callee, marker, g.arguments(callee))
}

// canForward reports whether every back end that may get the program takes a musttail call with this function's signature.
func (g *generator) canForward() bool {
	if g.config.LLVM != 0 {
		return g.suitsMainstream() && g.fn.CallConv != "tailcc"
	}
	isLarge := func(t *ir.Type) bool { return t.IsAggregate() || t.IsVector() || t.Bits > 64 }
	return !isLarge(g.fn.Result()) && !slices.ContainsFunc(g.fn.ValueType.Fields, isLarge)
}

// forward ends a function with a musttail call of a new one like it. The pointers are passed on, and the numbers may change places.
func (g *generator) forward() {
	attrs := passingAttributes(g.fn)
	attrs.Func = ir.Attrs{{Name: ir.NoInline}}
	callee := g.declareHelper(g.fn.ValueType, attrs)
	args := slices.Clone(g.fn.Params)
	for i, p := range g.fn.Params {
		if p.Type.IsPtr() {
			callee.fact(callee.Params[i]).pointee = g.fn.fact(p).pointee
		} else if p != steering(g.fn) && g.Flip() {
			args[i] = g.value(p.Type)
		}
	}
	g.jumpTo(callee, ir.MustTail, args)
}

func (g *generator) jumpTo(callee *function, marker ir.Flags, args []*ir.Value) {
	callee.CallConv = g.fn.CallConv
	call := g.b.Call(callee.Func, args...).With(marker)
	call.SetAttrs(passingAttributes(callee))
	g.complete(call, []*function{callee})
	if call.Type.IsVoid() {
		call = nil
	}
	g.retValue(call)
}
