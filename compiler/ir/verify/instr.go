package verify

import (
	"cmp"
	"math/bits"
	"slices"

	"misfold/compiler/ir"
)

func (c *checker) instruction(v *ir.Value) {
	c.require(v.Type != nil, "%s has no type", v.Op)
	c.operands(v)
	switch op := v.Op; {
	case op == ir.OpPhi:
		c.phi(v)
	case op.IsPure():
		c.operation(v)
	case op.IsCall():
		c.call(v)
	case op.IsPad():
		c.pad(v)
	case op.IsTerminator():
		c.terminator(v)
	case op == ir.OpAlloca:
		c.arity(v, 1)
		c.requireSized(v.Elem)
		c.require(v.Type.IsPtr() && v.Args[0].Type.IsInt(), "an alloca takes an integer count and gives a pointer")
	case op == ir.OpVAArg:
		c.arity(v, 1)
	case op == ir.OpFence:
		c.require(v.Atomic() != nil && !isAny(v.Atomic().Ordering, "unordered", "monotonic"), "a fence must acquire or release")
	default:
		c.access(v)
	}
	if v.Op.IsTerminator() {
		c.successors(v)
	}
	if v.Flags != 0 {
		c.flags(v)
	}
	for _, a := range v.Attached() {
		c.attachment(v, a)
	}
	for _, record := range v.Records() {
		c.debugRecord(v, record)
	}
}

func isAny[T comparable](x T, choices ...T) bool { return slices.Contains(choices, x) }

func (c *checker) flags(v *ir.Value) {
	if extra := v.Flags &^ v.Op.AllowedFlags(); extra != 0 {
		c.fail("%s cannot be %s", v.Op, extra)
	}
	c.require(!v.Flags.Has(ir.FastMath) || v.Op == ir.OpFCmp || holdsFloats(v.Type), "fast-math flags do not apply to %s", v.Type)
}

func (c *checker) access(v *ir.Value) {
	switch v.Op {
	case ir.OpLoad:
		c.arity(v, 1)
	case ir.OpStore:
		c.arity(v, 2)
		c.result(v, ir.Void)
	case ir.OpAtomicRMW:
		c.arity(v, 2)
		c.result(v, v.Args[1].Type)
	case ir.OpCmpXchg:
		c.arity(v, 3)
		c.require(v.Args[1].Type == v.Args[2].Type, "the two values of a cmpxchg differ in type")
		c.result(v, ir.Struct(v.Args[1].Type, ir.I1))
	}
	c.require(v.Address().Type.IsPtr(), "%s needs a pointer, not %s", v.Op, v.Address().Type)
	c.requireSized(v.AccessType())
	c.require(v.Align() <= 1<<32, "an alignment cannot be over 2^32")
	if v.Atomic() != nil {
		c.atomic(v, v.Atomic())
	} else {
		c.require(v.Op == ir.OpLoad || v.Op == ir.OpStore, "%s needs an ordering", v.Op)
	}
}

func (c *checker) atomic(v *ir.Value, a *ir.Atomic) {
	t := v.AccessType()
	ordered, typed := a.Ordering != "unordered", ints(t) || floats(t) || ptrs(t)
	switch {
	case v.Op == ir.OpLoad:
		ordered = !isAny(a.Ordering, "release", "acq_rel")
	case v.Op == ir.OpStore:
		ordered = !isAny(a.Ordering, "acquire", "acq_rel")
	case v.Op == ir.OpCmpXchg:
		ordered, typed = ordered && isAny(a.OnFailure, "monotonic", "acquire", "seq_cst"), t.IsInt() || t.IsPtr()
	case a.Operation == "xchg":
		typed = typed && !t.IsVector()
	case isAny(a.Operation, "fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum"):
		typed = floats(t)
	default:
		typed = t.IsInt()
		c.require(isAny(a.Operation, "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin",
			"uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"), "this is no operation of atomicrmw")
	}
	c.require(ordered, "%s cannot have this ordering", v.Op)
	c.require(typed && !t.Scalable, "this atomic %s cannot work on %s", v.Op, t)
	size := c.m.Layout.BitSize(t)
	c.require(size >= 8 && bits.OnesCount(uint(size)) == 1, "an atomic access needs a power of two of bytes, which %s is not", t)
}

