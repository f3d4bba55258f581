package fuzz_test

import (
	"testing"
	"time"

	"misfold/corpus"
	"misfold/emu/emutest"
	"misfold/fuzz"
	"misfold/fuzz/report"
	"misfold/fuzz/subject"
	"misfold/fuzz/triage"
)

func TestMain(m *testing.M) { emutest.Main(m) }

func hunt(tb testing.TB, choice subject.Choice, h fuzz.Hunt) report.Summary {
	choice.Timeout = time.Minute
	s, err := subject.Open(tb.Context(), choice)
	if err != nil {
		tb.Fatal(err)
	}
	h.Options = fuzz.Options{Subject: s, Store: corpus.Store{Dir: tb.TempDir()}, Workers: max(h.Workers, 1), OnFinding: func(*triage.Finding, string) {}}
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
		b.Run(name, func(b *testing.B) { hunt(b, choice, fuzz.Hunt{Count: b.N}) })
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
