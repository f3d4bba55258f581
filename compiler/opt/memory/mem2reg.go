// Package memory holds the passes that take values out of memory, or spare it work.
package memory

import (
	"slices"

	"misfold/compiler/analysis/alias"
	"misfold/compiler/analysis/frontier"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/pass"
)

// Mem2Reg turns an alloca that is only loaded and stored, always as one type, into SSA values.
// Nothing else can reach such a slot, so each load gives what the latest store on its path put there.
// The alloca itself and lifetime.start count as stores of undef.
var Mem2Reg = &pass.Pass{Stage: mem2reg, OnFunc: func(c *pass.Context) { promoteAll(c, allocasOf(c.Func), mem2regPromote) }}

var (
	mem2reg        = door.NewStage("mem2reg", "turns stack slots into SSA values")
	mem2regPromote = mem2reg.Rewrite("promote")
)

func allocasOf(f *ir.Func) (allocas []*ir.Value) {
	for v := range f.All() {
		if v.Op == ir.OpAlloca && v.Args[0].Op == ir.OpInt && v.Args[0].Bits == 1 && !v.Flags.Has(ir.InAlloca|ir.SwiftError) {
			allocas = append(allocas, v)
		}
	}
	return allocas
}

// accessedAs is the one type in which a slot is loaded and stored, or nil if it is used in any other way.
func accessedAs(slot *ir.Value) *ir.Type {
	var t *ir.Type
	for _, user := range slot.Users {
		switch {
		case user.Op == ir.OpCall && alias.IsLifetimeMarker(user):
		case !user.IsSimpleAccess() || user.Op == ir.OpStore && user.Args[0] == slot || t != nil && t != user.AccessType():
			return nil
		default:
			t = user.AccessType()
		}
	}
	if t == nil {
		return slot.Elem
	}
	return t
}

// promoteAll promotes the allocas that can be, and returns the others.
func promoteAll(c *pass.Context, allocas []*ir.Value, rewrite *door.Rewrite) (left []*ir.Value) {
	var slots []*ir.Value
	for _, slot := range allocas {
		if accessedAs(slot) != nil && c.Allows(rewrite) {
			slots = append(slots, slot)
		} else {
			left = append(left, slot)
		}
	}
	Promote(c, slots)
	return left
}

// Promote turns allocas that are only loaded and stored, each as one type, into SSA values.
func Promote(c *pass.Context, slots []*ir.Value) {
	if len(slots) == 0 {
		return
	}
	p := promoter{dom: c.Dom(), variables: make([]*variable, c.Func.NumValues()), phis: make([][]placedPhi, c.Func.NumBlocks())}
	frontiers := frontier.New(c.Func, p.dom)
	for _, slot := range slots {
		p.place(slot, frontiers)
	}
	p.rename()
	for _, slot := range slots {
		for len(slot.Users) > 0 { // in unreachable code
			slot.Users[0].Erase()
		}
		slot.Erase()
	}
	p.finishPhis(c.Func)
}

type promoter struct {
	dom       *ir.DomTree
	variables []*variable   // by the ID of the alloca
	phis      [][]placedPhi // by block ID
	undo      []assignment
	defining  []*ir.Block
}

type variable struct{ current, undef *ir.Value }

type placedPhi struct {
	*variable
	phi *ir.Value
}

// An assignment remembers the value that a variable had before it.
type assignment struct {
	*variable
	block    *ir.Block
	previous *ir.Value
}

func (p *promoter) place(slot *ir.Value, frontiers *frontier.Frontiers) {
	undef := ir.Undef(accessedAs(slot))
	v := &variable{undef, undef}
	p.variables[slot.ID], p.defining = v, append(p.defining[:0], slot.Block)
	for _, user := range slot.Users {
		if user.Op == ir.OpStore || user.Intrinsic() == ir.LifetimeStart {
			p.defining = append(p.defining, user.Block)
		}
	}
	for _, b := range frontiers.Joins(p.defining) {
		phi := b.Func.NewValue(ir.OpPhi, undef.Type)
		phi.Name = slot.Name
		b.Insert(phi, b.First)
		p.phis[b.ID] = append(p.phis[b.ID], placedPhi{v, phi})
	}
}

func (p *promoter) variableAt(ptr *ir.Value) *variable {
	if ptr.Op != ir.OpAlloca {
		return nil
	}
	return p.variables[ptr.ID]
}

func (p *promoter) assign(v *variable, value *ir.Value, b *ir.Block) {
	p.undo, v.current = append(p.undo, assignment{v, b, v.current}), value
}

// rename walks down the dominator tree with the current value of each variable.
func (p *promoter) rename() {
	for _, b := range p.dom.Preorder() {
		for n := len(p.undo) - 1; n >= 0 && !p.dom.Dominates(p.undo[n].block, b); n-- {
			p.undo[n].current, p.undo = p.undo[n].previous, p.undo[:n]
		}
		for _, placed := range p.phis[b.ID] {
			p.assign(placed.variable, placed.phi, b)
		}
		for instr := range b.All() {
			p.renameOne(instr)
		}
		for _, succ := range b.Succs() {
			for _, placed := range p.phis[succ.ID] {
				placed.phi.AddIncoming(placed.current, b)
			}
		}
	}
}

func (p *promoter) renameOne(instr *ir.Value) {
	switch {
	case instr.Op == ir.OpLoad:
		if v := p.variableAt(instr.Address()); v != nil {
			instr.Replace(v.current)
		}
	case instr.Op == ir.OpStore:
		if v := p.variableAt(instr.Address()); v != nil {
			p.assign(v, instr.Args[0], instr.Block)
			instr.Erase()
		}
	case instr.Op == ir.OpAlloca:
		if v := p.variableAt(instr); v != nil {
			p.assign(v, v.undef, instr.Block)
		}
	case instr.Intrinsic() == ir.LifetimeStart:
		if v := p.variableAt(alias.Marked(instr)); v != nil {
			p.assign(v, v.undef, instr.Block)
		}
	}
}

// finishPhis erases the new phis that only other new phis use, and completes the rest.
func (p *promoter) finishPhis(f *ir.Func) {
	isNew := func(v *ir.Value) bool { return v.ID >= len(p.variables) }
	live := make([]bool, f.NumValues())
	var work []*ir.Value
	all := slices.Concat(p.phis...)
	for _, placed := range all {
		if slices.ContainsFunc(placed.phi.Users, func(user *ir.Value) bool { return !isNew(user) }) {
			live[placed.phi.ID], work = true, append(work, placed.phi)
		}
	}
	for i := 0; i < len(work); i++ {
		for _, arg := range work[i].Args {
			if isNew(arg) && !live[arg.ID] {
				live[arg.ID], work = true, append(work, arg)
			}
		}
	}
	for _, placed := range all {
		if !live[placed.phi.ID] {
			placed.phi.Erase()
			continue
		}
		for _, pred := range placed.phi.Block.Preds {
			if !p.dom.Reachable(pred) {
				placed.phi.AddIncoming(placed.undef, pred)
			}
		}
	}
}
