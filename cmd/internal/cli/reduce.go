package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"misfold/compiler/asm"
	"misfold/fuzz/report"
	"misfold/fuzz/shrink"
)

type reduceCommand struct {
	File    string `arg:"" default:"-" help:"The failing IR; - is standard input."`
	Output  string `short:"o" xor:"destination" placeholder:"FILE" help:"Where the result goes (default: reduced.ll); - is standard output."`
	InPlace bool   `xor:"destination" help:"Replace the input."`
	Out     string `placeholder:"DIR" help:"Also store the finding, with its report, in this folder."`
	JSON    bool   `name:"json" help:"Print one JSON object in place of text."`
	subjectFlags
	scriptFlags

	line    *progressLine
	started time.Time
	result  []byte
}

func (*reduceCommand) Help() string {
	return `It finds out what is wrong from a finding's header, from --opt or --llc, or by trying the built-in compiler and then the LLVM on PATH. With --test it works as llvm-reduce does.

Examples:

	reduce crash.ll
	reduce --llc 'llc-19 -O2 -mtriple=aarch64-linux-gnu' big.ll -o small.ll
	reduce --test=./interesting.sh big.ll`
}

func (c *reduceCommand) Run() error {
	c.line, c.started = newProgressLine(), time.Now()
	workers, err := c.workers()
	if err := cmp.Or(err, c.chooseOutput(), c.checkScriptFlags()); err != nil {
		return err
	}
	text, err := asm.ReadSource(c.File)
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	if c.Test != "" {
		err = c.withScript(ctx, text, workers)
	} else {
		err = c.withOracle(ctx, text, workers)
	}
	c.line.clear()
	if c.Output == "-" && c.result != nil {
		err = errors.Join(err, writeOutput("-", c.result))
	}
	if ctx.Err() != nil && c.result == nil {
		return c.giveUp("interrupted before any failure was seen")
	}
	return err
}

func (c *reduceCommand) chooseOutput() error {
	switch {
	case c.InPlace && c.File == "-":
		return errors.New("--in-place needs a file, not standard input")
	case c.JSON && c.Output == "-":
		return errors.New("--json and -o - both want standard output")
	case c.InPlace:
		c.Output = c.File
		return nil
	}
	c.Output = cmp.Or(c.Output, "reduced.ll")
	input, _ := os.Stat(c.File)
	if output, _ := os.Stat(c.Output); os.SameFile(input, output) {
		return fmt.Errorf("%s is the input; name another output with -o, or say --in-place", c.Output)
	}
	return nil
}

// save keeps the best so far on disk, so that a kill loses nothing.
func (c *reduceCommand) save(text []byte) error {
	if c.result = text; c.Output == "-" {
		return nil
	}
	return writeOutput(c.Output, text)
}

func (c *reduceCommand) showProgress(p shrink.Progress) {
	c.line.show(fmt.Sprintf("%d instructions, %d tests, %.1f s", p.Instructions, p.Tests, time.Since(c.started).Seconds()))
}

func (c *reduceCommand) tell(format string, args ...any) {
	c.line.clear()
	fmt.Fprintln(os.Stderr, report.Plain(fmt.Sprintf(format, args...)))
}

func (c *reduceCommand) giveUp(why string) error {
	c.tell("%s: %s", c.File, why)
	return nothingDecided
}

type reduction struct {
	Kind    string  `json:"kind,omitempty"`
	Stage   string  `json:"stage,omitempty"`
	File    string  `json:"file"`
	Before  int     `json:"instructions_before"`
	After   int     `json:"instructions"`
	Seconds float64 `json:"seconds"`
}

func (c *reduceCommand) sumUp(r reduction) error {
	r.File, r.Seconds = c.Output, time.Since(c.started).Seconds()
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(r)
	}
	c.tell("%s: %d instructions, from %d, in %.1f s", r.File, r.After, r.Before, r.Seconds)
	return nil
}
