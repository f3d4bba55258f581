package interp

import "misfold/compiler/ir"

func (a *alu) pointerWidth(t *ir.Type) int {
	width := a.width(t)
	if width > 64 {
		unsupported("pointers wider than 64 bits")
	}
	return width
}

// nullIsValid reports whether an object may lie at address zero.
func (a *alu) nullIsValid(t *ir.Type) bool {
	return t.AddrSpace != 0 || a.fn != nil && a.fn.nullIsValid
}

// castPointer converts between pointers and integers. An integer as wide as the pointer stays an offset from its object.
func (a *alu) castPointer(k *operation, out, x Value) {
	from, to := a.width(x.Type), a.width(out.Type)
	if x.Type.IsPtr() {
		a.pointerWidth(x.Type)
	}
	if out.Type.IsPtr() {
		a.pointerWidth(out.Type)
	}
	w := x.Words[0]
	switch {
	case w.Object != 0 && k.op == ir.OpIntToPtr && from == to:
		// Outside its object, such an address may well be meant for another one.
		if o := a.object(w.Object).root; w.Bits > o.Size && a.exact {
			w = a.resolve(w, from)
		}
		out.Words[0] = w
	case from == to:
		out.Words[0] = w
		out.Words[0].Flags &^= NonZero
	case w.Object != 0 && w.Unknown == 0 && k.op == ir.OpAddrSpaceCast:
		w.Bits = uint64(signExtend(w.Bits, from)) & mask(to)
		out.Words[0] = w
	default:
		a.resize(out.Words, to, x.Words, from, ir.OpZExt, 0)
	}
}

// resize truncates, or extends with the given operation.
func (a *alu) resize(out []Word, to int, x []Word, from int, extend ir.Op, truncFlags ir.Flags) {
	k := operation{op: extend, width: from, from: ir.Int(from), to: ir.Int(to)}
	switch {
	case to == from:
		copy(out, x)
		return
	case to < from:
		k.op, k.flags = ir.OpTrunc, truncFlags
	}
	a.lane(&k, out, []Value{{k.from, x}})
}

// relative does the operations that can keep an offset from an object as such. It reports whether it applied.
func (a *alu) relative(k *operation, out []Word, in []Value) bool {
	if k.op != ir.OpAdd && k.op != ir.OpSub && k.op != ir.OpICmp || len(in[0].Words) > 1 {
		return false
	}
	x, y := in[0].Words[0], in[1].Words[0]
	if x.Object|y.Object == 0 || x.Unknown|y.Unknown != 0 {
		return false
	}
	result := Word{Object: x.Object | y.Object, Flags: (x.Flags | y.Flags) & MaybePoison}
	switch {
	case k.op == ir.OpICmp:
		truth, decided := a.comparePointers(k, x, y)
		if !decided {
			return false
		}
		result.Bits, result.Object = bit(truth), 0
		if k.flags.Has(ir.SameSign) {
			result.Flags = MaybePoison
		}
	case k.op == ir.OpSub && x.Object != 0 && y.Object != 0:
		o := a.object(x.Object).root
		if o != a.object(y.Object).root || a.hasAddress(o) && k.flags != 0 {
			return false
		}
		result.Bits, result.Object = (x.Bits-y.Bits)&mask(k.width), 0
		if k.flags != 0 && (x.Bits > o.Size || y.Bits > o.Size || k.flags.Has(ir.NUW) && x.Bits < y.Bits) {
			result.Flags = MaybePoison
		}
	case k.flags != 0 || y.Object != 0 && (x.Object != 0 || k.op == ir.OpSub):
		return false
	default:
		result.Bits, _ = computeNarrow(k, x.Bits, y.Bits, 0)
	}
	out[0] = result
	return true
}

