package legalize

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// sweep removes what was replaced or is dead, and rebuilds the lists of users.
//
// The walks write operands directly and leave those lists stale: taking users off
// one by one would be quadratic for a value that has very many.
func (b *builder) sweep() {
	for _, v := range b.doomed {
		v.Unlink()
	}
	b.doomed = b.doomed[:0]
	live := b.markLive()
	for _, p := range b.f.Params {
		p.Users = p.Users[:0]
	}
	for _, block := range b.order {
		for v := range block.All() {
			if v.Users = v.Users[:0]; !live[v.ID] {
				v.Unlink()
			}
		}
	}
	for _, block := range b.order {
		for v := block.First; v != nil; v = v.Next {
			for _, arg := range v.Args {
				if !arg.IsConst() {
					arg.Users = append(arg.Users, v)
				}
			}
		}
	}
}

// markLive finds, by ID, the instructions that something with an effect needs.
func (b *builder) markLive() []bool {
	b.live = slab.Zeroed(b.live, b.f.NumValues())
	live := b.live
	work := make([]*ir.Value, 0, 32)
	for _, block := range b.order {
		for v := block.First; v != nil; v = v.Next {
			if hasEffect(v) {
				live[v.ID], work = true, append(work, v)
			}
			for len(work) > 0 {
				user := work[len(work)-1]
				work = work[:len(work)-1]
				for _, arg := range user.Args {
					if arg.IsInstr() && !live[arg.ID] {
						live[arg.ID], work = true, append(work, arg)
					}
				}
			}
		}
	}
	return live
}

func hasEffect(v *ir.Value) bool {
	if v.Op == ir.OpCall { // not by its attributes: a result may now go through memory
		return !v.Intrinsic().IsSpeculatable()
	}
	return v.HasSideEffects()
}

// splitPhi is a phi with the phis that replace it, or with none if it stays.
type splitPhi struct {
	old   *ir.Value
	parts []*ir.Value
}

func (b *builder) newPhis(old *ir.Value, types ...*ir.Type) splitPhi {
	return splitPhi{old, b.generate(len(types), func(i int) *ir.Value { return b.emit(ir.OpPhi, types[i]) })}
}

// fillPhis gives phis their operands, once all are known. What partsOf builds goes at the end of the incoming block.
func (b *builder) fillPhis(phis []splitPhi, partsOf func(phi, incoming *ir.Value) []*ir.Value) {
	if len(phis) == 0 {
		return
	}
	entryOf := make([]int, b.f.NumBlocks()) // two edges from one block must bring the very same value
	for _, phi := range phis {
		parts := phi.parts
		if parts == nil {
			parts = b.listOf(phi.old)
		}
		for _, part := range phi.parts {
			part.Args, part.Blocks = b.list(len(phi.old.Args)), slices.Clone(phi.old.Blocks)
		}
		for i, from := range phi.old.Blocks {
			if earlier := entryOf[from.ID]; earlier < i && phi.old.Blocks[earlier] == from {
				for _, part := range parts {
					part.Args[i] = part.Args[earlier]
				}
				continue
			}
			entryOf[from.ID], b.at = i, from.Last
			for k, value := range partsOf(phi.old, phi.old.Args[i]) {
				parts[k].Args[i] = value
			}
		}
	}
}

// sink copies compares and addresses into the blocks that use them, where a selector, which sees
// one block, can fold them into branches, selects and accesses. It reports whether it copied any.
func (b *builder) sink() bool {
	var copies []*ir.Value // by the ID of the original: the latest
	for _, block := range b.order[1:] {
		for v := block.First; v != nil; v = v.Next {
			i := foldableOperand(v)
			if i < 0 || v.Args[i].Block == block {
				continue
			}
			if copies == nil {
				copies = b.list(b.f.NumValues())
			}
			original := v.Args[i]
			if c := copies[original.ID]; c != nil && c.Block == block || b.copyBefore(v, original, copies) {
				v.Args[i] = copies[original.ID]
			}
		}
	}
	return copies != nil
}

// foldableOperand is the position of a compare or an address that v could absorb, or -1.
func foldableOperand(v *ir.Value) int {
	switch v.Op {
	case ir.OpBr, ir.OpSelect:
		if len(v.Args) > 0 && (v.Args[0].Op == ir.OpICmp || v.Args[0].Op == ir.OpFCmp) {
			return 0
		}
	case ir.OpLoad, ir.OpStore:
		if hasConstantOffset(v.Address()) {
			return len(v.Args) - 1
		}
	}
	return -1
}

func (b *builder) copyBefore(user, original *ir.Value, copies []*ir.Value) bool {
	rewrite := sinkCompare
	if original.Op == ir.OpGEP {
		rewrite = sinkAddress
	}
	if !b.door.Allows(rewrite) {
		return false
	}
	if b.at = user; user.Op == ir.OpStore && user.Args[0] == user.Prev && user.Prev.Op == ir.OpTrunc {
		b.at = user.Prev
	}
	c := b.emit(original.Op, original.Type, original.Args...)
	c.Pred, c.Elem = original.Pred, original.Elem
	copies[original.ID] = c
	return true
}
