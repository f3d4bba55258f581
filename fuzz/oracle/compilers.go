// Package oracle decides whether a compiler got a program right.
//
// The source is interpreted. So is the optimiser's output, since most of an optimiser's faults only add
// poison or UB, which no CPU shows. What a code generator makes is emulated. Both are compared with the
// source alone; the stages in between only serve to assign blame.
package oracle

import (
	"cmp"
	"context"
	"time"

	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/object"
	"misfold/fuzz/harness"
)

// Tool is an optimiser or a code generator under test. It serves any number of goroutines.
type Tool interface {
	// Name is the compiler with its version, as a finding records it.
	Name() string
	// Print gives a module in the dialect that the tool reads.
	Print(m *ir.Module) ([]byte, error)
}

// Optimizer turns IR into IR, a batch at a time. It does not change its input.
type Optimizer interface {
	Tool
	// Adapt makes m what the tool will understand it to be: its layout is filled in, and what the
	// version cannot read is dropped.
	Adapt(ctx context.Context, m *ir.Module, passes Passes) error
	Optimize(ctx context.Context, batch []*ir.Module, passes Passes, limit Limit) []Optimized
	// Trace lists the passes that change m, in order, and last of all any that fails.
	Trace(ctx context.Context, m *ir.Module, passes Passes, limit Limit) ([]Step, error)
	// Command is the words that run the passes on a file, for a report.
	Command(passes Passes, file string) []string
}

// CodeGenerator turns IR into objects, a batch at a time. It may destroy its input.
type CodeGenerator interface {
	Tool
	Compile(ctx context.Context, batch []*ir.Module, target *Target, limit Limit) []Compiled
	Command(target *Target, file string) []string
}

// Passes is what an optimiser is asked to do.
type Passes struct {
	Pipeline string
	Flags    []string
}

// Target is a machine, with the way in which one code generator is to compile for it.
type Target struct {
	Name   string // of the machine, for counts and blame
	Stage  string // if not empty, what is blamed in place of Name
	Triple string
	Flags  []string
	Layout *ir.Layout

	Run       *harness.Target
	CannotRun error // why there is no Run: its code can only be compiled
}

// Limit cuts a compiler short. The zero value leaves it be.
type Limit struct {
	Bisect   bool // stop the optional rewrites after the first few, and list those that fired
	Rewrites int
	Time     time.Duration // if it is not zero, and less than the tool's own timeout, it takes its place
}

// Within is the time that a tool with the given timeout gets.
func (l Limit) Within(timeout time.Duration) time.Duration {
	return min(timeout, cmp.Or(l.Time, timeout))
}

// Rewrite is an optional step of a compiler. Of LLVM's, only the name of the stage is known.
type Rewrite = *door.Rewrite

// Optimized is an optimiser's answer for one module.
type Optimized struct {
	Module    *ir.Module
	Unchanged bool      // if known
	Rewrites  []Rewrite // those that fired, if the tool can tell; some can only when bisecting
	Err       error
}

// Compiled is a code generator's answer for one module.
type Compiled struct {
	Object   *object.File   // may be shared with others of the batch
	Beside   []*object.File // are linked with Object, and shared as it is
	Prefix   string         // of this module's symbols there
	Rewrites []Rewrite
	Err      error
}

// Step is one pass of a trace.
type Step struct {
	Stage string
	UpTo  string                     // the pipeline as far as this step; empty if the tool cannot say
	Alone []string                   // pipelines that may repeat this step by itself, the plainest first
	After func() (*ir.Module, error) // the module that it left, which the caller may release; nil if it failed
}

// Kind is a kind of finding.
type Kind string

// The kinds.
const (
	Miscompile Kind = "miscompile"
	Crash      Kind = "crash"
	Hang       Kind = "hang"
	InvalidIR  Kind = "invalid-ir"
)

// Fault is the error of a compiler that crashed, hung or made invalid IR. It is a finding.
type Fault struct {
	Kind      Kind
	Stage     string // if the compiler tells
	Function  string // likewise
	Signature string // stays the same while the program shrinks
	Message   string
}

func (f *Fault) Error() string { return f.Message }

// Refusal is the error of a compiler that cannot take a program, or whose answer we cannot take.
// It is never a finding. Any other error of a compiler ends the whole run.
type Refusal struct {
	Reason string // has no particulars, so that reasons can be counted
	Detail string
}

func (r *Refusal) Error() string {
	if r.Detail == "" {
		return r.Reason
	}
	return r.Reason + ": " + r.Detail
}
