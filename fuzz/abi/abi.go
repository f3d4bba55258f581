// Package abi makes one code generator of two, to test that they keep the same calling convention.
// The built-in back end compiles some functions of a program and llc the others, so that calls go from
// one compiler's code to the other's.
package abi

import (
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

// Alone is a plan of the pair for each of its compilers by itself, the built-in one first.
// A module that has been through [Expose] fails there as it would with that compiler on both sides.
func (p Pair) Alone(ctx context.Context, plan oracle.Plan, m *ir.Module) ([]oracle.Plan, error) {
	f := parseFlags(plan.Targets[0].Flags)
	target, err := p.Builtin.TargetFromFile(ctx, plan.Targets[0].Name, f.builtin)
	if err != nil {
		return nil, err
	}
	ours, theirs := plan, plan
	ours.CodeGenerator, ours.Targets = p.Builtin, []*oracle.Target{target}
	if len(vaArgsToExpand(m, target)) > 0 {
		return []oracle.Plan{ours}, nil
	}
	theirs.CodeGenerator, theirs.Targets, theirs.Plant = p.LLC, []*oracle.Target{withFlags(plan.Targets[0], f.llc)}, ""
	return []oracle.Plan{ours, theirs}, nil
}

// Compile runs llc once, on its half of every module. It does not bisect.
func (p Pair) Compile(ctx context.Context, batch []*ir.Module, target *oracle.Target, limit oracle.Limit) []oracle.Compiled {
	f, results := parseFlags(target.Flags), make([]oracle.Compiled, len(batch))
	limit = oracle.Limit{Time: limit.Time}
	var ours, theirs []*ir.Module
	var places []int
	for i, m := range batch {
		if results[i].Err = refusal(m, target); results[i].Err != nil {
			continue
		}
		Expose(m)
		outer, inner := split(m)
		if f.llcCalls {
			outer, inner = inner, outer
		}
		expandVAArgs(inner, target)
		ours, theirs, places = append(ours, outer), append(theirs, inner), append(places, i)
	}
	beside := map[*object.File][]*object.File{} // each of llc's objects has all of ours that complete it
	for i, compiled := range p.LLC.Compile(ctx, theirs, withFlags(target, f.llc), limit) {
		if compiled.Err == nil {
			var file *object.File
			if file, compiled.Err = p.compileOurs(ctx, ours[i], compiled.Prefix, withFlags(target, f.builtin)); compiled.Err == nil {
				beside[compiled.Object] = append(beside[compiled.Object], file)
			}
		}
		results[places[i]] = compiled
	}
	for i := range results {
		results[i].Beside = beside[results[i].Object]
	}
	return results
}

// compileOurs gives a half the prefix that the other one has got in llc's batch.
func (p Pair) compileOurs(ctx context.Context, half *ir.Module, prefix string, target *oracle.Target) (*object.File, error) {
	for _, g := range slices.Collect(half.All()) {
		if harness.Owns(g) {
			half.Rename(g, prefix+g.Name)
		}
	}
	compiled := p.Builtin.Compile(ctx, []*ir.Module{half}, target, oracle.Limit{})[0]
	return compiled.Object, compiled.Err
}
