package mir

import "misfold/compiler/ir/slab"

// Func is a function. Reset makes it ready for the next one, keeping its memory.
type Func struct {
	Machine *Machine
	Blocks  []*Block // the entry first; after Arrange, in the order of the code
	Regs    []RegInfo
	Recipes []Inst
	Slots   []Slot

	spare []*Block
}

// RegInfo describes a virtual register.
type RegInfo struct {
	Class  Class
	recipe int32 // position in Func.Recipes, plus one
}

// Slot is a piece of the frame.
type Slot struct {
	Size, Align int64
	Offset      int64 // from the bottom of the frame, once that is laid out
}

// Block is a basic block. Its last instruction picks one of Succs, or leaves the function.
type Block struct {
	Index  int   // position in Func.Blocks
	Params []Reg // written on each edge, from its Args
	Insts  []Inst
	Succs  []Edge // of a conditional branch, true first; all lead to different blocks
	Preds  []Pred

	Loop *Loop   // the innermost around it, or nil
	Freq float32 // an estimate of how often it runs in one call
}

// Edge leads from a block to a successor.
type Edge struct {
	To   *Block
	Args []Reg
	Odds float32 // how likely it is, in proportion to the block's other edges
	Freq float32
}

// Pred names an edge by where it starts.
type Pred struct {
	From *Block
	Succ int
}

// Edge is the edge itself.
func (p Pred) Edge() *Edge { return &p.From.Succs[p.Succ] }

// Last is the instruction that ends b.
func (b *Block) Last() *Inst { return &b.Insts[len(b.Insts)-1] }

// AddSucc adds an edge.
func (b *Block) AddSucc(to *Block, odds float32) {
	to.Preds = append(to.Preds, Pred{b, len(b.Succs)})
	b.Succs = append(b.Succs, Edge{To: to, Odds: odds})
}

// Reset empties f.
func (f *Func) Reset(m *Machine) {
	f.spare = append(f.spare, f.Blocks...)
	f.Machine, f.Blocks, f.Recipes, f.Slots = m, f.Blocks[:0], f.Recipes[:0], f.Slots[:0]
	f.Regs = slab.Zeroed(f.Regs, int(FirstVirtual))
}

// NewBlock adds an empty block at the end.
func (f *Func) NewBlock() *Block {
	var b *Block
	if last := len(f.spare) - 1; last >= 0 {
		b, f.spare = f.spare[last], f.spare[:last]
		*b = Block{Params: b.Params[:0], Succs: b.Succs[:0], Preds: b.Preds[:0]}
	} else {
		b = new(Block)
	}
	b.Index = len(f.Blocks)
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewReg adds a virtual register.
func (f *Func) NewReg(c Class) Reg {
	f.Regs = append(f.Regs, RegInfo{Class: c})
	return Reg(len(f.Regs) - 1)
}

// NewConstant adds a virtual register whose value is that of an instruction with no virtual operand.
func (f *Func) NewConstant(c Class, recipe Inst) Reg {
	f.Recipes = append(f.Recipes, recipe)
	f.Regs = append(f.Regs, RegInfo{c, int32(len(f.Recipes))})
	return Reg(len(f.Regs) - 1)
}

// Recipe is the instruction that computes a constant, and nil for any other register.
func (f *Func) Recipe(r Reg) *Inst {
	if n := f.Regs[r].recipe; n != 0 {
		return &f.Recipes[n-1]
	}
	return nil
}

// NewSlot sets aside a piece of the frame.
func (f *Func) NewSlot(size, align int64) Address {
	f.Slots = append(f.Slots, Slot{Size: size, Align: align})
	return Address{Origin: AtSlot, ID: int32(len(f.Slots) - 1)}
}
