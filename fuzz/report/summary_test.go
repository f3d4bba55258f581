package report

import (
	"encoding/json"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"misfold/corpus"
	"misfold/fuzz/builtin"
)

// hostileCampaign has hostile text wherever IR, a tool or a folder's name can put any.
func hostileCampaign(t *testing.T) Summary {
	store := corpus.Store{Dir: filepath.Join(t.TempDir(), "<img src=x>|`\x1b")}
	long := strings.Repeat("x", 300)
	for _, status := range []corpus.Status{{Verdict: corpus.New}, corpus.Status{}.Passed(hostile), {Verdict: corpus.New, Skipped: hostile}} {
		h := corpus.Header{Kind: hostile, Stage: hostile + long, Cause: hostile + string(status.State()), Problem: hostile,
			Optimizer: hostile, Input: hostile + long, Expected: hostile, Actual: hostile, Notes: hostile}
		f, err := store.Add(h, map[string][]byte{
			corpus.ReducedFile: append(h.Format(), "define "+hostile+long+"\n```\n# heading\n"...),
			corpus.ReportFile:  []byte(fenced("text", factsOf(h, "opt reduced.ll "+hostile).lines()) + fenced("diff", "-"+hostile+"\n```\n+new")),
		})
		if err != nil || f.SetStatus(status) != nil {
			t.Fatal(err)
		}
	}
	s, err := OfCampaign(store)
	if err != nil {
		t.Fatal(err)
	}
	tally := corpus.Tally{hostile + long: 2, "a/" + hostile: 1, "<img>": 1}
	s.Counts = corpus.Counts{Programs: 9000, OK: 8990, Inconclusive: 10, Targets: tally, Reasons: tally, Coverage: tally}
	s.Seconds, s.Timeline = 30, []corpus.Sample{{Seconds: 10, Programs: 1000, Findings: 1}, {Seconds: 30, Programs: 9000, Findings: 3}}
	return s
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryFormatHasEachStatusAndNoControls(t *testing.T) {
	s := hostileCampaign(t)
	for name, write := range map[string]func(io.Writer) error{
		"tables": s.Tables, "json": s.JSON, "junit": s.JUnit, "markdown": s.Markdown, "html": s.HTML,
	} {
		text := written(t, write)
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
			t.Errorf("%s: %q", name, text)
		}
		for _, state := range []string{"new", "fixed", "not replayed"} {
			if !strings.Contains(text, state) {
				t.Errorf("%s lacks %q", name, state)
			}
		}
	}
}

func TestJSONCountsOnlyOpenFaultsAsFindings(t *testing.T) {
	var read struct{ Findings, Others []jsonFinding }
	err := json.Unmarshal([]byte(written(t, hostileCampaign(t).JSON)), &read)
	if err != nil || len(read.Findings) != 2 || len(read.Others) != 1 || read.Others[0].Status != corpus.Fixed ||
		read.Findings[0].Problem != strings.ToValidUTF8(hostile, "\ufffd") {
		t.Errorf("%v: %+v", err, read)
	}
}

func TestMarkdownHasTextOnlyAsCode(t *testing.T) {
	text := written(t, hostileCampaign(t).Markdown)
	if diff := fencedIn(text, "diff"); !strings.HasSuffix(diff, "\n```\n+new\n") || !strings.HasSuffix(fencedIn(text, "llvm"), "# heading\n") {
		t.Errorf("a block has ended early:\n%s", text)
	}
	fence := ""
	for line := range strings.Lines(text) {
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = strings.TrimRight(line, "abcdefghijklmnopqrstuvwxyz\n")
		case fence != "":
			if line == fence+"\n" {
				fence = ""
			}
		default:
			for i, part := range strings.Split(line, "`") {
				if isCode := i%2 == 1; isCode && strings.Contains(part, "|") ||
					!isCode && (strings.ContainsAny(part, "[]*_\\") || strings.Contains(part, "<img")) {
					t.Errorf("%q acts in %q", part, line)
				}
			}
		}
	}
}

func TestEvidenceOfTheFirstRelease(t *testing.T) {
	s, err := OfCampaign(corpus.Store{Dir: "../../corpus/testdata/format1"})
	if err != nil {
		t.Fatal(err)
	}
	e := s.entries()[0]
	shown := e.Evidence()
	if !slices.Contains(shown.Facts, fact{"command", "misfold opt -S -passes=instcombine " + e.File()}) ||
		!strings.Contains(shown.Diff, "\n+  ret i1 undef\n") || !strings.HasPrefix(shown.IR, "target datalayout") {
		t.Errorf("%+v", shown)
	}
	if page := written(t, s.HTML); strings.Contains(page, "<svg") || !strings.Contains(page, "out of fuel") {
		t.Error(page)
	}
}

func TestCoverageNamesRulesThatNeverFired(t *testing.T) {
	rules := builtin.Stages()[0].Rewrites
	c := coverageOf(corpus.Tally{rules[0].String(): 7, "gone/rule": 1, "gvn": 3})
	i := slices.IndexFunc(c.Stages, func(s stageCoverage) bool { return s.Name == rules[0].Stage.Name })
	if stage := c.Stages[i]; c.Fired != 2 || !slices.Equal(stage.Fired, []count{{rules[0].Name, 7}}) ||
		len(stage.Never) != len(rules)-1 || !slices.Equal(c.Passes, []count{{"gvn", 3}}) {
		t.Errorf("%+v", c)
	}
	if c := coverageOf(corpus.Tally{"gvn": 3}); c.Stages != nil {
		t.Errorf("a hunt of LLVM has %d built-in rules", c.Rules)
	}
}

func TestChartsFitTheirArea(t *testing.T) {
	charts := hostileCampaign(t).charts()
	if got, want := charts[0].Points, "0.00,75.00 33.33,75.00 33.33,0.00 100.00,0.00"; got != want || charts[0].Y[4] != (tick{0, "400"}) {
		t.Errorf("%+v", charts[0])
	}
	for _, seconds := range []float64{0.004, 1, 239, 3600, 3e7} {
		for _, c := range (Summary{Seconds: seconds, Timeline: []corpus.Sample{{Seconds: seconds}}}).charts() {
			if len(c.X) < 2 || len(c.X) > 6 || len(c.Y) < 2 || strings.Contains(c.Points, "NaN") || math.Round(c.X[len(c.X)-1].At) > 100 {
				t.Errorf("%v s: %+v", seconds, c)
			}
		}
	}
}
