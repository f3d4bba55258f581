package libc

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"misfold/compiler/ir"
)

// maxField bounds a width or a precision, which are otherwise a request for any amount of memory.
const maxField = 1 << 20

// directive is one %... of a format.
type directive struct {
	flags            string
	width, precision int // precision is -1 if none is given
	length           string
	verb             byte
}

func (d directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

type formatter struct {
	*call
	rest string // of the format
	next int    // argument
}

// format does printf's work on the format in the given argument and those after it.
func (c *call) format(formatArg int) (out []byte) {
	f := formatter{c, string(c.textArg(formatArg)), formatArg + 1}
	for c.err == nil {
		plain, rest, more := strings.Cut(f.rest, "%")
		if out, f.rest = append(out, plain...), rest; !more {
			break
		}
		out = append(out, f.convert(f.directive())...)
	}
	return out
}

func (f *formatter) take(set string) string {
	all := f.rest
	f.rest = strings.TrimLeft(all, set)
	return all[:len(all)-len(f.rest)]
}

func (f *formatter) skip(prefix string) (found bool) {
	f.rest, found = strings.CutPrefix(f.rest, prefix)
	return found
}

func (f *formatter) directive() directive {
	d := directive{flags: f.take("-+ #0"), precision: -1}
	if d.width = f.number(); d.width < 0 {
		d.flags, d.width = d.flags+"-", -d.width
	}
	if f.skip(".") {
		d.precision = max(f.number(), -1)
	}
	if d.length = f.take("hljzt"); f.rest != "" {
		d.verb, f.rest = f.rest[0], f.rest[1:]
	}
	return d
}

func (f *formatter) number() int {
	var n int64
	if f.skip("*") {
		n = signExtend(f.arg(ir.IntKind).Bits, 32)
	} else {
		n, _ = strconv.ParseInt("0"+f.take("0123456789"), 10, 64) // too many digits give the largest number
	}
	if n > maxField || n < -maxField {
		f.unmodelled("so wide a field in a format")
		return 0
	}
	return int(n)
}

func (f *formatter) arg(kind ir.TypeKind) Arg {
	if f.next >= len(f.args) || f.args[f.next].Type.Kind != kind || kind == ir.FloatKind && f.args[f.next].Type != ir.Double {
		f.undefined("the arguments do not match the format")
		return Arg{Type: ir.I64}
	}
	f.next++
	return f.args[f.next-1]
}

func (f *formatter) convert(d directive) []byte {
	switch d.verb {
	case '%':
		return []byte("%")
	case 'd', 'i', 'u', 'o', 'x', 'X':
		return f.integer(d)
	case 'e', 'E', 'f', 'F', 'g', 'G', 'a', 'A':
		return d.float(math.Float64frombits(f.arg(ir.FloatKind).Bits))
	case 'c', 's':
		if d.length != "" {
			break
		}
		if d.verb == 'c' {
			return d.pad("", string([]byte{byte(f.arg(ir.IntKind).Bits)}), false)
		}
		return d.pad("", string(f.text(f.arg(ir.PtrKind).Word, uint64(d.precision))), false)
	}
	// %p is among these: addresses differ between any two runs.
	f.unmodelled("the format " + strconv.Quote("%"+d.length+string(rune(d.verb))))
	return nil
}

// pad lays out a sign or base prefix and a body in the field.
func (d directive) pad(prefix, body string, zeros bool) []byte {
	spare := max(d.width-len(prefix)-len(body), 0)
	switch {
	case d.has('-'):
		return []byte(prefix + body + strings.Repeat(" ", spare))
	case d.has('0') && zeros:
		return []byte(prefix + strings.Repeat("0", spare) + body)
	}
	return []byte(strings.Repeat(" ", spare) + prefix + body)
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has('+'):
		return "+"
	case d.has(' '):
		return " "
	}
	return ""
}

func (d directive) cased(text []byte) []byte {
	if d.verb < 'a' {
		return bytes.ToUpper(text)
	}
	return text
}

func (f *formatter) integer(d directive) []byte {
	arg := f.arg(ir.IntKind)
	width := map[string]int{"hh": 8, "h": 16, "": 32, "ll": 64, "j": 64}[d.length]
	if width == 0 { // long and size_t are as wide as the target made the argument
		width = arg.Type.Bits
	}
	if arg.Type.Bits != max(width, 32) {
		f.unmodelled("an integer of another width than its format")
	}
	n, base, prefix := arg.Bits<<(64-width)>>(64-width), 10, ""
	switch d.verb {
	case 'd', 'i':
		signed := signExtend(n, width)
		n, prefix = uint64(max(signed, -signed)), d.sign(signed < 0)
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; d.has('#') && n != 0 {
			prefix = "0x"
		}
	}
	digits := strings.TrimPrefix(strconv.FormatUint(n, base), "0")
	least := d.precision
	if least < 0 {
		least = 1
	}
	if base == 8 && d.has('#') {
		least = max(least, len(digits)+1)
	}
	return d.cased(d.pad(prefix, strings.Repeat("0", max(least-len(digits), 0))+digits, d.precision < 0))
}

func (d directive) float(x float64) []byte {
	prefix := d.sign(math.Signbit(x))
	switch {
	case math.IsNaN(x):
		return d.cased(d.pad(prefix, "nan", false))
	case math.IsInf(x, 0):
		return d.cased(d.pad(prefix, "inf", false))
	}
	mantissa, exponent := d.digits(math.Abs(x))
	if d.has('#') && !strings.Contains(mantissa, ".") {
		mantissa += "."
	}
	if digits, hex := strings.CutPrefix(mantissa, "0x"); hex {
		prefix, mantissa = prefix+"0x", digits
	}
	return d.cased(d.pad(prefix, mantissa+exponent, true))
}

func (d directive) digits(x float64) (mantissa, exponent string) {
	verb, precision := d.verb|0x20, d.precision
	if verb == 'a' {
		mantissa, power, _ := strings.Cut(strconv.FormatFloat(x, 'x', precision, 64), "p")
		return mantissa, "p" + power[:1] + strings.TrimPrefix(power[1:], "0")
	}
	if precision < 0 {
		precision = 6
	}
	trim := verb == 'g' && !d.has('#')
	if verb == 'g' {
		verb, precision = 'e', max(precision, 1)-1
		_, text, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision, 64), "e")
		if power, _ := strconv.Atoi(text); -4 <= power && power <= precision {
			verb, precision = 'f', precision-power
		}
	}
	text := strconv.FormatFloat(x, verb, precision, 64)
	mantissa, _, _ = strings.Cut(text, "e")
	exponent = text[len(mantissa):]
	if trim && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	return mantissa, exponent
}
