package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"misfold/compiler/opt"
	"misfold/fuzz/builtin"
	"misfold/targets"
)

type listCommand struct {
	What string `arg:"" enum:"passes,rules,targets,plants" help:"One of ${enum}."`
	JSON bool   `name:"json" help:"Print an array of objects."`
}

func (*listCommand) Help() string { return "Example:\n\n\tmisfold list plants --json" }

type listed struct {
	Name    string `json:"name"`
	Stage   string `json:"stage,omitempty"`
	Summary string `json:"summary,omitempty"`
}

func (c *listCommand) Run() error {
	items := listOf(c.What)
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(items)
	}
	columns := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	for _, item := range items {
		fmt.Fprintln(columns, strings.TrimRight(item.Name+"\v"+item.Stage+"\v"+item.Summary, "\v"))
	}
	return columns.Flush()
}

func listOf(what string) (items []listed) {
	switch what {
	case "passes":
		for _, p := range opt.Passes() {
			items = append(items, listed{Name: p.Name, Summary: p.Summary})
		}
	case "targets":
		for _, t := range targets.All() {
			items = append(items, listed{Name: t.Name, Summary: t.Triple})
		}
	case "rules":
		for _, stage := range builtin.Stages() {
			for _, rewrite := range stage.Rewrites {
				items = append(items, listed{Name: rewrite.Name, Stage: stage.Name})
			}
		}
	case "plants":
		for _, plant := range builtin.Plants() {
			items = append(items, listed{plant.Name, plant.Stage.Name, plant.Summary})
		}
	}
	return items
}
