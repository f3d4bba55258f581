package asm

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"misfold/compiler/ir"
)

// A float is written as a double, in decimal or in hexadecimal, or as its own bits after a letter.
var floatLetters = map[*ir.Type]byte{ir.Half: 'H', ir.BFloat: 'R', ir.X86FP80: 'K', ir.FP128: 'L', ir.PPCFP128: 'M'}

// parseFloat gives nil if the text is not exactly a value of the type.
func parseFloat(text string, t *ir.Type) *ir.Value {
	var double uint64
	hex, isHex := strings.CutPrefix(text, "0x")
	switch {
	case isHex && hex != "" && hex[0] == floatLetters[t]:
		return parseFloatBits(hex[1:], t)
	case t.Bits > 64:
		return nil
	case isHex && !isHexNumber(hex):
		return nil
	case isHex:
		double = hexWord(hex)
	default:
		x, err := strconv.ParseFloat(text, 64)
		if errors.Is(err, strconv.ErrSyntax) {
			return nil
		}
		double = math.Float64bits(x)
	}
	if bits := fromDouble(double, t); toDouble(bits, t) == double {
		return ir.ConstBits(t, bits)
	}
	return nil
}

func isHexNumber(hex string) bool { return hex != "" && hexBytes.span(hex, 0) == len(hex) }

// hexWord reads digits as LLVM does: past 64 bits the number wraps, and is zero if that ever makes it smaller.
func hexWord(hex string) (word uint64) {
	for i := range len(hex) {
		digit, _ := strconv.ParseUint(hex[i:i+1], 16, 4)
		if word<<4|digit < word {
			return 0
		}
		word = word<<4 | digit
	}
	return word
}

func parseFloatBits(hex string, t *ir.Type) *ir.Value {
	if !isHexNumber(hex) {
		return nil
	}
	if t.Bits > 64 {
		hex = hex[:min(len(hex), t.Bits/4)] // LLVM ignores the rest
	}
	word := func(digits string) string { return strings.Repeat("0", 16-len(digits)) + digits }
	switch {
	case t.Bits == 80 && len(hex) > 4:
		hex = hex[:4] + word(hex[4:])
	case t.Bits == 128 && len(hex) >= 16: // the low word comes first
		hex = word(hex[16:]) + hex[:16]
	case t.Bits > 64:
		hex += word("")
	}
	n, _ := new(big.Int).SetString(hex, 16)
	return ir.ConstBig(t, n)
}

const doubleFraction = 52

// exponents gives the all-ones exponent field of a type of at most 64 bits, and its bias.
func exponents(t *ir.Type) (ones uint64, bias int) {
	ones = 1<<(t.Bits-1-t.MantissaBits()) - 1
	return ones, int(ones / 2)
}

// toDouble widens exactly. Unlike a conversion in Go, it keeps a signalling NaN as it is.
func toDouble(bits uint64, t *ir.Type) uint64 {
	ones, bias := exponents(t)
	width := t.MantissaBits()
	sign, exponent, fraction := bits>>(t.Bits-1)<<63, bits>>width&ones, bits&(1<<width-1)
	switch exponent {
	case ones:
		return sign | 0x7ff<<doubleFraction | fraction<<(doubleFraction-width)
	case 0:
		exponent = 1
	default:
		fraction |= 1 << width
	}
	return sign | math.Float64bits(math.Ldexp(float64(fraction), int(exponent)-bias-width))
}

// fromDouble undoes toDouble. For a double that the type cannot hold, it gives some other value.
func fromDouble(double uint64, t *ir.Type) uint64 {
	if t == ir.Double {
		return double
	}
	ones, bias := exponents(t)
	width := t.MantissaBits()
	sign, fraction := double>>63<<(t.Bits-1), double&(1<<doubleFraction-1)
	exponent := int(double>>doubleFraction&0x7ff) - 1023 + bias
	if exponent <= 0 {
		return sign | (1<<doubleFraction|fraction)>>(doubleFraction-width+1-exponent)
	}
	return sign | min(uint64(exponent), ones)<<width | fraction>>(doubleFraction-width)
}

func appendFloat(out []byte, c *ir.Value) []byte {
	t := c.Type
	if letter, ok := floatLetters[t]; ok {
		hex := fmt.Sprintf("%0*X", t.Bits/4, c.BigInt())
		if t.Bits == 128 {
			hex = hex[16:] + hex[:16]
		}
		return append(append(out, '0', 'x', letter), hex...)
	}
	double := toDouble(c.Bits, t)
	if x := math.Float64frombits(double); !math.IsInf(x, 0) {
		decimal := strconv.FormatFloat(x, 'e', 6, 64)
		if back, err := strconv.ParseFloat(decimal, 64); err == nil && back == x {
			return append(out, decimal...)
		}
	}
	return fmt.Appendf(out, "0x%016X", double)
}
