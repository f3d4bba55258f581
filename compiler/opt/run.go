package opt

import (
	"cmp"
	"slices"

	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/pass"
)

// Options say how a pipeline runs. The zero value serves.
type Options struct {
	Door      *door.Door
	AfterPass func(p *pass.Pass, changed bool) error // an error ends the run
}

// Run optimises m in place. Its only errors are those of AfterPass; when the door's fuel is gone, the door panics.
// A pass skips each function that has not changed since that pass last saw it.
func (p Pipeline) Run(m *ir.Module, options Options) error {
	if options.Door == nil {
		options.Door = &door.Door{}
	}
	r := runner{Module: pass.NewModule(m, options.Door), funcs: make([]funcState, m.NumGlobals())}
	defer r.Close()
	for f := range m.Definitions() {
		r.funcs[f.ID].numBlocks = f.NumBlocks()
	}
	// A function stays in the processor's cache while a row of passes works on it. No pass on functions looks
	// into another one, so only the order of the rewrites differs, which matters to those who watch or count them.
	inRows := options.AfterPass == nil && !options.Door.IsLimited()
	for step := 0; step < len(p); {
		before, end := r.Fired, step+1
		for inRows && end < len(p) && p[step].OnModule == nil && p[end].OnModule == nil {
			end++
		}
		if p[step].OnModule != nil {
			r.runOnModule(p[step], step)
		} else {
			r.runOnFuncs(p[:end], step)
		}
		if options.AfterPass != nil {
			if err := options.AfterPass(p[step], r.Fired != before); err != nil {
				return err
			}
		}
		step = end
	}
	return nil
}

func lastIndex(p Pipeline, wanted *pass.Pass) int {
	for i, step := range slices.Backward(p) {
		if step == wanted {
			return i
		}
	}
	return -1
}

type runner struct {
	*pass.Module
	funcs []funcState // by ID; no pass adds a definition
}

type funcState struct {
	changedIn int // the last step that changed it
	numBlocks int // at that time
}

func (r *runner) runOnModule(p *pass.Pass, step int) {
	before := r.Fired
	if p.OnModule(r.Module); r.Fired != before {
		for f := range r.Definitions() {
			r.changed(f, step)
		}
	}
}

// runOnFuncs takes each function through the passes from some step on.
func (r *runner) runOnFuncs(p Pipeline, first int) {
	for f := range r.Definitions() {
		for step := first; step < len(p) && pass.MayOptimize(f); step++ {
			if r.funcs[f.ID].changedIn <= lastIndex(p[:step], p[step]) {
				continue
			}
			before := r.Fired
			if p[step].OnFunc(r.Context(f)); r.Fired != before {
				r.changed(f, step)
			}
		}
	}
}

func (r *runner) changed(f *ir.Func, step int) {
	placeNewBlocks(f, r.funcs[f.ID].numBlocks)
	compact(f)
	r.funcs[f.ID] = funcState{step, f.NumBlocks()}
}

// placeNewBlocks moves the blocks from some ID on, which are last, to where a reader expects them:
// after the older block that precedes them in reverse postorder.
func placeNewBlocks(f *ir.Func, firstNew int) {
	if f.Blocks[len(f.Blocks)-1].ID < firstNew {
		return
	}
	type place struct{ after, rank int }
	places, anchor := make([]place, f.NumBlocks()), 0
	for i, b := range f.Blocks {
		places[b.ID].after = i
	}
	for rank, b := range f.ReversePostorder() {
		if b.ID < firstNew {
			anchor = places[b.ID].after
		} else {
			places[b.ID] = place{anchor, rank}
		}
	}
	slices.SortFunc(f.Blocks, func(a, b *ir.Block) int {
		return cmp.Or(places[a.ID].after-places[b.ID].after, places[a.ID].rank-places[b.ID].rank)
	})
}

// compact keeps the side tables of later passes in proportion to the function.
func compact(f *ir.Func) {
	const slack = 128
	if f.NumValues() > slack && f.NumValues() > slack+f.Size()*5/4 {
		f.Renumber()
	}
}
