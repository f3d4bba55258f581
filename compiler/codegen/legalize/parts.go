package legalize

import (
	"slices"

	"misfold/compiler/ir"
)

// passing is how one leaf, a scalar or a vector, travels through a call.
type passing struct {
	part   *ir.Type
	pieces int
	// carrier is nil if the leaf goes scalar by scalar. Otherwise it is the vector whose bits the parts hold:
	// the leaf, perhaps with wider lanes.
	carrier *ir.Type
	bits    int // of the registers that the carrier fills
}

func (b *builder) passingOf(leaf *ir.Type) passing {
	if leaf.IsVector() {
		if p := b.vectorPassing(leaf); p.carrier != nil {
			return p
		}
	}
	switch t := leaf.Scalar(); {
	case t.IsPtr() || b.isLegalFloat(t):
		return passing{part: t, pieces: leaf.Lanes()}
	case t.IsFloat() && b.rules.HalfInFloat && (t == leaf || b.rules.VectorParts != ByLane):
		return passing{part: ir.Float, pieces: leaf.Lanes()}
	case t.Bits <= 32 && !b.rules.WordParts:
		return passing{part: ir.I32, pieces: leaf.Lanes()}
	case t != leaf && b.rules.VectorParts != AsWords: // llc rounds a wide lane up, though not a wide scalar
		return passing{part: b.word, pieces: leaf.Lanes() * ceilDiv(ceilPowerOfTwo(t.Bits), b.word.Bits)}
	default:
		return passing{part: b.word, pieces: leaf.Lanes() * ceilDiv(t.Bits, b.word.Bits)}
	}
}

// vectorPassing follows llc: a vector that one step of widening or promoting, or some of halving,
// cannot fit into registers has no carrier.
func (b *builder) vectorPassing(t *ir.Type) passing {
	style, width := b.rules.VectorParts, b.layout.BitSize(t.Elem)
	lane, least := max(ceilPowerOfTwo(width), 8), registerBits
	if style == Promoted {
		least = registerBits / 2
	}
	size, odd := ceilPowerOfTwo(t.Len)*lane, !isPowerOfTwo(t.Len)
	switch {
	case style == AsWords && !odd && lane == width:
		return passing{b.word, ceilDiv(size, b.word.Bits), t, size}
	case style == Promoted && odd && width == 64 && t.Elem != ir.Double: // halving ends at <1 x i64>, which is legal
		return passing{ir.Double, t.Len, ir.Vector(t.Len, ir.I64), t.Len * width}
	case style == ByLane || style == AsWords || lane > 64,
		isShortFloat(t.Elem) && !b.rules.HalfInFloat,
		t.Len == 1 && (style == Widened || lane != width),
		size > registerBits && (odd || lane != width),
		odd && (lane != width || size < least && !isShortFloat(t.Elem)):
		return passing{}
	case lane != width || style == Promoted && t.Elem.IsInt() && t.Len > 1 && !odd:
		lane = max(lane, least/t.Len)
	}
	elem := ir.Int(lane)
	if t.Elem == ir.Float || t.Elem == ir.Double {
		elem = t.Elem
	}
	carrier, size := ir.Vector(t.Len, elem), max(ceilPowerOfTwo(t.Len)*lane, least)
	switch {
	case size < registerBits:
		return passing{ir.Double, 1, carrier, size}
	case b.rules.Vectors:
		return passing{registerOf(elem), size / registerBits, carrier, size}
	}
	return passing{b.word, size / b.word.Bits, carrier, size}
}

// appendParts adds the parts of one parameter or result, which whole describes.
func (b *builder) appendParts(parts []Part, whole Part) []Part {
	b.checkType(whole.Whole)
	first := len(parts)
	b.eachLeaf(whole.Whole, 0, func(leaf *ir.Type, _ uint64) {
		p, part := b.passingOf(leaf), whole
		part.Type, part.Leaf, part.Pieces = p.part, leaf, p.pieces
		if p.carrier != nil && p.part == b.word && b.rules.VectorParts != AsWords {
			part.Leaf, part.Pieces = registerOf(p.carrier.Elem), registerBits/b.word.Bits
		}
		for i := range p.pieces {
			part.Piece = i % part.Pieces
			parts = append(parts, part)
		}
	})
	if len(parts) > first {
		parts[first].First, parts[len(parts)-1].Last = true, true
	}
	return parts
}

// raisedBy is how many bits lie below the value in an argument's part.
func (b *builder) raisedBy(p *Part) int {
	if !b.rules.InRegHigh || p.Type != b.word || p.Leaf.IsVector() || !p.Attrs.Has(ir.InReg) {
		return 0
	}
	return max(b.word.Bits-p.Leaf.Bits, 0)
}

