package feedback

import (
	"slices"

	"misfold/corpus"
	"misfold/fuzz/oracle"
	"misfold/fuzz/subject"
)

// Round gathers what the compilers did with the programs of one round.
type Round struct {
	seen     Set
	fresh    [][]Event // for each program, what it reached that seen lacks
	rewrites map[oracle.Rewrite]*firing
	changed  corpus.Tally // programs, by pass of LLVM
}

// firing is the record of one rewrite.
type firing struct {
	hash     hash
	programs int
	last     int // the latest program that was counted
}

// NewRound starts with the events that earlier rounds have reached.
func NewRound(seen Set, programs int) *Round {
	return &Round{seen: seen, fresh: make([][]Event, programs), rewrites: map[oracle.Rewrite]*firing{}}
}

// Observe takes in the result of program number i under one plan. Those of one program must come together.
func (r *Round) Observe(i int, program oracle.Program, plan oracle.Plan, result oracle.Result) {
	events := r.fresh[i]
	for _, compilation := range result.Rewrites {
		var previous hash
		for _, rewrite := range compilation {
			h := r.fire(i, rewrite)
			if pair := previous.with(uint64(h)).event(); !r.seen.Has(pair) || !r.seen.Has(h.event()) {
				events = append(events, h.event(), pair)
			}
			previous = h
		}
	}
	if after := result.Optimized; after != nil && !subject.IsBuiltin(plan.Optimizer) && outline(program.Module) != outline(after.Module) {
		pass := passOf(plan.Passes.Pipeline)
		r.changed.Add(pass, 1)
		events = effects(events, pass, program.Module, after.Module)
	}
	if plan.CodeGenerator != nil && !subject.IsBuiltin(plan.CodeGenerator) {
		for _, target := range result.Targets {
			events = contents(events, target, program.Module)
		}
	}
	r.fresh[i] = r.seen.lacking(events)
}

func (r *Round) fire(program int, rewrite oracle.Rewrite) hash {
	f := r.rewrites[rewrite]
	if f == nil {
		f = &firing{hash: hash(0).withText(rewrite.Stage.Name).withText(rewrite.Name), last: -1}
		r.rewrites[rewrite] = f
	}
	if f.last != program {
		f.programs, f.last = f.programs+1, program
	}
	return f.hash
}

// Forget keeps a program from being chosen.
func (r *Round) Forget(i int) { r.fresh[i] = nil }

// Coverage counts the programs in which each rewrite fired, or that each pass of LLVM changed.
func (r *Round) Coverage() corpus.Tally {
	coverage := r.changed
	for rewrite, f := range r.rewrites {
		coverage.Add(rewrite.String(), f.programs)
	}
	return coverage
}

// Choice is a program worth keeping.
type Choice struct {
	Program int
	Reached []Event
}

// Choose gives the few programs that reach most that is new, and how much all the programs reach together.
func (r *Round) Choose() (chosen []Choice, yield int) {
	const most = 2
	yield = len(r.seen.lacking(slices.Concat(r.fresh...)))
	if yield == 0 {
		return nil, 0
	}
	taken, price := NewSet(), r.seen.price()
	for range most {
		var best Choice
		for i := range r.fresh {
			if r.fresh[i] = taken.lacking(r.fresh[i]); len(r.fresh[i]) > len(best.Reached) {
				best = Choice{i, slices.Clone(r.fresh[i])}
			}
		}
		if len(best.Reached) >= price {
			chosen = append(chosen, best)
			taken.add(best.Reached)
		}
	}
	return chosen, yield
}
