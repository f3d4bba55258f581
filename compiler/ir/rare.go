package ir

import (
	"math/big"
	"slices"
)

// rare holds what most values lack. Copies of a value share it, so a setter always writes to a fresh one.
type rare struct {
	big      *big.Int
	text     string // also a call's calling convention
	metadata *Metadata
	indices  []int
	atomic   *Atomic
	attrs    AttrList
	bundles  []Bundle
	attached []Attachment
	records  []DebugRecord
}

var nothingRare rare

func (v *Value) get() *rare {
	if v.rare == nil {
		return &nothingRare
	}
	return v.rare
}

func (v *Value) edit() *rare {
	fresh := *v.get()
	v.rare = &fresh
	return v.rare
}

// Atomic describes an atomic operation, in LLVM's keywords.
type Atomic struct {
	Ordering  string // unordered, monotonic, acquire, release, acq_rel, seq_cst
	OnFailure string // cmpxchg's second ordering
	Operation string // of an atomicrmw: xchg, add, umax, fadd...
	Scope     string // syncscope; empty for the whole system
}

// Bundle is an operand bundle. Its operands follow the call's arguments and those of earlier bundles.
type Bundle struct {
	Tag   string
	Count int
}

// Text is the bytes of OpString, the keyword of OpWrapped, the source of OpAsm, or the inrange clause of an OpExpr.
func (v *Value) Text() string { return v.get().text }

// Global is what an OpGlobal points at, and nil for any other value.
func (v *Value) Global() *Global { return v.global }

// Metadata is the content of an OpMetadata.
func (v *Value) Metadata() *Metadata { return v.get().metadata }

// ExprOp is the operation of a constant expression, and Op for any other value.
func (v *Value) ExprOp() Op {
	if v.Op == OpExpr {
		return v.exprOp
	}
	return v.Op
}

// Indices is the mask of a shuffle, or the path of an extractvalue or insertvalue. It must not be changed.
func (v *Value) Indices() []int { return v.get().indices }

// SetIndices keeps the given slice as the Indices.
func (v *Value) SetIndices(indices []int) { v.edit().indices = indices }

// Atomic is nil unless v is atomic. It must not be changed.
func (v *Value) Atomic() *Atomic { return v.get().atomic }

// SetAtomic makes v atomic, or with nil plain.
func (v *Value) SetAtomic(a *Atomic) { v.edit().atomic = a }

// Attrs are the attributes written on a call; its callee may have more.
func (v *Value) Attrs() AttrList { return v.get().attrs }

// SetAttrs replaces the attributes of a call.
func (v *Value) SetAttrs(attrs AttrList) { v.edit().attrs = attrs }

// CallConv is the calling convention of a call as it is spelled ("fastcc", "cc 10"), and empty for C's.
func (v *Value) CallConv() string { return v.get().text }

// SetCallConv changes the calling convention of a call.
func (v *Value) SetCallConv(conv string) {
	if conv != v.CallConv() {
		v.edit().text = conv
	}
}

// Bundles are the operand bundles of a call.
func (v *Value) Bundles() []Bundle { return v.get().bundles }

// SetBundles says how the last operands of a call divide into bundles.
func (v *Value) SetBundles(bundles []Bundle) { v.edit().bundles = bundles }

// Attached is the metadata attached to an instruction. It must not be changed.
func (v *Value) Attached() []Attachment { return v.get().attached }

// SetAttached replaces all attached metadata.
func (v *Value) SetAttached(attached []Attachment) {
	if len(attached)+len(v.Attached()) > 0 {
		v.edit().attached = attached
	}
}

// Meta is the node attached under a kind such as "range", or nil.
func (v *Value) Meta(kind string) *Metadata {
	for _, a := range v.Attached() {
		if a.Kind == kind {
			return a.Node
		}
	}
	return nil
}

// SetMeta attaches a node under a kind, or with nil removes it.
func (v *Value) SetMeta(kind string, node *Metadata) {
	attached := slices.DeleteFunc(slices.Clone(v.Attached()), func(a Attachment) bool { return a.Kind == kind })
	if node != nil {
		attached = append(attached, Attachment{kind, node})
	}
	v.SetAttached(attached)
}

// Records are the debug records that stand just before an instruction. They must not be changed.
func (v *Value) Records() []DebugRecord { return v.get().records }

// SetRecords replaces the debug records before an instruction.
func (v *Value) SetRecords(records []DebugRecord) {
	if len(records)+len(v.Records()) > 0 {
		v.edit().records = records
	}
}
