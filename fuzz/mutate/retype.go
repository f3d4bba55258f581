package mutate

import (
	"math/big"
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

// changeWidth gives the whole function another integer or float type in place of that of v.
func (m *mutator) changeWidth(v *ir.Value) bool {
	from := v.Type.Scalar()
	if !isNumeric(v.Type) || from == ir.I1 {
		return false
	}
	to := dice.Pick(m.Dice, ir.Half, ir.Float, ir.Double)
	if from.IsInt() {
		to = ir.Int(dice.Pick(m.Dice, 1, 2, 3, 4, 8, 8, 16, 32, 64, 128, from.Bits-1, m.Between(2, 66)))
	}
	return to != from && m.retype(func(t *ir.Type) *ir.Type {
		if t.Scalar() == from {
			return t.WithScalar(to)
		}
		return t
	})
}

// changeLanes gives the whole function another length of vector in place of that of v; a scalar becomes a vector.
func (m *mutator) changeLanes(v *ir.Value) bool {
	lanes := dice.Pick(m.Dice, 1, 2, 2, 3, 4, 8)
	from := v.Type
	return isNumeric(from) && lanes != from.Len && m.retype(func(t *ir.Type) *ir.Type {
		if t.Len == from.Len {
			return ir.Vector(lanes, t.Scalar())
		}
		return t
	})
}

// retyper changes the numeric types of a function. What can work on the new types does, and the rest
// keeps the old ones, between conversions.
type retyper struct {
	*mutator
	change func(*ir.Type) *ir.Type
	old    []*ir.Type // by ID
}

func (m *mutator) retype(change func(*ir.Type) *ir.Type) bool {
	instrs := slices.Collect(m.f.All())
	awkward := func(v *ir.Value) bool {
		return v.Op.IsPad() || v.Op.IsCall() && v.Op != ir.OpCall || len(v.Records()) > 0 || !m.dom.Reachable(v.Block)
	}
	if slices.ContainsFunc(instrs, awkward) || !m.ownsSignature() {
		return false
	}
	r := retyper{mutator: m, change: change, old: make([]*ir.Type, m.f.NumValues())}
	flexible := make([]bool, len(instrs))
	for i, v := range instrs {
		flexible[i] = r.isFlexible(v)
	}
	r.changeSignature()
	for i, v := range instrs {
		if r.old[v.ID] = v.Type; flexible[i] {
			v.Type = r.to(v.Type)
		}
	}
	for i, v := range instrs {
		if !flexible[i] && r.to(v.Type) != v.Type {
			r.convertResult(v)
		}
	}
	for i, v := range instrs {
		if flexible[i] {
			r.adapt(v)
		} else {
			r.restoreOperands(v)
		}
	}
	return true
}

func (r *retyper) to(t *ir.Type) *ir.Type {
	if !isNumeric(t) {
		return t
	}
	return r.change(t)
}

func (r *retyper) isFlexible(v *ir.Value) bool {
	switch id := v.Intrinsic(); {
	case v.Op == ir.OpPhi || v.Op == ir.OpRet:
		return true
	case !isComputation(v):
		return false
	case v.Op == ir.OpCall:
		return takesPoisonFlag(id) ||
			id != ir.BSwap && id != ir.SCmp && id != ir.UCmp && !slices.ContainsFunc(v.CallArgs(), func(arg *ir.Value) bool { return arg.Type != v.Type })
	case v.Op.IsCast():
		from, to := v.Args[0].Type.Scalar().Bits, v.Type.Scalar().Bits
		newFrom, newTo := r.to(v.Args[0].Type).Scalar().Bits, r.to(v.Type).Scalar().Bits
		return v.Op != ir.OpBitCast && newFrom != newTo && (from < to) == (newFrom < newTo)
	case v.Op == ir.OpSelect:
		return v.Args[0].Type.IsVector() || !r.to(v.Args[0].Type).IsVector() || !v.Type.IsVector()
	case v.Op == ir.OpShuffleVector:
		return true
	case v.Op == ir.OpExtractElement || v.Op == ir.OpInsertElement:
		return !r.to(ir.I32).IsVector()
	}
	return true
}

func (r *retyper) changeSignature() {
	f := r.f
	for i, p := range f.Params {
		if r.old[p.ID], p.Type = p.Type, r.to(p.Type); p.Type != r.old[p.ID] {
			f.Attrs = f.Attrs.WithParam(i, nil)
		}
	}
	if result := r.to(f.Result()); result != f.Result() {
		f.ValueType, f.Attrs.Ret = ir.Signature(result, nil, f.ValueType.Variadic), nil
	}
	f.SetParams(f.Params)
}

// convertResult makes the users of an instruction that keeps its type see the new one.
func (r *retyper) convertResult(v *ir.Value) {
	users := slices.Clone(v.Users)
	converted := r.convert(ir.Before(v.Next), v, r.to(v.Type))
	r.old = append(r.old, make([]*ir.Type, r.f.NumValues()-len(r.old))...)
	r.old[converted.ID] = v.Type
	for _, user := range users {
		user.SetArg(slices.Index(user.Args, v), converted)
	}
}

func (r *retyper) restoreOperands(v *ir.Value) {
	for i, arg := range v.Args {
		if !arg.IsConst() && arg.Type != r.old[arg.ID] {
			v.SetArg(i, r.convert(ir.Before(v), arg, r.old[arg.ID]))
		}
	}
}

// adapt finishes an instruction whose type and variable operands have changed.
func (r *retyper) adapt(v *ir.Value) {
	args := v.Args
	if takesPoisonFlag(v.Intrinsic()) {
		args = args[:2]
	}
	for i, arg := range args {
		if arg.IsConst() && arg.Type != r.to(arg.Type) {
			v.SetArg(i, r.constant(arg, r.to(arg.Type)))
		}
	}
	switch v.Op {
	case ir.OpCall:
		params := make([]*ir.Type, len(v.CallArgs()))
		for i, arg := range v.CallArgs() {
			params[i] = arg.Type
		}
		callee := r.f.Module.Declare(v.Intrinsic(), ir.Signature(v.Type, params, false))
		v.SetArg(0, callee.Ref)
		v.Elem = callee.ValueType
		v.SetAttrs(ir.AttrList{})
		v.SetMeta("range", nil)
	case ir.OpShuffleVector:
		old, mask := v.Indices(), make([]int, v.Type.Len)
		for i := range mask {
			mask[i] = old[i%len(old)] % (2 * v.Args[0].Type.Len)
		}
		v.SetIndices(mask)
	}
}

// constant is what c would be at another type: the ends of the type, and its width, move with it.
func (r *retyper) constant(c *ir.Value, to *ir.Type) *ir.Value {
	switch {
	case c.Op == ir.OpUndef:
		return ir.Undef(to)
	case c.Op == ir.OpPoison || c.Op == ir.OpExpr:
		return ir.Poison(to)
	case c.Type.IsVector():
		return dice.Spell(to, func(i int) *ir.Value { return r.constant(c.Element(i%c.Type.Len), to.Elem) })
	case to.IsVector():
		return ir.Splat(to, r.constant(c, to.Elem))
	case c.Type == to:
		return c
	case c.Op == ir.OpFloat:
		return ir.ConstBits(to, dice.EncodeFloat(to, interp.Bits(c.Type, c.Bits).Float()))
	}
	sign := func(t *ir.Type) *big.Int { return new(big.Int).SetBit(new(big.Int), t.Bits-1, 1) }
	fromSign := new(big.Int).Sub(c.BigInt(), sign(c.Type))
	switch n := c.SignedBig(); {
	case c.Type.Bits > 4 && fromSign.CmpAbs(big.NewInt(1)) <= 0:
		return ir.ConstBig(to, fromSign.Add(fromSign, sign(to)))
	case n.IsInt64() && (n.Int64() == int64(c.Type.Bits) || n.Int64() == int64(c.Type.Bits-1)):
		return ir.ConstInt(to, n.Int64()+int64(to.Bits-c.Type.Bits))
	}
	return ir.ConstBig(to, c.SignedBig())
}
