package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// Tables writes the counts, the commonest reasons for no verdict, and the findings.
func (s Summary) Tables(w io.Writer) error {
	const mostReasons = 8
	var counts, reasons, findings, remarks [][]string
	for _, c := range s.verdicts() {
		counts = append(counts, row(c.Name, c.N))
	}
	for _, c := range commonest(s.Reasons)[:min(len(s.Reasons), mostReasons)] {
		reasons = append(reasons, row(fmt.Sprintf("%.100s", c.Name), c.N))
	}
	for _, e := range s.entries() {
		kind := cmp.Or(e.Kind, "damaged")
		if e.NeedsUndef() {
			kind += " (undef)"
		}
		findings = append(findings, []string{Plain(kind), Plain(e.Stage), e.Standing(), Plain(e.File())})
		if remark := e.Remark(); remark != "" {
			remarks = append(remarks, []string{Plain(e.Name()), remark})
		}
	}
	err := cmp.Or(
		table(w, row(fmt.Sprintf("programs in %.1f s", s.Seconds), s.Programs), counts),
		table(w, []string{"why undecided", "programs"}, reasons),
		table(w, []string{"finding", "stage", "status", "file"}, findings),
		table(w, []string{"finding", "note"}, remarks))
	fmt.Fprintln(w, s.headline())
	return err
}

func row(label string, n int) []string { return []string{label, fmt.Sprintf("%8d", n)} }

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
