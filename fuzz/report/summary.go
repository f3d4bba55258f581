package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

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
		table(w, []string{fmt.Sprintf("programs in %.1f s", s.Seconds), strconv.Itoa(s.Programs)}, counts),
		table(w, []string{"why undecided", "programs"}, reasons),
		table(w, []string{"finding", "stage", "file"}, findings))
	if len(findings) == 0 {
		fmt.Fprintln(w, "No findings.")
	}
	return err
}

func row(label string, n int) []string { return []string{Plain(label), strconv.Itoa(n)} }

func table(w io.Writer, header []string, rows [][]string) error {
	if len(rows) == 0 {
		return nil
	}
	alignment := tw.MakeAlign(len(header), tw.AlignLeft)
	if _, err := strconv.Atoi(rows[0][1]); err == nil {
		alignment[1] = tw.AlignRight
	}
	t := tablewriter.NewTable(w, tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithAlignment(alignment))
	t.Header(header)
	return cmp.Or(t.Bulk(rows), t.Render())
}

// Cases has one case for each finding.
func (s Summary) Cases() (cases []Case) {
	for _, f := range s.Findings {
		cases = append(cases, Case{Group: "findings", Name: f.ID(), Result: Failed, Message: f.Kind + " in " + f.Stage + ": " + f.Problem, File: f.File()})
	}
	return cases
}
