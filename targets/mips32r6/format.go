package mips32r6

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
)

// field is an operand of an instruction: where it comes from, and where it lies in the word.
type field struct {
	source      source
	kind        kind
	shift, bits uint8
}

// source is a member of mir.Inst.
type source uint8

const (
	first source = iota // of Src
	second
	third
	dst
	imm
	cond
)

type kind uint8

const (
	intReg kind = iota
	floatReg
	base    // an integer register, spelled in brackets
	again   // an integer register that is not spelled a second time
	number  // unsigned
	lessOne // a number that is encoded less one
	signedNumber
	distance // in bytes, from this instruction; encoded in words, from the next
)

func intAt(s source, shift uint8) field   { return field{s, intReg, shift, 5} }
func floatAt(s source, shift uint8) field { return field{s, floatReg, shift, 5} }

// The formats.
const (
	binaryOp = iota
	scaledSum
	shift
	constantShift
	extraction
	count
	unary
	upper
	signed
	unsigned
	float
	floatInPlace
	floatUnary
	fromFloat
	toFloat
	memory // Dst is the register, even of a store
	floatMemory
	linked
	bare
	always
	ifZero
	ifSecond
	ifTwice
	ifBoth
)

// formats lists the operands in the order of assembly.
var formats = [...][]field{
	binaryOp:      {intAt(dst, 11), intAt(first, 21), intAt(second, 16)},
	scaledSum:     {intAt(dst, 11), intAt(first, 21), intAt(second, 16), {imm, lessOne, 6, 2}},
	shift:         {intAt(dst, 11), intAt(first, 16), intAt(second, 21)},
	constantShift: {intAt(dst, 11), intAt(first, 16), {imm, number, 6, 5}},
	extraction:    {intAt(dst, 16), intAt(first, 21), {imm, number, 6, 5}, {cond, lessOne, 11, 5}},
	count:         {intAt(dst, 11), intAt(first, 21)},
	unary:         {intAt(dst, 11), intAt(first, 16)},
	upper:         {intAt(dst, 16), {imm, number, 0, 16}},
	signed:        {intAt(dst, 16), intAt(first, 21), {imm, signedNumber, 0, 16}},
	unsigned:      {intAt(dst, 16), intAt(first, 21), {imm, number, 0, 16}},
	float:         {floatAt(dst, 6), floatAt(first, 11), floatAt(second, 16)},
	floatInPlace:  {floatAt(dst, 6), floatAt(second, 11), floatAt(third, 16)},
	floatUnary:    {floatAt(dst, 6), floatAt(first, 11)},
	fromFloat:     {intAt(dst, 16), floatAt(first, 11)},
	toFloat:       {intAt(first, 16), floatAt(dst, 11)},
	memory:        {intAt(dst, 16), {imm, signedNumber, 0, 16}, {first, base, 21, 5}},
	floatMemory:   {floatAt(dst, 16), {imm, signedNumber, 0, 16}, {first, base, 21, 5}},
	linked:        {intAt(dst, 16), {imm, signedNumber, 7, 9}, {first, base, 21, 5}},
	bare:          {},
	always:        {{imm, distance, 0, 26}},
	ifZero:        {intAt(first, 21), {imm, distance, 0, 21}},
	ifSecond:      {intAt(first, 16), {imm, distance, 0, 16}},
	ifTwice:       {intAt(first, 21), {first, again, 16, 5}, {imm, distance, 0, 16}},
	ifBoth:        {intAt(first, 21), intAt(second, 16), {imm, distance, 0, 16}},
}

func (s source) of(in *mir.Inst) int64 {
	switch s {
	case dst:
		return int64(in.Dst.Number())
	case imm:
		return in.Imm
	case cond:
		return int64(in.Cond)
	}
	return int64(in.Src[s].Number())
}

// hasPrecision reports whether an operation comes for singles and for doubles.
func hasPrecision(info *mir.OpInfo) bool { return info.Name[len(info.Name)-1] == '.' }

// instruction encodes an operation of the table.
func (e encoder) instruction(in *mir.Inst) {
	info := &ops[in.Op]
	word := info.Bits
	if in.Size == 8 && hasPrecision(info) {
		word |= onDouble
	}
	for _, f := range formats[info.Format] {
		switch n, bits := f.source.of(in), int(f.bits); f.kind {
		case signedNumber:
			word |= e.Signed(n, bits) << f.shift
		case distance:
			word |= e.Signed(n/4-1, bits) << f.shift
		case lessOne:
			word |= e.Unsigned(n-1, bits) << f.shift
		default:
			word |= e.Unsigned(n, bits) << f.shift
		}
	}
	e.Word(word)
}

var registerNames = strings.Fields(`zero at v0 v1 a0 a1 a2 a3 t0 t1 t2 t3 t4 t5 t6 t7
	s0 s1 s2 s3 s4 s5 s6 s7 t8 t9 k0 k1 gp sp fp ra`)

// disassemble knows the instructions of the table.
func disassemble(code []byte, pc uint64) (text string, size int) {
	if len(code) < 4 {
		return "(bad)", len(code)
	}
	word := binary.BigEndian.Uint32(code)
	switch {
	case word == nop:
		return "nop", 4
	case word&^(31*rs|31*rd) == ops[or].Bits:
		return fmt.Sprintf("move $%s, $%s", registerNames[word/rd&31], registerNames[word/rs&31]), 4
	}
	for op := mir.FirstTargetOp; op < branch; op++ {
		if text, ok := spell(&ops[op], word, pc); ok {
			return text, 4
		}
	}
	return "(bad)", 4
}

// spell gives the text of a word, if that is the given operation.
func spell(info *mir.OpInfo, word uint32, pc uint64) (text string, ok bool) {
	text, rest := info.Name, word
	if hasPrecision(info) {
		text, rest = text+string("sd"[word/onDouble&1]), rest&^onDouble
	}
	separator := " "
	for _, f := range formats[info.Format] {
		mask := uint32(1)<<f.bits - 1
		n := int64(word >> f.shift & mask)
		switch rest &^= mask << f.shift; f.kind {
		case again:
			if n != int64(word/rs&31) {
				return "", false
			}
		case base:
			text += "($" + registerNames[n] + ")"
		default:
			text, separator = text+separator+f.spell(n, pc), ", "
		}
	}
	return text, rest == info.Bits
}

func (f field) spell(n int64, pc uint64) string {
	_, extended := codegen.Split(n, int(f.bits))
	switch f.kind {
	case intReg:
		return "$" + registerNames[n]
	case floatReg:
		return fmt.Sprint("$f", n)
	case distance:
		return fmt.Sprintf("%#x", int64(pc)+4+4*extended)
	case signedNumber:
		n = extended
	case lessOne:
		n++
	}
	return strconv.FormatInt(n, 10)
}
