package verify

import (
	"slices"

	"misfold/compiler/ir"
)

func ints(t *ir.Type) bool   { return t.Scalar().IsInt() }
func floats(t *ir.Type) bool { return t.Scalar().IsFloat() }
func ptrs(t *ir.Type) bool   { return t.Scalar().IsPtr() }

// sameLanes reports whether both are scalars, or vectors of one length.
func sameLanes(a, b *ir.Type) bool {
	return a.IsVector() == b.IsVector() && a.Lanes() == b.Lanes() && a.Scalable == b.Scalable
}

func isMaskFor(mask, t *ir.Type) bool { return mask.Scalar() == ir.I1 && sameLanes(mask, t) }

// holdsFloats reports whether fast-math flags and nofpclass apply to t.
func holdsFloats(t *ir.Type) bool {
	if t.Kind == ir.StructKind {
		return isHomogeneous(t) && floats(t.Fields[0])
	}
	for t.Kind == ir.ArrayKind {
		t = t.Elem
	}
	return floats(t)
}

func isHomogeneous(t *ir.Type) bool {
	return len(t.Fields) > 0 && !slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return field != t.Fields[0] })
}

// shape is what keeps a type from having a fixed size.
type shape uint8

const (
	unsized shape = 1 << iota
	scalable
)

func (c *checker) shape(t *ir.Type) (s shape) {
	switch t.Kind {
	case ir.IntKind, ir.FloatKind, ir.PtrKind, ir.TargetKind:
		return 0
	case ir.VectorKind:
		if t.Scalable {
			return scalable
		}
		return 0
	case ir.ArrayKind:
		return c.shape(t.Elem)
	case ir.StructKind:
		if !t.Opaque {
			return c.structShape(t)
		}
	}
	return unsized
}

// structShape remembers nested structs, since structs that share their parts can be exponentially large.
func (c *checker) structShape(t *ir.Type) shape {
	s, known := c.shapes[t]
	if known {
		return s
	}
	for _, field := range t.Fields {
		s |= c.shape(field)
	}
	if s&scalable != 0 && (!isHomogeneous(t) || !t.Fields[0].IsVector()) {
		s |= unsized
	}
	if len(t.Fields) > 8 || slices.ContainsFunc(t.Fields, (*ir.Type).IsAggregate) {
		if c.shapes == nil {
			c.shapes = map[*ir.Type]shape{}
		}
		c.shapes[t] = s
	}
	return s
}

func (c *checker) requireSized(t *ir.Type) {
	c.require(t != nil && c.shape(t)&unsized == 0, "%s has no size", t)
}
