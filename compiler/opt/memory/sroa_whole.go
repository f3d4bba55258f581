package memory

import (
	"cmp"
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/ir"
	"misfold/compiler/opt/forward"
	"misfold/compiler/opt/pass"
)

// keepWhole widens the narrow accesses to a scalar, so that it needs no cut: a number that is copied byte by byte
// would otherwise cost a phi for each byte. That spreads no poison in two cases. If all stores are wide,
// the bytes are poison together. If all loads are wide, and narrow stores come in rows that fill the scalar,
// one poison byte spoils every load as it is.
func keepWhole(c *pass.Context, slot *ir.Value, accesses []access) (changed bool) {
	size, _ := analysis.ObjectSize(c.Layout, slot)
	whole := extent{0, int64(size)}
	if !forward.IsBits(slot.Elem) || uint64(slot.Elem.Bits) != 8*size || size > 64 ||
		slices.ContainsFunc(accesses, func(a access) bool { return a.instr.Op == ir.OpCall || !forward.IsBits(a.instr.AccessType()) }) {
		return false
	}
	narrow := slices.DeleteFunc(slices.Clone(accesses), func(a access) bool { return a.extent == whole })
	if len(narrow) == 0 || slices.ContainsFunc(narrow, func(a access) bool { return a.writes != narrow[0].writes }) {
		return false
	}
	if !narrow[0].writes {
		return c.Allows(sroaWiden) && widenLoads(slot, narrow)
	}
	rows := rowsOf(slot, accesses, whole)
	return rows != nil && c.Allows(sroaWiden) && mergeRows(slot, rows, whole)
}

func widenLoads(slot *ir.Value, loads []access) bool {
	for _, a := range loads {
		build := ir.Before(a.instr)
		a.instr.Replace(forward.Extract(build, build.Load(slot.Elem, slot, 1), a.start, a.instr.Type))
	}
	return true
}

// rowsOf divides the narrow accesses into rows that each cover the slot once, with no other use of it among them.
// It gives nil if they do not divide so.
func rowsOf(slot *ir.Value, accesses []access, whole extent) (rows [][]access) {
	uses := slices.Clone(accesses)
	for _, marker := range slot.Users {
		if marker.Op == ir.OpCall {
			uses = append(uses, access{extent: whole, instr: marker})
		}
	}
	slices.SortFunc(uses, func(a, b access) int { return inTextOrder(a.instr, b.instr) })
	all, covered, first := bytesOf(whole), uint64(0), 0
	for i, a := range uses {
		if covered&bytesOf(a.extent) != 0 || a.instr.Block != uses[first].instr.Block {
			return nil
		}
		if covered |= bytesOf(a.extent); covered == all {
			if first < i {
				rows = append(rows, uses[first:i+1])
			}
			covered, first = 0, i+1
		}
	}
	if covered != 0 {
		return nil
	}
	return rows
}

func bytesOf(e extent) uint64 { return (1<<e.size() - 1) << e.start }

func inTextOrder(a, b *ir.Value) int {
	switch {
	case a.Block != b.Block || a == b:
		return cmp.Compare(a.Block.ID, b.Block.ID)
	case a.Precedes(b):
		return -1
	}
	return 1
}

func mergeRows(slot *ir.Value, rows [][]access, whole extent) bool {
	for _, row := range rows {
		build := ir.Before(row[len(row)-1].instr)
		var merged *ir.Value
		for _, a := range row {
			piece := a.instr.Args[0]
			merged = addPiece(build, merged, whole, forward.Reinterpret(build, piece, ir.Int(piece.Type.Bits)), a.extent)
		}
		build.Store(forward.Reinterpret(build, merged, slot.Elem), slot, 1)
		for _, a := range row {
			a.instr.Erase()
		}
	}
	return true
}
