package rules

import (
	"misfold/compiler/ir"
)

// syntax is a rule that has been read.
type syntax struct {
	left   []*term // the left side in preorder; a term's place in it is its node
	right  *term
	guards []guard

	conditions []condition

	classes []class // the sets of terms that have one type
	links   []link
}

// The limits of one rule, which keep a Match small.
const (
	maxNodes      = 20
	maxClasses    = 10
	maxPredicates = 2
)

type termKind uint8

const (
	variable  termKind = iota // x: any value
	integer                   // C: an integer constant, the same in every lane
	float                     // F: the same for a float
	reference                 // a name that is already bound, to the node `to`
	number                    // 7, -1, true
	word                      // MIN, MAX, W, null, undef, poison
	real                      // 0.5
	widthOf                   // width(x)
	operation                 // an instruction or an intrinsic
	predicate                 // the operand of a guard on predicates
)

// term is a node of a side or of a guard.
type term struct {
	// What a match reads most lies together.
	kind     termKind
	constant bool // it can be computed from the rule's integer constants alone
	op       ir.Op
	id       ir.Intrinsic
	flags    ir.Flags // required on the left, given on the right
	args     []*term
	node, to int
	class    int

	carried ir.Flags // `flag?`: given on the right if every term so marked on the left has it
	reused  bool     // it is, or is below, a named operation that the right side keeps
	uses    int      // how often the left side mentions it
	pred    predicateTerm

	text   string
	number int64
	real   float64
}

// predicateTerm is a predicate, or else a variable for one, perhaps inside a function such as inverse.
type predicateTerm struct {
	literal  ir.Pred
	variable int // counted from 1; zero for a literal
	binds    bool
	function func(ir.Pred) ir.Pred
}

func (t *term) isCompare() bool { return t.op == ir.OpICmp || t.op == ir.OpFCmp }

func (t *term) isInstruction() bool { return t.kind == operation && !t.constant }

func (t *term) commutes() bool {
	return t.op.IsCommutative() || t.isCompare() || t.id.IsCommutative()
}

func (t *term) walk(visit func(*term)) {
	visit(t)
	for _, arg := range t.args {
		arg.walk(visit)
	}
}

// guard is one condition of a rule: a function in Go, or else a constant term that must be true.
type guard struct {
	function *guardFunction
	negated  bool
	args     []*term
}
