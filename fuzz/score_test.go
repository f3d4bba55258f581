package fuzz_test

import (
	"context"
	"errors"
	"flag"
	"maps"
	"slices"
	"testing"
	"time"

	"misfold/compiler/door"
	"misfold/compiler/opt"
	"misfold/compiler/opt/rules"
	"misfold/emu"
	"misfold/emu/emutest"
	"misfold/fuzz"
	"misfold/fuzz/builtin"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
	"misfold/fuzz/ruletest"
	"misfold/fuzz/subject"
)

var (
	scorePrograms = flag.Int("score-programs", 0, "the length of the hunts that measure the generator; 0 is for quick tests")
	scoreSeed     = flag.Uint64("score-seed", 1, "their seed")
)

// watched is the one worker of a hunt, with a function that sees each round.
type watched struct {
	subject *subject.Subject
	onRound func(fuzz.Job, fuzz.Outcome) error
}

func (w watched) Work(ctx context.Context, jobs <-chan fuzz.Job, deliveries chan<- fuzz.Delivery) error {
	worker := fuzz.NewWorker(w.subject)
	defer worker.Close()
	for job := range jobs {
		outcome, err := worker.Run(ctx, job)
		if err == nil {
			err = w.onRound(job, outcome)
		}
		if err != nil {
			return err
		}
		deliveries <- fuzz.Delivery{Outcome: outcome}
	}
	return nil
}

var errSeenEnough = errors.New("the hunt need not go on")

func watchHunt(t *testing.T, o fuzz.Options, programs int, onRound func(fuzz.Job, fuzz.Outcome) error) {
	h := fuzz.Hunt{Options: o, Seed: scoreSeed, Shards: 1, Count: programs, Crew: watched{o.Subject, onRound}, OnProgress: func(report.Summary) {}}
	if summary, err := h.Run(t.Context()); err != nil && !errors.Is(err, errSeenEnough) || summary.Failed > 0 {
		t.Fatalf("the sound compiler fails on %d programs: %v", summary.Failed, err)
	}
}

func TestScoreOfRewritesFired(t *testing.T) {
	emutest.NeedExecutor(t, emu.Unicorn, emu.Machines()[0])
	idle := map[string]bool{}
	for _, stage := range builtin.Stages() {
		for _, rewrite := range stage.Rewrites {
			idle[rewrite.String()] = true
		}
	}
	all, programs, length, mayIdle := len(idle), 0, *scorePrograms, 0
	if length == 0 {
		length, mayIdle = 2000, all/10
	}
	watchHunt(t, options(t, subject.Choice{}, 1), length, func(job fuzz.Job, outcome fuzz.Outcome) error {
		programs += job.Programs
		for _, name := range slices.Sorted(maps.Keys(outcome.Counts.Coverage)) {
			if idle[name] {
				if delete(idle, name); len(idle) < 5 {
					t.Logf("%s, number %d of %d, fires after %d programs", name, all-len(idle), all, programs)
				}
			}
		}
		if len(idle) <= mayIdle {
			return errSeenEnough
		}
		return nil
	})
	if t.Logf("%d of %d rewrites fire in %d programs", all-len(idle), all, programs); len(idle) > mayIdle {
		t.Errorf("these do not: %v", slices.Sorted(maps.Keys(idle)))
	}
}

// scorer follows a hunt on the sound compiler. It checks a program again with each wrong mutant that would
// apply to it, so one hunt stands for a hunt on each mutant, and knows of none of them.
type scorer struct {
	subject  *subject.Subject
	oracle   oracle.Oracle
	free     map[string]*rules.Rule // the wrong mutants that have not been caught
	tries    map[string]int         // the programs to which each applied
	programs int
	caughtAt []int // after how many programs
}

func (s *scorer) follow(ctx context.Context, job fuzz.Job) error {
	plans, programs, err := job.Contents(ctx, s.subject)
	for _, program := range programs {
		s.programs++
		for i := 0; i < len(plans) && err == nil; i++ {
			err = s.recheck(ctx, plans[i].OptimizerOnly(), program)
		}
	}
	return err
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

func TestScoreOfMutantsCaught(t *testing.T) {
	if *scorePrograms == 0 {
		t.Skip("`make score` runs this")
	}
	o := options(t, subject.Choice{Targets: subject.NoTargets}, 1)
	s, harms := &scorer{subject: o.Subject, tries: map[string]int{}, free: map[string]*rules.Rule{}}, map[ruletest.Harm]int{}
	for _, r := range rules.All() {
		for _, mutant := range r.Mutants() {
			harm := ruletest.Judge(mutant)
			if harms[harm]++; harm == ruletest.Wrong {
				s.free[mutant.Plant] = mutant
			}
		}
	}
	watchHunt(t, o, *scorePrograms, func(job fuzz.Job, _ fuzz.Outcome) error { return s.follow(t.Context(), job) })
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
