package opt

import (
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
	r := runner{Module: pass.NewModule(m, options.Door), changedIn: make([]int, m.NumGlobals())}
	for step, current := range p {
		before := r.Fired
		r.run(current, step, lastIndex(p[:step], current))
		if options.AfterPass != nil {
			if err := options.AfterPass(current, r.Fired != before); err != nil {
				return err
			}
		}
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
	changedIn []int // for each function, by ID, the last step that changed it
}

func (r *runner) run(p *pass.Pass, step, previous int) {
	if p.OnModule != nil {
		before := r.Fired
		if p.OnModule(r.Module); r.Fired != before {
			r.changedIn = slices.Repeat([]int{step}, r.NumGlobals())
		}
		return
	}
	for f := range r.Definitions() {
		if r.changedIn[f.ID] <= previous || !pass.MayOptimize(f) {
			continue
		}
		before := r.Fired
		if p.OnFunc(r.Context(f)); r.Fired != before {
			r.changedIn[f.ID] = step
			compact(f)
		}
	}
}

// compact keeps the side tables of later passes in proportion to the function.
func compact(f *ir.Func) {
	const slack = 256
	if f.NumValues() > slack && f.NumValues() > slack+2*f.Size() {
		f.Renumber()
	}
}
