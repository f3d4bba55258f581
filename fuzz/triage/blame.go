package triage

import (
	"cmp"
	"context"
	"math"
	"sort"

	"misfold/compiler/codegen/legalize"
	"misfold/compiler/ir"
	"misfold/fuzz/abi"
	"misfold/fuzz/oracle"
	"misfold/fuzz/subject"
)

// blame names the guilty stage of an isolated failure, and the cause that tells its fault from others there.
// The pass is the one that Isolate found.
func (t Triage) blame(ctx context.Context, f *oracle.Failure, pass string) (stage, cause string, err error) {
	switch {
	case f.Kind == oracle.InvalidIR: // the stage that complains is the verifier
		return cmp.Or(pass, wholeStage(f)), f.Fault.Signature, nil
	case f.Fault != nil:
		return cmp.Or(t.stageIfShared(ctx, f), f.Fault.Stage, pass, wholeStage(f)), f.Fault.Signature, nil
	}
	if abi.Mixes(f.Plan) {
		return "abi " + f.Plan.Targets[0].Name, "calls with " + passedTypes(f.Program.Module), nil
	}
	stage, rewrite, err := t.guiltyRewrite(ctx, f)
	stage = cmp.Or(stage, pass, wholeStage(f))
	switch {
	case rewrite != "":
		return stage, "the rewrite " + rewrite, err
	case f.Plan.CodeGenerator == nil:
		return stage, changeCause(f), err
	}
	return cmp.Or(t.stageIfShared(ctx, f), stage), codeCause(f.Program.Module), err
}

func wholeStage(f *oracle.Failure) string {
	if f.Plan.CodeGenerator != nil {
		return cmp.Or(f.Plan.Targets[0].Stage, f.Plan.Targets[0].Name)
	}
	return f.Plan.Passes.Pipeline
}

// guiltyRewrite bisects the optional rewrites. It gives none if the failure needs none, or the tool cannot tell.
func (t Triage) guiltyRewrite(ctx context.Context, f *oracle.Failure) (stage, name string, err error) {
	plan := f.Plan
	plan.Budget, plan.Limit = 0, oracle.Limit{Bisect: true, Rewrites: math.MaxInt}
	var rewrites []oracle.Rewrite
	if plan.CodeGenerator == nil {
		if !subject.IsBuiltin(plan.Optimizer) {
			return "", "", nil
		}
		rewrites = plan.Optimizer.Optimize(ctx, []*ir.Module{f.Program.Module}, plan.Passes, plan.Limit)[0].Rewrites
	} else if wrapped := asCompiled(f); wrapped != nil {
		rewrites = plan.CodeGenerator.Compile(ctx, []*ir.Module{wrapped}, plan.Targets[0], plan.Limit)[0].Rewrites
	}
	needed := sort.Search(len(rewrites)+1, func(n int) bool {
		plan.Limit.Rewrites = n
		again, failed := t.repeat(ctx, f.Kind, plan, f.Program)
		err = cmp.Or(err, failed)
		return again != nil
	})
	if 0 < needed && needed <= len(rewrites) {
		stage, name = rewrites[needed-1].Stage.Name, rewrites[needed-1].Name
	}
	return stage, name, err
}

// sharedStage is blamed for a fault that several of LLVM's back ends have.
const sharedStage = "shared codegen"

// stageIfShared names the code that back ends share if others fail on the program as this one does, and else gives "".
// LLVM's have many faults of their own, so it takes two of them to tell.
func (t Triage) stageIfShared(ctx context.Context, f *oracle.Failure) string {
	stage, wanted := sharedStage, 2
	switch {
	case f.Plan.CodeGenerator == nil || f.Kind == oracle.Hang || abi.Mixes(f.Plan):
		return ""
	case subject.IsBuiltin(f.Plan.CodeGenerator) && f.Fault != nil:
		return "" // its stack names the stage
	case subject.IsBuiltin(f.Plan.CodeGenerator):
		stage, wanted = legalize.Stage.Name, 1
	}
	others := t.Subject.OtherTargets(ctx, f.Plan)
	for i := 0; wanted <= len(others)-i; i++ {
		others[i].Limit.Time = quickHang
		again, _ := t.repeat(ctx, f.Kind, others[i], f.Program)
		if again != nil && (f.Fault == nil || again.Fault.Signature == f.Fault.Signature) {
			if wanted--; wanted == 0 {
				return stage
			}
		}
	}
	return ""
}

// inSimplifier gives the same miscompile in the simplifier that many of LLVM's passes call, if it is there too.
func (t Triage) inSimplifier(ctx context.Context, f *oracle.Failure) *oracle.Failure {
	plan, ok := t.Subject.Simplifier(f.Plan)
	if !ok || f.Kind != oracle.Miscompile {
		return nil
	}
	again, _ := t.repeat(ctx, f.Kind, plan, f.Program)
	if again == nil || changeCause(again) != changeCause(f) {
		return nil
	}
	return again
}
