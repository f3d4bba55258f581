package interp

import (
	"math/big"
	"math/bits"

	"misfold/compiler/ir"
)

// alu evaluates what needs no frame and no access to memory.
type alu struct {
	*memory
	chooser
	madeNaN, negativeNaN bool

	fn         *function // the running one, whose attributes bend arithmetic; may be nil
	splitting  bool      // a source run takes the undef operands of this instruction from the tape
	scratch    []Word
	wide       *[3]big.Int // scratch for operands
	aliasDepth int
}

// operation is what happens in one lane.
type operation struct {
	op       ir.Op // OpCall for an intrinsic
	id       ir.Intrinsic
	pred     ir.Pred
	flags    ir.Flags
	width    int      // of the first operand
	from, to *ir.Type // the scalar types of the first operand and of the result
}

func (m *memory) operationOf(v *ir.Value) operation {
	k := operation{op: v.ExprOp(), pred: v.Pred, flags: v.Flags, to: v.Type.Scalar()}
	args := v.Args
	if k.op.IsCall() {
		k.op, k.id, args = ir.OpCall, v.Intrinsic(), v.CallArgs()
	}
	if len(args) > 0 {
		k.from = args[0].Type.Scalar()
		k.width = m.width(k.from)
	}
	return k
}

// uniform is an operation whose operands and result have one type.
func uniform(op ir.Op, id ir.Intrinsic, flags ir.Flags, t *ir.Type) *operation {
	return &operation{op: op, id: id, flags: flags, width: t.Bits, from: t, to: t}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// when is x if a condition holds, and otherwise zero.
func when[T any](condition bool, x T) T {
	var zero T
	return either(condition, x, zero)
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// pure evaluates an instruction or a constant expression that only computes.
func (a *alu) pure(k *operation, v *ir.Value, out Value, args []Value) {
	switch k.op {
	case ir.OpSelect:
		a.selectValue(out, args[0], args[1], args[2])
		a.applyFastMath(k.flags, out)
	case ir.OpFreeze:
		a.freeze(out, args[0])
	case ir.OpBitCast:
		a.bitcast(out, args[0])
	case ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpAddrSpaceCast:
		for i := range out.Type.Lanes() {
			a.castPointer(k, out.lane(i), args[0].lane(i))
		}
	case ir.OpGEP:
		a.gep(v, out, args)
	case ir.OpExtractElement, ir.OpInsertElement:
		a.moveElement(out, args)
	case ir.OpShuffleVector:
		shuffle(out, args[0], args[1], v.Indices())
	case ir.OpExtractValue:
		copy(out.Words, args[0].at(v.Indices()).Words)
	case ir.OpInsertValue:
		copy(out.Words, args[0].Words)
		copy(out.at(v.Indices()).Words, args[1].Words)
	default:
		if k.flags.Has(ir.Reassoc|ir.ARcp|ir.Contract|ir.AFn) || k.from.IsFloat() && v.Meta("fpmath") != nil {
			loose := *k
			loose.flags |= ir.AFn
			k = &loose
		}
		a.lanewise(k, out, args...)
	}
}

// lane is lane i of a vector, and a scalar itself.
func (v Value) lane(i int) Value {
	if v.Type.Kind != ir.VectorKind {
		return v
	}
	n := wordCount(v.Type.Elem)
	return Value{v.Type.Elem, v.Words[i*n : (i+1)*n]}
}

func (v Value) at(path []int) Value {
	for _, i := range path {
		v = v.Element(i)
	}
	return v
}

// lanewise applies an operation to each lane. A scalar operand serves all lanes.
func (a *alu) lanewise(k *operation, out Value, args ...Value) {
	var lanes [3]Value
	narrow := isNarrowInt(k.from) && isNarrowInt(k.to)
	for i := range out.Type.Lanes() {
		if narrow && quickLane(k, out.Words, args, i) {
			continue
		}
		for j, arg := range args {
			lanes[j] = arg.lane(i)
		}
		a.lane(k, out.lane(i).Words, lanes[:len(args)])
	}
}

// quickLane is a shortcut through lane, for plain integers of up to 64 bits. It reports whether it applied.
func quickLane(k *operation, out []Word, args []Value, lane int) bool {
	var x [3]uint64
	for i := range args {
		w := &args[i].Words[min(lane, len(args[i].Words)-1)]
		if x[i] = w.Bits; !w.isPlain() {
			return false
		}
	}
	result, sound := computeNarrow(k, x[0], x[1], x[2])
	if sound {
		out[lane] = Word{Bits: result}
	}
	return sound
}

// lane applies an operation to scalars. It may overwrite in, but not the words that in refers to.
func (a *alu) lane(k *operation, out []Word, in []Value) {
	plain := true
	for _, arg := range in {
		for i := range arg.Words {
			plain = plain && arg.Words[i].isPlain()
		}
	}
	if k.op.IsDivision() {
		a.checkDivision(k, in[0], in[1])
	}
	if plain && (a.exact || !k.from.IsFloat() || !a.fastMath(k.flags).Has(ir.NSZ)) {
		a.compute(k, out, in)
		return
	}
	var flags Flags
	for _, arg := range in {
		flags |= arg.Words[0].Flags
	}
	if flags&Poison != 0 {
		fill(out, Word{Flags: Poison})
		return
	}
	if a.relative(k, out, in) {
		return
	}
	mark := len(a.scratch)
	for i := range in {
		in[i] = a.temporary(in[i])
		in[i].Words[0] = a.resolve(in[i].Words[0], a.width(in[i].Type))
	}
	if a.exact {
		a.bothWays(k, out, in)
	} else {
		a.approximate(k, out, in)
	}
	a.scratch = a.scratch[:mark]
}

// temporary is a copy that lives until the scratch space is cut back.
func (a *alu) temporary(v Value) Value {
	start := len(a.scratch)
	a.scratch = append(a.scratch, v.Words...)
	return Value{v.Type, a.scratch[start:len(a.scratch):len(a.scratch)]}
}

// compute applies an operation to the Bits of its operands.
func (a *alu) compute(k *operation, out []Word, in []Value) {
	switch {
	case k.from.IsFloat() || k.to.IsFloat():
		a.computeFloat(k, out, in)
	case k.width > 64 || len(out) > 1:
		a.computeWide(k, out, in)
	default:
		var x [3]uint64
		for i, arg := range in {
			x[i] = arg.Words[0].Bits
		}
		if result, sound := computeNarrow(k, x[0], x[1], x[2]); sound {
			out[0] = Word{Bits: result}
		} else {
			out[0] = Word{Flags: Poison}
		}
	}
}

// pick is one use of a value in a target run: it chooses what undef is, in place.
// The complement of the choice stays on record as a second possibility.
func (a *alu) pick(v Value) {
	for lane := range v.Lanes {
		for i := range lane.Words {
			if w := &lane.Words[i]; w.Flags&(Undef|twoValued) == Undef {
				w.Bits = w.Bits&^w.Unknown | a.choose(w.Unknown, lane.Type)
				w.Flags |= twoValued
			}
		}
	}
}

// picked is a copy of v that several operations can share as one use.
func (a *alu) picked(v Value) Value {
	if a.exact && v.Has(Undef) {
		v = v.Clone()
		a.pick(v)
	}
	return v
}

// bothWays computes with two choices for undef. If the results differ, the result is provably undef too.
func (a *alu) bothWays(k *operation, out []Word, in []Value) {
	varies := false
	for _, arg := range in {
		a.pick(arg)
		varies = varies || arg.Has(Undef)
	}
	if a.compute(k, out, in); !varies || out[0].Flags&Poison != 0 {
		return
	}
	for _, arg := range in {
		for i := range arg.Words {
			arg.Words[i].Bits ^= arg.Words[i].Unknown
		}
	}
	other := a.temporary(Value{Words: out}).Words
	unchanged := a.chooser // so that the tape alone makes no difference
	a.compute(k, other, in)
	if a.chooser = unchanged; other[0].Flags&Poison == 0 && !k.leavesChoice(out, other) {
		for i := range out {
			out[i].Unknown = out[i].Bits ^ other[i].Bits
		}
		setFlags(out, Undef|twoValued)
	}
}

// Up to this many unknown bits in one lane, a source run tries them all.
const fewUnknowns = 6

// approximate covers every result that unknown operands allow. It changes their words.
func (a *alu) approximate(k *operation, out []Word, in []Value) {
	var flags Flags
	for _, arg := range in {
		a.split(arg)
		flags |= arg.Words[0].Flags & (MaybePoison | Undef)
	}
	if k.from.IsFloat() {
		a.widenFloats(k, in)
	}
	unknowns := 0
	for _, arg := range in {
		for _, w := range arg.Words {
			unknowns += bits.OnesCount64(w.Unknown)
		}
	}
	if unknowns <= fewUnknowns {
		a.tryAll(k, out, in, unknowns)
	} else {
		a.known(k, out, in)
	}
	setFlags(out, out[0].Flags|flags)
}

// split takes an undef scalar from the tape, where the run enumerates the source's choices.
func (a *alu) split(lane Value) {
	if a.splitting && lane.Words[0].Flags&Undef != 0 {
		a.settle(lane)
	}
}

// settle takes the unknown bits of a scalar from the tape.
func (a *alu) settle(lane Value) {
	for i := range lane.Words {
		w := &lane.Words[i]
		w.Bits, w.Unknown, w.Flags = w.Bits&^w.Unknown|a.choose(w.Unknown, lane.Type), 0, w.Flags&MaybePoison
	}
}

func (a *alu) tryAll(k *operation, out []Word, in []Value, unknowns int) {
	a.compute(k, out, in)
	other := a.temporary(Value{Words: out}).Words
	for range 1<<unknowns - 1 {
		countUp(in)
		a.compute(k, other, in)
		joinLanes(out, other)
	}
}

// countUp steps the unknown bits of the operands to their next assignment.
func countUp(in []Value) {
	for _, arg := range in {
		for i := range arg.Words {
			w := &arg.Words[i]
			free := (w.Bits&w.Unknown - w.Unknown) & w.Unknown
			if w.Bits = w.Bits&^w.Unknown | free; free != 0 {
				return
			}
		}
	}
}

// joinLanes widens a lane to cover another with the same Object.
func joinLanes(lane, other []Word) {
	mine, theirs := lane[0].Flags, other[0].Flags
	switch {
	case mine&theirs&Poison != 0:
	case mine&Poison != 0:
		copy(lane, other)
		setFlags(lane, theirs|MaybePoison)
	case theirs&Poison != 0:
		setFlags(lane, mine|MaybePoison)
	default:
		for i, w := range other {
			lane[i].Unknown |= w.Unknown | (lane[i].Bits ^ w.Bits)
			lane[i].Bits &^= lane[i].Unknown
		}
		setFlags(lane, (mine|theirs)&(MaybePoison|Undef)|mine&theirs&SomeNaN)
	}
}

// join widens a source value to cover another.
func (a *alu) join(v, other Value) {
	rest := other.Words
	for lane := range v.Lanes {
		theirs := rest[:len(lane.Words)]
		rest = rest[len(theirs):]
		if mine := &lane.Words[0]; mine.Object != theirs[0].Object && (mine.Flags|theirs[0].Flags)&Poison == 0 {
			width := a.width(lane.Type)
			*mine, theirs = a.resolve(*mine, width), []Word{a.resolve(theirs[0], width)}
		}
		joinLanes(lane.Words, theirs)
	}
}

// taint adds flags to each lane, as far as they mean something there.
func taint(v Value, flags Flags) {
	if flags != 0 {
		for lane := range v.Lanes {
			setFlags(lane.Words, lane.Words[0].Flags|flags)
		}
	}
}

// anything makes v cover every value of its type.
func (a *alu) anything(v Value, flags Flags) {
	for lane := range v.Lanes {
		setUnknown(lane.Words, a.width(lane.Type), flags)
	}
}

// mayBeUndefined stops a run because a word is not concrete where it has to be.
func mayBeUndefined(w Word, what string) {
	switch {
	case w.Flags&Poison != 0:
		undefined(what + " is poison")
	case w.Flags&Undef != 0:
		undefined(what + " is undef")
	case w.Flags&MaybePoison != 0:
		inconclusive(what + " may be poison")
	}
	inconclusive(what + " is unknown")
}

// requireWellDefined stops a run if a value is, or may be, poison or undef.
func requireWellDefined(v Value, what string) {
	for _, w := range v.Words {
		if w.Flags&(anyPoison|Undef) != 0 {
			mayBeUndefined(w, what)
		}
	}
}

// number is an integer that decides what happens next. One above 64 bits saturates.
func (a *alu) number(v Value, what string) uint64 {
	n := uint64(0)
	for i, w := range v.Words {
		if w = a.resolve(w, v.Type.Bits); !w.IsConcrete() {
			mayBeUndefined(w, what)
		}
		if n |= w.Bits; i > 0 && w.Bits != 0 {
			return ^uint64(0)
		}
	}
	return n
}

// checkDivision stops a run if a division is, or may be, undefined.
func (a *alu) checkDivision(k *operation, x, y Value) {
	if y.MayBePoison() {
		mayBeUndefined(y.Words[0], "a divisor")
	}
	mayBe := func(v Value, word func(i int) uint64) bool {
		for i, w := range v.Words {
			w = a.resolve(w, k.width)
			diff := w.Bits ^ word(i)&mask(k.width-64*i)
			if w.Flags&twoValued != 0 && diff != 0 && diff != w.Unknown || diff&^w.Unknown != 0 {
				return false
			}
		}
		return true
	}
	top := len(x.Words) - 1
	reason := "division by zero"
	if !mayBe(y, func(int) uint64 { return 0 }) {
		reason = "overflow in a signed division"
		if k.op == ir.OpUDiv || k.op == ir.OpURem || !mayBe(y, func(int) uint64 { return ^uint64(0) }) ||
			!x.MayBePoison() && !mayBe(x, func(i int) uint64 { return bit(i == top) << ((k.width - 1) % 64) }) {
			return
		}
	}
	if a.exact || y.Has(Undef) || y.Words[0].isPlain() && (x.Words[0].isPlain() || x.Has(Poison|Undef) || y.Uint64() == 0) {
		undefined(reason)
	}
	inconclusive("possible " + reason)
}
