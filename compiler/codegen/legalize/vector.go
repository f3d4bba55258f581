package legalize

import (
	"slices"

	"misfold/compiler/ir"
)

// inRegisters does a lanewise operation on whole vector registers, or gives nil if the target cannot.
func (e *expander) inRegisters(like *ir.Value, args []*group) []*ir.Value {
	op, t := like.ExprOp(), like.Type
	switch {
	case op == ir.OpICmp || op == ir.OpFCmp:
		return e.compareRegisters(like.Pred, args[0], args[1])
	case t.Elem == ir.I1:
		return e.maskLogic(op, args)
	case !e.isPackable(t):
		return nil
	case op == ir.OpSelect:
		return e.selectRegisters(args[0], args[1], args[2])
	case (op == ir.OpZExt || op == ir.OpSExt) && args[0].t.Elem == ir.I1:
		return e.extendMask(op, args[0], t)
	case !e.isPackable(args[0].t):
		return nil
	case op == ir.OpZExt || op == ir.OpSExt:
		return e.extendRegisters(op, args[0], t)
	case op == ir.OpTrunc && args[0].registers != nil:
		return e.resizeLanes(args[0].registers, registerOf(t.Elem), t.Len)
	case op.IsDivision():
		return e.divideRegisters(op, args[0], args[1])
	case args[0].t.Elem.Bits != t.Elem.Bits:
		return nil
	}
	return e.sameInRegisters(like, args)
}

// sameInRegisters is inRegisters for an operation that the target may have as it stands.
func (e *expander) sameInRegisters(like *ir.Value, args []*group) []*ir.Value {
	t := registerOf(like.Type.Elem)
	question := Operation{Op: like.ExprOp(), Intrinsic: like.Intrinsic(), Type: t, From: registerOf(args[0].t.Elem)}
	question.Uniform = uniformConstant(args[len(args)-1]) != nil
	question.Rotate = len(args) > 1 && args[0] == args[1]
	if slices.ContainsFunc(args, func(g *group) bool { return g.t.IsVector() && g.t != args[0].t }) {
		return nil
	}
	if !isBitwise(question.Op) && question.Op != ir.OpFreeze && !e.selects(question) {
		return e.withoutInstruction(question, args)
	}
	return e.perRegister(args, func(operands []*ir.Value) *ir.Value {
		if question.Op == ir.OpCall {
			return e.native(question.Intrinsic, t, withDefinedCorners(question.Intrinsic, operands)...)
		}
		return e.emit(question.Op, t, operands...)
	})
}

func isBitwise(op ir.Op) bool { return op == ir.OpAnd || op == ir.OpOr || op == ir.OpXor }

// withoutInstruction keeps a few operations that the target lacks in registers all the same.
func (e *expander) withoutInstruction(question Operation, args []*group) []*ir.Value {
	t, mask := question.Type, maskOf(question.Type)
	switch id := question.Intrinsic; {
	case question.Op == ir.OpFNeg:
		return e.perRegister(args, func(x []*ir.Value) *ir.Value {
			return e.reinterpret(e.xor(e.reinterpret(x[0], mask), signBit(mask)), t)
		})
	case id == ir.FAbs || id == ir.CopySign:
		return e.perRegister(args, func(x []*ir.Value) *ir.Value { return e.signByBits(mask, x) })
	case id == ir.FMulAdd && e.selectsAll(t, ir.OpFMul, ir.OpFAdd):
		return e.perRegister(args, func(x []*ir.Value) *ir.Value {
			return e.emit(ir.OpFAdd, t, e.emit(ir.OpFMul, t, x[0], x[1]), x[2])
		})
	case ir.SMin <= id && id <= ir.UMax:
		if masks := e.compareRegisters(choosingPred(id), args[0], args[1]); masks != nil {
			return e.blend(masks, args[0], args[1])
		}
	}
	return nil
}

// selectsAll reports whether the target has these operations on a legal vector; shifts, by a constant.
func (e *expander) selectsAll(t *ir.Type, ops ...ir.Op) bool {
	return !slices.ContainsFunc(ops, func(op ir.Op) bool {
		return !e.selects(Operation{Op: op, Type: t, From: t, Uniform: op.IsShift()})
	})
}

// uniformConstant is the constant in every lane of g, or nil.
func uniformConstant(g *group) *ir.Value {
	if g.scalars != nil && g.scalars[0].IsConst() && allSame(g.scalars) {
		return g.scalars[0]
	}
	return nil
}

// perRegister calls do on the first register of each operand, then on the second, and so on. Scalars go to each call.
func (e *expander) perRegister(args []*group, do func(operands []*ir.Value) *ir.Value) []*ir.Value {
	operands := e.list(len(args))
	return e.generate(countRegisters(args[0].t), func(i int) *ir.Value {
		for k, g := range args {
			if g.t.IsVector() {
				operands[k] = e.registers(g)[i]
			} else {
				operands[k] = g.scalars[0]
			}
		}
		return do(operands)
	})
}

