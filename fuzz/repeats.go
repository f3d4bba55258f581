package fuzz

import (
	"slices"
	"strings"
	"time"

	"misfold/fuzz/oracle"
	"misfold/fuzz/triage"
)

// repeats keeps a fault that fires all the time from eating the hunt, without hiding others behind it.
// A failure that looks like a known fault is examined only while little time has gone on repeats.
// One that looks like none may take much more.
type repeats struct {
	known []Likeness // the job's, and then those learned in it
	given int        // how many are the job's
	began time.Time  // the job

	worked time.Duration // on earlier jobs
	wasted time.Duration // on failures that led to nothing new
}

// The shares of a worker's time that may be wasted.
const (
	shareForLookalikes = 0.1
	shareForOthers     = 0.4
)

// Likeness is what a failure must have to be a known fault again.
type Likeness struct {
	ID         string // of the fault
	Symptom    string
	Stage      string
	Operations []string
}

func (l Likeness) equals(other Likeness) bool {
	return l.ID == other.ID && l.Symptom == other.Symptom && slices.Equal(l.Operations, other.Operations)
}

// begin starts a job. What the worker learned in earlier ones comes back with it, if the hunt has heard of it.
func (r *repeats) begin(known []Likeness) {
	r.known, r.given, r.began = slices.Clip(known), len(known), time.Now()
}

// end gives what the job has taught.
func (r *repeats) end() []Likeness {
	r.worked += time.Since(r.began)
	return r.known[r.given:]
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

func (l Likeness) fits(f *oracle.Failure, operations []string) bool {
	pipeline := f.Plan.Passes.Pipeline
	mayHaveRun := f.Plan.CodeGenerator != nil || strings.Contains(pipeline, l.Stage) || strings.Contains(pipeline, "default<")
	hasSignature := f.Fault != nil && f.Fault.Signature != ""
	return l.Symptom == symptom(f) && mayHaveRun &&
		(hasSignature || !slices.ContainsFunc(l.Operations, func(op string) bool { return !slices.Contains(operations, op) }))
}

func (r *repeats) worthExamining(f *oracle.Failure) bool {
	operations := triage.Operations(f.Program.Module)
	switch share := r.wasted.Seconds() / (r.worked + time.Since(r.began)).Seconds(); {
	case slices.ContainsFunc(r.known, func(l Likeness) bool { return l.fits(f, operations) }):
		return share < shareForLookalikes
	case slices.ContainsFunc(r.known, func(l Likeness) bool { return l.fits(f, l.Operations) }):
		return share < shareForOthers
	}
	return true // nothing is known in its passes or on its target
}

// note learns from an examination, and reports whether it found a fault that is new to the hunt.
// The finding is nil if the failure did not happen again.
func (r *repeats) note(f *oracle.Failure, finding *triage.Finding, took time.Duration) (isNew bool) {
	if finding != nil {
		l := Likeness{finding.Header(finding.Reduced).ID(), symptom(f), finding.Stage, triage.Operations(finding.Reduced.Program.Module)}
		isNew = !slices.ContainsFunc(r.known, func(k Likeness) bool { return k.ID == l.ID })
		if !slices.ContainsFunc(r.known, l.equals) {
			r.known = append(r.known, l)
		}
	}
	if !isNew {
		r.wasted += took
	}
	return isNew
}
