package gen

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

// tuner chooses anew the arguments that a trigger has to itself. A wrong rewrite mostly shows only where the
// trigger is not poison, and a compare just flips or an operation overflows. Chance seldom brings that about.
type tuner struct {
	*generator
	trigger []*ir.Value // computations, the root last
	params  []*ir.Value // of the entry, that nothing else uses
	seen    []corners   // by instruction, on the threads that are done
	thread  int
}

// corners is a set of things that one instruction may do.
type corners uint32

const (
	isZero corners = 1 << iota
	isLowest
	isHighest // or infinite
	isOnes    // or NaN
	isNegative
	isPositive
	justBelow // the rest are about the operands
	justAbove
	firstOrder                    // nine bits, for the signed and the unsigned order
	firstBroken = firstOrder << 9 // one bit for each flag that would not hold

	plainCorners = isNegative | isPositive
)

// tune takes the instructions of a trigger, which need not have been executed yet, and leaves them executed.
func (g *generator) tune(trigger []*ir.Value) {
	const tries = 6 // for each thread
	if !g.canTune() || slices.ContainsFunc(trigger, func(v *ir.Value) bool { return !isComputation(v) }) {
		return
	}
	tu := tuner{generator: g, trigger: trigger, params: ownParams(trigger)}
	if len(tu.params) == 0 {
		return
	}
	tu.seen = make([]corners, len(trigger))
	for _, v := range trigger {
		g.fn.fact(v)
	}
	for tu.thread = range g.active.all {
		best, stale := tu.score(), false
		for range tries {
			p := dice.Pick(g.Dice, tu.params...)
			knob := tu.lane(p)
			old := knob.Bits
			knob.Bits = tu.propose(p.Type.Scalar(), old) & lowBits(width(p))
			if knob.Bits == old {
				continue
			}
			score := tu.score()
			if stale = score < best; stale {
				knob.Bits = old
			}
			best = max(best, score)
		}
		if stale {
			tu.score()
		}
		for i, v := range trigger {
			tu.seen[i] |= tu.cornersOf(v)
		}
	}
	tu.refresh()
}

func (g *generator) canTune() bool { return g.isEntry() && !g.repeats() }

func isComputation(v *ir.Value) bool {
	if v.Op == ir.OpCall {
		return v.Intrinsic().IsSpeculatable() && !v.Type.Scalar().IsPtr()
	}
	return v.Op.IsPure() && v.Op != ir.OpPhi && !v.Type.Scalar().IsPtr() && !v.Args[0].Type.Scalar().IsPtr()
}

// isNarrow reports whether each lane of v is one word.
func isNarrow(v *ir.Value) bool { return isArithmetic(v) && width(v) <= 64 }

func ownParams(trigger []*ir.Value) (params []*ir.Value) {
	isOutside := func(user *ir.Value) bool { return !slices.Contains(trigger, user) }
	for _, v := range trigger {
		for _, arg := range v.Args {
			if arg.Op == ir.OpParam && isNarrow(arg) && !slices.Contains(params, arg) && !slices.ContainsFunc(arg.Users, isOutside) {
				params = append(params, arg)
			}
		}
	}
	return params
}

// refresh forgets what was concluded from the old arguments.
func (tu *tuner) refresh() {
	for _, v := range tu.trigger {
		known := tu.fn.fact(v)
		known.dull, known.shaky = isNumber(v) && tu.isUniform(v), known.vague != 0 || known.lie || tu.restsOnShaky(v)
	}
	for _, p := range tu.params {
		tu.describeParam(p)
	}
}

// lane is the part of a value that this thread attends to.
func (tu *tuner) lane(v *ir.Value) *interp.Word {
	words := tu.sample(tu.fn, v, tu.thread).Words
	return &words[tu.thread%len(words)]
}

// score runs the trigger, and says how much it does that it did on no earlier thread.
func (tu *tuner) score() (score int) {
	const undefined, poison = -2, -1
	for i, v := range tu.trigger {
		if !tu.step(tu.fn, v, tu.thread) {
			for _, rest := range tu.trigger[i:] {
				tu.fn.set(rest, tu.thread, tu.vagueValue(rest.Type))
			}
			return undefined
		}
		fresh := tu.cornersOf(v) &^ tu.seen[i]
		score += bits.OnesCount32(uint32(fresh)) + 2*bits.OnesCount32(uint32(fresh&^plainCorners))
	}
	if tu.lane(tu.trigger[len(tu.trigger)-1]).Flags&interp.Poison != 0 {
		return poison
	}
	return score
}

