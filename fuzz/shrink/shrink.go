// Package shrink gives the reducer its judges: the oracle, which keeps a failure the same failure, and a user's script.
package shrink

import (
	"misfold/compiler/asm"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt"
	"misfold/reduce"
)

// Progress is how far a reduction has come.
type Progress struct {
	Instructions int // of the best so far
	Tests        int
}

func means(judge reduce.Judge) reduce.Options {
	options := reduce.Options{Judge: judge, Print: asm.Print}
	for _, passes := range []string{"sroa,simplifycfg,early-cse", "sroa", "inline,globaldce"} {
		options.Simplifiers = append(options.Simplifiers, func(m *ir.Module) *ir.Module { return simplify(m, passes) })
	}
	return options
}

// simplify runs some of our own passes. They may be the very ones at fault, so all that they leave is only a candidate.
func simplify(m *ir.Module, passes string) (simpler *ir.Module) {
	const fuel = 1 << 20
	defer func() {
		if recover() != nil {
			simpler = m
		}
	}()
	simpler = m.Clone()
	pipeline, _ := opt.ParsePipeline(passes)
	_ = pipeline.Run(simpler, opt.Options{Door: &door.Door{Fuel: fuel}})
	return simpler
}
