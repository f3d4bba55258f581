// Package feedback tells which programs made a compiler do something new, and steers a hunt toward more of those.
//
// Of the built-in compiler it sees each rewrite that fires, and each pair that fire one after the other.
// Of LLVM it sees only the IR before and after, so there an event is a kind of instruction that a pass
// takes away or brings in, or a pair of the two.
package feedback

import (
	"math/bits"
	"slices"
)

// Event is a hash of something that a compiler did. It is the same in every process and release.
type Event = uint16

// Set is a set of events.
type Set []byte

const setSize = 1 << 16 / 8

// NewSet is empty.
func NewSet() Set { return make(Set, setSize) }

// Has reports whether the set holds e. A set that is too short to tell holds everything.
func (s Set) Has(e Event) bool { return int(e/8) >= len(s) || s[e/8]>>(e%8)&1 != 0 }

func (s Set) add(events []Event) {
	for _, e := range events {
		s[e/8] |= 1 << (e % 8)
	}
}

// lacking is those of the events that the set does not hold, each once.
func (s Set) lacking(events []Event) []Event {
	events = slices.DeleteFunc(events, s.Has)
	slices.Sort(events)
	return slices.Compact(events)
}

// price is how many new events an input must reach to be kept. It rises as the set fills,
// which bounds a campaign to about 30,000 inputs.
func (s Set) price() int {
	held := 0
	for _, b := range s {
		held += bits.OnesCount8(b)
	}
	return 1 + held/setSize
}

// hash is built up part by part.
type hash uint64

func (h hash) with(part uint64) hash {
	const oddWithMixedBits = 0x9e3779b97f4a7c15
	return hash(bits.RotateLeft64(uint64(h), 23)^part) * oddWithMixedBits
}

func (h hash) withText(text string) hash {
	for i := range len(text) {
		h = h.with(uint64(text[i]))
	}
	return h
}

func (h hash) event() Event { return Event(h >> 48) }
