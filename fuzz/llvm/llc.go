package llvm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/object"
	"misfold/emu/platform"
	"misfold/fuzz/harness"
	"misfold/fuzz/oracle"
	"misfold/fuzz/process"
)

// LLC is an llc command.
type LLC struct {
	*tool

	mu       sync.Mutex
	machines map[string]machine // by the flags that select one
}

// machine is what all targets with one triple, CPU and ABI share, whatever their level.
type machine struct {
	target oracle.Target
	err    error
}

// machineOptions say what the code runs on and how it is linked. The runtime library is built with these alone.
var machineOptions = []string{"mtriple", "march", "mcpu", "mattr", "target-abi", "float-abi", "relocation-model"}

// OpenLLC makes sure that a command is a working llc.
func OpenLLC(ctx context.Context, command string, timeout time.Duration) (*LLC, error) {
	t, err := openTool(ctx, "llc", command, timeout)
	if err != nil {
		return nil, err
	}
	l := &LLC{tool: t, machines: map[string]machine{}}
	run, err := l.probe(ctx, append(slices.Clip(l.fixed), objectToStdout...), nil)
	if err == nil && strings.HasPrefix(string(run.Stdout), "BC") {
		err = fmt.Errorf("--llc: %s writes bitcode, not an object, so it is no llc", l.words[0])
	}
	return l, err
}

var objectToStdout = []string{"-filetype=obj", "-o", "-"}

// TargetFromFile is the target that a finding asks for, as far as the command leaves it open.
func (l *LLC) TargetFromFile(ctx context.Context, name string, flags []string) (*oracle.Target, error) {
	if err := vetFlags(flags); err != nil {
		return nil, err
	}
	asked, _ := flagValue(flags, "mtriple")
	if own, ok := l.ownTriple(); ok && archOf(own) != archOf(asked) {
		return l.target(ctx, l.completed(own, nil)[0], withoutFlags(flags, machineOptions...))
	}
	if asked != "" {
		return l.target(ctx, platform.Config{}, flags)
	}
	configs, err := l.configs([]string{name})
	if err != nil {
		return nil, err
	}
	return l.target(ctx, configs[0], flags)
}

// ChoosesMachine reports whether the command says anything of the triple, the CPU or the ABI.
func (l *LLC) ChoosesMachine() bool {
	return slices.ContainsFunc(machineOptions, func(name string) bool { return name != "relocation-model" && hasFlag(l.fixed, name) })
}

// TargetOn is the target for a configuration, with further flags that may have come from a file.
func (l *LLC) TargetOn(ctx context.Context, config platform.Config, flags []string) (*oracle.Target, error) {
	if err := vetFlags(flags); err != nil {
		return nil, err
	}
	return l.target(ctx, config, flags)
}

// target is the command's flags, then a configuration's, then the others.
func (l *LLC) target(ctx context.Context, config platform.Config, others []string) (*oracle.Target, error) {
	flags := l.fixed
	if config.Triple != "" {
		flags = fillIn(flags, config.Flags())
	}
	flags = fillIn(flags, others)
	selecting := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		name, _ := splitFlag(flag)
		return !slices.Contains(machineOptions, name)
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	key := strings.Join(selecting, " ")
	m, known := l.machines[key]
	if !known {
		if m.target, m.err = l.describe(ctx, selecting); ctx.Err() == nil {
			l.machines[key] = m
		}
	}
	m.target.Flags = flags
	return &m.target, m.err
}

var tripleLine = pattern(`target triple = "([^"]*)"`)

