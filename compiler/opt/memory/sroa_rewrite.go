package memory

import (
	"slices"

	"misfold/compiler/analysis/alias"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/forward"
)

// apply gives each cell that becomes a value a slot of its own, moves the accesses there, and returns the slots.
func (p *plan) apply(whole *ir.Value) (slots []*ir.Value) {
	for i := range p.cells {
		if c := &p.cells[i]; c.read && !c.kept {
			c.slot = ir.Before(whole).Alloca(c.t, 1)
			c.slot.Name, slots = whole.Name, append(slots, c.slot)
		}
	}
	for _, user := range whole.Users {
		if user.Intrinsic() == ir.LifetimeStart {
			clobber(ir.Before(user), p.cells)
		}
	}
	for _, a := range p.accesses {
		if p.changes(a) {
			p.rewrite(a)
		}
	}
	eraseUnusedAddresses(whole)
	return slots
}

func eraseUnusedAddresses(slot *ir.Value) {
	addresses := []*ir.Value{slot}
	for i := 0; i < len(addresses); i++ {
		for _, user := range addresses[i].Users {
			if user.Op == ir.OpGEP {
				addresses = append(addresses, user)
			}
		}
	}
	for _, gep := range slices.Backward(addresses[1:]) {
		if gep.IsDead() {
			gep.Erase()
		}
	}
}

func (p *plan) rewrite(a access) {
	build := ir.Before(a.instr)
	switch a.instr.Op {
	case ir.OpLoad:
		a.instr.ReplaceUses(p.load(build, a.instr.Type, a.start))
	case ir.OpStore:
		if a.instr.AccessType().IsAggregate() {
			clobber(build, p.cellsIn(a.extent)) // for the padding
		}
		p.store(build, a.instr.Args[0], a.start)
	default:
		p.splitIntrinsic(build, a)
	}
	a.instr.Erase()
}

func clobber(build ir.Builder, cells []cell) {
	for _, c := range cells {
		if c.slot != nil {
			build.Store(ir.Undef(c.t), c.slot, 1)
		}
	}
}

func (p *plan) load(build ir.Builder, t *ir.Type, start int64) *ir.Value {
	if !p.isComposite(t) {
		return p.loadLeaf(build, t, p.extentOf(t, start))
	}
	whole := ir.Poison(t)
	for i := range t.NumElements() {
		element := p.load(build, t.Element(i), start+int64(p.layout.Offset(t, i)))
		if t.IsVector() {
			whole = build.InsertElement(whole, element, ir.ConstInt(ir.I64, int64(i)))
		} else {
			whole = build.InsertValue(whole, element, i)
		}
	}
	return whole
}

func (p *plan) loadLeaf(build ir.Builder, t *ir.Type, e extent) *ir.Value {
	cells := p.cellsIn(e)
	if len(cells) == 1 {
		return forward.Reinterpret(build, build.Load(cells[0].t, cells[0].slot, 1), t)
	}
	var whole *ir.Value
	for _, c := range cells {
		whole = addPiece(build, whole, e, build.Load(c.t, c.slot, 1), c.extent)
	}
	return forward.Reinterpret(build, whole, t)
}

// addPiece adds the integer that lies in some bytes to the one that lies in more of them. That starts as nil.
func addPiece(build ir.Builder, whole *ir.Value, all extent, piece *ir.Value, part extent) *ir.Value {
	piece = build.Cast(ir.OpZExt, piece, ir.Int(8*int(all.size())))
	if shift := forward.Shift(build.Layout(), part.start-all.start, part.size(), all.size()); shift != 0 {
		piece = build.Binary(ir.OpShl, piece, ir.ConstInt(piece.Type, shift))
	}
	if whole == nil {
		return piece
	}
	return build.Binary(ir.OpOr, whole, piece).With(ir.Disjoint)
}

func (p *plan) store(build ir.Builder, v *ir.Value, start int64) {
	if !p.isComposite(v.Type) {
		for _, c := range p.cellsIn(p.extentOf(v.Type, start)) {
			if c.slot != nil {
				build.Store(forward.Extract(build, v, c.start-start, c.t), c.slot, 1)
			}
		}
		return
	}
	for i := range v.Type.NumElements() {
		element := v.Element(i)
		switch {
		case element != nil:
		case v.Type.IsVector():
			element = build.ExtractElement(v, ir.ConstInt(ir.I64, int64(i)))
		default:
			element = build.ExtractValue(v, i)
		}
		p.store(build, element, start+int64(p.layout.Offset(v.Type, i)))
	}
}

func (p *plan) splitIntrinsic(build ir.Builder, a access) {
	call := a.instr
	for cells := p.cellsIn(a.extent); len(cells) > 0; cells = cells[1:] {
		switch c, offset := cells[0], cells[0].start-a.start; {
		case c.kept:
			for len(cells) > 1 && cells[1].kept {
				cells = cells[1:]
			}
			shortened(call, offset, cells[0].end-c.start)
		case c.slot == nil:
		case !a.writes:
			build.Store(build.Load(c.t, c.slot, 1), build.Offset(call.Args[1], offset), edit.ArgAlign(call, 0, offset))
		case alias.IsCopy(call):
			build.Store(build.Load(c.t, build.Offset(call.Args[2], offset), edit.ArgAlign(call, 1, offset)), c.slot, 1)
		default:
			build.Store(forward.Repeat(build, call.Args[2], c.t), c.slot, 1)
		}
	}
}

// shortened puts before a memory intrinsic one that does only a part of its work.
func shortened(call *ir.Value, offset, size int64) {
	build, part := ir.Before(call), call.Block.Func.Copy(call)
	var attrs ir.AttrList
	for i, arg := range call.Args[1:3] {
		if arg.Type.IsPtr() {
			part.SetArg(1+i, build.Offset(arg, offset))
			attrs = attrs.WithParam(i, alignedTo(edit.ArgAlign(call, i, offset)))
		}
	}
	part.SetArg(3, ir.ConstInt(call.Args[3].Type, size))
	part.SetAttrs(attrs)
	edit.DropMeta(part, "tbaa.struct", "tbaa", "DIAssignID")
	part.MoveBefore(call)
}

func alignedTo(align uint64) ir.Attrs { return ir.Attrs{{Name: ir.AlignAttr, Int: align}} }
