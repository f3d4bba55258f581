package shrink

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
	"misfold/fuzz/subject"
	"misfold/interp"
	"misfold/interp/refine"
	"misfold/reduce"
)

// Options say how to reduce a failure.
type Options struct {
	Oracles []*oracle.Oracle // one for each worker
	// Same, if not nil, has the last word on a candidate that fails in the same way.
	Same func(*oracle.Failure) bool
	// OnBetter, if not nil, gets each failure that is smaller than the last.
	OnBetter   func(*oracle.Failure) error
	OnProgress func(Progress)
}

// failureJudge accepts what fails as its failure does. A miscompile is only ever seen on a source that is defined.
type failureJudge struct {
	Options
	plan    oracle.Plan
	best    *oracle.Failure
	witness interp.Input // which the Origin of an argument refers to
	tests   int
	misses  int // rounds of candidates since the last success
}

// Failure reduces a failure's pipeline, program and input. When ctx ends it gives the best so far.
func Failure(ctx context.Context, f *oracle.Failure, options Options) (*oracle.Failure, error) {
	// When an edit spoils the input, a few others get a chance.
	const spareInputs = 12
	j := &failureJudge{Options: options, plan: f.Plan, best: f}
	j.plan.Budget, j.plan.Limit = spareInputs, oracle.Limit{}
	start := &reduce.Case{Module: f.Program.Module}
	if f.Kind == oracle.Miscompile {
		start.Entry, start.Args = f.Program.Entry.Name, j.adopt(f.Program.Inputs[0])
	}
	err := j.focus(ctx, start)
	if err == nil {
		err = j.shortenPipeline(ctx, start)
	}
	if err == nil {
		start, err = reduce.Reduce(ctx, start, means(j))
	}
	if err == nil {
		err = cmp.Or(j.shortenPipeline(ctx, start), j.simplifyInput(ctx, start))
	}
	if ctx.Err() != nil {
		err = nil
	}
	return j.best, err
}

// focus goes straight to the function that a crash names.
func (j *failureJudge) focus(ctx context.Context, c *reduce.Case) error {
	if j.best.Fault == nil || c.Module.Func(j.best.Fault.Function) == nil {
		return nil
	}
	alone := c.Module.Extract(c.Module.Lookup(j.best.Fault.Function))
	first, err := j.First(ctx, []*reduce.Case{{Module: alone}})
	if first == 0 {
		c.Module = alone
	}
	return err
}

// shortenPipeline drops passes, their parameters, and options of the optimiser, one at a time.
func (j *failureJudge) shortenPipeline(ctx context.Context, c *reduce.Case) error {
	for shortened := true; shortened; {
		shortened = false
		kept := j.plan.Passes
		for _, j.plan.Passes = range shorter(kept) {
			first, err := j.First(ctx, []*reduce.Case{c})
			if shortened = first == 0; shortened {
				break
			} else if j.plan.Passes = kept; err != nil {
				return err
			}
		}
	}
	return nil
}

func shorter(passes oracle.Passes) (options []oracle.Passes) {
	var elements []string // at the top level
	depth := 0
	for part := range strings.SplitSeq(passes.Pipeline, ",") {
		if depth > 0 {
			elements[len(elements)-1] += "," + part
		} else {
			elements = append(elements, part)
		}
		depth += strings.Count(part, "(") - strings.Count(part, ")")
	}
	for i := range elements {
		if rest := slices.Concat(elements[:i], elements[i+1:]); len(rest) > 0 {
			options = append(options, oracle.Passes{Pipeline: strings.Join(rest, ","), Flags: passes.Flags})
		}
	}
	for i, element := range elements {
		for _, plainer := range withFewerParameters(element) {
			pipeline := slices.Concat(elements[:i], []string{plainer}, elements[i+1:])
			options = append(options, oracle.Passes{Pipeline: strings.Join(pipeline, ","), Flags: passes.Flags})
		}
	}
	for i := range passes.Flags {
		options = append(options, oracle.Passes{Pipeline: passes.Pipeline, Flags: slices.Concat(passes.Flags[:i], passes.Flags[i+1:])})
	}
	return options
}

// withFewerParameters gives a pass such as simplifycfg<a;b> with no parameters, and with each one left out.
func withFewerParameters(pass string) (plainer []string) {
	name, list, has := strings.Cut(strings.TrimSuffix(pass, ">"), "<")
	if !has || name == "default" || strings.Contains(pass, "(") {
		return nil
	}
	plainer = []string{name}
	if parameters := strings.Split(list, ";"); len(parameters) > 1 {
		for i := range parameters {
			plainer = append(plainer, name+"<"+strings.Join(slices.Concat(parameters[:i], parameters[i+1:]), ";")+">")
		}
	}
	return plainer
}

