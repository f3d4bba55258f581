package gate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"misfold/corpus"
	"misfold/fuzz"
	"misfold/fuzz/oracle"
	"misfold/fuzz/subject"
)

// base is the tools as they were before the change.
type base struct {
	subject *subject.Subject // nil if the user named none
	oracle  oracle.Oracle
	hasOpt  bool
	hasLLC  bool
}

func openBase(ctx context.Context, g *Gate) (b *base, err error) {
	b = &base{hasOpt: g.BaseOpt != "", hasLLC: g.BaseLLC != ""}
	if !b.hasOpt && !b.hasLLC {
		return b, nil
	}
	// The passes and the target come from each finding.
	choice := subject.Choice{Opt: cmp.Or(g.BaseOpt, g.Choice.Opt), LLC: cmp.Or(g.BaseLLC, g.Choice.LLC), Timeout: g.Choice.Timeout,
		Focus: g.focusOn(g.Parts)}
	if b.subject, err = subject.Open(ctx, choice); err != nil {
		return nil, fmt.Errorf("the base: %w", err)
	}
	return b, nil
}

func (b *base) close() { b.oracle.Close() }

// has reports whether the base fails on a finding in the same way. It tries the program as it was found too,
// since a reduction can slip from a new fault into an old one.
func (b *base) has(ctx context.Context, f corpus.Finding) bool {
	concerned := b.hasOpt && f.Optimizer != "" || b.hasLLC && f.Codegen != ""
	return concerned && b.fails(ctx, f.File()) && b.fails(ctx, filepath.Join(f.Dir, corpus.OriginalFile))
}

// fails replays a finding. A base that cannot, for want of the pass say, does not have the fault.
func (b *base) fails(ctx context.Context, path string) bool {
	file, err := fuzz.ReadFile(ctx, b.subject, path)
	if err != nil {
		return false
	}
	if file.Replays != oracle.Miscompile {
		failure, _ := file.Compile(ctx, &b.oracle)
		return failure != nil && failure.Kind == file.Replays
	}
	results, _ := file.Check(ctx, &b.oracle, file.Programs)
	return len(results) > 0 && results[0].Failure != nil && results[0].Failure.Kind == file.Replays
}
