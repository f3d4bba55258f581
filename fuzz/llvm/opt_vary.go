package llvm

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"misfold/fuzz/oracle"
)

// offeredPasses lists the passes that hunts vary among, as far as this opt has them.
func (o *Opt) offeredPasses(ctx context.Context) ([]passInfo, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.offered == nil {
		run, err := o.probe(ctx, []string{"--print-passes"}, nil)
		if err != nil {
			return nil, err
		}
		names := strings.FieldsFunc(string(run.Stdout), func(r rune) bool { return r == '<' || r <= ' ' })
		o.offered = slices.DeleteFunc(slices.Clone(catalogue), func(p passInfo) bool {
			return p.weight == 0 || !slices.Contains(names, p.name)
		})
		if len(o.offered) == 0 {
			return nil, fmt.Errorf("--opt: %s lists no pass that misfold knows", o.words[0])
		}
	}
	return o.offered, nil
}

// Survey is the pipelines with which to check given IR when the user names none:
// the standard ones, and the larger passes by themselves.
func (o *Opt) Survey(ctx context.Context) ([]oracle.Passes, error) {
	const large = 4
	offered, err := o.offeredPasses(ctx)
	var survey []oracle.Passes
	for _, level := range []string{"default<O2>", "default<O3>", "default<O1>"} {
		survey = append(survey, oracle.Passes{Pipeline: level, Flags: o.fixed})
	}
	for _, p := range offered {
		if p.weight >= large {
			survey = append(survey, oracle.Passes{Pipeline: p.name, Flags: o.fixed})
		}
	}
	return survey, err
}

// Vary draws a pipeline for a hunt: mostly one pass on raw IR, else a short sequence or a standard level.
func (o *Opt) Vary(ctx context.Context, rng *rand.Rand) (oracle.Passes, error) {
	offered, err := o.offeredPasses(ctx)
	if err != nil {
		return oracle.Passes{}, err
	}
	var names []string
	switch roll := rng.IntN(100); {
	case roll < 8:
		return oracle.Passes{Pipeline: fmt.Sprintf("default<O%d>", 1+rng.IntN(3)), Flags: o.fixed}, nil
	case roll < 25:
		for range 1 + rng.IntN(3) {
			names = append(names, weighted(rng, offered))
		}
	}
	return o.eagerly(rng, append(names, weighted(rng, offered))), nil
}

// Alone is the pipeline of one pass.
func (o *Opt) Alone(pass string) oracle.Passes { return oracle.Passes{Pipeline: pass, Flags: o.fixed} }

// Toward draws a pipeline that ends in one of some passes. A known one now and then has others before it, to prepare its input.
func (o *Opt) Toward(ctx context.Context, rng *rand.Rand, passes []string) (oracle.Passes, error) {
	const lightest = 8
	urn := make([]passInfo, len(passes))
	for i, name := range passes {
		urn[i] = passInfo{name: name, weight: lightest}
		if at := slices.IndexFunc(catalogue, func(p passInfo) bool { return p.name == name }); at >= 0 {
			urn[i].weight += catalogue[at].weight
		}
	}
	pass := weighted(rng, urn)
	offered, err := o.offeredPasses(ctx)
	var names []string
	if err == nil && known(pass) && rng.IntN(4) == 0 {
		for range 1 + rng.IntN(3) {
			names = append(names, weighted(rng, offered))
		}
	}
	return o.eagerly(rng, append(names, pass)), err
}

// eagerly runs passes with options that give them more to do.
func (o *Opt) eagerly(rng *rand.Rand, names []string) oracle.Passes {
	var eager []string // small programs are seldom worth vectorising or unrolling
	for _, name := range names {
		switch {
		case name == "slp-vectorizer" && rng.IntN(4) > 0:
			eager = fillIn(eager, []string{"-slp-threshold=-100"})
		case name == "loop-vectorize":
			eager = fillIn(eager, []string{fmt.Sprint("-force-vector-width=", 2<<rng.IntN(3))})
		case name == "loop-unroll" && rng.IntN(2) == 0:
			eager = fillIn(eager, []string{"-unroll-runtime", fmt.Sprint("-unroll-count=", 2+rng.IntN(3))})
		}
	}
	return oracle.Passes{Pipeline: sequence(names), Flags: fillIn(o.fixed, eager)}
}

func weighted(rng *rand.Rand, passes []passInfo) string {
	total := 0
	for _, p := range passes {
		total += p.weight
	}
	roll := rng.IntN(total)
	return passes[slices.IndexFunc(passes, func(p passInfo) bool { roll -= p.weight; return roll < 0 })].name
}
