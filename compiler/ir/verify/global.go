package verify

import "misfold/compiler/ir"

func (c *checker) global(g *ir.Global) {
	c.at = Error{Pos: g.Pos, Global: g}
	c.require(g.Module == c.m && c.m != nil && g.ValueType != nil, "a global has no type, or is of another module")
	c.linkage(g)
	for _, operand := range g.Operands() {
		if *operand != nil {
			c.constant(*operand)
		}
	}
	for i, a := range g.Attached {
		c.globalAttachment(g, a, g.Attached[:i])
	}
	switch g.Kind {
	case ir.Function:
		c.function(g.Func)
	case ir.Variable:
		c.variable(g)
	default:
		c.alias(g)
	}
}

func (c *checker) linkage(g *ir.Global) {
	if g.IsDeclaration() {
		c.require(g.Linkage == ir.External || g.Linkage == ir.ExternWeak, "a declaration must be external or extern_weak")
		c.require(g.Comdat == nil, "a declaration cannot be in a comdat")
	}
	c.require(!g.Linkage.IsLocal() || g.Visibility == "" && g.DLLStorage == "", "a local symbol has neither visibility nor DLL storage")
	c.require(g.DLLStorage != "dllimport" || !g.DSOLocal && g.Visibility == "", "a dllimport symbol cannot be local to its library")
	c.require(g.DLLStorage != "dllexport" || g.Visibility != "hidden", "a dllexport symbol cannot be hidden")
	c.require(g.Linkage != ir.Appending || g.Kind == ir.Variable && g.ValueType.Kind == ir.ArrayKind, "only an array can be appending")
	c.require(g.Linkage != ir.Common || g.Kind == ir.Variable && !g.Constant && g.Comdat == nil,
		"a common symbol must be a variable, and neither constant nor in a comdat")
}

func (c *checker) variable(g *ir.Global) {
	t := g.ValueType
	c.require(c.shape(t)&scalable == 0 && t != ir.X86AMX, "a global cannot have the type %s", t)
	if g.Init == nil {
		return
	}
	c.require(g.Init.Type == t, "a global of %s has an initialiser of %s", t, g.Init.Type)
	c.requireSized(t)
	switch g.Name {
	case "llvm.used", "llvm.compiler.used":
		c.require(g.Linkage == ir.Appending && t.Elem.IsPtr(), "this must be an appending array of pointers")
	case "llvm.global_ctors", "llvm.global_dtors":
		c.require(g.Linkage == ir.Appending && len(t.Elem.Fields) == 3, "this must be an appending array of { i32, ptr, ptr }")
	}
}

func (c *checker) alias(g *ir.Global) {
	c.require(g.Init != nil && g.Init.Type == g.Ref.Type, "an alias or an ifunc needs a pointer of its own type")
	c.require(g.Linkage != ir.ExternWeak && (g.Kind == ir.Alias || g.Linkage != ir.AvailableExternally),
		"an alias or an ifunc cannot have this linkage")
	c.require(g.Init.Op == ir.OpGlobal || g.Init.Op == ir.OpExpr, "an alias or an ifunc must name a global")
	target := g
	for range maxAliasChain {
		next := target.Init
		for next.Op == ir.OpExpr {
			next = next.Args[0]
		}
		if target = next.Global(); target == nil {
			return
		}
		c.require(target != g, "an alias cannot lead back to itself")
		c.require(!target.IsDeclaration() || g.Linkage == ir.AvailableExternally, "an alias or an ifunc must name a definition")
		if target.Kind != ir.Alias || target.Init == nil {
			return
		}
	}
	c.fail("a chain of aliases is over the limit of %d", maxAliasChain)
}

const maxAliasChain = 1000

func (c *checker) function(f *ir.Func) {
	c.require(f.ValueType.Kind == ir.FuncKind && len(f.Params) == len(f.ValueType.Fields), "the parameters do not match the signature")
	if isIntrinsic(f.Global) { // LLVM replaces its attributes, and looks at its signature only in a call
		c.require(f.IsDeclaration(), "an intrinsic cannot be defined")
		return
	}
	c.ordinarySignature(f.ValueType)
	c.attrList(f.Attrs, f.Result(), f.Params)
	for i, param := range f.Params {
		attrs := f.Attrs.Param(i)
		c.require(!attrs.Has(ir.ImmArg) && !attrs.Has(ir.ElementType), "immarg and elementtype are for intrinsics")
		c.require(!attrs.Has(ir.SRet) || i < 2 && f.Result().IsVoid(), "sret is for the first or second parameter of a void function")
		c.require(len(param.Users) == 0 || !f.Attrs.Func.Has("naked"), "a naked function cannot use its parameters")
	}
	if !f.IsDeclaration() {
		c.require(f.Linkage != ir.ExternWeak, "a definition cannot be extern_weak")
		c.body(f)
	}
}
