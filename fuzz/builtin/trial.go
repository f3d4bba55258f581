package builtin

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"sort"
	"strings"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/opt"
	"misfold/fuzz/oracle"
	"misfold/fuzz/process"
)

// trial is some compilations, for a child to find out whether they can be survived. The compiler is deterministic,
// so what the child survives is safe to do here, and no result has to travel back: only one byte for each module.
type trial struct {
	Plant       string
	Passes      oracle.Passes
	Traced      bool
	Target      string // if not empty, the back end is on trial
	TargetFlags []string
	Limit       oracle.Limit
	Modules     [][]byte
}

const trialRole process.Role = "--misfold-trial"

// memory is what the child may take. Its stack gets a part of that, so that endless recursion shows as such.
func (t trial) memory() (bytes uint64) {
	const base, perByteOfIR = 256 << 20, 500
	for _, text := range t.Modules {
		bytes = max(bytes, base+perByteOfIR*uint64(len(text)))
	}
	return bytes
}

// ServeIfChild does not return if this process is the child of an Isolated compiler.
// A program that may use one calls it first of all.
func ServeIfChild() {
	trialRole.Play(func() error {
		var t trial
		if err := json.NewDecoder(os.Stdin).Decode(&t); err != nil {
			return err
		}
		const stackShare = 8
		debug.SetMaxStack(int(t.memory() / stackShare))
		fmt.Print(begun)
		for _, text := range t.Modules {
			if m, err := asm.Parse("trial", text); err == nil {
				t.compile(m)
			}
			fmt.Print(".")
		}
		return nil
	})
}

// begun is what the child prints first. Whatever happens before that is no fault of the compiler.
const begun = "compiling"

func (t trial) compile(m *ir.Module) {
	ctx := context.Background()
	patient, _ := newTool(t.Plant, math.MaxInt64, Unprotected) // the parent knows the plant, and keeps the time
	switch {
	case t.Target != "":
		CodeGenerator{tool: patient}.Compile(ctx, []*ir.Module{m}, &oracle.Target{Name: t.Target, Flags: t.TargetFlags}, t.Limit)
	case t.Traced:
		_, _ = Optimizer{patient}.Trace(ctx, m, t.Passes, t.Limit)
	default:
		Optimizer{patient}.Optimize(ctx, []*ir.Module{m}, t.Passes, t.Limit)
	}
}

// try gives an error for each module that must not be compiled in this process.
func (t tool) try(ctx context.Context, what trial, batch []*ir.Module) []error {
	deaths := make([]error, len(batch))
	if !t.isIsolated() {
		return deaths
	}
	what.Plant = t.plant
	for _, m := range batch {
		what.Modules = append(what.Modules, asm.Print(m))
	}
	for len(what.Modules) > 0 {
		// Only the first module had all the time and memory. A later one that dies is the first of the next child.
		survived, err := t.runChild(ctx, what)
		if survived == 0 {
			deaths[len(batch)-len(what.Modules)] = err
		}
		what.Modules = what.Modules[max(survived, 1):]
	}
	return deaths
}

// survivable is as much of a pipeline as can be traced in this process.
func (o Optimizer) survivable(ctx context.Context, m *ir.Module, pipeline opt.Pipeline, flags []string, limit oracle.Limit) opt.Pipeline {
	diesBy := func(last int) bool {
		passes := oracle.Passes{Pipeline: pipeline[:last+1].String(), Flags: flags}
		return o.try(ctx, trial{Passes: passes, Traced: true, Limit: limit}, []*ir.Module{m})[0] != nil
	}
	if !o.isIsolated() || !diesBy(len(pipeline)-1) {
		return pipeline
	}
	return pipeline[:sort.Search(len(pipeline)-1, diesBy)]
}

// runChild counts the modules that the child gets through, and says what the next one does to it.
func (t tool) runChild(ctx context.Context, what trial) (survived int, _ error) {
	request, err := json.Marshal(what)
	if err != nil {
		return 0, err
	}
	limits := process.Limits{Time: what.Limit.Within(t.timeout), Memory: what.memory()}
	run, err := process.Command{Args: trialRole.Args(), Env: []string{"GOTRACEBACK=single"}, Stdin: request, Limits: limits}.Run(ctx)
	if err != nil {
		return 0, err
	}
	marks, began := strings.CutPrefix(string(run.Stdout), begun)
	lastWords := process.LastWords(run.Stderr)
	switch {
	case !began:
		return 0, &oracle.Refusal{Reason: "the compiler's own process does not start", Detail: lastWords}
	case len(marks) > 0:
		return len(marks), nil
	case run.End == process.OutOfTime:
		return 0, outOfTime(limits.Time)
	case run.End == process.OutOfMemory:
		return 0, &oracle.Fault{Kind: oracle.Hang, Message: fmt.Sprintf("the compiler does not finish in %d MB of memory", limits.Memory>>20)}
	case run.End == process.Signalled:
		return 0, &oracle.Refusal{Reason: fmt.Sprintf("the compiler was stopped from outside (%v)", run.Signal)}
	}
	cause := strings.TrimPrefix(lastWords, "fatal error: ") + recursion(string(run.Stderr))
	return 0, &oracle.Fault{Kind: oracle.Crash, Signature: cause, Message: cause}
}

// recursion names a function that recurs at the top of a traceback. It is the first by name,
// since the stack may run out anywhere in the cycle.
func recursion(traceback string) string {
	top, _, _ := strings.Cut(traceback, "frames elided")
	ownFrame := regexp.MustCompile(`(?m)^misfold/(?:\w+/)*(\S+)\(.*\)$`)
	var seen, recurring []string
	for _, frame := range ownFrame.FindAllStringSubmatch(top, -1) {
		if slices.Contains(seen, frame[1]) {
			recurring = append(recurring, frame[1])
		}
		seen = append(seen, frame[1])
	}
	if recurring == nil {
		return ""
	}
	return " in " + slices.Min(recurring)
}
