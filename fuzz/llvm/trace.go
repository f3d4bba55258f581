package llvm

import (
	"context"
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
)

var logEntry = pattern(`(?m)^(?:\*\*\* IR Dump After (\S+)|Running pass: (\S+)|(?:Running|Invalidating) analysis|` +
	`Clearing all|Skipping pass|Verifying |\*\*\* IR |LLVM ERROR|PLEASE submit).*\n`)

// Trace reads the passes and their results from opt's own log.
func (o *Opt) Trace(ctx context.Context, m *ir.Module, passes oracle.Passes, limit oracle.Limit) (steps []oracle.Step, err error) {
	text, err := o.Print(m)
	if err != nil {
		return nil, err
	}
	run, err := o.run(ctx, append(o.args(passes), "-print-changed=quiet", "-print-module-scope", "-debug-pass-manager", "-verify-each"), text, o.within(limit).limits)
	if err != nil {
		return nil, err
	}
	spelled, err := o.run(ctx, append(o.args(passes), "-print-pipeline-passes"), nil, o.limits)
	if err != nil {
		return nil, err
	}
	log, expanded := run.Stderr, firstLine(string(spelled.Stdout))
	entries := append(logEntry().FindAllSubmatchIndex(log, -1), []int{len(log)})
	dumped := false // the latest pass has printed its result
	for i, entry := range entries[:len(entries)-1] {
		if dumped = dumped && entry[4] < 0; entry[2] >= 0 {
			dumped = true
			step, dump := newStep(string(log[entry[2]:entry[3]]), expanded), log[entry[1]:entries[i+1][0]]
			step.After = func() (*ir.Module, error) { return o.read(dump) }
			steps = append(steps, step)
		}
	}
	if !run.Succeeded() {
		if dumped { // and the verifier has rejected that
			steps = steps[:len(steps)-1]
		}
		steps = append(steps, newStep(lastPass(string(log)), expanded))
	}
	return steps, nil
}

// newStep finds the ways in which a pipeline, as opt spells it out, runs a pass.
func newStep(logged, expanded string) oracle.Step {
	step := oracle.Step{Stage: stageOf(logged)}
	if known(step.Stage) {
		step.Alone = []string{step.Stage}
		for _, match := range element().FindAllStringSubmatch(expanded, -1) {
			if match[1] == step.Stage && len(match[2]) > len("<>") && !slices.Contains(step.Alone, match[0]) {
				step.Alone = append(step.Alone, match[0])
			}
		}
	}
	return step
}
