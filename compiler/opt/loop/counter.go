package loop

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
)

// A counter is an integer phi of a header, to which each iteration adds the same step.
type counter struct{ phi, next, start, step *ir.Value }

func (l simpleLoop) counters() (counters []counter) {
	for phi := range l.Header.Phis() {
		next := phi.Incoming(l.latch)
		if i := slices.Index(next.Args, phi); next.Op == ir.OpAdd && phi.Type.IsInt() && i >= 0 && l.IsInvariant(next.Args[1-i]) {
			counters = append(counters, counter{phi, next, phi.Incoming(l.preheader), next.Args[1-i]})
		}
	}
	return counters
}

// A countdown is a loop whose only exit is at its latch, and that goes round while `tested pred bound`.
// The counter moves by one towards the bound, so it cannot wrap past it, and the loop ends.
type countdown struct {
	counter
	tested, bound *ir.Value // tested is phi or next
	pred          ir.Pred
	exit          *ir.Block
}

func (l simpleLoop) countdown() (countdown, bool) {
	exits, test := l.Exits(), l.latch.Last
	if len(exits) != 1 || exits[0].From != l.latch || !edit.IsCondBr(test) {
		return countdown{}, false
	}
	for _, c := range l.counters() {
		for _, tested := range []*ir.Value{c.next, c.phi} {
			pred, bound, ok := analysis.Comparison(test.Args[0], test.Blocks[0] == l.Header, tested)
			step, constant := apint.Of(c.step)
			if !ok || !constant || !l.IsInvariant(bound) || step.Width() == 1 {
				continue
			}
			if order := pred.Unsigned(); step.IsOne() && (pred == ir.NE || order == ir.ULT) || step.IsOnes() && (pred == ir.NE || order == ir.UGT) {
				return countdown{c, tested, bound, pred, exits[0].To()}, true
			}
		}
	}
	return countdown{}, false
}

// backEdges computes how often the loop went round. It must be built where the loop's first test
// is sure to run or to have run, which is UB unless the start and the bound are well defined.
func (c countdown) backEdges(build ir.Builder) *ir.Value {
	first, last := c.start, c.bound
	if c.tested == c.next {
		first = build.Binary(ir.OpAdd, first, c.step)
	}
	if c.pred != ir.NE {
		last = build.Select(build.Cmp(c.pred, first, last), last, first)
	}
	if c.step.Bits == 1 {
		return build.Binary(ir.OpSub, last, first)
	}
	return build.Binary(ir.OpSub, first, last)
}
