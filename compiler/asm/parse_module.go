package asm

import (
	"cmp"
	"slices"

	"misfold/compiler/ir"
)

func (p *parser) module() {
	for p.tok.kind != endToken {
		p.entity()
	}
	p.requireFiniteTypes()
	p.resolveGroups()
	p.declareIntrinsics()
	p.requireDefinitions()
	p.upgrade()
	for _, v := range p.unaligned { // only now are the layout and every struct known
		v.ImplyAlign(p.m.Layout)
	}
}

func (p *parser) requireDefinitions() {
	p.types.requireDefined(&p.lexer, "type %")
	p.globals.requireDefined(&p.lexer, "global @")
	p.comdats.requireDefined(&p.lexer, "comdat $")
	p.nodes.requireDefined(&p.lexer, "metadata !")
	p.resolveBlockAddresses()
}

func (p *parser) entity() {
	switch {
	case p.tok.kind == globalToken:
		p.globalDefinition()
	case p.tok.kind == localToken:
		p.typeDefinition()
	case p.tok.kind == comdatToken:
		p.comdatDefinition()
	case p.tok.kind == metadataToken:
		p.namedMetadata()
	case p.tok.kind == summaryToken:
		p.skipSummary()
	case p.accept("!"):
		p.nodeDefinition()
	case p.accept("declare"):
		attached := p.attachments()
		p.funcHeader(false).Attached = attached
	case p.accept("define"):
		p.funcDefinition()
	case p.accept("attributes"):
		p.groupDefinition()
	case p.accept("target"):
		p.target()
	case p.accept("source_filename"):
		p.expect("=")
		p.m.SourceName = p.text()
	case p.accept("module"):
		p.expect("asm")
		p.m.Asm = append(p.m.Asm, p.text())
	case p.skipUseListOrder(), p.skipOldEntity():
	default:
		p.expected("a function, a global, a type or metadata")
	}
}

func (p *parser) target() {
	what := p.acceptAny("triple", "datalayout")
	if what == "" {
		p.expected("'triple' or 'datalayout'")
	}
	p.expect("=")
	tok := p.take(stringToken)
	if what == "triple" {
		p.m.Triple = tok.text
	} else if tok.text != "" {
		layout, err := ir.ParseLayout(tok.text)
		if err != nil {
			p.failAt(tok.pos, "%v", err)
		}
		p.m.Layout = layout
	}
}

// skipSummary passes over an entry of the link-time summary, which is not part of the module.
func (p *parser) skipSummary() {
	p.next()
	p.expect("=")
	if p.take(labelToken); p.is("(") {
		p.parenthesized()
	} else {
		p.take(intToken)
	}
}

// skipUseListOrder passes over a directive that orders LLVM's own lists of uses, and has no meaning.
func (p *parser) skipUseListOrder() bool {
	switch {
	case p.accept("uselistorder_bb"):
		p.take(globalToken)
		p.expect(",")
		p.take(localToken)
	case !p.accept("uselistorder"):
		return false
	case p.f != nil && p.is("label"):
		p.label()
	default:
		p.typedValue()
	}
	p.expect(",")
	p.expect("{")
	var order []int
	p.list("}", func() { order = append(order, p.index()) })
	distinct := slices.Compact(slices.Sorted(slices.Values(order)))
	if slices.IsSorted(order) || len(distinct) != len(order) || slices.Max(order) >= len(order) {
		p.fail("uselistorder needs a permutation that changes the order")
	}
	return true
}

func (p *parser) globalAddress(name token, t *ir.Type) *ir.Value {
	if !t.IsPtr() {
		p.failAt(name.pos, "@%s is a pointer, not %s", name.text, t)
	}
	entry, isNew := p.globals.mention(name)
	if isNew {
		// ParseConstant reads against a module that has its globals already.
		if entry.value = p.m.Lookup(name.givenName()); entry.value != nil {
			entry.defined = true
		} else {
			entry.value = ir.NewGlobal(name.givenName(), t)
		}
	}
	if ref := entry.value.Ref; ref.Type != t {
		p.failAt(name.pos, "@%s has the type %s elsewhere, but %s here", name.text, ref.Type, t)
	}
	return entry.value.Ref
}

