package fuzz

import (
	"context"
	"errors"
	"fmt"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/corpus"
	"misfold/fuzz/feedback"
	"misfold/fuzz/oracle"
	"misfold/fuzz/subject"
	"misfold/interp"
	"misfold/interp/refine"
)

// File is IR that the user gave, with the plans under which to check it.
type File struct {
	Path     string
	Module   *ir.Module
	Programs []oracle.Program // one for each function that other modules can call; of a finding, its own
	Plans    []oracle.Plan
	Refusal  *oracle.Refusal // why there are no plans
	Replays  oracle.Kind     // of the finding that the plan comes from, if it does
}

// ReadFile reads IR, and plans its check: as its header asks if it is a finding, and else as the subject has it.
func ReadFile(ctx context.Context, s *subject.Subject, path string) (*File, error) {
	var text []byte
	read := make(chan error, 1)
	go func() { // a terminal or a pipe may never answer
		var err error
		text, err = asm.ReadSource(path)
		read <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-read:
		if err != nil {
			return nil, err
		}
	}
	return ParseFile(ctx, s, path, text)
}

// ParseFile is ReadFile for text that has been read.
func ParseFile(ctx context.Context, s *subject.Subject, path string, text []byte) (*File, error) {
	header, err := corpus.ParseHeader(path, text)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path}
	if f.Module, err = asm.Parse(path, text); err != nil {
		return nil, err
	}
	for entry := range f.Module.Definitions() {
		if !entry.Linkage.IsLocal() {
			// A large program may well run long. A small one that does is nearly always an endless loop.
			const fuelPerInstruction = 5000
			program := oracle.ProgramOf(entry)
			program.Fuel = min(fuelPerInstruction*int64(reach(entry)), oracle.AmpleFuel)
			f.Programs = append(f.Programs, program)
		}
	}
	if header != nil && s.Replays(header) {
		if err := f.planReplay(ctx, s, header); err != nil {
			return nil, fmt.Errorf("%s:1:1: %w", path, err)
		}
	} else if f.Plans, err = s.Survey(ctx, f.Module); err != nil && !errors.As(err, &f.Refusal) {
		return nil, err
	}
	// A file of a few functions is probably a bug report, and gets a deep search. A large test gets a broad one.
	const fewFunctions, leastBudget = 8, 256
	for i := range f.Plans {
		f.Plans[i].Budget = max(leastBudget, refine.Thorough*fewFunctions/max(len(f.Programs)*len(f.Plans), fewFunctions))
	}
	return f, nil
}

// reach is roughly the number of instructions in a function and all that it calls.
func reach(entry *ir.Func) (size int) {
	reached := entry.Module.Reachable(entry.Global)
	for _, f := range entry.Module.Funcs {
		if reached[f.ID] {
			size += f.NumValues()
		}
	}
	return size
}

func (f *File) planReplay(ctx context.Context, s *subject.Subject, header *corpus.Header) error {
	plan, err := s.Replay(ctx, header)
	f.Plans, f.Replays = []oracle.Plan{plan}, oracle.Kind(header.Kind)
	if program, found := witnessIn(f.Module, header); found {
		f.Programs = []oracle.Program{program}
	}
	return err
}

// witnessIn is the function that a header names, with its input and choices. The user may have edited
// the function since, and then they are left out.
func witnessIn(m *ir.Module, header *corpus.Header) (_ oracle.Program, found bool) {
	entry := m.Func(header.Function)
	if entry == nil || entry.IsDeclaration() {
		return oracle.Program{}, false
	}
	program := oracle.ProgramOf(entry)
	if input, err := interp.ParseInput(header.Input, entry); err == nil {
		program.Inputs, program.Fuel = []interp.Input{input}, oracle.AmpleFuel
	}
	if tape, err := interp.ParseTape(header.Choices); err == nil {
		program.Tapes = []interp.Tape{tape}
	}
	return program, true
}

// Compile takes the file as a whole through each plan, without running it, and gives the first failure.
func (f *File) Compile(ctx context.Context, o *oracle.Oracle) (*oracle.Failure, error) {
	for _, plan := range f.Plans {
		if failures, err := o.Repeat(ctx, oracle.Crash, plan, []oracle.Program{{Module: f.Module}}); err != nil {
			return nil, err
		} else if failures[0] != nil {
			return failures[0], nil
		}
	}
	return nil, nil
}

// Check gives the result of some of the file's programs.
func (f *File) Check(ctx context.Context, o *oracle.Oracle, programs []oracle.Program) ([]oracle.Result, error) {
	results, _, err := f.check(ctx, o, programs)
	return results, err
}

// check gives their coverage too.
func (f *File) check(ctx context.Context, o *oracle.Oracle, programs []oracle.Program) ([]oracle.Result, corpus.Tally, error) {
	results, byPlan, err := o.CheckUnder(ctx, f.Plans, programs)
	if err != nil {
		return nil, nil, err
	}
	observed := feedback.NewRound(nil, len(programs))
	for i, program := range programs {
		for p, plan := range f.Plans {
			observed.Observe(i, program, plan, byPlan[p][i])
		}
	}
	if f.Refusal != nil {
		for i := range results {
			results[i].Reason, results[i].Detail = f.Refusal.Reason, f.Refusal.Detail
		}
	}
	return results, observed.Coverage(), nil
}