// compareRegisters gives masks. A predicate that the target lacks is swapped, inverted or made signed.
func (e *expander) compareRegisters(pred ir.Pred, x, y *group) []*ir.Value {
	if !e.isPackable(x.t) || pred == ir.FFalse || pred == ir.FTrue {
		return nil
	}
	t := registerOf(x.t.Elem)
	for _, base := range [...]ir.Pred{pred, pred.Signed()} {
		for way, tried := range [...]ir.Pred{base, base.Swapped(), base.Inverse(), base.Inverse().Swapped()} {
			if !e.selects(Operation{Op: compareOp(pred), Pred: tried, Type: t, From: t}) {
				continue
			}
			swapped, inverted := way%2, way >= 2
			return e.perRegister([]*group{x, y}, func(operands []*ir.Value) *ir.Value {
				left, right := operands[swapped], operands[1-swapped]
				if base != pred {
					left, right = e.xor(left, signBit(t)), e.xor(right, signBit(t))
				}
				mask := e.emit(ir.OpSExt, maskOf(t), e.emitCompare(tried, left, right))
				if inverted {
					return e.not(mask)
				}
				return mask
			})
		}
	}
	return nil
}

// masks is a vector of i1 as masks of the legal vector type t.
func (e *expander) masks(g *group, t *ir.Type) []*ir.Value {
	if g.registers != nil {
		if masks := e.resizeLanes(g.registers, t, g.t.Len); masks != nil {
			return masks
		}
	}
	return e.pack(e.each(e.lanes(g), func(lane *ir.Value) *ir.Value { return e.sext(lane, t.Elem) }))
}

// resizeLanes turns the first n lanes of registers into lanes of t, or gives nil. A narrower lane is
// the low part of the old one, and a wider lane is the old one repeated, which is right for a mask.
func (e *expander) resizeLanes(registers []*ir.Value, t *ir.Type, n int) []*ir.Value {
	from := registers[0].Type
	switch {
	case from == t:
		return registers
	case from.Len < t.Len:
		return e.shuffleRegisters(e.recast(registers, t), sequence(n, func(i int) int { return i * (t.Len / from.Len) }))
	}
	ratio := from.Len / t.Len
	if repeated := e.shuffleRegisters(registers, sequence(n*ratio, func(i int) int { return i / ratio })); repeated != nil {
		return e.recast(repeated, t)
	}
	return nil
}

func (e *expander) maskLogic(op ir.Op, args []*group) []*ir.Value {
	packed := slices.IndexFunc(args, func(g *group) bool { return g.registers != nil })
	if !isBitwise(op) || packed < 0 {
		return nil
	}
	t := args[packed].registers[0].Type
	x, y := e.masks(args[0], t), e.masks(args[1], t)
	return e.generate(len(x), func(i int) *ir.Value { return e.binary(op, x[i], y[i]) })
}

func (e *expander) extendMask(op ir.Op, g *group, t *ir.Type) []*ir.Value {
	if g.registers == nil {
		return nil
	}
	masks := e.masks(g, registerOf(t.Elem))
	if op == ir.OpSExt {
		return masks
	}
	return e.each(masks, func(mask *ir.Value) *ir.Value { return e.and(mask, number(mask.Type, 1)) })
}

func (e *expander) selectRegisters(cond, x, y *group) []*ir.Value {
	switch {
	case !cond.t.IsVector():
		return e.perRegister([]*group{x, y}, func(arms []*ir.Value) *ir.Value { return e.choose(cond.scalars[0], arms[0], arms[1]) })
	case cond.registers == nil && x.registers == nil && y.registers == nil:
		return nil
	}
	return e.blend(e.masks(cond, maskOf(x.t)), x, y)
}

func (e *expander) blend(masks []*ir.Value, x, y *group) []*ir.Value {
	t, maskType := registerOf(x.t.Elem), maskOf(x.t)
	selected := e.selectsAll(t, ir.OpSelect)
	return e.generate(len(masks), func(i int) *ir.Value {
		chosen, other := e.registers(x)[i], e.registers(y)[i]
		if selected {
			return e.emit(ir.OpSelect, t, e.emitCompare(ir.SLT, masks[i], ir.Zero(maskType)), chosen, other)
		}
		chosen, other = e.reinterpret(chosen, maskType), e.reinterpret(other, maskType)
		return e.reinterpret(e.xor(other, e.and(e.xor(chosen, other), masks[i])), t)
	})
}

// extendRegisters doubles the width of the lanes until it is that of t.
func (e *expander) extendRegisters(op ir.Op, g *group, t *ir.Type) []*ir.Value {
	registers := g.registers
	for width := g.t.Elem.Bits; registers != nil && width < t.Elem.Bits; width *= 2 {
		from, to := registers[0].Type, registerOf(ir.Int(2*width))
		if !e.selects(Operation{Op: op, Type: to, From: from}) {
			return nil
		}
		halves := e.shuffleRegisters(registers, sequence(ceilDiv(t.Len, to.Len)*from.Len, func(i int) int {
			if i%from.Len >= to.Len {
				return -1
			}
			return i/from.Len*to.Len + i%from.Len
		}))
		if halves == nil {
			return nil
		}
		registers = e.each(halves, func(half *ir.Value) *ir.Value {
			return e.emit(op, to, e.emitShuffle(half, half, sequence(to.Len, func(i int) int { return i })))
		})
	}
	return registers
}
