package report

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"misfold/corpus"
)

// entry is a stored finding as every format shows it. What its own methods give is plain text.
type entry struct {
	corpus.Finding
	Result Result
}

// entries has first what fails the run, and last what is fixed.
func (s Summary) entries() (entries []entry) {
	for _, f := range s.Findings {
		if f.Known == "" {
			entries = append(entries, entry{f, Failed})
		} else {
			entries = append(entries, entry{f, Skipped})
		}
	}
	for _, f := range s.Others {
		if f.Status.State() == corpus.Fixed {
			entries = append(entries, entry{f, Passed})
		} else {
			entries = append(entries, entry{f, Skipped})
		}
	}
	place := func(e entry) []int {
		return []int{slices.Index([]Result{Failed, Skipped, Passed}, e.Result), slices.Index(statesInOrder(), e.Status.State())}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return slices.Compare(place(a), place(b)) })
	return entries
}

// Title says what fails where.
func (e entry) Title() string {
	if e.Kind == "" {
		return "a damaged folder"
	}
	return Plain(e.Kind + " in " + e.Stage)
}

// Standing is the state, and whether the fault is listed.
func (e entry) Standing() string {
	if e.Known != "" {
		return string(e.Status.State()) + ", known"
	}
	return string(e.Status.State())
}

// IsNews reports whether the finding is why the latest run, and none before it, has failed.
func (e entry) IsNews() bool {
	return e.Result == Failed && (e.Status.State() == corpus.New || e.Status.State() == corpus.FailingAgain)
}

// Remark is what the reader may have to act on.
func (e entry) Remark() string {
	switch state := e.Status.State(); {
	case state == corpus.NotReplayed && e.Status.Verdict == corpus.Fixed:
		return Plain("not replayed since it was fixed: " + e.Status.Skipped)
	case state == corpus.NotReplayed:
		return Plain("not replayed: " + e.Status.Skipped)
	case state == corpus.Fixed && e.Known != "":
		return Plain("now fixed: remove it from " + e.Known)
	}
	return ""
}

// evidence is what the files of a finding hold.
type evidence struct {
	Facts    facts
	IR, Diff string
}

// Evidence reads the finding's files. Of one that is missing it shows nothing.
func (e entry) Evidence() evidence {
	program, _ := os.ReadFile(e.File())
	markdown, _ := os.ReadFile(filepath.Join(e.Dir, corpus.ReportFile))
	file := shellquote.Join(e.File())
	command := strings.Replace(commandIn(string(markdown)), " "+corpus.ReducedFile, " "+file, 1)
	all := factsOf(e.Header, command).with("replay", "misfold check "+file)
	if status := e.Status; !status.Time.IsZero() {
		all = all.with("last run", fmt.Sprintf("%s on %s, %s UTC", status.Verdict, status.Compiler, status.Time.UTC().Format(time.DateTime)))
	}
	return evidence{all, clipped(withoutHeader(string(program))), clipped(fencedIn(string(markdown), "diff"))}
}

func withoutHeader(program string) string {
	for line := range strings.Lines(program) {
		if text := strings.Trim(line, "\ufeff \r\n"); text != "" && text[0] != ';' {
			break
		}
		program = program[len(line):]
	}
	return program
}

// clipped keeps a report small when a finding could not be reduced.
func clipped(code string) string {
	const mostLines, widest = 200, 1000
	lines := strings.Split(plainLines(code), "\n")
	for i, line := range lines {
		if start := fmt.Sprintf("%.*s", widest, line); start != line {
			lines[i] = start + "…"
		}
	}
	if more := len(lines) - mostLines; more > 0 {
		lines = append(lines[:mostLines], fmt.Sprintf("(%d more lines)", more))
	}
	return strings.Join(lines, "\n")
}

// facts are what a reader needs to know of a finding besides its IR.
type facts []fact

type fact struct{ Label, Value string }

func factsOf(h corpus.Header, command string) facts {
	all := facts{}.with("problem", h.Problem)
	if !strings.Contains(h.Problem, h.Cause) {
		all = all.with("cause", h.Cause)
	}
	all = all.with("input", h.Input).with("expected", h.Expected).with("actual", h.Actual).
		with("compiler", h.Compiler()).with("command", command).with("plant", h.Plant)
	for note := range strings.SplitSeq(h.Notes, "\n") {
		all = all.with("note", note)
	}
	return all
}

func (all facts) with(label, value string) facts {
	if value == "" {
		return all
	}
	return append(all, fact{label, Plain(value)})
}

func (all facts) lines() string {
	var out strings.Builder
	for _, f := range all {
		fmt.Fprintf(&out, "  %-9s %s\n", f.Label+":", f.Value)
	}
	return out.String()
}

// commandIn reads the command back from a finding's report, which is the only place that has it.
func commandIn(markdown string) string {
	_, rest, _ := strings.Cut(fencedIn(markdown, "text"), "\n  command:")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(line)
}

// Cases has one case for each finding. Only one that fails the run is Failed.
func (s Summary) Cases() (cases []Case) {
	for _, e := range s.entries() {
		shown := e.Evidence()
		message := fmt.Sprintf("%s: %s: %s", e.Standing(), e.Title(), cmp.Or(e.Status.Skipped, e.Remark(), e.Problem))
		details := shown.Facts.lines() + "\n" + cmp.Or(shown.Diff, shown.IR)
		cases = append(cases, Case{Group: "findings", Name: e.Name(), Result: e.Result, Message: message, Details: details, File: e.File()})
	}
	return cases
}
