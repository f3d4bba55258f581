package legalize

import (
	"slices"

	"misfold/compiler/ir"
)

// accessPlace keeps an access atomic; such a one is never cut.
func (c *cutter) accessPlace(access *ir.Value) place {
	p := placeOf(access, c.legal(access.Address()))
	p.atomic = access.Atomic()
	return p
}

func (c *cutter) loadLimbs(load *ir.Value) []*ir.Value {
	return c.loadBytes(load.Type, extension(slices.ContainsFunc(load.Users, wantsSign)), c.accessPlace(load))
}

func wantsSign(user *ir.Value) bool {
	return user.Op == ir.OpSExt || user.Op == ir.OpAShr || user.Op == ir.OpICmp && user.Pred.IsSigned()
}

// chunkPlace is where some bytes of an integer of the given size are, counted from its least significant one.
func (c *cutter) chunkPlace(p place, size, offset, bytes int) place {
	if c.layout.BigEndian {
		offset = size - offset - bytes
	}
	return p.plus(uint64(offset))
}

// loadBytes reads exactly the bytes of t. The most significant are extended as the caller prefers.
func (c *cutter) loadBytes(t *ir.Type, extend ir.Op, p place) []*ir.Value {
	limb, n := c.shape(t)
	limbs := c.generate(n, func(int) *ir.Value { return number(limb, 0) })
	size, limbBytes := ceilDiv(t.Bits, 8), limb.Bits/8
	eachChunk(size, limbBytes, func(offset, bytes int) {
		chunk := c.load(ir.Int(8*bytes), c.chunkPlace(p, size, offset, bytes))
		chunk = c.resize(extension(extend == ir.OpSExt && offset+bytes == size), chunk, limb)
		limbs[offset/limbBytes] = c.or(limbs[offset/limbBytes], c.shl(chunk, offset%limbBytes*8))
	})
	return limbs
}

func (c *cutter) storeLimbs(store *ir.Value) {
	x := store.Args[0]
	limbs := c.limbs(x)
	if x.Type.Bits%8 != 0 { // llc's loads count on zeros in the padding
		limbs = c.extended(x, false)
	}
	c.storeBytes(limbs, ceilDiv(x.Type.Bits, 8), c.accessPlace(store))
}

func (c *cutter) storeBytes(limbs []*ir.Value, size int, p place) {
	limbBytes := limbs[0].Type.Bits / 8
	eachChunk(size, limbBytes, func(offset, bytes int) {
		at := c.chunkPlace(p, size, offset, bytes)
		address, chunk := c.address(at), c.lshr(limbs[offset/limbBytes], offset%limbBytes*8)
		at.describe(c.emit(ir.OpStore, ir.Void, c.narrow(chunk, ir.Int(8*bytes)), address))
	})
}
