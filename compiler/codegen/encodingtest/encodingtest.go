// Package encodingtest checks a target's encoder against LLVM's assembler and disassembler.
package encodingtest

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
)

const (
	tool     = "llvm-mc-22"
	verbatim = ".ascii "
)

// Suite collects code, with what it should say.
type Suite struct {
	t      *testing.T
	target *codegen.Target

	code, want strings.Builder
	tested     map[mir.Op]bool
}

// New starts a suite, or skips the test if LLVM is not installed.
func New(t *testing.T, target *codegen.Target) *Suite {
	if _, err := exec.LookPath(tool); err != nil {
		t.Skip(tool, "is not installed")
	}
	return &Suite{t: t, target: target, tested: map[mir.Op]bool{}}
}

// Inst adds an instruction. Semicolons part the lines of assembly that it should become.
// A line in double quotes is not assembled, but compared as it stands with what the disassembler says.
func (s *Suite) Inst(in mir.Inst, format string, args ...any) {
	s.tested[in.Op] = true
	s.Emit(func(e *codegen.Emitter) { e.Inst(in) }, format, args...)
}

// Emit adds whatever a function emits.
func (s *Suite) Emit(emit func(*codegen.Emitter), format string, args ...any) {
	e := codegen.NewEmitter(s.target)
	emit(e)
	for _, b := range e.Code {
		fmt.Fprintf(&s.code, "%#x ", b)
	}
	s.code.WriteByte('\n')
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), ";") {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, `"`) {
			line = verbatim + line
		}
		s.want.WriteString(line + "\n")
	}
}

// Refuses checks that an instruction is not encoded.
func (s *Suite) Refuses(in mir.Inst) {
	s.t.Helper()
	defer func() {
		if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), "encoder refuses") {
			s.t.Errorf("%+v is not refused: %v", in, err)
		}
	}()
	codegen.NewEmitter(s.target).Inst(in)
}

// Check has LLVM, with the given flags, spell both the code and the assembly, and compares the two.
// Every operation must have been added, but for those that jump to a block.
func (s *Suite) Check(flags string, jumping ...mir.Op) {
	s.t.Helper()
	for _, op := range append(jumping, mir.Jump) {
		s.tested[op] = true
	}
	for op := range mir.Op(len(s.target.Machine.Ops)) {
		if !s.tested[op] {
			s.t.Errorf("operation %d (%s) has no test", op, s.target.Machine.Info(op).Name)
		}
	}
	got, want := s.spell(flags+" --disassemble", s.code.String()), s.spell(flags, s.want.String())
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			s.t.Fatalf("instruction %d is %q, want %q", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		s.t.Errorf("%d instructions, want %d", len(got), len(want))
	}
}

func (s *Suite) spell(flags, input string) (lines []string) {
	s.t.Helper()
	var problems strings.Builder
	command := exec.CommandContext(s.t.Context(), tool, append(strings.Fields(flags), "--triple", s.target.Triple)...)
	command.Stdin, command.Stderr = strings.NewReader(input), &problems
	out, err := command.Output()
	if err != nil || problems.Len() > 0 {
		s.t.Fatalf("%s: %v\n%.2000s", command, err, &problems)
	}
	for line := range strings.Lines(string(out)) {
		line, _, _ = strings.Cut(line, " # ")
		line, _, _ = strings.Cut(line, "//")
		line = strings.Join(strings.Fields(line), " ")
		if line = strings.Trim(strings.TrimPrefix(line, verbatim), `"`); line != "" && line[0] != '.' {
			lines = append(lines, line)
		}
	}
	return lines
}
