package verify

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

func (c *checker) call(v *ir.Value) {
	bundled := 0
	for _, bundle := range v.Bundles() {
		bundled += bundle.Count
	}
	signature := v.Elem
	c.require(len(v.Args) > bundled && v.Args[0].Type.IsPtr() && signature != nil && signature.Kind == ir.FuncKind,
		"%s needs a pointer to call and a signature", v.Op)
	c.result(v, signature.Elem)
	args, params := v.CallArgs(), signature.Fields
	if len(args) < len(params) || len(args) > len(params) && !signature.Variadic {
		c.fail("%d arguments do not fit the signature %s", len(args), signature)
	}
	for i, t := range params {
		c.require(args[i].Type == t, "an argument of %s is passed for a parameter of %s", args[i].Type, t)
	}
	c.attrList(v.Attrs(), signature.Elem, args)
	c.bundles(v)
	if v.Flags.Has(ir.MustTail) {
		c.mustTail(v)
	}
	switch g := v.Args[0].Global(); {
	case g != nil && g.Func != nil && isIntrinsic(g):
		c.intrinsicCall(v, g.Func)
	case v.Args[0].Op == ir.OpAsm:
		c.inlineAsm(v)
	default:
		c.require(v.Op != ir.OpCallBr, "callbr can only call inline assembly or an intrinsic")
		c.ordinarySignature(signature)
	}
}

func isIntrinsic(g *ir.Global) bool { return strings.HasPrefix(g.Name, "llvm.") }

func (c *checker) ordinarySignature(signature *ir.Type) {
	ordinary := func(t *ir.Type) {
		c.require(t != ir.Token && t != ir.MetadataType && t != ir.X86AMX && t != ir.Label, "only an intrinsic can take or return %s", t)
	}
	ordinary(signature.Elem)
	for _, t := range signature.Fields {
		ordinary(t)
	}
}

func (c *checker) bundles(v *ir.Value) {
	var seen uint
	for _, bundle := range v.Bundles() {
		single := []string{"deopt", "funclet", "gc-transition", "gc-live", "cfguardtarget", "preallocated", "ptrauth", "kcfi"}
		if i := slices.Index(single, bundle.Tag); i >= 0 {
			c.require(seen&(1<<i) == 0, "a call has two %q bundles", bundle.Tag)
			seen |= 1 << i
		}
	}
}

func (c *checker) mustTail(v *ir.Value) {
	own, called := c.f.ValueType, v.Elem
	c.require(v.CallConv() == c.f.CallConv || strings.HasPrefix(v.CallConv(), "cc ") || strings.HasPrefix(c.f.CallConv, "cc "),
		"a musttail call must have the calling convention of its caller")
	c.require(own.Elem == called.Elem && own.Variadic == called.Variadic, "a musttail call must return what its caller does")
	c.require(own == called || strings.HasSuffix(c.f.CallConv, "tailcc") || v.Callee() != nil && isIntrinsic(v.Callee().Global),
		"a musttail call must have the signature of its caller")
	for i := range v.CallArgs() {
		own, passed := c.f.Attrs.Param(i), v.Attrs().Param(i)
		c.require(!strings.HasSuffix(c.f.CallConv, "tailcc") || !own.Has(ir.InReg) && !passed.Has(ir.InReg),
			"inreg does not go with musttail in this calling convention")
	}
	result, next := v, v.Next
	if next.Op == ir.OpBitCast {
		result, next = next, next.Next
	}
	c.require(next.Op == ir.OpRet && (len(next.Args) == 0 || next.Args[0] == result || next.Args[0].IsUndefOrPoison()),
		"a musttail call must be followed by the return of its result")
}

func (c *checker) inlineAsm(v *ir.Value) {
	operands, labels := ir.AsmOperands(v.Args[0])
	c.require(len(operands) == len(v.CallArgs()), "the constraints of inline assembly do not match its operands")
	for i, indirect := range operands {
		c.require(indirect == v.Attrs().Param(i).Has(ir.ElementType), "just the indirect operands of inline assembly have an elementtype")
	}
	c.require(v.Op != ir.OpCallBr || labels == len(v.Blocks)-1, "the label constraints of a callbr do not match its blocks")
}
