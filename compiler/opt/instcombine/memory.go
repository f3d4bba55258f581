package instcombine

import (
	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
	"misfold/compiler/opt/fold"
)

var (
	allocaCount    = stage.Rewrite("alloca-count")
	loadForwarded  = stage.Rewrite("load-forward")
	storeIdle      = stage.Rewrite("store-idle")
	loadAggregate  = stage.Rewrite("load-unpack")
	storeAggregate = stage.Rewrite("store-unpack")
)

func (c *combiner) normalizeCount(v *ir.Value) bool {
	n, ok := apint.Of(v.Args[0])
	return ok && n.IsOne() && v.Args[0].Type != ir.I32 && c.Allows(allocaCount) && c.setArg(v, 0, ir.ConstInt(ir.I32, 1))
}

// place is the bytes that an access touches.
type place struct {
	base         *ir.Value
	offset, size int64
}

func (c *combiner) placeOf(access *ir.Value) place {
	base, offset := analysis.SplitAddress(c.Layout, access.Address())
	return place{base, offset, int64(c.Layout.StoreSize(access.AccessType()))}
}

// avoids reports whether two places are sure not to overlap.
func (p place) avoids(other place) bool {
	isObject := func(v *ir.Value) bool {
		return v.Op == ir.OpAlloca || v.Global() != nil && v.Global().Kind == ir.Variable
	}
	if !ir.Same(p.base, other.base) {
		return isObject(p.base) && isObject(other.base)
	}
	distance := other.offset - p.offset
	return int64(int16(distance)) == distance && (distance >= p.size || distance <= -other.size)
}

// earlierAccess is a nearby load or store of the same address, with no write in between that may touch the place.
func (c *combiner) earlierAccess(access *ir.Value) *ir.Value {
	const reach = 8
	if analysis.IsScalable(access.AccessType()) {
		return nil
	}
	for n, v := 0, access.Prev; n < reach && v != nil; n, v = n+1, v.Prev {
		switch {
		case v.Op.IsPure():
		case v.IsSimpleAccess() && ir.Same(v.Address(), access.Address()):
			return v
		case !v.MayWrite():
		case !v.IsSimpleAccess() || analysis.IsScalable(v.AccessType()) || !c.placeOf(access).avoids(c.placeOf(v)):
			return nil
		}
	}
	return nil
}

// forward replaces a load with what was just stored or loaded.
func (c *combiner) forward(load *ir.Value) bool {
	value := c.earlierAccess(load)
	switch {
	case value == nil:
		return false
	case value.Op == ir.OpStore:
		value = value.Args[0]
	case mayBeMadePoison(value) || spreadsPoison(value.Type, load.Type):
		return false
	}
	if value.Type != load.Type && value.IsConst() {
		value = fold.Read(c.Layout, value, 0, load.Type)
	}
	if value == nil || value.Type != load.Type && !c.canPun(value.Type, load.Type) || !c.Allows(loadForwarded) {
		return false
	}
	if value.Type != load.Type {
		value = ir.Before(load).Cast(ir.OpBitCast, value, load.Type)
	}
	return c.replace(load, value)
}

// mayBeMadePoison reports whether a load has metadata that can make its value differ from what is in memory.
func mayBeMadePoison(load *ir.Value) bool {
	return load.Meta("range") != nil || load.Meta("nonnull") != nil || load.Meta("align") != nil || load.Meta("nofpclass") != nil
}

// spreadsPoison reports whether one poison byte may spoil more of an earlier load than of a later one of the same bytes.
func spreadsPoison(earlier, later *ir.Type) bool {
	return earlier != later && later.Scalar().Bits%max(earlier.Scalar().Bits, 1) != 0
}

// canPun reports whether storing one type and loading the other is a bitcast.
func (c *combiner) canPun(x, y *ir.Type) bool {
	return isPlain(x) && isPlain(y) && c.Layout.BitSize(x) == c.Layout.BitSize(y) && x.Scalar().Bits%8 == 0 && y.Scalar().Bits%8 == 0
}

// eraseIdleStore erases a store of poison, or of what the place holds already.
func (c *combiner) eraseIdleStore(store *ir.Value) bool {
	value := store.Args[0]
	idle := value.Op == ir.OpPoison ||
		value.Op == ir.OpLoad && ir.Same(value.Address(), store.Address()) && c.earlierAccess(store) == value && analysis.IsDense(c.Layout, value.Type)
	return idle && c.Allows(storeIdle) && c.erase(store)
}

// member is the address and the alignment of element i of the aggregate that an access reads or writes.
func (c *combiner) member(access *ir.Value, i int) (*ir.Value, uint64) {
	offset, address := c.Layout.Offset(access.AccessType(), i), access.Address()
	both := offset | access.Align()
	return offsetBy(ir.Before(access), address, apint.New(c.Layout.IndexBits(address.Type.AddrSpace), offset), ir.InBounds), both & -both
}

func (c *combiner) unpackLoad(load *ir.Value) bool {
	if !analysis.IsSmallAggregate(c.Layout, load.Type) || !c.Allows(loadAggregate) {
		return false
	}
	b, whole := ir.Before(load), ir.Poison(load.Type)
	for i := range load.Type.NumElements() {
		address, align := c.member(load, i)
		whole = b.InsertValue(whole, b.Load(load.Type.Element(i), address, align), i)
	}
	return c.replace(load, whole)
}

func (c *combiner) unpackStore(store *ir.Value) bool {
	whole := store.Args[0]
	if !whole.Type.IsAggregate() || !analysis.IsDense(c.Layout, whole.Type) || !c.Allows(storeAggregate) {
		return false
	}
	b := ir.Before(store)
	for i := range whole.Type.NumElements() {
		address, align := c.member(store, i)
		b.Store(b.ExtractValue(whole, i), address, align)
	}
	return c.erase(store)
}
