package subject

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"misfold/compiler/codegen"
	"misfold/fuzz/gen"
	"misfold/fuzz/oracle"
	"misfold/targets"
)

// Round is a hunt's unit of work: some programs, each checked under every one of the plans.
type Round struct {
	Plans    []oracle.Plan
	Programs int
	Config   gen.Config
}

// The programs in a round. LLVM gets enough of them to make up for the time that it takes to start.
const (
	builtinRound  = 24
	emulatedRound = 16  // of large ones
	pipelineRound = 150 // for a standard pipeline or llc
	passRound     = 400
)

// cachedPrograms is how many fit the processor's cache while they are checked.
const cachedPrograms = 4

// Inputs beyond a program's own. Many mistakes show on one input only, and LLVM's output is dear to come by.
const (
	aimedAtLLVM    = 32
	aimedAtBuiltin = 8 // unless it is -O2, which changes too much to aim at
	steeredInputs  = 24
)

// One round in so many gets a dearer check, which sees faults that the usual one cannot: the built-in optimiser
// after every pass, and any optimiser on steered inputs. Per CPU-second neither finds more.
const (
	checkedRounds = 64
	steeredRounds = 32
)

// suspectAfter is how long LLVM may take on a generated program before a hang is suspected.
// The suspicion is then tested with the whole timeout.
const suspectAfter = time.Second

// Vary draws a round, with all that the user left open.
func (s *Subject) Vary(ctx context.Context, rng *rand.Rand) (round Round, err error) {
	draw := s.openPlans
	if focus := s.choice.Focus; focus != nil {
		draw, round.Config.Rules = s.focusedPlans, focus.Rules
	}
	if round.Plans, err = draw(ctx, rng); err != nil {
		return round, err
	}
	machine := host(rng) // one for all, so that they can share the runs of the source
	for i := range round.Plans {
		plan := &round.Plans[i]
		if plan.Targets == nil && !slices.ContainsFunc(plan.Passes.Flags, func(flag string) bool { return strings.HasPrefix(flag, "-mtriple=") }) {
			plan.Host = machine
		}
	}
	s.size(&round)
	for i := range round.Plans {
		if round.Plans[i].Optimizer != nil {
			deepen(&round.Plans[i], rng)
		}
	}
	return round, nil
}

// deepen says how hard a plan looks at the optimiser's output.
func deepen(plan *oracle.Plan, rng *rand.Rand) {
	switch {
	case isLLVM(plan.Optimizer):
		plan.Aimed = aimedAtLLVM
	case !strings.Contains(plan.Passes.Pipeline, "default<"):
		plan.Aimed = aimedAtBuiltin
	}
	switch {
	case IsBuiltin(plan.Optimizer) && rng.IntN(checkedRounds) == 0:
		checkEachPass(plan)
	case plan.Aimed > 0 && rng.IntN(steeredRounds) == 0:
		plan.Budget = steeredInputs
	}
}

// openPlans may test any part of the tools.
func (s *Subject) openPlans(ctx context.Context, rng *rand.Rand) (_ []oracle.Plan, err error) {
	passes, varied := s.passes, s.optimizer != nil && s.passes.Pipeline == ""
	if varied {
		if passes, err = s.optimizer.Vary(ctx, rng); err != nil {
			return nil, err
		}
	}
	var machines []*oracle.Target
	if s.codegen != nil {
		if machines, err = s.codegen.Vary(ctx, rng, s.targets); err != nil {
			return nil, err
		}
	}
	switch {
	case !varied:
		return []oracle.Plan{s.plan(passes, machines)}, nil
	case IsBuiltin(s.optimizer):
		return s.builtinPlans(ctx, rng, passes, machines)
	}
	return []oracle.Plan{s.llvmPlan(rng, passes, machines)}, nil
}

// builtinPlans mix -O2 with the drawn passes. For each program -O2 shows two or three times as many faults,
// but some show only on IR that it would have tidied first.
func (s *Subject) builtinPlans(ctx context.Context, rng *rand.Rand, drawn oracle.Passes, machines []*oracle.Target) ([]oracle.Plan, error) {
	standard, err := s.optimizer.Survey(ctx)
	if err != nil {
		return nil, err
	}
	switch roll := rng.IntN(10); {
	case s.choice.Passes == RandomPasses, machines == nil && roll < 5:
		return []oracle.Plan{s.plan(drawn, machines)}, nil
	case roll < 2: // the back end gets what -O2 would have folded away
		return []oracle.Plan{s.plan(drawn, machines), s.plan(standard[0], nil)}, nil
	case roll < 4:
		return []oracle.Plan{s.plan(standard[0], machines), s.plan(drawn, nil)}, nil
	}
	return []oracle.Plan{s.plan(standard[0], machines)}, nil
}

// llvmPlan mostly tests one tool at a time, since llc takes many times as long as one pass of opt.
func (s *Subject) llvmPlan(rng *rand.Rand, passes oracle.Passes, machines []*oracle.Target) oracle.Plan {
	switch roll := rng.IntN(20); {
	case machines == nil || roll < 15:
		return s.plan(passes, nil)
	case roll < 19:
		return s.plan(oracle.Passes{}, machines)
	}
	return s.plan(passes, machines)
}

// host is mostly the commonest machine, whose costs steer the passes in most builds.
func host(rng *rand.Rand) *oracle.Target {
	all := targets.All()
	t := []*codegen.Target{all[0], all[rng.IntN(len(all))]}[rng.IntN(2)]
	return &oracle.Target{Name: t.Name, Triple: t.Triple, Layout: t.Layout}
}

// size fits the programs, and their number, to the plans.
func (s *Subject) size(round *Round) {
	round.Programs = builtinRound
	for i := range round.Plans {
		plan := &round.Plans[i]
		round.Config.Compilable = round.Config.Compilable || isLLVM(plan.CodeGenerator) || plan.Optimizer == nil
		if !strings.Contains(plan.Passes.Pipeline, "default<") {
			last := plan.Passes.Pipeline[strings.LastIndexAny(plan.Passes.Pipeline, ",(")+1:]
			round.Config.Hint, _, _ = strings.Cut(strings.TrimRight(last, ")"), "<")
		}
		if IsBuiltin(plan.Optimizer) && plan.CodeGenerator == nil {
			plan.AtOnce = cachedPrograms
		} else if IsAllBuiltin(*plan) && plan.Optimizer != nil {
			round.Config.Size, round.Programs, plan.OptimizeOnce = gen.LargeSize, emulatedRound, true
		}
		if isLLVM(plan.Optimizer) {
			round.Config.LLVM, round.Programs = s.optimizer.Major(), pipelineRound
			if plan.Limit.Time = suspectAfter; round.Config.Hint != "" {
				round.Programs = passRound
			}
		}
		if isLLVM(plan.CodeGenerator) {
			if round.Config.LLVM == 0 || s.codegen.Major() < round.Config.LLVM {
				round.Config.LLVM = s.codegen.Major()
			}
			round.Config.Hint, round.Programs, plan.Limit.Time = gen.HintBackEnd, pipelineRound, suspectAfter
			if len(plan.Targets) == 1 && !s.choice.ABI {
				round.Config.Machine = plan.Targets[0].Name
			}
		}
		if s.choice.ABI {
			round.Config.Hint = gen.HintCalls
		}
	}
}