// comparePointers decides what holds wherever the objects lie.
func (a *alu) comparePointers(k *operation, x, y Word) (truth, decided bool) {
	pred := k.pred
	if x.Object == 0 {
		x, y, pred = y, x, pred.Swapped()
	}
	o := a.object(x.Object).root
	if pred.IsSigned() || k.flags.Has(ir.SameSign) && a.hasAddress(o) {
		return false, false
	}
	if y.Object == 0 {
		return holds(pred, false, false), y.Bits == 0 && x.Bits <= o.Size
	}
	other := a.object(y.Object).root
	if o == other {
		return holds(pred, x.Bits < y.Bits, x.Bits == y.Bits), pred.IsEquality() || x.Bits <= o.Size && y.Bits <= o.Size
	}
	apart := func(o *Object, offset uint64) bool { return offset < o.Size && !o.dead && !o.dormant }
	mergeable := o.Kind >= GlobalObject && other.Kind >= GlobalObject && (!o.Unique || !other.Unique)
	return pred == ir.NE, pred.IsEquality() && apart(o, x.Bits) && apart(other, y.Bits) && !mergeable
}

// gepStep is one index of a getelementptr: it adds scale times the index, or for a field just offset.
type gepStep struct {
	scale, offset uint64
	field         bool
}

// gepSteps visits the indices of a getelementptr, by their position among the operands.
func gepSteps(layout *ir.Layout, v *ir.Value) func(func(int, gepStep) bool) {
	return func(yield func(int, gepStep) bool) {
		t := v.Elem
		for i := 1; i < len(v.Args); i++ {
			var step gepStep
			switch {
			case i == 1:
				step.scale = layout.Size(t)
			case t.Kind == ir.StructKind:
				field := int(v.Args[i].Uniform().Bits)
				step, t = gepStep{offset: layout.Offset(t, field), field: true}, t.Fields[field]
			case t.IsVector():
				t = t.Elem
				step.scale = layout.StoreSize(t)
			default:
				t = t.Elem
				step.scale = layout.Size(t)
			}
			if !yield(i, step) {
				return
			}
		}
	}
}

func (a *alu) gep(v *ir.Value, out Value, args []Value) {
	t := out.Type.Scalar()
	a.pointerWidth(t)
	index := ir.Int(a.layout.IndexBits(t.AddrSpace))
	var wrap ir.Flags
	if v.Flags.Has(ir.InBounds | ir.NUSW) {
		wrap = ir.NSW
	}
	wrap |= v.Flags & ir.NUW
	splitting := a.splitting
	a.splitting = false
	mark := len(a.scratch)
	a.scratch = append(a.scratch, make([]Word, 5)...)
	spare := func(i int) []Word { return a.scratch[mark+i:][:1] }
	total, sum, offset, resized, scale := spare(0), spare(1), spare(2), spare(3), spare(4)
	for lane := range out.Type.Lanes() {
		p := args[0].lane(lane).Words[0]
		total[0] = Word{}
		for i, step := range gepSteps(a.layout, v) {
			offset[0] = Word{Bits: step.offset & mask(index.Bits)}
			moves := step.offset != 0
			if !step.field {
				x := args[i].lane(lane)
				moves = !x.Words[0].isPlain() || x.Uint64() != 0
				a.resize(resized, index.Bits, x.Words, x.Type.Bits, ir.OpSExt, wrap)
				scale[0] = Word{Bits: step.scale & mask(index.Bits)}
				if step.scale > mask(index.Bits-1) && wrap != 0 {
					inconclusive("a type that is too large for the index type")
				}
				a.lane(uniform(ir.OpMul, 0, wrap, index), offset, []Value{{index, resized}, {index, scale}})
			}
			sum[0] = total[0]
			a.lane(uniform(ir.OpAdd, 0, wrap, index), total, []Value{{index, sum}, {index, offset}})
			if moves {
				p = a.advance(p, offset[0], v.Flags, t)
			}
		}
		out.Words[lane] = p
		taint(out.lane(lane), total[0].Flags&anyPoison)
	}
	a.splitting, a.scratch = splitting, a.scratch[:mark]
}

