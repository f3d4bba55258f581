package asm

import (
	"math"
	"slices"
	"strings"

	"misfold/compiler/ir"
)

// spelling pairs a keyword with the bits that it stands for. In a list, larger sets come first.
type spelling[T ~uint8 | ~uint16] struct {
	word string
	bits T
}

var (
	accessWords = []spelling[ir.Access]{
		{"readwrite", ir.ReadWrite}, {"read", ir.Read}, {"write", ir.Write}, {"none", ir.NoAccess},
	}
	captureWords = []spelling[ir.Captures]{
		{"address", ir.CapturesAddress}, {"address_is_null", ir.CapturesIsNull},
		{"provenance", ir.CapturesProvenance}, {"read_provenance", ir.CapturesReadProvenance}, {"none", 0},
	}
	classWords = []spelling[ir.FPClass]{
		{"all", ir.AnyFPClass}, {"nan", ir.AnyNaN}, {"snan", ir.SignalingNaN}, {"qnan", ir.QuietNaN},
		{"inf", ir.AnyInf}, {"ninf", ir.NegInf}, {"pinf", ir.PosInf},
		{"zero", ir.AnyZero}, {"nzero", ir.NegZero}, {"pzero", ir.PosZero},
		{"sub", ir.NegSubnormal | ir.PosSubnormal}, {"nsub", ir.NegSubnormal}, {"psub", ir.PosSubnormal},
		{"norm", ir.NegNormal | ir.PosNormal}, {"nnorm", ir.NegNormal}, {"pnorm", ir.PosNormal},
	}
	locationWords = [ir.NumLocations]string{
		ir.ArgMem: "argmem", ir.InaccessibleMem: "inaccessiblemem", ir.ErrnoMem: "errnomem",
		ir.TargetMem0: "target_mem0", ir.TargetMem1: "target_mem1",
	}
)

func spelled[T ~uint8 | ~uint16](p *parser, words []spelling[T], what string) T {
	for _, s := range words {
		if p.accept(s.word) {
			return s.bits
		}
	}
	p.expected(what)
	return 0
}

// valueAttrs reads the attributes of a parameter or a result, whose type was the last one read.
// Sets that are spelled alike are shared.
func (p *parser) valueAttrs() ir.Attrs {
	start, pointee := p.tok.start, p.pointee
	attrs := make(ir.Attrs, 0, 8)
	for a, ok := p.attr(pointee); ok; a, ok = p.attr(pointee) {
		attrs = withAttr(attrs, a)
	}
	if len(attrs) == 0 {
		return nil
	}
	key := literal{pointee, p.since(start)}
	if p.attrSets[key] == nil {
		p.attrSets[key] = slices.Clip(append(ir.Attrs(nil), attrs...))
	}
	return p.attrSets[key]
}

// groupUse is a mention of an attribute group, which is usually defined further down.
type groupUse struct {
	groups []token
	global *ir.Global // or else
	call   *ir.Value
}

func (p *parser) funcAttrs() (attrs ir.Attrs, groups []token) {
	for {
		if p.tok.kind == hashToken && p.tok.numbered {
			groups = append(groups, p.take(hashToken))
		} else if a, ok := p.attr(nil); ok {
			attrs = withAttr(attrs, a)
		} else {
			return upgradeFuncAttrs(attrs), groups
		}
	}
}

const maxAttrs = 1000

// withAttr appends in place, and lets a later attribute replace an earlier one.
func withAttr(attrs ir.Attrs, a ir.Attr) ir.Attrs {
	for i, old := range attrs[:min(len(attrs), maxAttrs)] {
		if old.Name == a.Name && old.Quoted == a.Quoted {
			attrs[i] = a
			return attrs
		}
	}
	return append(attrs, a)
}

func (p *parser) groupDefinition() {
	name := p.take(hashToken)
	p.expect("=")
	p.expect("{")
	attrs, groups := p.funcAttrs()
	if len(groups) > 0 {
		p.failAt(groups[0].pos, "an attribute group cannot mention another")
	}
	p.expect("}")
	p.groups[name.text] = slices.Clip(attrs)
}

func mergeAttrs(first, second ir.Attrs) ir.Attrs {
	if len(first) == 0 {
		return second
	}
	merged := slices.Clone(first)
	for _, a := range second {
		merged = withAttr(merged, a)
	}
	return merged
}

// resolveGroups follows LLVM in taking a group that is never defined for an empty one.
func (p *parser) resolveGroups() {
	for _, use := range p.groupUses {
		var attrs ir.Attrs
		for _, name := range use.groups {
			attrs = mergeAttrs(attrs, p.groups[name.text])
		}
		if use.global != nil {
			use.global.Attrs.Func = mergeAttrs(use.global.Attrs.Func, attrs)
			continue
		}
		list := use.call.Attrs()
		list.Func = mergeAttrs(list.Func, attrs)
		use.call.SetAttrs(list)
	}
	for _, f := range p.m.Funcs {
		if a := f.Attrs.Func.Get(ir.AlignAttr); a != nil {
			f.Align, f.Attrs.Func = a.Int, f.Attrs.Func.Without(ir.AlignAttr)
		}
	}
}

