package asm

import "misfold/compiler/ir"

func (p *parser) instruction() *ir.Value {
	var tail ir.Flags
	op := ir.OpNamed(p.word())
	if op == ir.OpInvalid {
		if tail = ir.FlagNamed(p.acceptAny("tail", "musttail", "notail")); tail == 0 || !p.is("call") {
			p.expected("an instruction")
		}
		op = ir.OpCall
	}
	pos := p.take(wordToken).pos
	var flags ir.Flags
	if op < ir.OpLandingPad {
		flags = tail | p.flags(op)
	}
	var v *ir.Value
	switch {
	case op == ir.OpPhi:
		v = p.phi()
	case op.IsPure():
		v = p.pure(op, pos)
	case op.IsCall():
		v = p.call(op, flags)
	case op.IsPad():
		v = p.pad(op)
	case op.IsTerminator():
		v = p.terminator(op)
	case op == ir.OpAlloca:
		v = p.alloca()
	case op == ir.OpVAArg:
		list := p.typedValue()
		p.expect(",")
		v = p.f.NewValue(op, p.valueType(), list)
	default:
		v = p.access(op)
	}
	return v.With(flags)
}

func (p *parser) pure(op ir.Op, pos ir.Pos) *ir.Value {
	form := operation{op: op, pos: pos, args: p.scratch[:0]}
	if op == ir.OpICmp || op == ir.OpFCmp {
		form.pred = p.predicate(op)
	}
	p.operands(&form, p.value, false)
	v := p.f.NewValue(op, form.t, form.args...)
	form.fill(v)
	p.scratch = form.args
	return v
}

func (p *parser) phi() *ir.Value {
	t, args := p.valueType(), p.scratch[:0]
	var blocks []*ir.Block
	for more := p.is("["); more; more = p.moreOperands() {
		p.expect("[")
		args = append(args, p.value(t))
		p.expect(",")
		blocks = append(blocks, p.blockName())
		p.expect("]")
	}
	v := p.f.NewValue(ir.OpPhi, t, args...)
	v.Blocks, p.scratch = blocks, args
	return v
}

func (p *parser) alloca() *ir.Value {
	elem, space := p.valueType(), 0
	var count *ir.Value
	var align uint64
	for p.moreOperands() {
		switch {
		case p.accept("align"):
			align = p.alignment()
		case p.is("addrspace"):
			space = p.addressSpace(0)
		case count == nil && align == 0:
			count = p.typedValue()
		default:
			p.expected("align or addrspace")
		}
	}
	if count == nil {
		count = ir.ConstInt(ir.I32, 1)
	}
	v := p.f.NewValue(ir.OpAlloca, ir.PtrIn(space), count)
	v.Elem = elem
	if v.SetAlign(align); align == 0 {
		p.unaligned = append(p.unaligned, v)
	}
	return v
}

// access reads a load, store, fence, cmpxchg or atomicrmw.
func (p *parser) access(op ir.Op) *ir.Value {
	var atomic ir.Atomic
	isAtomic := op != ir.OpLoad && op != ir.OpStore || p.accept("atomic")
	flags := p.flags(op)
	if op == ir.OpAtomicRMW {
		atomic.Operation = p.take(wordToken).text
	}
	t, args := ir.Void, p.scratch[:0]
	switch op {
	case ir.OpLoad:
		if t, args = p.elementAndPointer(p.value, args); t.IsVoid() || t.Kind == ir.FuncKind {
			p.fail("%s cannot be loaded", t)
		}
	case ir.OpStore:
		args = p.typedValues(args, 2)
	case ir.OpAtomicRMW:
		args = p.typedValues(args, 2)
		t = args[1].Type
	case ir.OpCmpXchg:
		args = p.typedValues(args, 3)
		t = ir.Struct(args[1].Type, ir.I1)
	}
	v := p.f.NewValue(op, t, args...).With(flags)
	if isAtomic {
		v.SetAtomic(p.orderings(op, atomic))
	}
	switch {
	case op == ir.OpFence:
	case p.moreOperands():
		p.expect("align")
		v.SetAlign(p.alignment())
	case isAtomic && (op == ir.OpLoad || op == ir.OpStore):
		p.fail("an atomic %s must state its alignment", op)
	default:
		p.unaligned = append(p.unaligned, v)
	}
	return v
}

