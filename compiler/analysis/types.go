package analysis

import "misfold/compiler/ir"

// IsScalable reports whether the size of t is known only when the program runs.
func IsScalable(t *ir.Type) bool {
	for t.Kind == ir.ArrayKind {
		t = t.Elem
	}
	return t.Scalable || t.Kind == ir.TargetKind || t.Kind == ir.StructKind && len(t.Fields) > 0 && IsScalable(t.Fields[0])
}

// IsSmallAggregate reports whether t is an array or a struct that is worth taking element by element.
func IsSmallAggregate(layout *ir.Layout, t *ir.Type) bool {
	const maxElements, maxBytes = 32, 256
	if !t.IsAggregate() || t.NumElements() > maxElements || IsScalable(t) {
		return false
	}
	size := layout.StoreSize(t)
	return 0 < size && size <= maxBytes
}

// IsDense reports whether a store of t is sure to write no padding, which it would make undef.
func IsDense(layout *ir.Layout, t *ir.Type) bool {
	if !t.IsAggregate() {
		return layout.BitSize(t)%8 == 0
	}
	if !IsSmallAggregate(layout, t) {
		return false
	}
	var covered uint64
	for i := range t.NumElements() {
		if t.Element(i).IsAggregate() && !IsDense(layout, t.Element(i)) {
			return false
		}
		covered += layout.StoreSize(t.Element(i))
	}
	return covered == layout.StoreSize(t)
}
