package instcombine

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// worklist is a stack of instructions to look at. It leaves out unreachable code,
// where an instruction may be its own operand.
type worklist struct {
	dom      *ir.DomTree
	stack    []*ir.Value
	queued   []bool // by ID
	firstNew int    // instructions from this ID on were built by the rewrite at hand
}

func (w *worklist) pushAll() {
	for _, b := range slices.Backward(w.dom.Order) {
		for v := b.Last; v != nil; v = v.Prev {
			w.push(v)
		}
	}
}

func (w *worklist) push(v *ir.Value) {
	if v.Block == nil || !w.dom.Reachable(v.Block) {
		return
	}
	if v.ID >= len(w.queued) {
		w.queued = slab.Grown(w.queued, v.Block.Func.NumValues())
	}
	if !w.queued[v.ID] {
		w.queued[v.ID], w.stack = true, append(w.stack, v)
	}
}

func (w *worklist) pop() *ir.Value {
	for n := len(w.stack) - 1; n >= 0; n-- {
		v := w.stack[n]
		if w.queued[v.ID], w.stack = false, w.stack[:n]; v.Block != nil {
			return v
		}
	}
	return nil
}

// pushAround queues the users of v, and the new instructions before it, which are then looked at first.
func (w *worklist) pushAround(v *ir.Value) {
	for _, user := range v.Users {
		w.push(user)
	}
	for fresh := v.Prev; fresh != nil && fresh.ID >= w.firstNew; fresh = fresh.Prev {
		w.push(fresh)
	}
}

// release is for a value that is about to lose a use: it may die.
func (w *worklist) release(v *ir.Value) {
	if len(v.Users) <= 2 {
		w.push(v)
	}
}

// The changes. Each gives true, so that a rewrite can end in `c.Allows(...) && c.replace(...)`.

// replace gives the users of v another value, and erases v unless it has effects.
func (c *combiner) replace(v, other *ir.Value) bool {
	c.q.Forget()
	return c.refine(v, other)
}

// refine is replace for a rewrite that has changed no instruction that was there, so that most known bits still hold.
func (c *combiner) refine(v, other *ir.Value) bool {
	if other.ID >= c.firstNew && other.Name == "" {
		other.Name = v.Name
	}
	c.pushAround(v)
	c.q.ForgetUsers(v)
	v.ReplaceUses(other)
	return !v.IsDead() || c.erase(v)
}

// supplant is replace for a call whose effects other has, or which is known to have none.
func (c *combiner) supplant(call, other *ir.Value) bool {
	return c.replace(call, other) && (call.Block == nil || c.erase(call))
}

func (c *combiner) erase(v *ir.Value) bool {
	c.pushAround(v)
	for _, arg := range v.Args {
		c.release(arg)
	}
	v.Erase()
	return true
}

// setArg changes an operand in place, and drops the poison flags, which spoke of the old one.
func (c *combiner) setArg(v *ir.Value, i int, arg *ir.Value) bool {
	old := v.Args[i]
	v.Flags &^= ir.PoisonFlags
	c.changed(v)
	c.release(old)
	v.SetArg(i, arg)
	return true
}

// changed is for an instruction that is altered in place.
func (c *combiner) changed(v *ir.Value) bool {
	c.q.Forget()
	return c.restated(v)
}

// restated is changed for an instruction whose value is as before, so that all known bits still hold.
func (c *combiner) restated(v *ir.Value) bool {
	c.push(v)
	c.pushAround(v)
	return true
}