func (p *parser) typedValues(args []*ir.Value, n int) []*ir.Value {
	for args = append(args, p.typedValue()); n > 1; n-- {
		p.expect(",")
		args = append(args, p.typedValue())
	}
	return args
}

func (p *parser) orderings(op ir.Op, atomic ir.Atomic) *ir.Atomic {
	ordering := func() string {
		word := p.acceptAny("unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst")
		if word == "" {
			p.expected("an ordering such as seq_cst")
		}
		return word
	}
	if atomic.Scope = p.oldScope(); p.accept("syncscope") {
		p.expect("(")
		atomic.Scope = p.text()
		p.expect(")")
	}
	if atomic.Ordering = ordering(); op == ir.OpCmpXchg {
		atomic.OnFailure = ordering()
	}
	return &atomic
}

func (p *parser) terminator(op ir.Op) *ir.Value {
	args := p.scratch[:0]
	var blocks []*ir.Block
	switch op {
	case ir.OpRet:
		if t := p.anyType(); !t.IsVoid() {
			args = append(args, p.value(t))
		}
	case ir.OpResume:
		args = append(args, p.typedValue())
	case ir.OpBr:
		if p.is("label") {
			blocks = []*ir.Block{p.label()}
			break
		}
		args = append(args, p.typedValue())
		blocks = []*ir.Block{p.labelAfter(","), p.labelAfter(",")}
	case ir.OpSwitch:
		args, blocks = append(args, p.typedValue()), []*ir.Block{p.labelAfter(",")}
		for p.expect("["); !p.accept("]"); {
			args, blocks = append(args, p.typedConstant()), append(blocks, p.labelAfter(","))
		}
	case ir.OpIndirectBr:
		args = append(args, p.typedValue())
		p.expect(",")
		blocks = p.labelList(nil)
	case ir.OpCatchRet:
		args, blocks = append(args, p.padAfter("from")), []*ir.Block{p.labelAfter("to")}
	case ir.OpCleanupRet:
		args, blocks = append(args, p.padAfter("from")), p.unwindDestination()
	}
	v := p.f.NewValue(op, ir.Void, args...)
	v.Blocks = blocks
	return v
}

func (p *parser) labelAfter(word string) *ir.Block {
	p.expect(word)
	return p.label()
}

func (p *parser) labelList(blocks []*ir.Block) []*ir.Block {
	p.expect("[")
	p.list("]", func() { blocks = append(blocks, p.label()) })
	return blocks
}

func (p *parser) padAfter(word string) *ir.Value {
	p.expect(word)
	return p.value(ir.Token)
}

func (p *parser) unwindDestination() []*ir.Block {
	if p.expect("unwind"); p.accept("to") {
		p.expect("caller")
		return nil
	}
	return []*ir.Block{p.label()}
}

func (p *parser) pad(op ir.Op) *ir.Value {
	if op == ir.OpLandingPad {
		return p.landingPad()
	}
	v := p.f.NewValue(op, ir.Token, p.padAfter("within"))
	if op != ir.OpCatchSwitch {
		p.expect("[")
		p.list("]", func() { v.AddArg(p.argument(p.valueType())) })
		return v
	}
	handlers, unwind := p.labelList(nil), p.unwindDestination()
	if v.Blocks = append(handlers, unwind...); unwind == nil {
		v.Flags = ir.ToCaller
	}
	return v
}

