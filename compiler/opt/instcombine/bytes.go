package instcombine

import (
	"cmp"

	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

var (
	byteSwap     = stage.Rewrite("bswap")
	bytesInPlace = stage.Rewrite("bytes-in-place")
)

// byteMap says, for each byte of a value from the lowest, which byte of a source it is, counting from 1; 0 is a zero byte.
// Each entry takes a byte of the word, so shifting or masking a map does the same to the value that it describes.
type byteMap uint64

const (
	inPlace  byteMap = 0x0807060504030201
	reversed byteMap = 0x0102030405060708
)

// regroupBytes recognises shifts, masks and ors that take a value apart, and put its bytes back reversed or as they were.
func (c *combiner) regroupBytes(v *ir.Value) bool {
	if v.Op != ir.OpOr && v.Intrinsic() != ir.FShl || !v.Args[1].IsInstr() && v.Op == ir.OpOr {
		return false
	}
	t := byteTracer{steps: 64}
	bytes, ok := t.through(v)
	if !ok {
		return false
	}
	b, width, mask := ir.Before(v), v.Type.Scalar().Bits, bytes.mask()
	if width%16 == 0 && bytes == reversed>>(64-width) {
		return c.Allows(byteSwap) && c.replace(v, b.Intrinsic(ir.BSwap, v.Type, b.Resize(ir.OpZExt, t.source, v.Type)))
	}
	return bytes == inPlace&mask && c.Allows(bytesInPlace) &&
		c.replace(v, b.Binary(ir.OpAnd, b.Resize(ir.OpZExt, t.source, v.Type), ir.ConstBits(v.Type, uint64(mask))))
}

// mask has every bit of the bytes that are not zero.
func (m byteMap) mask() (mask byteMap) {
	for one := byteMap(0xff); one != 0; one <<= 8 {
		if m&one != 0 {
			mask |= one
		}
	}
	return mask
}

// byteTracer follows bytes back to one source.
type byteTracer struct {
	source *ir.Value
	steps  int
}

func hasBytes(v *ir.Value) bool { return v.Type.Scalar().Bits%8 == 0 && v.Type.Scalar().Bits <= 64 }

// trace looks through v, or else takes it for the source.
func (t *byteTracer) trace(v *ir.Value) (byteMap, bool) {
	source := t.source
	if v != source {
		if bytes, ok := t.through(v); ok {
			return bytes, true
		}
	}
	t.source = cmp.Or(source, v)
	return inPlace & (1<<v.Type.Scalar().Bits - 1), t.source == v && hasBytes(v)
}

func (t *byteTracer) through(v *ir.Value) (byteMap, bool) {
	if t.steps--; t.steps < 0 || !hasBytes(v) {
		return 0, false
	}
	width := v.Type.Scalar().Bits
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
	case v.Op == ir.OpAnd && constant && byteMap(n.Uint64()).mask() == byteMap(n.Uint64()):
		x, ok := t.trace(v.Args[0])
		return x & byteMap(n.Uint64()), ok
	case v.Op == ir.OpZExt || v.Op == ir.OpTrunc:
		x, ok := t.trace(v.Args[0])
		return x & all, ok
	}
	return 0, false
}

// merge traces `x << left | y >> right`, where no byte may come from both.
func (t *byteTracer) merge(x *ir.Value, left int, y *ir.Value, right int, all byteMap) (byteMap, bool) {
	high, ok := t.trace(x)
	if !ok {
		return 0, false
	}
	low, ok := t.trace(y)
	high, low = high<<left&all, low>>right
	return high | low, ok && high.mask()&low == 0
}
