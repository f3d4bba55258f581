package cli

import (
	"errors"
	"fmt"
	"os"

	"misfold/compiler/codegen"
	"misfold/compiler/ir"
	"misfold/compiler/object"
	"misfold/emu"
	"misfold/emu/platform"
	"misfold/fuzz/harness"
	"misfold/interp"
)

// emulate is `run --target`, once the module is optimised.
func (c *runCommand) emulate(target *codegen.Target, f *ir.Func, in interp.Input) (err error) {
	if c.Trace {
		return errors.New("--trace needs the interpreter; leave out --target")
	}
	var runner harness.Runner
	defer func() {
		if closeErr := runner.Close(); closeErr != nil && err == nil {
			err = closeErr
		}
	}()
	code, program, err := c.compile(&runner, target, f)
	switch {
	case err != nil:
	case c.isProcess():
		err = c.emulateMain(code, program)
	default:
		err = c.emulateCall(code, program, f, in)
	}
	if _, crashed := errors.AsType[*harness.FaultError](err); crashed {
		fmt.Fprintf(os.Stderr, "%s: %v\n", c.File, err)
		return foundFault
	}
	if _, unsupported := errors.AsType[*emu.UnsupportedError](err); unsupported {
		fmt.Fprintf(os.Stderr, "%s: unsupported: %v\n", c.File, err)
		return nothingDecided
	}
	return located(c.File, err)
}

func (c *runCommand) compile(runner *harness.Runner, target *codegen.Target, f *ir.Func) (*harness.Code, *harness.Program, error) {
	where, err := harness.NewTarget(harness.Compiler{
		Config: platform.Config{Triple: target.Triple}, Layout: target.Layout,
		Compile: func(m *ir.Module) (*object.File, error) { return codegen.Compile(m, target, codegen.Options{}) },
	})
	if err != nil {
		return nil, nil, err
	}
	wrap := harness.Wrap
	if c.isProcess() {
		wrap = harness.WrapMain
	}
	wrapped, program, err := wrap(f, nil)
	if err != nil {
		return nil, nil, err
	}
	file, err := codegen.Compile(wrapped, target, codegen.Options{Optimize: c.Level > 0})
	return runner.Load(where, file), program, err
}

func (c *runCommand) emulateMain(code *harness.Code, program *harness.Program) error {
	stdout := newProgramOutput(os.Stdout)
	endOnInterrupt(func() { _ = stdout.Flush() })
	status, err := code.Main(program, append([]string{c.File}, c.Argv...), stdout, os.Stderr)
	if err := errors.Join(err, stdout.Flush()); err != nil {
		return err
	}
	return exitStatus(status)
}

// emulateCall interprets the call first, since that decides what functions without a body do.
func (c *runCommand) emulateCall(code *harness.Code, program *harness.Program, f *ir.Func, in interp.Input) error {
	source := interp.Load(f.Module).Run(f, in, runOptions())
	if !source.Ending.IsDefined() {
		return c.conclude(source)
	}
	outcomes, err := harness.Task{Code: code, Program: program, Inputs: []interp.Input{in}, Sources: []*interp.Outcome{source}}.Run()
	if err != nil {
		return err
	}
	if _, err := os.Stdout.Write(outcomes[0].Output); err != nil {
		return err
	}
	return c.conclude(outcomes[0])
}
