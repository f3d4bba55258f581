// Package llvm puts a real opt or llc, of version 14 or later, behind the oracle's interfaces.
package llvm

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/kballard/go-shellquote"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
	"misfold/fuzz/process"
)

// Compiler is the first word of a tool's Name.
const Compiler = "LLVM"

// memoryLimit is for one run of a tool.
const memoryLimit = 4 << 30

// tool is what opt and llc have in common.
type tool struct {
	role    string   // opt or llc
	words   []string // the program, and those of the user's options that mean nothing to us
	fixed   []string // the user's other options
	version string
	major   int
	limits  process.Limits
	startup time.Duration // the CPU time of a run that does nothing
}

var versionLine = pattern(`(?i)LLVM version ((\d+)\.\S+)`)

func openTool(ctx context.Context, role, command string, timeout time.Duration) (*tool, error) {
	words, err := shellquote.Split(command)
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("--%s: %q is not a command", role, command)
	}
	t := &tool{role: role, limits: process.Limits{Time: timeout, Memory: memoryLimit}}
	t.words, t.fixed = splitCommand(words[1:])
	t.words = slices.Insert(t.words, 0, words[0])
	run, err := process.Command{Args: append(slices.Clip(t.words), "--version"), Limits: process.Limits{Time: time.Minute}}.Run(ctx)
	if err != nil {
		return nil, fmt.Errorf("--%s: cannot run %s: %w", role, words[0], err)
	}
	version := versionLine().FindSubmatch(run.Stdout)
	if version == nil {
		return nil, fmt.Errorf("--%s: %s does not give an LLVM version when asked with --version. %s",
			role, words[0], firstLine(string(run.Stderr)))
	}
	t.version, t.startup = string(version[1]), max(run.CPU, 10*time.Millisecond)
	if t.major, _ = strconv.Atoi(string(version[2])); t.major < asm.Oldest {
		return nil, fmt.Errorf("--%s: %s is LLVM %s; misfold needs %d or later", role, words[0], t.version, asm.Oldest)
	}
	if t.major == 14 {
		t.words = append(t.words, "-opaque-pointers")
	}
	return t, nil
}

// Name is "LLVM" and the version.
func (t *tool) Name() string { return Compiler + " " + t.version }

// Major is the first number of the version.
func (t *tool) Major() int { return t.major }

// Print gives a module in the version's dialect.
func (t *tool) Print(m *ir.Module) ([]byte, error) {
	text, err := asm.PrintFor(m, t.major)
	return text, t.tooOld(err)
}

func (t *tool) tooOld(err error) error {
	if err == nil {
		return nil
	}
	return t.refusal("is too old for the program", err.Error())
}

// within is the tool with less time, if the limit says so.
func (t tool) within(limit oracle.Limit) *tool {
	t.limits.Time = limit.Within(t.limits.Time)
	return &t
}

func (t *tool) run(ctx context.Context, args []string, stdin []byte, limits process.Limits) (*process.Result, error) {
	return process.Command{
		Args: slices.Concat(t.words, args), Stdin: stdin, Limits: limits,
		// The symboliser takes a second for each crash. When it fails, LLVM prints the exported names by itself.
		Env: []string{"LLVM_SYMBOLIZER_PATH=false", "LLVM_DISABLE_CRASH_REPORT=1"},
	}.Run(ctx)
}

// probe runs the tool on a module that is known to be sound, so any failure is the command's.
func (t *tool) probe(ctx context.Context, args []string, text []byte) (*process.Result, error) {
	run, err := t.run(ctx, args, text, process.Limits{Time: time.Minute})
	if err == nil && !run.Succeeded() {
		err = &oracle.Refusal{Reason: shellquote.Join(slices.Concat(t.words, args)...) + " does not work", Detail: firstLine(string(run.Stderr))}
	}
	return run, err
}

var layoutLine = pattern(`target datalayout = "([^"]*)"`)

func layoutIn(text []byte) (*ir.Layout, error) {
	if match := layoutLine().FindSubmatch(text); match != nil {
		return ir.ParseLayout(string(match[1]))
	}
	return ir.DefaultLayout, nil
}

// Installed finds opt or llc by major version, under the names that distributions give them.
// A program of the plain name has the key zero.
func Installed(role string) map[int]string {
	const newestToLookFor = asm.Newest + 12
	found := map[int]string{}
	if _, err := exec.LookPath(role); err == nil {
		found[0] = role
	}
	for major := asm.Oldest; major <= newestToLookFor; major++ {
		name, inTree := fmt.Sprintf("%s-%d", role, major), fmt.Sprintf("/usr/lib/llvm-%d/bin/%s", major, role)
		if _, err := exec.LookPath(name); err == nil {
			found[major] = name
		} else if _, err := os.Stat(inTree); err == nil {
			found[major] = inTree
		}
	}
	return found
}

// MajorOf is the major version of a program from Installed.
func MajorOf(ctx context.Context, program string) (int, error) {
	t, err := openTool(ctx, program, program, 0)
	if err != nil {
		return 0, err
	}
	return t.major, nil
}
