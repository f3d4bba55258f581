package asm

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

// attrs writes a space before each attribute.
func (p *printer) attrs(attrs ir.Attrs) {
	for _, a := range attrs {
		p.write(" ")
		p.attr(a)
	}
}

func (p *printer) resultAttrs(attrs ir.Attrs) {
	for _, a := range attrs {
		p.attr(a)
		p.write(" ")
	}
}

// funcAttrs writes keywords in place, where a reader wants them, and moves the long strings to a group.
func (p *printer) funcAttrs(attrs ir.Attrs) {
	some := func(quoted bool) {
		for i := range attrs {
			if attrs[i].Quoted == quoted {
				p.attrs(attrs[i : i+1])
			}
		}
	}
	some(false)
	if slices.ContainsFunc(attrs, func(a ir.Attr) bool { return a.Quoted }) {
		group := p.groups.of(p.capture(func() { some(true) }))
		p.write(" #")
		p.number(group)
	}
}

func (p *printer) attr(a ir.Attr) {
	if a.Quoted {
		if p.quoted(string(a.Name)); a.Text != "" {
			p.write("=")
			p.quoted(a.Text)
		}
		return
	}
	if p.major < Newest && !KnowsAttr(a.Name, p.major) {
		p.write(oldSpelling(a))
		return
	}
	p.write(string(a.Name))
	switch arg := a.Name.Info().Arg; {
	case a.Name == ir.AlignAttr:
		p.write(" ")
		p.unsigned(a.Int)
	case arg == ir.TextArg && a.Text == "", arg == ir.NoArg:
	default:
		p.write("(")
		p.attrArgument(a)
		p.write(")")
	}
}

func (p *printer) attrArgument(a ir.Attr) {
	switch {
	case a.Name == ir.Memory:
		p.memoryEffects(ir.MemoryEffects(a.Int))
	case a.Name == ir.CapturesAttr:
		p.captures(ir.Captures(a.Int))
	case a.Name == ir.NoFPClass:
		p.write(spell(classWords, ir.FPClass(a.Int), " "))
	case a.Name == ir.Range:
		p.typeName(a.Bounds[0].Type)
		p.write(" ", bounds(a.Bounds))
	case a.Name == ir.Initializes:
		for i := 0; i < len(a.Bounds); i += 2 {
			p.comma(i)
			p.write("(", bounds(a.Bounds[i:]), ")")
		}
	case a.Type != nil:
		p.typeName(a.Type)
	case a.Text != "":
		p.write(a.Text)
	default:
		p.unsigned(a.Int)
	}
}

func bounds(pair []*ir.Value) string {
	return pair[0].SignedBig().String() + ", " + pair[1].SignedBig().String()
}

// spell names a set with the fewest words.
func spell[T ~uint8 | ~uint16](words []spelling[T], set T, separator string) string {
	var chosen []string
	for _, s := range words {
		if set&s.bits == s.bits && (s.bits != 0 || chosen == nil) {
			chosen, set = append(chosen, s.word), set&^s.bits
		}
	}
	return strings.Join(chosen, separator)
}

func (p *printer) memoryEffects(effects ir.MemoryEffects) {
	var parts []string
	other := effects.At(ir.OtherMem)
	if other != ir.NoAccess || effects == 0 {
		parts = append(parts, spell(accessWords, other, ""))
	}
	for l, word := range locationWords {
		if access := effects.At(ir.Location(l)); access != other {
			parts = append(parts, word+": "+spell(accessWords, access, ""))
		}
	}
	p.write(strings.Join(parts, ", "))
}

func (p *printer) captures(c ir.Captures) {
	var parts []string
	other, result := c&(1<<ir.CapturesRetShift-1), c>>ir.CapturesRetShift
	if other != 0 || result == 0 {
		parts = append(parts, spell(captureWords, other, ", "))
	}
	if result != other {
		parts = append(parts, "ret: "+spell(captureWords, result, ", "))
	}
	p.write(strings.Join(parts, ", "))
}
