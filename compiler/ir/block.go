package ir

import (
	"iter"
	"slices"
)

// Block is a basic block.
type Block struct {
	ID           int // below Func.NumBlocks
	Name         string
	Pos          Pos
	Func         *Func
	First, Last  *Value
	Preds        []*Block // one entry for each edge; follows the terminators by itself
	AddressTaken bool     // some blockaddress names it

	disordered bool      // the instructions' order numbers are stale
	inline     [2]*Block // backs Preds while they are few
}

// All visits the instructions in order. The body may erase or move the current one, but not the next.
// Instructions inserted right after the current one are not visited.
func (b *Block) All() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for v := b.First; v != nil; {
			next := v.Next
			if !yield(v) {
				return
			}
			v = next
		}
	}
}

// Backward is All from the last instruction to the first.
func (b *Block) Backward() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for v := b.Last; v != nil; {
			prev := v.Prev
			if !yield(v) {
				return
			}
			v = prev
		}
	}
}

// Phis is All, up to the first instruction that is not a phi.
func (b *Block) Phis() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for v := range b.All() {
			if v.Op != OpPhi || !yield(v) {
				return
			}
		}
	}
}

// FirstNonPhi is the first instruction that is not a phi.
func (b *Block) FirstNonPhi() *Value {
	v := b.First
	for v != nil && v.Op == OpPhi {
		v = v.Next
	}
	return v
}

// InsertionPoint is the first instruction that ordinary code may precede: past the phis and any pad.
// A catchswitch block has none.
func (b *Block) InsertionPoint() *Value {
	v := b.FirstNonPhi()
	if v != nil && v.Op.IsPad() {
		return v.Next
	}
	return v
}

// Terminator is the last instruction, and nil while the block is unfinished.
func (b *Block) Terminator() *Value {
	if b.Last != nil && b.Last.Op.IsTerminator() {
		return b.Last
	}
	return nil
}

// Succs are the successors, one for each edge.
func (b *Block) Succs() []*Block {
	if t := b.Terminator(); t != nil {
		return t.Blocks
	}
	return nil
}

func (b *Block) addPred(pred *Block) {
	pred.Func.flowVersion++
	b.Preds = append(b.Preds, pred)
}

func (b *Block) dropPred(pred *Block) {
	pred.Func.flowVersion++
	i := slices.Index(b.Preds, pred)
	b.Preds = slices.Delete(b.Preds, i, i+1)
}

// Append puts v at the end of b, taking it from where it was.
func (b *Block) Append(v *Value) { b.Insert(v, nil) }

// Insert puts v before an instruction of b, or with nil at the end, taking it from where it was.
func (b *Block) Insert(v, before *Value) {
	if v.Block != nil {
		v.Unlink()
	}
	v.Block, v.Next = b, before
	if before == nil {
		v.Prev, b.Last = b.Last, v
	} else {
		v.Prev, before.Prev = before.Prev, v
	}
	if v.Prev == nil {
		b.First = v
	} else {
		v.Prev.Next = v
	}
	b.number(v)
	if v.Op.IsTerminator() {
		for _, succ := range v.Blocks {
			succ.addPred(b)
		}
	}
}

// MoveBefore puts v just before another instruction.
func (v *Value) MoveBefore(other *Value) { other.Block.Insert(v, other) }

// Unlink takes an instruction out of its block, with its operands and users intact.
// Its debug records stay in the block.
func (v *Value) Unlink() {
	b := v.Block
	if v.Op.IsTerminator() {
		for _, succ := range v.Blocks {
			succ.dropPred(b)
		}
	}
	if v.Prev == nil {
		b.First = v.Next
	} else {
		v.Prev.Next = v.Next
	}
	if v.Next == nil {
		b.Last = v.Prev
	} else {
		v.Next.Prev = v.Prev
		if len(v.Records()) > 0 {
			v.Next.SetRecords(slices.Concat(v.Records(), v.Next.Records()))
			v.SetRecords(nil)
		}
	}
	v.Block, v.Prev, v.Next = nil, nil, nil
}

// Order numbers leave gaps, so that most insertions need no renumbering.
const orderGap = 1 << 24

func (b *Block) number(v *Value) {
	var low uint64
	if v.Prev != nil {
		low = v.Prev.order
	}
	if v.Next == nil {
		v.order = low + orderGap
		return
	}
	v.order = low + min((v.Next.order-low)/2, orderGap>>10)
	b.disordered = b.disordered || v.order == low
}

// Precedes reports whether v comes before another instruction of the same block.
func (v *Value) Precedes(other *Value) bool {
	if b := v.Block; b.disordered {
		order := uint64(0)
		for instr := range b.All() {
			order += orderGap
			instr.order = order
		}
		b.disordered = false
	}
	return v.order < other.order
}
