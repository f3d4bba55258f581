package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"

	"misfold/fuzz/builtin"
	"misfold/fuzz/gate"
	"misfold/fuzz/report"
)

type gateCommand struct {
	Base    string        `placeholder:"REV" help:"Test what differs from the commit at which HEAD left this one."`
	All     bool          `help:"With no base to compare with: test the whole compiler."`
	Time    time.Duration `default:"60s" help:"Hunt for this long, after the regression files."`
	Count   int           `placeholder:"N" help:"Hunt for at most this many programs."`
	First   bool          `help:"Stop at the first new finding."`
	Seed    uint64        `default:"1" help:"Draw the programs from this seed."`
	Corpus  []string      `sep:"none" placeholder:"DIR" help:"Also replay the regression files in this folder."`
	BaseOpt string        `placeholder:"CMD" help:"The opt of the base. A fault that it has too is not blamed on the change."`
	BaseLLC string        `name:"base-llc" placeholder:"CMD" help:"The llc of the base, likewise."`
	Config  string        `placeholder:"FILE" help:"Extend the map with this file; by default .misfold-gate.json at the top of the checkout."`
	NoBuild bool          `help:"In misfold's repository: test the compiler in this program, in place of building the checkout's."`
	DryRun  bool          `help:"Only print what the change selects."`
	subjectFlags
	resultFlags
	JUnit       string `name:"junit" placeholder:"FILE" help:"Write a JUnit report."`
	Summary     string `env:"GITHUB_STEP_SUMMARY" placeholder:"FILE" help:"Append a summary in Markdown."`
	Annotations *bool  `negatable:"" help:"Print annotations for GitHub Actions; by default when it runs there."`
}

func (*gateCommand) Help() string {
	return `Maps the changed files to passes and targets, replays the regression files, and hunts in those parts.
It fails on a new finding, and when a changed pass never fired. Run it in misfold's repository, or in one of LLVM.

Examples:

	misfold gate --base origin/main
	misfold gate --base HEAD --dry-run
	misfold gate --base origin/main --opt build/bin/opt --base-opt base/bin/opt
	misfold gate --base origin/main --llc build/bin/llc --time 5m --junit gate.xml`
}

func (c *gateCommand) Run() error {
	ctx, stop := interruptible()
	defer stop()
	selection, err := c.selection(ctx)
	switch {
	case err != nil:
		return err
	case c.DryRun:
		return selection.Plan(os.Stdout)
	case selection.IsEmpty():
		return c.conclude(&gate.Result{Selection: selection})
	case !selection.IsLLVM && !c.NoBuild:
		return handOver(ctx, selection)
	}
	g, err := c.gate(ctx, selection)
	if err != nil {
		return err
	}
	line := newProgressLine()
	g.OnFinding = line.clearingFor(g.OnFinding)
	g.OnProgress = func(step string, s report.Summary) {
		line.show(fmt.Sprintf("%v  %d programs for %s", time.Duration(s.Seconds)*time.Second, s.Programs, step))
	}
	result, err := g.Run(ctx)
	if line.clear(); err != nil {
		return err
	}
	return c.conclude(result)
}

