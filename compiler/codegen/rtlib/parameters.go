package rtlib

import (
	"misfold/compiler/ir"
)

// parameters are what the templates range over.
type parameters struct {
	Size       string // C's size_t
	ShortPlace string // see shortFloatPlace
	Short      string // the type that carries a half or a bfloat
	Integers   []integer
	Arithmetic []integer // those, and the word
	Floats     []float
	Shorts     []float
	Atomics    []int // sizes in bytes
	Updates    []update
	Cases      []testCase
}

// integer is a width that takes two registers on some target.
type integer struct {
	Mode string // GCC's name for it
	Bits int
}

func (i integer) Half() int    { return i.Bits / 2 }
func (i integer) Quarter() int { return i.Bits / 4 }

// float is an IEEE format.
type float struct {
	Type, Mode     string
	Bits, Fraction int
}

func (f float) Bias() int       { return 1<<(f.Bits-f.Fraction-2) - 1 }
func (f float) One() int        { return 1 << f.Fraction } // the hidden bit
func (f float) Infinity() int   { return (2*f.Bias() + 1) << f.Fraction }
func (f float) QuietNaN() int   { return f.Infinity() | f.One()>>1 }
func (f float) AllButSign() int { return f.Infinity() | (f.One() - 1) }

// conversion is from an integer to a float, whose bits a value of the type Carrier holds.
type conversion struct {
	From    integer
	To      float
	Carrier string
}

func (i integer) Into(f float, carrier string) conversion { return conversion{i, f, carrier} }
func (c conversion) Modes() string                        { return c.From.Mode + c.To.Mode }

// resultOf is a result type, with the attribute by which some ABIs extend it.
func resultOf(t string) string {
	switch t {
	case "i1", "i8", "i16":
		return "zeroext " + t
	case "i32":
		return "signext " + t
	}
	return t
}

// update is an atomic operation. A minimum or a maximum keeps the old value where a predicate holds.
type update struct{ Name, Keeps string }

var updates = []update{
	{"add", ""}, {"sub", ""}, {"and", ""}, {"or", ""}, {"xor", ""}, {"nand", ""},
	{"min", "slt"}, {"max", "sgt"}, {"umin", "ult"}, {"umax", "ugt"},
}

func parametersFor(abi ABI) parameters {
	p := parameters{
		Size:       abi.Layout.IndexType(ir.Ptr).String(),
		ShortPlace: abi.shortFloatPlace(),
		Short:      "float",
		Integers:   []integer{{"di", 64}, {"ti", 128}},
		Floats:     []float{{"float", "sf", 32, 23}, {"double", "df", 64, 52}},
		Shorts:     []float{{"half", "hf", 16, 10}, {"bfloat", "bf", 16, 7}},
		Atomics:    []int{1, 2, 4, 8, 16},
		Updates:    updates,
		Cases:      abi.cases(),
	}
	if p.Arithmetic = p.Integers; p.Size == "i32" {
		p.Arithmetic = append([]integer{{"si", 32}}, p.Integers...)
	}
	if p.ShortPlace == "integer" {
		p.Short = "i32"
	}
	return p
}
