package codegen

import "misfold/compiler/ir"

// ByteMask says, for each byte of a vector register, which byte of two others it takes: from 0 to 31, or -1 for any.
type ByteMask [16]int8

// BytesOf spells a mask of lanes in bytes.
func BytesOf(lanes ...int) (m ByteMask) {
	size := len(m) / len(lanes)
	for i := range m {
		if m[i] = -1; lanes[i/size] >= 0 {
			m[i] = int8(lanes[i/size]*size + i%size)
		}
	}
	return m
}

// Lanes spells a mask in n lanes, or gives nil if it takes any of them apart.
func (m ByteMask) Lanes(n int) []int {
	size, lanes := len(m)/n, make([]int, n)
	for i, from := range m {
		lane := &lanes[i/size]
		if i%size == 0 {
			*lane = -1
		}
		switch {
		case from < 0:
		case int(from)%size != i%size || *lane >= 0 && *lane != int(from)/size:
			return nil
		default:
			*lane = int(from) / size
		}
	}
	return lanes
}

// Swapped is the same shuffle for the operands in the other order.
func (m ByteMask) Swapped() ByteMask {
	for i, from := range m {
		if from >= 0 {
			m[i] = from ^ 16
		}
	}
	return m
}

// IsUnary reports whether only the first operand is read.
func (m ByteMask) IsUnary() bool {
	return m.Is(func(i int) int { return int(m[i] & 15) })
}

// Is reports whether each byte that matters comes from where a pattern says.
func (m ByteMask) Is(pattern func(i int) int) bool {
	for i, from := range m {
		if from >= 0 && int(from) != pattern(i) {
			return false
		}
	}
	return true
}

// Uncast is the vector whose bits v has.
func Uncast(v *ir.Value) *ir.Value {
	for v.Op == ir.OpBitCast && v.Args[0].Type.IsVector() {
		v = v.Args[0]
	}
	return v
}

// After is a unary mask applied to the result of another. It fails if it reads a byte that the other leaves open,
// since every reader must then see the same junk.
func (m ByteMask) After(inner ByteMask) (ByteMask, bool) {
	for i, from := range m {
		if from >= 0 {
			if m[i] = inner[from]; m[i] < 0 {
				return m, false
			}
		}
	}
	return m, true
}
