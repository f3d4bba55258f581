package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"misfold/corpus"
	"misfold/fuzz/report"
)

type reportCommand struct {
	Dir         string `arg:"" default:"misfold-out" help:"The --out folder of hunts or checks."`
	JSON        bool   `name:"json" xor:"format" help:"Print one JSON object in place of tables."`
	JUnit       bool   `name:"junit" xor:"format" help:"Print JUnit XML, with a test case for each finding."`
	Markdown    bool   `xor:"format" help:"Print Markdown."`
	HTML        bool   `name:"html" xor:"format" help:"Print one self-contained page, with charts."`
	Annotations bool   `xor:"format" help:"Print annotations for GitHub Actions."`
	knownFlag
	AddKnown bool `xor:"format" help:"Add the findings that are not fixed to the --known list, which is made if need be."`
}

func (*reportCommand) Help() string {
	return `The counts are those of all hunts on the folder. The exit status is 1 if a finding is neither fixed nor known.

Examples:

	misfold report nightly
	misfold report nightly --html > nightly.html
	misfold report nightly --known known-faults.txt --junit > nightly.xml
	misfold report nightly --known known-faults.txt --add-known`
}

func (c *reportCommand) Run() error {
	store, err := c.store(c.Dir)
	if c.AddKnown && errors.Is(err, fs.ErrNotExist) {
		store.Known = &corpus.Known{Path: c.Known}
	} else if err != nil {
		return err
	}
	summary, err := report.OfCampaign(store)
	if err != nil {
		return err
	} else if c.AddKnown {
		return addKnown(store.Known, summary.Findings)
	}
	err = concludeWith(c.format(summary), summary)
	isDamaged := func(f corpus.Finding) bool { return f.Damage != nil }
	if (err == nil || errors.Is(err, nothingDecided)) && slices.ContainsFunc(summary.Others, isDamaged) {
		return badUsage
	}
	return err
}

func (c *reportCommand) format(summary report.Summary) func(io.Writer) error {
	switch {
	case c.JSON:
		return summary.JSON
	case c.JUnit:
		return summary.JUnit
	case c.Markdown:
		return summary.Markdown
	case c.HTML:
		return summary.HTML
	case c.Annotations:
		return func(w io.Writer) error { return report.Annotations(w, summary.Cases()) }
	}
	return summary.Tables
}

func addKnown(known *corpus.Known, findings []corpus.Finding) error {
	if known == nil {
		return errors.New("--add-known needs --known FILE")
	}
	text, added := known.With(findings)
	if err := writeOutput(known.Path, text); err != nil {
		return err
	}
	fmt.Printf("%s: added %d of %d findings\n", known.Path, added, len(findings))
	return nil
}
