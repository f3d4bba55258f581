package verify

import (
	"strings"

	"misfold/compiler/ir"
)

// A slot says what one type of a signature may be. It may look at the others, whose number has been checked.
type slot func(t, signature *ir.Type) bool

// form is the signature of an intrinsic, and which of its arguments must be numbers written in place.
type form struct {
	result    slot
	params    []slot
	immediate uint // a bit for each parameter
}

func returns(result slot, params ...slot) form { return form{result: result, params: params} }

func (f form) immediateFrom(first int) form {
	f.immediate = ^uint(0) << first
	return f
}

func kind(holds func(*ir.Type) bool) slot { return func(t, _ *ir.Type) bool { return holds(t) } }

func exactly(want *ir.Type) slot { return func(t, _ *ir.Type) bool { return t == want } }

// place is a parameter's number, or theResult.
type place int

const theResult place = -1

func (p place) of(signature *ir.Type) *ir.Type {
	if p == theResult {
		return signature.Elem
	}
	return signature.Fields[p]
}

func like(p place) slot { return func(t, s *ir.Type) bool { return t == p.of(s) } }

func laneOf(p place) slot { return func(t, s *ir.Type) bool { return t == p.of(s).Elem } }

func maskFor(p place) slot { return func(t, s *ir.Type) bool { return isMaskFor(t, p.of(s)) } }

func shapedLike(p place, holds func(*ir.Type) bool) slot {
	return func(t, s *ir.Type) bool { return holds(t) && sameLanes(t, p.of(s)) }
}

func vectorOf(holds func(*ir.Type) bool) slot {
	return func(t, _ *ir.Type) bool { return t.IsVector() && holds(t) }
}

func withOverflow(t, s *ir.Type) bool {
	return t.Kind == ir.StructKind && len(t.Fields) == 2 && t.Fields[0] == s.Fields[0] && isMaskFor(t.Fields[1], s.Fields[0])
}

func partOf(p place) slot {
	return func(t, s *ir.Type) bool { return t.IsVector() && t.Elem == p.of(s).Elem }
}

