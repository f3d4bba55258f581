package x86_64

import (
	"misfold/compiler/door"
	"misfold/compiler/ir"
)

var (
	byteMultiplyRewrite = stage.Rewrite("byte-multiply")
	unsignedBytePlant   = stage.Plant("smul-i8-unsigned", "multiplies unsigned for smul.with.overflow on i8")
)

// prepare picks out what has a better form here than legalisation gives it.
func prepare(f *ir.Func, d *door.Door) {
	for v := range f.All() {
		if v.Op == ir.OpCall && v.Intrinsic() == ir.SMulOverflow && v.Args[1].Type == ir.I8 && d.Allows(byteMultiplyRewrite) {
			multiplyBytes(v, d)
		}
	}
}

// multiplyBytes spells smul.with.overflow on i8 as one imul, and a compare of the product with its low byte.
func multiplyBytes(v *ir.Value, d *door.Door) {
	b, extend := ir.Before(v), ir.OpSExt
	if d.Planted(unsignedBytePlant) {
		extend = ir.OpZExt
	}
	product := b.Binary(ir.OpMul, b.Cast(extend, v.Args[1], ir.I32), b.Cast(extend, v.Args[2], ir.I32))
	result := b.Cast(ir.OpTrunc, product, ir.I8)
	overflow := b.Cmp(ir.NE, b.Cast(extend, result, ir.I32), product)
	v.Replace(b.InsertValue(b.InsertValue(ir.Poison(v.Type), result, 0), overflow, 1))
}