// defineGlobal gives a name the properties of draft, in the Global that earlier uses already point at.
func (p *parser) defineGlobal(name token, space int, draft *ir.Global) *ir.Global {
	name = p.claimNumber(name, &p.nextGlobal)
	g := p.globalAddress(name, ir.PtrIn(space)).Global()
	entry, _ := p.globals.mention(name)
	entry.define(&p.lexer, "@", name)
	draft.Name, draft.Ref, draft.Pos = g.Name, g.Ref, name.pos
	*g = *draft
	return g
}

// linkage reads the keywords that any global may start with, and reports whether they call for a declaration.
func (p *parser) linkage(g *ir.Global) (external bool) {
	switch word := ir.Linkage(upgradeLinkage(p.word())); word {
	case "external":
		external = true
		p.next()
	case ir.Private, ir.Internal, ir.AvailableExternally, ir.LinkOnce, ir.LinkOnceODR, ir.WeakAny, ir.WeakODR,
		ir.Common, ir.Appending, ir.ExternWeak:
		g.Linkage, external = word, word == ir.ExternWeak
		p.next()
	}
	g.DSOLocal = p.acceptAny("dso_local", "dso_preemptable") == "dso_local"
	if !p.accept("default") {
		g.Visibility = p.acceptAny("hidden", "protected")
	}
	g.DLLStorage = p.acceptAny("dllimport", "dllexport")
	return external
}

func (p *parser) unnamedAddr() string { return p.acceptAny("unnamed_addr", "local_unnamed_addr") }

func (p *parser) globalDefinition() {
	name := p.take(globalToken)
	p.expect("=")
	var draft ir.Global
	external := p.linkage(&draft)
	if draft.ThreadLocal = p.acceptAny("thread_local"); draft.ThreadLocal != "" && p.accept("(") {
		model := p.acceptAny("localdynamic", "initialexec", "localexec")
		if model == "" {
			p.expected("localdynamic, initialexec or localexec")
		}
		p.expect(")")
		draft.ThreadLocal += "(" + model + ")"
	}
	draft.UnnamedAddr = p.unnamedAddr()

	var g *ir.Global
	if p.is("alias") || p.is("ifunc") {
		p.aliasee(&draft)
		g = p.defineGlobal(name, draft.Init.Type.AddrSpace, &draft)
	} else {
		g = p.variable(name, &draft, external)
	}
	p.m.Add(g)
	for p.accept(",") {
		if p.tok.kind == metadataToken {
			g.Attached = append(g.Attached, p.attachment())
		} else if !p.property(g, name) {
			p.expected("a property such as align or section")
		}
	}
	var groups []token
	if g.Attrs.Func, groups = p.funcAttrs(); groups != nil {
		p.groupUses = append(p.groupUses, groupUse{groups: groups, global: g})
	}
}

func (p *parser) variable(name token, draft *ir.Global, external bool) *ir.Global {
	space := p.addressSpace(0)
	if draft.UnnamedAddr == "" {
		draft.UnnamedAddr = p.unnamedAddr() // where it stood before LLVM 3.5
	}
	draft.ExternallyInitialized = p.accept("externally_initialized")
	if draft.Constant = p.accept("constant"); !draft.Constant && !p.accept("global") {
		p.expected("'global' or 'constant'")
	}
	if draft.ValueType = p.memberType(); !external {
		draft.Init = p.constant(draft.ValueType)
	}
	return p.defineGlobal(name, space, draft)
}

func (p *parser) aliasee(g *ir.Global) {
	g.Kind = ir.Alias
	if p.take(wordToken).text == "ifunc" {
		g.Kind = ir.IFunc
	}
	pos := p.tok.pos
	if p.atType() {
		g.ValueType = p.anyType()
	}
	switch {
	case g.ValueType == nil: // before LLVM 3.8, a cast stood alone
		g.Init = p.expression()
		g.ValueType = cmp.Or(p.pointee, ir.I8)
	case !p.accept(","):
		g.ValueType, g.Init = p.omittedType(), p.constant(g.ValueType)
	case p.atType():
		g.Init = p.typedConstant()
	default:
		g.Init = p.expression()
	}
	if !g.Init.Type.IsPtr() {
		p.failAt(pos, "an alias or an ifunc needs a pointer, not %s", g.Init.Type)
	}
}

