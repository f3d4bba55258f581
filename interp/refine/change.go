package refine

import (
	"slices"

	"misfold/compiler/ir"
)

// change is where two versions of a function differ.
type change struct {
	instrs []*ir.Value // of either version: those that have no like in the other
	params []int       // from which they are computed; all of them, if they rest on none
}

// changeBetween is empty if the target has only lost some, or moved them within their blocks.
func changeBetween(source, target *ir.Func) (c change) {
	before, after := outlinesOf(source.Module), outlinesOf(target.Module)
	if c.instrs = after.lackedBy(before); len(c.instrs) == 0 {
		return c
	}
	c.instrs = append(c.instrs, before.lackedBy(after)...)
	seen := make(map[*ir.Value]bool, 2*len(c.instrs))
	var trace func(v *ir.Value)
	trace = func(v *ir.Value) {
		if v.Op == ir.OpParam {
			c.params = appendNew(c.params, int(v.Bits))
		} else if v.IsInstr() && !seen[v] {
			seen[v] = true
			for _, arg := range v.Args {
				trace(arg)
			}
		}
	}
	for _, v := range c.instrs {
		if f := v.Block.Func; f == source || f == target {
			trace(v)
		}
	}
	if c.params == nil {
		for i := range source.Params {
			c.params = append(c.params, i)
		}
	}
	return c
}

// outline stands for an instruction and the kinds of its operands, whichever version it is in.
type outline struct {
	hash  uint64
	instr *ir.Value
}

type outlines []outline

func outlinesOf(m *ir.Module) outlines {
	all := make(outlines, 0, m.Size())
	for f := range m.Definitions() {
		for v := range f.All() {
			hash := mix(kindOf(v), uint64(v.Flags), v.Align(), uint64(len(v.Attached())), uint64(len(v.Attrs().Ret)), uint64(len(v.Block.Preds)))
			for _, arg := range v.Args {
				hash = mix(hash, kindOf(arg))
			}
			all = append(all, outline{hash, v})
		}
	}
	return all
}

func kindOf(v *ir.Value) uint64 {
	kind := mix(uint64(v.Op), uint64(v.Pred), uint64(v.Type.Scalar().Bits), v.Bits)
	if v.IsConst() {
		for _, arg := range v.Args {
			kind = mix(kind, arg.Bits)
		}
	}
	return kind
}

func mix(parts ...uint64) (hash uint64) {
	const oddWithMixedBits = 0x9e3779b97f4a7c15
	for _, part := range parts {
		hash = (hash>>29 ^ hash + part) * oddWithMixedBits
	}
	return hash
}

func (o outlines) lackedBy(other outlines) (instrs []*ir.Value) {
	hashes := make([]uint64, len(other))
	for i := range other {
		hashes[i] = other[i].hash
	}
	slices.Sort(hashes)
	for _, own := range o {
		if _, found := slices.BinarySearch(hashes, own.hash); !found {
			instrs = append(instrs, own.instr)
		}
	}
	return instrs
}
