package scalar

import (
	"slices"

	"misfold/compiler/analysis/apint"
	"misfold/compiler/analysis/loops"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/pass"
)

// Reassociate regroups a tree of one associative integer operation, so that its constants fold, its repeated
// operands cancel, and the operands that do not change in a loop meet each other first, ready for licm.
// Such operations wrap, so every order gives the same result; the new tree has no flags.
// A tree that would gain none of these keeps its shape, and its flags.
var Reassociate = &pass.Pass{Stage: reassociate, OnFunc: runReassociate}

var (
	reassociate        = door.NewStage("reassociate", "regroups associative arithmetic")
	reassociateRegroup = reassociate.Rewrite("regroup")
)

const maxLeaves = 32

// A tree is an instruction, with the operands of its own kind that nothing else uses.
type tree struct {
	root     *ir.Value
	op       ir.Op
	loop     *loops.Loop
	leaves   []leaf
	constant apint.Int // all the constant leaves together
	size     int       // operations
	variant  int       // operations that depend on the loop
}

type leaf struct {
	*ir.Value
	negated bool
}

func runReassociate(c *pass.Context) {
	var t tree
	for _, b := range c.Dom().Order {
		for v := range b.All() {
			op := associativeOp(v)
			if op == ir.OpInvalid || len(v.Users) == 0 || isInner(v, v.Users[0]) || !isInner(v.Args[0], v) && !isInner(v.Args[1], v) {
				continue
			}
			t = tree{root: v, op: op, loop: c.Loops().Of(b), leaves: t.leaves[:0], constant: identity(op, v.Type.Scalar().Bits)}
			t.gather(v, false)
			if t.cancel(); t.gains() && c.Allows(reassociateRegroup) {
				v.ReplaceUses(t.build())
				edit.EraseIfDead(v)
			}
		}
	}
}

func associativeOp(v *ir.Value) ir.Op {
	switch v.Op {
	case ir.OpAdd, ir.OpSub:
		return ir.OpAdd
	case ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor:
		return v.Op
	}
	return ir.OpInvalid
}

func isInner(v, user *ir.Value) bool {
	return v.Block == user.Block && v.HasOneUse() && associativeOp(v) == associativeOp(user)
}

func identity(op ir.Op, width int) apint.Int {
	switch op {
	case ir.OpMul:
		return apint.One(width)
	case ir.OpAnd:
		return apint.Ones(width)
	}
	return apint.Zero(width)
}

func (t *tree) varies(l leaf) bool { return t.loop != nil && !t.loop.IsInvariant(l.Value) }

// gather adds the leaves under an operation, and reports whether any of them varies.
func (t *tree) gather(v *ir.Value, negated bool) (varies bool) {
	t.size++
	for i, arg := range v.Args {
		negated := negated != (v.Op == ir.OpSub && i == 1)
		switch n, ok := apint.Of(arg); {
		case ok && negated:
			t.constant = t.constant.Sub(n)
		case ok:
			t.constant, _ = apint.Binary(t.op, 0, t.constant, n)
		case isInner(arg, v) && t.size < maxLeaves:
			varies = t.gather(arg, negated) || varies
		default:
			t.leaves = append(t.leaves, leaf{arg, negated})
			varies = t.varies(leaf{Value: arg}) || varies
		}
	}
	if varies {
		t.variant++
	}
	return varies
}

// cancel drops x - x and x ^ x, and one half of x & x and of x | x.
func (t *tree) cancel() {
	for i := len(t.leaves) - 1; i > 0 && t.op != ir.OpMul; i-- {
		j := slices.Index(t.leaves[:i], leaf{t.leaves[i].Value, t.leaves[i].negated != (t.op == ir.OpAdd)})
		if j < 0 {
			continue
		}
		if t.leaves = slices.Delete(t.leaves, i, i+1); t.op == ir.OpAdd || t.op == ir.OpXor {
			t.leaves, i = slices.Delete(t.leaves, j, j+1), i-1
		}
	}
}

func (t *tree) hasConstant() bool { return !t.constant.Eq(identity(t.op, t.constant.Width())) }

// gains reports whether build needs fewer operations, or as many with fewer of them in the loop.
func (t *tree) gains() bool {
	size, variant := len(t.leaves), 0
	if !t.hasConstant() && slices.ContainsFunc(t.leaves, isPositive) {
		size--
	}
	for _, l := range t.leaves {
		if t.varies(l) {
			variant++
		}
	}
	// A constant usually ends up as a displacement, so it is not worth the flags to move just that.
	return size < t.size || size == t.size && len(t.leaves)-variant > 1 && variant < t.variant
}

func isPositive(l leaf) bool { return !l.negated }

func (t *tree) build() (result *ir.Value) {
	build := ir.Before(t.root)
	add := func(l leaf) {
		switch {
		case result == nil && !l.negated:
			result = l.Value
		case result == nil:
			result = build.Binary(ir.OpSub, ir.Zero(l.Type), l.Value)
		case l.negated:
			result = build.Binary(ir.OpSub, result, l.Value)
		default:
			result = build.Binary(t.op, result, l.Value)
		}
	}
	var fixed, varying []leaf
	for _, l := range t.leaves {
		if t.varies(l) {
			varying = append(varying, l)
		} else {
			fixed = append(fixed, l)
		}
	}
	if t.hasConstant() || len(t.leaves) == 0 {
		fixed = append(fixed, leaf{Value: t.constant.Const(t.root.Type)})
	}
	for _, group := range [][]leaf{fixed, varying} {
		if i := slices.IndexFunc(group, isPositive); i > 0 {
			group[0], group[i] = group[i], group[0]
		}
		for _, l := range group {
			add(l)
		}
	}
	return result
}
