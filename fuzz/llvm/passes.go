package llvm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// passInfo is a transform of opt that misfold knows. None of them reads or writes a file.
type passInfo struct {
	name   string
	class  string // as opt's logs call it, without the final "Pass"
	weight int    // how often a hunt picks it, roughly its size; zero for never
}

var catalogue = []passInfo{
	{"instcombine", "InstCombine", 120},
	{"instsimplify", "InstSimplify", 16},
	{"aggressive-instcombine", "AggressiveInstCombine", 5},
	{"simplifycfg", "SimplifyCFG", 16},
	{"sroa", "SROA", 8},
	{"mem2reg", "Promote", 1},
	{"early-cse", "EarlyCSE", 6},
	{"gvn", "GVN", 14},
	{"newgvn", "NewGVN", 8},
	{"gvn-hoist", "GVNHoist", 4},
	{"gvn-sink", "GVNSink", 3},
	{"sccp", "SCCP", 5},
	{"ipsccp", "IPSCCP", 4},
	{"correlated-propagation", "CorrelatedValuePropagation", 10},
	{"jump-threading", "JumpThreading", 8},
	{"dfa-jump-threading", "DFAJumpThreading", 1},
	{"constraint-elimination", "ConstraintElimination", 8},
	{"reassociate", "Reassociate", 7},
	{"nary-reassociate", "NaryReassociate", 2},
	{"slsr", "StraightLineStrengthReduce", 2},
	{"separate-const-offset-from-gep", "SeparateConstOffsetFromGEP", 2},
	{"dse", "DSE", 7},
	{"memcpyopt", "MemCpyOpt", 6},
	{"adce", "ADCE", 1},
	{"bdce", "BDCE", 3},
	{"dce", "DCE", 0},
	{"sink", "Sinking", 1},
	{"mldst-motion", "MergedLoadStoreMotion", 2},
	{"div-rem-pairs", "DivRemPairs", 2},
	{"float2int", "Float2Int", 2},
	{"tailcallelim", "TailCallElim", 2},
	{"speculative-execution", "SpeculativeExecution", 1},
	{"callsite-splitting", "CallSiteSplitting", 1},
	{"mergeicmps", "MergeICmps", 1},
	{"scalarizer", "Scalarizer", 2},
	{"vector-combine", "VectorCombine", 10},
	{"slp-vectorizer", "SLPVectorizer", 14},
	{"load-store-vectorizer", "LoadStoreVectorizer", 2},
	{"loop-vectorize", "LoopVectorize", 7},
	{"licm", "LICM", 7},
	{"indvars", "IndVarSimplify", 10},
	{"loop-rotate", "LoopRotate", 1},
	{"loop-unroll", "LoopUnroll", 4},
	{"loop-unroll-full", "LoopFullUnroll", 1},
	{"loop-idiom", "LoopIdiomRecognize", 2},
	{"loop-deletion", "LoopDeletion", 2},
	{"loop-reduce", "LoopStrengthReduce", 4},
	{"loop-instsimplify", "LoopInstSimplify", 1},
	{"loop-simplifycfg", "LoopSimplifyCFG", 1},
	{"simple-loop-unswitch", "SimpleLoopUnswitch", 2},
	{"loop-flatten", "LoopFlatten", 1},
	{"loop-predication", "LoopPredication", 1},
	{"loop-bound-split", "LoopBoundSplit", 1},
	{"irce", "IRCE", 1},
	{"loop-interchange", "LoopInterchange", 0},
	{"loop-fusion", "LoopFuse", 0},
	{"loop-distribute", "LoopDistribute", 0},
	{"loop-load-elim", "LoopLoadElimination", 0},
	{"loop-sink", "LoopSink", 0},
	{"loop-simplify", "LoopSimplify", 0},
	{"lcssa", "LCSSA", 0},
	{"inline", "Inliner", 5},
	{"always-inline", "AlwaysInliner", 0},
	{"function-attrs", "PostOrderFunctionAttrs", 4},
	{"rpo-function-attrs", "ReversePostOrderFunctionAttrs", 0},
	{"inferattrs", "InferFunctionAttrs", 0},
	{"argpromotion", "ArgumentPromotion", 2},
	{"deadargelim", "DeadArgumentElimination", 2},
	{"globalopt", "GlobalOpt", 2},
	{"globaldce", "GlobalDCE", 0},
	{"constmerge", "ConstantMerge", 0},
	{"attributor", "Attributor", 0},
	{"mergefunc", "MergeFunctions", 0},
	{"infer-alignment", "InferAlignment", 1},
	{"alignment-from-assumptions", "AlignmentFromAssumptions", 0},
	{"lower-constant-intrinsics", "LowerConstantIntrinsics", 0},
	{"lower-expect", "LowerExpectIntrinsic", 0},
	{"libcalls-shrinkwrap", "LibCallsShrinkWrap", 0},
	{"consthoist", "ConstantHoisting", 0},
	{"fix-irreducible", "FixIrreducible", 0},
	{"reg2mem", "RegToMem", 0},
}

