package scalar

import (
	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/analysis/lazy"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/pass"
)

// CorrelatedPropagation uses the ranges that operands have where an instruction stands: to decide it,
// to pick a cheaper operation, or to add the flags that it deserves. A range may fail only for poison,
// and each instruction changed here was poison or UB then anyway.
var CorrelatedPropagation = &pass.Pass{Stage: correlated, OnFunc: runCorrelated}

var (
	correlated         = door.NewStage("correlated-propagation", "uses the ranges that branches imply")
	correlatedReplace  = correlated.Rewrite("replace")
	correlatedUnsigned = correlated.Rewrite("unsigned")
	correlatedFlags    = correlated.Rewrite("flags")
	correlatedCase     = correlated.Rewrite("dead-case")
)

type propagator struct {
	*pass.Context
	ranges *lazy.Ranges
}

func runCorrelated(c *pass.Context) {
	p := propagator{c, lazy.New(c.Func, c.Dom())}
	defer p.ranges.Release()
	var switches []*ir.Value
	var tested []analysis.Range
	for _, b := range c.Dom().Order {
		for v := range b.All() {
			if v.Op == ir.OpSwitch {
				switches, tested = append(switches, v), append(tested, p.operand(v, 0))
			} else if len(v.Users) > 0 && lazy.Tracks(v) && (v.Op.IsPure() || apint.IsIntrinsic(v.Intrinsic())) {
				p.visit(v)
			}
		}
	}
	for i, t := range switches { // last, since the ranges need the flow graph as it was
		p.pruneCases(t, tested[i])
	}
}

func (p *propagator) operand(v *ir.Value, i int) analysis.Range { return p.ranges.At(v.Args[i], v) }

func (p *propagator) visit(v *ir.Value) {
	if simpler := p.simplify(v); simpler != nil {
		if simpler != v && p.Allows(correlatedReplace) {
			v.Replace(simpler)
		}
		return
	}
	if !v.Type.IsInt() {
		return
	}
	var flags ir.Flags
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		if both := ir.NUW | ir.NSW; v.Flags&both != both {
			flags = p.operand(v, 0).NoWrap(v.Op, p.operand(v, 1))
		}
	case ir.OpZExt:
		if p.operand(v, 0).IsNonNegative() {
			flags = ir.NNeg
		}
	case ir.OpSExt:
		p.makeUnsigned(v, ir.OpZExt, ir.NNeg, 1)
	case ir.OpAShr:
		p.makeUnsigned(v, ir.OpLShr, 0, 1)
	case ir.OpSDiv:
		p.makeUnsigned(v, ir.OpUDiv, 0, 2)
	case ir.OpSRem:
		p.makeUnsigned(v, ir.OpURem, 0, 2)
	}
	if flags&^v.Flags != 0 && p.Allows(correlatedFlags) {
		v.Flags |= flags
	}
}

// makeUnsigned changes the operation of v if its first few operands are not negative.
func (p *propagator) makeUnsigned(v *ir.Value, op ir.Op, flags ir.Flags, operands int) {
	for i := range operands {
		if !p.operand(v, i).IsNonNegative() {
			return
		}
	}
	if p.Allows(correlatedUnsigned) {
		v.Op, v.Flags = op, v.Flags|flags
	}
}

func (p *propagator) simplify(v *ir.Value) *ir.Value {
	if c := lazy.Constant(p.ranges.Defined(v), v.Type); c != nil {
		return c
	}
	switch v.Op {
	case ir.OpICmp:
		if outcome, known := p.ranges.Closely(v.Args[0], v).Compare(v.Pred, p.operand(v, 1)); known {
			return ir.Bool(outcome)
		}
	case ir.OpSelect:
		if cond, known := p.operand(v, 0).Single(); known {
			return v.Args[2-cond.Uint64()]
		}
	case ir.OpURem:
		if p.holds(ir.ULT, v, 0, 1) {
			return v.Args[0]
		}
	case ir.OpAnd:
		if mask, ok := apint.Of(v.Args[1]); ok && mask.IsLowMask() && p.holds(ir.ULE, v, 0, 1) {
			return v.Args[0]
		}
	case ir.OpCall:
		return p.simplifyIntrinsic(v)
	}
	return nil
}

func (p *propagator) holds(pred ir.Pred, v *ir.Value, i, j int) bool {
	outcome, known := p.operand(v, i).Compare(pred, p.operand(v, j))
	return known && outcome
}

func (p *propagator) simplifyIntrinsic(v *ir.Value) *ir.Value {
	switch id := v.Intrinsic(); id {
	case ir.Abs:
		if p.operand(v, 1).IsNonNegative() {
			return v.Args[1]
		}
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		switch pred := apint.PicksFirst(id); {
		case p.holds(pred, v, 1, 2):
			return v.Args[1]
		case p.holds(pred, v, 2, 1):
			return v.Args[2]
		}
	}
	return nil
}

func (p *propagator) pruneCases(t *ir.Value, tested analysis.Range) {
	for i := len(t.Args) - 1; i > 0; i-- {
		if !tested.Contains(apint.Encoding(t.Args[i])) && p.Allows(correlatedCase) {
			edit.RemoveCase(t, i)
		}
	}
}
