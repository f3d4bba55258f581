package gate

import (
	"strings"
	"testing"
)

// mockLLVM has the shapes in which LLVM's files depend on each other.
const mockLLVM = `
-- vendor/llvm/lib/Passes/PassRegistry.def --
FUNCTION_PASS("correlated-propagation", CorrelatedValuePropagationPass())
MODULE_PASS_WITH_PARAMS(
    "asan", "AddressSanitizerPass", make, parse, "kernel")
-- vendor/llvm/lib/Analysis/LazyValueInfo.cpp --
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/Lattice.h"
-- vendor/llvm/lib/Analysis/Lattice.cpp --
#include "llvm/Analysis/Lattice.h"
-- vendor/llvm/lib/Analysis/Loads.cpp --
-- vendor/llvm/lib/Analysis/Unused.cpp --
-- vendor/llvm/lib/Transforms/Scalar/Threads.cpp --
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Transforms/Utils/Local.h"
PreservedAnalyses JumpThreadingPass::run(Function &F,
-- vendor/llvm/lib/Transforms/Scalar/CorrelatedValuePropagation.cpp --
#include "llvm/Analysis/LazyValueInfo.h"
-- vendor/llvm/lib/Transforms/Utils/SimplifyCFG.cpp --
#include "llvm/Analysis/Loads.h"
#include "llvm/Transforms/Utils/Local.h"
-- vendor/llvm/lib/Transforms/Vectorize/VPlanRecipes.cpp --
#include "VPlan.h"
-- vendor/llvm/lib/Transforms/Vectorize/LoopVectorize.cpp --
#include "VPlan.h"
-- vendor/llvm/lib/Transforms/Instrumentation/Sanitizer.cpp --
#include "llvm/Analysis/Lattice.h"
PreservedAnalyses AddressSanitizerPass::run(Module &M,
-- vendor/llvm/lib/Target/SystemZ/SystemZISelLowering.cpp --
#include "llvm/Analysis/Loads.h"
`

func TestLLVMFiles(t *testing.T) {
	change := newCheckout(t, mockLLVM).change("", "main")
	root, found := findLLVM(t.Context(), change)
	if root != "vendor/llvm/" || !found {
		t.Fatalf("LLVM is said to be in %q", root)
	}
	source := &llvmTree{change: change, root: root}
	_, everything, _ := source.whole()
	for _, c := range []struct {
		file, owners, users, untested string
		isTest                        bool
	}{
		{file: "lib/Transforms/Scalar/Threads.cpp", owners: "jump-threading"},
		{file: "include/llvm/Transforms/Scalar/GVN.h", owners: "gvn"},
		{file: "lib/Transforms/InstCombine/InstCombineAddSub.cpp", owners: "instcombine"},
		{file: "lib/Transforms/Utils/SimplifyCFG.cpp", owners: "simplifycfg", users: "jump-threading"},
		{file: "lib/Transforms/Vectorize/VPlanRecipes.cpp", users: "loop-vectorize"},
		{file: "lib/Analysis/Lattice.cpp", users: "correlated-propagation jump-threading"},
		{file: "include/llvm/Analysis/Lattice.h", users: "correlated-propagation jump-threading"},
		{file: "lib/Analysis/Loads.cpp", users: "jump-threading s390x simplifycfg"},
		{file: "lib/Analysis/Unused.cpp", untested: "no pass that misfold knows"},
		{file: "lib/Transforms/Instrumentation/Sanitizer.cpp", untested: "that asan keeps"},
		{file: "lib/Target/RISCV/GISel/RISCVLegalizerInfo.cpp", owners: "riscv32 riscv64"},
		{file: "lib/Target/X86/X86InstrInfo.td", owners: "x86_64"},
		{file: "lib/Target/AMDGPU/SIISelLowering.cpp", untested: "cannot run code for the target AMDGPU"},
		{file: "lib/CodeGen/SelectionDAG/DAGCombiner.cpp", users: names(machinesOf(""))},
		{file: "include/llvm/Target/GlobalISel/Combine.td", users: names(machinesOf(""))},
		{file: "lib/Support/KnownBits.cpp", users: names(everything)},
		{file: "test/Transforms/GVN/new.ll", isTest: true},
		{file: "test/Verifier/invalid.ll"},
		{file: "lib/Transforms/Scalar/CMakeLists.txt"},
		{file: "lib/DebugInfo/DWARF/DWARFDie.cpp"},
		{file: "unittests/Analysis/ValueTrackingTest.cpp"},
	} {
		i := impactOf(t, source, root+c.file)
		if names(i.owners) != c.owners || names(i.users) != c.users || i.isTest != c.isTest ||
			!strings.Contains(i.untested, c.untested) || (i.untested == "") != (c.untested == "") {
			t.Errorf("%s: %+v", c.file, i)
		}
	}
	if i := impactOf(t, source, "clang/lib/CodeGen/CGExpr.cpp"); len(i.owners)+len(i.users) > 0 {
		t.Errorf("a file of clang selects %+v", i)
	}
}
