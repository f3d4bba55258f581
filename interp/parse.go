package interp

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"misfold/compiler/ir"
)

// ParseInput reads what [Input.String] wrote, as an input of f. The types of named parameters may be left out.
func ParseInput(text string, f *ir.Func) (Input, error) {
	p := &inputParser{rest: text}
	if err := p.input(f.ValueType); err != nil {
		return Input{}, fmt.Errorf("input of @%s, column %d: %w", f.Name, len(text)-len(p.rest)+1, err)
	}
	if err := p.in.check(); err != nil {
		return Input{}, fmt.Errorf("input of @%s: %w", f.Name, err)
	}
	return p.in, nil
}

// check finds references to buffers that do not exist.
func (in Input) check() error {
	if len(in.Buffers) > MaxBuffers {
		return fmt.Errorf("more than %d buffers", MaxBuffers)
	}
	for _, arg := range in.Args {
		for _, w := range arg.Words {
			if int(w.Object) > len(in.Buffers) {
				return fmt.Errorf("buffer &%d is not described", w.Object)
			}
		}
	}
	for _, b := range in.Buffers {
		if b.Slots != 0 && (b.Link < 1 || b.Link > len(in.Buffers)) {
			return fmt.Errorf("buffer &%d is not described", b.Link)
		}
	}
	return nil
}

type inputParser struct {
	rest string
	in   Input
}

func (p *inputParser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), prefix)
	return found
}

func (p *inputParser) expect(prefix string) error {
	if prefix = strings.TrimSpace(prefix); !p.skip(prefix) {
		return fmt.Errorf("expected %q", prefix)
	}
	return nil
}

func (p *inputParser) token() string {
	p.skip("")
	token := p.rest
	if end := strings.IndexAny(token, " ,;>]}="); end >= 0 {
		token = token[:end]
	}
	p.rest = p.rest[len(token):]
	return token
}

func (p *inputParser) atPartEnd() bool { return p.skip("") && (p.rest == "" || p.rest[0] == ';') }

func (p *inputParser) input(signature *ir.Type) error {
	for i := 0; !p.atPartEnd(); i++ {
		if i > 0 && !p.skip(",") {
			return errors.New("expected a comma")
		}
		t := p.argumentType(signature, i)
		if t == nil {
			return fmt.Errorf("expected %d arguments", len(signature.Fields))
		}
		if !Fits(t) {
			return fmt.Errorf("%s is too large", t)
		}
		p.in.Args = append(p.in.Args, Zero(t))
		if err := p.value(p.in.Args[i]); err != nil {
			return err
		}
	}
	if len(p.in.Args) < len(signature.Fields) {
		return fmt.Errorf("expected %d arguments", len(signature.Fields))
	}
	for p.skip(";") {
		setField := p.calleeField
		if !p.skip("callees") {
			if err := p.expect(bufferName(len(p.in.Buffers) + 1)); err != nil {
				return err
			}
			p.in.Buffers, setField = append(p.in.Buffers, Buffer{}), p.bufferField
		}
		for !p.atPartEnd() {
			if err := setField(p.token()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *inputParser) argumentType(signature *ir.Type, i int) *ir.Type {
	if i < len(signature.Fields) {
		return signature.Fields[i]
	}
	p.skip("")
	for _, t := range []*ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.I128, ir.Float, ir.Double, ir.Ptr} {
		if signature.Variadic && strings.HasPrefix(p.rest, t.String()+" ") {
			return t
		}
	}
	return nil
}

func (p *inputParser) value(v Value) error {
	t := v.Type
	p.skip(t.String() + " ")
	switch {
	case p.skip("zeroinitializer") || p.skip("null"):
	case p.skip("poison"):
		copy(v.Words, PoisonOf(t).Words)
	case p.skip("undef"):
		copy(v.Words, UndefOf(t).Words)
	case t.IsVector() || t.IsAggregate():
		separator, closing := brackets(t)
		for i := range t.NumElements() {
			if err := p.expect(separator); err != nil {
				return err
			}
			if err := p.value(v.Element(i)); err != nil {
				return err
			}
			separator = ","
		}
		return p.expect(closing)
	default:
		if token := p.token(); len(v.Words) == 0 || !parseScalar(v, token) {
			return fmt.Errorf("%q is no value of type %s", token, t)
		}
	}
	return nil
}

func parseScalar(v Value, token string) bool {
	switch t := v.Type; {
	case t.IsFloat():
		return parseFloat(v, token)
	case t == ir.I1 && (token == "true" || token == "false"):
		v.Words[0].Bits = bit(token == "true")
		return true
	case t.IsPtr() && strings.HasPrefix(token, "&"):
		end := strings.IndexAny(token+"+", "+-")
		buffer, err := strconv.ParseUint(token[1:end], 10, 16)
		v.Words[0].Object = uint32(buffer)
		if end == len(token) || err != nil || buffer == 0 {
			return err == nil && buffer != 0
		}
		offset, err := strconv.ParseInt(token[end:], 10, 64)
		v.Words[0].Bits = uint64(offset)
		return err == nil
	}
	n, ok := new(big.Int).SetString(token, 0)
	if width := nominalWidth(v.Type); ok && (fitsSigned(n, width) || fitsUnsigned(n, width)) {
		setBig(v.Words, n, width)
		return true
	}
	return false
}

func parseFloat(v Value, token string) bool {
	t := v.Type
	if digits, raw := strings.CutPrefix(token, "0x"+hexPrefix(t)); raw {
		n, ok := new(big.Int).SetString(digits, 16)
		switch {
		case !ok || !fitsUnsigned(n, max(t.Bits, 64)):
			return false
		case t == ir.Float:
			v.Words[0].Bits = formatOf(t).encode(math.Float64frombits(n.Uint64()))
			return true
		}
		if setBig(v.Words, n, t.Bits); t.Bits == 128 {
			slices.Reverse(v.Words)
		}
		return true
	}
	x, err := strconv.ParseFloat(token, 64)
	if err != nil || t.Bits > 64 {
		return false
	}
	v.Words[0].Bits = formatOf(t).encode(x)
	return true
}

func (p *inputParser) number(into *uint64) (err error) {
	if err = p.expect("="); err == nil {
		*into, err = strconv.ParseUint(p.token(), 0, 64)
	}
	return err
}

func (p *inputParser) calleeField(key string) error {
	if i := slices.Index(conductNames[:], key); i >= 0 {
		p.in.Conduct |= 1 << i
		return nil
	}
	if key != "seed" {
		return fmt.Errorf("callees have no field %q", key)
	}
	return p.number(&p.in.Seed)
}

func (p *inputParser) bufferField(key string) (err error) {
	b := &p.in.Buffers[len(p.in.Buffers)-1]
	numbers := map[string]*uint64{"size": &b.Size, "address": &b.Address, "slots": &b.Slots, "poison": &b.Poison, "undef": &b.Undef}
	switch {
	case numbers[key] != nil:
		err = p.number(numbers[key])
	case key == "readonly":
		b.ReadOnly = true
	case key == "overrides":
		b.Overrides = true
	case key == "link" && p.skip("="):
		b.Link, err = strconv.Atoi(p.token())
	case key == "data" && p.skip("="):
		b.Data, err = hex.DecodeString(p.token())
	case key == "global" && p.skip("="):
		quoted, _ := strconv.QuotedPrefix(p.rest)
		p.rest = p.rest[len(quoted):]
		b.Global, err = strconv.Unquote(quoted)
	default:
		err = fmt.Errorf("a buffer has no field %q", key)
	}
	return err
}
