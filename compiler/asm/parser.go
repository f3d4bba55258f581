package asm

import (
	"math"
	"math/bits"
	"strconv"

	"misfold/compiler/ir"
)

// parser reads one module in one pass. What is used before its definition gets a stand-in.
// It checks only what it needs in order to build; the rest is package verify's job.
type parser struct {
	lexer
	m        *ir.Module
	depth    int
	expanded int // see expand

	types      symbols[*namedType]
	globals    symbols[*ir.Global]
	comdats    symbols[*ir.Comdat]
	nodes      symbols[*ir.Metadata]
	groups     map[string]ir.Attrs
	groupUses  []groupUse
	attrSets   map[literal]ir.Attrs
	literals   map[literal]*ir.Value
	nextGlobal int // the lowest number that an unnamed global may take

	unaligned      []*ir.Value            // allocas and accesses that state no alignment
	labels         map[*ir.Global][]token // of each definition's blocks
	blockAddresses []blockAddressUse

	body
	legacy
}

func newParser(file, src string, m *ir.Module) *parser {
	return &parser{
		lexer:    lexer{file: file, src: src, line: 1},
		m:        m,
		groups:   map[string]ir.Attrs{},
		attrSets: map[literal]ir.Attrs{},
		literals: map[literal]*ir.Value{},
		labels:   map[*ir.Global][]token{},
	}
}

func (p *parser) run(parse func()) (err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *Error:
			err = fault
		default:
			panic(fault)
		}
	}()
	p.next()
	parse()
	return nil
}

func (p *parser) enter() {
	if p.depth++; p.depth > MaxNesting {
		p.fail("nesting is over the limit of %d levels", MaxNesting)
	}
}

func (p *parser) leave() { p.depth-- }

// expand accounts for the bytes that a few characters stand for, so that a small file cannot fill the memory.
func (p *parser) expand(bytes int) {
	if p.expanded += bytes; p.expanded > MaxExpansion+8*len(p.src) {
		p.fail("shuffle masks, wide numbers and type aliases expand to over the limit of %d bytes", MaxExpansion)
	}
}

// list reads items with commas between them, and then the closer.
func (p *parser) list(closer string, item func()) {
	if p.accept(closer) {
		return
	}
	for item(); p.accept(","); {
		item()
	}
	p.expect(closer)
}

// moreOperands consumes a comma, unless metadata attachments follow it.
func (p *parser) moreOperands() bool {
	return p.is(",") && p.peek().kind != metadataToken && p.accept(",")
}

func (p *parser) text() string { return p.take(stringToken).text }

func (p *parser) unsigned(limit uint64) uint64 {
	tok := p.take(intToken)
	text, base := tok.text, 10
	if text[0] == 'u' {
		text, base = text[len("u0x"):], 16
	}
	n, err := strconv.ParseUint(text, base, 64)
	if err != nil || n > limit {
		p.failAt(tok.pos, "expected a number from 0 to %d", limit)
	}
	return n
}

func (p *parser) index() int { return int(p.unsigned(math.MaxUint32)) }

func (p *parser) alignment() uint64 {
	pos := p.tok.pos
	n := p.unsigned(1 << 32)
	if bits.OnesCount64(n) != 1 {
		p.failAt(pos, "an alignment must be a power of two")
	}
	return n
}

// parenthesized reads (...) with balanced parentheses, and returns the text inside.
func (p *parser) parenthesized() string {
	p.expect("(")
	start := p.tok.start
	for open := 0; open > 0 || !p.is(")"); p.next() {
		switch {
		case p.tok.kind == endToken:
			p.expected("')'")
		case p.is("("):
			open++
		case p.is(")"):
			open--
		}
	}
	defer p.next()
	return p.since(start)
}

// numberOf is the value of a numbered name.
func (p *parser) numberOf(tok token) int {
	n, err := strconv.Atoi(tok.text)
	if err != nil || n < 0 || n > math.MaxUint32 {
		p.failAt(tok.pos, "the number in this name is out of range")
	}
	return n
}

// claimNumber gives a definition with no name the next number, and checks that stated numbers rise.
func (p *parser) claimNumber(name token, next *int) token {
	switch {
	case name.numbered:
		n := p.numberOf(name)
		if n < *next {
			p.failAt(name.pos, "expected a number of at least %d here", *next)
		}
		*next = n + 1
	case name.text == "":
		name.text, name.numbered = strconv.Itoa(*next), true
		*next++
	}
	return name
}

// givenName is the name that the IR keeps: none for a number.
func (tok token) givenName() string {
	if tok.numbered {
		return ""
	}
	return tok.text
}
