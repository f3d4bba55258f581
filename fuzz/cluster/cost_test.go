package cluster

import (
	"context"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"misfold/corpus"
	"misfold/emu/emutest"
	"misfold/fuzz"
	"misfold/fuzz/report"
	"misfold/fuzz/subject"
)

func TestMain(m *testing.M) { emutest.Main(m) }

// echo answers every job at once, with the counts of a real round.
type echo struct{ counts corpus.Counts }

func (echo) Close() {}
func (e echo) Run(_ context.Context, job fuzz.Job) (fuzz.Outcome, error) {
	return fuzz.Outcome{Round: job.Round, Finished: true, Counts: e.counts}, nil
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkCoordinator gives the CPU time of handing out a round of the default hunt and storing its counts,
// when workers never keep the coordinator waiting. It includes the server, and the workers' end of the line as well.
func BenchmarkCoordinator(b *testing.B) {
	s := must(subject.Open(b.Context(), subject.Choice{Timeout: time.Minute}))
	programs := must(s.Vary(b.Context(), rand.New(rand.NewPCG(0, 0)))).Programs
	worker := fuzz.NewWorker(s)
	defer worker.Close()
	sample := must(worker.Run(b.Context(), fuzz.Job{Programs: programs}))

	const realRounds, cores = 24, 200
	hunt := fuzz.Hunt{Seed: new(uint64(1)), Shards: 1, Count: realRounds * programs, OnProgress: func(report.Summary) {},
		Options: fuzz.Options{Subject: s, Store: corpus.Store{Dir: b.TempDir()}, Workers: 1}}
	must(hunt.Run(b.Context())) // keeps inputs for later jobs to carry
	hunt.Count = b.N * programs
	hunt.Crew = Coordinator{Access: Access{Fleet: "test"}, Serve: "0", Dir: hunt.Store.Dir, Log: func(string) {},
		Local: fuzz.Team{Size: cores, Hire: func() fuzz.Runner { return echo{sample.Counts} }}}
	b.ResetTimer()
	before := cpuTime()
	must(hunt.Run(b.Context()))
	b.ReportMetric(float64((cpuTime()-before).Microseconds())/float64(b.N), "CPU-µs/round")
}
