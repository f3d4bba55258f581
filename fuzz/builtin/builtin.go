// Package builtin puts misfold's own compiler behind the oracle's interfaces.
package builtin

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"misfold/compiler/asm"
	"misfold/compiler/codegen"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt"
	"misfold/compiler/opt/rules"
	"misfold/fuzz/oracle"
	"misfold/targets"
)

// Compiler is the word for it on a command line, and the first word of its Name.
const Compiler = "builtin"

// Stages lists the passes, the shared parts of the back end, and the targets.
func Stages() (stages []*door.Stage) {
	for _, p := range opt.Passes() {
		stages = append(stages, p.Stage)
	}
	stages = append(stages, codegen.Stages()...)
	for _, t := range targets.All() {
		stages = append(stages, t.Stage)
	}
	return slices.Compact(stages) // two targets may share one
}

// Plants lists the planted bugs of every stage.
func Plants() (plants []*door.Plant) {
	for _, stage := range Stages() {
		plants = append(plants, stage.Plants...)
	}
	return plants
}

// Unversioned is the Version of a build that knows of no commit.
const Unversioned = "v0.0.0"

// Version names this build.
var Version = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return Unversioned
})

// tool is what the optimiser and the code generator have in common.
type tool struct {
	plant     string
	timeout   time.Duration
	isolation Isolation
	spinning  *atomic.Bool // a compilation was given up, and still runs
}

func newTool(plant string, timeout time.Duration, isolation Isolation) (tool, error) {
	if plant != "" && !slices.ContainsFunc(Plants(), func(p *door.Plant) bool { return p.Name == plant }) && rules.MutantNamed(plant) == nil {
		return tool{}, fmt.Errorf("unknown plant %q (`misfold list plants` names them all)", plant)
	}
	return tool{plant, timeout, isolation, new(atomic.Bool)}, nil
}

// Name is "builtin" and the version.
func (tool) Name() string { return Compiler + " " + Version() }

// Major is zero, for no version of LLVM.
func (tool) Major() int { return 0 }

// Print gives a module as LLVM 22 reads it.
func (tool) Print(m *ir.Module) ([]byte, error) { return asm.Print(m), nil }

// door opens one compilation. It notes the rewrites that fire, unless fired is nil.
func (t tool) door(m *ir.Module, limit oracle.Limit, fired *[]oracle.Rewrite) *door.Door {
	const baseFuel, fuelPerInstruction = 50_000, 1000 // inlining and unrolling multiply the work
	d := &door.Door{Plant: t.plant, Fuel: baseFuel}
	for _, f := range m.Funcs {
		d.Fuel += fuelPerInstruction * f.NumValues()
	}
	if limit.Bisect {
		d.StopAfter(limit.Rewrites)
	}
	if fired != nil {
		*fired = make([]oracle.Rewrite, 0, 64)
		d.OnFire = func(r *door.Rewrite) { *fired = append(*fired, r) }
	}
	return d
}