var forms = func() (table [ir.NumIntrinsics]form) {
	var (
		void, i1, i8, i32, i64 = exactly(ir.Void), exactly(ir.I1), exactly(ir.I8), exactly(ir.I32), exactly(ir.I64)
		anyInt, anyFloat, same = kind(ints), kind(floats), like(theResult)
		oneInt, ptr, vector    = kind((*ir.Type).IsInt), kind((*ir.Type).IsPtr), kind((*ir.Type).IsVector)
		anything               = kind(func(t *ir.Type) bool { return !t.IsVoid() })
	)
	add := func(f form, ids ...ir.Intrinsic) {
		for _, id := range ids {
			table[id] = f
		}
	}
	add(returns(anyInt, same), ir.BitReverse, ir.CtPop)
	add(returns(kind(func(t *ir.Type) bool { return ints(t) && t.Scalar().Bits%16 == 0 }), same), ir.BSwap)
	add(returns(anyInt, same, i1).immediateFrom(1), ir.Abs, ir.Ctlz, ir.Cttz)
	add(returns(anyInt, same, same), ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat,
		ir.SShlSat, ir.UShlSat, ir.Expect, ir.SMulHigh, ir.UMulHigh)
	add(returns(anyInt, same, same, same), ir.FShl, ir.FShr)
	add(returns(anyInt, same, same, exactly(ir.Double)).immediateFrom(2), ir.ExpectWithProbability)
	add(returns(shapedLike(0, func(t *ir.Type) bool { return ints(t) && t.Scalar().Bits > 1 }), anyInt, like(0)), ir.SCmp, ir.UCmp)
	add(returns(withOverflow, anyInt, like(0)),
		ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow, ir.SMulOverflow, ir.UMulOverflow)

	add(returns(anyFloat, same), ir.FAbs, ir.Sqrt, ir.Floor, ir.Ceil, ir.FTrunc, ir.Rint, ir.NearbyInt, ir.Round, ir.RoundEven,
		ir.Canonicalize, ir.Sin, ir.Cos, ir.Tan, ir.Exp, ir.Exp2, ir.Exp10, ir.Log, ir.Log2, ir.Log10)
	add(returns(anyFloat, same, same), ir.CopySign, ir.Pow, ir.MinNum, ir.MaxNum, ir.Minimum, ir.Maximum, ir.MinimumNum, ir.MaximumNum)
	add(returns(anyFloat, same, same, same), ir.FMA, ir.FMulAdd)
	add(returns(shapedLike(0, ints), anyFloat), ir.FPToSISat, ir.FPToUISat, ir.LRound, ir.LLRound, ir.LRint, ir.LLRint)
	add(returns(anyFloat, same, anyInt), ir.LdExp, ir.PowI)
	add(returns(maskFor(0), anyFloat, i32).immediateFrom(1), ir.IsFPClass)

	add(returns(laneOf(0), vectorOf(ints)), ir.ReduceAdd, ir.ReduceMul, ir.ReduceAnd, ir.ReduceOr, ir.ReduceXor,
		ir.ReduceSMin, ir.ReduceSMax, ir.ReduceUMin, ir.ReduceUMax)
	add(returns(laneOf(0), vectorOf(floats)), ir.ReduceFMin, ir.ReduceFMax, ir.ReduceFMinimum, ir.ReduceFMaximum)
	add(returns(laneOf(1), same, vectorOf(floats)), ir.ReduceFAdd, ir.ReduceFMul)
	add(returns(vector, same), ir.VectorReverse)
	add(returns(partOf(0), vector, i64).immediateFrom(1), ir.VectorExtract)
	add(returns(vector, same, partOf(0), i64).immediateFrom(2), ir.VectorInsert)
	add(returns(vectorOf(func(t *ir.Type) bool { return t.Elem == ir.I1 }), anyInt, like(0)), ir.ActiveLaneMask)

	add(returns(vector, ptr, maskFor(theResult), same), ir.MaskedLoad, ir.MaskedExpandLoad)
	add(returns(void, vector, ptr, maskFor(0)), ir.MaskedStore, ir.MaskedCompressStore)
	add(returns(vector, shapedLike(theResult, ptrs), maskFor(theResult), same), ir.MaskedGather)
	add(returns(void, vector, shapedLike(0, ptrs), maskFor(0)), ir.MaskedScatter)
	add(returns(void, ptr, ptr, oneInt, i1).immediateFrom(3), ir.MemCpy, ir.MemCpyInline, ir.MemMove)
	add(returns(void, ptr, i8, oneInt, i1).immediateFrom(3), ir.MemSet, ir.MemSetInline)
	add(returns(void, ptr), ir.LifetimeStart, ir.LifetimeEnd, ir.VAStart, ir.VAEnd, ir.StackRestore)
	add(returns(void, ptr, like(0)), ir.VACopy)
	add(returns(void, ptr, i32, i32, i32).immediateFrom(1), ir.Prefetch)
	add(returns(ptr), ir.StackSave)
	add(returns(ptr, same), ir.ThreadLocalAddress)
	add(returns(kind(ptrs), same, shapedLike(0, ints)), ir.PtrMask)
	add(returns(oneInt, ptr, i1, i1, i1).immediateFrom(1), ir.ObjectSize)

	add(returns(i1, anything), ir.IsConstant)
	add(returns(void), ir.DoNothing, ir.SideEffect, ir.Trap, ir.DebugTrap)
	add(returns(void, i1), ir.Assume)
	add(returns(void, i8).immediateFrom(0), ir.UBSanTrap)
	add(returns(void, i32), ir.AArch64Hint)
	add(returns(void, exactly(ir.MetadataType)), ir.NoAliasScopeDecl)
	add(returns(kind(ptrs), exactly(ir.Token), i32, i32).immediateFrom(1), ir.GCRelocate)
	return table
}()

func (f *form) matches(signature *ir.Type) bool {
	if signature.Variadic || len(signature.Fields) != len(f.params) || !f.result(signature.Elem, signature) {
		return false
	}
	for i, fits := range f.params {
		if !fits(signature.Fields[i], signature) {
			return false
		}
	}
	return true
}

