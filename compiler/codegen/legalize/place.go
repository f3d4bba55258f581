package legalize

import (
	"math/bits"

	"misfold/compiler/ir"
)

// offsetBy is a pointer moved by a word of bytes.
func (b *builder) offsetBy(base, bytes *ir.Value) *ir.Value {
	if bytes.Op == ir.OpInt && hasConstantOffset(base) {
		base, bytes = base.Args[0], b.add(base.Args[1], bytes)
	}
	if bytes.IsZero() {
		return base
	}
	v := b.emit(ir.OpGEP, base.Type, base, bytes)
	v.Elem = ir.I8
	return v
}

func hasConstantOffset(address *ir.Value) bool {
	return address.Op == ir.OpGEP && address.Args[1].Op == ir.OpInt
}

// place is memory to load from or store to.
type place struct {
	base   *ir.Value
	offset uint64
	align  uint64 // of base
	flags  ir.Flags
	atomic *ir.Atomic
}

// placeOf is where an access goes, given its legal address.
func placeOf(access, address *ir.Value) place {
	return place{base: address, align: max(access.Align(), 1), flags: access.Flags & ir.Volatile}
}

func (p place) plus(bytes uint64) place {
	p.offset += bytes
	return p
}

func (b *builder) address(p place) *ir.Value {
	if p.offset == 0 {
		return p.base
	}
	return b.offsetBy(p.base, number(b.word, int64(p.offset)))
}

func (p place) describe(access *ir.Value) *ir.Value {
	access.Flags = p.flags
	access.SetAlign(1 << bits.TrailingZeros64(p.align|p.offset))
	if p.atomic != nil {
		access.SetAtomic(p.atomic)
	}
	return access
}

func (b *builder) load(t *ir.Type, p place) *ir.Value {
	return p.describe(b.emit(ir.OpLoad, t, b.address(p)))
}

func (b *builder) store(x *ir.Value, p place) {
	p.describe(b.emit(ir.OpStore, ir.Void, x, b.address(p)))
}

// stackSlot is new memory in the frame.
func (b *builder) stackSlot(t *ir.Type) place {
	align := b.layout.PreferredAlign(t)
	return place{base: ir.Before(b.f.Entry().First).Alloca(t, align), align: align}
}

// scratch is eight bytes in the frame, for what is stored and loaded again at once.
func (b *builder) scratch() place {
	if b.slot == nil {
		b.slot = b.stackSlot(ir.Double).base
	}
	return place{base: b.slot, align: b.slot.Align()}
}
