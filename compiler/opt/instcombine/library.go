package instcombine

import (
	"bytes"
	"math/bits"
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
	"misfold/compiler/opt/fold"
)

var (
	constantLength = stage.Rewrite("strlen-constant")
	searchBitTest  = stage.Rewrite("memchr-bit-test")

	noRangeCheck = stage.Plant("memchr-no-range-check", "memchr in a constant string becomes a bit test with no range check")
)

// combineLibraryCall folds the C library's searches in constant strings.
func (c *combiner) combineLibraryCall(v *ir.Value, callee *ir.Func) bool {
	args := v.CallArgs()
	if callee.Name != "strlen" && callee.Name != "strchr" && callee.Name != "memchr" ||
		len(args) == 0 || !args[0].Type.IsPtr() || v.FuncAttr(ir.NoBuiltin) != nil || !analysis.KnowsBuiltin(c.Func, callee.Name) {
		return false
	}
	text := c.constantBytes(args[0])
	length := bytes.IndexByte(text, 0)
	switch {
	case callee.Name == "strlen" && len(args) == 1 && v.Type.IsInt() && length >= 0:
		return c.Allows(constantLength) && c.supplant(v, ir.ConstInt(v.Type, int64(length)))
	case callee.Name == "strchr" && len(args) == 2 && length >= 0:
		return c.testMembership(v, args[1], text[:length+1])
	case callee.Name == "memchr" && len(args) == 3:
		n, ok := apint.Of(args[2])
		size := n.Clamp(len(text) + 1)
		return ok && 0 < size && size <= len(text) && c.testMembership(v, args[1], text[:size])
	}
	return false
}

// constantBytes is the rest of the constant array of bytes that ptr points into.
func (c *combiner) constantBytes(ptr *ir.Value) []byte {
	base, offset := analysis.SplitAddress(c.Layout, ptr)
	array := fold.Contents(base)
	if array == nil || array.Type.Kind != ir.ArrayKind || array.Type.Elem != ir.I8 || offset < 0 {
		return nil
	}
	const maxBytes = 4096
	var text []byte
	for i := int(offset); i < array.Type.Len && len(text) < maxBytes; i++ {
		element := array.Element(i)
		if element == nil || element.Op != ir.OpInt {
			break
		}
		text = append(text, byte(element.Bits))
	}
	return text
}

// testMembership replaces a search that is only compared with null by a test of one bit, if the set fits a register.
func (c *combiner) testMembership(search, char *ir.Value, set []byte) bool {
	least := slices.Min(set)
	width := max(8, 1<<bits.Len8(slices.Max(set)-least))
	if !search.Type.IsPtr() || char.Type != ir.I32 || width > min(c.Layout.PointerBits(0), 64) ||
		slices.ContainsFunc(search.Users, isNoNullTest) || !c.Allows(searchBitTest) {
		return false
	}
	var members uint64
	for _, member := range set {
		members |= 1 << (member - least)
	}
	b, t := ir.Before(search), ir.Int(width)
	if !c.q.NotUndef(char) {
		char = b.Freeze(char) // both tests must see one value
	}
	position := b.Binary(ir.OpSub, b.Cast(ir.OpTrunc, char, ir.I8), ir.ConstBits(ir.I8, uint64(least)))
	bit := b.Binary(ir.OpShl, ir.ConstInt(t, 1), b.Resize(ir.OpZExt, position, t))
	found := b.Cmp(ir.NE, b.Binary(ir.OpAnd, bit, ir.ConstBits(t, members)), ir.Zero(t))
	if !c.Planted(noRangeCheck) {
		found = b.Select(b.Cmp(ir.ULT, position, ir.ConstBits(ir.I8, uint64(width))), found, ir.Bool(false))
	}
	missing := b.Not(found)
	for _, test := range slices.Clone(search.Users) {
		if test.Pred == ir.EQ {
			c.replace(test, missing)
		} else {
			c.replace(test, found)
		}
	}
	return c.erase(search)
}

func isNoNullTest(v *ir.Value) bool {
	return v.Op != ir.OpICmp || !v.Pred.IsEquality() || !v.Args[1].IsZero()
}
