package interp

import (
	"cmp"
	"io"

	"misfold/compiler/ir"
)

// Program is a module that is ready to run. It decodes each function once, when it is first called,
// so the module must not change afterwards. It serves one goroutine at a time.
type Program struct {
	module          *ir.Module
	globals         []global     // by ID
	shared          []*ir.Global // the variables that a function without a body can write
	hasConstructors bool

	runs int
	idle *machine // its stacks serve the next run
	storage
}

// global is what the runs have worked out of a variable or a function.
type global struct {
	*ir.Global
	function    *function
	objectName  string
	size, align uint64       // of its object; align is zero until they are known
	initial     [2]*contents // in source and in target runs
}

// Load prepares a module. It never changes it.
func Load(m *ir.Module) *Program {
	p := programs.Get().(*Program)
	p.module, p.globals = m, p.globalSlab.Take(&globalPool, m.NumGlobals())
	for g := range m.All() {
		if p.globals[g.ID].Global = g; isShared(g) {
			p.shared = append(p.shared, g)
		}
	}
	p.hasConstructors = len(Constructors(m)) > 0
	return p
}

// Mode says what a run does where the program has a choice.
type Mode uint8

// The modes. SourcePath and SourceCase each cover a part of Source: the part that the tape selects.
const (
	Source     Mode = iota // covers all choices at once
	Target                 // makes one, from the tape
	SourcePath             // is Source, but the tape decides branches on unknown values
	SourceCase             // is SourcePath, and the tape also decides freeze and, where that loses nothing, undef
)

// The limits of a run whose Options leave them zero.
const (
	DefaultFuel   = 100_000
	DefaultDepth  = 1_000
	DefaultMemory = 64 << 20
)

// Options configure a run. The zero Options are a source run with the default limits.
type Options struct {
	Mode Mode
	Tape Tape

	Fuel   int64 // instructions; work on large values and much memory costs extra
	Depth  int   // of calls
	Memory int64 // bytes of objects and frames

	Stdout, Stderr io.Writer  // a nil Stdout collects it in Outcome.Output; a nil Stderr drops it
	Hook           func(Step) // sees each instruction once it has its value

	// Attributes such as memory(argmem: read) on a caller normally hold back the functions without a body
	// that it calls. Unrestrained makes them claims to check instead, which is right for a target
	// whose source run was not Restrained.
	Unrestrained bool

	process bool // a whole program: nothing is made up for a function without a body
}

// Step is one executed instruction. Its values are valid only until the hook returns.
type Step struct {
	Instr *ir.Value
	Value Value // without words if the instruction gives none
	Depth int   // of calls, from 0

	frame *frame
	instr *instr
	run   *Outcome
}

// Operand is the value of Instr.Args[i]. Those of a phi mean nothing.
func (s Step) Operand(i int) Value { return s.frame.operand(s.instr, i) }

// Format prints a value with the names of the objects that it points into.
func (s Step) Format(v Value) string { return s.run.Format(v) }

// Run calls a function of the program.
func (p *Program) Run(f *ir.Func, in Input, options Options) *Outcome {
	m := p.newMachine(in, options)
	return m.conclude(catch(func() {
		m.start(f, m.arguments(f))
		m.observeEnd()
	}))
}

// machine is the state of one run.
type machine struct {
	alu
	options Options
	outcome *Outcome
	fuel    int64
	tier    tier

	frames  []frame
	top     *frame
	pending call // the one being made
	allocas []*Object
	args    []Value // scratch for operands
	moved   []Word  // scratch for phis

	scopes   []*scope
	watching int // scopes that must see every access

	events int    // ordered calls so far
	held   []Word // pointers that functions without a body have kept
}

