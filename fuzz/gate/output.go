package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"misfold/fuzz/report"
)

// Plan writes what is selected and why, and what cannot be tested.
func (s *Selection) Plan(w io.Writer) error { return s.table(w, func(*Selected) string { return "" }) }

func (s *Selection) table(w io.Writer, outcome func(*Selected) string) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	for _, part := range s.Parts {
		why := "uses " + part.Files[0]
		if part.Changed {
			why = "changed in " + part.Files[0]
		}
		if len(part.Files) > 1 {
			why += fmt.Sprintf(", and %d more", len(part.Files)-1)
		}
		fmt.Fprintf(columns, "%s\v%s\v%s\n", report.Plain(part.String()), outcome(part), report.Plain(why))
	}
	for _, test := range s.Tests {
		fmt.Fprintln(columns, "test", report.Plain(test))
	}
	for _, gap := range s.Gaps {
		fmt.Fprintln(columns, "warning:", report.Plain(gap.String()))
	}
	return columns.Flush()
}

// Text writes the counts and findings, what became of each part, and the verdict.
func (r *Result) Text(w io.Writer) error {
	if r.Programs+len(r.Findings) > 0 {
		if err := r.Tables(w); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	if err := r.table(w, (*Selected).outcome); err != nil {
		return err
	}
	for _, f := range r.InBase {
		fmt.Fprintln(w, report.Plain(fmt.Sprintf("in the base too: %s in %s: %s", f.Kind, f.Stage, f.File())))
	}
	_, err := fmt.Fprintln(w, r.headline())
	return err
}

func (r *Result) headline() string {
	verdict, reason := r.Verdict()
	return report.Plain(fmt.Sprintf("Gate %s: %s.", verdict, reason))
}

// Markdown writes the verdict, and under it the text and the notices of the findings as a block of code.
func (r *Result) Markdown(w io.Writer) error {
	var text strings.Builder
	if err := r.Text(&text); err != nil {
		return err
	}
	verdict, _ := r.Verdict()
	page := fmt.Sprintf("## misfold gate: %s\n\n", verdict)
	for line := range strings.Lines(strings.Join(append([]string{text.String()}, r.notices...), "\n")) {
		page += "    " + line
	}
	_, err := fmt.Fprintln(w, page)
	return err
}

// JSON writes the object of a hunt, with one more field.
func (r *Result) JSON(w io.Writer) error {
	var summary bytes.Buffer
	var object map[string]json.RawMessage
	if err := r.Summary.JSON(&summary); err != nil {
		return err
	} else if err := json.Unmarshal(summary.Bytes(), &object); err != nil {
		return err
	}
	gate := struct {
		Verdict  Verdict     `json:"verdict"`
		Reason   string      `json:"reason"`
		Base     string      `json:"base"`
		Parts    []*Selected `json:"parts"`
		Tests    []string    `json:"tests"`
		Warnings []Gap       `json:"warnings"`
		InBase   []string    `json:"in_base"`
	}{Base: r.Base, Parts: append([]*Selected{}, r.Parts...), Tests: append([]string{}, r.Tests...), Warnings: append([]Gap{}, r.Gaps...), InBase: []string{}}
	gate.Verdict, gate.Reason = r.Verdict()
	for _, f := range r.InBase {
		gate.InBase = append(gate.InBase, f.File())
	}
	var err error
	if object["gate"], err = json.Marshal(gate); err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object)
}
