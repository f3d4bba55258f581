package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"misfold/corpus"
)

// Summary is the outcome of a hunt, a check, or all the hunts of a campaign.
type Summary struct {
	corpus.Counts
	Seconds  float64
	Findings []corpus.Finding // one for each distinct fault, ranked
}

// JSON writes one object.
func (s Summary) JSON(w io.Writer) error {
	type finding struct {
		Kind       string `json:"kind"`
		Stage      string `json:"stage"`
		Cause      string `json:"cause"`
		Problem    string `json:"problem"`
		NeedsUndef bool   `json:"needs_undef"`
		File       string `json:"file"`
	}
	findings := make([]finding, len(s.Findings))
	for i, f := range s.Findings {
		findings[i] = finding{f.Kind, f.Stage, f.Cause, f.Problem, f.NeedsUndef(), f.File()}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		corpus.Counts
		Seconds  float64   `json:"seconds"`
		Findings []finding `json:"findings"`
	}{s.Counts, s.Seconds, findings})
}

// Tables writes the counts, the commonest reasons for no verdict, and the findings.
func (s Summary) Tables(w io.Writer) error {
	const mostReasons = 8
	counts := [][]string{
		row("ok", s.OK), row("failed", s.Failed), row("inconclusive", s.Inconclusive), row("unsupported", s.Unsupported),
	}
	for _, name := range slices.Sorted(maps.Keys(s.Targets)) {
		counts = append(counts, row("ran on "+name, s.Targets[name]))
	}
	var reasons, findings [][]string
	byCount := func(a, b string) int { return cmp.Or(s.Reasons[b]-s.Reasons[a], cmp.Compare(a, b)) }
	for _, reason := range slices.SortedFunc(maps.Keys(s.Reasons), byCount)[:min(len(s.Reasons), mostReasons)] {
		reasons = append(reasons, row(fmt.Sprintf("%.100s", reason), s.Reasons[reason]))
	}
	for _, f := range s.Findings {
		if f.NeedsUndef() {
			f.Kind += " (undef)"
		}
		findings = append(findings, []string{Plain(f.Kind), Plain(f.Stage), Plain(f.File())})
	}
	err := cmp.Or(
		table(w, row(fmt.Sprintf("programs in %.1f s", s.Seconds), s.Programs), counts),
		table(w, []string{"why undecided", "programs"}, reasons),
		table(w, []string{"finding", "stage", "file"}, findings))
	if len(findings) == 0 {
		fmt.Fprintln(w, "No findings.")
	}
	return err
}

func row(label string, n int) []string { return []string{Plain(label), fmt.Sprintf("%8d", n)} }

func table(w io.Writer, header []string, rows [][]string) error {
	if len(rows) == 0 {
		return nil
	}
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, strings.Join(header, "\t"))
	for _, cells := range rows {
		fmt.Fprintln(columns, "  "+strings.Join(cells, "\t"))
	}
	fmt.Fprintln(columns)
	return columns.Flush()
}
