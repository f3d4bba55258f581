package regalloc

import (
	"slices"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir/slab"
)

// rewriter walks the code and the sorted moves together.
type rewriter struct {
	*Allocator
	pending, pendingEdges []move

	// Blocks that were made for the moves on an edge, by the index of the block that they precede.
	// Those that are out of the way come last.
	preceding [][]*mir.Block
}

// rewrite replaces virtual registers and adds the moves. New blocks go at the end of the function,
// and the result is the order in which all belong.
func (a *Allocator) rewrite() []*mir.Block {
	a.code = slab.WithRoom(a.code, len(a.blockAt)*5/4+len(a.moves)+2*len(a.edgeMoves))
	blocks := a.f.Blocks
	w := rewriter{Allocator: a, pending: a.moves, pendingEdges: a.edgeMoves}
	for _, b := range blocks {
		w.rewriteBlock(b)
	}
	w.splitEdges(len(blocks))
	if w.preceding == nil {
		return blocks
	}
	order := make([]*mir.Block, 0, len(a.f.Blocks))
	for i, b := range blocks {
		order = append(append(order, w.preceding[i]...), b)
	}
	return append(order, w.preceding[len(blocks)]...)
}

func (a *Allocator) emit(in *mir.Inst, s step) {
	a.code = append(a.code, *in)
	s.inst = &a.code[len(a.code)-1]
	a.record(s)
}

// record tells the checker what an instruction is meant to do.
func (a *Allocator) record(s step) {
	if a.Check {
		a.checker.steps = append(a.checker.steps, s)
	}
}

// beginBlock returns where the block's instructions will start.
func (a *Allocator) beginBlock() int {
	a.checker.starts = append(a.checker.starts, len(a.checker.steps))
	return len(a.code)
}

// leading is the moves at the front of a list that happen together.
func leading(moves []move, at, succ int32) []move {
	n := 0
	for n < len(moves) && moves[n].at == at && moves[n].succ == succ {
		n++
	}
	return moves[:n]
}

func (w *rewriter) rewriteBlock(b *mir.Block) {
	first, pos := w.beginBlock(), w.starts[b.Index]
	for i := range b.Insts {
		if moves := leading(w.pending, pos, 0); len(moves) > 0 {
			w.pending = w.pending[len(moves):]
			w.shuffle(moves, pos-1, pos)
		}
		if i == len(b.Insts)-1 {
			w.leaveBlock(b, pos)
		}
		w.rewriteInst(&b.Insts[i], pos)
		pos += 2
	}
	b.Insts = w.code[first:len(w.code):len(w.code)]
}

func (w *rewriter) rewriteInst(original *mir.Inst, pos int32) {
	dst := w.locate(original.Dst, pos+1)
	if w.isMove(original) {
		w.shuffler.before, w.shuffler.after, w.shuffler.holding = pos, pos+1, mir.None
		w.emitMove(move{from: w.locate(original.Src[0], pos), to: dst, value: max(original.Dst, original.Src[0])})
		w.record(step{original: original})
		return
	}
	in := *original
	in.Dst, in.Tmp = dst, w.locate(in.Tmp, pos)
	for _, r := range in.Uses() {
		if r.IsVirtual() {
			*r = w.locate(*r, pos)
		}
	}
	if w.f.Machine.Info(in.Op).Traits.Has(mir.Tied) {
		w.emitMove(move{from: in.Src[0], to: dst, value: original.Dst})
		in.Src[0] = dst
	}
	if in.Src[1].IsVirtual() {
		in.Src[1], in.Addr = mir.None, w.home(in.Src[1])
	}
	w.emit(&in, step{original: original})
}

// leaveBlock emits, before the last instruction, the moves of those edges that need no block of their own.
// It marks them as done by making them go nowhere.
func (w *rewriter) leaveBlock(b *mir.Block, pos int32) {
	for succ := range b.Succs {
		moves := leading(w.pendingEdges, int32(b.Index), int32(succ))
		w.pendingEdges = w.pendingEdges[len(moves):]
		if len(moves) == 0 || b.Last().Op != mir.Jump && !w.hoists(moves, b, pos) {
			continue
		}
		w.shuffle(moves, pos+1, w.starts[b.Succs[succ].To.Index])
		moves[0].to = mir.None
	}
}

// hoists decides whether a few moves run before a branch, in registers that the other edges do not need.
func (w *rewriter) hoists(moves []move, b *mir.Block, pos int32) bool {
	e := &b.Succs[moves[0].succ]
	branch := []segment{instruction(pos)}
	blocked := func(m move) bool { return m.to.IsVirtual() || !w.occupancy.isFree(m.to, branch) }
	if len(e.To.Preds) == 1 || e.Freq*4 < b.Freq*float32(len(moves))/2 || slices.ContainsFunc(moves, blocked) ||
		!w.Door.Allows(hoistRewrite) {
		return false
	}
	for _, m := range moves {
		w.occupancy.fix(m.to, branch...)
	}
	return true
}

// splitEdges gives a block to each edge whose moves are not done.
func (w *rewriter) splitEdges(numBlocks int) {
	for rest := w.edgeMoves; len(rest) > 0; {
		moves := leading(rest, rest[0].at, rest[0].succ)
		if rest = rest[len(moves):]; moves[0].to == mir.None {
			continue
		}
		from := w.f.Blocks[moves[0].at]
		e := &from.Succs[moves[0].succ]
		b, first := w.f.NewBlock(), w.beginBlock()
		w.shuffle(moves, w.extent(from).end-1, w.starts[e.To.Index])
		w.code = append(w.code, mir.Inst{Op: mir.Jump})
		b.Insts, b.Freq = w.code[first:len(w.code):len(w.code)], e.Freq
		w.position(b, from, e.To, numBlocks)
		b.Succs = append(b.Succs, *e)
		e.To, e.Args = b, nil
	}
}

// position puts the block of an edge where it adds fewest jumps.
func (w *rewriter) position(b, from, to *mir.Block, numBlocks int) {
	if w.preceding == nil {
		w.preceding = make([][]*mir.Block, numBlocks+1)
	}
	fallsInto := func(p mir.Pred) bool { return p.From.Index == to.Index-1 }
	switch next := from.Index + 1; {
	case to.Index <= from.Index && b.Freq*2 >= from.Freq:
		w.preceding[next] = slices.Insert(w.preceding[next], 0, b)
	case to.Index == next || !slices.ContainsFunc(to.Preds, fallsInto):
		w.preceding[to.Index] = append(w.preceding[to.Index], b)
	default:
		w.preceding[numBlocks] = append(w.preceding[numBlocks], b)
	}
}
