package cli

import (
	"fmt"
	"os"
	"time"

	"misfold/compiler/asm"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt"
)

type optCommand struct {
	File   string `arg:"" default:"-" help:"The IR to read; - is standard input."`
	Level  int    `short:"O" enum:"0,1,2,3" default:"0" help:"Run the standard pipeline, as in -O2."`
	Passes string `placeholder:"A,B" help:"Run these passes; verify only reads and prints."`
	Text   bool   `short:"S" help:"Write text, which is the only form that is written."`
	Output string `short:"o" default:"-" placeholder:"FILE" help:"Where to write; - is standard output."`

	DisableOutput bool  `help:"Write no IR."`
	PrintAfterAll bool  `help:"Print the module after each pass, to standard error."`
	PrintChanged  bool  `help:"Print what each pass changes, as a diff."`
	Stats         bool  `help:"Count how often each rewrite fires."`
	TimePasses    bool  `help:"Time each pass."`
	BisectLimit   *uint `name:"opt-bisect-limit" placeholder:"N" help:"Allow only the first N rewrites, and name the last of them."`
}

func (*optCommand) Help() string {
	return `Flags may be spelled as opt spells them.

Examples:

	misfold opt -O2 -S program.ll
	misfold opt -passes=sroa,instcombine --print-changed program.ll -o optimised.ll
	misfold opt -O2 --stats --time-passes --disable-output program.ll`
}

func (c *optCommand) Run() error {
	pipeline, err := opt.ParsePipeline(fmt.Sprintf("default<O%d>,%s", c.Level, c.Passes))
	if err != nil {
		return err
	}
	m, err := asm.ReadFile(c.File)
	if err != nil {
		return err
	}
	if err := c.optimize(m, pipeline); err != nil || c.DisableOutput {
		return err
	}
	return writeOutput(c.Output, asm.Print(m))
}

func (c *optCommand) optimize(m *ir.Module, pipeline opt.Pipeline) error {
	w := passWatcher{optCommand: c, module: m, counts: map[string]int{}, times: map[string]time.Duration{}}
	var d door.Door
	if c.BisectLimit != nil {
		d.StopAfter(int(*c.BisectLimit))
	}
	if c.Stats {
		d.OnFire = func(r *door.Rewrite) { w.counts[r.String()]++ }
	}
	if c.PrintChanged {
		w.text = string(asm.Print(m))
	}
	w.started = time.Now()
	options := opt.Options{Door: &d}
	if c.PrintAfterAll || c.PrintChanged || c.TimePasses {
		options.AfterPass = w.afterPass
	}
	if err := pipeline.Run(m, options); err != nil {
		return err
	}
	if c.BisectLimit != nil && d.Last != nil {
		fmt.Fprintf(os.Stderr, "rewrite %d, the last that was allowed, is %s\n", d.Fired, d.Last)
	}
	if c.Stats {
		printRanking("fired", "rewrite", w.counts)
	}
	if c.TimePasses {
		printRanking("time", "pass", w.times)
	}
	return nil
}
