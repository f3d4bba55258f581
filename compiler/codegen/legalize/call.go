package legalize

import (
	"slices"

	"misfold/compiler/ir"
)

// cutSignature describes a function of type t. A call's parameters include its variadic arguments.
func (b *builder) cutSignature(t *ir.Type, params []*ir.Type, attrs ir.AttrList) *Signature {
	s := &Signature{Variadic: t.Variadic, Params: b.parts[:0]}
	s.Results = b.appendParts(nil, Part{Whole: t.Elem, Attrs: attrs.Ret})
	if len(s.Results) > 0 && b.rules.FitsResult != nil && !b.rules.FitsResult(s.Results) {
		s.Results = nil
		s.Params = b.appendParts(s.Params, Part{Index: -1, Whole: ir.Ptr, Attrs: ir.Attrs{{Name: ir.SRet, Type: t.Elem}}})
	}
	for i, param := range params {
		s.Params = b.appendParts(s.Params, Part{Index: i, Whole: param, Attrs: attrs.Param(i), Variadic: i >= len(t.Fields)})
	}
	b.parts, s.Params = s.Params, slices.Clone(s.Params)
	return s
}

func (s *Signature) returnsInMemory() bool { return len(s.Params) > 0 && s.Params[0].Index < 0 }

// changesNothing reports whether the original parameters and result are legal scalars as they stand.
func (s *Signature) changesNothing(result *ir.Type, params int) bool {
	changed := func(p Part) bool { return p.Type != p.Whole || p.Type.IsVector() }
	return len(s.Params) == params && (len(s.Results) == 1 || result.IsVoid()) &&
		!slices.ContainsFunc(s.Params, changed) && !slices.ContainsFunc(s.Results, changed)
}

func (s *Signature) legalType() *ir.Type {
	result := ir.Void
	switch types := fixedTypes(s.Results); {
	case len(types) == 1:
		result = types[0]
	case len(types) > 1:
		result = ir.Struct(types...)
	}
	return ir.Signature(result, fixedTypes(s.Params), s.Variadic)
}

func fixedTypes(parts []Part) []*ir.Type {
	types := make([]*ir.Type, 0, len(parts))
	for _, p := range parts {
		if !p.Variadic {
			types = append(types, p.Type)
		}
	}
	return types
}

// legalAttrs keeps, of what old promises, only what still means the same once values are cut into parts.
func (s *Signature) legalAttrs(old ir.AttrList) ir.AttrList {
	attrs := ir.AttrList{Func: old.Func}
	if s.returnsInMemory() || old.Func.Has("allocsize") {
		attrs.Func = old.Func.Without(ir.Memory, ir.Speculatable, "allocsize")
	}
	for i, p := range s.Params {
		if p.Attrs.Has(ir.ByVal) {
			attrs = attrs.WithParam(i, p.Attrs.Without(ir.Returned))
		}
	}
	return attrs
}

// receiveParams gives the function its legal signature, and puts the original parameters together from the parts.
func (e *expander) receiveParams() {
	f, old := e.f, e.f.Params
	s := e.cutSignature(f.ValueType, f.ValueType.Fields, f.Attrs)
	if f.Signature, e.at = s, e.start; s.changesNothing(f.Result(), len(old)) {
		return
	}
	parts := e.generate(len(s.Params), func(i int) *ir.Value {
		p := f.NewValue(ir.OpParam, s.Params[i].Type)
		p.Bits = uint64(i)
		return p
	})
	if s.returnsInMemory() {
		e.result = place{base: parts[0], align: e.layout.Align(f.Result())}
	}
	f.Params, f.ValueType, f.Attrs = parts, s.legalType(), s.legalAttrs(f.Attrs)
	parts = e.generate(len(parts), func(i int) *ir.Value {
		if n := e.raisedBy(&s.Params[i]); n > 0 {
			return e.lshr(f.Params[i], n)
		}
		return f.Params[i]
	})
	if s.returnsInMemory() {
		parts = parts[1:]
	}
	for _, p := range old {
		var g *group
		g, parts = e.receive(p.Type, parts)
		e.define(p, g)
	}
}

func (e *expander) ret(v *ir.Value) {
	if len(v.Args) == 0 || v == e.forwarded {
		return
	}
	s, result := e.f.Signature, v.Args[0]
	switch {
	case s.returnsInMemory():
		e.storeGroup(e.group(result), e.result)
		v.Args = nil
	case len(s.Results) == 0:
		v.Args = nil
	case len(s.Results) == 1:
		v.Args[0] = e.appendSent(nil, e.group(result), s.Results[0].Attrs)[0]
	default:
		whole := ir.Poison(e.f.Result())
		for i, part := range e.appendSent(nil, e.group(result), s.Results[0].Attrs) {
			whole = ir.Before(v).InsertValue(whole, part, i)
		}
		v.Args[0] = whole
	}
}