// structural are the words of a pipeline that are not transforms.
var structural = []string{"default", "verify", "module", "cgscc", "function", "loop", "loop-mssa"}

func known(name string) bool {
	return slices.ContainsFunc(catalogue, func(p passInfo) bool { return p.name == name })
}

// PassOfClass gives the name in pipelines of the known pass with a C++ class, such as GVNPass, or "".
func PassOfClass(class string) string {
	for _, p := range catalogue {
		if p.class+"Pass" == class {
			return p.name
		}
	}
	return ""
}

// CommonPasses lists the passes that hunts vary among.
func CommonPasses() (names []string) {
	for _, p := range catalogue {
		if p.weight > 0 {
			names = append(names, p.name)
		}
	}
	return names
}

// stageOf gives the name in pipelines of a pass that a log names, in whichever way.
func stageOf(logged string) string {
	class, _, _ := strings.Cut(strings.TrimPrefix(logged, "llvm::"), "<")
	return cmp.Or(PassOfClass(class), class)
}

// element matches a pass with its parameters.
var element = pattern(`([\w.-]+)(<[^<>]*>)?`)

var harmlessParameters = pattern(`^(<[A-Za-z0-9;-]*(=\d+[A-Za-z0-9;-]*)*>)?$`)

// vetPipeline accepts a pipeline that came from a file. Some of opt's passes write files or start programs.
func vetPipeline(pipeline string) error {
	for _, match := range element().FindAllStringSubmatch(pipeline, -1) {
		if !known(match[1]) && !slices.Contains(structural, match[1]) || !harmlessParameters().MatchString(match[2]) {
			return fmt.Errorf("a file may not select the pass %q; if you want it, name it with --passes", match[0])
		}
	}
	if strings.Trim(element().ReplaceAllString(pipeline, ""), ",()") != "" {
		return fmt.Errorf("malformed pipeline %q", pipeline)
	}
	return nil
}

// firstWithFixpointCheck is the first version whose instcombine aborts when one round was not enough.
const firstWithFixpointCheck = 18

// withoutFixpointCheck turns off that testing aid, unless the pipeline asks for it.
func withoutFixpointCheck(pipeline string) string {
	return element().ReplaceAllStringFunc(pipeline, func(pass string) string {
		name, parameters, _ := strings.Cut(pass, "<")
		switch {
		case name != "instcombine" || strings.Contains(parameters, "verify-fixpoint"):
			return pass
		case len(parameters) <= len(">"):
			return "instcombine<no-verify-fixpoint>"
		}
		return "instcombine<no-verify-fixpoint;" + parameters
	})
}

// sequence joins passes of any level. opt nests each by itself once the first is a module pass, but for licm.
func sequence(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	pipeline := "verify"
	for _, name := range names {
		if name == "licm" {
			name = "function(loop-mssa(licm))"
		}
		pipeline += "," + name
	}
	return pipeline
}
