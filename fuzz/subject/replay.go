package subject

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"misfold/corpus"
	"misfold/fuzz/abi"
	"misfold/fuzz/builtin"
	"misfold/fuzz/llvm"
	"misfold/fuzz/oracle"
	"misfold/targets"
)

// Record writes into a header what it takes to make a plan again.
func Record(plan oracle.Plan, h *corpus.Header) {
	if plan.Optimizer != nil {
		h.Optimizer, h.Passes, h.OptFlags = plan.Optimizer.Name(), plan.Passes.Pipeline, strings.Join(plan.Passes.Flags, " ")
	}
	if len(plan.Targets) > 0 {
		h.Codegen, h.Target, h.CodegenFlags = plan.CodeGenerator.Name(), plan.Targets[0].Name, strings.Join(plan.Targets[0].Flags, " ")
	}
	h.Plant = plan.Plant
}

// Replays reports whether a finding concerns a tool under test. If the user named none, any finding does.
func (s *Subject) Replays(h *corpus.Header) bool {
	if s.choice.ABI {
		return h.Codegen != "" && abi.IsAskedFor(h.CodegenFlags)
	}
	named := s.choice.Opt != "" || s.choice.LLC != ""
	return h.Optimizer != "" && (!named || s.choice.Opt != "") ||
		h.Codegen != "" && s.choice.Targets != NoTargets && (!named || s.choice.LLC != "")
}

// Replay is the plan that a finding asks for. What the user named comes first.
func (s *Subject) Replay(ctx context.Context, h *corpus.Header) (plan oracle.Plan, err error) {
	opt, llc := s.choice.Opt, s.choice.LLC
	if opt == "" && llc == "" {
		if h.Optimizer != "" {
			if opt, err = s.tools.commandFor(ctx, "opt", h.Optimizer); err != nil {
				return plan, err
			}
		}
		if h.Codegen != "" {
			if llc, err = s.tools.commandFor(ctx, "llc", h.Codegen); err != nil {
				return plan, err
			}
		}
	}
	if s.choice.Targets == NoTargets {
		llc = ""
	}
	return s.replayOn(ctx, h, opt, llc, s.passes.Pipeline)
}

func (s *Subject) replayOn(ctx context.Context, h *corpus.Header, opt, llc, ownPipeline string) (plan oracle.Plan, err error) {
	plant, tools := cmp.Or(s.choice.Plant, h.Plant), s.tools
	if kind := oracle.Kind(h.Kind); kind == oracle.Crash || kind == oracle.Hang {
		tools = s.isolated
	}
	// The flags of one compiler mean nothing to the other.
	flagsFor := func(tool oracle.Tool, recorded, flags string) []string {
		if IsBuiltin(tool) {
			plan.Plant = plant
		}
		if compilerOf(tool.Name()) != compilerOf(recorded) {
			return nil
		}
		return strings.Fields(flags)
	}
	if focus := s.choice.Focus; ownPipeline == "" && focus != nil && slices.Contains(focus.Passes, h.Passes) {
		ownPipeline = h.Passes // a pass of a fork, which a file alone may not select
	}
	if h.Optimizer != "" && opt != "" {
		tool, err := tools.optimizer(ctx, opt, plant)
		if err != nil {
			return plan, err
		}
		asked := oracle.Passes{Pipeline: h.Passes, Flags: flagsFor(tool, h.Optimizer, h.OptFlags)}
		if plan.Passes, err = tool.PassesFromFile(ctx, ownPipeline, asked); err != nil {
			return plan, err
		}
		plan.Optimizer = tool
	}
	if h.Codegen != "" && llc != "" {
		open := tools.codeGenerator
		if abi.IsAskedFor(h.CodegenFlags) && llc != builtin.Compiler {
			open, plan.Plant = tools.pair, plant
		}
		tool, err := open(ctx, llc, plant)
		if err != nil {
			return plan, err
		}
		target, err := tool.TargetFromFile(ctx, h.Target, flagsFor(tool, h.Codegen, h.CodegenFlags))
		if err != nil {
			return plan, err
		}
		plan.CodeGenerator, plan.Targets = tool, []*oracle.Target{target}
	}
	return plan, nil
}

// Version is a plan on one installed version of LLVM.
type Version struct {
	Major int
	Plan  oracle.Plan
}

// Versions is a plan that has one tool, of LLVM, on each installed version that accepts it, oldest first.
func (s *Subject) Versions(ctx context.Context, plan oracle.Plan) (versions []Version) {
	role := "opt"
	switch {
	case isLLVM(plan.Optimizer) && plan.CodeGenerator == nil:
	case isLLVM(plan.CodeGenerator) && plan.Optimizer == nil:
		role = "llc"
	default:
		return nil
	}
	var h corpus.Header
	Record(plan, &h)
	commands := s.tools.installed(ctx, role)
	for _, major := range slices.Sorted(maps.Keys(commands)) {
		if other, err := s.replayOn(ctx, &h, commands[major], commands[major], h.Passes); err == nil {
			versions = append(versions, Version{major, other})
		}
	}
	return versions
}

// OtherTargets is a plan's code generator on the usual machines of its other back ends, as far as its command allows.
func (s *Subject) OtherTargets(ctx context.Context, plan oracle.Plan) (plans []oracle.Plan) {
	tool, own := plan.CodeGenerator.(codeGenerator), plan.Targets[0]
	flags := own.Flags
	if isLLVM(tool) {
		flags = llvm.LevelIn(flags)
	}
	for _, usual := range targets.Default() {
		if other, err := tool.TargetFromFile(ctx, usual.Name, flags); err == nil && other.Stage != own.Stage {
			plans = append(plans, oracle.Plan{CodeGenerator: tool, Targets: []*oracle.Target{other}, Plant: plan.Plant})
		}
	}
	return plans
}

// Simplifier is the plan that runs LLVM's instsimplify in place of a plan's passes, unless the user has chosen those.
func (s *Subject) Simplifier(plan oracle.Plan) (_ oracle.Plan, ok bool) {
	const pass = "instsimplify"
	ok = isLLVM(plan.Optimizer) && plan.CodeGenerator == nil && plan.Passes.Pipeline != pass && s.passes.Pipeline == "" && s.choice.Focus == nil
	plan.Passes.Pipeline = pass
	return plan, ok
}
