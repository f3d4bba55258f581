package codegen

import (
	"slices"

	"misfold/compiler/ir"
)

// foreignAttrs change a calling convention, or the shape of a function, in ways that no target follows.
var foreignAttrs = []ir.AttrName{
	"inalloca", "preallocated", "nest", "swiftself", "swifterror", "swiftasync", "naked", ir.ReturnsTwice,
}

// vet refuses what legal IR could express, but no target compiles.
func (u *unit) vet() {
	m, layout := u.module, u.target.Layout
	switch {
	case len(m.Asm) > 0:
		u.refuse("module-level assembly")
	case m.Layout.Text == "":
		m.SetLayout(layout)
	case m.Layout.BigEndian != layout.BigEndian || m.Layout.PointerBits(0) != layout.PointerBits(0) ||
		m.Layout.IndexBits(0) != layout.IndexBits(0):
		u.refuse("a data layout that is not " + u.target.Name + "'s")
	}
	for f := range m.Definitions() {
		u.current = f.Global
		u.vetConvention(f.CallConv, f.Attrs, true)
		if f.Prefix != nil || f.Prologue != nil {
			u.refuse("prefix or prologue data")
		}
		for v := range f.All() {
			if v.Op == ir.OpCall && v.Intrinsic() == ir.NotIntrinsic {
				u.vetCall(v)
			}
		}
	}
}

func (u *unit) vetCall(call *ir.Value) {
	callee := call.Callee()
	ours := callee == nil || !callee.IsDeclaration()
	u.vetConvention(call.CallConv(), call.Attrs(), ours)
	if callee != nil {
		u.vetConvention("", callee.Attrs, ours)
	}
}

// vetConvention lets fastcc and coldcc, which promise no particular convention, be C's within our own code.
func (u *unit) vetConvention(name string, attrs ir.AttrList, ours bool) {
	if name != "" && name != "ccc" && (!ours || name != "fastcc" && name != "coldcc") {
		u.refuse("the calling convention " + name)
	}
	u.vetAttrs(attrs.Func)
	for _, param := range attrs.Params {
		u.vetAttrs(param)
	}
}

func (u *unit) vetAttrs(attrs ir.Attrs) {
	for i := range attrs {
		if slices.Contains(foreignAttrs, attrs[i].Name) {
			u.refuse("the attribute " + string(attrs[i].Name))
		}
	}
}
