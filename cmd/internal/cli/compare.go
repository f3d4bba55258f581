package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kballard/go-shellquote"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/interp"
	"misfold/interp/refine"
)

type compareCommand struct {
	Source string `arg:"" name:"src" help:"The original IR; alone, a file with @src and @tgt."`
	Target string `arg:"" name:"tgt" optional:"" help:"The transformed IR. Functions are paired by name."`

	Func    string `placeholder:"NAME" help:"Compare just this function of the source."`
	Args    string `placeholder:"INPUT" help:"Try just this input, as in 'i32 1, i8 poison'."`
	Inputs  int    `default:"8192" placeholder:"N" help:"Try up to this many inputs for each function."`
	Seed    uint64 `placeholder:"N" help:"Choose other inputs."`
	NoUndef bool   `help:"Leave undef out of the inputs."`
}

type funcPair struct{ source, target refine.Side }

func (*compareCommand) Help() string {
	return `Both sides are interpreted on the same inputs. A violation comes with the input that shows it.

Examples:

	misfold compare pair.ll
	misfold compare program.ll optimised.ll
	misfold compare --func f --args 'i32 1, i32 poison' program.ll optimised.ll`
}

func (c *compareCommand) Run() error {
	if c.Inputs < 1 {
		return errors.New("--inputs must be at least 1")
	}
	pairs, err := c.pairs()
	if err != nil {
		return err
	}
	var verdicts [refine.Inconclusive + 1]int
	for _, pair := range pairs {
		options := refine.Options{Budget: c.Inputs, Seed: c.Seed, NoUndef: c.NoUndef, CopyPoison: true}
		if c.Args != "" {
			in, err := interp.ParseInput(c.Args, pair.source.Func)
			if err != nil {
				return err
			}
			options = refine.Options{Inputs: []interp.Input{in}}
		}
		result := refine.Check(pair.source, pair.target, options)
		verdicts[result.Verdict]++
		pair.print(result)
	}
	switch {
	case verdicts[refine.Violated] > 0:
		return foundFault
	case verdicts[refine.Holds] == 0:
		return nothingDecided
	}
	return nil
}

func (p funcPair) print(r refine.Result) {
	name := "@" + p.source.Func.Name
	if p.target.Func.Name != p.source.Func.Name {
		name += " => @" + p.target.Func.Name
	}
	switch {
	case r.Verdict == refine.Violated:
		fmt.Printf("%s: %s\n%s\nReplay with --args %s\n\n", name, r.Verdict,
			refine.Explain(p.source, p.target, r.Witness, asm.FormatInstr), shellquote.Join(r.Witness.Input.String()))
	case r.Verdict == refine.Inconclusive:
		fmt.Printf("%s: %s: %s\n", name, r.Verdict, r.Reason)
	case r.Undefined == r.Tried:
		fmt.Printf("%s: %s (the source has undefined behaviour on every input tried)\n", name, r.Verdict)
	default:
		fmt.Printf("%s: %s (%d of %d inputs decided)\n", name, r.Verdict, r.Decided, r.Tried)
	}
}

// pairs matches @src with @tgt, and @srcNAME with @tgtNAME; in two files, first of all equal names.
func (c *compareCommand) pairs() (pairs []funcPair, err error) {
	source, err := asm.ReadFile(c.Source)
	if err != nil {
		return nil, err
	}
	target := source
	if c.Target != "" {
		if target, err = asm.ReadFile(c.Target); err != nil {
			return nil, err
		}
	}
	if source.Layout.Text != target.Layout.Text {
		if target.Layout != ir.DefaultLayout && source.Layout != ir.DefaultLayout {
			return nil, fmt.Errorf("%s and %s have different data layouts", c.Source, c.Target)
		}
		// A tool that is given no layout fills one in, and means both by it.
		if source.Layout == ir.DefaultLayout {
			source.SetLayout(target.Layout)
		}
		target.SetLayout(source.Layout)
	}
	sourceProgram, targetProgram := interp.Load(source), interp.Load(target)
	for f := range source.Definitions() {
		twin := target.Func(f.Name)
		if suffix, isSource := strings.CutPrefix(f.Name, "src"); isSource && (twin == f || twin == nil) {
			twin = target.Func("tgt" + suffix)
		} else if f.Linkage.IsLocal() && c.Func == "" {
			continue // its callers may have been changed to suit it
		}
		if twin != nil && twin != f && !twin.IsDeclaration() && (c.Func == "" || f.Name == strings.TrimPrefix(c.Func, "@")) {
			pairs = append(pairs, funcPair{refine.Side{Program: sourceProgram, Func: f}, refine.Side{Program: targetProgram, Func: twin}})
		}
	}
	switch {
	case len(pairs) > 0:
		return pairs, nil
	case c.Func != "":
		return nil, fmt.Errorf("%s: no function %s with a counterpart to compare it with", c.Source, c.Func)
	case c.Target == "":
		return nil, fmt.Errorf("%s: expected definitions of @src and @tgt, or a second file", c.Source)
	}
	return nil, fmt.Errorf("%s and %s define no visible function of the same name", c.Source, c.Target)
}
