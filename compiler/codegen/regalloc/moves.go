package regalloc

import (
	"slices"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir/slab"
)

// move carries a value between two places, as locate names them.
type move struct {
	// at is the position that the move precedes; on an edge, the index of the block that the edge leaves.
	at       int32
	succ     int32 // of an edge
	from, to mir.Reg
	value    mir.Reg // tells the class, and which constant
}

// findMoves lists the moves that split values and block parameters need, in the order of the code.
func (a *Allocator) findMoves() {
	for r := mir.FirstVirtual; int(r) < len(a.values); r++ {
		if len(a.values[r].segments) > 0 && len(a.values[a.leader(r)].placements) > 0 {
			a.follow(r)
		}
	}
	for _, b := range a.f.Blocks {
		for succ, e := range b.Succs {
			for i, arg := range e.Args {
				param := e.To.Params[i]
				a.moveOnEdge(mir.Pred{From: b, Succ: succ}, arg, a.locate(param, a.starts[e.To.Index]), param)
			}
		}
	}
	a.sortBy(a.moves, func(m move) int32 { return m.at })
	a.sortBy(a.edgeMoves, func(m move) int32 { return m.succ })
	a.sortBy(a.edgeMoves, func(m move) int32 { return m.at })
}

// sortBy is a stable sort by counting, which has no branch to guess wrong.
func (a *Allocator) sortBy(moves []move, key func(move) int32) {
	var highest int32
	for _, m := range moves {
		highest = max(highest, key(m))
	}
	a.unsorted, a.touched = append(a.unsorted[:0], moves...), slab.Zeroed(a.touched, int(highest)+2)
	next := a.touched
	for _, m := range moves {
		next[key(m)+1]++
	}
	for i := range highest {
		next[i+1] += next[i]
	}
	for _, m := range a.unsorted {
		moves[next[key(m)]] = m
		next[key(m)]++
	}
}

func (a *Allocator) moveOnEdge(p mir.Pred, r, to, value mir.Reg) {
	if from := a.locate(r, a.extent(p.From).end-1); from != to {
		a.edgeMoves = append(a.edgeMoves, move{int32(p.From.Index), int32(p.Succ), from, to, value})
	}
}

// follow adds a move wherever a value changes place. It looks only where the value is in a register.
func (a *Allocator) follow(r mir.Reg) {
	firstMove, firstEdgeMove := len(a.moves), len(a.edgeMoves)
	for _, s := range a.values[r].segments {
		arrived := s // the positions that the value has to be brought to
		if s.start == a.values[r].def && !a.isConstant(r) {
			arrived.start++
		}
		done := arrived.start - 1
		for _, p := range placementsFrom(a.values[a.leader(r)].placements, s.start) {
			if p.start >= s.end {
				break
			}
			for _, pos := range [...]int32{p.start, p.end} {
				if done < pos && pos < s.end && pos != a.extent(a.block(pos)).start {
					a.followWithin(r, pos, p)
					done = pos
				}
			}
			a.followEdges(r, segment{max(p.start, s.start), min(p.end, s.end)})
		}
	}
	a.placeStores(r, firstMove, firstEdgeMove)
}

// followEdges adds the moves on the edges into a segment that a value spends in a register, and on those from it to home.
func (a *Allocator) followEdges(r mir.Reg, s segment) {
	for i := a.block(s.start).Index; a.starts[i] < s.end; i++ {
		b := a.f.Blocks[i]
		if a.starts[i] >= s.start && a.isLiveIn(r, b) {
			a.followInto(r, b)
		}
		if a.starts[i+1] > s.end || a.isConstant(r) {
			continue
		}
		for succ, e := range b.Succs {
			if to := a.locate(r, a.starts[e.To.Index]); to.IsVirtual() && a.isLiveIn(r, e.To) {
				a.moveOnEdge(mir.Pred{From: b, Succ: succ}, r, to, r)
			}
		}
	}
}

func (a *Allocator) isLiveIn(r mir.Reg, b *mir.Block) bool {
	v, start := &a.values[r], a.starts[b.Index]
	return (v.def != start || a.isConstant(r)) && overlap(v.segments, []segment{{start, start + 1}})
}

// followWithin adds the move at one end of a placement. What was loaded in this block needs no store.
func (a *Allocator) followWithin(r mir.Reg, pos int32, p placement) {
	from, to := a.leader(r), a.locate(r, pos)
	if pos > 0 {
		from = a.locate(r, pos-1)
	}
	if n := len(a.moves); to.IsVirtual() && n > 0 {
		if last := a.moves[n-1]; last.value == r && last.from == to && last.at == p.start && a.block(p.start) == a.block(pos) {
			return
		}
	}
	if from != to {
		a.moves = append(a.moves, move{at: pos, from: from, to: to, value: r})
	}
}

// followInto adds the moves that bring a value into a register on entry to a block: one load, if all edges bring it at home.
func (a *Allocator) followInto(r mir.Reg, b *mir.Block) {
	start := a.starts[b.Index]
	to := a.locate(r, start)
	inRegister := func(p mir.Pred) bool { return !a.locate(r, a.extent(p.From).end-1).IsVirtual() }
	if !slices.ContainsFunc(b.Preds, inRegister) {
		a.moves = append(a.moves, move{at: start, from: a.leader(r), to: to, value: r})
		return
	}
	for _, p := range b.Preds {
		a.moveOnEdge(p, r, to, r)
	}
}

// placeStores replaces the stores among a value's new moves by one where it is written, if that runs less often.
func (a *Allocator) placeStores(r mir.Reg, firstMove, firstEdgeMove int) {
	isStore := func(m move) bool { return m.to.IsVirtual() }
	var cost float32
	for _, m := range a.moves[firstMove:] {
		if isStore(m) {
			cost += a.block(m.at).Freq
		}
	}
	for _, m := range a.edgeMoves[firstEdgeMove:] {
		if isStore(m) {
			cost += a.f.Blocks[m.at].Succs[m.succ].Freq + edgeBlockCost*a.f.Blocks[m.at].Freq
		}
	}
	def := a.values[r].def
	from, b := a.locate(r, def), a.block(def)
	valid := a.isConstant(r) || from.IsVirtual()
	if !valid && cost < b.Freq {
		return
	}
	a.moves = a.moves[:firstMove+len(slices.DeleteFunc(a.moves[firstMove:], isStore))]
	a.edgeMoves = a.edgeMoves[:firstEdgeMove+len(slices.DeleteFunc(a.edgeMoves[firstEdgeMove:], isStore))]
	if !valid {
		if !a.values[r].isParam {
			def = instruction(def).end
		}
		a.moves = append(a.moves, move{at: def, from: from, to: a.leader(r), value: r})
	}
}

// edgeBlockCost stands for the jump that a move on an edge may bring with it.
const edgeBlockCost = 1.0 / 16
