package legalize

import "misfold/compiler/ir"

// nativeAtomic repeats a cmpxchg or an atomicrmw on legal operands, or gives nil if the target lacks it.
func (e *expander) nativeAtomic(v *ir.Value) *ir.Value {
	t := v.AccessType()
	if t.IsPtr() {
		t = e.word
	}
	if !e.isLegalInt(t) || v.Align() < e.layout.Size(t) ||
		!e.selects(Operation{Op: v.Op, Type: t, From: t, Atomic: v.Atomic().Operation}) {
		return nil
	}
	p := placeOf(v, nil)
	p.atomic = v.Atomic()
	return p.describe(e.emit(v.Op, v.Type, e.each(v.Args, e.scalar)...))
}

func (e *expander) compareExchange(v *ir.Value) *group {
	if native := e.nativeAtomic(v); native != nil {
		return e.ofScalars(v.Type, e.members(native)...)
	}
	p, expected, wanted := placeOf(v, e.scalar(v.Address())), e.scalar(v.Args[1]), e.scalar(v.Args[2])
	old := e.load(expected.Type, p)
	equal := e.cmp(ir.EQ, old, expected)
	e.store(e.choose(equal, wanted, old), p)
	return e.ofScalars(v.Type, old, equal)
}

// members reads each field of a struct.
func (e *expander) members(v *ir.Value) []*ir.Value {
	return e.generate(len(v.Type.Fields), func(i int) *ir.Value { return ir.Before(e.at).ExtractValue(v, i) })
}

func (e *expander) readModifyWrite(v *ir.Value) *group {
	if native := e.nativeAtomic(v); native != nil {
		return e.ofScalars(v.Type, native)
	}
	p, operands := placeOf(v, e.scalar(v.Address())), e.scalarsOf(v.Args[1])
	old := e.loadGroup(v.Type, p)
	e.storeGroup(e.ofScalars(v.Type, e.generate(len(operands), func(i int) *ir.Value {
		return e.modify(v.Atomic().Operation, e.lanes(old)[i], operands[i])
	})...), p)
	return old
}

var modifications = map[string]combiner{
	"add": {op: ir.OpAdd}, "sub": {op: ir.OpSub}, "and": {op: ir.OpAnd}, "or": {op: ir.OpOr}, "xor": {op: ir.OpXor},
	"min": {id: ir.SMin}, "max": {id: ir.SMax}, "umin": {id: ir.UMin}, "umax": {id: ir.UMax}, "usub_sat": {id: ir.USubSat},
	"fadd": {op: ir.OpFAdd}, "fsub": {op: ir.OpFSub}, "fmin": {id: ir.MinNum}, "fmax": {id: ir.MaxNum},
	"fminimum": {id: ir.Minimum}, "fmaximum": {id: ir.Maximum},
}

func (e *expander) modify(operation string, old, x *ir.Value) *ir.Value {
	switch operation {
	case "xchg":
		return x
	case "nand":
		return e.not(e.and(old, x))
	case "uinc_wrap":
		return e.choose(e.cmp(ir.UGE, old, x), number(x.Type, 0), e.add(old, number(x.Type, 1)))
	case "udec_wrap":
		return e.intrinsic(ir.UMin, x.Type, e.sub(old, number(x.Type, 1)), x)
	case "usub_cond":
		return e.choose(e.cmp(ir.UGE, old, x), e.sub(old, x), old)
	}
	how, known := modifications[operation]
	if !known {
		e.refuse("atomicrmw " + operation)
	}
	return e.combine(how, old, x)
}
