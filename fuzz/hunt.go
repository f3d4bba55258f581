package fuzz

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"misfold/corpus"
	"misfold/fuzz/gen"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
	"misfold/fuzz/subject"
	"misfold/fuzz/triage"
)

// Hunt says what to generate and when to stop. With no limit it runs until its context ends.
type Hunt struct {
	Options
	Seed          *uint64 // nil goes on with the campaign's, or else draws one
	Shard, Shards int     // takes every Shards-th round, from number Shard on
	Time          time.Duration
	Count         int
	First         bool  // stop at the first finding
	Seeds         Seeds // functions to mutate, if any
	OnProgress    func(report.Summary)
}

const (
	showEvery = 250 * time.Millisecond
	saveEvery = 2 * time.Second
)

// hunter is a hunt under way. Its work comes in rounds, each drawn from the seed and its number alone,
// so that any number of workers checks the same programs, and a later hunt can go on from a number.
type hunter struct {
	Hunt
	*ledger
	seed     uint64
	campaign *corpus.Campaign
	earlier  corpus.Progress
	repeats  repeats
	stop     context.CancelFunc

	rounds       sync.Mutex
	next, passed int // rounds handed out, and one past the highest that is done
	left         int // programs, if Count limits them
}

// Run hunts, and sums up this run alone.
func (h Hunt) Run(ctx context.Context) (_ report.Summary, err error) {
	r := &hunter{Hunt: h, ledger: newLedger(h.Options), left: h.Count}
	if r.campaign, err = h.Store.Begin(); err != nil {
		return report.Summary{}, err
	}
	defer func() { err = errors.Join(err, r.campaign.Close()) }()
	if r.earlier, err = h.Store.Progress(); err != nil {
		return report.Summary{}, err
	}
	switch {
	case h.Seed != nil:
		r.seed = *h.Seed
	case r.earlier.Format != 0:
		r.seed = r.earlier.Seed
	default:
		r.seed = uint64(rand.Uint32())
	}
	r.next = r.earlier.Next[r.stream()]
	r.passed = r.next

	ctx, r.stop = context.WithCancel(ctx)
	defer r.stop()
	if h.Time > 0 {
		defer time.AfterFunc(h.Time, r.stop).Stop()
	}
	done := make(chan error)
	go func() { done <- r.work(ctx, r.worker) }()
	err = r.watch(done)
	return r.summary(), errors.Join(err, r.save())
}

func (h *hunter) stream() string {
	return fmt.Sprintf("seed %d, shard %d/%d", h.seed, h.Shard+1, h.Shards)
}

// watch shows and saves progress until the workers are done.
func (h *hunter) watch(done <-chan error) error {
	show, save := time.NewTicker(showEvery), time.NewTicker(saveEvery)
	defer show.Stop()
	defer save.Stop()
	for {
		select {
		case err := <-done:
			return err
		case <-show.C:
			h.OnProgress(h.summary())
		case <-save.C:
			if err := h.save(); err != nil {
				h.stop()
				<-done
				return err
			}
		}
	}
}

func (h *hunter) save() error {
	now := h.summary()
	progress := corpus.Progress{Counts: now.Counts, Seconds: h.earlier.Seconds + now.Seconds, Seed: h.seed}
	progress.Counts.Add(h.earlier.Counts)
	for stream, next := range h.earlier.Next {
		progress.Next.Add(stream, next)
	}
	h.rounds.Lock()
	progress.Next.Add(h.stream(), h.passed-h.earlier.Next[h.stream()])
	h.rounds.Unlock()
	return h.campaign.Save(progress)
}

// take hands out the next round, which has no programs once the count is reached.
func (h *hunter) take(ctx context.Context) (number int, round subject.Round, rng *rand.Rand, err error) {
	h.rounds.Lock()
	defer h.rounds.Unlock()
	number, h.next = h.next, h.next+1
	rng = rand.New(rand.NewPCG(h.seed, uint64(number*h.Shards+h.Shard)))
	if round, err = h.Hunt.Subject.Vary(ctx, rng); h.Count > 0 {
		round.Programs = min(round.Programs, h.left)
		h.left -= round.Programs
	}
	return number, round, rng, err
}

func (h *hunter) worker(ctx context.Context, t triage.Triage) error {
	for ctx.Err() == nil {
		number, round, rng, err := h.take(ctx)
		if err != nil || round.Programs == 0 {
			return err
		}
		results, err := checkUnder(ctx, t.Oracle, round.Plans, h.programs(round, rng))
		if err != nil {
			return err
		}
		for i := range results {
			if results[i].Failure == nil {
				continue
			}
			if err := h.pursue(ctx, t, &results[i]); err != nil {
				return err
			}
		}
		h.count(results)
		h.rounds.Lock()
		h.passed = max(h.passed, number+1)
		h.rounds.Unlock()
	}
	return nil
}

func (h *hunter) programs(round subject.Round, rng *rand.Rand) []oracle.Program {
	programs := make([]oracle.Program, round.Programs)
	for i := range programs {
		if len(h.Seeds) > 0 && i%2 == 1 {
			programs[i] = h.Seeds.mutant(rng)
		} else {
			p := gen.Generate(gen.Seeded(rng.Uint64()), round.Config)
			programs[i] = oracle.ProgramOf(p.Entry, p.Inputs...)
		}
	}
	return programs
}

// checkUnder gives each program one result for all the plans.
func checkUnder(ctx context.Context, o *oracle.Oracle, plans []oracle.Plan, programs []oracle.Program) ([]oracle.Result, error) {
	merged := make([]oracle.Result, len(programs))
	for _, plan := range plans {
		results, err := o.Check(ctx, plan, programs)
		if err != nil {
			return nil, err
		}
		for i, result := range results {
			merged[i].Merge(result)
		}
	}
	return merged, nil
}

// pursue examines a failure, unless that is likely to be time lost on a known fault.
func (h *hunter) pursue(ctx context.Context, t triage.Triage, result *oracle.Result) error {
	f, started := result.Failure, time.Now()
	if h.First && ctx.Err() != nil || !h.repeats.worthExamining(f, started.Sub(h.started)*time.Duration(h.Hunt.Workers)) {
		if f.Kind == oracle.Hang {
			result.Verdict, result.Reason = oracle.Inconclusive, "slow to compile, like a known hang"
		}
		return nil
	}
	finding, isNew, err := h.examine(ctx, t, result)
	h.repeats.note(f, finding, isNew, time.Since(started))
	if finding != nil && h.First {
		h.stop()
	}
	return err
}
