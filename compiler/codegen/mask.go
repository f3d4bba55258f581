package codegen

import (
	"slices"

	"misfold/compiler/ir"
)

var mergeShufflesRewrite = stage.Rewrite("merge-shuffles")

// Mask is the mask of a shuffle of two 16-byte vectors. A lane of -1 may hold anything.
type Mask []int

// IsUnary reports whether the shuffle reads its first operand only.
func (m Mask) IsUnary() bool { return slices.Max(m) < len(m) }

// Matches reports whether each lane that matters is the one that a pattern gives for its place.
// A unary shuffle is taken to have its operand on both sides.
func (m Mask) Matches(pattern func(i int) int) bool {
	lanes := 2 * len(m)
	if m.IsUnary() {
		lanes = len(m)
	}
	for i, lane := range m {
		if lane >= 0 && lane != pattern(i)%lanes {
			return false
		}
	}
	return true
}

// Swapped is the same shuffle for the operands in the other order.
func (m Mask) Swapped() Mask {
	swapped := slices.Clone(m)
	for i, lane := range m {
		if lane >= 0 {
			swapped[i] = lane ^ len(m)
		}
	}
	return swapped
}

// Widened is the same shuffle on lanes twice as wide, or nil if it parts neighbours or has lanes of 8 bytes.
func (m Mask) Widened() Mask {
	if len(m) == 2 {
		return nil
	}
	wide := make(Mask, len(m)/2)
	for i := range wide {
		low, high := m[2*i], m[2*i+1]
		wide[i] = max(low, high) >> 1
		if low >= 0 && low != 2*wide[i] || high >= 0 && high != 2*wide[i]+1 {
			return nil
		}
	}
	return wide
}

// Bytes is the same shuffle on lanes of one byte.
func (m Mask) Bytes() Mask {
	bytes, size := make(Mask, vectorSize), vectorSize/len(m)
	for i := range bytes {
		bytes[i] = max(m[i/size]*size+i%size, -1)
	}
	return bytes
}

// InLanes is the same shuffle on n wider lanes, or nil if it takes any of them apart.
func (m Mask) InLanes(n int) Mask {
	for len(m) > n {
		m = m.Widened()
	}
	return m
}

// After is a unary mask applied to the result of another. It is nil if it reads a lane
// that the other leaves open, since every reader must then see the same junk.
func (m Mask) After(inner Mask) Mask {
	merged := slices.Clone(m)
	for i, lane := range m {
		if lane >= 0 {
			if merged[i] = inner[lane]; merged[i] < 0 {
				return nil
			}
		}
	}
	return merged
}

// Table is a mask of bytes as a constant, with -1 for each byte that does not come from the first operand.
func (m Mask) Table() *ir.Value {
	table := make([]*ir.Value, len(m))
	for i, from := range m {
		if from >= len(m) {
			from = -1
		}
		table[i] = ir.ConstInt(ir.I8, int64(from))
	}
	return ir.Aggregate(ir.Vector(len(m), ir.I8), table)
}

// MergeShuffles looks through shuffles of the one operand, whatever their lanes, while the result is done well.
// The mask is of bytes, and if it is unary both operands are one.
func (s *Selector) MergeShuffles(v *ir.Value) (x, y *ir.Value, m Mask) {
	x, y, m = v.Args[0], v.Args[1], Mask(v.Indices()).Bytes()
	for range 8 { // a bound keeps long chains linear
		inner := x
		for inner.Op == ir.OpBitCast {
			inner = inner.Args[0]
		}
		if !m.IsUnary() || inner.Op != ir.OpShuffleVector {
			break
		}
		merged := m.After(Mask(inner.Indices()).Bytes())
		if merged == nil || s.target.Rules.CostlyShuffle(merged) || !s.Allows(mergeShufflesRewrite) {
			break
		}
		if x, y, m = inner.Args[0], inner.Args[1], merged; m.Swapped().IsUnary() {
			x, m = y, m.Swapped()
		}
	}
	if m.IsUnary() {
		y = x
	}
	return x, y, m
}
