package codegen

import (
	"slices"

	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// Selector turns legal IR into machine instructions.
//
// It visits each instruction after all its users, and passes over one that has no effect unless some user
// asked for it with [Selector.Use]. So a target folds an operand simply by using that operand's own operands.
//
// In a register an i1 is 0 or 1. What lies above the bits of any other narrow value is the target's affair.
type Selector struct {
	*door.Door
	*unit
	source *legalize.Func
	code   *mir.Func
	word   *ir.Type
	frame  Frame

	values    []valueState // by ID
	blocks    []*mir.Block // by ID
	aliases   []mir.Reg    // by register: the one that it turned out to be
	constants map[constantKey]mir.Reg
	insts     []mir.Inst
	edgeArgs  []mir.Reg
	current   *ir.Value

	params, args, results Assignment
	site                  CallSite
	stackArgs, saveArea   *ir.Value // allocas that stand for those places, if there is a va_start
	dynamicAllocas        []*ir.Value
	tableCases            map[*ir.Value][]int
	tables                []jumpTable
}

type valueState struct {
	reg     mir.Reg // None until it is used; the first of several for a struct
	writes  int32   // how many instructions before it in its block may write memory
	slot    int32   // of an alloca, plus one
	extends ir.Op   // what a load does on behalf of its user
	effects bool
}

func (s *Selector) reset(u *unit, f *legalize.Func, code *mir.Func, d *door.Door) {
	clear(s.constants)
	*s = Selector{
		Door: d, unit: u, source: f, code: code, word: ir.Int(u.target.Rules.WordBits),
		frame:  Frame{Stack: &u.target.Stack, callAlign: u.target.Stack.Align, Saved: s.frame.Saved[:0]},
		values: s.values, blocks: s.blocks, aliases: s.aliases[:0], constants: s.constants,
		insts: s.insts[:0], edgeArgs: s.edgeArgs[:0], args: s.args, results: s.results,
		params: Assignment{Variadic: f.Signature.Variadic, Callee: true, Door: d, Locations: s.params.Locations[:0]},
	}
	u.target.Convention.Arguments(&s.params, f.Signature.Params)
}

func (s *Selector) selectAll() {
	order := s.source.ReversePostorder()
	s.values = slab.Zeroed(s.values, s.source.NumValues())
	s.insts = slices.Grow(s.insts, s.source.NumValues()*5/4)
	s.blocks = slab.Zeroed(s.blocks, s.source.NumBlocks())
	for _, b := range order {
		s.blocks[b.ID] = s.code.NewBlock()
	}
	for _, b := range order {
		s.connect(b)
	}
	s.passPhis(order)
	for _, b := range slices.Backward(order) {
		s.selectBlock(b)
	}
	s.resolveAliases()
}

func (s *Selector) connect(b *ir.Block) {
	succs := b.Succs()
	if len(succs) == 2 && succs[0] == succs[1] {
		succs = succs[:1]
	}
	for i, succ := range succs {
		s.blocks[b.ID].AddSucc(s.blocks[succ.ID], odds(b.Last, i))
	}
}

// odds weighs a successor by the branch's profile; with none, equal integers are taken to be the rarer case.
func odds(branch *ir.Value, succ int) float32 {
	if branch.Op != ir.OpBr || len(branch.Args) == 0 {
		return 1
	}
	if profile := branch.Meta("prof"); profile != nil && len(profile.Ops) >= 3 {
		if weight := profile.Ops[len(profile.Ops)-2+succ]; weight != nil && weight.Value != nil {
			return float32(uint32(weight.Value.Bits)) + 1
		}
	}
	if cond := branch.Args[0]; cond.Op == ir.OpICmp && cond.Pred.IsEquality() && (cond.Pred == ir.EQ) == (succ == 0) {
		return 0.6
	}
	return 1
}

// passPhis makes phis the parameters of blocks, and their operands the arguments of edges.
func (s *Selector) passPhis(order []*ir.Block) {
	var edges []*mir.Edge // to the block at hand, by the index of the predecessor
	for _, b := range order {
		to := s.blocks[b.ID]
		for phi := range b.Phis() {
			to.Params = append(to.Params, s.Use(phi))
		}
		if len(to.Params) == 0 {
			continue
		}
		if edges == nil {
			edges = make([]*mir.Edge, len(order))
		}
		for _, p := range to.Preds {
			start := len(s.edgeArgs)
			s.edgeArgs = append(s.edgeArgs, to.Params...)
			edges[p.From.Index], p.Edge().Args = p.Edge(), slices.Clip(s.edgeArgs[start:])
		}
		for i, phi := 0, b.First; phi.Op == ir.OpPhi; i, phi = i+1, phi.Next {
			for j, from := range phi.Blocks {
				edges[s.blocks[from.ID].Index].Args[i] = s.Use(phi.Args[j])
			}
		}
	}
}

// selectBlock collects the block's code backwards, and turns it round at the end.
func (s *Selector) selectBlock(b *ir.Block) {
	var writes int32
	for v := b.First; v != nil; v = v.Next {
		state := &s.values[v.ID]
		state.writes, state.effects = writes, v.Op != ir.OpAlloca && v.HasSideEffects()
		if state.effects {
			writes++
		}
	}
	first, last := len(s.insts), b.Last
	if call := s.tailCall(b); call != nil {
		s.call(call, mir.TailCall)
		slices.Reverse(s.insts[first:])
		last = call.Prev
	}
	for v := last; v != nil && v.Op != ir.OpPhi; v = v.Prev {
		if state := &s.values[v.ID]; state.effects || state.reg != mir.None {
			start := len(s.insts)
			s.current = v
			s.bind(state.reg, s.selectValue(v))
			slices.Reverse(s.insts[start:])
		}
	}
	if b == s.source.Entry() {
		start := len(s.insts)
		s.receiveParams()
		slices.Reverse(s.insts[start:])
	}
	slices.Reverse(s.insts[first:])
	s.blocks[b.ID].Insts = slices.Clip(s.insts[first:])
}

// selectValue leaves to the target all but a constant offset that one of its addresses spells.
func (s *Selector) selectValue(v *ir.Value) mir.Reg {
	if v.Op == ir.OpGEP && v.Args[1].IsConst() {
		if r, ok := s.Sum(v); ok {
			return r
		}
	}
	return s.target.Select(s, v)
}

// bind says that a register which was handed out for a value is another, which holds it.
func (s *Selector) bind(promised, actual mir.Reg) {
	if promised == mir.None || actual == mir.None {
		return
	}
	if int(promised) >= len(s.aliases) {
		s.aliases = append(s.aliases, make([]mir.Reg, len(s.code.Regs)-len(s.aliases))...)
	}
	s.aliases[promised] = actual
}

func (s *Selector) resolve(r *mir.Reg) {
	first := *r
	for int(*r) < len(s.aliases) && s.aliases[*r] != mir.None {
		*r = s.aliases[*r]
	}
	for first != *r {
		first, s.aliases[first] = s.aliases[first], *r
	}
}

func (s *Selector) resolveAliases() {
	for _, b := range s.code.Blocks {
		for i := range b.Insts {
			for _, r := range b.Insts[i].Uses() {
				if r.IsVirtual() {
					s.resolve(r)
				}
			}
		}
		for _, e := range b.Succs {
			for i := range e.Args {
				s.resolve(&e.Args[i])
			}
		}
	}
}

// Refuse gives up on the module, naming what cannot be compiled.
func (s *Selector) Refuse(construct string) { s.refuse(construct) }

// New makes a virtual register.
func (s *Selector) New(class mir.Class) mir.Reg { return s.code.NewReg(class) }

// NewSlot sets aside a piece of the frame, aligned no more than the stack is.
func (s *Selector) NewSlot(size, align int64) mir.Address { return s.code.NewSlot(size, align) }

// Emit appends an instruction to the code for the current one.
func (s *Selector) Emit(in mir.Inst) { s.insts = append(s.insts, in) }

// Def emits an instruction whose Dst is a new register, and returns that.
func (s *Selector) Def(class mir.Class, in mir.Inst) mir.Reg {
	in.Dst = s.New(class)
	s.Emit(in)
	return in.Dst
}

// Compute emits an instruction on the registers of args, and returns that of its result.
func (s *Selector) Compute(in mir.Inst, result *ir.Type, args ...*ir.Value) mir.Reg {
	for i, arg := range args {
		in.Src[i] = s.Use(arg)
	}
	return s.Def(ClassOf(result), in)
}

// Apply is Compute for an operation that is as wide as its first operand.
func (s *Selector) Apply(op mir.Op, result *ir.Type, args ...*ir.Value) mir.Reg {
	return s.Compute(mir.Inst{Op: op, Size: s.SizeOf(args[0].Type)}, result, args...)
}

// CopyTo emits a copy of size bytes into a physical register, which it returns.
func (s *Selector) CopyTo(physical, r mir.Reg, size uint8) mir.Reg {
	s.Emit(mir.Inst{Op: mir.Copy, Size: size, Dst: physical, Src: mir.Srcs(r)})
	return physical
}

// CopyOf emits a copy of a register into a new one that holds a t.
func (s *Selector) CopyOf(r mir.Reg, t *ir.Type) mir.Reg {
	return s.Def(ClassOf(t), mir.Inst{Op: mir.Copy, Size: s.SizeOf(t), Src: mir.Srcs(r)})
}

// Use asks for a value, and returns the register that will hold it.
// The members of a struct are in that one and those that follow it.
func (s *Selector) Use(v *ir.Value) mir.Reg {
	if v.IsConst() {
		return s.constantValue(v)
	}
	state := &s.values[v.ID]
	if state.reg != mir.None {
		return state.reg
	}
	if state.reg = mir.Reg(len(s.code.Regs)); v.Type.Kind != ir.StructKind {
		return s.New(ClassOf(v.Type))
	}
	for _, field := range v.Type.Fields {
		s.New(ClassOf(field))
	}
	return state.reg
}

// SetResult says which register holds member i of a struct, or for i zero any other value.
func (s *Selector) SetResult(v *ir.Value, i int, r mir.Reg) {
	if first := s.values[v.ID].reg; first != mir.None {
		s.bind(first+mir.Reg(i), r)
	}
}

// ClassOf is the class of the registers that hold a legal type.
func ClassOf(t *ir.Type) mir.Class {
	switch t.Kind {
	case ir.FloatKind:
		return mir.Float
	case ir.VectorKind:
		return mir.Vector
	}
	return mir.Int
}

// SizeOf is the size in bytes of a legal type. An i1 counts as an i32.
func (s *Selector) SizeOf(t *ir.Type) uint8 {
	switch {
	case t.IsPtr():
		return s.target.Machine.WordSize
	case t == ir.I1:
		return 4
	}
	return uint8(t.Lanes() * t.Scalar().Bits / 8)
}
