package fuzz_test

import (
	"context"
	"flag"
	"maps"
	"slices"
	"testing"
	"time"

	"misfold/compiler/door"
	"misfold/compiler/opt"
	"misfold/compiler/opt/rules"
	"misfold/fuzz"
	"misfold/fuzz/builtin"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
	"misfold/fuzz/ruletest"
	"misfold/fuzz/subject"
)

var (
	scorePrograms = flag.Int("score-programs", 0, "the length of the hunt that gives the mutation score; 0 skips it")
	scoreSeed     = flag.Uint64("score-seed", 1, "the seed of that hunt")
)

// scorer is the one worker of a hunt on the sound compiler. It checks a program again with each wrong mutant
// that would apply to it, so one hunt stands for a hunt on each mutant, and knows of none of them.
type scorer struct {
	subject  *subject.Subject
	oracle   oracle.Oracle
	free     map[string]*rules.Rule // the wrong mutants that have not been caught
	tries    map[string]int         // the programs to which each applied
	programs int
	caughtAt []int // after how many programs
}

func (s *scorer) Work(ctx context.Context, jobs <-chan fuzz.Job, deliveries chan<- fuzz.Delivery) error {
	worker := fuzz.NewWorker(s.subject)
	defer worker.Close()
	for job := range jobs {
		outcome, err := worker.Run(ctx, job)
		if err != nil {
			return err
		}
		deliveries <- fuzz.Delivery{Outcome: outcome}
		plans, programs, err := job.Contents(ctx, s.subject)
		for _, program := range programs {
			s.programs++
			for i := 0; i < len(plans) && err == nil; i++ {
				err = s.recheck(ctx, plans[i].OptimizerOnly(), program)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *scorer) recheck(ctx context.Context, plan oracle.Plan, program oracle.Program) error {
	pipeline, err := opt.ParsePipeline(plan.Passes.Pipeline)
	if err != nil {
		return err
	}
	var applying []string
	err = pipeline.Run(program.Module.Clone(), opt.Options{Door: &door.Door{OnMutant: func(name string) {
		if s.free[name] != nil && !slices.Contains(applying, name) {
			applying = append(applying, name)
		}
	}}})
	if err != nil {
		return err
	}
	for _, name := range applying {
		s.tries[name]++
		if plan.Optimizer, err = builtin.NewOptimizer(name, time.Minute, builtin.Unprotected); err != nil {
			return err
		}
		results, err := s.oracle.Check(ctx, plan, []oracle.Program{program})
		if err != nil {
			return err
		}
		if results[0].Verdict == oracle.Failed {
			delete(s.free, name)
			s.caughtAt = append(s.caughtAt, s.programs)
		}
	}
	return nil
}

func TestMutationScore(t *testing.T) {
	if *scorePrograms == 0 {
		t.Skip("`make mutants` runs this")
	}
	h := fuzz.Hunt{Options: options(t, subject.Choice{Targets: subject.NoTargets}, 1), Seed: scoreSeed, Shards: 1, Count: *scorePrograms, OnProgress: func(report.Summary) {}}
	s, harms := &scorer{subject: h.Subject, tries: map[string]int{}, free: map[string]*rules.Rule{}}, map[ruletest.Harm]int{}
	for _, r := range rules.All() {
		for _, mutant := range r.Mutants() {
			harm := ruletest.Judge(mutant)
			if harms[harm]++; harm == ruletest.Wrong {
				s.free[mutant.Plant] = mutant
			}
		}
	}
	h.Crew = s
	if summary, err := h.Run(t.Context()); err != nil || summary.Counts.Failed > 0 {
		t.Fatalf("the sound compiler fails on %d programs: %v", summary.Counts.Failed, err)
	}
	for _, name := range slices.Sorted(maps.Keys(s.free)) {
		t.Logf("missed %s, in %d tries: %s", name, s.tries[name], s.free[name].Text)
	}
	wrong := harms[ruletest.Wrong]
	t.Logf("mutants: %v", harms)
	for programs := *scorePrograms; programs >= 1000; programs /= 2 {
		caught, _ := slices.BinarySearch(s.caughtAt, programs+1)
		t.Logf("%6d programs catch %d of %d (%.1f%%)", programs, caught, wrong, 100*float64(caught)/float64(wrong))
	}
	if 100*len(s.caughtAt) < 95*wrong {
		t.Error("under 95% of the wrong mutants are caught")
	}
}
