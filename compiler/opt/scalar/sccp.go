package scalar

import (
	"slices"

	"misfold/compiler/analysis/apint"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/fold"
	"misfold/compiler/opt/pass"
)

// SCCP is Wegman and Zadeck's sparse conditional constant propagation. It supposes that no block runs
// and that every value is constant, and retracts only what the entry forces it to. The solution rests on
// choices for undef that must agree with each other, so it is applied as a whole or not at all.
var SCCP = &pass.Pass{Stage: sccp, OnFunc: runSCCP}

var (
	sccp      = door.NewStage("sccp", "propagates constants along the branches that can be taken")
	sccpApply = sccp.Rewrite("propagate")
)

type solver struct {
	f *ir.Func
	// By value ID: nil while nothing has reached it, then perhaps a constant, and at last the value itself.
	values []*ir.Value
	blocks []blockState // by ID

	newBlocks []*ir.Block
	lowered   []*ir.Value
	args      []*ir.Value
}

type blockState struct {
	runs, leavesAnyhow bool
	leavesFor          *ir.Block
}

func runSCCP(c *pass.Context) {
	s := solver{f: c.Func, values: make([]*ir.Value, c.Func.NumValues()), blocks: make([]blockState, c.Func.NumBlocks())}
	s.solve()
	if !s.isNews() || !c.Allows(sccpApply) {
		return
	}
	for v := range c.Func.All() {
		if s.isReplaceable(v) {
			if v.ReplaceUses(s.values[v.ID]); v.IsDead() {
				v.Erase()
			}
		}
	}
	for _, b := range c.Func.Blocks {
		if s.isDecided(b) {
			edit.Decide(b, s.blocks[b.ID].leavesFor)
		}
	}
	c.Func.RemoveUnreachable()
}

func (s *solver) isReplaceable(v *ir.Value) bool {
	return s.values[v.ID] != nil && s.values[v.ID] != v && len(v.Users) > 0
}

func (s *solver) isDecided(b *ir.Block) bool {
	return s.blocks[b.ID].leavesFor != nil && !s.blocks[b.ID].leavesAnyhow
}

func (s *solver) isNews() bool {
	for v := range s.f.All() {
		if s.isReplaceable(v) {
			return true
		}
	}
	return slices.ContainsFunc(s.f.Blocks, s.isDecided)
}

func (s *solver) solve() {
	s.reach(s.f.Entry())
	for len(s.newBlocks)+len(s.lowered) > 0 {
		if n := len(s.lowered) - 1; n >= 0 {
			v := s.lowered[n]
			s.lowered = s.lowered[:n]
			for _, user := range v.Users {
				if s.values[user.ID] != nil || user.Op.IsTerminator() && s.hasLeft(user.Block) {
					s.visit(user)
				}
			}
			continue
		}
		b := s.newBlocks[0]
		s.newBlocks = s.newBlocks[1:]
		for v := range b.All() {
			s.visit(v)
		}
	}
}

func (s *solver) hasLeft(b *ir.Block) bool {
	return s.blocks[b.ID].leavesAnyhow || s.blocks[b.ID].leavesFor != nil
}

func (s *solver) reach(b *ir.Block) {
	if state := &s.blocks[b.ID]; !state.runs {
		state.runs, s.newBlocks = true, append(s.newBlocks, b)
	} else if s.hasLeft(b) {
		for phi := range b.Phis() {
			s.visit(phi)
		}
	}
}

func (s *solver) valueOf(v *ir.Value) *ir.Value {
	if v.IsInstr() {
		return s.values[v.ID]
	}
	return v
}

func (s *solver) visit(v *ir.Value) {
	if old := s.values[v.ID]; old != v && !v.Type.IsVoid() {
		if s.values[v.ID] = meet(v, old, s.evaluate(v)); old != nil && s.values[v.ID] != old {
			s.lowered = append(s.lowered, v)
		}
	}
	if v.Op.IsTerminator() {
		s.leave(v)
	}
}

func (s *solver) leave(t *ir.Value) {
	state := &s.blocks[t.Block.ID]
	var only *ir.Block
	if cond := edit.Condition(t); cond != nil {
		only = edit.Destination(t, s.valueOf(cond))
	}
	switch {
	case state.leavesAnyhow || only != nil && only == state.leavesFor:
	case only != nil && state.leavesFor == nil:
		state.leavesFor = only
		s.reach(only)
	default:
		state.leavesAnyhow = true
		for _, succ := range t.Blocks {
			s.reach(succ)
		}
	}
}

// meet is a constant that refines both a and b, or else v. Either may be nil, for nothing.
func meet(v, a, b *ir.Value) *ir.Value {
	refines := func(c, vague *ir.Value) bool {
		return vague.Op == ir.OpPoison || vague.Op == ir.OpUndef && (c.Uniform() != nil || c.Op == ir.OpZero || c.Op == ir.OpGlobal)
	}
	switch {
	case a != nil && !a.IsConst() || b != nil && !b.IsConst():
		return v
	case a == nil:
		return b
	case b == nil || ir.Same(a, b) || refines(a, b):
		return a
	case refines(b, a):
		return b
	}
	return v
}

func (s *solver) evaluate(v *ir.Value) *ir.Value {
	if v.Op == ir.OpPhi {
		return s.evaluatePhi(v)
	}
	s.args = s.args[:0]
	for _, arg := range v.Args {
		s.args = append(s.args, s.valueOf(arg))
	}
	if c := fold.Constant(s.f, v, s.args); c != nil {
		return c
	}
	switch v.Op {
	case ir.OpSelect:
		if cond := s.args[0]; cond.Op == ir.OpInt {
			return s.args[2-cond.Bits]
		}
		return meet(v, s.args[1], s.args[2])
	case ir.OpAnd, ir.OpMul, ir.OpOr:
		for _, arg := range s.args {
			if n, ok := apint.Of(arg); ok && (n.IsZero() && v.Op != ir.OpOr || n.IsOnes() && v.Op == ir.OpOr) {
				return n.Const(v.Type)
			}
		}
	}
	return v
}

func (s *solver) evaluatePhi(phi *ir.Value) (result *ir.Value) {
	const maxEdges = 64 // since each new edge has the phi looked at again
	if len(phi.Args) == 0 || len(phi.Args) > maxEdges {
		return phi
	}
	for i, from := range phi.Blocks {
		if state := s.blocks[from.ID]; state.leavesAnyhow || state.leavesFor == phi.Block {
			result = meet(phi, result, s.valueOf(phi.Args[i]))
		}
	}
	return result
}
