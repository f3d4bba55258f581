package interp

import (
	"slices"

	"misfold/compiler/ir"
)

// function is a decoded function. A frame's registers are words: first the parameters and
// instructions, then the constants.
type function struct {
	*ir.Func
	traits
	library library // if it has no body

	code     []instr
	operands []int32 // the register of each operand of each instruction
	slots    []int32 // the register of each value, by ID
	starts   []int32 // the first instruction of each block, by ID
	edges    []edge
	indices  []gepIndex
	image    []Word      // the first registers; later ones copy their constants
	late     []lateConst // constants that depend on the run
	unfit    bool        // some value is too large

	pool   []registers
	active int // frames
}

type lateConst struct {
	slot int32
	c    *ir.Value
}

// registers keep their constants from one call to the next.
type registers struct {
	words []Word
	run   int // the one for which the late constants were evaluated
}

// instr is a decoded instruction.
type instr struct {
	operation
	shortcut [numTiers]shortcut
	size     uint8 // of a load or a store
	out      int32
	x, y, z  int32  // the registers of the first operands
	args     int32  // where the rest are, in function.operands
	first    int32  // edge of a terminator, or index of a getelementptr
	count    int32  // indices of a getelementptr
	imm      uint64 // alignment of a load or a store, less one; constant offset of a getelementptr; mask of arithmetic
	v        *ir.Value
}

// gepIndex is a variable index of a getelementptr.
type gepIndex struct {
	slot  int32
	limit uint64 // below this an index is positive, and scaling it cannot overflow
	scale uint64
}

// edge leads from one block to another. It is completed when it is first taken.
type edge struct {
	ready    bool
	overlap  bool  // some move reads what another writes
	start    int32 // the block's first instruction
	next     int32 // its first that has work to do, without a hook
	cost     int64
	moves    []move
	from, to *ir.Block
}

type move struct{ to, from int32 }

func (p *Program) function(f *ir.Func) *function {
	if fn := p.globals[f.ID].function; fn != nil {
		return fn
	}
	fn := p.functionSlab.New(&functionPool)
	fn.Func, fn.traits, fn.library = f, traitsOf(f.Attrs.Func), libraryOf(f)
	if p.globals[f.ID].function = fn; !f.IsDeclaration() {
		fn.decode(&memory{layout: p.module.Layout}, &p.storage)
	}
	return fn
}

// Registers of one function are bounded, in words.
const largestFrame = 1 << 22

func (fn *function) decode(m *memory, room *storage) {
	table := room.slotSlab.Take(&slotPool, fn.NumValues()+fn.NumBlocks())
	fn.slots, fn.starts = table[:fn.NumValues()], table[fn.NumValues():]
	var words, instrs, operands, edges int
	place := func(t *ir.Type) int32 {
		n := wordCount(t)
		words += n
		fn.unfit = fn.unfit || n > maxWords || words > largestFrame
		return int32(words - n)
	}
	for _, p := range fn.Params {
		fn.slots[p.ID] = place(p.Type)
	}
	for v := range fn.All() {
		fn.slots[v.ID] = place(v.Type)
		instrs, operands = instrs+1, operands+len(v.Args)
		if v.Op.IsTerminator() {
			edges += len(v.Blocks)
		}
	}
	firstConst := words
	fn.operands = room.slotSlab.Take(&slotPool, operands)[:0]
	for v := range fn.All() {
		for _, arg := range v.Args {
			if arg.IsConst() {
				fn.operands = append(fn.operands, place(arg.Type))
			} else {
				fn.operands = append(fn.operands, fn.slots[arg.ID])
			}
		}
	}
	if fn.unfit {
		return
	}
	fn.code, fn.edges = room.instrSlab.Take(&instrPool, instrs), room.edgeSlab.Take(&edgePool, edges)[:0]
	fn.image = room.wordSlab.Take(&wordPool, words+1)
	pc, args := 0, 0
	for _, b := range fn.Blocks {
		fn.starts[b.ID] = int32(pc)
		for v := b.First; v != nil; v = v.Next {
			for i, arg := range v.Args {
				if slot := fn.operands[args+i]; int(slot) >= firstConst && arg.IsConst() {
					fn.decodeConst(arg, slot)
				}
			}
			in := &fn.code[pc]
			in.operation, in.out, in.args, in.v = m.operationOf(v), fn.slots[v.ID], int32(args), v
			fn.decodeInstr(m, in)
			pc, args = pc+1, args+len(v.Args)
		}
	}
	fn.pool = []registers{{words: fn.image}}
}

func (fn *function) decodeConst(c *ir.Value, slot int32) {
	out := Value{c.Type, fn.image[slot:][:wordCount(c.Type)]}
	if g := c.Global(); g != nil && g.Kind <= ir.Function {
		out.Words[0].Object = globalID(g)
	} else if g, offset := c.ConstOffsetFrom(); g != nil && offset < smallOffset && g.Module.Layout.IndexBits(0) >= 32 {
		out.Words[0] = Word{Bits: offset, Object: globalID(g)}
	} else if !setLiteral(out, c) || out.Has(Undef) {
		fn.late = append(fn.late, lateConst{slot, c})
	}
}

