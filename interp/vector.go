package interp

import (
	"slices"

	"misfold/compiler/ir"
)

// decide gives the bits of a condition or an index, and whether they are certain. A target run is always certain.
func (a *alu) decide(v Value) (w Word, certain bool) {
	w = a.resolve(v.Words[0], v.Type.Bits)
	for _, high := range v.Words[1:] {
		w.Bits |= bit(high.Bits != 0) << 63
		w.Unknown |= bit(high.Unknown != 0) << 63
	}
	if w.Unknown != 0 {
		lane := Value{v.Type, []Word{w}}
		if a.exact {
			a.pick(lane)
			return Word{Bits: lane.Uint64()}, true
		}
		a.split(lane)
		w = lane.Words[0]
	}
	return w, w.Unknown == 0
}

func (a *alu) selectValue(out, condition, x, y Value) {
	if condition.Type.IsVector() {
		for i := range out.Type.Len {
			a.selectValue(out.lane(i), condition.lane(i), x.lane(i), y.lane(i))
		}
		return
	}
	c, certain := a.decide(condition)
	if c.Bits == 0 {
		x, y = y, x
	}
	if copy(out.Words, x.Words); !certain {
		a.join(out, y)
	}
	taint(out, c.Flags)
}

func (a *alu) freeze(out, x Value) {
	copy(out.Words, x.Words)
	for lane := range out.Lanes {
		flags := lane.Words[0].Flags
		if flags&anyPoison != 0 {
			setUnknown(lane.Words, a.width(lane.Type), 0)
		}
		switch {
		case flags&(anyPoison|Undef) == 0:
		case flags&twoValued != 0:
			for i := range lane.Words {
				lane.Words[i].Unknown, lane.Words[i].Flags = 0, 0
			}
		case a.exact || a.splitting:
			a.settle(lane)
		default:
			setFlags(lane.Words, lane.Words[0].Flags&^Undef)
		}
	}
}

func (m *memory) canBitcast(from, to *ir.Type) bool {
	size := m.layout.BitSize(from)
	return from == to || size > 0 && size == m.layout.BitSize(to) && from.Scalar().IsPtr() == to.Scalar().IsPtr()
}

// bitcast regroups bits. A lane is poison if any of its bits comes from one that is.
func (a *alu) bitcast(out, x Value) {
	from, to := x.Type.Scalar(), out.Type.Scalar()
	if from.IsPtr() || from == to {
		copy(out.Words, x.Words)
		return
	}
	if from.Bits == 0 || to.Bits == 0 || from == ir.PPCFP128 || to == ir.PPCFP128 {
		unsupported("a bitcast from " + from.String() + " to " + to.String())
	}
	inLanes, outLanes := uint64(x.Type.Lanes()), uint64(out.Type.Lanes())
	for i := range outLanes {
		lane := out.lane(int(a.significance(i, outLanes))).Words
		clear(lane)
		var flags Flags
		for done := 0; done < to.Bits; {
			at := int(i)*to.Bits + done
			part := x.lane(int(a.significance(uint64(at/from.Bits), inLanes))).Words
			if part[0].Object != 0 {
				part = []Word{a.resolve(part[0], from.Bits)}
			}
			step := min(from.Bits-at%from.Bits, to.Bits-done)
			copyBits(lane, done, part, at%from.Bits, step)
			flags, done = flags|part[0].Flags, done+step
		}
		setFlags(lane, flags&^(SomeNaN|NonZero))
	}
}

// moveElement is extractelement or insertelement.
func (a *alu) moveElement(out Value, args []Value) {
	vector := args[0]
	move := func(into Value, i uint64) {
		if i >= uint64(vector.Type.Len) {
			fill(into.Words, Word{Flags: Poison})
		} else if len(args) == 2 {
			copy(into.Words, vector.lane(int(i)).Words)
		} else {
			copy(into.Words, vector.Words)
			copy(into.lane(int(i)).Words, args[1].Words)
		}
	}
	index, certain := a.decide(args[len(args)-1])
	if move(out, index.Bits); !certain {
		other := out.Clone()
		for i := range uint64(vector.Type.Len) {
			if i&^index.Unknown == index.Bits {
				move(other, i)
				a.join(out, other)
			}
		}
		move(other, index.Bits|index.Unknown)
		a.join(out, other)
	}
	taint(out, index.Flags)
}

func shuffle(out, x, y Value, indices []int) {
	for i := range out.Type.Len {
		switch lane, from := out.lane(i).Words, indices[i%len(indices)]; {
		case from < 0:
			fill(lane, Word{Flags: Poison})
		case from < x.Type.Len:
			copy(lane, x.lane(from).Words)
		default:
			copy(lane, y.lane(from-x.Type.Len).Words)
		}
	}
}

// reducer is the operation that a reduction repeats, or nil.
func reducer(id ir.Intrinsic, flags ir.Flags, t *ir.Type) *operation {
	ops := [...]ir.Op{ir.ReduceAdd: ir.OpAdd, ir.ReduceMul: ir.OpMul, ir.ReduceAnd: ir.OpAnd, ir.ReduceOr: ir.OpOr,
		ir.ReduceXor: ir.OpXor, ir.ReduceFAdd: ir.OpFAdd, ir.ReduceFMul: ir.OpFMul, ir.NumIntrinsics: 0}
	ids := [...]ir.Intrinsic{ir.ReduceSMin: ir.SMin, ir.ReduceSMax: ir.SMax, ir.ReduceUMin: ir.UMin, ir.ReduceUMax: ir.UMax,
		ir.ReduceFMin: ir.MinNum, ir.ReduceFMax: ir.MaxNum, ir.ReduceFMinimum: ir.Minimum, ir.ReduceFMaximum: ir.Maximum, ir.NumIntrinsics: 0}
	switch {
	case ops[id] != 0:
		return uniform(ops[id], 0, flags, t)
	case ids[id] != 0:
		return uniform(ir.OpCall, ids[id], flags, t)
	}
	return nil
}

// reduce folds the lanes of the last argument from the left, starting with the first argument if there are two.
func (a *alu) reduce(k *operation, out Value, args []Value) {
	vector := a.picked(args[len(args)-1])
	sum, next := vector.lane(0), 1
	if len(args) == 2 {
		sum, next = args[0], 0
	}
	copy(out.Words, sum.Words)
	sum = sum.Clone()
	if vector.Type.Len == next && k.to.IsFloat() {
		a.lanewise(k, out, sum, sum) // the minimum of one lane still obeys the flags and may quiet a NaN
	}
	for i := next; i < vector.Type.Len; i++ {
		a.lanewise(k, out, sum, vector.lane(i))
		copy(sum.Words, out.Words)
	}
	if (k.id == ir.MinNum || k.id == ir.MaxNum) && !a.exact && out.Words[0].Flags&Poison == 0 && vector.Type.Len > 2 &&
		slices.ContainsFunc(vector.Words, func(w Word) bool { return formatOf(k.to).classes(w)&ir.SignalingNaN != 0 }) {
		// The order is free, and a signalling NaN may wipe out any of the lanes that come before it.
		flags := out.Words[0].Flags & MaybePoison
		if args[0].Has(Undef) {
			flags |= Undef
		}
		setUnknown(out.Words, k.width, flags)
	}
}
