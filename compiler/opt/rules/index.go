package rules

import (
	"math/bits"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// index finds the few rules that are worth trying on an instruction, by its operation and those of its operands.
type index [int(ir.NumOps) + int(ir.NumIntrinsics)][]*shelf

// shelf is up to 64 rules with one root. Its tables hold sets of them, a bit for each.
type shelf struct {
	rules     []*Rule
	commutes  bool
	nestings  [64]uint64 // by rule: what it needs below its operands; see nesting
	byOperand [3][ir.NumOps]uint64
	byPred    [ir.SLE + 1]uint64

	needZero, needOne, needOnes [3]uint64    // as an operand
	needSame                    [3][3]uint64 // two operands, the later one first
}

func rootKey(op ir.Op, id ir.Intrinsic) int {
	if op == ir.OpCall {
		return int(ir.NumOps) + int(id)
	}
	return int(op)
}

func newIndex(rules []*Rule) *index {
	x := &index{}
	for _, r := range rules {
		root := r.syntax().left[0]
		shelves := &x[rootKey(root.op, root.id)]
		if n := len(*shelves); n == 0 || len((*shelves)[n-1].rules) == 64 {
			*shelves = append(*shelves, &shelf{commutes: root.commutes()})
		}
		(*shelves)[len(*shelves)-1].add(r, root)
	}
	return x
}

func (s *shelf) add(r *Rule, root *term) {
	bit := uint64(1) << len(s.rules)
	s.rules = append(s.rules, r)
	for i, arg := range root.args {
		for op := range ir.NumOps {
			if arg.admits(op) {
				s.byOperand[i][op] |= bit
			}
		}
		switch {
		case arg.kind == number && arg.number == 0:
			s.needZero[i] |= bit
		case arg.kind == number && arg.number == 1:
			s.needOne[i] |= bit
		case arg.kind == number && arg.number == -1:
			s.needOnes[i] |= bit
		}
		for j, earlier := range root.args[:i] {
			if arg.kind == reference && arg.to == earlier.node {
				s.needSame[i][j] |= bit
			}
		}
	}
	s.nestings[len(s.rules)-1] = root.nestings()
	for pred := range s.byPred {
		if !root.isCompare() || root.pred.variable != 0 || root.pred.literal == ir.Pred(pred) {
			s.byPred[pred] |= bit
		}
	}
}

// nesting is one bit that stands for an operand of the root having some operand itself. Most rules that fit the root
// fail there, and a set of these tells so without a look at the rule.
func nesting(op ir.Op, id ir.Intrinsic, below ir.Op) uint64 {
	if below == ir.OpSplat || below == ir.OpZero {
		below = ir.OpInt
	}
	const mix = 0x9e3779b97f4a7c15
	return 1 << (uint64(rootKey(op, id)<<8|int(below)) * mix >> 58)
}

func (t *term) nestings() (set uint64) {
	for _, arg := range t.args {
		if !arg.isInstruction() {
			continue
		}
		set |= nesting(arg.op, arg.id, ir.OpInvalid)
		for _, below := range arg.args {
			if below.isInstruction() {
				set |= nesting(arg.op, arg.id, below.op)
			} else if below.constant {
				set |= nesting(arg.op, arg.id, ir.OpInt)
			}
		}
	}
	return set
}

func nestingsOf(v *ir.Value) (set uint64) {
	for _, arg := range operands(v) {
		if !arg.IsInstr() || arg.Op == ir.OpPhi {
			continue
		}
		id := arg.Intrinsic()
		set |= nesting(arg.Op, id, ir.OpInvalid)
		for _, below := range operands(arg) {
			set |= nesting(arg.Op, id, below.Op)
		}
	}
	return set
}

// admits reports whether a term may match a value with the given operation.
func (t *term) admits(op ir.Op) bool {
	switch {
	case t.isInstruction():
		return op == t.op
	case t.constant:
		return op == ir.OpInt || op == ir.OpSplat || op == ir.OpZero
	case t.kind == variable || t.kind == reference:
		return true
	case t.kind == word:
		return op == ir.OpZero || op == ir.OpUndef || op == ir.OpPoison
	}
	return op == ir.OpFloat || op == ir.OpSplat || op == ir.OpZero
}

func (s *shelf) candidates(v *ir.Value) uint64 {
	args, pred := operands(v), ir.EQ
	if v.Op == ir.OpICmp || v.Op == ir.OpFCmp {
		pred = v.Pred
	}
	set := s.byPred[pred]
	for i, arg := range args {
		set &= s.admitting(i, arg)
	}
	if s.commutes {
		set |= s.byPred[pred.Swapped()] & s.admitting(0, args[1]) & s.admitting(1, args[0])
	}
	for i, arg := range args {
		for j, earlier := range args[:i] {
			if set&s.needSame[i][j] != 0 && !ir.Same(earlier, arg) {
				set &^= s.needSame[i][j]
			}
		}
	}
	return set
}

// admitting is the rules whose operand i may be a value.
func (s *shelf) admitting(i int, v *ir.Value) uint64 {
	set := s.byOperand[i][v.Op]
	if !v.IsConst() {
		return set
	}
	if n, ok := apint.Of(v); ok {
		if !n.IsZero() {
			set &^= s.needZero[i]
		}
		if !n.IsOne() {
			set &^= s.needOne[i]
		}
		if !n.IsOnes() {
			set &^= s.needOnes[i]
		}
	}
	return set
}

func operands(v *ir.Value) []*ir.Value {
	if v.Op == ir.OpCall {
		return v.Args[1:]
	}
	return v.Args
}

// Find looks for the first rule that applies to an instruction, and leaves it in m. It changes nothing else.
func (s *Set) Find(m *Match, v *ir.Value, q *analysis.Values) bool {
	id := v.Intrinsic()
	if v.Op == ir.OpCall && !isPlainCall(v, id) {
		return false
	}
	shelves := s.index()[rootKey(v.Op, id)]
	if len(shelves) == 0 {
		return false
	}
	nestings := nestingsOf(v)
	for _, shelf := range shelves {
		for set := shelf.candidates(v); set != 0; set &= set - 1 {
			if i := bits.TrailingZeros64(set); shelf.nestings[i]&^nestings == 0 && m.Try(shelf.rules[i], v, q) {
				return true
			}
		}
	}
	return false
}

func isPlainCall(v *ir.Value, id ir.Intrinsic) bool {
	return v.Intrinsic() == id && len(v.Bundles()) == 0 && !v.Flags.Has(ir.MustTail)
}
