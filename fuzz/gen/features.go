package gen

import (
	"cmp"
	"strings"

	"misfold/compiler/asm"
)

// Features is a set of the things that a program may contain. Each program has a random set, because
// leaving most things out makes the rest meet more often.
type Features uint64

// The features.
const (
	Flags Features = 1 << iota
	Lies           // flags, ranges and alignments that do not hold
	Undef
	Poison
	Freezes
	OddIntegers
	WideIntegers
	Division
	Intrinsics
	Floats
	Halves
	FastMath
	Vectors
	Aggregates
	Idioms
	Rules // the left sides of the built-in peephole rules
	Twins
	Packs // the same scalar computation side by side
	Attributes
	Assumes
	Branches
	Switches
	Loops
	LongLoops
	Irreducible
	Memory
	Pointers
	MixedSizes // anything that shows the byte order
	MemoryIntrinsics
	Volatile
	Atomics
	Lifetimes
	LargeFrames
	Strings
	Helpers
	ManyArguments
	ByVal
	Varargs
	Indirection // calls and branches through pointers
	Conventions
	Observers // functions without a body
	Exceptions
	TargetIntrinsics
	Recursion
	MaskedAccesses // and vectors of pointers
	BrainFloats    // bfloat in place of half
	MathCalls
	AliasTags
)

// featureTable is in the order of the bits. Odds are the percentage of programs that have the feature.
var featureTable = [...]struct {
	name string
	odds int
}{
	{"flags", 75}, {"lies", 50}, {"undef", 18}, {"poison", 30}, {"freezes", 25},
	{"odd-integers", 25}, {"wide-integers", 10}, {"division", 40}, {"intrinsics", 55},
	{"floats", 30}, {"halves", 30}, {"fast-math", 40}, {"vectors", 28}, {"aggregates", 15},
	{"idioms", 65}, {"rules", 40}, {"twins", 65}, {"packs", 8}, {"attributes", 40}, {"assumes", 20},
	{"branches", 60}, {"switches", 35}, {"loops", 35}, {"long-loops", 10}, {"irreducible", 15},
	{"memory", 50}, {"pointers", 40}, {"mixed-sizes", 25}, {"memory-intrinsics", 30}, {"volatile", 15},
	{"atomics", 4}, {"lifetimes", 20},
	{"large-frames", 4}, {"strings", 5},
	{"helpers", 30}, {"many-arguments", 35}, {"byval", 40}, {"varargs", 15}, {"indirection", 25},
	{"conventions", 25}, {"observers", 15}, {"exceptions", 1}, {"target-intrinsics", 3},
	{"recursion", 5}, {"masked-accesses", 4}, {"brain-floats", 20}, {"math-calls", 6}, {"alias-tags", 20},
}

// String is the names of the features with commas between them.
func (f Features) String() string {
	var names []string
	for i, row := range featureTable {
		if f>>i&1 != 0 {
			names = append(names, row.name)
		}
	}
	return strings.Join(names, ",")
}

// The values of Config.Hint that name no pass.
const (
	HintBackEnd = "llc" // a code generator
	HintCalls   = "abi" // a calling convention; variadic helpers then read their lists, which not every llc can compile
)