// describe asks llc for the triple and the layout, which it prints with the machine IR of an empty module.
func (l *LLC) describe(ctx context.Context, flags []string) (target oracle.Target, err error) {
	run, err := l.probe(ctx, append(slices.Clip(flags), "-stop-after=pre-isel-intrinsic-lowering", "-o", "-"), nil)
	if err != nil {
		return target, err
	}
	if target.Layout, err = layoutIn(run.Stdout); err != nil {
		return target, l.refusal("uses a layout that we cannot read", err.Error())
	}
	var config platform.Config
	if match := tripleLine().FindSubmatch(run.Stdout); match != nil {
		config.Triple = string(match[1])
	}
	config.CPU, _ = flagValue(flags, "mcpu")
	config.Features, _ = flagValue(flags, "mattr")
	config.ABI, _ = flagValue(flags, "target-abi")
	target.Name, target.Triple = archOf(config.Triple), config.Triple
	safest := &oracle.Target{Flags: append(slices.Clip(flags), "-O0", "-fast-isel=false", "-global-isel=false")}
	target.Run, target.CannotRun = harness.NewTarget(harness.Compiler{Config: config, Layout: target.Layout, LLVM: l.major, Compile: func(m *ir.Module) (*object.File, error) {
		compiled := l.Compile(context.Background(), []*ir.Module{m}, safest, oracle.Limit{})[0]
		return compiled.Object, compiled.Err
	}})
	if target.Run != nil {
		target.Name = target.Run.Machine().Name
	}
	target.Stage, _ = backEndOf(target.Name)
	return target, nil
}

// Command is the words that compile a file.
func (l *LLC) Command(target *oracle.Target, file string) []string {
	return slices.Concat(l.words, target.Flags, []string{file, "-o", "-"})
}

var bisectEntry = pattern(`(?m)^BISECT: running pass \(\d+\) (.*?) on `)

// Compile runs llc. Its optional rewrites are whole passes.
func (l *LLC) Compile(ctx context.Context, modules []*ir.Module, target *oracle.Target, limit oracle.Limit) []oracle.Compiled {
	results := make([]oracle.Compiled, len(modules))
	b := batch{tool: l.within(limit), modules: modules, args: slices.Concat(target.Flags, objectToStdout)}
	if limit.Bisect {
		b.args = append(b.args, fmt.Sprint("-opt-bisect-limit=", min(limit.Rewrites, math.MaxInt32-1)))
	}
	b.fail = func(member int, err error) {
		if fault, ok := errors.AsType[*oracle.Fault](err); ok && fault.Kind == oracle.Crash && l.mayLackFeature(modules[member]) {
			err = l.refusal("cannot compile an intrinsic that the CPU may lack", fault.Message)
		} else if ok {
			fault.Stage = strings.TrimSpace(target.Stage + " " + codegenStage(fault.Stage))
		}
		results[member].Err = err
	}
	b.deliver = func(run *process.Result, members []int) error {
		file, err := object.Read(run.Stdout)
		if err != nil && target.CannotRun == nil {
			return l.refusal("writes an object that we cannot read", err.Error())
		}
		var rewrites []oracle.Rewrite
		for _, entry := range bisectEntry().FindAllSubmatch(run.Stderr, -1) {
			rewrites = append(rewrites, door.NewStage(target.Stage+" "+codegenStage(string(entry[1])), "").Rewrite(""))
		}
		for _, member := range members {
			results[member] = oracle.Compiled{Object: file, Prefix: prefix(members, member), Rewrites: rewrites}
		}
		return nil
	}
	b.runAll(ctx)
	return results
}

var targetIntrinsic = pattern(`^llvm\.(aarch64|arm|mips|ppc|riscv|s390|x86)\.`)

// mayLackFeature reports whether a crash may be llc's way to say that a CPU feature is off:
// the module has an intrinsic of one instruction set, and nobody has chosen a CPU to suit it.
func (l *LLC) mayLackFeature(m *ir.Module) bool {
	return !hasFlag(l.fixed, "mcpu") && !hasFlag(l.fixed, "mattr") && !choosesCPU(m) &&
		slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return targetIntrinsic().MatchString(f.Name) })
}

var selection = pattern(`(?i)instruction selection|-isel$`)

// codegenStage gives instruction selection one name in all versions.
func codegenStage(logged string) string {
	if selection().MatchString(logged) {
		return "isel"
	}
	return logged
}
