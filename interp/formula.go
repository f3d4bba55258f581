package interp

import "misfold/compiler/ir"

// The functions here let a rare operation be written as a formula of common ones,
// which then take care of poison, undef and unknown bits.

func (a *alu) formula(k *operation, t *ir.Type, args ...Value) Value {
	out := Zero(t)
	a.lanewise(k, out, args...)
	return out
}

func (a *alu) apply(op ir.Op, x, y Value) Value {
	return a.formula(uniform(op, 0, 0, x.Type.Scalar()), x.Type, x, y)
}

func (a *alu) intrinsicOf(id ir.Intrinsic, x, y Value) Value {
	return a.formula(uniform(ir.OpCall, id, 0, x.Type.Scalar()), x.Type, x, y)
}

func (a *alu) compare(pred ir.Pred, x, y Value) Value {
	from := x.Type.Scalar()
	return a.formula(&operation{op: ir.OpICmp, pred: pred, width: a.width(from), from: from, to: ir.I1}, x.Type.WithScalar(ir.I1), x, y)
}

func (a *alu) selected(condition, x, y Value) Value {
	out := Zero(x.Type)
	a.selectValue(out, condition, x, y)
	return out
}

// resized truncates each lane, or extends it with the given operation.
func (a *alu) resized(x Value, width int, extend ir.Op) Value {
	out := Zero(x.Type.WithScalar(ir.Int(width)))
	for i := range x.Type.Lanes() {
		a.resize(out.lane(i).Words, width, x.lane(i).Words, x.Type.Scalar().Bits, extend, 0)
	}
	return out
}

func (a *alu) reinterpreted(x Value, t *ir.Type) Value {
	out := Zero(t)
	a.bitcast(out, x)
	return out
}

// gathered is the vector whose lane i is lane from(i) of x and y laid end to end.
func gathered(lanes int, x, y Value, from func(i int) int) Value {
	indices := make([]int, lanes)
	for i := range indices {
		indices[i] = from(i)
	}
	out := Zero(ir.Vector(lanes, x.Type.Elem))
	shuffle(out, x, y, indices)
	return out
}

// signedBits has a signed number in every lane.
func signedBits(t *ir.Type, n int64) Value { return Bits(t, uint64(n)) }