// Width is one for our own compiler. LLVM is slow to start, so it gets many, unless each crash would start it again.
func (j *failureJudge) Width(c *reduce.Case) int {
	const instructionsPerRun, mostPerRun = 1500, 48
	perRun := min(max(instructionsPerRun/(c.Module.Size()+1), 1), mostPerRun)
	switch {
	case subject.IsAllBuiltin(j.plan):
		return 1
	case j.best.Kind == oracle.Hang:
		perRun = 1
	case j.best.Kind != oracle.Miscompile:
		perRun = min(perRun, 1<<min(j.misses, 8))
	}
	return perRun * len(j.Oracles)
}

func (j *failureJudge) First(ctx context.Context, candidates []*reduce.Case) (int, error) {
	failures, err := j.try(ctx, candidates)
	if err != nil {
		return -1, err
	}
	j.tests += len(candidates)
	j.misses++
	first := slices.IndexFunc(failures, func(f *oracle.Failure) bool {
		return f != nil && j.isAlike(f) && (j.Same == nil || j.Same(f))
	})
	if first >= 0 {
		j.best, j.misses = failures[first], 0
		if c := candidates[first]; c.Entry != "" && j.programOf(c).Inputs[0].String() != j.best.Program.Inputs[0].String() {
			c.Args = j.adopt(j.best.Program.Inputs[0])
		}
		if j.OnBetter != nil {
			err = j.OnBetter(j.best)
		}
	}
	if j.OnProgress != nil {
		j.OnProgress(Progress{j.best.Program.Module.Size(), j.tests})
	}
	return first, err
}

// try shares the candidates out among the oracles.
func (j *failureJudge) try(ctx context.Context, candidates []*reduce.Case) ([]*oracle.Failure, error) {
	const tooLargeToGuess = 200 // instructions, from which on a blind input is dear and all but hopeless
	plan := j.plan
	if j.best.Program.Module.Size() >= tooLargeToGuess {
		plan.Budget = 0
	}
	if j.best.Kind == oracle.Hang {
		// Far more than a sound run takes. The result is tried with the whole timeout in the end.
		plan.Limit.Time = 100*time.Millisecond + time.Duration(j.best.Program.Module.Size())*500*time.Microsecond
	}
	programs, failures := make([]oracle.Program, len(candidates)), make([]*oracle.Failure, len(candidates))
	for i, c := range candidates {
		programs[i] = j.programOf(c)
	}
	var group errgroup.Group
	share := (len(programs) + len(j.Oracles) - 1) / len(j.Oracles)
	for from := 0; from < len(programs); from += share {
		group.Go(func() error {
			found, err := j.Oracles[from/share].Repeat(ctx, j.best.Kind, plan, programs[from:min(from+share, len(programs))])
			copy(failures[from:], found)
			return err
		})
	}
	return failures, group.Wait()
}

func (j *failureJudge) isAlike(f *oracle.Failure) bool {
	was := j.best
	switch {
	case f.Kind != was.Kind || (f.Plan.CodeGenerator == nil) != (was.Plan.CodeGenerator == nil):
		return false
	case f.Fault != nil:
		return f.Fault.Stage == was.Fault.Stage && f.Fault.Signature == was.Fault.Signature
	}
	// Wild behaviour may shrink to a wrong value. The reverse is likely another bug, and so is a new need for undef.
	isWild := func(f *oracle.Failure) bool { return f.Mismatch.Kind <= refine.Termination }
	return (isWild(was) || !isWild(f)) && (was.NeedsUndef || !f.NeedsUndef)
}

func (j *failureJudge) programOf(c *reduce.Case) oracle.Program {
	if c.Entry == "" {
		return oracle.Program{Module: c.Module}
	}
	entry := c.Module.Func(c.Entry)
	program := oracle.ProgramOf(entry, j.inputFor(entry, c.Args))
	program.Tapes, program.Fuel = j.best.Program.Tapes, j.best.Program.Fuel
	return program
}

// Observe interprets the source on the witness.
func (j *failureJudge) Observe(c *reduce.Case) reduce.Run {
	if c.Entry == "" {
		return nil
	}
	run, firsts, program := reduce.Run{}, map[*ir.Value]interp.Value{}, j.programOf(c)
	interp.Load(c.Module).Run(program.Entry, program.Inputs[0], interp.Options{Mode: interp.Source, Fuel: interp.DefaultFuel + program.Fuel, Hook: func(step interp.Step) {
		if first, seen := firsts[step.Instr]; !seen {
			firsts[step.Instr] = step.Value.Clone()
			if run[step.Instr] = (reduce.Observation{}); !step.Instr.Type.IsVoid() {
				run[step.Instr] = reduce.Observation{First: step.Value.Constant()}
			}
		} else if !slices.Equal(first.Words, step.Value.Words) {
			run[step.Instr] = reduce.Observation{First: run[step.Instr].First, Varies: true}
		}
	}})
	return run
}
