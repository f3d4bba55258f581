package verify

import (
	"math/bits"
	"slices"

	"misfold/compiler/ir"
)

func isNode(md *ir.Metadata) bool {
	return md != nil && (md.Form == ir.MDTuple || md.Form == ir.MDSpecial)
}

func isSpecial(md *ir.Metadata, name string) bool {
	return md != nil && md.Form == ir.MDSpecial && md.Text == name
}

func (c *checker) attachment(v *ir.Value, a ir.Attachment) {
	c.require(isNode(a.Node), "only a node can be attached")
	ops, loadsPointer := a.Node.Ops, v.Op == ir.OpLoad && v.Type.IsPtr()
	switch a.Kind {
	case "range":
		c.require(v.Op == ir.OpLoad || v.Op.IsCall(), "!range is for loads and calls")
		c.ranges(ops, v.Type.Scalar())
	case "nonnull":
		c.require(loadsPointer && len(ops) == 0, "!nonnull is empty, and for the load of a pointer")
	case "align":
		c.require(loadsPointer && isOneI64(ops), "!align is one i64, and for the load of a pointer")
		c.require(bits.OnesCount64(ops[0].Value.Bits) == 1 && ops[0].Value.Bits <= 1<<32, "!align must be a power of two, up to 2^32")
	case "dereferenceable", "dereferenceable_or_null":
		c.require((loadsPointer || v.Op == ir.OpIntToPtr && v.Type.IsPtr()) && isOneI64(ops),
			"!%s is one i64, and for a load or inttoptr that gives a pointer", a.Kind)
	case "fpmath":
		c.require(holdsFloats(v.Type) && len(ops) == 1, "!fpmath is one number, and for a float result")
	case "invariant.group":
		c.require(v.Op == ir.OpLoad || v.Op == ir.OpStore, "!invariant.group is for loads and stores")
	case "tbaa":
		c.require(v.Op >= ir.OpLoad && v.Op != ir.OpFence && v.Op <= ir.OpCall, "!tbaa is for what touches memory")
		c.require(len(ops) > 0 && len(ops) <= 5, "a !tbaa tag has up to five operands")
	case "annotation", "memprof":
		c.require(len(ops) > 0, "!%s cannot be empty", a.Kind)
	case "prof":
		c.profile(ops)
	case "alias.scope", "noalias":
		c.require(!slices.ContainsFunc(ops, func(scope *ir.Metadata) bool { return !isNode(scope) }), "!%s must list scopes", a.Kind)
	}
}

func isOneI64(ops []*ir.Metadata) bool {
	return len(ops) == 1 && ops[0].Int() != nil && ops[0].Value.Type == ir.I64
}

func (c *checker) profile(ops []*ir.Metadata) {
	c.require(len(ops) > 0 && ops[0].IsString(), "!prof must start with its kind")
}

func (c *checker) ranges(bounds []*ir.Metadata, t *ir.Type) {
	c.require(len(bounds) > 0 && len(bounds)%2 == 0, "!range needs pairs of bounds")
	for i, bound := range bounds {
		c.require(bound.Int() != nil && bound.Value.Type == t, "the bounds of this !range must be numbers of %s", t)
		switch {
		case i%2 == 1:
			c.require(!ir.Same(bounds[i-1].Value, bound.Value), "a !range cannot be empty")
		case i > 0:
			c.require(bounds[i-2].Value.SignedBig().Cmp(bound.Value.SignedBig()) < 0 && !ir.Same(bounds[i-1].Value, bound.Value),
				"the intervals of !range must be in order, and apart")
		}
	}
}

func (c *checker) globalAttachment(g *ir.Global, a ir.Attachment, earlier []ir.Attachment) {
	c.require(isNode(a.Node), "only a node can be attached")
	switch {
	case a.Kind == "absolute_symbol":
		c.require(len(a.Node.Ops) > 0 && len(a.Node.Ops)%2 == 0, "!absolute_symbol needs pairs of bounds")
	case g.Kind == ir.Function && (a.Kind == "prof" || a.Kind == "kcfi_type"):
		c.require(!slices.ContainsFunc(earlier, func(e ir.Attachment) bool { return e.Kind == a.Kind }), "a function has two !%s", a.Kind)
		if a.Kind == "prof" {
			c.profile(a.Node.Ops)
		}
	}
}

func (c *checker) namedMetadata() {
	for _, named := range c.m.Metadata {
		for _, node := range named.Nodes {
			c.at = Error{}
			c.require(isNode(node), "named metadata can only hold nodes")
			c.at.Pos = node.Pos
			switch ops := node.Ops; named.Name {
			case "llvm.ident", "llvm.commandline":
				c.require(len(ops) == 1 && ops[0].IsString(), "an entry of !%s is one string", named.Name)
			case "llvm.module.flags":
				c.require(len(ops) == 3 && ops[0].Int() != nil && ops[1].IsString(), "a module flag is a behaviour, a name and a value")
				c.require(1 <= ops[0].Value.Bits && ops[0].Value.Bits <= 8, "the behaviour of a module flag is from 1 to 8")
			case "llvm.dbg.cu":
			default:
				c.debugNode(node)
			}
		}
	}
}
