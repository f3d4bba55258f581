package cli

import (
	"errors"
	"os"

	"misfold/corpus"
	"misfold/fuzz/report"
)

type mergeCommand struct {
	Sources []string `arg:"" name:"dir" help:"The --out folders of hunts. They are only read."`
	Out     string   `required:"" short:"o" placeholder:"DIR" help:"Add them to this folder, which is made if need be."`
	JSON    bool     `name:"json" help:"Print one JSON object in place of tables."`
}

func (*mergeCommand) Help() string {
	return `Each fault is kept once, and programs that several folders have counted are counted once.
The exit status is 0 whatever the findings; misfold report gives the verdict.

Examples:

	misfold hunt --seed 7 --shard 1/2 --time 1h --out shard1
	misfold hunt --seed 7 --shard 2/2 --time 1h --out shard2
	misfold merge --out nightly shard1 shard2`
}

func (c *mergeCommand) Run() (err error) {
	if c.Out == "" {
		return errors.New("--out must name a folder")
	}
	sources := make([]corpus.Store, len(c.Sources))
	for i, dir := range c.Sources {
		sources[i].Dir = dir
		if _, _, err := sources[i].Contents(); err != nil {
			return err
		}
	}
	campaign, err := corpus.Store{Dir: c.Out}.Begin()
	if err != nil {
		return err
	}
	if err := errors.Join(campaign.Merge(sources), campaign.Close()); err != nil {
		return err
	}
	summary, err := report.OfCampaign(campaign.Store)
	if err != nil {
		return err
	}
	defer warnOfDamage(summary.Others)
	if c.JSON {
		return summary.JSON(os.Stdout)
	}
	return summary.Tables(os.Stdout)
}
