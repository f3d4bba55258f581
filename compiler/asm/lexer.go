package asm

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"misfold/compiler/ir"
)

type tokenKind uint8

const (
	endToken      tokenKind = iota
	wordToken               // a keyword or punctuation
	intToken                // -12, u0xFF
	floatToken              // 1.5, 0x3FF0000000000000
	stringToken             // "text"
	labelToken              // name:
	localToken              // %name
	globalToken             // @name
	comdatToken             // $name
	metadataToken           // !name; a lone ! is a word
	hashToken               // #0, #dbg_value
	summaryToken            // ^0
)

var tokenNames = [...]string{
	endToken: "the end of the input", wordToken: "a keyword", intToken: "an integer", floatToken: "a float",
	stringToken: "a string", labelToken: "a label", localToken: "a %name", globalToken: "an @name",
	comdatToken: "a $name", metadataToken: "a !name", hashToken: "a #number", summaryToken: "a ^number",
}

type token struct {
	kind     tokenKind
	numbered bool   // the name is a number, without quotes
	text     string // without sigil, quotes or escapes
	pos      ir.Pos
	start    int
}

// lexer holds one token of the source. A fault unwinds to parser.run as a panic with an *Error.
type lexer struct {
	file      string
	src       string
	tok       token
	at        int // just past tok
	lastEnd   int // just past the token before
	line      int32
	lineStart int
}

func (l *lexer) failAt(pos ir.Pos, format string, args ...any) {
	panic(&Error{File: l.file, Pos: pos, Cause: shorten(fmt.Sprintf(format, args...), maxCause)})
}

func (l *lexer) fail(format string, args ...any) { l.failAt(l.tok.pos, format, args...) }

func (l *lexer) expected(what string) {
	if l.tok.kind == endToken {
		l.fail("expected %s, but the input ends here", what)
	}
	l.fail("expected %s, found %q", what, shorten(l.src[l.tok.start:l.at], 40))
}

// word is the keyword or punctuation at hand, and empty for any other token.
func (l *lexer) word() string {
	if l.tok.kind != wordToken {
		return ""
	}
	return l.tok.text
}

func (l *lexer) is(word string) bool { return l.tok.kind == wordToken && l.tok.text == word }

func (l *lexer) accept(word string) bool {
	if !l.is(word) {
		return false
	}
	l.next()
	return true
}

// acceptAny consumes one of the words and returns it, or else gives "".
func (l *lexer) acceptAny(words ...string) string {
	for _, word := range words {
		if l.accept(word) {
			return word
		}
	}
	return ""
}

func (l *lexer) expect(word string) {
	if !l.accept(word) {
		l.expected("'" + word + "'")
	}
}

func (l *lexer) take(kind tokenKind) token {
	if l.tok.kind != kind {
		l.expected(tokenNames[kind])
	}
	tok := l.tok
	l.next()
	return tok
}

func (l *lexer) peek() token {
	ahead := *l
	ahead.next()
	return ahead.tok
}

// since is the source from an offset to the end of the last token consumed.
func (l *lexer) since(start int) string { return l.src[start:max(start, l.lastEnd)] }

func (l *lexer) next() {
	l.lastEnd = l.at
	l.skipSpace()
	l.tok = token{start: l.at, pos: ir.Pos{Line: l.line, Column: int32(l.at-l.lineStart) + 1}}
	if l.at == len(l.src) {
		return
	}
	switch c := l.src[l.at]; c {
	case '=', ',', '[', ']', '{', '}', '<', '>', '(', ')', '*', '|', ':':
		l.at++
		l.tok.kind, l.tok.text = wordToken, l.src[l.tok.start:l.at]
	case '%':
		l.name(localToken)
	case '@':
		l.name(globalToken)
	case '#':
		l.name(hashToken)
	case '^':
		l.name(summaryToken)
	case '!':
		l.exclamation()
	case '"':
		l.tok.kind, l.tok.text = stringToken, l.quoted()
		if l.byteAt(l.at) == ':' {
			l.tok.kind = labelToken
			l.at++
			l.requireName()
		}
	default:
		l.bare(c)
	}
}

func (l *lexer) byteAt(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *lexer) skipSpace() {
	for l.at < len(l.src) {
		switch l.src[l.at] {
		case ' ', '\t':
			l.at++
		case '\r', '\n':
			l.at++
			if l.src[l.at-1] == '\n' || l.byteAt(l.at) != '\n' {
				l.line, l.lineStart = l.line+1, l.at
			}
		case ';':
			for l.at < len(l.src) && l.src[l.at] != '\n' && l.src[l.at] != '\r' {
				l.at++
			}
		case '/':
			if l.byteAt(l.at+1) != '*' {
				return
			}
			l.delimited(2, "*/", "comment")
		default:
			return
		}
	}
}