// callAttrs are the attributes of a call's parameters and result, with those of its callee.
func (e *expander) callAttrs(call *ir.Value) ir.AttrList {
	attrs, callee := call.Attrs(), call.Args[0].Global()
	if callee == nil || callee.ID >= len(e.declared) || e.declared[callee.ID].signature != call.Elem {
		return attrs
	}
	declared := e.declared[callee.ID].attrs
	attrs.Ret = slices.Concat(attrs.Ret, declared.Ret)
	if len(declared.Params) > 0 {
		params := make([]ir.Attrs, max(len(attrs.Params), len(declared.Params)))
		for i := range params {
			params[i] = slices.Concat(attrs.Param(i), declared.Param(i))
		}
		attrs.Params = params
	}
	return attrs
}

func (e *expander) call(v *ir.Value) {
	e.checkCall(v)
	callee, args := e.scalar(v.Args[0]), v.CallArgs()
	s := e.cutSignature(v.Elem, typesOf(args), e.callAttrs(v))
	if s.changesNothing(v.Type, len(args)) {
		v.Args[0] = callee
		for i, arg := range args {
			args[i] = e.scalar(arg)
		}
		e.f.setSignature(v, s)
		return
	}
	call, result := e.emitParts(s, v.Type, callee, args)
	call.SetCallConv(v.CallConv())
	call.SetAttrs(s.legalAttrs(v.Attrs()))
	e.define(v, result)
	if v.Flags.Has(ir.Tail | ir.MustTail) {
		e.keepInTail(v, call, s)
	}
}

// keepInTail leaves nothing between a tail call and its ret, if the result can be passed on as it comes.
func (e *expander) keepInTail(old, call *ir.Value, s *Signature) {
	ret, own := old.Next, e.f.Signature
	switch {
	case old.Type.IsVoid():
	case ret.Op == ir.OpRet && len(ret.Args) == 1 && ret.Args[0] == old && len(s.Results) == len(own.Results) &&
		(len(s.Results) == 1 || len(s.Results) > 1 && old.Flags.Has(ir.MustTail)) && own.Results[0].extendsAs(&s.Results[0]):
		ret.Args[0], e.forwarded = call, ret
	case old.Flags.Has(ir.MustTail):
		e.refuse("a musttail call that returns " + old.Type.String())
	default:
		return
	}
	call.Flags = old.Flags & (ir.Tail | ir.MustTail)
}

func (p *Part) extendsAs(other *Part) bool {
	return p.Attrs.Has(ir.SignExt) == other.Attrs.Has(ir.SignExt) && p.Attrs.Has(ir.ZeroExt) == other.Attrs.Has(ir.ZeroExt)
}

func (f *Func) setSignature(call *ir.Value, s *Signature) {
	if f.calls == nil {
		f.calls = map[*ir.Value]*Signature{}
	}
	f.calls[call] = s
}

// emitParts makes a call with legal arguments, and puts its result, of type t, together.
func (e *expander) emitParts(s *Signature, t *ir.Type, callee *ir.Value, args []*ir.Value) (call *ir.Value, result *group) {
	sent := e.list(len(s.Params))[:0]
	var memory place
	if s.returnsInMemory() {
		memory = e.stackSlot(t)
		sent = append(sent, memory.base)
	}
	for len(sent) < len(s.Params) {
		part := &s.Params[len(sent)]
		sent = e.appendSent(sent, e.group(args[part.Index]), part.Attrs)
	}
	for i := range sent {
		if n := e.raisedBy(&s.Params[i]); n > 0 {
			sent[i] = e.shl(sent[i], n)
		}
	}
	call = e.emitCall(s.legalType(), callee, sent)
	e.f.setSignature(call, s)
	switch {
	case t.IsVoid():
	case s.returnsInMemory():
		result = e.loadGroup(t, memory)
	case len(s.Results) == 1:
		result, _ = e.receive(t, e.listOf(call))
	default:
		result, _ = e.receive(t, e.members(call))
	}
	return call, result
}

var cInt = ir.Attrs{{Name: ir.SignExt}}

// libraryFunc is a function that an expansion calls, declared if need be.
func (b *builder) libraryFunc(name string, signature *ir.Type) *ir.Value {
	callee := b.module.Lookup(name)
	switch callee {
	case nil:
		callee = b.module.NewFunc(name, signature).Global
	case b.f.Global:
		b.refuse("an operation that needs " + name + " within " + name + " itself")
	}
	return callee.Ref
}

// libcall calls a C function of scalars by name.
func (e *expander) libcall(name string, t *ir.Type, args ...*ir.Value) *ir.Value {
	signature := signatureOf(t, args)
	var attrs ir.AttrList
	for i, arg := range args {
		if arg.Type == ir.I32 {
			attrs = attrs.WithParam(i, cInt)
		}
	}
	_, result := e.emitParts(e.cutSignature(signature, signature.Fields, attrs), t, e.libraryFunc(name, signature), args)
	return result.scalars[0]
}
