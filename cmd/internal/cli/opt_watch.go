package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/opt/pass"
	"misfold/fuzz/report"
)

// A passWatcher gathers and prints what the flags ask to know of each pass.
type passWatcher struct {
	*optCommand
	module  *ir.Module
	text    string // of the module, before the pass
	started time.Time
	counts  map[string]int
	times   map[string]time.Duration
}

func (w *passWatcher) afterPass(p *pass.Pass, changed bool) error {
	w.times[p.Name] += time.Since(w.started).Round(time.Microsecond)
	if w.PrintAfterAll {
		fmt.Fprintf(os.Stderr, "; after %s\n%s\n", p.Name, asm.Print(w.module))
	}
	if w.PrintChanged && changed {
		before := w.text
		w.text = string(asm.Print(w.module))
		fmt.Fprintf(os.Stderr, "; %s changes\n%s\n", p.Name, nearChanges(report.Diff(before, w.text)))
	}
	w.started = time.Now()
	return nil
}

// nearChanges keeps of a diff the changed lines, a few around them, and the first line of the function they are in.
func nearChanges(diff string) string {
	const context = 3
	lines := slices.Collect(strings.Lines(diff))
	var out strings.Builder
	heading, skipped := "", false
	for i, line := range lines {
		near := lines[max(i-context, 0):min(i+context+1, len(lines))]
		if !slices.ContainsFunc(near, func(line string) bool { return line[0] != ' ' }) {
			if skipped = true; strings.HasPrefix(line, " define ") {
				heading = strings.TrimSuffix(line, "\n")
			} else if line == " }\n" {
				heading = ""
			}
			continue
		}
		if skipped {
			out.WriteString("@@" + heading + "\n")
		}
		out.WriteString(line)
		heading, skipped = "", false
	}
	return out.String()
}

// printRanking prints a table to standard error, the largest first.
func printRanking[N int | time.Duration](measure, subject string, amounts map[string]N) {
	names := slices.Sorted(maps.Keys(amounts))
	slices.SortStableFunc(names, func(a, b string) int { return int(amounts[b] - amounts[a]) })
	table := tabwriter.NewWriter(os.Stderr, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "%s\t  %s\n", measure, subject)
	var total N
	for _, name := range names {
		fmt.Fprintf(table, "%v\t  %s\n", amounts[name], name)
		total += amounts[name]
	}
	fmt.Fprintf(table, "%v\t  in all\n", total)
	_ = table.Flush()
}
