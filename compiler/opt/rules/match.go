package rules

import (
	"cmp"
	"math"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apfloat"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// Match is a rule with the values that its left side stands for. One Match serves for many searches.
type Match struct {
	Fault    string            // the name of a plant or of a mutant to switch on
	OnMutant func(name string) // if not nil, hears of each mutant that would apply where its rule is tried
	Rule     *Rule

	syntax *syntax
	q      *analysis.Values
	values [maxNodes]*ir.Value
	preds  [maxPredicates + 1]ir.Pred
	types  types
}

// Try reports whether one rule applies to an instruction.
func (m *Match) Try(r *Rule, v *ir.Value, q *analysis.Values) bool {
	if r.Plant != "" && r.Plant != m.Fault {
		return false
	}
	if m.OnMutant != nil {
		for _, mutant := range r.Mutants() {
			if m.fits(mutant, v, q) {
				m.OnMutant(mutant.Plant)
			}
		}
	}
	if m.Fault != "" {
		r = cmp.Or(r.mutantNamed(m.Fault), r)
	}
	return m.fits(r, v, q)
}

func (m *Match) fits(r *Rule, v *ir.Value, q *analysis.Values) bool {
	m.Rule, m.syntax, m.q, m.values[0] = r, r.syntax(), q, v
	return m.from(0)
}

// from matches the nodes of the left side from one on, backtracking over the orders of commutative operands.
func (m *Match) from(node int) bool {
	for ; node < len(m.syntax.left); node++ {
		t, v := m.syntax.left[node], m.values[node]
		if !t.isInstruction() {
			if !m.leaf(t, v) {
				return false
			}
			continue
		}
		if v.Op != t.op || v.Flags&t.flags != t.flags || t.op == ir.OpCall && !isPlainCall(v, t.id) {
			return false
		}
		args := operands(v)
		for i, arg := range t.args {
			m.values[arg.node] = args[i]
		}
		if !t.commutes() {
			continue
		}
		if m.operandsFit(t, v, false) && m.from(node+1) {
			return true
		}
		m.values[t.args[0].node], m.values[t.args[1].node] = args[1], args[0]
		if !m.operandsFit(t, v, true) {
			return false
		}
	}
	return m.typesFit() && m.constantsFit() && m.pays() && m.guardsHold() && m.canBuild(m.syntax.right)
}

// operandsFit is a quick look at one order of two operands. It also matches the predicate of a compare.
func (m *Match) operandsFit(t *term, v *ir.Value, swapped bool) bool {
	x, y := t.args[0], t.args[1]
	if !x.admits(m.values[x.node].Op) || !y.admits(m.values[y.node].Op) {
		return false
	}
	if !t.isCompare() {
		return true
	}
	pred := v.Pred
	if swapped {
		pred = pred.Swapped()
	}
	if t.pred.binds {
		m.preds[t.pred.variable] = pred
	}
	return pred == m.predicate(t.pred)
}

func (m *Match) predicate(t predicateTerm) ir.Pred {
	pred := t.literal
	if t.variable != 0 {
		pred = m.preds[t.variable]
	}
	if t.function != nil {
		return t.function(pred)
	}
	return pred
}

func (m *Match) leaf(t *term, v *ir.Value) bool {
	switch {
	case t.kind == variable:
		return true
	case t.kind == reference:
		return ir.Same(m.values[t.to], v)
	case t.constant:
		n, ok := apint.Of(v)
		return ok && (t.kind != number || n.Eq(apint.Signed(n.Width(), t.number)))
	case t.text == "null":
		return v.IsZero()
	case t.kind == word:
		return v.Op == ir.OpPoison || v.Op == ir.OpUndef && t.text == "undef"
	}
	x, ok := apfloat.Of(v)
	return ok && (t.kind == float || math.Float64bits(x) == math.Float64bits(t.real) || math.IsNaN(x) && math.IsNaN(t.real))
}

func (m *Match) typesFit() bool {
	m.types = types{}
	for node, t := range m.syntax.left {
		actual := m.values[node].Type
		if m.types[t.class] != nil && m.types[t.class] != actual ||
			m.syntax.classes[t.class].sort == floats && !analysis.PlainFloats(m.q.Func) {
			return false
		}
		m.types[t.class] = actual
	}
	return m.types.complete(m.syntax)
}

// constantsFit checks the constants of the left side that depend on types or on other constants.
func (m *Match) constantsFit() bool {
	for node, t := range m.syntax.left {
		if t.constant && t.kind != integer {
			actual, _ := apint.Of(m.values[node])
			if wanted, ok := m.evaluate(t); !ok || !wanted.Eq(actual) {
				return false
			}
		}
	}
	return true
}

// pays reports whether the rewrite leaves the program no longer. A rule whose right side is the longer
// applies only if all of its left side then dies.
func (m *Match) pays() bool {
	matched, dying := m.countLeft(m.syntax.left[0], true)
	return min(m.countRight(m.syntax.right), matched) <= dying
}

func (m *Match) countLeft(t *term, dies bool) (matched, dying int) {
	if !t.isInstruction() || t.reused {
		return 0, 0
	}
	if matched = 1; dies {
		dying = 1
	}
	for _, arg := range t.args {
		a, b := m.countLeft(arg, dies && len(m.values[arg.node].Users) <= arg.uses)
		matched, dying = matched+a, dying+b
	}
	return matched, dying
}

func (m *Match) countRight(t *term) (n int) {
	if t.isInstruction() && !m.changesNothing(t) {
		n = 1
	}
	for _, arg := range t.args {
		n += m.countRight(arg)
	}
	return n
}

func (m *Match) changesNothing(t *term) bool {
	return t.op.IsCast() && m.types[t.class] == m.types[t.args[0].class]
}

func (m *Match) guardsHold() bool {
	for i := range m.syntax.guards {
		if !m.holds(&m.syntax.guards[i]) {
			return false
		}
	}
	return true
}

func (m *Match) holds(g *guard) bool {
	var args [2]operand
	for i, t := range g.args {
		switch args[i].typ = m.types[t.class]; {
		case t.kind == predicate:
			args[i].pred = m.predicate(t.pred)
		case t.constant:
			var ok bool
			if args[i].n, ok = m.evaluate(t); !ok {
				return false
			}
		}
		if t.kind == reference {
			args[i].v = m.values[t.to]
		}
	}
	if g.function == nil {
		return args[0].n.IsOne() != g.negated
	}
	return g.function.holds(site{m.q, m.values[0]}, args[0], args[1]) != g.negated
}
