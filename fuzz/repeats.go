package fuzz

import (
	"slices"
	"strings"
	"sync"
	"time"

	"misfold/fuzz/oracle"
	"misfold/fuzz/triage"
)

// repeats keeps a fault that fires all the time from eating the hunt, without hiding others behind it.
// A failure that looks like a known fault is examined only while little time has gone on repeats.
// One that looks like none may take much more.
type repeats struct {
	mu     sync.Mutex
	known  []likeness
	wasted time.Duration // on failures that led to nothing new
}

// The shares of the workers' time that may be wasted.
const (
	shareForLookalikes = 0.1
	shareForOthers     = 0.4
)

// likeness is what a failure must have to be a known fault again.
type likeness struct {
	symptom    string
	stage      string
	operations []string
}

func symptom(f *oracle.Failure) string {
	where := "optimiser"
	if f.Plan.CodeGenerator != nil {
		where = f.Plan.Targets[0].Name
	}
	if f.Fault != nil {
		where += " " + f.Fault.Signature
	}
	return string(f.Kind) + " " + where
}

func (l likeness) fits(f *oracle.Failure, operations []string) bool {
	pipeline := f.Plan.Passes.Pipeline
	mayHaveRun := f.Plan.CodeGenerator != nil || strings.Contains(pipeline, l.stage) || strings.Contains(pipeline, "default<")
	hasSignature := f.Fault != nil && f.Fault.Signature != ""
	return l.symptom == symptom(f) && mayHaveRun &&
		(hasSignature || !slices.ContainsFunc(l.operations, func(op string) bool { return !slices.Contains(operations, op) }))
}

func (r *repeats) worthExamining(f *oracle.Failure, worked time.Duration) bool {
	operations := triage.Operations(f.Program.Module)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch share := r.wasted.Seconds() / worked.Seconds(); {
	case slices.ContainsFunc(r.known, func(l likeness) bool { return l.fits(f, operations) }):
		return share < shareForLookalikes
	case slices.ContainsFunc(r.known, func(l likeness) bool { return l.fits(f, l.operations) }):
		return share < shareForOthers
	}
	return true // nothing is known in its passes or on its target
}

// note learns from an examination. The finding is nil if the failure did not happen again.
func (r *repeats) note(f *oracle.Failure, finding *triage.Finding, isNew bool, took time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !isNew {
		r.wasted += took
	}
	if finding == nil {
		return
	}
	l := likeness{symptom(f), finding.Stage, triage.Operations(finding.Reduced.Program.Module)}
	if !slices.ContainsFunc(r.known, func(k likeness) bool {
		return k.symptom == l.symptom && k.stage == l.stage && slices.Equal(k.operations, l.operations)
	}) {
		r.known = append(r.known, l)
	}
}
