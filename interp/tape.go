package interp

import (
	"fmt"
	"strconv"
	"strings"

	"misfold/compiler/ir"
)

// Tape supplies the choices of a run: what undef and frozen poison are, and which NaN or zero comes out.
// The zero Tape always chooses zero.
type Tape struct {
	Kind TapeKind
	N    uint64
}

// TapeKind is a way of choosing.
type TapeKind uint8

// The kinds of tape.
const (
	Zeros   TapeKind = iota
	Ones             // every bit set
	Mixed            // boundary values and random ones, from the seed N
	Counted          // the bits of N, lowest first, and then zeros
)

var tapeNames = [...]string{"zeros", "ones", "mixed", "bits"}

// String is the text that [ParseTape] reads, such as "ones" or "mixed:7".
func (t Tape) String() string {
	if t.Kind < Mixed {
		return tapeNames[t.Kind]
	}
	return tapeNames[t.Kind] + ":" + strconv.FormatUint(t.N, 10)
}

// ParseTape reads what [Tape.String] wrote.
func ParseTape(text string) (Tape, error) {
	name, number, _ := strings.Cut(text, ":")
	n, _ := strconv.ParseUint(number, 10, 64)
	for kind := range tapeNames {
		if t := (Tape{TapeKind(kind), n}); name == tapeNames[kind] && t.String() == text {
			return t, nil
		}
	}
	return Tape{}, fmt.Errorf("choices %q are none of zeros, ones, mixed:N and bits:N", text)
}

// chooser reads a tape.
type chooser struct {
	tape Tape
	used int // bits so far
}

// choose picks the bits under a mask, for a lane of type t.
func (c *chooser) choose(free uint64, t *ir.Type) (picked uint64) {
	start := c.used
	for rest := free; rest != 0; rest &= rest - 1 {
		if c.tape.Kind == Counted && c.used < 64 && c.tape.N>>c.used&1 != 0 {
			picked |= rest & -rest
		}
		c.used++
	}
	switch c.tape.Kind {
	case Ones:
		return free
	case Mixed:
		return arbitrary(mix(c.tape.N, uint64(start)), t) & free
	}
	return picked
}

func (c *chooser) flip() bool { return c.choose(1, ir.I1) != 0 }

// mix hashes two numbers.
func mix(a, b uint64) uint64 {
	h := (a ^ 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32 + b) * 0xd6e8feb86659fd93
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return h ^ h>>32
}

func mixText(h uint64, text string) uint64 {
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * 0x100000001b3
	}
	return mix(h, 0)
}

// arbitrary turns a hash into the bits of a scalar, favouring small and extreme values.
func arbitrary(hash uint64, t *ir.Type) uint64 {
	width := min(nominalWidth(t), 64)
	random, top := mix(hash, 1), uint64(1)<<(width-1)
	options := [...]uint64{0, 1, ^uint64(0), top, top - 1, random % 16, random, random}
	switch {
	case width == 1:
		return random & 1
	case t.IsFloat() && t.Bits <= 64:
		f := formatOf(t)
		options = [...]uint64{0, f.encode(1), f.quietNaN(), top, f.infinity() | random&top, f.encode(float64(random%16) - 8), random, random}
	}
	return options[hash%uint64(len(options))] & mask(width)
}
