// Package abi makes one code generator of two, to test that they keep the same calling convention.
// The built-in back end compiles some functions of a program and llc the others, so that calls go from
// one compiler's code to the other's.
package abi

import (
	"cmp"
	"context"
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/object"
	"misfold/fuzz/builtin"
	"misfold/fuzz/harness"
	"misfold/fuzz/llvm"
	"misfold/fuzz/oracle"
)

// Pair is the two code generators. It has llc's name and dialect; a target's flags tell that it is at work.
type Pair struct {
	*llvm.LLC
	Builtin builtin.CodeGenerator
}

// Command is the words that repeat a finding, since no one compiler does.
func (p Pair) Command(target *oracle.Target, file string) []string {
	return []string{"misfold", "check", "--abi", "--llc", p.LLC.Command(target, file)[0], file}
}

// Alone is the plans in which one compiler of a pair's plan does all the work, for a module that has been
// through [Expose]. The last has llc on both sides, since its code for a half may differ from that for the whole.
func (p Pair) Alone(ctx context.Context, plan oracle.Plan, m *ir.Module) (plans []oracle.Plan, err error) {
	target, f := plan.Targets[0], parseFlags(plan.Targets[0].Flags)
	add := func(compiler oracle.CodeGenerator, target *oracle.Target) {
		plan.CodeGenerator, plan.Targets = compiler, []*oracle.Target{target}
		plans = append(plans, plan)
	}
	ours, err := p.Builtin.TargetFromFile(ctx, target.Name, f.builtin)
	if err != nil {
		return nil, err
	}
	add(p.Builtin, ours)
	if plan.Plant = ""; len(vaArgsToExpand(m, target)) == 0 && disputed(m, target) == nil {
		add(p.LLC, withFlags(target, f.llc))
	}
	f.llcOnly, f.builtin = true, nil
	add(p, withFlags(target, f.words()))
	return plans, nil
}

// Mixes reports whether a plan has both compilers at work.
func Mixes(plan oracle.Plan) bool {
	_, isPair := plan.CodeGenerator.(Pair)
	return isPair && !parseFlags(plan.Targets[0].Flags).llcOnly
}

// Compile runs llc once, on its half of every module. It has no rewrites to bisect.
func (p Pair) Compile(ctx context.Context, batch []*ir.Module, target *oracle.Target, limit oracle.Limit) []oracle.Compiled {
	f, results := parseFlags(target.Flags), make([]oracle.Compiled, len(batch))
	limit = oracle.Limit{Time: limit.Time}
	var ours, theirs []*ir.Module
	var places []int
	for i, m := range batch {
		own, other, err := deal(m, target, f)
		if results[i].Err = err; err == nil {
			ours, theirs, places = append(ours, own), append(theirs, other), append(places, i)
		}
	}
	beside := map[*object.File][]*object.File{} // each of llc's objects has all of ours that complete it
	for i, compiled := range p.LLC.Compile(ctx, theirs, withFlags(target, f.llc), limit) {
		if compiled.Err == nil {
			other := p.complete(ctx, ours[i], compiled.Prefix, target, f)
			if compiled.Err = other.Err; other.Err == nil {
				beside[compiled.Object] = append(beside[compiled.Object], other.Object)
			}
		}
		results[places[i]] = compiled
	}
	for i := range results {
		results[i].Beside = beside[results[i].Object]
	}
	return results
}

// deal gives each compiler its half of a module, or refuses one on which they need not agree.
func deal(m *ir.Module, target *oracle.Target, f flags) (ours, theirs *ir.Module, err error) {
	if err := unsplittable(m, target); err != nil {
		return nil, nil, err
	}
	Expose(m)
	if ours, theirs = split(m); f.llcCalls {
		ours, theirs = theirs, ours
	}
	if f.llcOnly {
		err = prepareForLLC(ours, target)
	}
	return ours, theirs, cmp.Or(err, prepareForLLC(theirs, target))
}

func prepareForLLC(half *ir.Module, target *oracle.Target) error {
	expandVAArgs(half, target)
	return disputed(half, target)
}

// complete compiles the other half of a module, under the prefix that llc's has got in its batch.
func (p Pair) complete(ctx context.Context, half *ir.Module, prefix string, target *oracle.Target, f flags) oracle.Compiled {
	for _, g := range slices.Collect(half.All()) {
		if harness.Owns(g) {
			half.Rename(g, prefix+g.Name)
		}
	}
	if f.llcOnly {
		return p.LLC.Compile(ctx, []*ir.Module{half}, withFlags(target, f.llc), oracle.Limit{})[0]
	}
	return p.Builtin.Compile(ctx, []*ir.Module{half}, withFlags(target, f.builtin), oracle.Limit{})[0]
}
