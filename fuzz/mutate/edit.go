package mutate

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// Mutations that change one instruction and add none.

func (m *mutator) changeFlags(v *ir.Value) bool {
	allowed := dice.AllowedFlags(v)
	if m.Percent(90) { // the other flags leave nothing of the result to check
		allowed &= v.Flags | ir.PoisonFlags | ir.NSZ
	}
	toggled := m.SomeFlags(allowed)
	v.Flags ^= toggled
	return toggled != 0
}

func (m *mutator) changePredicate(v *ir.Value) bool {
	if v.Op != ir.OpICmp && v.Op != ir.OpFCmp {
		return false
	}
	old := v.Pred
	if v.Pred = m.NearPred(old); m.Percent(25) {
		v.Pred = m.Pred(v.Args[0].Type)
	}
	return v.Pred != old
}

func (m *mutator) changeOperation(v *ir.Value) bool {
	if old := v.Intrinsic(); v.Op == ir.OpCall {
		id := m.NearIntrinsic(old)
		if id != old {
			v.SetArg(0, m.f.Module.Declare(id, v.Elem).Ref)
			v.SetAttrs(ir.AttrList{})
		}
		return id != old
	}
	old := v.Op
	if v.Op = m.NearOp(old); v.Op != old {
		v.Flags &= v.Op.AllowedFlags()
	}
	return v.Op != old
}

func (m *mutator) changeConstant(v *ir.Value) bool {
	if takesPoisonFlag(v.Intrinsic()) && m.Flip() {
		v.SetArg(2, ir.Bool(v.Args[2].IsZero()))
		return true
	}
	u, ok := m.freeUse(v, func(arg *ir.Value) bool { return arg.IsConst() && isNumeric(arg.Type) })
	if !ok {
		return false
	}
	old := u.value()
	c := m.NearConstant(old)
	switch m.Weighted(10, 4, 3, 2) {
	case 1:
		if c = m.Constant(old.Type); v.Op.IsShift() && u.index == 1 {
			c = m.ShiftAmount(old.Type)
		}
	case 2:
		if old.Type.IsVector() && old.Element(0) != nil {
			c = m.WithLane(old, m.hole(old.Type.Elem))
		} else if m.Percent(30) {
			c = m.hole(old.Type)
		}
	case 3: // keep the relation between equal constants
		for other := range m.f.All() {
			for i, arg := range other.Args {
				if ir.Same(arg, old) && isFree(other, i) {
					other.SetArg(i, c)
				}
			}
		}
	}
	u.set(c)
	return !ir.Same(c, old)
}

func (m *mutator) hole(t *ir.Type) *ir.Value {
	return dice.Pick(m.Dice, ir.Poison, ir.Poison, ir.Undef)(t)
}

func (m *mutator) swapOperands(v *ir.Value) bool {
	last := len(v.Args) - 1
	switch {
	case v.Op == ir.OpBr && last == 0:
		then, otherwise := v.Blocks[0], v.Blocks[1]
		v.SetBlock(0, otherwise)
		v.SetBlock(1, then)
		return true
	case last < 1 || v.Op == ir.OpPhi || v.Op == ir.OpStore || v.Args[last].Type != v.Args[last-1].Type || !isFree(v, last) || !isFree(v, last-1):
		return false
	}
	v.SwapArgs(last-1, last)
	if (v.Op == ir.OpICmp || v.Op == ir.OpFCmp) && m.Flip() {
		v.Pred = v.Pred.Swapped()
	}
	return true
}

// changeOperand puts another value, a new parameter or a constant in place of an operand.
func (m *mutator) changeOperand(v *ir.Value) bool {
	u, ok := m.freeUse(v, func(*ir.Value) bool { return true })
	if !ok {
		return false
	}
	t := u.value().Type
	other := m.available(u.point(), func(other *ir.Value) bool { return other.Type == t && other != u.value() })
	switch {
	case t.IsPtr():
	case m.Percent(15):
		other = m.Constant(t)
	case (other == nil || m.Percent(20)) && m.ownsSignature():
		other = m.f.NewValue(ir.OpParam, t)
		m.f.SetParams(append(m.f.Params, other))
	}
	if other != nil {
		u.set(other)
	}
	return other != nil
}

// ownsSignature reports whether the function's type may change without harm to anything else.
func (m *mutator) ownsSignature() bool {
	free := m.f.CallConv == "" && !m.f.Attrs.Func.Has("allocsize")
	for g := range m.f.Module.All() {
		g.References(func(mentioned *ir.Global) { free = free && mentioned != m.f.Global })
	}
	for v := range m.f.All() {
		free = free && !v.Flags.Has(ir.MustTail)
	}
	return free
}

func (m *mutator) changeMask(v *ir.Value) bool {
	if v.Op != ir.OpShuffleVector || v.Type.Scalable {
		return false
	}
	n, mask := v.Args[0].Type.Len, slices.Clone(v.Indices())
	if mask[m.Below(len(mask))] = dice.Pick(m.Dice, -1, m.Below(n), m.Below(2*n)); m.Percent(25) {
		mask = m.Mask(len(mask), n)
	}
	v.SetIndices(mask)
	return true
}

func (m *mutator) changeAlignment(v *ir.Value) bool {
	if !v.IsSimpleAccess() && v.Op != ir.OpAlloca {
		return false
	}
	v.SetAlign(1 << m.Below(6))
	return true
}

// claim adds a range or noundef to a load or a call, or noundef to a parameter.
func (m *mutator) claim(v *ir.Value) bool {
	if v.Op != ir.OpLoad && !v.Intrinsic().IsLanewise() || !v.Type.IsInt() || !isNumeric(v.Type) {
		return m.Percent(25) && m.claimParameter()
	}
	low, high := m.Constant(v.Type), m.Constant(v.Type)
	switch {
	case ir.Same(low, high):
		return false
	case v.Op != ir.OpLoad:
		attrs := v.Attrs()
		attrs.Ret = attrs.Ret.With(ir.Attr{Name: ir.Range, Bounds: []*ir.Value{low, high}})
		v.SetAttrs(attrs)
	case m.Percent(25):
		v.SetMeta("noundef", ir.TupleOf())
	default:
		v.SetMeta("range", ir.TupleOf(low, high))
	}
	return true
}

func (m *mutator) claimParameter() bool {
	if len(m.f.Params) == 0 {
		return false
	}
	i := m.Below(len(m.f.Params))
	attrs := m.f.Attrs.Param(i)
	if attrs.Has(ir.NoUndef) {
		attrs = attrs.Without(ir.NoUndef)
	} else if isNumeric(m.f.Params[i].Type) {
		attrs = attrs.With(ir.Attr{Name: ir.NoUndef})
	} else {
		return false
	}
	m.f.Attrs = m.f.Attrs.WithParam(i, attrs)
	return true
}

// hoist moves a computation or a plain access up, past its neighbour or into the block that dominates its own.
func (m *mutator) hoist(v *ir.Value) bool {
	at := v.Prev
	if parent := m.dom.Parent(v.Block); parent != nil && (at == nil || m.Flip()) {
		at = parent.Last
	}
	if !isComputation(v) && !v.IsSimpleAccess() && v.Intrinsic() != ir.Assume || followsMustTail(v) ||
		at == nil || at.Op == ir.OpPhi || at.Op.IsPad() || len(v.Bundles()) > 0 ||
		slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.IsInstr() && !m.dom.Available(arg, at) }) {
		return false
	}
	v.MoveBefore(at)
	return true
}
