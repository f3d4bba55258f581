// Package gen makes random programs that are free of undefined behaviour on the inputs that come with them.
//
// A program is executed while it is built. Each input is a thread, and the generator knows the value of
// everything on every thread that reaches the place where it is writing. So it can choose conditions that
// part the threads, add flags that hold and flags that do not, and mend undefined behaviour where it arises.
// Code that runs again, in a loop or a helper, is replayed once it is complete; a thread that comes to grief
// there is dropped with its input.
package gen

import (
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

// Config says what a program is for. The zero value suits the built-in optimiser.
type Config struct {
	LLVM       int      // the major version of LLVM that must read the program; 0 for the built-in compiler
	Compilable bool     // a back end must take it, so it uses nothing that belongs to one instruction set
	Machine    string   // the one for which llc will compile it, if that is known
	Size       int      // the mean number of instructions; 0 is DefaultSize, or SmallSize for LLVM
	Hint       string   // the pass under test, HintBackEnd or HintCalls; any other text is no hint
	Rules      []string // names of built-in peepholes, whose left sides then come up far more often

	With, Without Features // switched on or off in every program; the rest are left to chance
}

// The usual sizes. LLVM's time goes further on many small programs, and an emulator's on a few large ones,
// of whose code less is there only to pass arguments.
const (
	LargeSize   = 120
	DefaultSize = 48
	SmallSize   = 24
)

// Program is a module and the inputs on which it is known to be well defined. The module names no triple
// or layout, and stays well defined under that of any target.
type Program struct {
	Module   *ir.Module
	Entry    *ir.Func
	Inputs   []interp.Input // those that are not [interp.Input.IsPlain] suit the interpreter only
	Features Features       // those that were on
}

// Generate makes one program.
func Generate(source Source, config Config) *Program {
	for {
		g := newGenerator(dice.Dice{Source: source}, config)
		p := g.program()
		if g.release(); len(p.Inputs) >= minInputs {
			return p
		}
	}
}

type generator struct {
	dice.Dice
	*machine
	cursor
	palette

	config     Config
	features   Features
	weights    []int // by production
	module     *ir.Module
	helpers    []*function // those that may be called again
	aliasTags  [3]*ir.Metadata
	results    *ir.Global // the variable that takes the next observed value
	resultsEnd uint64     // of those that it has
	budget     int        // instructions still to write
}

// cursor is the place at which the generator writes.
type cursor struct {
	fn     *function
	b      ir.Builder
	scope  []*ir.Value // the values that may be used here, oldest first
	active threads     // those that come here
	loop   *loop       // the innermost
	focus  *site       // if not nil, memory that each arm of a region should touch
	depth  int         // of branches, loops and calls
}

func newGenerator(d dice.Dice, config Config) *generator {
	g := &generator{Dice: d, config: config, module: ir.NewModule()}
	g.chooseFeatures()
	g.choosePalette()
	size := config.Size
	if size <= 0 {
		if size = DefaultSize; config.LLVM != 0 {
			size = SmallSize
		}
	}
	g.budget = g.Between(size/3, size+size/3) // observing the results adds the rest
	if config.LLVM != 0 && g.Percent(20) {
		g.budget /= 3 // a lone trigger, with inputs of its own
	}
	return g
}

// start declares the entry, and chooses its inputs.
func (g *generator) start() []interp.Input {
	count := usualInputs
	if g.config.LLVM != 0 {
		count = maxInputs
	}
	g.machine = newMachine(count)
	entry := g.module.NewFunc("f", ir.Signature(g.resultType(), g.entryParams(), false))
	g.begin(g.define(entry), g.alive)
	return g.chooseInputs(count)
}

func (g *generator) program() *Program {
	inputs := g.start()
	for g.statement(); g.budget > 0; {
		g.statement()
	}
	g.ret()
	g.observeUnused()
	for f := range g.module.Definitions() {
		if f.ValueType.Variadic && (g.config.Hint == HintCalls || g.config.LLVM == 0) && g.Percent(80) {
			g.observeUnnamed(g.functions[f.Global])
		}
		if g.sometimes(Attributes, 20) && !f.Attrs.Func.Has(ir.OptNone) {
			f.Attrs.Func = f.Attrs.Func.With(ir.Attr{Name: dice.Pick[ir.AttrName](g.Dice, "optsize", "minsize")})
		}
	}

	p := &Program{Module: g.module, Entry: g.fn.Func, Features: g.features, Inputs: inputs[:0]}
	args := make([]interp.Value, len(g.fn.Params))
	for t := range g.alive.all {
		inputs[t].Args = args[:0]
		for _, param := range g.fn.Params {
			inputs[t].Args = append(inputs[t].Args, g.sample(g.fn, param, t))
		}
		p.Inputs = append(p.Inputs, inputs[t].Clone())
	}
	return p
}

// begin puts the cursor at the start of a function that has no body yet.
func (g *generator) begin(fn *function, active threads) {
	g.cursor = cursor{fn: fn, b: ir.AtEnd(fn.NewBlock("")), active: active, depth: g.depth}
	g.scope = append(make([]*ir.Value, 0, 32), fn.Params...)
}

func (g *generator) isEntry() bool { return g.fn.Func == g.module.Funcs[0] }

// repeats reports whether the code at the cursor may run again with values that are not known yet.
func (g *generator) repeats() bool { return g.loop != nil || g.fn.reentered }

// A production writes a few instructions at the cursor.
type production struct {
	needs  Features
	weight int
	write  func(*generator)
}

// productions is filled at start-up, because they refer to it in turn.
var productions []production

func init() {
	productions = []production{
		{0, 22, (*generator).integerArithmetic},
		{0, 5, (*generator).comparison},
		{0, 8, (*generator).selection},
		{0, 7, (*generator).conversion},
		{0, 3, (*generator).logic},
		{Division, 4, (*generator).division},
		{Intrinsics, 8, (*generator).integerIntrinsic},
		{Intrinsics, 3, (*generator).checkedArithmetic},
		{Undef, 6, (*generator).useUndef},
		{Floats, 12, (*generator).floatArithmetic},
		{Floats, 4, (*generator).changePrecision},
		{Floats | Intrinsics, 6, (*generator).floatIntrinsic},
		{Vectors, 12, (*generator).shuffle},
		{Vectors, 10, (*generator).laneOperation},
		{Aggregates, 4, (*generator).aggregateOperation},
		{Idioms, 20, (*generator).idiom},
		{Rules, 20, (*generator).rule},
		{Twins, 10, (*generator).twin},
		{Packs, 4, (*generator).pack},
		{Lies, 8, (*generator).hidePoison},
		{Freezes, 3, (*generator).freeze},
		{Assumes, 4, (*generator).assume},
		{Branches, 9, (*generator).region},
		{Branches, 3, (*generator).threadableBranch},
		{Loops, 5, (*generator).countedLoop},
		{Loops | Memory, 2, (*generator).arrayLoop},
		{Loops | Memory | Aggregates, 2, (*generator).gridLoop},
		{Loops | Idioms, 1, (*generator).bitLoop},
		{Branches | Switches, 1, (*generator).lookUp},
		{Memory, 12, (*generator).load},
		{Memory, 11, (*generator).store},
		{Memory | Pointers, 7, (*generator).pointerOperation},
		{Memory | MemoryIntrinsics, 6, (*generator).memoryIntrinsic},
		{Memory | Pointers | Branches, 3, (*generator).mergePointers},
		{Pointers | MixedSizes, 2, (*generator).addressArithmetic},
		{Memory | Atomics, 6, (*generator).atomicAccess},
		{Memory | Lifetimes, 4, (*generator).shortLivedLocal},
		{LargeFrames, 2, (*generator).largeFrame},
		{Strings, 3, (*generator).stringSearch},
		{Helpers, 5, (*generator).callHelper},
		{Recursion, 3, (*generator).callRecursive},
		{MaskedAccesses, 5, (*generator).maskedAccess},
		{Floats | MathCalls, 4, (*generator).mathCall},
		{Memory | Lifetimes, 1, (*generator).dynamicLocal},
		{Observers, 2, (*generator).callObserver},
		{Exceptions, 3, (*generator).invokeObserver},
		{TargetIntrinsics, 8, (*generator).targetIntrinsic},
	}
}

func (g *generator) statement() { productions[g.Weighted(g.weights...)].write(g) }

// statements writes up to n statements; past the budget, only one.
func (g *generator) statements(n int) {
	for i := 0; i < n && (i == 0 || g.budget > 0); i++ {
		g.statement()
	}
}

// canNest reports whether there is room for another branch, loop or helper.
func (g *generator) canNest() bool { return g.depth < 3 && g.budget > 3*g.depth && g.active != 0 }
