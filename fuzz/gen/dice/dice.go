// Package dice turns a source of bits into the choices that generation and mutation share:
// numbers, telling constants, shuffle masks, and the near neighbours of an operation.
package dice

import "math/bits"

// Source is a PRNG or a fuzzer's bytes.
type Source interface {
	// Bits gives a word of which at least the low n bits are freshly chosen.
	Bits(n int) uint64
}

// Dice draws choices from a Source.
type Dice struct{ Source }

// Below is a number from 0 to n-1.
func (d Dice) Below(n int) int { return int(uint32(d.Bits(bits.Len(uint(n-1)))) % uint32(n)) }

// Between is a number from low to high, both included.
func (d Dice) Between(low, high int) int { return low + d.Below(high-low+1) }

// Percent is true that many times in a hundred.
func (d Dice) Percent(p int) bool { return d.Below(100) < p }

// Flip is true half of the time.
func (d Dice) Flip() bool { return d.Below(2) == 1 }

// Weighted is an index, as likely as its weight. Some weight must be above zero.
func (d Dice) Weighted(weights ...int) int {
	total := 0
	for _, w := range weights {
		total += w
	}
	i, roll := 0, d.Below(total)
	for ; roll >= weights[i]; i++ {
		roll -= weights[i]
	}
	return i
}

// Pick is one of the options.
func Pick[T any](d Dice, options ...T) T { return options[d.Below(len(options))] }
