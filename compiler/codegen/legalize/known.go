package legalize

import (
	"math/bits"

	"misfold/compiler/ir"
)

// maxKnownDepth bounds the search for what is known of a limb, which keeps it constant in time.
const maxKnownDepth = 4

// isExtended reports whether a limb is known to be the extension of its low bits.
func (c *cutter) isExtended(limb *ir.Value, width int, signed bool) bool {
	return width == limb.Type.Bits || c.neededBits(limb, signed, maxKnownDepth) <= width
}

// neededBits is a width from which a legal integer is known to be extended.
// It trusts no poison flag and nothing behind a freeze, so it holds of whatever a register holds.
func (c *cutter) neededBits(v *ir.Value, signed bool, depth int) int {
	all := v.Type.Bits
	switch {
	case v.Op == ir.OpInt && signed:
		return bits.Len64(uint64(v.Int64()^v.Int64()>>63)) + 1
	case v.Op == ir.OpInt:
		return bits.Len64(v.Bits)
	case v.Op == ir.OpParam:
		return c.promisedBits(&c.f.Signature.Params[v.Bits], signed)
	case depth == 0:
		return all
	}
	of := func(i int, signed bool) int { return c.neededBits(v.Args[i], signed, depth-1) }
	switch v.Op {
	case ir.OpZExt:
		return min(all, withSignBit(v.Args[0].Type.Bits, signed))
	case ir.OpSExt:
		if signed {
			return v.Args[0].Type.Bits
		}
	case ir.OpTrunc:
		return min(all, of(0, signed))
	case ir.OpAnd:
		needed := withSignBit(min(of(0, false), of(1, false)), signed)
		if signed {
			needed = min(needed, max(of(0, true), of(1, true)))
		}
		return min(all, needed)
	case ir.OpOr, ir.OpXor:
		return max(of(0, signed), of(1, signed))
	case ir.OpSelect:
		return max(of(1, signed), of(2, signed))
	case ir.OpLShr:
		return min(all, withSignBit(max(of(0, false)-leastShift(v), 0), signed))
	case ir.OpAShr:
		if signed {
			return max(of(0, true)-leastShift(v), 1)
		}
	case ir.OpUDiv, ir.OpURem:
		return min(all, withSignBit(of(0, false), signed))
	}
	return all
}

// withSignBit is the width that holds an unsigned number of the given width.
func withSignBit(width int, signed bool) int {
	if signed {
		return width + 1
	}
	return width
}

func leastShift(shift *ir.Value) int {
	if amount := shift.Args[1]; amount.Op == ir.OpInt && amount.Bits < uint64(shift.Type.Bits) {
		return int(amount.Bits)
	}
	return 0
}

// promisedBits is neededBits for a parameter, which the caller may have extended.
func (c *cutter) promisedBits(p *Part, signed bool) int {
	switch {
	case !c.rules.WordParts || !p.Whole.IsInt() || p.Whole.Bits >= p.Type.Bits || c.raisedBy(p) > 0:
	case p.Attrs.Has(ir.ZeroExt):
		return withSignBit(p.Whole.Bits, signed)
	case p.Attrs.Has(ir.SignExt) && signed:
		return p.Whole.Bits
	}
	return p.Type.Bits
}
