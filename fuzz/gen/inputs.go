package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

const (
	bufferSize = 64
	maxParams  = 12
)

func (g *generator) entryParams() []*ir.Type {
	params := append(make([]*ir.Type, 0, 12), g.ints...)
	params = append(params, g.vectors...)
	if g.has(Floats) {
		params = append(params, g.floats...)
	}
	for range g.Between(0, 2) {
		params = append(params, dice.Pick(g.Dice, params...))
	}
	for range g.Weighted(4, 3, 1) {
		params = append(params, ir.I1)
	}
	if g.has(Memory | Pointers) {
		for range g.Below(3) {
			params = append(params, ir.Ptr)
		}
	}
	return params
}

// chooseInputs gives the entry's first parameters their values on each thread. The arguments are read off at the end.
func (g *generator) chooseInputs(count int) []interp.Input {
	inputs := make([]interp.Input, count)
	g.observersWrite = g.sometimes(Observers, 50)
	for t := range inputs {
		if inputs[t].Seed = g.Bits(8) & 0xff; g.observersWrite {
			inputs[t].Conduct = interp.Writes
		}
	}
	if g.has(Observers | Assumes) {
		inputs[count-1].Conduct |= interp.Exits
	}
	pointee := g.storableType()
	for _, p := range g.fn.Params {
		if p.Type.IsPtr() {
			g.chooseBuffer(inputs, p, pointee)
		} else {
			g.chooseArguments(p)
		}
		g.describeParam(p)
	}
	return inputs
}

// newParam gives the entry one more parameter, which is a value that owes nothing to any other.
// It gives nil in a helper, or when there are enough.
func (g *generator) newParam(t *ir.Type) *ir.Value {
	if !g.isEntry() || len(g.fn.Params) >= maxParams || t.IsAggregate() || t.Scalar().IsPtr() {
		return nil
	}
	p := g.fn.NewValue(ir.OpParam, t)
	g.fn.SetParams(append(g.fn.Params, p))
	g.chooseArguments(p)
	g.describeParam(p)
	g.scope = append(g.scope, p)
	return p
}

func (g *generator) describeParam(p *ir.Value) {
	if g.has(Attributes) {
		here := g.cursor
		g.active, g.loop = g.alive, nil
		g.fn.Attrs = g.fn.Attrs.WithParam(int(p.Bits), g.trueAttributes(p))
		g.cursor = here
	}
}

func (g *generator) chooseArguments(p *ir.Value) {
	small := isInteger(p) && g.Percent(20) // fit to be a shift amount, an index or a trip count
	for t := range g.alive.all {
		arg := g.newValue(p.Type)
		if other := dice.Pick(g.Dice, g.fn.Params[:p.Bits+1]...); other != p && other.Type == p.Type && g.Percent(35) {
			copy(arg.Words, g.sample(g.fn, other, t).Words)
		} else {
			for lane := range arg.Lanes {
				g.chooseLane(lane, small)
			}
		}
		if t >= usualInputs-1 && g.sometimes(Poison, 30) { // the others stay fit for compiled code
			arg = interp.PoisonOf(p.Type)
		}
		g.fn.set(p, t, arg)
	}
}

func (g *generator) chooseLane(lane interp.Value, small bool) {
	t := lane.Type
	switch {
	case t.IsFloat():
		lane.Words[0].Bits = g.FloatBits(t)
	case small:
		lane.Words[0].Bits = uint64(g.Below(t.Bits))
	case t.Bits > 64:
		wide, _ := interp.FromConstant(g.Constant(t))
		copy(lane.Words, wide.Words)
	case t.Bits == 1 || g.Percent(20):
		lane.Words[0].Bits = g.Bits(t.Bits) & lowBits(t.Bits)
	default:
		lane.Words[0].Bits = g.Word(t.Bits) & lowBits(t.Bits)
	}
}

// chooseBuffer adds a buffer, and points p into it or, on some threads, into an earlier one.
// Buffers are the first objects, so the two are numbered alike.
func (g *generator) chooseBuffer(inputs []interp.Input, p *ir.Value, pointee *ir.Type) {
	size := layout.Size(pointee)
	number := g.addObject(&object{size: bufferSize, align: 16})
	g.fn.fact(p).pointee = ir.Array(int(min(bufferSize/size/2, 8)), pointee)
	for t := range inputs {
		data := make([]byte, 13)
		for i := range data {
			data[i] = byte(g.Word(8))
		}
		inputs[t].Buffers = append(inputs[t].Buffers, interp.Buffer{Size: bufferSize, Data: data})
		g.fn.set(p, t, interp.Pointer(ir.Ptr, g.Between(1, int(number)), size*uint64(g.Weighted(3, 1))))
	}
}

func lowBits(n int) uint64 { return 1<<n - 1 }
