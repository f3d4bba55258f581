package asm

import (
	"math/bits"
	"slices"

	"misfold/compiler/ir"
)

// oldLifetime is a lifetime marker that had a size, and could take any pointer.
type oldLifetime struct{ call, size *ir.Value }

// settleLifetimes keeps the markers that cover a whole alloca. Dropping the others only makes
// the program more defined, provided that an alloca which loses a start loses all its markers.
func (p *parser) settleLifetimes() {
	unmarked := map[*ir.Value]bool{}
	for _, marker := range p.lifetimes {
		call := marker.call
		if object := stripCasts(call.Args[1]); p.covers(marker.size, object) && object.Type == call.Args[1].Type {
			if object != call.Args[1] {
				call.SetArg(1, object)
			}
			continue
		}
		if call.Intrinsic() == ir.LifetimeStart {
			markSources(call.Args[1], unmarked)
		}
		call.Erase()
	}
	for _, marker := range p.lifetimes {
		if marker.call.IsInstr() && unmarked[marker.call.Args[1]] {
			marker.call.Erase()
		}
	}
}

func (p *parser) covers(size, object *ir.Value) bool {
	if object.Op != ir.OpAlloca || size.Op != ir.OpInt {
		return false
	}
	count := object.Args[0]
	over, bytes := bits.Mul64(count.Bits, p.m.Layout.StoreSize(object.Elem))
	return size.Int64() == -1 || !isScalable(object.Elem) && count.Op == ir.OpInt && over == 0 && size.Bits >= bytes
}

func stripCasts(ptr *ir.Value) *ir.Value {
	for range MaxNesting { // unreachable code may hold a cycle
		isCast := ptr.Op == ir.OpBitCast || ptr.Op == ir.OpAddrSpaceCast ||
			ptr.Op == ir.OpGEP && !slices.ContainsFunc(ptr.Args[1:], func(index *ir.Value) bool { return !index.IsZero() })
		if !isCast {
			break
		}
		ptr = ptr.Args[0]
	}
	return ptr
}

// markSources marks all that a pointer may be computed from.
func markSources(ptr *ir.Value, marked map[*ir.Value]bool) {
	for work := []*ir.Value{ptr}; len(work) > 0; {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; !marked[v] && v.Op.IsPure() {
			work = append(work, v.Args...)
		}
		marked[v] = true
	}
}