// delimited consumes an opener of the given length and all up to a closer, and returns what lies between.
func (l *lexer) delimited(opener int, closer, what string) string {
	inside, _, closed := strings.Cut(l.src[l.at+opener:], closer)
	if !closed {
		l.failAt(ir.Pos{Line: l.line, Column: int32(l.at-l.lineStart) + 1}, "this %s is never closed", what)
	}
	if last := strings.LastIndexByte(inside, '\n'); last >= 0 {
		l.line, l.lineStart = l.line+int32(strings.Count(inside, "\n")), l.at+opener+last+1
	}
	l.at += opener + len(inside) + len(closer)
	return inside
}

func (l *lexer) quoted() string { return unescape(l.delimited(1, `"`, "string")) }

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c != '\\':
		case i+1 < len(text) && text[i+1] == '\\':
			i++
		case i+2 < len(text) && hexBytes[text[i+1]] && hexBytes[text[i+2]]:
			n, _ := strconv.ParseUint(text[i+1:i+3], 16, 8)
			c, i = byte(n), i+2
		}
		out = append(out, c)
	}
	return string(out)
}

type byteSet [256]bool

func newByteSet(members string) *byteSet {
	var set byteSet
	for _, c := range []byte(members) {
		set[c] = true
	}
	return &set
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
)

var (
	digitBytes        = newByteSet(digits)
	hexBytes          = newByteSet(digits + "abcdefABCDEF")
	keywordBytes      = newByteSet(digits + letters)
	nameBytes         = newByteSet(digits + letters + "-$.")
	metadataNameBytes = newByteSet(digits + letters + `-$.\`)
)

// span is the end of the run of members that starts at an offset.
func (set *byteSet) span(text string, at int) int {
	for at < len(text) && set[text[at]] {
		at++
	}
	return at
}

func (l *lexer) run(set *byteSet) string {
	start := l.at
	l.at = set.span(l.src, start)
	return l.src[start:l.at]
}

// name reads a sigil and what it names.
func (l *lexer) name(kind tokenKind) {
	l.at++
	l.tok.kind = kind
	switch c := l.byteAt(l.at); {
	case c == '"':
		l.tok.text = l.quoted()
		l.requireName()
	case digitBytes[c]:
		l.tok.text, l.tok.numbered = l.run(digitBytes), true
	case nameBytes[c]:
		l.tok.text = l.run(nameBytes)
	default:
		l.fail("expected a name after '%c'", l.src[l.at-1])
	}
}

func (l *lexer) requireName() {
	if strings.Contains(l.tok.text, "\x00") {
		l.fail("a name cannot hold a zero byte")
	}
}

func (l *lexer) exclamation() {
	l.at++
	if c := l.byteAt(l.at); metadataNameBytes[c] && !digitBytes[c] {
		l.tok.kind, l.tok.text = metadataToken, unescape(l.run(metadataNameBytes))
	} else {
		l.tok.kind, l.tok.text = wordToken, "!"
	}
}

// bare reads a label, a comdat, a number or a keyword.
func (l *lexer) bare(c byte) {
	end := nameBytes.span(l.src, l.at)
	switch text := l.src[l.at:end]; {
	case text != "" && l.byteAt(end) == ':':
		l.tok.kind, l.tok.text, l.tok.numbered = labelToken, text, digitBytes.span(text, 0) == len(text)
		l.at = end + 1
	case digitBytes[c] || (c == '-' || c == '+') && digitBytes[l.byteAt(l.at+1)]:
		l.number()
	case keywordBytes[c]:
		l.tok.kind, l.tok.text = wordToken, l.run(keywordBytes)
		if end := digitBytes.span(text, 1); c == 'i' && end > 1 { // i8addrspace(1)* is two words
			l.tok.text, l.at = text[:end], l.tok.start+end
		} else if (c == 'u' || c == 's') && strings.HasPrefix(text[1:], "0x") {
			l.tok.kind = intToken
		}
	case c == '$':
		l.name(comdatToken)
	case strings.HasPrefix(text, "..."):
		l.tok.kind, l.tok.text = wordToken, "..."
		l.at += len("...")
	default:
		_, size := utf8.DecodeRuneInString(l.src[l.at:])
		l.fail("unexpected character %q; is this LLVM IR?", l.src[l.at:l.at+size])
	}
}

func (l *lexer) number() {
	l.tok.kind = intToken
	if strings.HasPrefix(l.src[l.at:], "0x") {
		l.tok.kind, l.tok.text = floatToken, l.run(keywordBytes)
		return
	}
	l.at = digitBytes.span(l.src, l.at+1)
	if l.byteAt(l.at) == '.' {
		l.tok.kind = floatToken
		l.at = digitBytes.span(l.src, l.at+1)
		if c := l.byteAt(l.at); c == 'e' || c == 'E' {
			l.at = digitBytes.span(l.src, min(l.at+2, len(l.src)))
		}
	}
	l.tok.text = l.src[l.tok.start:l.at]
}