func (p *parser) landingPad() *ir.Value {
	v := p.f.NewValue(ir.OpLandingPad, p.valueType())
	p.oldPersonality()
	v.Flags = ir.FlagNamed(p.acceptAny("cleanup"))
	for p.is("catch") || p.is("filter") {
		clause := p.take(wordToken)
		c := p.typedConstant()
		if (c.Type.Kind == ir.ArrayKind) != (clause.text == "filter") {
			p.failAt(clause.pos, "a filter takes an array, and a catch does not")
		}
		v.AddArg(c)
	}
	return v
}

func (p *parser) argument(t *ir.Type) *ir.Value {
	if t == ir.MetadataType {
		return ir.MetadataArg(p.metadata())
	}
	return p.value(t)
}

func (p *parser) call(op ir.Op, flags ir.Flags) *ir.Value {
	conv := p.callConv()
	attrs := ir.AttrList{Ret: p.valueAttrs()}
	space := p.addressSpace(p.m.Layout.ProgramSpace)
	stated := p.anyType()
	pointee := p.pointee
	args := append(p.scratch[:0], p.callee(ir.PtrIn(space)))
	types := make([]*ir.Type, 0, 8)
	forwards := p.parameterList(func() {
		t := p.valueType()
		attrs.Params = appendParamAttrs(attrs.Params, len(types), p.argumentAttrs(args[0], len(types)))
		types, args = append(types, t), append(args, p.argument(t))
	})
	if forwards != (flags.Has(ir.MustTail) && p.f.ValueType.Variadic) {
		p.fail("the arguments end in '...' just when a variadic function makes a musttail call")
	}
	signature := p.callSignature(stated, pointee, args[0], types)
	var groups []token
	attrs.Func, groups = p.funcAttrs()
	args, bundles := p.bundles(args)

	v := p.f.NewValue(op, signature.Elem, args...)
	v.Elem, p.scratch = signature, args
	v.SetCallConv(conv)
	if len(attrs.Func)+len(attrs.Ret)+len(attrs.Params) > 0 {
		v.SetAttrs(attrs)
	}
	if bundles != nil {
		v.SetBundles(bundles)
	}
	if groups != nil {
		p.groupUses = append(p.groupUses, groupUse{groups: groups, call: v})
	}
	switch op {
	case ir.OpInvoke:
		v.Blocks = []*ir.Block{p.labelAfter("to"), p.labelAfter("unwind")}
	case ir.OpCallBr:
		v.Blocks = p.labelList([]*ir.Block{p.labelAfter("to")})
	}
	return v
}

// callSignature completes the type that a call states, which may be that of its result alone.
func (p *parser) callSignature(stated, pointee *ir.Type, callee *ir.Value, params []*ir.Type) *ir.Type {
	switch {
	case stated.Kind == ir.FuncKind:
		return stated
	case p.statesCalleeType(pointee, callee, params):
		return pointee
	}
	p.requireResultType(stated)
	return ir.Signature(stated, params, false)
}

func (p *parser) callee(t *ir.Type) *ir.Value {
	if !p.accept("asm") {
		return p.value(t)
	}
	var text []byte
	for _, word := range []string{"sideeffect", "alignstack", "inteldialect", "unwind"} {
		if p.accept(word) {
			text = append(text, word+" "...)
		}
	}
	text = append(appendQuoted(text, p.text()), ", "...)
	p.expect(",")
	return ir.InlineAsm(string(appendQuoted(text, p.text())))
}

func (p *parser) bundles(args []*ir.Value) (_ []*ir.Value, bundles []ir.Bundle) {
	if !p.accept("[") {
		return args, nil
	}
	p.list("]", func() {
		tag, before := p.text(), len(args)
		p.expect("(")
		p.list(")", func() { args = append(args, p.argument(p.valueType())) })
		bundles = append(bundles, ir.Bundle{Tag: tag, Count: len(args) - before})
	})
	if bundles == nil {
		p.fail("a list of operand bundles cannot be empty")
	}
	return args, bundles
}
