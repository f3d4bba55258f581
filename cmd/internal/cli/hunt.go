package cli

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"misfold/fuzz"
	"misfold/fuzz/report"
)

type huntCommand struct {
	Time   time.Duration `placeholder:"8h" help:"Stop after this long."`
	Count  int           `placeholder:"N" help:"Stop after this many programs."`
	First  bool          `help:"Stop at the first finding that is not in --known."`
	Seed   *uint64       `placeholder:"N" help:"Draw the programs from this seed; by default the folder's last, or a fresh one."`
	Corpus string        `placeholder:"DIR" help:"Also mutate the functions of the .ll files in this folder."`
	Shard  string        `default:"1/1" placeholder:"I/N" help:"Take the I-th of N shares of the seed's programs, counted from 1."`
	subjectFlags
	resultFlags
	FleetFlags fleetFlags `embed:"" group:"Flags for a fleet:"`
}

func (*huntCommand) Help() string {
	return `With no limit it runs until interrupted. Run again on the same --out, it replays
the stored findings, says which still fail and which are fixed, and goes on from there.

Examples:

	misfold hunt --time 30s
	misfold hunt --first --plant fcmp-undef
	misfold hunt --opt opt-19 --llc llc-19 --time 8h --out nightly
	misfold hunt --time 8h --out nightly --known known-faults.txt
	misfold hunt --serve 4222 --time 8h
	misfold hunt --opt 'build/bin/opt -passes=instcombine'`
}

func (c *huntCommand) Run(fleet Fleet) (err error) {
	ctx, stop := interruptible()
	defer stop()
	hunt := fuzz.Hunt{Seed: c.Seed, Time: c.Time, Count: c.Count, First: c.First, Replay: true}
	if _, err := fmt.Sscanf(c.Shard+"\n", "%d/%d\n", &hunt.Shard, &hunt.Shards); err != nil || hunt.Shard < 1 || hunt.Shard > hunt.Shards {
		return fmt.Errorf("--shard must be I/N, with I from 1 to N; not %q", c.Shard)
	}
	hunt.Shard--
	if c.Time < 0 || c.Count < 0 {
		return errors.New("--time and --count cannot be negative")
	}
	if hunt.Options, err = options(ctx, c.subjectFlags, c.resultFlags); err != nil {
		return err
	}
	line := newProgressLine()
	log := func(text string) {
		line.clear()
		logLine(text)
	}
	if hunt.Crew, err = c.FleetFlags.crew(ctx, fleet, c.choice(), hunt.Options, log); err != nil {
		return err
	}
	if c.Corpus != "" {
		if hunt.Seeds, err = readSeeds(c.Corpus); err != nil {
			return err
		}
	}
	hunt.OnFinding = line.clearingFor(hunt.OnFinding)
	hunt.OnReplay = func(n int) { fmt.Fprintf(os.Stderr, "stored findings to replay: %d\n", n) }
	hunt.OnProgress = func(s report.Summary) {
		line.show(fmt.Sprintf("%v  %d programs, %.0f a second, %d undecided, %d findings", time.Duration(s.Seconds)*time.Second,
			s.Programs, float64(s.Programs)/s.Seconds, s.Inconclusive+s.Unsupported, len(s.Findings)))
	}
	summary, err := hunt.Run(ctx)
	if line.clear(); err != nil {
		return explainFullDisk(err, c.Out)
	}
	return conclude(summary, c.JSON)
}

// explainFullDisk replaces an error that names some scratch file by one that says what to do.
func explainFullDisk(err error, dir string) error {
	if errno, _ := errors.AsType[syscall.Errno](err); errno == syscall.ENOSPC || errno == syscall.EDQUOT || errno == syscall.EFBIG {
		return fmt.Errorf("%s: no room to write (%w). What is stored is whole; make room, and the same command goes on", dir, errno)
	}
	return err
}

func readSeeds(dir string) (fuzz.Seeds, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("--corpus: %w", err)
	}
	paths, err := irFiles([]string{dir})
	if err != nil {
		return nil, err
	}
	seeds, skipped := fuzz.ReadSeeds(paths)
	if len(seeds) == 0 {
		return nil, fmt.Errorf("%s: no function to mutate", dir)
	}
	fmt.Fprintf(os.Stderr, "%s: %d functions from %d files; %d files skipped\n", dir, len(seeds), len(paths)-skipped, skipped)
	return seeds, nil
}
