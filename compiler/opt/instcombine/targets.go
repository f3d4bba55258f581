package instcombine

import (
	"misfold/compiler/ir"
)

var (
	permuteHalves = stage.Rewrite("vperm2")
	altivecLoad   = stage.Rewrite("lvx")
	altivecStore  = stage.Rewrite("stvx")

	zeroBitIgnored = stage.Plant("vperm2-zero-bit", "vperm2f128 ignores the bit that zeroes a half")
	anyAlignment   = stage.Plant("lvx-unaligned", "lvx and stvx become a load and a store whatever the pointer's alignment")
)

// combineTargetCall restates intrinsics of one instruction set as plain IR, which every pass understands.
func (c *combiner) combineTargetCall(v *ir.Value, callee *ir.Func) bool {
	const quadword = 16
	args := v.CallArgs()
	switch callee.Name {
	case "llvm.x86.avx.vperm2f128.pd.256", "llvm.x86.avx.vperm2f128.ps.256", "llvm.x86.avx.vperm2f128.si.256", "llvm.x86.avx2.vperm2i128":
		return len(args) == 3 && v.Type.IsVector() && args[0].Type == v.Type && args[1].Type == v.Type && args[2].Op == ir.OpInt &&
			c.Allows(permuteHalves) && c.supplant(v, c.permute(v, args[:2], args[2].Bits))
	case "llvm.ppc.altivec.lvx", "llvm.ppc.altivec.lvxl":
		return len(args) == 1 && v.Type.IsVector() && c.isAligned(args[0], quadword, v) &&
			c.Allows(altivecLoad) && c.supplant(v, ir.Before(v).Load(v.Type, args[0], quadword))
	case "llvm.ppc.altivec.stvx", "llvm.ppc.altivec.stvxl":
		if len(args) == 2 && args[0].Type.IsVector() && c.isAligned(args[1], quadword, v) && c.Allows(altivecStore) {
			ir.Before(v).Store(args[0], args[1], quadword)
			return c.erase(v)
		}
	}
	return false
}

// isAligned matters to lvx and stvx, which ignore the low bits of an address.
func (c *combiner) isAligned(ptr *ir.Value, align uint64, at *ir.Value) bool {
	return ptr.Type.IsPtr() && (c.q.Known(ptr, at).Max().Uint64()%align == 0 || c.Planted(anyAlignment))
}

// permute builds each half of the result from four bits of control: a half of either source, or zero.
func (c *combiner) permute(v *ir.Value, sources []*ir.Value, control uint64) *ir.Value {
	const upperHalf, secondSource, zeroed = 1, 2, 8
	lanes := v.Type.Len
	var from [2]*ir.Value
	var mask []int
	for half := range from {
		choice := int(control >> (4 * half))
		if from[half] = sources[choice&secondSource>>1]; choice&zeroed != 0 && !c.Planted(zeroBitIgnored) {
			from[half] = ir.Zero(v.Type)
		}
		for i := range lanes / 2 {
			mask = append(mask, half*lanes+choice&upperHalf*lanes/2+i)
		}
	}
	return ir.Before(v).Shuffle(from[0], from[1], mask)
}
