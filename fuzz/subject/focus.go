package subject

import (
	"context"
	"math/rand/v2"
	"strings"

	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
)

// Focus narrows what is varied to some parts of a compiler. It has at least one pass or one target.
type Focus struct {
	Passes  []string
	Targets []string
	Rules   []string // of the built-in peepholes, for the generator to favour
}

// focusedPlans test one of the focus's passes, or its targets.
func (s *Subject) focusedPlans(ctx context.Context, rng *rand.Rand) ([]oracle.Plan, error) {
	focus := s.choice.Focus
	if len(focus.Passes) == 0 || len(focus.Targets) > 0 && rng.IntN(2) == 0 {
		return s.plansForTargets(ctx, rng, focus.Targets)
	}
	if s.passes.Pipeline != "" {
		return []oracle.Plan{s.plan(s.passes, nil)}, nil
	}
	passes, err := s.optimizer.Toward(ctx, rng, focus.Passes)
	return []oracle.Plan{s.plan(passes, nil)}, err
}

// plansForTargets give a back end raw IR half of the time, and else what the built-in -O2 makes of it.
func (s *Subject) plansForTargets(ctx context.Context, rng *rand.Rand, names []string) ([]oracle.Plan, error) {
	machines, err := s.codegen.Vary(ctx, rng, names)
	if err != nil || !IsBuiltin(s.optimizer) || rng.IntN(2) == 0 {
		return []oracle.Plan{s.plan(oracle.Passes{}, machines)}, err
	}
	standard, err := s.optimizer.Survey(ctx)
	if err != nil {
		return nil, err
	}
	return []oracle.Plan{s.plan(standard[0], machines)}, nil
}

// focusedSurvey checks a given module with each of the focus's passes, and on those of its targets that fit.
func (s *Subject) focusedSurvey(ctx context.Context, m *ir.Module) (plans []oracle.Plan, err error) {
	focus := s.choice.Focus
	for _, name := range focus.Passes {
		if s.passes.Pipeline != "" {
			plans = append(plans, s.plan(s.passes, nil))
			break
		}
		plans = append(plans, s.plan(s.optimizer.Alone(name), nil))
	}
	if len(focus.Targets) > 0 {
		groups, err := s.codegen.Survey(ctx, m, focus.Targets)
		if err != nil {
			return nil, err
		}
		for _, targets := range groups {
			if len(targets) > 0 {
				plans = append(plans, s.plan(oracle.Passes{}, targets))
			}
		}
	}
	if plans == nil {
		return nil, errNoTargetFits()
	}
	return plans, nil
}

// LacksPass says why the optimiser has no such pass, or gives "" if it has. Its error is that of a tool that does not work.
func (s *Subject) LacksPass(ctx context.Context, pass string) (string, error) {
	if s.optimizer == nil {
		return "it needs --opt", nil
	}
	_, err := s.optimizer.Passes(ctx, pass)
	return absence(err)
}

// LacksTarget is LacksPass for a machine whose code is to be run.
func (s *Subject) LacksTarget(ctx context.Context, machine string) (string, error) {
	if s.codegen == nil {
		return "it needs --llc", nil
	}
	drawn, err := s.codegen.Vary(ctx, rand.New(rand.NewPCG(0, 0)), []string{machine})
	if err == nil && drawn[0].Name != machine {
		return "the --llc command compiles for " + drawn[0].Name, nil
	}
	return absence(err)
}

// absence tells a pass or a target that is not there from one that is broken.
func absence(err error) (string, error) {
	for _, known := range [][2]string{
		{"unknown pass", "this build does not have it"},
		{"unable to get target", "this build does not have it"},
		{"unknown target", "no emulator here runs its code; is qemu-user installed?"},
	} {
		if err != nil && strings.Contains(err.Error(), known[0]) {
			return known[1], nil
		}
	}
	return "", err
}

// Pipeline is the passes that the user named, if any.
func (s *Subject) Pipeline() string { return s.passes.Pipeline }