func (tu *tuner) cornersOf(v *ir.Value) corners {
	if !isNarrow(v) || !tu.lane(v).IsConcrete() {
		return 0
	}
	if isFloat(v) {
		return floatCorner(v.Type.Scalar(), tu.lane(v).Bits)
	}
	number := func(v *ir.Value) apint.Int { return apint.New(width(v), tu.lane(v).Bits) }
	set := integerCorner(number(v))
	switch {
	case v.Op == ir.OpFCmp:
		set |= floatCorner(v.Args[0].Type.Scalar(), tu.lane(v.Args[0]).Bits) * firstOrder
	case v.Op == ir.OpICmp && isNarrow(v.Args[0]):
		set |= relation(number(v.Args[0]), number(v.Args[1]))
	case v.Op.IsIntBinary():
		for i, flag := range [...]ir.Flags{ir.NUW, ir.NSW, ir.Exact, ir.Disjoint} {
			if (v.Op.AllowedFlags() &^ v.Flags).Has(flag) {
				if _, holds := apint.Binary(v.Op, flag, number(v.Args[0]), number(v.Args[1])); !holds {
					set |= firstBroken << i
				}
			}
		}
	}
	return set
}

func integerCorner(n apint.Int) corners {
	switch {
	case n.IsZero():
		return isZero
	case n.IsOnes():
		return isOnes
	case n.IsSignedMin():
		return isLowest
	case n.IsNegative():
		return isNegative
	case n.Inc().IsNegative():
		return isHighest
	}
	return isPositive
}

func floatCorner(t *ir.Type, encoding uint64) corners {
	switch x := (interp.Value{Type: t, Words: []interp.Word{{Bits: encoding}}}).Float(); {
	case math.IsNaN(x):
		return isOnes
	case math.IsInf(x, 0):
		return isHighest
	case x == 0 && math.Signbit(x):
		return isLowest
	case x == 0:
		return isZero
	case x < 0:
		return isNegative
	}
	return isPositive
}

func relation(x, y apint.Int) corners {
	set := firstOrder << (3*(cmp.Compare(x.Int64(), y.Int64())+1) + cmp.Compare(x.Uint64(), y.Uint64()) + 1)
	switch gap := y.Sub(x); {
	case gap.IsOne():
		set |= justBelow
	case gap.IsOnes():
		set |= justAbove
	}
	return set
}

// propose is another value for an argument: one that would bring some instruction to an edge if that followed
// the argument plainly, or one near some operand, or any telling one.
func (tu *tuner) propose(t *ir.Type, old uint64) uint64 {
	v := dice.Pick(tu.Dice, tu.trigger...)
	operand := dice.Pick(tu.Dice, v.Args...)
	nudge := dice.Pick[uint64](tu.Dice, 0, 0, 1, math.MaxUint64)
	switch roll := tu.Below(8); {
	case t.IsFloat() && operand.Type.Scalar() == t && tu.Flip():
		return tu.lane(operand).Bits ^ uint64(tu.Below(2))<<(t.Bits-1) + nudge
	case t.IsFloat():
		return tu.FloatBits(t)
	case roll < 4 && v.Op.IsShift() && !v.Args[1].IsConst():
		return uint64(tu.Below(t.Bits))
	case roll < 4 && isNarrow(v) && isNarrow(v.Args[len(v.Args)-1]):
		sign := uint64(1) << (width(v) - 1)
		have, want := tu.lane(v).Bits, dice.Pick(tu.Dice, 0, sign, sign, sign-1, math.MaxUint64)
		if v.Op == ir.OpICmp {
			have, want = tu.lane(v.Args[0]).Bits, tu.lane(v.Args[1]).Bits+nudge
		}
		return dice.Pick(tu.Dice, old+want-have, old+want-have, old-want+have, old^want^have)
	case roll < 6 && isNarrow(operand):
		n := tu.lane(operand).Bits
		return dice.Pick(tu.Dice, n, n, -n, n&-n, old*n, old<<(n%64), old>>(n%64), old&^n) + nudge
	}
	return tu.Word(t.Bits)
}
