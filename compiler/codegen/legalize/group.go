package legalize

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

const registerBits = 128

// group is a value taken apart. It has one form or both, and gains the other when a user needs it.
type group struct {
	t       *ir.Type
	scalars []*ir.Value // every scalar in it, in order; a vector within an aggregate is spelled out too

	// registers hold the lanes of a vector in legal vectors, the last perhaps filled up with junk.
	// For a vector of i1 they are masks: each lane, of whatever width, is 0 or -1.
	registers []*ir.Value

	at *ir.Value // where the other form is built: at the definition, so that it serves every user
}

func isCompound(t *ir.Type) bool { return t.IsVector() || t.IsAggregate() }

func touchesCompound(v *ir.Value) bool {
	return isCompound(v.Type) || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return isCompound(arg.Type) })
}

// countScalars counts the scalars in a value of type t, or gives some number over maxScalars.
func countScalars(t *ir.Type) (n int) {
	switch t.Kind {
	case ir.VectorKind, ir.ArrayKind:
		return min(t.Len, maxScalars+1) * min(countScalars(t.Elem), maxScalars+1)
	case ir.StructKind:
		for _, field := range t.Fields {
			if n += countScalars(field); n > maxScalars {
				break
			}
		}
		return n
	}
	return 1
}

// eachLeaf visits the scalars and vectors within t, with their offsets in memory.
func (b *builder) eachLeaf(t *ir.Type, offset uint64, visit func(leaf *ir.Type, offset uint64)) {
	switch {
	case t.IsVoid():
	case !t.IsAggregate():
		visit(t, offset)
	case countScalars(t) > 0:
		for i := range t.NumElements() {
			b.eachLeaf(t.Element(i), offset+b.layout.Offset(t, i), visit)
		}
	}
}

func appendScalarTypes(types []*ir.Type, t *ir.Type) []*ir.Type {
	if !isCompound(t) {
		return append(types, t)
	}
	if countScalars(t) > 0 {
		for i := range t.NumElements() {
			types = appendScalarTypes(types, t.Element(i))
		}
	}
	return types
}

var registerTypes = [...]*ir.Type{
	ir.Vector(16, ir.I8), ir.Vector(8, ir.I16), ir.Vector(4, ir.I32), ir.Vector(2, ir.I64),
	ir.Vector(4, ir.Float), ir.Vector(2, ir.Double),
}

// registerOf is the 128-bit vector of a lane type, or nil if that is never legal.
func registerOf(lane *ir.Type) *ir.Type {
	for _, t := range registerTypes {
		if t.Elem == lane {
			return t
		}
	}
	return nil
}

// maskOf is the legal vector of integers as wide as the lanes of t.
func maskOf(t *ir.Type) *ir.Type { return registerOf(ir.Int(t.Elem.Bits)) }

func countRegisters(t *ir.Type) int { return ceilDiv(t.Len*t.Elem.Bits, registerBits) }

// isPackable reports whether t is a vector that can live in vector registers.
func (b *builder) isPackable(t *ir.Type) bool {
	return b.rules.Vectors && t.IsVector() && t.Len > 1 && registerOf(t.Elem) != nil
}

var groupPool = slab.Pool[group]{Chunk: 64}

func (e *expander) newGroup(g group) *group {
	place := e.groupSlab.New(&groupPool)
	*place = g
	return place
}

func (e *expander) ofScalars(t *ir.Type, scalars ...*ir.Value) *group {
	return e.newGroup(group{t: t, scalars: scalars, at: e.at})
}

func (e *expander) ofRegisters(t *ir.Type, registers []*ir.Value) *group {
	return e.newGroup(group{t: t, registers: registers, at: e.at})
}

// group is what stands for an operand of any type.
func (e *expander) group(v *ir.Value) *group {
	switch {
	case !isCompound(v.Type):
		return e.ofScalars(v.Type, e.scalarsOf(v)...)
	case !v.IsConst():
		return e.groups[v.ID]
	}
	e.checkType(v.Type)
	if v.Op == ir.OpExpr {
		return e.compound(v)
	}
	scalars := e.list(countScalars(v.Type))[:0]
	for i := 0; len(scalars) < cap(scalars); i++ {
		if element := v.Element(i); isCompound(element.Type) {
			scalars = append(scalars, e.scalarsOf(element)...)
		} else {
			scalars = append(scalars, e.scalar(element))
		}
	}
	return e.ofScalars(v.Type, scalars...)
}

func (e *expander) scalarsOf(v *ir.Value) []*ir.Value {
	if !isCompound(v.Type) {
		return e.listOf(e.scalar(v))
	}
	return e.lanes(e.group(v))
}

