package fuzz_test

import (
	"cmp"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"misfold/compiler/asm"
	"misfold/compiler/codegen"
	"misfold/corpus"
	"misfold/emu"
	"misfold/emu/emutest"
	"misfold/fuzz"
	"misfold/fuzz/builtin"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
	"misfold/fuzz/subject"
	"misfold/targets"
)

func TestMain(m *testing.M) {
	builtin.ServeIfChild()
	emutest.Main(m)
}

func options(tb testing.TB, choice subject.Choice, workers int) fuzz.Options {
	choice.Timeout = cmp.Or(choice.Timeout, time.Minute)
	s, err := subject.Open(tb.Context(), choice)
	if err != nil {
		tb.Fatal(err)
	}
	return fuzz.Options{Subject: s, Store: corpus.Store{Dir: tb.TempDir()}, Workers: workers, OnFinding: func(report.Notice, string) {}}
}

func hunt(tb testing.TB, choice subject.Choice, h fuzz.Hunt) report.Summary {
	h.Options = options(tb, choice, max(h.Workers, 1))
	h.Seed, h.Shards, h.OnProgress = new(uint64(1)), 1, func(report.Summary) {}
	summary, err := h.Run(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	return summary
}

func BenchmarkHunt(b *testing.B) {
	for name, choice := range map[string]subject.Choice{
		"builtin":     {},
		"optimiser":   {Targets: subject.NoTargets},
		"instcombine": {Opt: "opt-22 -passes=instcombine"},
		"opt+llc":     {Opt: "opt-22 -O2", LLC: "llc-22"},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			choice.Isolation = builtin.Expendable // as in a worker process
			hunt(b, choice, fuzz.Hunt{Count: b.N})
		})
	}
}

func BenchmarkFindAndReduce(b *testing.B) {
	for _, plant := range []string{"fcmp-undef", "hoist-flags", "memchr-no-range-check"} {
		b.Run(plant, func(b *testing.B) {
			for b.Loop() {
				hunt(b, subject.Choice{Plant: plant, Targets: subject.NoTargets}, fuzz.Hunt{First: true})
			}
		})
	}
}

func needEmulator(t *testing.T) { emutest.NeedExecutor(t, emu.Unicorn, emu.MachineNamed("x86_64")) }

func TestHuntIsClean(t *testing.T) {
	needEmulator(t)
	const programs = 1000
	s := hunt(t, subject.Choice{}, fuzz.Hunt{Count: programs, Options: fuzz.Options{Workers: 2}})
	for _, f := range s.Findings {
		text, _ := os.ReadFile(f.File())
		t.Errorf("%s", text)
	}
	if s.Programs != programs || s.OK < programs*95/100 {
		t.Errorf("%d of %d programs are ok: %v", s.OK, s.Programs, s.Reasons)
	}
	for reason := range s.Reasons {
		if strings.HasPrefix(reason, oracle.OwnBug) {
			t.Error(reason)
		}
	}
	for _, target := range targets.Default() {
		if s.Targets[target.Name] < programs*9/10 {
			t.Errorf("only %d programs ran on %s", s.Targets[target.Name], target.Name)
		}
	}
}

// The hunts are long enough for kept inputs to steer them.
func TestProgramsDependOnNeitherWorkersNorStops(t *testing.T) {
	choice := subject.Choice{Targets: subject.NoTargets, Passes: "early-cse,instsimplify"}
	campaign := func(workers int, counts ...int) (corpus.Counts, []string) {
		h := fuzz.Hunt{Options: options(t, choice, workers), Seed: new(uint64(1)), Shards: 1, OnProgress: func(report.Summary) {}}
		for _, h.Count = range counts {
			if _, err := h.Run(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		progress, err := h.Store.Progress()
		inputs, errInputs := h.Store.InputNames()
		if err != nil || errInputs != nil {
			t.Fatal(err, errInputs)
		}
		return progress.Counts, inputs
	}
	round, err := options(t, choice, 1).Subject.Vary(t.Context(), rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	counts, inputs := campaign(1, 90*round.Programs)
	otherCounts, otherInputs := campaign(3, 70*round.Programs, 20*round.Programs)
	if len(inputs) == 0 || !slices.Equal(inputs, otherInputs) {
		t.Errorf("one worker kept %d inputs, and three with a stop %d", len(inputs), len(otherInputs))
	}
	if !reflect.DeepEqual(counts, otherCounts) {
		t.Errorf("one worker: %+v\nthree, with a stop: %+v", counts, otherCounts)
	}
}

func TestPlantsAreFoundBlamedAndReduced(t *testing.T) {
	needEmulator(t)
	for _, plant := range builtin.Plants() {
		t.Run(plant.Name, func(t *testing.T) {
			t.Parallel()
			// Only the planted stage's half of the compiler takes part, which is several times quicker.
			choice := subject.Choice{Plant: plant.Name, Targets: subject.NoTargets}
			if targets.Named(plant.Stage.Name) != nil {
				choice.Targets = plant.Stage.Name
			} else if slices.Contains(codegen.Stages(), plant.Stage) {
				choice.Targets = ""
			}
			s := hunt(t, choice, fuzz.Hunt{First: true, Count: 30_000})
			if len(s.Findings) != 1 || s.Findings[0].Stage != plant.Stage.Name {
				t.Fatalf("after %d programs: %+v", s.Programs, s.Findings)
			}
			if m, err := asm.ReadFile(s.Findings[0].File()); err != nil || m.Size() > 16 {
				t.Errorf("%v\n%s", err, asm.Print(m))
			}
			if again := check(t, subject.Choice{}, s.Findings[0].File()); again.Failed != 1 {
				t.Errorf("the finding does not replay: %+v", again)
			}
		})
	}
}
