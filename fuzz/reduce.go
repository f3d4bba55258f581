package fuzz

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
	"misfold/fuzz/shrink"
	"misfold/fuzz/subject"
	"misfold/fuzz/triage"
)

// Reduction shrinks whatever fails in one file.
type Reduction struct {
	Subject *subject.Subject
	Workers int
	// OnUndecided hears of each function in which the search could not tell.
	OnUndecided func(oracle.Program, oracle.Result)
	// OnFailure hears what is being preserved, before the work starts.
	OnFailure func(*oracle.Failure)
	// OnBetter gets the text of each smaller finding, and last of all that of the result.
	OnBetter   func(text []byte) error
	OnProgress func(shrink.Progress)
}

// ErrUnrepeatable is the error of a reduction whose failure came only once.
var ErrUnrepeatable = errors.New("the failure does not happen again")

// Run gives nil if nothing fails. When ctx ends, it finishes with the best so far.
func (r Reduction) Run(ctx context.Context, file *File) (*triage.Finding, error) {
	oracles := make([]*oracle.Oracle, r.Workers)
	for i := range oracles {
		oracles[i] = new(oracle.Oracle)
		defer oracles[i].Close()
	}
	failure, err := file.firstFailure(ctx, oracles[0], r.OnUndecided)
	if failure == nil {
		return nil, err
	}
	r.OnFailure(failure)
	t, unblamed := triage.Triage{Oracle: oracles[0], Subject: r.Subject}, &triage.Finding{}
	save := func(finding *triage.Finding, f *oracle.Failure) error {
		text, err := finding.File(f)
		if err != nil {
			return err
		}
		return r.OnBetter(text)
	}
	finding, err := t.Examine(ctx, failure, t.Faithfully(shrink.Options{
		Oracles: oracles, OnProgress: r.OnProgress,
		OnBetter: func(f *oracle.Failure) error { return save(unblamed, f) },
	}))
	if finding == nil || err != nil {
		return nil, cmp.Or(err, ErrUnrepeatable)
	}
	t.TryVersions(ctx, finding)
	return finding, save(finding, finding.Reduced)
}

// firstFailure compiles the whole file, and then checks its functions, the smallest first.
func (f *File) firstFailure(ctx context.Context, o *oracle.Oracle, onUndecided func(oracle.Program, oracle.Result)) (*oracle.Failure, error) {
	if f.Replays != oracle.Miscompile {
		if failure, err := f.Compile(ctx, o); failure != nil || err != nil {
			return failure, err
		}
	}
	sizes := map[*ir.Func]int{}
	for _, p := range f.Programs {
		sizes[p.Entry] = reach(p.Entry)
	}
	programs := slices.Clone(f.Programs)
	slices.SortStableFunc(programs, func(a, b oracle.Program) int { return sizes[a.Entry] - sizes[b.Entry] })
	for len(programs) > 0 {
		const instructionsAtOnce = 2000
		n, total := 1, sizes[programs[0].Entry]
		for ; n < len(programs) && total+sizes[programs[n].Entry] <= instructionsAtOnce; n++ {
			total += sizes[programs[n].Entry]
		}
		results, err := f.Check(ctx, o, programs[:n])
		if i := slices.IndexFunc(results, func(r oracle.Result) bool { return r.Failure != nil }); i >= 0 {
			return results[i].Failure, nil
		} else if err != nil {
			return nil, err
		}
		for i, result := range results {
			if result.Verdict != oracle.OK {
				onUndecided(programs[i], result)
			}
		}
		programs = programs[n:]
	}
	return nil, nil
}
