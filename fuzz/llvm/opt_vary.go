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
		o.parameters = offeredParameters(string(run.Stdout))
		if len(o.offered) == 0 {
			return nil, fmt.Errorf("--opt: %s lists no pass that misfold knows", o.words[0])
		}
	}
	return o.offered, nil
}

// furtherTransforms are the parameters that make a pass do more than it does by default, as it does in clang's pipelines.
const furtherTransforms = `forward-switch-cond switch-range-to-icmp switch-to-arithmetic switch-to-lookup no-keep-loops
	hoist-common-insts sink-common-insts nontrivial memssa preserve-cfg split-footer-bb load-store lower-gep`

// offeredParameters picks those out of opt's list of passes, by pass.
func offeredParameters(listing string) map[string][]string {
	wanted, offered := strings.Fields(furtherTransforms), map[string][]string{}
	for _, match := range element().FindAllStringSubmatch(listing, -1) {
		for parameter := range strings.SplitSeq(strings.Trim(match[2], "<>"), ";") {
			if slices.Contains(wanted, parameter) {
				offered[match[1]] = append(offered[match[1]], parameter)
			}
		}
	}
	return offered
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

// eagerly runs passes with parameters and options that give them more to do.
func (o *Opt) eagerly(rng *rand.Rand, names []string) oracle.Passes {
	var eager []string
	for i, name := range names {
		eager = fillIn(eager, eagerFlags(rng, name))
		parameters := slices.DeleteFunc(slices.Clone(o.parameters[name]), func(string) bool { return rng.IntN(2) == 0 })
		if len(parameters) > 0 {
			names[i] += "<" + strings.Join(parameters, ";") + ">"
		}
	}
	return oracle.Passes{Pipeline: sequence(names), Flags: fillIn(o.fixed, eager)}
}

// eagerFlags override a pass's costs, by which small programs are seldom worth vectorising or unrolling.
func eagerFlags(rng *rand.Rand, pass string) (flags []string) {
	oneIn := func(n int, some ...string) {
		if rng.IntN(n) == 0 {
			flags = append(flags, some...)
		}
	}
	switch pass {
	case "slp-vectorizer":
		if rng.IntN(4) > 0 {
			flags = []string{"-slp-threshold=-100"}
		}
	case "loop-vectorize":
		flags = []string{fmt.Sprint("-force-vector-width=", 2<<rng.IntN(3))}
		oneIn(3, fmt.Sprint("-force-vector-interleave=", 1+rng.IntN(3)))
		oneIn(4, "-prefer-predicate-over-epilogue=predicate-else-scalar-epilogue")
		oneIn(5, "-epilogue-vectorization-force-VF=2")
	case "loop-unroll":
		oneIn(2, "-unroll-runtime", fmt.Sprint("-unroll-count=", 2+rng.IntN(3)))
		oneIn(4, fmt.Sprint("-unroll-force-peel-count=", 1+rng.IntN(2)))
	}
	return flags
}

func weighted(rng *rand.Rand, passes []passInfo) string {
	total := 0
	for _, p := range passes {
		total += p.weight
	}
	roll := rng.IntN(total)
	return passes[slices.IndexFunc(passes, func(p passInfo) bool { roll -= p.weight; return roll < 0 })].name
}
