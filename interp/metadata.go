package interp

import (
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
