// Package mutate makes small random changes to functions that someone else wrote. A test of a transform
// sits just inside or outside its conditions, so the programs next to it are where the mistakes are.
//
// The result is always valid IR. It may have undefined behaviour on any input; the oracle skips those.
package mutate

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/fuzz/gen"
	"misfold/fuzz/gen/dice"
)

// Function changes a definition in place, a few times over, and reports whether it found anything to change.
// It may add globals and declarations to the module, and may change the signature of a function that the
// module does not mention. Donors are functions of any module from which it may copy; they are only read.
func Function(source gen.Source, f *ir.Func, donors []*ir.Func) bool {
	m := &mutator{Dice: dice.Dice{Source: source}, f: f, donors: donors, dom: ir.NewDomTree(f)}
	weights := make([]int, len(mutations))
	for i, mutation := range mutations {
		weights[i] = mutation.weight
	}
	wanted, done := 1+m.Weighted(5, 4, 2, 1), 0
	for tries := 0; done < wanted && tries < 60; tries++ {
		instrs := slices.DeleteFunc(slices.Collect(f.All()), func(v *ir.Value) bool { return !m.dom.Reachable(v.Block) })
		if mutations[m.Weighted(weights...)].apply(m, dice.Pick(m.Dice, instrs...)) {
			done++
		}
	}
	return done > 0
}

type mutator struct {
	dice.Dice
	f      *ir.Func
	donors []*ir.Func
	dom    *ir.DomTree // no mutation adds or removes an edge
}

// Each mutation is given an instruction, and reports whether it could do anything with it.
var mutations = []struct {
	weight int
	apply  func(*mutator, *ir.Value) bool
}{
	{16, (*mutator).changeFlags},
	{12, (*mutator).changePredicate},
	{8, (*mutator).changeOperation},
	{20, (*mutator).changeConstant},
	{6, (*mutator).swapOperands},
	{8, (*mutator).changeOperand},
	{6, (*mutator).changeMask},
	{4, (*mutator).changeAlignment},
	{4, (*mutator).claim},
	{4, (*mutator).addUse},
	{4, (*mutator).addTwin},
	{5, (*mutator).interpose},
	{5, (*mutator).splice},
	{3, (*mutator).hoist},
	{3, (*mutator).changeWidth},
	{2, (*mutator).changeLanes},
}

// isNumeric reports whether t is an integer, a common float, or a fixed vector of them, and of a modest size.
func isNumeric(t *ir.Type) bool {
	lane := t.Scalar()
	return !t.Scalable && t.Lanes() <= 64 && (lane.IsInt() && lane.Bits <= 256 || lane == ir.Half || lane == ir.Float || lane == ir.Double)
}

// isComputation reports whether v makes numbers from numbers, and can stand anywhere.
func isComputation(v *ir.Value) bool {
	args := v.Args
	if v.Op == ir.OpCall && v.Intrinsic().IsLanewise() && len(v.Bundles()) == 0 && !v.Flags.Has(ir.MustTail) {
		args = v.CallArgs()
	} else if !v.Op.IsPure() || v.Op == ir.OpPhi {
		return false
	}
	return isNumeric(v.Type) && !slices.ContainsFunc(args, func(arg *ir.Value) bool { return !isNumeric(arg.Type) })
}

// isFree reports whether operand i of v may be any value of its type.
func isFree(v *ir.Value, i int) bool {
	switch t := v.Args[i].Type; {
	case !isNumeric(t) && t != ir.Ptr, v.Op.IsPad(), v.Op == ir.OpIndirectBr:
		return false
	case v.Op == ir.OpRet:
		return !followsMustTail(v)
	case v.Op == ir.OpSwitch:
		return i == 0
	case v.Op == ir.OpGEP:
		return i < 2 || !v.Args[i].IsConst() || v.Elem.Kind == ir.ArrayKind && i == 2
	case v.Op.IsCall():
		return v.Op == ir.OpCall && i > 0 && i <= len(v.CallArgs()) && isFreeArgument(v, i-1)
	}
	return !isSpecialPointer(v.Args[i])
}

func isFreeArgument(call *ir.Value, i int) bool {
	arg, callee := call.CallArgs()[i], call.Callee()
	switch id := call.Intrinsic(); {
	case callee == nil || isSpecialPointer(arg) || call.Flags.Has(ir.MustTail) || call.ParamAttr(i, ir.ImmArg) != nil:
		return false
	case takesPoisonFlag(id) || id == ir.IsFPClass:
		return i == 0
	case id.IsLanewise() || id == ir.Assume || ir.SAddOverflow <= id && id <= ir.USubOverflow:
		return true
	case id == ir.MemCpy || id == ir.MemMove || id == ir.MemSet:
		return i < 3
	}
	return !arg.Type.IsPtr() && !strings.HasPrefix(callee.Name, "llvm.")
}

