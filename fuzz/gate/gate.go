// Package gate tests a change to a compiler. It maps the changed files to passes and targets, replays the
// regression corpus and the changed tests, and then hunts in those parts alone for a fixed time.
//
// The map is read from the source, of misfold or of LLVM, each time. So there is no list to keep up to date.
package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"misfold/corpus"
	"misfold/fuzz"
	"misfold/fuzz/builtin"
	"misfold/fuzz/crew"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
	"misfold/fuzz/subject"
)

// Gate says what to test, and for how long.
type Gate struct {
	*Selection
	fuzz.Options                // its Subject is that of Choice
	Choice       subject.Choice // the tools as they are after the change
	BaseOpt      string         // the commands of the tools before it, if any
	BaseLLC      string
	Regressions  []string // files to replay
	Seed         uint64
	Time         time.Duration
	Count        int  // if not zero, ends the hunt sooner
	First        bool // stop at the first finding that fails the gate
	OnProgress   func(step string, s report.Summary)
}

// lastChance is how many programs a changed part gets to itself before the gate says that it never fired.
// So that verdict does not depend on the speed of the machine.
const lastChance = 2000

// run is a gate under way.
type run struct {
	Gate
	result *Result
	base   *base
	seeds  fuzz.Seeds
	stop   context.CancelFunc

	hasHunted bool
}

// Run tests the selection, which it narrows to what the tools can test.
func (g Gate) Run(outer context.Context) (_ *Result, err error) {
	started := time.Now()
	ctx, stop := context.WithCancel(outer)
	defer stop()
	r := &run{Gate: g, result: &Result{Selection: g.Selection}, stop: stop}
	if err := r.narrow(ctx); err != nil {
		return nil, err
	}
	if r.base, err = openBase(ctx, &g); err != nil {
		return nil, err
	}
	defer r.base.close()
	r.seeds, _ = fuzz.ReadSeeds(r.testFiles())
	for _, step := range []func(context.Context) error{r.replay, r.spendBudget, r.giveLastChances} {
		if ctx.Err() == nil && !g.IsEmpty() {
			if err := step(ctx); err != nil && ctx.Err() == nil {
				return nil, err
			}
		}
	}
	r.result.Seconds, r.result.CutShort = time.Since(started).Seconds(), ctx.Err() != nil
	r.result.noteSilentRules()
	r.result.locate(context.WithoutCancel(ctx))
	return r.result, nil
}

func (g *Gate) testFiles() (paths []string) {
	for _, file := range g.Tests {
		paths = append(paths, g.Path(file))
	}
	return paths
}

// replay checks the regression files and the changed tests with each selected part, and with the whole built-in compiler.
func (r *run) replay(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, max(r.Time, time.Minute))
	defer cancel()
	var focuses []*subject.Focus
	if !r.IsLLVM || len(r.Parts) == 0 {
		focuses = append(focuses, nil)
	}
	if len(r.Parts) > 0 {
		focuses = append(focuses, r.focusOn(r.Parts))
	}
	paths := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Regressions, r.testFiles()))))
	for _, focus := range focuses {
		if err := r.check(ctx, focus, paths); err != nil && ctx.Err() == nil {
			return err
		}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		r.addGap(Gap{Reason: "the time was too short to replay all the regression files and changed tests"})
	}
	return nil
}

func (r *run) check(ctx context.Context, focus *subject.Focus, paths []string) (badFiles error) {
	choice := r.Choice
	choice.Focus = focus
	if !r.IsLLVM {
		choice.Isolation = builtin.Isolated // the change may overflow the stack of this process
	}
	options, err := r.optionsFor(ctx, choice)
	if err != nil {
		return err
	}
	summary, err := fuzz.Check{Options: options, Paths: paths, OnVerdict: func(string, oracle.Program, oracle.Result) {}, OnBadFile: func(path string, err error) {
		// LLVM's tests may be invalid on purpose, or newer than our reader.
		if i := slices.Index(r.testFiles(), path); i >= 0 && !slices.Contains(r.Regressions, path) {
			r.addGap(Gap{r.Tests[i], "cannot be read: " + err.Error()})
		} else {
			badFiles = errors.Join(badFiles, err)
		}
	}}.Run(ctx)
	r.takeIn(ctx, summary)
	return cmp.Or(err, badFiles)
}

