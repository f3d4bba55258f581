package legalize

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

func (e *expander) visitCall(v *ir.Value) {
	callee := v.Args[0].Global()
	switch id := v.Intrinsic(); {
	case callee == nil || !strings.HasPrefix(callee.Name, "llvm."):
		e.call(v)
	case id == ir.NotIntrinsic:
		e.define(v, e.namedIntrinsic(v, strings.TrimPrefix(callee.Name, "llvm.")))
	case e.staysAsItIs(id):
		for i, arg := range v.Args {
			v.Args[i] = e.scalar(arg)
		}
	default:
		e.checkType(v.Type)
		e.define(v, e.knownIntrinsic(v, id, v.CallArgs()))
	}
}

func (e *expander) staysAsItIs(id ir.Intrinsic) bool {
	switch id {
	case ir.VAStart, ir.VACopy, ir.StackSave, ir.StackRestore, ir.Trap:
		return true
	case ir.AArch64Hint:
		return e.selects(Operation{Op: ir.OpCall, Intrinsic: id, Type: ir.Void, From: ir.I32})
	}
	return false
}

func (e *expander) knownIntrinsic(v *ir.Value, id ir.Intrinsic, args []*ir.Value) *group {
	t := v.Type
	switch id {
	case ir.Assume, ir.SideEffect, ir.DoNothing, ir.NoAliasScopeDecl, ir.LifetimeStart, ir.LifetimeEnd,
		ir.Prefetch, ir.VAEnd, ir.AArch64Hint:
		return nil
	case ir.DebugTrap, ir.UBSanTrap:
		ir.Before(v).Intrinsic(ir.Trap, ir.Void)
		return nil
	case ir.MemCpy, ir.MemCpyInline, ir.MemMove, ir.MemSet, ir.MemSetInline:
		e.memoryIntrinsic(v)
		return nil
	case ir.Expect, ir.ExpectWithProbability, ir.ThreadLocalAddress:
		return e.group(args[0])
	case ir.IsConstant:
		return e.ofScalars(t, ir.Bool(args[0].IsConst() && !args[0].IsSymbolic()))
	case ir.ObjectSize: // unknown: 0 as a lower bound, -1 as an upper one
		return e.ofScalars(t, e.sext(e.not(e.scalar(args[1])), t))
	case ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow, ir.SMulOverflow, ir.UMulOverflow:
		x, y := e.scalarsOf(args[0]), e.scalarsOf(args[1])
		scalars := e.list(2 * len(x))
		for i := range x {
			scalars[i], scalars[len(x)+i] = e.withOverflow(id, x[i], y[i])
		}
		return e.ofScalars(t, scalars...)
	case ir.MaskedLoad, ir.MaskedStore, ir.MaskedGather, ir.MaskedScatter, ir.MaskedExpandLoad, ir.MaskedCompressStore:
		if g := e.maskedAccess(v); !t.IsVoid() {
			return g
		}
		return nil
	case ir.VectorReverse, ir.VectorExtract, ir.VectorInsert, ir.ActiveLaneMask:
		return e.vectorIntrinsic(id, t, args)
	}
	switch {
	case ir.ReduceAdd <= id && id <= ir.ReduceFMul:
		return e.ofScalars(t, e.reduce(id, args))
	case !id.IsLanewise() && id != ir.PowI:
		e.refuse("the intrinsic " + id.String())
	case t.IsVector():
		return e.lanewise(v, args)
	}
	return e.ofScalars(t, e.intrinsic(id, t, e.each(args, e.scalar)...))
}

func (e *expander) vectorIntrinsic(id ir.Intrinsic, t *ir.Type, args []*ir.Value) *group {
	x, start := e.group(args[0]), int(args[len(args)-1].Bits)
	switch id {
	case ir.VectorReverse:
		return e.shuffle(t, x, x, sequence(t.Len, func(i int) int { return t.Len - 1 - i }))
	case ir.VectorExtract:
		return e.shuffle(t, x, x, sequence(t.Len, func(i int) int { return (start + i) % x.t.Len }))
	case ir.VectorInsert:
		lanes := e.listOf(e.lanes(x)...)
		copy(lanes[min(start, t.Len):], e.scalarsOf(args[1]))
		return e.ofScalars(t, lanes...)
	}
	wide := ir.Int(max(x.t.Bits, 32))
	active := e.zext(e.intrinsic(ir.USubSat, x.t, e.scalar(args[1]), x.scalars[0]), wide)
	return e.ofScalars(t, e.generate(t.Len, func(i int) *ir.Value { return e.cmp(ir.UGT, active, number(wide, i)) })...)
}

