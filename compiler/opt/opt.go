// Package opt is the optimiser: the table of passes, and the pipelines made of them.
package opt

import (
	"fmt"
	"slices"
	"strings"

	"misfold/compiler/opt/flow"
	"misfold/compiler/opt/instcombine"
	"misfold/compiler/opt/ipo"
	"misfold/compiler/opt/loop"
	"misfold/compiler/opt/memory"
	"misfold/compiler/opt/pass"
	"misfold/compiler/opt/scalar"
)

// Passes lists every pass.
func Passes() []*pass.Pass {
	return []*pass.Pass{
		instcombine.Pass, instcombine.Simplify,
		memory.Mem2Reg, memory.SROA, memory.DSE, memory.MemCpyOpt,
		flow.SimplifyCFG, flow.JumpThreading,
		scalar.EarlyCSE, scalar.GVN, scalar.GVNHoist, scalar.SCCP, scalar.CorrelatedPropagation, scalar.Reassociate,
		scalar.DCE, scalar.ADCE,
		loop.Rotate, loop.LICM, loop.IndVars, loop.Unroll, loop.Idiom,
		ipo.Inline, ipo.FunctionAttrs, ipo.IPSCCP, ipo.GlobalOpt, ipo.GlobalDCE,
	}
}

// O2 is the standard pipeline.
func O2() Pipeline {
	return Pipeline{
		// Bring each function down to its true size, and inline.
		ipo.GlobalDCE, memory.SROA, flow.SimplifyCFG, scalar.EarlyCSE, ipo.IPSCCP,
		ipo.Inline, ipo.GlobalDCE, ipo.FunctionAttrs, ipo.GlobalOpt,
		// Follow what is now known through the flow graph.
		memory.SROA, scalar.SCCP, flow.SimplifyCFG, ipo.GlobalDCE, scalar.EarlyCSE, flow.JumpThreading,
		scalar.CorrelatedPropagation, instcombine.Pass, flow.SimplifyCFG,
		// Loops.
		loop.Rotate, scalar.EarlyCSE, loop.LICM, loop.IndVars, loop.Unroll,
		// Redundancy, some of it brought out by unrolling.
		flow.SimplifyCFG, memory.SROA, scalar.GVN, scalar.GVNHoist, memory.MemCpyOpt, memory.DSE,
		scalar.Reassociate, loop.LICM, loop.Idiom, loop.IndVars,
		// Clean up.
		scalar.ADCE, flow.SimplifyCFG, instcombine.Pass, flow.SimplifyCFG, ipo.GlobalDCE,
	}
}

// Pipeline is passes in the order in which they run. It is flat, so that blame can run any prefix of it.
type Pipeline []*pass.Pass

// ParsePipeline reads names with commas between them, as opt's -passes does. It also knows default<O0>,
// which is empty; default<O1> to default<O3>, which are all O2; and verify, which adds nothing,
// since what is read is always verified.
func ParsePipeline(text string) (Pipeline, error) {
	pipeline, passes := Pipeline{}, Passes()
	for name := range strings.SplitSeq(text, ",") {
		switch name = strings.TrimSpace(name); name {
		case "", "verify", "default<O0>":
		case "default<O1>", "default<O2>", "default<O3>":
			pipeline = append(pipeline, O2()...)
		default:
			i := slices.IndexFunc(passes, func(p *pass.Pass) bool { return p.Name == name })
			if i < 0 {
				return nil, fmt.Errorf("unknown pass %q (`misfold list passes` names them all)", name)
			}
			pipeline = append(pipeline, passes[i])
		}
	}
	return pipeline, nil
}

// String is text that ParsePipeline reads back.
func (p Pipeline) String() string {
	switch {
	case len(p) == 0:
		return "verify"
	case slices.Equal(p, O2()):
		return "default<O2>"
	}
	names := make([]string, len(p))
	for i, step := range p {
		names[i] = step.Name
	}
	return strings.Join(names, ",")
}
