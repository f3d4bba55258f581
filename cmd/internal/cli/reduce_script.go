package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"misfold/compiler/asm"
	"misfold/fuzz/shrink"
)

// scriptFlags are llvm-reduce's.
type scriptFlags struct {
	Test      string   `placeholder:"SCRIPT" help:"Keep what this program, given a file, exits with status 0 for."`
	TestArg   []string `sep:"none" placeholder:"ARG" help:"Pass this to the script before the file; may be repeated."`
	MaxRounds int      `name:"max-pass-iterations" hidden:""`
	Language  string   `short:"x" enum:"ir" default:"ir" hidden:""`

	// These ask for what is always so, or for more or less talk.
	AbortOnInvalidReduction                  bool `hidden:""`
	PreserveDebugEnvironment                 bool `hidden:""`
	SkipVerifyInterestingAfterCountingChunks bool `hidden:""`
	Verbose                                  bool `hidden:""`

	// These are about llvm-reduce's own passes, or about bitcode.
	DeltaPasses, SkipDeltaPasses, IrPasses, StartingGranularityLevel, Mtriple refused     `hidden:""`
	PrintDeltaPasses, OutputBitcode, WriteTmpFilesAsBitcode                   refusedBool `hidden:""`
}

type (
	refused     string
	refusedBool bool
)

var errRefused = errors.New("this flag of llvm-reduce has no counterpart here")

// Validate is called for a flag that is given.
func (refused) Validate() error { return errRefused }

// Validate is called for a flag that is given.
func (refusedBool) Validate() error { return errRefused }

func (f scriptFlags) checkScriptFlags() error {
	if f.Test == "" && f.TestArg != nil {
		return errors.New("--test-arg needs --test")
	}
	return nil
}

func (c *reduceCommand) withScript(ctx context.Context, text []byte, workers int) error {
	if c.Opt+c.LLC+c.Passes+c.Targets+c.Plant+c.Out != "" {
		return errors.New("with --test the script alone decides: leave out --opt, --llc, --passes, --targets, --plant and --out")
	}
	m, err := asm.Parse(c.File, text)
	if err != nil {
		return err
	}
	// llvm-reduce takes a bare name for a file in the current folder.
	if info, err := os.Stat(c.Test); err == nil && !info.IsDir() && !strings.Contains(c.Test, "/") {
		c.Test = "./" + c.Test
	}
	r := reduction{Before: m.Size()}
	err = shrink.Script{Command: append([]string{c.Test}, c.TestArg...), Workers: workers, MaxRounds: c.MaxRounds, OnBetter: c.save,
		OnProgress: func(p shrink.Progress) {
			r.After = p.Instructions
			c.showProgress(p)
		}}.Reduce(ctx, m, text)
	switch {
	case errors.Is(err, shrink.ErrUninteresting):
		return c.giveUp(err.Error())
	case errors.Is(err, shrink.ErrFlaky):
		c.tell("warning: %v; the result may not be interesting, or not be small", err)
	case err != nil && ctx.Err() == nil:
		return fmt.Errorf("%s: %w", c.File, err)
	}
	return c.sumUp(r)
}
