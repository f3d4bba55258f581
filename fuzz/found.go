package fuzz

import (
	"cmp"
	"context"
	"errors"
	"time"

	"misfold/corpus"
	"misfold/fuzz/oracle"
	"misfold/fuzz/process"
	"misfold/fuzz/report"
	"misfold/fuzz/shrink"
	"misfold/fuzz/subject"
	"misfold/fuzz/triage"
)

// reduceFor bounds the reduction of one finding. `misfold reduce` goes on from there.
const reduceFor = 10 * time.Second

// examine gives the finding behind a failed result.
// A failure that does not happen again gives none, and leaves the result undecided. So does one that is nobody's fault.
func examine(ctx context.Context, t triage.Triage, result *oracle.Result) (*triage.Finding, error) {
	if name := triage.ForeignType(result.Failure); name != "" {
		result.Verdict, result.Reason, result.Failure = oracle.Unsupported, "LLVM crashes on a machine that lacks "+name, nil
		return nil, nil
	}
	finding, err := t.Examine(ctx, result.Failure, func(ctx context.Context, f *oracle.Failure) (*oracle.Failure, error) {
		// Half-reduced programs make one fault look like several, so LLVM's time on a busy machine is CPU time.
		limit := process.WithPatience
		if subject.IsAllBuiltin(f.Plan) {
			limit = context.WithTimeout // its time may go to an emulator, which is not counted
		}
		ctx, cancel := limit(ctx, reduceFor)
		defer cancel()
		return shrink.Failure(ctx, f, shrink.Options{Oracles: []*oracle.Oracle{t.Oracle}})
	})
	if err != nil {
		return nil, err
	} else if finding == nil {
		result.Verdict, result.Reason, result.Failure = oracle.Inconclusive, "a "+string(result.Failure.Kind)+" did not happen again", nil
	}
	return finding, nil
}

// Found is a finding as the texts that are shown and stored.
type Found struct {
	report.Notice
	Reduced, Original, Report []byte
}

// Describe writes a finding out.
func Describe(finding *triage.Finding) (Found, error) {
	reduced, errReduced := finding.File(finding.Reduced)
	original, errOriginal := finding.File(finding.Original)
	markdown, err := report.Markdown(finding)
	return Found{report.NoticeOf(finding), reduced, original, []byte(markdown)}, cmp.Or(errReduced, errOriginal, err)
}

// Validate makes sure that the finding can be read back once it is stored.
func (f Found) Validate() error {
	if h, err := corpus.ParseHeader(corpus.ReducedFile, f.Reduced); h == nil || h.ID() != f.Header.ID() {
		return errors.Join(errors.New("a finding does not match its file"), err)
	}
	return nil
}

// Store adds the finding to a folder, unless its fault is there already.
func (f Found) Store(s corpus.Store) (corpus.Finding, error) {
	if err := f.Validate(); err != nil {
		return corpus.Finding{}, err
	}
	return s.Add(f.Header, map[string][]byte{corpus.ReducedFile: f.Reduced, corpus.OriginalFile: f.Original, corpus.ReportFile: f.Report})
}
