package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"misfold/compiler/asm"
	"misfold/fuzz"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
)

type checkCommand struct {
	Paths []string `arg:"" name:"file" help:"IR files, or folders of .ll and .bc files; - is standard input."`
	subjectFlags
	resultFlags
}

func (*checkCommand) Help() string {
	return `Each function that other modules can call is one program, run on inputs that misfold chooses. A stored finding is replayed.

Examples:

	misfold check program.ll
	misfold check --opt 'opt-22 -passes=instcombine' llvm/test/Transforms/InstCombine
	misfold check --llc llc-22 misfold-out/findings/*/reduced.ll`
}

func (c *checkCommand) Run() (err error) {
	ctx, stop := interruptible()
	defer stop()
	badFiles := 0
	check := fuzz.Check{OnVerdict: c.printVerdict, OnBadFile: func(_ string, err error) {
		badFiles++
		fmt.Fprintln(os.Stderr, err)
	}}
	if check.Paths, err = irFiles(c.Paths); err != nil {
		return err
	}
	if check.Options, err = options(ctx, c.subjectFlags, c.resultFlags); err != nil {
		return err
	}
	summary, err := check.Run(ctx)
	switch {
	case err != nil:
		return err
	case badFiles == len(check.Paths):
		return badUsage
	}
	switch err := conclude(summary, c.JSON); {
	case errors.Is(err, foundFault):
		return err
	case badFiles > 0:
		return badUsage
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "interrupted before all was checked")
		return nothingDecided
	default:
		return err
	}
}

func (c *checkCommand) printVerdict(path string, program oracle.Program, result oracle.Result) {
	if c.JSON {
		return
	}
	line := path
	if program.Entry != nil {
		line += ": " + asm.FormatOperand(program.Entry.Ref)
	}
	line += ": " + result.Verdict.String()
	if result.Failure != nil {
		line += ": " + string(result.Failure.Kind)
	}
	for _, why := range []string{result.Reason, result.Detail} {
		if why != "" {
			line += ": " + why
		}
	}
	fmt.Println(report.Plain(line))
}

// irFiles replaces each folder by the IR files under it.
func irFiles(paths []string) (files []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		before := len(files)
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			if ext := filepath.Ext(name); err == nil && !entry.IsDir() && (ext == ".ll" || ext == ".bc") {
				files = append(files, filepath.Join(path, name))
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		} else if len(files) == before {
			return nil, fmt.Errorf("%s: no .ll or .bc file in this folder", path)
		}
	}
	return files, nil
}
