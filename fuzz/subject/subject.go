// Package subject turns what the user named, and what a finding asks for, into plans for the oracle.
// It is the one place that knows both the built-in compiler and LLVM.
package subject

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"misfold/compiler/ir"
	"misfold/fuzz/builtin"
	"misfold/fuzz/llvm"
	"misfold/fuzz/oracle"
)

// Choice is the user's flags. With neither Opt nor LLC, the whole built-in compiler is under test.
type Choice struct {
	Opt, LLC string // a command, or "builtin"
	Passes   string // a pipeline, or RandomPasses
	Targets  string // names with commas between them, or NoTargets
	ABI      bool   // LLC and the built-in back end each compile one side of the calls
	Plant    string
	EachPass bool // always use the checking mode of the built-in optimiser
	Timeout  time.Duration
	Focus    *Focus // nil varies everything

	Isolation builtin.Isolation
}

// The special values of a Choice.
const (
	RandomPasses = "random"
	NoTargets    = "none"
)

type optimizer interface {
	oracle.Optimizer
	Major() int
	Pipeline() string
	Passes(ctx context.Context, pipeline string) (oracle.Passes, error)
	PassesFromFile(ctx context.Context, own string, asked oracle.Passes) (oracle.Passes, error)
	Survey(ctx context.Context) ([]oracle.Passes, error)
	Vary(ctx context.Context, rng *rand.Rand) (oracle.Passes, error)
	Alone(pass string) oracle.Passes
	Toward(ctx context.Context, rng *rand.Rand, passes []string) (oracle.Passes, error)
}

type codeGenerator interface {
	oracle.CodeGenerator
	Major() int
	TargetFromFile(ctx context.Context, name string, flags []string) (*oracle.Target, error)
	Survey(ctx context.Context, m *ir.Module, names []string) ([][]*oracle.Target, error)
	Vary(ctx context.Context, rng *rand.Rand, names []string) ([]*oracle.Target, error)
}

// Subject is the tools under test. It serves any number of goroutines.
type Subject struct {
	choice    Choice
	optimizer optimizer     // may be nil
	codegen   codeGenerator // may be nil
	passes    oracle.Passes // if the user named them
	targets   []string      // likewise
	tools     *toolbox
	isolated  *toolbox // for findings that may bring the built-in compiler's process down
}

// Open makes sure that the tools, passes and targets that the user named exist and work.
func Open(ctx context.Context, choice Choice) (s *Subject, err error) {
	s = &Subject{choice: choice, tools: &toolbox{timeout: choice.Timeout, isolation: choice.Isolation}}
	s.isolated = &toolbox{timeout: choice.Timeout, isolation: builtin.Isolated}
	if choice.Opt == "" && choice.LLC == "" {
		choice.Opt, choice.LLC = builtin.Compiler, builtin.Compiler
	}
	switch {
	case choice.Timeout < time.Millisecond:
		return nil, errors.New("--timeout must be a millisecond or more")
	case choice.ABI && (choice.Opt != "" || choice.LLC == builtin.Compiler):
		return nil, errors.New("--abi needs LLVM's llc, as in --llc llc-22, and no --opt")
	case choice.Plant != "" && !choice.ABI && choice.Opt != builtin.Compiler && choice.LLC != builtin.Compiler:
		return nil, errors.New("--plant needs the built-in compiler")
	case choice.EachPass && choice.Opt != builtin.Compiler:
		return nil, errors.New("--check-each needs the built-in optimiser")
	case choice.Opt == "" && choice.Targets == NoTargets:
		return nil, errors.New("--llc with --targets none leaves nothing to test")
	case choice.Opt == "" && choice.Passes != "":
		return nil, errors.New("--passes needs an optimiser: add --opt")
	case choice.LLC == "" && choice.Targets != "" && choice.Targets != NoTargets:
		return nil, errors.New("--targets needs a code generator: add --llc")
	}
	if choice.Opt != "" {
		if err := s.openOptimizer(ctx, choice.Opt); err != nil {
			return nil, err
		}
	}
	if choice.LLC == "" || choice.Targets == NoTargets {
		return s, nil
	}
	open := s.tools.codeGenerator
	if choice.ABI {
		open = s.tools.pair
	}
	if s.codegen, err = open(ctx, choice.LLC, choice.Plant); err != nil || choice.Targets == "" {
		return s, err
	}
	s.targets = slices.Compact(strings.Split(choice.Targets, ","))
	_, err = s.codegen.Survey(ctx, ir.NewModule(), s.targets)
	return s, err
}

func (s *Subject) openOptimizer(ctx context.Context, command string) (err error) {
	if s.optimizer, err = s.tools.optimizer(ctx, command, s.choice.Plant); err != nil {
		return err
	}
	if s.choice.Passes != "" && s.optimizer.Pipeline() != "" {
		return errors.New("both --passes and the --opt command name passes")
	}
	if pipeline := cmp.Or(s.choice.Passes, s.optimizer.Pipeline()); pipeline != "" && pipeline != RandomPasses {
		s.passes, err = s.optimizer.Passes(ctx, pipeline)
		return err
	}
	_, err = s.optimizer.Passes(ctx, "verify")
	return err
}

func (s *Subject) plan(passes oracle.Passes, targets []*oracle.Target) oracle.Plan {
	plan := oracle.Plan{Passes: passes, Targets: targets, Plant: s.choice.Plant}
	if passes.Pipeline != "" {
		if plan.Optimizer = s.optimizer; s.choice.EachPass {
			checkEachPass(&plan)
		}
	}
	if len(targets) > 0 {
		plan.CodeGenerator = s.codegen
	}
	return plan
}

func checkEachPass(plan *oracle.Plan) {
	plan.EachPass, plan.Passes.Flags = true, []string{builtin.CheckAnalyses}
}

// Survey is the plans under which to check a given module: one if the user left nothing open.
// Its error may be an *oracle.Refusal, which concerns this module alone.
func (s *Subject) Survey(ctx context.Context, m *ir.Module) (plans []oracle.Plan, err error) {
	if s.choice.Focus != nil {
		return s.focusedSurvey(ctx, m)
	}
	pipelines, groups := []oracle.Passes{s.passes}, [][]*oracle.Target{nil}
	if s.optimizer != nil && s.passes.Pipeline == "" {
		if pipelines, err = s.optimizer.Survey(ctx); err != nil {
			return nil, err
		}
	}
	if s.codegen != nil {
		if groups, err = s.codegen.Survey(ctx, m, s.targets); err != nil {
			return nil, err
		}
	}
	for _, targets := range groups {
		if s.optimizer == nil && len(targets) == 0 {
			return nil, errNoTargetFits()
		}
		plans = append(plans, s.plan(pipelines[0], targets))
	}
	for _, passes := range pipelines[1:] {
		plans = append(plans, s.plan(passes, nil))
	}
	return plans, nil
}

func errNoTargetFits() error {
	return &oracle.Refusal{Reason: "no target fits the file's triple and data layout"}
}

// IsBuiltin reports whether a tool is part of misfold's own compiler.
func IsBuiltin(tool oracle.Tool) bool {
	return tool != nil && compilerOf(tool.Name()) == builtin.Compiler
}

func compilerOf(name string) string {
	compiler, _, _ := strings.Cut(name, " ")
	return compiler
}

func isLLVM(tool oracle.Tool) bool { return tool != nil && compilerOf(tool.Name()) == llvm.Compiler }

// IsAllBuiltin reports whether a plan starts no other program.
func IsAllBuiltin(plan oracle.Plan) bool {
	return !isLLVM(plan.Optimizer) && !isLLVM(plan.CodeGenerator)
}