func (p *parser) attr(pointee *ir.Type) (a ir.Attr, ok bool) {
	if p.tok.kind == stringToken {
		a = ir.Attr{Name: ir.AttrName(p.text()), Quoted: true}
		if p.accept("=") {
			a.Text = p.text()
		}
		return a, true
	}
	if p.tok.kind != wordToken || len(p.tok.text) == 1 {
		return a, false
	}
	a.Name = ir.AttrName(p.tok.text)
	info := a.Name.Info()
	if info.Places == 0 {
		return p.oldAttr()
	}
	p.next()
	switch info.Arg {
	case ir.IntArg:
		a.Int = p.attrNumber(a.Name)
	case ir.TextArg:
		if p.is("(") || a.Name != "uwtable" {
			a.Text = p.parenthesized()
		}
	case ir.TypeArg, ir.CustomArg:
		if a.Type = pointee; info.Arg == ir.CustomArg || pointee == nil || p.is("(") {
			a.Type = nil
			p.expect("(")
			p.attrArgument(&a)
			p.expect(")")
		}
	}
	return a, true
}

// attrNumber reads any of `align 8`, `align(8)` and, as groups spell it, `align=8`.
func (p *parser) attrNumber(name ir.AttrName) (n uint64) {
	pos, opener := p.tok.pos, p.acceptAny("(", "=")
	if strings.HasPrefix(string(name), "align") {
		n = p.alignment()
	} else if n = p.unsigned(math.MaxUint64); n == 0 {
		p.failAt(pos, "%s needs a number above zero", name)
	}
	if opener == "(" {
		p.expect(")")
	}
	return n
}

func (p *parser) attrArgument(a *ir.Attr) {
	switch a.Name {
	case ir.Memory:
		a.Int = uint64(p.memoryEffects())
	case ir.CapturesAttr:
		a.Int = uint64(p.captures())
	case ir.NoFPClass:
		a.Int = uint64(p.floatClasses())
	case ir.Range:
		a.Bounds = p.bounds(p.valueType())
	case ir.Initializes:
		for more := true; more; more = p.accept(",") {
			p.expect("(")
			a.Bounds = append(a.Bounds, p.bounds(ir.I64)...)
			p.expect(")")
		}
	default:
		a.Type = p.anyType()
	}
}

func (p *parser) bounds(t *ir.Type) []*ir.Value {
	bound := func() *ir.Value {
		if p.tok.kind != intToken {
			p.expected("an integer")
		}
		if n, ok := parseBig(p.tok.text); ok && t.IsInt() && n.BitLen() > t.Bits {
			p.fail("this bound does not fit in %s", t)
		}
		return p.constant(t)
	}
	low := bound()
	p.expect(",")
	return []*ir.Value{low, bound()}
}

func (p *parser) memoryEffects() (effects ir.MemoryEffects) {
	const what = "none, read, write or readwrite"
	if p.tok.kind != labelToken {
		if effects = ir.Everywhere(spelled(p, accessWords, what)); !p.accept(",") {
			return effects
		}
	}
	for more := true; more; more = p.accept(",") {
		location := slices.Index(locationWords[:], p.tok.text)
		if location < 0 || p.tok.kind != labelToken {
			p.expected("a memory location such as 'argmem:'")
		}
		p.next()
		effects = effects.With(ir.Location(location), spelled(p, accessWords, what))
	}
	return effects
}

func (p *parser) captures() ir.Captures {
	var parts [2]ir.Captures // other ways, and the result
	part := 0
	for more := true; more; more = p.accept(",") {
		if p.tok.kind == labelToken && p.tok.text == "ret" && part == 0 {
			p.next()
			part = 1
		}
		parts[part] |= spelled(p, captureWords, "a component of a pointer, such as address")
	}
	return parts[0] | parts[part]<<ir.CapturesRetShift
}

func (p *parser) floatClasses() (classes ir.FPClass) {
	if p.tok.kind == intToken {
		return ir.FPClass(p.unsigned(uint64(ir.AnyFPClass)))
	}
	for classes == 0 || !p.is(")") {
		classes |= spelled(p, classWords, "a float class such as nan")
	}
	return classes
}

var convPrefixes = []string{"amdgpu_", "aarch64_", "ptx_", "spir_", "riscv_v", "cheriot_"}

// callConv reads a calling convention, if there is one. Targets keep adding them, so it goes by their form.
func (p *parser) callConv() string {
	word := p.word()
	number, numbered := strings.CutPrefix(word, "cc")
	switch {
	case word == "cc":
		p.next()
		number = p.take(intToken).text
	case numbered && digitBytes.span(number, 0) == len(number):
		p.next()
	case p.accept("ccc"):
		return ""
	case strings.HasSuffix(word, "cc") ||
		slices.ContainsFunc(convPrefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) }):
		if p.next(); word == "riscv_vls_cc" && p.is("(") {
			word += "(" + p.parenthesized() + ")"
		}
		return word
	default:
		return ""
	}
	switch number {
	case "0":
		return ""
	case "8":
		return "fastcc"
	case "9":
		return "coldcc"
	}
	return "cc " + number
}