// appendSent adds the legal values that carry g.
func (e *expander) appendSent(sent []*ir.Value, g *group, attrs ir.Attrs) []*ir.Value {
	done := 0
	e.eachLeaf(g.t, 0, func(t *ir.Type, _ uint64) {
		leaf, p := g, e.passingOf(t)
		if t != g.t {
			leaf = e.ofScalars(t, g.scalars[done:done+t.Lanes()]...)
			done += t.Lanes()
		}
		if p.carrier != nil {
			sent = append(sent, e.sendVector(leaf, p)...)
			return
		}
		for _, scalar := range e.lanes(leaf) {
			sent = e.appendScalar(sent, scalar, p.part, p.pieces/t.Lanes(), attrs)
		}
	})
	return sent
}

func (e *expander) appendScalar(sent []*ir.Value, x *ir.Value, part *ir.Type, pieces int, attrs ir.Attrs) []*ir.Value {
	switch {
	case x.Type == part:
		return append(sent, x)
	case part == ir.Float:
		return append(sent, e.reinterpret(e.or(e.zext(e.bitsOf(x), ir.I32), number(ir.I32, -1<<16)), part))
	}
	x = e.bitsOf(x)
	// With no attribute any extension will do. Targets that rely on attributes get the sign for nothing.
	signed := attrs.Has(ir.SignExt) || x.Type == ir.I32 && !attrs.Has(ir.ZeroExt)
	return append(sent, e.memoryOrder(e.cut(e.resize(extension(signed), x, ir.Int(pieces*part.Bits)), part, pieces))...)
}

func (e *expander) sendVector(g *group, p passing) []*ir.Value {
	if g.t != p.carrier {
		g = e.convertLanes(g, p.carrier)
	}
	switch {
	case p.part.IsVector():
		return e.registers(g)
	case p.part == ir.Double && e.rules.Vectors:
		doubles := e.recast(e.registers(g), registerOf(ir.Double))
		return e.generate(p.pieces, func(i int) *ir.Value { return e.extract(doubles[i/2], i%2) })
	}
	x := e.toInteger(g)
	padded := e.zext(x, ir.Int(p.pieces*p.part.Bits))
	if e.layout.BigEndian {
		padded = e.shl(padded, p.bits-x.Type.Bits)
	}
	words := e.memoryOrder(e.cut(padded, ir.Int(p.part.Bits), p.pieces))
	return e.each(words, func(word *ir.Value) *ir.Value { return e.reinterpret(word, p.part) })
}

// convertLanes turns a vector into its carrier, or back.
func (e *expander) convertLanes(g *group, t *ir.Type) *group {
	if g.t.Elem == ir.I1 && e.rules.Vectors {
		return e.ofRegisters(t, e.masks(g, registerOf(t.Elem)))
	}
	return e.ofScalars(t, e.each(e.lanes(g), func(lane *ir.Value) *ir.Value {
		return e.reinterpret(e.sext(e.bitsOf(lane), ir.Int(e.layout.BitSize(t.Elem))), t.Elem)
	})...)
}

// receive is the inverse of appendSent. It returns the parts that it did not need.
func (e *expander) receive(t *ir.Type, parts []*ir.Value) (g *group, rest []*ir.Value) {
	g = e.ofScalars(t, e.list(countScalars(t))[:0]...)
	e.eachLeaf(t, 0, func(leaf *ir.Type, _ uint64) {
		p := e.passingOf(leaf)
		own := parts[:p.pieces]
		parts = parts[p.pieces:]
		switch {
		case p.carrier == nil:
			for pieces := range slices.Chunk(own, p.pieces/leaf.Lanes()) {
				g.scalars = append(g.scalars, e.receiveScalar(leaf.Scalar(), pieces))
			}
		case leaf == t:
			g = e.receiveVector(leaf, own, p)
		default:
			g.scalars = append(g.scalars, e.lanes(e.receiveVector(leaf, own, p))...)
		}
	})
	return g, parts
}

func (e *expander) receiveScalar(t *ir.Type, pieces []*ir.Value) *ir.Value {
	if pieces[0].Type == t {
		return pieces[0]
	}
	return e.reinterpret(e.join(e.memoryOrder(e.each(pieces, e.bitsOf)), ir.Int(t.Bits)), t)
}

func (e *expander) receiveVector(t *ir.Type, parts []*ir.Value, p passing) (g *group) {
	switch {
	case p.part.IsVector():
		g = e.ofRegisters(p.carrier, parts)
	case p.part == ir.Double && e.rules.Vectors:
		g = e.ofRegisters(p.carrier, e.recast(e.pack(parts), registerOf(p.carrier.Elem)))
	default:
		x, size := e.receiveScalar(ir.Int(p.bits), parts), e.layout.BitSize(p.carrier)
		if e.layout.BigEndian {
			x = e.lshr(x, p.bits-size)
		}
		g = e.fromInteger(e.trunc(x, ir.Int(size)), p.carrier)
	}
	switch {
	case t != p.carrier:
		return e.convertLanes(g, t)
	case !e.isPackable(t):
		return e.ofScalars(t, e.lanes(g)...)
	}
	return g
}
