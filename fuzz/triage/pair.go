package triage

import (
	"context"
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/fuzz/abi"
	"misfold/fuzz/oracle"
)

// alone gives the failure of a pair of code generators to the one that shows it by itself, if either does.
func (t Triage) alone(ctx context.Context, f *oracle.Failure, plan oracle.Plan) (*oracle.Failure, error) {
	plans, err := plan.CodeGenerator.(abi.Pair).Alone(ctx, plan, f.Program.Module)
	if err != nil {
		return nil, err
	}
	exposed := f.Program.Module.Clone()
	abi.Expose(exposed)
	for _, plan := range plans {
		if own, err := t.repeat(ctx, f.Kind, plan, moved(f.Program, exposed)); own != nil || err != nil {
			return own, err
		}
	}
	return f, nil
}

// passedTypes is the sorted set of what a module's functions take and return.
func passedTypes(m *ir.Module) string {
	var names []string
	for _, f := range m.Funcs {
		if f.Intrinsic != ir.NotIntrinsic {
			continue
		}
		for i, t := range f.ValueType.Fields {
			if f.Attrs.Param(i).Has(ir.ByVal) {
				names = append(names, "byval")
			} else {
				names = append(names, t.String())
			}
		}
		if f.ValueType.Variadic {
			names = append(names, "...")
		}
		if !f.Result().IsVoid() {
			names = append(names, f.Result().String())
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
