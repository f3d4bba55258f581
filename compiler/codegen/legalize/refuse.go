package legalize

import "misfold/compiler/ir"

// The limits on one value, which keep the quadratic corners of legalisation quick.
const (
	maxScalars = 1 << 12
	maxIntBits = 1 << 16
)

// From here on, x86 gives address spaces to segment registers and mixed pointer sizes.
const firstSpecialSpace = 256

// refuse ends legalisation, naming what cannot be compiled at the current instruction.
func (b *builder) refuse(construct string) {
	err := &UnsupportedError{Func: b.f.Name, Pos: b.f.Pos, Construct: construct}
	if b.at != nil {
		err.Pos = b.at.Pos
	}
	panic(err)
}

// checkType refuses a type that no value may have.
func (b *builder) checkType(t *ir.Type) {
	switch t.Kind {
	case ir.VoidKind:
	case ir.IntKind:
		if t.Bits > maxIntBits {
			b.refuse("an integer as wide as " + t.String())
		}
	case ir.FloatKind:
		if t.Bits > 64 {
			b.refuse("the wide float type " + t.String())
		}
	case ir.PtrKind:
		if t.AddrSpace >= firstSpecialSpace || b.layout.IndexBits(t.AddrSpace) != b.word.Bits {
			b.refuse("the type " + t.String() + " under this data layout")
		}
	case ir.VectorKind, ir.ArrayKind, ir.StructKind:
		b.checkCompound(t)
	default:
		b.refuse("a value of type " + t.String())
	}
}

func (b *builder) checkCompound(t *ir.Type) {
	switch {
	case t.Scalable:
		b.refuse("the scalable vector " + t.String())
	case t.Opaque:
		b.refuse("a value of the opaque type " + t.String())
	case t.NumElements() > maxScalars || countScalars(t) > maxScalars:
		b.refuse("a value as large as " + t.String())
	case t.Elem != nil:
		b.checkType(t.Elem)
	}
	for _, field := range t.Fields {
		b.checkType(field)
	}
}

// checkSized refuses a type in memory whose size is not known until the program runs.
func (b *builder) checkSized(t *ir.Type) {
	switch {
	case t.Scalable || t.Kind == ir.TargetKind:
		b.refuse("memory of type " + t.String())
	case t.Kind == ir.ArrayKind:
		b.checkSized(t.Elem)
	case t.Kind == ir.StructKind && len(t.Fields) > 0:
		b.checkSized(t.Fields[0]) // LLVM lets a struct hold scalable vectors only if it holds nothing else
	}
}

// checkCall refuses a call that is more than a plain one.
func (b *builder) checkCall(call *ir.Value) {
	if bundles := call.Bundles(); len(bundles) > 0 {
		b.refuse("the operand bundle " + bundles[0].Tag)
	}
}
