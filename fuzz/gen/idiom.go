package gen

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"sync"

	"misfold/compiler/ir"
)

//go:embed idioms.txt
var idiomText string

// term is a node of an idiom. Equal subexpressions of one idiom are one term.
type term struct {
	name     string // an operator, a function, a variable or a literal
	args     []*term
	index    int  // among the terms of its idiom
	constant bool // no variable is in it
	amount   bool // it is, or is part of, the amount of a shift
}

type idiom struct {
	text   string
	root   *term
	terms  int
	floats bool
}

// idioms are read on first use; a test sees to it that they all can be.
var idioms = sync.OnceValue(func() (all struct{ integer, float []*idiom }) {
	for line := range strings.Lines(idiomText) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if i := parseIdiom(line); i.floats {
			all.float = append(all.float, i)
		} else {
			all.integer = append(all.integer, i)
		}
	}
	return all
})

func parseIdiom(text string) *idiom {
	// select is a keyword of Go.
	expr, err := parser.ParseExpr(strings.ReplaceAll(text, "select(", "choose("))
	if err != nil {
		panic(fmt.Errorf("idiom %s: %w", text, err))
	}
	r := idiomReader{idiom: &idiom{text: text}, seen: map[string]*term{}}
	r.root = r.read(expr)
	return r.idiom
}

type idiomReader struct {
	*idiom
	seen map[string]*term
}

func (r idiomReader) read(expr ast.Expr) *term {
	switch e := expr.(type) {
	case *ast.ParenExpr:
		return r.read(e.X)
	case *ast.BasicLit:
		return r.term(e.Value)
	case *ast.Ident:
		return r.term(e.Name)
	case *ast.UnaryExpr:
		return r.term("unary"+e.Op.String(), r.read(e.X))
	case *ast.BinaryExpr:
		if e.Op == token.AND_NOT {
			return r.term("&", r.read(e.X), r.term("unary^", r.read(e.Y)))
		}
		return r.term(e.Op.String(), r.read(e.X), r.read(e.Y))
	}
	call := expr.(*ast.CallExpr)
	args := make([]*term, len(call.Args))
	for i, arg := range call.Args {
		args[i] = r.read(arg)
	}
	return r.term(strings.ReplaceAll(call.Fun.(*ast.Ident).Name, "_", "."), args...)
}

func (r idiomReader) term(name string, args ...*term) *term {
	t := &term{name: name, args: args, index: r.terms, constant: len(args) > 0 || name[0] < 'a'}
	key := name
	for _, arg := range args {
		key += fmt.Sprint(" ", arg.index)
		t.constant = t.constant && arg.constant
	}
	if known := r.seen[key]; known != nil {
		return known
	}
	if t.op().IsShift() {
		args[1].markAmount()
	}
	r.floats = r.floats || len(name) == 1 && strings.Contains("fgh", name) || strings.HasSuffix(name, "tofp")
	r.seen[key] = t
	r.terms++
	return t
}

func (t *term) markAmount() {
	t.amount = true
	if t.name != "&" {
		for _, arg := range t.args {
			arg.markAmount()
		}
	}
}

var operators = map[string]ir.Op{
	"+": ir.OpAdd, "-": ir.OpSub, "*": ir.OpMul, "/": ir.OpUDiv, "%": ir.OpURem, "<<": ir.OpShl, ">>": ir.OpLShr,
	"&": ir.OpAnd, "|": ir.OpOr, "^": ir.OpXor,
}

var floatOperators = map[string]ir.Op{"+": ir.OpFAdd, "-": ir.OpFSub, "*": ir.OpFMul, "/": ir.OpFDiv}

// op is the instruction that t names, or OpInvalid.
func (t *term) op() ir.Op {
	if op, ok := operators[t.name]; ok {
		return op
	}
	return ir.OpNamed(t.name)
}
