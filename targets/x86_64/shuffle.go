package x86_64

import (
	"slices"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	shuffleByImmRewrite = stage.Rewrite("shuffle-without-table")
	scalarSplatRewrite  = stage.Rewrite("splat-scalar")
)

// shuffleStep is an instruction that does a shuffle with no table of bytes.
type shuffleStep struct {
	op      mir.Op
	imm     int64
	swapped bool // it takes the operands in the other order
}

// selectors packs four choices of a lane into an immediate. A lane that does not matter stays.
func selectors(lanes ...int) (imm int64) {
	for i, lane := range lanes {
		if lane < 0 {
			lane = i
		}
		imm |= int64(lane&3) << (2 * i)
	}
	return imm
}

// within reports whether all the lanes that matter are from low up to, but not including, high.
func within(lanes []int, low, high int) bool {
	return !slices.ContainsFunc(lanes, func(lane int) bool { return lane >= 0 && lane < low || lane >= high })
}

// planShuffle finds one or two instructions for a mask of bytes, or gives nil.
func planShuffle(m codegen.Mask) []shuffleStep {
	if m.IsUnary() {
		if steps := planUnary(m); steps != nil {
			return steps
		}
	}
	for _, swapped := range [...]bool{false, true} {
		if step, ok := planBinary(m); ok {
			step.swapped = swapped
			return []shuffleStep{step}
		}
		m = m.Swapped()
	}
	return nil
}

func planUnary(m codegen.Mask) (steps []shuffleStep) {
	if dwords := m.InLanes(4); dwords != nil {
		return []shuffleStep{{op: pshufd, imm: selectors(dwords...)}}
	}
	words := m.InLanes(8)
	if words == nil || !within(words[:4], 0, 4) || !within(words[4:], 4, 8) {
		return nil
	}
	for i, op := range [...]mir.Op{pshuflw, pshufhw} {
		if imm := selectors(words[4*i:][:4]...); imm != selectors(0, 1, 2, 3) {
			steps = append(steps, shuffleStep{op: op, imm: imm})
		}
	}
	return steps
}

// planBinary tries the instructions with two operands, which for a unary mask are the same one.
func planBinary(m codegen.Mask) (shuffleStep, bool) {
	for op := punpcklbw; op <= punpckhqdq; op++ {
		size, half := 1<<((op-punpcklbw)%4), int(op-punpcklbw)/4*8
		if m.Matches(func(i int) int { return half + i/size/2*size + i%size + i/size%2*16 }) {
			return shuffleStep{op: op}, true
		}
	}
	for shift := 1; shift < 16; shift++ {
		if m.Matches(func(i int) int { return (i + shift) ^ 16 }) {
			return shuffleStep{op: palignr, imm: int64(shift)}, true
		}
	}
	if words := m.InLanes(8); words != nil && m.Matches(func(i int) int { return i | m[i]&16 }) {
		step := shuffleStep{op: pblendw}
		for i, lane := range words {
			step.imm |= int64(max(lane, 0)/8) << i
		}
		return step, true
	}
	return planDwords(m.InLanes(4))
}

// planDwords takes two lanes from each operand, or changes one lane of the first.
func planDwords(lanes []int) (shuffleStep, bool) {
	if lanes == nil {
		return shuffleStep{}, false
	}
	if within(lanes[:2], 0, 4) && within(lanes[2:], 4, 8) {
		return shuffleStep{op: shufps, imm: selectors(lanes...)}, true
	}
	step, changes := shuffleStep{op: insertps}, 0
	for i, lane := range lanes {
		if lane >= 0 && lane != i {
			step.imm = int64(lane&3<<6 | i<<4)
			if changes++; lane < 4 {
				return step, false
			}
		}
	}
	return step, changes == 1
}

// isCostly reports whether a shuffle takes two tables and three instructions.
func isCostly(m codegen.Mask) bool { return !m.IsUnary() && planShuffle(m) == nil }

func (s selector) shuffle(v *ir.Value) mir.Reg {
	x, y, m := s.MergeShuffles(v)
	var first, second mir.Reg
	if x.Op == ir.OpInsertElement && x.Args[2].IsZero() && slices.Max(m) < 16/x.Type.Len &&
		s.Allows(scalarSplatRewrite) {
		first = s.seed(x.Args[1])
	} else {
		first = s.Use(x)
	}
	if second = first; !m.IsUnary() {
		second = s.Use(y)
	}
	if m.Matches(func(i int) int { return i }) {
		return first
	}
	steps := planShuffle(m)
	if steps == nil || !s.Allows(shuffleByImmRewrite) {
		return s.shuffleByTable(first, second, m)
	}
	for _, step := range steps {
		if step.swapped {
			first, second = second, first
		}
		if ops[step.op].Traits.Has(mir.Tied) {
			first = s.apply(step.op, first, second, step.imm)
		} else {
			first = s.from(step.op, first, step.imm)
		}
	}
	return first
}

func (s selector) shuffleByTable(x, y mir.Reg, m codegen.Mask) mir.Reg {
	pick := func(from mir.Reg, m codegen.Mask) mir.Reg { return s.apply(pshufb, from, s.Use(m.Table()), 0) }
	if m.IsUnary() {
		return pick(x, m)
	}
	return s.apply(por, pick(x, m), pick(y, m.Swapped()), 0)
}