// lanes is the form of g as scalars.
func (e *expander) lanes(g *group) []*ir.Value {
	if g.scalars == nil && g.registers != nil {
		defer e.moveTo(e.moveTo(g.at))
		g.scalars = e.generate(g.t.Len, func(i int) *ir.Value { return e.lane(g, i) })
	}
	return g.scalars
}

// lane is one lane of a vector.
func (e *expander) lane(g *group, i int) *ir.Value {
	if g.scalars != nil {
		return g.scalars[i]
	}
	n := g.registers[0].Type.Len
	lane := e.extract(g.registers[i/n], i%n)
	if g.t.Elem == ir.I1 {
		return e.isNonZero(lane)
	}
	return lane
}

func (e *expander) extract(register *ir.Value, i int) *ir.Value {
	if register.IsConst() {
		return register.Element(i)
	}
	return e.emit(ir.OpExtractElement, register.Type.Elem, register, number(ir.I32, i))
}

func (e *expander) insert(register, lane *ir.Value, i int) *ir.Value {
	return e.emit(ir.OpInsertElement, register.Type, register, lane, number(ir.I32, i))
}

// registers is the form of a packable vector as legal vectors.
func (e *expander) registers(g *group) []*ir.Value {
	if g.registers == nil {
		defer e.moveTo(e.moveTo(g.at))
		g.registers = e.pack(g.scalars)
	}
	return g.registers
}

func (e *expander) pack(lanes []*ir.Value) []*ir.Value {
	t := registerOf(lanes[0].Type)
	return e.generate(ceilDiv(len(lanes), t.Len), func(i int) *ir.Value {
		return e.packOne(t, lanes[i*t.Len:min((i+1)*t.Len, len(lanes))])
	})
}

func (e *expander) packOne(t *ir.Type, lanes []*ir.Value) *ir.Value {
	if first := lanes[0]; allSame(lanes) {
		if first.IsConst() {
			return ir.Splat(t, first)
		}
		if splat := make([]int, t.Len); len(lanes) > 2 && e.shuffles(t, splat) {
			seed := e.insert(ir.Zero(t), first, 0)
			return e.emitShuffle(seed, seed, splat)
		}
	}
	zero := ir.Zero(t.Elem)
	register := ir.Aggregate(t, e.generate(t.Len, func(i int) *ir.Value {
		if i < len(lanes) && lanes[i].IsConst() {
			return lanes[i]
		}
		return zero
	}))
	for i, lane := range lanes {
		if !lane.IsConst() {
			register = e.insert(register, lane, i)
		}
	}
	return register
}

func allSame(values []*ir.Value) bool {
	return !slices.ContainsFunc(values, func(v *ir.Value) bool { return !ir.Same(v, values[0]) })
}

// recast is registers as another legal vector type.
func (e *expander) recast(registers []*ir.Value, t *ir.Type) []*ir.Value {
	return e.each(registers, func(r *ir.Value) *ir.Value { return e.reinterpret(r, t) })
}

// toInteger is all the bits of a scalar or a vector, as a bitcast orders them.
func (e *expander) toInteger(g *group) *ir.Value {
	width := e.layout.BitSize(g.t)
	if width > maxIntBits {
		e.refuse("the bits of a vector as large as " + g.t.String())
	}
	if chunk := e.chunkOf(g.t); g.scalars == nil && chunk != nil {
		g = e.ofRegisters(chunk, e.recast(g.registers, registerOf(chunk.Elem)))
	}
	return e.join(e.memoryOrder(e.each(e.lanes(g), e.bitsOf)), ir.Int(width))
}

// fromInteger is the inverse of toInteger.
func (e *expander) fromInteger(x *ir.Value, t *ir.Type) *group {
	if chunk := e.chunkOf(t); chunk != nil {
		return e.ofRegisters(t, e.recast(e.pack(e.cut(x, chunk.Elem, chunk.Len)), registerOf(t.Elem)))
	}
	lanes := e.memoryOrder(e.cut(x, ir.Int(e.layout.BitSize(t.Scalar())), t.Lanes()))
	return e.ofScalars(t, e.each(lanes, func(lane *ir.Value) *ir.Value { return e.reinterpret(lane, t.Scalar()) })...)
}

// chunkOf is a packable vector seen as the widest integers that fill it, or nil if it is not packable.
func (e *expander) chunkOf(t *ir.Type) *ir.Type {
	if !e.isPackable(t) {
		return nil
	}
	width := t.Len * t.Elem.Bits
	chunk := min(width&-width, e.word.Bits)
	return ir.Vector(width/chunk, ir.Int(chunk))
}