func (fn *function) decodeInstr(m *memory, in *instr) {
	v := in.v
	slots := fn.operands[in.args:][:len(v.Args)]
	if in.op == ir.OpCall {
		slots = slots[1:]
	}
	if len(slots) > 0 {
		in.x, in.y, in.z = slots[0], slots[min(1, len(slots)-1)], slots[min(2, len(slots)-1)]
	}
	if v.Op.IsTerminator() {
		in.first = int32(len(fn.edges))
		for _, to := range v.Blocks {
			fn.edges = append(fn.edges, edge{from: v.Block, to: to})
		}
	}
	s := fn.shortcutFor(m, in)
	for _, a := range v.Attached() {
		switch metadataRole(a.Kind) {
		case harmlessMetadata:
		case checkedMetadata:
			return
		default:
			in.shortcut[targetTier] = s
			return
		}
	}
	in.shortcut[sourceTier], in.shortcut[targetTier] = s, s
}

func isNarrowInt(t *ir.Type) bool { return t.Kind == ir.IntKind && t.Bits <= 64 }

func (fn *function) shortcutFor(m *memory, in *instr) shortcut {
	v := in.v
	switch {
	case v.Op == ir.OpBr && len(v.Args) == 0:
		return jump
	case v.Op == ir.OpBr:
		return branch
	case v.Op == ir.OpGEP:
		return fn.decodeGEP(m, in)
	case v.Op == ir.OpLoad || v.Op == ir.OpStore:
		t := v.AccessType()
		if width := m.width(t); (t.IsInt() || t.IsFloat() || t.IsPtr()) && width%8 == 0 && width <= 64 && !v.Flags.Has(ir.Volatile) {
			in.size, in.imm = uint8(width/8), accessAlign(m.layout, v)-1
			return either(v.Op == ir.OpStore, store, load)
		}
	case wordCount(v.Type) != 1 || v.Type.IsAggregate() || v.Type.IsVector():
	case v.Op == ir.OpSelect && v.Flags == 0 && fn.fastMath == 0:
		return choose
	case v.Op == ir.OpFreeze || v.Op == ir.OpBitCast && !v.Args[0].Type.IsVector():
		return copyPlain
	case !isNarrowInt(v.Type) || len(v.Args) == 0:
	case v.Op == ir.OpCall:
		attrs := v.Attrs()
		if in.id.IsLanewise() && isNarrowInt(in.from) && len(v.Bundles())+len(attrs.Ret)+len(attrs.Params) == 0 && isBare(v.Callee()) {
			return narrow
		}
	case v.Op == ir.OpICmp && in.width <= 64, isNarrowInt(v.Args[0].Type) && (v.Op.IsIntBinary() || v.Op.IsCast()):
		if in.imm = mask(in.width); v.Flags == 0 && spelledOut[v.Op] != none {
			return spelledOut[v.Op]
		}
		return narrow
	}
	return none
}

var spelledOut = [ir.NumOps]shortcut{ir.OpAdd: add, ir.OpSub: subtract, ir.OpMul: multiply, ir.OpAnd: and, ir.OpXor: xor}

// isBare reports whether a declaration says nothing about the values of its arguments and result.
func isBare(f *ir.Func) bool {
	return len(f.Attrs.Ret) == 0 && !slices.ContainsFunc(f.Attrs.Params, func(attrs ir.Attrs) bool {
		return len(attrs) > 1 || len(attrs) == 1 && attrs[0].Name != ir.ImmArg
	})
}

func accessAlign(layout *ir.Layout, v *ir.Value) uint64 {
	if v.Align() == 0 {
		return layout.Align(v.AccessType())
	}
	return v.Align()
}

// Offsets and scales below this add up without overflow.
const smallOffset = 1 << 28

// decodeGEP prepares the common case: no index is negative, so if the result is in bounds then every flag holds.
func (fn *function) decodeGEP(m *memory, in *instr) shortcut {
	v := in.v
	if !v.Type.IsPtr() || in.width < 32 || in.width > 64 || m.layout.IndexBits(v.Type.AddrSpace) != in.width || len(v.Args) > 16 {
		return none
	}
	in.first = int32(len(fn.indices))
	for i, step := range gepSteps(m.layout, v) {
		index := v.Args[i]
		limit := min(smallOffset, uint64(1)<<min(index.Type.Bits-1, 63))
		switch {
		case !isNarrowInt(index.Type) || step.scale >= smallOffset || step.offset >= smallOffset:
			return none
		case step.field:
			in.imm += step.offset
		case index.Op == ir.OpInt && index.Bits < limit:
			in.imm += index.Bits * step.scale
		default:
			fn.indices = append(fn.indices, gepIndex{fn.operands[int(in.args)+i], limit, step.scale})
			in.count++
		}
	}
	return offset
}

// complete works out the moves of the phis on an edge.
func (fn *function) complete(e *edge) {
	e.start = fn.starts[e.to.ID]
	e.ready, e.next = true, e.start
	pc, at := e.start, -1
	if fn.code[pc].op == ir.OpPhi {
		e.moves = make([]move, 0, 4)
	}
	for ; fn.code[pc].op == ir.OpPhi; pc++ {
		phi := &fn.code[pc]
		if blocks := phi.v.Blocks; at < 0 || blocks[at] != e.from {
			at = slices.Index(blocks, e.from)
		}
		from := fn.operands[int(phi.args)+at]
		for i := range int32(wordCount(phi.v.Type)) {
			e.moves = append(e.moves, move{phi.out + i, from + i})
		}
		e.overlap = e.overlap || fn.code[e.start].out <= from && from < phi.out
		if e.next == pc && phi.flags == 0 {
			e.next++
		}
	}
	for !fn.code[pc].v.Op.IsTerminator() {
		pc++
	}
	e.cost = int64(pc-e.start+1) + int64(len(e.moves)/8)
}
