package ir

import "slices"

// MetadataForm tells apart the forms of metadata.
type MetadataForm uint8

// The forms of metadata.
const (
	MDTuple   MetadataForm = iota // !{Ops...}
	MDString                      // !"Text"
	MDValue                       // a typed Value
	MDSpecial                     // !Text(Fields[i]: Ops[i], ...); DIExpression and DIArgList have no Fields, and {Ops...} no Text
	MDLiteral                     // a number, keyword, flag set or quoted string in a special node, as Text spells it
)

// Metadata is a node or a leaf; nil is null. Once read it is immutable, and clones of a module share it.
//
// It holds values weakly and is not among their Users, so debug information never changes the code.
// A local that its function no longer [Func.Holds] stands for poison. A global stands for the one with
// its ID in the module at hand, and for null if that is gone.
type Metadata struct {
	Form     MetadataForm
	Distinct bool
	Pos      Pos
	Text     string
	Value    *Value
	Ops      []*Metadata
	Fields   []string
}

// Attachment is metadata on an instruction or a global, such as `!range !0`.
type Attachment struct {
	Kind string // without the !
	Node *Metadata
}

// NamedMetadata is a module's `!name = !{...}`.
type NamedMetadata struct {
	Name  string
	Nodes []*Metadata
}

// DebugRecord is `#dbg_value(Ops...)` or one of its kin.
type DebugRecord struct {
	Kind string // value, declare, assign, label...
	Pos  Pos
	Ops  []*Metadata
}

// TupleOf is a tuple of constants, as !range and !align take; with none it is the !{} of !nonnull.
func TupleOf(values ...*Value) *Metadata {
	tuple := &Metadata{Ops: make([]*Metadata, len(values))}
	for i, v := range values {
		tuple.Ops[i] = &Metadata{Form: MDValue, Value: v}
	}
	return tuple
}

// Field is the named field of a special node, or nil.
func (md *Metadata) Field(name string) *Metadata {
	if i := slices.Index(md.Fields, name); i >= 0 {
		return md.Ops[i]
	}
	return nil
}

// mapLocals is md with each instruction or parameter that it holds passed through replace.
func (md *Metadata) mapLocals(replace func(*Value) *Value) *Metadata {
	switch {
	case md == nil:
	case md.Form == MDValue && !md.Value.IsConst():
		return &Metadata{Form: MDValue, Value: replace(md.Value)}
	case md.Form == MDSpecial && md.Text == "DIArgList":
		return &Metadata{Form: MDSpecial, Text: md.Text, Ops: mapOps(md.Ops, replace)}
	}
	return md
}

func mapOps(ops []*Metadata, replace func(*Value) *Value) []*Metadata {
	mapped := make([]*Metadata, len(ops))
	for i, op := range ops {
		mapped[i] = op.mapLocals(replace)
	}
	return mapped
}

// mapRecords is mapLocals for debug records.
func mapRecords(records []DebugRecord, replace func(*Value) *Value) []DebugRecord {
	records = slices.Clone(records)
	for i := range records {
		records[i].Ops = mapOps(records[i].Ops, replace)
	}
	return records
}

// IsString reports whether md, which may be null, is a string.
func (md *Metadata) IsString() bool { return md != nil && md.Form == MDString }

// Int is the integer constant that md, which may be null, holds; or nil.
func (md *Metadata) Int() *Value {
	if md == nil || md.Form != MDValue || md.Value.Op != OpInt {
		return nil
	}
	return md.Value
}
