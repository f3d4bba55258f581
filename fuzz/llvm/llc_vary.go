package llvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/emu/platform"
	"misfold/emu/qemu"
	"misfold/fuzz/oracle"
)

// usualMachines are those on which given IR is checked when nothing names a triple.
var usualMachines = []string{"x86_64", "aarch64", "riscv64", "ppc64le", "mips32r6"}

func archOf(triple string) string {
	arch, _, _ := strings.Cut(triple, "-")
	return arch
}

// backEnds are those of LLVM that serve several machines, or that hunts draw more often than others.
// The weight stands for the size of the back end and the number of its users.
var backEnds = []struct {
	name   string // the start of its machines' names
	weight int
}{{"x86_64", 5}, {"aarch64", 5}, {"riscv", 4}, {"ppc", 2}, {"mips", 1}}

// backEndOf names the part of LLVM that compiles for a machine, and is blamed for its faults.
func backEndOf(machine string) (name string, weight int) {
	for _, b := range backEnds {
		if strings.HasPrefix(machine, b.name) {
			return b.name, b.weight
		}
	}
	return machine, 1
}

// ownTriple is the one that the command names.
func (l *LLC) ownTriple() (string, bool) {
	if triple, ok := flagValue(l.fixed, "mtriple"); ok {
		return triple, true
	}
	arch, ok := flagValue(l.fixed, "march")
	return strings.ReplaceAll(arch, "-", "_") + "-linux-gnu", ok
}

// presets are the configurations that this llc knows and that can run here, with their machines' names.
func (l *LLC) presets(visit func(config platform.Config, machine string)) {
	for _, preset := range platform.Presets() {
		p, err := platform.For(preset.Config)
		if err == nil && !p.Unicorn {
			_, err = qemu.Find(p.Machine)
		}
		if err == nil && preset.Since <= l.major {
			visit(preset.Config, p.Machine.Name)
		}
	}
}

// completed gives a triple each CPU and set of features that suits it, the plainest first,
// unless the command or the module chooses those.
func (l *LLC) completed(triple string, m *ir.Module) (configs []platform.Config) {
	if !hasFlag(l.fixed, "mcpu") && !hasFlag(l.fixed, "mattr") && !hasFlag(l.fixed, "target-abi") && !choosesCPU(m) {
		l.presets(func(config platform.Config, _ string) {
			if archOf(config.Triple) == archOf(triple) {
				config.Triple = triple
				configs = append(configs, config)
			}
		})
	}
	if configs == nil {
		return []platform.Config{{Triple: triple}}
	}
	return configs
}

func choosesCPU(m *ir.Module) bool {
	return m != nil && slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool {
		return slices.ContainsFunc(f.Attrs.Func, func(a ir.Attr) bool { return a.Name == "target-cpu" })
	})
}

// configs lists the configurations of the named machines, or with no names of all.
func (l *LLC) configs(names []string) (configs []platform.Config, err error) {
	if triple, ok := l.ownTriple(); ok {
		return l.completed(triple, nil), nil
	}
	var known []string
	l.presets(func(config platform.Config, machine string) {
		if known = append(known, machine); names == nil || slices.Contains(names, machine) {
			configs = append(configs, config)
		}
	})
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown target %q; llc's code can run here for %s", name, strings.Join(slices.Compact(known), ", "))
		}
	}
	return configs, nil
}

// Survey is the targets on which to check a module, each for a plan of its own: those that the command,
// the user's names or the module's triple select, at -O2 and -O0.
func (l *LLC) Survey(ctx context.Context, m *ir.Module, names []string) (groups [][]*oracle.Target, err error) {
	var configs []platform.Config
	if triple, ok := l.ownTriple(); ok {
		configs = l.completed(triple, m)[:1]
	} else if m.Triple != "" && names == nil {
		if !plainValue().MatchString(m.Triple) {
			return nil, &oracle.Refusal{Reason: "malformed triple"}
		}
		configs = l.completed(m.Triple, m)[:1]
	} else {
		if names == nil {
			names = usualMachines
		}
		for _, name := range names {
			all, err := l.configs([]string{name})
			if err != nil {
				return nil, err
			}
			configs = append(configs, all[0])
		}
	}
	levels := []string{"-O2", "-O0"}
	if hasFlag(l.fixed, "O") {
		levels = levels[:1]
	}
	for _, config := range configs {
		for _, level := range levels {
			var target *oracle.Target
			if target, err = l.target(ctx, config, []string{level}); err == nil {
				groups = append(groups, []*oracle.Target{target})
			}
		}
	}
	if groups == nil {
		return nil, err
	}
	return groups, ctx.Err() // a build of LLVM may well lack some targets
}

// Vary draws one target for a hunt.
func (l *LLC) Vary(ctx context.Context, rng *rand.Rand, names []string) ([]*oracle.Target, error) {
	configs, err := l.configs(names)
	if err != nil {
		return nil, err
	}
	flags := []string{[]string{"-O0", "-O1", "-O2", "-O2", "-O2", "-O2", "-O3", "-O3"}[rng.IntN(8)]}
	if rng.IntN(5) == 0 {
		flags = append(flags, "-relocation-model=pic")
	}
	globalISel := rng.IntN(4) == 0
	for _, config := range shuffled(rng, configs) {
		open := flags
		if globalISel && archOf(config.Triple) == "aarch64" { // elsewhere it is still experimental
			open = slices.Concat(flags, []string{"-global-isel", "-global-isel-abort=0"})
		}
		var target *oracle.Target
		if target, err = l.target(ctx, config, open); err == nil {
			if err = target.CannotRun; err == nil {
				return []*oracle.Target{target}, nil
			}
		}
	}
	return nil, errors.Join(ctx.Err(), err)
}

// shuffled orders configurations at random, so that each back end comes first by its weight, however many it has.
func shuffled(rng *rand.Rand, configs []platform.Config) []platform.Config {
	type entry struct {
		config  platform.Config
		backEnd string
		weight  int
		arrival float64
	}
	entries, siblings := make([]entry, len(configs)), map[string]int{}
	for i, config := range configs {
		machine := archOf(config.Triple)
		if p, err := platform.For(config); err == nil {
			machine = p.Machine.Name
		}
		backEnd, weight := backEndOf(machine)
		entries[i] = entry{config: config, backEnd: backEnd, weight: weight}
		siblings[backEnd]++
	}
	for i, e := range entries {
		entries[i].arrival = rng.ExpFloat64() * float64(siblings[e.backEnd]) / float64(e.weight)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.arrival, b.arrival) })
	ordered := make([]platform.Config, len(entries))
	for i, e := range entries {
		ordered[i] = e.config
	}
	return ordered
}
