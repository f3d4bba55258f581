package subject

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/corpus"
	"misfold/fuzz/abi"
	"misfold/fuzz/builtin"
	"misfold/fuzz/oracle"
)

// Retest is a finding's own passes, target and options on the tools under test, whatever their version.
// Unlike Replay it lets nothing take their place, since a finding that then passed would prove nothing.
// Its error says why there is no such plan.
func (s *Subject) Retest(ctx context.Context, h corpus.Header) (plan oracle.Plan, err error) {
	if err := s.covers(ctx, h); err != nil {
		return plan, err
	}
	ownPipeline := ""
	if s.passes.Pipeline == h.Passes { // it may have passes that a file cannot select
		ownPipeline = h.Passes
	}
	h.Plant = s.choice.Plant
	llc := cmp.Or(s.choice.LLC, builtin.Compiler)
	if s.isOwnHalfOfPair(h) {
		llc = builtin.Compiler
	}
	if plan, err = s.replayOn(ctx, &h, cmp.Or(s.choice.Opt, builtin.Compiler), llc, ownPipeline); err != nil {
		return plan, err
	}
	var got corpus.Header
	if Record(plan, &got); !slices.Equal(optionsIn(got), optionsIn(h)) {
		return plan, fmt.Errorf("this hunt's command has other options than %q", strings.TrimSpace(h.OptFlags+" "+h.CodegenFlags))
	}
	return plan, nil
}

// isOwnHalfOfPair reports whether a finding is of the built-in back end alone, which an ABI hunt also tests.
func (s *Subject) isOwnHalfOfPair(h corpus.Header) bool {
	return s.choice.ABI && compilerOf(h.Codegen) == builtin.Compiler && !abi.IsAskedFor(h.CodegenFlags)
}

func optionsIn(h corpus.Header) []string {
	return slices.Sorted(strings.FieldsSeq(h.OptFlags + " " + h.CodegenFlags))
}

// covers says why a finding is about something that is not under test.
func (s *Subject) covers(ctx context.Context, h corpus.Header) error {
	lacks := func(tool oracle.Tool, recorded string) bool {
		return recorded != "" && (tool == nil || compilerOf(tool.Name()) != compilerOf(recorded))
	}
	switch {
	case h.Compiler() == "":
		return errors.New("its header names no compiler")
	case lacks(s.optimizer, h.Optimizer):
		return fmt.Errorf("this hunt does not test the %s optimiser", compilerOf(h.Optimizer))
	case lacks(s.codegen, h.Codegen) && !s.isOwnHalfOfPair(h):
		return fmt.Errorf("this hunt does not test the %s code generator", compilerOf(h.Codegen))
	case abi.IsAskedFor(h.CodegenFlags) && !s.choice.ABI:
		return errors.New("this hunt has no --abi")
	case s.choice.Plant != "" && s.choice.Plant != h.Plant:
		return fmt.Errorf("it was not found with the plant %s", s.choice.Plant)
	case h.Codegen == "" || s.targets == nil:
		return nil
	}
	groups, err := s.codegen.Survey(ctx, ir.NewModule(), s.targets)
	isAsked := func(t *oracle.Target) bool { return t.Name == h.Target }
	if err == nil && !slices.Contains(s.targets, h.Target) && !slices.ContainsFunc(slices.Concat(groups...), isAsked) {
		return fmt.Errorf("this hunt does not test the target %s", h.Target)
	}
	return err
}
