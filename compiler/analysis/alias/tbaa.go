package alias

import "misfold/compiler/ir"

// typesDiffer reports whether two !tbaa tags promise that their accesses do not overlap.
//
// A tag is !{base type, access type, offset}. A type is its name, followed by pairs of a member's type and
// its offset; a scalar's one member is its parent. Accesses can overlap only if the way from one's base type,
// through the members at its offset, passes the other's base type at the other's offset.
func typesDiffer(a, b *ir.Metadata) bool {
	if a == nil || b == nil || a == b || len(a.Ops) < 3 || len(b.Ops) < 3 {
		return false
	}
	rootA, meetsB := descend(a, b)
	rootB, meetsA := descend(b, a)
	return !meetsA && !meetsB && rootA != nil && rootA == rootB
}

// descend follows a tag down to the root of its types, which is nil if it is in a form that is not known here.
func descend(tag, other *ir.Metadata) (root *ir.Metadata, meets bool) {
	const maxDepth = 32
	t := tag.Ops[0]
	offset, ok := integerOf(tag.Ops[2])
	wanted, otherOK := integerOf(other.Ops[2])
	for depth := 0; ok && otherOK && depth < maxDepth && isNamedType(t); depth++ {
		if t == other.Ops[0] && offset == wanted {
			return nil, true
		}
		if len(t.Ops) == 1 {
			return t, false
		}
		t, offset, ok = memberAt(t, offset)
	}
	return nil, false
}

func isNamedType(t *ir.Metadata) bool {
	return t != nil && len(t.Ops) > 0 && t.Ops[0].IsString()
}

func memberAt(t *ir.Metadata, offset uint64) (member *ir.Metadata, within uint64, ok bool) {
	if len(t.Ops) == 2 {
		return t.Ops[1], offset, true
	}
	for i := 1; i+1 < len(t.Ops); i += 2 {
		if start, known := integerOf(t.Ops[i+1]); known && start <= offset {
			member, within, ok = t.Ops[i], offset-start, true
		}
	}
	return member, within, ok
}

func integerOf(md *ir.Metadata) (uint64, bool) {
	if n := md.Int(); n != nil {
		return n.Bits, true
	}
	return 0, false
}
