package cli

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strings"

	"misfold/compiler/asm"
	"misfold/compiler/codegen"
	"misfold/compiler/ir"
	"misfold/interp"
	"misfold/interp/refine"
)

type runCommand struct {
	File string   `arg:"" help:"The IR to run; - is standard input."`
	Argv []string `arg:"" optional:"" help:"Arguments for main."`

	Target string `placeholder:"T" help:"Compile for this target and emulate, in place of interpreting."`
	Level  int    `short:"O" enum:"0,1,2,3" default:"0" help:"Optimise first, as in -O2."`
	Func   string `placeholder:"NAME" help:"Call this function instead of main, and print its result."`
	Args   string `placeholder:"INPUT" help:"Its input, as in 'i32 1, ptr &1; &1 size=16'."`
	Trace  bool   `help:"Print each instruction and its value to standard error."`
}

func (*runCommand) Help() string {
	return `The program's output and exit status are passed on. Undefined behaviour ends the run with status 1.

Examples:

	misfold run program.ll
	misfold run --target aarch64 -O2 program.ll
	misfold run --func f --args 'i32 1, i32 poison' --trace program.ll`
}

// runOptions set no limit on time, only on the depth of calls and on the bytes of objects and frames.
func runOptions() interp.Options {
	return interp.Options{Mode: interp.Target, Fuel: math.MaxInt64, Depth: 200_000, Memory: 512 << 20}
}

func (c *runCommand) Run() error {
	m, err := asm.ReadFile(c.File)
	if err != nil {
		return err
	}
	var target *codegen.Target
	if c.Target != "" {
		if target, err = targetFor(m, c.Target); err != nil {
			return err
		}
	}
	if err := optimizeFor(m, target, c.Level, ""); err != nil {
		return err
	}
	f, in, err := c.entry(m)
	if err != nil {
		return err
	}
	if target != nil {
		return c.emulate(target, f, in)
	}
	return c.conclude(c.interpret(f, in))
}

// isProcess reports whether to run a whole program rather than to call one function.
func (c *runCommand) isProcess() bool { return c.Func == "" && c.Args == "" }

func (c *runCommand) entry(m *ir.Module) (f *ir.Func, in interp.Input, err error) {
	name := cmp.Or(strings.TrimPrefix(c.Func, "@"), "main")
	if f = m.Func(name); f == nil || f.IsDeclaration() {
		return nil, in, fmt.Errorf("%s: no definition of @%s; name a function with --func", c.File, name)
	}
	if !c.isProcess() {
		in, err = interp.ParseInput(c.Args, f)
	}
	return f, in, err
}

func (c *runCommand) interpret(f *ir.Func, in interp.Input) *interp.Outcome {
	stdout, stderr := newProgramOutput(os.Stdout), newProgramOutput(os.Stderr)
	flush := func() { _, _ = stdout.Flush(), stderr.Flush() }
	endOnInterrupt(flush)
	defer flush()
	options := runOptions()
	options.Stdout, options.Stderr = stdout, promptly{stderr}
	if c.Trace {
		texts := map[*ir.Value]string{}
		options.Hook = func(s interp.Step) {
			if texts[s.Instr] == "" {
				texts[s.Instr] = asm.FormatInstr(s.Instr)
			}
			fmt.Fprintln(stderr, refine.StepLine(s.Depth, texts[s.Instr], s.Format(s.Value), len(s.Value.Words) > 0))
		}
	}
	if c.isProcess() {
		return interp.Load(f.Module).RunMain(f, append([]string{c.File}, c.Argv...), options)
	}
	return interp.Load(f.Module).Run(f, in, options)
}

// conclude reports how a run ended, and gives the exit status.
func (c *runCommand) conclude(o *interp.Outcome) error {
	for _, call := range o.Calls {
		fmt.Println("call", o.FormatCall(&call))
	}
	switch o.Ending {
	case interp.Returned:
		fmt.Println(o.Format(o.Result))
		return nil
	case interp.Unwound:
		fmt.Println("unwinds")
		return nil
	case interp.Exited, interp.Aborted:
		return exitStatus(o.Status)
	}
	fmt.Fprint(os.Stderr, c.File, ": ", refine.ExplainStop(o, asm.FormatInstr, ""))
	if o.Ending == interp.Undefined {
		return foundFault
	}
	return nothingDecided
}
