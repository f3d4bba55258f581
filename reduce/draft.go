package reduce

import (
	"slices"
	"sync"

	"misfold/compiler/ir"
)

// view is the case that a step finds its edits in. It is a fresh clone, so its own clones have the same IDs.
type view struct {
	*Case
	run  func() Run
	used func() []bool // by ID, the globals that others mention
}

func (r *reducer) look() *view {
	v := &view{Case: r.best.clone()}
	v.run = sync.OnceValue(func() Run { return r.Judge.Observe(v.Case) })
	v.used = sync.OnceValue(func() []bool { return mentioned(v.Module) })
	return v
}

func mentioned(m *ir.Module) []bool {
	used := make([]bool, m.NumGlobals())
	for g := range m.All() {
		g.References(func(other *ir.Global) { used[other.ID] = used[other.ID] || other != g })
	}
	return used
}

// instructions visits those of all functions.
func (v *view) instructions(yield func(*ir.Value) bool) {
	for _, f := range v.Module.Funcs {
		for instr := range f.All() {
			if !yield(instr) {
				return
			}
		}
	}
}

// edit is one change to a draft. Other edits may have taken away what it was meant for; then it does nothing.
type edit func(*draft)

// draft is a copy of a view, on its way to being a candidate.
type draft struct {
	*Case
	base    *view
	globals []*ir.Global // by ID
	bodies  []*body      // likewise; for the functions that an edit has asked for
	doomed  []bool       // likewise; the globals to remove
}

// body finds the copies of a function's values.
type body struct {
	values  []*ir.Value // by ID
	wasUsed []bool
}

func newDraft(base *view) *draft {
	d := &draft{Case: base.clone(), base: base}
	d.globals, d.bodies = make([]*ir.Global, d.Module.NumGlobals()), make([]*body, d.Module.NumGlobals())
	d.doomed = make([]bool, len(d.globals))
	for g := range d.Module.All() {
		d.globals[g.ID] = g
	}
	return d
}

// open marks a function of the draft as edited.
func (d *draft) open(f *ir.Func) *body {
	if d.bodies[f.ID] == nil {
		b := &body{make([]*ir.Value, f.NumValues()), make([]bool, f.NumValues())}
		for _, v := range slices.AppendSeq(slices.Clone(f.Params), f.All()) {
			b.values[v.ID], b.wasUsed[v.ID] = v, len(v.Users) > 0
		}
		d.bodies[f.ID] = b
	}
	return d.bodies[f.ID]
}

// onGlobal makes an edit of the copy of a global.
func onGlobal(g *ir.Global, change func(*draft, *ir.Global)) edit {
	return func(d *draft) {
		if twin := d.globals[g.ID]; twin.Module != nil {
			if twin.Func != nil {
				d.open(twin.Func)
			}
			change(d, twin)
		}
	}
}

// onValue makes an edit of the copy of an instruction or a parameter of f.
func onValue(f *ir.Func, v *ir.Value, change func(*draft, *ir.Value)) edit {
	return onGlobal(f.Global, func(d *draft, g *ir.Global) {
		if twin := d.bodies[g.ID].values[v.ID]; twin != nil && g.Func.Holds(twin) {
			change(d, twin)
		}
	})
}

func onInstr(v *ir.Value, change func(*draft, *ir.Value)) edit {
	return onValue(v.Block.Func, v, change)
}

// finish clears up after the edits. Sweeping also takes what only the removed code needed.
// What was unused to begin with stays, since it may be what matters.
func (d *draft) finish(sweep bool) {
	d.Module.Remove(func(g *ir.Global) bool { return g.ID < len(d.doomed) && d.doomed[g.ID] })
	for id, b := range d.bodies {
		if g := d.globals[id]; b != nil && g.Module != nil && !g.IsDeclaration() {
			g.Func.RemoveUnreachable()
			if sweep {
				b.sweep(g.Func)
			}
		}
	}
	for sweep {
		used, before := mentioned(d.Module), len(d.Module.Globals)+len(d.Module.Funcs)
		d.Module.Remove(func(g *ir.Global) bool {
			// Where there is no entry, any definition may be the one that matters.
			mayMatter := g.Name == d.Entry && d.Entry != "" || d.Entry == "" && g.Func != nil && !g.IsDeclaration()
			return !used[g.ID] && !mayMatter && (g.ID >= len(d.globals) || d.base.used()[g.ID] || d.bodies[g.ID] != nil)
		})
		sweep = len(d.Module.Globals)+len(d.Module.Funcs) < before
	}
}

func (b *body) sweep(f *ir.Func) {
	for work := slices.Collect(f.All()); len(work) > 0; {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; v.IsDead() && (v.ID >= len(b.wasUsed) || b.wasUsed[v.ID]) {
			work = append(work, v.Args...)
			v.Erase()
		}
	}
}
