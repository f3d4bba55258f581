package asm

import "misfold/compiler/ir"

// operation is what a pure instruction and a constant expression have in common.
type operation struct {
	op      ir.Op
	pos     ir.Pos
	flags   ir.Flags
	pred    ir.Pred
	t, elem *ir.Type
	args    []*ir.Value
	indices []int
}

func (o *operation) fill(v *ir.Value) {
	v.Pos, v.Flags, v.Pred, v.Elem = o.pos, o.flags, o.pred, o.elem
	if o.indices != nil {
		v.SetIndices(o.indices)
	}
}

func copyOperation(to, from *ir.Value) {
	(&operation{pos: from.Pos, flags: from.Flags, pred: from.Pred, elem: from.Elem, indices: from.Indices()}).fill(to)
}

func (p *parser) flags(op ir.Op) (flags ir.Flags) {
	for allowed := op.AllowedFlags(); allowed != 0 && !isIntType(p.word()); p.next() {
		flag := ir.FlagNamed(p.word())
		if !allowed.Has(flag) {
			break
		}
		flags |= flag
	}
	return flags
}

func (p *parser) predicate(op ir.Op) ir.Pred {
	pred, ok := ir.PredNamed(op, p.word())
	if !ok {
		p.expected("a predicate of " + op.String())
	}
	p.next()
	return pred
}

// operands reads the operands of a pure operation, and works out the type of its result.
func (p *parser) operands(o *operation, value func(*ir.Type) *ir.Value, isConstant bool) {
	typed := func() *ir.Value { return value(p.valueType()) }
	another := func() *ir.Value {
		p.expect(",")
		o.args = append(o.args, typed())
		return o.args[len(o.args)-1]
	}
	if o.op == ir.OpGEP {
		o.elem, o.args = p.elementAndPointer(value, o.args)
		for p.moreOperands() {
			p.accept("inrange") // a mere hint, which before LLVM 19 stood on an index
			o.args = append(o.args, typed())
		}
		o.t = p.gepType(o)
		return
	}
	first := typed()
	o.t, o.args = first.Type, append(o.args, first)
	switch op := o.op; {
	case op.IsBinary(), op == ir.OpICmp, op == ir.OpFCmp:
		if isConstant {
			another()
		} else {
			p.expect(",")
			o.args = append(o.args, value(first.Type))
		}
		if !op.IsBinary() {
			o.t = first.Type.WithScalar(ir.I1)
		}
	case op.IsCast():
		p.expect("to")
		o.t = p.valueType()
	case op == ir.OpSelect:
		o.t = another().Type
		another()
	case op == ir.OpExtractElement:
		o.t = first.Type.Scalar()
		another()
	case op == ir.OpInsertElement:
		another()
		another()
	case op == ir.OpShuffleVector:
		another()
		p.expect(",")
		o.t, o.indices = p.shuffleMask(first.Type)
	case op == ir.OpExtractValue:
		o.t, o.indices = p.memberPath(first.Type)
	case op == ir.OpInsertValue:
		another()
		_, o.indices = p.memberPath(first.Type)
	}
}

// elementAndPointer reads the `T, ptr %p` that starts a load or a getelementptr, and appends the pointer.
func (p *parser) elementAndPointer(value func(*ir.Type) *ir.Value, args []*ir.Value) (*ir.Type, []*ir.Value) {
	t := p.anyType()
	if !p.accept(",") {
		return p.omittedType(), append(args, value(t))
	}
	p.statesTypes = true
	return t, append(args, value(p.valueType()))
}

func (p *parser) gepType(o *operation) *ir.Type {
	if base := o.args[0].Type; !base.Scalar().IsPtr() {
		p.failAt(o.pos, "getelementptr needs a pointer, not %s", base)
	}
	return ir.GEPType(o.args)
}

func (p *parser) shuffleMask(source *ir.Type) (*ir.Type, []int) {
	pos, mask := p.tok.pos, p.typedConstant()
	if !source.IsVector() || !mask.Type.IsVector() || mask.Type.Elem != ir.I32 {
		p.failAt(pos, "shufflevector takes two vectors and a vector of i32")
	}
	p.expand(8 * mask.Type.Len)
	indices := make([]int, mask.Type.Len)
	for i := range indices {
		switch lane := mask.Element(i); {
		case lane != nil && lane.Op == ir.OpInt:
			indices[i] = int(lane.Bits)
		case lane != nil && lane.IsUndefOrPoison():
			indices[i] = -1
		default:
			p.failAt(pos, "the mask of a shufflevector must be made of numbers and poison")
		}
	}
	return mask.Type.WithScalar(source.Elem), indices
}

func (p *parser) memberPath(t *ir.Type) (member *ir.Type, path []int) {
	p.expect(",")
	for more := true; more; more = p.moreOperands() {
		pos, i := p.tok.pos, p.index()
		if !t.IsAggregate() || i >= t.NumElements() {
			p.failAt(pos, "%s has no member %d", t, i)
		}
		t, path = t.Element(i), append(path, i)
	}
	return t, path
}
