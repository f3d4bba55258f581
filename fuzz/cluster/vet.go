package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"misfold/compiler/asm"
	"misfold/corpus"
	"misfold/fuzz"
)

// These are far beyond what a round has.
const (
	mostPrograms = 10_000
	mostNames    = 20_000 // in one tally
	longestName  = 8 << 10
	mostKept     = 16
)

// readJob takes a job from the network. It drops the parents that may hold assembly, since .incbin names a path.
func readJob(packed []byte) (fuzz.Job, error) {
	job, err := unpack[fuzz.Job](packed)
	job.Parents = slices.DeleteFunc(job.Parents, func(p fuzz.Parent) bool { return strings.Contains(p.IR, "asm") })
	mutants := 0
	for _, parent := range job.Parents {
		mutants += min(max(parent.Mutants, 0), mostPrograms+1)
	}
	if err == nil && (job.Programs < 1 || job.Programs > mostPrograms || mutants > mostPrograms) {
		err = errors.New("its number of programs makes no sense")
	}
	return job, err
}

// shortenJob gives up half of the parents, whose places generated programs take.
func shortenJob(job *fuzz.Job) bool {
	had := len(job.Parents)
	job.Parents = job.Parents[:had/2]
	return had > 0
}

// shortenOutcome gives up the unreduced programs, then the kept ones, and then findings, which later rounds may find again.
func shortenOutcome(o *fuzz.Outcome) bool {
	switch i := slices.IndexFunc(o.Found, func(f fuzz.Found) bool { return len(f.Original) > len(f.Reduced) }); {
	case i >= 0:
		o.Found[i].Original = o.Found[i].Reduced
	case len(o.Kept) > 0:
		o.Kept = nil
	case len(o.Found) > 0:
		o.Found = o.Found[:len(o.Found)-1]
	default:
		return false
	}
	return true
}

// readOutcome takes an outcome from the network, if nothing in it can spoil the campaign's folder.
// It drops the kept inputs that are not IR.
func readOutcome(packed []byte) (fuzz.Outcome, error) {
	o, err := unpack[fuzz.Outcome](packed)
	if err = cmp.Or(err, vetCounts(o.Counts)); err != nil {
		return o, err
	}
	for _, found := range o.Found {
		if err := found.Validate(); err != nil {
			return o, err
		}
	}
	if len(o.Kept) > mostKept {
		return o, fmt.Errorf("it keeps %d inputs", len(o.Kept))
	}
	o.Kept = slices.DeleteFunc(o.Kept, func(input corpus.Input) bool {
		_, err := asm.Parse("", []byte(input.IR))
		return err != nil
	})
	return o, nil
}

func vetCounts(c corpus.Counts) error {
	isCount := func(n int) bool { return 0 <= n && n <= mostPrograms }
	sound := isCount(c.OK) && isCount(c.Failed) && isCount(c.Inconclusive) && isCount(c.Unsupported) &&
		c.OK+c.Failed+c.Inconclusive+c.Unsupported == c.Programs && isCount(c.Instructions>>20)
	for _, tally := range []corpus.Tally{c.Targets, c.Reasons, c.Coverage} {
		sound = sound && len(tally) <= mostNames
		for name, n := range tally {
			sound = sound && len(name) <= longestName && isCount(n)
		}
	}
	if !sound {
		return errors.New("its counts make no sense")
	}
	return nil
}
