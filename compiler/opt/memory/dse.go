package memory

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/alias"
	"misfold/compiler/analysis/memssa"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/pass"
)

// DSE erases a write that nothing can read: on every path the place is overwritten, or its life ends,
// before any instruction may read it or let a caller see it. It also erases a store of what the place holds already.
var DSE = &pass.Pass{Stage: dse, OnFunc: runDSE}

var (
	dse          = door.NewStage("dse", "erases stores that are never read")
	dseDead      = dse.Rewrite("overwritten")
	dseUnchanged = dse.Rewrite("unchanged")
	dseUnread    = dse.Rewrite("unread-alloca")
)

// maxDSEReach bounds the instructions looked at for one write.
const maxDSEReach = 256

type storeEraser struct {
	*pass.Context
	*memssa.Form
	unread  []bool // by the ID of an alloca
	entered []*ir.Block
}

func runDSE(c *pass.Context) {
	var writes []*ir.Value
	e := storeEraser{Context: c, unread: make([]bool, c.Func.NumValues())}
	for _, b := range c.Dom().Order {
		for v := range b.All() {
			if v.Op == ir.OpAlloca {
				usage := alias.UsageOf(v)
				e.unread[v.ID] = !usage.Escapes && usage.Access&ir.Read == 0
			} else if v.Op == ir.OpStore && v.IsSimpleAccess() || alias.IsPlainMemIntrinsic(v) {
				writes = append(writes, v)
			}
		}
	}
	if len(writes) == 0 {
		return
	}
	e.Form = memssa.New(c.Func, c.Dom())
	for _, write := range writes {
		if rewrite := e.reason(write); rewrite != nil && c.Allows(rewrite) {
			write.Erase()
		}
	}
}

func (e *storeEraser) reason(write *ir.Value) *door.Rewrite {
	switch place, _ := e.Written(write); {
	case place.Base.Op == ir.OpAlloca && e.unread[place.Base.ID]:
		return dseUnread
	case write.Op == ir.OpStore && e.changesNothing(write):
		return dseUnchanged
	case e.isDead(write, place):
		return dseDead
	}
	return nil
}

// changesNothing reports whether a store puts back what a load or an earlier store has shown the place to hold.
func (e *storeEraser) changesNothing(store *ir.Value) bool {
	place := e.At(store.Address(), store.AccessType()) // with no type tag: in C, a store may change the type of memory
	isThere := func(access *ir.Value) bool {
		_, same := e.Of(access).Within(place)
		return same && access.IsSimpleAccess()
	}
	value, clobber := store.Args[0], e.Clobber(e.Before(store), place)
	if value.Op == ir.OpLoad && isThere(value) && e.Precedes(clobber, value) &&
		(!value.Type.IsAggregate() || analysis.IsDense(e.Layout, value.Type)) { // else the padding may have been poison
		return true
	}
	earlier := clobber.Write
	return earlier != nil && earlier.Op == ir.OpStore && ir.Same(earlier.Args[0], value) && isThere(earlier)
}

// isDead follows each path from a write. It gives up at a back edge, beyond which the address may be another.
func (e *storeEraser) isDead(write *ir.Value, place alias.Location) bool {
	inFrame, reach := e.InFrame(place), maxDSEReach
	e.entered = append(e.entered[:0], write.Block)
	for i := 0; i < len(e.entered); i++ {
		b := e.entered[i]
		v := b.First
		if i == 0 {
			v = write.Next
		}
		for ; v != nil && (v.Op.IsPure() || !e.ends(v, place, inFrame)); v = v.Next {
			if reach--; reach < 0 || !v.Op.IsPure() && e.exposes(v, place, inFrame) {
				return false
			}
		}
		if v == nil && !e.enterSuccessors(b) {
			return false
		}
	}
	return true
}

func (e *storeEraser) enterSuccessors(b *ir.Block) bool {
	for _, succ := range b.Succs() {
		if e.Form.Dom.Rank(succ) <= e.Form.Dom.Rank(b) || len(e.entered) > maxDSEReach {
			return false
		}
		if !slices.Contains(e.entered, succ) {
			e.entered = append(e.entered, succ)
		}
	}
	return true
}

// ends reports whether what a place holds no longer matters at v.
func (e *storeEraser) ends(v *ir.Value, place alias.Location, inFrame bool) bool {
	if written, ok := e.Written(v); ok {
		_, covered := place.Within(written)
		return covered && e.Effect(v, place) == ir.Write
	}
	return v.Op == ir.OpRet && inFrame || v.Op == ir.OpUnreachable || v.Intrinsic() == ir.LifetimeEnd && alias.Marked(v) == place.Base
}

// exposes reports whether v may read a place, or leave the function while others can.
func (e *storeEraser) exposes(v *ir.Value, place alias.Location, inFrame bool) bool {
	leaves := !v.AlwaysContinues() || v.Op.IsTerminator() && v.Op != ir.OpBr && edit.Condition(v) == nil
	return leaves && (!inFrame || !e.IsPrivate(place)) || alias.Touches(v)&ir.Read != 0 && e.Effect(v, place)&ir.Read != 0
}
