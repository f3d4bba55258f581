package edit

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
	"misfold/compiler/opt/fold"
)

// Cloner copies code, within a function or into another, and folds what becomes constant.
// Its zero value is ready, and it can be reused.
type Cloner struct {
	SSA Updater // for the uses of what was copied

	values []*ir.Value // by the original's ID
	blocks []*ir.Block
	bound  []int // the IDs in values that are set
	region []*ir.Block
}

// Start forgets all earlier copies, and prepares to copy out of f.
func (c *Cloner) Start(f *ir.Func) {
	for _, id := range c.bound {
		c.values[id] = nil
	}
	for _, b := range c.region {
		c.blocks[b.ID] = nil
	}
	c.bound, c.region = c.bound[:0], c.region[:0]
	c.values, c.blocks = slab.Grown(c.values, f.NumValues()), slab.Grown(c.blocks, f.NumBlocks())
}

// Bind makes copies use another value in place of v, which is then not copied itself.
func (c *Cloner) Bind(v, replacement *ir.Value) {
	c.values[v.ID], c.bound = replacement, append(c.bound, v.ID)
}

func (c *Cloner) isBound(v *ir.Value) bool {
	return !v.IsConst() && v.ID < len(c.values) && c.values[v.ID] != nil
}

// Value is what stands for v in the copy.
func (c *Cloner) Value(v *ir.Value) *ir.Value {
	if c.isBound(v) {
		return c.values[v.ID]
	}
	return v
}

// Block is the copy of b, or b itself if it lies outside the region.
func (c *Cloner) Block(b *ir.Block) *ir.Block {
	if b.ID < len(c.blocks) && c.blocks[b.ID] != nil {
		return c.blocks[b.ID]
	}
	return b
}

// Region copies blocks, which come in reverse postorder, into f. Edges between them lead to the copies.
// Edges that leave the region keep their destination, whose phis are the caller's to extend.
// A copied phi keeps only the entries from inside the region, so the phis of its entry block should be bound.
func (c *Cloner) Region(f *ir.Func, region []*ir.Block) {
	c.region = append(c.region, region...)
	for _, b := range region {
		c.blocks[b.ID] = f.NewBlock("")
	}
	var phis []*ir.Value
	for _, b := range region {
		for v := range b.All() {
			switch {
			case c.isBound(v):
			case v.Op == ir.OpPhi:
				phis = append(phis, v)
				c.Bind(v, c.Block(b).NewPhi(v.Type).With(v.Flags))
			default:
				c.copy(v, c.Block(b))
			}
		}
	}
	for _, phi := range phis {
		for i, from := range phi.Blocks {
			if c.Block(from) != from {
				c.Value(phi).AddIncoming(c.Value(phi.Args[i]), c.Block(from))
			}
		}
	}
}

func (c *Cloner) copy(v *ir.Value, into *ir.Block) {
	twin := into.Func.Copy(v)
	for i, arg := range v.Args {
		if c.isBound(arg) {
			twin.SetArg(i, c.Value(arg))
		}
	}
	for i, b := range v.Blocks {
		twin.Blocks[i] = c.Block(b)
	}
	DropMeta(twin, "alias.scope", "noalias") // a scope would have to be copied too
	into.Append(twin)
	if constant := fold.Constant(into.Func, twin, twin.Args); constant != nil && !twin.HasSideEffects() {
		twin.Erase()
		twin = constant
	}
	c.Bind(v, twin)
}

// ExtendPhis gives the phis of succ an entry for an edge from the copy of b, modelled on that from b.
func (c *Cloner) ExtendPhis(succ, b *ir.Block) {
	for phi := range succ.Phis() {
		phi.AddIncoming(c.Value(phi.Incoming(b)), c.Block(b))
	}
}

// Duplicate gives pred a copy of b of its own, and repairs SSA form. With a destination, which is one of
// the successors, the copy jumps there. The block must be Copyable, and must not dominate pred.
func (c *Cloner) Duplicate(b, pred, destination *ir.Block) {
	c.Start(b.Func)
	for phi := range b.Phis() {
		c.Bind(phi, phi.Incoming(pred))
	}
	if destination != nil {
		c.Bind(b.Last, b.Last)
	}
	c.Region(b.Func, []*ir.Block{b})
	twin := c.Block(b)
	if destination != nil {
		ir.AtEnd(twin).Br(destination).SetMeta("dbg", b.Last.Meta("dbg"))
	}
	for _, succ := range twin.Succs() {
		c.ExtendPhis(succ, b)
	}
	for range Redirect(pred, b, twin) {
		b.RemovePhiEdge(pred)
	}
	c.repairUses(b, twin)
	for v := range twin.Backward() {
		if v.IsDead() {
			v.Erase()
		}
	}
}

func (c *Cloner) repairUses(b, twin *ir.Block) {
	for v := range b.All() {
		if uses := UsesOutside(v, func(in *ir.Block) bool { return in == b || in == twin }); uses != nil {
			c.SSA.Start(b.Func, v.Type)
			c.SSA.Define(b, v)
			c.SSA.Define(twin, c.Value(v))
			c.SSA.Rewrite(uses)
		}
	}
}

// Copyable reports whether a function may hold v twice, and merge the two results by a phi.
func Copyable(v *ir.Value) bool {
	switch {
	case v.Type.Kind == ir.TokenKind, v.Op == ir.OpCallBr, v.Op == ir.OpAlloca, v.Op.IsPad():
		return false
	case v.Op.IsCall():
		return v.FuncAttr(ir.NoDuplicate) == nil && v.FuncAttr(ir.Convergent) == nil && !v.Flags.Has(ir.MustTail)
	}
	return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Type.Kind == ir.TokenKind })
}

// Cost estimates the machine instructions that v turns into.
func Cost(v *ir.Value) int {
	switch v.Op {
	case ir.OpPhi, ir.OpBitCast, ir.OpTrunc, ir.OpFreeze, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpAlloca,
		ir.OpExtractValue, ir.OpUnreachable, ir.OpRet:
		return 0
	case ir.OpBr, ir.OpSwitch:
		return len(v.Args)
	case ir.OpGEP:
		if !slices.ContainsFunc(v.Args[1:], func(index *ir.Value) bool { return !index.IsConst() }) {
			return 0
		}
	case ir.OpCall, ir.OpInvoke:
		switch v.Intrinsic() {
		case ir.NotIntrinsic:
			return 3 + len(v.Args)
		case ir.LifetimeStart, ir.LifetimeEnd, ir.Assume, ir.NoAliasScopeDecl, ir.Expect:
			return 0
		}
	}
	return 1
}
