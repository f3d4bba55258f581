package interp

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"misfold/compiler/ir"
)

// String prints v with its type, as an LLVM constant where it is one. A pointer into buffer 2 reads &2+8,
// and bits that are unknown read as question marks.
func (v Value) String() string {
	return v.format(func(id uint32) string { return bufferName(int(id)) })
}

func bufferName(number int) string { return "&" + strconv.Itoa(number) }

func (v Value) format(nameOf func(object uint32) string) string {
	t := v.Type
	switch {
	case t == nil || t.IsVoid():
		return "void"
	case len(v.Words) == 0:
		return t.String() + " zeroinitializer"
	case !t.IsVector() && !t.IsAggregate():
		text := v.laneText(nameOf)
		if v.Has(MaybePoison) {
			text += " or poison"
		}
		return t.String() + " " + text
	}
	elements := make([]string, t.NumElements())
	for i := range elements {
		elements[i] = v.Element(i).format(nameOf)
	}
	opening, closing := brackets(t)
	return t.String() + " " + opening + strings.Join(elements, ", ") + closing
}

func brackets(t *ir.Type) (opening, closing string) {
	switch t.Kind {
	case ir.VectorKind:
		return "<", ">"
	case ir.ArrayKind:
		return "[", "]"
	}
	return "{ ", " }"
}

func (v Value) laneText(nameOf func(object uint32) string) string {
	w, t := v.Words[0], v.Type
	switch {
	case w.Flags&Poison != 0:
		return "poison"
	case v.isUndef():
		return "undef"
	case w.Flags&SomeNaN != 0 && w.Unknown>>(t.Bits-1) != 0:
		return "some NaN"
	case w.Flags&SomeNaN != 0:
		return either(v.Int64() < 0, "some negative NaN", "some positive NaN")
	case w.Flags&twoValued != 0 && len(v.Words) == 1 && w.Object == 0:
		first, second := Bits(t, w.Bits), Bits(t, w.Bits^w.Unknown)
		return "undef (" + first.laneText(nil) + " or " + second.laneText(nil) + ")"
	case w.Object != 0 && w.Unknown != 0:
		return nameOf(w.Object) + "+?"
	case w.Object != 0 && w.Bits == 0:
		return nameOf(w.Object)
	case w.Object != 0:
		return fmt.Sprintf("%s%+d", nameOf(w.Object), v.Int64())
	case v.hasUnknownBits():
		return v.patternText()
	case t.IsFloat():
		return v.floatText()
	case t == ir.I1:
		return strconv.FormatBool(w.Bits != 0)
	case t.IsInt():
		return toSigned(v.Big(), t.Bits).String()
	case w.Bits == 0:
		return "null"
	}
	return fmt.Sprintf("%#x", w.Bits)
}

func (v Value) hasUnknownBits() bool {
	for _, w := range v.Words {
		if w.Unknown != 0 {
			return true
		}
	}
	return false
}

// patternText prints a scalar in binary up to 16 bits, and otherwise in hexadecimal.
func (v Value) patternText() string {
	width, step, text := nominalWidth(v.Type), 4, []byte("0x")
	if width <= 16 {
		step, text = 1, []byte("0b")
	}
	for at := (width - 1) / step * step; at >= 0; at -= step {
		if w := v.Words[at/64]; w.Unknown>>(at%64)&mask(step) != 0 {
			text = append(text, '?')
		} else {
			text = strconv.AppendUint(text, w.Bits>>(at%64)&mask(step), 16)
		}
	}
	if v.Has(Undef) {
		return string(text) + " (undef bits)"
	}
	return string(text)
}

// hexPrefix is the letter that LLVM puts before the raw encoding of a float type, and empty for those it writes as doubles.
func hexPrefix(t *ir.Type) string {
	switch t {
	case ir.Half:
		return "H"
	case ir.BFloat:
		return "R"
	case ir.X86FP80:
		return "K"
	case ir.FP128:
		return "L"
	case ir.PPCFP128:
		return "M"
	}
	return ""
}

func (v Value) floatText() string {
	t := v.Type
	if t.Bits == 128 {
		return fmt.Sprintf("0x%s%016X%016X", hexPrefix(t), v.Words[0].Bits, v.Words[1].Bits)
	}
	if prefix := hexPrefix(t); prefix != "" {
		return fmt.Sprintf("0x%s%0*X", prefix, t.Bits/4, v.Big())
	}
	x := formatOf(t).decode(v.Uint64())
	short := strconv.FormatFloat(x, 'e', 6, 64)
	if back, _ := strconv.ParseFloat(short, 64); back == x && !math.IsInf(x, 0) {
		return short
	}
	return fmt.Sprintf("0x%016X", math.Float64bits(x))
}

var conductNames = [...]string{"writes", "poisons", "exits", "unwinds"}

// String is one line: the arguments, then after semicolons each buffer and the callees. For example:
//
//	i32 7, ptr &1+4; &1 size=16 data=00ff; callees seed=3 writes
func (in Input) String() string {
	args := make([]string, len(in.Args))
	for i, arg := range in.Args {
		args[i] = arg.String()
	}
	return strings.Join(append([]string{strings.Join(args, ", ")}, in.Surroundings()...), "; ")
}

// Surroundings are the parts of the text that follow the arguments.
func (in Input) Surroundings() (parts []string) {
	for i, b := range in.Buffers {
		parts = append(parts, bufferName(i+1)+b.text())
	}
	if in.Seed != 0 || in.Conduct != 0 {
		callees := "callees seed=" + strconv.FormatUint(in.Seed, 10)
		for i, name := range conductNames {
			if in.Conduct>>i&1 != 0 {
				callees += " " + name
			}
		}
		parts = append(parts, callees)
	}
	return parts
}

func (b Buffer) text() string {
	var text strings.Builder
	field := func(present bool, format string, args ...any) {
		if present {
			fmt.Fprintf(&text, " "+format, args...)
		}
	}
	field(b.Global != "", "global=%q", b.Global)
	field(b.Overrides, "overrides")
	field(b.Global == "", "size=%d", b.Size)
	field(b.Address != 0, "address=%#x", b.Address)
	field(b.ReadOnly, "readonly")
	field(len(b.Data) > 0, "data=%s", hex.EncodeToString(b.Data))
	field(b.Slots != 0, "slots=%#x link=%d", b.Slots, b.Link)
	field(b.Poison != 0, "poison=%#x", b.Poison)
	field(b.Undef != 0, "undef=%#x", b.Undef)
	return text.String()
}

// toSigned reads an unsigned encoding as two's complement.
func toSigned(n *big.Int, width int) *big.Int {
	if n.Bit(width-1) == 0 {
		return n
	}
	return new(big.Int).Sub(n, powerOfTwo(width))
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }
