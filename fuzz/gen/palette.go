package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// palette is the few types that one program mostly keeps to, so that its values can be combined.
type palette struct {
	ints, floats []*ir.Type
	vectors      []*ir.Type
}

func (g *generator) choosePalette() {
	for range g.Between(1, 3) {
		g.ints = append(g.ints, g.anyInt())
	}
	for range g.Between(1, 2) {
		g.floats = append(g.floats, g.anyFloat())
	}
	if !g.has(Vectors) {
		return
	}
	for range g.Between(1, 2) {
		elem := g.scalarType()
		lanes := dice.Pick(g.Dice, 2, 2, 4, 4, 8)
		switch {
		case elem.Bits > 64:
			lanes = 2
		case g.sometimes(OddIntegers, 30):
			lanes = dice.Pick(g.Dice, 1, 3, 3, 5, 6)
		case isByteSized(elem) && g.Percent(55): // a whole register
			lanes = 128 / elem.Bits
		}
		g.vectors = append(g.vectors, ir.Vector(lanes, elem))
	}
}

func (g *generator) anyInt() *ir.Type {
	switch {
	case g.sometimes(OddIntegers, 50):
		return ir.Int(dice.Pick(g.Dice, 1, 2, 3, 4, 4, 5, 7, 9, 12, 17, 24, 31, 33, 40, 48, 63, g.Between(2, 63)))
	case g.sometimes(WideIntegers, 50):
		return ir.Int(dice.Pick(g.Dice, 128, 128, 128, 128, 65, 96, 127, 129, 192, 256))
	}
	return g.machineInt()
}

func (g *generator) machineInt() *ir.Type {
	return dice.Pick(g.Dice, ir.I8, ir.I8, ir.I16, ir.I32, ir.I32, ir.I32, ir.I64, ir.I64)
}

func (g *generator) anyFloat() *ir.Type {
	if g.sometimes(Halves, 40) {
		return g.shortFloat()
	}
	return dice.Pick(g.Dice, ir.Float, ir.Double)
}

// shortFloat is the program's one float of 16 bits: no cast leads from the one to the other.
func (g *generator) shortFloat() *ir.Type {
	if g.has(BrainFloats) {
		return ir.BFloat
	}
	return ir.Half
}

func (g *generator) intType() *ir.Type   { return dice.Pick(g.Dice, g.ints...) }
func (g *generator) floatType() *ir.Type { return dice.Pick(g.Dice, g.floats...) }

func (g *generator) scalarType() *ir.Type {
	if g.sometimes(Floats, 40) {
		return g.floatType()
	}
	return g.intType()
}

// valueType is a scalar or a vector.
func (g *generator) valueType() *ir.Type {
	if g.sometimes(Vectors, 55) {
		return dice.Pick(g.Dice, g.vectors...)
	}
	return g.scalarType()
}

func (g *generator) resultType() *ir.Type {
	if g.sometimes(Aggregates, 30) {
		return g.aggregateType()
	}
	return g.valueType()
}

// floatOfWidth is float, double or nil.
func floatOfWidth(bits int) *ir.Type {
	switch bits {
	case 32:
		return ir.Float
	case 64:
		return ir.Double
	}
	return nil
}

// isByteSized reports whether a scalar takes the same room, with no padding, under every layout.
func isByteSized(t *ir.Type) bool { return t.Bits >= 8 && t.Bits <= 128 && t.Bits&(t.Bits-1) == 0 }

// storableType is a scalar of the palette that is byte-sized, or else some other such.
func (g *generator) storableType() *ir.Type {
	if t := g.scalarType(); isByteSized(t) {
		return t
	}
	return g.machineInt()
}

// aggregateType is a small array or struct whose members lie at the same offsets under every layout.
func (g *generator) aggregateType() *ir.Type {
	if g.Percent(30) {
		return ir.Array(g.Between(1, 4), g.storableType())
	}
	var fields []*ir.Type
	offset, widest := uint64(0), uint64(1)
	// Layouts differ on alignments above four bytes, so larger gaps are filled by hand.
	alignTo := func(align uint64) {
		for offset = ir.AlignUp(offset, min(align, 4)); offset%align != 0; offset += 4 {
			fields = append(fields, ir.I32)
		}
	}
	for range g.Between(1, 4) {
		field := g.storableType()
		if field.Bits > 64 {
			field = ir.I64
		}
		size := uint64(field.Bits / 8)
		alignTo(size)
		if g.Percent(12) {
			field = ir.Array(2, field)
		}
		fields, offset, widest = append(fields, field), offset+layout.Size(field), max(widest, size)
	}
	alignTo(widest)
	return ir.Struct(fields...)
}

// layout is what the generator reckons with. It makes only accesses for which any other would do as well.
var layout = ir.MustParseLayout("e-i64:64-i128:128")

func isInteger(v *ir.Value) bool       { return v.Type.Scalar().IsInt() && v.Type.Scalar().Bits > 1 }
func isScalarInteger(v *ir.Value) bool { return v.Type.IsInt() && v.Type.Bits > 1 }
func isFloat(v *ir.Value) bool         { return v.Type.Scalar().IsFloat() }
func isNumber(v *ir.Value) bool        { return isInteger(v) || isFloat(v) }
func isArithmetic(v *ir.Value) bool    { return v.Type.Scalar().IsInt() || isFloat(v) }
func isVector(v *ir.Value) bool        { return v.Type.IsVector() && isArithmetic(v) }

func ofType(t *ir.Type) func(*ir.Value) bool { return func(v *ir.Value) bool { return v.Type == t } }

func width(v *ir.Value) int { return v.Type.Scalar().Bits }