// spendBudget gives two thirds to the parts whose own code changed, and the rest to those that only use changed code.
func (r *run) spendBudget(ctx context.Context) error {
	changed := slices.DeleteFunc(slices.Clone(r.Parts), func(p *Selected) bool { return !p.Changed })
	users := r.Parts[len(changed):]
	if len(changed) == 0 || len(users) == 0 {
		return r.hunt(ctx, r.Parts, r.Time, r.Count)
	}
	if err := r.hunt(ctx, changed, r.Time-r.Time/3, r.Count-r.Count/3); err != nil {
		return err
	}
	return r.hunt(ctx, users, max(r.Time/3, 1), (r.Count+2)/3)
}

func (r *run) giveLastChances(ctx context.Context) error {
	for _, part := range r.Parts {
		// In steps, since a part that a short budget passed over will fire in the first.
		for tried, step := 0, lastChance/8; tried < lastChance && part.neverFired() && !r.result.Fails(); tried += step {
			if err := r.hunt(ctx, []*Selected{part}, 0, step); err != nil || ctx.Err() != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) hunt(ctx context.Context, parts []*Selected, limit time.Duration, programs int) (err error) {
	if len(parts) == 0 || ctx.Err() != nil {
		return nil
	}
	choice, step := r.Choice, parts[0].String()
	choice.Focus = r.focusOn(parts)
	if len(parts) > 1 {
		step += fmt.Sprintf(" and %d more", len(parts)-1)
	}
	hunt := fuzz.Hunt{Seed: &r.Seed, Shards: 1, Time: limit, Count: programs, Seeds: r.seeds, Crew: crew.New(choice, r.Workers),
		Replay: !r.hasHunted, OnProgress: func(s report.Summary) { r.OnProgress(step, s) }}
	if hunt.Options, err = r.optionsFor(ctx, choice); err != nil {
		return err
	}
	r.hasHunted = true
	summary, err := hunt.Run(ctx)
	r.takeIn(ctx, summary)
	return err
}

func (s *Selection) focusOn(parts []*Selected) *subject.Focus {
	focus := &subject.Focus{Rules: s.Rules}
	for _, p := range parts {
		if p.Kind == Pass {
			focus.Passes = append(focus.Passes, p.Name)
		} else {
			focus.Targets = append(focus.Targets, p.Name)
		}
	}
	return focus
}

// optionsFor has each fault tried on the base as soon as it is found, and announced once if it is the change's.
func (r *run) optionsFor(ctx context.Context, choice subject.Choice) (options fuzz.Options, err error) {
	options = r.Options
	options.Subject, err = subject.Open(ctx, choice)
	options.OnFinding = func(notice report.Notice, file string) {
		if finding, _ := r.Store.Lookup(notice.Header); r.file(ctx, finding) {
			r.OnFinding(notice, file)
			r.result.notices = append(r.result.notices, notice.Text(file))
		}
	}
	return options, err
}

// takeIn adds up a step. Of the faults that earlier runs left in the folder, it takes those that still fail
// in a selected part: a second try must not pass by luck.
func (r *run) takeIn(ctx context.Context, summary report.Summary) {
	r.result.Add(summary.Counts)
	r.result.countFirings()
	for _, f := range summary.Findings {
		if r.partOf(f) != nil || f.Known != "" {
			r.file(ctx, f)
		}
	}
}

// file puts a finding in the result, and reports whether it is one more that fails the gate.
func (r *run) file(ctx context.Context, f corpus.Finding) bool {
	result := r.result
	if slices.ContainsFunc(slices.Concat(result.Findings, result.InBase), func(other corpus.Finding) bool { return other.Dir == f.Dir }) {
		return false
	} else if f.Known == "" && r.base.has(context.WithoutCancel(ctx), f) {
		result.InBase = append(result.InBase, f)
		return false
	}
	result.Findings = append(result.Findings, f)
	corpus.Rank(result.Findings)
	if r.First && f.Known == "" {
		r.stop()
	}
	return f.Known == ""
}
