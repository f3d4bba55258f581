package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"misfold/corpus"
	"misfold/fuzz"
	"misfold/fuzz/builtin"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
	"misfold/fuzz/subject"
)

// subjectFlags say what is under test. The commands that test a compiler share them.
type subjectFlags struct {
	Opt       string        `placeholder:"CMD" help:"Test this opt, as in 'opt-19 -passes=gvn', or builtin. What it leaves open is varied."`
	LLC       string        `name:"llc" placeholder:"CMD" help:"Test this llc, as in 'llc -O2 -mtriple=aarch64-linux-gnu', or builtin."`
	Passes    string        `placeholder:"LIST" help:"Run these passes; random draws short pipelines in a hunt."`
	Targets   string        `placeholder:"LIST" help:"Compile for these targets; none tests the optimiser alone."`
	ABI       bool          `name:"abi" help:"With --llc: test calls between its code and the built-in back end's, both ways."`
	Plant     string        `placeholder:"NAME" help:"Switch on a planted bug in the built-in compiler."`
	CheckEach bool          `help:"Verify, compare and test the analyses after every built-in pass, on every program."`
	Isolate   bool          `help:"Try each built-in compilation in a child first, for a file that overflows the stack or eats memory."`
	Timeout   time.Duration `default:"10s" help:"How long one run of a compiler may take."`
	Jobs      int           `short:"j" placeholder:"N" help:"Use this many workers; by default one for each core."`
}

func (f subjectFlags) choice() subject.Choice {
	choice := subject.Choice{Opt: f.Opt, LLC: f.LLC, Passes: f.Passes, Targets: f.Targets, ABI: f.ABI, Plant: f.Plant, EachPass: f.CheckEach, Timeout: f.Timeout}
	if f.Isolate {
		choice.Isolation = builtin.Isolated
	}
	return choice
}

func (f subjectFlags) workers() (int, error) {
	const most = 1024
	if f.Jobs < 0 || f.Jobs > most {
		return 0, fmt.Errorf("-j must be between 1 and %d", most)
	} else if f.Jobs == 0 {
		return runtime.GOMAXPROCS(0), nil
	}
	return f.Jobs, nil
}

// resultFlags say where findings and counts go.
type resultFlags struct {
	Out  string `default:"misfold-out" placeholder:"DIR" help:"Store findings in this folder (default: ${default})."`
	JSON bool   `name:"json" help:"Print one JSON object in place of text."`
	knownFlag
}

type knownFlag struct {
	Known string `placeholder:"FILE" help:"The faults on this list do not fail the run."`
}

// store is an output folder whose findings are marked by the list.
func (f knownFlag) store(dir string) (s corpus.Store, err error) {
	if s.Dir = dir; f.Known != "" {
		s.Known, err = corpus.ReadKnown(f.Known)
	}
	return s, err
}

func options(ctx context.Context, s subjectFlags, r resultFlags) (o fuzz.Options, err error) {
	if r.Out == "" {
		return o, errors.New("--out must name a folder")
	}
	if o.Store, err = r.store(r.Out); err != nil {
		return o, err
	}
	o.OnFinding = func(notice report.Notice, file string) {
		if !r.JSON {
			fmt.Println(notice.Text(file))
		}
	}
	if o.Workers, err = s.workers(); err == nil {
		o.Subject, err = subject.Open(ctx, s.choice())
	}
	return o, err
}

// conclude prints a summary and gives the exit status that it calls for.
func conclude(summary report.Summary, asJSON bool) error {
	write := summary.Tables
	if asJSON {
		write = summary.JSON
	}
	return concludeWith(write, summary)
}

func concludeWith(write func(io.Writer) error, summary report.Summary) error {
	err := write(os.Stdout)
	warnOfDamage(summary.Others)
	warnOfOwnBugs(summary.Reasons)
	switch {
	case err != nil:
		return err
	case summary.Fails():
		return foundFault
	case summary.OK+summary.Failed == 0:
		return nothingDecided
	}
	return nil
}

// warnOfOwnBugs keeps a fault of misfold from hiding among the reasons for no verdict.
func warnOfOwnBugs(reasons corpus.Tally) {
	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		if strings.HasPrefix(reason, oracle.OwnBug) {
			fmt.Fprintf(os.Stderr, "warning: %d programs went unchecked because of %s; please report it\n", reasons[reason], report.Plain(reason))
		}
	}
}

func warnOfDamage(findings []corpus.Finding) {
	for _, f := range findings {
		if f.Damage != nil {
			fmt.Fprintf(os.Stderr, "%s (the folder is left as it is)\n", report.Plain(f.Damage.Error()))
		}
	}
}
