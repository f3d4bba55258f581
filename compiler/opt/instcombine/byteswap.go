package instcombine

import (
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

var byteSwap = stage.Rewrite("bswap")

// byteMap says, for each byte of a value from the lowest, which byte of a source it is, counting from 1; 0 is a zero byte.
// Each entry takes a byte of the word, so shifting or masking a map does the same to the value that it describes.
type byteMap uint64

// findByteSwap recognises shifts, masks and ors that reverse the bytes of a value.
func (c *combiner) findByteSwap(v *ir.Value) bool {
	width := v.Type.Scalar().Bits
	if v.Op != ir.OpOr && v.Intrinsic() != ir.FShl || width != 16 && width != 32 && width != 64 {
		return false
	}
	t := byteTracer{steps: 40}
	const reversed = 0x0102030405060708
	bytes, ok := t.trace(v)
	if !ok || bytes != reversed>>(64-width) || t.source.Type.Scalar().Bits < width || !c.Allows(byteSwap) {
		return false
	}
	b := ir.Before(v)
	return c.replace(v, b.Intrinsic(ir.BSwap, v.Type, b.Resize(ir.OpZExt, t.source, v.Type)))
}

type byteTracer struct {
	source *ir.Value
	steps  int
}

func (t *byteTracer) trace(v *ir.Value) (byteMap, bool) {
	width := v.Type.Scalar().Bits
	if t.steps--; t.steps < 0 || width%8 != 0 || width > 64 {
		return 0, false
	}
	all := byteMap(1)<<width - 1
	var n apint.Int
	constant := false
	if len(v.Args) > 1 {
		n, constant = apint.Of(v.Args[len(v.Args)-1])
	}
	count := n.Clamp(width)
	wholeBytes := constant && count%8 == 0 && count < width
	switch {
	case v.Op == ir.OpOr:
		return t.merge(v.Args[0], 0, v.Args[1], 0, all)
	case v.Intrinsic() == ir.FShl && wholeBytes:
		return t.merge(v.Args[1], count, v.Args[2], width-count, all)
	case v.Op == ir.OpShl && wholeBytes:
		x, ok := t.trace(v.Args[0])
		return x << count & all, ok
	case v.Op == ir.OpLShr && wholeBytes:
		x, ok := t.trace(v.Args[0])
		return x >> count, ok
	case v.Op == ir.OpAnd && constant && isByteMask(n.Uint64()):
		x, ok := t.trace(v.Args[0])
		return x & byteMap(n.Uint64()), ok
	case v.Op == ir.OpZExt || v.Op == ir.OpTrunc:
		x, ok := t.trace(v.Args[0])
		return x & all, ok
	}
	if t.source == nil {
		t.source = v
	}
	const identity = 0x0807060504030201
	return identity & all, t.source == v
}

// merge traces `x << left | y >> right`, where no byte may come from both.
func (t *byteTracer) merge(x *ir.Value, left int, y *ir.Value, right int, all byteMap) (byteMap, bool) {
	high, ok := t.trace(x)
	if !ok {
		return 0, false
	}
	low, ok := t.trace(y)
	high, low = high<<left&all, low>>right
	for shift := 0; shift < 64; shift += 8 {
		ok = ok && (byte(high>>shift) == 0 || byte(low>>shift) == 0)
	}
	return high | low, ok
}

func isByteMask(mask uint64) bool { return mask&0x0101010101010101*0xff == mask }
