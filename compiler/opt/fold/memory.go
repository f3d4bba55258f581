package fold

import (
	"sort"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// Load is the value of type t at an address inside a constant variable, or nil.
func Load(layout *ir.Layout, ptr *ir.Value, t *ir.Type) *ir.Value {
	base, offset := analysis.SplitAddress(layout, ptr)
	if contents := Contents(base); contents != nil && offset >= 0 {
		return Read(layout, contents, uint64(offset), t)
	}
	return nil
}

// Contents is what the variable at an address holds for ever, or nil.
func Contents(address *ir.Value) *ir.Value {
	g := address.Global()
	if g == nil || g.Kind != ir.Variable || !g.Constant || g.ExternallyInitialized || g.Linkage.IsInterposable() || g.Linkage == ir.Appending {
		return nil
	}
	return g.Init
}

// Read is what a load of type t finds at an offset into a stored constant, or nil.
func Read(layout *ir.Layout, c *ir.Value, offset uint64, t *ir.Type) *ir.Value {
	if analysis.IsScalable(t) || analysis.IsScalable(c.Type) {
		return nil
	}
	size := layout.StoreSize(t)
	switch {
	case offset+size > layout.StoreSize(c.Type) || size == 0:
		return nil
	case c.Type == t:
		return c
	case c.Op == ir.OpZero && c.Type.IsAggregate():
		return ir.Zero(t)
	case c.Type.IsAggregate():
		i, start := elementAt(layout, c.Type, offset)
		if element := c.Element(i); element != nil && offset+size <= start+layout.StoreSize(element.Type) {
			return Read(layout, element, offset-start, t)
		}
	}
	if t.IsAggregate() {
		return assemble(t, func(i int) *ir.Value { return Read(layout, c, offset+layout.Offset(t, i), t.Element(i)) })
	}
	if !c.Type.IsAggregate() {
		return readBits(layout, c, offset, t)
	}
	if t == ir.I8 {
		return ir.Zero(t) // padding
	}
	bytes := assemble(ir.Vector(int(size), ir.I8), func(i int) *ir.Value { return Read(layout, c, offset+uint64(i), ir.I8) })
	if bytes == nil {
		return nil
	}
	return readBits(layout, bytes, 0, t)
}

// elementAt finds the last element that starts at or before an offset.
func elementAt(layout *ir.Layout, t *ir.Type, offset uint64) (i int, start uint64) {
	i = sort.Search(t.NumElements(), func(i int) bool { return layout.Offset(t, i) > offset }) - 1
	return i, layout.Offset(t, i)
}

func readBits(layout *ir.Layout, c *ir.Value, offset uint64, t *ir.Type) *ir.Value {
	width := layout.BitSize(t)
	all, ok := encode(layout, c)
	if !ok || width%8 != 0 || all.Width()%8 != 0 {
		return nil
	}
	shift := 8 * int(offset)
	if layout.BigEndian {
		shift = all.Width() - width - shift
	}
	return decode(layout, all.LShr(shift).Trunc(width), t)
}

func bitCast(layout *ir.Layout, c *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case t.Kind == ir.TargetKind || c.Type.Kind == ir.TargetKind:
		return nil
	case c.Op == ir.OpPoison:
		return ir.Poison(t)
	case c.Op == ir.OpUndef:
		return ir.Undef(t)
	case c.IsZero():
		return ir.Zero(t)
	}
	if all, ok := encode(layout, c); ok {
		return decode(layout, all, t)
	}
	return nil
}

// hasPlainBits reports whether a scalar or a vector is laid out as an integer of its width is.
func hasPlainBits(t *ir.Type) bool {
	lane := t.Scalar()
	return !t.Scalable && t.Lanes() <= maxElements && (lane.IsInt() || lane.IsFloat() && lane != ir.PPCFP128 && lane != ir.X86FP80)
}

// laneShift is the position of a lane in the integer that a vector is bitcast to.
func laneShift(layout *ir.Layout, t *ir.Type, i int) int {
	if layout.BigEndian {
		i = t.Len - 1 - i
	}
	return i * t.Elem.Bits
}

// encode gives the bits of a scalar or a vector, with zeros for undef and poison.
func encode(layout *ir.Layout, c *ir.Value) (all apint.Int, ok bool) {
	if !hasPlainBits(c.Type) || c.IsSymbolic() || c.Op == ir.OpExpr {
		return all, false
	}
	if c.Op == ir.OpInt || c.Op == ir.OpFloat {
		return apint.Encoding(c), true
	}
	all = apint.Zero(layout.BitSize(c.Type))
	for i := 0; c.Type.IsVector() && i < c.Type.Len; i++ {
		lane, ok := encode(layout, c.Element(i))
		if !ok {
			return all, false
		}
		all = all.Or(lane.ZExt(all.Width()).Shl(laneShift(layout, c.Type, i)))
	}
	return all, true
}

func decode(layout *ir.Layout, all apint.Int, t *ir.Type) *ir.Value {
	switch {
	case !hasPlainBits(t):
		return nil
	case t.IsVector():
		return assemble(t, func(i int) *ir.Value { return all.LShr(laneShift(layout, t, i)).Trunc(t.Elem.Bits).Const(t.Elem) })
	}
	return all.Const(t)
}
