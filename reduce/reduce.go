// Package reduce shrinks a module for as long as a judge finds it interesting.
//
// A step lists the edits of one kind that the module allows. They are tried all at once, then by halves,
// so that what does not matter goes in a few tests. A candidate reaches the judge only if it is valid IR,
// lighter than the best so far, and new. Steps repeat until none helps.
package reduce

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
)

// Case is a module, and how to run it if it is to be run.
type Case struct {
	Module *ir.Module
	Entry  string // the function to run; empty if the module is only compiled
	Args   []Arg  // one for each of its parameters
}

// Arg is an argument of the entry.
type Arg struct {
	Const  *ir.Value // nil if no constant can say it, as for a pointer to a buffer
	Origin int       // the judge's own mark, which stays with the parameter; zero on one that is new
}

// Judge knows what is to be preserved.
type Judge interface {
	// First gives the index of the first interesting candidate, or -1. That one becomes the best so far,
	// and the judge may give it other Args. It changes no module.
	First(ctx context.Context, candidates []*Case) (int, error)
	// Width is how many candidates like c are worth offering at once. The result does not depend on it.
	Width(c *Case) int
	// Observe runs the best case so far, of which c is a copy. It gives nil if there is nothing to run.
	Observe(c *Case) Run
}

// Run has each instruction that was executed.
type Run map[*ir.Value]Observation

// Observation is what an instruction gave.
type Observation struct {
	First  *ir.Value // nil if no constant can say it
	Varies bool      // it gave something else later
}

// Options are the reducer's means.
type Options struct {
	Judge Judge
	Print func(*ir.Module) []byte // equal texts are judged once
	// Simplifiers give a changed copy of a module, as an innocent optimisation does. Each is one more candidate.
	Simplifiers []func(*ir.Module) *ir.Module
	MaxRounds   int // zero for no limit
}

type reducer struct {
	Options
	best     *Case
	weight   int
	rejected map[[sha256.Size]byte]bool

	// A step is left after this many failures in a row, since another may well make its edits needless.
	patience int
	gaveUp   bool
}

const firstPatience = 24

// Reduce gives the smallest interesting case that it finds, starting from one that is interesting.
// When ctx ends, that is the best so far.
func Reduce(ctx context.Context, start *Case, options Options) (*Case, error) {
	r := &reducer{Options: options, best: start, weight: weigh(start.Module), patience: firstPatience, rejected: map[[sha256.Size]byte]bool{}}
	err := r.rounds(ctx)
	if err == nil {
		tidy := r.best.clone()
		rename(tidy)
		_, err = r.offer(ctx, []*Case{tidy})
	}
	if ctx.Err() != nil {
		err = nil
	}
	return r.best, err
}

// rounds go through the coarse steps until they stall, and only then through the fine ones, which take many tests.
func (r *reducer) rounds(ctx context.Context) error {
	tiers := tiers(r.Simplifiers)
	for tier, rounds := 0, 0; tier < len(tiers); {
		before := r.weight
		for _, s := range tiers[tier] {
			if err := r.exhaust(ctx, s); err != nil {
				return err
			}
		}
		if tier++; r.weight < before && tier > 1 {
			if rounds++; rounds == r.MaxRounds {
				break
			}
			tier = 0
		} else if tier == len(tiers) && r.gaveUp {
			tier, r.patience, r.gaveUp = 0, 4*r.patience, false
		}
	}
	return nil
}

// span is a run of a step's edits, to be tried together.
type span struct{ from, to int }

// exhaust tries a step's edits. Each candidate is a copy of the start, so it starts afresh
// when much has gone, or when the judge has changed the input.
func (r *reducer) exhaust(ctx context.Context, s step) error {
	base := r.look()
	edits, startWeight := s.find(base), r.weight
	var kept []edit
	pending, triesLeft := s.spans(len(edits)), r.patience
	for len(pending) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		if triesLeft == 0 {
			r.gaveUp = true
			break
		}
		// Guess that every candidate fails, and line up those that would then be tried.
		var candidates []*Case
		var tried []span
		var afterEach [][]span
		for width := min(r.Judge.Width(r.best), triesLeft); len(pending) > 0 && len(candidates) < width; {
			top, rest := pending[len(pending)-1], pending[:len(pending)-1]
			c, isFutile := r.candidate(base, s, slices.Concat(kept, edits[top.from:top.to]))
			if c != nil {
				candidates, tried, afterEach = append(candidates, c), append(tried, top), append(afterEach, slices.Clone(rest))
			}
			if pending = rest; top.to-top.from > 1 && !isFutile {
				middle := (top.from + top.to) / 2
				pending = append(pending, span{middle, top.to}, span{top.from, middle})
			}
		}
		offered := make([][]Arg, len(candidates))
		for i, c := range candidates {
			offered[i] = c.Args
		}
		i, err := r.offer(ctx, candidates)
		switch {
		case err != nil:
			return err
		case i < 0:
			triesLeft -= len(candidates)
		case s.exclusive || r.weight < startWeight/2 || !slices.Equal(offered[i], r.best.Args):
			return r.exhaust(ctx, s)
		default:
			kept, pending, triesLeft = append(kept, edits[tried[i].from:tried[i].to]...), afterEach[i], r.patience
		}
	}
	return nil
}

// candidate applies edits to a copy, and gives it if it is worth a test.
// It is futile if the edits change nothing, and then so is any part of them.
func (r *reducer) candidate(base *view, s step, edits []edit) (c *Case, isFutile bool) {
	d := newDraft(base)
	for _, e := range edits {
		e(d)
	}
	d.finish(!s.leavesOrphans)
	switch weight := weigh(d.Module); {
	case weight >= r.weight:
		return nil, weight == r.weight
	case verify.Module(d.Module) != nil || r.rejected[r.key(d.Case)]:
		return nil, false
	}
	return d.Case, false
}

func (r *reducer) offer(ctx context.Context, candidates []*Case) (int, error) {
	if len(candidates) == 0 {
		return -1, nil
	}
	first, err := r.Judge.First(ctx, candidates)
	if err != nil {
		return -1, err
	}
	for i, c := range candidates {
		if i == first {
			r.best, r.weight = c, weigh(c.Module)
			break
		}
		r.rejected[r.key(c)] = true
	}
	return first, nil
}

func (r *reducer) key(c *Case) [sha256.Size]byte {
	text := append(r.Print(c.Module), c.Entry...)
	for _, arg := range c.Args {
		if arg.Const != nil {
			text = binary.AppendUvarint(text, arg.Const.Hash())
		}
	}
	return sha256.Sum256(text)
}

func (c *Case) clone() *Case { return &Case{c.Module.Clone(), c.Entry, slices.Clone(c.Args)} }

// entry is nil if the module is only compiled.
func (c *Case) entry() *ir.Func { return c.Module.Func(c.Entry) }
