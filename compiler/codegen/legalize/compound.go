package legalize

import (
	"slices"

	"misfold/compiler/ir"
)

// compound does an instruction or a constant expression that involves vectors or aggregates.
func (e *expander) compound(v *ir.Value) *group {
	switch v.ExprOp() {
	case ir.OpExtractValue:
		first := firstScalar(v.Args[0].Type, v.Indices())
		return e.ofScalars(v.Type, e.scalarsOf(v.Args[0])[first:][:countScalars(v.Type)]...)
	case ir.OpInsertValue:
		scalars := e.listOf(e.scalarsOf(v.Args[0])...)
		copy(scalars[firstScalar(v.Type, v.Indices()):], e.scalarsOf(v.Args[1]))
		return e.ofScalars(v.Type, scalars...)
	case ir.OpExtractElement:
		return e.ofScalars(v.Type, e.extractElement(e.group(v.Args[0]), e.scalar(v.Args[1])))
	case ir.OpInsertElement:
		return e.insertElement(e.group(v.Args[0]), e.scalar(v.Args[1]), e.scalar(v.Args[2]))
	case ir.OpShuffleVector:
		return e.shuffle(v.Type, e.group(v.Args[0]), e.group(v.Args[1]), definedMask(v))
	case ir.OpBitCast:
		return e.bitCast(e.group(v.Args[0]), v.Type)
	case ir.OpLoad:
		return e.loadGroup(v.Type, placeOf(v, e.scalar(v.Address())))
	case ir.OpStore:
		e.storeInOrder(e.group(v.Args[0]), placeOf(v, e.scalar(v.Address())))
		return nil
	case ir.OpCmpXchg:
		return e.compareExchange(v)
	case ir.OpVAArg:
		e.refuse("va_arg of " + v.Type.String())
	}
	return e.lanewise(v, v.Args)
}

// firstScalar is where a member starts among the scalars of an aggregate.
func firstScalar(t *ir.Type, path []int) (n int) {
	for _, i := range path {
		if t.Kind == ir.ArrayKind {
			n += i * countScalars(t.Elem)
		} else {
			for _, field := range t.Fields[:i] {
				n += countScalars(field)
			}
		}
		t = t.Element(i)
	}
	return n
}

// lanewise does the operation of like on whole registers if the target can, and otherwise scalar by scalar.
func (e *expander) lanewise(like *ir.Value, operands []*ir.Value) *group {
	groups := make([]*group, len(operands))
	for i, operand := range operands {
		groups[i] = e.group(operand)
	}
	if e.rules.Vectors && like.Type.Lanes() > 1 {
		if registers := e.inRegisters(like, groups); registers != nil {
			return e.ofRegisters(like.Type, registers)
		}
	}
	args := e.list(len(groups))
	return e.ofScalars(like.Type, e.generate(countScalars(like.Type), func(i int) *ir.Value {
		for k, g := range groups {
			if isCompound(g.t) {
				args[k] = e.lanes(g)[i]
			} else {
				args[k] = g.scalars[0]
			}
		}
		if like.Type.IsAggregate() { // a select or a freeze
			return e.apply(like, args[len(args)-1].Type, args)
		}
		return e.apply(like, like.Type.Elem, args)
	})...)
}

// isLane tests whether a variable index is i.
func (e *expander) isLane(index *ir.Value, i int) *ir.Value {
	if index.Type.Bits < 32 && i>>index.Type.Bits != 0 {
		return ir.Bool(false)
	}
	return e.cmp(ir.EQ, index, number(index.Type, i))
}

func (e *expander) extractElement(g *group, index *ir.Value) *ir.Value {
	if index.Op == ir.OpInt {
		return e.lane(g, int(min(index.Bits, uint64(g.t.Len-1))))
	}
	return e.pick(e.lanes(g), index)
}

// pick is the lane that a variable index names.
func (e *expander) pick(lanes []*ir.Value, index *ir.Value) *ir.Value {
	result := lanes[0]
	for i, lane := range lanes[1:] {
		result = e.choose(e.isLane(index, i+1), lane, result)
	}
	return result
}

func (e *expander) insertElement(g *group, lane, index *ir.Value) *group {
	switch {
	case index.Op != ir.OpInt:
		old := e.lanes(g)
		return e.ofScalars(g.t, e.generate(len(old), func(i int) *ir.Value { return e.choose(e.isLane(index, i), lane, old[i]) })...)
	case index.Bits >= uint64(g.t.Len):
		return g
	case g.registers != nil && e.isPackable(g.t):
		registers := e.listOf(g.registers...)
		i, n := int(index.Bits), registers[0].Type.Len
		registers[i/n] = e.insert(registers[i/n], lane, i%n)
		return e.ofRegisters(g.t, registers)
	}
	lanes := e.listOf(e.lanes(g)...)
	lanes[index.Bits] = lane
	return e.ofScalars(g.t, lanes...)
}

func (e *expander) bitCast(g *group, t *ir.Type) *group {
	switch {
	case e.isPackable(g.t) && e.isPackable(t):
		return e.ofRegisters(t, e.recast(e.registers(g), registerOf(t.Elem)))
	case g.t.Lanes() == t.Lanes():
		return e.ofScalars(t, e.each(e.lanes(g), func(lane *ir.Value) *ir.Value { return e.reinterpret(lane, t.Scalar()) })...)
	}
	return e.fromInteger(e.toInteger(g), t)
}

// reduce combines the lanes of a vector from left to right, after start if there is one.
func (e *expander) reduce(id ir.Intrinsic, args []*ir.Value) *ir.Value {
	lanes := e.scalarsOf(args[len(args)-1])
	if len(args) == 2 {
		lanes = slices.Concat(e.scalarsOf(args[0]), lanes)
	}
	result := lanes[0]
	for _, lane := range lanes[1:] {
		result = e.combine(reductions[id], result, lane)
	}
	return result
}

// combiner is a two-operand instruction, or else a two-operand intrinsic.
type combiner struct {
	op ir.Op
	id ir.Intrinsic
}

var reductions = map[ir.Intrinsic]combiner{
	ir.ReduceAdd: {op: ir.OpAdd}, ir.ReduceMul: {op: ir.OpMul}, ir.ReduceFAdd: {op: ir.OpFAdd}, ir.ReduceFMul: {op: ir.OpFMul},
	ir.ReduceAnd: {op: ir.OpAnd}, ir.ReduceOr: {op: ir.OpOr}, ir.ReduceXor: {op: ir.OpXor},
	ir.ReduceSMin: {id: ir.SMin}, ir.ReduceSMax: {id: ir.SMax}, ir.ReduceUMin: {id: ir.UMin}, ir.ReduceUMax: {id: ir.UMax},
	ir.ReduceFMin: {id: ir.MinNum}, ir.ReduceFMax: {id: ir.MaxNum},
	ir.ReduceFMinimum: {id: ir.Minimum}, ir.ReduceFMaximum: {id: ir.Maximum},
}

func (e *expander) combine(how combiner, x, y *ir.Value) *ir.Value {
	switch {
	case how.id != ir.NotIntrinsic:
		return e.intrinsic(how.id, x.Type, x, y)
	case x.Type.IsFloat():
		return e.floatBinary(how.op, x, y)
	}
	return e.binary(how.op, x, y)
}
