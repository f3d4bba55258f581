package codegen

import "slices"

// Mask is the mask of a shuffle of two 16-byte vectors. A lane of -1 may hold anything.
type Mask []int

// LaneSize is the size of a lane in bytes.
func (m Mask) LaneSize() int { return packedSize / len(m) }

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
	bytes, size := make(Mask, packedSize), m.LaneSize()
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
