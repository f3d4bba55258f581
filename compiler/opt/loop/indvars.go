package loop

import (
	"slices"

	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/pass"
)

// IndVars simplifies the counters of a loop. It merges twins; computes their final values without the loop,
// if it can tell how often that goes round; removes such a loop when nothing is left of it but counting;
// and widens a counter that cannot wrap, so that no iteration has to extend it.
var IndVars = &pass.Pass{Stage: indvars, OnFunc: runIndVars}

var (
	indvars          = door.NewStage("indvars", "simplifies and widens loop counters")
	indvarsCanonical = indvars.Rewrite("canonical-form")
	indvarsTwin      = indvars.Rewrite("twin")
	indvarsExitValue = indvars.Rewrite("exit-value")
	indvarsDelete    = indvars.Rewrite("delete-loop")
	indvarsWiden     = indvars.Rewrite("widen")
)

const maxCounters = 32

func runIndVars(c *pass.Context) {
	var idle []simpleLoop
	for _, l := range simpleLoops(c, indvarsCanonical) {
		if len(l.counters()) > maxCounters {
			continue
		}
		mergeTwins(c, l.counters())
		if count, ok := l.countdown(); ok && len(count.exit.Preds) == 1 && l.onlyCounts() && computeExitValues(c, l, count) {
			idle = append(idle, l)
			continue
		}
		for _, counter := range l.counters() {
			widen(c, l, counter)
		}
	}
	for _, l := range idle {
		if c.Allows(indvarsDelete) {
			edit.Decide(l.latch, exitBlocks(l.Loop)[0]) // what is left runs once, and is dead
		}
	}
}

func mergeTwins(c *pass.Context, counters []counter) {
	for i, a := range counters {
		for _, b := range counters[:i] {
			if b.phi.IsInstr() && ir.Same(a.start, b.start) && ir.Same(a.step, b.step) && c.Allows(indvarsTwin) {
				edit.MergeFlags(b.next, a.next)
				a.phi.Replace(b.phi)
				break
			}
		}
	}
}

// onlyCounts reports whether the loop has no effect and no cycle inside, and only its counters are used after it.
func (l simpleLoop) onlyCounts() bool {
	counters := l.counters()
	for _, b := range l.Blocks {
		if b != l.latch && slices.ContainsFunc(b.Succs(), func(succ *ir.Block) bool { return l.Index(succ) <= l.Index(b) }) {
			return false
		}
		for v := range b.All() {
			counts := slices.ContainsFunc(counters, func(c counter) bool { return v == c.phi || v == c.next })
			if v.Op != ir.OpBr && v.Op != ir.OpSwitch && v.HasSideEffects() || !counts && slices.ContainsFunc(v.Users, l.IsInvariant) {
				return false
			}
		}
	}
	return true
}

// computeExitValues replaces the uses of the counters after the loop, and reports whether none is left.
func computeExitValues(c *pass.Context, l simpleLoop, count countdown) bool {
	counters := l.counters()
	isUsed := func(v *ir.Value) bool { return slices.ContainsFunc(v.Users, l.IsInvariant) }
	if !slices.ContainsFunc(counters, func(c counter) bool { return isUsed(c.phi) || isUsed(c.next) }) {
		return true
	}
	if !c.Allows(indvarsExitValue) {
		return false
	}
	for phi := range count.exit.Phis() {
		phi.Replace(phi.Args[0])
	}
	build := ir.Before(count.exit.First)
	rounds := count.backEdges(build)
	for _, counter := range counters {
		// With no round, a poison step never reached the phi.
		step := build.Freeze(counter.step)
		last := build.Binary(ir.OpAdd, counter.start, build.Binary(ir.OpMul, build.Resize(ir.OpZExt, rounds, step.Type), step))
		l.replaceAfter(counter.phi, last)
		l.replaceAfter(counter.next, build.Binary(ir.OpAdd, last, step))
	}
	return true
}

func (l simpleLoop) replaceAfter(v, final *ir.Value) {
	for _, use := range edit.UsesOutside(v, l.Contains) {
		use.User.SetArg(use.Index, final)
	}
}
