package harness

import (
	"bytes"
	"slices"

	"misfold/interp"
	"misfold/interp/refine"
)

// Precedents are runs that were judged right. Compiled for another target, a program mostly starts and ends with
// the very same bytes, and then needs no second look. They serve one Program with one list of inputs and sources.
// The zero value is ready.
type Precedents struct {
	initial []byte   // of the batch that set them
	places  []uint64 // of the variables in that
	runs    []precedent
}

// precedent is the run on one input.
type precedent struct {
	start, end []byte          // end is nil until the run has been judged right
	outcome    *interp.Outcome // likewise
}

// forBatch gives a precedent for each input, or nil if the batch lays out its state otherwise.
func (p *Precedents) forBatch(b *batch) []precedent {
	switch {
	case p == nil:
		return nil
	case p.runs == nil:
		p.initial, p.places, p.runs = b.initial, b.places, make([]precedent, len(b.attempt.Inputs))
	case !bytes.Equal(p.initial, b.initial) || !slices.Equal(p.places, b.places):
		return nil
	}
	return p.runs
}

// set takes a run that returned without a call, if it is the first to be right.
func (p *precedent) set(source, outcome *interp.Outcome, end []byte) {
	if p.outcome == nil && outcome.Ending == interp.Returned && refine.Compare(source, outcome) == nil {
		p.outcome, p.end = outcome, bytes.Clone(end)
	}
}

// vouchFor reports whether the outcome on an input is known to be right.
func (p *Precedents) vouchFor(input int, outcome *interp.Outcome) bool {
	return p != nil && p.runs != nil && p.runs[input].outcome == outcome
}
