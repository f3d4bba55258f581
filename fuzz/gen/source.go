package gen

import (
	"math/rand/v2"

	"misfold/fuzz/gen/dice"
)

// Source makes every choice of the generator and of mutation.
type Source = dice.Source

// Seeded is a source that gives the same choices for a seed on every run and machine.
func Seeded(seed uint64) Source {
	return &stream{random: *rand.NewPCG(seed, seed*0x9e3779b97f4a7c15+1)}
}

// FromBytes is a source that reads its choices from a fuzzer's bytes, mostly one byte to a choice.
// Past their end it goes on with a fixed random sequence.
func FromBytes(data []byte) Source { return &stream{data: data, random: *rand.NewPCG(1, 2)} }

type stream struct {
	data   []byte
	random rand.PCG
}

func (s *stream) Bits(n int) uint64 {
	if len(s.data) == 0 {
		return s.random.Uint64()
	}
	var bits uint64
	for shift := 0; shift < n && len(s.data) > 0; shift += 8 {
		bits |= uint64(s.data[0]) << shift
		s.data = s.data[1:]
	}
	return bits
}
