package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"misfold/compiler/asm"
	"misfold/compiler/codegen"
	"misfold/compiler/ir"
	"misfold/compiler/opt"
	"misfold/targets"
)

type compileCommand struct {
	File    string `arg:"" default:"-" help:"The IR to read; - is standard input."`
	Target  string `placeholder:"T" help:"What to compile for; by default the file's triple, or else x86_64."`
	Level   int    `short:"O" enum:"0,1,2,3" default:"0" help:"Optimise, both the IR and the machine code, as in -O2."`
	Passes  string `placeholder:"A,B" help:"Run these passes in place of the standard pipeline; verify runs none."`
	Listing bool   `short:"S" help:"Write a listing in place of an object."`
	Output  string `short:"o" placeholder:"FILE" help:"Where to write; by default NAME.o, and standard output for a listing."`
}

func (*compileCommand) Help() string {
	return `The object links with those of gcc and clang.

Examples:

	misfold compile -O2 program.ll -o program.o
	misfold compile -O2 --target riscv64 -S program.ll`
}

func (c *compileCommand) Run() error {
	m, err := asm.ReadFile(c.File)
	if err != nil {
		return err
	}
	target, err := targetFor(m, c.Target)
	if err != nil {
		return err
	}
	if err := optimizeFor(m, target, c.Level, c.Passes); err != nil {
		return err
	}
	file, err := codegen.Compile(m, target, codegen.Options{Optimize: c.Level > 0})
	if err != nil {
		return located(c.File, err)
	}
	if c.Listing {
		return writeOutput(cmp.Or(c.Output, "-"), codegen.Listing(file, target))
	}
	if c.Output == "" && c.File != "-" {
		c.Output = strings.TrimSuffix(filepath.Base(c.File), filepath.Ext(c.File)) + ".o"
	}
	return writeOutput(cmp.Or(c.Output, "-"), file.Bytes())
}

// targetFor finds the target with a name or, given none, the one that a module asks for.
func targetFor(m *ir.Module, name string) (*codegen.Target, error) {
	if name == "" && m.Triple != "" {
		if target := targets.ForTriple(m.Triple); target != nil {
			return target, nil
		}
		return nil, fmt.Errorf("no target fits the triple %s; name one with --target", m.Triple)
	}
	if target := targets.Named(cmp.Or(name, "x86_64")); target != nil {
		return target, nil
	}
	return nil, fmt.Errorf("unknown target %q (`misfold list targets` names them all)", name)
}

// optimizeFor runs the optimiser, for a target if that is not nil. Unless passes are named, the level picks them.
func optimizeFor(m *ir.Module, target *codegen.Target, level int, passes string) error {
	pipeline, err := opt.ParsePipeline(cmp.Or(passes, fmt.Sprintf("default<O%d>", level)))
	if err != nil {
		return err
	}
	if target != nil && m.Layout.Text == "" {
		m.SetLayout(target.Layout)
	}
	return pipeline.Run(m, opt.Options{})
}

// located puts the place in the file before what a back end refuses.
func located(path string, err error) error {
	if refusal, ok := errors.AsType[*codegen.UnsupportedError](err); ok {
		return fmt.Errorf("%s:%d:%d: %w", path, max(refusal.Pos.Line, 1), max(refusal.Pos.Column, 1), err)
	}
	return err
}
