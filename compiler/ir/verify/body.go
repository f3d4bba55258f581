package verify

import (
	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// The two ends of the links are compared as sums of scrambled IDs. That takes linear time and no
// sorting, never finds fault with lists that agree, and all but never misses lists that differ.
func scramble(id int) uint64 {
	x := uint64(id+1) * 0x9e3779b97f4a7c15
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9
}

type link struct {
	value *ir.Value
	users uint64
}

type edge struct {
	block         *ir.Block
	preds         uint64
	phi, incoming *ir.Value // the last phi seen with an entry for this block, and its value
}

func (c *checker) body(f *ir.Func) {
	c.f, c.dom, c.landingType = f, nil, nil
	c.links, c.edges = slab.Zeroed(c.links, f.NumValues()), slab.Zeroed(c.edges, f.NumBlocks())
	for i, param := range f.Params {
		c.require(param.Op == ir.OpParam && param.Bits == uint64(i) && param.Type == f.ValueType.Fields[i],
			"parameter %d does not match the signature", i)
		c.enrol(param)
	}
	for _, b := range f.Blocks {
		c.blockList(b)
	}
	c.flowGraph()
	if len(f.Blocks) > 1 {
		c.dom = ir.NewDomTree(f)
	}
	for _, b := range f.Blocks {
		for v := b.First; v != nil; v = v.Next {
			c.visit(v)
			c.instruction(v)
		}
	}
	c.users()
}

func (c *checker) visit(v *ir.Value) { c.at.Pos, c.at.Instr = v.Pos, v }

func (c *checker) visitBlock(b *ir.Block) { c.at.Pos, c.at.Instr = b.Pos, b.First }

func (c *checker) enrol(v *ir.Value) {
	c.require(0 <= v.ID && v.ID < len(c.links) && c.links[v.ID].value == nil, "a value has an ID that is not its own")
	c.links[v.ID].value = v
}

func (c *checker) holds(v *ir.Value) bool {
	return 0 <= v.ID && v.ID < len(c.links) && c.links[v.ID].value == v
}

func (c *checker) holdsBlock(b *ir.Block) bool {
	return b != nil && b.ID < len(c.edges) && c.edges[b.ID].block == b
}

func (c *checker) blockList(b *ir.Block) {
	c.visitBlock(b)
	c.require(b.Func == c.f && b.ID < len(c.edges) && c.edges[b.ID].block == nil,
		"a block is erased, listed twice, or of another function")
	c.edges[b.ID].block = b
	var prev *ir.Value
	for v := b.First; v != nil; prev, v = v, v.Next {
		c.visit(v)
		c.require(v.IsInstr() && v.Block == b && v.Prev == prev, "the list of a block's instructions is broken")
		c.enrol(v)
		if prev != nil {
			c.require(!prev.Op.IsTerminator(), "%s follows the terminator of its block", v.Op)
			c.require(prev.Op == ir.OpPhi || v.Op != ir.OpPhi && !v.Op.IsPad(), "%s must be at the top of its block", v.Op)
		}
	}
	c.require(prev == b.Last && b.Terminator() != nil, "a block does not end in a terminator")
}

func (c *checker) flowGraph() {
	for _, b := range c.f.Blocks {
		c.visit(b.Last)
		for _, succ := range b.Last.Blocks {
			c.require(c.holdsBlock(succ), "a successor is erased, or of another function")
			c.require(succ != c.f.Entry(), "the entry block cannot be branched to")
			c.edges[succ.ID].preds += scramble(b.ID)
		}
	}
	for _, b := range c.f.Blocks {
		c.visitBlock(b)
		c.require(c.arePreds(b, b.Preds), "a block's list of predecessors does not match the branches")
	}
}

func (c *checker) arePreds(b *ir.Block, blocks []*ir.Block) bool {
	var sum uint64
	for _, pred := range blocks {
		if !c.holdsBlock(pred) {
			return false
		}
		sum += scramble(pred.ID)
	}
	return sum == c.edges[b.ID].preds
}

func (c *checker) users() {
	for _, l := range c.links {
		if l.value == nil {
			continue
		}
		c.visit(l.value)
		for _, user := range l.value.Users {
			c.require(c.holds(user), "a user of this %s is erased, in no block, or of another function", l.value.Op)
			l.users -= scramble(user.ID)
		}
		c.require(l.users == 0, "the list of users of this %s does not match the operands", l.value.Op)
	}
}

func (c *checker) operands(v *ir.Value) {
	for i, arg := range v.Args {
		switch {
		case arg == nil || arg.Op == ir.OpInvalid:
			c.fail("operand %d of %s is erased or missing", i, v.Op)
		case arg.Op == ir.OpAsm:
			c.require(i == 0 && v.Op.IsCall(), "inline assembly can only be called")
		case arg.IsConst():
			c.constant(arg)
		case !c.holds(arg):
			c.fail("operand %d of %s is in no block, or of another function", i, v.Op)
		case arg.Type.IsVoid():
			c.fail("operand %d of %s has no value", i, v.Op)
		default:
			c.links[arg.ID].users += scramble(v.ID)
			if v.Op != ir.OpPhi && !c.available(arg, v) {
				c.undominated(arg)
			}
		}
	}
}

func (c *checker) undominated(def *ir.Value) {
	if def.Name == "" {
		c.fail("the %s that this instruction uses does not dominate it", def.Op)
	}
	c.fail("%%%s does not dominate this use", def.Name)
}

func (c *checker) available(def, at *ir.Value) bool {
	if c.dom == nil {
		return !def.IsInstr() || def.Precedes(at)
	}
	return !c.dom.Reachable(at.Block) || c.dom.Available(def, at)
}

func (c *checker) phi(v *ir.Value) {
	c.require(v.Type != ir.Token, "a phi cannot have the type token")
	c.require(len(v.Args) == len(v.Blocks) && c.arePreds(v.Block, v.Blocks),
		"a phi needs one entry for each edge into its block, and no others")
	for i, arg := range v.Args {
		from := v.Blocks[i]
		c.require(arg.Type == v.Type, "a phi of %s has an entry of %s", v.Type, arg.Type)
		e := &c.edges[from.ID]
		c.require(e.phi != v || ir.Same(e.incoming, arg), "a phi has different values for one block")
		e.phi, e.incoming = v, arg
		if arg == from.Last {
			c.require(arg.Op != ir.OpInvoke || arg.Blocks[0] == v.Block || !c.dom.Reachable(from),
				"the result of an invoke does not exist when it unwinds")
		} else if !c.available(arg, from.Last) {
			c.undominated(arg)
		}
	}
}
