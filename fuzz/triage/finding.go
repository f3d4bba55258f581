package triage

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"misfold/corpus"
	"misfold/fuzz/abi"
	"misfold/fuzz/oracle"
	"misfold/fuzz/subject"
)

// Finding is a failure that has been seen again, reduced and blamed.
type Finding struct {
	Stage, Cause      string
	Pass              string // in which the failure was met, if known; it may only have called the guilty stage
	Original, Reduced *oracle.Failure
	Versions          string // which of the installed ones have the fault
}

// Shrinker reduces a failure. When ctx ends it gives the best that it has.
type Shrinker func(ctx context.Context, f *oracle.Failure) (*oracle.Failure, error)

// Examine makes a finding of a failure, or gives nil if it does not happen again.
// The end of ctx only cuts the reduction short, so that nothing found is lost.
func (t Triage) Examine(ctx context.Context, f *oracle.Failure, shrink Shrinker) (_ *Finding, err error) {
	sure := context.WithoutCancel(ctx)
	// A crash or a hang of a module by itself, with the whole timeout, may have taken long. It is seen again in the end.
	if asConfirmed := f.Fault != nil && f.Plan.Limit.Time == 0 && (f.Plan.CodeGenerator == nil || f.Program.Entry == nil); !asConfirmed {
		if f, err = t.confirm(sure, f); f == nil {
			return nil, err
		}
	}
	reduced, pass := f, ""
	// A smaller program may let a pass be isolated that a larger one did not.
	for round := range 2 {
		isolated, guilty, err := t.Isolate(sure, reduced)
		if err != nil {
			return nil, err
		}
		if pass = cmp.Or(guilty, pass); round > 0 && isolated == reduced {
			break
		}
		if reduced, err = shrink(ctx, isolated); err != nil {
			return nil, err
		}
		if !abi.Mixes(reduced.Plan) && (reduced.Plan.Optimizer == nil || reduced.Plan.Passes.Pipeline == pass) {
			break
		}
	}
	if reduced, err = t.confirm(sure, reduced); reduced == nil && err == nil {
		reduced, err = t.confirm(sure, f)
	}
	if reduced == nil {
		return nil, err
	}
	return t.blamed(sure, f, reduced, pass)
}

// Recognise makes a finding of a failure that needs no reducing, such as that of a stored finding.
func (t Triage) Recognise(ctx context.Context, f *oracle.Failure) (*Finding, error) {
	isolated, pass, err := t.Isolate(ctx, f)
	if err != nil {
		return nil, err
	}
	return t.blamed(ctx, f, isolated, pass)
}

func (t Triage) blamed(ctx context.Context, original, reduced *oracle.Failure, pass string) (_ *Finding, err error) {
	finding := &Finding{Pass: pass, Original: original, Reduced: reduced}
	if simpler := t.inSimplifier(ctx, reduced); simpler != nil {
		finding.Reduced, pass = simpler, simpler.Plan.Passes.Pipeline
	}
	finding.Stage, finding.Cause, err = t.blame(ctx, finding.Reduced, pass)
	return finding, err
}

// TryVersions fills in which of the installed versions of LLVM have the fault.
func (t Triage) TryVersions(ctx context.Context, finding *Finding) {
	f := finding.Reduced
	var bad, good []string
	for _, version := range t.Subject.Versions(ctx, f.Plan) {
		version.Plan.Budget, version.Plan.Limit.Time = retryBudget, quickHang
		if again, err := t.repeat(ctx, f.Kind, version.Plan, f.Program); again != nil {
			bad = append(bad, strconv.Itoa(version.Major))
		} else if err == nil {
			good = append(good, strconv.Itoa(version.Major))
		}
	}
	if len(bad)+len(good) > 1 {
		finding.Versions = fmt.Sprintf("of the installed versions, seen in %s", cmp.Or(strings.Join(bad, ", "), "none"))
		if len(good) > 0 {
			finding.Versions += "; not seen in " + strings.Join(good, ", ")
		}
	}
}

// Header describes a failure of the finding: its Original or its Reduced.
func (finding *Finding) Header(f *oracle.Failure) corpus.Header {
	h := corpus.Header{Kind: string(f.Kind), Stage: finding.Stage, Cause: finding.Cause}
	subject.Record(f.Plan, &h)
	var notes []string
	if f.Fault != nil {
		h.Problem = f.Fault.Message
	} else {
		h.Problem = f.Mismatch.Kind.String()
		if f.Mismatch.Where != "" {
			h.Problem += " (" + f.Mismatch.Where + ")"
		}
		h.Function, h.Input = f.Program.Entry.Name, f.Program.Inputs[0].String()
		h.Expected, h.Actual = f.Mismatch.Expected, f.Mismatch.Actual
		if len(f.Program.Tapes) > 0 {
			h.Choices = f.Program.Tapes[0].String()
		}
	}
	if f.NeedsUndef {
		notes = append(notes, corpus.UndefNote)
	}
	if len(f.Executors) > 0 {
		notes = append(notes, "run in "+strings.Join(f.Executors, " and "))
	}
	if finding.Versions != "" {
		notes = append(notes, finding.Versions)
	}
	h.Notes = strings.Join(notes, "\n")
	return h
}

// File is a failure of the finding as a file that replays it, in the dialect of the tool that reads it.
func (finding *Finding) File(f *oracle.Failure) ([]byte, error) {
	text, err := f.Plan.FirstTool().Print(f.Program.Module)
	return append(finding.Header(f).Format(), text...), err
}
