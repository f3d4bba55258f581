package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"misfold/corpus"
	"misfold/fuzz/report"
)

// Result is what a gate has seen.
type Result struct {
	report.Summary // without the faults of the base
	*Selection
	InBase   []corpus.Finding
	CutShort bool // by a signal or by a first finding

	notices []string       // of the findings
	lines   map[string]int // the first that changed, in the files to which cases point
}

// countFirings takes the count of a built-in pass from its busiest rewrite.
func (r *Result) countFirings() {
	for _, part := range r.Parts {
		if part.Kind == Target {
			part.Fired = r.Targets[part.Name]
			continue
		}
		for name, programs := range r.Coverage {
			if pass, _, _ := strings.Cut(name, "/"); pass == part.Name {
				part.Fired = max(part.Fired, programs)
			}
		}
	}
}

func (r *Result) noteSilentRules() {
	applies := slices.IndexFunc(r.Parts, func(p *Selected) bool { return p.Kind == Pass && p.Changed })
	for _, rule := range r.Rules {
		fired := slices.ContainsFunc(r.Parts, func(p *Selected) bool { return r.Coverage[p.Name+"/"+rule] > 0 })
		if applies >= 0 && !fired && !r.CutShort {
			r.addGap(Gap{Reason: "the changed rule " + rule + " never fired"})
		}
	}
}

func (r *Result) locate(ctx context.Context) {
	r.lines = map[string]int{}
	for _, part := range r.Parts {
		if _, done := r.lines[part.Files[0]]; !done {
			r.lines[part.Files[0]] = r.firstLine(ctx, part.Files[0])
		}
	}
}

// partOf is the selected part that a finding is in, if any.
func (s *Selection) partOf(f corpus.Finding) *Selected {
	for _, part := range s.Parts {
		if part.Name == f.Stage || part.Name == f.Target || part.Name == f.Passes {
			return part
		}
	}
	return nil
}

// silent is the changed parts that had their chance and never fired.
func (r *Result) silent() (parts []*Selected) {
	for _, part := range r.Parts {
		if part.neverFired() && !r.CutShort && !r.Fails() {
			parts = append(parts, part)
		}
	}
	return parts
}

// Verdict is how a gate ends.
type Verdict string

// The verdicts.
const (
	Passed    Verdict = "passed"
	Failed    Verdict = "failed"
	Undecided Verdict = "undecided"
)

// Verdict comes with its reason.
func (r *Result) Verdict() (Verdict, string) {
	switch silent := r.silent(); {
	case r.Fails():
		return Failed, "there is a new finding"
	case len(silent) > 0:
		return Failed, fmt.Sprintf("%s changed, and never fired", silent[0])
	case r.CutShort:
		return Undecided, "it was interrupted"
	case r.IsEmpty() && len(r.Gaps) > 0:
		return Passed, "nothing that changed can be tested"
	case r.IsEmpty():
		return Passed, fmt.Sprintf("nothing relevant changed since %.12s", r.Base)
	case len(r.Parts) > 0 && r.OK+r.Failed == 0:
		return Undecided, "no program was decided"
	}
	return Passed, fmt.Sprintf("nothing new in %d programs", r.Programs)
}

// Cases are the findings, the parts and the gaps. Each points to a changed file, where a review can show it.
func (r *Result) Cases() []report.Case {
	cases := r.Summary.Cases()
	for _, f := range r.Findings {
		if f.Known == "" && len(r.Parts) > 0 {
			c := &cases[slices.IndexFunc(cases, func(c report.Case) bool { return c.File == f.File() })]
			c.File, c.Details = cmp.Or(r.partOf(f), r.Parts[0]).Files[0], f.File()+"\n"+c.Details
		}
	}
	for _, c := range (report.Summary{Findings: r.InBase}).Cases() {
		c.Result, c.Message = report.Skipped, "the base has this fault too: "+c.Message
		cases = append(cases, c)
	}
	for _, part := range r.Parts {
		c := report.Case{Group: string(part.Kind), Name: part.Name, File: part.Files[0], Message: part.outcome()}
		if slices.Contains(r.silent(), part) {
			c.Result = report.Failed
			c.Details = fmt.Sprintf("None of %d programs aimed at it gave it anything to do, so the change is untested. Add a test that does.", lastChance)
		}
		cases = append(cases, c)
	}
	for _, gap := range r.Gaps {
		cases = append(cases, report.Case{Group: "warnings", Name: cmp.Or(gap.File, "gate"), Result: report.Skipped, Message: gap.Reason, File: gap.File})
	}
	for i := range cases {
		cases[i].Line = r.lines[cases[i].File]
	}
	return cases
}

func (p *Selected) outcome() string {
	switch {
	case p.Fired > 0 && p.Kind == Target:
		return fmt.Sprintf("ran %d programs", p.Fired)
	case p.Fired > 0:
		return fmt.Sprintf("fired on %d programs", p.Fired)
	case p.Hidden:
		return "not seen apart from the other given passes"
	case !p.Changed:
		return "not reached"
	}
	return "never fired"
}
