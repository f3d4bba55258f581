package cli

import (
	"fmt"

	"misfold/corpus"
	"misfold/fuzz/report"
)

type reportCommand struct {
	Dir  string `arg:"" default:"misfold-out" help:"The --out folder of hunts or checks."`
	JSON bool   `name:"json" help:"Print one JSON object in place of tables."`
}

func (*reportCommand) Help() string {
	return "The counts are those of all hunts on the folder.\n\nExample:\n\n\tmisfold report --json nightly"
}

func (c *reportCommand) Run() error {
	store := corpus.Store{Dir: c.Dir}
	progress, err := store.Progress()
	if err != nil {
		return err
	}
	findings, err := store.Findings()
	if err != nil {
		return err
	} else if progress.Format == 0 && findings == nil {
		return fmt.Errorf("%s: no campaign and no findings here", c.Dir)
	}
	return conclude(report.Summary{Counts: progress.Counts, Seconds: progress.Seconds, Findings: findings}, c.JSON)
}
