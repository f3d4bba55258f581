package legalize

import (
	"slices"

	"misfold/compiler/ir"
)

func sequence(n int, item func(i int) int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = item(i)
	}
	return list
}

// definedMask is the mask of a shuffle, with -1 also for the lanes that it takes from poison.
func definedMask(v *ir.Value) []int {
	return sequence(v.Type.Len, func(i int) int {
		lane := v.Indices()[i]
		if lane >= 0 && v.Args[lane/v.Args[0].Type.Len].Op == ir.OpPoison {
			return -1
		}
		return lane
	})
}

// shuffle picks lanes of x and then y, which have one type, into a vector of type t.
func (e *expander) shuffle(t *ir.Type, x, y *group, mask []int) *group {
	n := x.t.Len
	if e.isPackable(t) && e.isPackable(x.t) && (x.scalars == nil || y.scalars == nil) {
		junk := countRegisters(x.t)*registerOf(t.Elem).Len - n
		padded := sequence(len(mask), func(i int) int {
			if mask[i] >= n {
				return mask[i] + junk
			}
			return mask[i]
		})
		if registers := e.shuffleRegisters(slices.Concat(e.registers(x), e.registers(y)), padded); registers != nil {
			return e.ofRegisters(t, registers)
		}
	}
	anyLane := max(slices.Max(mask), 0) // so that a splat with undef lanes stays a splat
	return e.ofScalars(t, e.generate(len(mask), func(i int) *ir.Value {
		lane := mask[i]
		if lane < 0 {
			lane = anyLane
		}
		if lane < n {
			return e.lanes(x)[lane]
		}
		return e.lanes(y)[lane-n]
	})...)
}

// source is where a lane comes from. It has no register if any value will do.
type source struct {
	register *ir.Value
	lane     int
}

// shuffleRegisters picks lanes, numbered through all the registers, or gives nil if the target would do it badly.
func (e *expander) shuffleRegisters(registers []*ir.Value, mask []int) []*ir.Value {
	t := registers[0].Type
	result := e.list(ceilDiv(len(mask), t.Len))
	for i := range result {
		sources := make([]source, t.Len)
		for k, lane := range mask[i*t.Len : min((i+1)*t.Len, len(mask))] {
			if lane >= 0 {
				sources[k] = source{registers[lane/t.Len], lane % t.Len}
			}
		}
		plan, ok := e.planCombined(t, sources)
		if !ok {
			plan, ok = e.planShuffle(t, sources)
		}
		if !ok {
			return nil
		}
		if result[i] = plan.x; plan.mask != nil {
			result[i] = e.emitShuffle(plan.x, plan.y, plan.mask)
		}
	}
	return result
}

// shufflePlan is one shuffle, or with no mask just x.
type shufflePlan struct {
	x, y *ir.Value
	mask []int
}

func (e *expander) planShuffle(t *ir.Type, sources []source) (shufflePlan, bool) {
	var operands []*ir.Value
	mask, inPlace := make([]int, t.Len), true
	for i, from := range sources {
		if mask[i] = -1; from.register == nil {
			continue
		}
		if !slices.Contains(operands, from.register) {
			operands = append(operands, from.register)
		}
		mask[i] = slices.Index(operands, from.register)*t.Len + from.lane
		inPlace = inPlace && mask[i] == i
	}
	switch {
	case len(operands) == 0:
		return shufflePlan{x: ir.Zero(t)}, true
	case inPlace:
		return shufflePlan{x: operands[0]}, true
	}
	return shufflePlan{operands[0], operands[len(operands)-1], mask}, len(operands) <= 2 && e.shuffles(t, mask)
}

// planCombined looks through the shuffles that made the sources.
func (e *expander) planCombined(t *ir.Type, sources []source) (shufflePlan, bool) {
	deeper, rewrite, found := slices.Clone(sources), shuffleOfShuffle, false
	for i, from := range sources {
		inner := from.register
		if inner == nil || inner.Op != ir.OpShuffleVector {
			continue
		}
		lane := inner.Indices()[from.lane]
		if isSplat(inner.Indices()) {
			rewrite = shuffleOfSplat
			if undef := slices.Index(inner.Indices(), -1); undef >= 0 && e.door.Planted(plantUndefSplat) {
				lane = undef
			}
		}
		if deeper[i], found = (source{}), true; lane >= 0 {
			deeper[i] = source{inner.Args[lane/t.Len], lane % t.Len}
		}
	}
	if !found {
		return shufflePlan{}, false
	}
	plan, ok := e.planShuffle(t, deeper)
	costly := ok && plan.mask != nil && e.rules.CostlyShuffle != nil && e.rules.CostlyShuffle(plan.mask)
	return plan, ok && !costly && e.door.Allows(rewrite)
}

func isSplat(mask []int) bool {
	splat := slices.Max(mask)
	return !slices.ContainsFunc(mask, func(lane int) bool { return lane >= 0 && lane != splat })
}

func (e *expander) shuffles(t *ir.Type, mask []int) bool {
	return e.rules.Shuffles != nil && e.rules.Shuffles(t, mask)
}

func (e *expander) emitShuffle(x, y *ir.Value, mask []int) *ir.Value {
	return ir.Before(e.at).Shuffle(x, y, mask)
}
