package verify

import "misfold/compiler/ir"

func (c *checker) constant(v *ir.Value) {
	c.require(v.IsConst(), "a constant holds a %s", v.Op)
	for _, arg := range v.Args {
		c.constant(arg)
	}
	switch t := v.Type; v.Op {
	case ir.OpInt, ir.OpFloat:
		c.require(t.IsInt() == (v.Op == ir.OpInt) && t.IsFloat() == (v.Op == ir.OpFloat) && v.Bits>>t.Bits == 0,
			"a number does not fit its type %s", t)
	case ir.OpUndef, ir.OpPoison, ir.OpZero:
		c.require(!t.IsVoid() && !t.Opaque && t != ir.X86AMX, "%s cannot have the type %s", v.Op, t)
	case ir.OpSplat:
		c.require(t.IsVector() && v.Args[0].Type == t.Elem, "a splat does not fit its type %s", t)
	case ir.OpAggregate:
		c.require(len(v.Args) == t.NumElements(), "an aggregate does not fit its type %s", t)
		for i, arg := range v.Args {
			c.require(arg.Type == t.Element(i), "an aggregate of %s holds %s", t, arg.Type)
		}
	case ir.OpGlobal:
		if g := v.Global(); g.Module != c.m {
			c.fail("@%s is removed, or of another module", g.Name)
		}
	case ir.OpWrapped:
		c.wrapped(v)
	case ir.OpExpr:
		c.operation(v)
	}
}

func (c *checker) wrapped(v *ir.Value) {
	c.require(len(v.Args) < 3 || v.Args[2].Op == ir.OpInt && v.Args[2].Type == ir.I64, "ptrauth needs an i64 discriminator")
	c.require(len(v.Args) < 4 || v.Args[3].Type.IsPtr(), "ptrauth needs a pointer as its address discriminator")
}

func (c *checker) arity(v *ir.Value, n int) {
	if len(v.Args) != n {
		c.fail("%s takes %d operands, not %d", v.ExprOp(), n, len(v.Args))
	}
}

func (c *checker) result(v *ir.Value, want *ir.Type) {
	c.require(v.Type == want, "this %s must have the type %s, not %s", v.ExprOp(), want, v.Type)
}

// operation checks a pure instruction other than a phi, or a constant expression.
func (c *checker) operation(v *ir.Value) {
	switch op := v.ExprOp(); {
	case op.IsBinary(), op == ir.OpFNeg:
		c.arithmetic(v, op)
	case op.IsCast():
		c.arity(v, 1)
		c.require(c.isCast(op, v.Args[0].Type, v.Type), "%s cannot turn %s into %s", op, v.Args[0].Type, v.Type)
	case op == ir.OpICmp, op == ir.OpFCmp:
		c.compare(v, op)
	case op == ir.OpSelect:
		c.arity(v, 3)
		cond, t := v.Args[0].Type, v.Type
		c.require(v.Args[1].Type == t && v.Args[2].Type == t && t != ir.Token, "both arms of a select must have its type, which cannot be token")
		c.require(cond == ir.I1 || isMaskFor(cond, t), "%s cannot select among %s", cond, t)
	case op == ir.OpFreeze:
		c.arity(v, 1)
		c.result(v, v.Args[0].Type)
	case op == ir.OpGEP:
		c.gep(v)
	case op == ir.OpExtractValue, op == ir.OpInsertValue:
		c.member(v, op)
	case op == ir.OpShuffleVector:
		c.shuffle(v)
	default:
		c.lane(v, op)
	}
}

func (c *checker) arithmetic(v *ir.Value, op ir.Op) {
	if op == ir.OpFNeg {
		c.arity(v, 1)
	} else {
		c.arity(v, 2)
	}
	for _, arg := range v.Args {
		c.require(arg.Type == v.Type, "%s of %s has an operand of %s", op, v.Type, arg.Type)
	}
	c.require(op.IsIntBinary() && ints(v.Type) || !op.IsIntBinary() && floats(v.Type), "%s cannot work on %s", op, v.Type)
}

func (c *checker) compare(v *ir.Value, op ir.Op) {
	c.arity(v, 2)
	t := v.Args[0].Type
	c.require(v.Args[1].Type == t, "%s compares %s with %s", op, t, v.Args[1].Type)
	c.require(op == ir.OpFCmp && floats(t) || op == ir.OpICmp && (ints(t) || ptrs(t)), "%s cannot compare %s", op, t)
	c.require(v.Pred <= ir.SLE && v.Pred.IsFloat() == (op == ir.OpFCmp), "%s has a predicate that is not its own", op)
	c.require(isMaskFor(v.Type, t), "%s of %s cannot give %s", op, t, v.Type)
}

