package fold

import (
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

func (c folder) intrinsic(args []*ir.Value) *ir.Value {
	switch id, t := c.v.Intrinsic(), c.v.Type; {
	case id.IsLanewise():
		return eachLane(t, args, c.intrinsicLane)
	case ir.SAddOverflow <= id && id <= ir.USubOverflow:
		return assemble(t, func(field int) *ir.Value { return eachLane(t.Fields[field], args, overflowLane(id, field == 1)) })
	case ir.ReduceAdd <= id && id <= ir.ReduceUMax:
		return reduce(id, args[0])
	case id == ir.VectorReverse:
		return assemble(t, func(i int) *ir.Value { return args[0].Element(t.Len - 1 - i) })
	}
	return nil
}

func (c folder) intrinsicLane(t *ir.Type, args []*ir.Value) *ir.Value {
	id := c.v.Intrinsic()
	switch {
	case hasPoison(args):
		return ir.Poison(t)
	case args[0].Type.IsFloat():
		return c.floatLane(t, args)
	}
	var n [3]apint.Int
	if !apint.IsIntrinsic(id) || !integers(n[:], args) {
		return nil
	}
	result, ok := apint.Intrinsic(id, t.Bits, n[:len(args)]...)
	return orPoison(t, result, ok)
}

func overflowLane(id ir.Intrinsic, wantsFlag bool) func(*ir.Type, []*ir.Value) *ir.Value {
	op, signed := apint.Arithmetic(id)
	return func(t *ir.Type, args []*ir.Value) *ir.Value {
		var n [2]apint.Int
		switch {
		case hasPoison(args):
			return ir.Poison(t)
		case !integers(n[:], args):
			return nil
		case wantsFlag:
			return ir.Bool(apint.Overflows(op, signed, n[0], n[1]))
		}
		result, _ := apint.Binary(op, 0, n[0], n[1])
		return result.Const(t)
	}
}

func reduce(id ir.Intrinsic, vector *ir.Value) *ir.Value {
	if vector.Type.Scalable || vector.Type.Len > maxElements {
		return nil
	}
	step := [...]func(x, y apint.Int) apint.Int{ // in the order of the intrinsics
		apint.Int.Add, apint.Int.Mul, apint.Int.And, apint.Int.Or, apint.Int.Xor,
		apint.Int.SMin, apint.Int.SMax, apint.Int.UMin, apint.Int.UMax,
	}[id-ir.ReduceAdd]
	var total apint.Int
	for i := range vector.Type.Len {
		switch lane := vector.Element(i); {
		case lane == nil || lane.Op != ir.OpInt:
			return nil
		case i == 0:
			total = apint.Encoding(lane)
		default:
			total = step(total, apint.Encoding(lane))
		}
	}
	return total.Const(vector.Type.Elem)
}
