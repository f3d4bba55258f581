package refine

import (
	"cmp"
	"slices"

	"misfold/compiler/ir"
	"misfold/interp"
)

// Side is a function, and the loaded module that it is in.
type Side struct {
	Program *interp.Program
	Func    *ir.Func
}

// SideOf loads a function's module.
func SideOf(f *ir.Func) Side { return Side{interp.Load(f.Module), f} }

func (s Side) run(in interp.Input, options interp.Options) *interp.Outcome {
	return s.Program.Run(s.Func, in, options)
}

// Thorough is the Budget for a function that deserves some milliseconds of its own.
const Thorough = 1024

// Options configure Check.
type Options struct {
	Inputs   []interp.Input    // tried first
	Outcomes []*interp.Outcome // the source's on those inputs, where the caller has them
	Tapes    []interp.Tape     // tried first

	Budget     int // further inputs that Check chooses and steers; its work on them is in proportion
	Aimed      int // further inputs, bent from Inputs, for what the target has changed
	Seed       uint64
	Fuel       int64 // of the source on one of Inputs; zero for the interpreter's default
	NoUndef    bool  // leave undef out of the further inputs
	CopyPoison bool  // as in Choice
}

// Verdict is the answer of Check.
type Verdict uint8

// The verdicts.
const (
	Holds Verdict = iota // no violation was seen
	Violated
	Inconclusive
)

func (v Verdict) String() string {
	return [...]string{"no violation seen", "violation", "inconclusive"}[v]
}

// Result is a verdict and its grounds.
type Result struct {
	Verdict Verdict
	Witness *Witness // if Violated

	Reason      string // if Inconclusive, the commonest
	Unsupported bool   // that reason is something that the interpreter cannot run

	Tried     int // inputs
	Decided   int // those that were not left open
	Undefined int // the decided ones on which the source has undefined behaviour, and so allows anything
	Defined   int // the other decided ones, if no argument is poison or undef
}

// Witness is a run of the target that the source does not allow.
type Witness struct {
	Input      interp.Input
	Tape       interp.Tape
	Mismatch   *Mismatch
	NeedsUndef bool // the input or the source holds a literal undef, and the runs met it
}

// Check looks for an input on which the target does not refine the source.
// It prefers a witness that needs no undef.
func Check(source, target Side, options Options) Result {
	c := &checker{source: source, target: target, options: options, cases: leastCases + casesPerInput*options.Budget}
	if len(options.Tapes) > 0 {
		c.cases = max(c.cases, casesPerInput*Thorough) // enough to replay any witness
	}
	if reason := incomparable(source.Func, target.Func); reason != "" {
		return Result{Verdict: Inconclusive, Reason: reason}
	}
	for i, in := range options.Inputs {
		var known *interp.Outcome
		if i < len(options.Outcomes) {
			known = options.Outcomes[i]
		}
		if c.try(in, known, cmp.Or(options.Fuel, interp.DefaultFuel)); c.isSettled() {
			break
		}
	}
	if options.Aimed > 0 && len(options.Inputs) > 0 && !c.isSettled() {
		c.aim()
	}
	if options.Budget > 0 && !c.isSettled() {
		c.search()
	}
	return c.conclude()
}

// incomparable says why one input cannot mean the same to both functions, and is empty if it can.
func incomparable(source, target *ir.Func) string {
	if source.ValueType != target.ValueType && source.ValueType.String() != target.ValueType.String() {
		return "the signatures differ"
	}
	for g := range source.Module.All() {
		if g.Linkage != ir.AvailableExternally {
			continue
		}
		if twin := target.Module.Lookup(g.Name); twin != nil && twin.IsDeclaration() && target.Module.Reachable(target.Global)[twin.ID] {
			return "an available_externally definition is gone"
		}
	}
	return ""
}

const (
	mostPaths     = 32 // through the source on one input
	leastCases    = 256
	casesPerInput = 128 // of the budget
	fewTapeBits   = 1   // these two stand in for the next two where there is no budget
	fewMixedTapes = 1
	mostTapeBits  = 4 // up to here, all of a target's choices are tried
	mixedTapes    = 4

	// A target gets this much more fuel than its source used, and before it is said to hang, far more.
	fuelFactor, fuelSlack = 8, 10_000
	hangFactor, hangSlack = 64, 4_000_000
)

type checker struct {
	source, target Side
	options        Options
	result         Result
	reasons        []reason
	runs           []targetRun // on the latest input
	cases          int         // source runs that enumeration may still take
	steps          int64       // of all runs so far
}

type reason struct {
	text   string
	ending interp.Ending
	count  int
}

func (c *checker) isSettled() bool { return c.result.Witness != nil && !c.result.Witness.NeedsUndef }

func (c *checker) conclude() Result {
	r := c.result
	switch {
	case r.Witness != nil:
		r.Verdict = Violated
	case r.Defined == 0 && len(c.reasons) > 0:
		top := slices.MaxFunc(c.reasons, func(a, b reason) int { return a.count - b.count })
		r.Verdict, r.Reason, r.Unsupported = Inconclusive, top.text, top.ending == interp.Unsupported
	case r.Tried == 0:
		r.Verdict, r.Reason = Inconclusive, "no input could be made"
	}
	return r
}

