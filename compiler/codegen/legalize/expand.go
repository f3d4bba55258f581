package legalize

import (
	"math/bits"
	"slices"

	"misfold/compiler/ir"
)

// expander makes the first walk. It leaves legal operations, on legal types
// and on integers of any width; a 16-bit float that is not legal is only moved.
type expander struct {
	*builder
	scalars   []*ir.Value // by ID: what replaces a scalar, or nil if it stays
	groups    []*group    // by ID: what replaces a vector or an aggregate
	phis      []splitPhi
	start     *ir.Value // the first original instruction of the current block that is not a phi
	result    place     // where the function stores a result that does not fit in registers
	forwarded *ir.Value // a ret that already has its legal operand, from a tail call
}

// nothing is the result of an expansion that has no value.
var nothing = ir.Poison(ir.Void)

func expandOperations(b *builder) {
	e := &expander{builder: b, scalars: b.list(b.f.NumValues())}
	e.start = b.f.Entry().First
	e.receiveParams()
	for _, block := range b.order {
		if block != b.f.Entry() {
			e.start = block.FirstNonPhi()
		}
		for v := range block.All() {
			if v.ID < len(e.scalars) {
				e.visit(v)
			}
		}
	}
	e.fillPhis(e.phis, e.phiParts)
	e.groupSlab.Release()
}

func (e *expander) visit(v *ir.Value) {
	e.at = v
	v.SetRecords(nil)
	if v.Op.IsPad() || v.Op >= ir.OpInvoke {
		e.refuse("the instruction " + v.Op.String())
	}
	switch {
	case v.Op == ir.OpCall:
		e.visitCall(v)
	case v.Op == ir.OpRet:
		e.ret(v)
	case v.Op == ir.OpPhi:
		e.visitPhi(v)
	case touchesCompound(v):
		e.checkType(v.Type)
		e.define(v, e.compound(v))
	default:
		e.checkType(v.Type)
		for i, arg := range v.Args {
			v.Args[i] = e.scalar(arg)
		}
		if replacement := e.expand(v, v.Type, v.Args); replacement != nil {
			e.replace(v, replacement)
		}
	}
}

func (e *expander) replace(v, scalar *ir.Value) {
	e.scalars[v.ID] = scalar
	e.doom(v)
}

// define says what replaces v, whatever its type. A nil group stands for no value.
func (e *expander) define(v *ir.Value, g *group) {
	switch {
	case isCompound(v.Type):
		if e.groups == nil {
			e.groups = make([]*group, len(e.scalars))
		}
		e.groups[v.ID] = g
	case g != nil:
		e.scalars[v.ID] = g.scalars[0]
	}
	e.doom(v)
}

func (b *builder) doom(v *ir.Value) {
	if v.Block != nil {
		b.doomed = append(b.doomed, v)
	}
}

func (e *expander) visitPhi(v *ir.Value) {
	e.checkType(v.Type)
	if !isCompound(v.Type) {
		e.phis = append(e.phis, splitPhi{old: v})
		return
	}
	g := e.newGroup(group{t: v.Type, at: e.start})
	var phi splitPhi
	if e.isPackable(v.Type) {
		phi = e.newPhis(v, slices.Repeat([]*ir.Type{registerOf(v.Type.Elem)}, countRegisters(v.Type))...)
		g.registers = phi.parts
	} else {
		phi = e.newPhis(v, appendScalarTypes(nil, v.Type)...)
		g.scalars = phi.parts
	}
	if len(phi.parts) > 0 {
		e.phis = append(e.phis, phi)
	}
	e.define(v, g)
}

func (e *expander) phiParts(_, v *ir.Value) []*ir.Value {
	if e.isPackable(v.Type) {
		return e.registers(e.group(v))
	}
	return e.scalarsOf(v)
}

// scalar is what stands for a scalar operand.
func (e *expander) scalar(v *ir.Value) *ir.Value {
	if !v.IsConst() {
		if v.ID < len(e.scalars) && e.scalars[v.ID] != nil {
			return e.scalars[v.ID]
		}
		return v
	}
	if v.Op == ir.OpAsm {
		e.refuse("inline assembly")
	}
	e.checkType(v.Type)
	switch v.Op {
	case ir.OpUndef, ir.OpPoison:
		return ir.Zero(v.Type)
	case ir.OpExpr:
		if touchesCompound(v) {
			return e.compound(v).scalars[0]
		}
		return e.apply(v, v.Type, e.each(v.Args, e.scalar))
	case ir.OpWrapped:
		if v.Text() == "ptrauth" {
			e.refuse("a ptrauth constant")
		}
		return e.scalar(v.Args[0])
	case ir.OpBlockAddress:
		if v.Blocks[0].Func == nil { // unreachable, and so never jumped to; but it is not null
			return e.reinterpret(number(e.word, 1), v.Type)
		}
	}
	return v
}

// apply does the operation of like, an instruction or a constant expression, on other scalars.
func (e *expander) apply(like *ir.Value, t *ir.Type, args []*ir.Value) *ir.Value {
	if v := e.expand(like, t, args); v != nil {
		return v
	}
	switch op := like.ExprOp(); {
	case op.IsIntBinary():
		return e.binary(op, args[0], args[1])
	case op == ir.OpSelect:
		return e.choose(args[0], args[1], args[2])
	case op == ir.OpZExt || op == ir.OpSExt || op == ir.OpTrunc:
		return e.resize(extension(op == ir.OpSExt), args[0], t)
	}
	v := e.emit(like.ExprOp(), t, args...)
	v.Pred, v.Elem = like.Pred, like.Elem
	return v
}

