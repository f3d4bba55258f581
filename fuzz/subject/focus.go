package subject

import (
	"context"
	"math/rand/v2"

	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
)

// Focus narrows what is varied to some parts of a compiler. A name that is listed twice is drawn twice as often.
// It has at least one pass or one target.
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
	passes, err := s.optimizer.Toward(ctx, rng, focus.Passes[rng.IntN(len(focus.Passes))])
	return []oracle.Plan{s.plan(passes, nil)}, err
}

// plansForTargets give a back end raw IR half of the time, and else what the built-in -O2 makes of it.
func (s *Subject) plansForTargets(ctx context.Context, rng *rand.Rand, names []string) ([]oracle.Plan, error) {
	machines, err := s.codegen.Vary(ctx, rng, names)
	if err != nil || s.optimizer == nil || !IsBuiltin(s.optimizer) || rng.IntN(2) == 0 {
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
	focus, seen := s.choice.Focus, map[string]bool{}
	for _, name := range focus.Passes {
		passes := s.passes
		if passes.Pipeline == "" {
			passes = s.optimizer.Alone(name)
		}
		if !seen[passes.Pipeline] {
			seen[passes.Pipeline], plans = true, append(plans, s.plan(passes, nil))
		}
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

// Offers gives the reason why the optimiser cannot run a pass, if there is one.
func (s *Subject) Offers(ctx context.Context, pass string) error {
	if s.optimizer == nil {
		return &oracle.Refusal{Reason: "it needs --opt"}
	}
	_, err := s.optimizer.Passes(ctx, pass)
	return err
}

// Runs gives the reason why no code for a machine can be made and run, if there is one.
func (s *Subject) Runs(ctx context.Context, machine string) error {
	if s.codegen == nil {
		return &oracle.Refusal{Reason: "it needs --llc"}
	}
	drawn, err := s.codegen.Vary(ctx, rand.New(rand.NewPCG(0, 0)), []string{machine})
	if err != nil {
		return err
	} else if drawn[0].Name != machine {
		return &oracle.Refusal{Reason: "the --llc command compiles for " + drawn[0].Name}
	}
	return drawn[0].CannotRun
}

// Pipeline is the passes that the user named, if any.
func (s *Subject) Pipeline() string { return s.passes.Pipeline }