// IsSignatureOf reports whether an intrinsic of ir's table can have the given signature.
func IsSignatureOf(id ir.Intrinsic, signature *ir.Type) bool {
	return forms[id].result == nil || forms[id].matches(signature)
}

func (c *checker) intrinsicCall(v *ir.Value, callee *ir.Func) {
	id := callee.Intrinsic
	if v.Elem != callee.ValueType || !IsSignatureOf(id, v.Elem) {
		c.fail("@%s cannot have the signature %s", callee.Name, v.Elem)
	}
	immediates := forms[id].immediate
	if id == ir.NotIntrinsic {
		immediates = otherImmediates(callee.Name)
	}
	for i, arg := range v.CallArgs() {
		immediate := immediates>>i&1 != 0 || id == ir.NotIntrinsic && callee.Attrs.Param(i).Has(ir.ImmArg)
		if immediate && arg.Op != ir.OpInt && arg.Op != ir.OpFloat {
			c.fail("argument %d of @%s must be a number", i, callee.Name)
		}
	}
	if id != ir.NotIntrinsic {
		c.require(v.Op == ir.OpCall || id == ir.DoNothing, "%s cannot be the callee of %s", id, v.Op)
		c.intrinsicArgs(v, id, v.CallArgs())
	} else if name := callee.Name; isAny(name, "llvm.gcroot", "llvm.gcread", "llvm.gcwrite") ||
		strings.HasPrefix(name, "llvm.experimental.gc.statepoint") {
		c.require(c.f.GC != "", "@%s needs a function with a gc", name)
	}
}

// otherImmediates knows some intrinsics outside ir's table, whose declarations often leave out immarg.
func otherImmediates(name string) uint {
	switch {
	case name == "llvm.experimental.stackmap", strings.HasPrefix(name, "llvm.experimental.patchpoint"):
		return 0b11
	case strings.HasPrefix(name, "llvm.frameaddress"), strings.HasPrefix(name, "llvm.returnaddress"):
		return 0b1
	case strings.Contains(name, ".element.unordered.atomic"):
		return 0b1000
	}
	return 0
}

func (c *checker) intrinsicArgs(v *ir.Value, id ir.Intrinsic, args []*ir.Value) {
	switch id {
	case ir.LifetimeStart, ir.LifetimeEnd:
		c.require(args[0].Op == ir.OpAlloca || args[0].Op == ir.OpPoison, "%s needs an alloca or poison", id)
	case ir.VAStart:
		c.require(c.f.ValueType.Variadic, "%s needs a variadic function", id)
	case ir.ThreadLocalAddress:
		c.require(args[0].Op == ir.OpGlobal && args[0].Global().ThreadLocal != "", "%s needs a thread-local global", id)
	case ir.IsFPClass:
		c.require(args[1].Bits <= uint64(ir.AnyFPClass), "%s tests for a class that does not exist", id)
	case ir.Prefetch:
		c.require(args[1].Bits < 2 && args[2].Bits < 4 && args[3].Bits < 2, "an argument of %s is out of range", id)
	case ir.PtrMask:
		c.require(c.layoutIsUnknown() || args[1].Type.Scalar().Bits == c.m.Layout.IndexBits(v.Type.Scalar().AddrSpace),
			"the mask of %s must be as wide as an index", id)
	case ir.VectorExtract:
		c.subvector(id, args[0].Type, v.Type, args[1].Bits)
	case ir.VectorInsert:
		c.subvector(id, v.Type, args[1].Type, args[2].Bits)
	case ir.NoAliasScopeDecl:
		list := args[0].Metadata()
		c.require(list != nil && list.Form == ir.MDTuple && len(list.Ops) == 1, "%s needs a list of one scope", id)
	}
}

func (c *checker) subvector(id ir.Intrinsic, whole, part *ir.Type, index uint64) {
	c.require(index%uint64(part.Len) == 0, "the index of %s must be a multiple of the length of %s", id, part)
	c.require(whole.Scalable != part.Scalable || part.Len <= whole.Len && index <= uint64(whole.Len-part.Len),
		"%s reaches past the end of %s", id, whole)
}
