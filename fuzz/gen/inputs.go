package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

const bufferSize = 64

func (g *generator) entryParams() []*ir.Type {
	params := append(make([]*ir.Type, 0, 12), g.ints...)
	params = append(params, g.vectors...)
	if g.has(Floats) {
		params = append(params, g.floats...)
	}
	for range g.Between(1, 3) {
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

// chooseInputs gives the entry's parameters their values on each thread.
func (g *generator) chooseInputs(count int) []interp.Input {
	inputs := make([]interp.Input, count)
	for t := range inputs {
		inputs[t] = interp.Input{Args: make([]interp.Value, len(g.fn.Params)), Seed: g.Bits(8) & 0xff}
	}
	var pointee *ir.Type
	for i, p := range g.fn.Params {
		if p.Type.IsPtr() {
			if pointee == nil {
				pointee = g.storableType()
			}
			g.chooseBuffer(inputs, p, pointee)
		} else {
			g.chooseArguments(p)
		}
		if last := count - 1; !p.Type.IsPtr() && g.sometimes(Poison, 25) {
			g.fn.set(p, last, interp.PoisonOf(p.Type))
		}
		for t := range inputs {
			inputs[t].Args[i] = g.sample(g.fn, p, t).Clone()
		}
		if g.has(Attributes) {
			g.fn.Attrs = g.fn.Attrs.WithParam(i, g.trueAttributes(p))
		}
	}
	if g.sometimes(Observers, 50) {
		g.observersWrite = true
		for t := range inputs {
			inputs[t].Conduct = interp.Writes
		}
	}
	if g.has(Observers | Assumes) {
		inputs[count-1].Conduct |= interp.Exits
	}
	return inputs
}

func (g *generator) chooseArguments(p *ir.Value) {
	small := isInteger(p) && g.Percent(20) // fit to be a shift amount, an index or a trip count
	for t := range g.active.all {
		arg := g.newValue(p.Type)
		if other := dice.Pick(g.Dice, g.fn.Params[:p.Bits+1]...); other != p && other.Type == p.Type && g.Percent(35) {
			copy(arg.Words, g.sample(g.fn, other, t).Words)
		} else {
			for lane := range arg.Lanes {
				g.chooseLane(lane, small)
			}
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
