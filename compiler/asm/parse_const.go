package asm

import (
	"math/big"
	"strconv"
	"strings"

	"misfold/compiler/ir"
)

// literal keys the constants and attributes already read: most recur, and they can be shared.
type literal struct {
	t    *ir.Type
	text string
}

func (p *parser) typedConstant() *ir.Value { return p.constant(p.valueType()) }

func (p *parser) constant(t *ir.Type) *ir.Value {
	pos := p.tok.pos
	c := p.anyConstant(t)
	if c.Type != t {
		p.failAt(pos, "this constant has the type %s, not %s", c.Type, t)
	}
	return c
}

// anyConstant takes the type t unless the constant's spelling gives it one.
func (p *parser) anyConstant(t *ir.Type) *ir.Value {
	switch p.tok.kind {
	case globalToken:
		return p.globalAddress(p.take(globalToken), t)
	case intToken, floatToken:
		return p.shared(t, p.number)
	case wordToken:
		p.enter()
		defer p.leave()
		return p.wordConstant(t)
	}
	p.expected("a constant")
	return nil
}

// shared consumes a constant of one token, and builds it only the first time.
func (p *parser) shared(t *ir.Type, build func(*ir.Type) *ir.Value) *ir.Value {
	key := literal{t, p.tok.text}
	c := p.literals[key]
	if c == nil {
		c = build(t)
		p.literals[key] = c
	}
	p.next()
	return c
}

func (p *parser) wordConstant(t *ir.Type) *ir.Value {
	switch word := p.tok.text; word {
	case "true", "false", "null", "none", "zeroinitializer", "undef", "poison":
		return p.shared(t, p.keywordConstant)
	case "c":
		p.next()
		return ir.ConstString(p.text())
	case "[", "{", "<":
		return p.aggregate(t)
	case "splat":
		return p.splat(t)
	case "blockaddress":
		return p.blockAddress(t)
	case "dso_local_equivalent", "no_cfi":
		p.next()
		return ir.Wrapped(word, p.globalAddress(p.take(globalToken), t))
	case "ptrauth":
		p.next()
		args := p.constantOperands()
		if len(args) < 2 || len(args) > 5 || !args[0].Type.IsPtr() || args[1].Op != ir.OpInt || args[1].Type != ir.I32 {
			p.fail("ptrauth takes a pointer, an i32 key, and up to three discriminators")
		}
		return ir.Wrapped(word, args...)
	}
	return p.expression()
}

func (p *parser) keywordConstant(t *ir.Type) *ir.Value {
	word := p.tok.text
	switch {
	case word == "true" || word == "false":
		return ir.Bool(word == "true")
	case t == ir.Label || t == ir.MetadataType:
	case word == "undef":
		return ir.Undef(t)
	case word == "poison":
		return ir.Poison(t)
	case word == "zeroinitializer", word == "null" && t.IsPtr(), word == "none" && t == ir.Token:
		return ir.Zero(t)
	}
	p.fail("%s cannot have the type %s", word, t)
	return nil
}

func (p *parser) number(t *ir.Type) *ir.Value {
	text := p.tok.text
	switch {
	case len(text) > MaxDigits:
		p.fail("a number is over the limit of %d digits", MaxDigits)
	case p.tok.kind == floatToken && t.IsFloat():
		if c := parseFloat(text, t); c != nil {
			return c
		}
	case p.tok.kind == intToken && t.IsInt():
		if c := parseInt(text, t); c != nil {
			if !c.FitsUint64() {
				p.expand(t.Bits / 8)
			}
			return c
		}
	}
	p.fail("%s is not a value of the type %s", shorten(text, 40), t)
	return nil
}

func parseInt(text string, t *ir.Type) *ir.Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return ir.ConstInt(t, n)
	}
	if n, ok := parseBig(text); ok {
		return ir.ConstBig(t, n)
	}
	return nil
}

func parseBig(text string) (n *big.Int, ok bool) {
	base, number := 10, text
	if text[0] == 'u' || text[0] == 's' {
		base, number = 16, text[len("u0x"):]
	}
	if len(number) > MaxDigits {
		return nil, false
	}
	n, ok = new(big.Int).SetString(number, base)
	if ok && text[0] == 's' && n.Sign() > 0 { // LLVM takes the highest set bit for the sign
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(n.BitLen())))
	}
	return n, ok
}

