package oracle

import (
	"errors"
	"slices"

	"misfold/compiler/ir"
	"misfold/emu"
	"misfold/interp"
	"misfold/interp/refine"
)

// Plan is one way of compiling programs. It has an optimiser, a code generator with targets, or both.
type Plan struct {
	Optimizer     Optimizer
	Passes        Passes
	CodeGenerator CodeGenerator
	Targets       []*Target
	Host          *Target // gives its triple and layout to the programs of a plan that has no targets; may be nil
	Plant         string  // the planted bug of the built-in compiler, for the record
	Limit         Limit   // bisection is of the code generator if there is one, and else of the optimiser
	EachPass      bool    // verify and compare after every pass, where the optimiser's pipeline can be cut
	OptimizeOnce  bool    // what is blind to the layout is optimised under the first target's alone
	AtOnce        int     // if not zero, how many programs of a batch to check at a time
	Budget        int     // how many inputs to try beyond a program's own
	Aimed         int     // how many more to aim at what the optimiser has changed
}

// OptimizerOnly is the plan without its code generator.
func (p Plan) OptimizerOnly() Plan {
	p.CodeGenerator, p.Targets = nil, nil
	return p
}

// CodegenOnly is the plan without its optimiser.
func (p Plan) CodegenOnly() Plan {
	p.Optimizer, p.Passes, p.EachPass = nil, Passes{}, false
	return p
}

// Program is a function to check, with all that it reaches in its module. The oracle only reads it.
type Program struct {
	Module *ir.Module
	Entry  *ir.Func       // nil if the module is only to be compiled
	Inputs []interp.Input // tried first
	Tapes  []interp.Tape  // likewise
	Fuel   int64          // instructions that the source may run on Inputs, in all, beyond the usual for each
}

// ProgramOf is a function with some inputs.
func ProgramOf(entry *ir.Func, inputs ...interp.Input) Program {
	return Program{Module: entry.Module, Entry: entry, Inputs: inputs}
}

// Verdict is what became of a program. Of two verdicts on one program, the greater stands.
type Verdict uint8

// The verdicts.
const (
	Unsupported  Verdict = iota
	Inconclusive         // no input was decided
	OK                   // some input was decided, and none failed
	Failed
)

func (v Verdict) String() string {
	return [...]string{"unsupported", "inconclusive", "ok", "failed"}[v]
}

// Result is the verdict on one program.
type Result struct {
	Verdict        Verdict
	Reason, Detail string   // why it was not decided
	Instructions   int      // before optimisation
	Targets        []string // on which it really ran
	Failure        *Failure

	Optimized *ir.Func    // what the optimiser made of the entry, unless it is known to have done nothing
	Rewrites  [][]Rewrite // of each compilation, in the order in which they fired

	copies []*ir.Module // that the check made
}

// Release lets later checks have the memory of the result's modules, among them those of Optimized and Failure.
// The other results of its batch may share them, and end with it.
func (r *Result) Release() {
	for _, m := range r.copies {
		m.Release()
	}
}

// Merge takes in the verdict and the targets of another result for the same program.
func (r *Result) Merge(other Result) {
	if other.Verdict > r.Verdict || other.Verdict == r.Verdict && r.Reason == "" && r.Failure == nil {
		r.Verdict, r.Reason, r.Detail, r.Failure = other.Verdict, other.Reason, other.Detail, other.Failure
	}
	r.Instructions = max(r.Instructions, other.Instructions)
	for _, name := range other.Targets {
		if !slices.Contains(r.Targets, name) {
			r.Targets = append(r.Targets, name)
		}
	}
}

// Failure is a compiler's mistake, with all that it takes to see it again.
type Failure struct {
	Kind Kind
	// Plan has a code generator, with one target, only if that is where the mistake showed.
	Plan Plan
	// Program has the layout under which it was checked. For a miscompile, its one input is the witness.
	Program   Program
	Optimized *ir.Func // the entry after the optimiser, if that ran to its end

	Fault *Fault // unless it is a miscompile

	Mismatch   *refine.Mismatch
	NeedsUndef bool
	Executors  []string // the emulators that saw it
}

// undecided gives the result for a refusal of a compiler or an emulator, and any other error back.
func undecided(err error) (Result, error) {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return Result{Verdict: Unsupported, Reason: refusal.Reason, Detail: refusal.Detail}, nil
	}
	if unsupported, ok := errors.AsType[*emu.UnsupportedError](err); ok {
		return Result{Verdict: Unsupported, Reason: unsupported.Reason}, nil
	}
	return Result{}, err
}

// FirstTool is the one that reads the source.
func (p Plan) FirstTool() Tool {
	if p.Optimizer != nil {
		return p.Optimizer
	}
	return p.CodeGenerator
}