// property reads one of the trailing properties of a variable or a function, if there is one.
func (p *parser) property(g *ir.Global, name token) bool {
	switch {
	case p.accept("align"):
		g.Align = p.alignment()
	case p.accept("section"):
		g.Section = p.text()
	case p.accept("partition"):
		g.Partition = p.text()
	case p.accept("comdat"):
		g.Comdat = p.comdatUse(name)
	case g.Kind == ir.Function:
		return p.funcProperty(g)
	case p.accept("code_model"):
		g.CodeModel = p.text()
	default:
		word := p.acceptAny("no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit")
		if word == "" {
			return false
		}
		g.Sanitizers = append(g.Sanitizers, word)
	}
	return true
}

func (p *parser) funcProperty(g *ir.Global) bool {
	switch {
	case p.accept("gc"):
		g.GC = p.text()
	case p.accept("prefix"):
		g.Prefix = p.typedConstant()
	case p.accept("prologue"):
		g.Prologue = p.typedConstant()
	case p.accept("personality"):
		g.Personality = p.typedConstant()
	default:
		return false
	}
	return true
}

func (p *parser) comdat(name token) *symbol[*ir.Comdat] {
	entry, isNew := p.comdats.mention(name)
	if isNew {
		entry.value = &ir.Comdat{Name: name.text}
	}
	return entry
}

func (p *parser) comdatUse(owner token) *ir.Comdat {
	switch {
	case p.accept("("):
		owner = p.take(comdatToken)
		p.expect(")")
	case p.tok.kind == comdatToken && p.peek().text != "=": // as LLVM 3.5 wrote it
		owner = p.take(comdatToken)
	case owner.givenName() == "":
		p.fail("a global with no name must name its comdat")
	}
	return p.comdat(owner).value
}

func (p *parser) comdatDefinition() {
	name := p.take(comdatToken)
	p.expect("=")
	p.expect("comdat")
	entry := p.comdat(name)
	entry.define(&p.lexer, "$", name)
	entry.value.Selection = upgradeSelection(p.acceptAny("any", "exactmatch", "largest", "nodeduplicate", "noduplicates", "samesize"))
	if entry.value.Selection == "" {
		p.expected("a selection kind such as any")
	}
}

// funcHeader reads all that follows define or declare, up to any attachments.
func (p *parser) funcHeader(isDefinition bool) *ir.Func {
	draft := ir.Global{Kind: ir.Function}
	p.linkage(&draft)
	conv := p.callConv()
	draft.Attrs.Ret = p.valueAttrs()
	result := p.anyType()
	p.requireResultType(result)
	name := p.take(globalToken)

	var types []*ir.Type
	var names []token
	p.nextLocal = 0
	variadic := p.parameterList(func() {
		paramName := token{pos: p.tok.pos}
		types = append(types, p.valueType())
		draft.Attrs.Params = appendParamAttrs(draft.Attrs.Params, len(names), p.valueAttrs())
		if p.tok.kind == localToken {
			paramName = p.take(localToken)
		}
		names = append(names, p.claimNumber(paramName, &p.nextLocal))
	})
	draft.UnnamedAddr = p.unnamedAddr()
	space := p.addressSpace(p.m.Layout.ProgramSpace)
	var groups []token
	draft.Attrs.Func, groups = p.funcAttrs()
	for p.property(&draft, name) {
	}

	f := p.m.AddFunc(p.defineGlobal(name, space, &draft), ir.Signature(result, types, variadic))
	f.CallConv = conv
	if groups != nil {
		p.groupUses = append(p.groupUses, groupUse{groups: groups, global: f.Global})
	}
	for i, param := range f.Params {
		if param.Pos = names[i].pos; isDefinition {
			p.defineLocal(names[i], param)
		}
	}
	return f
}

// appendParamAttrs adds the attributes of parameter i to a list that leaves out trailing empty sets.
func appendParamAttrs(list []ir.Attrs, i int, attrs ir.Attrs) []ir.Attrs {
	if len(attrs) == 0 {
		return list
	}
	return append(append(list, make([]ir.Attrs, i-len(list))...), attrs)
}
