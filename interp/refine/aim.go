package refine

import (
	"math/rand/v2"

	"misfold/interp"
)

// aim spends a few inputs on what the target has changed. They differ from the given ones only in the arguments
// that feed the change, so they mostly get as far as those do. Where these arguments have few values it tries
// them all, and else ones that take the constants of the change, in either version, to an edge.
func (c *checker) aim() {
	changed := changeBetween(c.source.Func, c.target.Func)
	if len(changed.params) == 0 {
		return
	}
	m := &maker{survey: &survey{}, Rand: rand.New(rand.NewPCG(c.options.Seed, uint64(len(changed.instrs))))}
	for _, v := range changed.instrs {
		for _, arg := range v.Args {
			m.constant(arg)
		}
	}
	given, count, bits := c.options.Inputs, c.options.Aimed, 0
	for _, i := range changed.params {
		bits += bitsIn(c.source.Func.Params[i].Type)
	}
	exhaustive := bits < 31 && 1<<bits <= 2*count
	if exhaustive {
		count = max(1<<bits, min(count, len(given)))
	}
	limit := c.steps + int64(count)*stepsPerInput
	for n := 0; n < count && c.steps < limit && !c.isSettled(); n++ {
		in := given[n%len(given)].Clone()
		args := make([]interp.Value, len(changed.params))
		for j, i := range changed.params {
			args[j] = in.Args[i]
		}
		if exhaustive {
			deal(uint64(n), args)
		} else if m.redraw(args); n%4 == 3 {
			m.spoil(interp.Input{Args: args}, false)
		}
		c.try(in, nil, searchFuel)
	}
}

// redraw gives most of the numbers in some arguments new values, in place.
func (m *maker) redraw(args []interp.Value) {
	m.lanes = m.lanes[:0]
	for _, arg := range args {
		for lane := range arg.Lanes {
			if !lane.IsConcrete() || lane.Type.IsPtr() {
				continue
			}
			if !m.oneIn(3) {
				m.scalar(lane, nil)
			}
			m.lanes = append(m.lanes, lane)
		}
	}
}