// intrinsic does a lanewise intrinsic on scalars.
func (e *expander) intrinsic(id ir.Intrinsic, t *ir.Type, args ...*ir.Value) *ir.Value {
	switch x := args[0]; {
	case e.hasIntrinsic(id, t, args...):
		return e.native(id, t, withDefinedCorners(id, args)...)
	case x.Type.IsFloat():
		return e.floatIntrinsic(id, t, args)
	case id == ir.PtrMask:
		return e.reinterpret(e.and(e.bitsOf(x), e.zext(args[1], e.word)), t)
	}
	return e.integerIntrinsic(id, t, args)
}

func (e *expander) hasIntrinsic(id ir.Intrinsic, t *ir.Type, args ...*ir.Value) bool {
	computable := func(t *ir.Type) bool { return e.isLegalInt(t) || t == ir.Float || t == ir.Double }
	if !computable(t) || !computable(args[0].Type) || id == ir.PowI || id == ir.LdExp {
		return false
	}
	question := Operation{Op: ir.OpCall, Intrinsic: id, Type: t, From: args[0].Type}
	question.Uniform, question.Rotate = args[len(args)-1].IsConst(), len(args) > 1 && args[0] == args[1]
	return e.selects(question)
}

// withDefinedCorners is the arguments of an intrinsic, with the flag that makes zero or the least integer poison off.
func withDefinedCorners(id ir.Intrinsic, args []*ir.Value) []*ir.Value {
	if id == ir.Ctlz || id == ir.Cttz || id == ir.Abs {
		return []*ir.Value{args[0], ir.Bool(false)}
	}
	return args
}

// Intrinsics, by the start of their names, that compile to nothing, and to their first argument.
var (
	ignoredIntrinsics = []string{
		"dbg.", "invariant.start", "invariant.end", "var.annotation", "pseudoprobe", "fake.use", "codeview.annotation",
	}
	identityIntrinsics = []string{
		"ssa.copy", "launder.invariant.group", "strip.invariant.group", "annotation", "ptr.annotation", "arithmetic.fence",
	}
)

// namedIntrinsic does the intrinsics that package ir knows by name alone. The verifier has not checked their types.
func (e *expander) namedIntrinsic(v *ir.Value, name string) *group {
	named := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	e.checkType(v.Type)
	args := v.CallArgs()
	switch {
	case slices.ContainsFunc(ignoredIntrinsics, named) && v.Type.IsVoid():
		return nil
	case slices.ContainsFunc(ignoredIntrinsics, named):
		return e.group(ir.Zero(v.Type))
	case slices.ContainsFunc(identityIntrinsics, named) && len(args) > 0 && args[0].Type == v.Type:
		return e.group(args[0])
	case named("stepvector.") && v.Type.IsVector():
		return e.ofScalars(v.Type, e.generate(v.Type.Len, func(i int) *ir.Value { return number(v.Type.Elem, i) })...)
	case named("vector.interleave2.") && len(args) == 2 && args[0].Type == args[1].Type && isTwice(v.Type, args[0].Type):
		return e.shuffle(v.Type, e.group(args[0]), e.group(args[1]), sequence(v.Type.Len, func(i int) int { return i/2 + i%2*v.Type.Len/2 }))
	case named("vector.deinterleave2.") && len(args) == 1 && countScalars(v.Type) == args[0].Type.Len:
		lanes := e.scalarsOf(args[0])
		return e.ofScalars(v.Type, e.generate(len(lanes), func(i int) *ir.Value { return lanes[2*i%len(lanes)+2*i/len(lanes)] })...)
	case (name == "ppc.altivec.lvx" || name == "ppc.altivec.lvxl") && len(args) == 1 && v.Type.IsVector() && args[0].Type.IsPtr():
		return e.loadGroup(v.Type, e.quadword(args[0]))
	case (name == "ppc.altivec.stvx" || name == "ppc.altivec.stvxl") && len(args) == 2 && v.Type.IsVoid() && args[1].Type.IsPtr():
		e.storeGroup(e.group(args[0]), e.quadword(args[1]))
		return nil
	case named("x86."):
		if g := e.x86Intrinsic(strings.TrimPrefix(name, "x86."), v.Type, args); g != nil {
			return g
		}
	}
	e.refuse("the intrinsic llvm." + name)
	return nil
}

// isTwice reports whether one vector type holds just two of another.
func isTwice(whole, half *ir.Type) bool {
	return half.IsVector() && whole == ir.Vector(2*half.Len, half.Elem)
}

// quadword is the aligned 16 bytes that an address lies in.
func (e *expander) quadword(address *ir.Value) place {
	return place{base: e.intrinsic(ir.PtrMask, address.Type, e.scalar(address), number(e.word, -registerBytes)), align: registerBytes}
}