func (p *Program) newMachine(in Input, options Options) *machine {
	options.Fuel, options.Depth = cmp.Or(options.Fuel, DefaultFuel), cmp.Or(options.Depth, DefaultDepth)
	out := p.newOutcome()
	out.memory.exact, out.memory.input, out.memory.spare = options.Mode == Target, in, cmp.Or(options.Memory, DefaultMemory)
	p.runs++

	m := p.idle
	if p.idle = nil; m == nil {
		m = new(machine)
	}
	*m = machine{
		alu:     alu{memory: out.memory, chooser: chooser{tape: options.Tape}, scratch: m.scratch[:0], wide: m.wide},
		options: options, outcome: out, fuel: options.Fuel, tier: tierFor(options),
		frames: m.frames[:0], allocas: m.allocas[:0], args: m.args, moved: m.moved,
	}
	return m
}

// arguments fits those of the input to a function.
func (m *machine) arguments(f *ir.Func) []Value {
	given := m.input.Args
	if err := m.input.check(); err != nil {
		unsupported("the input is malformed: " + err.Error())
	}
	if len(given) < len(f.Params) || len(given) > len(f.Params) && !f.ValueType.Variadic {
		unsupported("the input does not fit the signature")
	}
	args := m.args[:0]
	for i, arg := range given {
		if i < len(f.Params) {
			if arg.Type = f.Params[i].Type; wordCount(arg.Type) != len(arg.Words) {
				unsupported("the input does not fit the signature")
			}
		}
		if t := arg.Type.Scalar(); t.Kind != ir.IntKind && t.Kind != ir.FloatKind {
			arg = m.temporary(arg)
			for lane := range arg.Lanes {
				all := mask(m.width(lane.Type))
				lane.Words[0].Bits &= all
				lane.Words[0].Unknown &= all
			}
		}
		args = append(args, arg)
	}
	m.args = args
	return args
}

// start runs a function to its end.
func (m *machine) start(f *ir.Func, args []Value) {
	if f.IsDeclaration() {
		unsupported("the function has no body")
	}
	m.pending = call{callee: m.program.function(f), args: args}
	m.enter(&m.pending)
	m.run()
}

// conclude completes the outcome.
func (m *machine) conclude(stopped *stop) *Outcome {
	out := m.outcome
	if stopped != nil {
		out.Ending, out.Reason, out.Detail = stopped.ending, stopped.reason, stopped.detail
		out.Result, out.Memory = Value{}, nil
		m.blame()
	}
	for len(m.frames) > 0 {
		m.pop()
	}
	// Outcomes are kept by the hundred, and a run that was stopped may have a deep stack.
	for _, o := range m.allocas {
		o.contents = contents{}
	}
	out.Steps, out.ChoiceBits = m.options.Fuel-m.fuel, m.used
	m.program.idle = m
	return out
}

// blame records where the run stopped.
func (m *machine) blame() {
	out := m.outcome
	for i := len(m.frames) - 1; i >= 0; i-- {
		fr := &m.frames[i]
		if fr.pc < 0 {
			continue
		}
		in := &fr.fn.code[fr.pc]
		if len(out.Stack) == 0 && out.Ending == Undefined && in.op != ir.OpPhi {
			for j := range in.v.Args {
				out.Operands = append(out.Operands, fr.operand(in, j).Clone())
			}
		}
		out.Stack = append(out.Stack, in.v)
	}
}

// observeEnd records what the caller of the first function can see.
func (m *machine) observeEnd() {
	out := m.outcome
	if m.exact {
		m.pickBits(out.Result)
	}
	out.Memory = m.snapshot(m.changes(), out.Result.Words, true)
	m.checkNothingCaptured(out.Memory)
}

// pickBits chooses bits for what is undef in a value that the world sees. It stays undef.
func (m *machine) pickBits(v Value) {
	if v.Has(Undef) {
		chosen := m.picked(v)
		for i := range v.Words {
			v.Words[i].Bits = chosen.Words[i].Bits
		}
	}
}

func (m *machine) spend(fuel uint64) {
	if m.fuel -= int64(min(fuel, 1<<40)); m.fuel < 0 {
		panic(&stop{ending: OutOfFuel, reason: "out of fuel"})
	}
}
