package rules

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"misfold/compiler/ir"
)

type parser struct {
	syntax
	token, rest string
	err         error
	onLeft      bool
	names       []binding
	predicates  []string
}

type binding struct {
	name string
	term *term
}

func parse(text string) (*syntax, error) {
	p := parser{rest: text, onLeft: true}
	p.next()
	root := p.expression()
	p.number(root)
	root.walk(p.resolve)
	p.onLeft = false
	p.expect("=>")
	p.right = p.expression()
	for more := p.accept("if"); more; more = p.accept(",") {
		p.guards = append(p.guards, p.guard())
	}
	p.expect("")
	switch {
	case p.err != nil:
		return nil, p.err
	case !root.isInstruction():
		return nil, errors.New("the left side is not an instruction")
	case len(p.left) > maxNodes || len(p.predicates) > maxPredicates:
		return nil, errors.New("the rule is too large")
	}
	p.right.walk(func(t *term) {
		if t.kind == reference {
			p.left[t.to].walk(func(kept *term) { kept.reused = true })
		}
	})
	s := p.syntax
	s.listConditions()
	return &s, s.inferTypes()
}

// number lists the nodes of the left side. A computed constant is one node, which is checked after the match.
func (p *parser) number(t *term) {
	t.node = len(p.left)
	p.left = append(p.left, t)
	if t.isInstruction() {
		for _, arg := range t.args {
			p.number(arg)
		}
	}
}

// resolve points a reference of the left side at its node, once all are numbered.
func (p *parser) resolve(t *term) {
	switch {
	case t.kind == reference:
		bound := p.lookup(t.text)
		t.to = bound.node
		bound.uses++
	case t.kind == integer && p.left[t.node] != t:
		p.fail("%s appears first inside a computed constant", t.text)
	}
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.token, p.rest = "", ""
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

// next reads a token. A binary operator has a space after it, and a unary one has none.
func (p *parser) next() {
	s, n := strings.TrimLeft(p.rest, " "), 1
	switch {
	case len(s) <= 1:
		n = len(s)
	case isWord(s[0]) || s[0] == '-' && isDigit(s[1]):
		for n < len(s) && (isWord(s[n]) || s[n] == '.' || s[n] == '?') {
			n++
		}
	case strings.IndexByte("(),@~-!", s[0]) < 0 || s[1] == '=':
		n = max(strings.IndexByte(s, ' '), 1)
	}
	p.token, p.rest = s[:n], s[n:]
}

func (p *parser) take() string {
	token := p.token
	p.next()
	return token
}

func (p *parser) accept(token string) bool { return p.token == token && p.take() == token }

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail("expected %q, found %q", token, p.token)
	}
}

func newOperation(op ir.Op, args ...*term) *term {
	return &term{kind: operation, op: op, args: args, constant: allConstant(args), uses: 1}
}

func allConstant(args []*term) bool {
	return !slices.ContainsFunc(args, func(t *term) bool { return !t.constant })
}

func newNumber(text string, n int64) *term {
	return &term{kind: number, text: text, number: n, constant: true}
}

// expression has three levels: ?: and the logical operators, then compares, then arithmetic.
// Within a level, only parentheses give an order.
func (p *parser) expression() *term {
	t := p.comparison()
	switch {
	case p.accept("?"):
		then := p.comparison()
		p.expect(":")
		return newOperation(ir.OpSelect, t, then, p.comparison())
	case p.accept("&&"):
		return newOperation(ir.OpSelect, t, p.comparison(), newNumber("false", 0))
	case p.accept("||"):
		return newOperation(ir.OpSelect, t, newNumber("true", 1), p.comparison())
	}
	return t
}

var (
	comparisons = map[string]ir.Pred{
		"==": ir.EQ, "!=": ir.NE, "<u": ir.ULT, "<=u": ir.ULE, ">u": ir.UGT, ">=u": ir.UGE,
		"<s": ir.SLT, "<=s": ir.SLE, ">s": ir.SGT, ">=s": ir.SGE,
	}
	operators = map[string]ir.Op{
		"+": ir.OpAdd, "-": ir.OpSub, "*": ir.OpMul, "/u": ir.OpUDiv, "/s": ir.OpSDiv, "%u": ir.OpURem, "%s": ir.OpSRem,
		"<<": ir.OpShl, ">>u": ir.OpLShr, ">>s": ir.OpAShr, "&": ir.OpAnd, "|": ir.OpOr, "^": ir.OpXor,
	}
	predicateFunctions = map[string]func(ir.Pred) ir.Pred{
		"inverse": ir.Pred.Inverse, "swapped": ir.Pred.Swapped, "toSigned": ir.Pred.Signed, "toUnsigned": ir.Pred.Unsigned,
	}
)

func (p *parser) comparison() *term {
	t := p.arithmetic()
	if pred, ok := comparisons[p.token]; ok {
		p.next()
		t = newOperation(ir.OpICmp, t, p.arithmetic())
		t.pred.literal = pred
	}
	return t
}

