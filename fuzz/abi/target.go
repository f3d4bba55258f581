package abi

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/fuzz/builtin"
	"misfold/fuzz/llvm"
	"misfold/fuzz/oracle"
	"misfold/targets"
)

// A target's flags are these and llc's.
const (
	llcCalls      = "-abi-caller=llc" // of the function under test
	builtinCalls  = "-abi-caller=builtin"
	llcOnly       = "-abi-llc-only" // llc takes the built-in back end's half too
	builtinPrefix = "-builtin"      // before each flag of the built-in back end
)

type flags struct {
	llcCalls, llcOnly bool
	llc, builtin      []string
}

func parseFlags(words []string) (f flags) {
	for _, word := range words {
		switch own, isOurs := strings.CutPrefix(word, builtinPrefix); {
		case isSide(word):
			f.llcCalls = word == llcCalls
		case word == llcOnly:
			f.llcOnly = true
		case isOurs:
			f.builtin = append(f.builtin, own)
		default:
			f.llc = append(f.llc, word)
		}
	}
	return f
}

func (f flags) words() []string {
	words := []string{builtinCalls}
	if f.llcCalls {
		words[0] = llcCalls
	}
	if f.llcOnly {
		words = append(words, llcOnly)
	}
	for _, own := range f.builtin {
		words = append(words, builtinPrefix+own)
	}
	return append(words, f.llc...)
}

func isSide(word string) bool { return word == llcCalls || word == builtinCalls }

// IsAskedFor reports whether the flags of a finding are those of a pair.
func IsAskedFor(flags string) bool { return slices.ContainsFunc(strings.Fields(flags), isSide) }

func withFlags(target *oracle.Target, flags []string) *oracle.Target {
	twin := *target
	twin.Flags = flags
	return &twin
}

// NewPair makes sure that llc is free to compile for the back end's machines.
func NewPair(llc *llvm.LLC, ours builtin.CodeGenerator) (Pair, error) {
	if llc.ChoosesMachine() {
		return Pair{}, errors.New("to test calling conventions, the llc command must leave the machine open: choose it with --targets")
	}
	return Pair{llc, ours}, nil
}

// TargetFromFile is the target with a name, and the flags that a finding asks for.
func (p Pair) TargetFromFile(ctx context.Context, name string, words []string) (*oracle.Target, error) {
	return p.target(ctx, name, parseFlags(words))
}

// target is llc's, whose runtime library then serves both halves.
func (p Pair) target(ctx context.Context, name string, f flags) (*oracle.Target, error) {
	if _, err := p.Builtin.TargetFromFile(ctx, name, f.builtin); err != nil {
		return nil, err
	}
	target, err := p.TargetOn(ctx, builtin.ConfigOf(targets.Named(name)), f.llc)
	if err != nil {
		return nil, err
	}
	f.llc = target.Flags
	return withFlags(target, f.words()), nil
}

// Survey is those of the named targets that fit a module, both ways round, each for a plan of its own.
func (p Pair) Survey(ctx context.Context, m *ir.Module, names []string) (groups [][]*oracle.Target, err error) {
	fitting, err := p.Builtin.Survey(ctx, m, names)
	if err != nil || len(fitting[0]) == 0 {
		return fitting, err
	}
	for _, ours := range fitting[0] {
		for _, llcCalls := range []bool{false, true} {
			target, err := p.target(ctx, ours.Name, flags{llcCalls: llcCalls, llc: []string{"-O2"}})
			if err != nil {
				return nil, err
			}
			groups = append(groups, []*oracle.Target{target})
		}
	}
	return groups, nil
}

// Vary draws one target, with its sides and levels.
func (p Pair) Vary(ctx context.Context, rng *rand.Rand, names []string) ([]*oracle.Target, error) {
	all, err := p.Builtin.Vary(ctx, rng, names)
	if err != nil {
		return nil, err
	}
	ours, level := all[rng.IntN(len(all))], []string{"-O0", "-O2", "-O2"}[rng.IntN(3)]
	target, err := p.target(ctx, ours.Name, flags{llcCalls: rng.IntN(2) == 0, llc: []string{level}, builtin: ours.Flags})
	return []*oracle.Target{target}, err
}
