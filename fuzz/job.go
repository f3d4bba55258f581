package fuzz

import (
	"context"

	"misfold/corpus"
	"misfold/fuzz/feedback"
	"misfold/fuzz/gen"
)

// Job is one round of a hunt. It is plain data, and names no command and no path.
type Job struct {
	Round    int
	Recipe   uint64 // draws the passes and the targets
	Seed     uint64 // draws the programs
	Programs int
	Features gen.Features // are on in every generated program
	Parents  []Parent
	Seen     feedback.Set

	Known  []Likeness // of the faults that this hunt has found
	Stored []string   // the IDs of the faults that the campaign holds
	First  bool       // examine no failure after the first finding
}

// Parent is a function of which some of a job's programs are mutants.
type Parent struct {
	corpus.Program
	Mutants int
}

// Outcome is what came of a job. It is plain data too.
type Outcome struct {
	Round    int
	Finished bool // if not, the job was cut short, and only its findings count
	Counts   corpus.Counts
	Found    []Found    // faults that were not among the job's known ones
	Learned  []Likeness // of those faults, and new ones of the known faults
	Kept     []corpus.Input
}

// Delivery is an outcome on its way to the campaign.
type Delivery struct {
	Outcome
	Stored func() // if not nil, is called once the folder holds the outcome
}

// Crew is the workers of a hunt, wherever they are.
type Crew interface {
	// Work runs each job at least once, until jobs is closed or ctx ends. The hunt closes jobs only when
	// it has every outcome, and takes deliveries until Work returns.
	Work(ctx context.Context, jobs <-chan Job, deliveries chan<- Delivery) error
}
