package codegen

import (
	"slices"

	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var tailCallRewrite = stage.Rewrite("tail-call")

func (s *Selector) assignCall(signature *legalize.Signature, op mir.Op) *Assignment {
	s.args = Assignment{Variadic: signature.Variadic, Callee: op == mir.TailCall, Door: s.Door, Locations: s.args.Locations[:0]}
	s.target.Convention.Arguments(&s.args, signature.Params)
	return &s.args
}

func (s *Selector) assignResults(signature *legalize.Signature) *Assignment {
	s.results = Assignment{Locations: s.results.Locations[:0]}
	s.target.Convention.Results(&s.results, signature.Results)
	return &s.results
}

// tailCall finds the call with which a block can jump away, so that nothing after it is selected.
func (s *Selector) tailCall(b *ir.Block) *ir.Value {
	ret := b.Last
	if ret.Op != ir.OpRet {
		return nil
	}
	call := ret.Prev
	for call != nil && s.source.CallSignature(call) == nil {
		call = call.Prev
	}
	if call == nil || !call.Flags.Has(ir.Tail|ir.MustTail) {
		return nil
	}
	signature, allowed := s.source.CallSignature(call), s.target.Convention.TailCalls
	possible := allowed == nil || allowed(call.Args[0].Global())
	if call.Flags.Has(ir.MustTail) {
		if !possible || signature.Variadic {
			s.refuse("this musttail call")
		}
		return call
	}
	needsMemory := func(l Location) bool { return l.Reg == mir.None || l.How == ByAddress || l.Words != nil }
	if !possible || call.Next != ret || len(ret.Args) > 0 && ret.Args[0] != call || len(signature.Results) > 1 ||
		s.returnedPointer() != nil || slices.ContainsFunc(s.assignCall(signature, mir.Call).Locations, needsMemory) ||
		!s.Allows(tailCallRewrite) {
		return nil
	}
	return call
}

// returnedPointer is the sret parameter, if the convention has it returned.
func (s *Selector) returnedPointer() *ir.Value {
	if s.target.Convention.ReturnsPointer != mir.None {
		for i, part := range s.source.Signature.Params[:min(2, len(s.source.Params))] {
			if part.Attrs.Has(ir.SRet) {
				return s.source.Params[i]
			}
		}
	}
	return nil
}

// call selects a mir.Call or a mir.TailCall.
func (s *Selector) call(v *ir.Value, op mir.Op) {
	s.current = v
	signature := s.source.CallSignature(v)
	args := make([]mir.Reg, len(signature.Params))
	for i, arg := range v.Args[1:] {
		if op == mir.TailCall && signature.Params[i].Index < 0 {
			arg = s.source.Params[0] // the callee writes its result where our caller wants ours
		}
		args[i] = s.Use(arg)
	}
	in := mir.Inst{Op: op}
	callee := v.Args[0].Global()
	if callee != nil {
		in.Addr = mir.Address{Origin: mir.AtSymbol, ID: s.symbol(callee)}
	} else {
		in.Src[0] = s.Use(v.Args[0])
	}
	s.emitCall(in, callee, signature, args)
	if op == mir.Call && s.values[v.ID].reg != mir.None {
		wanted := func(i int) bool {
			return len(signature.Results) == 1 || slices.ContainsFunc(v.Users, func(user *ir.Value) bool {
				return user.Op != ir.OpExtractValue || user.Indices()[0] == i
			})
		}
		s.receive(signature.Results, s.results.Locations, wanted, func(i int, r mir.Reg) { s.SetResult(v, i, r) })
	}
}

func (s *Selector) emitCall(in mir.Inst, callee *ir.Global, signature *legalize.Signature, args []mir.Reg) {
	convention := &s.target.Convention
	// Placing arguments may call memcpy, which has arguments of its own.
	assignment := *s.assignCall(signature, in.Op)
	s.args.Locations = nil
	area := mir.Address{Origin: mir.Incoming}
	if in.Op == mir.Call {
		area.Origin = mir.Outgoing
		s.frame.Calls, s.frame.outgoing = true, max(s.frame.outgoing, assignment.Stack)
	}
	in.Reads = s.send(signature.Params, assignment.Locations, args, area)
	s.args = assignment
	if in.Src[0] != mir.None {
		in.Src[0] = s.CopyTo(convention.Callee, in.Src[0], s.target.Machine.WordSize)
	}
	if s.assignResults(signature); convention.Call == nil {
		s.Emit(in)
	} else {
		s.site = CallSite{callee, signature, &s.args, &s.results}
		convention.Call(s, in, &s.site)
	}
}

func (s *Selector) ret(values []*ir.Value) {
	convention, signature := &s.target.Convention, s.source.Signature
	results := make([]mir.Reg, len(values))
	for i, v := range values {
		results[i] = s.Use(v)
	}
	in := mir.Inst{Op: mir.Ret}
	in.Reads = s.send(signature.Results, s.assignResults(signature).Locations, results, mir.Address{})
	if pointer := s.returnedPointer(); pointer != nil {
		in.Reads |= mir.SetOf(s.CopyTo(convention.ReturnsPointer, s.Use(pointer), s.target.Machine.WordSize))
	}
	if convention.Return == nil {
		s.Emit(in)
	} else {
		s.site = CallSite{s.source.Global, signature, &s.params, &s.results}
		convention.Return(s, in, &s.site)
	}
}

func (s *Selector) receiveParams() {
	if s.stackArgs != nil {
		varArgs, area := &s.target.Convention.VarArgs, mir.Address{Origin: mir.Incoming}
		if varArgs.SaveArea > 0 {
			area = s.origin(s.saveArea)
		}
		for _, spare := range varArgs.Spare(&s.params) {
			size := s.target.Machine.WordSize
			if spare.Reg.IsFloat() {
				size = vectorSize
			}
			s.store(spare.Reg, size, area.Plus(spare.Offset))
		}
	}
	params := s.source.Params
	wanted := func(i int) bool { return s.values[params[i].ID].reg != mir.None }
	s.receive(s.source.Signature.Params, s.params.Locations, wanted, func(i int, r mir.Reg) { s.SetResult(params[i], 0, r) })
}