func (c *gateCommand) selection(ctx context.Context) (*gate.Selection, error) {
	switch {
	case c.All == (c.Base != ""):
		return nil, errors.New("the gate needs either --base, as in --base origin/main, or --all")
	case c.Time <= 0 || c.Count < 0:
		return nil, errors.New("--time must be more than zero, and --count cannot be negative")
	case c.BaseOpt != "" && c.Opt == "" || c.BaseLLC != "" && c.LLC == "":
		return nil, errors.New("--base-opt needs --opt, and --base-llc needs --llc")
	case c.ABI:
		return nil, errors.New("--abi is for hunts and checks")
	case c.DryRun && c.JSON:
		return nil, errors.New("--dry-run prints text only")
	}
	change, err := gate.ReadChange(ctx, ".", c.Base)
	if err != nil {
		return nil, err
	}
	config, err := gate.ReadConfig(cmp.Or(c.Config, change.Path(gate.ConfigFile)))
	if err != nil && (c.Config != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	selection, err := gate.Select(ctx, change, config)
	if err != nil || c.DryRun {
		return selection, err
	}
	return selection, c.toolsFit(selection)
}

// toolsFit keeps the gate from passing a change on the strength of another compiler.
func (c *gateCommand) toolsFit(selection *gate.Selection) error {
	isLLVM := func(command string) bool { return command != "" && command != builtin.Compiler }
	switch named := isLLVM(c.Opt) || isLLVM(c.LLC); {
	case selection.IsLLVM && (!named || c.Opt == builtin.Compiler || c.LLC == builtin.Compiler):
		return errors.New("in a checkout of LLVM, name its fresh build, as in --opt build/bin/opt --llc build/bin/llc")
	case !selection.IsLLVM && named:
		return errors.New("in misfold's repository the gate tests the built-in compiler: leave out --opt and --llc")
	}
	return nil
}

// handOver builds the checkout, and puts its misfold in the place of this process.
func handOver(ctx context.Context, selection *gate.Selection) error {
	fmt.Fprintln(os.Stderr, "building", selection.Path("bin"))
	program, err := selection.Build(ctx)
	if ctx.Err() != nil {
		fmt.Fprintln(os.Stderr, "interrupted before anything was tested")
		return nothingDecided
	} else if err != nil {
		return err
	}
	return syscall.Exec(program, slices.Concat([]string{program}, os.Args[1:], []string{"--no-build"}), os.Environ())
}

func (c *gateCommand) gate(ctx context.Context, selection *gate.Selection) (g gate.Gate, err error) {
	g = gate.Gate{Selection: selection, Choice: c.choice(), BaseOpt: c.BaseOpt, BaseLLC: c.BaseLLC, Seed: c.Seed, Time: c.Time, Count: c.Count, First: c.First}
	if g.Options, err = options(ctx, c.subjectFlags, c.resultFlags); err != nil {
		return g, err
	}
	folders := c.Corpus
	for _, folder := range selection.Corpus {
		folders = append(folders, selection.Path(folder))
	}
	if g.Regressions, err = irFiles(folders); err != nil {
		return g, err
	}
	selection.NoteIfStale(programOf(selection, c.Opt), gate.Pass)
	selection.NoteIfStale(programOf(selection, c.LLC), gate.Target)
	return g, nil
}

// programOf is the file that holds the compiler of an --opt or --llc command, or "" if there is none.
func programOf(selection *gate.Selection, command string) (file string) {
	if !selection.IsLLVM {
		file, _ = os.Executable()
	} else if words, _ := shellquote.Split(command); len(words) > 0 {
		file, _ = exec.LookPath(words[0])
	}
	return file
}

func (c *gateCommand) conclude(result *gate.Result) error {
	write, commands := result.Text, os.Stdout
	if c.JSON {
		write, commands = result.JSON, os.Stderr
	}
	err := write(os.Stdout)
	if *cmp.Or(c.Annotations, new(os.Getenv("GITHUB_ACTIONS") == "true")) {
		err = errors.Join(err, report.Annotations(commands, result.Cases()))
	}
	if c.JUnit != "" {
		var text bytes.Buffer
		err = errors.Join(err, report.JUnit(&text, "misfold gate", result.Seconds, result.Cases()), writeOutput(c.JUnit, text.Bytes()))
	}
	if c.Summary != "" {
		err = errors.Join(err, appendSummary(c.Summary, result))
	}
	switch verdict, _ := result.Verdict(); {
	case err != nil:
		return err
	case verdict == gate.Failed:
		return foundFault
	case verdict == gate.Undecided:
		return nothingDecided
	}
	return nil
}

func appendSummary(path string, result *gate.Result) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(result.Markdown(file), file.Close())
}
