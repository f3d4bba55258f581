package refine

import (
	"cmp"
	"math/bits"
	"slices"

	"misfold/compiler/ir"
	"misfold/interp"
)

const (
	searchFuel    = 10_000    // of the source on one input
	patientFuel   = 4_000_000 // where nothing ends with less
	stepsPerInput = 1_000     // of the budget
	hopeless      = 96        // inputs after which a function that decides none is given up
)

// search spends the budget: half on inputs that are chosen blindly, and the rest on ones that are steered.
func (c *checker) search() {
	budget := c.options.Budget
	m := newMaker(Choice{Count: budget, Seed: c.options.Seed, NoUndef: c.options.NoUndef, CopyPoison: c.options.CopyPoison}, []*ir.Func{c.source.Func, c.target.Func})
	limit := c.steps + int64(budget)*stepsPerInput
	goOn := func(halves int64) bool { // of the steps that the budget allows
		stuck := c.result.Defined == 0 && c.result.Tried >= hopeless && c.result.Decided < c.result.Tried/2
		return !c.isSettled() && c.steps < limit*halves/2 && !stuck
	}
	inputs, exhaustive := m.all()
	for i := 0; i < len(inputs) && goOn(2); i++ {
		c.try(inputs[i], nil, searchFuel)
	}
	if !exhaustive {
		inputs = slices.Clone(c.options.Inputs)
		for i := 0; i < (budget+1)/2 && goOn(1); i++ {
			inputs = append(inputs, m.input(i))
			c.try(inputs[len(inputs)-1], nil, searchFuel)
		}
		s := steering{checker: c, maker: m, seen: map[*ir.Value]*site{}}
		for _, in := range inputs[:min(len(inputs), budget/16+1)] {
			s.consider(in)
		}
		for i := 0; i < budget/2 && len(s.corpus) > 0 && goOn(2); i++ {
			in := s.next()
			c.try(in, nil, searchFuel)
			s.consider(in)
		}
	}
	outOfFuel := slices.ContainsFunc(c.reasons, func(r reason) bool { return r.ending == interp.OutOfFuel })
	if c.result.Defined == 0 && outOfFuel && len(inputs) > 0 && budget >= Thorough && !c.isSettled() {
		c.try(inputs[0], nil, patientFuel)
	}
}

// steering keeps the inputs that made some instruction do something new, and bends them
// so that a compare just flips or an operation just overflows.
type steering struct {
	*checker
	*maker
	seen   map[*ir.Value]*site
	corpus []probed
}

// site is what has been seen of one instruction.
type site struct {
	outcomes uint16
	tries    int
}

// goal is two numbers of one run that it would be interesting to make equal.
type goal struct {
	v          *ir.Value
	have, want int64
	width      int
	inTarget   bool
}

type probed struct {
	in    interp.Input
	goals []goal
}

const (
	probeFuel = 1_000
	mostGoals = 64
)

// consider keeps an input if it is new in some way.
func (s *steering) consider(in interp.Input) {
	p, isNew := probed{in: in}, false
	for i, side := range []Side{s.source, s.target} {
		s.probe(side, in, func(step interp.Step) {
			at := s.seen[step.Instr]
			if at == nil {
				at = new(site)
				s.seen[step.Instr] = at
			}
			g, outcome := s.goalOf(step)
			isNew, at.outcomes = isNew || at.outcomes&outcome == 0, at.outcomes|outcome
			if g.inTarget = i == 1; g.v != nil && g.have != g.want && len(p.goals) < (i+1)*mostGoals {
				p.goals = append(p.goals, g)
			}
		})
	}
	if isNew {
		s.corpus = append(s.corpus, p)
	}
}

func (s *steering) probe(side Side, in interp.Input, hook func(interp.Step)) {
	o := s.run(side, in, interp.Options{Mode: interp.Target, Fuel: probeFuel, Hook: hook})
	s.steps += 4 * o.Steps // a run with a hook is that much slower
	o.Release()
}

// subject is the number that a step's goal is about, if it has one.
func subject(step interp.Step) (x interp.Value, ok bool) {
	switch v := step.Instr; {
	case v.Op == ir.OpICmp || v.Op == ir.OpFCmp || v.Op == ir.OpSwitch:
		x = step.Operand(0)
	case v.Op.IsIntBinary() || v.Op.IsCall() || v.Op == ir.OpTrunc:
		x = step.Value
	}
	return x, len(x.Words) > 0 && !x.Type.IsAggregate() && x.Type.Scalar() != ir.I1 && x.IsConcrete()
}