func (c *checker) terminator(v *ir.Value) {
	c.result(v, ir.Void)
	switch v.Op {
	case ir.OpRet:
		t := ir.Void
		if len(v.Args) > 0 {
			c.arity(v, 1)
			t = v.Args[0].Type
		}
		c.require(t == c.f.Result(), "ret gives %s, but the function returns %s", t, c.f.Result())
	case ir.OpBr:
		c.require(len(v.Args) <= 1 && len(v.Blocks) == len(v.Args)+1, "br takes one block, or a condition and two")
		c.require(len(v.Args) == 0 || v.Args[0].Type == ir.I1, "the condition of br must be an i1")
	case ir.OpSwitch:
		c.cases(v)
	case ir.OpIndirectBr:
		c.require(len(v.Args) == 1 && v.Args[0].Type.IsPtr(), "indirectbr needs a pointer")
	case ir.OpResume:
		c.arity(v, 1)
		c.exceptionType(v, v.Args[0].Type)
	case ir.OpCatchRet:
		c.require(len(v.Args) == 1 && v.Args[0].Op == ir.OpCatchPad, "catchret must leave a catchpad")
	case ir.OpCleanupRet:
		c.require(len(v.Args) == 1 && v.Args[0].Op == ir.OpCleanupPad, "cleanupret must leave a cleanuppad")
	}
}

func (c *checker) cases(v *ir.Value) {
	c.require(len(v.Args) > 0 && len(v.Args) == len(v.Blocks) && v.Args[0].Type.IsInt(),
		"a switch needs an integer, a default, and a block for each case")
	cases := append(make([]*ir.Value, 0, 16), v.Args[1:]...)
	for _, k := range cases {
		c.require(k.Op == ir.OpInt && k.Type == v.Args[0].Type, "a case must be a number of the type %s", v.Args[0].Type)
	}
	slices.SortFunc(cases, compareUnsigned)
	for i := 1; i < len(cases); i++ {
		if ir.Same(cases[i-1], cases[i]) {
			c.fail("a switch has the case %v twice", cases[i].SignedBig())
		}
	}
}

// successors checks that exceptions, and nothing else, lead to pads.
func (c *checker) successors(v *ir.Value) {
	c.require(v.Op != ir.OpInvoke || len(v.Blocks) == 2, "an invoke needs two blocks")
	for i, succ := range v.Blocks {
		switch first := succ.FirstNonPhi().Op; {
		case v.Op == ir.OpInvoke && i == 1:
			c.require(first.IsPad() && first != ir.OpCatchPad, "an invoke must unwind to a landingpad, a cleanuppad or a catchswitch")
		case v.Op == ir.OpCleanupRet, v.Op == ir.OpCatchSwitch:
			c.require(first.IsPad() && first != ir.OpLandingPad, "%s must lead to a pad other than a landingpad", v.Op)
		default:
			c.require(!first.IsPad(), "only an exception can lead to a %s", first)
		}
	}
}

func (c *checker) pad(v *ir.Value) {
	c.require(c.f.Personality != nil, "%s needs a function with a personality", v.Op)
	c.require(v.Block != c.f.Entry(), "%s cannot be in the entry block", v.Op)
	if v.Op == ir.OpLandingPad {
		c.require(len(v.Args) > 0 || v.Flags.Has(ir.Cleanup), "a landingpad needs a clause or cleanup")
		c.exceptionType(v, v.Type)
		return
	}
	c.require(len(v.Args) > 0, "%s needs a parent", v.Op)
	if parent := v.Args[0].Op; v.Op == ir.OpCatchPad {
		c.require(parent == ir.OpCatchSwitch, "a catchpad must be within a catchswitch")
	} else {
		c.require(isAny(parent, ir.OpZero, ir.OpCatchPad, ir.OpCleanupPad), "%s must be within none or a pad", v.Op)
	}
}

func (c *checker) exceptionType(v *ir.Value, t *ir.Type) {
	c.require(c.f.Personality != nil, "%s needs a function with a personality", v.Op)
	c.require(c.landingType == nil || c.landingType == t, "exceptions have the type %s here, and %s elsewhere", t, c.landingType)
	c.landingType = t
}

func compareUnsigned(a, b *ir.Value) int {
	if a.FitsUint64() && b.FitsUint64() {
		return cmp.Compare(a.Bits, b.Bits)
	}
	return a.BigInt().Cmp(b.BigInt())
}
