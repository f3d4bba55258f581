package fuzz

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"misfold/corpus"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
	"misfold/fuzz/subject"
	"misfold/fuzz/triage"
)

// Check says which files to check. Its callbacks come in the order of the files and their functions, and do not overlap.
type Check struct {
	Options
	Paths     []string
	OnVerdict func(path string, program oracle.Program, result oracle.Result)
	OnBadFile func(path string, err error) // the others are checked all the same
}

// task is some programs of one file, or the error of a file that cannot be read.
type task struct {
	file     *File
	programs []oracle.Program
	results  []oracle.Result
	coverage corpus.Tally
	badFile  error
	done     chan struct{}
}

// Run checks the files.
func (c Check) Run(ctx context.Context) (report.Summary, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	const lookAhead = 64 // tasks that may be done while an earlier one is still at work
	l, tasks, inOrder := newLedger(c.Options), make(chan *task), make(chan *task, lookAhead)
	go c.divide(ctx, tasks, inOrder)
	var err error
	workersDone := make(chan struct{})
	go func() {
		defer close(workersDone)
		defer stop()
		err = l.work(ctx, tasks)
	}()
	for task := range inOrder {
		select {
		case <-task.done:
		case <-workersDone:
		}
		c.announce(l, task)
	}
	<-workersDone
	return l.summary(), err
}

// divide reads the files and sends each task down both channels.
func (c Check) divide(ctx context.Context, tasks, inOrder chan<- *task) {
	defer close(inOrder)
	defer close(tasks)
	send := func(t *task) {
		t.done = make(chan struct{})
		select {
		case tasks <- t:
			inOrder <- t
		case <-ctx.Done():
		}
	}
	for _, path := range c.Paths {
		file, err := ReadFile(ctx, c.Subject, path)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			send(&task{file: &File{Path: path}, badFile: err})
		case file.Replays != "" && file.Replays != oracle.Miscompile:
			send(&task{file: file, programs: []oracle.Program{{Module: file.Module}}})
		default:
			for programs := range slices.Chunk(file.Programs, batchSize(file)) {
				send(&task{file: file, programs: programs})
			}
		}
	}
}

func batchSize(file *File) int {
	const builtinBatch, llvmBatch = 8, 128
	if len(file.Plans) > 0 && subject.IsAllBuiltin(file.Plans[0]) {
		return builtinBatch
	}
	return llvmBatch
}

// work runs the workers, each with emulators of its own, until the tasks are done or one has failed.
func (l *ledger) work(ctx context.Context, tasks <-chan *task) error {
	group, ctx := errgroup.WithContext(ctx)
	for range l.Workers {
		group.Go(func() error {
			var o oracle.Oracle
			defer o.Close()
			for task := range tasks {
				if err := l.do(ctx, triage.Triage{Oracle: &o, Subject: l.Subject}, task); ctx.Err() != nil {
					return nil
				} else if err != nil {
					return err
				}
				close(task.done)
			}
			return nil
		})
	}
	return group.Wait()
}

func (l *ledger) do(ctx context.Context, t triage.Triage, task *task) error {
	if task.badFile != nil {
		return nil
	}
	results, err := task.check(ctx, t.Oracle)
	for i := 0; i < len(results) && err == nil; i++ {
		if results[i].Failure != nil {
			err = l.pursue(ctx, t, &results[i])
		}
	}
	if err == nil {
		counts := countsOf(results)
		counts.Coverage = task.coverage
		l.count(counts)
		task.results = results
	}
	return err
}

func (l *ledger) pursue(ctx context.Context, t triage.Triage, result *oracle.Result) error {
	finding, err := examine(ctx, t, result)
	if finding == nil {
		return err
	}
	if _, known := l.Store.Lookup(finding.Header(finding.Reduced)); !known {
		t.TryVersions(ctx, finding)
	}
	found, err := Describe(finding)
	if err != nil {
		return err
	}
	return l.record(found)
}

func (t *task) check(ctx context.Context, o *oracle.Oracle) (results []oracle.Result, err error) {
	if t.programs[0].Entry != nil {
		results, t.coverage, err = t.file.check(ctx, o, t.programs)
		return results, err
	}
	// A finding of a crash or a hang asks only whether the file compiles now.
	result, err := t.file.Plans[0].Build(ctx, t.file.Module)
	return []oracle.Result{result}, err
}

func (c Check) announce(l *ledger, t *task) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t.badFile != nil {
		c.OnBadFile(t.file.Path, t.badFile)
	}
	for i, result := range t.results {
		c.OnVerdict(t.file.Path, t.programs[i], result)
	}
}