// expand is apply for the operations that need rewriting. For the others it gives nil.
func (e *expander) expand(like *ir.Value, t *ir.Type, args []*ir.Value) *ir.Value {
	switch op := like.ExprOp(); op {
	case ir.OpMul:
		if t.Bits > maxInlineProduct*e.word.Bits {
			return e.callHelper(op, args[0], args[1])
		}
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		return e.divide(op, args[0], args[1])
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem:
		if op == ir.OpFRem || isShortFloat(t) {
			return e.floatBinary(op, args[0], args[1])
		}
	case ir.OpFNeg:
		if isShortFloat(t) {
			return e.reinterpret(e.xor(e.bitsOf(args[0]), signBit(ir.I16)), t)
		}
	case ir.OpFPTrunc, ir.OpFPExt:
		return e.convertFloat(args[0], t)
	case ir.OpFPToUI, ir.OpFPToSI:
		return e.floatToInt(args[0], t, op == ir.OpFPToSI)
	case ir.OpUIToFP, ir.OpSIToFP:
		return e.intToFloat(args[0], t, op == ir.OpSIToFP)
	case ir.OpPtrToInt, ir.OpPtrToAddr:
		return e.zext(e.bitsOf(args[0]), t)
	case ir.OpIntToPtr:
		return e.reinterpret(e.zext(args[0], e.word), t)
	case ir.OpBitCast, ir.OpAddrSpaceCast:
		return e.reinterpret(args[0], t)
	case ir.OpICmp:
		if args[0].IsConst() {
			return e.cmp(like.Pred, args[0], args[1])
		}
	case ir.OpFCmp:
		return e.floatCompare(like.Pred, args[0], args[1])
	case ir.OpFreeze:
		if t == ir.I1 { // always 0 or 1 in its register, and a copy would part a compare from its branch
			return args[0]
		}
	case ir.OpGEP:
		return e.gep(like.Elem, args[0], args[1:])
	case ir.OpAlloca:
		e.fixAlloca(like)
	case ir.OpVAArg:
		return e.vaArg(t, args[0])
	case ir.OpSwitch:
		e.narrowSwitch(like)
	case ir.OpCall:
		return e.intrinsic(like.Intrinsic(), t, args...)
	}
	return nil
}

// gep turns indices into bytes. The constant ones go last, where an access can absorb them.
func (e *expander) gep(t *ir.Type, base *ir.Value, indices []*ir.Value) *ir.Value {
	e.checkSized(t)
	var constant int64
	if hasConstantOffset(base) {
		base, constant = base.Args[0], base.Args[1].Int64()
	}
	for i, index := range indices {
		if i > 0 && t.Kind == ir.StructKind {
			constant += int64(e.layout.Offset(t, int(index.Bits)))
			t = t.Fields[index.Bits]
			continue
		}
		if i > 0 {
			t = t.Elem
		}
		if size := e.layout.Size(t); index.Op == ir.OpInt {
			constant += index.Int64() * int64(size)
		} else {
			base = e.offsetBy(base, e.scale(e.sext(index, e.word), size))
		}
	}
	return e.offsetBy(base, number(e.word, constant))
}

func (e *expander) scale(x *ir.Value, factor uint64) *ir.Value {
	if shift := bits.TrailingZeros64(factor); factor == 1<<shift && shift < x.Type.Scalar().Bits {
		return e.shl(x, shift)
	}
	return e.mul(x, ir.ConstBits(x.Type, factor))
}

func (e *expander) fixAlloca(v *ir.Value) {
	e.checkSized(v.Elem)
	if v.Flags.Has(ir.InAlloca | ir.SwiftError) {
		e.refuse("an alloca that is " + v.Flags.String())
	}
	if count := v.Args[0]; count.Op != ir.OpInt || count.Type != ir.I32 {
		v.Args[0] = e.zext(count, e.word)
	}
}

// narrowSwitch makes a switch on more than a word test the number of the matching case instead.
func (e *expander) narrowSwitch(v *ir.Value) {
	tested := v.Args[0]
	if tested.Type.Bits <= e.word.Bits {
		return
	}
	v.Args[0] = number(ir.I32, 0)
	for i := 1; i < len(v.Args); i++ {
		v.Args[0] = e.choose(e.cmp(ir.EQ, tested, v.Args[i]), number(ir.I32, i), v.Args[0])
		v.Args[i] = number(ir.I32, i)
	}
}

func (e *expander) vaArg(t *ir.Type, list *ir.Value) *ir.Value {
	switch {
	case isShortFloat(t) || t.Bits > 2*e.word.Bits:
		e.refuse("va_arg of " + t.String())
	case !t.IsInt() || e.isLegalInt(t):
		return nil
	case t.Bits < e.word.Bits:
		return e.trunc(e.emit(ir.OpVAArg, e.container(t.Bits), list), t)
	}
	halves := e.generate(2, func(int) *ir.Value { return e.emit(ir.OpVAArg, e.word, list) })
	halves[0].SetAlign(e.layout.Align(t))
	return e.join(e.memoryOrder(halves), t)
}

// memoryOrder turns pieces from the least significant first to the lowest address first, or back, in place.
func (b *builder) memoryOrder(pieces []*ir.Value) []*ir.Value {
	if b.layout.BigEndian {
		slices.Reverse(pieces)
	}
	return pieces
}