func (p *parser) aggregate(t *ir.Type) *ir.Value {
	pos, kind, closer, packed := p.tok.pos, ir.ArrayKind, "]", false
	switch {
	case p.atStruct():
		kind, closer, packed = ir.StructKind, "}", p.accept("<")
	case p.is("<"):
		kind, closer = ir.VectorKind, ">"
	}
	if t.Kind != kind || t.Packed != packed || t.Scalable {
		p.failAt(pos, "this aggregate cannot have the type %s", t)
	}
	p.next()
	elements := make([]*ir.Value, 0, min(t.NumElements(), 64))
	p.list(closer, func() {
		at, element := p.tok.pos, p.typedConstant()
		if i := len(elements); i < t.NumElements() && element.Type != t.Element(i) {
			p.failAt(at, "element %d of %s must have the type %s", i, t, t.Element(i))
		}
		elements = append(elements, element)
	})
	if packed {
		p.expect(">")
	}
	if len(elements) != t.NumElements() {
		p.failAt(pos, "%s has %d elements, not %d", t, t.NumElements(), len(elements))
	}
	if len(elements) == 0 && kind == ir.ArrayKind {
		return ir.Poison(t) // as LLVM reads []
	}
	return ir.Aggregate(t, elements)
}

func (p *parser) splat(t *ir.Type) *ir.Value {
	pos := p.take(wordToken).pos
	lanes := p.constantOperands()
	if len(lanes) != 1 || !t.IsVector() || lanes[0].Type != t.Elem {
		p.failAt(pos, "this splat cannot have the type %s", t)
	}
	return ir.Splat(t, lanes[0])
}

func (p *parser) constantOperands() (args []*ir.Value) {
	p.expect("(")
	p.list(")", func() { args = append(args, p.typedConstant()) })
	return args
}

// expression reads a constant expression. Upgrading later replaces those that LLVM 22 no longer has.
func (p *parser) expression() *ir.Value {
	op := ir.OpNamed(p.word())
	if !op.IsPure() || op == ir.OpPhi || op == ir.OpFreeze {
		p.expected("a constant")
	}
	form := operation{op: op, pos: p.take(wordToken).pos}
	form.flags = p.flags(op)
	if op == ir.OpICmp || op == ir.OpFCmp {
		form.pred = p.predicate(op)
	}
	var inRange string
	if op == ir.OpGEP && p.accept("inrange") {
		inRange = "inrange(" + strings.Join(strings.Fields(p.parenthesized()), " ") + ")"
	}
	p.expect("(")
	p.operands(&form, p.constant, true)
	p.expect(")")

	c := ir.Expr(op, form.t, form.args...)
	form.fill(c)
	if inRange != "" {
		c.SetInRange(inRange)
	}
	return p.upgradeExpression(c)
}

type blockAddressUse struct {
	address *ir.Value
	label   token
}

func (p *parser) blockAddress(t *ir.Type) *ir.Value {
	p.next()
	p.expect("(")
	fn := p.globalAddress(p.take(globalToken), t)
	p.expect(",")
	use := blockAddressUse{ir.BlockAddress(fn, &ir.Block{}), p.take(localToken)}
	p.expect(")")
	p.blockAddresses = append(p.blockAddresses, use)
	return use.address
}

func (p *parser) resolveBlockAddresses() {
	tables := map[*ir.Global]*symbols[*ir.Block]{}
	for _, use := range p.blockAddresses {
		g := use.address.Args[0].Global()
		if tables[g] == nil {
			tables[g] = new(symbols[*ir.Block])
			for i, label := range p.labels[g] {
				entry, _ := tables[g].mention(label)
				entry.value = g.Func.Blocks[i]
			}
		}
		entry, isNew := tables[g].mention(use.label)
		if isNew {
			p.failAt(use.label.pos, "@%s has no block %%%s", g.Name, use.label.text)
		}
		use.address.Blocks[0], entry.value.AddressTaken = entry.value, true
	}
}