// advance adds an offset to a pointer of type t, under the flags of a getelementptr.
func (a *alu) advance(p, offset Word, flags ir.Flags, t *ir.Type) Word {
	width, indexWidth := a.width(t), a.layout.IndexBits(t.AddrSpace)
	inherited := (p.Flags | offset.Flags) & (anyPoison | Undef)
	if inherited&Poison != 0 {
		return Word{Flags: Poison}
	}
	if a.exact && inherited != 0 {
		both := Value{ir.Vector(2, ir.Int(indexWidth)), []Word{p, offset}}
		a.pick(both)
		p, offset, inherited = Word{Bits: both.Words[0].Bits, Object: p.Object}, Word{Bits: both.Words[1].Bits}, 0
	}
	if p.Unknown|offset.Unknown != 0 {
		sum := addKnown(p, offset, 0, width)
		if width != indexWidth {
			sum = Word{Unknown: mask(width)}
		}
		sum.Object, sum.Flags = p.Object, inherited|when(flags.Has(ir.PoisonFlags), MaybePoison)
		return sum
	}
	p.Flags = 0
	delta := uint64(signExtend(offset.Bits, indexWidth))
	moved := Word{Bits: (p.Bits + delta) & mask(width), Object: p.Object, Flags: inherited}
	if at := a.locate(p); at.Object != 0 {
		o := a.object(at.Object).root
		if o.Size > mask(indexWidth-1) {
			inconclusive("an object that is too large for the index type")
		}
		inside := at.Bits <= o.Size && at.Bits+delta <= o.Size && (int64(delta) < 0) == (at.Bits+delta < at.Bits)
		switch {
		case inside && (int64(delta) >= 0 || !flags.Has(ir.NUW)):
			return moved
		case inside || flags.Has(ir.InBounds) && (o.Size > 0 || !o.dead):
			return Word{Flags: Poison}
		case !flags.Has(ir.PoisonFlags) && width == indexWidth:
			return moved
		case !a.hasAddress(o):
			moved.Flags |= MaybePoison
			return moved
		}
	}
	return a.advanceAddress(p, delta, flags, t, inherited)
}

// advanceAddress is advance where the address is known, and no object's bounds settle the matter.
func (a *alu) advanceAddress(p Word, delta uint64, flags ir.Flags, t *ir.Type, inherited Flags) Word {
	width, all := a.width(t), mask(a.layout.IndexBits(t.AddrSpace))
	address := a.resolve(p, width).Bits
	low, sum := address&all, (address+delta)&all
	moved := Word{Bits: (p.Bits + sum - low) & mask(width), Object: p.Object, Flags: inherited}
	wraps := sum < low
	switch {
	case flags.Has(ir.NUW) && wraps, flags.Has(ir.InBounds|ir.NUSW) && wraps != (int64(delta) < 0):
		return Word{Flags: Poison}
	case flags.Has(ir.InBounds) && (address == 0 || sum == 0) && !a.nullIsValid(t):
		if delta != 0 {
			return Word{Flags: Poison}
		}
		moved.Flags |= when(!a.exact, MaybePoison)
	case flags.Has(ir.InBounds) && !a.exact:
		moved.Flags |= MaybePoison // nothing says that an object lies there
	}
	return moved
}

// maskPointer is llvm.ptrmask.
func (a *alu) maskPointer(out, p, keep Value) {
	width := a.pointerWidth(out.Type)
	t, w := ir.Int(width), p.Words[0]
	m := a.resolve(keep.Words[0], width)
	if m.Flags&Poison == 0 {
		m.Bits |= mask(width) &^ mask(keep.Type.Bits)
	}
	and := uniform(ir.OpAnd, 0, 0, t)
	if w.Object == 0 {
		a.lanewise(and, out, Value{t, p.Words}, Value{t, []Word{m}})
		return
	}
	o := a.object(w.Object).root
	offset := Word{Unknown: mask(width), Flags: (w.Flags | m.Flags) & (anyPoison | Undef)}
	if out.Words[0] = offset; a.hasAddress(o) {
		masked := Zero(t)
		a.lanewise(and, masked, Value{t, p.Words}, Value{t, []Word{m}})
		a.lanewise(uniform(ir.OpSub, 0, 0, t), out, masked, Bits(t, a.addressOf(o)))
	} else if ^m.Bits&mask(width) < o.align {
		w.Object = 0
		a.lanewise(and, out, Value{t, []Word{w}}, Value{t, []Word{m}})
	}
	out.Words[0].Object = p.Words[0].Object
	setFlags(out.Words, out.Words[0].Flags)
}