func (c *checker) leaveOpen(text string, ending interp.Ending) {
	i := slices.IndexFunc(c.reasons, func(r reason) bool { return r.text == text })
	if i < 0 {
		i, c.reasons = len(c.reasons), append(c.reasons, reason{text: text, ending: ending})
	}
	c.reasons[i].count++
}

func (c *checker) run(side Side, in interp.Input, options interp.Options) *interp.Outcome {
	o := side.run(in, options)
	c.steps += o.Steps
	for _, arg := range in.Args {
		c.steps += int64(len(arg.Words))
	}
	return o
}

// try checks one input. The source's outcome on it may be known already.
func (c *checker) try(in interp.Input, source *interp.Outcome, fuel int64) {
	c.result.Tried++
	if source == nil {
		source = c.run(c.source, in, interp.Options{Fuel: fuel})
		defer source.Release()
	}
	paths, open := []*interp.Outcome{source}, source
	if source.Ending == interp.Inconclusive && source.Reason == interp.UnknownBranch {
		paths, open = c.explore(in, fuel)
	} else if source.Ending.IsDefined() {
		open = nil
	}
	if open != nil && (open.Ending == interp.Undefined || open.Ending == interp.Inconclusive && c.canBeUndefined(in, fuel)) {
		c.result.Decided++
		c.result.Undefined++
		return
	}
	if !slices.ContainsFunc(paths, func(o *interp.Outcome) bool { return o.Ending.IsDefined() }) {
		c.leaveOpen(open.Reason, open.Ending)
		return
	}
	runs := c.runTarget(in, paths)
	defer func() {
		for _, r := range runs {
			r.Release()
		}
	}()
	for _, r := range runs {
		if !c.isCovered(in, r, paths, open) {
			return
		}
	}
	if c.enumerate(in, runs, paths, fuel) {
		c.result.Decided++
		if !slices.ContainsFunc(in.Args, func(v interp.Value) bool { return !v.IsConcrete() }) {
			c.result.Defined++
		}
	}
}

// canBeUndefined tries concrete runs of a source that could not be followed in general. One with UB settles the input.
func (c *checker) canBeUndefined(in interp.Input, fuel int64) bool {
	for _, kind := range []interp.TapeKind{interp.Zeros, interp.Ones} {
		o := c.run(c.source, in, interp.Options{Mode: interp.Target, Tape: interp.Tape{Kind: kind}, Fuel: fuel})
		if o.Ending == interp.Undefined || o.ChoiceBits == 0 {
			return o.Ending == interp.Undefined
		}
	}
	return false
}

// eachChoice visits the outcomes of all tapes in a mode, as a tree of choices, until visit says stop.
// It reports whether it saw them all.
func (c *checker) eachChoice(in interp.Input, options interp.Options, limit int, visit func(*interp.Outcome) bool) bool {
	type prefix struct {
		bits   uint64
		length int
	}
	for pending := []prefix{{}}; len(pending) > 0; limit-- {
		next := pending[len(pending)-1]
		pending, options.Tape = pending[:len(pending)-1], interp.Tape{Kind: interp.Counted, N: next.bits}
		o := c.run(c.source, in, options)
		if !visit(o) || o.ChoiceBits > 64 || limit <= 0 {
			return false
		}
		for i := o.ChoiceBits - 1; i >= next.length; i-- {
			pending = append(pending, prefix{next.bits | 1<<i, i + 1})
		}
	}
	return true
}

// explore follows the source down both sides of its unknown branches. Unless the paths cover
// all that it may do, open is an outcome that says why not.
func (c *checker) explore(in interp.Input, fuel int64) (paths []*interp.Outcome, open *interp.Outcome) {
	complete := c.eachChoice(in, interp.Options{Mode: interp.SourcePath, Fuel: fuel}, mostPaths, func(o *interp.Outcome) bool {
		if paths = append(paths, o); o.Ending > interp.Undefined {
			open = o
		} else if o.Ending == interp.Undefined {
			open = &interp.Outcome{Ending: interp.Inconclusive, Reason: "unknown bits may lead to undefined behaviour"}
		}
		return o.Ending != interp.OutOfFuel
	})
	if !complete && open == nil {
		open = &interp.Outcome{Ending: interp.Inconclusive, Reason: "too many branches depend on unknown bits"}
	}
	return paths, open
}

type targetRun struct {
	*interp.Outcome
	tape interp.Tape
}