func (c *checker) isCast(op ir.Op, from, to *ir.Type) bool {
	if op == ir.OpBitCast {
		return isBitCast(from, to)
	}
	if !sameLanes(from, to) {
		return false
	}
	from, to = from.Scalar(), to.Scalar()
	switch op {
	case ir.OpTrunc:
		return from.IsInt() && to.IsInt() && from.Bits > to.Bits
	case ir.OpZExt, ir.OpSExt:
		return from.IsInt() && to.IsInt() && from.Bits < to.Bits
	case ir.OpFPTrunc:
		return from.IsFloat() && to.IsFloat() && from.Bits > to.Bits
	case ir.OpFPExt:
		return from.IsFloat() && to.IsFloat() && from.Bits < to.Bits
	case ir.OpFPToUI, ir.OpFPToSI:
		return from.IsFloat() && to.IsInt()
	case ir.OpUIToFP, ir.OpSIToFP:
		return from.IsInt() && to.IsFloat()
	case ir.OpPtrToInt:
		return from.IsPtr() && to.IsInt()
	case ir.OpPtrToAddr:
		return from.IsPtr() && to.IsInt() && (c.layoutIsUnknown() || to.Bits == c.m.Layout.IndexBits(from.AddrSpace))
	case ir.OpIntToPtr:
		return from.IsInt() && to.IsPtr()
	}
	return from.IsPtr() && to.IsPtr() && from != to
}

// layoutIsUnknown reports whether LLVM would take the layout from the triple.
func (c *checker) layoutIsUnknown() bool { return c.m.Triple != "" && c.m.Layout.Text == "" }

func isBitCast(from, to *ir.Type) bool {
	switch {
	case from.IsAggregate() || to.IsAggregate() || from.Scalable != to.Scalable:
		return false
	case ptrs(from) || ptrs(to):
		return from.Scalar() == to.Scalar() && from.Lanes() == to.Lanes()
	}
	return width(from) == width(to)
}

func width(t *ir.Type) int {
	if t == ir.X86AMX {
		return 8192
	}
	return t.Lanes() * t.Scalar().Bits
}

func (c *checker) lane(v *ir.Value, op ir.Op) {
	c.require(len(v.Args) > 0 && v.Args[0].Type.IsVector(), "%s needs a vector", op)
	vector := v.Args[0].Type
	if op == ir.OpExtractElement {
		c.arity(v, 2)
		c.result(v, vector.Elem)
	} else {
		c.arity(v, 3)
		c.result(v, vector)
		c.require(v.Args[1].Type == vector.Elem, "%s cannot go into %s", v.Args[1].Type, vector)
	}
	c.require(v.Args[len(v.Args)-1].Type.IsInt(), "the index of %s must be an integer", op)
}

func (c *checker) shuffle(v *ir.Value) {
	c.arity(v, 2)
	source, mask := v.Args[0].Type, v.Indices()
	c.require(source.IsVector() && v.Args[1].Type == source, "shufflevector needs two vectors of one type")
	c.require(v.Type.IsVector() && v.Type.Elem == source.Elem && v.Type.Len == len(mask) && v.Type.Scalable == source.Scalable,
		"this shuffle of %s cannot give %s", source, v.Type)
	for _, lane := range mask {
		c.require(-1 <= lane && lane < 2*source.Len, "the mask of a shuffle names a lane that two of %s lack", source)
		c.require(!source.Scalable || lane <= 0 && lane == mask[0], "the mask of a scalable shuffle must be zero or poison")
	}
}

func (c *checker) member(v *ir.Value, op ir.Op) {
	c.require(len(v.Args) > 0 && len(v.Indices()) > 0, "%s needs an aggregate and an index", op)
	t := v.Args[0].Type
	for _, i := range v.Indices() {
		c.require(t.IsAggregate() && 0 <= i && i < t.NumElements(), "%s names a member that %s lacks", op, t)
		t = t.Element(i)
	}
	if op == ir.OpExtractValue {
		c.arity(v, 1)
		c.result(v, t)
		return
	}
	c.arity(v, 2)
	c.result(v, v.Args[0].Type)
	c.require(v.Args[1].Type == t, "%s cannot replace a member of %s", v.Args[1].Type, t)
}

func (c *checker) gep(v *ir.Value) {
	c.require(len(v.Args) > 0 && ptrs(v.Args[0].Type) && v.Elem != nil, "getelementptr needs a type and a pointer")
	if v.IsInstr() || len(v.Args) > 1 {
		c.requireSized(v.Elem)
	}
	c.require(v.IsConst() || v.Elem.Kind != ir.StructKind || c.shape(v.Elem) == 0, "getelementptr cannot enter a scalable struct")
	c.result(v, ir.GEPType(v.Args))
	t := v.Elem
	for i, index := range v.Args[1:] {
		c.require(ints(index.Type), "an index of getelementptr cannot be %s", index.Type)
		c.require(!index.Type.IsVector() || sameLanes(index.Type, v.Type), "the vectors of a getelementptr differ in length")
		switch {
		case i == 0:
		case t.Kind == ir.StructKind:
			field := index.Uniform()
			c.require(field != nil && field.Type == ir.I32 && field.Bits < uint64(len(t.Fields)),
				"an index into %s must be an i32 constant that names a field", t)
			t = t.Fields[field.Bits]
		default:
			c.require(t.Kind == ir.ArrayKind || t.IsVector(), "getelementptr cannot index into %s", t)
			t = t.Elem
		}
	}
}
