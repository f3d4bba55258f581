package reduce

import (
	"slices"

	"misfold/compiler/ir"
)

// jump ends a block with a jump to one successor. What its terminator gave becomes zero.
func jump(terminator *ir.Value, successor int) {
	terminator.ReplaceUses(ir.Zero(terminator.Type))
	terminator.Block.KeepOnlyEdge(terminator.Blocks[successor])
}

// skipUnexecuted takes away the edges to blocks that the run never entered.
func skipUnexecuted(v *view) (edits []edit) {
	ran := func(b *ir.Block) bool {
		_, ran := v.run()[b.FirstNonPhi()]
		return ran
	}
	for t := range v.instructions {
		if !t.Op.IsTerminator() || len(t.Blocks) < 2 {
			continue
		}
		taken := slices.IndexFunc(t.Blocks, ran)
		if taken >= 0 && !slices.ContainsFunc(t.Blocks, func(b *ir.Block) bool { return b != t.Blocks[taken] && ran(b) }) {
			edits = append(edits, onInstr(t, func(_ *draft, t *ir.Value) { jump(t, taken) }))
		}
	}
	return edits
}

func takeSuccessor(i int) func(*view) []edit {
	return func(v *view) (edits []edit) {
		for t := range v.instructions {
			if t.Op.IsTerminator() && len(t.Blocks) > 1 {
				edits = append(edits, onInstr(t, func(_ *draft, t *ir.Value) { jump(t, i) }))
			}
		}
		return edits
	}
}

func dropCases(v *view) (edits []edit) {
	for t := range v.instructions {
		if t.Op != ir.OpSwitch {
			continue
		}
		for _, label := range t.Args[1:] {
			edits = append(edits, onInstr(t, func(_ *draft, t *ir.Value) {
				i := 1 + slices.Index(t.Args[1:], label)
				t.Blocks[i].RemovePhiEdge(t.Block)
				t.RemoveEntry(i)
			}))
		}
	}
	return edits
}

// cutFrom ends a block with a return in place of an instruction and all after it.
func cutFrom(first *ir.Value) *ir.Value {
	b := first.Block
	b.SplitBefore(first)
	b.Last.Erase()
	return returnZero(b)
}

// endBlocks returns in place of going on.
func endBlocks(v *view) (edits []edit) {
	for t := range v.instructions {
		if t.Op.IsTerminator() && len(t.Blocks) > 0 {
			edits = append(edits, onInstr(t, func(_ *draft, t *ir.Value) { cutFrom(t) }))
		}
	}
	return edits
}

// joinBlocks merges a block into its only predecessor, and leads edges past a block that only jumps.
func joinBlocks(v *view) (edits []edit) {
	for t := range v.instructions {
		if t.Op == ir.OpBr && len(t.Blocks) == 1 && (len(t.Blocks[0].Preds) == 1 || t.Prev == nil) {
			edits = append(edits, onInstr(t, func(_ *draft, t *ir.Value) {
				switch b, next := t.Block, t.Blocks[0]; {
				case b == next || b.AddressTaken || next.AddressTaken:
				case len(next.Preds) == 1:
					absorb(b, next)
				case t.Prev == nil:
					bypass(b, next)
				}
			}))
		}
	}
	return edits
}

func absorb(b, next *ir.Block) {
	for phi := range next.Phis() {
		phi.Replace(phi.Args[0])
	}
	b.Last.Erase()
	for _, succ := range next.Succs() {
		succ.RenamePhiEdges(next, b)
	}
	for v := range next.All() {
		b.Append(v)
	}
	ir.AtEnd(next).Unreachable()
}

func bypass(b, next *ir.Block) {
	for _, pred := range slices.Clone(b.Preds) {
		if next.First.Op == ir.OpPhi && slices.Contains(next.Preds, pred) {
			continue // its two edges would have to agree
		}
		pred.Last.SetBlock(slices.Index(pred.Succs(), b), next)
		for phi := range next.Phis() {
			phi.AddIncoming(phi.Incoming(b), pred)
		}
	}
}

// How many values returnEarly tries, of those that it could.
const (
	coarse = 6
	fine   = 48
)

// returnEarly makes one value the result, and drops all that comes after it: the quickest way to the first value that goes wrong.
func returnEarly(most int) func(*view) []edit {
	return func(v *view) (edits []edit) {
		var values []*ir.Value
		for instr := range v.instructions {
			_, ran := v.run()[instr]
			if (v.Entry == "" || ran && instr.Block.Func == v.entry()) && canBePassed(instr.Type) && instr.Op != ir.OpAlloca && !instr.Op.IsTerminator() {
				values = append(values, instr)
			}
		}
		for i := range min(most, len(values)) {
			edits = append(edits, onInstr(values[(i+1)*len(values)/min(most, len(values))-1], func(d *draft, result *ir.Value) {
				f, next := result.Block.Func, result.Next
				if result.Op == ir.OpPhi {
					next = result.Block.InsertionPoint()
				}
				if next == nil {
					return
				}
				cutFrom(next)
				if d.setResult(f, result.Type); f.Result() == result.Type {
					result.Block.Last.SetArgs(result)
				}
			}))
		}
		return edits
	}
}

func canBePassed(t *ir.Type) bool {
	return t.IsInt() || t.IsFloat() || t.IsPtr() || t.IsVector() || t.IsAggregate()
}

// callDirectly tries each function of the right type in place of a computed callee.
func callDirectly(v *view) (edits []edit) {
	for call := range v.instructions {
		if !call.Op.IsCall() || !call.Args[0].IsInstr() {
			continue
		}
		for _, f := range v.Module.Funcs {
			if f.ValueType == call.Elem {
				edits = append(edits, onInstr(call, func(d *draft, call *ir.Value) { call.SetArg(0, d.globals[f.ID].Ref) }))
			}
		}
	}
	return edits
}