// runTarget runs the target on as many tapes as can make a difference.
func (c *checker) runTarget(in interp.Input, paths []*interp.Outcome) (runs []targetRun) {
	var steps int64
	runs = c.runs[:0]
	defer func() { c.runs = runs }()
	options := interp.Options{Mode: interp.Target, Unrestrained: true}
	for _, o := range paths {
		steps, options.Unrestrained = max(steps, o.Steps), options.Unrestrained && !o.Restrained
	}
	add := func(tape interp.Tape) {
		options.Tape, options.Fuel, options.Depth = tape, steps*fuelFactor+fuelSlack, 0
		o := c.run(c.target, in, options)
		if o.Ending == interp.OutOfFuel {
			options.Fuel, options.Depth = steps*hangFactor+hangSlack, hangFactor*interp.DefaultDepth
			o = c.run(c.target, in, options)
		}
		runs = append(runs, targetRun{o, tape})
	}
	for _, tape := range c.options.Tapes {
		add(tape)
	}
	add(interp.Tape{})
	tapeBits, mixed := mostTapeBits, uint64(mixedTapes)
	if c.options.Budget == 0 {
		tapeBits, mixed = fewTapeBits, fewMixedTapes
	}
	switch first := runs[len(runs)-1]; {
	case !first.Ending.IsDefined():
	case first.ChoiceBits <= tapeBits:
		for n := uint64(1); n < 1<<first.ChoiceBits; n++ {
			add(interp.Tape{Kind: interp.Counted, N: n})
		}
	default:
		add(interp.Tape{Kind: interp.Ones})
		for i := range mixed {
			add(interp.Tape{Kind: interp.Mixed, N: uint64(c.result.Tried)*mixedTapes + i})
		}
	}
	return runs
}

// isCovered reports whether some path of the source allows a run. If none does, it records a witness or a reason.
func (c *checker) isCovered(in interp.Input, r targetRun, paths []*interp.Outcome, open *interp.Outcome) bool {
	if r.Ending > interp.OutOfFuel {
		c.leaveOpen(r.Reason, r.Ending)
		return false
	}
	for _, o := range paths {
		if o.Ending.IsDefined() && (&comparison{source: o, target: r.Outcome, quiet: true}).covers() {
			return true
		}
	}
	switch {
	case open != nil:
		c.leaveOpen(open.Reason, open.Ending)
	case slices.ContainsFunc(paths, func(o *interp.Outcome) bool { return !observersAgree(o, r.Outcome) }):
		c.leaveOpen(otherAttributes, interp.Inconclusive)
	default:
		c.accuse(in, r, Compare(paths[0], r.Outcome))
	}
	return false
}

func (c *checker) accuse(in interp.Input, r targetRun, mismatch *Mismatch) {
	w := &Witness{Input: in, Tape: r.tape, Mismatch: mismatch}
	w.NeedsUndef = in.HasUndef() || meetsUndef(c.source, in)
	if c.result.Decided++; c.result.Witness == nil || !w.NeedsUndef {
		c.result.Witness = w
	}
}

// enumerate holds the target's results to the exact set of the source's, where unknown bits stand for
// few enough cases. It reports whether they passed.
func (c *checker) enumerate(in interp.Input, all []targetRun, paths []*interp.Outcome, fuel int64) bool {
	first := paths[0]
	if len(paths) == 1 && (first.Result.IsConcrete() || first.Result.Has(interp.Poison) && len(first.Result.Words) == 1) {
		return true
	}
	options := interp.Options{Mode: interp.SourceCase, Fuel: fuel}
	runs := slices.Clone(all)
	var example *interp.Outcome
	exact, limit := true, c.cases
	strike := func(o *interp.Outcome) bool {
		c.cases--
		example, exact = o, exact && o.Ending.IsDefined()
		runs = slices.DeleteFunc(runs, func(r targetRun) bool {
			return !exact || (&comparison{source: o, target: r.Outcome, quiet: true, oneCase: true}).covers()
		})
		return len(runs) > 0 && o.ChoiceBits < 31 && 1<<o.ChoiceBits <= limit
	}
	// The tape that the target used is the likeliest to give the same result.
	for _, r := range all {
		if options.Tape = r.tape; !strike(c.run(c.source, in, options)) {
			example.Release()
			return true
		}
	}
	if !c.eachChoice(in, options, limit, strike) || !observersAgree(example, runs[0].Outcome) {
		return true
	}
	last := comparison{source: example, target: runs[0].Outcome, oneCase: true}
	last.covers()
	last.mismatch.Expected = "one of the source's results, such as " + last.mismatch.Expected
	c.accuse(in, runs[0], last.mismatch)
	return false
}

// meetsUndef reports whether a run executes an instruction with a literal undef among its operands.
func meetsUndef(side Side, in interp.Input) (met bool) {
	var holdsUndef func(*ir.Value) bool
	holdsUndef = func(c *ir.Value) bool {
		return c.Op == ir.OpUndef || c.IsConst() && slices.ContainsFunc(c.Args, holdsUndef)
	}
	side.run(in, interp.Options{Mode: interp.SourcePath, Hook: func(s interp.Step) {
		flows := s.Instr.Op != ir.OpPhi && s.Instr.Op != ir.OpInsertElement && s.Instr.Op != ir.OpShuffleVector || s.Value.Has(interp.Undef)
		met = met || flows && slices.ContainsFunc(s.Instr.Args, holdsUndef)
	}})
	return met
}
