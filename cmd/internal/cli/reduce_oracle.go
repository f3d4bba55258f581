package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"misfold/compiler/asm"
	"misfold/corpus"
	"misfold/emu/sidecar"
	"misfold/fuzz"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
	"misfold/fuzz/subject"
	"misfold/fuzz/triage"
)

// suspects are the compilers to try, in order.
func (c *reduceCommand) suspects() []subject.Choice {
	choices := []subject.Choice{c.choice()}
	if c.Opt != "" || c.LLC != "" || c.Plant != "" || c.Passes != "" || c.Targets != "" {
		return choices
	}
	if _, err := sidecar.Find(); err != nil {
		choices[0].Targets = subject.NoTargets // the other suspects may need no emulator
	}
	for _, command := range subject.OnPath("opt") {
		choices = append(choices, subject.Choice{Opt: command, Timeout: c.Timeout})
	}
	for _, command := range subject.OnPath("llc") {
		choices = append(choices, subject.Choice{LLC: command, Timeout: c.Timeout})
	}
	return choices
}

func (c *reduceCommand) withOracle(ctx context.Context, text []byte, workers int) error {
	var tried []string
	var doubt string
	for i, choice := range c.suspects() {
		name := cmp.Or(strings.TrimSpace(choice.Opt+" "+choice.LLC), "the built-in compiler")
		s, err := subject.Open(ctx, choice)
		if err != nil && i > 0 {
			continue // only a guess of ours
		} else if err != nil {
			return err
		}
		file, err := fuzz.ParseFile(ctx, s, c.File, text)
		if err != nil {
			return err
		}
		finding, err := fuzz.Reduction{Subject: s, Workers: workers, OnBetter: c.save, OnProgress: c.showProgress,
			OnUndecided: func(p oracle.Program, r oracle.Result) {
				doubt = cmp.Or(doubt, fmt.Sprintf(" (but %s is %v: %s)", asm.FormatOperand(p.Entry.Ref), r.Verdict, r.Reason))
			},
			OnFailure: func(f *oracle.Failure) {
				c.tell("preserving a %s of %s, in %d instructions", f.Kind, report.Command(f.Plan, c.File), f.Program.Module.Size())
			}}.Run(ctx, file)
		switch {
		case errors.Is(err, fuzz.ErrUnrepeatable):
			return c.giveUp(err.Error())
		case errors.Is(err, sidecar.ErrMissing) && i > 0:
			name += " (whose code cannot be run without " + sidecar.Program + ")"
		case err != nil:
			return err
		case finding != nil:
			return c.present(finding)
		case file.Replays != "":
			return c.giveUp("the finding does not fail with " + report.Command(file.Plans[0], c.File))
		}
		tried = append(tried, name)
	}
	return c.giveUp("nothing fails with " + strings.Join(tried, ", ") + doubt + "; name the tool and its options with --opt or --llc, or give a --test")
}

func (c *reduceCommand) present(finding *triage.Finding) error {
	if c.Out != "" {
		found, err := fuzz.Describe(finding)
		if err != nil {
			return err
		}
		if _, err := found.Store(corpus.Store{Dir: c.Out}); err != nil {
			return err
		}
	}
	c.line.clear()
	if c.Output != "-" && !c.JSON {
		fmt.Println(report.NoticeOf(finding).Text(c.Output))
	}
	return c.sumUp(reduction{Kind: string(finding.Reduced.Kind), Stage: finding.Stage,
		Before: finding.Original.Program.Module.Size(), After: finding.Reduced.Program.Module.Size()})
}
