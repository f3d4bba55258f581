package fuzz

import (
	"context"
	"math/rand/v2"

	"misfold/corpus"
	"misfold/fuzz/feedback"
	"misfold/fuzz/gen"
)

// schedule draws a hunt's jobs. Each comes from the seed, its number, and the inputs that were kept before its horizon.
type schedule struct {
	Hunt
	seed   uint64
	stream *corpus.Stream
	guide  *feedback.Guide
	next   int // round
	left   int // programs, if Count limits them
}

const (
	guidedRounds = 4 // one round in so many goes back to one that paid
	litter       = 3 // mutants of one parent
)

func newSchedule(h Hunt, seed uint64, progress *corpus.Progress) (*schedule, error) {
	name := corpus.StreamName(seed, h.Shard, h.Shards)
	s := &schedule{Hunt: h, seed: seed, stream: progress.Stream(name), guide: feedback.NewGuide(name), left: h.Count}
	s.next = s.stream.Next
	names, err := h.Store.InputNames()
	if err != nil {
		return nil, err
	}
	kept := make([]feedback.Kept, len(names))
	for i, name := range names {
		input, err := h.Store.Input(name)
		if err != nil {
			return nil, err
		}
		kept[i] = feedback.Kept{Name: name, Origin: input.Origin}
	}
	s.guide.Add(kept...)
	return s, nil
}

// isSpent reports whether the jobs have all the programs that were asked for.
func (s *schedule) isSpent() bool { return s.Count > 0 && s.left == 0 }

// draw gives the next job, or nil if there is none or it must wait for earlier ones.
func (s *schedule) draw(ctx context.Context) (*Job, error) {
	for s.stream.IsDone(s.next) {
		s.next++
	}
	if s.isSpent() || feedback.Horizon(s.next) > s.stream.Next {
		return nil, nil
	}
	rng := rand.New(rand.NewPCG(s.seed, uint64(s.next*s.Shards+s.Shard)))
	job := &Job{Round: s.next, Recipe: rng.Uint64(), Seed: rng.Uint64(), Seen: s.guide.Advance(s.next)}
	job.First = s.First && s.Store.Known == nil // a worker cannot tell which faults are listed
	lead, guided := s.guide.Lead(rng)
	if guided = guided && rng.IntN(guidedRounds) == 0; guided {
		job.Recipe, job.Features = lead.Recipe, gen.Features(lead.Features&rng.Uint64())
	}
	round, err := roundOf(ctx, s.Subject, job.Recipe)
	if err != nil {
		return nil, err
	}
	if job.Programs = round.Programs; s.Count > 0 {
		job.Programs = min(job.Programs, s.left)
		s.left -= job.Programs
	}
	for n := job.Programs / 2; n > 0 && len(s.Seeds) > 0; n -= litter {
		job.Parents = append(job.Parents, Parent{s.Seeds[rng.IntN(len(s.Seeds))], min(n, litter)})
	}
	for n, k := job.Programs/4, lead; n > 0 && guided; n, k = n-litter, s.guide.Any(rng) {
		// A user may prune the folder during a hunt.
		if input, err := s.Store.Input(k.Name); err == nil {
			job.Parents = append(job.Parents, Parent{input.Program, min(n, litter)})
		}
	}
	s.next++
	return job, nil
}

// keep stores the inputs of a round, for later rounds to learn from.
func (s *schedule) keep(round int, inputs []corpus.Input) error {
	for _, input := range inputs {
		input.Stream, input.Round = corpus.StreamName(s.seed, s.Shard, s.Shards), round
		name, err := s.Store.Keep(input)
		if err != nil {
			return err
		}
		s.guide.Add(feedback.Kept{Name: name, Origin: input.Origin})
	}
	return nil
}