func (p *parser) arithmetic() *term {
	t := p.operand()
	if op, ok := operators[p.token]; ok {
		p.next()
		return newOperation(op, t, p.operand())
	}
	return t
}

func (p *parser) operand() *term {
	switch token := p.take(); {
	case token == "(":
		t := p.expression()
		p.expect(")")
		return t
	case token == "~":
		return newOperation(ir.OpXor, p.operand(), newNumber("-1", -1))
	case token == "!":
		return newOperation(ir.OpXor, p.operand(), newNumber("true", 1))
	case token == "-":
		return newOperation(ir.OpSub, newNumber("0", 0), p.operand())
	case p.accept("@"):
		t := p.operand()
		p.names = append(p.names, binding{token, t})
		return t
	case p.accept("("):
		return p.call(token)
	default:
		return p.leaf(token)
	}
}

func (p *parser) lookup(name string) *term {
	for _, b := range p.names {
		if b.name == name {
			return b.term
		}
	}
	return nil
}

func (p *parser) leaf(token string) *term {
	if bound := p.lookup(token); bound != nil {
		return &term{kind: reference, text: token, to: bound.node, constant: bound.constant}
	}
	t := &term{text: token}
	switch {
	case token == "true":
		return newNumber(token, 1)
	case token == "false":
		return newNumber(token, 0)
	case token == "MIN" || token == "MAX" || token == "W":
		t.kind, t.constant = word, true
	case token == "null" || token == "undef" || token == "poison":
		t.kind = word
	case token == "nan":
		t.kind, t.real = real, math.NaN()
	case token != "" && (isDigit(token[0]) || token[0] == '-'):
		return p.literal(token)
	case token == "" || !isWord(token[0]) || !p.onLeft:
		p.fail("%q is not an operand", token)
	default:
		switch token[0] {
		case 'C':
			t.kind, t.constant = integer, true
		case 'F':
			t.kind = float
		}
		p.names = append(p.names, binding{token, t})
	}
	return t
}

func (p *parser) literal(token string) *term {
	if n, err := strconv.ParseInt(token, 0, 64); err == nil {
		return newNumber(token, n)
	}
	x, err := strconv.ParseFloat(token, 64)
	if err != nil {
		p.fail("%q is not a number", token)
	}
	return &term{kind: real, text: token, real: x}
}

// call reads what follows `name.flag.flag?(`.
func (p *parser) call(name string) *term {
	t := newOperation(ir.OpInvalid)
	for dot := strings.LastIndexByte(name, '.'); dot >= 0; dot = strings.LastIndexByte(name, '.') {
		keyword, carried := strings.CutSuffix(name[dot+1:], "?")
		flag := ir.FlagNamed(keyword)
		if flag == 0 {
			break
		}
		if name = name[:dot]; carried {
			t.carried |= flag
		} else {
			t.flags |= flag
		}
	}
	if t.op = ir.OpNamed(name); name == "width" {
		t.kind = widthOf
	} else if t.op == ir.OpInvalid {
		if t.op, t.id = ir.OpCall, ir.IntrinsicNamed("llvm."+name); t.id == ir.NotIntrinsic {
			p.fail("unknown operation %q", name)
		}
	}
	if t.isCompare() {
		t.pred = p.predicate(t.op)
		p.expect(",")
	}
	for more := true; more; more = p.accept(",") {
		t.args = append(t.args, p.expression())
	}
	p.expect(")")
	t.constant = t.kind == widthOf || allConstant(t.args)
	return t
}

func (p *parser) predicate(op ir.Op) predicateTerm {
	token := p.take()
	if pred, ok := ir.PredNamed(op, token); ok {
		return predicateTerm{literal: pred}
	}
	if function := predicateFunctions[token]; function != nil {
		p.expect("(")
		t := p.predicate(op)
		p.expect(")")
		if t.binds || t.function != nil {
			p.fail("%s needs a predicate that is bound already", token)
		}
		t.function = function
		return t
	}
	if i := slices.Index(p.predicates, token); i >= 0 {
		return predicateTerm{variable: i + 1}
	}
	if p.predicates = append(p.predicates, token); !p.onLeft {
		p.fail("%q is not a predicate", token)
	}
	return predicateTerm{variable: len(p.predicates), binds: true}
}

func (p *parser) guard() (g guard) {
	g.negated = p.accept("!")
	if g.function = guardFunctions[p.token]; g.function == nil {
		if g.args = []*term{p.expression()}; !g.args[0].constant {
			p.fail("a guard is a function or a constant condition")
		}
		return g
	}
	p.next()
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		if slices.Contains(p.predicates, p.token) {
			g.args = append(g.args, &term{kind: predicate, pred: p.predicate(ir.OpICmp)})
		} else {
			g.args = append(g.args, p.expression())
		}
	}
	p.expect(")")
	if len(g.args) != g.function.operands {
		p.fail("a guard has %d operands and needs %d", len(g.args), g.function.operands)
	}
	return g
}
