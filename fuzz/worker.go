package fuzz

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"misfold/corpus"
	"misfold/fuzz/feedback"
	"misfold/fuzz/gen"
	"misfold/fuzz/oracle"
	"misfold/fuzz/subject"
	"misfold/fuzz/triage"
)

// Worker runs jobs, one at a time, with emulators of its own.
type Worker struct {
	triage  triage.Triage
	repeats repeats
}

// NewWorker tests a subject. It must be closed.
func NewWorker(s *subject.Subject) *Worker {
	return &Worker{triage: triage.Triage{Oracle: &oracle.Oracle{}, Subject: s}}
}

// Close ends the emulators.
func (w *Worker) Close() { w.triage.Oracle.Close() }

// Run does a job. When ctx ends it soon gives what it has, which is no error.
func (w *Worker) Run(ctx context.Context, job Job) (Outcome, error) {
	outcome := Outcome{Round: job.Round}
	w.repeats.begin(job.Known)
	err := w.run(ctx, job, &outcome)
	outcome.Learned = w.repeats.end()
	if outcome.Finished = err == nil; ctx.Err() != nil {
		return outcome, nil
	}
	return outcome, err
}

func (w *Worker) run(ctx context.Context, job Job, outcome *Outcome) error {
	round, err := roundOf(ctx, w.triage.Subject, job.Recipe)
	if err != nil {
		return err
	}
	programs, features := job.programs(round.Config)
	results, byPlan, err := w.triage.Oracle.CheckUnder(ctx, round.Plans, programs)
	if err != nil {
		return err
	}
	observed := feedback.NewRound(job.Seen, len(programs))
	for i, program := range programs {
		for p, plan := range round.Plans {
			observed.Observe(i, program, plan, byPlan[p][i])
		}
		// The mutants of a program that fails would mostly show the same fault.
		if results[i].Verdict != oracle.OK || results[i].Instructions > largestSeed {
			observed.Forget(i)
		}
		if results[i].Failure != nil {
			if err := w.pursue(ctx, job, &results[i], outcome); err != nil {
				return err
			}
		}
	}
	outcome.Counts = countsOf(results)
	outcome.Counts.Coverage = observed.Coverage()
	chosen, yield := observed.Choose()
	for rank, choice := range chosen {
		i := choice.Program
		origin := corpus.Origin{Recipe: job.Recipe, Features: uint64(features[i]), Yield: yield, Reached: choice.Reached}
		outcome.Kept = append(outcome.Kept, corpus.Input{Program: asSeed(programs[i]), Origin: origin})
		// Passes expect each other's output, which has forms that the generator does not write.
		if f := byPlan[0][i].Optimized; rank == 0 && job.Round%2 == 0 && f != nil && f.Module.Size() <= largestSeed {
			origin.Reached = nil
			outcome.Kept = append(outcome.Kept, corpus.Input{Program: asSeed(oracle.ProgramOf(f, programs[i].Inputs...)), Origin: origin})
		}
	}
	if !slices.ContainsFunc(results, func(r oracle.Result) bool { return r.Failure != nil }) {
		release(programs, byPlan)
	}
	return nil
}

// release ends a round of which nothing lives on.
func release(programs []oracle.Program, byPlan [][]oracle.Result) {
	for i, program := range programs {
		program.Module.Release()
		for _, results := range byPlan {
			results[i].Release()
		}
	}
}

func roundOf(ctx context.Context, s *subject.Subject, recipe uint64) (subject.Round, error) {
	return s.Vary(ctx, rand.New(rand.NewPCG(recipe, 0)))
}

// programs are the job's mutants and then its generated programs, with the generator's features for each.
func (job Job) programs(config gen.Config) (programs []oracle.Program, features []gen.Features) {
	rng := rand.New(rand.NewPCG(job.Seed, 0))
	programs = mutants(job.Parents, rng)
	programs = programs[:min(len(programs), job.Programs)]
	features = make([]gen.Features, len(programs))
	config.With |= job.Features
	for len(programs) < job.Programs {
		p := gen.Generate(gen.Seeded(rng.Uint64()), config)
		programs, features = append(programs, oracle.ProgramOf(p.Entry, p.Inputs...)), append(features, p.Features)
	}
	return programs, features
}

// pursue examines a failure, unless that is likely to be time lost on a known fault.
func (w *Worker) pursue(ctx context.Context, job Job, result *oracle.Result, outcome *Outcome) error {
	f, started := result.Failure, time.Now()
	if job.First && len(outcome.Found) == 0 && ctx.Err() != nil {
		return ctx.Err()
	} else if job.First && len(outcome.Found) > 0 || !w.repeats.worthExamining(f) {
		if f.Kind == oracle.Hang {
			result.Verdict, result.Reason = oracle.Inconclusive, "slow to compile, like a known hang"
		}
		return nil
	}
	finding, err := examine(ctx, w.triage, result)
	if isNew := w.repeats.note(f, finding, time.Since(started)); err != nil || !isNew {
		return err
	}
	if !slices.Contains(job.Stored, finding.Header(finding.Reduced).ID()) {
		w.triage.TryVersions(ctx, finding)
	}
	found, err := Describe(finding)
	if err == nil {
		outcome.Found = append(outcome.Found, found)
	}
	return err
}
