package triage

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"strings"

	"misfold/compiler/codegen/legalize"
	"misfold/compiler/ir"
	"misfold/fuzz/abi"
	"misfold/fuzz/harness"
	"misfold/fuzz/oracle"
	"misfold/fuzz/subject"
)

// Blame names the guilty stage of an isolated failure, and the cause that tells its fault from others there.
// The pass is the one that Isolate found.
func (t Triage) Blame(ctx context.Context, f *oracle.Failure, pass string) (stage, cause string, err error) {
	switch {
	case f.Kind == oracle.InvalidIR: // the stage that complains is the verifier
		return cmp.Or(pass, wholeStage(f)), f.Fault.Signature, nil
	case f.Fault != nil:
		return cmp.Or(f.Fault.Stage, pass, wholeStage(f)), f.Fault.Signature, nil
	}
	if abi.Mixes(f.Plan) {
		return "abi " + wholeStage(f), "calls with " + passedTypes(f.Program.Module), nil
	}
	rewrite, err := t.guiltyRewrite(ctx, f)
	stage = cmp.Or(rewrite.Stage, pass, wholeStage(f))
	switch {
	case rewrite.Name != "":
		return stage, "the rewrite " + rewrite.Name, err
	case f.Plan.CodeGenerator == nil:
		return stage, changeShape(f), err
	case !subject.IsBuiltin(f.Plan.CodeGenerator):
	case err == nil && t.failsElsewhere(ctx, f):
		stage = legalize.Stage.Name
	}
	return stage, "code with " + strings.Join(Operations(f.Program.Module), ", "), err
}

func wholeStage(f *oracle.Failure) string {
	if f.Plan.CodeGenerator != nil {
		return cmp.Or(f.Plan.Targets[0].Stage, f.Plan.Targets[0].Name)
	}
	return f.Plan.Passes.Pipeline
}

// guiltyRewrite bisects the optional rewrites. It gives none if the failure needs none, or the tool cannot tell.
func (t Triage) guiltyRewrite(ctx context.Context, f *oracle.Failure) (guilty oracle.Rewrite, err error) {
	plan := f.Plan
	plan.Budget, plan.Limit = 0, oracle.Limit{Bisect: true, Rewrites: math.MaxInt}
	var rewrites []oracle.Rewrite
	if plan.CodeGenerator == nil {
		if !subject.IsBuiltin(plan.Optimizer) {
			return guilty, nil
		}
		rewrites = plan.Optimizer.Optimize(ctx, []*ir.Module{f.Program.Module}, plan.Passes, plan.Limit)[0].Rewrites
	} else if wrapped, _, err := harness.Wrap(cmp.Or(f.Optimized, f.Program.Entry), plan.Targets[0].Layout); err == nil {
		wrapped.Triple = plan.Targets[0].Triple
		rewrites = plan.CodeGenerator.Compile(ctx, []*ir.Module{wrapped}, plan.Targets[0], plan.Limit)[0].Rewrites
	}
	needed := sort.Search(len(rewrites)+1, func(n int) bool {
		plan.Limit.Rewrites = n
		again, failed := t.repeat(ctx, f.Kind, plan, f.Program)
		err = cmp.Or(err, failed)
		return again != nil
	})
	if 0 < needed && needed <= len(rewrites) {
		guilty = rewrites[needed-1]
	}
	return guilty, err
}

// failsElsewhere reports whether another target of the built-in back end gets the program wrong too.
func (t Triage) failsElsewhere(ctx context.Context, f *oracle.Failure) bool {
	return slices.ContainsFunc(t.Subject.OtherTargets(ctx, f.Plan), func(plan oracle.Plan) bool {
		again, _ := t.repeat(ctx, f.Kind, plan, f.Program)
		return again != nil
	})
}

// changeShape says what goes wrong, and which operations the optimiser took away and brought in.
func changeShape(f *oracle.Failure) string {
	before, after := Operations(f.Program.Module), Operations(f.Optimized.Module)
	only := func(these, notThose []string) string {
		left := slices.DeleteFunc(slices.Clone(these), func(op string) bool { return slices.Contains(notThose, op) })
		return "[" + strings.Join(left, ", ") + "]"
	}
	if slices.Equal(before, after) {
		return f.Mismatch.Kind.String() + ": within " + only(before, nil)
	}
	return f.Mismatch.Kind.String() + ": " + only(before, after) + " to " + only(after, before)
}

// Operations is the sorted set of a module's opcodes and intrinsics, without those that only carry values about.
func Operations(m *ir.Module) (names []string) {
	for _, f := range m.Funcs {
		for v := range f.All() {
			name := v.Op.String()
			if id := v.Intrinsic(); id != ir.NotIntrinsic {
				name = id.String()
			}
			if v.Op != ir.OpRet && v.Op != ir.OpBr && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}
