package analysis

import (
	"testing"

	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// The transfer functions are checked on every range and every set of known bits of this width.
const testWidth = 3

// members is a description of some integers, with the integers spelled out.
type members[T any] struct {
	set T
	all []apint.Int
}

func spell[T any](set T, contains func(apint.Int) bool) members[T] {
	m := members[T]{set: set}
	for n := range uint64(1 << testWidth) {
		if x := apint.New(testWidth, n); contains(x) {
			m.all = append(m.all, x)
		}
	}
	return m
}

func everyPair(visit func(x, y apint.Int)) {
	for n := range uint64(1 << (2 * testWidth)) {
		visit(apint.New(testWidth, n), apint.New(testWidth, n>>testWidth))
	}
}

func everyRange() []members[Range] {
	all := []members[Range]{{set: EmptyRange(testWidth)}}
	everyPair(func(lo, hi apint.Int) { all = append(all, spell(Between(lo, hi), Between(lo, hi).Contains)) })
	return all
}

func (k Known) allows(n apint.Int) bool { return !n.Intersects(k.Zero) && k.One.SubsetOf(n) }

func everyKnown() (all []members[Known]) {
	everyPair(func(zero, one apint.Int) {
		if k := (Known{zero, one}); !zero.Intersects(one) {
			all = append(all, spell(k, k.allows))
		}
	})
	return all
}

func checkBinary[T any](t *testing.T, sets []members[T], binary func(T, ir.Op, ir.Flags, T) T, contains func(T, apint.Int) bool) {
	for op := ir.OpAdd; op <= ir.OpXor; op++ {
		for _, flags := range []ir.Flags{0, ir.NUW, ir.NSW} {
			if op.AllowedFlags()&flags != flags {
				continue
			}
			for i := range len(sets) * len(sets) {
				a, b := sets[i/len(sets)], sets[i%len(sets)]
				result := binary(a.set, op, flags, b.set)
				for j := range len(a.all) * len(b.all) {
					if n, ok := apint.Binary(op, flags, a.all[j/len(b.all)], b.all[j%len(b.all)]); ok && !contains(result, n) {
						t.Fatalf("%v %v of %v and %v gives %v, which lacks %v", op, flags, a.set, b.set, result, n)
					}
				}
			}
		}
	}
}

func TestRangeArithmetic(t *testing.T) { checkBinary(t, everyRange(), Range.Binary, Range.Contains) }

func TestKnownArithmetic(t *testing.T) { checkBinary(t, everyKnown(), Known.Binary, Known.allows) }

func TestRangesAsSets(t *testing.T) {
	ranges := everyRange()
	for i := range len(ranges) * len(ranges) {
		r, s := ranges[i/len(ranges)].set, ranges[i%len(ranges)].set
		both, bothExact := r.IntersectExactly(s)
		either, eitherExact := r.UnionExactly(s)
		covers := true
		for n := range uint64(1 << testWidth) {
			x := apint.New(testWidth, n)
			inR, inS := r.Contains(x), s.Contains(x)
			covers = covers && (inR || !inS)
			if both.Contains(x) != (inR && inS) && (bothExact || inR && inS) ||
				either.Contains(x) != (inR || inS) && (eitherExact || inR || inS) || r.Inverse().Contains(x) == inR {
				t.Fatalf("%v and %v meet in %v and join in %v, which is wrong about %v", r, s, both, either, x)
			}
		}
		if r.Covers(s) != covers {
			t.Fatalf("%v covers %v: want %v", r, s, covers)
		}
	}
}

func TestRangeComparesAndOverflow(t *testing.T) {
	ranges := everyRange()
	for i := range len(ranges) * len(ranges) {
		a, b := ranges[i/len(ranges)], ranges[i%len(ranges)]
		for j := range len(a.all) * len(b.all) {
			x, y := a.all[j/len(b.all)], b.all[j%len(b.all)]
			for pred := ir.EQ; pred <= ir.SLE; pred++ {
				if outcome, known := a.set.Compare(pred, b.set); known && outcome != apint.Compare(pred, x, y) {
					t.Fatalf("%v %v %v is not always %v", a.set, pred, b.set, outcome)
				}
			}
			for _, op := range []ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl} {
				_, plain := apint.Binary(op, 0, x, y)
				if _, flagged := apint.Binary(op, a.set.NoWrap(op, b.set), x, y); plain != flagged {
					t.Fatalf("%v of %v and %v may wrap", op, a.set, b.set)
				}
			}
		}
	}
}

func TestRangeConversions(t *testing.T) {
	for _, m := range everyRange() {
		r := m.set
		for _, x := range m.all {
			if !r.Known().allows(x) || !r.Known().Range().Contains(x) || !r.Cast(ir.OpTrunc, 2).Contains(x.Trunc(2)) ||
				!r.Cast(ir.OpZExt, 5).Contains(x.ZExt(5)) || !r.Cast(ir.OpSExt, 5).Contains(x.SExt(5)) || !r.abs().Contains(x.Abs()) {
				t.Fatalf("a conversion of %v loses %v", r, x)
			}
		}
		if pred, bound, offset := r.AsCompare(); !r.IsEmpty() && !r.IsFull() && !Allowed(pred, Exactly(bound)).Eq(r.Offset(offset)) {
			t.Fatalf("%v is not x + %v %v %v", r, offset, pred, bound)
		}
	}
}