// goalOf gives a step's goal, if it has one, and one bit that classifies what it did.
func (s *steering) goalOf(step interp.Step) (g goal, outcome uint16) {
	x, ok := subject(step)
	if !ok {
		if len(step.Value.Words) > 0 && step.Value.Has(interp.Poison) {
			return goal{}, 1
		}
		return goal{}, 2
	}
	g = goal{v: step.Instr, have: x.Int64(), width: min(x.Type.Scalar().Bits, 64)}
	if g.width == 0 {
		g.width = 64
	}
	lowest, against := int64(-1)<<(g.width-1), int64(0)
	switch v := step.Instr; v.Op {
	case ir.OpICmp, ir.OpFCmp:
		g.want = step.Operand(1).Int64()
		against = g.want
	case ir.OpSwitch:
		g.want = step.Operand(s.IntN(len(v.Args))).Int64()
	default:
		g.want = pick(s.maker, 0, lowest, ^lowest, -1)
	}
	class := 3*(cmp.Compare(g.have, against)+1) + cmp.Compare(uint64(g.have), uint64(against)) + 1
	return g, 4 << class
}

// next bends one number of an input that was kept.
func (s *steering) next() interp.Input {
	p := s.corpus[max(s.IntN(len(s.corpus)), s.IntN(len(s.corpus)))]
	in := p.in.Clone()
	s.in, s.lanes, s.tame = in, s.lanes[:0], false
	knobs := s.knobs(in)
	if len(knobs) == 0 || s.observes && s.oneIn(8) {
		in.Seed = s.Uint64N(1 << 16)
		return in
	}
	k := pick(s.maker, knobs...)
	if len(p.goals) == 0 || s.oneIn(5) {
		if k.lane.Type.IsPtr() {
			k.set(k.lane.Int64() + int64(s.small())*pick[int64](s.maker, 1, -1, 4, -4))
		} else {
			s.scalar(k.lane, nil)
			k.set(k.lane.Int64())
		}
		return in
	}
	g := pick(s.maker, p.goals...)
	for range 2 {
		if other := pick(s.maker, p.goals...); s.urgency(other) > s.urgency(g) {
			g = other
		}
	}
	s.seen[g.v].tries++
	s.solve(in, k, g)
	return in
}

// urgency favours compares, and those that have had few tries and shown few outcomes.
func (s *steering) urgency(g goal) int {
	at := s.seen[g.v]
	urgency := -at.tries - 4*bits.OnesCount16(at.outcomes)
	if !g.v.Op.IsIntBinary() {
		urgency += 16
	}
	return urgency
}

// solve moves a knob to where the goal would be met if it were linear in it, or were just an exclusive or of it.
func (s *steering) solve(in interp.Input, k knob, g goal) {
	x, gap := k.lane.Int64(), g.want-g.have
	if s.oneIn(4) {
		k.set(x ^ g.have ^ g.want)
		return
	}
	k.set(x + 1)
	side, slope := s.source, int64(0)
	if g.inTarget {
		side = s.target
	}
	s.probe(side, in, func(step interp.Step) {
		if moved, ok := subject(step); ok && step.Instr == g.v && slope == 0 {
			slope = moved.Int64() - g.have
			if g.v.Op == ir.OpICmp || g.v.Op == ir.OpFCmp {
				slope -= step.Operand(1).Int64() - g.want
			}
		}
	})
	switch {
	case slope == 0:
		k.set(x + gap<<s.IntN(min(k.lane.Width(), 64)))
	case slope&1 == 1 && s.oneIn(2):
		k.set(x + gap*inverse(slope))
	default:
		k.set(x + gap/slope + s.nudge())
	}
}

// inverse is that of an odd number, modulo 2^64. Each step doubles the bits that are right.
func inverse(n int64) int64 {
	x := n
	for range 5 {
		x *= 2 - n*x
	}
	return x
}

// knob is one number of an input.
type knob struct {
	lane   interp.Value
	data   []byte // where it lies in a buffer, if it does
	layout *ir.Layout
}

func (k knob) set(n int64) {
	k.lane.Words[0].Bits = interp.Bits(k.lane.Type, uint64(n)).Uint64()
	if k.data != nil {
		copy(k.data, k.lane.Bytes(k.layout))
	}
}

func (s *steering) knobs(in interp.Input) (knobs []knob) {
	for _, arg := range in.Args {
		for lane := range arg.Lanes {
			if lane.IsConcrete() && (lane.Type.Bits > 0 || lane.Words[0].Object != 0) {
				knobs, s.lanes = append(knobs, knob{lane: lane}), append(s.lanes, lane)
			}
		}
	}
	for _, b := range in.Buffers {
		if len(s.loaded) == 0 {
			break
		}
		t := pick(s.maker, s.loaded...)
		if size := int(s.layout.StoreSize(t)); len(b.Data) >= size {
			data := b.Data[s.IntN(len(b.Data)/size)*size:][:size]
			knobs = append(knobs, knob{interp.FromBytes(t, s.layout, data), data, s.layout})
		}
	}
	return knobs
}
