package gen

import (
	"slices"
	"strconv"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

// callHelper calls a function of the module. A new one is written for the arguments of its first call.
func (g *generator) callHelper() {
	if len(g.helpers) > 0 && (g.Percent(35) || !g.canNest()) {
		g.call(dice.Pick(g.Dice, g.helpers...))
	} else if g.canNest() {
		g.call(g.newHelper())
	} else {
		g.integerArithmetic()
	}
}

func (g *generator) newHelper() *function {
	params := []*ir.Type{g.intType()}
	count := g.Between(1, 3)
	if g.sometimes(ManyArguments, 60) {
		count = g.Between(7, 13)
	}
	var attrs ir.AttrList
	for len(params) < count || g.has(ByVal) && len(attrs.Params) == 0 && g.Percent(70) {
		t, passing := g.parameter()
		if passing != nil {
			attrs = attrs.WithParam(len(params), passing)
		}
		params = append(params, t)
	}
	result := g.resultType()
	if first := slices.Index(params, ir.Ptr); first >= 0 && !attrs.Param(first).Has(ir.ByVal) && g.Percent(25) {
		result = ir.Ptr
	} else if g.Percent(12) {
		result = ir.Void
	}
	if result.IsAggregate() && g.Flip() {
		attrs.Params = slices.Insert(attrs.Params, 0, ir.Attrs{{Name: ir.SRet, Type: result}})
		params, result = slices.Insert(params, 0, ir.Ptr), ir.Void
	}
	attrs.Ret = g.extension(result)
	if g.Percent(60) || g.has(ByVal) {
		attrs.Func = ir.Attrs{{Name: ir.NoInline}}
		if g.sometimes(Attributes, 12) {
			attrs.Func = append(attrs.Func, ir.Attr{Name: dice.Pick(g.Dice, ir.OptNone, ir.Convergent, ir.NoDuplicate)})
		}
	}
	fn := g.declareHelper(ir.Signature(result, params, g.sometimes(Varargs, 30)), attrs)
	if fn.ValueType.Variadic {
		fn.unnamed = g.unnamedTypes()
	} else if g.sometimes(Conventions, 60) {
		fn.CallConv = g.convention()
	}
	return fn
}

func (g *generator) convention() string {
	names := []string{"fastcc", "fastcc", "coldcc"}
	if g.suitsMainstream() {
		names = append(names, "tailcc")
		if g.version() >= 19 {
			names = append(names, "preserve_mostcc", "preserve_nonecc")
		}
	}
	return dice.Pick(g.Dice, names...)
}

func (g *generator) declareHelper(signature *ir.Type, attrs ir.AttrList) *function {
	fn := g.define(g.module.NewFunc("h"+strconv.Itoa(len(g.functions)), signature))
	fn.Attrs, fn.reentered = attrs, g.repeats() || g.Percent(35)
	g.numbers[fn.Global] = g.addObject(&object{code: fn})
	if g.Percent(70) {
		fn.Linkage = ir.Internal
	}
	fn.copies = make([]*object, len(fn.Params))
	for i, p := range fn.Params {
		if byVal := attrs.Param(i).Get(ir.ByVal); byVal != nil {
			fn.copies[i] = g.newObject(nil, byVal.Type, attrs.Param(i).Get(ir.AlignAttr).Int)
			fn.fact(p).pointee = byVal.Type
		} else if sret := attrs.Param(i).Get(ir.SRet); sret != nil {
			fn.fact(p).pointee = sret.Type
		}
	}
	return fn
}

// parameter is a type, and the attributes that say how it is passed.
func (g *generator) parameter() (*ir.Type, ir.Attrs) {
	switch {
	case g.sometimes(ByVal, 30):
		t := g.aggregateType()
		return ir.Ptr, ir.Attrs{{Name: ir.ByVal, Type: t}, {Name: ir.AlignAttr, Int: 1 << g.Weighted(1, 1, 1, 2, 4, 2)}}
	case g.sometimes(Memory|Pointers, 30):
		return ir.Ptr, nil
	case g.sometimes(Aggregates, 25):
		return g.aggregateType(), nil
	}
	t := g.valueType()
	return t, g.extension(t)
}

func (g *generator) extension(t *ir.Type) ir.Attrs {
	if t.IsInt() && t.Bits <= 32 && g.Percent(30) {
		return ir.Attrs{{Name: dice.Pick(g.Dice, ir.SignExt, ir.ZeroExt)}}
	}
	return nil
}

func (g *generator) call(callee *function) {
	args := g.arguments(callee)
	target, callees := callee.Ref, []*function{callee}
	if g.sometimes(Indirection, 50) {
		target, callees = g.indirectly(callee)
	}
	call := g.b.CallIndirect(callee.ValueType, target, args...)
	call.SetCallConv(callee.CallConv)
	call.SetAttrs(passingAttributes(callee))
	if !g.fn.escaped && g.Percent(35) {
		call.Flags = ir.Tail
	}
	g.complete(call, callees)
	if call.Type.IsPtr() {
		g.fn.fact(call).pointee = callee.fact(callee.Params[slices.IndexFunc(callee.Params, ofType(ir.Ptr))]).pointee
	}
}

// passingAttributes are those of a function that its calls must repeat.
func passingAttributes(fn *function) ir.AttrList {
	attrs := ir.AttrList{Ret: fn.Attrs.Ret}
	for i, param := range fn.Attrs.Params {
		if param.Has(ir.ByVal) || param.Has(ir.SRet) || param.Has(ir.SignExt) || param.Has(ir.ZeroExt) {
			attrs = attrs.WithParam(i, param.Without(ir.Range, ir.NoUndef))
		}
	}
	return attrs
}

func (g *generator) arguments(callee *function) []*ir.Value {
	args := make([]*ir.Value, len(callee.Params))
	for i, p := range callee.Params {
		switch own := callee.copies[i]; {
		case own != nil:
			o := g.newLocal(own.typ, max(own.align, naturalAlign(own.typ)))
			g.initialise(o)
			args[i] = o.ref
		case callee.Attrs.Param(i).Has(ir.SRet):
			t := callee.fact(p).pointee
			args[i] = g.newVariable(t, false).ref
		case p.Type.IsPtr():
			args[i] = g.pointerArgument(callee.fact(p))
		case p == steering(callee):
			args[i] = g.firmly(func() *ir.Value { return g.convert(g.soundInteger(), p.Type) })
		case g.Percent(20):
			args[i] = g.Constant(p.Type)
		default:
			args[i] = g.value(p.Type)
		}
	}
	if callee.ValueType.Variadic {
		args = append(args, g.unnamedArguments(callee.unnamed)...)
	}
	return args
}

// steering is the parameter that is sound at every call, so that a helper can branch on it.
func steering(fn *function) *ir.Value {
	return fn.Params[slices.IndexFunc(fn.Params, func(p *ir.Value) bool { return p.Type.IsInt() })]
}

func (g *generator) pointerArgument(param *fact) *ir.Value {
	g.fn.escaped = true
	ptr, t := g.place(true)
	if param.pointee == nil {
		param.pointee = t
	} else if !g.canAccess(ptr, param.pointee, true) {
		return g.newVariable(ir.Array(2, param.pointee), false).ref
	}
	return ptr
}

// indirectly gives a pointer that the compiler cannot see through, and the functions that it may stand for.
func (g *generator) indirectly(callee *function) (*ir.Value, []*function) {
	if len(callee.Blocks) == 0 && !g.repeats() && g.Flip() {
		other := g.declareHelper(callee.ValueType, callee.Attrs)
		other.CallConv, other.unnamed = callee.CallConv, callee.unnamed
		for i, p := range callee.Params {
			other.fact(other.Params[i]).pointee = callee.fact(p).pointee
		}
		return g.choose(g.condition(), callee.Ref, other.Ref), []*function{callee, other}
	}
	slot := g.defineVariable(callee.Ref, false)
	slot.private, slot.align, slot.ref.Global().Linkage = true, 8, ir.Internal
	return g.commit(g.b.Load(ir.Ptr, slot.ref, 8).With(ir.Volatile)), []*function{callee}
}

// complete executes a call, and writes the body of each callee that has none.
func (g *generator) complete(call *ir.Value, callees []*function) {
	g.commit(call)
	for _, callee := range callees {
		if len(callee.Blocks) > 0 {
			continue
		}
		callers := g.where(call.Args[0], func(p interp.Value) bool { return g.objectAt(p).code == callee })
		g.writeBody(callee, call, callers)
		g.active &= g.alive
		for t := range (callers & g.alive).all {
			g.fn.set(call, t, callee.results[t])
		}
	}
}

func (g *generator) writeBody(fn *function, call *ir.Value, callers threads) {
	caller := g.cursor
	g.begin(fn, callers)
	g.depth++
	for i, p := range fn.Params {
		if arg := call.Args[1+i]; !arg.IsConst() {
			fn.fact(p).shaky = caller.fn.fact(arg).shaky || p != steering(fn) && fn.reentered && !p.Type.IsPtr()
		}
		if fn.copies[i] == nil && g.has(Attributes) && call.Callee() != nil && !fn.recursive {
			fn.Attrs = fn.Attrs.WithParam(i, slices.Concat(fn.Attrs.Param(i), g.trueAttributes(p)))
		}
	}
	for i, own := range fn.copies {
		if own != nil {
			g.useCopy(fn.Params[i], own)
		}
	}
	g.statements(g.Between(1, 5))
	if sret := fn.Attrs.Param(0).Get(ir.SRet); sret != nil {
		g.writeTo(fn.Params[0], g.value(sret.Type))
	}
	switch mayJump := g.canNest() && !fn.escaped && !fn.ValueType.Variadic && !fn.Result().IsPtr(); {
	case fn.recursive:
		g.recurse()
	case mayJump && g.canForward() && g.sometimes(Conventions, 50):
		g.forward()
	case mayJump && (fn.CallConv == "tailcc" || g.Percent(20)):
		g.tailCall()
	default:
		g.ret()
	}
	g.cursor = caller
	if fn.reentered {
		g.helpers = append(g.helpers, fn)
	}
}

// useCopy reads a byval argument, and shows its address: a mistake that caller and callee share cancels out.
func (g *generator) useCopy(p *ir.Value, own *object) {
	if g.Percent(65) {
		g.show(p)
	}
	member, t := g.member(p, own.typ)
	if g.Percent(25) {
		g.writeTo(member, g.value(t))
	} else {
		g.readFrom(member, t)
	}
}
