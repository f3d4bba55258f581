package aarch64

import (
	"math/bits"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

func log2(size uint8) uint32 { return uint32(bits.TrailingZeros8(size)) }

// ones is a mask of the low n bits.
func ones(n int) uint64 { return 1<<n - 1 }

// fitsScaled reports whether an access of size bytes takes an offset in its unsigned field.
func fitsScaled(offset int64, size uint8) bool {
	return offset&int64(size-1) == 0 && uint64(offset)>>log2(size) < 1<<12
}

// arithmeticField encodes what add and sub take: 12 bits, perhaps shifted left by 12.
func arithmeticField(n int64) (field uint32, ok bool) {
	if uint64(n) < 1<<12 {
		return uint32(n), true
	}
	return 1<<12 | uint32(n>>12), n&^(0xfff<<12) == 0
}

// logicalField encodes, as N:immr:imms, what and, orr and eor take: a rotated run of ones that repeats.
func logicalField(n int64, size uint8) (field uint32, ok bool) {
	x := uint64(n)
	if size == 4 {
		x = x<<32 | x&ones(32)
	}
	if x == 0 || ^x == 0 {
		return 0, false
	}
	start := bits.TrailingZeros64(x &^ bits.RotateLeft64(x, 1))
	x = bits.RotateLeft64(x, -start)
	run := bits.TrailingZeros64(^x)
	period := run + bits.LeadingZeros64(x)
	if period&(period-1) != 0 || bits.RotateLeft64(x, period) != x || x&ones(period) != ones(run) {
		return 0, false
	}
	return uint32(period/64<<12 | -start&(period-1)<<6 | (-2*period|(run-1))&63), true
}

// floatField encodes what fmov takes: a sign, three bits of exponent and four of fraction.
func floatField(encoding uint64, t *ir.Type) (field uint32, ok bool) {
	zeros := t.MantissaBits() - 4
	top := t.Bits - 1 - zeros - 6 // the bits of the exponent that must read 10..0 or 01..1
	high := encoding >> (zeros + 6) & ones(top)
	ok = encoding&ones(zeros) == 0 && (high == 1<<(top-1) || high == ones(top-1))
	return uint32(encoding>>(t.Bits-1)<<7 | encoding>>zeros&0x7f), ok
}

// splatField encodes, in place, what movi and mvni put in each lane of size bytes: one byte
// among zeros or among ones, or in a lane of 8 bytes any mask of bytes.
func splatField(n uint64, size uint8) (field uint32, ok bool) {
	place := func(invert, mode uint32, b uint64) uint32 { return invert<<29 | uint32(b>>5<<16|b&31<<5) | mode<<12 }
	switch size {
	case 1:
		return place(0, 14, n&0xff), true
	case 8:
		const lowBits, gather = 0x0101010101010101, 0x0102040810204080
		return place(1, 14, n&lowBits*gather>>56), n&lowBits*0xff == n
	}
	for invert, x := range [...]uint64{n, ^n} {
		x &= ones(8 * int(size))
		for i := range uint32(size) {
			if x&^(0xff<<(8*i)) == 0 {
				return place(uint32(invert), uint32(size&2)*4|2*i, x>>(8*i)), true
			}
		}
	}
	return 0, false
}

// recipe gives the float and vector constants that one instruction makes.
func recipe(c *ir.Value) (mir.Inst, bool) {
	if c.Type == ir.Float || c.Type == ir.Double {
		if field, ok := floatField(c.Bits, c.Type); ok {
			return mir.Inst{Op: fmovImm, Size: uint8(c.Type.Bits / 8), Imm: int64(field)}, true
		}
	}
	each := c.Uniform()
	if each == nil {
		return mir.Inst{}, false
	}
	n := each.Bits
	for width := each.Type.Bits; width < 64; width *= 2 {
		n |= n << width
	}
	for size := uint8(8); size > 0 && bits.RotateLeft64(n, 8*int(size)) == n; size /= 2 {
		if _, ok := splatField(n, size); ok {
			return mir.Inst{Op: movi, Size: size, Imm: int64(n)}, true
		}
	}
	return mir.Inst{}, false
}
