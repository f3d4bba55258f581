package forward

import (
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// IsBits reports whether t is a scalar that a bitcast turns into the integer that lies in its bytes.
func IsBits(t *ir.Type) bool {
	return t.IsInt() && t.Bits%8 == 0 || t.IsFloat() && t != ir.X86FP80 && t != ir.PPCFP128
}

// Reinterpret is v as another type of the same width.
func Reinterpret(build ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	if v.Type == t {
		return v
	}
	return build.Cast(ir.OpBitCast, v, t)
}

// Shift is the bit position, in an integer of total bytes, of the size bytes that lie at an offset in memory.
func Shift(layout *ir.Layout, offset, size, total int64) int64 {
	if layout.BigEndian {
		return 8 * (total - offset - size)
	}
	return 8 * offset
}

// canExtract reports whether Extract can read a t at an offset into a stored type, with no more poison than memory would give.
func canExtract(stored *ir.Type, offset int64, t *ir.Type) bool {
	if stored.IsVector() && !stored.Scalable && IsBits(stored.Elem) && IsBits(t) {
		lane := int64(stored.Elem.Bits / 8)
		return offset%lane+int64(t.Bits/8) <= lane
	}
	return stored == t || IsBits(stored) && IsBits(t)
}

// Extract is what a load of type t finds at an offset into a stored v. Either t is the type of v,
// or else t IsBits, and so does v or the lane of it that holds all of t.
func Extract(build ir.Builder, v *ir.Value, offset int64, t *ir.Type) *ir.Value {
	if v.Type == t {
		return v
	}
	if v.Type.IsVector() {
		lane := int64(v.Type.Elem.Bits / 8)
		v, offset = build.ExtractElement(v, ir.ConstInt(ir.I64, offset/lane)), offset%lane
	}
	if v.Type.Bits != t.Bits {
		v = Reinterpret(build, v, ir.Int(v.Type.Bits))
		if shift := Shift(build.Layout(), offset, int64(t.Bits/8), int64(v.Type.Bits/8)); shift != 0 {
			v = build.Binary(ir.OpLShr, v, ir.ConstInt(v.Type, shift))
		}
		v = build.Cast(ir.OpTrunc, v, ir.Int(t.Bits))
	}
	return Reinterpret(build, v, t)
}

// Repeat is what a load of type t finds where memset has written a byte. Either that is zero, or t IsBits.
func Repeat(build ir.Builder, b *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case b.IsZero():
		return ir.Zero(t)
	case t.Bits == 8:
		return b
	}
	ones := apint.Ones(t.Bits).UDiv(apint.New(t.Bits, 0xff))
	if b.Op == ir.OpInt {
		return ones.Mul(apint.New(t.Bits, b.Bits)).Const(t)
	}
	wide := build.Cast(ir.OpZExt, b, ir.Int(t.Bits))
	return Reinterpret(build, build.Binary(ir.OpMul, wide, ones.Const(wide.Type)), t)
}
