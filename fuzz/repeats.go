package fuzz

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"time"

	"misfold/fuzz/oracle"
	"misfold/fuzz/triage"
)

// repeats keeps a fault that fires all the time from eating the hunt, without hiding others behind it.
// The more a failure looks like a known fault, the less time may have gone on repeats for it to be examined.
type repeats struct {
	known []Likeness // the job's, and then those learned in it
	given int        // how many are the job's
	began time.Time  // the job

	lookalikes map[string]uint // how many each fault has had
	worked     time.Duration   // on earlier jobs
	wasted     time.Duration   // on failures that led to nothing new
}

// The shares of a worker's time that may be wasted.
const (
	shareForLookalikes = 0.03
	shareForSamples    = 0.15 // the 1st, 2nd, 4th, 8th... lookalike of a fault, so that frequent ones leave time for the rare
	shareForOthers     = 0.3
)

// Likeness is what a failure must have to be a known fault again.
type Likeness struct {
	ID      string // of the fault
	Symptom string
	Pass    string // in which it was met
	Traits  []string
}

func (l Likeness) equals(other Likeness) bool {
	return l.ID == other.ID && l.Symptom == other.Symptom && l.Pass == other.Pass && slices.Equal(l.Traits, other.Traits)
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
	words := []string{string(f.Kind), "optimiser"}
	if f.Plan.CodeGenerator != nil {
		words[1] = cmp.Or(f.Plan.Targets[0].Stage, f.Plan.Targets[0].Name)
	}
	if f.Fault != nil {
		words = append(words, f.Fault.Stage, f.Fault.Signature)
	} else if f.NeedsUndef {
		words = append(words, "undef")
	}
	return strings.Join(words, " ")
}

// isNear reports whether a failure shows in the same way, and where the fault may have run.
func (l Likeness) isNear(f *oracle.Failure) bool {
	pipeline := f.Plan.Passes.Pipeline
	return l.Symptom == symptom(f) &&
		(f.Plan.CodeGenerator != nil || strings.Contains(pipeline, l.Pass) || strings.Contains(pipeline, "default<"))
}

func (r *repeats) worthExamining(f *oracle.Failure) bool {
	near := slices.DeleteFunc(slices.Clone(r.known), func(l Likeness) bool { return !l.isNear(f) })
	if len(near) == 0 {
		return true
	} else if f.Kind == oracle.Crash && f.Fault.Stage != "" && f.Fault.Signature != "" {
		return false // these two name the fault
	}
	traits := triage.Traits(f.Program.Module)
	share := r.wasted.Seconds() / (r.worked + time.Since(r.began)).Seconds()
	like := slices.IndexFunc(near, func(l Likeness) bool {
		return !slices.ContainsFunc(l.Traits, func(trait string) bool { return !slices.Contains(traits, trait) })
	})
	if like < 0 {
		return share < shareForOthers
	}
	if r.lookalikes == nil {
		r.lookalikes = map[string]uint{}
	}
	r.lookalikes[near[like].ID]++
	return share < shareForLookalikes || share < shareForSamples && bits.OnesCount(r.lookalikes[near[like].ID]) == 1
}

// note learns from an examination, and reports whether it found a fault that is new to the hunt.
// The finding is nil if the failure did not happen again.
func (r *repeats) note(f *oracle.Failure, finding *triage.Finding, took time.Duration) (isNew bool) {
	if finding != nil {
		l := Likeness{finding.Header(finding.Reduced).ID(), symptom(f), finding.Pass, triage.Traits(finding.Reduced.Program.Module)}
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
