package interp

import (
	"slices"

	"misfold/compiler/ir"
)

// taggedAccess is an access with alias metadata, each piece of which may be nil.
type taggedAccess struct {
	from, to             uint64
	writes               bool
	tbaa, scope, noalias *ir.Metadata
}

// An object keeps its tagged accesses by the granules that they touch.
const granule, mostGranules = 16, 1 << 16

func isTagged(v *ir.Value) bool {
	return slices.ContainsFunc(v.Attached(), func(a ir.Attachment) bool { return metadataRole(a.Kind) == aliasMetadata })
}

// noteRange gives up on a source run that may break a promise of alias metadata.
func (m *machine) noteRange(v *ir.Value, p Value, size uint64, how ir.Access) {
	if m.exact || size == 0 || !isTagged(v) {
		return
	}
	through, at := m.target(p, "an address")
	o := through.root
	if v.Meta("invariant.load") != nil || v.Meta("invariant.group") != nil || isImmutableTag(v.Meta("tbaa")) {
		if o.written && !o.constant {
			inconclusive("a write to memory that is said to be invariant")
		}
		o.invariant, o.writeLimit = true, 0
	}
	access := taggedAccess{at, at + size, how != ir.Read, v.Meta("tbaa"), v.Meta("alias.scope"), v.Meta("noalias")}
	o.noteTagged(access)
	// A copy of a struct has an offset, a size and a tag for each field.
	if fields := v.Meta("tbaa.struct"); fields != nil {
		for field := range slices.Chunk(fields.Ops[:len(fields.Ops)/3*3], 3) {
			access.from = at + min(number(field[0]), size)
			access.to, access.tbaa = min(access.from+number(field[1]), at+size), field[2]
			o.noteTagged(access)
		}
	}
}

func (o *Object) noteTagged(access taggedAccess) {
	if o.tagged == nil {
		o.tagged = map[uint64][]taggedAccess{}
	}
	for g := access.from / granule; g*granule < access.to; g++ {
		if slices.Contains(o.tagged[g], access) {
			return
		}
		if slices.ContainsFunc(o.tagged[g], access.contradicts) {
			inconclusive("accesses overlap that metadata may say do not")
		}
		if o.tagged[g] = append(o.tagged[g], access); len(o.tagged) > mostGranules {
			inconclusive("too many accesses with alias metadata")
		}
	}
}

// contradicts may err towards true.
func (a taggedAccess) contradicts(b taggedAccess) bool {
	excludes := func(a, b taggedAccess) bool {
		return a.noalias != nil && b.scope != nil && slices.ContainsFunc(b.scope.Ops, func(s *ir.Metadata) bool { return slices.Contains(a.noalias.Ops, s) })
	}
	return a.from < b.to && b.from < a.to && (a.writes || b.writes) && (excludes(a, b) || excludes(b, a) ||
		a.tbaa != nil && b.tbaa != nil && a.tbaa != b.tbaa && !isWithin(a.tbaa, b.tbaa) && !isWithin(b.tbaa, a.tbaa))
}

// isWithin reports whether the way from one tag's base type, down through its fields and then up through the
// parents of a scalar, passes the other tag's base type at its offset. The two may then alias.
func isWithin(tag, other *ir.Metadata) bool {
	const longestWay = 256 // a malformed one may be a cycle
	if len(tag.Ops) < 3 || len(other.Ops) < 3 {
		return false
	}
	node, offset := tag.Ops[0], number(tag.Ops[2])
	for range longestWay {
		if node == nil || len(node.Ops) == 0 || node.Ops[0] == nil || node.Ops[0].Form != ir.MDString {
			break
		}
		if node == other.Ops[0] {
			return offset == number(other.Ops[2])
		}
		var field *ir.Metadata
		var start uint64
		for pair := range slices.Chunk(node.Ops[1:], 2) {
			if at := number(pair[len(pair)-1]); at <= offset {
				field, start = pair[0], at
			}
		}
		node, offset = field, offset-start
	}
	return false
}

// number is zero for anything but a constant.
func number(md *ir.Metadata) uint64 {
	if md == nil || md.Form != ir.MDValue {
		return 0
	}
	return md.Value.Bits
}

// isImmutableTag looks for the flag that follows a type's parent, a tag's offset, or in the newer format its size.
func isImmutableTag(tag *ir.Metadata) bool {
	if tag == nil || len(tag.Ops) < 3 {
		return false
	}
	last := tag.Ops[len(tag.Ops)-1]
	isOffset := len(tag.Ops) == 3 && tag.Ops[0] != nil && tag.Ops[0].Form != ir.MDString
	return !isOffset && last != nil && last.Form == ir.MDValue && last.Value.Bits == 1
}
