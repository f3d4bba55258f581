package report

import (
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Diff gives all lines of two texts, each marked as removed (-), added (+) or kept (a space).
func Diff(before, after string) string {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // the same answer on any machine
	old, changed, lines := differ.DiffLinesToRunes(before, after)
	marks := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffDelete: "-", diffmatchpatch.DiffInsert: "+", diffmatchpatch.DiffEqual: " "}
	var out strings.Builder
	for _, run := range differ.DiffCharsToLines(differ.DiffMainRunes(old, changed, false), lines) {
		for line := range strings.Lines(run.Text) {
			out.WriteString(marks[run.Type] + line)
		}
	}
	return out.String()
}
