package cli

import (
	"fmt"

	"misfold/compiler/asm"
	"misfold/compiler/opt"
)

type optCommand struct {
	File   string `arg:"" default:"-" help:"The IR to read; - is standard input."`
	Level  int    `short:"O" enum:"0,1,2,3" default:"0" help:"Run the standard pipeline, as in -O2."`
	Passes string `placeholder:"A,B" help:"Run these passes; verify only reads and prints."`
	Text   bool   `short:"S" help:"Write text, which is the only form that is written."`
	Output string `short:"o" default:"-" placeholder:"FILE" help:"Where to write; - is standard output."`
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
	if err := pipeline.Run(m, opt.Options{}); err != nil {
		return err
	}
	return writeOutput(c.Output, asm.Print(m))
}
