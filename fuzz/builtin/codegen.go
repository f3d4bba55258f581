package builtin

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"time"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/regalloc"
	"misfold/compiler/ir"
	"misfold/compiler/object"
	"misfold/emu/platform"
	"misfold/fuzz/harness"
	"misfold/fuzz/oracle"
	"misfold/targets"
	"misfold/targets/mips32r6"
)

// The flags of a target.
const (
	unoptimized = "-O0"
	starved     = "-starve-registers"
	evenFloats  = "-nooddspreg" // gives each function the MIPS feature of that name, which the other targets ignore
)

// CodeGenerator is the built-in back end.
type CodeGenerator struct {
	tool
	targets func() map[string]oracle.Target // by name; each has a runtime library to build once
}

// NewCodeGenerator switches on the named plant, if any.
func NewCodeGenerator(plant string, timeout time.Duration, isolation Isolation) (CodeGenerator, error) {
	t, err := newTool(plant, timeout, isolation)
	return CodeGenerator{t, sync.OnceValue(func() map[string]oracle.Target {
		byName := map[string]oracle.Target{}
		for _, target := range targets.All() {
			byName[target.Name] = NewTarget(target, isolation)
		}
		return byName
	})}, err
}

// ConfigOf is the configuration in which llc compiles for the same machine and calling convention as t.
func ConfigOf(t *codegen.Target) platform.Config {
	for _, preset := range platform.Presets() {
		if p, err := platform.For(preset.Config); err == nil && p.Machine.Name == t.Name {
			return preset.Config
		}
	}
	return platform.Config{Triple: t.Triple}
}

// NewTarget describes one of the back end's targets for the oracle.
func NewTarget(t *codegen.Target, isolation Isolation) oracle.Target {
	target := oracle.Target{Name: t.Name, Stage: t.Stage.Name, Triple: t.Triple, Layout: t.Layout}
	target.Run, target.CannotRun = harness.NewTarget(harness.Compiler{Config: ConfigOf(t), Layout: t.Layout,
		Compile: func(m *ir.Module) (*object.File, error) { return compileRuntime(m, t, isolation) }})
	return target
}

// compileRuntime is guarded like any compilation, since the library meets the back end's faults too. It has no plant.
func compileRuntime(m *ir.Module, t *codegen.Target, isolation Isolation) (*object.File, error) {
	ctx := context.Background()
	plain, _ := newTool("", 10*time.Second, isolation)
	if err := plain.try(ctx, trial{Target: t.Name, TargetFlags: []string{unoptimized}}, []*ir.Module{m})[0]; err != nil {
		return nil, err
	}
	return guarded(ctx, plain, func() (*object.File, error) { return codegen.Compile(m, t, codegen.Options{}) })
}

// TargetFromFile is the target with a name, and the flags that a finding asks for.
func (c CodeGenerator) TargetFromFile(_ context.Context, name string, flags []string) (*oracle.Target, error) {
	target, ok := c.targets()[name]
	if !ok {
		return nil, fmt.Errorf("unknown target %q (`misfold list targets` names them all)", name)
	}
	for _, flag := range flags {
		if flag != unoptimized && flag != starved && flag != evenFloats {
			return nil, fmt.Errorf("the built-in back end has no option %q", flag)
		}
	}
	target.Flags = flags
	return &target, nil
}

// named is the targets with the given names, or with none the default ones.
func (c CodeGenerator) named(ctx context.Context, names, flags []string) (chosen []*oracle.Target, err error) {
	if names == nil {
		for _, t := range targets.Default() {
			names = append(names, t.Name)
		}
	}
	for _, name := range names {
		target, err := c.TargetFromFile(ctx, name, flags)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, target)
	}
	return chosen, nil
}

// Survey is, as one group, those of the named targets that fit a module's triple and layout.
func (c CodeGenerator) Survey(ctx context.Context, m *ir.Module, names []string) ([][]*oracle.Target, error) {
	own := targets.ForTriple(m.Triple)
	if names == nil && own != nil {
		names = []string{own.Name}
	}
	chosen, err := c.named(ctx, names, nil)
	chosen = slices.DeleteFunc(chosen, func(t *oracle.Target) bool {
		return m.Triple != "" && (own == nil || own.Name != t.Name) || m.Layout.Text != "" && !oracle.LayoutsAgree(m, m.Layout, t.Layout)
	})
	return [][]*oracle.Target{chosen}, err
}

// Vary is all the named targets, now and then unoptimised, short of registers, or on MIPS without the odd float registers.
func (c CodeGenerator) Vary(ctx context.Context, rng *rand.Rand, names []string) ([]*oracle.Target, error) {
	var flags []string
	if rng.IntN(4) == 0 {
		flags = append(flags, starved)
	}
	if rng.IntN(16) == 0 {
		flags = append(flags, unoptimized)
	}
	chosen, err := c.named(ctx, names, flags)
	for _, target := range chosen {
		if target.Name == mips32r6.Target.Name && rng.IntN(4) == 0 {
			target.Flags = append(slices.Clone(flags), evenFloats)
		}
	}
	return chosen, err
}

// Command is the words that compile a file. A plant and the flags that take registers away are not among them.
func (CodeGenerator) Command(target *oracle.Target, file string) []string {
	level := "-O2"
	if slices.Contains(target.Flags, unoptimized) {
		level = unoptimized
	}
	return []string{"misfold", "compile", "-S", level, "-passes=verify", "--target", target.Name, file}
}

// Compile compiles each module, checks the register allocation, and releases the module.
func (c CodeGenerator) Compile(ctx context.Context, batch []*ir.Module, target *oracle.Target, limit oracle.Limit) []oracle.Compiled {
	results := make([]oracle.Compiled, len(batch))
	deaths := c.try(ctx, trial{Target: target.Name, TargetFlags: target.Flags, Limit: limit}, batch)
	for i, m := range batch {
		if results[i].Err = deaths[i]; deaths[i] != nil {
			continue
		}
		if slices.Contains(target.Flags, evenFloats) {
			for f := range m.Definitions() {
				f.Attrs.Func = f.Attrs.Func.With(ir.Attr{Name: "target-features", Quoted: true, Text: "+nooddspreg"})
			}
		}
		result, err := guarded(ctx, c.tool, func() (r oracle.Compiled, err error) {
			r.Object, err = codegen.Compile(m, targets.Named(target.Name), codegen.Options{
				Door: c.door(m, limit, &r.Rewrites), CheckAllocation: true,
				Optimize: !slices.Contains(target.Flags, unoptimized), StarveRegisters: slices.Contains(target.Flags, starved),
			})
			m.Release()
			return r, meaning(err)
		})
		results[i], results[i].Err = result, err
	}
	return results
}

var particulars = regexp.MustCompile(`@\S+|-?\d+`)

// meaning sorts the back end's errors into refusals and faults.
func meaning(err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*codegen.UnsupportedError](err); ok {
		return &oracle.Refusal{Reason: refusal.Error()}
	}
	fault := &oracle.Fault{Kind: oracle.Crash, Message: err.Error(), Signature: particulars.ReplaceAllString(err.Error(), "_")}
	if _, ok := errors.AsType[*regalloc.CheckError](err); ok {
		fault.Stage, fault.Signature = regalloc.Stage.Name, "the checker rejects the allocation"
	}
	return fault
}
