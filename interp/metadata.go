package interp

import (
	"cmp"
	"slices"
	"strings"

	"misfold/compiler/ir"
)

type role uint8

// Metadata only ever adds poison or undefined behaviour, so a target run may ignore what has no model.
const (
	unknownMetadata role = iota
	harmlessMetadata
	checkedMetadata
	aliasMetadata // promises that accesses do not overlap; a source run gives up where they do
)

func metadataRole(kind string) role {
	switch kind {
	case "dbg", "DIAssignID", "prof", "unpredictable", "llvm.loop", "irr_loop", "nontemporal", "annotation", "srcloc", "nosanitize",
		"make.implicit", "pcsections", "heapallocsite", "memprof", "callsite", "callee_type", "mmra", "misexpect", "coro.outside.frame":
		return harmlessMetadata
	case "range", "nonnull", "noundef", "align", "dereferenceable", "dereferenceable_or_null", "nofpclass", "callees", "fpmath":
		return checkedMetadata
	case "tbaa", "tbaa.struct", "alias.scope", "noalias", "invariant.load", "invariant.group":
		return aliasMetadata
	}
	if strings.HasPrefix(kind, "amdgpu.") {
		return harmlessMetadata
	}
	return unknownMetadata
}

func checkMetadataKinds(v *ir.Value) {
	for _, a := range v.Attached() {
		role := metadataRole(a.Kind)
		if role == unknownMetadata || role == aliasMetadata && v.Op.IsCall() && !isMemoryIntrinsic(v.Intrinsic()) {
			inconclusive("no model of !" + a.Kind + " on " + v.Op.String())
		}
	}
}

// applyLoadMetadata enforces what the metadata of a load or a call says of its result.
func (m *machine) applyLoadMetadata(v *ir.Value, result Value) {
	var attrs ir.Attrs
	for _, a := range v.Attached() {
		if metadataRole(a.Kind) != checkedMetadata || a.Kind == "callees" || a.Kind == "fpmath" {
			continue
		}
		attr := ir.Attr{Name: ir.AttrName(a.Kind)}
		for _, op := range a.Node.Ops {
			if op != nil && op.Form == ir.MDValue {
				attr.Int, attr.Bounds = op.Value.Bits, append(attr.Bounds, op.Value)
			}
		}
		attrs = append(attrs, attr)
	}
	m.applyAttrs(result, "a loaded value", attrs)
}

// taggedAccess is an access with alias metadata.
type taggedAccess struct {
	object   *Object
	from, to uint64
	writes   bool
	v        *ir.Value
}

const mostTaggedAccesses = 512

// noteAccess sees the metadata of a load, a store or an atomic.
func (m *machine) noteAccess(v *ir.Value, p Value, how ir.Access) {
	if len(v.Attached()) > 0 {
		m.noteRange(v, p, m.layout.StoreSize(v.AccessType()), how)
	}
	if v.Flags.Has(ir.Volatile) && !m.options.process {
		m.noteVolatile(p, how)
	}
}

// noteVolatile counts the volatile accesses to shared objects.
func (m *machine) noteVolatile(p Value, how ir.Access) {
	if w := m.locate(p.Words[0]); w.Object != 0 && m.object(w.Object).root.Shared {
		m.outcome.Volatile[bit(how != ir.Read)]++
	}
}

func isTagged(v *ir.Value) bool {
	return slices.ContainsFunc(v.Attached(), func(a ir.Attachment) bool { return metadataRole(a.Kind) == aliasMetadata })
}

// noteRange gives up on a source run that may break a promise of alias metadata.
func (m *machine) noteRange(v *ir.Value, p Value, size uint64, how ir.Access) {
	if m.exact || size == 0 || !isTagged(v) {
		return
	}
	through, at := m.target(p, "an address")
	access := taggedAccess{through.root, at, at + size, how != ir.Read, v}
	if v.Meta("invariant.load") != nil || v.Meta("invariant.group") != nil || isImmutableTag(v.Meta("tbaa")) {
		if access.object.written && !access.object.constant {
			inconclusive("a write to memory that is said to be invariant")
		}
		access.object.invariant, access.object.writeLimit = true, 0
	}
	seen := false
	for _, earlier := range m.tagged {
		if earlier.object == access.object && earlier.from < access.to && access.from < earlier.to &&
			(earlier.writes || access.writes) && areSaidNotToAlias(earlier.v, v) {
			inconclusive("accesses overlap that metadata may say do not")
		}
		seen = seen || earlier == access
	}
	if !seen {
		if m.tagged = append(m.tagged, access); len(m.tagged) > mostTaggedAccesses {
			inconclusive("too many accesses with alias metadata")
		}
	}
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

func isCharTag(tag *ir.Metadata) bool {
	if len(tag.Ops) < 2 || tag.Ops[0] != tag.Ops[1] || tag.Ops[0] == nil || len(tag.Ops[0].Ops) == 0 {
		return false
	}
	name := tag.Ops[0].Ops[0]
	return name != nil && name.Text == "omnipotent char"
}

// areSaidNotToAlias may err towards true.
func areSaidNotToAlias(a, b *ir.Value) bool {
	excludes := func(a, b *ir.Value) bool {
		excluded, scopes := a.Meta("noalias"), b.Meta("alias.scope")
		return excluded != nil && scopes != nil && slices.ContainsFunc(scopes.Ops, func(s *ir.Metadata) bool { return slices.Contains(excluded.Ops, s) })
	}
	typeOf := func(v *ir.Value) *ir.Metadata { return cmp.Or(v.Meta("tbaa.struct"), v.Meta("tbaa")) }
	x, y := typeOf(a), typeOf(b)
	return excludes(a, b) || excludes(b, a) || x != nil && y != nil && x != y && !isCharTag(x) && !isCharTag(y)
}
