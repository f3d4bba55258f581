package rules

import (
	"errors"
	"fmt"

	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// A rule states no types. Those that its operations force to be equal form a class, and a rule applies
// only where the matched values give each class one type that suits both sides.

// sort is a set of kinds of lane type.
type sort uint8

const (
	bools sort = 1 << iota
	wideInts
	floats
	pointers
	others

	ints    = bools | wideInts
	anySort = ints | floats | pointers | others
)

func sortOf(t *ir.Type) sort {
	switch t = t.Scalar(); {
	case t == ir.I1:
		return bools
	case t.IsInt():
		return wideInts
	case t.IsFloat() && t != ir.PPCFP128:
		return floats
	case t.IsPtr():
		return pointers
	}
	return others
}

type class struct {
	sort   sort
	scalar bool // never a vector
	bytes  bool // bswap needs whole pairs of bytes
}

// link relates the types of an operand and of the result, where they differ.
type link struct {
	op       ir.Op
	from, to int
}

// holds allows a cast that changes nothing: the right side then leaves it out.
func (l link) holds(from, to *ir.Type) bool {
	if l.op == ir.OpSelect && !from.IsVector() {
		return true
	}
	if from.IsVector() != to.IsVector() || from.Lanes() != to.Lanes() || from.Scalable != to.Scalable {
		return false
	}
	switch l.op {
	case ir.OpZExt, ir.OpSExt, ir.OpFPExt:
		return from == to || from.Scalar().Bits < to.Scalar().Bits
	case ir.OpTrunc, ir.OpFPTrunc:
		return from == to || from.Scalar().Bits > to.Scalar().Bits
	}
	return true
}

// typer is a union-find over the types of terms.
type typer struct {
	*syntax
	parent []int
	facts  []class
	err    error
}

func (s *syntax) inferTypes() error {
	ty := typer{syntax: s, parent: make([]int, 0, 2*maxNodes), facts: make([]class, 0, 2*maxNodes)}
	roots := append(make([]*term, 0, 8), s.left[0], s.right)
	for _, g := range s.guards {
		roots = append(roots, g.args...)
	}
	for _, root := range roots {
		ty.infer(root)
	}
	ty.unify(s.left[0], s.right)
	for _, g := range s.guards {
		ty.inferGuard(g)
	}
	ty.compact(roots)
	if ty.err == nil && len(s.classes) > maxClasses {
		return errors.New("the rule has too many types")
	}
	return ty.err
}

func (ty *typer) find(c int) int {
	for ty.parent[c] != c {
		c = ty.parent[c]
	}
	return c
}

func (ty *typer) restrict(t *term, s sort) *class {
	c := &ty.facts[ty.find(t.class)]
	if c.sort &= s; c.sort == 0 {
		ty.err = errors.New("no type suits an operand")
	}
	return c
}

func (ty *typer) unify(t *term, rest ...*term) {
	for _, other := range rest {
		from := ty.facts[ty.find(other.class)]
		ty.parent[ty.find(other.class)] = ty.find(t.class)
		c := ty.restrict(t, from.sort)
		c.scalar, c.bytes = c.scalar || from.scalar, c.bytes || from.bytes
	}
}

func (ty *typer) infer(t *term) {
	t.class = len(ty.parent)
	ty.parent, ty.facts = append(ty.parent, t.class), append(ty.facts, class{sort: anySort})
	for _, arg := range t.args {
		ty.infer(arg)
	}
	switch {
	case t.kind == reference:
		ty.unify(t, ty.left[t.to])
	case t.kind == operation:
		ty.inferOperation(t)
	case t.text == "true" || t.text == "false":
		ty.restrict(t, bools)
	case t.text == "null":
		ty.restrict(t, pointers)
	case t.constant:
		ty.restrict(t, ints)
	case t.kind == float || t.kind == real:
		ty.restrict(t, floats)
	}
}

func (ty *typer) inferOperation(t *term) {
	if len(t.args) != arity(t) {
		ty.err = fmt.Errorf("an operation has %d operands and needs %d", len(t.args), arity(t))
		return
	}
	switch {
	case t.op.IsCast() || t.isCompare():
		from, to := castSorts(t.op)
		ty.unify(t.args[0], t.args[1:]...)
		ty.restrict(t.args[0], from)
		ty.restrict(t, to)
		ty.links = append(ty.links, link{t.op, t.args[0].class, t.class})
	case t.op == ir.OpSelect:
		ty.restrict(t.args[0], bools)
		ty.unify(t, t.args[1:]...)
		ty.links = append(ty.links, link{t.op, t.args[0].class, t.class})
	case t.id == ir.Abs || t.id == ir.Ctlz || t.id == ir.Cttz:
		ty.restrict(t.args[1], bools).scalar = true
		ty.unify(t, t.args[0])
		ty.restrict(t, ints)
	case t.op.IsIntBinary() || apint.IsIntrinsic(t.id):
		ty.unify(t, t.args...)
		c := ty.restrict(t, ints)
		c.bytes = c.bytes || t.id == ir.BSwap
	case t.op == ir.OpFreeze:
		ty.unify(t, t.args...)
	default:
		ty.unify(t, t.args...)
		ty.restrict(t, floats)
	}
}

func arity(t *term) int {
	switch id := t.id; {
	case t.op == ir.OpSelect || id == ir.FShl || id == ir.FShr || id == ir.FMA || id == ir.FMulAdd:
		return 3
	case t.op.IsBinary() || t.isCompare() || id == ir.CopySign || id.IsCommutative(),
		apint.IsIntrinsic(id) && id != ir.BSwap && id != ir.BitReverse && id != ir.CtPop:
		return 2
	}
	return 1
}

func castSorts(op ir.Op) (from, to sort) {
	switch op {
	case ir.OpICmp:
		return ints | pointers, bools
	case ir.OpFCmp:
		return floats, bools
	case ir.OpFPExt, ir.OpFPTrunc:
		return floats, floats
	case ir.OpFPToSI, ir.OpFPToUI:
		return floats, ints
	case ir.OpSIToFP, ir.OpUIToFP:
		return ints, floats
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		return ints, ints
	}
	return 0, 0 // the other casts depend on the data layout, and are left to Go
}

func (ty *typer) inferGuard(g guard) {
	if g.function == nil {
		ty.restrict(g.args[0], bools)
		return
	}
	if g.function.oneType {
		ty.unify(g.args[0], g.args[1:]...)
	}
	if g.function.sort != 0 {
		ty.restrict(g.args[0], g.function.sort)
	}
}

// compact numbers the classes densely. A type must come from a matched value, unless it is that of a condition.
func (ty *typer) compact(roots []*term) {
	dense := make([]int, len(ty.parent))
	assign := func(c int, matched bool) int {
		if c = ty.find(c); dense[c] == 0 {
			ty.classes = append(ty.classes, ty.facts[c])
			if dense[c] = len(ty.classes); !matched && ty.facts[c].sort != bools {
				ty.err = errors.New("nothing on the left side decides the type of an operand")
			}
		}
		return dense[c] - 1
	}
	for _, t := range ty.left {
		assign(t.class, true)
	}
	for i, l := range ty.links {
		ty.links[i] = link{l.op, assign(l.from, false), assign(l.to, false)}
	}
	for _, root := range roots {
		root.walk(func(t *term) {
			if t.kind == predicate {
				t.class = 0 // it has no type
			} else {
				t.class = assign(t.class, false)
			}
		})
	}
}

// types gives each class its type.
type types [maxClasses]*ir.Type

// complete adds the types of conditions that only the right side or a guard has, and checks them all.
func (ts *types) complete(s *syntax) bool {
	for _, l := range s.links {
		if ts[l.to] == nil && ts[l.from] != nil {
			ts[l.to] = ts[l.from].WithScalar(ir.I1)
		}
	}
	for i, c := range s.classes {
		if ts[i] == nil {
			ts[i] = ir.I1
		}
		if sortOf(ts[i])&c.sort == 0 || c.scalar && ts[i].IsVector() || c.bytes && ts[i].Scalar().Bits%16 != 0 {
			return false
		}
	}
	for _, l := range s.links {
		if !l.holds(ts[l.from], ts[l.to]) {
			return false
		}
	}
	return true
}
