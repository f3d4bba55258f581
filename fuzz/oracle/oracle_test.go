package oracle_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/fuzz/builtin"
	"misfold/fuzz/oracle"
	"misfold/targets"
)

func parse(t *testing.T, text string) *ir.Module {
	m, err := asm.Parse("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestLayoutsAgreeOnlyOnWhatAProgramCannotTell(t *testing.T) {
	x86 := targets.Named("x86_64").Layout
	for body, agree := range map[string]bool{
		"%r = getelementptr {i32, i32}, ptr %p, i64 1":                           true,
		"%r = load i64, ptr %p, align 4":                                         true,
		"%r = getelementptr {i32, i64}, ptr %p, i64 0, i32 1":                    false,
		"%r = load {i8, i64}, ptr %p, align 8":                                   false,
		"%r = load i64, ptr %p":                                                  false,
		"call void @g(ptr byval({i8, i64}) %p)":                                  false,
		"store ptr getelementptr ({i32, i64}, ptr null, i64 1), ptr %p, align 8": false,
	} {
		m := parse(t, "declare void @g(ptr)\ndefine void @f(ptr %p) {\n"+body+"\nret void\n}")
		if oracle.LayoutsAgree(m, ir.DefaultLayout, x86) != agree {
			t.Errorf("%s: want %v", body, agree)
		}
	}
}

// touchy panics on one function, as a bug in the interpreter or the harness would.
type touchy struct{ builtin.Optimizer }

func (touchy) Adapt(_ context.Context, m *ir.Module, _ oracle.Passes) error {
	if m.Func("bad") != nil {
		panic("oops")
	}
	return nil
}

func TestOurOwnPanicCostsOneVerdict(t *testing.T) {
	m := parse(t, "define i8 @good() { ret i8 1 }\ndefine i8 @bad() { ret i8 2 }")
	optimizer, _ := builtin.NewOptimizer("", time.Minute, builtin.Unprotected)
	plan := oracle.Plan{Optimizer: touchy{optimizer}, Passes: oracle.Passes{Pipeline: "dce"}, Budget: 4}
	results, err := new(oracle.Oracle).Check(t.Context(), plan, []oracle.Program{oracle.ProgramOf(m.Funcs[0]), oracle.ProgramOf(m.Funcs[1])})
	if err != nil || results[0].Verdict != oracle.OK || results[1].Verdict != oracle.Inconclusive || !strings.Contains(results[1].Reason, "touchy.Adapt") {
		t.Errorf("%v: %+v", err, results)
	}
}

// The plant makes the callee return undef. Once that is inlined, instsimplify happens to choose the right value.
func TestCheckingEachPassSeesWhatALaterPassHides(t *testing.T) {
	m := parse(t, `define i1 @f(float %x, i1 %y) {
		%c = call i1 @callee(float %x)
		%r = and i1 %c, %y
		ret i1 %r
	}
	define internal i1 @callee(float %x) {
		%c = fcmp ogt float %x, undef
		ret i1 %c
	}`)
	optimizer, _ := builtin.NewOptimizer("fcmp-undef", time.Minute, builtin.Unprotected)
	plan := oracle.Plan{Optimizer: optimizer, Passes: oracle.Passes{Pipeline: "instcombine,inline,instsimplify"}, Budget: 256}
	for _, plan.EachPass = range []bool{false, true} {
		results, err := new(oracle.Oracle).Check(t.Context(), plan, []oracle.Program{oracle.ProgramOf(m.Funcs[0])})
		if err != nil || (results[0].Verdict == oracle.Failed) != plan.EachPass {
			t.Errorf("each pass %v: %v, %+v", plan.EachPass, err, results[0])
		}
	}
}

// Each result differs between two of the hosts, so runs that were wrongly shared would accuse the optimiser.
func TestPlansShareRunsOnlyWhereTheSourceMeansTheSame(t *testing.T) {
	m := parse(t, `define i8 @by_layout() {
		%slot = alloca i16, align 2
		store i16 258, ptr %slot, align 2
		%r = load i8, ptr %slot, align 2
		ret i8 %r
	}
	define i32 @by_triple(...) {
		%unused = add i8 1, 1
		%list = alloca [32 x i8], align 8
		call void @llvm.va_start(ptr %list)
		%r = load i32, ptr %list, align 8
		ret i32 %r
	}`)
	optimizer, _ := builtin.NewOptimizer("", time.Minute, builtin.Unprotected)
	var plans []oracle.Plan
	for _, host := range targets.All() {
		plans = append(plans, oracle.Plan{Optimizer: optimizer, Passes: oracle.Passes{Pipeline: "gvn"}, Budget: 4,
			Host: &oracle.Target{Triple: host.Triple, Layout: host.Layout}})
	}
	programs := []oracle.Program{oracle.ProgramOf(m.Func("by_layout")), oracle.ProgramOf(m.Func("by_triple"))}
	results, _, err := new(oracle.Oracle).CheckUnder(t.Context(), plans, programs)
	if err != nil || results[0].Verdict != oracle.OK || results[1].Verdict != oracle.OK {
		t.Errorf("%v: %+v", err, results)
	}
}

func TestLayoutsAgreeOnDeeplySharedTypes(t *testing.T) {
	nested := ir.I8
	for range 40 {
		pair := ir.NewStruct("")
		pair.SetBody([]*ir.Type{nested, nested}, false)
		nested = pair
	}
	m := ir.NewModule()
	m.NewVariable("g", nested, nil).Align = 1
	if !oracle.LayoutsAgree(m, ir.DefaultLayout, targets.Named("x86_64").Layout) {
		t.Error("they do not agree")
	}
}
