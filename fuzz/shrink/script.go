package shrink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/fuzz/process"
	"misfold/reduce"
)

// Script reduces as llvm-reduce does: a module is interesting if a command, given its file, exits with status 0.
type Script struct {
	Command    []string
	Workers    int
	MaxRounds  int
	OnBetter   func(text []byte) error
	OnProgress func(Progress)
}

// The errors of a script's answers.
var (
	ErrUninteresting = errors.New("the input is not interesting")
	ErrFlaky         = errors.New("the script is flaky: it gives different answers for one file")
)

type scriptJudge struct {
	Script
	dir          string
	dialect      int // the version of LLVM that the script's tools read
	progress     Progress
	best         []byte
	lastRejected []byte
}

// Reduce hands each smaller text to OnBetter. With ErrFlaky there is a result, but it is not to be trusted.
// The source is the text that m was read from.
func (s Script) Reduce(ctx context.Context, m *ir.Module, source []byte) (err error) {
	j := &scriptJudge{Script: s}
	if j.dir, err = os.MkdirTemp("", "misfold-reduce-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(j.dir)) }()
	if err := j.begin(ctx, m, source); err != nil {
		return err
	}
	options := means(j)
	options.MaxRounds = s.MaxRounds
	if _, err := reduce.Reduce(ctx, &reduce.Case{Module: m}, options); err != nil || ctx.Err() != nil {
		return err
	}
	if stillInteresting, err := j.test(ctx, 0, j.best); err != nil || !stillInteresting {
		return cmp.Or(err, ErrFlaky)
	}
	if j.lastRejected != nil {
		if nowInteresting, err := j.test(ctx, 0, j.lastRejected); err != nil || nowInteresting {
			return cmp.Or(err, ErrFlaky)
		}
	}
	return nil
}

// begin finds the dialect in which the script likes the input: it may well run an older LLVM.
func (j *scriptJudge) begin(ctx context.Context, m *ir.Module, source []byte) error {
	for _, j.dialect = range []int{asm.Newest, 19, 16, asm.Oldest} {
		if first, err := j.First(ctx, []*reduce.Case{{Module: m}}); err != nil || first == 0 {
			j.lastRejected = nil
			return err
		}
		if j.dialect == asm.Newest {
			if interesting, err := j.test(ctx, 0, source); err != nil || !interesting {
				return cmp.Or(err, fmt.Errorf("%w: %s does not exit with status 0 for it", ErrUninteresting, j.Command[0]))
			}
		}
	}
	return fmt.Errorf("%w once it has been read and printed: the script is flaky, or depends on comments or on old spelling", ErrUninteresting)
}

func (j *scriptJudge) Width(*reduce.Case) int { return j.Workers }

func (j *scriptJudge) Observe(*reduce.Case) reduce.Run { return nil }

func (j *scriptJudge) First(ctx context.Context, candidates []*reduce.Case) (int, error) {
	texts, interesting := make([][]byte, len(candidates)), make([]bool, len(candidates))
	group, running := errgroup.WithContext(ctx)
	for i, c := range candidates {
		var cannot error
		if texts[i], cannot = asm.PrintFor(c.Module, j.dialect); cannot == nil {
			j.progress.Tests++
			group.Go(func() (err error) {
				interesting[i], err = j.test(running, i, texts[i])
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return -1, err
	}
	defer func() { j.OnProgress(j.progress) }()
	first := slices.Index(interesting, true)
	if first < 0 {
		j.lastRejected = texts[0]
		return -1, nil
	}
	j.best, j.progress.Instructions = texts[first], candidates[first].Module.Size()
	return first, j.OnBetter(j.best)
}

func (j *scriptJudge) test(ctx context.Context, worker int, text []byte) (bool, error) {
	file := filepath.Join(j.dir, "candidate"+strconv.Itoa(worker)+".ll")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return false, err
	}
	run, err := process.Command{Args: append(slices.Clip(j.Command), file)}.Run(ctx)
	if err != nil {
		return false, fmt.Errorf("cannot run the script: %w", err)
	}
	return run.Succeeded(), nil
}
