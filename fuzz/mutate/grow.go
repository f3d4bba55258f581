package mutate

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// Mutations that add instructions.

func isComputed(v *ir.Value) bool { return v.IsInstr() && isNumeric(v.Type) }

// addUse stores an operand to a new global, which defeats one-use conditions and shows its value.
func (m *mutator) addUse(v *ir.Value) bool {
	u, ok := m.freeUse(v, isComputed)
	if !ok {
		return false
	}
	t := u.value().Type
	out := m.f.Module.NewVariable("use", t, ir.Zero(t))
	ir.Before(u.point()).Store(u.value(), out.Ref, 1)
	m.f.Attrs.Func = m.f.Attrs.Func.Without(ir.Memory, ir.Speculatable)
	return true
}

// addTwin gives one user of a computation a copy of its own, with other flags.
func (m *mutator) addTwin(v *ir.Value) bool {
	u, ok := m.freeUse(v, isComputation)
	if !ok {
		return false
	}
	twin := m.f.Copy(u.value())
	twin.MoveBefore(u.point())
	m.changeFlags(twin)
	u.set(twin)
	return true
}

// interpose passes an operand through one more operation.
func (m *mutator) interpose(v *ir.Value) bool {
	u, ok := m.freeUse(v, hasNumericType)
	if !ok {
		return false
	}
	x, at := u.value(), u.point()
	b, t := ir.Before(at), x.Type
	op := m.NearOp(dice.Pick(m.Dice, ir.OpAdd, ir.OpAnd))
	if t.Scalar().IsFloat() {
		op = m.NearOp(ir.OpFAdd)
	}
	switch kind := m.Weighted(4, 2, 1, 2); {
	case kind == 1:
		cond := b.Cmp(m.Pred(t), m.valueOf(t, at), m.Constant(t))
		x = b.Select(cond, x, m.valueOf(t, at))
	case kind == 2:
		x = b.Freeze(x)
	case kind == 3 && t.Scalar().IsInt():
		x = b.Binary(m.NearOp(ir.OpShl), x, m.ShiftAmount(t))
	default:
		x = b.Binary(op, x, dice.Pick(m.Dice, m.Constant(t), m.valueOf(t, at)))
	}
	if m.Flip() {
		m.changeFlags(x)
	}
	u.set(x)
	return true
}

// splice puts an expression of a donor in place of an operand. The operand becomes one of its leaves.
func (m *mutator) splice(v *ir.Value) bool {
	u, ok := m.freeUse(v, hasNumericType)
	if !ok || len(m.donors) == 0 {
		return false
	}
	roots := slices.DeleteFunc(slices.Collect(dice.Pick(m.Dice, m.donors...).All()), func(v *ir.Value) bool { return !isComputation(v) })
	if len(roots) == 0 {
		return false
	}
	g := graft{mutator: m, at: u.point(), stock: u.value(), copies: map[*ir.Value]*ir.Value{}}
	root := roots[max(m.Below(len(roots)), m.Below(len(roots)))] // the later, the deeper
	u.set(m.convert(ir.Before(g.at), g.copy(root, m.Between(1, 4)), u.value().Type))
	return true
}

type graft struct {
	*mutator
	at     *ir.Value // the copies go before it
	stock  *ir.Value // the first leaf; nil once it is used
	copies map[*ir.Value]*ir.Value
}

func (g *graft) copy(old *ir.Value, depth int) *ir.Value {
	if known := g.copies[old]; known != nil {
		return known
	}
	var v *ir.Value
	switch {
	case old.IsConst() && !old.IsSymbolic():
		return old
	case depth > 0 && isComputation(old):
		v = g.copyInstr(old, depth)
	case g.stock != nil:
		v, g.stock = g.convert(ir.Before(g.at), g.stock, old.Type), nil
	default:
		v = g.valueOf(old.Type, g.at)
	}
	g.copies[old] = v
	return v
}

// copyInstr leaves attributes and metadata behind: they belong to the donor's module.
func (g *graft) copyInstr(old *ir.Value, depth int) *ir.Value {
	args := make([]*ir.Value, 0, len(old.Args))
	for i, arg := range old.Args {
		if old.Op != ir.OpCall || i > 0 {
			args = append(args, g.copy(arg, depth-1))
		}
	}
	b := ir.Before(g.at)
	if old.Op == ir.OpCall {
		return b.Intrinsic(old.Intrinsic(), old.Type, args...).With(old.Flags & ir.FastMath)
	}
	v := b.New(old.Op, old.Type, args...).With(old.Flags)
	if v.Pred = old.Pred; old.Op == ir.OpShuffleVector {
		v.SetIndices(old.Indices())
	}
	return v
}
