package fuzz

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"misfold/corpus"
	"misfold/fuzz/report"
)

// Hunt says what to generate and when to stop. With no limit it runs until its context ends.
type Hunt struct {
	Options
	Seed          *uint64 // nil goes on with the campaign's, or else draws one
	Shard, Shards int     // takes every Shards-th round, from number Shard on
	Time          time.Duration
	Count         int
	First         bool               // stop at the first finding that is not listed as known
	Replay        bool               // begin by replaying the stored findings
	Seeds         Seeds              // functions to mutate, if any
	Crew          Crew               // nil is Workers goroutines
	OnReplay      func(findings int) // if not nil, hears that a replay begins
	OnProgress    func(report.Summary)
}

const (
	showEvery = 250 * time.Millisecond
	saveEvery = 2 * time.Second
)

// coordinator is a hunt under way. It alone touches the campaign, from one goroutine.
type coordinator struct {
	Hunt
	ledger   *ledger
	schedule *schedule
	campaign *corpus.Campaign
	progress corpus.Progress
	savedAt  time.Time
	unsaved  []func() // the Stored of deliveries

	out    map[int]bool // the rounds that the crew has
	known  []Likeness
	stored []string // the IDs of the campaign's findings
}

// Run hunts, and sums up this run alone.
func (h Hunt) Run(ctx context.Context) (_ report.Summary, err error) {
	c := &coordinator{Hunt: h, ledger: newLedger(h.Options), savedAt: time.Now(), out: map[int]bool{}}
	if c.campaign, err = h.Store.Begin(); err != nil {
		return report.Summary{}, err
	}
	defer func() { err = errors.Join(err, c.campaign.Close()) }()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if h.Time > 0 {
		defer time.AfterFunc(h.Time, stop).Stop()
	}
	if err := c.resume(ctx); err != nil {
		return report.Summary{}, err
	}
	err = c.coordinate(ctx, stop)
	return c.ledger.summary(), cmp.Or(err, c.save())
}

func (c *coordinator) resume(ctx context.Context) (err error) {
	if c.progress, err = c.Store.Progress(); err != nil {
		return err
	}
	if c.Seed != nil {
		c.progress.Seed = *c.Seed
	} else if c.progress.Format == 0 {
		c.progress.Seed = uint64(rand.Uint32())
	}
	findings, err := c.Store.Findings()
	if err != nil {
		return err
	}
	if c.Replay {
		if err := c.replay(ctx, findings); err != nil {
			return err
		}
		c.ledger.replayed = findings
	}
	for _, f := range findings {
		if f.Damage == nil {
			c.stored = append(c.stored, cmp.Or(f.Status.Alias, f.ID()))
		}
	}
	c.schedule, err = newSchedule(c.Hunt, c.progress.Seed, &c.progress)
	return err
}

// coordinate feeds the crew and stores what it delivers, until it has gone home. The first error sends it home.
func (c *coordinator) coordinate(ctx context.Context, stop func()) (err error) {
	crew := c.Crew
	if crew == nil {
		crew = Team{c.Workers, func() Runner { return NewWorker(c.Subject) }}
	}
	// With room in both channels, no worker waits while the coordinator writes.
	jobs, deliveries, home := make(chan Job, 1), make(chan Delivery, c.Workers), make(chan error, 1)
	go func() {
		home <- crew.Work(ctx, jobs, deliveries)
		close(deliveries)
	}()
	show, save := time.NewTicker(showEvery), time.NewTicker(saveEvery)
	defer show.Stop()
	defer save.Stop()
	var job *Job
	for closed := false; ; {
		if job == nil && err == nil && ctx.Err() == nil {
			if job, err = c.draw(ctx); ctx.Err() != nil {
				err = nil
			}
		}
		if err != nil || c.hasFirst() {
			stop()
		}
		if !closed && c.schedule.isSpent() && len(c.out) == 0 {
			close(jobs)
			closed = true
		}
		var offer chan<- Job
		var offered Job
		if job != nil {
			offer, offered = jobs, *job
			offered.Known, offered.Stored = slices.Clip(c.known), slices.Clip(c.stored)
		}
		select {
		case offer <- offered:
			job = nil
		case d, more := <-deliveries:
			if !more {
				return cmp.Or(err, <-home)
			}
			err = cmp.Or(err, c.accept(d))
		case <-show.C:
			c.OnProgress(c.ledger.summary())
		case <-save.C:
			err = cmp.Or(err, c.save())
		}
	}
}

// hasFirst reports whether the hunt was to stop at a finding, and has it.
func (c *coordinator) hasFirst() bool {
	return c.First && report.Summary{Findings: c.ledger.findings}.Fails()
}

func (c *coordinator) draw(ctx context.Context) (*Job, error) {
	job, err := c.schedule.draw(ctx)
	if job != nil {
		c.out[job.Round] = true
	}
	return job, err
}

// accept stores a delivery. Its round is done only when all else is in the folder, so a kill can at worst repeat it.
func (c *coordinator) accept(d Delivery) error {
	if len(d.Found) > 0 && c.hasFirst() {
		return nil // the round stays open for the next hunt
	}
	for _, found := range d.Found {
		if err := c.ledger.record(found); err != nil {
			return err
		}
		if id := found.Header.ID(); !slices.Contains(c.stored, id) {
			c.stored = append(c.stored, id)
		}
	}
	for _, likeness := range d.Learned {
		if slices.Contains(c.stored, likeness.ID) && !slices.ContainsFunc(c.known, likeness.equals) {
			c.known = append(c.known, likeness)
		}
	}
	if d.Finished && c.out[d.Round] {
		if err := c.schedule.keep(d.Round, d.Kept); err != nil {
			return err
		}
		delete(c.out, d.Round)
		c.ledger.count(d.Counts)
		c.progress.Counts.Add(d.Counts)
		c.schedule.stream.Counts.Add(d.Counts)
		c.schedule.stream.Finish(d.Round)
	}
	if d.Stored != nil {
		c.unsaved = append(c.unsaved, d.Stored)
	}
	return nil
}

func (c *coordinator) save() error {
	seconds := time.Since(c.savedAt).Seconds()
	c.savedAt = time.Now()
	c.progress.Seconds += seconds
	c.schedule.stream.Seconds += seconds
	c.progress.Mark(len(c.stored))
	if err := c.campaign.Save(c.progress); err != nil {
		return err
	}
	for _, stored := range c.unsaved {
		stored()
	}
	c.unsaved = nil
	return nil
}