// takesPoisonFlag reports whether an intrinsic's second argument is a constant that makes one input poison.
func takesPoisonFlag(id ir.Intrinsic) bool { return id == ir.Abs || id == ir.Ctlz || id == ir.Cttz }

// isSpecialPointer reports whether only certain instructions may use v.
func isSpecialPointer(v *ir.Value) bool {
	return v.Flags.Has(ir.SwiftError|ir.InAlloca) || v.Op == ir.OpParam && len(v.Users) > 0 && v.Users[0].Block.Func.Attrs.Param(int(v.Bits)).Has("swifterror")
}

func followsMustTail(v *ir.Value) bool {
	for v = v.Prev; v != nil && v.Op == ir.OpBitCast; {
		v = v.Prev
	}
	return v != nil && v.Flags.Has(ir.MustTail)
}

// use is one operand of an instruction.
type use struct {
	user  *ir.Value
	index int
}

func (u use) value() *ir.Value { return u.user.Args[u.index] }

// point is the instruction before which the operand must be available.
func (u use) point() *ir.Value {
	if u.user.Op == ir.OpPhi {
		return u.user.Blocks[u.index].Last
	}
	return u.user
}

// set changes the operand, and with it the others that a phi has for the same block.
func (u use) set(v *ir.Value) {
	for i := range u.user.Args {
		if i == u.index || u.user.Op == ir.OpPhi && u.user.Blocks[i] == u.user.Blocks[u.index] {
			u.user.SetArg(i, v)
		}
	}
}

// freeUse picks a free operand of v that suits, and before which code can be put.
func (m *mutator) freeUse(v *ir.Value, suits func(*ir.Value) bool) (use, bool) {
	var uses []use
	for i, arg := range v.Args {
		u := use{v, i}
		if isFree(v, i) && suits(arg) && m.dom.Reachable(u.point().Block) && !u.point().Op.IsPad() && u.point() != arg {
			uses = append(uses, u)
		}
	}
	if len(uses) == 0 {
		return use{}, false
	}
	return dice.Pick(m.Dice, uses...), true
}

// available picks a value that suits and can be used just before an instruction, or gives nil.
func (m *mutator) available(at *ir.Value, suits func(*ir.Value) bool) *ir.Value {
	var values []*ir.Value
	for _, v := range slices.AppendSeq(slices.Clone(m.f.Params), m.f.All()) {
		special := isSpecialPointer(v) || v.Op == ir.OpParam && m.f.Attrs.Param(int(v.Bits)).Has("swifterror")
		if suits(v) && !special && (v.Op == ir.OpParam || m.dom.Available(v, at)) {
			values = append(values, v)
		}
	}
	if len(values) == 0 {
		return nil
	}
	return dice.Pick(m.Dice, values...)
}

// valueOf gives a number of a type that can be used just before an instruction, converting one if need be.
func (m *mutator) valueOf(t *ir.Type, at *ir.Value) *ir.Value {
	v := m.available(at, func(v *ir.Value) bool { return v.Type == t })
	if v == nil {
		v = m.available(at, hasNumericType)
	}
	if v == nil || m.Percent(15) {
		return m.Constant(t)
	}
	return m.convert(ir.Before(at), v, t)
}

func hasNumericType(v *ir.Value) bool { return isNumeric(v.Type) }

// convert brings a number to another numeric type.
func (m *mutator) convert(b ir.Builder, v *ir.Value, to *ir.Type) *ir.Value {
	first := ir.Zero(ir.I32)
	switch from := v.Type; {
	case from.IsVector() && !to.IsVector():
		v = b.ExtractElement(v, ir.ConstInt(ir.I32, int64(m.Below(from.Len))))
	case !from.IsVector() && to.IsVector():
		empty := ir.Poison(to.WithScalar(from))
		v = b.Shuffle(b.InsertElement(empty, v, first), empty, make([]int, to.Len))
	case from.Lanes() != to.Lanes():
		mask := make([]int, to.Len)
		for i := range mask {
			mask[i] = i % from.Len
		}
		v = b.Shuffle(v, ir.Poison(from), mask)
	}
	if v.Type == to {
		return v
	}
	return b.Cast(m.castOp(v.Type.Scalar(), to.Scalar()), v, to)
}

// castOp converts between two different scalars.
func (m *mutator) castOp(from, to *ir.Type) ir.Op {
	switch {
	case from.IsInt() && to.IsFloat():
		return m.NearOp(ir.OpSIToFP)
	case from.IsFloat() && to.IsInt():
		return m.NearOp(ir.OpFPToSI)
	case from.IsFloat() && from.Bits > to.Bits:
		return ir.OpFPTrunc
	case from.IsFloat():
		return ir.OpFPExt
	case from.Bits > to.Bits:
		return ir.OpTrunc
	}
	return m.NearOp(ir.OpZExt)
}
