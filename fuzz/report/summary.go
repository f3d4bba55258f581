package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"misfold/corpus"
)

// Summary is the outcome of a hunt, a check, or all the hunts of a campaign.
type Summary struct {
	corpus.Counts
	Seconds  float64
	Findings []corpus.Finding // one for each distinct fault, ranked
	Others   []corpus.Finding // stored ones that do not count: fixed, damaged, or not replayed by this hunt

	// Only a campaign has these.
	Dir      string
	Timeline []corpus.Sample
}

// OfCampaign sums up a folder. A finding that was not replayed counts as it did when it last was.
func OfCampaign(store corpus.Store) (Summary, error) {
	progress, findings, err := store.Contents()
	s := Summary{Counts: progress.Counts, Seconds: progress.Seconds, Dir: store.Dir, Timeline: progress.Timeline}
	for _, f := range findings {
		if f.IsOpen() {
			s.Findings = append(s.Findings, f)
		} else {
			s.Others = append(s.Others, f)
		}
	}
	return s, err
}

// Fails reports whether there is a finding that is not listed as known.
func (s Summary) Fails() bool {
	return slices.ContainsFunc(s.Findings, func(f corpus.Finding) bool { return f.Known == "" })
}

// headline counts the findings by state.
func (s Summary) headline() string {
	states, known := map[corpus.State]int{}, 0
	for _, f := range slices.Concat(s.Findings, s.Others) {
		if states[f.Status.State()]++; f.Known != "" {
			known++
		}
	}
	var parts []string
	for _, state := range statesInOrder() {
		if states[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", states[state], state))
		}
	}
	switch {
	case parts == nil:
		return "No findings."
	case known > 0:
		return fmt.Sprintf("Findings: %s; %d of them listed as known.", strings.Join(parts, ", "), known)
	}
	return fmt.Sprintf("Findings: %s.", strings.Join(parts, ", "))
}

func statesInOrder() []corpus.State {
	return []corpus.State{corpus.New, corpus.FailingAgain, corpus.StillFailing, corpus.NotReplayed, corpus.Fixed}
}

// count is a row of a table.
type count struct {
	Name string
	N    int
}

// verdicts are the programs by verdict, and then by target.
func (s Summary) verdicts() []count {
	counts := []count{{"ok", s.OK}, {"failed", s.Failed}, {"inconclusive", s.Inconclusive}, {"unsupported", s.Unsupported}}
	for _, name := range slices.Sorted(maps.Keys(s.Targets)) {
		counts = append(counts, count{"ran on " + Plain(name), s.Targets[name]})
	}
	return counts
}

// commonest is a tally, largest first.
func commonest(t corpus.Tally) (counts []count) {
	for name, n := range t {
		counts = append(counts, count{Plain(name), n})
	}
	slices.SortFunc(counts, func(a, b count) int { return cmp.Or(b.N-a.N, cmp.Compare(a.Name, b.Name)) })
	return counts
}

type jsonFinding struct {
	ID         string       `json:"id"`
	Kind       string       `json:"kind"`
	Stage      string       `json:"stage"`
	Cause      string       `json:"cause"`
	Problem    string       `json:"problem"`
	NeedsUndef bool         `json:"needs_undef"`
	File       string       `json:"file"`
	Status     corpus.State `json:"status"`
	Reason     string       `json:"reason,omitempty"`
	Known      bool         `json:"known"`
}

func jsonFindings(findings []corpus.Finding) []jsonFinding {
	objects := make([]jsonFinding, len(findings))
	for i, f := range findings {
		objects[i] = jsonFinding{f.Name(), f.Kind, f.Stage, f.Cause, f.Problem, f.NeedsUndef(), f.File(), f.Status.State(), f.Status.Skipped, f.Known != ""}
	}
	return objects
}

// JSON writes one object.
func (s Summary) JSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		corpus.Counts
		Seconds  float64         `json:"seconds"`
		Findings []jsonFinding   `json:"findings"`
		Others   []jsonFinding   `json:"others"`
		Timeline []corpus.Sample `json:"timeline,omitempty"`
	}{s.Counts, s.Seconds, jsonFindings(s.Findings), jsonFindings(s.Others), s.Timeline})
}
