package rules

import (
	"slices"

	"misfold/compiler/analysis/apfloat"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// evaluate computes a constant term. It fails where the result is poison or UB, or a number does not fit its type.
func (m *Match) evaluate(t *term) (n apint.Int, ok bool) {
	width := m.types[t.class].Scalar().Bits
	switch t.kind {
	case integer:
		return apint.Of(m.values[t.node])
	case reference:
		return m.evaluate(m.syntax.left[t.to])
	case number, widthOf:
		wide := apint.Signed(64, t.number)
		if t.kind == widthOf {
			wide = apint.New(64, uint64(m.types[t.args[0].class].Scalar().Bits))
		}
		return wide.SExt(width), wide.FitsUnsigned(width) || wide.FitsSigned(width)
	case word:
		switch t.text {
		case "MIN":
			return apint.SignedMin(width), true
		case "MAX":
			return apint.SignedMax(width), true
		}
		return apint.New(width, uint64(width)), true
	}
	var args [3]apint.Int
	for i, arg := range t.args {
		if args[i], ok = m.evaluate(arg); !ok {
			return n, false
		}
	}
	switch {
	case t.op == ir.OpCall:
		return apint.Intrinsic(t.id, width, args[:len(t.args)]...)
	case t.op == ir.OpICmp:
		return apint.FromBool(apint.Compare(m.predicate(t.pred), args[0], args[1])), true
	case t.op == ir.OpSelect:
		return args[2-args[0].Uint64()], true
	case t.op.IsCast():
		return apint.Cast(t.op, t.flags, args[0], width)
	}
	return apint.Binary(t.op, t.flags, args[0], args[1])
}

// canBuild reports whether every constant of a term has a value.
func (m *Match) canBuild(t *term) bool {
	switch {
	case t.constant:
		_, ok := m.evaluate(t)
		return ok
	case t.kind == real:
		return apfloat.Supports(m.types[t.class].Scalar())
	}
	return !slices.ContainsFunc(t.args, func(arg *term) bool { return !m.canBuild(arg) })
}

// Build makes the right side, just before the instruction that was matched, and gives its value.
func (m *Match) Build() *ir.Value {
	carried := ^ir.Flags(0)
	for node, t := range m.syntax.left {
		carried &= m.values[node].Flags | ^t.carried
	}
	return m.build(ir.Before(m.values[0]), m.syntax.right, carried)
}

func (m *Match) build(b ir.Builder, t *term, carried ir.Flags) *ir.Value {
	if t.kind == reference {
		return m.values[t.to]
	}
	if !t.isInstruction() {
		return m.literal(t)
	}
	var args [3]*ir.Value
	for i, arg := range t.args {
		args[i] = m.build(b, arg, carried)
	}
	if m.changesNothing(t) {
		return args[0]
	}
	return m.instruction(b, t, args[:len(t.args)]).With(t.flags | t.carried&carried)
}

func (m *Match) instruction(b ir.Builder, t *term, args []*ir.Value) *ir.Value {
	switch {
	case t.op == ir.OpCall:
		return b.Intrinsic(t.id, m.types[t.class], args...)
	case t.isCompare():
		return b.Cmp(m.predicate(t.pred), args[0], args[1])
	}
	return b.New(t.op, m.types[t.class], args...)
}

func (m *Match) literal(t *term) *ir.Value {
	switch typ := m.types[t.class]; {
	case t.constant:
		n, _ := m.evaluate(t)
		return n.Const(typ)
	case t.kind == real:
		return apfloat.Const(typ, t.real)
	case t.text == "undef":
		return ir.Undef(typ)
	case t.text == "poison":
		return ir.Poison(typ)
	default:
		return ir.Zero(typ)
	}
}
