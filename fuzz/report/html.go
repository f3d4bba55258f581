package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
)

//go:embed page.html
var pageTemplate string

// page is what page.html shows.
type page struct {
	Summary
	Headline  string
	Rate      int
	Charts    []chart
	Entries   []entry
	Verdicts  bars
	Undecided bars
	Covered   coverage
}

// bars is counts that are drawn as shares of a whole.
type bars struct {
	Heading string
	Counts  []count
	Whole   int
}

type diffLine struct{ Class, Text string }

// HTML writes one page that needs no other file, and has no script.
func (s Summary) HTML(w io.Writer) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"plain": Plain, "grouped": grouped, "duration": duration, "share": share, "diffLines": diffLines,
		"class": func(r Result) string { return [...]string{Passed: "passed", Failed: "failed", Skipped: "skipped"}[r] },
		"bars":  func(heading string, counts []count) bars { return bars{heading, counts, counts[0].N} },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, page{s, s.headline(), int(s.rate() + 0.5), s.charts(), s.entries(),
		bars{"Verdict", s.verdicts(), s.Programs},
		bars{"Reason", commonest(s.Reasons), s.Inconclusive + s.Unsupported}, coverageOf(s.Coverage)})
}

// share is a number of percent.
func share(part, whole int) string {
	return fmt.Sprintf("%.1f", 100*float64(part)/float64(max(whole, 1)))
}

func diffLines(diff string) (lines []diffLine) {
	for text := range strings.SplitSeq(diff, "\n") {
		line := diffLine{Text: text}
		if strings.HasPrefix(text, "+") {
			line.Class = "added"
		} else if strings.HasPrefix(text, "-") {
			line.Class = "removed"
		}
		lines = append(lines, line)
	}
	return lines
}