// suitedTo is what gives a pass work to do.
func suitedTo(hint string) Features {
	pass, _, _ := strings.Cut(hint, "<")
	switch pass {
	case HintCalls:
		return Helpers | ManyArguments | Floats | Aggregates
	case "instcombine", "aggressive-instcombine":
		return Idioms | Rules | Lies | Flags
	case "instsimplify":
		return Idioms | Rules | Twins | Undef | Poison | Lies | Flags
	case "reassociate", "nary-reassociate", "slsr", "separate-const-offset-from-gep", "bdce":
		return Twins | Flags | Lies
	case "div-rem-pairs":
		return Division | Twins | Flags | Lies | Branches
	case "float2int":
		return Floats | Idioms
	case "early-cse", "gvn", "newgvn", "gvn-hoist", "gvn-sink", "mldst-motion", "sink":
		return Twins | Flags | Lies | Branches | Memory | Attributes
	case "simplifycfg", "jump-threading", "dfa-jump-threading", "speculative-execution", "lower-switch":
		return Branches | Switches | Twins | Lies | Attributes
	case "sccp", "correlated-propagation", "constraint-elimination":
		return Branches | Flags | Twins | Assumes | Intrinsics
	case "sroa", "mem2reg", "dse", "memcpyopt":
		return Memory | MixedSizes | MemoryIntrinsics | Pointers | Attributes
	case "slp-vectorizer", "load-store-vectorizer":
		return Packs | Flags | Lies
	case "vector-combine", "scalarizer":
		return Vectors | Flags | Lies
	case "loop-vectorize", "loop-idiom", "loop-load-elim", "loop-distribute":
		return Loops | LongLoops | Memory | Flags
	case "tailcallelim":
		return Helpers | Recursion | Flags | Memory
	case "scalarize-masked-mem-intrin":
		return MaskedAccesses | Vectors
	case "libcalls-shrinkwrap", "partially-inline-libcalls":
		return Floats | MathCalls | Branches
	case "inline", "ipsccp", "function-attrs", "argpromotion", "deadargelim", "globalopt", "attributor", "mergefunc":
		return Helpers | Attributes | Memory | Pointers
	case "indvars", "licm", "irce":
		return Loops | Flags | Lies | Twins | Branches | Attributes
	case "loop-interchange", "loop-unroll-and-jam", "loop-flatten", "loop-fusion":
		return Loops | Memory | Flags
	}
	if strings.Contains(pass, "loop") {
		return Loops | Flags | Branches
	}
	return 0
}

func (g *generator) chooseFeatures() {
	suited := suitedTo(g.config.Hint)
	for i, row := range featureTable {
		odds := row.odds
		if suited>>i&1 != 0 {
			odds = 85
		}
		if g.Percent(odds) {
			g.features |= 1 << i
		}
	}
	if g.config.Hint == HintBackEnd && g.Percent(25) {
		g.features |= Vectors
	}
	if g.config.Hint == HintCalls {
		g.features |= Helpers | Features(g.Bits(len(featureTable)))&(ByVal|Varargs|Vectors|WideIntegers|Halves|Indirection)
	}
	g.features = (g.features | g.config.With) &^ g.config.Without
	if g.config.LLVM != 0 || g.config.Compilable {
		g.features &^= TargetIntrinsics | Exceptions
	}
	if g.config.Compilable && g.config.LLVM != 0 && (g.version() < 19 || !g.suitsMainstream()) {
		g.features &^= BrainFloats
	}
	g.weights = make([]int, len(productions))
	for i, p := range productions {
		if !g.has(p.needs) {
			continue
		}
		g.weights[i] = p.weight * (1 + 3*g.Weighted(4, 1))
		if p.needs&suited != 0 {
			g.weights[i] *= 3
		}
		if p.needs == Helpers && g.config.Hint == HintCalls {
			g.weights[i] *= 30
		}
	}
}

// has reports whether all the given features are on.
func (g *generator) has(f Features) bool { return g.features&f == f }

// sometimes is true that many times in a hundred if the features are on, and never otherwise.
func (g *generator) sometimes(f Features, percent int) bool { return g.has(f) && g.Percent(percent) }

// version is that of the language which the program may use.
func (g *generator) version() int { return cmp.Or(g.config.LLVM, asm.Newest) }

// suitsMainstream reports whether the program may use what llc compiles for x86-64 and AArch64 alone.
func (g *generator) suitsMainstream() bool {
	return g.config.LLVM != 0 && (!g.config.Compilable || g.config.Machine == "x86_64" || g.config.Machine == "aarch64")
}
